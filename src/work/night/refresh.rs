//! Taking in what has happened outside a night: merges, rejections, restacks, decisions, and other work's branches.

use super::{Branch, Entry, ItemFate, NightSummary};
use crate::base::failure::Result;
use crate::base::order::Order;
use crate::engine::workflow::Folder;
use crate::system::git::Git;
use crate::system::machine::Machine;
use crate::system::places::Repository;
use crate::work::branches::lineage::{self, HoldReasons, Lineage};
use crate::work::branches::{self, BranchFate, DeliveredBranch};
use crate::work::run::{self, RunJob};

impl NightSummary {
    pub async fn refresh(&mut self, machine: &dyn Machine, repository: &Repository) -> Result<()> {
        let fates = branches::fates(machine, repository).await?;
        let lineages = lineage::all(machine, repository).await?;
        let hold_reasons = lineage::hold_reasons(machine, repository, &fates).await?;
        for entry in &mut self.items {
            let offered_before = entry.branch_to_merge().cloned();
            entry.take_in_its_run(machine, repository).await;
            entry.follow_its_branch(machine, repository, &fates, &lineages).await?;
            entry.hold_if_on_lost_work(&hold_reasons);
            if entry.fate != ItemFate::Merged && offered_before.as_ref() != entry.branch_to_merge() {
                self.trial = None;
            }
        }
        if self.would_trial_bring_back_commits(Git::new(machine, &repository.root)).await? {
            self.trial = None;
        }
        Ok(())
    }

    /// The night's branch holds the base as it was at the trial, which may be more than any item's branch does.
    async fn would_trial_bring_back_commits(&self, git: Git<'_>) -> Result<bool> {
        let mut waiting = self.to_merge().filter_map(|entry| entry.branch.as_ref());
        let is_offered = waiting.any(|branch| branch.url.is_none());
        let Some(trial) = self.trial.as_ref().filter(|_| is_offered) else { return Ok(false) };
        match git.resolve(&self.base.name).await? {
            // On no branch, the person may simply have gone somewhere else.
            Some(now) if self.base.name != "HEAD" => Ok(!git.is_ancestor(&trial.onto, &now).await?),
            _ => Ok(false),
        }
    }

    /// Adds every other branch that waits for a merge into the same base, since the person will merge those too.
    pub(super) async fn gather(&mut self, machine: &dyn Machine, repository: &Repository, onto: &str) -> Result<()> {
        let git = Git::new(machine, &repository.root);
        let lineages = lineage::all(machine, repository).await?;
        let mut others = Vec::new();
        for (delivered, fate) in branches::fates(machine, repository).await? {
            let is_known = self.items.iter().any(|entry| entry.key == delivered.key);
            if fate == BranchFate::Waiting && delivered.into == self.base.name && !is_known {
                others.push((lineage::beneath(git, &lineages, &delivered, onto).await?, delivered));
            }
        }
        // Whatever is beneath a blocker is beneath its dependant too.
        others.order_by_key(|(beneath, _)| beneath.len());
        for (beneath, delivered) in others {
            let Ok(RunJob { terms, .. }) = Folder::of(repository, &delivered.run).input(machine).await else {
                continue;
            };
            let mut entry = Entry::new(&delivered.key, &delivered.title, terms.rigor, terms.budget);
            let place = |key: &str| self.items.iter().position(|known| known.key == key);
            entry.blockers = beneath.iter().filter_map(|(other, _)| place(&other.key)).collect();
            entry.deliver(&delivered);
            self.items.push(entry);
        }
        self.refresh(machine, repository).await
    }
}

impl Entry {
    fn branch_to_merge(&self) -> Option<&Branch> {
        self.branch.as_ref().filter(|_| self.awaits_merge())
    }

    /// What its run has spent since it left the night is counted apart.
    async fn take_in_its_run(&mut self, machine: &dyn Machine, repository: &Repository) {
        let Some(run) = &self.run else { return };
        let Ok(Some(summary)) = run::RunSummary::load(machine, &Folder::of(repository, run)).await else { return };
        if summary.spent != self.spent && self.has_left_the_night(machine, repository).await {
            self.spent_since.usd += (summary.spent.usd - self.spent.usd).max(0.0);
            self.spent_since.unpriced += summary.spent.unpriced.saturating_sub(self.spent.unpriced);
        }
        self.take_in(&summary);
    }

    /// Gives it the fate that its branch has met.
    async fn follow_its_branch(
        &mut self,
        machine: &dyn Machine,
        repository: &Repository,
        fates: &[(DeliveredBranch, BranchFate)],
        lineages: &[Lineage],
    ) -> Result<()> {
        if self.fate == ItemFate::Moved {
            return Ok(());
        }
        let is_its_own =
            |delivered: &DeliveredBranch| delivered.key == self.key && self.outdated.as_ref() != Some(&delivered.run);
        match fates.iter().find(|(delivered, _)| is_its_own(delivered)) {
            Some((delivered, BranchFate::Waiting)) => {
                // A kill may have come between its delivery and its end, and then its run has yet to clear up.
                if !self.is_open() || has_ended(machine, repository, delivered).await {
                    self.deliver(delivered);
                }
            }
            Some((delivered, BranchFate::Merged(_))) => {
                if !self.is_built() {
                    self.deliver(delivered);
                }
                self.fate = ItemFate::Merged;
            }
            Some((delivered, BranchFate::Dropped)) if self.awaits_merge() => self.hold(delivered.why_dropped().into()),
            _ if self.fate == ItemFate::Unfinished && self.is_discarded(machine, repository).await? => {
                self.hold("its branch was deleted".into());
            }
            _ if self.awaits_merge() => self.explain_lost_delivery(lineages),
            _ => {}
        }
        Ok(())
    }

    /// Both shipping and more work remove a delivery.
    fn explain_lost_delivery(&mut self, lineages: &[Lineage]) {
        if lineages.iter().any(|own| own.key == self.key && !own.has_shipped()) {
            self.hold("it was taken up again, and that work is not delivered".into());
        } else {
            self.fate = ItemFate::Merged;
        }
    }

    fn hold_if_on_lost_work(&mut self, hold_reasons: &HoldReasons) {
        let has_work = self.awaits_merge() || matches!(self.fate, ItemFate::Unfinished | ItemFate::Parked);
        if has_work
            && let Some(branch) = &self.branch
            && let Some(reason) = hold_reasons.get(&branch.name)
            && let Some(why) = reason.hold(self.awaits_merge())
        {
            self.hold(why);
        }
    }

    /// Whether its run was last taken up by someone other than this night.
    async fn has_left_the_night(&self, machine: &dyn Machine, repository: &Repository) -> bool {
        let Some(run) = &self.run else { return false };
        let state = Folder::of(repository, run).state(machine).await;
        self.fate == ItemFate::Moved || state.is_ok_and(|state| state.parent.is_none())
    }

    /// Whether its run has made a branch, and a person has deleted that.
    pub(super) async fn is_discarded(&self, machine: &dyn Machine, repository: &Repository) -> Result<bool> {
        let (Some(run), Some(Branch { name, .. })) = (&self.run, &self.branch) else { return Ok(false) };
        let summary = run::RunSummary::load(machine, &Folder::of(repository, run)).await.ok().flatten();
        let was_made = summary.is_some_and(|summary| summary.head.is_some());
        Ok(was_made && Git::new(machine, &repository.root).find_branch(name).await?.is_none())
    }
}

async fn has_ended(machine: &dyn Machine, repository: &Repository, delivered: &DeliveredBranch) -> bool {
    let state = Folder::of(repository, &delivered.run).state(machine).await;
    state.ok().is_none_or(|state| state.ended.is_some_and(|ended| !ended.resumable))
}
