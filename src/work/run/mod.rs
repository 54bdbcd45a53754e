//! Carries one agreed item to a reviewed branch.
//!
//! ```text
//! let job = RunJob::freeze(machine, &project, terms, Options { on, ..Options::default() }).await?;
//! let folder = job.enlist(machine, &project, holder, agents.host(), None).await?;
//! let summary = run::carry_part(&night, folder).await?;   // again with the same folder to resume
//! ```
//!
//! Every ending is a [`RunSummary`], which [`RunSummary::load`] reads back. [`extensions`] is where other ways to deliver and
//! further checks plug in. `stages` is the place to start reading.

mod branch;
mod briefing;
mod builder;
pub mod change;
mod checking;
mod code_review;
mod commits;
pub mod delivery;
mod denials;
pub mod design;
mod documents;
pub mod extensions;
mod finishing;
mod flags;
mod flow;
mod history;
mod job;
pub mod lore;
pub mod mending;
mod pass;
pub mod plan;
mod progress;
mod proving;
pub mod report;
pub mod revision;
mod setting;
mod stages;
pub mod summary;
mod tasks;

pub use self::flow::{carry, carry_part, carry_with};
pub use self::job::{Options, Orders, RunJob};
pub use self::summary::{FollowUp, RunSummary};
