//! A finding's command, and what came of it when we ran it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::base::json;
use crate::base::text::{clip, one_line, tail};

/// How much of the start of an output is kept, and of its end.
const KEPT: usize = 1500;
/// The shell's own codes for a program that it could not start.
const NOT_STARTED: [i32; 2] = [126, 127];

// Doc comments on this one are read by the model.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Reproduction {
    /// For `sh`, in the working folder. It exits non-zero while the fault is there, and 0 once it is mended.
    pub command: String,
    /// A few words that its output holds only while the fault is there.
    pub shows: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Attempt {
    pub shown: Shown,
    pub output: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Shown {
    Fault,
    NoFault,
    /// It failed in some other way, which proves neither.
    Unclear,
}

/// A reproduction that we saw show the fault.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Reproduced {
    #[serde(flatten, deserialize_with = "json::flattened")]
    pub reproduction: Reproduction,
    /// Of the last time that it showed the fault.
    pub output: String,
    /// `None` until it has run on a fix.
    pub after_fix: Option<Shown>,
}

impl Reproduction {
    /// Models fill an optional field with empty text, which is no command.
    pub fn is_usable(&self) -> bool {
        !self.command.trim().is_empty() && !self.shows.trim().is_empty()
    }

    /// `code` is `None` if the command did not end by itself. A failure alone is not enough: a slip in the command or
    /// a missing dependency fails too.
    pub fn judge(&self, code: Option<i32>, output: &str) -> Attempt {
        let says_so = one_line(output).contains(&one_line(&self.shows));
        let shown = match code {
            Some(0) => Shown::NoFault,
            Some(code) if says_so && !NOT_STARTED.contains(&code) => Shown::Fault,
            _ => Shown::Unclear,
        };
        let output = output.trim();
        let is_long = output.chars().count() > 2 * KEPT;
        let output = if is_long { format!("{}\n{}", clip(output, KEPT), tail(output, KEPT)) } else { output.into() };
        Attempt { shown, output }
    }
}
