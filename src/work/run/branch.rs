//! The item's branch: taking it, reading where the work stands from it, and leaving it.

use super::FollowUp;
use super::flow::Pipeline;
use super::summary::Route;
use crate::base::failure::{Failure, Reason, Result};
use crate::base::paths;
use crate::base::text::count;
use crate::engine::workflow::Folder;
use crate::engine::worktree::{Worktree, folders};
use crate::rules::decisions::Stage;
use crate::system::files;
use crate::system::remote::is_ancestor;

impl Pipeline<'_> {
    /// Checks the branch out, with the base in it. A new one starts at the base.
    pub async fn take_branch(&self, worktree: &Worktree) -> Result<()> {
        let (git, [branch, ours], base) = (worktree.git(), self.refs(), &self.job.base().commit);
        let kept = git.query(&["rev-parse", "--verify", "--quiet", &ours]).await?;
        if git.query(&["symbolic-ref", "--quiet", "HEAD"]).await?.as_ref() != Some(&branch) {
            let mut listed = git.branch(self.job.branch()).await?;
            if self.clear_away(listed.as_ref().map_or("", |(_, place)| place)).await? {
                listed = git.branch(self.job.branch()).await?;
            }
            let start = match &listed {
                Some((_, place)) if !place.is_empty() => {
                    let name = self.job.branch();
                    return Err(
                        Failure::usage(format!("{name} is checked out in {place}.")).hint("Switch away from it there.")
                    );
                }
                Some((tip, _)) if !is_ancestor(git, tip, base).await? => tip,
                _ => kept.as_ref().unwrap_or(base),
            };
            worktree
                .move_head(&["checkout", "--quiet", "--force", "--no-track", "-B", self.job.branch(), start])
                .await?;
        }
        if worktree.head() != *base && !is_ancestor(git, base, &worktree.head()).await? {
            let merged = worktree.move_head(&["merge", "--quiet", "--no-edit", "--no-ff", base]).await;
            if merged.is_err() {
                worktree.restore().await?;
                let (name, base) = (self.job.branch(), &self.job.base().name);
                let message = format!("The work on {name} conflicts with {base}. Rebase or delete that branch.");
                return Err(Failure::new(Reason::Overtaken, message));
            }
        }
        worktree.write(&["update-ref", &ours, &worktree.head()], "").await?;
        self.summary.borrow_mut().head = Some(worktree.head());
        // If it fails, the checks say so.
        worktree.reinstall().await?;
        worktree.unshelve().await
    }

    pub async fn first_stage(&self, worktree: &Worktree) -> Result<(Stage, String)> {
        let (job, record) = (self.job, self.job.record_path());
        let built = self.built(worktree).await?;
        if built.is_empty() {
            return Ok(job.first_stage());
        }
        let earlier = files::read_text(self.run.machine(), &paths::join(&worktree.dir, &record)).await?;
        let is_same = earlier.is_none_or(|text| self.is_the_record(&text));
        let holds = format!("{} already changes {}", job.branch(), count(built.len(), "file"));
        Ok(match () {
            () if !is_same => (Stage::Build, format!("{holds}, for an earlier agreement")),
            () if job.is_half_built => (Stage::Build, format!("{holds}, and is unfinished")),
            () => (Stage::Checks, holds),
        })
    }

    /// If `place` is the worktree of a run that was killed, commits what is in it and removes it.
    async fn clear_away(&self, place: &str) -> Result<bool> {
        let (machine, id) = (self.run.machine(), paths::file_name(place));
        let folder = Folder::of(&self.repository, id);
        let ours = machine.real_path(&folders::path(&self.repository, id)).await;
        if place.is_empty()
            || ours.as_deref() != Ok(place)
            || folder.state(machine).await.is_err()
            || folder.holder(machine).await?.is_some()
        {
            return Ok(false);
        }
        folder.put_to_rest(machine).await?;
        let (left, [branch, _]) = (self.worktree(id).await?, self.refs());
        self.commit(&left, &[branch], &self.unfinished()).await?;
        left.write(&["update-ref", "-d", &format!("refs/thirdshift/{id}/tip")], "").await?;
        left.shelve().await?;
        left.close().await.map(|_| true)
    }

    fn unfinished(&self) -> String {
        format!("Keep unfinished work on {}", self.title())
    }

    /// If the unfinished work cannot be committed, the worktree stays.
    pub async fn leave(&self, worktree: &Worktree, is_unfinished: bool) -> Result<()> {
        if is_unfinished && self.run.recorded::<()>("record")?.is_some() && self.is_on_branch(worktree).await? {
            self.commit(worktree, &self.refs(), &self.unfinished()).await?;
        }
        self.put_away(worktree).await?;
        let left = worktree.shelved().await?.join(", ");
        self.summary.borrow_mut().follow_ups.retain(|one| one.source != "ignored" || one.decided.is_some());
        if !left.is_empty() {
            let text = format!("Agents left files that git ignores, so the branch lacks them: {left}");
            let detail = format!("They are in {}. If the work needs one, un-ignore it.", worktree.shelf());
            self.defer(FollowUp::new("ignored", &text, &detail, Route::Skip));
        }
        if let Some(log) = worktree.close().await? {
            self.summary.borrow_mut().note(format!("The teardown command failed: {log}"));
        }
        Ok(())
    }

    /// Takes what agents wrote where no commit holds it out of the worktree. Returns the edits that were undone.
    pub async fn put_away(&self, worktree: &Worktree) -> Result<Vec<String>> {
        let (mut undone, kept) = (worktree.undo_edits_to_set_up().await?, self.run.folder().path("undone"));
        for path in &undone {
            self.summary
                .borrow_mut()
                .note(format!("An edit to {path}, which git ignores, was undone. It is in {kept}."));
        }
        for path in worktree.reset_submodules(Some(&kept)).await? {
            let text = format!("An agent changed {path}, inside a submodule, so the branch lacks that");
            self.defer(FollowUp::new("submodule", &text, &format!("Its version is in {kept}."), Route::Track));
            undone.push(path);
        }
        worktree.shelve().await.map(|()| undone)
    }

    async fn is_on_branch(&self, worktree: &Worktree) -> Result<bool> {
        Ok(worktree.git().query(&["symbolic-ref", "--quiet", "HEAD"]).await?.as_ref() == Some(&self.refs()[0]))
    }
}
