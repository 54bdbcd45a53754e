//! What agents invoked: ours, from their runs' journals, and in an onboarded project the user's own.
//!
//! The same watch over tool calls holds an agent's `git commit` to the typecheck.

mod auditor;
pub mod commits;
pub mod log;
pub mod scripts;
mod shell_line;
pub mod summary;

pub use self::auditor::{Auditor, Call};
