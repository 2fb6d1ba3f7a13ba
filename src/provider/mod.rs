//! The ways to reach a model. A provider makes one attempt; `review::ask` owns retries and the ladder.

use crate::words::words;
use serde::{Deserialize, Serialize};
use std::path::PathBuf;
use std::time::{Duration, Instant};

/// The most that is read of any reply.
pub const REPLY_LIMIT: usize = 8 << 20;

words! {
    pub enum Kind {
        Anthropic = "anthropic",
        Gemini = "gemini",
        Openai = "openai",
        OpenaiCompatible = "openai-compatible",
        Ollama = "ollama",
        Claude = "claude",
        Codex = "codex",
        GeminiCli = "gemini-cli",
        Copilot = "copilot",
        Command = "command",
        Relay = "relay",
    }
}

words! {
    /// Who made a model. Models of one family tend to share blind spots.
    pub enum Family {
        Anthropic = "anthropic",
        Openai = "openai",
        Google = "google",
        Meta = "meta",
        Mistral = "mistral",
        Qwen = "qwen",
        Deepseek = "deepseek",
        Xai = "xai",
        Human = "human",
    }
}

/// The user's settings that choose a provider. None of them can come from a repository.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// `NAME[:MODEL]` entries. Empty means detect.
    pub providers: Vec<String>,
    pub model: Option<String>,
    pub base_url: Option<String>,
    pub command: Option<String>,
    pub relay_dir: PathBuf,
    /// The model's window in tokens, where the table doesn't know it.
    pub window: Option<usize>,
    /// The working tree: no program inside it is ever detected.
    pub repository: Option<PathBuf>,
}

/// One question to a model, in a fresh context.
pub struct Request<'a> {
    pub system: &'a str,
    /// The start of the prompt, which other calls of the same review repeat.
    pub shared: &'a str,
    /// The rest of the prompt.
    pub rest: &'a str,
    /// Whether another call is likely to repeat `shared`, so that paying to cache it is worthwhile.
    pub reuse: bool,
    pub schema: &'a serde_json::Value,
    pub deadline: Instant,
}

/// A reply that the provider says is complete. Its text is not validated yet.
#[derive(Debug)]
pub struct Answer {
    pub text: String,
    pub usage: Usage,
    /// The model that answered, where the provider names it.
    pub model: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Usage {
    /// Includes `cached_tokens`.
    pub input_tokens: Option<u64>,
    pub cached_tokens: Option<u64>,
    /// Includes reasoning.
    pub output_tokens: Option<u64>,
    pub cost_usd: Option<f64>,
}

/// Why an attempt gave no answer. Each message is one line, holds no key, and names the next step if there is one.
#[derive(Debug)]
pub enum Failure {
    /// Another attempt may work, after the wait that the server asked for.
    Passing { message: String, wait: Option<Duration> },
    /// This provider won't work in this run: a bad key, no quota, a missing program.
    Lasting(String),
    /// The model answered, and was paid, but the reply is empty, cut off or refused.
    Unusable { message: String, usage: Usage },
    /// The prompt is over the model's window.
    TooLong,
    /// The deadline passed.
    Late,
    /// `relay` wrote this prompt file and has no reply to it yet.
    Pending(PathBuf),
}
