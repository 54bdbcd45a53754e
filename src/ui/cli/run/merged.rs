//! Shipping delivered work: `ship --merged`, and what any `ship` means for the marks.

use serde_json::json;

use crate::base::failure::{Exit, Result};
use crate::base::text::one_line;
use crate::project::backlog::BacklogDir;
use crate::rules::backlog::{Backlog, Class, Request, Shipment, UnitId};
use crate::system::context::Context;
use crate::system::git::Git;
use crate::system::machine::Machine;
use crate::system::places::Repository;
use crate::work::branches::{self, BranchFate, DeliveredBranch, merges};

/// Ships each entry whose work the checkout now holds.
pub async fn ship(context: &Context, folder: &BacklogDir, dry_run: bool, as_json: bool) -> Result<Exit> {
    let machine = &*context.machine;
    let repository = Repository::require(machine, &folder.root).await?;
    let fates = branches::fates_and_holds(machine, &repository).await?;
    let backlog = folder.load_all(machine).await?;
    let has_shipped = backlog.shipped_titles();
    let mut merged = merged_units(Git::new(machine, &repository.root), &backlog, &has_shipped, &fates).await?;
    // Blockers and earlier slices go first, so that the history reads in order.
    merged.sort_by_key(|(id, _)| std::cmp::Reverse(backlog.chain(*id)));

    let (mut shipped, mut freed) = (Vec::new(), Vec::new());
    for (id, commit) in merged.iter().cloned() {
        if !dry_run {
            // Its place names it exactly, and has moved with each edit before this one.
            let now = folder.load(machine).await?;
            let Some(id) = counterpart(&backlog, id, &now) else { continue };
            let title = format!("{}:{}", now.entry(id).kind.index().file(), now.line(id));
            let shipment = Shipment { title, note: String::new(), commit: Some(commit) };
            freed.extend(folder.edit(machine, &Request::Ship(shipment)).await?.became_ready);
        }
        shipped.push(one_line(backlog.name(id)));
    }
    if !dry_run {
        for (mark, fate) in fates.iter().filter(|(mark, _)| mark.seen.is_in_head) {
            mark.retire(machine, &repository, fate).await?;
        }
        keep_undelivered(&mut freed, &folder.load(machine).await?, &fates);
    }
    let located = branches::locate(&backlog, &fates);
    let (mut waiting, mut held, mut elsewhere, mut unmatched) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for (mark, fate) in &fates {
        let unit = located.iter().find(|(_, own, _)| own.key == mark.key).map(|(id, ..)| *id);
        let is_recorded = unit.map_or_else(|| has_shipped(&mark.title), |id| merged.iter().any(|it| it.0 == id));
        match fate {
            BranchFate::Waiting if mark.seen.held.is_some() => held.push(mark),
            BranchFate::Waiting => waiting.push(mark.branch.as_str()),
            BranchFate::Merged(_) if unit.is_some() && !mark.seen.is_in_head => elsewhere.push(mark),
            BranchFate::Merged(_) if mark.is_entry && mark.seen.is_in_head && !is_recorded => {
                unmatched.push(mark.title.as_str())
            }
            _ => {}
        }
    }
    if as_json {
        let elsewhere: Vec<&str> = elsewhere.iter().map(|mark| &*mark.title).collect();
        let held: Vec<&str> = held.iter().map(|mark| &*mark.branch).collect();
        context.print_json(&json!({
            "shipped": shipped, "becameReady": freed, "waiting": waiting, "elsewhere": elsewhere,
            "held": held, "unmatched": unmatched, "dryRun": dry_run,
        }));
        return Ok(Exit::Done);
    }
    let verb = if dry_run { "Would ship" } else { "Shipped" };
    let mut lines: Vec<String> = shipped.iter().map(|title| format!("{verb} \"{title}\".")).collect();
    lines.extend(shipped.is_empty().then(|| "No open entry has been merged into this branch.".into()));
    lines.extend(elsewhere.iter().map(|DeliveredBranch { title, into, .. }| {
        format!("\"{title}\" is merged into {into}. Switch to that or pull it, then ship.")
    }));
    lines.extend(unmatched.iter().map(|title| {
        format!("\"{title}\" is merged, but matches no entry. If you rewrote it, use `thirdshift ship TITLE`.")
    }));
    lines.extend((!freed.is_empty()).then(|| format!("Now ready: {}.", freed.join("; "))));
    lines.extend((!waiting.is_empty()).then(|| format!("Waiting for a merge: {}.", waiting.join(", "))));
    lines.extend(held.iter().filter_map(|mark| Some(format!("{} is held: {}", mark.branch, mark.seen.held.as_ref()?))));
    context.console.out(&(lines.join("\n") + "\n"));
    Ok(Exit::Done)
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
        if !branches::has_marks(machine, &folder.root).await? {
            return Ok(None);
        }
        let repository = Repository::require(machine, &folder.root).await?;
        let fates = branches::fates(machine, &repository).await?;
        Ok(Some(Self { backlog: folder.load(machine).await?, repository, fates }))
    }

    /// Retires the marks of what has shipped, or a later entry of the same title would count as delivered.
    pub async fn settle(&self, machine: &dyn Machine, folder: &BacklogDir, freed: &mut Vec<String>) -> Result<()> {
        let now = folder.load(machine).await?;
        for (id, mark, fate) in branches::locate(&self.backlog, &self.fates) {
            if counterpart(&self.backlog, id, &now).is_none() {
                mark.retire(machine, &self.repository, fate).await?;
            }
        }
        keep_undelivered(freed, &now, &self.fates);
        Ok(())
    }
}

/// By our marks, and by trailers alone for work that another clone delivered.
async fn merged_units(
    git: Git<'_>,
    backlog: &Backlog,
    has_shipped: impl Fn(&str) -> bool,
    fates: &[(DeliveredBranch, BranchFate)],
) -> Result<Vec<(UnitId, String)>> {
    let (located, mut merged) = (branches::locate(backlog, fates), Vec::new());
    if branches::trunk(git, fates.iter().map(|(mark, _)| mark)).await?.is_none() {
        return Ok(merged);
    }
    let trailers = branches::trailers(git, "HEAD").await?;
    for id in backlog.ids() {
        // A title that has shipped before may be new work under an old name, and the merge the old work's.
        let title = one_line(backlog.name(id));
        match located.iter().find(|(own, ..)| *own == id) {
            Some((_, mark, BranchFate::Merged(commit))) if mark.seen.is_in_head => {
                if mark.has_words_of(backlog, id) || !has_shipped(&title) {
                    merged.push((id, commit.clone()));
                }
            }
            Some(_) => {}
            None => {
                if let Some((_, commit)) = trailers.iter().find(|(own, _)| *own == title)
                    && !has_shipped(&title)
                    && namesakes(backlog, backlog.name(id)).len() == 1
                    && !merges::is_reverted(git, [&format!("{commit}^"), commit, "HEAD"], None).await?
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
    let (were, are) = (namesakes(before, before.name(id)), namesakes(now, before.name(id)));
    match were.iter().position(|own| *own == id) {
        Some(at) if were.len() == are.len() => Some(are[at]),
        _ => are.into_iter().find(|other| now.own_text(*other) == before.own_text(id)),
    }
}

fn namesakes(backlog: &Backlog, name: &str) -> Vec<UnitId> {
    backlog.ids().filter(|id| backlog.name(*id) == name).collect()
}

/// Of the titles that became ready, those that still are and have yet to be built.
fn keep_undelivered(freed: &mut Vec<String>, backlog: &Backlog, fates: &[(DeliveredBranch, BranchFate)]) {
    let located = branches::locate(backlog, fates);
    let is_delivered = |id: UnitId| located.iter().any(|(own, _, fate)| *own == id && **fate != BranchFate::Dropped);
    let ready: Vec<UnitId> = backlog.in_class(Class::Ready).filter(|id| !is_delivered(*id)).collect();
    freed.retain(|title| ready.iter().any(|id| backlog.units[*id].title == *title));
}
