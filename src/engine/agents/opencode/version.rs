//! Which opencode is on PATH. Both major versions have that name, and take different flags.

use jiff::SignedDuration;

use crate::base::failure::{Failure, Result};
use crate::base::hosts::AGENT_VARIABLE;
use crate::base::text;
use crate::system::machine::{Command, Machine};
use crate::system::process;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Major {
    One,
    Two,
}

impl Major {
    pub async fn installed(machine: &dyn Machine, dir: &str) -> Result<Self> {
        // Version 1 prints `1.19.5`, and version 2 `opencode v2.2.5`.
        let printed = ask(machine, &Command::new(dir, ["opencode"]), &["--version"]).await?;
        let major = printed.split(|c: char| !c.is_ascii_digit()).find_map(|digits| digits.parse::<u32>().ok());
        Ok(if major >= Some(2) { Self::Two } else { Self::One })
    }
}

/// What opencode prints for these arguments, which call no model.
pub async fn ask(machine: &dyn Machine, opencode: &Command, arguments: &[&str]) -> Result<String> {
    // Version 2 believes `PWD` over its working folder.
    let mut command = opencode.clone().env(AGENT_VARIABLE, "config").env("PWD", &opencode.cwd);
    command.argv.extend(arguments.iter().map(|argument| argument.to_string()));
    let unstarted = |error| Failure::usage(format!("Cannot start opencode: {error}.")).hint("Is it on PATH?");
    let output = process::run(machine, &command, SignedDuration::from_mins(3)).await.map_err(unstarted)?;
    if output.succeeded() {
        return Ok(output.stdout);
    }
    let words: Vec<&str> = arguments.iter().copied().take(2).collect();
    let said = text::one_line(text::tail(&output.stderr, 400));
    let failure = Failure::usage(format!("`opencode {}` failed: {said}.", words.join(" ")));
    Err(failure.hint("Repair opencode's config, and try again."))
}
