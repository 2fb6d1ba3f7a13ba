//! Drives the real binary, through real git, against scripted models.
#![cfg(unix)]

mod gate;
mod live;
mod support;
mod targets;
mod usage;
