//! What a command runs in: the world, a way to talk to its user, and who asked.

use std::rc::Rc;

use async_trait::async_trait;
use serde::Serialize;

use crate::base::failure::{Failure, Reason, Result};
use crate::base::hosts::{AGENT_VARIABLE, SESSION_VARIABLE, Session};
use crate::base::paths;
use crate::base::style::Style;
use crate::system::machine::{Machine, Signal};

/// What the hosts and we set in an agent's shell.
pub const AGENT_SHELL_VARIABLES: [&str; 4] =
    ["CLAUDE_CODE_SESSION_ID", "OPENCODE_SESSION_ID", SESSION_VARIABLE, AGENT_VARIABLE];

#[derive(Clone)]
pub struct Context {
    pub machine: Rc<dyn Machine>,
    pub console: Rc<dyn Console>,
    /// The folder to work from, after `-C`.
    pub dir: String,
    pub caller: Caller,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Caller {
    /// Our own process. A person, a script or an agent's shell may have started it.
    Process,
    /// A slash command, running in the host's process.
    Slash(Session),
    /// A tool call by the session's agent, running in the host's process.
    Tool(Session),
}

#[async_trait(?Send)]
pub trait Console {
    /// The command's result.
    fn out(&self, text: &str);
    /// Progress, warnings and errors.
    fn err(&self, text: &str);
    /// Whether `out` and `err` go to a terminal that obeys escape codes.
    fn is_terminal(&self) -> bool;
    /// Puts a question to a person and returns the option that they picked or what they typed instead.
    /// `None` when there is nobody to ask, as in a pipe or a headless session. In Claude Code it is a dialog that
    /// also holds what was printed so far; in opencode the command waits for the next message that a person types.
    async fn ask(&self, question: &str, options: &[&str]) -> Option<String>;
    /// Says that the answer just typed in the person's own words was used, so the session's agent is not to act on it.
    fn use_answer(&self) {}
    /// The next signal to this process. Until the first call, signals end the process at once.
    async fn signalled(&self) -> Signal;
    /// Shows what was printed so far, and lets a session go on while the command does.
    async fn carry_on(&self) {}
    /// Gives the session's agent work to start on when the command ends. A terminal has no agent.
    fn brief_agent(&self, _brief: &str) {}
    /// Keeps a line about running work in view, or with `None` removes it. Only a host has a place for one.
    async fn show_status(&self, _line: Option<&str>) {}
}

impl Context {
    /// A path from the command line, made absolute.
    pub fn path(&self, typed: &str) -> String {
        paths::join(&self.dir, &paths::from_native(typed, self.machine.facts().platform))
    }

    pub fn session(&self) -> Option<&Session> {
        match &self.caller {
            Caller::Process => None,
            Caller::Slash(session) | Caller::Tool(session) => Some(session),
        }
    }

    /// Whether a model is asking, through a tool, a command that it sent to its host, or its shell.
    pub fn is_agent(&self) -> bool {
        matches!(self.caller, Caller::Tool(_)) || self.agent_shell()
    }

    /// Whether an agent's shell started our process, going by the variables that the hosts and we set there.
    pub fn agent_shell(&self) -> bool {
        self.caller == Caller::Process && descends_from_an_agent(&*self.machine)
    }

    /// Refuses an agent `what`, since nothing else would put it to a person.
    pub fn only_a_person(&self, what: &str) -> Result<()> {
        if !self.is_agent() {
            return Ok(());
        }
        let refusal = Failure::new(Reason::NotAgreed, format!("Only a person can {what}, and an agent is asking."));
        if !descends_from_an_agent(&*self.machine) {
            return Err(refusal);
        }
        Err(refusal.hint(
            "Whatever an agent's shell has started counts as that agent, even an editor or tmux. \
             The person can use a terminal outside it.",
        ))
    }

    /// Only a plain yes counts. No comes first, so that a stray Enter on a dialog agrees to nothing.
    pub async fn confirms(&self, question: &str) -> bool {
        let answer = self.console.ask(question, &["No", "Yes"]).await;
        answer.is_some_and(|answer| answer.trim().eq_ignore_ascii_case("yes"))
    }

    pub fn style(&self) -> Style {
        Style { colour: self.console.is_terminal() && self.machine.facts().var("NO_COLOR").is_none() }
    }

    pub fn print_json(&self, value: &impl Serialize) {
        self.console.out(&crate::base::json::to_json(value));
    }
}

/// The variables are inherited, also by an editor that the agent opened and by each terminal in it.
pub fn descends_from_an_agent(machine: &dyn Machine) -> bool {
    AGENT_SHELL_VARIABLES.iter().any(|name| machine.facts().var(name).is_some())
}

/// The option that `typed` is, or alone begins, in any case. Anything else is the person's own answer.
pub fn picked_option<'a>(typed: &'a str, options: &[&'a str]) -> &'a str {
    let typed = typed.trim();
    let start = typed.to_lowercase();
    let begun: Vec<&str> = options.iter().copied().filter(|o| o.to_lowercase().starts_with(&start)).collect();
    match begun[..] {
        [only] if !typed.is_empty() => only,
        _ => begun.into_iter().find(|option| option.to_lowercase() == start).unwrap_or(typed),
    }
}
