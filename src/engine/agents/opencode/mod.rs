//! opencode's `run`. It takes no schema, so the reply is the JSON that ends the session's last message.

mod config;
mod events;
mod meter;
mod model;
mod outcome;
pub mod overseer;
mod project;
mod recipient;
mod resolved;
mod session;
mod start_dir;
mod version;

use async_trait::async_trait;
use futures_util::lock::Mutex;
use jiff::Timestamp;

use self::config::{AGENT, INLINE_CONFIG, InlineConfig, Permission};
pub use self::events::SessionError;
use self::meter::StepMeter;
use self::resolved::ResolvedConfig;
pub(super) use self::resolved::rules_in_files;
use self::session::Sessions;
use self::version::Major;
use super::back_end::{BackEnd, Meter, Obstacle};
use super::{Call, CallResult};
use crate::base::failure::Result;
use crate::base::paths;
use crate::engine::sandbox::AgentShell;
use crate::project::hosts;
use crate::project::instructions::Library;
use crate::rules::decisions::recipients::Recipient;
use crate::system::machine::{Command, Machine};
use crate::system::process::Output;
use crate::system::{files, places};

/// Read by our plugin in the agent.
const MAX_USD_VARIABLE: &str = "THIRDSHIFT_MAX_USD";
const COST_FILE_VARIABLE: &str = "THIRDSHIFT_COST_FILE";
const SHELL_VARIABLE: &str = "THIRDSHIFT_SHELL";
const ASK_FOR_JSON: &str = "End with a message that holds one JSON object and nothing else. It must fit this schema:";

pub struct Opencode {
    checkout: String,
    users_config: Mutex<Option<ResolvedConfig>>,
    sessions: Sessions,
}

impl Opencode {
    pub fn new(checkout: &str) -> Self {
        Self { checkout: checkout.into(), users_config: Mutex::default(), sessions: Sessions::default() }
    }

    /// Asked for once, since opencode takes seconds to start.
    async fn users_config(&self, machine: &dyn Machine, opencode: &Command) -> Result<ResolvedConfig> {
        let mut known = self.users_config.lock().await;
        if let Some(config) = &*known {
            return Ok(config.clone());
        }
        let major = Major::installed(machine, &self.checkout).await?;
        Ok(known.insert(ResolvedConfig::resolve(machine, opencode, major).await?).clone())
    }

    /// `None` leaves it to opencode.
    async fn model(&self, machine: &dyn Machine, users: &ResolvedConfig, wanted: &str) -> Option<String> {
        match users.model.configured(machine, &self.checkout, wanted).await {
            // Version 1's `run` looks there by itself.
            None if users.major == Major::Two => model::last_picked(machine).await,
            configured => configured,
        }
    }

    fn permission(&self, machine: &dyn Machine, call: &Call, users: &ResolvedConfig) -> Permission {
        let mut permission = match call.shell {
            Some(shell) => Permission::inside_walls(&call.request.tools, &users.rules, shell),
            None => Permission::new(&call.request.tools, &users.rules),
        };
        call.denials.iter().for_each(|denial| permission.deny(denial, &call.request.dir));
        permission.reach_to_read(&Library::dir(machine, &self.checkout));
        permission
    }
}

#[async_trait(?Send)]
impl BackEnd for Opencode {
    async fn recipient(&self, machine: &dyn Machine, model: &str) -> Result<Recipient> {
        recipient::of_checkout(machine, &self.checkout, model).await
    }

    async fn missing_login(&self, machine: &dyn Machine) -> Option<String> {
        let has_variable = machine.facts().env.keys().any(|name| name.ends_with("_API_KEY") || name == INLINE_CONFIG);
        let stored_login = paths::join(&places::data_dir(machine), "../opencode/auth.json");
        if has_variable || machine.stat(&stored_login).await.is_ok() {
            return None;
        }
        for path in hosts::opencode_user_configs(machine) {
            if let Ok(Some(config)) = files::read_text(machine, &path).await
                && config.contains("provider")
            {
                return None;
            }
        }
        // Version 2 keeps logins in its database, which we do not read.
        let database = paths::join(&places::data_dir(machine), "../opencode/opencode.db");
        if machine.stat(&database).await.is_ok() && Major::installed(machine, &self.checkout).await == Ok(Major::Two) {
            return None;
        }
        Some("opencode shows no login or provider. If it needs one, run `opencode auth login`.".into())
    }

    async fn obstacles(&self, machine: &dyn Machine, _has_walls: bool) -> Result<Vec<Obstacle>> {
        let unusable = project::opencode_in(machine, &self.checkout).await.err();
        let remedy = "mend the project's opencode configs".to_owned();
        Ok(unusable
            .map(|failure| Obstacle { cause: failure.to_string(), remedy, is_fatal: true })
            .into_iter()
            .collect())
    }

    async fn command(&self, machine: &dyn Machine, call: &Call<'_>, model: &str) -> Result<Command> {
        let request = call.request;
        let mut command = project::opencode_in(machine, &self.checkout).await?;
        let users = self.users_config(machine, &command).await?;
        recipient::require_as_named(machine, &self.checkout, &users.config, model).await?;
        let mut permission = self.permission(machine, call, &users);
        let mut prompt = call.prompt();
        command.cwd = match users.major {
            Major::One => start_dir::choose(machine, call, &self.checkout).await?,
            Major::Two => request.dir.clone(),
        };
        if command.cwd != request.dir {
            permission.reach(&request.dir);
            command.env.insert(AgentShell::START_DIR_VARIABLE.into(), Some(command.cwd.clone()));
            prompt += &format!(
                "\n\nGive every tool an absolute path. Your working folder is not the one you started in, but: {}",
                request.dir
            );
        }
        // A compaction replaces the prompt with a summary, and leaves the system prompt.
        let ask_for_json = format!("{ASK_FOR_JSON}\n{}", call.schema);
        let instructions = vec![call.store_shared(machine).await?, call.store_text(machine, &ask_for_json).await?];
        let mut config = InlineConfig::new(&command, our_plugin(machine, users.major), permission, instructions);
        if let Some(shell) = call.shell {
            config.use_shell(shell);
        }
        let model = self.model(machine, &users, model).await;
        config.give_helpers(model.as_deref().unwrap_or_default());
        let config = serde_json::to_string(&config).expect("our types have text keys");

        let title = format!("Thirdshift {}", request.role);
        let place = match users.major {
            Major::One => vec!["--title".into(), title, "--dir".into(), command.cwd.clone()],
            // The background service would ignore our config and outlive us.
            Major::Two => {
                let session = self.sessions.new_child(machine, &command, &title).await?;
                vec!["--standalone".into(), "--session".into(), session]
            }
        };
        command.argv.extend(["run", "--format", "json", "--agent", AGENT].map(String::from));
        command.argv.extend(place);
        command.argv.extend(model.map(|model| format!("--model={model}")));
        command.env.insert(SHELL_VARIABLE.into(), call.shell.map(|shell| shell.wrapper.clone()));
        let command = command
            .env(INLINE_CONFIG, config)
            .env(MAX_USD_VARIABLE, call.usd.to_string())
            .env(COST_FILE_VARIABLE, paths::join(call.scratch, &format!("{:016x}.usd", machine.random())))
            .env("OPENCODE_EXPERIMENTAL_BASH_DEFAULT_TIMEOUT_MS", call.shell_milliseconds());
        Ok(command.stdin(format!("{prompt}\n\n{ask_for_json}")))
    }

    fn meter(&self, call: &Call) -> Box<dyn Meter> {
        Box::new(StepMeter::new(call.usd))
    }

    /// Version 2 does not print what a compaction costs.
    fn unprinted_cost_file(&self, command: &Command) -> Option<String> {
        command.env.get(COST_FILE_VARIABLE)?.clone()
    }

    fn outcome(&self, output: &Output, now: Timestamp) -> CallResult {
        outcome::of(output, now)
    }
}

/// Version 2 skips a plugin that is named by its file.
fn our_plugin(machine: &dyn Machine, major: Major) -> String {
    let path = match major {
        Major::One => "lib/opencode-agent/index.mjs",
        Major::Two => "lib/opencode-agent",
    };
    paths::join(&machine.facts().package_root, path)
}
