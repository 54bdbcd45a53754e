//! Taking in what has happened outside a night: merges, rejections, restacks, decisions, and other work's branches.

use super::{Branch, Entry, ItemFate, NightSummary};
use crate::base::failure::Result;
use crate::base::order::Order;
use crate::engine::workflow::Folder;
use crate::system::git::Git;
use crate::system::machine::Machine;
use crate::system::places::Repository;
use crate::work::branches::{self, DeliveredBranch, lineage};
use crate::work::run::{self, RunJob};

impl NightSummary {
    pub async fn refresh(&mut self, machine: &dyn Machine, repository: &Repository) -> Result<()> {
        let (fates, lineages) = (branches::fates(machine, repository).await?, lineage::all(machine, repository).await?);
        let hold_reasons = lineage::hold_reasons(machine, repository, &fates).await?;
        for entry in &mut self.items {
            let before = entry.branch.clone().filter(|_| entry.awaits_merge());
            if let Some(run) = &entry.run
                && let Ok(Some(summary)) = run::RunSummary::load(machine, &Folder::of(repository, run)).await
            {
                if summary.spent != entry.spent && entry.has_left_the_night(machine, repository).await {
                    entry.spent_since.usd += (summary.spent.usd - entry.spent.usd).max(0.0);
                    entry.spent_since.unpriced += summary.spent.unpriced.saturating_sub(entry.spent.unpriced);
                }
                entry.take_in(&summary);
            }
            match fates
                .iter()
                .find(|(delivered, _)| delivered.key == entry.key && entry.outdated.as_ref() != Some(&delivered.run))
            {
                _ if entry.fate == ItemFate::Moved => {}
                // A kill came between its delivery and its end, so its run has yet to clear up.
                Some((delivered, branches::BranchFate::Waiting))
                    if entry.is_open() && !has_ended(machine, repository, delivered).await => {}
                Some((delivered, branches::BranchFate::Waiting)) => entry.deliver(delivered),
                Some((delivered, branches::BranchFate::Dropped)) if entry.awaits_merge() => {
                    entry.hold(delivered.why_dropped().into())
                }
                Some((_, branches::BranchFate::Merged(_))) if entry.is_built() => entry.fate = ItemFate::Merged,
                Some((delivered, branches::BranchFate::Merged(_))) => {
                    entry.deliver(delivered);
                    entry.fate = ItemFate::Merged;
                }
                _ if entry.fate == ItemFate::Unfinished && entry.is_discarded(machine, repository).await? => {
                    entry.hold("its branch was deleted".into());
                }
                _ if !entry.awaits_merge() => {}
                // Both shipping and more work remove the delivery.
                _ if lineages.iter().any(|own| own.key == entry.key && !own.has_shipped()) => {
                    entry.hold("it was taken up again, and that work is not delivered".into());
                }
                _ => entry.fate = ItemFate::Merged,
            }
            if (entry.awaits_merge() || matches!(entry.fate, ItemFate::Unfinished | ItemFate::Parked))
                && let Some(reason) = entry.branch.as_ref().and_then(|branch| hold_reasons.get(&branch.name))
                && let Some(why) = reason.hold(entry.awaits_merge())
            {
                entry.hold(why);
            }
            if entry.fate != ItemFate::Merged
                && before.as_ref() != entry.branch.as_ref().filter(|_| entry.awaits_merge())
            {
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
        let (git, lineages) = (Git::new(machine, &repository.root), lineage::all(machine, repository).await?);
        let mut others = Vec::new();
        for (delivered, fate) in branches::fates(machine, repository).await? {
            let is_known = self.items.iter().any(|entry| entry.key == delivered.key);
            if fate == branches::BranchFate::Waiting && delivered.into == self.base.name && !is_known {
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
