//! Where a way to deliver, and checks beyond the project's commands, plug into the pipeline.

use std::rc::Rc;

use async_trait::async_trait;

use super::delivery::ThroughGitHub;
use super::design::DesignCheck;
use super::{RunJob, RunSummary};
use crate::base::failure::Result;
use crate::engine::checks::Inspection;
use crate::engine::workflow::Run;
use crate::engine::worktree::Worktree;

#[derive(Clone)]
pub struct Extensions {
    pub deliverer: Rc<dyn Deliverer>,
    pub inspectors: Vec<Rc<dyn Inspector>>,
}

impl Extensions {
    /// What the job's terms call for. Every process that takes the run up asks again.
    pub async fn of(run: &Run, job: &RunJob) -> Result<Self> {
        let mut extensions = Self { deliverer: Rc::new(LocalBranch), inspectors: Vec::new() };
        if ThroughGitHub::is_needed(job) {
            let github = Rc::new(ThroughGitHub::default());
            extensions.deliverer = github.clone();
            if ThroughGitHub::pushes_from_actions(run, job) {
                extensions.inspectors.push(github);
            }
        }
        if let Some(render) = job.terms.routine.render.clone() {
            extensions.inspectors.push(Rc::new(DesignCheck(render)));
        }
        Ok(extensions)
    }
}

/// Takes the branch where it is to go. A failure's reason gives the slug. Only `deliver` runs inside a
/// step: the others journal their own writes with [`Run::step`].
#[async_trait(?Send)]
pub trait Deliverer {
    /// First of all, in a process that finds the work delivered already.
    async fn reaffirm(&self, _run: &Run, _job: &RunJob, _summary: &RunSummary) -> Result<()> {
        Ok(())
    }

    /// Runs beside the work, and is dropped when that ends: the place to renew a claim.
    async fn attend(&self, _run: &Run) {}

    /// In each process, before the worktree is made: the place to claim.
    async fn begin(&self, _run: &Run, _job: &RunJob) -> Result<()> {
        Ok(())
    }

    /// Before every agent call, those of reviews included, and before `deliver`.
    async fn confirm(&self, _run: &Run) -> Result<()> {
        Ok(())
    }

    /// The branch at `summary.head` has green checks and has passed its review. Returns where a person finds it, if
    /// not on the local branch. `run` is scoped to this delivery: a run that is given more to fix delivers again.
    async fn deliver(&self, _run: &Run, _job: &RunJob, _summary: &RunSummary) -> Result<Option<String>> {
        Ok(None)
    }

    /// At every ending of a process, a stop included. A failure here is added to the summary's notes.
    async fn conclude(&self, _run: &Run, _job: &RunJob, _summary: &mut RunSummary) -> Result<()> {
        Ok(())
    }
}

/// A check of another kind, such as rendering screens for the reviewer.
#[async_trait(?Send)]
pub trait Inspector {
    /// On each head whose checks are green, in their step and their turn. Files for the reviewer go under
    /// [`crate::engine::worktree::SCRATCH`]: anything else that it leaves in the worktree is removed.
    async fn inspect(&self, run: &Run, job: &RunJob, worktree: &Worktree) -> Result<Inspection>;

    /// Before the code review. A resume may have a new worktree, without the files of the head's inspection.
    async fn restore(&self, _run: &Run, _job: &RunJob, _worktree: &Worktree) -> Result<()> {
        Ok(())
    }
}

pub struct LocalBranch;

impl Deliverer for LocalBranch {}
