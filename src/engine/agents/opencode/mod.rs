//! opencode's `run`. It takes no schema, so the reply is the JSON that ends the session's last message.

mod config;
mod events;
mod meter;
mod outcome;
mod project;
mod recipient;
mod start_dir;

use async_trait::async_trait;
use futures_util::lock::Mutex;
use jiff::Timestamp;

use self::config::{AGENT, INLINE_CONFIG, InlineConfig, Permission, ResolvedConfig};
use self::meter::StepMeter;
use super::back_end::{BackEnd, Meter};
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
const ASK_FOR_JSON: &str = "End with a message that holds one JSON object and nothing else. It must fit this schema:";

pub struct Opencode {
    checkout: String,
    users_config: Mutex<Option<ResolvedConfig>>,
}

impl Opencode {
    pub fn new(checkout: &str) -> Self {
        Self { checkout: checkout.into(), users_config: Mutex::default() }
    }

    /// Asked for once, since opencode takes seconds to start.
    async fn users_config(&self, machine: &dyn Machine, opencode: &Command) -> Result<ResolvedConfig> {
        let mut known = self.users_config.lock().await;
        match &*known {
            Some(config) => Ok(config.clone()),
            None => Ok(known.insert(ResolvedConfig::resolve(machine, opencode).await?).clone()),
        }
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
        Some("opencode shows no login or provider. If it needs one, run `opencode auth login`.".into())
    }

    async fn command(&self, machine: &dyn Machine, call: &Call<'_>, model: &str) -> Result<Command> {
        let request = call.request;
        let mut command = project::opencode_in(machine, &self.checkout).await?;
        let users = self.users_config(machine, &command).await?;
        let mut permission = match call.shell {
            Some(shell) => Permission::inside_walls(&request.tools, &users.permission, shell),
            None => Permission::new(&request.tools, &users.permission),
        };
        permission.reach_to_read(&Library::dir(machine, &self.checkout));
        let mut prompt = call.prompt();
        command.cwd = start_dir::choose(machine, call, &self.checkout).await?;
        if command.cwd != request.dir {
            permission.reach(&request.dir);
            command.env.insert(AgentShell::START_DIR_VARIABLE.into(), Some(command.cwd.clone()));
            prompt += &format!(
                "\n\nGive every tool an absolute path. Your working folder is not the one you started in, but: {}",
                request.dir
            );
        }
        let mut config = InlineConfig::new(machine.facts(), &command, permission, call.store_shared(machine).await?);
        if let Some(shell) = call.shell {
            config.use_shell(shell);
        }
        let config = serde_json::to_string(&config).expect("our types have text keys");

        let title = format!("Thirdshift {}", request.role);
        let args = ["run", "--format", "json", "--agent", AGENT, "--title", &title, "--dir", &command.cwd];
        command.argv.extend(args.map(String::from));
        // Any other name is a tier or one of Claude Code's, and leaves the choice to the user's config.
        let named = model.contains('/').then_some(model);
        if let Some(model) = named.or(users.agents_model()) {
            command.argv.push(format!("--model={model}"));
        }
        let command = command
            .env(INLINE_CONFIG, config)
            .env(MAX_USD_VARIABLE, call.usd.to_string())
            .env("OPENCODE_EXPERIMENTAL_BASH_DEFAULT_TIMEOUT_MS", call.shell_milliseconds());
        Ok(command.stdin(format!("{prompt}\n\n{ASK_FOR_JSON}\n{}", call.schema)))
    }

    fn meter(&self, call: &Call) -> Box<dyn Meter> {
        Box::new(StepMeter::new(call.usd))
    }

    fn outcome(&self, output: &Output, now: Timestamp) -> CallResult {
        outcome::of(output, now)
    }
}
