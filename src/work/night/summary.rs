//! All that is known of one night: its terms, how each item stands, and where its time went. It is `night.json`.

use std::collections::BTreeSet;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::Trial;
use crate::base::failure::{Failure, Result};
use crate::engine::workflow::Folder;
use crate::rules::config::{Budget, Rigor};
use crate::rules::decisions::{Base, Terms};
use crate::rules::night::{Cause, Effort, Experience, Limits, Progress, Task, reachable};
use crate::rules::priority::Priority;
use crate::rules::spent::Spent;
use crate::system::machine::Machine;
use crate::system::store;
use crate::work::branches::DeliveredBranch;
use crate::work::run;

const FILE: &str = "night.json";

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct NightSummary {
    pub begun: Timestamp,
    pub end: Timestamp,
    /// The last moment that the spans cover.
    pub through: Timestamp,
    pub jobs: usize,
    /// The share of the subscription's window to leave, from 0 to 1.
    pub reserve: f64,
    pub base: Base,
    /// Whether set-up and the checks have been proved on the base.
    pub is_proved: bool,
    /// The branch for the trial merge.
    pub branch: String,
    pub items: Vec<Entry>,
    pub trial: Option<Trial>,
    pub notes: Vec<String>,
    /// What was mended of the debris of crashes.
    #[serde(default)]
    pub repairs: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Entry {
    pub key: String,
    pub title: String,
    pub rigor: Rigor,
    /// The most that its agreement lets it spend.
    pub budget: Budget,
    /// Positions in the night's items.
    pub blockers: Vec<usize>,
    #[serde(default, skip_serializing_if = "Priority::is_usual")]
    pub priority: Priority,
    pub fate: ItemFate,
    /// Why it is parked, held or unfinished.
    pub why: String,
    /// Git, the machine or the provider failed it. It stays open, since that is no fault of the item.
    #[serde(default)]
    pub has_failed: bool,
    /// The id of its run, once it has begun.
    pub run: Option<String>,
    pub branch: Option<Branch>,
    /// The run that delivered it before it was changed. That delivery no longer counts.
    pub outdated: Option<String>,
    /// The command that takes it up, if it is parked.
    pub way_on: Option<String>,
    /// By its run, over all nights.
    pub spent: Spent,
    /// What its run had spent before this night.
    pub spent_earlier: Spent,
    /// What its run has spent outside this night since, resumed alone or by a later night.
    #[serde(default)]
    pub spent_since: Spent,
    /// What its run left for a person to decide.
    pub decisions: Vec<String>,
    /// Whether its test fails without its change and passes with it. `None` if no proof was tried.
    #[serde(default)]
    pub proven: Option<bool>,
    /// The checks that failed in its run, and then passed on the same files.
    #[serde(default)]
    pub flaky: BTreeSet<String>,
    /// The changed source files that no check covers.
    #[serde(default)]
    pub unchecked: Vec<String>,
    /// Its timeline, with no gap from the night's start to the item's end.
    pub spans: Vec<Span>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ItemFate {
    /// Agreed, and not begun.
    Waiting,
    /// Begun. A resume or the next night goes on with it.
    Unfinished,
    Delivered,
    /// Its run ended with nothing to merge, and needs a person.
    Parked,
    /// Left out: it has a gate or an error, or a person withdrew it or what it is built on.
    Held,
    /// Delivered before this night, and not merged yet. Others build on it.
    Earlier,
    Merged,
    /// A later night took it over.
    Moved,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Branch {
    pub name: String,
    /// The commit that it was built on: the night's base, a blocker's head, or a merge of those.
    pub base: String,
    /// What a merge would bring. Empty until it is delivered.
    pub head: String,
    /// A person has changed it since its review.
    pub is_changed: bool,
    /// Its pull request.
    pub url: Option<String>,
    /// Whether `ship` records it.
    pub is_entry: bool,
    /// The keys of the items that it is on top of only because it conflicted with them.
    #[serde(default)]
    pub follows: Vec<String>,
    /// The files in which an agent has resolved a conflict.
    #[serde(default)]
    pub resolved: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Span {
    pub from: Timestamp,
    pub to: Timestamp,
    pub cause: Cause,
}

impl NightSummary {
    /// It takes no lock, so a report can read a night that is going on.
    pub async fn load(machine: &dyn Machine, folder: &Folder) -> Result<Self> {
        let missing = || Failure::usage(format!("{} never began. Start a new night.", folder.id));
        store::read(machine, &folder.path(FILE)).await?.ok_or_else(missing)
    }

    pub async fn save(&self, machine: &dyn Machine, folder: &Folder) -> Result<()> {
        store::write(machine, &folder.path(FILE), self).await
    }

    /// The items that wait to be merged, each after those that it is on top of.
    pub fn merge_order(&self) -> Vec<usize> {
        let order_by = |beneath: &dyn Fn(usize) -> Vec<usize>| {
            let progress =
                |id: usize| if self.items[id].awaits_merge() { Progress::Waiting } else { Progress::Delivered };
            let task = |id| Task::new(beneath(id), Effort::default(), progress(id));
            reachable(&(0..self.items.len()).map(task).collect::<Vec<_>>())
        };
        let by_blockers = order_by(&|id| self.items[id].blockers.clone());
        let by_branches = order_by(&|id| self.beneath(id));
        // After reworks two branches can each hold a head of the other, and neither would come first.
        if by_branches.len() == by_blockers.len() { by_branches } else { by_blockers }
    }

    /// The item's blockers, and the items that a conflict has put it on top of.
    pub(super) fn beneath(&self, id: usize) -> Vec<usize> {
        let entry = &self.items[id];
        let follows = entry.branch.as_ref().map_or(&[][..], |branch| &branch.follows);
        let is_followed = |other: &usize| follows.contains(&self.items[*other].key) && !entry.blockers.contains(other);
        entry.blockers.iter().copied().chain((0..self.items.len()).filter(is_followed)).collect()
    }

    /// The keys of the items that are beneath the item's blockers only because of a conflict.
    pub(super) fn followed_through_blockers(&self, id: usize) -> Vec<String> {
        let mut needed = BTreeSet::new();
        let mut unseen = self.items[id].blockers.clone();
        while let Some(blocker) = unseen.pop() {
            if needed.insert(blocker) {
                unseen.extend(&self.items[blocker].blockers);
            }
        }
        let needed = || needed.iter().map(|blocker| &self.items[*blocker]);
        let branches = needed().filter_map(|entry| entry.branch.as_ref());
        let followed: BTreeSet<&String> = branches.flat_map(|branch| &branch.follows).collect();
        followed.into_iter().filter(|key| !needed().any(|entry| entry.key == **key)).cloned().collect()
    }

    pub fn limits(&self, budget: Budget) -> Limits {
        Limits { jobs: self.jobs, end: self.end.as_second(), budget: budget.into(), reserve: self.reserve }
    }

    /// Accounts for the time up to `now`, which each open item has spent as `cause` says.
    pub fn pass_time(&mut self, now: Timestamp, cause: impl Fn(usize) -> Option<Cause>) {
        let from = self.through;
        for (id, entry) in self.items.iter_mut().enumerate().filter(|(_, entry)| entry.is_open() && now > from) {
            match (entry.spans.last_mut(), cause(id)) {
                (Some(last), Some(cause)) if last.cause == cause && last.to == from => last.to = now,
                (_, Some(cause)) => entry.spans.push(Span { from, to: now, cause }),
                (_, None) => {}
            }
        }
        self.through = now.max(from);
    }

    /// The items that a failure has left open.
    pub fn failed(&self) -> impl Iterator<Item = &Entry> {
        self.items.iter().filter(|entry| entry.is_failed())
    }

    /// Leaves out those that are [`Self::failed`].
    pub fn with(&self, fate: ItemFate) -> impl Iterator<Item = &Entry> {
        self.items.iter().filter(move |entry| entry.fate == fate && !entry.is_failed())
    }
}

impl Entry {
    pub fn new(key: &str, title: &str, rigor: Rigor, budget: Budget) -> Self {
        Self {
            key: key.into(),
            title: crate::base::text::one_line(title),
            rigor,
            budget,
            blockers: Vec::new(),
            priority: Priority::default(),
            fate: ItemFate::Waiting,
            why: String::new(),
            has_failed: false,
            run: None,
            branch: None,
            outdated: None,
            way_on: None,
            spent: Spent::default(),
            spent_earlier: Spent::default(),
            spent_since: Spent::default(),
            decisions: Vec::new(),
            proven: None,
            flaky: BTreeSet::new(),
            unchecked: Vec::new(),
            spans: Vec::new(),
        }
    }

    /// Whether the night still has work to do on it.
    pub fn is_open(&self) -> bool {
        matches!(self.fate, ItemFate::Waiting | ItemFate::Unfinished)
    }

    fn is_failed(&self) -> bool {
        self.has_failed && self.is_open()
    }

    /// Whether its branch waits to be merged.
    pub fn awaits_merge(&self) -> bool {
        matches!(self.fate, ItemFate::Delivered | ItemFate::Earlier)
    }

    /// Whether others can build on it.
    pub fn is_built(&self) -> bool {
        self.awaits_merge() || self.fate == ItemFate::Merged
    }

    /// Whether this night worked on it.
    pub fn has_worked(&self) -> bool {
        self.spans.iter().any(|span| span.cause == Cause::Working)
    }

    pub fn hold(&mut self, why: String) {
        (self.fate, self.why) = (ItemFate::Held, why);
    }

    pub fn agree_to(&mut self, terms: &Terms) {
        (self.rigor, self.budget) = (terms.rigor, terms.budget);
    }

    pub(super) fn deliver(&mut self, delivered: &DeliveredBranch) {
        self.fate =
            if self.fate == ItemFate::Delivered || self.has_worked() { ItemFate::Delivered } else { ItemFate::Earlier };
        (self.run, self.branch, self.why) = (Some(delivered.run.clone()), Some(delivered.into()), String::new());
    }

    pub(super) fn take_in(&mut self, run: &run::RunSummary) {
        self.decisions = run.waiting().map(|follow_up| crate::base::text::clip(&follow_up.text, 200)).collect();
        (self.spent, self.way_on) = (run.spent, run.way_on());
        self.proven = run.proof.as_ref().map(|proof| proof.proven);
        self.flaky = run.flaky.clone();
        self.unchecked = run.unchecked.clone();
    }

    pub fn estimate(&self, experience: &Experience) -> Effort {
        experience.estimate(self.rigor).likely.at_most(self.budget.into())
    }

    pub fn task(&self, experience: &Experience) -> Task {
        let progress = match self.fate {
            ItemFate::Waiting => Progress::Waiting,
            ItemFate::Unfinished => Progress::Begun,
            ItemFate::Delivered | ItemFate::Earlier | ItemFate::Merged => Progress::Delivered,
            ItemFate::Parked | ItemFate::Held | ItemFate::Moved => Progress::Out,
        };
        let task = Task::new(self.blockers.clone(), self.estimate(experience), progress);
        Task { spent: self.spent.into(), priority: self.priority, ..task }
    }
}

impl From<&DeliveredBranch> for Branch {
    fn from(delivered: &DeliveredBranch) -> Self {
        let DeliveredBranch { branch: name, base, url, is_entry, follows, resolved, .. } = delivered.clone();
        Self {
            name,
            base,
            head: delivered.tip().into(),
            is_changed: delivered.seen.moved_to.is_some(),
            url,
            is_entry,
            follows,
            resolved,
        }
    }
}
