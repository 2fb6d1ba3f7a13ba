//! Turns the snapshot into prompts. It does no I/O of its own, and the same input gives the same bytes.

mod listing;

use crate::snapshot::Snapshot;
use crate::text;

pub const SYSTEM: &str = include_str!("../../prompts/common.md");

/// What every stage is shown first, then what this one is to do. Vendors' prompt caches can reuse that start.
#[derive(Clone)]
pub struct Prompt {
    pub material: String,
    pub task: String,
}

impl Prompt {
    pub fn len(&self) -> usize {
        SYSTEM.len() + self.material.len() + self.task.len()
    }
}

/// Marks text as data. The marker comes from the text's hash, so the text can't contain it.
pub fn fence(title: &str, data: &str) -> String {
    let code = &text::digest([data])[..16];
    format!("# {title}\n\n<<<DATA {code}>>>\n{}\n<<<END {code}>>>\n\n", data.trim_end_matches('\n'))
}

/// The change, with the lines around it.
pub fn material(snapshot: &Snapshot) -> String {
    let files = snapshot.files.iter().map(|file| listing::changed(file, &file.hunks, &[]));
    fence("The change", &files.collect::<Vec<_>>().join("\n"))
}
