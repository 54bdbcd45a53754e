//! Running git in one folder.

use jiff::SignedDuration;

use super::{files, places, process};
use crate::base::failure::{Failure, Reason, Result};
use crate::base::paths;
use crate::system::machine::{Command, Machine, MachineErrorKind};

const LIMIT: SignedDuration = SignedDuration::from_mins(10);
/// In the git folder of one of our worktrees: patterns that it ignores in place of the user's global ones.
pub const LOCAL_EXCLUDES: &str = "thirdshift-excludes";
/// They override the user's config.
const SETTINGS: [&str; 4] = [
    "core.quotePath=false",
    // A hook is a command from the repository that nobody was shown.
    "core.hooksPath=/dev/null",
    "core.safecrlf=false",
    "submodule.recurse=false",
];
const EMPTY_TREE: &str = "4b825dc642cb6eb9a060e54bf8d69288fbee4904";

#[derive(Clone, Copy)]
pub struct Git<'a> {
    pub machine: &'a dyn Machine,
    pub dir: &'a str,
}

impl<'a> Git<'a> {
    pub fn new(machine: &'a dyn Machine, dir: &'a str) -> Self {
        Self { machine, dir }
    }

    /// What git printed, without the final newline. Any exit code but 0 is a failure.
    pub async fn run(&self, args: &[&str]) -> Result<String> {
        self.run_command(self.command(args)).await
    }

    /// For questions that git answers "no" to with an exit code.
    pub async fn query(&self, args: &[&str]) -> Result<Option<String>> {
        let output = self.output(&self.command(args)).await?;
        Ok(output.succeeded().then(|| output.stdout.trim_end_matches('\n').to_owned()))
    }

    /// It never prompts, and never takes a lock that the user's own git could trip over.
    pub fn command(&self, args: &[&str]) -> Command {
        let argv =
            ["git"].into_iter().chain(SETTINGS.into_iter().flat_map(|one| ["-c", one])).chain(args.iter().copied());
        Command::new(self.dir, argv)
            .env("GIT_TERMINAL_PROMPT", "0")
            .env("GIT_OPTIONAL_LOCKS", "0")
            .env("GIT_NO_REPLACE_OBJECTS", "1")
    }

    /// For a command that adds or cleans untracked files: it passes over what the worktree's set-up made.
    pub async fn sparing_local(&self, args: &[&str]) -> Command {
        let git_dir = places::linked_git_dir(self.machine, self.dir).await.ok();
        match git_dir.map(|dir| paths::join(&dir, LOCAL_EXCLUDES)) {
            Some(file) if self.machine.stat(&file).await.is_ok() => {
                self.command(&[&["-c", &format!("core.excludesFile={file}")], args].concat())
            }
            _ => self.command(args),
        }
    }

    pub async fn run_command(&self, command: Command) -> Result<String> {
        let output = self.output(&command).await?;
        if !output.succeeded() {
            let (args, said) = (command.argv[1 + 2 * SETTINGS.len()..].join(" "), output.stderr.trim());
            return Err(Failure::new(Reason::GitFailed, format!("`git {args}` failed in {}: {said}", self.dir)));
        }
        Ok(output.stdout.trim_end_matches('\n').to_owned())
    }

    pub async fn output(&self, command: &Command) -> Result<process::Output> {
        process::run(self.machine, command, LIMIT).await.map_err(|error| match error.kind {
            MachineErrorKind::NotFound => Failure::usage(format!("Cannot run git in {}. Is it on PATH?", self.dir)),
            _ => error.into(),
        })
    }

    /// `diff-tree -p` for someone to read. Plumbing, so that no diff setting, driver or `-diff` attribute hides a line.
    pub async fn patch(&self, args: &[&str]) -> Result<String> {
        self.run(&[&["-c", &format!("attr.tree={EMPTY_TREE}"), "diff-tree", "-r", "-p"], args].concat()).await
    }

    /// Stores the working tree as it stands, untracked files included, and returns the tree's id.
    /// It works on a copy of the index, so the user's staging and files stay as they are.
    pub async fn snapshot_tree(&self) -> Result<String> {
        let index = paths::join(self.dir, &self.run(&["rev-parse", "--git-path", "index"]).await?);
        let copy = format!("{index}.thirdshift-{:08x}", self.machine.random() as u32);
        if let Some(bytes) = crate::system::machine::found(self.machine.read(&index).await)? {
            files::replace_private(self.machine, &copy, &bytes).await?;
        }
        let on_copy = |args: &[&str]| self.command(args).env("GIT_INDEX_FILE", &copy);
        let tree = async {
            // git notices an edit made in the second that the index was written by the index's own date, which the
            // copy has lost. Entering what the original sees as modified anew makes git read those files.
            let modified = self.run(&["ls-files", "--modified", "--stage", "--full-name", "-z", ":/"]).await?;
            if !modified.is_empty() {
                self.run_command(on_copy(&["update-index", "-z", "--index-info"]).stdin(modified)).await?;
            }
            let add = async |pathspecs: &[&str]| {
                // A new file may lie outside a sparse checkout's cone.
                let add = ["-c", "core.sparseCheckout=false", "add", "--all", ":/"];
                let add = self.sparing_local(&[&add, pathspecs].concat()).await;
                self.run_command(add.env("GIT_INDEX_FILE", &copy)).await
            };
            if add(&[]).await.is_err() {
                // git cannot add a repository that has no commit.
                let others = self.run(&["ls-files", "-z", "--others", "--exclude-standard", ":/"]).await?;
                let nested = others.split('\0').filter(|path| path.ends_with('/'));
                let nested: Vec<String> = nested.map(|path| format!(":(exclude,literal){path}")).collect();
                add(&nested.iter().map(String::as_str).collect::<Vec<_>>()).await?;
            }
            self.run_command(on_copy(&["write-tree"])).await
        }
        .await;
        files::remove_if_present(self.machine, &copy).await?;
        tree
    }

    /// A commit of our own, on no branch. It needs no identity from the user and runs no hook.
    pub async fn private_commit(&self, tree: &str, parent: Option<&str>, message: &str) -> Result<String> {
        let mut args = vec!["commit-tree", "--no-gpg-sign", tree];
        args.extend(parent.into_iter().flat_map(|parent| ["-p", parent]));
        let mut command = self.command(&args).stdin(message);
        for role in ["AUTHOR", "COMMITTER"] {
            command = command.env(&format!("GIT_{role}_NAME"), "Thirdshift");
            command = command.env(&format!("GIT_{role}_EMAIL"), "thirdshift@localhost");
        }
        self.run_command(command).await
    }

    /// A branch's tip, and the worktree that has it checked out, which is empty if none has.
    pub async fn branch(&self, name: &str) -> Result<Option<(String, String)>> {
        let list = ["for-each-ref", "--format=%(objectname) %(worktreepath)", &format!("refs/heads/{name}")];
        Ok(self.run(&list).await?.split_once(' ').map(|(tip, place)| (tip.into(), place.into())))
    }

    /// The id of the commit that `name` leads to. A name that looks like a flag stays a name.
    pub async fn commit(&self, name: &str) -> Result<Option<String>> {
        self.query(&["rev-parse", "--verify", "--quiet", "--end-of-options", &format!("{name}^{{commit}}")]).await
    }

    /// `None` before the first commit.
    pub async fn head(&self) -> Result<Option<String>> {
        self.query(&["rev-parse", "--verify", "--quiet", "HEAD"]).await
    }
}
