//! The push, the pull request and the verdict. Each is journalled under the head that it is about.

use serde::{Deserialize, Serialize};

use super::RunEnd;
use super::description::{self, Description};
use super::link::Link;
use crate::base::failure::{Failure, Reason, Result};
use crate::rules::decisions::{Base, Destination};
use crate::system::git::{Push, RefName};
use crate::trackers::github::markdown;
use crate::trackers::github::pulls::Pull;
use crate::trackers::github::verdict::PullVerdict;
use crate::work::run::RunSummary;

#[derive(Serialize, Deserialize)]
struct Opened {
    number: u64,
    url: String,
}

impl Link {
    /// Starts from what an earlier run, or a person, pushed to the branch. Finding out at the push would waste the run.
    pub async fn take_remote_branch(&self) -> Result<()> {
        let Some(remote) = self.job.terms.destination.remote() else { return Ok(()) };
        let git = self.git();
        let branch = self.job.branch();
        let take = async |_| {
            let Some(theirs) = git.fetch_branch(remote, branch).await? else { return Ok(()) };
            if let Some(ours) = git.resolve(&RefName::branch(branch)).await? {
                if git.is_ancestor(&theirs, &ours).await? {
                    return Ok(());
                }
                if !git.is_ancestor(&ours, &theirs).await? {
                    let message = format!("{branch} and {remote}/{branch} have diverged.");
                    return Err(Failure::new(Reason::BranchDiverged, message).hint("Merge them, or delete one."));
                }
            }
            git.force_branch(branch, &theirs).await
        };
        self.run.step("remote-branch", take).await.map_err(|failure| failure.because(Reason::RemoteUnreadable))
    }

    /// Pushes the reviewed head and gives it its verdict. Returns the pull request's address.
    pub async fn publish(&self, summary: &RunSummary) -> Result<Option<String>> {
        let job = &self.job;
        let Some(verdict) = self.verdict(summary) else { return Ok(None) };
        let Destination::PullRequest { against, .. } = &job.terms.destination else { return Ok(None) };
        let head = &verdict.head;
        let push = async |_| self.push(head, job.branch()).await;
        self.run.step(&format!("push/{head}"), push).await?;
        let open = async |_| {
            let title = markdown::inert(&self.redactor.clean(&description::title(job)));
            let end = if verdict.approves { RunEnd::Approved } else { RunEnd::Short(Reason::RoundsSpent) };
            let body = self.description(summary, end).await?.fresh();
            self.confirm_claim().await?;
            let pull = self.open_against(against, &title, &body).await?;
            Ok(Opened { number: pull.number, url: pull.url })
        };
        let pull = self
            .run
            .step(&format!("pull/{head}"), open)
            .await
            .map_err(|failure| failure.because(Reason::PullRequestRefused))?;
        verdict
            .publish(&self.run, &self.github, pull.number, &self.redactor, async || self.confirm_claim().await)
            .await?;
        Ok(Some(pull.url))
    }

    /// On resuming delivered work: the verdict must still be there, untouched, and about the head.
    pub async fn reaffirm(&self, summary: &RunSummary) -> Result<()> {
        let (Some(verdict), Some(pull)) = (self.verdict(summary), self.opened(summary)?) else { return Ok(()) };
        if !self.github.pull(pull.number).await?.is_open {
            return Ok(());
        }
        let may_write = async || {
            self.holds_or_retakes(RunEnd::Approved).await?;
            self.confirm_claim().await
        };
        verdict.publish(&self.run, &self.github, pull.number, &self.redactor, may_write).await.map(drop)
    }

    /// Whether the head is the very tree that the last review read.
    pub async fn is_reviewed(&self, summary: &RunSummary) -> Result<bool> {
        let (Some(head), Some(review)) = (&summary.head, &summary.review) else { return Ok(false) };
        Ok(self.git().tree_of(head).await? == review.fingerprint)
    }

    /// Rewrites our own parts of the description, and leaves what people have added.
    pub async fn update_description(&self, summary: &RunSummary, end: RunEnd) -> Result<()> {
        let known = summary.url.as_deref().and_then(Pull::number_in);
        let Some(number) = self.opened(summary)?.map(|pull| pull.number).or(known) else { return Ok(()) };
        let before = self.github.pull(number).await?.body;
        let body = self.description(summary, end).await?.laid_over(&before);
        if body == before {
            return Ok(());
        }
        self.confirm_claim().await?;
        self.github.describe_pull(number, &body).await
    }

    /// Stacked work goes against `against` too. GitHub moves a pull request off its blocker's branch only once that
    /// is deleted, and we are not there when the person merges, so it would land in a branch that is done with.
    async fn open_against(&self, against: &str, title: &str, body: &str) -> Result<Pull> {
        let branch = self.job.branch();
        let Some(pull) = self.github.pull_from(branch).await? else {
            return self.github.open_pull(branch, against, title, body).await;
        };
        // A base that a person has chosen stays.
        let our_branches = branch.strip_suffix(self.job.terms.item.key.as_str()).filter(|prefix| !prefix.is_empty());
        if pull.base != against && our_branches.is_some_and(|prefix| pull.base.starts_with(prefix)) {
            self.github.retarget_pull(pull.number, against).await?;
        }
        Ok(pull)
    }

    async fn description<'a>(&'a self, summary: &'a RunSummary, end: RunEnd) -> Result<Description<'a>> {
        Ok(Description {
            run: self.run.id(),
            job: &self.job,
            summary,
            end,
            place: &self.github.place,
            stands_on: self.unmerged_base().await?,
            redactor: &self.redactor,
        })
    }

    fn opened(&self, summary: &RunSummary) -> Result<Option<Opened>> {
        self.run.recorded(&format!("pull/{}", summary.head.as_deref().unwrap_or_default()))
    }

    fn verdict(&self, summary: &RunSummary) -> Option<PullVerdict> {
        Some(PullVerdict::of(summary.head.as_ref()?, &self.job.terms.record, summary.review.as_ref()?))
    }

    /// Never by force: what others pushed stays.
    async fn push(&self, commit: &str, branch: &str) -> Result<()> {
        let git = self.git();
        let remote = self.remote();
        self.refuse_secrets(commit).await?;
        self.confirm_claim().await?;
        git.push_large_files(remote, commit).await.map_err(|failure| failure.because(Reason::PushRefused))?;
        let Some(said) = git.push(remote, Some(commit), &RefName::branch(branch), Push::FastForward).await? else {
            return Ok(());
        };
        if let Some(theirs) = git.fetch_branch(remote, branch).await? {
            if git.is_ancestor(commit, &theirs).await? {
                return Ok(());
            }
            if !git.is_ancestor(&theirs, commit).await? {
                return Err(Failure::new(Reason::BranchDiverged, format!("Someone else has pushed to {branch}."))
                    .hint(format!("Merge {remote}/{branch} into it, then resume.")));
            }
        }
        Err(Failure::new(Reason::PushRefused, format!("Cannot push {branch} to {remote}: {said}")))
    }

    /// Our own commits hold no secret, but a person's on the same branch may.
    async fn refuse_secrets(&self, commit: &str) -> Result<()> {
        let sent = self.git().unpushed_text(commit, self.remote()).await?;
        let secrets = self.run.secrets();
        let Some(name) = secrets.name_in(&sent) else { return Ok(()) };
        let branch = self.job.branch();
        let message = format!("Nothing was pushed: a commit on {branch} holds a secret of this machine ({name}).");
        Err(Failure::new(Reason::PushRefused, message).hint("Rewrite the branch without it, then resume."))
    }

    /// The blockers' work beneath this work, unless the branch that it goes against holds that.
    async fn unmerged_base(&self) -> Result<Option<&Base>> {
        let Destination::PullRequest { remote, against, .. } = &self.job.terms.destination else { return Ok(None) };
        let Some(on) = &self.job.options.on else { return Ok(None) };
        let is_merged = self.git().is_ancestor(&on.commit, &RefName::remote_branch(remote, against)).await?;
        Ok((!is_merged).then_some(on))
    }
}
