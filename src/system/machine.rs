//! Everything the core needs from the world: files, processes, a clock and randomness.
//!
//! The methods are primitives. Atomic writes, locks and time-outs are built on them once, in [`crate::system`].
//! Paths are absolute and use `/` on every platform.

use crate::base::failure::Failure;
use crate::base::hosts::LOGIN_TOKEN_VARIABLE;
use crate::base::platform::Platform;
use crate::system::repairs::Repairs;
use crate::system::search_paths;
use std::collections::BTreeMap;

use async_trait::async_trait;
use jiff::{SignedDuration, Timestamp, tz::TimeZone};
use serde::{Deserialize, Serialize};
use tsify::Tsify;

#[async_trait(?Send)]
pub trait Machine {
    fn facts(&self) -> &Facts;
    fn repairs(&self) -> &Repairs;
    fn now(&self) -> Timestamp;
    /// A clock that nobody can set and that stands still while the machine sleeps. Only differences mean anything.
    fn awake_time(&self) -> SignedDuration {
        self.now().as_duration()
    }
    fn time_zone(&self) -> TimeZone;
    fn random(&self) -> u64;
    /// Dropping the future cancels the timer.
    async fn sleep(&self, span: SignedDuration);

    async fn read(&self, path: &str) -> MachineResult<Vec<u8>>;
    /// Creates missing parent folders.
    async fn write(&self, path: &str, bytes: &[u8], options: WriteOptions) -> MachineResult<()>;
    /// Waits until the disk has a file's content, or a folder's names, as far as the system can promise that.
    async fn sync(&self, _path: &str) {}
    /// Replaces `to` in one step.
    async fn rename(&self, from: &str, to: &str) -> MachineResult<()>;
    /// Gives a file a second name. Not every host or file system can.
    async fn hard_link(&self, _file: &str, _name: &str) -> MachineResult<()> {
        Err(MachineError { kind: MachineErrorKind::Other, message: "there are no hard links here".into() })
    }
    /// Removes a file, a link or an empty folder.
    async fn remove(&self, path: &str) -> MachineResult<()>;
    /// Does not follow links: they are [`FileKind::Other`].
    async fn list(&self, dir: &str) -> MachineResult<Vec<DirEntry>>;
    /// Follows links.
    async fn stat(&self, path: &str) -> MachineResult<Stat>;
    async fn real_path(&self, path: &str) -> MachineResult<String>;

    /// From now on, every program starts with these changes to our environment, beneath those of its command.
    /// Only a plugin's machine does it: its host may have been started for another project.
    fn use_environment(&self, _changes: BTreeMap<String, Option<String>>) {}
    /// The variables that our programs inherit: those of the facts, after any such changes.
    fn variables(&self) -> BTreeMap<String, Option<String>> {
        self.facts().env.clone()
    }
    /// Brings [`Machine::variables`] up to date. Claude Code takes up new ones from its settings while it runs.
    async fn refresh_variables(&self) -> MachineResult<()> {
        Ok(())
    }
    async fn spawn(&self, command: &Command) -> MachineResult<Box<dyn Child>>;
    /// Starts a process that outlives this one, appending its output to `log`. Returns its id.
    async fn spawn_detached(&self, command: &Command, log: &str) -> MachineResult<u32>;
    /// Whether a process with this id exists. Doubt counts as yes.
    async fn is_alive(&self, pid: u32) -> bool;
    /// Signals the process tree that `pid` leads, if it is still there.
    async fn signal_tree(&self, pid: u32, signal: Signal);

    /// Accepts HTTP requests. Port 0 means any free one. Only our own process can: a plugin starts the CLI.
    async fn listen(&self, _address: &str, _port: u16) -> MachineResult<Box<dyn Listener>> {
        Err(MachineError { kind: MachineErrorKind::Other, message: "only the command line can serve pages".into() })
    }
}

#[async_trait(?Send)]
pub trait Listener {
    fn port(&self) -> u16;
    /// `None` once it has stopped listening.
    async fn next(&self) -> Option<Box<dyn Exchange>>;
}

/// One request. Its body is read only if asked for.
#[async_trait(?Send)]
pub trait Exchange {
    fn request(&self) -> &HttpRequest;
    async fn body(&self) -> MachineResult<Vec<u8>>;
    fn respond(&self, response: HttpResponse);
}

#[derive(Debug, Clone, Default, Deserialize, Tsify)]
pub struct HttpRequest {
    pub method: String,
    /// The path and query, as sent.
    pub target: String,
    /// Names are lowercase.
    pub headers: Vec<(String, String)>,
}

impl HttpRequest {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|(own, _)| own == name).map(|(_, value)| value.as_str())
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct HttpResponse {
    pub status: u16,
    pub headers: Vec<(String, String)>,
    pub body: Vec<u8>,
}

/// A running process. It leads its own tree, so a signal reaches all that it started.
#[async_trait(?Send)]
pub trait Child {
    fn pid(&self) -> Option<u32>;
    /// Output as it arrives, then [`ChildEvent::Exit`]. Dropping the future loses no event.
    async fn next(&self) -> ChildEvent;
    fn signal(&self, signal: Signal);
}

/// What does not change while the process lives.
#[derive(Debug, Clone, Default, Deserialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct Facts {
    pub pid: u32,
    pub platform: Platform,
    pub home: String,
    /// The installed `pkg/` folder.
    pub package_root: String,
    /// The program that runs our CLI: a path, or a name on PATH.
    pub node: String,
    #[tsify(type = "Record<string, string | undefined>")]
    pub env: BTreeMap<String, Option<String>>,
}

impl Facts {
    /// An empty variable counts as unset.
    pub fn var(&self, name: &str) -> Option<&str> {
        self.env.get(name)?.as_deref().filter(|value| !value.is_empty())
    }

    /// The one that agents may use. That of the desktop app is the app's own, and soon expires.
    pub fn login_token(&self) -> Option<&str> {
        let is_in_desktop_app = self.var("CLAUDE_CODE_ENTRYPOINT").is_some_and(|app| app.starts_with("claude-desktop"));
        self.var(LOGIN_TOKEN_VARIABLE).filter(|_| !is_in_desktop_app)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Tsify)]
pub struct WriteOptions {
    pub mode: WriteMode,
    /// Unix permission bits for a new file, where the machine can set them.
    pub permissions: Option<u32>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub enum WriteMode {
    Overwrite,
    /// Fails with [`MachineErrorKind::AlreadyExists`] for all but one of any number of writers.
    CreateNew,
    Append,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, Tsify)]
#[serde(rename_all = "lowercase")]
pub enum FileKind {
    File,
    Dir,
    Other,
}

#[derive(Debug, Clone, PartialEq, Eq, Deserialize, Tsify)]
pub struct DirEntry {
    pub name: String,
    pub kind: FileKind,
}

#[derive(Debug, Clone, Copy, PartialEq, Deserialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct Stat {
    pub kind: FileKind,
    pub size: u64,
    pub mtime_ms: f64,
    #[serde(default)]
    pub permissions: Option<u32>,
}

impl Stat {
    /// Where files have no permissions, any of them may be run.
    pub fn is_executable_file(&self) -> bool {
        self.kind == FileKind::File && self.permissions.is_none_or(|permissions| permissions & 0o111 != 0)
    }

    /// The time since its last change. A clock that was set back makes it old too.
    pub fn age(&self, now: Timestamp) -> SignedDuration {
        SignedDuration::from_millis(now.as_millisecond() - self.mtime_ms as i64).abs()
    }
}

/// A program and its arguments. No shell reads them.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct Command {
    pub argv: Vec<String>,
    pub cwd: String,
    /// Changes to the inherited environment. `None` removes a variable.
    #[tsify(type = "Record<string, string | null>")]
    pub env: BTreeMap<String, Option<String>>,
    /// Written to the process by the first [`Child::next`]. Its input is then closed.
    pub stdin: String,
    /// Its tree is ended if this process dies, even by `kill -9`. Git is better left to finish.
    pub dies_with_us: bool,
    /// See [`Command::with_whole_path`].
    #[serde(skip)]
    pub has_whole_path: bool,
}

impl Command {
    pub fn new<S: Into<String>>(cwd: &str, argv: impl IntoIterator<Item = S>) -> Self {
        Self { argv: argv.into_iter().map(Into::into).collect(), cwd: cwd.into(), ..Self::default() }
    }

    pub fn env(mut self, name: &str, value: impl Into<String>) -> Self {
        self.env.insert(name.into(), Some(value.into()));
        self
    }

    pub fn without_env(mut self, name: &str) -> Self {
        self.env.insert(name.into(), None);
        self
    }

    /// Keeps relative folders, such as `./bin`, in the [`search_paths`]. That is for the project's and the person's own
    /// commands, and for what starts them from a full path.
    pub fn with_whole_path(self) -> Self {
        Self { has_whole_path: true, ..self }
    }

    /// What a machine starts: without those parts of our environment that would do harm in a worktree.
    pub fn as_started(&self, facts: &Facts) -> Self {
        let mut command = self.clone();
        command.drop_hook_variables(facts);
        if !self.has_whole_path && facts.platform != Platform::Windows {
            command.drop_relative_folders(facts);
        }
        command
    }

    /// Git hands its hooks variables that name the user's repository and index. Inherited, they would turn
    /// whatever runs in one of our worktrees on the user's checkout.
    fn drop_hook_variables(&mut self, facts: &Facts) {
        for name in ["GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_PREFIX"] {
            if facts.var(name).is_some() {
                self.env.entry(name.into()).or_insert(None);
            }
        }
    }

    fn drop_relative_folders(&mut self, facts: &Facts) {
        for name in search_paths::ALL {
            let Some(Some(list)) = self.env.get(name).or(facts.env.get(name)) else { continue };
            let absolute = search_paths::without_relative_folders(list);
            if absolute.as_ref() != Some(list) {
                self.env.insert(name.into(), absolute);
            }
        }
    }

    pub fn dying_with_us(self) -> Self {
        Self { dies_with_us: true, ..self }
    }

    pub fn stdin(mut self, text: impl Into<String>) -> Self {
        self.stdin = text.into();
        self
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Deserialize, Tsify)]
#[serde(tag = "type", rename_all = "lowercase")]
pub enum ChildEvent {
    Stdout {
        text: String,
    },
    Stderr {
        text: String,
    },
    /// `code` is absent when a signal ended the process.
    Exit {
        #[tsify(type = "number | null")]
        code: Option<i32>,
    },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, Tsify)]
pub enum Signal {
    #[serde(rename = "SIGINT")]
    Interrupt,
    #[serde(rename = "SIGTERM")]
    Terminate,
    #[serde(rename = "SIGKILL")]
    Kill,
}

pub type MachineResult<T> = Result<T, MachineError>;

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct MachineError {
    pub kind: MachineErrorKind,
    /// Names the path or the program.
    pub message: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum MachineErrorKind {
    NotFound,
    AlreadyExists,
    Other,
}

impl From<MachineError> for Failure {
    fn from(error: MachineError) -> Self {
        Self::usage(error.message)
    }
}

/// Turns "not found" into `None`, and keeps every other error.
pub fn found<T>(result: MachineResult<T>) -> MachineResult<Option<T>> {
    match result {
        Ok(value) => Ok(Some(value)),
        Err(error) if error.kind == MachineErrorKind::NotFound => Ok(None),
        Err(error) => Err(error),
    }
}
