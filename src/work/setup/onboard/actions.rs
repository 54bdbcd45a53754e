//! The GitHub Actions workflow that runs queued tickets. It is written only when asked for.

use serde_json::Value;

use crate::base::failure::{Failure, Result};
use crate::base::paths;
use crate::project::hosts;
use crate::rules::config::{Config, TrackerKind};
use crate::system::files;
use crate::system::machine::Machine;

pub const FILE: &str = ".github/workflows/thirdshift.yml";
/// Begins the line that says what the workflow installs.
const PIN_KEY: &str = "THIRDSHIFT:";

/// What a person must know before committing it.
pub fn notice(config: &Config) -> String {
    format!(
        "{FILE} runs up to 10 queued tickets each night, 3 at a time. It does nothing until you set the repository \
         variable THIRDSHIFT_ENABLED to true.\nIt logs in to Claude Code with the secret ANTHROPIC_API_KEY, and that \
         key's account is billed: by default up to ${} a ticket. GitHub bills the runner's minutes.\n",
        config.run_budget().usd
    )
}

pub fn require_fit(config: &Config) -> Result<()> {
    if config.tracker.kind == Some(TrackerKind::Github) && config.tracker.writes != Some(false) {
        return Ok(());
    }
    Err(Failure::usage(
        "--actions needs tickets that carry their record: the tracker `github`, with `tracker.writes` on.",
    ))
}

/// The runner gives what it installs an API key and a write token, so that is never a name that anyone could take.
pub fn require_source(package: Option<&str>) -> Result<()> {
    match package {
        // GitHub would read an expression in it.
        Some(package) if !package.contains("${{") => Ok(()),
        _ => Err(Failure::usage(
            "--actions installs Thirdshift from the git tag that your team has pinned, and there is none.",
        )
        .hint("Add --source URL, with the repository that you got Thirdshift from.")),
    }
}

/// Writes it unless it is there: then it is the team's. Returns whether it was written.
pub async fn create(machine: &dyn Machine, top: &str, root: &str, package: &str) -> Result<bool> {
    let path = paths::join(top, FILE);
    if files::exists(machine, &path).await? {
        return Ok(false);
    }
    let dir = paths::below(top, root).filter(|dir| !dir.is_empty()).unwrap_or(".");
    let text = include_str!("workflow.yml").replace("{dir}", &quoted(dir)).replace("{package}", &quoted(package));
    files::replace(machine, &path, text.as_bytes()).await?;
    Ok(true)
}

/// Changes only the line with the pin, if it names a package of npm's or `is_moving`. Returns whether it did.
pub async fn repin(machine: &dyn Machine, top: &str, package: &str, is_moving: bool) -> Result<bool> {
    let path = paths::join(top, FILE);
    let text = files::read_text(machine, &path).await?.unwrap_or_default();
    let Some(line) = pin_line(&text).filter(|_| is_moving || installs_from_npm(&text)) else { return Ok(false) };
    let repinned = text.replacen(line, &format!("{PIN_KEY} {}", quoted(package)), 1);
    if repinned == text {
        return Ok(false);
    }
    files::replace(machine, &path, repinned.as_bytes()).await?;
    Ok(true)
}

/// Whether this text of the workflow installs whatever npm's registry has under our name.
pub fn installs_from_npm(workflow: &str) -> bool {
    pin_line(workflow).is_some_and(|line| hosts::is_from_npm(line[PIN_KEY.len()..].trim_matches([' ', '"', '\''])))
}

fn pin_line(workflow: &str) -> Option<&str> {
    workflow.lines().map(str::trim).find(|line| line.starts_with(PIN_KEY))
}

/// A JSON string is one in YAML too.
fn quoted(text: &str) -> String {
    Value::from(text).to_string()
}
