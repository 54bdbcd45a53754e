//! Noticing that a command has changed what was installed or set up. No commit would hold that change, so no check may
//! pass on it.

use jiff::SignedDuration;

use super::packages::CachedPackages;
use super::{SCRATCH, Worktree};
use crate::base::failure::Result;
use crate::base::paths;
use crate::system::machine::Command;
use crate::system::{files, process};

/// What test runners and compilers keep among the installed files.
const INCIDENTAL: &str = "__pycache__ *.pyc *.tsbuildinfo .cache .vite .vite-temp .vitest .tmp .lock";
/// A folder with one of these is a build's. .NET's install makes the folder that it then builds in.
const BUILD_MARKS: [&str; 2] = ["CACHEDIR.TAG", "project.assets.json"];
const LIMIT: SignedDuration = SignedDuration::from_mins(5);

#[derive(Clone, Copy)]
pub struct Installed<'a> {
    pub(super) worktree: &'a Worktree,
}

impl Installed<'_> {
    /// What the set-up made, and what an install would make. A build's folder is left out: its tool keeps it up to date.
    pub async fn parts(self) -> Result<Vec<String>> {
        let mut candidates = self.worktree.set_up().made().await?;
        if self.worktree.routine.install.is_some() {
            for path in self.worktree.git().ignored_matches().await? {
                let is_dependencies = path.ends_with("node_modules/") || self.holds(&path, "pyvenv.cfg").await;
                candidates.extend(is_dependencies.then_some(path));
            }
        }
        candidates.sort();
        candidates.dedup();
        let mut parts = Vec::new();
        for part in candidates.into_iter().filter(|part| !part.starts_with(SCRATCH)) {
            if !self.is_a_builds(&part).await {
                parts.push(part);
            }
        }
        Ok(parts)
    }

    /// As they are now, they hold no agent's change.
    pub async fn seal(self) -> Result<()> {
        let count = self.files(&self.parts().await?, &[]).await.len();
        files::replace_unsynced(self.worktree.machine(), &self.seal_file(), count.to_string().as_bytes()).await
    }

    /// The files that were written since the seal. `None` if nothing has changed, and empty if files were only removed.
    pub async fn changes(self) -> Result<Option<Vec<String>>> {
        let seal = self.seal_file();
        let Some(sealed_count) = files::read_text(self.worktree.machine(), &seal).await? else { return Ok(None) };
        let parts = self.parts().await?;
        // By the time of the last change of status, which a copy or an archive cannot set back.
        let written = self.files(&parts, &["-cnewer", &seal]).await;
        let is_same = written.is_empty() && self.files(&parts, &[]).await.len().to_string() == sealed_count;
        Ok((!is_same).then_some(written))
    }

    /// Undoes edits to the packages in the sandbox's caches. Says whether any was undone since the seal, in which case
    /// the install has to fetch it anew.
    pub async fn restore_packages(self) -> Result<bool> {
        let Some(packages) = CachedPackages::of(self.worktree) else { return Ok(false) };
        packages.restore().await?;
        if !packages.were_restored_since(&self.seal_file()).await? {
            return Ok(false);
        }
        // Cargo takes it that a published crate never changes, and would keep what it built from the edit.
        let mut builds = Vec::new();
        for path in self.worktree.git().ignored_matches().await? {
            builds.extend(self.holds(&path, ".rustc_info.json").await.then_some(path));
        }
        self.worktree.git().remove_untracked_under(&builds).await?;
        Ok(true)
    }

    async fn is_a_builds(self, folder: &str) -> bool {
        for mark in BUILD_MARKS {
            if self.holds(folder, mark).await {
                // uv tags its environments too.
                return !self.holds(folder, "pyvenv.cfg").await;
            }
        }
        false
    }

    /// Those in `parts` that pass these tests of `find`'s.
    async fn files(self, parts: &[String], tests: &[&str]) -> Vec<String> {
        if parts.is_empty() {
            return Vec::new();
        }
        let mut find = Command::new(&self.worktree.dir, ["find"]);
        // Without its slash, a folder that has become a link is not followed.
        find.argv.extend(parts.iter().map(|part| format!("./{}", part.trim_end_matches('/'))));
        for name in INCIDENTAL.split(' ') {
            find.argv.extend(["-name", name, "-prune", "-o"].map(String::from));
        }
        find.argv.extend([&["!", "-type", "d"], tests, &["-print0"]].concat().into_iter().map(String::from));
        // It also fails for a part that is gone, and then the count tells.
        let found = process::run(self.worktree.machine(), &find, LIMIT).await.unwrap_or_default().stdout;
        found.split('\0').filter_map(|path| path.strip_prefix("./")).map(Into::into).collect()
    }

    async fn holds(self, folder: &str, name: &str) -> bool {
        folder.ends_with('/')
            && self.worktree.machine().stat(&self.worktree.path(&format!("{folder}{name}"))).await.is_ok()
    }

    fn seal_file(self) -> String {
        paths::join(&self.worktree.git_dir, "thirdshift-installed")
    }
}
