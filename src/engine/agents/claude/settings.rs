//! The settings that our agents get, made from those of the user's checkout.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::Value;

use super::approver::READING_TOOLS;
use super::route::Route;
use super::walls;
use crate::engine::agents::{Call, Denial, Request};
use crate::engine::sandbox::AgentShell;
use crate::project::claude_files::{Scope, SettingsFile};
use crate::rules::sandbox::denied_without_walls;

const DENIED_WITHOUT_WALLS: [&str; 3] = ["Read(.env)", "Read(.env.local)", "Read(.env.*.local)"];

/// The part of Claude Code's settings that we write.
#[derive(Default, Serialize)]
pub struct Settings {
    permissions: Permissions,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    env: BTreeMap<String, String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    sandbox: Option<OwnSandbox>,
    /// Whether settings that Claude Code loads by itself let its tools read outside the working folders.
    #[serde(skip)]
    pub user_widens_reads: bool,
}

/// Claude Code's own, which cannot start around ours.
#[derive(Serialize)]
struct OwnSandbox {
    enabled: bool,
}

#[derive(Default, Serialize)]
struct Permissions {
    allow: Vec<String>,
    deny: Vec<String>,
    /// People's own go on as deny rules, since nobody can be asked. Ours send a call to the walls' approver.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    ask: Vec<String>,
    #[serde(rename = "additionalDirectories", skip_serializing_if = "Vec::is_empty")]
    working_folders: Vec<String>,
}

impl Settings {
    /// What anyone denied, and what the user alone allowed.
    pub fn new(files: &[SettingsFile]) -> Self {
        let mut permissions = Permissions::default();
        for file in files {
            if file.is_the_projects() {
                permissions.deny.extend(file.rules("deny"));
            }
            if file.scope == Scope::Local {
                permissions.allow = file.rules("allow");
            }
            permissions.deny.extend(file.rules("ask"));
        }
        let user_widens_reads = files.iter().any(|file| !file.is_the_projects() && widens_reads(file));
        Self { permissions, user_widens_reads, ..Self::default() }
    }

    /// Adds what another host's settings deny.
    pub fn denying(mut self, denials: &[Denial]) -> Self {
        for denial in denials {
            let Some(glob) = denial.in_project() else { continue };
            let tools: &[&str] = if denial.may_read { &["Edit"] } else { &["Read", "Edit"] };
            self.permissions.deny.extend(tools.iter().map(|tool| format!("{tool}(/{glob})")));
        }
        self
    }

    /// A path that starts with one slash is from the project's top, which settings that are no file do not have.
    pub fn anchored_at(mut self, tops: &[&str]) -> Self {
        self.permissions.deny = self.permissions.deny.iter().flat_map(|rule| anchored(rule, tops)).collect();
        self
    }

    /// Any command is allowed. The user's allow rules could only let a file tool out, so they are dropped.
    pub fn inside_walls(mut self, call: &Call, shell: &AgentShell, deny_rules: Vec<String>) -> Self {
        self.permissions.allow = vec!["Bash".into()];
        // Claude Code still loads those of the user's own file. A rule to ask beats them.
        self.permissions.ask = vec!["Edit".into(), "Write".into()];
        // Only where it is needed, since each answer starts a process.
        if self.user_widens_reads {
            self.permissions.ask.extend(READING_TOOLS.map(String::from));
        }
        self.permissions.deny.extend(deny_rules);
        self.permissions.working_folders = [&shell.worktrees[..], &[shell.temporary_folder()]].concat();
        // Here too, since the user's settings would beat the process's own variables.
        self.env.extend(walls::variables(call, shell).into_iter().map(|(name, value)| (name.into(), value)));
        self.sandbox = Some(OwnSandbox { enabled: false });
        self
    }

    /// For one without a shell inside the walls. `shells` are the names of the tools that run commands.
    pub fn for_agent(mut self, request: &Request, shells: &[&str], credentials: &[String]) -> Self {
        let Permissions { allow, deny, .. } = &mut self.permissions;
        if let Some(agreed) = &request.allow {
            allow.clone_from(agreed);
        }
        for shell in shells {
            let rules = |start: String| [format!("{shell}({start})"), format!("{shell}({start} *)")];
            allow.extend(request.tools.allowed_without_walls().into_iter().flat_map(rules));
            deny.extend(denied_without_walls().iter().map(|start| format!("{shell}({start} *)")));
        }
        deny.extend(DENIED_WITHOUT_WALLS.map(String::from));
        deny.extend(credentials.iter().map(|path| format!("Read({})", absolute(path))));
        self
    }

    /// Opens a folder outside the worktree, for reading only.
    pub fn reading(mut self, dir: &str) -> Self {
        self.permissions.allow.push(format!("Read({}/**)", absolute(dir)));
        self
    }

    /// The file's text. Our own variables beat those of the route.
    pub fn with_route(mut self, route: &Route) -> String {
        self.env = route.overrides.clone().into_iter().chain(self.env).collect();
        let mut whole = route.settings.clone();
        if let Ok(Value::Object(own)) = serde_json::to_value(&self) {
            whole.extend(own);
        }
        Value::from(whole).to_string()
    }
}

fn widens_reads(file: &SettingsFile) -> bool {
    let is_for_reading = |rule: &String| READING_TOOLS.iter().any(|tool| rule.starts_with(tool));
    file.rules("allow").iter().any(is_for_reading) || !file.rules("additionalDirectories").is_empty()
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
