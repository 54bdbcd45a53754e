//! Carries out a review inside a run: the rules are [`crate::rules::review`]'s, and every reply is journalled.

mod artifact;
mod brief;
mod checking;
mod copies;
mod driver;
mod fixing;
mod job;
mod places;
mod pull;
mod reading;
pub mod start;
pub mod target;

use async_trait::async_trait;

pub use self::brief::{Brief, DEFAULT_FIXES, Target};
pub use self::checking::FixChecks;
pub use self::job::{Patch, ReviewJob, Reviewed, Source, hand_back_change};
pub use self::places::follow_findings;
use crate::base::failure::Result;
use crate::engine::workflow::Run;
use crate::engine::worktree::Site;
use crate::rules::checks::RedCheck;
use crate::rules::review::ReviewOutcome;

/// Reviews and fixes the brief's target in `dir`, the top of one of our worktrees, and leaves the files there at the
/// outcome's fingerprint. It makes no commit. Give each review of a run its own [`Run::scope`], and the same brief
/// on every resume.
///
/// # Errors
/// On a stop, or a fault of the environment. A spent budget or a silent agent is an outcome that has not passed.
pub async fn review(run: &Run, dir: &str, brief: &Brief, hooks: &dyn Hooks) -> Result<ReviewOutcome> {
    let driver = driver::Driver::start(run, dir, brief, hooks).await?;
    driver.drive().await
}

/// What a pipeline adds to a review. `()` adds nothing.
#[async_trait(?Send)]
pub trait Hooks {
    /// Runs after each fixer, inside a step, so a crash can repeat it. It may format and commit: the files that it
    /// leaves are what is reviewed next.
    async fn after_fix(&self, _run: &Run, _summary: &str) -> Result<()> {
        Ok(())
    }

    /// The checks that fail on this version, and did not before the fixes. Each becomes a finding for the fixer.
    async fn broken_in(&self, _version: &str) -> Result<Vec<RedCheck>> {
        Ok(Vec::new())
    }

    /// Whether the change is all in HEAD, at the start and after each fix. That spares a look at every file.
    fn commits(&self) -> bool {
        false
    }

    /// How to install the reviewers' copies, and what their sandbox opens. A person must have agreed to both.
    fn site(&self) -> Option<Site<'_>> {
        None
    }

    /// `dimensions` holds each one's name and how it stands.
    fn progress(&self, run: &Run, activity: String, dimensions: Vec<(String, String)>) {
        run.update(|state| {
            state.activity = activity;
            state.parts = dimensions;
        });
    }
}

impl Hooks for () {}
