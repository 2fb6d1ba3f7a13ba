//! The captured change as masked text. Every later stage reads this, and never the working tree.

mod content;
mod file;
mod lines;
pub mod names;

pub use file::File;
pub use lines::Lines;

use crate::config::Globs;
use crate::error::Result;
use crate::gate::{Candidate, Side};
use crate::git::{Change, FILE_LIMIT, Id, Repo};
use crate::ground::secrets::{self, Masker};
use crate::report::Omission;
use crate::{ground, provider, text};
use content::Form;
use file::{Fate, Unmasked};
use std::collections::HashMap;
use std::sync::{Arc, Mutex};

/// An unchanged file larger than this is not opened for a reviewer.
const OPENED_LIMIT: u64 = 2 << 20;

pub struct Snapshot<'a> {
    repo: &'a Repo,
    old: Id,
    new: Id,
    exclude: &'a Globs,
    masker: Masker,
    opened: Mutex<HashMap<(Side, String), Arc<Lines>>>,
    /// The SHA-256 of the change.
    pub hash: String,
    /// The files that a model is to read, in path order.
    pub files: Vec<File>,
    pub skipped: Vec<Omission>,
    pub unreadable: Vec<Omission>,
    /// What ground truth found on the added lines.
    pub found: Vec<Candidate>,
}

impl<'a> Snapshot<'a> {
    pub fn take(repo: &'a Repo, change: &Change, exclude: &'a Globs) -> Result<Self> {
        let mut snapshot = Self {
            repo,
            old: change.old,
            new: change.new,
            exclude,
            masker: Masker::default(),
            opened: Mutex::default(),
            hash: text::digest([change.old.as_bytes(), change.new.as_bytes()]),
            files: Vec::new(),
            skipped: Vec::new(),
            unreadable: change.oversized.iter().map(|path| Omission::new(path, too_large())).collect(),
            found: Vec::new(),
        };
        provider::keys().iter().for_each(|key| snapshot.masker.learn(key));
        // Masking waits until every file is scanned, since one file may hold bare what another shows to be a secret.
        let mut to_review = Vec::new();
        for delta in repo.deltas(change.old, change.new)? {
            let read = Unmasked::read(repo, delta)?;
            read.secret_values().for_each(|value| snapshot.masker.learn(value));
            snapshot.found.extend(ground::added_secrets(&read.file, &read.new_secrets));
            let path = &read.file.delta.path;
            match read.fate(exclude) {
                Fate::Review => {
                    snapshot.found.extend(ground::conflict_markers(&read.file));
                    to_review.push(read);
                }
                Fate::Skip(reason) => snapshot.skipped.push(Omission::new(path, reason)),
                Fate::Unreadable(reason) => snapshot.unreadable.push(Omission::new(path, reason)),
            }
        }
        snapshot.files = to_review.into_iter().map(|read| read.masked(&snapshot.masker)).collect();
        Ok(snapshot)
    }

    /// The secrets that a change adds, and nothing else of it.
    pub fn added_secrets(repo: &Repo, change: &Change) -> Result<Vec<Candidate>> {
        let mut found = Vec::new();
        for delta in repo.deltas(change.old, change.new)?.into_iter().filter(|delta| delta.new.is_some()) {
            let read = Unmasked::read(repo, delta)?;
            found.extend(ground::added_secrets(&read.file, &read.new_secrets));
        }
        Ok(found)
    }

    /// Text from elsewhere, with every secret masked.
    pub fn mask(&self, text: &str) -> String {
        self.masker.mask("", text)
    }

    /// The changed file that has, or had, this path.
    pub fn changed(&self, path: &str) -> Option<&File> {
        let by_path = self.files.binary_search_by(|file| file.delta.path.as_str().cmp(path));
        by_path
            .ok()
            .map(|index| &self.files[index])
            .or_else(|| self.files.iter().find(|file| file.delta.old_path == path))
    }

    /// Any file's masked text, unless it is missing, binary, huge or not to be sent.
    pub fn open(&self, side: Side, path: &str) -> Option<Arc<Lines>> {
        if let Some(file) = self.changed(path) {
            return Some(file.side(side).clone());
        }
        let key = (side, path.to_owned());
        if let Some(known) = self.opened.lock().unwrap().get(&key) {
            return Some(known.clone());
        }
        let object = self.repo.find(self.tree(side), path).ok()??;
        if !object.is_file() || self.is_withheld(path) || self.repo.size(object.id) > Some(OPENED_LIMIT) {
            return None;
        }
        let (Form::Text, text) = content::read(path, &self.repo.read(object.id).ok()?) else { return None };
        let lines = Arc::new(Lines::new(self.masker.mask(path, &text)));
        self.opened.lock().unwrap().insert(key, lines.clone());
        Some(lines)
    }

    fn tree(&self, side: Side) -> Id {
        match side {
            Side::Old => self.old,
            Side::New => self.new,
        }
    }

    fn is_withheld(&self, path: &str) -> bool {
        secrets::is_credentials_file(path) || self.exclude.matches(path)
    }
}

fn too_large() -> String {
    format!("over {} MB, so it was not read or scanned for secrets", FILE_LIMIT >> 20)
}
