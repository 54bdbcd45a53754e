//! The morning after, on real git.
#![cfg(unix)]

mod dashboard;
mod decisions;
mod excerpts;
mod nights;
mod places;
mod report;
