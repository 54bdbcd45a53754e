//! The core of Thirdshift. `docs/architecture.md` is the map.

pub mod base;
pub mod engine;
pub mod rules;
pub mod system;
pub mod ui;
pub mod work;

pub mod project;
pub mod trackers;

#[cfg(not(target_arch = "wasm32"))]
pub mod testing;

pub const VERSION: &str = env!("CARGO_PKG_VERSION");
