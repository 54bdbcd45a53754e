//! Delivered branches on real git: merging, stacking and shipping them.
#![cfg(unix)]

mod arrival;
mod checkouts;
mod conflicts;
mod killed;
mod merging;
mod repositories;
mod rewritten;
mod sending_back;
mod shipping;
mod stacking;
mod support;
