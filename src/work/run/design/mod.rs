//! The design check: intake saves each frame, a run renders the same screen, and the code reviewer compares the two.

mod render;

pub use self::render::{DesignCheck, require_renderer};
