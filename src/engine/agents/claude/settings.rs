//! The settings that our agents get, made from those of the user's checkout.

use std::collections::BTreeMap;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::route::Route;
use super::walls;
use crate::base::failure::Result;
use crate::base::json;
use crate::engine::agents::{Call, Request};
use crate::engine::sandbox::AgentShell;
use crate::project::hosts;
use crate::rules::sandbox::denied_without_walls;
use crate::system::files;
use crate::system::machine::Machine;

const DENIED_WITHOUT_WALLS: [&str; 3] = ["Read(.env)", "Read(.env.local)", "Read(.env.*.local)"];

/// The part of Claude Code's settings that we read and write.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default, expecting = "an object")]
pub struct Settings {
    permissions: Permissions,
    #[serde(skip_deserializing, skip_serializing_if = "BTreeMap::is_empty")]
    env: BTreeMap<String, String>,
    #[serde(rename = "apiKeyHelper", skip_deserializing, skip_serializing_if = "Option::is_none")]
    key_helper: Option<String>,
    #[serde(skip_deserializing, skip_serializing_if = "Option::is_none")]
    sandbox: Option<OwnSandbox>,
}

/// Claude Code's own, which cannot start around ours.
#[derive(Debug, Clone, Serialize)]
struct OwnSandbox {
    enabled: bool,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default, expecting = "an object")]
struct Permissions {
    allow: Vec<String>,
    deny: Vec<String>,
    /// People's own go on as deny rules, since nobody can be asked. Ours send a call to the walls' approver.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    ask: Vec<String>,
    #[serde(rename = "additionalDirectories", skip_deserializing, skip_serializing_if = "Vec::is_empty")]
    working_folders: Vec<String>,
}

impl Settings {
    /// What anyone denied, and what the user alone allowed.
    pub async fn of_checkout(machine: &dyn Machine, checkout: &str) -> Result<Self> {
        let [users, teams, local, managed] = hosts::claude_settings(machine, checkout);
        let teams = read::<Self>(machine, &teams).await?.permissions;
        let local = read::<Self>(machine, &local).await?.permissions;
        let mut deny = [teams.deny, teams.ask, local.deny, local.ask].concat();
        // Claude Code loads these two itself, and has its own way with one that cannot be read.
        for file in [users, managed] {
            deny.extend(read::<Self>(machine, &file).await.unwrap_or_default().permissions.ask);
        }
        Ok(Self { permissions: Permissions { allow: local.allow, deny, ..Permissions::default() }, ..Self::default() })
    }

    /// A path that starts with one slash is from the project's top, which settings that are no file do not have.
    pub fn anchored_at(mut self, tops: &[&str]) -> Self {
        self.permissions.deny = self.permissions.deny.iter().flat_map(|rule| anchored(rule, tops)).collect();
        self
    }

    pub fn routed(mut self, route: &Route) -> Self {
        self.env.extend(route.overrides.clone());
        self.key_helper.clone_from(&route.key_helper);
        self
    }

    /// Any command is allowed. The user's allow rules could only let a file tool out, so they are dropped.
    pub fn inside_walls(mut self, call: &Call, shell: &AgentShell, deny_rules: Vec<String>) -> Self {
        self.permissions.allow = vec!["Bash".into()];
        // Claude Code still loads those of the user's own file. A rule to ask beats them.
        self.permissions.ask = vec!["Edit".into(), "Write".into()];
        self.permissions.deny.extend(deny_rules);
        self.permissions.working_folders = [&shell.worktrees[..], &[shell.temporary_folder()]].concat();
        // Here too, since the user's settings would beat the process's own variables.
        self.env.extend(walls::variables(call, shell).into_iter().map(|(name, value)| (name.into(), value)));
        self.sandbox = Some(OwnSandbox { enabled: false });
        self
    }

    /// For one without a shell inside the walls.
    pub fn for_agent(mut self, request: &Request, credentials: &[String]) -> Self {
        let Permissions { allow, deny, .. } = &mut self.permissions;
        if let Some(agreed) = &request.allow {
            allow.clone_from(agreed);
        }
        let rules = |start: String| [format!("Bash({start})"), format!("Bash({start} *)")];
        allow.extend(request.tools.allowed_without_walls().into_iter().flat_map(rules));
        deny.extend(denied_without_walls().iter().map(|start| format!("Bash({start} *)")));
        deny.extend(DENIED_WITHOUT_WALLS.map(String::from));
        deny.extend(credentials.iter().map(|path| format!("Read({})", absolute(path))));
        self
    }

    /// Opens a folder outside the worktree, for reading only.
    pub fn reading(mut self, dir: &str) -> Self {
        self.permissions.allow.push(format!("Read({}/**)", absolute(dir)));
        self
    }
}

/// A settings file that is missing or empty says nothing.
pub async fn read<T: DeserializeOwned + Default>(machine: &dyn Machine, path: &str) -> Result<T> {
    match files::read_text(machine, path).await? {
        Some(text) if !text.trim().is_empty() => json::parse_json(path, &text),
        _ => Ok(T::default()),
    }
}

fn anchored(rule: &str, tops: &[&str]) -> Vec<String> {
    match rule.split_once("(/") {
        Some((tool @ ("Read" | "Edit" | "Write"), rest)) if !rest.starts_with('/') => {
            tops.iter().map(|top| format!("{tool}({}/{rest}", absolute(top))).collect()
        }
        _ => vec![rule.into()],
    }
}

/// Two slashes begin an absolute path, and `C:` is written `c`.
fn absolute(dir: &str) -> String {
    match dir.split_once(":/") {
        Some((drive, rest)) if drive.len() == 1 => format!("//{}/{rest}", drive.to_lowercase()),
        _ => format!("/{dir}"),
    }
}
