//! opencode with the project configs of the user's checkout. A worktree's own are under review.

use serde_json::{Map, Value};

use super::config::INLINE_CONFIG;
use crate::base::failure::Result;
use crate::base::paths;
use crate::project::json_file::JsonFile;
use crate::system::machine::{Command, Machine};

/// The weakest first.
pub const CONFIGS: [&str; 4] =
    ["opencode.json", "opencode.jsonc", ".opencode/opencode.json", ".opencode/opencode.jsonc"];
const CONFIG_FILE: &str = "OPENCODE_CONFIG";
/// What decides where the code is sent, and what an agent may do.
const KEPT_KEYS: [&str; 7] =
    ["model", "small_model", "provider", "enabled_providers", "disabled_providers", "permission", "agent"];

/// opencode takes only one file by name. The others go into its inline config, beneath the user's own.
pub async fn opencode_in(machine: &dyn Machine, checkout: &str) -> Result<Command> {
    let facts = machine.facts();
    let mut command = Command::new(checkout, ["opencode"]).env("OPENCODE_DISABLE_PROJECT_CONFIG", "1");
    let mut has_file = facts.var(CONFIG_FILE).is_some();
    let mut inline = Value::Object(Map::new());
    for name in CONFIGS {
        let file = JsonFile::read(machine, &paths::join(checkout, name)).await?;
        if file.original.is_none() {
            continue;
        }
        if has_file {
            merge(&mut inline, kept_part(&file));
        } else {
            command = command.env(CONFIG_FILE, &file.path);
            has_file = true;
        }
    }
    if let Some(users) = facts.var(INLINE_CONFIG).and_then(|text| JsonFile::parse(INLINE_CONFIG, text).ok()) {
        merge(&mut inline, users.value());
    }
    Ok(command.env(INLINE_CONFIG, inline.to_string()))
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
                merge(weaker.entry(key).or_insert(Value::Null), value);
            }
        }
        (weaker, stronger) => *weaker = stronger,
    }
}
