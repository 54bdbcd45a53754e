//! Fresh agent sessions, through a host's headless mode or any command. We never call a model ourselves.
//!
//! Workflows do not come here for a reply: they call [`crate::engine::workflow::Run::ask`], which journals, retries and pays.

pub mod back_end;
mod call;
mod claude;
pub mod codex;
mod command;
mod denied;
mod gate;
mod lineup;
pub mod opencode;
pub mod purse;
mod request;
mod slots;

use std::cell::RefCell;

use futures_util::lock::Mutex;
use jiff::{SignedDuration, Timestamp};
use strum::IntoEnumIterator;

pub use self::back_end::Meter;
pub use self::call::Call;
pub use self::denied::Denial;
pub use self::gate::{Closure, Probe};
pub use self::lineup::{Lineup, Player, REVIEWING_ROLES};
use self::purse::Purse;
pub use self::request::{CallResult, Fault, Request, ToolUse, Tools, Usage, schema_of};
pub use self::slots::{Slot, Slots};
use crate::base::failure::{Failure, Result};
use crate::base::hosts::{AGENT_VARIABLE, BackEndName, HostName};
use crate::base::paths;
use crate::engine::sandbox::{AgentShell, Enclosures};
use crate::project::instructions::Library;
use crate::project::user_config::{Casting, UserConfig};
use crate::project::{Project, programs};
use crate::rules::config::Reviewers;
use crate::rules::decisions::recipients::Recipient;
use crate::rules::tier::Tier;
use crate::system::machine::{Command, Machine, MachineErrorKind};
use crate::system::process;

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

const HOSTS: [HostName; 2] = [HostName::Claude, HostName::Opencode];

/// The agents of one process, for one project.
pub struct Agents {
    pub lineup: Lineup,
    /// All who may get the code, as things stood when these were chosen.
    recipients: Vec<Recipient>,
    models: Reviewers,
    checkout: String,
    /// What [`Library::lay_out`] gave, once it has been asked.
    instructions: Mutex<Option<String>>,
    variables: RefCell<Vec<Variable>>,
    pub slots: Slots,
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
        let main = match user.main_casting(wanted) {
            Some(casting) => casting,
            None => Casting::BackEnd(first_installed(machine).await?),
        };
        let mut agents = Self::of(Lineup::new(main, &project.root, &user), project);
        let Reviewers { tier_map, model_overrides, .. } = &project.config.reviewers;
        agents.add_recipients(machine, Tier::Code.name()).await?;
        for model in tier_map.values().chain(model_overrides.values()) {
            agents.expect_model(machine, model).await?;
        }
        Ok(agents)
    }

    /// For work that calls none.
    pub fn unused(project: &Project) -> Self {
        Self::of(Lineup::new(Casting::BackEnd(BackEndName::Claude), &project.root, &Default::default()), project)
    }

    fn of(lineup: Lineup, project: &Project) -> Self {
        Self {
            lineup,
            recipients: Vec::new(),
            models: project.config.reviewers.clone(),
            checkout: project.root.clone(),
            instructions: Mutex::default(),
            variables: RefCell::default(),
            slots: Slots::default(),
            purse: Purse::default(),
            enclosures: Enclosures::default(),
        }
    }

    /// What `--host` would name to get the same agents.
    pub fn host(&self) -> Option<BackEndName> {
        self.lineup.main().name()
    }

    /// What a person must be shown before these agents work.
    pub fn recipients(&self) -> &[Recipient] {
        &self.recipients
    }

    /// A model that is named as `provider/model` may add a recipient.
    pub async fn expect_model(&mut self, machine: &dyn Machine, model: &str) -> Result<()> {
        if BackEndName::of_model(model) == Some(BackEndName::Opencode) {
            self.add_recipients(machine, model).await?;
        }
        Ok(())
    }

    async fn add_recipients(&mut self, machine: &dyn Machine, model: &str) -> Result<()> {
        for player in self.lineup.players() {
            let recipient = player.back_end.recipient(machine, model).await?;
            let recipient = Recipient { duty: self.lineup.duty_of(player), ..recipient };
            if !self.recipients.contains(&recipient) {
                self.recipients.push(recipient);
            }
        }
        Ok(())
    }

    /// From now on, every agent that works in `dir` or below it gets this variable.
    pub fn set_variable(&self, dir: &str, name: &'static str, value: String) {
        self.variables.borrow_mut().push(Variable { dir: dir.into(), name, value });
    }

    /// Who is to make this call now.
    pub fn playing(&self, request: &Request, now: Timestamp) -> &Player {
        let acting = self.lineup.acting_for(self.lineup.first_for(&request.role), now);
        let lacks_model = acting.gate.has_spent_model(&self.model(acting, request), now);
        let fallback = self.lineup.fallback_for(acting).filter(|fallback| fallback.gate.closure(now).is_none());
        fallback.filter(|_| lacks_model).unwrap_or(acting)
    }

    /// Walls for one try at this request, if it is to have a shell and works in an enclosure that has any.
    pub async fn shell_for(&self, machine: &dyn Machine, request: &Request) -> Result<Option<AgentShell>> {
        match self.enclosures.around(&request.dir) {
            Some(enclosure) if enclosure.has_walls() && request.tools.may_have_shell() => {
                // The walls can show only copies that are there when they go up.
                self.instructions(machine).await?;
                let player = self.playing(request, machine.now());
                let mut denials = self.denials_for(machine, player).await?;
                // A host holds its own tools to its rules, but not a script that they start.
                for host in HOSTS.into_iter().filter(|host| player.name() == Some((*host).into())) {
                    denials.extend(denied::by_host(machine, &self.checkout, host).await?);
                }
                let denied = denied::places_to_hide(machine, &request.dir, &denials).await?;
                Ok(Some(enclosure.agent_shell(machine, &request.dir, denied).await?))
            }
            _ => Ok(None),
        }
    }

    /// The process that makes this call.
    pub async fn command(&self, machine: &dyn Machine, player: &Player, call: &Call<'_>) -> Result<Command> {
        let walls = call.shell.map(AgentShell::briefing).unwrap_or_default();
        let shared = walls + &self.instructions(machine).await? + &call.request.shared;
        let tools = match &call.request.tools {
            Tools::Shell if call.shell.is_none() => Tools::Read,
            tools => tools.clone(),
        };
        let request = &Request { shared, tools, ..call.request.clone() };
        let denials = &self.denials_for(machine, player).await?;
        let call = &Call { request, denials, ..*call };
        let command = player.back_end.command(machine, call, &self.model(player, request)).await?;
        let start_dir = command.cwd.clone();
        let mut command = command.env(AGENT_VARIABLE, &request.role).env("PWD", start_dir);
        if self.enclosures.around(&request.dir).is_some_and(|enclosure| !enclosure.has_walls()) {
            command = command.with_whole_path();
        }
        for variable in self.variables.borrow().iter() {
            if paths::below(&variable.dir, &request.dir).is_some() {
                command = command.env(variable.name, &variable.value);
            }
        }
        Ok(WITHHELD.into_iter().fold(command, Command::without_env))
    }

    /// The main back end's rules bind the others. Codex has none of its own, so it gets those of both hosts.
    async fn denials_for(&self, machine: &dyn Machine, player: &Player) -> Result<Vec<Denial>> {
        let Some(name) = player.name() else { return Ok(Vec::new()) };
        let mut denials = Vec::new();
        for host in HOSTS {
            let is_main = self.host() == Some(host.into());
            if name == BackEndName::Codex || is_main && name != host.into() {
                denials.extend(denied::by_host(machine, &self.checkout, host).await?);
            }
        }
        Ok(denials)
    }

    /// Read once, so that all agents of one process have the same.
    async fn instructions(&self, machine: &dyn Machine) -> Result<String> {
        let mut known = self.instructions.lock().await;
        if known.is_none() {
            let library = Library::read(machine, &self.checkout, self.host()).await?;
            *known = Some(library.lay_out(machine).await?);
        }
        Ok(known.clone().unwrap_or_default())
    }

    /// A model's name, or a tier's where the project maps it to none that is meant for this player.
    pub fn model(&self, player: &Player, request: &Request) -> String {
        let named = request.model.as_ref().or(self.models.model_overrides.get(&request.role));
        let named = named.map_or(request.tier.name(), String::as_str);
        let model = self.models.tier_map.get(named).map_or(named, String::as_str);
        let is_cast = |name: &BackEndName| self.lineup.players().iter().any(|player| player.name() == Some(*name));
        let meant_for = BackEndName::of_model(model).filter(is_cast).or(self.host());
        if player.name().is_none() || player.name() == meant_for {
            return model.into();
        }
        Tier::named(named).unwrap_or(request.tier).name().into()
    }
}

async fn first_installed(machine: &dyn Machine) -> Result<BackEndName> {
    for name in BackEndName::iter() {
        let probe =
            Command::new(&machine.facts().package_root, [programs::of(machine, name).await.as_str(), "--version"]);
        match process::run(machine, &probe, SignedDuration::from_secs(60)).await {
            Err(error) if error.kind == MachineErrorKind::NotFound => {}
            _ => return Ok(name),
        }
    }
    Err(Failure::usage("None of `claude`, `opencode` and `codex` is on PATH.")
        .hint(format!("Install one, or set agents.command in {}.", UserConfig::path(machine))))
}
