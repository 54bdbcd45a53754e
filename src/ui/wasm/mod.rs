//! The only code that knows JavaScript.
//!
//! A release has two cores: the full one, and with `ready-only` a small one. A development build serves as both.

pub mod cli;
mod heap;
mod listener;
pub mod machine;
#[cfg(not(feature = "ready-only"))]
pub mod plugins;
#[cfg(not(feature = "ready-only"))]
mod preview;
#[cfg(any(feature = "ready-only", debug_assertions))]
pub mod ready;
pub mod values;

#[cfg(not(feature = "ready-only"))]
#[wasm_bindgen::prelude::wasm_bindgen(start)]
fn start() {
    console_error_panic_hook::set_once();
}
