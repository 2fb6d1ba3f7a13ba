//! Which providers to try, and in what order. Nothing here opens a socket or starts a program.

use super::endpoint::{Endpoint, Key};
use super::{Family, Kind, Options, Provider, Route, anthropic, gemini, http, models, ollama, openai, variable};
use crate::words;
use std::path::{Path, PathBuf};

pub const WAYS: &str = "\
set ANTHROPIC_API_KEY, GEMINI_API_KEY or OPENAI_API_KEY; \
or install claude, codex, gemini, copilot or ollama; \
or set ADVERSARY_BASE_URL and ADVERSARY_MODEL for an OpenAI-compatible server; \
or use `--provider relay` to paste the prompt into any model";

/// What shows that a provider is there.
enum Sign {
    Key(&'static str),
    Program(&'static str),
}

const DETECTION_ORDER: &[(Kind, Sign)] = &[
    (Kind::Anthropic, Sign::Key("ANTHROPIC_API_KEY")),
    (Kind::Gemini, Sign::Key("GEMINI_API_KEY")),
    (Kind::Openai, Sign::Key("OPENAI_API_KEY")),
    (Kind::Claude, Sign::Program("claude")),
    (Kind::Codex, Sign::Program("codex")),
    (Kind::GeminiCli, Sign::Program("gemini")),
    (Kind::Copilot, Sign::Program("copilot")),
    (Kind::Ollama, Sign::Program("ollama")),
];

/// A provider that is picked but not yet set up.
struct Choice<'a> {
    kind: Kind,
    model: Option<&'a str>,
    why: String,
}

/// The providers to try, best first. It is empty when none is named or detected; an error is a bad setting.
pub fn ladder(options: &Options, authors: &[Family]) -> Result<Vec<Provider>, String> {
    let implied = |kind, why: &str| vec![Choice { kind, model: None, why: why.to_owned() }];
    // Someone who set an endpoint or a command doesn't expect their code to go anywhere else.
    let mut choices = if !options.providers.is_empty() {
        options.providers.iter().map(|entry| named(entry)).collect::<Result<_, _>>()?
    } else if options.base_url.is_some() {
        implied(Kind::OpenaiCompatible, "base_url is set")
    } else if options.command.is_some() {
        implied(Kind::Command, "command is set")
    } else {
        detected(options, authors)
    };
    if let Some(first) = choices.first_mut() {
        first.model = first.model.or(options.model.as_deref());
    }
    choices.into_iter().map(|choice| set_up(choice, options)).collect()
}

fn named(entry: &str) -> Result<Choice<'_>, String> {
    let (name, model) = entry.split_once(':').unwrap_or((entry, ""));
    let kind = name.parse().map_err(|_| {
        let names: Vec<_> = Kind::ALL.iter().map(|kind| kind.word()).collect();
        words::unknown("provider", name, &names)
    })?;
    Ok(Choice { kind, model: Some(model.trim()).filter(|model| !model.is_empty()), why: "named".to_owned() })
}

fn detected(options: &Options, authors: &[Family]) -> Vec<Choice<'static>> {
    let present = |(kind, sign): &(Kind, Sign)| {
        let why = match sign {
            Sign::Key(name) => variable(name).map(|_| format!("{name} is set")),
            Sign::Program(name) => program(name, options.repository.as_deref()).map(|_| format!("{name} is on PATH")),
        };
        Some(Choice { kind: *kind, model: None, why: why? })
    };
    let mut choices: Vec<_> = DETECTION_ORDER.iter().filter_map(present).collect();
    // The model setting goes to the first provider, so that should be its maker's.
    let wanted = options.model.as_deref().and_then(Family::of_model);
    choices.sort_by_key(|choice| {
        let family = models::vendor(choice.kind);
        (wanted.is_some() && family != wanted, family.is_some_and(|family| authors.contains(&family)))
    });
    choices
}

fn set_up(Choice { kind, model, why }: Choice, options: &Options) -> Result<Provider, String> {
    let model = model.or(models::default_model(kind));
    let agent = |name| {
        let missing = || format!("`{name}` is not on PATH outside the repository; install it or name another provider");
        program(name, options.repository.as_deref()).map(Route::Agent).ok_or_else(missing)
    };
    let api = |api: &'static http::Api, endpoint: Result<Endpoint, String>| Ok(Route::Http(api, endpoint?));
    let route = match kind {
        Kind::Anthropic => api(&anthropic::API, anthropic::endpoint()),
        Kind::Gemini => api(&gemini::API, gemini::endpoint()),
        Kind::Openai => api(&openai::RESPONSES, openai::endpoint()),
        Kind::Ollama => api(&ollama::API, ollama::endpoint()),
        Kind::OpenaiCompatible => {
            let base =
                options.base_url.as_deref().ok_or("openai-compatible needs an address: set ADVERSARY_BASE_URL")?;
            model.ok_or("openai-compatible needs a model: set ADVERSARY_MODEL or pass --model")?;
            let endpoint = Endpoint::new(base.trim(), "ADVERSARY_BASE_URL", Key::find(&["ADVERSARY_API_KEY"]))?;
            Ok(Route::Http(&openai::CHAT, endpoint))
        }
        Kind::Claude | Kind::Codex | Kind::Copilot => agent(kind.word()),
        Kind::GeminiCli => agent("gemini"),
        Kind::Command => {
            let line = options.command.clone().ok_or("the command provider needs a command: set ADVERSARY_COMMAND")?;
            Ok(Route::Command(line))
        }
        Kind::Relay => Ok(Route::Relay(options.relay_dir.clone())),
    };
    Ok(Provider {
        kind,
        model: model.map(str::to_owned),
        window: options.window.unwrap_or_else(|| models::window(kind, model)),
        route: route.unwrap_or_else(Route::Unavailable),
        why,
    })
}

/// The first `name` on PATH that the repository under review can't have supplied.
pub fn program(name: &str, repository: Option<&Path>) -> Option<PathBuf> {
    let repository = repository.and_then(|path| path.canonicalize().ok());
    let is_outside = |path: &Path| {
        path.canonicalize().is_ok_and(|real| !repository.as_ref().is_some_and(|root| real.starts_with(root)))
    };
    // Both ends of a symbolic link count. The link itself is returned, since version managers dispatch on its name.
    which::which_all_global(name)
        .ok()?
        .find(|path| path.is_absolute() && is_outside(path) && path.ancestors().skip(1).all(is_outside))
}

/// The families known to have written a change: that of a coding agent running this program, and its co-authors'.
pub fn authors(commit_messages: &[String]) -> Vec<Family> {
    let agents =
        [("CLAUDECODE", Family::Anthropic), ("CODEX_THREAD_ID", Family::Openai), ("GEMINI_CLI", Family::Google)];
    let running = agents.into_iter().filter_map(|(name, family)| variable(name).map(|_| family));
    let credited = commit_messages.iter().flat_map(|message| message.lines()).filter_map(co_author);
    let mut families: Vec<_> = running.chain(credited).collect();
    families.sort();
    families.dedup();
    families
}

/// Goes by the address: a person may be called Claude, or work for a vendor.
fn co_author(line: &str) -> Option<Family> {
    let line = line.to_ascii_lowercase();
    let (name, address) = line.strip_prefix("co-authored-by:")?.trim_end().strip_suffix('>')?.rsplit_once('<')?;
    match address {
        "noreply@anthropic.com" => Some(Family::Anthropic),
        "noreply@openai.com" => Some(Family::Openai),
        _ if address.ends_with("[bot]@users.noreply.github.com") => Family::of_model(name),
        _ => None,
    }
}
