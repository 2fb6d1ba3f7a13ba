//! git-adversary: git hooks that have an independent model attack a change, and block it only on evidence.

mod calibrate;
mod cli;
mod compare;
mod config;
mod error;
mod gate;
mod git;
mod github;
mod ground;
mod hook;
mod pack;
mod parallel;
mod process;
mod provider;
mod report;
mod review;
mod sandbox;
mod snapshot;
mod store;
mod text;
mod words;

fn main() -> std::process::ExitCode {
    cli::main().into()
}
