//! A worktree that works: installed, set up, with a slot of its own, and committed to only by us.

pub mod folders;
pub mod ignored;
pub mod nested;

use std::cell::RefCell;

use serde::{Deserialize, Serialize};

use crate::base::failure::{Exit, Failure, Reason, Result};
use crate::base::{paths, text};
use crate::engine::agents::WITHHELD;
use crate::engine::workflow::Run;
use crate::project::verify;
use crate::rules::checks::Routine;
use crate::system::git::{Git, LOCAL_EXCLUDES};
use crate::system::machine::{Command, FileKind, Machine, WriteMode, WriteOptions, found};
use crate::system::places::Repository;
use crate::system::{files, lock, process, stored};

/// A folder at the top of the worktree for files that agents read and nobody commits.
pub const SCRATCH: &str = ".thirdshift-work";
/// How many files make a folder crowded.
const CROWD: usize = 100;
const SLOT_VARIABLE: &str = "THIRDSHIFT_SLOT";
/// A change to one of these calls for the install command again.
const MANIFESTS: &str = "package.json package-lock.json npm-shrinkwrap.json yarn.lock pnpm-lock.yaml bun.lock bun.lockb \
    pyproject.toml setup.py setup.cfg uv.lock poetry.lock pdm.lock Pipfile Pipfile.lock requirements.txt \
    requirements-dev.txt Gemfile Gemfile.lock go.mod go.sum Cargo.lock composer.json composer.lock mix.lock deno.lock";

#[derive(Clone)]
pub struct Worktree {
    /// The top of the worktree, and the project in it.
    pub dir: String,
    pub root: String,
    pub slot: u32,
    pub routine: Routine,
    pub run: Run,
    pub repository: Repository,
    /// The file in which [`crate::engine::worktree::ignored`] keeps what the set-up made.
    pub ledger: String,
    name: String,
    head: RefCell<String>,
    /// The commit whose dependencies are installed.
    installed: RefCell<String>,
    has_identity: bool,
}

/// Where a worktree is made, and how.
pub struct Site<'a> {
    pub repository: &'a Repository,
    /// The user's project, which ignored files are copied from.
    pub root: &'a str,
    pub routine: &'a Routine,
}

#[derive(Serialize, Deserialize)]
struct Slot {
    worktree: String,
}

impl Worktree {
    /// The worktree `name`, set up at `commit`. One that is already set up is taken as it is, files and all.
    /// A failed set-up is exit 2, and leaves nothing behind.
    pub async fn open(run: &Run, site: &Site<'_>, name: &str, commit: &str) -> Result<Self> {
        let machine = run.machine();
        let made = folders::ensure(machine, site.repository, name, commit, None).await;
        let dir = made.map_err(|failure| failure.because(Reason::WorktreeUnusable))?;
        let git = Git::new(machine, &dir);
        let found = git.run(&["rev-parse", "--absolute-git-dir", "HEAD"]).await?;
        let (git_dir, head) = found.rsplit_once('\n').unwrap_or_default();
        let worktree = Self {
            root: paths::join(&dir, paths::below(&site.repository.root, site.root).unwrap_or_default()),
            slot: take_slot(run, site.repository, &dir).await?,
            routine: site.routine.clone(),
            run: run.clone(),
            repository: site.repository.clone(),
            ledger: paths::join(git_dir, "thirdshift-ignored.json"),
            name: name.into(),
            head: head.to_owned().into(),
            installed: commit.to_owned().into(),
            has_identity: git.query(&["-c", "user.useConfigOnly=true", "var", "GIT_COMMITTER_IDENT"]).await?.is_some(),
            dir: dir.clone(),
        };
        run.agents().set_variable(&dir, SLOT_VARIABLE, worktree.slot.to_string());
        let excludes = paths::join(git_dir, LOCAL_EXCLUDES);
        if !files::exists(machine, &excludes).await?
            && let Err(failure) = worktree.set_up(site.root, &excludes).await
        {
            worktree.close().await?;
            return Err(failure.because(Reason::SetUpFailed));
        }
        Ok(worktree)
    }

    pub fn git(&self) -> Git<'_> {
        Git::new(self.run.machine(), &self.dir)
    }

    pub fn head(&self) -> String {
        self.head.borrow().clone()
    }

    /// One of the project's command lines, to run in `dir` below its root.
    fn shell(&self, dir: &str, line: &str) -> Command {
        let cwd = paths::join(&self.root, dir);
        // Even an install runs what an agent wrote, which must not act on GitHub as we do.
        process::shell(self.run.machine(), &cwd, line)
            .without_env("GH_TOKEN")
            .without_env("GH_ENTERPRISE_TOKEN")
            .env(SLOT_VARIABLE, self.slot.to_string())
            .env("PWD", cwd)
    }

    /// Runs git with an identity of ours where the user has none.
    pub async fn write(&self, args: &[&str], input: &str) -> Result<String> {
        let mut own = vec!["-c", "commit.gpgSign=false", "-c", "rerere.enabled=false"];
        if !self.has_identity {
            own.extend(["-c", "user.name=Thirdshift", "-c", "user.email=thirdshift@localhost"]);
        }
        let command = self.git().sparing_local(&[&own, args].concat()).await;
        self.git().run_command(command.stdin(input)).await
    }

    /// Runs a git command that moves HEAD, such as a checkout or a merge.
    pub async fn move_head(&self, args: &[&str]) -> Result<()> {
        self.write(args, "").await?;
        self.head.replace(self.git().run(&["rev-parse", "HEAD"]).await?);
        Ok(())
    }

    /// Commits the index, and moves `refs` there in one step. With nothing new it commits nothing, so it may repeat.
    pub async fn commit_index(&self, message: &str, refs: &[String]) -> Result<()> {
        let (git, parent) = (self.git(), self.head());
        let tree = git.run(&["write-tree"]).await?;
        let commit = match tree == git.run(&["rev-parse", &format!("{parent}^{{tree}}")]).await? {
            true => parent,
            false => self.write(&["commit-tree", &tree, "-p", &parent], message).await?,
        };
        self.advance(commit, refs).await
    }

    /// Makes `commit`, whose files are those of the worktree, the head.
    pub async fn advance(&self, commit: String, refs: &[String]) -> Result<()> {
        let updates: String = refs.iter().map(|name| format!("update {name} {commit}\n")).collect();
        self.write(&["update-ref", "-m", "thirdshift", "--stdin"], &updates).await?;
        self.head.replace(commit);
        Ok(())
    }

    /// Drops whatever is not committed.
    pub async fn restore(&self) -> Result<()> {
        folders::restore(self.run.machine(), &self.dir, &self.head()).await
    }

    /// The tracked files that differ from what is staged.
    pub async fn rewritten(&self) -> Result<Vec<String>> {
        self.names(&["ls-files", "-z", "--modified"]).await
    }

    /// Makes the tracked files those of the head.
    pub async fn drop_rewrites(&self) -> Result<()> {
        self.write(&["read-tree", "--reset", "-u", &self.head()], "").await.map(drop)
    }

    /// The files that git neither tracks nor ignores. A repository among them ends in `/`.
    pub async fn untracked(&self, flags: &[&str]) -> Result<Vec<String>> {
        self.names(&[&["ls-files", "-z", "--others", "--exclude-standard"], flags].concat()).await
    }

    /// The files that differ, from the top of the worktree.
    pub async fn changed_since(&self, commit: &str) -> Result<Vec<String>> {
        self.names(&["diff-tree", "-r", "-z", "--name-only", commit, &self.head()]).await
    }

    /// Installs again if a manifest has changed since the last install. Returns the log if that fails.
    pub async fn reinstall(&self) -> Result<Option<String>> {
        let (Some(line), since) = (&self.routine.install, self.installed.borrow().clone()) else { return Ok(None) };
        if since == self.head() || !self.changed_since(&since).await?.iter().any(|path| is_manifest(path)) {
            return Ok(None);
        }
        let log = self.prepare("", line).await?;
        if log.is_none() {
            self.installed.replace(self.head());
        }
        Ok(log)
    }

    /// Runs a check without the user's tokens, and returns its log if it fails or cannot start.
    pub async fn attempt(&self, dir: &str, line: &str) -> Result<Option<String>> {
        self.log_of(WITHHELD.into_iter().fold(self.shell(dir, line), Command::without_env)).await
    }

    /// The same for an install or a set-up, which may need a token to fetch what is private.
    pub async fn prepare(&self, dir: &str, line: &str) -> Result<Option<String>> {
        self.preparing(self.log_of(self.shell(dir, line))).await
    }

    async fn log_of(&self, command: Command) -> Result<Option<String>> {
        match self.run.exec(command, verify::LIMIT).await {
            Ok(output) => Ok(verify::log_if_red(&output)),
            Err(failure) if failure.exit() == Exit::Usage => Ok(Some(failure.to_string())),
            Err(failure) => Err(failure),
        }
    }

    /// Tears it down and removes it, with whatever is uncommitted. Returns the log of a teardown that failed.
    pub async fn close(&self) -> Result<Option<String>> {
        let machine = self.run.machine();
        let log = match &self.routine.tear_down {
            // Not through the run, which starts nothing once it is told to stop.
            Some(line) => match process::run(machine, &self.shell("", line), verify::LIMIT / 10).await {
                Ok(output) => verify::log_if_red(&output),
                Err(error) => Some(error.message),
            },
            None => None,
        };
        folders::remove(machine, &self.repository, &self.name).await.map(|()| log)
    }

    pub async fn names(&self, args: &[&str]) -> Result<Vec<String>> {
        Ok(self.write(args, "").await?.split_terminator('\0').map(Into::into).collect())
    }

    /// Copies from `source`, installs and sets up. Returns the name, the line and the log of a command that fails.
    pub async fn furnish(&self, source: &str) -> Result<Option<(&str, String, String)>> {
        for file in &self.routine.copy {
            copy(self.run.machine(), &paths::join(source, file), &paths::join(&self.root, file)).await?;
        }
        for (name, line) in [("install", &self.routine.install), ("set-up", &self.routine.set_up)] {
            let Some(line) = line else { continue };
            if let Some(log) = self.log_of(self.shell("", line)).await? {
                return Ok(Some((name, text::one_line(line), log)));
            }
        }
        if !self.routine.copy.is_empty() || self.routine.install.is_some() || self.routine.set_up.is_some() {
            self.drop_rewrites().await?;
        }
        Ok(None)
    }

    /// Writing `excludes` comes last, and marks the set-up as done.
    async fn set_up(&self, source: &str, excludes: &str) -> Result<()> {
        let machine = self.run.machine();
        if let Some((name, line, log)) = self.furnish(source).await? {
            let message = format!("The {name} command, `{line}`, failed in a fresh worktree. Mend it first.\n{log}");
            return Err(Failure::new(Reason::SetUpFailed, message));
        }
        // The copies and what the set-up made stay local, even if the base, or later an agent, does not ignore them.
        let (within, mut made) = (paths::below(&self.dir, &self.root).unwrap_or_default(), vec![SCRATCH.to_owned()]);
        for file in &self.routine.copy {
            let is_folder =
                machine.stat(&paths::join(&self.root, file)).await.is_ok_and(|stat| stat.kind == FileKind::Dir);
            made.extend((!is_folder).then(|| paths::join(within, file)));
        }
        made.extend(self.unignored_output().await?);
        let mut local: Vec<String> = self.open_ledger(made).await?.iter().map(|path| pattern(path)).collect();
        let own = self.git().query(&["config", "--path", "core.excludesFile"]).await?;
        let own = own.unwrap_or_else(|| paths::join(&crate::system::places::config_dir(machine), "../git/ignore"));
        local.insert(0, String::from_utf8_lossy(&machine.read(&own).await.unwrap_or_default()).into());
        files::replace_private(machine, excludes, (local.join("\n") + "\n").as_bytes()).await
    }

    /// File by file, since the work may belong in a folder that the set-up began. A crowded folder is a tool's own.
    async fn unignored_output(&self) -> Result<Vec<String>> {
        let mut output = self.untracked(&["--directory", "--no-empty-directory"]).await?;
        if output.iter().any(|path| path.ends_with('/')) {
            let files = self.untracked(&[]).await?;
            let opened = output.iter().flat_map(|path| {
                let inside: Vec<&String> = files.iter().filter(|file| paths::below(path, file).is_some()).collect();
                if inside.len() > CROWD || path.ends_with("node_modules/") { vec![path] } else { inside }
            });
            output = opened.cloned().collect();
        }
        Ok(output)
    }
}

pub fn is_manifest(path: &str) -> bool {
    MANIFESTS.split_whitespace().any(|name| name == paths::file_name(path))
}

/// The ignore pattern for exactly this path.
fn pattern(path: &str) -> String {
    let escaped = path.chars().flat_map(|c| "\\*?[ ".contains(c).then_some('\\').into_iter().chain([c]));
    std::iter::once('/').chain(escaped).collect()
}

/// The lowest number, from 1, that no other worktree has. It stays with the worktree through a kill.
async fn take_slot(run: &Run, repository: &Repository, dir: &str) -> Result<u32> {
    let (machine, path) = (run.machine(), |slot: u32| repository.state(&format!("slots/{slot}.json")));
    let take = async {
        let (mut slot, mut free) = (1, None);
        while let Some(Slot { worktree }) = stored::read(machine, &path(slot)).await? {
            if worktree == dir {
                return Ok(slot);
            } else if free.is_none() && !files::exists(machine, &worktree).await? {
                free = Some(slot);
            }
            slot += 1;
        }
        let slot = free.unwrap_or(slot);
        stored::write(machine, &path(slot), &Slot { worktree: dir.into() }).await.map(|()| slot)
    };
    lock::briefly(machine, &repository.state("slots/lock"), take).await
}

/// A file or a folder, with its permissions. One that the user does not have is passed over.
pub async fn copy(machine: &dyn Machine, from: &str, to: &str) -> Result<()> {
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
