//! Where things live. Finding them starts no process, so instant commands stay instant.

use super::files;
use crate::base::failure::{Failure, Result};
use crate::base::paths;
use crate::base::platform::Platform;
use crate::system::machine::{FileKind, Machine, found};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Repository {
    /// The top of this worktree.
    pub root: String,
    /// The git folder that all worktrees share.
    pub common_dir: String,
}

impl Repository {
    /// The repository that holds `dir`, if any.
    pub async fn find(machine: &dyn Machine, dir: &str) -> Result<Option<Self>> {
        for root in paths::ancestors(dir) {
            let dot_git = paths::join(root, ".git");
            let common_dir = match found(machine.stat(&dot_git).await)? {
                None => continue,
                Some(stat) if stat.kind == FileKind::Dir => dot_git,
                Some(_) => linked_common_dir(machine, root).await?,
            };
            return Ok(Some(Self { root: root.to_owned(), common_dir }));
        }
        Ok(None)
    }

    pub async fn require(machine: &dyn Machine, dir: &str) -> Result<Self> {
        let missing =
            || Failure::usage(format!("{dir} is not in a git repository.")).hint("Run `git init`, or pass -C DIR.");
        Self::find(machine, dir).await?.ok_or_else(missing)
    }

    /// The git folder of this worktree alone. In the main checkout it is the common one.
    pub async fn own_git_dir(&self, machine: &dyn Machine) -> String {
        linked_git_dir(machine, &self.root).await.unwrap_or_else(|_| self.common_dir.clone())
    }

    /// The folders called `name` that git has on its list of worktrees. They may be gone.
    pub async fn linked_worktrees(&self, machine: &dyn Machine, name: &str) -> Result<Vec<String>> {
        let mut folders = self.linked_worktrees_starting(machine, name).await?;
        folders.retain(|folder| paths::file_name(folder) == name);
        Ok(folders)
    }

    /// Ours and the user's, whether or not their folders are still there.
    pub async fn all_linked_worktrees(&self, machine: &dyn Machine) -> Result<Vec<String>> {
        self.linked_worktrees_starting(machine, "").await
    }

    async fn linked_worktrees_starting(&self, machine: &dyn Machine, name: &str) -> Result<Vec<String>> {
        let list = format!("{}/worktrees", self.common_dir);
        let entries = found(machine.list(&list).await)?.unwrap_or_default();
        let mut folders = Vec::new();
        // git adds a number to the name of an entry that is taken.
        for entry in entries.iter().filter(|entry| entry.name.starts_with(name)) {
            let entry = paths::join(&list, &entry.name);
            let Some(dot_git) = files::read_text(machine, &format!("{entry}/gitdir")).await? else { continue };
            folders.push(paths::join(&entry, &format!("{}/..", dot_git.trim())));
        }
        Ok(folders)
    }

    /// A path in our state for this repository. It is outside every working tree.
    pub fn state(&self, path: &str) -> String {
        format!("{}/thirdshift/{path}", self.common_dir)
    }
}

/// Where the `.git` file of a linked worktree points.
pub(super) async fn linked_git_dir(machine: &dyn Machine, root: &str) -> Result<String> {
    let pointer = files::read_text(machine, &paths::join(root, ".git")).await?.unwrap_or_default();
    Ok(paths::join(root, pointer.trim_start_matches("gitdir:").trim()))
}

async fn linked_common_dir(machine: &dyn Machine, root: &str) -> Result<String> {
    let git_dir = linked_git_dir(machine, root).await?;
    let common = files::read_text(machine, &paths::join(&git_dir, "commondir")).await?.unwrap_or_default();
    Ok(paths::join(&git_dir, common.trim()))
}

/// The user's data folder for Thirdshift.
pub fn data_dir(machine: &dyn Machine) -> String {
    user_dir(machine, "XDG_DATA_HOME", "LOCALAPPDATA", ".local/share")
}

/// The folder for what can be made again.
pub fn cache_dir(machine: &dyn Machine) -> String {
    user_dir(machine, "XDG_CACHE_HOME", "TEMP", ".cache")
}

/// The folder of the user's own config, which no repository can write to.
pub fn config_dir(machine: &dyn Machine) -> String {
    user_dir(machine, "XDG_CONFIG_HOME", "APPDATA", ".config")
}

fn user_dir(machine: &dyn Machine, xdg: &str, windows: &str, under_home: &str) -> String {
    let facts = machine.facts();
    let named = facts.var(xdg).or(facts.var(windows).filter(|_| facts.platform == Platform::Windows));
    paths::join(&facts.home, &paths::from_native(named.unwrap_or(under_home), facts.platform)) + "/thirdshift"
}
