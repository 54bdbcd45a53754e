//! Noticing that a command has changed what was installed or set up. No commit would hold that change, so no check may
//! pass on it.

use jiff::SignedDuration;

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

#[derive(Default)]
struct Files {
    count: usize,
    /// Since the seal.
    written: Vec<String>,
}

impl Files {
    /// `find` names each file, and a written one twice in a row.
    fn printed(by_find: &str) -> Self {
        let mut files = Self::default();
        let mut previous = "";
        for path in by_find.split('\0').filter_map(|path| path.strip_prefix("./")) {
            if path == previous {
                files.written.push(path.into());
                previous = "";
            } else {
                files.count += 1;
                previous = path;
            }
        }
        files
    }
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
        let count = self.files(&self.parts().await?, None).await.count;
        files::replace_unsynced(self.worktree.machine(), &self.seal_file(), count.to_string().as_bytes()).await
    }

    /// The files that were written since the seal. `None` if nothing has changed, and empty if files were only removed.
    pub async fn changes(self) -> Result<Option<Vec<String>>> {
        let seal = self.seal_file();
        let Some(sealed_count) = files::read_text(self.worktree.machine(), &seal).await? else { return Ok(None) };
        let Files { count, written } = self.files(&self.parts().await?, Some(&seal)).await;
        let is_same = written.is_empty() && count.to_string() == sealed_count;
        Ok((!is_same).then_some(written))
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

    async fn files(self, parts: &[String], seal: Option<&str>) -> Files {
        if parts.is_empty() {
            return Files::default();
        }
        let mut find = Command::new(&self.worktree.dir, ["find"]);
        // Without its slash, a folder that has become a link is not followed.
        find.argv.extend(outermost(parts).map(|part| format!("./{}", part.trim_end_matches('/'))));
        for name in INCIDENTAL.split(' ') {
            find.argv.extend(["-name", name, "-prune", "-o"].map(String::from));
        }
        find.argv.extend(["!", "-type", "d", "-print0"].map(String::from));
        if let Some(seal) = seal {
            // By the time of the last change of status, which a copy or an archive cannot set back.
            find.argv.extend(["-cnewer", seal, "-print0"].map(String::from));
        }
        // It also fails for a part that is gone, and then the count tells.
        let found = process::run(self.worktree.machine(), &find, LIMIT).await.unwrap_or_default().stdout;
        Files::printed(&found)
    }

    async fn holds(self, folder: &str, name: &str) -> bool {
        folder.ends_with('/')
            && self.worktree.machine().stat(&self.worktree.path(&format!("{folder}{name}"))).await.is_ok()
    }

    fn seal_file(self) -> String {
        paths::join(&self.worktree.git_dir, "thirdshift-installed")
    }
}

/// So that `find` comes to no file twice.
fn outermost(parts: &[String]) -> impl Iterator<Item = &String> {
    let folders: Vec<&String> = parts.iter().filter(|part| part.ends_with('/')).collect();
    let holds = |folder: &String, part: &String| folder != part && paths::below(folder, part).is_some();
    parts.iter().filter(move |part| !folders.iter().any(|folder| holds(folder, part)))
}
