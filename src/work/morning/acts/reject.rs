//! Putting an item's work aside, and bringing it back.

use super::items::{Item, Items, Standing, titles_of};
use super::{Outcome, Preview};
use crate::base::failure::{Failure, Reason, Result};
use crate::base::text::{clip, one_line};
use crate::engine::workflow::{Folder, Run};
use crate::engine::worktree::folders;
use crate::project::Project;
use crate::system::context::Context;
use crate::system::git::{Git, Push, RefName};
use crate::trackers::github::GitHub;
use crate::trackers::github::pulls::Pull;
use crate::work::branches::aside::{self, Rejected};
use crate::work::branches::{self, DeliveredBranch};
use crate::work::consent::Agreements;
use crate::work::night::proof;
use crate::work::night::stacking::{self, OnConflict};
use crate::work::run::RunJob;

/// A reason goes into every prompt of the next attempt.
const LONGEST_REASON: usize = 8000;
const ORIGIN: &str = "origin";

pub(super) struct RejectPlan {
    item: Item,
    rejected: Rejected,
    /// What cannot be merged without it.
    needing: Vec<DeliveredBranch>,
    /// What is on top of it only because the two conflicted.
    following: Vec<DeliveredBranch>,
    /// An earlier `reject` has done it all.
    is_done: bool,
}

impl RejectPlan {
    pub async fn of(context: &Context, project: &Project, items: &Items, typed: &str, reason: &str) -> Result<Self> {
        let machine = &*context.machine;
        let repository = project.require_repository()?;
        let item = items.find(typed)?.clone();
        item.require_open(machine, repository).await?;
        if reason.len() > LONGEST_REASON {
            return Err(Failure::usage("That reason is over 8 kB.").hint("Shorten it."));
        }
        let delivered = items.delivery(&item.key).cloned();
        let branch = Git::new(machine, &repository.root).find_branch(&item.branch).await?;
        item.refuse_checked_out(branch.as_ref().and_then(|branch| branch.checked_out_in.as_deref()))?;

        let earlier = aside::all(machine, repository, &item.key).await?.pop().filter(|last| last.run == item.run);
        let is_done = earlier.is_some() && branch.is_none() && item.standing != Standing::Waiting;
        let tips = [
            branch.map(|branch| branch.tip.into()),
            earlier.as_ref().map(|earlier| earlier.tip.clone()),
            delivered.as_ref().map(|delivered| delivered.head.clone()),
        ];
        let Some(tip) = tips.into_iter().flatten().next() else {
            return Err(Failure::usage(format!("\"{}\" has no branch, so there is nothing to reject.", item.title)));
        };
        let reason = match earlier {
            Some(earlier) if reason.trim().is_empty() => earlier.reason,
            _ => reason.trim().into(),
        };
        let rejected = Rejected { run: item.run.clone(), branch: item.branch.clone(), tip, reason, delivered };
        let only_follows = |other: &DeliveredBranch| other.follows.contains(&item.key);
        let (following, needing) = items.on_top_of(&item.key).into_iter().partition(only_follows);
        Ok(Self { item, rejected, needing, following, is_done })
    }

    pub fn preview(&self) -> Preview {
        let Item { title, branch, url, .. } = &self.item;
        let reason = &self.rejected.reason;
        let mut lines = vec![match url {
            _ if self.is_done => format!("\"{title}\" is rejected already."),
            Some(url) => format!("\"{title}\": {url} is closed, and {branch} is taken off origin and put aside."),
            None => format!("\"{title}\": {branch} is put aside, so that it can be restored."),
        }];
        if !reason.is_empty() {
            lines.push(format!("The next attempt is told: {}", clip(&one_line(reason), 400)));
        } else if self.is_done {
            return Preview { lines, ..Preview::default() };
        }
        if !self.needing.is_empty() {
            lines.push(format!("Built on it, and so held: {}.", titles_of(&self.needing)));
        }
        if !self.following.is_empty() {
            lines.push(format!("On top of it after a conflict, and moved off it: {}.", titles_of(&self.following)));
        }
        let question = if self.is_done { "Keep that reason?" } else { "Reject it?" };
        Preview::asking(question.into(), lines, &self.rejected.tip)
    }

    /// The work is safe under a ref of ours before anything is removed, and the local branch goes last.
    pub async fn carry_out(self, context: &Context, project: &Project) -> Result<Outcome> {
        let machine = &*context.machine;
        let repository = project.require_repository()?;
        let git = Git::new(machine, &repository.root);
        let Item { key, title, run, branch, url, .. } = &self.item;
        let mut outcome = Outcome::new();

        aside::keep(machine, repository, key, &self.rejected).await?;
        // Its run must not go on with what was rejected.
        Agreements::of(machine, project)?.revoke(key).await?;
        if folders::find(machine, repository, run).await?.is_some() {
            Folder::of(repository, run).put_to_rest(machine).await?;
            folders::remove(machine, repository, run).await?;
        }
        if let Some(number) = url.as_deref().and_then(Pull::number_in).filter(|_| !self.is_done) {
            self.take_off_github(context, project, number).await?;
        }
        if let Some(mut delivered) = self.rejected.delivered.clone() {
            delivered.is_rejected = true;
            if url.is_some() {
                delivered.pull = branches::Pull::Rejected;
            }
            delivered.save(machine, repository).await?;
        }
        git.delete_branch_at(branch, &self.rejected.tip).await?;
        stacking::discard_trial(machine, repository).await?;
        outcome
            .say(format!("Rejected \"{title}\". It can be built anew, and `thirdshift restore {key}` brings it back."));

        if !self.needing.is_empty() {
            outcome.say(format!(
                "Held, since they are built on it: {}. Reject them too, or have it built anew and run \
                 `thirdshift night --restack`.",
                titles_of(&self.needing)
            ));
        }
        if !self.following.is_empty() {
            let restack = async |run: &Run| stacking::restack_dependants(run, repository, key, OnConflict::Leave).await;
            for restacked in Box::pin(proof::errand(context, project, restack)).await? {
                if self.needing.iter().all(|held| held.branch != restacked.branch) {
                    outcome.say(format!("\"{}\" was on top of it: {}.", restacked.title, restacked.describe()));
                    if !restacked.conflicts.is_empty() {
                        outcome.say(format!("{}.", stacking::RESOLVE));
                    }
                }
            }
        }
        Ok(outcome)
    }

    /// A run starts from origin's branch if there is one, so that goes too.
    async fn take_off_github(&self, context: &Context, project: &Project, number: u64) -> Result<()> {
        let machine = &*context.machine;
        let repository = project.require_repository()?;
        let git = Git::new(machine, &repository.root);
        let Item { key, run, branch, .. } = &self.item;
        let pushed = git.fetch_branch(ORIGIN, branch).await?;
        if let Some(pushed) = &pushed {
            git.set_ref(&aside::ref_for(key, pushed), pushed).await?;
        }
        let github = GitHub::for_command(context, project).await?;
        github.set_pull_open(number, false).await?;
        if let Some(pushed) = &pushed
            && let Some(said) = git.push(ORIGIN, None, &RefName::branch(branch), Push::Replacing(Some(pushed))).await?
        {
            let message = format!("#{number} is closed, but {branch} cannot be taken off origin: {said}");
            return Err(Failure::new(Reason::PushRefused, message));
        }
        let job: RunJob = Folder::of(repository, run).input(machine).await?;
        if let Some(ticket) = job.terms.item.github_issue().filter(|_| job.tracker.writes != Some(false)) {
            github.remove_label(ticket, &job.tracker.labels.claimed).await?;
        }
        Ok(())
    }
}

pub(super) struct RestorePlan {
    item: Item,
    rejected: Rejected,
}

impl RestorePlan {
    pub async fn of(context: &Context, project: &Project, items: &Items, typed: &str) -> Result<Self> {
        let machine = &*context.machine;
        let repository = project.require_repository()?;
        let item = items.find(typed)?.clone();
        item.require_open(machine, repository).await?;
        let Some(rejected) = aside::all(machine, repository, &item.key).await?.pop() else {
            return Err(Failure::usage(format!("\"{}\" is not rejected, so there is nothing to restore.", item.title)));
        };
        let branch = Git::new(machine, &repository.root).find_branch(&rejected.branch).await?;
        if branch.is_some_and(|branch| branch.tip != rejected.tip) {
            let name = &rejected.branch;
            let kept = aside::ref_for(&item.key, &rejected.tip);
            return Err(Failure::usage(format!("{name} holds newer work on \"{}\".", item.title))
                .hint(format!("What you rejected is at {kept}.")));
        }
        Ok(Self { item, rejected })
    }

    pub fn preview(&self) -> Preview {
        let Rejected { branch, tip, .. } = &self.rejected;
        let mut lines = vec![format!("\"{}\": {branch} comes back as it was.", self.item.title)];
        lines.extend(self.url().map(|url| format!("It is pushed, and {url} is opened again.")));
        Preview::asking("Restore it?".into(), lines, tip)
    }

    pub async fn carry_out(self, context: &Context, project: &Project) -> Result<Outcome> {
        let machine = &*context.machine;
        let repository = project.require_repository()?;
        let git = Git::new(machine, &repository.root);
        let Item { key, title, .. } = &self.item;
        let Rejected { branch, tip, delivered, .. } = &self.rejected;
        if git.find_branch(branch).await?.is_none() {
            git.move_ref(&RefName::branch(branch), None, tip, "thirdshift restore").await?;
        }
        if let (Some(number), Some(delivered)) = (self.url().and_then(Pull::number_in), delivered) {
            // Only what was reviewed goes out.
            if let Some(said) =
                git.push(ORIGIN, Some(&delivered.head), &RefName::branch(branch), Push::FastForward).await?
            {
                return Err(Failure::new(Reason::PushRefused, format!("Cannot push {branch} to origin: {said}")));
            }
            GitHub::for_command(context, project).await?.set_pull_open(number, true).await?;
        }
        if let Some(mut delivered) = delivered.clone() {
            delivered.is_rejected = false;
            delivered.pull = branches::Pull::Open;
            delivered.save(machine, repository).await?;
        }
        aside::take_back(machine, repository, key).await?;
        let mut outcome = Outcome::new();
        outcome.say(match delivered {
            Some(_) => format!("Restored \"{title}\". `thirdshift merge {key}` merges it."),
            None => format!("Restored \"{title}\", which is unfinished. `thirdshift run {key}` goes on with it."),
        });
        Ok(outcome)
    }

    fn url(&self) -> Option<&str> {
        self.rejected.delivered.as_ref()?.url.as_deref()
    }
}
