//! Fresh agent sessions, through a host's headless mode or any command. We never call a model ourselves.
//!
//! Workflows do not come here for a reply: they call [`crate::engine::workflow::Run::ask`], which journals, retries and pays.

mod claude;
mod command;
mod gate;
mod meter;
mod opencode;
mod request;

use std::cell::{OnceCell, RefCell};

use jiff::{SignedDuration, Timestamp};
use serde_json::Value;

pub use self::gate::Gate;
pub use self::meter::Meter;
pub use self::request::{CallResult, Fault, Request, ToolUse, Tools, Usage, schema_of};
use crate::base::failure::{Failure, Result};
use crate::base::hosts::{AGENT_VARIABLE, HostName};
use crate::base::{paths, text};
use crate::project::Project;
use crate::project::user_config::{self, UserConfig};
use crate::rules::config::Reviewers;
use crate::system::files;
use crate::system::machine::{Command, Machine, MachineErrorKind};
use crate::system::process::{self, Output};

/// What would let an agent, or a check that it runs, act on a remote as the user.
pub const WITHHELD: [&str; 8] = [
    "GH_TOKEN",
    "GITHUB_TOKEN",
    "GH_ENTERPRISE_TOKEN",
    "GITHUB_ENTERPRISE_TOKEN",
    "GITLAB_TOKEN",
    "NPM_TOKEN",
    "NODE_AUTH_TOKEN",
    "SSH_AUTH_SOCK",
];

/// Who plays each role for one project.
pub struct Agents {
    /// `None` when the user's own command plays every role.
    host: Option<HostName>,
    user: user_config::Agents,
    models: Reviewers,
    /// The user's checkout. Its settings are trusted; a worktree's are not.
    checkout: String,
    permissions: OnceCell<Value>,
    /// A worktree, and a variable for the agents that work in it.
    variables: RefCell<Vec<(String, &'static str, String)>>,
    pub gate: Gate,
}

/// One try at a request.
pub struct Call<'a> {
    pub request: &'a Request,
    pub schema: &'a Value,
    /// What was wrong with the last reply.
    pub correction: Option<&'a str>,
    pub usd_left: f64,
    /// A private folder for files that the session reads.
    pub scratch: &'a str,
}

impl Agents {
    /// `wanted` is the host that was asked for, or whose session started the work.
    pub async fn choose(machine: &dyn Machine, project: &Project, wanted: Option<HostName>) -> Result<Self> {
        let user = UserConfig::load(machine).await?.agents;
        let name = match wanted.or(user.host) {
            _ if user.command.is_some() => None,
            Some(name) => Some(name),
            None => Some(installed(machine).await?),
        };
        Ok(Self {
            host: name,
            user,
            models: project.config.reviewers.clone(),
            checkout: project.root.clone(),
            permissions: OnceCell::new(),
            variables: RefCell::default(),
            gate: Gate::default(),
        })
    }

    pub fn host(&self) -> Option<HostName> {
        self.host
    }

    /// From now on, every agent that works in `dir` or below it gets this variable.
    pub fn set_variable(&self, dir: &str, name: &'static str, value: String) {
        self.variables.borrow_mut().push((dir.into(), name, value));
    }

    /// Who is billed, to follow the words "billed to".
    pub fn billing(&self, machine: &dyn Machine) -> String {
        let main = match self.host {
            Some(HostName::Claude) => claude::billing(machine.facts()),
            Some(HostName::Opencode) => "the provider that opencode is logged in to",
            None => "whatever your agent command uses",
        };
        let roles: Vec<&str> = self.user.roles.keys().map(String::as_str).collect();
        if roles.is_empty() { main.into() } else { format!("{main}, and your own command for: {}", roles.join(", ")) }
    }

    /// The process that makes this call.
    pub async fn command(&self, machine: &dyn Machine, call: &Call<'_>) -> Result<Command> {
        let request = call.request;
        let command = match (self.user.command_for(&request.role), self.host) {
            (Some(line), _) => command::start(machine, line, call, &self.model(request)),
            (None, Some(HostName::Opencode)) => {
                let base = opencode::base(machine, &self.checkout).await?;
                let permissions = self.permissions(opencode::permissions(machine, &base)).await?;
                let base = Command { cwd: opencode::start_dir(machine, request, &self.checkout).await?, ..base };
                opencode::start(
                    machine.facts(),
                    base,
                    call,
                    &self.model(request),
                    &call.store_shared(machine).await?,
                    permissions,
                )
            }
            (None, _) => {
                let permissions = self.permissions(claude::permissions(machine, &self.checkout)).await?;
                claude::start(call, &self.model(request), &call.store_shared(machine).await?, permissions)
            }
        };
        let dir = command.cwd.clone();
        let mut command = command.env(AGENT_VARIABLE, &request.role).env("PWD", dir);
        for (_, name, value) in
            self.variables.borrow().iter().filter(|(dir, ..)| paths::below(dir, &request.dir).is_some())
        {
            command = command.env(name, value);
        }
        Ok(WITHHELD.into_iter().fold(command, Command::without_env))
    }

    /// For the output of the process of [`Self::command`].
    pub fn meter(&self, call: &Call) -> Meter {
        Meter::new(self.host.filter(|_| self.user.command_for(&call.request.role).is_none()), call.usd_left)
    }

    /// What the process of [`Self::command`] came to. The reply is not validated yet.
    pub fn outcome(&self, request: &Request, output: &Output, now: Timestamp) -> CallResult {
        let mut outcome = match (self.user.command_for(&request.role), self.host) {
            (Some(_), _) => command::outcome(output),
            (None, Some(HostName::Opencode)) => opencode::outcome(output, now),
            (None, _) => claude::outcome(output),
        };
        if output.timed_out && !matches!(outcome.reply, Err(Fault::Provider(_))) {
            outcome.reply = Err(Fault::Unusable("it ran out of time".into()));
        } else if output.is_flooded() {
            outcome.reply = Err(Fault::Unusable(process::FLOODED.into()));
        }
        outcome
    }

    /// A model's name, or a tier's where the project maps it to none.
    fn model(&self, request: &Request) -> String {
        let named = request.model.as_ref().or(self.models.model_overrides.get(&request.role));
        let named = named.map_or(request.tier.name(), String::as_str);
        self.models.tier_map.get(named).map_or(named, String::as_str).to_owned()
    }

    /// The user's own permission rules, read once.
    async fn permissions(&self, read: impl Future<Output = Result<Value>>) -> Result<&Value> {
        let _turn = self.gate.alone().await;
        if let Some(known) = self.permissions.get() {
            return Ok(known);
        }
        let read = read.await?;
        Ok(self.permissions.get_or_init(|| read))
    }
}

impl Call<'_> {
    fn prompt(&self) -> String {
        let prompt = &self.request.prompt;
        match self.correction {
            Some(fault) => format!("{prompt}\n\nAn earlier reply to this task was refused: {fault}."),
            None => prompt.clone(),
        }
    }

    /// Hosts cache the system prompt, and take long additions to it only from a file.
    async fn store_shared(&self, machine: &dyn Machine) -> Result<String> {
        let shared = format!("{}\n{}", include_str!("unattended.md"), self.request.shared);
        let path = paths::join(self.scratch, &format!("{}.md", &text::sha256(shared.as_bytes())[..16]));
        if !files::exists(machine, &path).await? {
            files::replace_private(machine, &path, shared.as_bytes()).await?;
        }
        Ok(path)
    }
}

async fn installed(machine: &dyn Machine) -> Result<HostName> {
    for (name, program) in [(HostName::Claude, "claude"), (HostName::Opencode, "opencode")] {
        let probe = Command::new(&machine.facts().package_root, [program, "--version"]);
        match process::run(machine, &probe, SignedDuration::from_secs(60)).await {
            Err(error) if error.kind == MachineErrorKind::NotFound => {}
            _ => return Ok(name),
        }
    }
    Err(Failure::usage(format!(
        "Neither `claude` nor `opencode` is on PATH. Install one, or set agents.command in {}.",
        UserConfig::path(machine)
    )))
}

/// Each line of `text` that is a JSON value. Hosts also print other things.
fn json_lines(text: &str) -> impl Iterator<Item = Value> {
    text.lines().filter_map(|line| serde_json::from_str(line).ok())
}

/// Why a process that gave no answer ended.
fn silence(output: &Output) -> Fault {
    let ended = output.code.map_or("a signal ended it".into(), |code| format!("it exited with {code}"));
    match text::one_line(text::tail(&output.stderr, 400)) {
        said if said.is_empty() => Fault::Unusable(format!("{ended} and gave no reply")),
        said => Fault::Unusable(format!("{ended} and gave no reply: {said}")),
    }
}
