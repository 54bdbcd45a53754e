//! Cargo keeps compiled dependencies in the project, not in a cache. A new worktree is spared compiling them, and no
//! check uses those that an agent compiled.

use jiff::SignedDuration;

use super::Worktree;
use crate::base::failure::Result;
use crate::base::paths;
use crate::system::git::Git;
use crate::system::machine::{Command, FileKind, Machine};
use crate::system::{files, process};

/// Cargo writes these at the top of its `target` folder.
const CARGO_MARK: &str = ".rustc_info.json";
const CACHE_TAG: &str = "CACHEDIR.TAG";
/// The folders of a profile, such as `target/debug`, that are copied. The project's programs lie beside them, and are
/// left behind. The fingerprints come last, because Cargo builds anew whatever has none.
const PARTS: [&str; 3] = ["deps", "build", ".fingerprint"];
const LIMIT: SignedDuration = SignedDuration::from_mins(5);

impl Worktree {
    /// Copies what was compiled in the worktree `other`, where nothing may have been built since this one was made.
    /// The copies keep their times, so Cargo finds all of the project's own files newer, and compiles those again.
    pub async fn borrow_build_cache(&self, other: &str) {
        // Without it, the first build is only slower.
        let _ = copy_targets(self.machine(), other, &self.dir).await;
    }

    /// Cargo takes it that a published crate never changes, so it would keep what it built from one that an agent had
    /// edited in its layer over the caches. It builds anew whatever is missing.
    pub(super) async fn drop_crates_that_agents_compiled(&self) -> Result<()> {
        let machine = self.machine();
        let note = self.agents_note();
        let Some(caches) = self.enclosure.caches() else { return Ok(()) };
        if !files::exists(machine, &note).await? {
            return Ok(());
        }
        for target in cargo_targets(machine, &self.git(), &self.dir).await? {
            // Beside what it builds, rustc lists the sources in `NAME-HASH.d`.
            let mut find = Command::new(&self.dir, ["find", &format!("./{}", target.trim_end_matches('/'))]);
            // A line break in a name would make two paths of it.
            find.argv.extend(["-name", "*\n*", "-prune", "-o", "-type", "f", "-name", "*-*.d"].map(String::from));
            let newer_and_from_the_caches =
                ["-newer", &note, "-exec", "grep", "-lF", paths::file_name(caches), "{}", "+"];
            find.argv.extend(newer_and_from_the_caches.map(String::from));
            let lists = process::run(machine, &find, LIMIT).await?.stdout;
            remove_outputs(machine, &self.dir, &lists).await?;
        }
        files::remove_if_present(machine, &note).await
    }

    /// It is as old as the first shell that an agent has had here since our own last command.
    pub(super) fn agents_note(&self) -> String {
        paths::join(&self.git_dir, "thirdshift-agents")
    }
}

/// The folders that Cargo builds in, from the top of the worktree `dir`.
async fn cargo_targets(machine: &dyn Machine, git: &Git<'_>, dir: &str) -> Result<Vec<String>> {
    let mut targets = Vec::new();
    for folder in git.ignored_matches().await?.into_iter().filter(|path| path.ends_with('/')) {
        if files::exists(machine, &paths::join(dir, &format!("{folder}{CARGO_MARK}"))).await? {
            targets.push(folder);
        }
    }
    Ok(targets)
}

/// `lists` has a path `FOLDER/NAME-HASH.d` to a line, from `dir`. All that was built with it lies beside it, and has that hash.
async fn remove_outputs(machine: &dyn Machine, dir: &str, lists: &str) -> Result<()> {
    let mut folders: Vec<&str> = lists.lines().filter_map(paths::parent).collect();
    folders.dedup();
    for folder in folders {
        let lists_here = lists.lines().filter_map(|list| paths::below(folder, list));
        let hashes: Vec<&str> = lists_here.filter_map(hash_in).collect();
        let folder = paths::join(dir, folder);
        for name in files::file_names(machine, &folder).await? {
            if hash_in(&name).is_some_and(|hash| hashes.contains(&hash)) {
                files::remove_if_present(machine, &paths::join(&folder, &name)).await?;
            }
        }
    }
    Ok(())
}

fn hash_in(file_name: &str) -> Option<&str> {
    let (stem, _) = file_name.split_once('.').unwrap_or((file_name, ""));
    stem.rsplit_once('-').map(|(_, hash)| hash)
}

async fn copy_targets(machine: &dyn Machine, from: &str, to: &str) -> Result<()> {
    for target in cargo_targets(machine, &Git::new(machine, from), from).await? {
        let ours = paths::join(to, &target);
        if !files::exists(machine, &ours).await? {
            copy_target(machine, &paths::join(from, &target), &ours).await?;
        }
    }
    Ok(())
}

async fn copy_target(machine: &dyn Machine, from: &str, to: &str) -> Result<()> {
    for profile in folders_in(machine, from).await? {
        let theirs = paths::join(from, &profile);
        let ours = paths::join(to, &profile);
        let present = folders_in(machine, &theirs).await?;
        if !PARTS.iter().all(|part| present.iter().any(|name| name == part)) {
            continue;
        }
        // Cargo tags only a folder that it has made itself, and the shelf knows a tool's folder by its tag.
        files::replace(machine, &paths::join(to, CACHE_TAG), b"Signature: 8a477f597d28d172789f06886806bc55\n").await?;
        // Only a write makes the folders above it.
        files::replace(machine, &paths::join(&ours, ".cargo-lock"), b"").await?;
        for part in PARTS {
            // This runs outside the sandbox, so it follows no link.
            let copy = Command::new(&ours, ["cp", "-pPR", &paths::join(&theirs, part), "."]);
            if !process::run(machine, &copy, LIMIT).await?.succeeded() {
                return Ok(());
            }
        }
    }
    Ok(())
}

/// A link to a folder is none.
async fn folders_in(machine: &dyn Machine, dir: &str) -> Result<Vec<String>> {
    let entries = machine.list(dir).await?;
    Ok(entries.into_iter().filter(|entry| entry.kind == FileKind::Dir).map(|entry| entry.name).collect())
}
