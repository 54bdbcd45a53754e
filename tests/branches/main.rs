//! Delivered branches on real git: merging, stacking and shipping them.
#![cfg(unix)]

mod arrival;
mod conflicts;
mod repositories;
mod rewritten;
mod shipping;
mod stacking;
