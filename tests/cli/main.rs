//! Drives the real binary, through real git, against scripted models.
#![cfg(unix)]

mod agents;
mod calibrate;
mod checks;
mod ci;
mod closure;
mod compare;
mod config;
mod content;
mod debate;
mod deep;
mod doctor;
mod documents;
mod early;
mod formats;
mod gate;
mod install;
mod live;
mod lookups;
mod markdown;
mod memory;
mod programs;
mod properties;
mod providers;
mod pulls;
mod pushes;
mod references;
mod replies;
mod repositories;
mod run;
mod size;
mod skill;
mod store;
mod support;
mod targets;
mod usage;
