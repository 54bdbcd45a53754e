//! Merging local branches into the branch that the person is on.

use super::super::quoted;
use super::combination::Combination;
use super::{Merging, checkout};
use crate::base::failure::{Failure, Result};
use crate::base::paths;
use crate::base::text::{count, short_id};
use crate::engine::worktree::Worktree;
use crate::project::backlog::BacklogDir;
use crate::rules::commits;
use crate::rules::config::MergeMethod;
use crate::work::branches::{self, BranchFate, Landing};
use crate::work::ship;

impl Merging<'_> {
    pub(super) async fn merge_local(&mut self) -> Result<()> {
        let branches = self.plan.branches();
        let Some(trunk) = self.plan.trunk.as_deref().filter(|_| !branches.is_empty()) else { return Ok(()) };
        let from = self.git().require_commit("HEAD").await?;
        let method = self.plan.request.method.unwrap_or(MergeMethod::Merge);
        let mut combination = self.combine(&from, &branches, method).await?;
        if combination.steps.is_empty() {
            return Ok(());
        }
        let verdict = self.check(&combination).await?;
        let to = self.with_entries_shipped(&combination).await?;
        self.run.check_stop()?;

        // Each note counts only once the base holds its commit, so a kill from here on leaves all merged, or none.
        for step in &mut combination.steps {
            step.delivered.landing = Some(Landing { tip: step.delivered.tip().into(), commit: step.commit.clone() });
            step.delivered.save(self.machine(), self.repository).await?;
        }
        let on_branch = self.git().current_branch().await?;
        if on_branch.as_deref().unwrap_or("HEAD") != trunk || self.git().require_commit("HEAD").await? != from {
            return Err(Failure::failed(format!("Nothing was merged: {trunk} has moved meanwhile.")).hint("Try again."));
        }
        checkout::advance(self.machine(), self.repository, &from, &to).await?;

        let titles: Vec<&str> = combination.steps.iter().map(|step| &*step.delivered.title).collect();
        let what = if titles.len() > 3 { count(titles.len(), "item") } else { quoted(&titles) };
        self.outcome
            .lines
            .insert(0, format!("Merged {what} into {trunk}, which was at {}. {verdict}", short_id(&from)));
        self.merged.extend(combination.steps.into_iter().map(|step| step.delivered.key));
        Ok(())
    }

    /// A backlog that is committed ships in one more commit, so that it moves with the code. Any other is left for
    /// the clearing up, which edits it in place.
    async fn with_entries_shipped(&mut self, combination: &Combination) -> Result<String> {
        let has_entries = combination.steps.iter().any(|step| step.delivered.is_entry);
        let Some(root) = self.root_of_committed_backlog().await?.filter(|_| has_entries) else {
            return Ok(combination.to.clone());
        };
        let worktree = self.open_bare_worktree(&combination.to).await?;
        let shipped = self.ship_in(&worktree, &root, combination).await;
        worktree.close().await?;
        // A fault in the backlog must not keep the code out. The clearing up meets it again, and tells of it.
        Ok(shipped.unwrap_or_else(|_| combination.to.clone()))
    }

    async fn ship_in(&mut self, worktree: &Worktree, root: &str, combination: &Combination) -> Result<String> {
        let machine = self.machine();
        let folder = BacklogDir::require(machine, &paths::join(&worktree.dir, root)).await?;
        let mut fates = branches::fates(machine, self.repository).await?;
        for (delivered, fate) in &mut fates {
            if let Some(step) = combination.steps.iter().find(|step| step.delivered.key == delivered.key) {
                *fate = BranchFate::Merged(short_id(&step.commit).into());
                delivered.seen.is_in_head = true;
            }
        }
        let backlog = folder.load(machine).await?;
        let shipped = ship::entries(worktree.git(), &folder, &fates, false).await?;
        let subject = match &shipped.shipped[..] {
            [] => return Ok(combination.to.clone()),
            [title] => format!("Ship {title}"),
            titles => format!("Ship {} backlog entries", titles.len()),
        };
        let git = worktree.git();
        let style = &combination.steps[0].job.commit_style;
        let sign_off = Vec::from_iter(git.sign_off(style.signs_off).await?);
        let message = commits::message(&style.subject("chore", &subject), "", &sign_off);
        git.stage_all().await?;
        let commit = git.commit_tree(&git.staged_tree().await?, &combination.to, &message).await?;
        // By the titles that they were delivered under, which a person may have changed since.
        self.shipped.extend(branches::locate(&backlog, &fates).iter().map(|(_, delivered, _)| delivered.title.clone()));
        self.became_ready.extend(shipped.became_ready);
        Ok(commit.into())
    }

    /// The project's path from the top, if git tracks its backlog and no index or history has an uncommitted edit.
    async fn root_of_committed_backlog(&self) -> Result<Option<String>> {
        let Ok(Some(folder)) = BacklogDir::find(self.machine(), &self.context.dir).await else { return Ok(None) };
        let top = &self.repository.root;
        let mut files = Vec::new();
        for file in folder.listed_files() {
            let path = folder.path(&file);
            match paths::below(top, &path) {
                Some(file) if self.git().is_tracked(file).await? => files.push(file.to_owned()),
                _ => return Ok(None),
            }
        }
        let is_edited = self.git().uncommitted_files().await?.iter().any(|file| files.contains(file));
        Ok((!is_edited).then(|| paths::below(top, &folder.root).unwrap_or_default().to_owned()))
    }
}
