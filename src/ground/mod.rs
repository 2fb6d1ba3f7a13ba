//! Ground truth: the findings that need no model.

pub mod checks;
pub mod secrets;

use crate::gate::{Candidate, Claim, Confidence, Evidence, Severity, Side};
use crate::snapshot::{File, names};
use secrets::{Masker, Secret};

/// The certain secrets on added lines. The evidence is the mask alone, so it holds nothing of the file.
pub fn added_secrets(file: &File, found: &[Secret]) -> Vec<Candidate> {
    let mut findings = Vec::new();
    for secret in found.iter().filter(|secret| secret.certain) {
        let first = file.new.index_of(secret.range.start);
        if !file.adds(first..file.new.index_of(secret.range.end - 1) + 1) {
            continue;
        }
        let value = &file.new.text()[secret.range.clone()];
        let alone = Secret { kind: secret.kind, range: 0..value.len(), certain: true };
        let mask = Masker::default().mask_found(value, &[alone]);
        let claim = Claim {
            severity: Severity::Critical,
            confidence: Confidence::High,
            category: "secret".into(),
            title: format!("{} is added", secret.kind),
            claim: "Anyone who can read this history can use it.".into(),
            reproduction: None,
            evidence: vec![evidence(file, first, mask.lines().next().unwrap_or_default())],
            recommendation: "take it out and read it from the environment; if it was ever shared, revoke it".into(),
        };
        findings.push(Candidate::ground(claim, value));
    }
    findings
}

/// Added conflict markers. `=======` alone proves nothing: it also underlines headings.
pub fn conflict_markers(file: &File) -> Vec<Candidate> {
    let is_document = matches!(names::extension(&file.delta.path), "md" | "markdown" | "mdx");
    let mut findings = Vec::new();
    let (mut fenced, mut open) = (false, false);
    for (index, line) in file.new.text().lines().enumerate() {
        fenced ^= is_document && (line.starts_with("```") || line.starts_with("~~~"));
        let marks = |marker| line.strip_prefix(marker).is_some_and(|label| label.is_empty() || label.starts_with(' '));
        let (starts, ends) = (marks("<<<<<<<"), marks(">>>>>>>"));
        // A document's code block may show a conflict on purpose; the model judges those.
        if !(starts || ends) || fenced || !file.adds(index..index + 1) {
            continue;
        }
        if starts || !open {
            let claim = Claim {
                severity: Severity::High,
                confidence: Confidence::High,
                category: "conflict-marker".into(),
                title: "a conflict marker is left in".into(),
                claim: "The file still holds a marker from an unresolved merge.".into(),
                reproduction: None,
                evidence: vec![evidence(file, index, &line[..7])],
                recommendation: "resolve the conflict and remove its markers".into(),
            };
            findings
                .push(Candidate::ground(claim, file.new.get(if starts { index + 1 } else { index.saturating_sub(1) })));
        }
        open = starts;
    }
    findings
}

fn evidence(file: &File, index: usize, quote: &str) -> Evidence {
    Evidence { path: file.delta.path.clone(), side: Side::New, line: index + 1, quote: quote.into() }
}
