//! Claude Code's settings files, as one list, and who wrote each.

use serde_json::Value;

use super::hosts;
use crate::base::failure::Result;
use crate::base::{json, paths};
use crate::system::files;
use crate::system::git::Git;
use crate::system::machine::Machine;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    User,
    /// It comes with the repository.
    Team,
    /// The user's own, for this project.
    Local,
    /// The administrator's.
    Managed,
}

pub struct SettingsFile {
    pub path: String,
    pub scope: Scope,
    pub content: Value,
}

/// Those that exist, the weakest first. Claude Code loads the user's and the administrator's itself, and has its own
/// way with one that cannot be read, so only one of the project's is an error.
pub async fn read(machine: &dyn Machine, checkout: &str) -> Result<Vec<SettingsFile>> {
    let [users, teams, local, managed] = hosts::claude_settings(machine, checkout);
    let mut places = vec![(users, Scope::User), (teams, Scope::Team), (local, Scope::Local), (managed, Scope::Managed)];
    places.extend(drop_ins(machine).await.into_iter().map(|path| (path, Scope::Managed)));
    let mut found = Vec::new();
    for (path, scope) in places {
        let content = match content_of(machine, &path).await {
            Ok(Some(content)) => content,
            Err(failure) if matches!(scope, Scope::Team | Scope::Local) => return Err(failure),
            Ok(None) | Err(_) => continue,
        };
        let git = Git::inside(machine, checkout);
        let is_committed = scope == Scope::Local && git.is_tracked(&path).await.unwrap_or_default();
        found.push(SettingsFile { path, scope: if is_committed { Scope::Team } else { scope }, content });
    }
    Ok(found)
}

/// What Claude Code last fetched of the settings that an organisation keeps on the server.
async fn served_policy(machine: &dyn Machine) -> Option<SettingsFile> {
    let path = paths::join(&hosts::claude_dir(machine), "remote-settings.json");
    let content = content_of(machine, &path).await.ok()??;
    Some(SettingsFile { path, scope: Scope::Managed, content })
}

/// Those of [`read`], and then the strongest: the [`served_policy`].
pub async fn with_served_policy(machine: &dyn Machine, checkout: &str) -> Result<Vec<SettingsFile>> {
    let mut files = read(machine, checkout).await?;
    files.extend(served_policy(machine).await);
    Ok(files)
}

/// The strongest of `files` that sets the key at this JSON pointer, and its value.
pub fn strongest<'a>(files: &'a [SettingsFile], pointer: &str) -> Option<(&'a SettingsFile, &'a Value)> {
    files.iter().rev().find_map(|file| Some((file, file.content.pointer(pointer).filter(|value| !value.is_null())?)))
}

impl SettingsFile {
    pub fn variables(&self) -> Vec<(String, String)> {
        let text_of = |value: &Value| value.as_str().map_or_else(|| value.to_string(), String::from);
        let entries = self.content["env"].as_object().into_iter().flatten();
        entries.map(|(name, value)| (name.clone(), text_of(value))).collect()
    }

    /// Its rules of one kind: `allow`, `ask` or `deny`.
    pub fn rules(&self, kind: &str) -> Vec<String> {
        let listed = self.content["permissions"][kind].as_array().into_iter().flatten();
        listed.filter_map(Value::as_str).map(String::from).collect()
    }

    /// Our agents do not load it, since they work in a copy of the project that is under review.
    pub fn is_the_projects(&self) -> bool {
        matches!(self.scope, Scope::Team | Scope::Local)
    }
}

async fn drop_ins(machine: &dyn Machine) -> Vec<String> {
    let folder = paths::join(hosts::claude_managed_dir(machine), "managed-settings.d");
    let mut names: Vec<String> = machine.list(&folder).await.into_iter().flatten().map(|entry| entry.name).collect();
    names.retain(|name| name.ends_with(".json") && !name.starts_with('.'));
    names.sort();
    names.iter().map(|name| paths::join(&folder, name)).collect()
}

/// An empty file says nothing. One whose rules cannot be read is an error, since they would be lost.
async fn content_of(machine: &dyn Machine, path: &str) -> Result<Option<Value>> {
    let Some(text) = files::read_text(machine, path).await?.filter(|text| !text.trim().is_empty()) else {
        return Ok(None);
    };
    json::parse_json::<Shape>(path, &text)?;
    json::parse_value(path, &text).map(Some)
}

#[derive(Default, serde::Deserialize)]
#[serde(default, expecting = "an object")]
struct Shape {
    env: std::collections::BTreeMap<String, Value>,
    permissions: RulesShape,
}

#[derive(Default, serde::Deserialize)]
#[serde(default, expecting = "an object")]
struct RulesShape {
    ask: Vec<String>,
    deny: Vec<String>,
}
