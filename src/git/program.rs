//! The git program, for what gix can't do: reftable, lazy fetches and git's own merge.

use super::{Id, Repo, unreadable};
use crate::error::{Error, Result};
use crate::process::Scratch;
use crate::text;
use std::process::{Command, Output, Stdio};

pub(super) fn run(command: &mut Command) -> Result<Output> {
    let output = command.stdin(Stdio::null()).output();
    output.map_err(|cause| Error::new("git", format!("can't run git: {cause}")).hint("Put git on PATH."))
}

/// The output of a command that must succeed.
pub(super) fn succeed(command: &mut Command) -> Result<Vec<u8>> {
    let output = run(command)?;
    if output.status.success() { Ok(output.stdout) } else { Err(unreadable(text::decode(&output.stderr))) }
}

pub(super) fn parse_id(line: &str) -> Result<Id> {
    Id::from_hex(line.trim().as_bytes()).map_err(unreadable)
}

/// Explains a repository that gix won't open, in git's words where git won't either.
pub(super) fn why_unopened(cause: &gix::Error) -> Error {
    let said = run(Command::new("git").args(["rev-parse", "--git-dir"]).env("LC_ALL", "C"));
    let said = said.map(|output| text::decode(&output.stderr)).unwrap_or_default();
    if said.contains("not a git repository") {
        Error::new("no-repository", "this folder is not in a git repository").hint("Go to one, or run `git init`.")
    } else if said.contains("safe.directory") {
        Error::new("untrusted-repository", "git distrusts this repository, because another user owns it")
            .hint("If you trust it, add it to `safe.directory`; `git status` prints the command.")
    } else {
        unreadable(cause)
    }
}

impl Repo {
    /// git, able to read the objects that it made for us earlier.
    pub(super) fn git(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new("git");
        command.args(arguments);
        if let Some(scratch) = self.scratch.get() {
            command.env("GIT_ALTERNATE_OBJECT_DIRECTORIES", scratch.path());
        }
        command
    }

    /// git, with the objects that it makes kept out of the repository.
    pub(super) fn git_writing(&self, arguments: &[&str]) -> Result<Command> {
        if self.scratch.get().is_none() {
            let made = Scratch::new().map_err(Error::io("make a folder in", &std::env::temp_dir()))?;
            let _ = self.scratch.set(made);
        }
        let mut command = Command::new("git");
        let objects = serde_json::Value::from(self.common_dir.join("objects").to_string_lossy());
        command.args(arguments).env("GIT_ALTERNATE_OBJECT_DIRECTORIES", objects.to_string());
        command.envs(self.scratch.get().map(|scratch| ("GIT_OBJECT_DIRECTORY", scratch.path())));
        Ok(command)
    }

    /// The answer to a question that git declines with a failing status.
    pub(super) fn ask_git(&self, arguments: &[&str]) -> Result<Option<String>> {
        let output = run(&mut self.git(arguments))?;
        Ok(output.status.success().then(|| text::decode(&output.stdout).trim_end_matches('\n').to_owned()))
    }

    pub(super) fn read_through_git(&self, id: Id) -> Result<Vec<u8>> {
        let hex = id.to_string();
        let Some(kind) = self.ask_git(&["cat-file", "-t", &hex])? else {
            return Err(Error::new("missing-object", format!("object {hex} is not in this clone"))
                .hint("Fetch it: `git fetch --unshallow` in a shallow clone, or reach the remote of a partial one."));
        };
        succeed(&mut self.git(&["cat-file", &kind, &hex]))
    }
}
