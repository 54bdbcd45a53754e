//! Delivered branches on real git: merging, stacking and shipping them.
#![cfg(unix)]

mod shipping;
mod stacking;
