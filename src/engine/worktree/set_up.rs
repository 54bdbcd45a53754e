//! The copies, the install and the set-up, and the record of what they made. None of that is work to deliver.

use serde::{Deserialize, Serialize};

use super::{SCRATCH, Worktree};
use crate::base::failure::{Reason, Result};
use crate::base::{paths, text};
use crate::project::trial::FailedCommand;
use crate::rules::manifests::{is_installs_to_rewrite, lists_dependencies};
use crate::system::git::LOCAL_EXCLUDES;
use crate::system::machine::{FileKind, Machine, WriteMode, WriteOptions, found};
use crate::system::{files, places, store};

/// How many files make a folder crowded.
const CROWD: usize = 100;
/// More changed files than this are a package manager's work, and not worth keeping or naming.
const MOST_EDITS: usize = 12;

#[derive(Clone, Copy)]
pub struct SetUp<'a> {
    pub(super) worktree: &'a Worktree,
}

/// What agents have changed in the set-up's files.
#[derive(Default)]
pub struct Edits {
    /// The run's folder keeps their versions under `undone/`. It may be empty.
    pub files: Vec<String>,
}

/// What is known of one worktree. Paths are from its top, and a folder's ends in `/`.
#[derive(Default, Serialize, Deserialize)]
struct Ledger {
    /// What the copies, the install and the set-up made.
    prepared: Vec<String>,
    /// How many of the run's calls are known to have left that as it was.
    calls: usize,
}

impl SetUp<'_> {
    /// Sets the worktree up, unless that is done.
    pub(super) async fn once(self) -> Result<()> {
        let machine = self.worktree.machine();
        // Writing this file comes last, so it marks the set-up as done.
        let excludes = paths::join(&self.worktree.git_dir, LOCAL_EXCLUDES);
        if files::exists(machine, &excludes).await? {
            return Ok(());
        }
        if let Some(failed) = self.furnish().await? {
            return Err(self.worktree.failed_trial(Reason::SetUpFailed, &[failed], &self.worktree.source).await?);
        }
        // The copies and what the set-up made stay local, even if the base, or later an agent, does not ignore them.
        let mut prepared = vec![SCRATCH.to_owned()];
        prepared.extend(self.copied_files().await);
        prepared.extend(self.unignored_output().await?);
        prepared.extend(self.undelivered().await?);
        let ledger = Ledger { prepared, calls: self.worktree.run.calls().len() };
        self.save(&ledger).await?;
        self.worktree.installed().seal().await?;

        let mut patterns = vec![self.users_excludes().await?];
        patterns.extend(ledger.prepared.iter().map(|path| pattern_for(path)));
        files::replace_private(machine, &excludes, (patterns.join("\n") + "\n").as_bytes()).await
    }

    /// Removes all that was installed and set up, and makes it anew.
    pub async fn afresh(self, edits: &Edits) -> Result<Option<FailedCommand>> {
        // The set-up may have made a database, and fail if that is there.
        self.worktree.shell().tear_down().await;
        let mut spoiled = self.made().await?;
        spoiled.retain(|part| edits.files.iter().any(|path| paths::below(part, path).is_some()));
        spoiled.extend(self.worktree.installed().parts().await?);
        self.worktree.git().remove_untracked_under(&spoiled).await?;
        let failed = self.furnish().await?;
        if failed.is_none() {
            let calls = self.worktree.run.calls().len();
            self.save(&Ledger { calls, ..self.ledger().await? }).await?;
            self.worktree.installed().seal().await?;
        }
        Ok(failed)
    }

    /// Copies, installs and sets up.
    async fn furnish(self) -> Result<Option<FailedCommand>> {
        let Worktree { routine, root, enclosure, source, .. } = self.worktree;
        if enclosure.has_walls() {
            self.worktree.nested().check_out_submodules().await?;
        }
        for file in &routine.copy {
            copy(self.worktree.machine(), &paths::join(source, file), &paths::join(root, file)).await?;
        }
        for (name, line) in [("install", &routine.install), ("set-up", &routine.set_up)] {
            let Some(line) = line else { continue };
            if let Some(log) = self.worktree.shell().install("", line).await? {
                return Ok(Some(FailedCommand { name: name.into(), line: text::one_line(line), log }));
            }
        }
        if !routine.copy.is_empty() || routine.install.is_some() || routine.set_up.is_some() {
            // A lockfile that was out of date is for the checks' own install to rewrite, and so to deliver.
            if !self.worktree.rewritten().await?.iter().any(|path| is_installs_to_rewrite(path)) {
                self.worktree.installed_for.replace(self.worktree.head());
            }
            self.worktree.drop_rewrites().await?;
        }
        Ok(None)
    }

    /// Installs again if a manifest has changed since the last install. Returns the log if that fails.
    pub async fn reinstall(self) -> Result<Option<String>> {
        let worktree = self.worktree;
        let Some(line) = &worktree.routine.install else { return Ok(None) };
        let installed = worktree.installed_for.borrow().clone();
        if installed == worktree.head() {
            return Ok(None);
        }
        let changed = worktree.changed_since(&installed).await?;
        if !changed.iter().any(|path| lists_dependencies(path)) {
            return Ok(None);
        }
        let was_untouched = worktree.installed().changes().await?.is_none();
        let log = self.run("", line).await?;
        if was_untouched {
            worktree.installed().seal().await?;
        }
        if log.is_none() {
            worktree.installed_for.replace(worktree.head());
        }
        Ok(log)
    }

    /// Runs a command line whose ignored output counts as a part of the set-up. Returns the log if it fails.
    pub async fn run(self, dir: &str, line: &str) -> Result<Option<String>> {
        let before = self.undelivered().await?;
        let log = self.worktree.shell().install(dir, line).await?;
        let mut made = self.undelivered().await?;
        made.retain(|path| !before.contains(path));
        if !made.is_empty() {
            let mut ledger = self.ledger().await?;
            made.retain(|path| !ledger.prepared.contains(path));
            ledger.prepared.extend(made);
            self.save(&ledger).await?;
        }
        Ok(log)
    }

    /// Copies the files for agents from another of our worktrees.
    pub async fn copy_scratch_from(self, other: &str) -> Result<()> {
        copy(self.worktree.machine(), &paths::join(other, SCRATCH), &self.worktree.path(SCRATCH)).await
    }

    /// What the copies, the install and the set-up made.
    pub async fn made(self) -> Result<Vec<String>> {
        Ok(self.ledger().await?.prepared)
    }

    /// Whether an agent has changed anything that was installed or set up, such as a dependency.
    pub async fn keep_edits(self) -> Result<Option<Edits>> {
        let Worktree { run, .. } = self.worktree;
        let mut edited = self.edited_by_tools().await?;
        let by_commands = self.worktree.installed().changes().await?;
        if edited.is_empty() && by_commands.is_none() {
            return Ok(None);
        }
        edited.extend(by_commands.filter(|written| written.len() <= MOST_EDITS).unwrap_or_default());
        edited.sort();
        edited.dedup();
        for path in &edited {
            copy(run.machine(), &self.worktree.path(path), &run.folder().path(&format!("undone/{path}"))).await?;
        }
        Ok(Some(Edits { files: edited }))
    }

    /// This also sees into a build's folder, and needs no `find`, which Windows lacks.
    async fn edited_by_tools(self) -> Result<Vec<String>> {
        let Worktree { run, dir, root, .. } = self.worktree;
        let ledger = self.ledger().await?;
        let calls = run.calls();
        let tools = calls.iter().skip(ledger.calls).flat_map(|call| &call.tools);
        let mut edited = Vec::new();
        for edit in tools.filter(|tool| tool.is_edit()) {
            let file = paths::join(root, &edit.target);
            let Some(path) = paths::below(dir, &file).filter(|path| !path.starts_with(SCRATCH)) else { continue };
            let is_prepared = ledger.prepared.iter().any(|part| paths::below(part, path).is_some());
            if is_prepared && !self.worktree.git().is_tracked(path).await? {
                edited.push(path.to_owned());
            }
        }
        Ok(edited)
    }

    /// The copies that are no folders, from the top of the worktree.
    async fn copied_files(self) -> Vec<String> {
        let Worktree { routine, dir, root, .. } = self.worktree;
        let project_folder = paths::below(dir, root).unwrap_or_default();
        let mut copied = Vec::new();
        for file in &routine.copy {
            let stat = self.worktree.machine().stat(&paths::join(root, file)).await;
            if !stat.is_ok_and(|stat| stat.kind == FileKind::Dir) {
                copied.push(paths::join(project_folder, file));
            }
        }
        copied
    }

    /// File by file, since the work may belong in a folder that the set-up began. A crowded folder is a tool's own.
    async fn unignored_output(self) -> Result<Vec<String>> {
        let tops = self.worktree.git().untracked_folders().await?;
        if !tops.iter().any(|path| path.ends_with('/')) {
            return Ok(tops);
        }
        let files = self.worktree.git().untracked_files().await?;
        let mut output = Vec::new();
        for top in tops {
            let inside: Vec<&String> = files.iter().filter(|file| paths::below(&top, file).is_some()).collect();
            if inside.len() > CROWD || top.ends_with("node_modules/") {
                output.push(top);
            } else {
                output.extend(inside.into_iter().cloned());
            }
        }
        Ok(output)
    }

    /// What no commit would hold.
    async fn undelivered(self) -> Result<Vec<String>> {
        let mut paths = self.worktree.git().ignored_matches().await?;
        paths.extend(self.worktree.nested().changes().await?);
        Ok(paths)
    }

    /// The user's global ignore patterns, whose place our own file takes.
    async fn users_excludes(self) -> Result<String> {
        let machine = self.worktree.machine();
        let configured = self.worktree.git().path_setting("core.excludesFile").await?;
        let file = configured.unwrap_or_else(|| paths::join(&places::config_dir(machine), "../git/ignore"));
        let bytes = machine.read(&file).await.unwrap_or_default();
        Ok(String::from_utf8_lossy(&bytes).into())
    }

    async fn ledger(self) -> Result<Ledger> {
        Ok(store::read(self.worktree.machine(), &self.ledger_file()).await?.unwrap_or_default())
    }

    async fn save(self, ledger: &Ledger) -> Result<()> {
        store::write(self.worktree.machine(), &self.ledger_file(), ledger).await
    }

    fn ledger_file(self) -> String {
        paths::join(&self.worktree.git_dir, "thirdshift-ignored.json")
    }
}

/// The ignore pattern for exactly this path.
fn pattern_for(path: &str) -> String {
    let mut pattern = String::from("/");
    for character in path.chars() {
        if "\\*?[ ".contains(character) {
            pattern.push('\\');
        }
        pattern.push(character);
    }
    pattern
}

/// A file or a folder, with its permissions. One that is not there is passed over.
pub(super) async fn copy(machine: &dyn Machine, from: &str, to: &str) -> Result<()> {
    match found(machine.stat(from).await)? {
        Some(stat) if stat.kind == FileKind::File => {
            let options = WriteOptions { mode: WriteMode::Overwrite, permissions: stat.permissions };
            Ok(machine.write(to, &machine.read(from).await?, options).await?)
        }
        Some(stat) if stat.kind == FileKind::Dir => {
            for entry in machine.list(from).await?.iter().filter(|entry| entry.kind != FileKind::Other) {
                Box::pin(copy(machine, &paths::join(from, &entry.name), &paths::join(to, &entry.name))).await?;
            }
            Ok(())
        }
        _ => Ok(()),
    }
}
