//! opencode with the project configs of the user's checkout. A worktree's own are under review.

use serde_json::{Map, Value};

use super::config::INLINE_CONFIG;
use super::version::Major;
use crate::base::failure::{Failure, Result};
use crate::base::paths;
use crate::project::hosts;
use crate::project::json_file::JsonFile;
use crate::system::machine::{Command, Machine};

const CONFIG_FILE: &str = "OPENCODE_CONFIG";
/// What decides where the code is sent, and what an agent may do.
const KEPT_KEYS: &[&str] = &[
    "model",
    "small_model",
    "default_agent",
    "provider",
    "providers",
    "enabled_providers",
    "disabled_providers",
    "policies",
    "permission",
    "permissions",
    "agent",
    "agents",
];
/// Version 1's key, and version 2's for the same.
const RENAMED_KEYS: [(&str, &str); 2] = [("provider", "providers"), ("agent", "agents")];

/// The project configs that the user's own session in `checkout` would read, the weakest first.
pub async fn configs(machine: &dyn Machine, checkout: &str) -> Result<Vec<JsonFile>> {
    let mut configs = Vec::new();
    let mut major = None;
    for path in hosts::opencode_project_configs(checkout) {
        if machine.stat(&path).await.is_err() {
            continue;
        }
        let is_above = paths::below(checkout, &path).is_none();
        if is_above && major.is_none() {
            major = Some(Major::installed(machine, checkout).await?);
        }
        if !is_above || major == Some(Major::Two) {
            configs.push(JsonFile::read(machine, &path).await?);
        }
    }
    Ok(configs)
}

/// One config from the files that we know of: the user's, `projects`, and those that variables name.
pub async fn with_users_configs(machine: &dyn Machine, checkout: &str, projects: Vec<JsonFile>) -> Result<Value> {
    let facts = machine.facts();
    let mut users = hosts::opencode_user_configs(machine).to_vec();
    users.extend(facts.var(CONFIG_FILE).map(|file| paths::join(checkout, file)));
    let mut files = Vec::new();
    for path in users {
        files.push(JsonFile::read(machine, &path).await?);
    }
    files.extend(projects);
    if let Some(dir) = facts.var("OPENCODE_CONFIG_DIR") {
        for name in ["opencode.json", "opencode.jsonc"] {
            files.push(JsonFile::read(machine, &paths::join(&paths::join(checkout, dir), name)).await?);
        }
    }
    files.extend(facts.var(INLINE_CONFIG).and_then(|text| JsonFile::parse(INLINE_CONFIG, text).ok()));
    let mut config = Value::Object(Map::new());
    files.iter().map(JsonFile::value).filter(Value::is_object).for_each(|file| merge(&mut config, file));
    Ok(config)
}

/// opencode takes only one file by name. The others go into its inline config, beneath the user's own.
pub async fn opencode_in(machine: &dyn Machine, checkout: &str) -> Result<Command> {
    let facts = machine.facts();
    let mut command = Command::new(checkout, ["opencode"]).env("OPENCODE_DISABLE_PROJECT_CONFIG", "1");
    let mut configs = configs(machine, checkout).await?;
    if facts.var(CONFIG_FILE).is_none() && !configs.is_empty() {
        command = command.env(CONFIG_FILE, configs.remove(0).path);
    }
    let mut inline = Value::Object(Map::new());
    for file in &configs {
        add_to_inline(&mut inline, kept_part(file), &file.path)?;
    }
    if let Some(users) = facts.var(INLINE_CONFIG).and_then(|text| JsonFile::parse(INLINE_CONFIG, text).ok()) {
        add_to_inline(&mut inline, users.value(), INLINE_CONFIG)?;
    }
    Ok(command.env(INLINE_CONFIG, inline.to_string()))
}

/// Within one config opencode drops an entry's old form for its new one, and an endpoint could go with it.
fn add_to_inline(inline: &mut Value, stronger: Value, source: &str) -> Result<()> {
    for (weakers_key, strongers_key) in RENAMED_KEYS.into_iter().flat_map(|(old, new)| [(old, new), (new, old)]) {
        let mut names = stronger[strongers_key].as_object().into_iter().flat_map(Map::keys);
        if let Some(name) = names.find(|name| !inline[weakers_key][name].is_null()) {
            let message = format!("{source} has `{strongers_key}.{name}`, and another config `{weakers_key}.{name}`.");
            return Err(Failure::usage(message).hint("Agents need them in one form. Use the same key in both."));
        }
    }
    merge(inline, stronger);
    Ok(())
}

fn kept_part(file: &JsonFile) -> Value {
    let mut kept: Value = KEPT_KEYS.iter().filter_map(|key| Some((*key, file.get(&[key])?))).collect();
    make_files_absolute(&mut kept, &paths::join(&file.path, ".."));
    kept
}

/// `{file:PATH}` stands for a file's text, and PATH is from the config's own folder.
fn make_files_absolute(value: &mut Value, dir: &str) {
    match value {
        Value::Object(fields) => fields.values_mut().for_each(|field| make_files_absolute(field, dir)),
        Value::String(text) => {
            if let Some((before, rest)) = text.split_once("{file:")
                && let Some((path, after)) = rest.split_once('}')
                && !path.starts_with('~')
            {
                *text = format!("{before}{{file:{}}}{after}", paths::join(dir, path));
            }
        }
        _ => {}
    }
}

pub fn merge(weaker: &mut Value, stronger: Value) {
    match (weaker, stronger) {
        (Value::Object(weaker), Value::Object(stronger)) => {
            for (key, value) in stronger {
                let is_rule_list = key == "permissions" || key == "policies";
                match (weaker.entry(key).or_insert(Value::Null), value) {
                    (Value::Array(earlier), Value::Array(later)) if is_rule_list => earlier.extend(later),
                    (earlier, later) => merge(earlier, later),
                }
            }
        }
        (weaker, stronger) => *weaker = stronger,
    }
}
