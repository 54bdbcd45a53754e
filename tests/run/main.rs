//! Whole runs on real git, with scripted agents and a virtual clock.
#![cfg(unix)]

mod ignored;
mod orders;
mod refusals;
mod repositories;
mod resuming;
mod stages;
