//! The item's branch: taking it, reading where the work stands from it, and leaving it.

use super::FollowUp;
use super::commits::Committer;
use super::setting::Setting;
use super::summary::Route;
use crate::base::failure::{Failure, Reason, Result};
use crate::base::paths;
use crate::base::text::count;
use crate::engine::workflow::Folder;
use crate::engine::worktree::{Edits, Worktree, folders};
use crate::rules::decisions::Stage;
use crate::system::files;
use crate::system::git::{Branch, Merge, RefName};

#[derive(Clone, Copy)]
pub(super) struct ItemBranch<'a> {
    setting: &'a Setting<'a>,
}

impl<'a> ItemBranch<'a> {
    pub fn of(setting: &'a Setting<'a>) -> Self {
        Self { setting }
    }

    pub fn name(self) -> RefName {
        RefName::branch(self.setting.job.branch())
    }

    /// What a commit of ours moves.
    pub fn refs(self) -> Vec<RefName> {
        vec![self.name(), self.our_tip()]
    }

    /// Checks the branch out, with the base in it. A new one starts at the base.
    pub async fn take(self, worktree: &Worktree) -> Result<()> {
        if !self.is_checked_out_in(worktree).await? {
            let start = self.starting_point().await?;
            worktree.check_out_branch(self.setting.job.branch(), &start).await?;
        }
        self.merge_base_into(worktree).await?;
        worktree.git().set_ref(&self.our_tip(), &worktree.head()).await?;
        self.setting.progress.update(|summary| summary.head = Some(worktree.head()));
        // If it fails, the checks say so.
        worktree.set_up().reinstall().await?;
        worktree.shelf().give_back().await
    }

    /// The stage to start at, and why.
    pub async fn first_stage(self, worktree: &Worktree) -> Result<(Stage, String)> {
        let job = self.setting.job;
        let built = self.built_files(worktree).await?;
        if built.is_empty() {
            return Ok(job.first_stage());
        }
        let holds = format!("{} already changes {}", job.branch(), count(built.len(), "file"));
        Ok(if self.may_be_for_other_terms(worktree).await? {
            (Stage::Build, format!("{holds}, for an earlier agreement"))
        } else if job.is_half_built {
            (Stage::Build, format!("{holds}, and is unfinished"))
        } else {
            (Stage::Checks, holds)
        })
    }

    /// Its record tells. Without one, the run before this one does, and work from another clone is taken to be.
    async fn may_be_for_other_terms(self, worktree: &Worktree) -> Result<bool> {
        let job = self.setting.job;
        let git = worktree.git();
        if let Some(text) = git.read_file("HEAD", &job.record_path()).await? {
            return Ok(job.own_record_in(&text).is_none());
        }
        Ok(match (&job.earlier_content, job.terms.destination.remote()) {
            (Some(earlier), _) => *earlier != job.terms.content_fingerprint(),
            // A person has asked for certain changes to what is there.
            (None, Some(_)) if !job.options.addresses.is_empty() => false,
            (None, Some(remote)) => git.resolve(&RefName::remote_branch(remote, job.branch())).await?.is_some(),
            (None, None) => false,
        })
    }

    /// The files that the branch changes, leaving out the record, the spec and the plan.
    pub async fn built_files(self, worktree: &Worktree) -> Result<Vec<String>> {
        let job = self.setting.job;
        let mut changed = worktree.changed_since(&job.base().commit).await?;
        changed.retain(|path| !job.is_paper(path));
        Ok(changed)
    }

    pub async fn was_moved_by_a_person(self) -> Result<bool> {
        if !self.was_taken()? {
            return Ok(false);
        }
        let git = self.setting.git();
        let tip = git.resolve(&self.name()).await?;
        let ours = git.resolve(&self.our_tip()).await?;
        Ok(tip.zip(ours).is_some_and(|(tip, ours)| tip != ours))
    }

    /// Commits what an agent had written when the run ended short. If that fails, the worktree stays.
    pub async fn keep_unfinished(self, worktree: &Worktree) -> Result<()> {
        if self.was_taken()? && self.is_checked_out_in(worktree).await? {
            Committer::on_branch(self.setting, worktree).commit_unfinished().await?;
        }
        Ok(())
    }

    /// Removes the worktree, and tells the person what the branch lacks of it.
    pub async fn leave(self, worktree: &Worktree) -> Result<()> {
        let progress = &self.setting.progress;
        self.put_away(worktree).await?;
        let left = worktree.shelf().names().await?.join(", ");
        progress.update(|summary| summary.follow_ups.retain(|one| one.source != "ignored" || one.decided.is_some()));
        if !left.is_empty() {
            let text = format!("Agents left files that git ignores, so the branch lacks them: {left}");
            let detail = format!("They are in {}. If the work needs one, un-ignore it.", worktree.shelf().dir());
            progress.defer(FollowUp::new("ignored", &text, &detail, Route::Skip));
        }
        if let Some(log) = worktree.close().await? {
            progress.note(format!("The teardown command failed: {log}"));
        }
        Ok(())
    }

    /// Takes what agents wrote where no commit holds it out of the worktree. Returns their edits to what was
    /// installed, which setting up afresh undoes.
    pub async fn put_away(self, worktree: &Worktree) -> Result<Option<Edits>> {
        let Setting { run, progress, .. } = self.setting;
        let kept = run.folder().path("undone");
        let mut undone = worktree.set_up().keep_edits().await?;
        for path in undone.iter().flat_map(|edits| &edits.files) {
            progress.note(format!("An edit to {path}, which git ignores, was undone. It is in {kept}."));
        }
        for path in worktree.nested().reset_submodules(Some(&kept)).await? {
            let text = format!("An agent changed {path}, inside a submodule, so the branch lacks that");
            progress.defer(FollowUp::new("submodule", &text, &format!("Its version is in {kept}."), Route::Track));
            undone.get_or_insert_default().files.push(path);
        }
        worktree.shelf().put_away().await?;
        Ok(undone)
    }

    /// Takes back what this run has committed since `head`. A person's commits stay.
    pub async fn put_back(self, head: &str) -> Result<()> {
        let git = self.setting.git();
        let ours = git.resolve(&self.our_tip()).await?;
        if ours.is_some_and(|ours| ours != *head) && !self.was_moved_by_a_person().await? {
            git.force_branch(self.setting.job.branch(), head).await?;
        }
        self.forget_tip().await
    }

    /// For a run that is finished.
    pub async fn forget_tip(self) -> Result<()> {
        self.setting.git().delete_ref(&self.our_tip()).await
    }

    fn our_tip(self) -> RefName {
        tip_noted_by(self.setting.run.id())
    }

    fn was_taken(self) -> Result<bool> {
        Ok(self.setting.run.recorded::<()>("record")?.is_some())
    }

    async fn is_checked_out_in(self, worktree: &Worktree) -> Result<bool> {
        Ok(worktree.git().current_branch().await?.as_deref() == Some(self.setting.job.branch()))
    }

    /// The branch's own work if it has any, else what this run had on it, else the base.
    async fn starting_point(self) -> Result<String> {
        let git = self.setting.git();
        let name = self.setting.job.branch();
        let base = &self.setting.job.base().commit;
        let mut found = git.find_branch(name).await?;
        if let Some(Branch { checked_out_in: Some(place), .. }) = &found
            && self.clear_away(place).await?
        {
            found = git.find_branch(name).await?;
        }
        match found {
            Some(Branch { checked_out_in: Some(place), .. }) => {
                Err(Failure::usage(format!("{name} is checked out in {place}.")).hint("Switch away from it there."))
            }
            Some(Branch { tip, .. }) if !git.is_ancestor(&tip, base).await? => Ok(tip.into()),
            _ => Ok(git.resolve(&self.our_tip()).await?.map_or_else(|| base.clone(), Into::into)),
        }
    }

    async fn merge_base_into(self, worktree: &Worktree) -> Result<()> {
        let job = self.setting.job;
        let base = job.base();
        if worktree.head() == base.commit || worktree.git().is_ancestor(&base.commit, &worktree.head()).await? {
            return Ok(());
        }
        match worktree.merge(&base.commit, None).await? {
            Merge::Clean(_) => Ok(()),
            Merge::Conflict(_) => {
                let message = format!("The work on {} conflicts with {}.", job.branch(), base.name);
                Err(Failure::new(Reason::Overtaken, message).hint("Rebase or delete that branch."))
            }
        }
    }

    /// If `place` is the worktree of a run that was killed, commits what is in it and removes it.
    async fn clear_away(self, place: &str) -> Result<bool> {
        let Setting { run, repository, .. } = self.setting;
        let machine = run.machine();
        let id = paths::file_name(place);
        let folder = Folder::of(repository, id);
        let Some(ours) = folders::find(machine, repository, id).await? else { return Ok(false) };
        let is_ours = machine.real_path(&ours).await.as_deref() == Ok(place);
        if !is_ours || !files::exists(machine, &folder.dir).await? || folder.holder(machine).await?.is_some() {
            return Ok(false);
        }
        folder.put_to_rest(machine).await?;
        let left = self.setting.open_worktree(id).await?;
        Committer::moving(self.setting, &left, vec![self.name()]).commit_unfinished().await?;
        left.git().delete_ref(&tip_noted_by(id)).await?;
        left.shelf().put_away().await?;
        left.close().await?;
        Ok(true)
    }
}

/// A run's own note of the branch's tip, which tells a person's commits from ours.
fn tip_noted_by(run: &str) -> RefName {
    RefName::ours(&format!("{run}/tip"))
}
