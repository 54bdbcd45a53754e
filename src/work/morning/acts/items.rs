//! The items that have been worked on, and finding the one that a person names.

use super::quoted;
use crate::base::failure::{Failure, Result};
use crate::base::text::one_line;
use crate::engine::workflow::{Folder, Liveness};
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
        let wanted = typed.to_lowercase();
        let best = self.all.iter().map(|item| item.fit(&wanted)).max().filter(|best| *best > Fit::None);
        let found: Vec<&Item> = self.all.iter().filter(|item| Some(item.fit(&wanted)) == best).collect();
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
                let wanted = words[..*length].join(" ").to_lowercase();
                self.all.iter().any(|item| item.fit(&wanted) >= Fit::Shipped)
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

/// How well typed words name an item, from the worst.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    None,
    StartOfShipped,
    Start,
    /// A repeated command must not go on to another item that starts with the same words.
    Shipped,
    Title,
    Key,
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

    /// `wanted` is in lower case.
    fn fit(&self, wanted: &str) -> Fit {
        let title = self.title.to_lowercase();
        let is_key = [&self.key, &self.branch, &self.run]
            .into_iter()
            .chain(&self.url)
            .any(|name| name.eq_ignore_ascii_case(wanted.trim_start_matches('#')));
        let number = self.url.as_deref().and_then(|url| url.rsplit('/').next());
        let is_key = is_key || number == Some(wanted.trim_start_matches('#'));
        let is_start = !wanted.is_empty() && (title.starts_with(wanted) || self.key.starts_with(wanted));
        match self.standing {
            Standing::Shipped if is_key || title == wanted => Fit::Shipped,
            Standing::Shipped if is_start => Fit::StartOfShipped,
            _ if is_key => Fit::Key,
            _ if title == wanted => Fit::Title,
            _ if is_start => Fit::Start,
            _ => Fit::None,
        }
    }

    /// Sending back and rejecting are for work that is not merged, while no agent is at it.
    pub async fn require_open(&self, machine: &dyn Machine, repository: &Repository) -> Result<()> {
        let Self { title, run, .. } = self;
        if matches!(self.standing, Standing::Merged | Standing::Shipped) {
            return Err(Failure::usage(format!("\"{title}\" is merged already.")).hint("To change it, start new work."));
        }
        if is_running(machine, repository, run).await? {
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

pub(super) async fn is_running(machine: &dyn Machine, repository: &Repository, run: &str) -> Result<bool> {
    let folder = Folder::of(repository, run);
    let Ok(state) = folder.state(machine).await else { return Ok(false) };
    Ok(folder.standing(machine, &state).await? == Liveness::Running)
}

pub(super) fn titles_of(deliveries: &[DeliveredBranch]) -> String {
    quoted(&deliveries.iter().map(|delivered| &*delivered.title).collect::<Vec<_>>())
}
