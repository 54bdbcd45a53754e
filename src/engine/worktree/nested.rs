//! Repositories inside the worktree. A commit holds none of their files, so no check may rely on what agents put there.

use super::{SCRATCH, Worktree, copy};
use crate::base::failure::Result;
use crate::base::paths;
use crate::system::files;
use crate::system::machine::found;

/// The mode of an index entry that names another repository's commit.
pub const GITLINK: &str = "160000";

impl Worktree {
    /// A scaffolder's `git init` would leave the branch a link to a commit that nobody has. Its files are work.
    pub async fn dissolve_new_repositories(&self) -> Result<()> {
        // Each may hide another.
        let mut done = Vec::new();
        loop {
            let mut nested = self.untracked(&[]).await?;
            nested.retain(|path| path.ends_with('/') && !done.contains(path));
            if nested.is_empty() {
                return Ok(());
            }
            for dir in nested {
                self.discard(&format!("{dir}.git")).await?;
                done.push(dir);
            }
        }
    }

    /// What is new or changed inside submodules, from the top of the worktree.
    pub async fn in_submodules(&self) -> Result<Vec<String>> {
        let (machine, mut all) = (self.run.machine(), Vec::new());
        for (dir, is_initialised) in self.submodules().await? {
            let names = match is_initialised {
                true => self.names(&["-C", &dir, "ls-files", "-z", "-mo", "--exclude-standard"]).await?,
                false => {
                    let entries = found(machine.list(&paths::join(&self.dir, &dir)).await)?.unwrap_or_default();
                    entries.into_iter().map(|entry| entry.name).collect()
                }
            };
            all.extend(names.iter().map(|name| format!("{dir}/{name}")));
        }
        Ok(all)
    }

    /// Puts submodules back as the set-up left them, and returns what differed. The folder `kept` gets a copy of that.
    pub async fn reset_submodules(&self, kept: Option<&str>) -> Result<Vec<String>> {
        let mut edited = self.in_submodules().await?;
        if edited.is_empty() {
            return Ok(edited);
        }
        let prepared = self.prepared().await?;
        edited.retain(|path| !prepared.contains(path));
        for path in &edited {
            if let Some(kept) = kept {
                copy(self.run.machine(), &paths::join(&self.dir, path), &paths::join(kept, path)).await?;
            }
            self.discard(path).await?;
        }
        for (dir, _) in self.submodules().await?.iter().filter(|(_, is_initialised)| *is_initialised) {
            // It writes only the files that are missing, and says no because of the others.
            self.git().query(&["-C", dir, "checkout-index", "--all", "--quiet"]).await?;
        }
        Ok(edited)
    }

    /// Each one's folder, and whether it is initialised.
    async fn submodules(&self) -> Result<Vec<(String, bool)>> {
        let (machine, mut all) = (self.run.machine(), Vec::new());
        if files::exists(machine, &paths::join(&self.dir, ".gitmodules")).await? {
            let entries = self.names(&["ls-files", "-z", "--stage"]).await?;
            for (_, dir) in entries.iter().filter(|entry| entry.starts_with(GITLINK)).filter_map(|e| e.split_once('\t'))
            {
                all.push((dir.to_owned(), files::exists(machine, &format!("{}/{dir}/.git", self.dir)).await?));
            }
        }
        Ok(all)
    }

    /// `git clean` does not reach these, so they wait in the scratch folder for the worktree's removal.
    async fn discard(&self, path: &str) -> Result<()> {
        let machine = self.run.machine();
        let bin = format!("{}/{SCRATCH}/discarded", self.dir);
        files::replace_private(machine, &format!("{bin}/.keep"), b"").await?;
        Ok(found(machine.rename(&paths::join(&self.dir, path), &format!("{bin}/{:016x}", machine.random())).await)
            .map(drop)?)
    }
}
