//! opencode 2. Its windows share one background service, which loads a plugin for each folder.

mod client;
mod dialogs;
mod environment;
mod events;
mod replies;
mod senders;
pub mod sentinel;
mod shells;

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;
use tsify::Tsify;

use self::client::Client;
use self::environment::Variables;
use self::senders::{Announcements, Words};
use self::shells::{ShellCall, Shells};
use super::api::Api;
use super::at_work::Sender;
use super::events::{SessionInfo, ToolArguments, ToolStart};
use super::{Handling, Opencode};
use crate::base::{lenient, paths};
use crate::system::host::Bridge;
use crate::system::machine::Machine;
use crate::system::tasks::Tasks;
use crate::ui::plugins::shallow::shallow;

pub struct Opencode2 {
    common: Opencode,
    client: Rc<Client>,
    /// Each session that has shown itself in the service. `None` for that of another folder.
    sessions: RefCell<HashMap<String, Option<SessionInfo>>>,
    shells: Shells,
    announcements: Announcements,
    /// The server is a private one, which an agent's shell started.
    is_agents_server: bool,
}

/// A hook of opencode's, an event, or a word from our shim.
pub struct Hook {
    name: Name,
    payload: Value,
}

#[derive(Clone, Copy, strum::EnumString)]
#[strum(serialize_all = "kebab-case")]
enum Name {
    Command,
    Prompt,
    Tool,
    BeforeTool,
    AfterTool,
    Shell,
    WindowOpened,
    WindowSends,
    /// From the plugin of any folder.
    RollCall,
    Unload,
    #[strum(disabled)]
    Event(events::Kind),
}

#[derive(Default, Serialize, Tsify)]
pub struct HookResult {
    /// To be thrown, which is how a hook or a tool refuses.
    refusal: Option<String>,
    /// A tool's output.
    content: Option<String>,
    /// Variables to add to a shell's.
    #[tsify(type = "Record<string, string> | null")]
    env: Value,
    /// The answer to a roll call.
    is_agent_at_work: bool,
}

/// The fields that we read of any hook.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Input {
    #[serde(rename = "sessionID")]
    session: String,
    /// Of a slash command or a tool.
    name: String,
    /// What was typed, or a shell's line.
    text: String,
    metadata: Value,
    /// A tool call's id, input and end.
    id: String,
    input: Value,
    status: String,
    exit: Option<i64>,
    env: Variables,
    /// The names of a window's variables, and the answer that it gives to a form.
    variables: Vec<String>,
    answer: Value,
}

impl Hook {
    /// `None` for an event that we do not use.
    pub fn parse<'de>(name: &str, payload: impl Deserializer<'de>) -> Option<Self> {
        let name = name.parse().or_else(|_| name.parse().map(Name::Event)).ok()?;
        Some(Self { name, payload: shallow(payload).ok()? })
    }
}

impl Opencode2 {
    /// `arguments` are those of the server's process.
    pub fn new(
        machine: Rc<dyn Machine>,
        bridge: Rc<dyn Bridge>,
        tasks: Tasks,
        dir: String,
        arguments: &[String],
    ) -> Self {
        let is_shared = arguments.iter().any(|argument| argument == "--service");
        let is_agents_server = !is_shared && environment::is_agents_shell(&machine.facts().env);
        let client = Rc::new(Client::new(machine.clone(), bridge));
        if is_shared {
            machine.use_environment(environment::without_agents_marks());
        }
        let common = Opencode::new(machine, client.clone(), tasks, dir);
        Self {
            common,
            client,
            sessions: RefCell::default(),
            shells: Shells::default(),
            announcements: Announcements::default(),
            is_agents_server,
        }
    }

    pub async fn hook(&self, Hook { name, payload }: Hook) -> HookResult {
        if let Name::Event(kind) = name {
            self.event(kind, &payload).await;
            return HookResult::default();
        }
        let input: Input = lenient::read(&payload);
        self.is_here(&input.session).await;
        let mut result = HookResult::default();
        match name {
            Name::Command => result.refusal = self.command(&input).await.err(),
            Name::Prompt => result.refusal = self.prompt(&input).await.err(),
            Name::Tool => match self.common.tool(&input.session, &input.name, input.input).await {
                Ok(output) => result.content = Some(output),
                Err(error) => result.refusal = Some(error),
            },
            Name::BeforeTool => result.refusal = self.before_tool(input).await,
            Name::AfterTool => {
                self.shells.forget_call(&input.id);
                self.common.after_tool(&input.id, input.status != "completed" || input.exit.unwrap_or(0) != 0);
            }
            Name::Shell => result.env = self.common.shell_env(self.shells.session_running(&input.text)),
            Name::WindowOpened => self.window_opened(&input.env).await,
            Name::WindowSends => {
                self.window_sends(&input);
                self.adopt_environment(&input.env).await;
            }
            Name::RollCall => result.is_agent_at_work = self.is_agent_at_work(),
            Name::Unload => {
                self.common.settle(None).await;
                let _ = self.common.shift.supervisor.sync().await;
            }
            Name::Event(_) => {}
        }
        result
    }

    async fn command(&self, input: &Input) -> Result<(), String> {
        let Input { session, name, text, .. } = input;
        let sender = self.sender_of(Words::typed(input)).await;
        match self.common.command(session, name, text, sender).await {
            Handling::Joined(brief) => self.client.post(session, brief, true).await,
            Handling::NotOurs | Handling::Answered => Ok(()),
        }
    }

    async fn prompt(&self, input: &Input) -> Result<(), String> {
        let Input { session, text, metadata, .. } = input;
        if metadata["thirdshift"] == true {
            return Ok(());
        }
        // An agent wrote the words of a scheduled prompt.
        let is_scheduled = metadata["schedule"].is_object();
        let sender = if is_scheduled { Sender::Agent } else { self.sender_of(Words::typed(input)).await };
        match self.common.typed(session, text, sender).await {
            Handling::NotOurs => {}
            Handling::Joined(note) => _ = self.client.post(session, note, false).await,
            Handling::Answered => return Err("Thirdshift took this as the answer to its question.".into()),
        }
        Ok(())
    }

    async fn before_tool(&self, Input { session, name, id, input, .. }: Input) -> Option<String> {
        let arguments: ToolArguments = lenient::read(&input);
        if name == self.client.shell_tool() {
            self.shells.called(ShellCall { id: id.clone(), session: session.clone(), line: arguments.target().into() });
        }
        self.common.before_tool(ToolStart { tool: name, session_id: session, call_id: id }, arguments).await
    }

    async fn window_opened(&self, variables: &Variables) {
        self.client.dialogs.has_window.set(true);
        if self.is_the_persons(variables) {
            self.common.adapter.forget_toasts();
            self.common.plugin.expect_newcomer();
        }
        self.adopt_environment(variables).await;
    }

    fn is_the_persons(&self, window: &Variables) -> bool {
        let is_same_user = window.get("HOME") == self.common.plugin.machine.facts().env.get("HOME");
        is_same_user && !environment::is_agents_shell(window)
    }

    /// Two windows on one project may have different tools, and work gets those of the one in which it is asked for.
    async fn adopt_environment(&self, variables: &Variables) {
        if !self.is_the_persons(variables) {
            return;
        }
        let machine = &*self.common.plugin.machine;
        let dir = paths::from_native(&self.common.dir, machine.facts().platform);
        machine.use_environment(environment::changes_for(machine, &dir, variables).await);
    }
}
