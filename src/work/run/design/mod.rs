//! The design check: intake saves each frame, a run renders the same screen, and the code reviewer compares the two.

mod briefing;
mod render;

pub use self::briefing::{briefing, lay_out_frames, render_commands};
pub use self::render::{DesignCheck, require_renderer};
