//! What has become of each delivered branch, as git shows it now.

use futures_util::{StreamExt, TryStreamExt};
use rustc_hash::FxHashMap;

use super::merges::Presence;
use super::{BranchFate, DeliveredBranch, deliveries, lineage};
use crate::base::failure::Result;
use crate::system::git::{CommitId, Git};
use crate::system::machine::Machine;
use crate::system::places::Repository;

/// What stands for the user's branch while they are on none.
const DETACHED: &str = "HEAD";
const AT_ONCE: usize = 8;

/// By the names that people use: `main`, `origin/main`.
type Tips = FxHashMap<String, CommitId>;

/// With nothing delivered, it starts no process.
pub async fn fates(machine: &dyn Machine, repo: &Repository) -> Result<Vec<(DeliveredBranch, BranchFate)>> {
    let mut deliveries = deliveries(machine, repo).await?;
    if deliveries.is_empty() {
        return Ok(Vec::new());
    }
    let git = Git::new(machine, &repo.root);
    let tips: Tips = git.branch_tips().await?.into_iter().map(|(name, tip)| (name.short().into(), tip)).collect();
    follow_renames(git, &mut deliveries, &tips).await?;
    let here = match trunk(git, deliveries.iter()).await? {
        Some(name) if name == DETACHED => git.head_commit().await?,
        Some(name) => tips.get(&name).cloned(),
        None => None,
    };
    let with_fate = async |mut delivered: DeliveredBranch| {
        let fate = delivered.look(git, &tips, here.as_ref()).await?;
        Ok((delivered, fate))
    };
    futures_util::stream::iter(deliveries).map(with_fate).buffered(AT_ONCE).try_collect().await
}

/// [`fates`], for whatever offers branches for a merge.
pub async fn fates_and_holds(machine: &dyn Machine, repo: &Repository) -> Result<Vec<(DeliveredBranch, BranchFate)>> {
    let mut fates = fates(machine, repo).await?;
    if fates.iter().any(|(_, fate)| *fate == BranchFate::Waiting) {
        let hold_reasons = lineage::hold_reasons(machine, repo, &fates).await?;
        for (delivered, _) in fates.iter_mut().filter(|(_, fate)| *fate == BranchFate::Waiting) {
            delivered.seen.held = hold_reasons.get(&delivered.branch).and_then(|reason| reason.hold(true));
        }
    }
    Ok(fates)
}

/// Why a run must not go on with the item `key` on `branch`, and what to do.
pub async fn obstacle(
    machine: &dyn Machine,
    repo: &Repository,
    fates: &[(DeliveredBranch, BranchFate)],
    key: &str,
    branch: &str,
) -> Result<Option<String>> {
    let waiting = match fates.iter().find(|(delivered, _)| delivered.key == key) {
        Some((_, BranchFate::Merged(_))) => return Ok(None),
        Some((delivered, BranchFate::Waiting)) => Some(delivered),
        _ => None,
    };
    let name = waiting.map_or(branch, |delivered| &delivered.branch);
    let hold_reasons = lineage::hold_reasons(machine, repo, fates).await?;
    let reason = hold_reasons.get(name).filter(|reason| reason.stops_work());
    if let Some(why) = reason.and_then(|reason| reason.hold(waiting.is_some())) {
        return Ok(Some(format!("{name} is held: {why}")));
    }
    let is_renamed = name != branch && waiting.is_some_and(|delivered| delivered.url.is_none());
    Ok(is_renamed.then(|| {
        format!("Its work is on {name}, and a run works on {branch}. To go on: `git branch -m {name} {branch}`.")
    }))
}

/// The branch that the user merges into, or `HEAD` if they are on none. `None` if they have checked out our work:
/// then they are looking, and have merged nothing.
pub async fn trunk<'a>(git: Git<'_>, deliveries: impl Iterator<Item = &'a DeliveredBranch>) -> Result<Option<String>> {
    let deliveries: Vec<&DeliveredBranch> = deliveries.collect();
    let is_ours = |name: &str| deliveries.iter().any(|delivered| delivered.is_kin_of(name));
    if let Some(name) = git.current_branch().await? {
        return Ok((!is_ours(&name)).then_some(name));
    }
    // A fast-forward leaves a detached HEAD where a look at the branch does. Only the way there differs.
    let start = git.last_checkout().await?;
    let start = start.as_deref().unwrap_or(DETACHED);
    let holders = git.branches_holding(start).await?;
    let only_ours_hold_it =
        !holders.is_empty() && holders.iter().all(|holder| is_ours(holder.short().trim_start_matches("origin/")));
    let is_a_ground = deliveries.iter().any(|delivered| delivered.ground.as_deref() == Some(start));
    Ok((is_a_ground || !only_ours_hold_it).then(|| DETACHED.into()))
}

/// Whether work for the base `into` goes into the user's [`trunk`]. Work whose base was no branch of theirs, or is
/// gone, follows them.
pub async fn is_for_trunk(
    git: Git<'_>,
    trunk: &str,
    into: &str,
    fates: &[(DeliveredBranch, BranchFate)],
) -> Result<bool> {
    let is_ours = fates.iter().any(|(delivered, _)| delivered.is_kin_of(into));
    Ok(local_name(into) == trunk || is_ours || git.find_branch(local_name(into)).await?.is_none())
}

/// `main` for `origin/main`.
pub fn local_name(base: &str) -> &str {
    base.strip_prefix("origin/").unwrap_or(base)
}

impl DeliveredBranch {
    /// Fills in [`Self::seen`]. `here` is the tip of the user's [`trunk`].
    async fn look(&mut self, git: Git<'_>, tips: &Tips, here: Option<&CommitId>) -> Result<BranchFate> {
        let tip = tips.get(&self.branch);
        // A kill came between the move and its note. Without this, our commits would pass for a person's.
        if let Some(moved) = self.restacking.take_if(|moving| tip.is_some_and(|tip| *tip == moving.head)) {
            self.head = moved.head;
            self.base = moved.base;
        }
        let moved_to = tip.filter(|tip| self.url.is_none() && **tip != self.head);
        self.seen.moved_to = moved_to.cloned().map(String::from);
        let meant = tips.get(&self.into).filter(|_| !self.is_kin_of(&self.into));
        for target in here.into_iter().chain(meant.filter(|meant| Some(*meant) != here)) {
            match self.presence(git, target).await? {
                Presence::Merged(commit) if !self.seen.is_reverted => {
                    self.seen.is_in_head = Some(target) == here;
                    return Ok(BranchFate::Merged(commit));
                }
                Presence::Reverted => self.seen.is_reverted = true,
                Presence::Partial => self.seen.is_partly_merged = true,
                Presence::Merged(_) | Presence::Absent => {}
            }
        }
        if tip.is_none() && self.url.is_none() {
            return Ok(BranchFate::Dropped);
        }
        // Version 0.1.0 noted no ground. A base on which `into` has stood is one.
        if self.ground.is_none()
            && meant.is_some_and(|meant| *meant != self.base)
            && git.former_tips(&self.into).await?.iter().any(|former| *former == self.base)
        {
            self.ground = Some(self.base.clone());
        }
        if let (Some(ground), Some(meant)) = (&self.ground, meant)
            && meant != ground
        {
            // A person may have rebased it since.
            self.seen.is_base_rewritten =
                !git.is_ancestor(ground, meant).await? && git.is_ancestor(ground, self.tip()).await?;
        }
        Ok(self.fate_on_record())
    }
}

/// A branch that is gone may only have another name, which its reflog tells.
async fn follow_renames(git: Git<'_>, deliveries: &mut [DeliveredBranch], tips: &Tips) -> Result<()> {
    let is_missing = |delivered: &DeliveredBranch| delivered.url.is_none() && !tips.contains_key(&delivered.branch);
    if !deliveries.iter().any(is_missing) {
        return Ok(());
    }
    let renames = git.renamed_branches().await?;
    for delivered in deliveries.iter_mut().filter(|delivered| is_missing(delivered)) {
        let former = delivered.branch.clone();
        for rename in renames.iter().filter(|rename| rename.from == former) {
            if git.is_ancestor(&delivered.head, &rename.tip).await? {
                delivered.branch.clone_from(&rename.to);
            }
        }
    }
    Ok(())
}
