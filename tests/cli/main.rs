//! Drives the real binary, through real git, against scripted models.
#![cfg(unix)]

mod checks;
mod doctor;
mod config;
mod gate;
mod install;
mod content;
mod gate;
mod pushes;
mod repositories;
mod live;
mod programs;
mod properties;
mod providers;
mod replies;
mod support;
mod targets;
mod usage;
