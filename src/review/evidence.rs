//! The evidence check: every quote of a claim must be in the masked snapshot.

use crate::gate::quote::Haystack;
use crate::gate::{Candidate, Claim, Confidence, Evidence, Severity, Side, Standing};
use crate::snapshot::{Lines, Snapshot};
use crate::text;
use std::collections::HashMap;
use std::sync::Arc;

/// Turns claims into candidates, correcting the paths and line numbers of true quotes.
pub fn examine(snapshot: &Snapshot, claims: Vec<Claim>, finder: &str) -> Vec<Candidate> {
    let mut examiner = Examiner { snapshot, files: HashMap::new() };
    claims.into_iter().map(|claim| examiner.candidate(claim, finder)).collect()
}

struct Examiner<'a> {
    snapshot: &'a Snapshot<'a>,
    files: HashMap<(Side, String), Haystack>,
}

impl Examiner<'_> {
    fn candidate(&mut self, mut claim: Claim, finder: &str) -> Candidate {
        claim.category = claim.category.trim().to_lowercase();
        claim.reproduction = claim.reproduction.filter(|steps| !steps.trim().is_empty());
        if claim.reproduction.is_none() && claim.severity >= Severity::High {
            claim.confidence = Confidence::Low;
        }
        let excerpts: Vec<_> = claim.evidence.iter_mut().map(|evidence| self.place(evidence)).collect();
        let missing = excerpts.iter().position(Option::is_none).map(|index| &claim.evidence[index]);
        let fault = match missing {
            Some(Evidence { path, side, .. }) => Some(format!("a quote is not on the {side} side of {path}")),
            None => claim.evidence.is_empty().then(|| "it gives no evidence".to_owned()),
        };
        let excerpt = excerpts.into_iter().next().flatten().unwrap_or_default();
        let (standing, code) = match fault {
            None => (Standing::Unchallenged, excerpt.concat()),
            Some(_) => (Standing::Misquoted, claim.evidence.iter().map(|evidence| evidence.quote.as_str()).collect()),
        };
        Candidate { excerpt, reason: fault, ..Candidate::new(claim, &code, standing, finder) }
    }

    /// The lines that hold the quote, if it is true.
    fn place(&mut self, evidence: &mut Evidence) -> Option<Vec<String>> {
        let (path, lines) = self.file(&evidence.path, evidence.side)?;
        let haystack = self.files.entry((evidence.side, path.clone())).or_insert_with(|| Haystack::new(lines.text()));
        let other_side = if evidence.side == Side::New { '-' } else { '+' };
        let found = haystack.locate(&evidence.quote, evidence.line.saturating_sub(1), other_side)?;
        (evidence.path, evidence.line) = (path, found.start + 1);
        Some(found.map(|index| text::clip(lines.get(index), 1000)).collect())
    }

    /// The file that a reviewer means, however it wrote the path.
    fn file(&self, written: &str, side: Side) -> Option<(String, Arc<Lines>)> {
        let unescaped = serde_json::from_str(&format!("\"{}\"", written.trim_matches('"'))).unwrap_or_default();
        let spellings: [String; 3] = [written.into(), unescaped, written.trim().replace('\\', "/")];
        let unprefixed = ["", "./", "/", "a/", "b/"].iter().flat_map(|prefix| {
            spellings.iter().filter_map(move |spelling| spelling.strip_prefix(prefix).filter(|path| !path.is_empty()))
        });
        let changed = unprefixed.clone().find_map(|path| self.snapshot.changed(path));
        match changed {
            Some(file) => Some((file.delta.path.clone(), file.side(side).clone())),
            None => unprefixed.into_iter().find_map(|path| Some((path.to_owned(), self.snapshot.open(side, path)?))),
        }
    }
}
