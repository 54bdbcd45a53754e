//! Merging local branches into the branch that the person is on.

use super::super::quoted;
use super::Merging;
use super::combination::Combination;
use super::signing::Signer;
use crate::base::failure::{Failure, Result};
use crate::base::paths;
use crate::base::text::{count, short_id};
use crate::engine::worktree::Worktree;
use crate::project::backlog::BacklogDir;
use crate::rules::commits;
use crate::rules::config::MergeMethod;
use crate::work::branches::{self, BranchFate, Landing};
use crate::work::ship;

/// The commit that moves the merged items' entries to the history.
struct Shipping {
    commit: String,
    /// Those that they were delivered under, which a person may have changed since.
    titles: Vec<String>,
    became_ready: Vec<String>,
}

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
        // A key may ask for its passphrase, so all is signed before the checks, while the person is still there.
        let signer = Signer::of(self.git()).await?;
        signer.sign_all(&mut combination).await?;
        let shipping = self.ship_in_a_commit(&combination).await?;
        let to = match &shipping {
            Some(shipping) => signer.sign(&shipping.commit, &combination.to).await?,
            None => combination.to.clone(),
        };
        let verdict = self.check(&combination).await?;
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
        self.advance_checkout(&from, &to).await?;
        if let Some(shipping) = shipping {
            self.shipped = shipping.titles;
            self.became_ready = shipping.became_ready;
        }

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
    async fn ship_in_a_commit(&self, combination: &Combination) -> Result<Option<Shipping>> {
        let has_entries = combination.steps.iter().any(|step| step.delivered.is_entry);
        let Some(root) = self.root_of_committed_backlog().await?.filter(|_| has_entries) else {
            return Ok(None);
        };
        let worktree = self.bench.bare(&combination.to).await?;
        let shipping = self.ship_in(&worktree, &root, combination).await;
        worktree.restore().await?;
        // A fault in the backlog must not keep the code out. The clearing up meets it again, and tells of it.
        Ok(shipping.unwrap_or_default())
    }

    async fn ship_in(&self, worktree: &Worktree, root: &str, combination: &Combination) -> Result<Option<Shipping>> {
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
            [] => return Ok(None),
            [title] => format!("Ship {title}"),
            titles => format!("Ship {} backlog entries", titles.len()),
        };
        let git = worktree.git();
        let style = &combination.steps[0].job.commit_style;
        let sign_off = Vec::from_iter(git.sign_off(style.signs_off).await?);
        let message = commits::message(&style.subject("chore", &subject), "", &sign_off);
        git.stage_all().await?;
        let commit = git.commit_tree(&git.staged_tree().await?, &combination.to, &message).await?;
        let titles =
            branches::locate(&backlog, &fates).iter().map(|(_, delivered, _)| delivered.title.clone()).collect();
        Ok(Some(Shipping { commit: commit.into(), titles, became_ready: shipped.became_ready }))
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
