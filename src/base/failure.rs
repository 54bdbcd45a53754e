//! The one error type: why a command stopped, what happened, and what to do next.

use std::fmt;

pub use super::reason::{Exit, Reason};

pub type Result<T, E = Failure> = std::result::Result<T, E>;

/// Code decides by the reason. The words are for a person, and `to_string` gives all of them.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub struct Failure {
    pub reason: Reason,
    /// Boxed, since every `?` copies a failure.
    words: Box<Words>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
struct Words {
    /// What happened, and where.
    message: String,
    /// What to do about it.
    hint: Option<String>,
}

impl Failure {
    pub fn new(reason: Reason, message: impl Into<String>) -> Self {
        Self { reason, words: Box::new(Words { message: message.into(), hint: None }) }
    }

    /// An ending that was kept as its exit code and its words.
    pub fn of_stored(exit: Exit, message: impl Into<String>) -> Self {
        Self::new(Reason::of_exit(exit).unwrap_or(Reason::Failed), message)
    }

    pub fn usage(message: impl Into<String>) -> Self {
        Self::new(Reason::Usage, message)
    }

    pub fn failed(message: impl Into<String>) -> Self {
        Self::new(Reason::Failed, message)
    }

    pub fn hint(mut self, hint: impl Into<String>) -> Self {
        self.words.hint = Some(hint.into());
        self
    }

    /// Gives a vague failure the reason that its caller knows. A precise one, such as a stop, stays as it is.
    pub fn because(self, reason: Reason) -> Self {
        let is_vague = self.reason == Reason::GitFailed || Reason::of_exit(self.exit()) == Some(self.reason);
        let keeps_exit = self.exit() == reason.exit();
        if is_vague && keeps_exit { Self { reason, ..self } } else { self }
    }

    /// The same words, whatever its reason was.
    pub fn with_reason(self, reason: Reason) -> Self {
        Self { reason, ..self }
    }

    pub fn exit(&self) -> Exit {
        self.reason.exit()
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match &self.words.hint {
            Some(hint) => write!(formatter, "{} {hint}", self.words.message),
            None => formatter.write_str(&self.words.message),
        }
    }
}
