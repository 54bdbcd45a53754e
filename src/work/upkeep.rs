//! Pruning a repository's old runs, and unused package caches. Nothing goes that a person could still act on.

use std::collections::HashSet;

use jiff::SignedDuration;

use crate::base::failure::Result;
use crate::engine::sandbox::old_caches;
use crate::engine::workflow::{Folder, Kind, Listing, State, screenshots, transcripts};
use crate::system::machine::{FileKind, Machine, found};
use crate::system::places::Repository;
use crate::system::{files, store};
use crate::work::branches::{self, BranchFate, DeliveredBranch, lineage};
use crate::work::run::RunSummary;

/// As long as the audit's own files, since a journal is the audit of our agents.
const KEPT: SignedDuration = SignedDuration::from_hours(90 * 24);
/// Transcripts and screenshots are large. They stay this long after a run's end, and while its item waits for a person.
pub const TRANSCRIPT_DAYS: i64 = 30;

/// Removes the folders of finished reviews, runs and nights older than 90 days. Branches, worktrees and patches stay.
pub async fn prune(machine: &dyn Machine, repository: &Repository) -> Result<()> {
    let runs = Listing::of(machine, repository).await?.read(machine).await;
    let mut kept = HashSet::new();
    for (folder, state) in &runs {
        if state.updated + KEPT > machine.now() || is_open(machine, folder, state).await {
            kept.insert(folder.id.clone());
        }
    }
    // A ticket or a spec is never shipped, so its merge ends its delivery.
    let may_end = |delivery: &DeliveredBranch| !delivery.is_entry && !kept.contains(&delivery.run);
    if branches::deliveries(machine, repository).await?.iter().any(may_end) {
        for (delivery, fate) in branches::fates(machine, repository).await? {
            if may_end(&delivery) && matches!(fate, BranchFate::Merged(_)) {
                delivery.retire(machine, repository, &fate).await?;
            }
        }
    }
    let delivered: Vec<String> =
        branches::deliveries(machine, repository).await?.into_iter().map(|delivery| delivery.run).collect();
    for (folder, state) in runs.iter().filter(|(folder, _)| !delivered.contains(&folder.id)) {
        prune_transcripts(machine, folder, state).await?;
    }
    kept.extend(delivered);
    // A night's report reads its runs, and says in what order to merge them.
    let nights: Vec<String> = runs
        .iter()
        .filter(|(folder, _)| kept.contains(&folder.id))
        .filter_map(|(_, state)| state.parent.clone())
        .collect();
    kept.extend(nights);
    for (folder, state) in &runs {
        if !kept.contains(&folder.id) && state.parent.as_ref().is_none_or(|night| !kept.contains(night)) {
            if let Ok(Some(summary)) = RunSummary::load(machine, folder).await {
                summary.forget_latest(machine, repository).await?;
            }
            folder.forget_end(machine).await?;
            // Without this file it is no run, so a removal that is cut short leaves nothing half readable.
            store::remove(machine, &folder.path("state.json")).await?;
            clear(machine, &folder.dir).await?;
        }
    }
    let branches = async || {
        let mut names: Vec<String> =
            branches::fates(machine, repository).await?.into_iter().map(|it| it.0.branch).collect();
        for (folder, _) in runs.iter().filter(|(_, state)| state.kind == Kind::Run) {
            names.extend(RunSummary::load(machine, folder).await.ok().flatten().map(|summary| summary.branch));
        }
        Ok(names)
    };
    lineage::prune(machine, repository, &kept, branches).await?;
    old_caches::prune(machine).await
}

async fn prune_transcripts(machine: &dyn Machine, folder: &Folder, state: &State) -> Result<()> {
    let is_old = state.updated + SignedDuration::from_hours(24 * TRANSCRIPT_DAYS) <= machine.now();
    if is_old
        && files::exists(machine, &folder.path(transcripts::FOLDER)).await?
        && !is_open(machine, folder, state).await
    {
        files::remove_tree(machine, &folder.path(screenshots::FOLDER)).await?;
        files::remove_tree(machine, &folder.path(transcripts::FOLDER)).await?;
    }
    Ok(())
}

/// Whether it is unfinished, or has a decision waiting.
async fn is_open(machine: &dyn Machine, folder: &Folder, state: &State) -> bool {
    let has_decision = |summary: Option<RunSummary>| summary.is_some_and(|summary| summary.waiting().next().is_some());
    match state.kind {
        _ if state.ended.as_ref().is_none_or(|ended| ended.resumable) => true,
        Kind::Run | Kind::Revise => RunSummary::load(machine, folder).await.map_or(true, has_decision),
        Kind::Review | Kind::Night => false,
    }
}

async fn clear(machine: &dyn Machine, dir: &str) -> Result<()> {
    for entry in found(machine.list(dir).await)?.unwrap_or_default() {
        let path = format!("{dir}/{}", entry.name);
        match entry.kind {
            FileKind::Dir => Box::pin(clear(machine, &path)).await?,
            _ if entry.name.ends_with(".patch") => {}
            _ => files::remove_if_present(machine, &path).await?,
        }
    }
    // It fails while a patch is in it.
    let _ = machine.remove(dir).await;
    Ok(())
}
