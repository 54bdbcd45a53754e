//! Files that git ignores are never delivered. So no check may see those that an agent wrote, and none is thrown away.

use std::collections::VecDeque;

use super::Worktree;
use crate::base::failure::Result;
use crate::base::{paths, text};
use crate::system::files;
use crate::system::machine::{FileKind, Machine, found};

/// A folder that holds one of these says that a tool made it, and can make it again.
const CACHE_TAGS: [&str; 2] = ["CACHEDIR.TAG", "pyvenv.cfg"];
/// A folder with more entries is named as a whole, so that it does not hide the others.
const MOST_LISTED: usize = 12;

/// Where a run's ignored files are while the checks run, and once it has ended.
#[derive(Clone, Copy)]
pub struct Shelf<'a> {
    pub(super) worktree: &'a Worktree,
}

/// What [`merge`] does with a file that the other side lacks.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Unmatched {
    Move,
    Leave,
}

impl Shelf<'_> {
    /// It lies beside the worktrees, so that moving even a large folder there is one rename.
    pub fn dir(self) -> String {
        self.worktree.path(&format!("../{}-ignored", self.worktree.run.id()))
    }

    /// Moves the ignored files that are not the set-up's to the shelf.
    pub async fn put_away(self) -> Result<()> {
        for path in self.strays().await? {
            let kind = if path.ends_with('/') { FileKind::Dir } else { FileKind::File };
            let shelved = paths::join(&self.dir(), &path);
            merge(self.worktree.machine(), &self.worktree.path(&path), kind, &shelved, Unmatched::Move).await?;
        }
        Ok(())
    }

    /// Gives agents back what is on the shelf.
    pub async fn give_back(self) -> Result<()> {
        self.merge_into_worktree(Unmatched::Move).await
    }

    /// After the checks: what they made is build output, so it goes, from the shelf too.
    pub async fn drop_output(self) -> Result<()> {
        self.merge_into_worktree(Unmatched::Leave).await?;
        self.worktree.nested().reset_submodules(None).await?;
        self.worktree.git().remove_untracked_under(&self.strays().await?).await
    }

    /// What is on the shelf, in a few names.
    pub async fn names(self) -> Result<Vec<String>> {
        let mut names = Vec::new();
        let mut folders = VecDeque::from([String::new()]);
        while let Some(folder) = folders.pop_front() {
            let listed = self.worktree.machine().list(&paths::join(&self.dir(), &folder)).await;
            let entries = found(listed)?.unwrap_or_default();
            if entries.len() > MOST_LISTED && !folder.is_empty() {
                names.push(folder);
                continue;
            }
            for entry in entries {
                match entry.kind {
                    FileKind::Dir => folders.push_back(format!("{folder}{}/", entry.name)),
                    _ => names.push(format!("{folder}{}", entry.name)),
                }
            }
        }
        names.sort();
        Ok(text::first_few(names.into_iter()))
    }

    async fn merge_into_worktree(self, unmatched: Unmatched) -> Result<()> {
        let machine = self.worktree.machine();
        if files::exists(machine, &self.dir()).await? {
            merge(machine, &self.dir(), FileKind::Dir, &self.worktree.dir, unmatched).await?;
        }
        Ok(())
    }

    /// The ignored files that neither the set-up nor a package manager made.
    async fn strays(self) -> Result<Vec<String>> {
        let prepared = self.worktree.set_up().made().await?;
        let mut strays = Vec::new();
        for path in self.worktree.git().ignored_matches().await? {
            let is_prepared = prepared.iter().any(|part| paths::below(part, &path).is_some());
            if !is_prepared && !self.is_a_tools_folder(&path).await? {
                strays.push(path);
            }
        }
        Ok(strays)
    }

    async fn is_a_tools_folder(self, path: &str) -> Result<bool> {
        if path.split('/').any(|name| name == "__pycache__") {
            return Ok(true);
        }
        if !path.ends_with('/') {
            return Ok(false);
        }
        for tag in CACHE_TAGS {
            if files::exists(self.worktree.machine(), &self.worktree.path(&format!("{path}{tag}"))).await? {
                return Ok(true);
            }
        }
        Ok(path.ends_with("node_modules/"))
    }
}

/// Takes out of `from`, which is of this `kind`, each file that `to` has too.
async fn merge(machine: &dyn Machine, from: &str, kind: FileKind, to: &str, unmatched: Unmatched) -> Result<()> {
    let Ok(theirs) = machine.stat(to).await else {
        if unmatched == Unmatched::Move {
            // Only a write makes the folders above it.
            files::replace_private(machine, to, b"").await?;
            machine.remove(to).await?;
            machine.rename(from, to).await?;
        }
        return Ok(());
    };
    if kind == FileKind::Dir && theirs.kind == FileKind::Dir {
        for entry in machine.list(from).await? {
            let from = paths::join(from, &entry.name);
            let to = paths::join(to, &entry.name);
            Box::pin(merge(machine, &from, entry.kind, &to, unmatched)).await?;
        }
        // It fails while anything is left in it.
        let _ = machine.remove(from).await;
    } else if kind != FileKind::Dir && theirs.kind != FileKind::Dir {
        machine.remove(from).await?;
    }
    Ok(())
}
