//! Work that is delivered and waits for a merge. Branches never edit the backlog, so this is how it learns of them.

pub mod aside;
mod entries;
mod fates;
mod footprint;
pub mod lineage;
pub mod merges;
mod naming;
pub mod order;
pub mod rejections;
pub mod shipped;

use serde::{Deserialize, Serialize};

use self::entries::Likeness;
pub use self::entries::{former_key, in_backlog, locate};
pub use self::fates::{fates, fates_and_holds, is_for_trunk, local_name, obstacle, trunk};
pub use self::merges::{TRAILER, trailers};
pub use self::naming::branch_prefix;
use crate::base::failure::Result;
use crate::engine::workflow::{Folder, Liveness};
use crate::rules::decisions::{Base, Source, Terms};
use crate::system::git::{Git, RefName};
use crate::system::machine::Machine;
use crate::system::places::Repository;
use crate::system::{files, store};

/// What is said wherever a branch that a person has moved is offered for a merge.
pub const CHANGED: &str = "It was changed after its review; `thirdshift run` reviews it anew.";

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct DeliveredBranch {
    pub key: String,
    pub title: String,
    pub run: String,
    pub branch: String,
    /// What was reviewed, or that after a restack.
    pub head: String,
    /// The commit that it was built on.
    pub base: String,
    /// What `head` was built on, once a restack has moved a branch that a person had changed.
    pub reviewed_base: Option<String>,
    /// The commit of `into` that it stands on, beneath any other items' work.
    pub ground: Option<String>,
    /// The keys of the items that it is on top of only because it, or what it needs, conflicted with them.
    pub follows: Vec<String>,
    /// The files in which an agent has resolved a conflict since its review.
    pub resolved: Vec<String>,
    /// The name of the agreed base, such as `main` or `origin/main`.
    pub into: String,
    pub url: Option<String>,
    /// The record's path from the top of the worktree.
    pub record: String,
    /// [`crate::rules::decisions::Terms::content_fingerprint`]
    pub content: String,
    pub is_entry: bool,
    /// How its pull request stood when GitHub was last asked.
    pub pull: Pull,
    /// A person has put it aside with `reject`.
    pub is_rejected: bool,
    /// What `merge` has made of it. That counts once the base holds the commit.
    pub landing: Option<Landing>,
    /// Where a restack is about to move it. That counts once the branch is there.
    pub restacking: Option<Restacking>,
    /// With which the names of our branches begin.
    prefix: String,
    likeness: Likeness,
    #[serde(skip)]
    pub seen: Seen,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Landing {
    /// The tip that the branch had.
    pub tip: String,
    pub commit: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Restacking {
    pub head: String,
    pub base: String,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Pull {
    #[default]
    Open,
    /// Into the branch that the work is for.
    Merged,
    Rejected,
}

/// What [`fates`] saw in git.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Seen {
    /// The tip of a local delivery's branch, if a person has changed that since its review.
    pub moved_to: Option<String>,
    /// Merged into the user's HEAD, and not only into the branch that it is for.
    pub is_in_head: bool,
    pub is_reverted: bool,
    /// Some of its commits are merged, and others are not.
    pub is_partly_merged: bool,
    /// The branch that it is for no longer holds its ground.
    pub is_base_rewritten: bool,
    /// Why a branch that waits must not be merged. Only [`fates_and_holds`] looks.
    pub held: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum BranchFate {
    Waiting,
    /// Into the user's HEAD or the branch that it is for, by this commit.
    Merged(String),
    /// Its branch was deleted or its pull request closed without a merge, or its merge was reverted.
    Dropped,
}

/// Every delivery, by key. It starts no process, and leaves out one that cannot be read.
pub async fn deliveries(machine: &dyn Machine, repo: &Repository) -> Result<Vec<DeliveredBranch>> {
    read_all(machine, &repo.state("delivered")).await
}

/// Whether the repository that holds `dir` has any. It reads none.
pub async fn has_deliveries(machine: &dyn Machine, dir: &str) -> Result<bool> {
    let Some(repo) = Repository::find(machine, dir).await? else { return Ok(false) };
    let names = files::file_names(machine, &repo.state("delivered")).await?;
    Ok(names.iter().any(|name| name.ends_with(".json")))
}

/// What a run has just delivered.
pub struct Delivery<'a> {
    pub run: &'a str,
    pub terms: &'a Terms,
    /// The user's project.
    pub root: &'a str,
    pub branch: &'a str,
    /// The commit that it was built on.
    pub base: &'a str,
    /// As [`DeliveredBranch::follows`].
    pub follows: Vec<String>,
    pub head: String,
    /// The record's path from the top of the worktree.
    pub record: String,
    pub url: Option<String>,
}

pub(super) async fn record(machine: &dyn Machine, repo: &Repository, delivery: Delivery<'_>) -> Result<()> {
    let Delivery { run, terms, root, branch, base, follows, head, record, url } = delivery;
    let item = &terms.item;
    let mut delivered = DeliveredBranch {
        key: item.key.clone(),
        title: crate::base::text::one_line(&item.title),
        run: run.into(),
        branch: branch.into(),
        base: base.into(),
        ground: Some(ground(Git::new(machine, &repo.root), branch, &head, &terms.base).await?),
        into: terms.base.name.clone(),
        content: terms.content_fingerprint(),
        is_entry: matches!(item.source, Source::Backlog { .. }),
        prefix: branch.strip_suffix(&item.key).unwrap_or_default().into(),
        likeness: Likeness::of(machine, root, item).await,
        follows,
        record,
        head,
        url,
        ..DeliveredBranch::default()
    };
    for mut other in deliveries(machine, repo).await? {
        if other.title == delivered.title && other.key != delivered.key {
            (other.likeness.has_namesake, delivered.likeness.has_namesake) = (true, true);
            other.save(machine, repo).await?;
        }
    }
    delivered.save(machine, repo).await
}

/// The agreed commit, unless the branch began earlier, on one that its base has since lost.
async fn ground(git: Git<'_>, branch: &str, head: &str, agreed: &Base) -> Result<String> {
    if let Some(start) = git.former_tips(&RefName::branch(branch)).await?.pop()
        && start != agreed.commit
        && !git.is_ancestor(&start, &agreed.commit).await?
        && git.is_ancestor(&start, head).await?
        && git.former_tips(&agreed.name).await?.contains(&start)
    {
        return Ok(start.into());
    }
    Ok(agreed.commit.clone())
}

impl DeliveredBranch {
    /// What a merge of it would bring.
    pub fn tip(&self) -> &str {
        self.seen.moved_to.as_ref().unwrap_or(&self.head)
    }

    /// Its fate if git shows neither a merge nor a deleted branch.
    pub fn fate_on_record(&self) -> BranchFate {
        match self.pull {
            _ if self.seen.is_reverted => BranchFate::Dropped,
            Pull::Open => BranchFate::Waiting,
            Pull::Merged => BranchFate::Merged(crate::base::text::short_id(&self.head).into()),
            Pull::Rejected => BranchFate::Dropped,
        }
    }

    pub fn why_dropped(&self) -> &'static str {
        match self.pull {
            _ if self.seen.is_reverted => "its merge was reverted",
            _ if self.is_rejected => "you rejected it",
            Pull::Rejected => "its pull request was closed",
            _ => "its branch was deleted",
        }
    }

    /// Also after a restack, with the new head and base.
    pub async fn save(&self, machine: &dyn Machine, repo: &Repository) -> Result<()> {
        lineage::extend(machine, repo, self).await?;
        store::write(machine, &path(repo, &self.key), self).await
    }

    pub async fn remove(&self, machine: &dyn Machine, repo: &Repository) -> Result<()> {
        forget(machine, repo, &self.key).await
    }

    /// Its item has shipped.
    pub async fn retire(&self, machine: &dyn Machine, repo: &Repository, fate: &BranchFate) -> Result<()> {
        if let BranchFate::Merged(commit) = fate {
            shipped::remember(machine, repo, &self.title, commit).await?;
        }
        aside::forget(machine, repo, &self.key).await?;
        lineage::end(machine, repo, &self.key, *fate == BranchFate::Dropped).await?;
        self.remove(machine, repo).await
    }

    /// Whether `branch` is its own, or another of ours.
    pub fn is_kin_of(&self, branch: &str) -> bool {
        branch == self.branch || !self.prefix.is_empty() && branch.starts_with(&self.prefix)
    }
}

/// A run that is sent back keeps its delivery until its worktree is set up, and its branch must not move meanwhile.
pub async fn is_running(machine: &dyn Machine, repo: &Repository, run: &str) -> Result<bool> {
    let folder = Folder::of(repo, run);
    let Ok(state) = folder.state(machine).await else { return Ok(false) };
    Ok(folder.standing(machine, &state).await? == Liveness::Running)
}

/// The item is no longer delivered: its branch is being worked on again.
pub async fn forget(machine: &dyn Machine, repo: &Repository, key: &str) -> Result<()> {
    store::remove(machine, &path(repo, key)).await
}

async fn read_all<T: serde::de::DeserializeOwned>(machine: &dyn Machine, dir: &str) -> Result<Vec<T>> {
    let mut all = Vec::new();
    for name in files::file_names(machine, dir).await?.iter().filter(|name| name.ends_with(".json")) {
        all.extend(store::read(machine, &format!("{dir}/{name}")).await.ok().flatten());
    }
    Ok(all)
}

fn path(repo: &Repository, key: &str) -> String {
    repo.state(&format!("delivered/{key}.json"))
}
