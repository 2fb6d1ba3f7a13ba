//! The quick and standard plans: find, check the evidence, then refute what could block.

use super::ask::{Answered, Asker, Question, Unanswered};
use super::evidence::examine;
use super::reply::{self, Found, Reply, Rulings};
use super::{Brief, Outcome};
use crate::config::Depth;
use crate::gate::{self, Candidate, Policy, Severity, Standing};
use crate::pack::{self, Prompt};
use crate::snapshot::Snapshot;
use serde_json::{Value, json};

pub struct Plan<'a> {
    pub snapshot: &'a Snapshot<'a>,
    pub asker: &'a Asker<'a>,
    pub brief: &'a Brief<'a>,
    pub depth: Depth,
    pub policy: &'a Policy,
}

impl Plan<'_> {
    pub fn first_prompt(&self) -> Prompt {
        let paths: Vec<_> = self.snapshot.files.iter().map(|file| file.delta.path.as_str()).collect();
        let material = pack::material(self.snapshot) + &self.snapshot.mask(&self.brief.for_paths(&paths));
        let mut task = include_str!("../../prompts/find.md").to_owned();
        if self.depth == Depth::Quick {
            task += concat!("\n", include_str!("../../prompts/quick.md"));
        }
        Prompt { material, task }
    }

    pub fn run(&self) -> Outcome {
        let mut outcome = Outcome::default();
        let paths = self.snapshot.files.iter().map(|file| file.delta.path.clone()).collect();
        let finished = self.review(&self.first_prompt(), &mut outcome);
        outcome.cover(paths, finished);
        outcome
    }

    /// What was learned before a failure stays in `outcome`.
    fn review(&self, prompt: &Prompt, outcome: &mut Outcome) -> Result<(), Unanswered> {
        let Answered { reply, by } = self.ask::<Found>("find", prompt, &|_| Ok(()))?;
        outcome.limitations = reply.limitations;
        outcome.questions = reply.questions;
        outcome.candidates = examine(self.snapshot, reply.findings, &by);
        let requoted = self.requote(&prompt.material, &mut outcome.candidates);
        gate::separate(&mut outcome.candidates);
        if self.depth > Depth::Quick {
            // A quote may still be corrected, and the claims are put to the refuter only once.
            if let Err(Unanswered::Pending(_)) = requoted {
                unchallenged(&mut outcome.candidates).for_each(|candidate| candidate.standing = Standing::Unruled);
            }
            self.refute(&prompt.material, &mut outcome.candidates)?;
        }
        requoted
    }

    /// Gives the finder one chance to correct the quotes of its high and critical findings.
    fn requote(&self, material: &str, candidates: &mut [Candidate]) -> Result<(), Unanswered> {
        let grave =
            |found: &&mut Candidate| found.standing == Standing::Misquoted && found.claim.severity >= Severity::High;
        let misquoted: Vec<_> = candidates.iter_mut().filter(grave).collect();
        if misquoted.is_empty() {
            return Ok(());
        }
        let shown = misquoted.iter().map(|candidate| json!(candidate.claim)).collect();
        let prompt = with_claims(material, include_str!("../../prompts/requote.md"), shown);
        let Answered { reply, by } = self.ask::<Found>("requote", &prompt, &|_| Ok(()))?;
        let in_step = reply.findings.len() == misquoted.len();
        for (index, candidate) in misquoted.into_iter().enumerate() {
            let same_title = reply.findings.iter().find(|again| again.title == candidate.claim.title);
            if let Some(again) = same_title.or(reply.findings.get(index).filter(|_| in_step)) {
                let claim = gate::Claim { evidence: again.evidence.clone(), ..candidate.claim.clone() };
                *candidate = examine(self.snapshot, vec![claim], &by).remove(0);
            }
        }
        Ok(())
    }

    /// Puts every true claim to a fresh reviewer, if any could block. Asking about all of
    /// them keeps the prompt the same under any `fail_on`, so no claim is ever re-rolled.
    fn refute(&self, material: &str, candidates: &mut [Candidate]) -> Result<(), Unanswered> {
        if !candidates.iter().any(|candidate| gate::could_block(candidate, self.policy)) {
            return Ok(());
        }
        let mut claims: Vec<_> = unchallenged(candidates).collect();
        claims.iter_mut().for_each(|candidate| candidate.standing = Standing::Unruled);
        let shown = claims.iter().enumerate().map(|(index, candidate)| numbered_claim(index, candidate)).collect();
        let prompt = with_claims(material, include_str!("../../prompts/refute.md"), shown);
        let count = claims.len();
        let complete = |reply: &Rulings| reply::each_once(reply.rulings.iter().map(|ruled| ruled.id.as_str()), count);
        let Answered { reply, by } = self.ask("refute", &prompt, &complete)?;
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
        self.asker.ask(&Question { stage, prompt, check, mask: &|text| self.snapshot.mask(text) })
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

fn with_claims(material: &str, task: &str, claims: Vec<Value>) -> Prompt {
    let claims = pack::fence("The claims", &format!("{:#}", Value::from(claims)));
    Prompt { material: material.into(), task: format!("{task}\n{claims}") }
}
