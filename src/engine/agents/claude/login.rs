//! Whether Claude Code is logged in.

use jiff::SignedDuration;
use serde::Deserialize;

use crate::base::json;
use crate::project::hosts;
use crate::system::machine::{Command, Facts, Machine};
use crate::system::process;

const CLOUD_PROVIDERS: &[&str] = &["CLAUDE_CODE_USE_BEDROCK", "CLAUDE_CODE_USE_VERTEX", "CLAUDE_CODE_USE_FOUNDRY"];
pub const API_KEYS: &[&str] = &["ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"];
const SUBSCRIPTION_TOKENS: &[&str] = &["CLAUDE_CODE_OAUTH_TOKEN"];

/// What `claude auth status` prints.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct AuthStatus {
    logged_in: bool,
}

/// Claude Code takes long to start, so it is asked only if nothing else shows a login.
pub async fn is_missing(machine: &dyn Machine) -> bool {
    let facts = machine.facts();
    let has_variable = [CLOUD_PROVIDERS, API_KEYS, SUBSCRIPTION_TOKENS].iter().any(|names| is_any_set(facts, names));
    let stored_login = hosts::claude_dir(machine) + "/.credentials.json";
    if has_variable || machine.stat(&stored_login).await.is_ok() {
        return false;
    }
    let ask = Command::new(&facts.home, ["claude", "auth", "status"]);
    let Ok(output) = process::run(machine, &ask, SignedDuration::from_secs(30)).await else { return false };
    json::from_text(&output.stdout).is_ok_and(|status: AuthStatus| !status.logged_in)
}

fn is_any_set(facts: &Facts, names: &[&str]) -> bool {
    names.iter().any(|name| facts.var(name).is_some())
}
