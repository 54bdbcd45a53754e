//! What every part of a run works within.

use super::change::ChangeSummary;
use super::extensions::Extensions;
use super::progress::Progress;
use super::{Orders, RunJob};
use crate::base::failure::{Failure, Reason, Result};
use crate::engine::workflow::Run;
use crate::engine::worktree::{Site, Worktree};
use crate::project::redact::Redactor;
use crate::system::git::Git;
use crate::system::places::Repository;

pub(super) struct Setting<'a> {
    pub run: &'a Run,
    pub job: &'a RunJob,
    pub orders: Orders,
    pub extensions: Extensions,
    pub repository: Repository,
    /// For commit messages, which may be pushed.
    pub redactor: Redactor,
    pub progress: Progress<'a>,
}

impl Setting<'_> {
    pub fn site(&self) -> Site<'_> {
        Site { repository: &self.repository, root: &self.job.root, routine: &self.job.terms.routine }
    }

    /// Every worktree is set up on the base, so that nothing an agent wrote can pass for a fault of the environment.
    pub async fn open_worktree(&self, name: &str) -> Result<Worktree> {
        Worktree::open(self.run, &self.site(), name, &self.job.base().commit).await
    }

    /// In the user's checkout: for refs only.
    /// Puts what the branch changes into the summary. Where that fails, the report asks git itself.
    pub async fn note_change(&self) {
        let summary = self.progress.summary();
        if let Some(head) = summary.head.filter(|head| summary.change.is_none_or(|known| known.head != *head)) {
            let change = ChangeSummary::read(self.git(), &self.job.base().commit, &head).await.ok();
            self.progress.update(|summary| summary.change = change);
        }
    }

    pub fn git(&self) -> Git<'_> {
        Git::new(self.run.machine(), &self.repository.root)
    }

    pub fn max_rounds(&self) -> u32 {
        self.orders.max_rounds.unwrap_or(self.job.max_rounds)
    }

    pub fn max_red(&self) -> u32 {
        self.orders.max_red.unwrap_or(self.job.max_red)
    }

    pub fn require_time_left(&self) -> Result<()> {
        match self.run.end() {
            Some(end) if self.run.machine().now() >= end => {
                Err(Failure::new(Reason::EndTime, "The end time has come."))
            }
            _ => Ok(()),
        }
    }
}
