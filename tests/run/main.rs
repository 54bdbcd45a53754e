//! Whole runs on real git, with scripted agents and a virtual clock.
#![cfg(unix)]

mod stages;
