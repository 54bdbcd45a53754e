//! What the shared plugin code asks of a host, and what a host's adapter asks of its shim.

use async_trait::async_trait;
use serde_json::Value;

use crate::base::hosts::HostName;

/// Calls one method of the host's plugin API.
#[async_trait(?Send)]
pub trait Bridge {
    async fn call(&self, method: &str, argument: Value) -> Result<Value, String>;
}

#[async_trait(?Send)]
pub trait Adapter {
    fn name(&self) -> HostName;
    /// Puts text in the session's transcript, for the person alone. It starts no turn.
    async fn show(&self, session: &str, text: &str);
    /// A line that stays in view where the host has a place for one, and passes as a toast elsewhere.
    /// `topic` tells one line from another; `None` removes it.
    async fn status(&self, topic: &'static str, line: Option<&str>);
    async fn dialog(&self, session: &str, question: &str, options: &[&str]) -> Dialog;
    /// Starts a turn with our text, as the session's own agent and model.
    async fn send(&self, session: &str, text: &str) -> Result<(), String>;
}

pub enum Dialog {
    Answered(String),
    /// The same, and what came before the question did not fit, so it is in the transcript already.
    AnsweredBelow(String),
    /// Dismissed, or there was nobody to ask.
    Unanswered,
    /// The host has no dialog for plugins: the answer is the next thing that the person types.
    Unsupported,
}
