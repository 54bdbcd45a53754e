//! How earlier work bears on an item that a night may take: whether it is delivered, begun, or to be left alone.

use super::choice::Chooser;
use super::{Branch, Entry, ItemFate};
use crate::engine::workflow::Folder;
use crate::rules::config::Budget;
use crate::rules::decisions::{Choices, Delivery, Item, Record, Rigor, Terms};
use crate::work::branches::{self, DeliveredBranch};
use crate::work::consent::{self, Agreements, records};
use crate::work::run::RunJob;

impl Chooser<'_> {
    /// `delivery` is the item's own, if it has one.
    pub(super) async fn entry(
        &self,
        item: &Item,
        title: &str,
        delivery: Option<(&DeliveredBranch, &branches::BranchFate)>,
    ) -> Entry {
        let Self { project, choices, past, .. } = self;
        let record = match self.records.contains(&format!("{}.md", item.key)) {
            true => records::load(&*self.context.machine, project, item).await.map(|loaded| loaded.record),
            false => Ok(Record::default()),
        };
        let rigor =
            Rigor::choose(choices.rigor, record.as_ref().unwrap_or(&Record::default()), project.config.rigor, item);
        let usual = project.config.run_budget();
        let mut entry =
            Entry::new(&item.key, title, rigor, Budget { usd: choices.max_cost.unwrap_or(usual.usd), ..usual });
        let delivery = delivery.filter(|(_, fate)| **fate != branches::BranchFate::Dropped);
        if let Some((_, run)) = past.taken.iter().find(|(key, _)| *key == item.key) {
            entry.hold(format!("{run} is working on it"));
            return entry;
        } else if let Some((delivery, fate)) = delivery {
            if self.is_to_rework(item, delivery, fate).await {
                entry.outdated = Some(delivery.run.clone());
            } else {
                entry.key.clone_from(&delivery.key);
                entry.deliver(delivery);
                if *fate != branches::BranchFate::Waiting {
                    entry.fate = ItemFate::Merged;
                    return entry;
                }
            }
        }
        let name = delivery.map_or_else(|| format!("{}{}", self.branch_prefix, item.key), |it| it.0.branch.clone());
        if let Some(why) = self.hold_reasons.get(&name).and_then(|reason| reason.hold(entry.awaits_merge())) {
            entry.branch.get_or_insert(Branch { name, ..Branch::default() });
            entry.hold(why);
        } else if entry.is_open()
            && !self.take_up(item, &mut entry).await
            && let Err(failure) = record
        {
            entry.hold(failure.to_string());
        }
        entry
    }

    /// Whether it has changed since its delivery, and the person asks for it. As a mere blocker it stays delivered.
    async fn is_to_rework(&self, item: &Item, delivery: &DeliveredBranch, fate: &branches::BranchFate) -> bool {
        let is_among_all = self.takes_all && *fate == branches::BranchFate::Waiting && item.ticket().is_none();
        let is_asked = delivery.key == item.key && (is_among_all || self.asked.contains(&item.key));
        let Some(repository) = self.project.repository.as_ref().filter(|_| is_asked) else { return false };
        match Folder::of(repository, &delivery.run).input::<RunJob>(&*self.context.machine).await {
            Ok(job) => self.has_changed(item, &job.terms).await,
            Err(_) => false,
        }
    }

    /// Work goes on under its agreement only while that is still what the person wants.
    async fn take_up(&self, item: &Item, entry: &mut Entry) -> bool {
        let begun = self.past.leftovers.iter().find(|left| left.entry.key == item.key && left.entry.run.is_some());
        let (Some(left), Ok(agreements)) = (begun, Agreements::of(&*self.context.machine, self.project)) else {
            return false;
        };
        let agreed_since = agreements.standing(&item.key).await.ok().flatten();
        let choices = agreed_since.map_or_else(|| self.choices.clone(), |since| self.choices.or(&since.choices));
        if choices.rigor.is_some_and(|rigor| rigor != left.terms.rigor) || self.has_changed(item, &left.terms).await {
            return false;
        }
        let Entry { run, branch, spent, rigor, budget, .. } = left.entry.clone();
        let budget = Budget { usd: choices.max_cost.unwrap_or(budget.usd), ..budget };
        *entry = Entry {
            fate: ItemFate::Unfinished,
            run,
            branch,
            spent,
            spent_earlier: spent,
            rigor,
            budget,
            ..entry.clone()
        };
        true
    }

    /// Whether the item's text or its record differs from what was agreed `then`.
    async fn has_changed(&self, item: &Item, then: &Terms) -> bool {
        let differs = |now: &Terms| now.content_fingerprint() != then.content_fingerprint();
        let Ok(loaded) = records::load(&*self.context.machine, self.project, item).await else { return true };
        if !differs(&Terms { item: item.clone(), record: loaded.record, ..then.clone() }) {
            return false;
        }
        // A record that leaves the machine is agreed to without its secrets, and only a proposal takes those out.
        let deliver = Some(then.destination.remote().map_or(Delivery::Branch, |_| Delivery::Pr));
        let choices = Choices { deliver, ..Choices::default() };
        let proposals = consent::propose(self.context, self.project, vec![item.clone()], &choices).await;
        proposals.map_or(true, |proposals| differs(&proposals[0].terms))
    }
}
