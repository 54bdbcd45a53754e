//! The GitHub Actions workflow that runs queued tickets. It is written only when asked for.

use crate::VERSION;
use crate::base::failure::{Failure, Result};
use crate::base::paths;
use crate::rules::config::{Config, TrackerKind};
use crate::system::files;
use crate::system::machine::Machine;

pub const FILE: &str = ".github/workflows/thirdshift.yml";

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

/// Whether it was written. One that is there is the team's, and stays.
pub async fn write(machine: &dyn Machine, top: &str, root: &str) -> Result<bool> {
    let path = paths::join(top, FILE);
    if files::exists(machine, &path).await? {
        return Ok(false);
    }
    let dir = serde_json::Value::from(paths::below(top, root).filter(|dir| !dir.is_empty()).unwrap_or("."));
    let text = include_str!("workflow.yml").replace("{version}", VERSION).replace("{dir}", &dir.to_string());
    files::replace(machine, &path, text.as_bytes()).await.map(|()| true)
}
