//! The only code that knows JavaScript.
//!
//! A release has three builds of the crate, which differ in what they export: the full core, a small one for `ready`,
//! and the page's. A development build serves as all three.

pub mod cli;
#[cfg(not(any(feature = "ready-only", feature = "page-only")))]
mod codex;
#[cfg(not(any(feature = "ready-only", feature = "page-only")))]
mod codex_guard;
mod heap;
mod listener;
pub mod machine;
#[cfg(not(any(feature = "ready-only", feature = "page-only")))]
pub mod plugins;
#[cfg(any(feature = "page-only", debug_assertions))]
mod preview;
#[cfg(any(feature = "ready-only", debug_assertions))]
pub mod ready;
pub mod values;

#[cfg(not(feature = "ready-only"))]
#[wasm_bindgen::prelude::wasm_bindgen(start)]
fn start() {
    console_error_panic_hook::set_once();
}
