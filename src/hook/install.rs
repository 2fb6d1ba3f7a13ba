//! Writes and removes the hook scripts. A hook that was there before keeps running, and is put back whole.

use crate::config::Hook;
use crate::error::{Error, Result};
use crate::git::Repo;
use std::fs;
use std::path::{Path, PathBuf};

const SCRIPT: &str = include_str!("../../hooks/hook.sh");
const MARK: &str = "# git-adversary hook, version ";

/// A folder of hooks.
pub struct Hooks {
    pub folder: PathBuf,
}

impl Hooks {
    pub fn of(repo: &Repo) -> Result<Self> {
        Ok(Self { folder: repo.hooks_path()?.map_or_else(|| repo.common_dir.join("hooks"), |(path, _)| path) })
    }

    /// Returns whether anything changed.
    pub fn install(&self, hook: Hook) -> Result<bool> {
        let path = self.folder.join(hook.word());
        let binary = std::env::current_exe().map_err(Error::io("find", "this program".as_ref()))?;
        let script = SCRIPT
            .replace("@NAME@", hook.word())
            .replace("@EARLIER@", &format!("../hooks.before-adversary/{hook}"))
            .replace("@BINARY@", &shell_words::quote(&binary.to_string_lossy()));
        if fs::read(&path).is_ok_and(|now| now == script.as_bytes()) {
            return Ok(false);
        }
        if path.symlink_metadata().is_ok() && !is_ours(&path) {
            return Err(Error::new("hook-exists", format!("{} exists already", path.display()))
                .hint(format!("Add this line to it: git adversary hook {hook} \"$@\"")));
        }
        fs::create_dir_all(&self.folder).map_err(Error::io("make", &self.folder))?;
        fs::write(&path, script).map_err(Error::io("write", &path))?;
        #[cfg(unix)]
        fs::set_permissions(&path, std::os::unix::fs::PermissionsExt::from_mode(0o755))
            .map_err(Error::io("write", &path))?;
        Ok(true)
    }

    /// Returns whether our hook was there.
    pub fn uninstall(&self, hook: Hook) -> Result<bool> {
        let path = self.folder.join(hook.word());
        if !is_ours(&path) {
            return Ok(false);
        }
        fs::remove_file(&path).map_err(Error::io("remove", &path))?;
        Ok(true)
    }
}

fn is_ours(path: &Path) -> bool {
    fs::read_to_string(path).is_ok_and(|script| script.lines().nth(1).is_some_and(|line| line.starts_with(MARK)))
}
