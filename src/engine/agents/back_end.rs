//! What a program must provide to play our agents. To add one, name it in [`BackEndName`] and follow the compiler.

use async_trait::async_trait;
use jiff::Timestamp;
use serde::de::DeserializeOwned;

use super::claude::ClaudeCode;
pub use super::claude::approver;
use super::codex::Codex;
use super::opencode::Opencode;
use super::{Call, CallResult, Fault, Usage};
use crate::base::failure::Result;
use crate::base::hosts::BackEndName;
use crate::base::{json, text};
use crate::project::user_config;
use crate::rules::decisions::recipients::Recipient;
use crate::system::machine::{Command, Machine};
use crate::system::process::Output;

#[async_trait(?Send)]
pub trait BackEnd {
    /// Who would get the code of a call for this model now, and who would pay. It calls no model.
    async fn recipient(&self, machine: &dyn Machine, model: &str) -> Result<Recipient>;
    /// What to tell a person who seems not to be logged in. It calls no model and reads no secret.
    async fn missing_login(&self, machine: &dyn Machine) -> Option<String>;
    /// What in the user's settings keeps its agents from their work. It calls no model.
    async fn obstacles(&self, _machine: &dyn Machine, _has_walls: bool) -> Result<Vec<Obstacle>> {
        Ok(Vec::new())
    }
    /// The process that makes this call. `model` is a model's name or a tier's.
    async fn command(&self, machine: &dyn Machine, call: &Call<'_>, model: &str) -> Result<Command>;
    /// Follows that process's output as it comes.
    fn meter(&self, call: &Call) -> Box<dyn Meter>;
    /// What that process came to. The reply is not validated yet.
    fn outcome(&self, output: &Output, now: Timestamp) -> CallResult;
    /// A file in which that process may leave a number: the dollars that it spent and did not print.
    fn unprinted_cost_file(&self, _command: &Command) -> Option<String> {
        None
    }
    /// For one that would go on with paid credits unasked: until when a subscription with this usage is spent.
    fn spent_until(&self, _usage: &[Usage]) -> Option<Timestamp> {
        None
    }
}

pub struct Obstacle {
    pub cause: String,
    pub remedy: String,
    /// False if agents can still do some of their work.
    pub is_fatal: bool,
}

/// What a call has cost so far. A call that is cut short never gives its total.
pub trait Meter {
    /// Takes in the next line of output, and says whether to end the call's process.
    fn read(&mut self, line: &str, now: Timestamp) -> bool;
    /// `None` until the output has shown a cost.
    fn usd(&self) -> Option<f64>;
    /// Whether a request has been served with no price, so that none is worth waiting for.
    fn lacks_prices(&self) -> bool {
        false
    }
}

/// `checkout` is the user's own. Its settings are trusted; a worktree's are not.
pub fn named(name: BackEndName, checkout: &str, user: &user_config::Agents) -> Box<dyn BackEnd> {
    match name {
        BackEndName::Claude => Box::new(ClaudeCode::new(checkout, user.extra_usage)),
        BackEndName::Opencode => Box::new(Opencode::new(checkout)),
        BackEndName::Codex => Box::new(Codex::new(checkout, user)),
    }
}

/// Each line of `text` that is an event. Back ends also print other things.
pub(super) fn events<Event: DeserializeOwned>(text: &str) -> impl Iterator<Item = Event> {
    text.lines().filter_map(|line| json::from_text(line).ok())
}

/// Why a process that gave no answer ended.
pub(super) fn silence(output: &Output) -> Fault {
    let ended = match output.code {
        Some(code) => format!("it exited with {code}"),
        None => "a signal ended it".into(),
    };
    let said = text::one_line(text::tail(&output.stderr, 400));
    if said.is_empty() {
        Fault::Unusable(format!("{ended} and gave no reply"))
    } else {
        Fault::Unusable(format!("{ended} and gave no reply: {said}"))
    }
}
