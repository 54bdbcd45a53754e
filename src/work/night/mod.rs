//! A night: runs over the backlog's graph, until an end time.
//!
//! A [`Choice`] of items becomes a [`NightSummary`] and one frozen [`crate::work::run::RunJob`] for each. [`carry`] then asks the
//! [`Scheduler`] what to start, and [`rehearse`] asks the same scheduler under a virtual clock.

pub mod announce;
mod choice;
mod driver;
mod earlier;
pub mod evening;
mod following;
mod forecast;
pub mod goal;
mod item;
mod lore;
mod past;
pub mod proof;
mod questions;
mod refresh;
pub mod rehearsal;
mod report;
pub mod request;
pub mod stacking;
pub mod stalls;
mod summary;
mod tickets;

pub use self::choice::{Choice, MOST_ITEMS, Pick};
pub use self::driver::carry;
pub use self::forecast::Forecast;
pub use self::past::Past;
pub use self::report::Report;
pub use self::stacking::{Conflict, Trial};
pub use self::summary::{Branch, Entry, ItemFate, NightSummary, Span};

/// Until a person has read this, the night may still fail to start.
pub const PROVED: &str = "Set-up and the checks pass. You can leave.\n";
