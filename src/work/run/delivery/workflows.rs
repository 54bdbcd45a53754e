//! The token of a job in GitHub Actions cannot push a change to a workflow. Learning that at the push wastes the run.

use async_trait::async_trait;

use super::ThroughGitHub;
use super::link::Link;
use crate::base::failure::{Failure, Reason, Result};
use crate::base::paths;
use crate::engine::checks::Inspection;
use crate::engine::workflow::Run;
use crate::engine::worktree::Worktree;
use crate::work::run::RunJob;
use crate::work::run::extensions::Inspector;

const WORKFLOWS: &str = ".github/workflows";

impl ThroughGitHub {
    pub fn pushes_from_actions(run: &Run, job: &RunJob) -> bool {
        run.machine().facts().var("GITHUB_ACTIONS") == Some("true") && job.terms.destination.remote().is_some()
    }
}

impl Link {
    /// Before anything is claimed or spent, by what the agreed words name.
    pub fn refuse_named_workflows(&self) -> Result<()> {
        let terms = &self.job.terms;
        let item = terms.item.text();
        let resolutions = terms.record.decisions.iter().map(|row| &row.resolution);
        let mut words = [&item, &terms.record.goal].into_iter().chain(resolutions);
        if !self.has_job_token || !words.any(|text| text.contains(WORKFLOWS)) {
            return Ok(());
        }
        let message =
            format!("This work names {WORKFLOWS}, and the token of a job in Actions cannot push a change there.");
        Err(Failure::new(Reason::PushRefused, message)
            .hint("Run it on a machine of yours, or set GH_TOKEN to a token that may write workflows."))
    }
}

/// Work that turns out to change one goes back to its builder, before a review is paid for.
#[async_trait(?Send)]
impl Inspector for ThroughGitHub {
    async fn inspect(&self, run: &Run, job: &RunJob, worktree: &Worktree) -> Result<Inspection> {
        if !self.open(run, job).await?.has_job_token {
            return Ok(Inspection::default());
        }
        let mut changed = worktree.changed_since(&job.base().commit).await?;
        changed.retain(|path| paths::below(WORKFLOWS, path).is_some());
        let red = (!changed.is_empty()).then(|| format!("{}{}\n", include_str!("workflows.md"), changed.join("\n")));
        Ok(Inspection { red, ..Inspection::default() })
    }
}
