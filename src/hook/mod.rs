//! Being a git hook: getting installed, and learning what git is about to do.

pub mod agent;
pub mod committer;
pub mod early;
pub mod global;
pub mod input;
pub mod install;
mod manager;
mod refs;
mod script;
pub mod setup;
