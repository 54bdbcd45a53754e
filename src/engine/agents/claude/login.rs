//! Whether Claude Code is logged in.

use jiff::SignedDuration;
use serde::Deserialize;

use super::recipient::is_on_a_cloud;
use super::route::session_variables;
use crate::base::hosts::{BackEndName, LOGIN_TOKEN_VARIABLE};
use crate::base::json;
use crate::project::{claude_files, hosts, programs};
use crate::system::machine::{Command, Machine};
use crate::system::process;

pub const API_KEYS: &[&str] = &["ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"];

/// What `claude auth status` prints.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct AuthStatus {
    logged_in: bool,
}

/// Claude Code takes long to start, so it is asked only if nothing else shows a login.
pub async fn is_missing(machine: &dyn Machine, checkout: &str) -> bool {
    let facts = machine.facts();
    let files = claude_files::read(machine, checkout).await.unwrap_or_default();
    let variables = session_variables(&files, facts);
    let logins = [API_KEYS, &[LOGIN_TOKEN_VARIABLE]].concat();
    let has_variable = is_on_a_cloud(&variables) || logins.iter().any(|name| variables.contains_key(*name));
    let has_helper = claude_files::strongest(&files, "/apiKeyHelper").is_some();
    let stored_login = hosts::claude_dir(machine) + "/.credentials.json";
    if has_variable || has_helper || machine.stat(&stored_login).await.is_ok() {
        return false;
    }
    let program = programs::of(machine, BackEndName::Claude).await;
    let ask = Command::new(&facts.home, [program.as_str(), "auth", "status"]);
    let Ok(output) = process::run(machine, &ask, SignedDuration::from_secs(30)).await else { return false };
    json::from_text(&output.stdout).is_ok_and(|status: AuthStatus| !status.logged_in)
}
