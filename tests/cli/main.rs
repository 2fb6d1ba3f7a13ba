//! Drives the real binary, through real git, against scripted models.
#![cfg(unix)]

mod checks;
mod doctor;
mod gate;
mod install;
mod live;
mod programs;
mod providers;
mod support;
mod targets;
mod usage;
