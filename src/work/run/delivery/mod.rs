//! Delivery beyond the local branch: the claim on a ticket, the push, the pull request and its verdict.
//!
//! Nothing is pushed before a review has read it, and nothing is ever merged.

pub mod address;
pub mod ci;
mod description;
mod hold;
mod link;
mod pull_request;
pub mod unpushed;
mod workflows;

use std::cell::RefCell;
use std::rc::Rc;

use async_trait::async_trait;

use self::link::Link;
use super::extensions::Deliverer;
use super::{RunJob, RunSummary};
use crate::base::failure::{Reason, Result};
use crate::base::reason::APPROVED;
use crate::engine::workflow::Run;
use crate::trackers::claim::RENEWAL;

/// How a run has ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum RunEnd {
    Approved,
    Short(Reason),
}

impl RunEnd {
    fn slug(self) -> &'static str {
        match self {
            Self::Approved => APPROVED,
            Self::Short(reason) => reason.slug(),
        }
    }

    /// Whether the run has no business on GitHub any more. After a stop the claim stays, until it expires.
    fn is_silent(self) -> bool {
        matches!(self, Self::Short(reason) if reason.is_stop() || reason == Reason::ClaimedElsewhere)
    }
}

#[derive(Default)]
pub struct ThroughGitHub {
    /// From the first use to the end of the process's work. It holds the run, which holds us.
    link: RefCell<Option<Rc<Link>>>,
}

impl ThroughGitHub {
    pub fn is_needed(job: &RunJob) -> bool {
        job.terms.destination.remote().is_some() || job.terms.item.github_issue().is_some()
    }

    async fn open(&self, run: &Run, job: &RunJob) -> Result<Rc<Link>> {
        if self.opened().is_none() {
            let link = Link::open(run, job).await?;
            self.link.replace(Some(link.into()));
        }
        Ok(self.opened().expect("it was just opened"))
    }

    fn opened(&self) -> Option<Rc<Link>> {
        self.link.borrow().clone()
    }

    /// Says how the run has ended, and gives up the claim even if that fails.
    async fn take_leave(&self, run: &Run, job: &RunJob, summary: &mut RunSummary, end: RunEnd) -> Result<()> {
        let never_began = self.opened().is_none() && end != RunEnd::Approved;
        if end.is_silent() || never_began {
            return Ok(());
        }
        let link = self.open(run, job).await?;
        let told = link.tell(summary, end).await;
        link.release().await?;
        told
    }
}

#[async_trait(?Send)]
impl Deliverer for ThroughGitHub {
    async fn reaffirm(&self, run: &Run, job: &RunJob, summary: &RunSummary) -> Result<()> {
        self.open(run, job).await?.reaffirm(summary).await
    }

    async fn begin(&self, run: &Run, job: &RunJob) -> Result<()> {
        let link = self.open(run, job).await?;
        link.github.check_bot().await.map_err(|failure| failure.because(Reason::BotUnusable))?;
        link.refuse_named_workflows()?;
        link.claim().await?;
        link.take_remote_branch().await
    }

    async fn attend(&self, run: &Run) {
        loop {
            run.machine().sleep(RENEWAL).await;
            // The next paid step asks again, and that answer counts.
            if let Some(link) = self.opened() {
                let _ = link.confirm_claim().await;
            }
        }
    }

    async fn confirm(&self, _run: &Run) -> Result<()> {
        match self.opened() {
            Some(link) => link.confirm().await,
            None => Ok(()),
        }
    }

    async fn deliver(&self, run: &Run, job: &RunJob, summary: &RunSummary) -> Result<Option<String>> {
        let link = self.open(run, job).await?;
        link.look_around().await?;
        link.publish(summary).await
    }

    async fn conclude(&self, run: &Run, job: &RunJob, summary: &mut RunSummary) -> Result<()> {
        let Some(outcome) = &summary.outcome else { return Ok(()) };
        let end = outcome.precise.map_or(RunEnd::Approved, RunEnd::Short);
        let concluded = self.take_leave(run, job, summary, end).await;
        self.link.take();
        concluded
    }
}

/// Whether this run has pushed that commit.
pub fn was_pushed(run: &Run, head: &str) -> Result<bool> {
    Ok(run.recorded::<()>(&format!("push/{head}"))?.is_some())
}
