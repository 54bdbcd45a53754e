//! The morning after, on real git.
#![cfg(unix)]

mod decisions;
mod excerpts;
mod nights;
mod report;
