//! Work that is delivered and waits for a merge. Branches never edit the backlog, so this is how it learns of them.

mod entries;
pub mod lineage;
pub mod merges;
pub mod rejections;

use futures_util::{StreamExt, TryStreamExt};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use self::entries::Likeness;
pub use self::entries::{former_key, in_backlog, locate};
use self::merges::Presence;
pub use self::merges::{TRAILER, trailers};
use crate::base::failure::Result;
use crate::rules::decisions::Source;
use crate::system::git::Git;
use crate::system::machine::Machine;
use crate::system::places::Repository;
use crate::system::remote::is_ancestor;
use crate::system::{files, store};
use crate::work::run::RunJob;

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
    /// With which the names of our branches begin.
    prefix: String,
    likeness: Likeness,
    #[serde(skip)]
    pub seen: Seen,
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

/// Every mark, by key. It starts no process, and leaves out one that cannot be read.
pub async fn marks(machine: &dyn Machine, repo: &Repository) -> Result<Vec<DeliveredBranch>> {
    read_all(machine, &repo.state("delivered")).await
}

/// Whether the repository that holds `dir` has anything in its folder of marks.
pub async fn has_marks(machine: &dyn Machine, dir: &str) -> Result<bool> {
    let Some(repo) = Repository::find(machine, dir).await? else { return Ok(false) };
    Ok(crate::system::machine::found(machine.list(&repo.state("delivered")).await)?
        .is_some_and(|names| !names.is_empty()))
}

/// What has become of each mark. With none, it starts no process.
pub async fn fates(machine: &dyn Machine, repo: &Repository) -> Result<Vec<(DeliveredBranch, BranchFate)>> {
    let (git, mut marks) = (Git::new(machine, &repo.root), marks(machine, repo).await?);
    if marks.is_empty() {
        return Ok(Vec::new());
    }
    let list = ["for-each-ref", "--format=%(refname:lstrip=2) %(objectname)", "refs/heads", "refs/remotes/origin"];
    let listed = git.run(&list).await?;
    let tips: FxHashMap<&str, &str> = listed.lines().filter_map(|line| line.split_once(' ')).collect();
    follow_renames(git, &mut marks, &tips).await?;
    let here = trunk(git, marks.iter()).await?.and_then(|name| tips.get(&*name).copied());
    let fate = async |mut mark: DeliveredBranch| {
        let tip = tips.get(&*mark.branch).copied();
        mark.seen.moved_to = tip.filter(|tip| mark.url.is_none() && *tip != mark.head).map(Into::into);
        let meant = tips.get(&*mark.into).copied().filter(|tip| Some(*tip) != here && !mark.is_kin_of(&mark.into));
        for target in here.into_iter().chain(meant) {
            match mark.presence(git, target).await? {
                Presence::Absent => {}
                Presence::Reverted => mark.seen.is_reverted = true,
                Presence::Merged(commit) if !mark.seen.is_reverted => {
                    mark.seen.is_in_head = Some(target) == here;
                    return Ok((mark, BranchFate::Merged(commit)));
                }
                Presence::Merged(_) => {}
            }
        }
        let fate = if tip.is_some() || mark.url.is_some() { mark.fate_on_record() } else { BranchFate::Dropped };
        Ok((mark, fate))
    };
    futures_util::stream::iter(marks).map(fate).buffered(8).try_collect().await
}

/// [`fates`], for whatever offers branches for a merge.
pub async fn fates_and_holds(machine: &dyn Machine, repo: &Repository) -> Result<Vec<(DeliveredBranch, BranchFate)>> {
    let mut fates = fates(machine, repo).await?;
    if fates.iter().any(|(_, fate)| *fate == BranchFate::Waiting) {
        let hold_reasons = lineage::hold_reasons(machine, repo, &fates).await?;
        for (mark, _) in fates.iter_mut().filter(|(_, fate)| *fate == BranchFate::Waiting) {
            mark.seen.held = hold_reasons.get(&mark.branch).and_then(|reason| reason.hold(true));
        }
    }
    Ok(fates)
}

/// Why a run must not go on with the item on `branch`, and what to do.
pub async fn obstacle(
    machine: &dyn Machine,
    repo: &Repository,
    fates: &[(DeliveredBranch, BranchFate)],
    [key, branch]: [&str; 2],
) -> Result<Option<String>> {
    let waiting = match fates.iter().find(|(mark, _)| mark.key == key) {
        Some((_, BranchFate::Merged(_))) => return Ok(None),
        Some((mark, BranchFate::Waiting)) => Some(mark),
        _ => None,
    };
    let name = waiting.map_or(branch, |mark| &mark.branch);
    let hold_reasons = lineage::hold_reasons(machine, repo, fates).await?;
    Ok(
        match hold_reasons
            .get(name)
            .filter(|reason| reason.stops_work())
            .and_then(|reason| reason.hold(waiting.is_some()))
        {
            Some(why) => Some(format!("{name} is held: {why}")),
            None if name != branch && waiting.is_some_and(|mark| mark.url.is_none()) => Some(format!(
                "Its work is on {name}, and a run works on {branch}. To go on: `git branch -m {name} {branch}`."
            )),
            None => None,
        },
    )
}

/// The user's branch, unless it is one of ours: a person who has checked that out is looking, and has merged nothing.
pub async fn trunk<'a>(git: Git<'_>, mut marks: impl Iterator<Item = &'a DeliveredBranch>) -> Result<Option<String>> {
    let current = git.query(&["symbolic-ref", "--quiet", "HEAD"]).await?;
    let current = current.and_then(|name| name.strip_prefix("refs/heads/").map(str::to_owned));
    Ok(current.filter(|name| !marks.any(|mark| mark.is_kin_of(name))))
}

/// Notes that the run has delivered `head`.
pub(super) async fn record(
    machine: &dyn Machine,
    repo: &Repository,
    (run, job): (&str, &RunJob),
    head: String,
    url: Option<String>,
) -> Result<()> {
    let item = &job.terms.item;
    let mut mark = DeliveredBranch {
        key: item.key.clone(),
        title: crate::base::text::one_line(&item.title),
        run: run.into(),
        branch: job.branch().into(),
        base: job.base().commit.clone(),
        into: job.terms.base.name.clone(),
        record: job.record_path(),
        content: job.terms.content_fingerprint(),
        is_entry: matches!(item.source, Source::Backlog { .. }),
        prefix: job.branch().strip_suffix(&item.key).unwrap_or_default().into(),
        likeness: Likeness::of(machine, job).await,
        head,
        url,
        ..DeliveredBranch::default()
    };
    for mut other in marks(machine, repo).await? {
        if other.title == mark.title && other.key != mark.key {
            (other.likeness.has_namesake, mark.likeness.has_namesake) = (true, true);
            other.save(machine, repo).await?;
        }
    }
    mark.save(machine, repo).await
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
        lineage::end(machine, repo, &self.key, *fate == BranchFate::Dropped).await?;
        self.remove(machine, repo).await
    }

    /// Whether `branch` is its own, or another of ours.
    pub fn is_kin_of(&self, branch: &str) -> bool {
        branch == self.branch || !self.prefix.is_empty() && branch.starts_with(&self.prefix)
    }
}

/// The item is no longer delivered: its branch is being worked on again.
pub async fn forget(machine: &dyn Machine, repo: &Repository, key: &str) -> Result<()> {
    files::remove_if_present(machine, &path(repo, key)).await
}

/// A branch that is gone may only have another name, which its reflog tells.
async fn follow_renames(git: Git<'_>, marks: &mut [DeliveredBranch], tips: &FxHashMap<&str, &str>) -> Result<()> {
    let mut missing = marks.iter_mut().filter(|it| it.url.is_none() && !tips.contains_key(&*it.branch)).peekable();
    if missing.peek().is_none() {
        return Ok(());
    }
    let log = ["log", "--no-show-signature", "-g", "--branches", "--grep-reflog=renamed", "--format=%H %gD %gs"];
    let renames = git.query(&log).await?.unwrap_or_default();
    for mark in missing {
        let from = format!(" renamed refs/heads/{} to ", mark.branch);
        for (commit, rest) in renames.lines().filter(|line| line.contains(&from)).filter_map(|it| it.split_once(' ')) {
            let name = rest.split("@{").next().unwrap_or_default().trim_start_matches("refs/heads/");
            if is_ancestor(git, &mark.head, commit).await? {
                mark.branch = name.into();
            }
        }
    }
    Ok(())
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
