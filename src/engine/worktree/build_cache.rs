//! Sparing a new worktree the compiling of its dependencies. Cargo keeps them in the project, not in the home folder.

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
const COPY_LIMIT: SignedDuration = SignedDuration::from_mins(5);

impl Worktree {
    /// Copies what was compiled in the worktree `other`, where nothing may have been built since this one was made.
    /// The copies keep their times, so Cargo finds all of the project's own files newer, and compiles those again.
    pub async fn borrow_build_cache(&self, other: &str) {
        // Without it, the first build is only slower.
        let _ = copy_targets(self.machine(), other, &self.dir).await;
    }
}

async fn copy_targets(machine: &dyn Machine, from: &str, to: &str) -> Result<()> {
    let ignored = Git::new(machine, from).ignored_matches().await?;
    for folder in ignored.iter().filter(|path| path.ends_with('/')) {
        let theirs = paths::join(from, folder);
        let ours = paths::join(to, folder);
        let is_cargos = files::exists(machine, &paths::join(&theirs, CARGO_MARK)).await?;
        if is_cargos && !files::exists(machine, &ours).await? {
            copy_target(machine, &theirs, &ours).await?;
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
            if !process::run(machine, &copy, COPY_LIMIT).await?.succeeded() {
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
