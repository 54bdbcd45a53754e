//! The one error type: why a command stopped, what happened, and what to do next.

use std::fmt;
use std::ops::Deref;

pub use super::reason::{Exit, Reason};

pub type Result<T, E = Failure> = std::result::Result<T, E>;

/// Code decides by the reason. The words are for a person, and `to_string` gives all of them.
///
/// It is one pointer, since every `?` and every `await` moves a failure.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub struct Failure(Box<Facts>);

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Facts {
    pub reason: Reason,
    /// What happened, and where.
    message: String,
    /// What to do about it.
    hint: Option<String>,
}

impl Failure {
    pub fn new(reason: Reason, message: impl Into<String>) -> Self {
        Self(Box::new(Facts { reason, message: message.into(), hint: None }))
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
        self.0.hint = Some(hint.into());
        self
    }

    /// Gives a vague failure the reason that its caller knows. A precise one, such as a stop, stays as it is.
    pub fn because(self, reason: Reason) -> Self {
        let is_vague = self.reason == Reason::GitFailed || Reason::of_exit(self.exit()) == Some(self.reason);
        let keeps_exit = self.exit() == reason.exit();
        if is_vague && keeps_exit { self.with_reason(reason) } else { self }
    }

    /// The same words, whatever its reason was.
    pub fn with_reason(mut self, reason: Reason) -> Self {
        self.0.reason = reason;
        self
    }

    pub fn exit(&self) -> Exit {
        self.reason.exit()
    }
}

impl Deref for Failure {
    type Target = Facts;

    fn deref(&self) -> &Facts {
        &self.0
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match &self.0.hint {
            Some(hint) => write!(formatter, "{} {hint}", self.0.message),
            None => formatter.write_str(&self.0.message),
        }
    }
}
