//! The quick and standard plans: find, check the evidence, then refute what could block.

use super::ask::{Answered, Asker, Question, Unanswered};
use super::evidence::examine;
use super::reply::{self, Found, Reply, Rulings};
use super::{Brief, Outcome};
use crate::config::{Depth, Settings};
use crate::gate::{self, Candidate, Policy, Severity, Standing};
use crate::pack::{self, Part, Prompt};
use crate::snapshot::Snapshot;
use serde_json::{Value, json};

/// About what the instructions of a stage take.
const INSTRUCTION_BYTES: usize = 5000;
/// A part is not split below this size, however often a provider says that it is too long.
const SMALLEST_PART: usize = 1000;

#[derive(Clone, Copy)]
pub struct Plan<'a> {
    pub snapshot: &'a Snapshot<'a>,
    pub asker: &'a Asker<'a>,
    pub brief: &'a Brief<'a>,
    pub settings: &'a Settings,
    pub policy: &'a Policy,
}

impl<'a> Plan<'a> {
    /// The size of a part. The rest of the window is kept for the summary, lookups and claims.
    fn limit(&self) -> usize {
        let room = self.asker.window().saturating_sub(INSTRUCTION_BYTES) / 3 * 2;
        self.settings.part_bytes.get().min(room).max(SMALLEST_PART)
    }

    pub fn parts(&self) -> Vec<Part<'a>> {
        Part::whole(&self.snapshot.files).split(self.limit())
    }

    fn summary(&self, parts: &[Part], limit: usize) -> String {
        pack::summary(self.snapshot, parts.len() > 1, limit / 8)
    }

    fn prompt(&self, summary: &str, part: &Part, limit: usize) -> Prompt {
        let brief = self.snapshot.mask(&self.brief.for_paths(&part.paths()));
        let mut task = include_str!("../../prompts/find.md").to_owned();
        if self.settings.depth == Depth::Quick {
            task += concat!("\n", include_str!("../../prompts/quick.md"));
        }
        Prompt { summary: summary.into(), material: pack::material(self.snapshot, part, &[], limit) + &brief, task }
    }

    pub fn first_prompts(&self) -> Vec<String> {
        let parts = self.parts();
        let summary = self.summary(&parts, self.limit());
        let preview = |prompt| self.question::<Found>("find", &prompt, &|_| Ok(())).preview();
        parts.iter().map(|part| preview(self.prompt(&summary, part, self.limit()))).collect()
    }

    pub fn run(&self, parts: Vec<Part>) -> Outcome {
        let summary = self.summary(&parts, self.limit());
        let outcomes = self.asker.bill.in_parallel(parts, |part| self.read(&summary, part, self.limit()));
        let mut outcome = Outcome::joined(outcomes);
        gate::separate(&mut outcome.candidates);
        outcome
    }

    /// Reviews a part, in smaller ones if the provider says that it is too long.
    fn read(&self, summary: &str, part: Part, limit: usize) -> Outcome {
        let mut outcome = Outcome::default();
        let prompt = self.prompt(summary, &part, limit);
        match self.ask::<Found>("find", &prompt, &|_| Ok(())) {
            Err(Unanswered::TooLong) if limit.min(prompt.material.len()) / 2 >= SMALLEST_PART => {
                let limit = limit.min(prompt.material.len()) / 2;
                let smaller = part.split(limit);
                let summary = pack::summary(self.snapshot, smaller.len() > 1 || !summary.is_empty(), limit / 8);
                smaller.into_iter().for_each(|part| outcome.absorb(self.read(&summary, part, limit)));
            }
            found => {
                let finished = found.and_then(|found| self.settle(prompt, found, &mut outcome));
                outcome.cover(&part.paths(), finished);
            }
        }
        outcome
    }

    /// Takes a finder's reply through the evidence check and the refuter. What was learned before a failure stays.
    fn settle(&self, mut prompt: Prompt, found: Answered<Found>, outcome: &mut Outcome) -> Result<(), Unanswered> {
        let Answered { reply, by, looked_up } = found;
        prompt.material += &looked_up;
        outcome.limitations = reply.limitations;
        outcome.questions = reply.questions;
        outcome.candidates = examine(self.snapshot, reply.findings, &by);
        let requoted = self.requote(&prompt, &mut outcome.candidates);
        if self.settings.depth > Depth::Quick {
            // A quote may still be corrected, and the claims are put to the refuter only once.
            if let Err(Unanswered::Pending(_)) = requoted {
                unchallenged(&mut outcome.candidates).for_each(|candidate| candidate.standing = Standing::Unruled);
            }
            self.refute(&prompt, &mut outcome.candidates)?;
        }
        requoted
    }

    /// Gives the finder one chance to correct the quotes of its high and critical findings.
    fn requote(&self, shown: &Prompt, candidates: &mut [Candidate]) -> Result<(), Unanswered> {
        let sound: Vec<_> = unchallenged(candidates).map(|candidate| candidate.id.clone()).collect();
        let grave =
            |found: &&mut Candidate| found.standing == Standing::Misquoted && found.claim.severity >= Severity::High;
        let misquoted: Vec<_> = candidates.iter_mut().filter(grave).collect();
        if misquoted.is_empty() {
            return Ok(());
        }
        let listed = misquoted.iter().map(|candidate| json!(candidate.claim)).collect();
        let prompt = with_claims(shown, include_str!("../../prompts/requote.md"), listed);
        let Answered { reply, by, .. } = self.ask::<Found>("requote", &prompt, &|_| Ok(()))?;
        let in_step = reply.findings.len() == misquoted.len();
        for (index, candidate) in misquoted.into_iter().enumerate() {
            let mut same_title = reply.findings.iter().filter(|again| again.title == candidate.claim.title);
            let only_one = same_title.next().filter(|_| same_title.next().is_none());
            if let Some(again) = only_one.or(reply.findings.get(index).filter(|_| in_step)) {
                let claim = gate::Claim { evidence: again.evidence.clone(), ..candidate.claim.clone() };
                let corrected = examine(self.snapshot, vec![claim], &by).remove(0);
                // Another finding's evidence corrects nothing.
                if !sound.contains(&corrected.id) {
                    *candidate = corrected;
                }
            }
        }
        Ok(())
    }

    /// Puts every true claim to a fresh reviewer, if any could block. Asking about all of
    /// them keeps the prompt the same under any `fail_on`, so no claim is ever re-rolled.
    fn refute(&self, shown: &Prompt, candidates: &mut [Candidate]) -> Result<(), Unanswered> {
        if !candidates.iter().any(|candidate| gate::could_block(candidate, self.policy)) {
            return Ok(());
        }
        let mut claims: Vec<_> = unchallenged(candidates).collect();
        claims.iter_mut().for_each(|candidate| candidate.standing = Standing::Unruled);
        let listed = claims.iter().enumerate().map(|(index, candidate)| numbered_claim(index, candidate)).collect();
        let prompt = with_claims(shown, include_str!("../../prompts/refute.md"), listed);
        let count = claims.len();
        let complete = |reply: &Rulings| reply::each_once(reply.rulings.iter().map(|ruled| ruled.id.as_str()), count);
        let Answered { reply, by, .. } = self.ask("refute", &prompt, &complete)?;
        for (index, candidate) in claims.into_iter().enumerate() {
            let id = reply::claim_id(index);
            if let Some(ruled) = reply.rulings.iter().find(|ruled| ruled.id == id) {
                candidate.standing = Standing::Ruled(ruled.ruling);
                candidate.claim.severity = ruled.severity;
                candidate.reason = Some(ruled.reason.clone());
                candidate.checked_by.push(by.clone());
            }
        }
        Ok(())
    }

    fn ask<R: Reply>(
        &self,
        stage: &str,
        prompt: &Prompt,
        check: &dyn Fn(&R) -> Result<(), String>,
    ) -> Result<Answered<R>, Unanswered> {
        self.asker.ask(&self.question(stage, prompt, check))
    }

    fn question<'q, R>(
        &'q self,
        stage: &'q str,
        prompt: &'q Prompt,
        check: &'q dyn Fn(&R) -> Result<(), String>,
    ) -> Question<'q, R> {
        let rounds = match self.settings.depth {
            Depth::Quick => 1,
            Depth::Standard => 2,
        };
        Question { stage, prompt, check, snapshot: self.snapshot, rounds }
    }
}

fn unchallenged(candidates: &mut [Candidate]) -> impl Iterator<Item = &mut Candidate> {
    candidates.iter_mut().filter(|candidate| candidate.standing == Standing::Unchallenged)
}

/// A claim as a later reviewer sees it: without the finder's title and advice.
fn numbered_claim(index: usize, candidate: &Candidate) -> Value {
    let gate::Claim { severity, confidence, category, claim, reproduction, evidence, .. } = &candidate.claim;
    json!({
        "id": reply::claim_id(index), "severity": severity, "confidence": confidence, "category": category,
        "claim": claim, "reproduction": reproduction, "evidence": evidence,
    })
}

fn with_claims(shown: &Prompt, task: &str, claims: Vec<Value>) -> Prompt {
    let claims = pack::fence("The claims", &format!("{:#}", Value::from(claims)));
    shown.with_task(format!("{task}\n{claims}"))
}
