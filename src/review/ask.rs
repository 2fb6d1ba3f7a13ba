//! The only way to a model. It owns retries, the provider ladder, the deadline and the bill.

use super::reply::{self, Reply};
use super::unwrap::unwrap;
use crate::error::Error;
use crate::pack::{self, Prompt};
use crate::provider::{self, Failure, Provider, Request, Usage};
use crate::report::{Call, Progress};
use crate::text;
use std::hash::{BuildHasher, RandomState};
use std::path::PathBuf;
use std::sync::Mutex;
use std::time::{Duration, Instant};

const TRANSPORT_ATTEMPTS: u32 = 3;

pub struct Asker<'a> {
    pub ladder: Vec<Provider>,
    pub deadline: Instant,
    pub max_calls: usize,
    pub progress: &'a Progress,
    pub ledger: Mutex<Ledger>,
}

/// What a run has done so far.
#[derive(Default)]
pub struct Ledger {
    pub calls: Vec<Call>,
    pub notes: Vec<String>,
    started: usize,
    /// The places on the ladder that failed for good, and why.
    down: Vec<(usize, Error)>,
}

pub struct Question<'a, R> {
    pub stage: &'a str,
    pub prompt: &'a Prompt,
    /// What must hold of a reply beyond its schema.
    pub check: &'a dyn Fn(&R) -> Result<(), String>,
    /// Applied to all that a provider says.
    pub mask: &'a dyn Fn(&str) -> String,
}

pub struct Answered<R> {
    pub reply: R,
    /// The provider and model.
    pub by: String,
}

#[derive(Debug)]
pub enum Unanswered {
    Failed(Error),
    TooLong,
    Pending(PathBuf),
}

impl Asker<'_> {
    pub fn ask<R: Reply>(&self, question: &Question<R>) -> Result<Answered<R>, Unanswered> {
        let mut failures = Vec::<Error>::new();
        let mut too_long = false;
        for (place, provider) in self.ladder.iter().enumerate() {
            let down = self.ledger().down.iter().find(|(down, _)| *down == place).map(|(_, why)| why.clone());
            match down.map_or_else(|| self.ask_one(place, question), |why| Err(Unanswered::Failed(why))) {
                Ok(answered) => {
                    for failure in failures {
                        self.note(format!("{}; {} answered instead", failure.message, provider.kind()));
                    }
                    return Ok(answered);
                }
                Err(Unanswered::Failed(error)) if error.code == "provider" || error.code == "invalid-reply" => {
                    failures.push(error);
                }
                Err(Unanswered::TooLong) => {
                    failures.push(Error::new("too-large", format!("{}: the prompt is too long", provider.kind())));
                    too_long = true;
                }
                Err(final_word) => return Err(final_word),
            }
        }
        let all = failures.into_iter().reduce(|first, next| first.hint(next.message));
        let none = || Error::new("no-provider", "no model provider was found").hint(provider::WAYS);
        Err(if too_long { Unanswered::TooLong } else { Unanswered::Failed(all.unwrap_or_else(none)) })
    }

    /// Asks one provider: three attempts for a passing fault, and one more try for an invalid reply.
    fn ask_one<R: Reply>(&self, place: usize, question: &Question<R>) -> Result<Answered<R>, Unanswered> {
        let provider = &self.ladder[place];
        if question.prompt.len() > provider.prompt_bytes() {
            return Err(Unanswered::TooLong);
        }
        let schema = reply::schema::<R>();
        let mut task = question.prompt.task.clone();
        let mut corrected = false;
        loop {
            self.start_call()?;
            let request = Request {
                system: pack::SYSTEM,
                shared: &question.prompt.material,
                rest: &task,
                reuse: false,
                schema: &schema,
                deadline: self.deadline,
            };
            let _line = self.progress.start(format!("{} with {}", question.stage, label(provider, None)));
            let started = Instant::now();
            let failed = |code, message: &str| {
                Error::new(code, format!("{}: {}", provider.kind(), text::one_line(&(question.mask)(message), 400)))
            };
            let (usage, model, reply) = match self.call_patiently(provider, &request) {
                Ok(answer) => (answer.usage, answer.model, valid_reply(&answer.text, question)),
                Err(Failure::Unusable { message, usage }) => (usage, None, Err(message)),
                Err(Failure::Passing { message, .. } | Failure::Lasting(message)) => {
                    let error = failed("provider", &message);
                    self.ledger().down.push((place, error.clone()));
                    return Err(Unanswered::Failed(error));
                }
                Err(Failure::TooLong) => return Err(Unanswered::TooLong),
                Err(Failure::Pending(path)) => return Err(Unanswered::Pending(path)),
                Err(Failure::Late) => {
                    let error = failed("timeout", "no reply came before the deadline");
                    return Err(Unanswered::Failed(
                        error.hint("Try again, or allow more seconds with ADVERSARY_TIMEOUT."),
                    ));
                }
            };
            self.record(question.stage, provider, model.as_deref(), usage, started.elapsed());
            match reply {
                Ok(reply) => return Ok(Answered { reply, by: label(provider, model.as_deref()) }),
                Err(fault) if corrected => {
                    return Err(Unanswered::Failed(failed("invalid-reply", &format!("unusable reply: {fault}"))));
                }
                Err(fault) => {
                    let fault = text::one_line(&(question.mask)(&fault), 300);
                    task += &format!("\n{}", pack::fence("Why an earlier reply could not be used", &fault));
                    task += "Reply with one complete JSON object that fits the schema, and no other text.\n";
                    corrected = true;
                }
            }
        }
    }

    /// Retries a passing fault, waiting as the vendors' SDKs do, but never past the deadline.
    fn call_patiently(&self, provider: &Provider, request: &Request) -> Result<provider::Answer, Failure> {
        for attempt in 1.. {
            if Instant::now() >= self.deadline {
                break;
            }
            let outcome = provider.call(request);
            let Err(Failure::Passing { wait, .. }) = &outcome else { return outcome };
            let jitter = 1.0 - (RandomState::new().hash_one(attempt) % 250) as f64 / 1000.0;
            let wait = wait.unwrap_or_else(|| Duration::from_millis(250 << attempt).mul_f64(jitter));
            if attempt == TRANSPORT_ATTEMPTS || wait >= self.deadline.saturating_duration_since(Instant::now()) {
                return outcome;
            }
            std::thread::sleep(wait);
        }
        Err(Failure::Late)
    }

    fn start_call(&self) -> Result<(), Unanswered> {
        let mut ledger = self.ledger();
        if ledger.started >= self.max_calls {
            let error =
                Error::new("max-calls", format!("the limit of {} is used up", text::count(self.max_calls, "call")));
            return Err(Unanswered::Failed(error.hint("Raise it with --max-calls or `max_calls`.")));
        }
        ledger.started += 1;
        Ok(())
    }

    fn record(&self, stage: &str, provider: &Provider, model: Option<&str>, usage: Usage, time: Duration) {
        let model = model.or(provider.model());
        self.ledger().calls.push(Call {
            stage: stage.into(),
            provider: provider.kind(),
            model: model.map(|model| text::one_line(model, 80)),
            family: model.and_then(provider::Family::of_model).or(provider.family()),
            usage,
            seconds: crate::report::seconds(time),
        });
    }

    fn note(&self, note: String) {
        let mut ledger = self.ledger();
        if !ledger.notes.contains(&note) {
            ledger.notes.push(note);
        }
    }

    fn ledger(&self) -> std::sync::MutexGuard<'_, Ledger> {
        self.ledger.lock().unwrap()
    }
}

fn label(provider: &Provider, model: Option<&str>) -> String {
    match model.or(provider.model()) {
        Some(model) => format!("{}:{}", provider.kind(), text::one_line(model, 80)),
        None => provider.kind().to_string(),
    }
}

fn valid_reply<R: Reply>(text: &str, question: &Question<R>) -> Result<R, String> {
    let reply: R = unwrap(text, R::KEYS, &question.prompt.material)?;
    (question.check)(&reply)?;
    let mut value = serde_json::json!(reply);
    mask_strings(&mut value, question.mask);
    serde_json::from_value(value).map_err(|cause| cause.to_string())
}

fn mask_strings(value: &mut serde_json::Value, mask: &dyn Fn(&str) -> String) {
    use serde_json::Value;
    match value {
        Value::String(text) => *text = mask(text),
        Value::Array(items) => items.iter_mut().for_each(|item| mask_strings(item, mask)),
        Value::Object(fields) => fields.values_mut().for_each(|field| mask_strings(field, mask)),
        _ => {}
    }
}
