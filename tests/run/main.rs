//! Whole runs on real git, with scripted agents and a virtual clock.
#![cfg(unix)]

mod briefing;
mod build_cache;
mod checks;
mod commits;
mod ignored;
mod orders;
mod proof;
mod refusals;
mod repositories;
mod resuming;
mod secrets;
mod sizing;
mod stages;
