//! Claude Code's headless mode.

mod events;
mod login;
mod meter;
mod outcome;
mod settings;
mod walls;

use async_trait::async_trait;
use futures_util::lock::Mutex;
use jiff::Timestamp;

use self::meter::TokenMeter;
use self::settings::Settings;
use super::back_end::{BackEnd, Meter};
use super::{Call, CallResult, Tools};
use crate::base::failure::Result;
use crate::base::paths;
use crate::project::instructions::Library;
use crate::rules::tier::Tier;
use crate::system::machine::{Command, Facts, Machine};
use crate::system::process::Output;

pub struct ClaudeCode {
    checkout: String,
    checkout_settings: Mutex<Option<Settings>>,
}

impl ClaudeCode {
    pub fn new(checkout: &str) -> Self {
        Self { checkout: checkout.into(), checkout_settings: Mutex::default() }
    }

    /// Read once, so that all agents of one process have the same.
    async fn checkout_settings(&self, machine: &dyn Machine) -> Result<Settings> {
        let mut known = self.checkout_settings.lock().await;
        match &*known {
            Some(settings) => Ok(settings.clone()),
            None => Ok(known.insert(Settings::of_checkout(machine, &self.checkout).await?).clone()),
        }
    }
}

#[async_trait(?Send)]
impl BackEnd for ClaudeCode {
    fn billing(&self, facts: &Facts) -> &'static str {
        login::billing(facts)
    }

    async fn missing_login(&self, machine: &dyn Machine) -> Option<String> {
        let is_missing = login::is_missing(machine).await;
        is_missing.then(|| "Claude Code is not logged in. Run `claude auth login`.".into())
    }

    async fn command(&self, machine: &dyn Machine, call: &Call<'_>, model: &str) -> Result<Command> {
        let request = call.request;
        let library = Library::dir(machine, &self.checkout);
        let users = self.checkout_settings(machine).await?;
        let settings = match call.shell {
            Some(shell) => {
                let facts = machine.facts();
                let own_folder = paths::join(&facts.home, facts.var("CLAUDE_CONFIG_DIR").unwrap_or(".claude"));
                users.inside_walls(call, shell, walls::deny_rules(shell, &own_folder, &library))
            }
            None => users.for_agent(request),
        };
        let settings = settings.reading(&library);
        let settings = serde_json::to_string(&settings).expect("our types have text keys");
        let shared_file = call.store_shared(machine).await?;
        let (tools, permission_mode) = match request.tools {
            Tools::Read => ("Read,Grep,Glob", "dontAsk"),
            Tools::Shell => ("Read,Grep,Glob,Bash", "acceptEdits"),
            Tools::Edit { .. } => ("Read,Grep,Glob,Edit,Write,Bash", "acceptEdits"),
            Tools::EditOnly => ("Read,Grep,Glob,Edit,Write", "acceptEdits"),
        };
        let options = [
            ("output-format", "stream-json"),
            // The worktree's own settings could name commands to run, and are what is under review.
            ("setting-sources", "user"),
            ("settings", &settings),
            ("tools", tools),
            ("permission-mode", permission_mode),
            ("permission-prompts", "none"),
            ("model", model_name(model)),
            ("max-budget-usd", &call.usd.to_string()),
            ("append-system-prompt-file", &shared_file),
            ("json-schema", &call.schema.to_string()),
        ];
        let flags = ["claude", "-p", "--verbose", "--safe-mode", "--no-session-persistence"].map(String::from);
        let options = options.map(|(name, value)| format!("--{name}={value}"));
        let mut command = Command::new(&request.dir, flags.into_iter().chain(options));
        for (name, value) in call.shell.into_iter().flat_map(|shell| walls::variables(call, shell)) {
            command = command.env(name, value);
        }
        Ok(command.stdin(call.prompt()))
    }

    fn meter(&self, _: &Call) -> Box<dyn Meter> {
        Box::new(TokenMeter::default())
    }

    fn outcome(&self, output: &Output, _: Timestamp) -> CallResult {
        outcome::of(output)
    }
}

fn model_name(model_or_tier: &str) -> &str {
    match Tier::named(model_or_tier) {
        Some(Tier::Reasoning) => "opus",
        Some(Tier::Code) => "sonnet",
        Some(Tier::Emit) => "haiku",
        None => model_or_tier,
    }
}
