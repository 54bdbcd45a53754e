//! Merging, picking and rebasing. A conflict is an answer; any other fault is a failure.

use super::{CommitId, Git, NO, split_names};
use crate::base::failure::Result;

#[must_use]
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Merge {
    /// HEAD is now this commit.
    Clean(CommitId),
    /// In these files.
    Conflict(Vec<String>),
}

impl Git<'_> {
    /// Merges `commit` into HEAD with a merge commit. A conflict is undone.
    pub async fn merge(&self, commit: &str, message: Option<&str>) -> Result<Merge> {
        let mut args = vec!["merge", "--quiet", "--no-edit", "--no-ff", "--no-verify-signatures"];
        args.extend(message.into_iter().flat_map(|message| ["-m", message]));
        args.push(commit);
        self.attempt(&args, &["merge", "--abort"]).await
    }

    /// For the user's checkout. git refuses rather than replace or stash anything of theirs, even a file that it ignores.
    pub async fn fast_forward(&self, commit: &str) -> Result<()> {
        // The branch's own options for a merge could make it a squash.
        let merge = ["merge", "--quiet", "--ff-only", "--no-squash", "--no-verify-signatures"];
        let args = [&merge[..], &["--no-autostash", "--no-overwrite-ignore", commit]].concat();
        self.run_command(self.command(&args).env("GIT_REFLOG_ACTION", "thirdshift merge")).await.map(drop)
    }

    /// Commits the change of `commit` on HEAD, even if nothing of it is new. A conflict is undone.
    pub async fn cherry_pick(&self, commit: &str) -> Result<Merge> {
        self.attempt(&["cherry-pick", "--keep-redundant-commits", commit], &["cherry-pick", "--abort"]).await
    }

    /// Puts the change of `commit` in the index and the files, and leaves HEAD. A conflict is undone.
    pub async fn stage_change(&self, commit: &str) -> Result<Merge> {
        self.attempt(&["cherry-pick", "--no-commit", commit], &["read-tree", "--reset", "-u", "HEAD"]).await
    }

    /// The same, but a conflict stays in the files, marked with both sides and what they began from. Returns those files.
    pub async fn stage_change_with_markers(&self, commit: &str) -> Result<Vec<String>> {
        self.conflicts_of(&["-c", "merge.conflictStyle=diff3", "cherry-pick", "--no-commit", commit]).await
    }

    /// Repeats the commits from `old_base` to `tip` on `new_base`, and detaches HEAD there. After a conflict
    /// HEAD is at `tip`.
    pub async fn rebase(&self, old_base: &str, tip: &str, new_base: &str) -> Result<Merge> {
        // `updateRefs` would move the user's own branches.
        let plain = ["-c", "rebase.updateRefs=false", "-c", "rebase.autoSquash=false", "rebase", "--quiet"];
        self.attempt(&[&plain[..], &["--onto", new_base, old_base, tip]].concat(), &["rebase", "--abort"]).await
    }

    async fn attempt(&self, args: &[&str], undo: &[&str]) -> Result<Merge> {
        let files = self.conflicts_of(args).await?;
        if files.is_empty() {
            return self.require_commit("HEAD").await.map(Merge::Clean);
        }
        self.run_command(self.committing(undo).await?).await?;
        Ok(Merge::Conflict(files))
    }

    /// It is a conflict only if git stops as it does for one, and leaves files unmerged.
    async fn conflicts_of(&self, args: &[&str]) -> Result<Vec<String>> {
        let command = self.committing(args).await?;
        let output = self.output(&command).await?;
        if output.succeeded() {
            return Ok(Vec::new());
        }
        let unmerged = if output.code == Some(NO) { self.unmerged_files().await? } else { Vec::new() };
        if unmerged.is_empty() { Err(self.failure(&command, &output)) } else { Ok(unmerged) }
    }

    async fn unmerged_files(&self) -> Result<Vec<String>> {
        let mut files = split_names(&self.run(&["diff-files", "-z", "--name-only", "--diff-filter=U"]).await?);
        files.dedup();
        Ok(files)
    }
}
