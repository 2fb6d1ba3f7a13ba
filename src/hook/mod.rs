//! Being a git hook: getting installed, and learning what git is about to do.

pub mod input;
pub mod install;
mod refs;
