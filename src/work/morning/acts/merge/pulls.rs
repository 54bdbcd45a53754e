//! Merging pull requests through GitHub, which may refuse any of them.

use super::combination::{Combination, Step};
use super::{Merging, not_merged};
use crate::base::failure::{Failure, Reason, Result};
use crate::rules::commits;
use crate::rules::config::MergeMethod;
use crate::system::git::{Merge, NewCommit, Push, RefName};
use crate::trackers::github::GitHub;
use crate::trackers::github::merging::PullMerge;
use crate::trackers::github::pulls::Pull;
use crate::work::branches::order::Stacked;
use crate::work::branches::{self, DeliveredBranch, Landing};

pub(super) const ORIGIN: &str = "origin";

impl Merging<'_> {
    pub(super) async fn merge_pulls(&mut self) -> Result<()> {
        let plan = self.plan;
        let mut pulls: Vec<&Stacked> = plan.to_merge.iter().filter(|stacked| stacked.delivered.url.is_some()).collect();
        while let Some(first) = pulls.first().copied() {
            let into = &first.delivered.into;
            let group: Vec<&Stacked> = pulls.extract_if(.., |other| other.delivered.into == *into).collect();
            self.merge_group(branches::local_name(into), &group).await?;
        }
        self.catch_up().await
    }

    /// `pulls` all go against the branch `base`.
    async fn merge_group(&mut self, base: &str, pulls: &[&Stacked]) -> Result<()> {
        let github = GitHub::for_command(self.context, self.project).await?;
        let method = github.merge_method(self.plan.request.method).await?;
        let mut unchanged = Vec::new();
        for stacked in pulls {
            let pull = github.pull(number_of(&stacked.delivered)).await?;
            let why = if pull.head != stacked.delivered.head {
                "it has had commits pushed since its review. Merge it on GitHub"
            } else if pull.base != base {
                "it now goes against another branch. Merge it on GitHub"
            } else {
                unchanged.push(*stacked);
                continue;
            };
            self.outcome.fall_short(not_merged(&stacked.delivered.title, why));
        }
        let from = self.fetch(base).await?;
        let combination = self.combine(&from, &unchanged, method).await?;
        if combination.steps.is_empty() {
            return Ok(());
        }
        let verdict = self.check(&combination).await?;
        if self.fetch(base).await? != from {
            return Err(Failure::failed(format!("Nothing was merged: {base} has moved meanwhile.")).hint("Try again."));
        }
        let merged_before = self.merged.len();
        let tip = self.merge_steps(&github, base, &combination, method).await?;
        if self.have_same_files(&tip, &combination.to).await? {
            self.outcome.say(verdict.into());
        } else if self.merged.len() > merged_before {
            self.outcome.say(format!("What {base} now holds on GitHub is not the combination that was checked."));
        }
        Ok(())
    }

    /// It stops at GitHub's first refusal, since what follows was checked only with that one. Returns the base's tip.
    async fn merge_steps(
        &mut self,
        github: &GitHub,
        base: &str,
        combination: &Combination,
        method: MergeMethod,
    ) -> Result<String> {
        let mut tip = combination.from.clone();
        let mut is_stopped = false;
        for step in &combination.steps {
            let title = &step.delivered.title;
            if is_stopped {
                self.outcome.fall_short(not_merged(title, "it comes after that one. Name it to try it alone"));
                continue;
            }
            self.run.check_stop()?;
            let mut delivered = step.delivered.clone();
            if method == MergeMethod::Squash {
                self.settle_squashed_blockers(&mut delivered, step, &tip).await?;
            }
            let number = number_of(&delivered);
            match github.merge_pull(number, &delivered.head, method).await? {
                PullMerge::Merged(commit) => {
                    delivered.pull = branches::Pull::Merged;
                    delivered.landing = Some(Landing { tip: delivered.head.clone(), commit });
                    delivered.save(self.machine(), self.repository).await?;
                    self.outcome.say(format!("Merged \"{title}\" (#{number}) into {base} on GitHub."));
                    self.merged.push(delivered.key);
                    tip = self.fetch(base).await?;
                }
                PullMerge::Refused(why) => {
                    self.outcome.fall_short(not_merged(title, &format!("GitHub refuses #{number}: {why}")));
                    is_stopped = true;
                }
            }
        }
        Ok(tip)
    }

    /// Once a blocker is squashed, git takes each line of it that this item has changed for a conflict. A commit that
    /// joins the branch and the base settles that, with the files that were checked. Nothing is pushed by force.
    async fn settle_squashed_blockers(&self, delivered: &mut DeliveredBranch, step: &Step, tip: &str) -> Result<()> {
        let git = self.git();
        if git.is_ancestor(&delivered.base, tip).await? {
            return Ok(());
        }
        let as_github_would = self.bench.bare(tip).await?.merge(&delivered.head, None).await?;
        let is_base_as_checked = self.have_same_files(tip, &format!("{}^", step.commit)).await?;
        if matches!(as_github_would, Merge::Clean(_)) || !is_base_as_checked {
            return Ok(());
        }
        let style = &step.job.commit_style;
        let subject = style.subject("chore", &format!("Merge the work that {} needs", delivered.title));
        let message = commits::message(&subject, "", &Vec::from_iter(git.sign_off(style.signs_off).await?));
        let parents = [&*delivered.head, tip];
        let joined =
            git.make_commit(NewCommit { tree: &step.commit, parents: &parents, message: &message, author: None });
        let joined = joined.await?;
        let branch = RefName::branch(&delivered.branch);
        if let Some(said) = git.push(ORIGIN, Some(&joined), &branch, Push::FastForward).await? {
            let message = format!("Cannot push {} to origin: {said}", delivered.branch);
            return Err(Failure::new(Reason::PushRefused, message));
        }
        delivered.head = joined.into();
        delivered.base = tip.into();
        delivered.save(self.machine(), self.repository).await
    }

    /// Brings the person's branch up to what GitHub has merged, if that is a fast-forward that touches none of their
    /// edits. If not, the clearing up tells them to pull.
    async fn catch_up(&mut self) -> Result<()> {
        let Some(trunk) = &self.plan.trunk else { return Ok(()) };
        let mut planned = self.plan.to_merge.iter().map(|stacked| &stacked.delivered).chain(&self.plan.to_clear);
        let is_news = |delivered: &DeliveredBranch| {
            delivered.url.is_some()
                && self.merged.contains(&delivered.key)
                && branches::local_name(&delivered.into) == trunk
        };
        // They may have switched to another branch while the checks ran.
        if !planned.any(is_news) || self.git().current_branch().await?.as_ref() != Some(trunk) {
            return Ok(());
        }
        let from = self.git().require_commit("HEAD").await?;
        let to = self.fetch(trunk).await?;
        if from != to && self.git().is_ancestor(&from, &to).await? {
            let _ = self.advance_checkout(&from, &to).await;
        }
        Ok(())
    }

    async fn fetch(&self, base: &str) -> Result<String> {
        let gone = || Failure::usage(format!("origin no longer has the branch {base}."));
        Ok(self.git().fetch_branch(ORIGIN, base).await?.ok_or_else(gone)?.into())
    }
}

fn number_of(delivered: &DeliveredBranch) -> u64 {
    delivered.url.as_deref().and_then(Pull::number_in).unwrap_or_default()
}
