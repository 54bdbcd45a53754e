//! Onboarding: what detection found, merged under what the project has already set.

pub mod actions;
pub mod labels;
mod pins;

use futures_util::future::join4;
use serde::Serialize;
use serde_json::{Value, json};

use self::pins::Pinned;
pub use self::pins::Pins;
use crate::base::failure::{Failure, Result};
use crate::base::{json, paths};
use crate::project::detect::{self, CHECK_NAMES, Found};
use crate::project::json_file::JsonFile;
use crate::project::{CONFIG_FILE, Project, hosts, left_out};
use crate::rules::config::{CONFIG_VERSION, Config};
use crate::system::files;
use crate::system::git::Git;
use crate::system::machine::Machine;

const SCHEMA_FILE: &str = "thirdshift.schema.json";
const NOTE_FILE: &str = ".claude/THIRDSHIFT.md";

/// Everything that onboarding would write. Nothing is written before [`Self::write`].
pub struct Plan {
    pub root: String,
    pub settings: Vec<Setting>,
    config: JsonFile,
    /// The config that was there, which may be second-shift's.
    earlier: Option<String>,
    /// It had an entry under `commands`, so a check that it lacks is off.
    has_commands: bool,
    pins: Vec<Pinned>,
}

/// One line of the screen.
#[derive(Debug, Clone, Serialize)]
pub struct Setting {
    /// What a person types to change it.
    pub name: &'static str,
    #[serde(skip)]
    keys: Vec<String>,
    pub value: Value,
    pub source: String,
}

impl Plan {
    pub async fn detect(machine: &dyn Machine, project: &Project, pins: &Pins) -> Result<Self> {
        let top = &project.require_repository()?.root;
        let root = project.root.clone();
        let git = Git::inside(machine, &project.root);
        let path = paths::join(&root, CONFIG_FILE);
        let config = match &project.config_path {
            Some(other) if *other != path => {
                JsonFile::parse(&path, &files::read_text(machine, other).await?.unwrap_or_default())?
            }
            _ => JsonFile::read(machine, &path).await?,
        };
        if config.original.is_none() || config.get(&["$schema"]).is_none() {
            config.set(&["$schema"], &format!("./{SCHEMA_FILE}").into())?;
        }
        config.set(&["configVersion"], &CONFIG_VERSION.into())?;
        let pins = if pins.skip { Vec::new() } else { pins.plan(machine, top).await? };
        let earlier = project.config_path.as_deref().map(|path| paths::file_name(path).to_owned());
        let mut plan =
            Self { root, settings: Vec::new(), config, earlier, has_commands: project.commands.is_some(), pins };

        let (commands, tracker, branch, ignored) = join4(
            detect::commands(machine, &project.root),
            detect::tracker(git),
            detect::default_branch(git),
            left_out::local_settings(git),
        )
        .await;
        let commands = commands?;
        let ignored = ignored?;
        let ids = &project.config.commands;
        let id = ids.keys().next().filter(|_| ids.len() == 1).map_or(project.name(), String::as_str);
        plan.offer("tracker", &["tracker", "type"], Some(tracker?))?;
        plan.offer("branch", &["defaultBranch"], branch?)?;
        plan.offer("install", &["worktree", "install"], commands.install.clone())?;
        plan.offer_copies(&ignored)?;
        for (name, found) in CHECK_NAMES.into_iter().zip(commands.checks) {
            plan.offer(name, &["commands", id, name], found)?;
        }
        let lanes: Vec<Value> =
            commands.packages.iter().map(|(dir, found)| json!({ "name": dir, "commands": found.value })).collect();
        let lanes = (!lanes.is_empty()).then(|| Found { value: lanes, source: "each package's own files".into() });
        plan.offer("packages", &["commands", id, "extraLanes"], lanes)?;
        Ok(plan)
    }

    /// Takes `name = value`. The value `none` switches a setting off.
    pub fn edit(&mut self, change: &str) -> Result<()> {
        let names = || self.settings.iter().map(|setting| setting.name).collect::<Vec<_>>().join(", ");
        let unclear = || Failure::usage(format!("A change is `name = value`, and the names are {}.", names()));
        let (name, typed) = change.split_once('=').ok_or_else(unclear)?;
        let at = self
            .settings
            .iter()
            .position(|setting| setting.name.eq_ignore_ascii_case(name.trim()))
            .ok_or_else(unclear)?;
        let typed = Some(typed.trim()).filter(|typed| !typed.is_empty() && !typed.eq_ignore_ascii_case("none"));
        let value = match (self.settings[at].name, typed) {
            ("copy", list) => list
                .into_iter()
                .flat_map(|list| list.split(','))
                .map(str::trim)
                .filter(|file| !file.is_empty())
                .collect(),
            ("packages", None) => json!([]),
            ("packages", Some(_)) => {
                return Err(
                    Failure::usage("packages: only `none` can be set here.").hint("Edit `extraLanes` in the file.")
                );
            }
            ("install", None) => json!(""),
            ("tracker", Some(kind)) => json!(kind.to_lowercase()),
            (_, typed) => json!(typed),
        };
        let keys: Vec<&str> = self.settings[at].keys.iter().map(String::as_str).collect();
        let trial = JsonFile::parse(&self.config.path, &self.config.text())?;
        trial.set(&keys, &value)?;
        Config::parse(CONFIG_FILE, &trial.text())?;
        self.config.set(&keys, &value)?;
        self.settings[at].value = value;
        self.settings[at].source = "set by you".into();
        Ok(())
    }

    pub fn config(&self) -> Result<Config> {
        Config::parse(&self.config.path, &self.config.text())
    }

    /// Each host's file, and what becomes of its pin.
    pub fn pins(&self) -> impl Iterator<Item = (&str, &str)> {
        self.pins.iter().map(|pinned| (pinned.file.path.as_str(), pinned.outcome.as_str()))
    }

    /// What a machine with no host installs to get the team's version, once this is written.
    pub async fn git_package(&self, machine: &dyn Machine, top: &str) -> Result<Option<String>> {
        if let [claude, opencode] = &self.pins[..] {
            return Ok(pins::git_package(&claude.file, &opencode.file));
        }
        let claude = JsonFile::read(machine, &paths::join(top, hosts::CLAUDE_SETTINGS)).await?;
        Ok(pins::git_package(&claude, &hosts::opencode_config(machine, top).await?))
    }

    /// Returns the paths of the files that changed.
    pub async fn write(&self, machine: &dyn Machine) -> Result<Vec<String>> {
        self.config()?;
        let edited = || std::iter::once(&self.config).chain(self.pins.iter().map(|pinned| &pinned.file));
        for file in edited() {
            if files::read_text(machine, &file.path).await? != file.original {
                return Err(Failure::usage(format!("{} changed meanwhile, so nothing was written.", file.path))
                    .hint("Run this again."));
            }
        }
        let mut wanted: Vec<(String, String)> =
            edited().filter(|file| file.value() != json!({})).map(|file| (file.path.clone(), file.text())).collect();
        wanted
            .push((paths::join(&self.root, &format!(".claude/{SCHEMA_FILE}")), json::to_json(&Config::json_schema())));
        let note = paths::join(&self.root, NOTE_FILE);
        if !files::exists(machine, &note).await? {
            wanted.push((note, include_str!("note.md").into()));
        }
        let mut written = Vec::new();
        for (path, text) in wanted {
            if files::read_text(machine, &path).await?.as_ref() != Some(&text) {
                files::replace(machine, &path, text.as_bytes()).await?;
                written.push(path);
            }
        }
        Ok(written)
    }

    /// Names the ignored settings, and copies none of them unless the person says so.
    fn offer_copies(&mut self, ignored: &[String]) -> Result<()> {
        self.offer::<Value>("copy", &["worktree", "copy"], None)?;
        let setting = self.settings.last_mut().expect("it was just offered");
        if setting.value.is_null() && !ignored.is_empty() {
            setting.source = format!("left out: {}. Agents can read what is copied", ignored.join(", "));
        }
        Ok(())
    }

    /// A value that the file has, even null, stays.
    fn offer<T: Serialize>(&mut self, name: &'static str, keys: &[&str], found: Option<Found<T>>) -> Result<()> {
        let found = found.map(|found| (json!(found.value), found.source));
        let is_off = self.has_commands && keys[0] == "commands" && found.is_some();
        let (value, source) = match (self.config.get(keys).or(is_off.then_some(Value::Null)), found) {
            (Some(kept), found) => {
                let other = found.and_then(|(value, _)| {
                    value.as_str().filter(|_| value != kept).map(|text| format!("; detected: {text}"))
                });
                (
                    kept,
                    format!("kept from {}{}", self.earlier.as_deref().unwrap_or_default(), other.unwrap_or_default()),
                )
            }
            (None, Some((value, source))) => self.config.set(keys, &value).map(|()| (value, source))?,
            (None, None) => (Value::Null, "nothing found".into()),
        };
        self.settings.push(Setting { name, keys: keys.iter().map(|key| key.to_string()).collect(), value, source });
        Ok(())
    }
}
