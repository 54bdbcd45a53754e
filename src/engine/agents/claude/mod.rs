//! Claude Code's headless mode.

mod events;
mod login;
mod meter;
mod outcome;
mod recipient;
mod route;
mod settings;
mod walls;

use async_trait::async_trait;
use futures_util::lock::Mutex;
use jiff::Timestamp;

use self::meter::TokenMeter;
use self::route::Route;
use self::settings::Settings;
use super::back_end::{BackEnd, Meter};
use super::{Call, CallResult, Tools};
use crate::base::failure::Result;
use crate::base::paths;
use crate::project::instructions::Library;
use crate::rules::decisions::recipients::Recipient;
use crate::rules::tier::Tier;
use crate::system::machine::{Command, Machine};
use crate::system::process::Output;

pub struct ClaudeCode {
    checkout: String,
    checkout_settings: Mutex<Option<CheckoutSettings>>,
    /// Whether the user lets agents spend paid credits once their subscription's limit is reached.
    may_use_extra: bool,
}

#[derive(Clone)]
struct CheckoutSettings {
    rules: Settings,
    route: Route,
}

impl ClaudeCode {
    pub fn new(checkout: &str, may_use_extra: bool) -> Self {
        Self { checkout: checkout.into(), checkout_settings: Mutex::default(), may_use_extra }
    }

    /// Read once, so that all agents of one process have the same.
    async fn checkout_settings(&self, machine: &dyn Machine) -> Result<CheckoutSettings> {
        let mut known = self.checkout_settings.lock().await;
        if let Some(settings) = &*known {
            return Ok(settings.clone());
        }
        let rules = Settings::of_checkout(machine, &self.checkout).await?;
        let route = Route::of_checkout(machine, &self.checkout).await?;
        Ok(known.insert(CheckoutSettings { rules, route }).clone())
    }
}

#[async_trait(?Send)]
impl BackEnd for ClaudeCode {
    async fn recipient(&self, machine: &dyn Machine, _: &str) -> Result<Recipient> {
        Ok(recipient::of_checkout(machine, &self.checkout, self.may_use_extra).await)
    }

    async fn missing_login(&self, machine: &dyn Machine) -> Option<String> {
        let is_missing = login::is_missing(machine).await;
        is_missing.then(|| "Claude Code is not logged in. Run `claude auth login`.".into())
    }

    async fn command(&self, machine: &dyn Machine, call: &Call<'_>, model: &str) -> Result<Command> {
        let request = call.request;
        let library = Library::dir(machine, &self.checkout);
        let CheckoutSettings { rules, route } = self.checkout_settings(machine).await?;
        let users = rules.anchored_at(&[&request.dir, &self.checkout]).routed(&route);
        let facts = machine.facts();
        let own_folder = paths::join(&facts.home, facts.var("CLAUDE_CONFIG_DIR").unwrap_or(".claude"));
        let settings = match call.shell {
            Some(shell) => users.inside_walls(call, shell, walls::deny_rules(shell, &own_folder, &library)),
            None => users.for_agent(request, &walls::credentials(machine, &own_folder, &[&request.dir, &library])),
        };
        let settings = settings.reading(&library);
        let settings = serde_json::to_string(&settings).expect("our types have text keys");
        let settings_file = call.store_settings(machine, &settings).await?;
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
            ("settings", &settings_file),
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
        let mut command = Command::new(&request.dir, flags.into_iter().chain(options))
            .env("BASH_DEFAULT_TIMEOUT_MS", call.shell_milliseconds());
        for (name, value) in route.variables {
            command = command.env(&name, value);
        }
        let command = command.stdin(call.prompt());
        Ok(match call.shell {
            Some(shell) => walls::enclose(command, call, shell, machine.facts()),
            None => command,
        })
    }

    fn meter(&self, _: &Call) -> Box<dyn Meter> {
        Box::new(TokenMeter::new(self.may_use_extra))
    }

    fn outcome(&self, output: &Output, _: Timestamp) -> CallResult {
        outcome::of(output, self.may_use_extra)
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
