//! One process's line to the remote, and what it watches for while agents work.

use std::cell::Cell;

use jiff::{SignedDuration, Timestamp};

use super::{RunEnd, ThroughGitHub};
use crate::base::failure::{Exit, Failure, Reason, Result};
use crate::engine::workflow::Run;
use crate::project::Project;
use crate::project::redact::Redactor;
use crate::rules::config::Config;
use crate::rules::decisions::Destination;
use crate::system::git::{Git, RefName};
use crate::system::places::Repository;
use crate::trackers::claim::Claim;
use crate::trackers::github::GitHub;
use crate::work::run::{RunJob, RunSummary};

/// How often, at most, the ticket and the base are looked at between agent calls. The claim is checked at each.
const LOOK: SignedDuration = SignedDuration::from_mins(1);

pub(super) struct Link {
    /// With no scope, so that every pass finds what the others journalled.
    pub run: Run,
    pub job: RunJob,
    pub repository: Repository,
    pub github: GitHub,
    pub redactor: Redactor,
    /// Only a ticket has one.
    pub claim: Option<TicketClaim>,
    /// GitHub refuses its token any push that changes a workflow.
    pub has_job_token: bool,
    pub looked: Cell<Option<Timestamp>>,
}

pub(super) struct TicketClaim {
    pub claim: Claim,
    /// Tells this run from another machine's with the same id.
    pub token: String,
}

impl Link {
    pub async fn open(run: &Run, job: &RunJob) -> Result<Self> {
        let machine = run.machine();
        let item = &job.terms.item;
        let repository = Repository::require(machine, &job.root).await?;
        let config = Config { tracker: job.tracker.clone(), ..Config::default() };
        let project =
            Project { root: job.root.clone(), repository: Some(repository.clone()), config, ..Project::default() };
        let mut claim = None;
        if item.ticket().is_some() {
            let token = run.step("claim/token", async |_| Ok(format!("{:016x}", machine.random()))).await?;
            claim = Some(TicketClaim { claim: Claim::new(&item.key, run.id(), &token), token });
        }
        let github = GitHub::for_run(run, &project).await?;
        Ok(Self {
            has_job_token: ThroughGitHub::pushes_from_actions(run, job) && github.has_job_token().await?,
            github,
            redactor: Redactor::knowing(machine, &project, &run.secrets())?,
            run: run.clone(),
            job: job.clone(),
            looked: Cell::default(),
            repository,
            claim,
        })
    }

    pub fn git(&self) -> Git<'_> {
        Git::new(self.run.machine(), &self.repository.root)
    }

    pub fn remote(&self) -> &str {
        self.job.terms.destination.remote().unwrap_or("origin")
    }

    /// Before each paid step.
    pub async fn confirm(&self) -> Result<()> {
        self.confirm_claim().await?;
        match self.looked.get() {
            Some(then) if self.run.machine().now().duration_since(then).abs() < LOOK => Ok(()),
            _ => self.look_around().await,
        }
    }

    /// Whether the ticket still wants the work, and the base has stayed out of it.
    pub async fn look_around(&self) -> Result<()> {
        self.looked.set(Some(self.run.machine().now()));
        if let Some(issue) = self.issue().await? {
            self.require_wanted(&issue)?;
        }
        self.require_still_base().await.map_err(|failure| match failure.exit() {
            Exit::Usage => failure.with_reason(Reason::StalenessUnreadable),
            _ => failure,
        })
    }

    /// Says on the pull request and the ticket how the run has ended. Work that a review sent back is shown too.
    pub async fn tell(&self, summary: &mut RunSummary, end: RunEnd) -> Result<()> {
        let slug = end.slug();
        let key = format!("ended/{slug}/{}/{}", summary.spent.calls, summary.head.as_deref().unwrap_or_default());
        if self.run.recorded::<()>(&key)?.is_some() || !self.holds_or_retakes(end).await? {
            return Ok(());
        }
        if end == RunEnd::Short(Reason::RoundsSpent) && self.is_reviewed(summary).await? {
            self.look_around().await?;
            summary.url = self.publish(summary).await?;
            if let Some(url) = summary.url.clone() {
                summary.note(format!("{url} has the verdict needs-work."));
            }
        }
        let tell = async |attempt| {
            self.update_description(summary, end).await?;
            self.comment_on_ticket(summary, end, attempt).await
        };
        self.run.step(&key, tell).await
    }

    async fn require_still_base(&self) -> Result<()> {
        let git = self.git();
        let job = &self.job;
        let Destination::PullRequest { remote, against, .. } = &job.terms.destination else { return Ok(()) };
        let gone = || Failure::usage(format!("{remote} no longer has the branch {against}."));
        let tip = git.fetch_branch(remote, against).await?.ok_or_else(gone)?;
        let agreed = &job.terms.base.commit;
        let start = &job.base().commit;
        let branch = RefName::branch(job.branch());
        if tip == *agreed || git.resolve(&branch).await?.is_none() {
            return Ok(());
        }
        if !git.is_ancestor(start, &branch).await? || git.is_ancestor(&tip, &branch).await? {
            return Ok(());
        }
        let moved = git.changed_files(agreed, &tip).await?;
        // What a blocker's merge brought is in the work already.
        let unknown = git.changed_files(start, &tip).await?;
        let ours = git.changed_files(start, &branch).await?;
        let Some(file) = ours.iter().find(|file| moved.contains(file) && unknown.contains(file)) else { return Ok(()) };
        let message = format!(
            "{remote}/{against} has changed {file} since this work began, and the work changes it too. \
             `thirdshift run {}` merges that in, then checks and reviews again.",
            job.terms.item.argument()
        );
        Err(Failure::new(Reason::Overtaken, message))
    }
}
