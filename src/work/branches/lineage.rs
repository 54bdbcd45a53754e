//! Every head that an item has had until it ships. It outlives the delivery, and so tells what other branches stand on.

use std::collections::HashSet;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::{BranchFate, DeliveredBranch, read_all};
use crate::base::failure::Result;
use crate::system::git::{Git, RefName};
use crate::system::machine::Machine;
use crate::system::places::Repository;
use crate::system::store;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Lineage {
    pub key: String,
    pub title: String,
    run: String,
    branch: String,
    into: String,
    is_pull: bool,
    /// Of the work that was delivered last, through its restacks and reworks. Empty once that has shipped.
    heads: Vec<String>,
    /// Of work that other work has taken the place of.
    replaced: Vec<String>,
}

/// Why a branch must be neither merged nor built on: it would bring in work that is not to be merged.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct HoldReason {
    /// Of the item whose work that is, or the name of the base that was rewritten.
    title: String,
    loss: Loss,
    /// The branch that holds it, which may be origin's.
    holder: String,
    is_pull: bool,
    /// The branch does not need that work: it is on top of it only because the two conflicted.
    only_follows: bool,
}

/// From the least grave.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Loss {
    Reworked,
    BaseRewritten,
    Replaced,
    Dropped,
}

/// By the name of the branch.
pub type HoldReasons = FxHashMap<String, HoldReason>;

pub async fn all(machine: &dyn Machine, repo: &Repository) -> Result<Vec<Lineage>> {
    read_all(machine, &repo.state("lineage")).await
}

/// The other items' heads that the delivery's branch holds and `onto` lacks.
pub async fn beneath<'a>(
    git: Git<'_>,
    lineages: &'a [Lineage],
    delivered: &DeliveredBranch,
    onto: &str,
) -> Result<Vec<(&'a Lineage, Vec<&'a str>)>> {
    let commits = git.commits_beyond(&[delivered.tip()], &[onto]).await?;
    let commits: FxHashSet<&str> = commits.iter().map(|commit| commit.as_str()).collect();
    let held = |other: &'a Lineage| {
        let heads = other.heads.iter().chain(&other.replaced).map(String::as_str);
        (other, heads.filter(|head| commits.contains(head)).collect::<Vec<_>>())
    };
    Ok(lineages.iter().filter(|other| other.key != delivered.key).map(held).filter(|it| !it.1.is_empty()).collect())
}

/// While nothing is dropped, replaced or being reworked, it starts no process.
pub async fn hold_reasons(
    machine: &dyn Machine,
    repo: &Repository,
    fates: &[(DeliveredBranch, BranchFate)],
) -> Result<HoldReasons> {
    let git = Git::new(machine, &repo.root);
    let mut hold_reasons = hold_reasons_of(git, &all(machine, repo).await?, fates).await?;
    for delivered in on_rewritten_bases(git, fates).await? {
        if hold_reasons.get(&delivered.branch).is_none_or(|known| known.loss < Loss::BaseRewritten) {
            let reason = HoldReason {
                title: delivered.into.clone(),
                loss: Loss::BaseRewritten,
                holder: delivered.branch.clone(),
                is_pull: delivered.url.is_some(),
                only_follows: false,
            };
            hold_reasons.insert(delivered.branch.clone(), reason);
        }
    }
    Ok(hold_reasons)
}

/// The waiting branches that hold a commit which their base has lost, be it through the work that they are built on.
pub async fn on_rewritten_bases<'a>(
    git: Git<'_>,
    fates: &'a [(DeliveredBranch, BranchFate)],
) -> Result<Vec<&'a DeliveredBranch>> {
    let waiting = || fates.iter().filter(|(_, fate)| *fate == BranchFate::Waiting).map(|(delivered, _)| delivered);
    let mut found = Vec::new();
    for delivered in waiting() {
        let mut holds_one = delivered.seen.is_base_rewritten;
        let others = waiting().filter(|other| other.seen.is_base_rewritten && other.into == delivered.into);
        for lost in others.filter_map(|other| other.ground.as_ref()) {
            holds_one = holds_one || git.is_ancestor(lost, delivered.tip()).await?;
        }
        found.extend(holds_one.then_some(delivered));
    }
    Ok(found)
}

/// Forgets each line whose run is not among `runs`, unless it holds one of `branches`.
pub async fn prune(
    machine: &dyn Machine,
    repo: &Repository,
    runs: &HashSet<String>,
    branches: impl AsyncFn() -> Result<Vec<String>>,
) -> Result<()> {
    let mut old = all(machine, repo).await?;
    old.retain(|lineage| !runs.contains(&lineage.run));
    let branches = if old.is_empty() { Vec::new() } else { branches().await? };
    for lineage in &old {
        let hold_reasons = hold_reasons_of(Git::new(machine, &repo.root), std::slice::from_ref(lineage), &[]).await?;
        if !branches.iter().any(|branch| hold_reasons.contains_key(branch)) {
            store::remove(machine, &path(repo, &lineage.key)).await?;
        }
    }
    Ok(())
}

async fn hold_reasons_of(
    git: Git<'_>,
    lineages: &[Lineage],
    fates: &[(DeliveredBranch, BranchFate)],
) -> Result<HoldReasons> {
    let mut hold_reasons = HoldReasons::default();
    for lineage in lineages {
        let fate = fates.iter().find(|(delivered, _)| delivered.key == lineage.key).map(|(_, fate)| fate);
        let lost = lineage.heads.iter().filter(|_| fate.is_none_or(|fate| *fate == BranchFate::Dropped));
        let replaced = lineage.replaced.iter().map(|head| (head, Loss::Replaced));
        for (head, loss) in replaced.chain(lost.map(|head| (head, Loss::Dropped))) {
            let mut holders = git.branches_holding(head).await?;
            holders.retain(|holder| lineage.is_pull || holder.as_branch().is_some());
            let is_held_by = |name: &str| holders.iter().any(|holder| holder.short() == name);
            if is_held_by(&lineage.into) {
                continue;
            }
            let is_reworked = loss == Loss::Dropped && fate.is_none() && is_held_by(&lineage.branch);
            let loss = if is_reworked { Loss::Reworked } else { loss };
            let is_pull = lineage.is_pull;
            for holder in holders.iter().map(RefName::short) {
                let name = holder.strip_prefix("origin/").unwrap_or(holder);
                let is_known = hold_reasons.get(name).is_some_and(|known| known.loss >= loss);
                if name != lineage.branch && !is_known {
                    let only_follows =
                        fates.iter().any(|(own, _)| own.branch == name && own.follows.contains(&lineage.key));
                    let title = lineage.title.clone();
                    let reason = HoldReason { title, loss, holder: holder.into(), is_pull, only_follows };
                    hold_reasons.insert(name.into(), reason);
                }
            }
        }
    }
    Ok(hold_reasons)
}

impl Lineage {
    pub fn has_shipped(&self) -> bool {
        self.heads.is_empty()
    }
}

impl HoldReason {
    /// Work may go on beside a rework of what it needs.
    pub fn stops_work(&self) -> bool {
        self.loss != Loss::Reworked
    }

    /// Why the branch is held, and what to do.
    pub fn hold(&self, is_delivered: bool) -> Option<String> {
        let Self { title, holder, .. } = self;
        let (cause, first) = match self.loss {
            Loss::Reworked => {
                return is_delivered.then(|| format!("it is built on {title}, which is being worked on again"));
            }
            Loss::BaseRewritten => {
                let remedy = if self.is_pull { "Rebase its pull request" } else { "Run `thirdshift night --restack`" };
                return is_delivered.then(|| {
                    format!("{title} was rewritten, and a merge would bring back what was taken out. {remedy}.")
                });
            }
            _ if self.only_follows && is_delivered => {
                return Some(format!(
                    "it was put on top of {title}, which is no longer to be merged. Run `thirdshift night --restack`."
                ));
            }
            Loss::Replaced => (format!("an earlier {title}, which was replaced"), String::new()),
            Loss::Dropped => (format!("{title}, which was dropped"), format!("have {title} built again, then ")),
        };
        let remedy = match (self.is_pull, is_delivered) {
            (true, _) => format!("close any pull request and delete {holder}, here and on origin."),
            (false, true) => format!("delete {holder}. To keep it, {first}run `thirdshift night --restack`."),
            (false, false) => format!("delete {holder}."),
        };
        Some(format!("it is built on {cause}. To have it built anew, {remedy}"))
    }
}

/// Another run's work continues the line only if it holds one of its heads.
pub(super) async fn extend(machine: &dyn Machine, repo: &Repository, delivered: &DeliveredBranch) -> Result<()> {
    let Lineage { run, mut heads, mut replaced, .. } = load(machine, repo, &delivered.key).await;
    let mut is_continued = run == delivered.run;
    for head in heads.iter().rev() {
        is_continued = is_continued || Git::new(machine, &repo.root).is_ancestor(head, &delivered.head).await?;
    }
    if !is_continued {
        replaced.append(&mut heads);
    }
    for head in [&delivered.head, delivered.tip()] {
        if !heads.iter().any(|known| known == head) {
            heads.push(head.into());
        }
    }
    replaced.retain(|head| !heads.contains(head));
    let DeliveredBranch { key, title, run, branch, into, url, .. } = delivered.clone();
    let lineage = Lineage { key, title, run, branch, into, is_pull: url.is_some(), heads, replaced };
    store::write(machine, &path(repo, &delivered.key), &lineage).await
}

/// The item has shipped. What was rejected on the way stays known.
pub(super) async fn end(machine: &dyn Machine, repo: &Repository, key: &str, was_dropped: bool) -> Result<()> {
    let mut lineage = load(machine, repo, key).await;
    let heads = std::mem::take(&mut lineage.heads);
    if was_dropped {
        lineage.replaced.extend(heads);
    }
    if lineage.replaced.is_empty() {
        return store::remove(machine, &path(repo, key)).await;
    }
    store::write(machine, &path(repo, key), &lineage).await
}

async fn load(machine: &dyn Machine, repo: &Repository, key: &str) -> Lineage {
    store::read(machine, &path(repo, key)).await.ok().flatten().unwrap_or_default()
}

fn path(repo: &Repository, key: &str) -> String {
    repo.state(&format!("lineage/{key}.json"))
}
