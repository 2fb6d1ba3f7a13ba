//! The engine: capture, ground truth, a plan of model calls, the gate, the report.

mod ask;
mod bill;
mod closure;
mod deep;
mod evidence;
mod grade;
mod lookup;
mod memory;
mod outcome;
mod outgoing;
mod plan;
mod prompts;
mod reply;
mod rules;
mod truth;
mod unwrap;

pub use rules::current_settings;

use crate::config::{Depth, Hook, Layer, OnUnreviewable, Settings};
use crate::error::{Error, Result};
use crate::gate::{self, Dismissal, Finding, Policy, Verdict};
use crate::git::{Change, Repo, Target};
use crate::provider::{self, Family, Provider};
use crate::report::{self, Call, Independence, Manifest, Progress, Report};
use crate::snapshot::Snapshot;
use crate::store::Store;
use crate::text;
use ask::Asker;
use bill::Bill;
use memory::Memory;
use outcome::Outcome;
use plan::Plan;
use rules::Brief;
use std::time::{Duration, Instant};
use truth::GroundTruth;

/// A server may drop a push that has been idle for about 360 seconds.
const HOOK_TIMEOUT: u32 = 300;
const TIMEOUT: u32 = 600;
const DEEP_TIMEOUT: u32 = 1800;

/// What was asked for.
pub struct Job {
    pub target: Target,
    pub hook: Option<Hook>,
    pub flags: Layer,
    pub focus: Option<String>,
    /// The text of `--criteria`.
    pub criteria: Option<String>,
    pub recall: Recall,
}

/// How a review uses and feeds what is remembered.
#[derive(Clone, Copy, PartialEq)]
pub enum Recall {
    All,
    /// Asks anew, and remembers the answers.
    Fresh,
    /// For a measurement, which is no attempt at a change: it only reuses replies.
    Replies,
    /// Ahead of a commit, unseen. It leaves the models' answers ready, and nothing else.
    Early,
}

impl Recall {
    fn follows_attempts(self) -> bool {
        matches!(self, Self::All | Self::Early)
    }

    fn is_an_attempt(self) -> bool {
        matches!(self, Self::All | Self::Fresh)
    }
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
        let timeout = settings.timeout.map_or(
            match (job.hook, settings.depth) {
                (Some(_), _) => HOOK_TIMEOUT,
                (None, Depth::Deep) => DEEP_TIMEOUT,
                (None, _) => TIMEOUT,
            },
            u32::from,
        );
        let ladder = ladder(repo, settings, &authors)?;
        let is_outsider = |provider: &Provider| {
            let is_new = |family| Some(family) != ladder[0].family() && !authors.contains(&family);
            provider.is_available() && provider.family().is_some_and(is_new)
        };
        let asker = Asker {
            outsider: ladder.iter().position(is_outsider),
            ladder,
            deadline: started + Duration::from_secs(timeout.into()),
            bill: Bill::new(
                settings.jobs.get(),
                settings.max_calls.map(usize::from),
                settings.budget_usd.map(f64::from),
            ),
            store: Store::of(repo),
            fresh: job.recall == Recall::Fresh,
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
        Ok(self.with_each_plan(|plan| plan.first_prompts())?.concat())
    }

    /// The calls that a sound change takes.
    pub fn fewest_calls(&self) -> Result<usize> {
        Ok(self
            .with_each_plan(|plan| {
                plan.parts().len() * if plan.settings.depth == Depth::Deep { deep::fewest_calls(plan) } else { 1 }
            })?
            .iter()
            .sum())
    }

    fn with_each_plan<T>(&self, act: impl Fn(&Plan) -> T) -> Result<Vec<T>> {
        let mut results = Vec::new();
        for (change, settings) in &self.changes {
            let snapshot = &Snapshot::take(self.repo, change, &settings.exclude)?;
            let policy =
                &policy(settings, &rules::dismissals_for(self.repo, change, self.job, &mut Vec::new())?, snapshot);
            let brief = &Brief { settings, job: self.job };
            let plan = Plan { snapshot, asker: &self.asker, brief, settings, policy, closure: None, tools: &[] };
            results.extend((!snapshot.files.is_empty()).then(|| act(&plan)));
        }
        Ok(results)
    }

    pub fn run(&self) -> Result<Report> {
        let mut outcome = Outcome::default();
        let (mut verdict, mut findings, mut hashes) = (Verdict::NothingToReview, Vec::new(), Vec::new());
        for (place, (change, settings)) in self.changes.iter().enumerate() {
            let snapshot = Snapshot::take(self.repo, change, &settings.exclude)?;
            let (its_verdict, its_findings, learned) = self.judge(place, &snapshot)?;
            verdict = verdict.max(its_verdict);
            gate::merge(&mut findings, its_findings);
            outcome.absorb(learned);
            hashes.push(snapshot.hash);
        }
        outcome.tidy();
        let report = Report {
            verdict,
            reason: outcome.reason(),
            findings,
            coverage: outcome.coverage,
            limitations: outcome.limitations,
            questions: outcome.questions,
            manifest: Manifest {
                checks: outcome.checks,
                angles: outcome.angles,
                ..self.manifest(hashes, outcome.notes)
            },
            ..Report::default()
        };
        if self.job.recall.is_an_attempt() && self.changes.iter().any(|(change, _)| change.old != change.new) {
            self.asker.store.keep_report(&report);
            self.asker.store.count(|totals| {
                totals.reviews += u64::from(verdict != Verdict::Pending);
                totals.blocks += u64::from(verdict == Verdict::NeedsAttention);
            });
        }
        Ok(report)
    }

    /// Takes one of the changes through ground truth, the models and the gate.
    fn judge(&self, place: usize, snapshot: &Snapshot) -> Result<(Verdict, Vec<Finding>, Outcome)> {
        let (Self { repo, job, asker, .. }, (change, settings)) = (self, &self.changes[place]);
        let truth = GroundTruth { repo, job, change, snapshot };
        let mut learned = truth.in_content()?;
        learned.notes.extend(settings.notes.iter().cloned());
        let dismissals = rules::dismissals_for(repo, change, job, &mut learned.notes)?;
        let (brief, policy) = (&Brief { settings, job }, &policy(settings, &dismissals, snapshot));
        let mut plan = Plan { snapshot, asker, brief, settings, policy, closure: None, tools: &[] };
        let is_push = matches!(job.target, Target::Push(_));
        let rest = is_push.then(|| outgoing::unapproved(repo, &plan, change, &dismissals)).transpose()?;
        if let Some((rest, approved)) = &rest {
            plan.snapshot = rest;
            learned.absorb(approved.clone());
        }
        let memory = (!plan.snapshot.files.is_empty()).then(|| Memory::of(&plan, job, change, place));
        let whole_review = || {
            let parts = plan.parts();
            is_push
                .then(|| outgoing::refuse_import(&plan, &parts))
                .flatten()
                .unwrap_or_else(|| plan.run(parts, Vec::new()))
        };
        // Checks and the model take about as long as each other, so neither waits.
        let (said, checked) = std::thread::scope(|scope| {
            let due = job.recall.is_an_attempt() && !settings.checks.is_empty();
            let checks = due.then(|| scope.spawn(|| truth.checks(settings, asker.deadline, asker.progress)));
            let said = memory.as_ref().map(|memory| memory.consult(whole_review)).unwrap_or_default();
            (said, checks.map(|checks| checks.join().unwrap()))
        });
        learned.absorb(said.clone());
        learned.absorb(checked.transpose()?.unwrap_or_default());
        truth.confirm_unchanged(&mut learned)?;
        let candidates = std::mem::take(&mut learned.candidates);
        // Ground truth is known by its id alone, also where a later commit of a push took it out.
        let ground = dismissals
            .iter()
            .filter(|one| !policy.dismissals.contains(one) && candidates.iter().any(|found| found.id == one.id));
        let policy = Policy { dismissals: policy.dismissals.iter().chain(ground).cloned().collect(), ..*policy };
        let (verdict, mut findings) = gate::decide(candidates, learned.extent(), &policy);
        if !findings.is_empty() {
            let commit = change.commits.first().map(|tip| tip.id).or(repo.head()?);
            findings.iter_mut().for_each(|finding| finding.commit = commit.map(|id| id.to_string()));
        }
        if settings.depth == Depth::Standard && !plan.snapshot.files.is_empty() {
            learned.notes.extend(deep::suggestion(plan.snapshot));
        }
        memory.inspect(|memory| memory.record(&said, verdict == Verdict::NeedsAttention));
        Ok((verdict, findings, learned))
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
            independence: independence(
                settings.depth,
                &self.authors,
                &[&ledger.calls[..], &ledger.remembered].concat(),
            ),
            author_families: self.authors.clone(),
            calls: ledger.calls.clone(),
            remembered: ledger.remembered.clone(),
            notes,
            seconds: report::seconds(self.started.elapsed()),
            ..Manifest::default()
        }
    }
}

pub fn ladder(repo: &Repo, settings: &Settings, authors: &[Family]) -> Result<Vec<Provider>> {
    provider::ladder(&settings.provider_options(Some(repo)), authors).map_err(|cause| Error::new("config", cause))
}

/// A dismissal holds as long as the code that it quotes is there.
fn policy(settings: &Settings, dismissals: &[Dismissal], snapshot: &Snapshot) -> Policy {
    let holds = |one: &&Dismissal| {
        let file = snapshot.changed(&one.path).map(|file| file.side(one.side));
        let lines = one.code.iter().map(|line| text::squeeze(line.trim_end_matches('…')));
        file.map(|file| text::squeeze(file.text()))
            .is_none_or(|text| lines.into_iter().all(|line| text.contains(&line)))
    };
    Policy { fail_on: settings.fail_on, dismissals: dismissals.iter().filter(holds).cloned().collect() }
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
