//! The gate: one pure function from what the review learned to the verdict.

mod finding;
pub mod quote;

pub use finding::{Candidate, Claim, Confidence, Evidence, Finding, Ruling, Severity, Side, Standing, Status};

use crate::text;
use crate::words::words;
use std::collections::{HashMap, HashSet};

words! {
    /// From the one that yields to every other, to the one that outranks them all.
    pub enum Verdict {
        NothingToReview = "nothing-to-review",
        Approve = "approve",
        NotReviewable = "not-reviewable",
        Pending = "pending",
        NeedsAttention = "needs-attention",
    }
}

impl Verdict {
    pub fn exit_code(self) -> u8 {
        match self {
            Self::Approve | Self::NothingToReview => 0,
            Self::NotReviewable => 1,
            Self::NeedsAttention => 2,
            Self::Pending => 3,
        }
    }
}

/// How much of the review happened.
#[derive(Clone, Copy)]
pub struct Extent {
    pub reviewed: bool,
    pub failed: bool,
    pub pending: bool,
}

pub struct Policy {
    pub fail_on: Severity,
}

pub fn decide(candidates: Vec<Candidate>, extent: Extent, policy: &Policy) -> (Verdict, Vec<Finding>) {
    let findings: Vec<_> = candidates.into_iter().map(|candidate| finding(candidate, policy)).collect();
    let verdict = if findings.iter().any(|finding| finding.status == Status::Blocking) {
        Verdict::NeedsAttention
    } else if extent.pending {
        Verdict::Pending
    } else if extent.failed {
        Verdict::NotReviewable
    } else if extent.reviewed {
        Verdict::Approve
    } else {
        Verdict::NothingToReview
    };
    (verdict, findings)
}

/// Whether a refuter's ruling could make this candidate block.
pub fn could_block(candidate: &Candidate, policy: &Policy) -> bool {
    candidate.standing == Standing::Unchallenged && candidate.claim.severity >= policy.fail_on
}

fn status(candidate: &Candidate, policy: &Policy) -> Status {
    let Claim { severity, confidence, .. } = candidate.claim;
    match candidate.standing {
        Standing::Ground => Status::Blocking,
        Standing::Misquoted => Status::Falsified,
        Standing::Ruled(Ruling::Refuted) => Status::Refuted,
        Standing::Ruled(Ruling::PreExisting) => Status::PreExisting,
        _ if severity < policy.fail_on => Status::Advisory,
        // It has not earned a block. The lost call keeps the verdict from being an approval.
        Standing::Unruled => Status::Advisory,
        Standing::Ruled(Ruling::Unsure) if severity < Severity::High => Status::Advisory,
        Standing::Unchallenged if confidence == Confidence::Low && severity < Severity::Critical => Status::Advisory,
        Standing::Unchallenged | Standing::Ruled(Ruling::Upheld | Ruling::Unsure) => Status::Blocking,
    }
}

fn finding(candidate: Candidate, policy: &Policy) -> Finding {
    let place = candidate.claim.evidence.first();
    Finding {
        status: status(&candidate, policy),
        path: place.map(|place| place.path.clone()),
        line: place.map(|place| place.line),
        end_line: place.map(|place| place.line.saturating_add(candidate.excerpt.len().saturating_sub(1))),
        needs_person: matches!(candidate.standing, Standing::Unruled | Standing::Ruled(Ruling::Unsure)),
        id: candidate.id,
        claim: candidate.claim,
        excerpt: candidate.excerpt,
        found_by: candidate.found_by,
        checked_by: candidate.checked_by,
        ruling_reason: candidate.reason,
    }
}

/// Adds findings to a report's list, gravest first, leaving out exact repeats.
pub fn merge(findings: &mut Vec<Finding>, more: Vec<Finding>) {
    findings.extend(more);
    findings.sort_by_key(|finding| (finding.status, std::cmp::Reverse(finding.claim.severity)));
    let mut seen = HashSet::new();
    findings.retain(|finding| seen.insert((finding.id.clone(), finding.line, finding.claim.title.clone())));
}

/// Gives a second defect of one category on the same code an id of its own.
pub fn separate(candidates: &mut [Candidate]) {
    let mut uses = HashMap::<String, usize>::new();
    for candidate in candidates {
        let used = uses.entry(candidate.id.clone()).or_default();
        *used += 1;
        if *used > 1 {
            candidate.id = text::digest([&candidate.id, &used.to_string()])[..candidate.id.len()].into();
        }
    }
}
