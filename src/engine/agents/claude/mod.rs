//! Claude Code's headless mode.

pub mod approver;
mod events;
mod login;
mod meter;
mod obstacles;
mod outcome;
mod recipient;
mod route;
mod settings;
mod walls;

use std::rc::Rc;

use async_trait::async_trait;
use futures_util::lock::Mutex;
use jiff::Timestamp;

use self::approver::ApproverOrders;
use self::meter::TokenMeter;
use self::route::Route;
use self::settings::Settings;
use super::back_end::{BackEnd, Meter, Obstacle};
use super::{Call, CallResult, Tools};
use crate::base::failure::{Failure, Reason, Result};
use crate::base::hosts::BackEndName;
use crate::base::platform::Platform;
use crate::project::claude_files::{self, SettingsFile};
use crate::project::instructions::Library;
use crate::project::{hosts, login_commands, programs};
use crate::rules::decisions::recipients::Recipient;
use crate::system::machine::{Command, Machine};
use crate::system::process::Output;

pub struct ClaudeCode {
    checkout: String,
    settings_files: Mutex<Option<Rc<[SettingsFile]>>>,
    /// Whether the user lets agents spend paid credits once their subscription's limit is reached.
    may_use_extra: bool,
}

impl ClaudeCode {
    pub fn new(checkout: &str, may_use_extra: bool) -> Self {
        Self { checkout: checkout.into(), settings_files: Mutex::default(), may_use_extra }
    }

    /// Read once, so that all agents of one process have the same.
    async fn settings_files(&self, machine: &dyn Machine) -> Result<Rc<[SettingsFile]>> {
        let mut known = self.settings_files.lock().await;
        if let Some(files) = &*known {
            return Ok(files.clone());
        }
        let files = claude_files::read(machine, &self.checkout).await?;
        // Going on without it would send the work to another login, and so to another payer.
        if let Some(command) = login_commands::unaccepted(machine, &self.checkout, &files).await?.first() {
            let message =
                format!("The repository's {} has changed since it was shown, so no agent starts.", command.key);
            return Err(
                Failure::new(Reason::NotAgreed, message).hint("Resume the work at a terminal, and agree to it.")
            );
        }
        Ok(known.insert(files.into()).clone())
    }
}

#[async_trait(?Send)]
impl BackEnd for ClaudeCode {
    async fn recipient(&self, machine: &dyn Machine, _: &str) -> Result<Recipient> {
        Ok(recipient::of_checkout(machine, &self.checkout, self.may_use_extra).await)
    }

    async fn missing_login(&self, machine: &dyn Machine) -> Option<String> {
        let is_missing = login::is_missing(machine, &self.checkout).await;
        is_missing.then(|| "Claude Code is not logged in. Run `claude auth login`.".into())
    }

    async fn obstacles(&self, machine: &dyn Machine, has_walls: bool) -> Result<Vec<Obstacle>> {
        let files = claude_files::read(machine, &self.checkout).await?;
        let mut found = obstacles::of_rules(&files);
        found.extend(obstacles::to_walls(&files).filter(|_| has_walls));
        for command in login_commands::unaccepted(machine, &self.checkout, &files).await? {
            found.push(Obstacle {
                cause: format!("the repository's {} has not been agreed to: {}", command.key, command.line),
                remedy: "say yes when a run, a review or `thirdshift doctor --probe` shows it".into(),
                is_fatal: false,
            });
        }
        Ok(found)
    }

    async fn command(&self, machine: &dyn Machine, call: &Call<'_>, model: &str) -> Result<Command> {
        let request = call.request;
        let files = self.settings_files(machine).await?;
        if let Some(Obstacle { cause, remedy, .. }) = call.shell.and_then(|_| obstacles::to_walls(&files)) {
            return Err(Failure::usage(format!("No agent was started: {cause}.")).hint(format!("To go on, {remedy}.")));
        }
        let route = Route::new(&files, &self.checkout, machine.facts());
        let library = Library::dir(machine, &self.checkout);
        let own_folder = hosts::claude_dir(machine);
        let shells = shell_tools(machine.facts().platform);
        let users = Settings::new(&files).denying(call.denials).anchored_at(&[&request.dir, &self.checkout]);
        let settings = match call.shell {
            Some(shell) => users.inside_walls(call, shell, walls::deny_rules(shell, &own_folder, &library)),
            None => {
                let mut closed = walls::credentials(machine, &own_folder, &[&request.dir, &library]);
                if users.user_widens_reads && !request.tools.edits() {
                    closed.extend(walls::rest_of_home(machine, &[&request.dir, &library, &own_folder]).await);
                }
                users.for_agent(request, shells, &closed)
            }
        };
        let settings_file = call.store_settings(machine, &settings.reading(&library).with_route(&route)).await?;
        let shared_file = call.store_shared(machine).await?;
        let options = [
            ("output-format", "stream-json"),
            // The worktree's own settings could name commands to run, and are what is under review.
            ("setting-sources", "user"),
            ("settings", &settings_file),
            ("tools", &tools_of(&request.tools, shells)),
            ("permission-mode", permission_mode(call)),
            ("permission-prompts", "none"),
            ("model", route.model(model)),
            ("max-budget-usd", &call.usd.to_string()),
            ("append-system-prompt-file", &shared_file),
            ("json-schema", &call.schema.to_string()),
        ];
        let program = programs::of(machine, BackEndName::Claude).await;
        let flags = [program.as_str(), "-p", "--verbose", "--safe-mode", "--no-session-persistence"].map(String::from);
        let options = options.map(|(name, value)| format!("--{name}={value}"));
        let mut command = Command::new(&request.dir, flags.into_iter().chain(options))
            .env("BASH_DEFAULT_TIMEOUT_MS", call.shell_milliseconds())
            // With an editor's value, Claude Code would take it that a person is there.
            .without_env("CLAUDE_CODE_ENTRYPOINT");
        for (name, value) in route.variables {
            command = command.env(&name, value);
        }
        let command = command.stdin(call.prompt());
        Ok(match call.shell {
            Some(shell) => {
                let orders = ApproverOrders::new(machine, shell, &files, &command.stdin);
                walls::enclose(command, call, shell, &orders, machine.facts())
            }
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

/// On Windows, Claude Code has the first only with Git Bash.
fn shell_tools(platform: Platform) -> &'static [&'static str] {
    if platform == Platform::Windows { &["Bash", "PowerShell"] } else { &["Bash"] }
}

fn tools_of(tools: &Tools, shells: &[&str]) -> String {
    let mut names = vec!["Read", "Grep", "Glob"];
    if tools.edits() {
        names.extend(["Edit", "Write"]);
    }
    if tools.may_have_shell() {
        names.extend(shells);
    }
    names.join(",")
}

fn permission_mode(call: &Call) -> &'static str {
    match call.request.tools {
        Tools::Read => "dontAsk",
        // Each edit comes to the approver, even where an administrator has Claude Code ignore our rules.
        _ if call.shell.is_some() => "manual",
        _ => "acceptEdits",
    }
}
