//! Who runs the command: a person, or a coding agent, which is never shown a way around the review.

use crate::provider;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Committer {
    #[default]
    Person,
    Agent(Network),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Network {
    /// The agent says that its sandbox has none.
    Off,
    Unknown,
}

impl Committer {
    pub fn detect() -> Self {
        let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
        // Copilot has no one family of models, so it is not among the authors.
        if provider::authors(&[]).is_empty() && !is_set("COPILOT_CLI") {
            return Self::Person;
        }
        Self::Agent(if is_set("CODEX_SANDBOX_NETWORK_DISABLED") { Network::Off } else { Network::Unknown })
    }
}
