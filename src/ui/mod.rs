//! Arguments and text, each host's events, the previewer and the wasm boundary.

pub mod cli;
pub mod plugins;
pub mod preview;
pub mod report;
#[cfg(target_arch = "wasm32")]
pub mod wasm;
