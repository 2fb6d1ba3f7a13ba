//! `install` and `uninstall`.

use super::print;
use super::review::SettingFlags;
use crate::config::Hook;
use crate::error::Result;
use crate::git::Repo;
use crate::hook::install::Hooks;
use crate::{provider, review};

#[derive(clap::Args)]
pub struct Args {
    /// Only this hook: pre-commit or pre-push
    #[arg(long, value_name = "NAME")]
    hook: Vec<Hook>,
}

impl Args {
    fn hooks(&self) -> &[Hook] {
        if self.hook.is_empty() { Hook::ALL } else { &self.hook }
    }
}

pub fn install(args: &Args) -> Result<u8> {
    let repo = Repo::open()?;
    let settings = review::current_settings(&repo, &SettingFlags::default().layer())?;
    let ladder = review::ladder(&repo, &settings, &[])?;
    let hooks = Hooks::of(&repo)?;
    for &hook in args.hooks() {
        let done = if hooks.install(hook)? { "installed" } else { "already installed" };
        print(&format!("{hook}: {done} in {}\n", hooks.folder.display()))?;
    }
    let places: Vec<_> =
        ladder.iter().map(|provider| format!("{} ({})", provider.destination(), provider.why())).collect();
    if places.is_empty() {
        print(&format!(
            "No model provider was found, so commits will be stopped until there is one.\n{}\n",
            provider::WAYS
        ))?;
    } else {
        print(&format!("Code will be sent to {}\n", places.join("\n  or, if that fails, to ")))?;
    }
    Ok(0)
}

pub fn uninstall(args: &Args) -> Result<u8> {
    let hooks = Hooks::of(&Repo::open()?)?;
    for &hook in args.hooks() {
        print(&format!("{hook}: {}\n", if hooks.uninstall(hook)? { "removed" } else { "was not installed" }))?;
    }
    Ok(0)
}
