//! The hosts' own settings files, and the version of Thirdshift that a project pins in them.

use serde_json::{Value, json};

use super::json_file::JsonFile;
use crate::VERSION;
use crate::base::failure::Result;
use crate::base::paths;
use crate::base::platform::Platform;
use crate::system::files;
use crate::system::machine::Machine;

const NAME: &str = "thirdshift";
const CLAUDE_PLUGIN: &str = "thirdshift@thirdshift";
const MARKETPLACE_SOURCE: [&str; 3] = ["extraKnownMarketplaces", NAME, "source"];
pub const CLAUDE_SETTINGS: &str = ".claude/settings.json";
const OPENCODE_CONFIGS: [&str; 4] =
    ["opencode.json", "opencode.jsonc", ".opencode/opencode.json", ".opencode/opencode.jsonc"];

/// The folder of the user's own Claude Code settings.
pub fn claude_dir(machine: &dyn Machine) -> String {
    user_dir(machine, "CLAUDE_CONFIG_DIR", ".claude")
}

/// Claude Code's settings files, the weakest first. The last is the administrator's.
pub fn claude_settings(machine: &dyn Machine, root: &str) -> [String; 4] {
    let managed = match machine.facts().platform {
        Platform::Linux => "/etc/claude-code",
        Platform::Macos => "/Library/Application Support/ClaudeCode",
        Platform::Windows => "C:/Program Files/ClaudeCode",
    };
    let [shared, local] = [CLAUDE_SETTINGS, ".claude/settings.local.json"].map(|file| paths::join(root, file));
    [claude_dir(machine) + "/settings.json", shared, local, format!("{managed}/managed-settings.json")]
}

pub fn opencode_user_configs(machine: &dyn Machine) -> [String; 3] {
    let dir = user_dir(machine, "XDG_CONFIG_HOME", ".config");
    ["config.json", "opencode.json", "opencode.jsonc"].map(|name| format!("{dir}/opencode/{name}"))
}

/// The project's opencode config that lists us, else any that exists, else a new one.
pub async fn opencode_config(machine: &dyn Machine, root: &str) -> Result<JsonFile> {
    let mut all = Vec::new();
    for name in OPENCODE_CONFIGS {
        all.push(JsonFile::read(machine, &paths::join(root, name)).await?);
    }
    let rank = |file: &JsonFile| (opencode_pin(&file.value()).is_none(), file.original.is_none());
    Ok(all.into_iter().min_by_key(rank).expect("the list is fixed"))
}

/// The plugins that an opencode config names.
pub fn opencode_plugins(config: &Value) -> impl Iterator<Item = &str> {
    let entries = config["plugin"].as_array().into_iter().flatten();
    entries.map(|entry| entry.as_str().or(entry[0].as_str()).unwrap_or_default())
}

/// Our entry among them, and its position.
pub fn opencode_pin(config: &Value) -> Option<(usize, &str)> {
    opencode_plugins(config).enumerate().find(|(_, spec)| spec.to_lowercase().contains(NAME))
}

/// Whether opencode would load both of these entries. It merges two only when they name the same package.
pub fn loads_twice(first: &str, second: &str) -> bool {
    let is_package = |spec: &str| spec.split('@').next() == Some(NAME);
    first != second && !(is_package(first) && is_package(second))
}

/// The tag or version that Claude Code's settings pin. Empty if they name our marketplace with neither.
pub fn claude_pin(settings: &Value) -> Option<&str> {
    let source = MARKETPLACE_SOURCE.iter().try_fold(settings, |value, key| value.get(key))?;
    Some(source["ref"].as_str().or(source["plugins"][0]["source"]["version"].as_str()).unwrap_or_default())
}

/// The version in `v1.2.3`, `thirdshift@1.2.3` or `thirdshift@git+…#v1.2.3`.
pub fn pinned_version(pin: &str) -> Option<&str> {
    let version = pin.rsplit(['@', '#']).next()?.trim_start_matches('v');
    (version.starts_with(|c: char| c.is_ascii_digit()) && version.split('.').count() >= 3 && !version.contains('/'))
        .then_some(version)
}

/// Where this user's Claude Code got our marketplace. Null if it has none.
pub async fn installed_source(machine: &dyn Machine) -> Result<Value> {
    let known = files::read_text(machine, &(claude_dir(machine) + "/plugins/known_marketplaces.json")).await?;
    let known: Value = known.and_then(|text| serde_json::from_str(&text).ok()).unwrap_or_default();
    Ok(known[NAME]["source"].clone())
}

/// The git URL from which the team, else this user, installs Thirdshift in Claude Code.
pub fn known_git_url(settings: &JsonFile, installed: &Value) -> Option<String> {
    let url = |source: &Value| match source["source"].as_str()? {
        "github" => Some(format!("https://github.com/{}.git", source["repo"].as_str()?)),
        "git" => source["url"].as_str().map(super::detect::without_login),
        _ => None,
    };
    settings.get(&MARKETPLACE_SOURCE).as_ref().and_then(url).or_else(|| url(installed))
}

/// Whether the team or this user gets Thirdshift from npm, in Claude Code or by one of these opencode entries.
pub fn uses_npm<'a>(settings: &JsonFile, installed: &Value, mut specs: impl Iterator<Item = &'a str>) -> bool {
    let is_inline = |source: &Value| source["source"] == "settings";
    is_inline(installed)
        || settings.get(&MARKETPLACE_SOURCE).as_ref().is_some_and(is_inline)
        || specs.any(|spec| spec.split('@').next() == Some(NAME) && !spec.contains([':', '/']))
}

/// Pins this version, as a tag of the repository at `git_url`, or else as the npm package.
pub fn pin_claude(settings: &JsonFile, git_url: Option<&str>) -> Result<()> {
    let source = match git_url {
        Some(url) => json!({ "source": "git", "url": url, "ref": format!("v{VERSION}") }),
        None => {
            let plugin = json!({ "name": NAME, "source": { "source": "npm", "package": NAME, "version": VERSION } });
            json!({ "source": "settings", "name": NAME, "plugins": [plugin] })
        }
    };
    settings.set(&MARKETPLACE_SOURCE, &source)?;
    match settings.get(&["enabledPlugins", CLAUDE_PLUGIN]) {
        Some(_) => Ok(()),
        None => settings.set(&["enabledPlugins", CLAUDE_PLUGIN], &true.into()),
    }
}

pub fn pin_opencode(config: &JsonFile, git_url: Option<&str>) -> Result<()> {
    let spec = match git_url {
        // `git@host:path` is no URL.
        Some(url) if !url.contains("://") => format!("{NAME}@git+ssh://{}#v{VERSION}", url.replacen(':', "/", 1)),
        Some(url) => format!("{NAME}@git+{url}#v{VERSION}"),
        None => format!("{NAME}@{VERSION}"),
    };
    config.put_in_list("plugin", opencode_pin(&config.value()).map(|(position, _)| position), &spec)
}

fn user_dir(machine: &dyn Machine, variable: &str, under_home: &str) -> String {
    let facts = machine.facts();
    paths::join(&facts.home, &paths::from_native(facts.var(variable).unwrap_or(under_home), facts.platform))
}
