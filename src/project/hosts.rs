//! The hosts' own settings files, and the version of Thirdshift that a project pins in them.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::{Value, json};

use super::json_file::JsonFile;
use crate::VERSION;
use crate::base::failure::Result;
use crate::base::json;
use crate::base::platform::Platform;
use crate::base::{lenient, paths};
use crate::system::files;
use crate::system::machine::Machine;

const NAME: &str = "thirdshift";
const CLAUDE_PLUGIN: &str = "thirdshift@thirdshift";
const MARKETPLACE_SOURCE: [&str; 3] = ["extraKnownMarketplaces", NAME, "source"];
pub const CLAUDE_SETTINGS: &str = ".claude/settings.json";
pub const OPENCODE_CONFIGS: [&str; 4] =
    ["opencode.json", "opencode.jsonc", ".opencode/opencode.json", ".opencode/opencode.jsonc"];

/// The folder of the user's own Claude Code settings.
pub fn claude_dir(machine: &dyn Machine) -> String {
    user_dir(machine, "CLAUDE_CONFIG_DIR", ".claude")
}

/// The folder of the administrator's.
pub fn claude_managed_dir(machine: &dyn Machine) -> &'static str {
    match machine.facts().platform {
        Platform::Linux => "/etc/claude-code",
        Platform::Macos => "/Library/Application Support/ClaudeCode",
        Platform::Windows => "C:/Program Files/ClaudeCode",
    }
}

/// The file in which Claude Code keeps what the user has approved in each project.
pub fn claude_state(machine: &dyn Machine) -> String {
    paths::join(&user_dir(machine, "CLAUDE_CONFIG_DIR", "."), ".claude.json")
}

/// Claude Code's settings files, the weakest first. The last is the administrator's.
pub fn claude_settings(machine: &dyn Machine, root: &str) -> [String; 4] {
    let managed = claude_managed_dir(machine);
    let [shared, local] = [CLAUDE_SETTINGS, ".claude/settings.local.json"].map(|file| paths::join(root, file));
    [claude_dir(machine) + "/settings.json", shared, local, format!("{managed}/managed-settings.json")]
}

/// The folder of the user's own opencode config.
pub fn opencode_dir(machine: &dyn Machine) -> String {
    user_dir(machine, "XDG_CONFIG_HOME", ".config") + "/opencode"
}

/// Where opencode keeps what the user last picked in a window.
pub fn opencode_state_dir(machine: &dyn Machine) -> String {
    user_dir(machine, "XDG_STATE_HOME", ".local/state") + "/opencode"
}

/// Where opencode 2 looks for the configs of the project in `root`, the weakest first. Version 1 looks no further up
/// than `root`.
pub fn opencode_project_configs(root: &str) -> Vec<String> {
    let mut folders: Vec<&str> = paths::ancestors(root).collect();
    folders.reverse();
    let in_each_folder = |names: &'static [&str]| {
        folders.iter().flat_map(move |folder| names.iter().map(move |name| paths::join(folder, name)))
    };
    OPENCODE_CONFIGS.chunks(2).flat_map(in_each_folder).collect()
}

pub fn opencode_user_configs(machine: &dyn Machine) -> [String; 3] {
    ["config.json", "opencode.json", "opencode.jsonc"].map(|name| format!("{}/{name}", opencode_dir(machine)))
}

/// The relative paths and globs under `instructions` in opencode's configs. It finds the other kinds from anywhere.
pub async fn opencode_instructions(machine: &dyn Machine, root: &str) -> Vec<String> {
    let projects = OPENCODE_CONFIGS.map(|name| paths::join(root, name));
    let mut patterns: Vec<String> = Vec::new();
    for path in opencode_user_configs(machine).iter().chain(&projects) {
        // A broken config is for opencode to refuse. Work on Claude Code does not need it.
        let listed = JsonFile::read(machine, path).await.ok().and_then(|config| config.get(&["instructions"]));
        patterns.extend(listed.and_then(|list| json::from_value::<Vec<String>>(&list).ok()).unwrap_or_default());
    }
    patterns.retain(|pattern| !paths::is_absolute(pattern) && !pattern.starts_with("~/") && !pattern.contains("://"));
    patterns
}

/// The project's opencode config that lists us, else any that exists, else a new one.
pub async fn opencode_config(machine: &dyn Machine, root: &str) -> Result<JsonFile> {
    let mut all = Vec::new();
    for name in OPENCODE_CONFIGS {
        all.push(JsonFile::read(machine, &paths::join(root, name)).await?);
    }
    let rank = |file: &JsonFile| (OpencodeConfig::of(file).pin().is_none(), file.original.is_none());
    Ok(all.into_iter().min_by_key(rank).expect("the list is fixed"))
}

/// An opencode config, as far as we read it.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct OpencodeConfig {
    /// Each is a spec, or a list of the spec and the plugin's options.
    plugin: Vec<Value>,
    /// Only version 2 reads this one, and its `plugin add` writes it.
    plugins: Vec<Value>,
}

impl OpencodeConfig {
    pub fn of(file: &JsonFile) -> Self {
        lenient::read(&file.value())
    }

    /// What it names, such as `name@1.2.3` or a path.
    pub fn plugins(&self) -> impl Iterator<Item = &str> {
        let in_both_versions = self.plugin.iter().map(|entry| entry.as_str().or(entry[0].as_str()));
        let in_version_2 = self.plugins.iter().map(|entry| entry.as_str().or(entry["package"].as_str()));
        in_both_versions.chain(in_version_2).map(Option::unwrap_or_default)
    }

    /// Our entry among them.
    pub fn pin(&self) -> Option<&str> {
        self.plugins().nth(self.pin_position()?)
    }

    fn pin_position(&self) -> Option<usize> {
        self.plugins().position(|spec| spec.to_lowercase().contains(NAME))
    }
}

/// One of Claude Code's settings files, as far as we read it.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ClaudeSettings {
    #[serde(deserialize_with = "lenient::field")]
    pub enabled_plugins: BTreeMap<String, Switch>,
    #[serde(deserialize_with = "lenient::field")]
    extra_known_marketplaces: Marketplaces,
}

/// `None` for what is neither true nor false.
#[derive(Deserialize)]
pub struct Switch(#[serde(deserialize_with = "lenient::field")] pub Option<bool>);

#[derive(Default, Deserialize)]
struct Marketplaces {
    thirdshift: Option<Marketplace>,
}

#[derive(Deserialize)]
struct Marketplace {
    #[serde(deserialize_with = "lenient::field")]
    source: Source,
}

/// Where Claude Code gets a marketplace.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Source {
    #[serde(rename = "source")]
    pub kind: SourceKind,
    repo: Option<String>,
    url: Option<String>,
    #[serde(rename = "ref")]
    pub revision: Option<String>,
    #[serde(deserialize_with = "lenient::field")]
    plugins: Vec<InlinePlugin>,
}

#[derive(Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum SourceKind {
    Github,
    Git,
    /// Written out in the settings, which is how a package on npm is named.
    Settings,
    #[serde(rename = "directory", alias = "file")]
    Local,
    #[default]
    #[serde(other)]
    Unknown,
}

#[derive(Deserialize)]
struct InlinePlugin {
    source: Package,
}

#[derive(Deserialize)]
struct Package {
    version: Option<String>,
}

impl ClaudeSettings {
    pub fn of(file: &JsonFile) -> Self {
        lenient::read(&file.value())
    }

    /// Where it says that our marketplace is.
    pub fn source(&self) -> Option<&Source> {
        Some(&self.extra_known_marketplaces.thirdshift.as_ref()?.source)
    }

    /// The tag or version that it pins. Empty if it names our marketplace with neither.
    pub fn pin(&self) -> Option<&str> {
        let source = self.source()?;
        let version = source.plugins.first().and_then(|plugin| plugin.source.version.as_deref());
        Some(source.revision.as_deref().or(version).unwrap_or_default())
    }
}

impl Source {
    pub fn git_url(&self) -> Option<String> {
        match self.kind {
            SourceKind::Github => Some(format!("https://github.com/{}.git", self.repo.as_ref()?)),
            SourceKind::Git => self.url.as_deref().map(super::detect::without_login),
            _ => None,
        }
    }
}

/// Whether opencode would load both of these entries. It merges two only when they name the same package.
pub fn loads_twice(first: &str, second: &str) -> bool {
    let is_package = |spec: &str| spec.split('@').next() == Some(NAME);
    first != second && !(is_package(first) && is_package(second))
}

/// The version in `v1.2.3`, `thirdshift@1.2.3` or `thirdshift@git+…#v1.2.3`.
pub fn pinned_version(pin: &str) -> Option<&str> {
    let version = pin.rsplit(['@', '#']).next()?.trim_start_matches('v');
    (version.starts_with(|c: char| c.is_ascii_digit()) && version.split('.').count() >= 3 && !version.contains('/'))
        .then_some(version)
}

/// Where this user's Claude Code got our marketplace.
pub async fn installed_source(machine: &dyn Machine) -> Result<Source> {
    let known = files::read_text(machine, &(claude_dir(machine) + "/plugins/known_marketplaces.json")).await?;
    let known: Marketplaces = known.and_then(|text| json::from_text(&text).ok()).unwrap_or_default();
    Ok(known.thirdshift.map(|marketplace| marketplace.source).unwrap_or_default())
}

/// Whether this entry of opencode's names us as a package of npm's registry.
pub fn is_from_npm(spec: &str) -> bool {
    spec.split('@').next() == Some(NAME) && !spec.contains([':', '/'])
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
        Some(url) => format!("{NAME}@{}", git_package(url, &format!("v{VERSION}"))),
        None => format!("{NAME}@{VERSION}"),
    };
    list_in_opencode(config, &spec)
}

/// Puts `spec` in place of our entry, or else in the list that both versions read.
pub fn list_in_opencode(config: &JsonFile, spec: &str) -> Result<()> {
    let listed = OpencodeConfig::of(config);
    match listed.pin_position() {
        Some(position) if position >= listed.plugin.len() => {
            config.put_in_list("plugins", Some(position - listed.plugin.len()), spec)
        }
        position => config.put_in_list("plugin", position, spec),
    }
}

/// What npm and opencode call one revision of a git repository.
pub fn git_package(url: &str, revision: &str) -> String {
    if url.contains("://") {
        return format!("git+{url}#{revision}");
    }
    // `git@host:path` is no URL.
    format!("git+ssh://{}#{revision}", url.replacen(':', "/", 1))
}

fn user_dir(machine: &dyn Machine, variable: &str, under_home: &str) -> String {
    let facts = machine.facts();
    paths::join(&facts.home, &paths::from_native(facts.var(variable).unwrap_or(under_home), facts.platform))
}
