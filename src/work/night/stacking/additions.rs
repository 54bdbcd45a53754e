//! Resolving a conflict with no agent, where both sides only added tests or prose.

use super::replay::Move;
use crate::base::failure::Result;
use crate::base::paths;
use crate::engine::worktree::Worktree;
use crate::rules::night::additions::{keep_both, may_keep_both};
use crate::system::machine::{WriteMode, WriteOptions, found};

/// Moves the worktree to a commit that has both sides' lines, word for word. False for any other conflict, which may
/// leave its markers in the worktree.
pub(super) async fn keep_both_sides(worktree: &Worktree, step: &Move<'_>) -> Result<bool> {
    let git = worktree.git();
    let machine = worktree.run.machine();
    worktree.check_out_detached(step.new_base).await?;
    let files = git.stage_change_with_markers(&step.as_one_commit(git).await?).await?;
    if files.is_empty() || !files.iter().all(|file| may_keep_both(file)) {
        return Ok(false);
    }
    for file in &files {
        // Two new files of one name are not additions to one file, and a fixture's own markers are not git's.
        if git.read_file(step.old_base, file).await?.is_none_or(|original| original.contains("<<<<<<<")) {
            return Ok(false);
        }
        let path = paths::join(&worktree.dir, file);
        let marked = found(machine.read(&path).await)?.and_then(|bytes| String::from_utf8(bytes).ok());
        let Some(both) = marked.as_deref().and_then(keep_both) else { return Ok(false) };
        machine.write(&path, both.as_bytes(), WriteOptions { mode: WriteMode::Overwrite, permissions: None }).await?;
    }
    git.stage(&files).await?;
    let commit = step.commit_resolved(git, &git.staged_tree().await?).await?;
    worktree.check_out_detached(&commit).await?;
    Ok(true)
}
