//! Moving the person's checkout forward. It is the one place where a merge writes their files.
//!
//! git writes the files, then the index, then the branch. A note of what it was about to do lets the next command undo
//! whatever part of that a kill has left.

use serde::{Deserialize, Serialize};

use crate::base::failure::{Failure, Result};
use crate::base::paths;
use crate::base::text::first_few;
use crate::system::git::{Change, ChangeKind, Git};
use crate::system::machine::{FileKind, Machine};
use crate::system::places::Repository;
use crate::system::{files, stale_locks, store};

#[derive(Serialize, Deserialize)]
struct Advance {
    from: String,
    to: String,
}

/// Moves HEAD, which is at `from`, and its files. Whatever else is uncommitted stays as it is.
pub(super) async fn advance(machine: &dyn Machine, repository: &Repository, from: &str, to: &str) -> Result<()> {
    let git = Git::new(machine, &repository.root);
    refuse_uncommitted(git, &git.changes(from, to).await?).await?;
    let advance = Advance { from: from.into(), to: to.into() };
    let note = note_path(machine, repository).await;
    store::write_content(machine, &note, &advance).await?;
    let moved = git.fast_forward(to).await;
    if moved.is_err() {
        // git's own reason is the one to tell.
        let _ = advance.undo(git).await;
    }
    files::remove_if_present(machine, &note).await?;
    moved.map_err(|failure| Failure::new(failure.reason, format!("Nothing was merged. {failure}")))
}

/// Fails if any of `changes` would replace an edit, or a file that git does not track. An ignored one counts too.
pub(super) async fn refuse_uncommitted(git: Git<'_>, changes: &[Change]) -> Result<()> {
    if changes.is_empty() {
        return Ok(());
    }
    let uncommitted = git.uncommitted_files().await?;
    let mut in_the_way = Vec::new();
    for Change { path, kind, .. } in changes {
        let is_untracked = *kind == ChangeKind::Added
            && git.machine.stat(&paths::join(git.dir, path)).await.is_ok_and(|stat| stat.kind != FileKind::Dir)
            && !git.is_tracked(path).await?;
        if (is_untracked || uncommitted.contains(path)) && !in_the_way.contains(path) {
            in_the_way.push(path.clone());
        }
    }
    if in_the_way.is_empty() {
        return Ok(());
    }
    let names = first_few(in_the_way.into_iter()).join(", ");
    Err(Failure::usage(format!("Nothing was merged: it would replace uncommitted work in {names}."))
        .hint("Commit that, or move it away, and try again."))
}

pub async fn was_cut_short(machine: &dyn Machine, repository: &Repository) -> Result<bool> {
    files::exists(machine, &note_path(machine, repository).await).await
}

/// After a kill. If the branch had moved by then, the merge stands.
pub async fn undo_unfinished(machine: &dyn Machine, repository: &Repository) -> Result<()> {
    let note = note_path(machine, repository).await;
    let Ok(noted) = machine.stat(&note).await else { return Ok(()) };
    stale_locks::clear_checkout_locks(machine, repository, noted.age(machine.now())).await?;
    let undone = match store::read_content_or_forget::<Advance>(machine, &note).await? {
        Some(advance) => advance.undo(Git::new(machine, &repository.root)).await,
        None => Ok(false),
    };
    // What cannot be undone shows as uncommitted work from now on, and is the person's to clear.
    files::remove_if_present(machine, &note).await?;
    if undone? {
        machine.repairs().note("A merge was cut short while it wrote your files. They were put back.".into());
    }
    Ok(())
}

impl Advance {
    /// Puts back each file that git had written, removed or just begun. One that holds anything else is the person's.
    /// Says whether there was any.
    async fn undo(&self, git: Git<'_>) -> Result<bool> {
        if git.require_commit("HEAD").await? != self.from {
            return Ok(false);
        }
        let unlike_the_merge = git.changed_files(&git.snapshot().await?, &self.to).await?;
        let mut written = Vec::new();
        for path in git.changed_files(&self.from, &self.to).await? {
            if !unlike_the_merge.contains(&path) || !has_content(git.machine, &paths::join(git.dir, &path)).await {
                written.push(path);
            }
        }
        git.stage(&written).await?;
        let staged = git.staged_changes(&self.from).await?;
        written.retain(|path| staged.iter().any(|change| change.path == *path));
        git.restore_files(&self.from, &written).await?;
        Ok(!written.is_empty())
    }
}

/// A link has, whatever it leads to. That may be a drive which is not mounted now.
async fn has_content(machine: &dyn Machine, path: &str) -> bool {
    if machine.stat(path).await.is_ok_and(|stat| stat.size > 0) {
        return true;
    }
    let beside = machine.list(paths::parent(path).unwrap_or_default()).await.unwrap_or_default();
    beside.iter().any(|entry| entry.name == paths::file_name(path) && entry.kind != FileKind::File)
}

async fn note_path(machine: &dyn Machine, repository: &Repository) -> String {
    paths::join(&repository.own_git_dir(machine).await, "thirdshift-merge.json")
}
