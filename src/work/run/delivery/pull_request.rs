//! The push, the pull request and the verdict. Each is journalled under the head that it is about.

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::description;
use super::link::Link;
use crate::base::failure::{Failure, Reason, Result};
use crate::base::reason::APPROVED;
use crate::base::text::one_line;
use crate::rules::decisions::Destination;
use crate::system::remote;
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
        let (git, branch) = (self.git(), self.job.branch());
        let Some(remote) = self.job.terms.destination.remote() else { return Ok(()) };
        let take = async |_| {
            let Some(theirs) = remote::fetch_branch(git, remote, branch).await? else { return Ok(()) };
            match git.query(&["rev-parse", "--verify", "--quiet", &format!("refs/heads/{branch}")]).await? {
                Some(ours) if remote::is_ancestor(git, &theirs, &ours).await? => Ok(()),
                Some(ours) if !remote::is_ancestor(git, &ours, &theirs).await? => {
                    let message = format!("{branch} and {remote}/{branch} have diverged. Merge them, or delete one.");
                    Err(Failure::new(Reason::BranchDiverged, message))
                }
                // git refuses this for a branch that someone has checked out.
                _ => git.run(&["branch", "--force", "--no-track", branch, &theirs]).await.map(drop),
            }
        };
        self.run.step("remote-branch", take).await.map_err(|failure| failure.because(Reason::RemoteUnreadable))
    }

    /// Pushes the reviewed head and gives it its verdict. Returns the pull request's address.
    pub async fn publish(&self, summary: &RunSummary) -> Result<Option<String>> {
        let (job, Some(verdict)) = (&self.job, self.verdict(summary)) else { return Ok(None) };
        let Destination::PullRequest { against, .. } = &job.terms.destination else { return Ok(None) };
        let head = &verdict.head;
        let push = async |_| self.push(head, job.branch()).await;
        self.run.step(&format!("push/{head}"), push).await?;
        let open = async |_| {
            let base = self.stack_base(against).await?;
            let title = markdown::inert(&self.redactor.clean(&description::title(job)));
            let body = description::new(self.run.id(), job, summary, verdict.word(), &self.redactor);
            self.confirm_claim().await?;
            let pull = self.github.open_pull(job.branch(), &base, &title, &body).await?;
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
            self.holds_or_retakes(APPROVED).await?;
            self.confirm_claim().await
        };
        verdict.publish(&self.run, &self.github, pull.number, &self.redactor, may_write).await.map(drop)
    }

    /// Whether the head is the very tree that the last review read.
    pub async fn is_reviewed(&self, summary: &RunSummary) -> Result<bool> {
        let (Some(head), Some(review)) = (&summary.head, &summary.review) else { return Ok(false) };
        Ok(self.git().run(&["rev-parse", &format!("{head}^{{tree}}")]).await? == review.fingerprint)
    }

    /// Rewrites our own parts of the description, and leaves what people have added.
    pub async fn update_description(&self, summary: &RunSummary, slug: &str) -> Result<()> {
        let known = summary.url.as_deref().and_then(Pull::number_in);
        let Some(number) = self.opened(summary)?.map(|pull| pull.number).or(known) else { return Ok(()) };
        let before = self.github.pull(number).await?.body;
        let body = description::updated(&before, self.run.id(), &self.job, summary, slug, &self.redactor);
        if body == before {
            return Ok(());
        }
        self.confirm_claim().await?;
        self.github.edit_pull(number, json!({ "body": body })).await
    }

    fn opened(&self, summary: &RunSummary) -> Result<Option<Opened>> {
        self.run.recorded(&format!("pull/{}", summary.head.as_deref().unwrap_or_default()))
    }

    fn verdict(&self, summary: &RunSummary) -> Option<PullVerdict> {
        Some(PullVerdict::of(summary.head.as_ref()?, &self.job.terms.record, summary.review.as_ref()?))
    }

    /// Never by force: what others pushed stays.
    async fn push(&self, commit: &str, branch: &str) -> Result<()> {
        let (git, remote) = (self.git(), self.remote());
        self.refuse_secrets(commit).await?;
        self.confirm_claim().await?;
        // Large files travel by a pre-push hook, and we run none.
        if git.query(&["grep", "-q", "filter=lfs", commit, "--", ":(glob)**/.gitattributes"]).await?.is_some() {
            git.run(&["lfs", "push", remote, commit]).await.map_err(|failure| failure.because(Reason::PushRefused))?;
        }
        let output =
            git.output(&remote::push_command(git, &[remote, &format!("{commit}:refs/heads/{branch}")])).await?;
        if output.succeeded() {
            return Ok(());
        }
        Err(match remote::fetch_branch(git, remote, branch).await? {
            Some(theirs) if remote::is_ancestor(git, commit, &theirs).await? => return Ok(()),
            Some(theirs) if !remote::is_ancestor(git, &theirs, commit).await? => {
                let message =
                    format!("Someone else has pushed to {branch}. Merge {remote}/{branch} into it, then resume.");
                Failure::new(Reason::BranchDiverged, message)
            }
            _ => {
                let said = crate::base::secrets::secrets(&one_line(&output.stderr));
                Failure::new(Reason::PushRefused, format!("Cannot push {branch} to {remote}: {said}"))
            }
        })
    }

    /// An agent can read the `.env` that its checks need. A value that the base holds too is public already.
    async fn refuse_secrets(&self, commit: &str) -> Result<()> {
        let (git, base, unpushed) = (self.git(), &self.job.terms.base.commit, format!("--remotes={}", self.remote()));
        let log = ["log", "--no-show-signature", "--no-ext-diff", "--no-textconv", "--format=%B", "-p", "-U0"];
        let sent = git.run(&[&log[..], &[commit, "--not", &unpushed, "--"]].concat()).await?;
        for secret in self.redactor.known_in(&sent) {
            if !git.output(&git.command(&["grep", "-q", "-F", "-f", "-", base, "--"]).stdin(secret)).await?.succeeded()
            {
                let (branch, hint) = (self.job.branch(), crate::base::text::clip(secret, 4));
                let message = format!(
                    "Nothing was pushed: a commit on {branch} holds a secret of this machine (`{hint}`). \
                     Rewrite the branch without it, then resume."
                );
                return Err(Failure::new(Reason::PushRefused, message));
            }
        }
        Ok(())
    }

    /// Work that stands on other work goes against that, so that its pull request shows only its own change.
    async fn stack_base(&self, against: &str) -> Result<String> {
        let (git, remote) = (self.git(), self.remote());
        let Some(on) = &self.job.options.on else { return Ok(against.into()) };
        if remote::is_ancestor(git, &on.commit, &format!("refs/remotes/{remote}/{against}")).await? {
            return Ok(against.into());
        } else if remote::tip(git, remote, &format!("refs/heads/{}", on.name)).await?.as_ref() == Some(&on.commit) {
            return Ok(on.name.clone());
        }
        let joined = format!("{}-base", self.job.branch());
        self.push(&on.commit, &joined).await.map(|()| joined)
    }
}
