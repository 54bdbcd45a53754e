//! Git, as named operations. Argument lists and the reading of git's output stay in this folder.
//!
//! `None` and `false` are git's answer "no". An error, a signal or a time-out is always [`Reason::GitFailed`].
//! A parameter that is a `&str` and names a commit or a tree takes any revision, such as a [`CommitId`] or `HEAD`.

mod changes;
mod commits;
mod config;
mod history;
mod ids;
mod index;
mod merging;
mod objects;
mod refs;
mod remote;
mod search;
mod submodules;
mod worktrees;

use jiff::SignedDuration;

pub use self::changes::{Change, ChangeKind, FileSize, Mode, Patch};
pub use self::commits::{Identity, NewCommit};
pub use self::history::{Log, Logged};
pub use self::ids::{BlobId, CommitId, RefName, TreeId};
pub use self::merging::Merge;
pub use self::refs::{Branch, Rename};
pub use self::remote::Push;
use super::{places, process};
use crate::base::failure::{Failure, Reason, Result};
use crate::base::paths;
use crate::base::platform::Platform;
use crate::system::machine::{Command, Machine, MachineErrorKind};

const LIMIT: SignedDuration = SignedDuration::from_mins(10);
/// In the git folder of one of our worktrees: patterns that it ignores in place of the user's global ones.
pub const LOCAL_EXCLUDES: &str = "thirdshift-excludes";
/// They override the user's config.
const SETTINGS: [&str; 5] = [
    "core.quotePath=false",
    // A hook is a command from the repository that nobody was shown.
    "core.hooksPath=/dev/null",
    // By default a power cut can take a commit that our journal already counts on.
    "core.fsync=added,reference",
    "core.safecrlf=false",
    "submodule.recurse=false",
];
/// The exit code with which most of git's questions say "no". Its errors have others.
const NO: i32 = 1;

#[derive(Clone, Copy)]
pub struct Git<'a> {
    pub machine: &'a dyn Machine,
    pub dir: &'a str,
    pin: Pin<'a>,
}

/// What keeps git from taking another repository for ours.
#[derive(Clone, Copy)]
enum Pin<'a> {
    /// It looks in the folders above, as the user's own git does there.
    None,
    /// It looks no higher than our folder.
    Top,
    /// It does not look at all.
    GitDir(&'a str),
}

impl<'a> Git<'a> {
    /// For the worktree whose top is `top`. If that is one no longer, git fails instead of using a repository above.
    pub fn new(machine: &'a dyn Machine, top: &'a str) -> Self {
        Self { machine, dir: top, pin: Pin::Top }
    }

    /// For a worktree in which agents write, whatever becomes of its `.git` file.
    pub fn with_git_dir(machine: &'a dyn Machine, top: &'a str, git_dir: &'a str) -> Self {
        Self { machine, dir: top, pin: Pin::GitDir(git_dir) }
    }

    /// For whichever repository holds `dir`, such as a project's folder. Paths are from `dir`.
    pub fn inside(machine: &'a dyn Machine, dir: &'a str) -> Self {
        Self { machine, dir, pin: Pin::None }
    }

    /// What git printed, without the final newline. Any exit code but 0 is a failure.
    async fn run(&self, args: &[&str]) -> Result<String> {
        self.run_command(self.command(args)).await
    }

    /// For a question that git may answer "no" to.
    async fn ask(&self, args: &[&str]) -> Result<Option<String>> {
        self.ask_command(self.command(args), NO).await
    }

    async fn ask_command(&self, command: Command, code_for_no: i32) -> Result<Option<String>> {
        let output = self.output(&command).await?;
        if output.code == Some(code_for_no) && !output.timed_out {
            return Ok(None);
        }
        self.printed(&command, &output).map(Some)
    }

    /// It never prompts, and never takes a lock that the user's own git could trip over.
    fn command(&self, args: &[&str]) -> Command {
        let settings = SETTINGS.into_iter().flat_map(|setting| ["-c", setting]);
        let argv = ["git"].into_iter().chain(settings).chain(args.iter().copied());
        let command = Command::new(self.dir, argv)
            .env("GIT_TERMINAL_PROMPT", "0")
            .env("GIT_OPTIONAL_LOCKS", "0")
            .env("GIT_NO_REPLACE_OBJECTS", "1");
        let separator = if self.machine.facts().platform == Platform::Windows { ';' } else { ':' };
        match self.pin {
            Pin::None => command,
            // The ceilings are a list, which cannot hold such a path.
            Pin::Top if self.dir.contains(separator) => command.env("GIT_DIR", ".git"),
            Pin::Top => command.env("GIT_CEILING_DIRECTORIES", format!("{}/..", self.dir)),
            Pin::GitDir(git_dir) => command.env("GIT_DIR", git_dir).env("GIT_WORK_TREE", self.dir),
        }
    }

    /// For a command that adds or cleans untracked files: it passes over what the worktree's set-up made.
    async fn sparing_local(&self, args: &[&str]) -> Command {
        let git_dir = match self.pin {
            Pin::GitDir(git_dir) => Some(git_dir.to_owned()),
            Pin::None | Pin::Top => places::linked_git_dir(self.machine, self.dir).await.ok(),
        };
        match git_dir.map(|dir| paths::join(&dir, LOCAL_EXCLUDES)) {
            Some(file) if self.machine.stat(&file).await.is_ok() => {
                self.command(&[&["-c", &format!("core.excludesFile={file}")], args].concat())
            }
            _ => self.command(args),
        }
    }

    async fn run_sparing_local(&self, args: &[&str]) -> Result<String> {
        self.run_command(self.sparing_local(args).await).await
    }

    async fn run_command(&self, command: Command) -> Result<String> {
        let output = self.output(&command).await?;
        self.printed(&command, &output)
    }

    async fn output(&self, command: &Command) -> Result<process::Output> {
        let error = match process::run(self.machine, command, LIMIT).await {
            Ok(output) => return Ok(output),
            Err(error) => error,
        };
        let message = match error.kind {
            _ if self.machine.stat(self.dir).await.is_err() => format!("The folder {} is gone.", self.dir),
            MachineErrorKind::NotFound => format!("Cannot run git in {}. Is it on PATH?", self.dir),
            _ => error.message,
        };
        Err(Failure::new(Reason::GitFailed, message))
    }

    fn printed(&self, command: &Command, output: &process::Output) -> Result<String> {
        if !output.succeeded() {
            return Err(self.failure(command, output));
        }
        Ok(output.stdout.trim_end_matches('\n').to_owned())
    }

    fn failure(&self, command: &Command, output: &process::Output) -> Failure {
        let args = command.argv[1 + 2 * SETTINGS.len()..].join(" ");
        let said = if output.timed_out { "it took too long" } else { output.stderr.trim() };
        Failure::new(Reason::GitFailed, format!("`git {args}` failed in {}: {said}", self.dir))
    }
}

/// The names in what git prints for `-z`.
fn split_names(printed: &str) -> Vec<String> {
    printed.split_terminator('\0').map(Into::into).collect()
}

/// Names as git reads them for `-z`.
fn join_names(names: &[String]) -> String {
    names.iter().map(|name| format!("{name}\0")).collect()
}

/// `args`, and then `paths`, in which no character is a wildcard.
fn with_paths<'a>(args: &[&'a str], paths: &'a [String]) -> Vec<&'a str> {
    let mut all = [&["--literal-pathspecs"], args, &["--"]].concat();
    all.extend(paths.iter().map(String::as_str));
    all
}
