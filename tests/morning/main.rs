//! The morning after, on real git.
#![cfg(unix)]

mod decisions;
