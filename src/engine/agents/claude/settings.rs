//! The settings that our agents get, made from those of the user's checkout.

use serde::{Deserialize, Serialize};

use crate::base::failure::Result;
use crate::base::{json, paths};
use crate::engine::agents::Request;
use crate::system::files;
use crate::system::machine::Machine;

const ALWAYS_DENIED: [&str; 5] = ["Bash(git *)", "Bash(gh *)", "Read(.env)", "Read(.env.local)", "Read(.env.*.local)"];

/// The part of Claude Code's settings that we read and write.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default, expecting = "an object")]
pub struct Settings {
    permissions: Permissions,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default, expecting = "an object")]
struct Permissions {
    allow: Vec<String>,
    deny: Vec<String>,
}

impl Settings {
    /// What anyone denied, and what the user alone allowed.
    pub async fn of_checkout(machine: &dyn Machine, checkout: &str) -> Result<Self> {
        let teams = Self::read(machine, &paths::join(checkout, ".claude/settings.json")).await?.permissions;
        let users = Self::read(machine, &paths::join(checkout, ".claude/settings.local.json")).await?.permissions;
        Ok(Self { permissions: Permissions { allow: users.allow, deny: [teams.deny, users.deny].concat() } })
    }

    pub fn for_agent(mut self, request: &Request) -> Self {
        let Permissions { allow, deny } = &mut self.permissions;
        if let Some(agreed) = &request.allow {
            allow.clone_from(agreed);
        }
        for line in request.tools.simple_commands() {
            allow.push(format!("Bash({line})"));
            allow.push(format!("Bash({line} *)"));
        }
        deny.extend(ALWAYS_DENIED.map(String::from));
        self
    }

    /// Opens a folder outside the worktree, for reading only.
    pub fn reading(mut self, dir: &str) -> Self {
        // Two slashes begin an absolute path, and `C:` is written `c`.
        let path = match dir.split_once(":/") {
            Some((drive, rest)) if drive.len() == 1 => format!("/{}/{rest}", drive.to_lowercase()),
            _ => dir.to_owned(),
        };
        self.permissions.allow.push(format!("Read(/{path}/**)"));
        self
    }

    async fn read(machine: &dyn Machine, path: &str) -> Result<Self> {
        match files::read_text(machine, path).await? {
            Some(text) if !text.trim().is_empty() => json::parse_json(path, &text),
            _ => Ok(Self::default()),
        }
    }
}
