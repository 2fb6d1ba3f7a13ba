//! The engine: capture, ground truth, a plan of model calls, the gate, the report.

mod ask;
mod bill;
mod evidence;
mod lookup;
mod outcome;
mod plan;
mod reply;
mod rules;
mod truth;
mod unwrap;

pub use rules::current_settings;

use crate::config::{Depth, Hook, Layer, OnUnreviewable, Settings};
use crate::error::{Error, Result};
use crate::gate::{self, Policy, Verdict};
use crate::git::{Change, Repo, Target};
use crate::provider::{self, Family, Provider};
use crate::report::{self, Call, Independence, Manifest, Progress, Report};
use crate::snapshot::Snapshot;
use crate::text;
use ask::Asker;
use bill::Bill;
use outcome::Outcome;
use plan::Plan;
use rules::Brief;
use std::time::{Duration, Instant};
use truth::GroundTruth;

/// A server may drop a push that has been idle for about 360 seconds.
const HOOK_TIMEOUT: u32 = 300;
const TIMEOUT: u32 = 600;
const MAX_CALLS: usize = 60;

/// What was asked for.
pub struct Job {
    pub target: Target,
    pub hook: Option<Hook>,
    pub flags: Layer,
    pub focus: Option<String>,
    /// The text of `--criteria`.
    pub criteria: Option<String>,
}

pub struct Review<'a> {
    repo: &'a Repo,
    job: &'a Job,
    started: Instant,
    /// Each change, with the settings that apply to it.
    changes: Vec<(Change, Settings)>,
    authors: Vec<Family>,
    asker: Asker<'a>,
}

impl<'a> Review<'a> {
    pub fn prepare(repo: &'a Repo, job: &'a Job, progress: &'a Progress) -> Result<Self> {
        let started = Instant::now();
        let mut captured = repo.capture(&job.target)?;
        if captured.is_empty() {
            captured.push(Change::between(repo.empty_tree(), repo.empty_tree()));
        }
        let with_settings = |change| rules::settings_for(repo, &change, job).map(|settings| (change, settings));
        let changes = captured.into_iter().map(with_settings).collect::<Result<Vec<_>>>()?;
        let settings = &changes[0].1;
        let commits = changes.iter().flat_map(|(change, _)| &change.commits);
        let authors = match settings.author_family {
            Some(family) => vec![family],
            None => provider::authors(&commits.map(|commit| commit.message.clone()).collect::<Vec<_>>()),
        };
        let timeout = settings.timeout.map_or(if job.hook.is_some() { HOOK_TIMEOUT } else { TIMEOUT }, u32::from);
        let asker = Asker {
            ladder: ladder(repo, settings, &authors)?,
            deadline: started + Duration::from_secs(timeout.into()),
            bill: Bill::new(
                settings.jobs.get(),
                settings.max_calls.map_or(MAX_CALLS, usize::from),
                settings.budget_usd.map(f64::from),
            ),
            progress,
            ledger: Default::default(),
        };
        Ok(Self { repo, job, started, changes, authors, asker })
    }

    /// Whether a hook is to let through what could not be reviewed.
    pub fn only_warns(&self) -> bool {
        self.changes.iter().all(|(_, settings)| settings.on_unreviewable == OnUnreviewable::Warn)
    }

    /// The first prompts, each whole, as `relay` would write them.
    pub fn prompts(&self) -> Result<Vec<String>> {
        let mut prompts = Vec::new();
        for (change, settings) in &self.changes {
            let snapshot = Snapshot::take(self.repo, change, &settings.exclude)?;
            prompts.extend(self.with_plan(&snapshot, settings, |plan| plan.first_prompts()).unwrap_or_default());
        }
        Ok(prompts)
    }

    pub fn run(&self) -> Result<Report> {
        let mut outcome = Outcome::default();
        let (mut verdict, mut findings, mut hashes) = (Verdict::NothingToReview, Vec::new(), Vec::new());
        for (change, settings) in &self.changes {
            let snapshot = Snapshot::take(self.repo, change, &settings.exclude)?;
            let truth = GroundTruth { repo: self.repo, job: self.job, change, snapshot: &snapshot };
            let mut learned = truth.in_content()?;
            // Checks and the model take about as long as each other, so neither waits.
            std::thread::scope(|scope| {
                let checks = scope.spawn(|| truth.checks(settings, self.asker.deadline, self.asker.progress));
                learned.absorb(self.with_plan(&snapshot, settings, |plan| self.consult(plan)).unwrap_or_default());
                checks.join().unwrap().map(|checked| learned.absorb(checked))
            })?;
            truth.confirm_unchanged(&mut learned)?;
            learned.notes.extend(settings.notes.iter().cloned());
            let candidates = std::mem::take(&mut learned.candidates);
            let (its_verdict, its_findings) = gate::decide(candidates, learned.extent(), &policy(settings));
            verdict = verdict.max(its_verdict);
            gate::merge(&mut findings, its_findings);
            outcome.absorb(learned);
            hashes.push(snapshot.hash);
        }
        outcome.tidy();
        Ok(Report {
            verdict,
            reason: outcome.reason(),
            findings,
            coverage: outcome.coverage,
            limitations: outcome.limitations,
            questions: outcome.questions,
            manifest: Manifest { checks: outcome.checks, ..self.manifest(hashes, outcome.notes) },
            ..Report::default()
        })
    }

    fn consult(&self, plan: &Plan) -> Outcome {
        let (parts, most) = (plan.parts(), self.asker.bill.max_calls);
        // An import would use up the calls and still be stopped, so it is refused before the first.
        if matches!(self.job.target, Target::Push(_)) && parts.len() > most {
            let refusal =
                Error::new("too-large", format!("this push needs {} calls, and the limit is {most}", parts.len()))
                    .hint("Push it in steps, or raise the limit with ADVERSARY_MAX_CALLS.");
            let mut outcome = Outcome::default();
            parts.iter().for_each(|part| outcome.cover(&part.paths(), Err(ask::Unanswered::Failed(refusal.clone()))));
            return outcome;
        }
        plan.run(parts)
    }

    /// None when there is nothing for a model to read.
    fn with_plan<T>(&self, snapshot: &Snapshot, settings: &Settings, act: impl FnOnce(&Plan) -> T) -> Option<T> {
        let (brief, policy) = (&Brief { settings, job: self.job }, &policy(settings));
        let plan = Plan { snapshot, asker: &self.asker, brief, settings, policy };
        (!snapshot.files.is_empty()).then(|| act(&plan))
    }

    fn manifest(&self, mut hashes: Vec<String>, mut notes: Vec<String>) -> Manifest {
        let settings = &self.changes[0].1;
        let ledger = self.asker.ledger.lock().unwrap();
        notes.extend(ledger.notes.iter().cloned());
        Manifest {
            target: Some(self.job.target.label()),
            artifact: if hashes.len() == 1 { hashes.pop() } else { Some(text::digest(hashes)) },
            depth: Some(settings.depth),
            fail_on: Some(settings.fail_on),
            independence: independence(settings.depth, &self.authors, &ledger.calls),
            author_families: self.authors.clone(),
            calls: ledger.calls.clone(),
            notes,
            seconds: report::seconds(self.started.elapsed()),
            ..Manifest::default()
        }
    }
}

pub fn ladder(repo: &Repo, settings: &Settings, authors: &[Family]) -> Result<Vec<Provider>> {
    provider::ladder(&settings.provider_options(Some(repo)), authors).map_err(|cause| Error::new("config", cause))
}

fn policy(settings: &Settings) -> Policy {
    Policy { fail_on: settings.fail_on }
}

fn independence(depth: Depth, authors: &[Family], calls: &[Call]) -> Independence {
    let shares_family = |call: &Call| call.family.is_some_and(|family| authors.contains(&family));
    // No model is of the family `human`, whatever else is unknown about it.
    let differs = |call: &Call| authors == [Family::Human] || (call.family.is_some() && !authors.is_empty());
    if depth == Depth::Quick || calls.iter().any(shares_family) {
        Independence::Reduced
    } else if !calls.is_empty() && calls.iter().all(differs) {
        Independence::Full
    } else {
        Independence::Unknown
    }
}
