//! Fresh agent sessions, through a host's headless mode or any command. We never call a model ourselves.
//!
//! Workflows do not come here for a reply: they call [`crate::engine::workflow::Run::ask`], which journals, retries and pays.

pub mod back_end;
mod call;
mod claude;
mod command;
mod gate;
mod opencode;
pub mod purse;
mod request;

use std::cell::RefCell;
use std::collections::BTreeMap;

use futures_util::lock::Mutex;
use jiff::{SignedDuration, Timestamp};
use strum::IntoEnumIterator;

use self::back_end::BackEnd;
pub use self::back_end::Meter;
pub use self::call::Call;
use self::command::UserCommand;
pub use self::gate::{Gate, Slot};
use self::purse::Purse;
pub use self::request::{CallResult, Fault, Request, ToolUse, Tools, Usage, schema_of};
use crate::base::failure::{Failure, Result};
use crate::base::hosts::{AGENT_VARIABLE, BackEndName};
use crate::base::paths;
use crate::engine::sandbox::{AgentShell, Enclosures};
use crate::project::Project;
use crate::project::instructions::Library;
use crate::project::user_config::UserConfig;
use crate::rules::config::Reviewers;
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
    /// `None` when the user's own command is the main back end.
    name: Option<BackEndName>,
    /// Plays every role that has no back end of its own.
    main: Box<dyn BackEnd>,
    by_role: BTreeMap<String, UserCommand>,
    models: Reviewers,
    checkout: String,
    /// What [`Library::lay_out`] gave, once it has been asked.
    instructions: Mutex<Option<String>>,
    variables: RefCell<Vec<Variable>>,
    pub gate: Gate,
    pub purse: Purse,
    pub enclosures: Enclosures,
}

/// For the agents that work in `dir` or below it.
struct Variable {
    dir: String,
    name: &'static str,
    value: String,
}

impl Agents {
    /// `wanted` is the back end that was asked for, or the host whose session started the work.
    pub async fn choose(machine: &dyn Machine, project: &Project, wanted: Option<BackEndName>) -> Result<Self> {
        let user = UserConfig::load(machine).await?.agents;
        let (name, main): (_, Box<dyn BackEnd>) = match user.command {
            Some(line) => (None, Box::new(UserCommand { line })),
            None => {
                let name = match wanted.or(user.host) {
                    Some(name) => name,
                    None => first_installed(machine).await?,
                };
                (Some(name), back_end::named(name, &project.root, user.extra_usage))
            }
        };
        Ok(Self {
            name,
            main,
            by_role: user.roles.into_iter().map(|(role, line)| (role, UserCommand { line })).collect(),
            models: project.config.reviewers.clone(),
            checkout: project.root.clone(),
            instructions: Mutex::default(),
            variables: RefCell::default(),
            gate: Gate::default(),
            purse: Purse::default(),
            enclosures: Enclosures::default(),
        })
    }

    /// What `--host` would name to get the same agents.
    pub fn host(&self) -> Option<BackEndName> {
        self.name
    }

    /// From now on, every agent that works in `dir` or below it gets this variable.
    pub fn set_variable(&self, dir: &str, name: &'static str, value: String) {
        self.variables.borrow_mut().push(Variable { dir: dir.into(), name, value });
    }

    /// Who is billed, to follow the words "billed to".
    pub fn billing(&self, machine: &dyn Machine) -> String {
        let main = self.main.billing(machine.facts());
        if self.by_role.is_empty() {
            return main.into();
        }
        let roles: Vec<&str> = self.by_role.keys().map(String::as_str).collect();
        format!("{main}, and your own command for: {}", roles.join(", "))
    }

    /// Walls for one try at this request, if it is to have a shell and works in an enclosure that has any.
    pub async fn shell_for(&self, machine: &dyn Machine, request: &Request) -> Result<Option<AgentShell>> {
        match self.enclosures.around(&request.dir) {
            Some(enclosure) if enclosure.has_walls() && request.tools.may_have_shell() => {
                Ok(Some(enclosure.agent_shell(machine, &request.dir).await?))
            }
            _ => Ok(None),
        }
    }

    /// The process that makes this call.
    pub async fn command(&self, machine: &dyn Machine, call: &Call<'_>) -> Result<Command> {
        let walls = call.shell.map(AgentShell::briefing).unwrap_or_default();
        let shared = walls + &self.instructions(machine).await? + &call.request.shared;
        let tools = match &call.request.tools {
            Tools::Shell if call.shell.is_none() => Tools::Read,
            tools => tools.clone(),
        };
        let request = &Request { shared, tools, ..call.request.clone() };
        let call = &Call { request, ..*call };
        let command = self.playing(request).command(machine, call, &self.model(request)).await?;
        let start_dir = command.cwd.clone();
        let mut command = command.env(AGENT_VARIABLE, &request.role).env("PWD", start_dir);
        for variable in self.variables.borrow().iter() {
            if paths::below(&variable.dir, &request.dir).is_some() {
                command = command.env(variable.name, &variable.value);
            }
        }
        Ok(WITHHELD.into_iter().fold(command, Command::without_env))
    }

    /// For the output of the process of [`Self::command`].
    pub fn meter(&self, call: &Call) -> Box<dyn Meter> {
        self.playing(call.request).meter(call)
    }

    /// What the process of [`Self::command`] came to. The reply is not validated yet.
    pub fn outcome(&self, request: &Request, output: &Output, now: Timestamp) -> CallResult {
        let mut outcome = self.playing(request).outcome(output, now);
        if output.timed_out && !matches!(outcome.reply, Err(Fault::Provider(_) | Fault::ModelQuota { .. })) {
            outcome.reply = Err(Fault::Unusable("it ran out of time".into()));
        } else if output.is_flooded() {
            outcome.reply = Err(Fault::Unusable(process::FLOODED.into()));
        }
        outcome
    }

    /// Read once, so that all agents of one process have the same.
    async fn instructions(&self, machine: &dyn Machine) -> Result<String> {
        let mut known = self.instructions.lock().await;
        if known.is_none() {
            let library = Library::read(machine, &self.checkout, self.name).await?;
            *known = Some(library.lay_out(machine).await?);
        }
        Ok(known.clone().unwrap_or_default())
    }

    fn playing(&self, request: &Request) -> &dyn BackEnd {
        match self.by_role.get(&request.role) {
            Some(command) => command,
            None => &*self.main,
        }
    }

    /// A model's name, or a tier's where the project maps it to none.
    fn model(&self, request: &Request) -> String {
        let named = request.model.as_ref().or(self.models.model_overrides.get(&request.role));
        let named = named.map_or(request.tier.name(), String::as_str);
        self.models.tier_map.get(named).map_or(named, String::as_str).to_owned()
    }
}

async fn first_installed(machine: &dyn Machine) -> Result<BackEndName> {
    for name in BackEndName::iter() {
        let probe = Command::new(&machine.facts().package_root, [name.program(), "--version"]);
        match process::run(machine, &probe, SignedDuration::from_secs(60)).await {
            Err(error) if error.kind == MachineErrorKind::NotFound => {}
            _ => return Ok(name),
        }
    }
    Err(Failure::usage("Neither `claude` nor `opencode` is on PATH.")
        .hint(format!("Install one, or set agents.command in {}.", UserConfig::path(machine))))
}
