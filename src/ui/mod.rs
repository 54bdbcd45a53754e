//! Arguments and text, each host's events, the previewer and the wasm boundary.

pub mod cli;
mod html;
pub mod morning;
pub mod plugins;
pub mod preview;
#[cfg(target_arch = "wasm32")]
pub mod wasm;
