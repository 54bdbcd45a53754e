//! Shipping delivered work: `ship --merged`, and what any `ship` means for the delivered branches.

use crate::base::failure::Result;
use crate::base::order::Order;
use crate::base::text::one_line;
use crate::project::backlog::BacklogDir;
use crate::rules::backlog::{Backlog, Class, Request, Shipment, UnitId};
use crate::rules::decisions::BacklogItems;
use crate::system::git::Git;
use crate::system::machine::Machine;
use crate::system::places::Repository;
use crate::work::branches::{self, BranchFate, DeliveredBranch, merges};

/// What `ship --merged` did, and how the rest of the delivered work stands.
#[derive(Default)]
pub struct Shipped {
    /// Titles, in the order in which they shipped.
    pub shipped: Vec<String>,
    pub became_ready: Vec<String>,
    /// Branches that wait for a merge.
    pub waiting: Vec<String>,
    pub held: Vec<DeliveredBranch>,
    /// Titles of which only some commits are merged.
    pub partly_merged: Vec<String>,
    /// Merged into a branch that is not checked out.
    pub elsewhere: Vec<DeliveredBranch>,
    /// Titles of merged work that match no entry.
    pub unmatched: Vec<String>,
    /// Those that shipped, as the backlog had them before.
    units: Vec<UnitId>,
}

/// Ships each entry whose work the checkout now holds.
pub async fn merged(machine: &dyn Machine, folder: &BacklogDir, dry_run: bool) -> Result<Shipped> {
    merged_into(machine, &Repository::require(machine, &folder.root).await?, folder, dry_run).await
}

/// The same for the checkout `repository`, which need not be the one that holds the backlog.
pub async fn merged_into(
    machine: &dyn Machine,
    repository: &Repository,
    folder: &BacklogDir,
    dry_run: bool,
) -> Result<Shipped> {
    let fates = branches::fates_and_holds(machine, repository).await?;
    let backlog = folder.load_all(machine).await?;
    let has_shipped = backlog.shipped_titles();
    let git = Git::new(machine, &repository.root);
    let deliveries = fates.iter().map(|(delivered, _)| delivered);
    let mut result = Shipped::default();
    if git.head_commit().await?.is_some() && branches::trunk(git, deliveries).await?.is_some() {
        result = entries(git, folder, &fates, dry_run).await?;
    }
    if !dry_run {
        for (delivered, fate) in fates.iter().filter(|(delivered, _)| delivered.seen.is_in_head) {
            delivered.retire(machine, repository, fate).await?;
        }
        keep_undelivered(&mut result.became_ready, &folder.load(machine).await?, &fates);
    }
    let located = branches::locate(&backlog, &fates);
    for (delivered, fate) in &fates {
        let unit = located.iter().find(|(_, own, _)| own.key == delivered.key).map(|(id, ..)| *id);
        let is_recorded = unit.map_or_else(|| has_shipped(&delivered.title), |id| result.units.contains(&id));
        result
            .partly_merged
            .extend((delivered.seen.is_partly_merged && *fate == BranchFate::Waiting).then(|| delivered.title.clone()));
        match fate {
            BranchFate::Waiting if delivered.seen.held.is_some() => result.held.push(delivered.clone()),
            BranchFate::Waiting => result.waiting.push(delivered.branch.clone()),
            BranchFate::Merged(_) if unit.is_some() && !delivered.seen.is_in_head => {
                result.elsewhere.push(delivered.clone())
            }
            BranchFate::Merged(_) if delivered.is_entry && delivered.seen.is_in_head && !is_recorded => {
                result.unmatched.push(delivered.title.clone())
            }
            _ => {}
        }
    }
    Ok(result)
}

/// The backlog's part of [`merged`], in any worktree. The deliveries stay as they are.
pub async fn entries(
    git: Git<'_>,
    folder: &BacklogDir,
    fates: &[(DeliveredBranch, BranchFate)],
    dry_run: bool,
) -> Result<Shipped> {
    let machine = git.machine;
    let backlog = folder.load_all(machine).await?;
    let mut merged = merged_units(git, &backlog, backlog.shipped_titles(), fates).await?;
    // Blockers and earlier slices go first, so that the history reads in order.
    merged.order_by_key(|(id, _)| std::cmp::Reverse(backlog.chain(*id)));

    let mut result = Shipped::default();
    for (id, commit) in merged {
        if !dry_run {
            // Its place names it exactly, and has moved with each edit before this one.
            let now = folder.load(machine).await?;
            let Some(id) = counterpart(&backlog, id, &now) else { continue };
            let title = format!("{}:{}", now.entry(id).kind.index().file(), now.line(id));
            let shipment = Shipment { title, note: String::new(), commit: Some(commit) };
            result.became_ready.extend(folder.edit(machine, &Request::Ship(shipment)).await?.became_ready);
        }
        result.shipped.push(one_line(backlog.name(id)));
        result.units.push(id);
    }
    Ok(result)
}

/// The deliveries as they stand before an entry is shipped by name.
pub struct Deliveries {
    repository: Repository,
    backlog: Backlog,
    fates: Vec<(DeliveredBranch, BranchFate)>,
}

impl Deliveries {
    /// `None` if nothing is delivered.
    pub async fn read(machine: &dyn Machine, folder: &BacklogDir) -> Result<Option<Self>> {
        if !branches::has_deliveries(machine, &folder.root).await? {
            return Ok(None);
        }
        let repository = Repository::require(machine, &folder.root).await?;
        let fates = branches::fates(machine, &repository).await?;
        Ok(Some(Self { backlog: folder.load(machine).await?, repository, fates }))
    }

    /// Retires the delivered branches of what has shipped, or a later entry of the same title would count as delivered.
    pub async fn settle(&self, machine: &dyn Machine, folder: &BacklogDir, freed: &mut Vec<String>) -> Result<()> {
        let now = folder.load(machine).await?;
        for (id, delivered, fate) in branches::locate(&self.backlog, &self.fates) {
            if counterpart(&self.backlog, id, &now).is_none() {
                delivered.retire(machine, &self.repository, fate).await?;
            }
        }
        keep_undelivered(freed, &now, &self.fates);
        Ok(())
    }
}

/// By what we delivered, and by trailers alone for work that another clone delivered.
async fn merged_units(
    git: Git<'_>,
    backlog: &Backlog,
    has_shipped: impl Fn(&str) -> bool,
    fates: &[(DeliveredBranch, BranchFate)],
) -> Result<Vec<(UnitId, String)>> {
    let located = branches::locate(backlog, fates);
    let mut merged = Vec::new();
    let trailers = branches::trailers(git, "HEAD").await?;
    for id in backlog.ids() {
        // A title that has shipped before may be new work under an old name, and the merge the old work's.
        let title = one_line(backlog.name(id));
        match located.iter().find(|(own, ..)| *own == id) {
            Some((_, delivered, BranchFate::Merged(commit))) if delivered.seen.is_in_head => {
                if delivered.has_words_of(backlog, id) || !has_shipped(&title) {
                    merged.push((id, commit.clone()));
                }
            }
            Some(_) => {}
            None => {
                if let Some((_, commit)) = trailers.iter().find(|(own, _)| *own == title)
                    && !has_shipped(&title)
                    && namesakes(backlog, backlog.name(id)).len() == 1
                    && merges::has_arrived(git, BacklogItems::new(backlog, "").key(id), &title, commit).await?
                {
                    merged.push((id, commit.clone()));
                }
            }
        }
    }
    Ok(merged)
}

/// The same unit after other units have shipped. Its key may have changed, if one of those was its namesake.
fn counterpart(before: &Backlog, id: UnitId, now: &Backlog) -> Option<UnitId> {
    let were = namesakes(before, before.name(id));
    let are = namesakes(now, before.name(id));
    match were.iter().position(|own| *own == id) {
        Some(at) if were.len() == are.len() => Some(are[at]),
        _ => are.into_iter().find(|other| now.own_text(*other) == before.own_text(id)),
    }
}

fn namesakes(backlog: &Backlog, name: &str) -> Vec<UnitId> {
    backlog.ids().filter(|id| backlog.name(*id) == name).collect()
}

/// Of the titles that became ready, those that still are and have yet to be built.
pub fn keep_undelivered(freed: &mut Vec<String>, backlog: &Backlog, fates: &[(DeliveredBranch, BranchFate)]) {
    let located = branches::locate(backlog, fates);
    let is_delivered = |id: UnitId| located.iter().any(|(own, _, fate)| *own == id && **fate != BranchFate::Dropped);
    let ready: Vec<UnitId> = backlog.in_class(Class::Ready).filter(|id| !is_delivered(*id)).collect();
    freed.retain(|title| ready.iter().any(|id| backlog.units[*id].title == *title));
}
