//! One changed file: reading both sides, and deciding whether a model is to see it.

use super::content::{self, Form};
use super::{Lines, names, too_large};
use crate::config::Globs;
use crate::error::Result;
use crate::gate::Side;
use crate::git::{self, Delta, FILE_LIMIT, Hunk, Mode, Object, Repo};
use crate::ground::secrets::{self, Masker, Secret};
use std::ops::Range;
use std::sync::Arc;

pub struct File {
    pub delta: Delta,
    pub old: Arc<Lines>,
    pub new: Arc<Lines>,
    pub hunks: Vec<Hunk>,
}

impl File {
    pub fn side(&self, side: Side) -> &Arc<Lines> {
        match side {
            Side::Old => &self.old,
            Side::New => &self.new,
        }
    }

    /// Whether any of these lines of the new side is added.
    pub fn adds(&self, lines: Range<usize>) -> bool {
        let first = self.hunks.partition_point(|hunk| hunk.new.end <= lines.start);
        self.hunks[first..].iter().take_while(|hunk| hunk.new.start < lines.end).any(|hunk| !hunk.new.is_empty())
    }
}

pub enum Fate {
    Review,
    Skip(String),
    Unreadable(String),
}

/// A changed file with its secrets still in it.
pub struct Unmasked {
    pub file: File,
    pub new_secrets: Vec<Secret>,
    old_secrets: Vec<Secret>,
    /// Of the side that stays, or of a deleted file. None when it is too large to read.
    form: Option<Form>,
}

impl Unmasked {
    pub fn read(repo: &Repo, delta: Delta) -> Result<Self> {
        let (old_form, old) = read_side(repo, &delta.old_path, delta.old)?;
        let (new_form, new) = read_side(repo, &delta.path, delta.new)?;
        let form = if delta.new.is_some() { new_form } else { old_form };
        // A binary that becomes text is new text.
        let old = if form == Some(Form::Text) && old_form != form { String::new() } else { old };
        Ok(Self {
            form,
            old_secrets: secrets::scan(&delta.old_path, &old),
            new_secrets: secrets::scan(&delta.path, &new),
            file: File {
                delta,
                hunks: git::hunks(&old, &new),
                old: Lines::new(old).into(),
                new: Lines::new(new).into(),
            },
        })
    }

    pub fn secret_values(&self) -> impl Iterator<Item = &str> {
        let old = self.old_secrets.iter().map(|secret| &self.file.old.text()[secret.range.clone()]);
        old.chain(self.new_secrets.iter().map(|secret| &self.file.new.text()[secret.range.clone()]))
    }

    pub fn fate(&self, exclude: &Globs) -> Fate {
        let Delta { path, old_path, .. } = &self.file.delta;
        if secrets::is_credentials_file(path) || secrets::is_credentials_file(old_path) {
            return Fate::Skip("a credentials file, which is never sent".into());
        }
        match self.form {
            _ if exclude.matches(path) && exclude.matches(old_path) => Fate::Skip("excluded".into()),
            None if names::is_binary(path) => Fate::Skip(too_large()),
            None => Fate::Unreadable(too_large()),
            Some(Form::Binary) => Fate::Skip("binary".into()),
            Some(Form::Garbled) => Fate::Unreadable("full of NUL bytes; save it as UTF-8, or UTF-16 with a BOM".into()),
            Some(Form::Text) => Fate::Review,
        }
    }

    /// Masking keeps every line in its place, so the hunks still hold.
    pub fn masked(self, masker: &Masker) -> File {
        let old = Lines::new(masker.mask_found(self.file.old.text(), &self.old_secrets)).into();
        let new = Lines::new(masker.mask_found(self.file.new.text(), &self.new_secrets)).into();
        File { old, new, ..self.file }
    }
}

fn read_side(repo: &Repo, path: &str, object: Option<Object>) -> Result<(Option<Form>, String)> {
    Ok(match object {
        None => (Some(Form::Text), String::new()),
        Some(Object { id, mode: Mode::Submodule }) => (Some(Form::Text), format!("Subproject commit {id}\n")),
        Some(Object { id, .. }) if repo.size(id) > Some(FILE_LIMIT) => (None, String::new()),
        Some(Object { id, .. }) => {
            let (form, text) = content::read(path, &repo.read(id)?);
            (Some(form), text)
        }
    })
}
