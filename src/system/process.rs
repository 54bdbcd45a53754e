//! Running a process to its end, within a time limit.

use std::pin::pin;

use futures_util::future::{Either, select};
use jiff::SignedDuration;

use crate::base::hosts::{LOGIN_TOKEN_VARIABLE, OWN_CLAUDE_VARIABLE};
use crate::base::paths;
use crate::base::platform::Platform;
use crate::base::secrets::Secrets;
use crate::system::machine::{Child, ChildEvent, Command, Machine, MachineResult, Signal};

/// How long a process has to end after being asked to.
const GRACE: SignedDuration = SignedDuration::from_secs(10);
/// A process that prints without end would otherwise use up our memory.
const MOST_OUTPUT: usize = 128 << 20;
pub const FLOODED: &str = "it printed more than the limit of 128 MiB";

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Output {
    /// Absent when a signal ended the process.
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
    pub timed_out: bool,
}

impl Output {
    pub fn succeeded(&self) -> bool {
        self.code == Some(0) && !self.timed_out
    }

    /// Adds one of `child`'s events, and says whether it was the last. Past the limit, the child is ended.
    pub fn add(&mut self, child: &dyn Child, event: ChildEvent) -> bool {
        match event {
            ChildEvent::Exit { code } => {
                self.code = code.filter(|_| !self.is_flooded());
                return true;
            }
            _ if self.is_flooded() => return false,
            ChildEvent::Stdout { text } => self.stdout.push_str(&text),
            ChildEvent::Stderr { text } => self.stderr.push_str(&text),
        }
        if self.is_flooded() {
            self.stderr.extend(["\nThirdshift ended this process: ", FLOODED, ".\n"]);
            child.signal(Signal::Kill);
        }
        false
    }

    /// Some tools colour their output even in a pipe.
    pub fn without_colours(self) -> Self {
        let plain = |text: &str| anstream::adapter::strip_str(text).to_string();
        Self { stdout: plain(&self.stdout), stderr: plain(&self.stderr), ..self }
    }

    pub fn without(self, secrets: &Secrets) -> Self {
        Self { stdout: secrets.redact(&self.stdout), stderr: secrets.redact(&self.stderr), ..self }
    }

    pub fn is_flooded(&self) -> bool {
        self.stdout.len() + self.stderr.len() > MOST_OUTPUT
    }
}

pub async fn run(machine: &dyn Machine, command: &Command, limit: SignedDuration) -> MachineResult<Output> {
    Ok(finish(machine, &*machine.spawn(command).await?, limit).await)
}

/// Collects what `child` prints until it exits. Past `limit` its whole tree is ended.
pub async fn finish(machine: &dyn Machine, child: &dyn Child, limit: SignedDuration) -> Output {
    let mut output = Output::default();
    if within(machine, limit, collect(child, &mut output)).await.is_none() {
        output.timed_out = true;
        end(machine, child, &mut output).await;
    }
    output
}

/// Asks the tree to end, then forces what is left.
pub async fn end(machine: &dyn Machine, child: &dyn Child, output: &mut Output) {
    child.signal(Signal::Terminate);
    within(machine, GRACE, collect(child, output)).await;
    child.signal(Signal::Kill);
}

/// `None` if `limit` passes first.
pub async fn within<T>(machine: &dyn Machine, limit: SignedDuration, work: impl Future<Output = T>) -> Option<T> {
    match select(pin!(work), machine.sleep(limit)).await {
        Either::Left((value, _)) => Some(value),
        Either::Right(_) => None,
    }
}

/// A command line that a person wrote for their shell, such as a project's check.
pub fn shell(machine: &dyn Machine, cwd: &str, line: &str) -> Command {
    match machine.facts().platform {
        Platform::Windows => Command::new(cwd, ["cmd", "/d", "/s", "/c", &format!("\"{line}\"")]),
        Platform::Linux | Platform::Macos => Command::new(cwd, ["sh", "-c", line]),
    }
}

/// It starts no process.
pub async fn is_on_path(machine: &dyn Machine, program: &str) -> bool {
    find_on_path(machine, program).await.is_some()
}

pub async fn find_on_path(machine: &dyn Machine, program: &str) -> Option<String> {
    let facts = machine.facts();
    let (separator, endings): (_, &[&str]) =
        if facts.platform == Platform::Windows { (';', &[".exe", ".cmd"]) } else { (':', &[""]) };
    let dirs = facts.var("PATH").or(facts.var("Path")).unwrap_or_default().split(separator);
    // A relative one would mean another folder in each worktree, where an agent could put a program.
    for dir in dirs.map(|dir| paths::from_native(dir, facts.platform)).filter(|dir| paths::is_absolute(dir)) {
        for ending in endings {
            let path = paths::join(&dir, &format!("{program}{ending}"));
            if machine.stat(&path).await.is_ok() {
                return Some(path);
            }
        }
    }
    None
}

/// Our own CLI with these arguments.
pub fn thirdshift<S: Into<String>>(machine: &dyn Machine, cwd: &str, args: impl IntoIterator<Item = S>) -> Command {
    let facts = machine.facts();
    let program = [facts.node.clone(), paths::join(&facts.package_root, "bin/thirdshift")];
    Command::new(cwd, program.into_iter().chain(args.into_iter().map(Into::into))).with_whole_path()
}

/// The same, for a process that starts agents. It gets what they need of the session, and would not inherit.
pub fn worker(machine: &dyn Machine, cwd: &str, args: Vec<String>) -> Command {
    let facts = machine.facts();
    let mut command = thirdshift(machine, cwd, args);
    if let Some(token) = facts.login_token() {
        command = command.env(LOGIN_TOKEN_VARIABLE, token);
    }
    if let Some(program) = facts.var(OWN_CLAUDE_VARIABLE) {
        command = command.env(OWN_CLAUDE_VARIABLE, program);
    }
    command
}

async fn collect(child: &dyn Child, output: &mut Output) {
    while !output.add(child, child.next().await) {}
}
