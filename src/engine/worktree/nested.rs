//! Repositories inside the worktree. A commit holds none of their files, so no check may rely on what agents put there.

use super::set_up::copy;
use super::{SCRATCH, Worktree};
use crate::base::failure::Result;
use crate::base::paths;
use crate::system::files;
use crate::system::git::Git;
use crate::system::machine::found;

#[derive(Clone, Copy)]
pub struct Nested<'a> {
    pub(super) worktree: &'a Worktree,
}

struct Submodule {
    /// From the top of the worktree.
    dir: String,
    is_initialised: bool,
}

impl Nested<'_> {
    /// Inside the walls git is read-only, so no set-up could. They come from the user's checkout, without the network.
    pub(super) async fn check_out_submodules(self) -> Result<()> {
        let machine = self.worktree.machine();
        let mut pending = vec![String::new()];
        while let Some(parent) = pending.pop() {
            let parent_dir = self.worktree.path(&parent);
            if !files::exists(machine, &paths::join(&parent_dir, ".gitmodules")).await? {
                continue;
            }
            let git = Git::new(machine, &parent_dir);
            for submodule in git.declared_submodules().await? {
                let from_top = paths::join(&parent, &submodule.dir);
                let users = paths::join(&self.worktree.repository.root, &from_top);
                let user_has_it = files::exists(machine, &paths::join(&users, ".git")).await?
                    && Git::new(machine, &users).resolve(&submodule.commit).await?.is_some();
                if user_has_it {
                    git.check_out_submodule(&submodule, &users).await?;
                    pending.push(from_top);
                }
            }
        }
        Ok(())
    }

    /// A scaffolder's `git init` would leave the branch a link to a commit that nobody has. Its files are work.
    pub async fn dissolve_new_repositories(self) -> Result<()> {
        // Each may hide another.
        let mut dissolved = Vec::new();
        loop {
            let mut repositories = self.worktree.git().untracked_files().await?;
            repositories.retain(|path| path.ends_with('/') && !dissolved.contains(path));
            if repositories.is_empty() {
                return Ok(());
            }
            for dir in repositories {
                self.discard(&format!("{dir}.git")).await?;
                dissolved.push(dir);
            }
        }
    }

    /// What is new or changed inside submodules, from the top of the worktree.
    pub(super) async fn changes(self) -> Result<Vec<String>> {
        let mut changes = Vec::new();
        for Submodule { dir, is_initialised } in self.submodules().await? {
            let names = if is_initialised {
                Git::new(self.worktree.machine(), &self.worktree.path(&dir)).modified_and_untracked_files().await?
            } else {
                let entries = found(self.worktree.machine().list(&self.worktree.path(&dir)).await)?;
                entries.into_iter().flatten().map(|entry| entry.name).collect()
            };
            changes.extend(names.iter().map(|name| format!("{dir}/{name}")));
        }
        Ok(changes)
    }

    /// Puts submodules back as the set-up left them, and returns what differed. The folder `kept` gets a copy of that.
    pub async fn reset_submodules(self, kept: Option<&str>) -> Result<Vec<String>> {
        let worktree = self.worktree;
        let mut edited = self.changes().await?;
        if edited.is_empty() {
            return Ok(edited);
        }
        let prepared = worktree.set_up().made().await?;
        edited.retain(|path| !prepared.contains(path));
        for path in &edited {
            if let Some(kept) = kept {
                copy(worktree.machine(), &worktree.path(path), &paths::join(kept, path)).await?;
            }
            self.discard(path).await?;
        }
        for submodule in self.submodules().await?.iter().filter(|submodule| submodule.is_initialised) {
            Git::new(worktree.machine(), &worktree.path(&submodule.dir)).restore_missing_files().await?;
        }
        Ok(edited)
    }

    async fn submodules(self) -> Result<Vec<Submodule>> {
        let worktree = self.worktree;
        let mut submodules = Vec::new();
        if !files::exists(worktree.machine(), &worktree.path(".gitmodules")).await? {
            return Ok(submodules);
        }
        for dir in worktree.git().submodules().await? {
            let is_initialised = files::exists(worktree.machine(), &worktree.path(&format!("{dir}/.git"))).await?;
            submodules.push(Submodule { dir, is_initialised });
        }
        Ok(submodules)
    }

    /// `git clean` does not reach these, so they wait in the scratch folder for the worktree's removal.
    async fn discard(self, path: &str) -> Result<()> {
        let machine = self.worktree.machine();
        let bin = self.worktree.path(&format!("{SCRATCH}/discarded"));
        files::replace_private(machine, &format!("{bin}/.keep"), b"").await?;
        let place = format!("{bin}/{:016x}", machine.random());
        found(machine.rename(&self.worktree.path(path), &place).await)?;
        Ok(())
    }
}
