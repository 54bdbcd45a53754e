//! Onboarding: it shows what detection finds, and writes only what a person sets.
//!
//! A detected value in the config would outlive the files that it was guessed from, so none is written.

pub mod actions;
pub mod labels;
mod pins;
pub mod second_vendor;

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
use crate::rules::checks::CheckKind;
use crate::rules::config::{CONFIG_VERSION, Commands, Config, TrackerKind};
use crate::system::files;
use crate::system::git::Git;
use crate::system::machine::Machine;

const SCHEMA_FILE: &str = "thirdshift.schema.json";
const PACKAGES: &str = "packages";
const NOTE_FILE: &str = ".claude/THIRDSHIFT.md";

/// Everything that onboarding would write. Nothing is written before [`Self::write`].
pub struct Plan {
    pub root: String,
    pub settings: Vec<Setting>,
    config: JsonFile,
    /// The config that was there, which may be second-shift's.
    earlier: Option<String>,
    /// The name of the project's entry under `commands`.
    entry: String,
    /// That entry has no `detect`, so a check that it lacks is off.
    names_every_check: bool,
    detected: Commands,
    detected_tracker: TrackerKind,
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
        // One that comes from second-shift's config names its schema, which lacks our keys.
        if config.original.is_none() && config.get(&["$schema"]).is_some() {
            config.set(&["$schema"], &format!("./{SCHEMA_FILE}").into())?;
        }
        config.set(&["configVersion"], &CONFIG_VERSION.into())?;
        let pins = if pins.skip { Vec::new() } else { pins.plan(machine, top).await? };
        let earlier = project.config_path.as_deref().map(|path| paths::file_name(path).to_owned());

        let (commands, tracker, branch, ignored) = join4(
            detect::commands(machine, &project.root),
            detect::tracker(git),
            detect::default_branch(git),
            left_out::local_settings(git),
        )
        .await;
        let commands = commands?;
        let tracker = tracker?;
        let ids = &project.config.commands;
        let id = ids.keys().next().filter(|_| ids.len() == 1).map_or(project.name(), String::as_str);
        if project.commands.is_none() {
            config.set(&["commands", id, "detect"], &true.into())?;
        }
        let mut plan = Self {
            root,
            settings: Vec::new(),
            config,
            earlier,
            entry: id.into(),
            names_every_check: project.commands.as_ref().is_some_and(|commands| !commands.detect),
            detected: commands.as_commands(),
            detected_tracker: tracker.value,
            pins,
        };
        plan.offer_tracker(&tracker);
        plan.offer("branch", &["defaultBranch"], branch?);
        plan.offer("install", &["worktree", "install"], commands.install);
        plan.offer_copies(&ignored?);
        for (name, found) in CHECK_NAMES.into_iter().zip(commands.checks) {
            plan.offer(name, &["commands", id, name], found);
        }
        plan.offer(PACKAGES, &["commands", id, "extraLanes"], None);
        plan.list_packages()?;
        Ok(plan)
    }

    /// Takes `name = value`, where the name is a line's or a package's. The value `none` switches it off.
    pub fn edit(&mut self, change: &str) -> Result<()> {
        let packages: Vec<String> = self.commands()?.extra_lanes.into_iter().map(|lane| lane.name).collect();
        let names = self.settings.iter().map(|setting| setting.name).chain(packages.iter().map(String::as_str));
        let names = names.collect::<Vec<_>>().join(", ");
        let unclear = || Failure::usage(format!("A change is `name = value`, and the names are {names}."));
        let (name, typed) = change.split_once('=').ok_or_else(unclear)?;
        let name = name.trim();
        let typed = Some(typed.trim()).filter(|typed| !typed.is_empty() && !typed.eq_ignore_ascii_case("none"));
        let Some(at) = self.settings.iter().position(|setting| setting.name.eq_ignore_ascii_case(name)) else {
            let is_package = packages.iter().any(|package| package == name);
            return if is_package { self.edit_package(name, typed) } else { Err(unclear()) };
        };
        let value = match (self.settings[at].name, typed) {
            ("copy", list) => {
                list.unwrap_or_default().split(',').map(str::trim).filter(|file| !file.is_empty()).collect()
            }
            (PACKAGES, None) => return packages.iter().try_for_each(|package| self.edit_package(package, None)),
            (PACKAGES, Some(_)) => {
                return Err(
                    Failure::usage("packages: only `none` can be set here.").hint("Name one, as in `api = make`.")
                );
            }
            ("install", None) => json!(""),
            ("tracker", Some(kind)) => json!(kind.to_lowercase()),
            (_, typed) => json!(typed),
        };
        let keys: Vec<&str> = self.settings[at].keys.iter().map(String::as_str).collect();
        self.set_if_valid(&keys, &value)?;
        self.settings[at].value = value;
        self.settings[at].source = "set by you".into();
        Ok(())
    }

    /// For a person who asks for something that only GitHub tickets need.
    pub fn choose_github_if_detected(&mut self) -> Result<()> {
        if self.detected_tracker == TrackerKind::Github && self.config()?.tracker.kind.is_none() {
            self.edit("tracker = github")?;
        }
        Ok(())
    }

    /// Whether a run could deliver work.
    pub fn has_checks(&self) -> Result<bool> {
        let commands = self.commands()?;
        Ok(commands.allow_unverified || commands.checks().iter().any(|check| check.kind != CheckKind::SetUp))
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
        if self.config.get(&["$schema"]) == Some(format!("./{SCHEMA_FILE}").into()) {
            let path = paths::join(&self.root, &format!(".claude/{SCHEMA_FILE}"));
            wanted.push((path, json::to_json(&Config::json_schema())));
        }
        // Teammates whose hosts are about to install a plugin should be able to read why.
        let note = paths::join(&self.root, NOTE_FILE);
        if self.pins.iter().any(Pinned::is_new) && !files::exists(machine, &note).await? {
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

    /// What would run once this is written.
    fn commands(&self) -> Result<Commands> {
        Ok(self.config()?.commands.remove(&self.entry).unwrap_or_default().or_detected(self.detected.clone()))
    }

    fn set_if_valid(&self, keys: &[&str], value: &Value) -> Result<()> {
        let trial = JsonFile::parse(&self.config.path, &self.config.text())?;
        trial.set(keys, value)?;
        Config::parse(CONFIG_FILE, &trial.text())?;
        self.config.set(keys, value)
    }

    /// A lane with a package's name takes the place of what is detected for it.
    fn edit_package(&mut self, name: &str, command: Option<&str>) -> Result<()> {
        let keys = ["commands", &self.entry, "extraLanes"];
        let mut lanes = self.config.get(&keys).and_then(|lanes| lanes.as_array().cloned()).unwrap_or_default();
        let commands = json!(Vec::from_iter(command));
        match lanes.iter_mut().find(|lane| lane["name"] == name) {
            Some(lane) => lane["commands"] = commands,
            None => lanes.push(json!({ "name": name, "commands": commands })),
        }
        self.set_if_valid(&keys, &lanes.into())?;
        self.list_packages()
    }

    fn list_packages(&mut self) -> Result<()> {
        let lanes = self.commands()?.extra_lanes;
        let is_as_detected = lanes == self.detected.extra_lanes;
        let setting = self.settings.iter_mut().find(|setting| setting.name == PACKAGES).expect("it was offered");
        if !lanes.is_empty() {
            setting.value = lanes.iter().map(|lane| json!({ "name": lane.name, "commands": lane.commands })).collect();
            setting.source = if is_as_detected { "each package's own files" } else { "as the config has them" }.into();
        }
        Ok(())
    }

    /// That origin is on GitHub does not say that the work is in its issues.
    fn offer_tracker(&mut self, found: &Found<TrackerKind>) {
        let name = json!(found.value).as_str().unwrap_or_default().to_owned();
        let source = match found.value {
            TrackerKind::Backlog => found.source.clone(),
            _ => format!("{}: `tracker = {name}` would take its tickets", found.source),
        };
        self.offer("tracker", &["tracker", "type"], Some(Found { value: "backlog".into(), source }));
    }

    /// Names the ignored settings, and copies none of them unless the person says so.
    fn offer_copies(&mut self, ignored: &[String]) {
        self.offer("copy", &["worktree", "copy"], None);
        let setting = self.settings.last_mut().expect("it was just offered");
        if setting.value.is_null() && !ignored.is_empty() {
            setting.source = format!("left out: {}. Agents can read what is copied", ignored.join(", "));
        }
    }

    /// Adds a line to the screen. A value that the file has, even null, comes before what was found.
    fn offer(&mut self, name: &'static str, keys: &[&str], found: Option<Found>) {
        let is_off = self.names_every_check && keys[0] == "commands" && found.is_some();
        let kept = self.config.get(keys).or(is_off.then_some(Value::Null));
        let mut setting = Setting {
            name,
            keys: keys.iter().map(|key| key.to_string()).collect(),
            value: Value::Null,
            source: "nothing found".into(),
        };
        if let Some(kept) = kept {
            setting.source = format!("kept from {}", self.earlier.as_deref().unwrap_or_default());
            if let Some(other) = found.filter(|found| name != "tracker" && kept != found.value) {
                setting.source += &format!("; detected: {}", other.value);
            }
            setting.value = kept;
        } else if let Some(found) = found {
            setting.value = found.value.into();
            setting.source = found.source;
        }
        self.settings.push(setting);
    }
}
