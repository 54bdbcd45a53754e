//! Planning a night: estimates, the schedule and its rehearsal.

pub mod additions;
mod estimate;
mod rehearsal;
mod schedule;
mod window;

pub use self::estimate::{Effort, Estimate, Experience};
pub use self::rehearsal::{Slot, rehearse};
pub use self::schedule::{Cause, Limits, Progress, Reading, Scheduler, Task, Turn, reachable};
