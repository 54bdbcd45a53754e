//! What a crash, a full disk or a moved repository may cost: nothing that was delivered or paid for.
#![cfg(unix)]

mod debris;
mod failures;
mod moves;
mod sweep;
mod syncing;
