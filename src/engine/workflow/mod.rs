//! What reviews, runs and nights share: a journal, budgets, stopping, a state file and worktrees.
//!
//! A workflow is an async function of a [`Run`]. Whatever costs money or changes the world goes through
//! [`Run::ask`] or [`Run::step`] under a key of its own, so resuming is calling the function again.
//! `ui/cli/workflow` gives a workflow its command-line flags, `--detach` and `--resume` among them.

mod calls;
mod children;
mod control;
mod enclosed;
mod handle;
pub mod journal;
mod listing;
mod moved;
pub mod screenshots;
pub mod state;
pub mod transcripts;

pub use self::calls::Guard;
pub use self::children::try_hold;
pub use self::control::{StopRequest, request_stop, requested_stop};
pub use self::handle::{Attempt, Ending, Run};
pub use self::listing::Listing;
pub use self::state::{Ended, Folder, Kind, Liveness, NewRun, State};
