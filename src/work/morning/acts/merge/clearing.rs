//! What follows a merge. It goes by what git shows, so the next `merge` finishes whatever a kill has cut off.

use super::super::items::titles_of;
use super::super::quoted;
use super::Merging;
use super::pulls::ORIGIN;
use crate::base::failure::Result;
use crate::base::text::count;
use crate::engine::workflow::Folder;
use crate::project::backlog::BacklogDir;
use crate::system::git::{Git, Push, RefName};
use crate::system::machine::Machine;
use crate::work::branches::{self, BranchFate, DeliveredBranch};
use crate::work::night::stacking::{self, RestackResult};
use crate::work::run::RunJob;
use crate::work::ship;

impl Merging<'_> {
    pub(super) async fn clear_up(&mut self) -> Result<()> {
        let fates = branches::fates_and_holds(self.machine(), self.repository).await?;
        let mut merged = fates.clone();
        merged
            .retain(|(delivered, fate)| matches!(fate, BranchFate::Merged(_)) && self.merged.contains(&delivered.key));
        for (delivered, _) in &merged {
            self.delete_branch(delivered).await?;
        }
        let (here, elsewhere): (Vec<_>, Vec<_>) =
            merged.into_iter().partition(|(delivered, _)| delivered.seen.is_in_head);
        if let Err(failure) = self.ship(&here, &fates).await {
            self.outcome.fall_short(format!("The backlog is not up to date. {failure}"));
            self.outcome.say("Once that is mended, run `thirdshift ship --merged`.".into());
        }
        for (delivered, _) in elsewhere.iter().filter(|(delivered, _)| delivered.is_entry) {
            let DeliveredBranch { title, into, .. } = delivered;
            self.outcome.say(format!("To ship \"{title}\", bring {into} here and run `thirdshift ship --merged`."));
        }

        let waiting = fates.iter().filter(|(_, fate)| *fate == BranchFate::Waiting);
        let waiting: Vec<DeliveredBranch> = waiting.map(|(delivered, _)| delivered.clone()).collect();
        if !here.is_empty() && !self.plan.request.skips_restack {
            self.restack(fates, &waiting).await;
        }
        stacking::discard_trial(self.machine(), self.repository).await?;
        if !self.became_ready.is_empty() {
            let titles: Vec<&str> = self.became_ready.iter().map(String::as_str).collect();
            self.outcome.say(format!("Now ready: {}.", quoted(&titles)));
        }
        self.outcome.say(match waiting.is_empty() {
            true => "Nothing else waits for a merge.".into(),
            false => format!("Still waiting: {}.", titles_of(&waiting)),
        });
        Ok(())
    }

    /// Only a branch that holds nothing but what was merged.
    async fn delete_branch(&mut self, delivered: &DeliveredBranch) -> Result<()> {
        let git = self.git();
        let name = &delivered.branch;
        if delivered.url.is_some() {
            // GitHub may have deleted it already, or may protect it. Neither does any harm.
            git.push(ORIGIN, None, &RefName::branch(name), Push::Replacing(Some(&delivered.head))).await?;
        }
        let Some(branch) = git.find_branch(name).await? else { return Ok(()) };
        let merged_tip = delivered.landing.as_ref().map_or(&delivered.head, |landing| &landing.tip);
        let is_all_merged =
            git.is_ancestor(&branch.tip, merged_tip).await? || git.is_ancestor(&branch.tip, "HEAD").await?;
        match branch.checked_out_in {
            Some(place) => self.outcome.say(format!("{name} stays, since it is checked out in {place}.")),
            None if !is_all_merged => {
                self.outcome.say(format!("{name} stays, since it has commits that are not merged."))
            }
            None => git.delete_branch_at(name, &branch.tip).await?,
        }
        Ok(())
    }

    /// `merged` is the work that the checkout now holds.
    async fn ship(
        &mut self,
        merged: &[(DeliveredBranch, BranchFate)],
        fates: &[(DeliveredBranch, BranchFate)],
    ) -> Result<()> {
        let machine = self.machine();
        let entries = merged.iter().filter(|(delivered, _)| delivered.is_entry).count();
        if entries == 0 {
            for (delivered, fate) in merged {
                delivered.retire(machine, self.repository, fate).await?;
            }
            return Ok(());
        }
        let Some(folder) = self.backlog_of(merged).await? else { return Ok(()) };
        let mut shipped = ship::merged_into(machine, self.repository, &folder, false).await?;
        shipped.unmatched.retain(|title| !self.shipped.contains(title));
        self.became_ready.extend(shipped.became_ready);
        ship::keep_undelivered(&mut self.became_ready, &folder.load(machine).await?, fates);
        let entries = match entries.saturating_sub(shipped.unmatched.len()) {
            0 => None,
            1 => Some("its backlog entry".to_owned()),
            many => Some(format!("{many} backlog entries")),
        };
        if let Some(entries) = entries {
            let is_uncommitted = !shipped.shipped.is_empty() && !is_ignored(machine, &folder).await?;
            let rest = if is_uncommitted { " That edit is yours to commit." } else { "" };
            self.outcome.say(format!("Shipped {entries}.{rest}"));
        }
        for title in shipped.unmatched {
            self.outcome.say(format!("\"{title}\" matches no entry. If you rewrote it, use `thirdshift ship TITLE`."));
        }
        Ok(())
    }

    /// The checkout's own backlog, or else that of the checkout which the work was started from. One that git does not
    /// track is in only one of a repository's worktrees, and is about all of them. `None` once the person has been
    /// told how to ship.
    async fn backlog_of(&mut self, merged: &[(DeliveredBranch, BranchFate)]) -> Result<Option<BacklogDir>> {
        let machine = self.machine();
        if let Some(own) = BacklogDir::find(machine, &self.context.dir).await? {
            return Ok(Some(own));
        }
        for (delivered, _) in merged.iter().filter(|(delivered, _)| delivered.is_entry) {
            let job: RunJob = Folder::of(self.repository, &delivered.run).input(machine).await?;
            let Some(folder) = BacklogDir::find(machine, &job.root).await? else { continue };
            if !is_tracked(machine, &folder).await? {
                return Ok(Some(folder));
            }
            let DeliveredBranch { into, .. } = delivered;
            let root = &folder.root;
            self.outcome
                .say(format!("The backlog is in {root}. Bring {into} there, and run `thirdshift ship --merged`."));
            return Ok(None);
        }
        Err(BacklogDir::missing_in(&self.context.dir))
    }

    /// The merge stands whatever comes of this.
    async fn restack(&mut self, fates: Vec<(DeliveredBranch, BranchFate)>, waiting: &[DeliveredBranch]) {
        let Some(trunk) = &self.plan.trunk else { return };
        let is_movable = |delivered: &&DeliveredBranch| {
            delivered.url.is_none() && delivered.seen.held.is_none() && branches::local_name(&delivered.into) == trunk
        };
        let movable: Vec<DeliveredBranch> = waiting.iter().filter(is_movable).cloned().collect();
        if movable.is_empty() {
            return;
        }
        let restack = stacking::restack_after_merge(self.run, self.repository, self.bench, fates, movable);
        let restacked = match Box::pin(restack).await {
            Ok(restacked) => restacked,
            Err(failure) => {
                let line = format!("The rest is not restacked. `thirdshift night --restack` does that. {failure}");
                return self.outcome.say(line);
            }
        };
        let moved = restacked.iter().filter(|one| matches!(one.outcome, RestackResult::Rebased | RestackResult::Green));
        let moved = moved.count();
        if moved > 0 {
            self.outcome.say(format!("Restacked {} on {trunk}.", count(moved, "item")));
        }
        // The merge has told of the conflicts that it met itself.
        let was_tried = |branch: &str| self.plan.to_merge.iter().any(|stacked| stacked.delivered.branch == branch);
        for one in restacked {
            if one.outcome == RestackResult::Red || (one.outcome == RestackResult::Left && !was_tried(&one.branch)) {
                self.outcome.say(format!("\"{}\" needs you: {}", one.title, one.describe()));
            }
        }
    }
}

async fn is_ignored(machine: &dyn Machine, folder: &BacklogDir) -> Result<bool> {
    let Some(index) = folder.listed_files().into_iter().next() else { return Ok(false) };
    Git::inside(machine, &folder.root).is_ignored(&folder.path(&index)).await
}

async fn is_tracked(machine: &dyn Machine, folder: &BacklogDir) -> Result<bool> {
    let Some(index) = folder.listed_files().into_iter().next() else { return Ok(false) };
    Git::inside(machine, &folder.root).is_tracked(&folder.path(&index)).await
}
