//! The items that have been worked on, and finding the one that a person names.

use super::super::naming::{Fit, Names};
use super::quoted;
use crate::base::failure::{Failure, Result};
use crate::base::text::one_line;
use crate::project::Project;
use crate::system::context::Context;
use crate::system::files;
use crate::system::machine::Machine;
use crate::system::places::Repository;
use crate::work::branches::order::{self, Stacked};
use crate::work::branches::{self, BranchFate, DeliveredBranch, rejections};
use crate::work::run::RunSummary;

#[derive(Clone)]
pub(super) struct Item {
    pub key: String,
    pub title: String,
    /// The id of the run that holds its work.
    pub run: String,
    pub branch: String,
    pub url: Option<String>,
    pub standing: Standing,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Standing {
    /// Its run is at work, or has ended short.
    Undelivered,
    Waiting,
    /// Merged, and not cleared up yet.
    Merged,
    Dropped,
    Shipped,
}

pub(super) struct Items {
    all: Vec<Item>,
    pub fates: Vec<(DeliveredBranch, BranchFate)>,
    /// What waits for a merge, in the order to merge it.
    pub waiting: Vec<Stacked>,
}

impl Items {
    pub async fn as_they_stand(context: &Context, project: &Project) -> Result<Self> {
        let machine = &*context.machine;
        let repository = project.require_repository()?;
        let mut fates = branches::fates_and_holds(machine, repository).await?;
        rejections::look_for(context, project, &mut fates, !context.is_agent()).await?;
        Self::read(machine, repository, fates).await
    }

    pub async fn read(
        machine: &dyn Machine,
        repository: &Repository,
        fates: Vec<(DeliveredBranch, BranchFate)>,
    ) -> Result<Self> {
        let mut all: Vec<Item> = fates.iter().map(|(delivered, fate)| Item::of_delivery(delivered, fate)).collect();
        for name in files::file_names(machine, &repository.state("latest")).await? {
            let Some(key) = name.strip_suffix(".json") else { continue };
            if all.iter().all(|item| item.key != key)
                && let Some((_, summary)) = RunSummary::latest_for(machine, repository, key).await?
            {
                all.push(Item::of_run(summary));
            }
        }
        let waiting = order::waiting(machine, repository, &fates).await?;
        Ok(Self { all, fates, waiting })
    }

    pub fn delivery(&self, key: &str) -> Option<&DeliveredBranch> {
        self.fates.iter().map(|(delivered, _)| delivered).find(|delivered| delivered.key == key)
    }

    /// The waiting branches that hold the item's work.
    pub fn on_top_of(&self, key: &str) -> Vec<DeliveredBranch> {
        let holders = self.waiting.iter().filter(|stacked| stacked.beneath.iter().any(|other| other == key));
        holders.map(|stacked| stacked.delivered.clone()).collect()
    }

    pub fn find(&self, typed: &str) -> Result<&Item> {
        let typed = one_line(typed);
        let fitting = || self.all.iter().filter(|item| item.fit(&typed) > Fit::None);
        let best = fitting().map(|item| item.rank(&typed)).max();
        let found: Vec<&Item> = fitting().filter(|item| Some(item.rank(&typed)) == best).collect();
        match found[..] {
            [only] => Ok(only),
            [] => Err(Failure::usage(format!("No work here is called \"{typed}\".")).hint(self.what_waits())),
            _ => {
                let keys: Vec<&str> = found.iter().map(|item| &*item.key).collect();
                Err(Failure::usage(format!("\"{typed}\" could be {}.", quoted(&keys))).hint("Name one of those."))
            }
        }
    }

    pub fn group(&self, mut words: &[String]) -> Vec<String> {
        let mut groups = Vec::new();
        while !words.is_empty() {
            let is_a_name = |length: &usize| {
                let wanted = words[..*length].join(" ");
                self.all.iter().any(|item| item.fit(&wanted) >= Fit::Title)
            };
            let length = (2..=words.len()).rev().find(is_a_name).unwrap_or(1);
            groups.push(words[..length].join(" "));
            words = &words[length..];
        }
        groups
    }

    pub fn what_waits(&self) -> String {
        let titles: Vec<&str> = self.waiting.iter().map(|stacked| &*stacked.delivered.title).collect();
        if titles.is_empty() {
            return "Nothing waits for a merge.".into();
        }
        format!("Waiting for a merge: {}.", quoted(&titles))
    }
}

impl Item {
    fn of_delivery(delivered: &DeliveredBranch, fate: &BranchFate) -> Self {
        Self {
            key: delivered.key.clone(),
            title: delivered.title.clone(),
            run: delivered.run.clone(),
            branch: delivered.branch.clone(),
            url: delivered.url.clone(),
            standing: match fate {
                BranchFate::Waiting => Standing::Waiting,
                BranchFate::Merged(_) => Standing::Merged,
                BranchFate::Dropped => Standing::Dropped,
            },
        }
    }

    /// For an item that has no delivery.
    fn of_run(summary: RunSummary) -> Self {
        let standing = if summary.is_delivered() { Standing::Shipped } else { Standing::Undelivered };
        let RunSummary { key, title, id, branch, url, .. } = summary;
        Self { key, title, run: id, branch, url, standing }
    }

    fn fit(&self, typed: &str) -> Fit {
        let Self { key, title, branch, run, url, .. } = self;
        Names { key, title, branch, run, url: url.as_deref() }.fit(typed)
    }

    /// Of two that fit alike, the open one is meant. The whole name of one that has shipped beats the start of any
    /// other, so that a repeated command does not go on to another item.
    fn rank(&self, typed: &str) -> (bool, bool, Fit) {
        let fit = self.fit(typed);
        (fit >= Fit::Title, fit > Fit::None && self.standing != Standing::Shipped, fit)
    }

    /// Sending back and rejecting are for work that is not merged, while no agent is at it.
    pub async fn require_open(&self, machine: &dyn Machine, repository: &Repository) -> Result<()> {
        let Self { title, run, .. } = self;
        if matches!(self.standing, Standing::Merged | Standing::Shipped) {
            return Err(Failure::usage(format!("\"{title}\" is merged already.")).hint("To change it, start new work."));
        }
        if branches::is_running(machine, repository, run).await? {
            return Err(Failure::usage(format!("\"{title}\" is being worked on."))
                .hint(format!("Wait for that, or end it with `thirdshift stop {run}`.")));
        }
        Ok(())
    }

    /// `place` is the worktree that has its branch, if any. One of ours was left by a kill, and is in nobody's way.
    pub fn refuse_checked_out(&self, place: Option<&str>) -> Result<()> {
        match place.filter(|place| crate::base::paths::file_name(place) != self.run) {
            Some(place) => Err(Failure::usage(format!("{} is checked out in {place}.", self.branch))
                .hint("Switch away from it there.")),
            None => Ok(()),
        }
    }
}

pub(super) fn titles_of(deliveries: &[DeliveredBranch]) -> String {
    quoted(&deliveries.iter().map(|delivered| &*delivered.title).collect::<Vec<_>>())
}
