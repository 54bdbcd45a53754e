//! Finding a project's config, and refusing one that is wrong.

use crate::base::failure::{Failure, Result};
use crate::base::{json, paths, settings};
use crate::rules::checks::spacing_fault;
use crate::rules::config::{CONFIG_VERSION, Commands, Config};
use crate::system::files;
use crate::system::machine::Machine;
use crate::system::places::Repository;

pub const CONFIG_FILE: &str = ".claude/thirdshift.json";
pub const SECOND_SHIFT_CONFIG_FILE: &str = ".claude/second-shift.config.json";

#[derive(Debug, Clone, Default)]
pub struct Project {
    /// Where its commands run: the folder that holds the config, else the top of the worktree.
    pub root: String,
    pub repository: Option<Repository>,
    /// `None` when there is no config file, and `config` is all defaults.
    pub config_path: Option<String>,
    pub config: Config,
    /// The entry of `config.commands` that applies here.
    pub commands: Option<Commands>,
}

impl Project {
    /// The project that holds `dir`. It starts no process.
    pub async fn load(machine: &dyn Machine, dir: &str) -> Result<Self> {
        let (mut project, text) = Self::find(machine, dir).await?;
        if let (Some(path), Some(text)) = (&project.config_path, text) {
            project.config = Config::parse(path, &text)?;
            project.commands = project.pick_commands(path)?;
        }
        Ok(project)
    }

    /// The project with its config still as text.
    pub async fn find(machine: &dyn Machine, dir: &str) -> Result<(Self, Option<String>)> {
        let repository = Repository::find(machine, dir).await?;
        let top = repository.as_ref().map_or(dir, |repository| &repository.root).to_owned();
        let mut project = Self { root: top.clone(), repository, ..Self::default() };
        let within = paths::ancestors(dir).take_while(|folder| paths::below(&top, folder).is_some());
        // An ignored config exists only in the main checkout.
        let main = Some(project.main_checkout().to_owned()).filter(|main| *main != top);
        for (root, holder) in within.map(|folder| (folder, folder)).chain(main.as_deref().map(|main| (&*top, main))) {
            for name in [CONFIG_FILE, SECOND_SHIFT_CONFIG_FILE] {
                let path = paths::join(holder, name);
                if let Some(text) = files::read_settings(machine, &path).await? {
                    project.root = root.to_owned();
                    project.config_path = Some(path);
                    return Ok((project, Some(text)));
                }
            }
        }
        Ok((project, None))
    }

    /// The top of the worktree that the others were made from.
    pub fn main_checkout(&self) -> &str {
        let Some(repository) = &self.repository else { return &self.root };
        repository.common_dir.strip_suffix("/.git").unwrap_or(&repository.root)
    }

    pub fn require_repository(&self) -> Result<&Repository> {
        let missing = || format!("{} is not in a git repository. Run `git init`, or pass -C DIR.", self.root);
        self.repository.as_ref().ok_or_else(|| Failure::usage(missing()))
    }

    pub fn name(&self) -> &str {
        paths::file_name(self.main_checkout())
    }

    fn pick_commands(&self, path: &str) -> Result<Option<Commands>> {
        let all = &self.config.commands;
        if all.len() <= 1 {
            return Ok(all.values().next().cloned());
        }
        let name = self.name();
        let unclear = || format!("{path}: commands: none of its entries is named `{name}`. Rename one, or keep one.");
        all.get(name).cloned().map(Some).ok_or_else(|| Failure::usage(unclear()))
    }
}

#[derive(Default, serde::Deserialize)]
#[serde(rename_all = "camelCase")]
struct Versioned {
    config_version: Option<u64>,
}

impl Config {
    pub fn parse(path: &str, text: &str) -> Result<Self> {
        // Another version has other keys, and naming one of those would hide the cause.
        let written: serde_json::Value = json::parse_json(path, text)?;
        let Versioned { config_version } = crate::base::lenient::read(&written);
        if let Some(version) = config_version.filter(|version| *version != u64::from(CONFIG_VERSION)) {
            let cause = format!("this Thirdshift reads version {CONFIG_VERSION}, not {version}");
            return Err(
                Failure::usage(format!("{path}: configVersion: {cause}.")).hint("Update the file, or Thirdshift.")
            );
        } else if !written.is_object() {
            return Err(Failure::usage(format!("{path}:1: the config must be an object, in braces.")));
        } else if let Some(key) = ["notify", "agents"].into_iter().find(|key| written.get(key).is_some()) {
            let remedy = "Move it to your own config (`thirdshift doctor` shows where)";
            return Err(Failure::usage(format!("{path}: {key}: a project cannot set this. {remedy}.")));
        }
        if written["sandbox"].is_boolean() {
            let remedy = "To go without it, pass --no-sandbox, or set this in your own config";
            return Err(Failure::usage(format!("{path}: sandbox: a project can only list openings. {remedy}.")));
        }
        for key in ["commands", "worktree.install", "worktree.setUp", "worktree.tearDown", "design.liveRender"] {
            if let Some(fault) = spacing_fault(&key.split('.').fold(&written, |value, key| &value[key]).to_string()) {
                return Err(Failure::usage(format!("{path}: {key}: a command {fault}.")));
            }
        }
        let config: Self = settings::parse(path, text)?;
        match config.fault() {
            Some((key, fault)) => Err(Failure::usage(format!("{path}: {key}: {fault}."))),
            None => Ok(config),
        }
    }

    /// What the types cannot rule out.
    fn fault(&self) -> Option<(&'static str, String)> {
        for (key, name) in
            [("tracker.branchPrefix", &self.tracker.branch_prefix), ("defaultBranch", &self.default_branch)]
        {
            if let Some(name) = name.as_deref().filter(|name| !fits_a_branch(name)) {
                return Some((key, format!("`{name}` cannot be part of a branch's name")));
            }
        }
        if let Some(Err(error)) = self.tracker.key_pattern.as_deref().map(crate::rules::config::key_pattern) {
            return Some(("tracker.keyPattern", format!("it is no regular expression: {error}")));
        }
        let run = &self.run;
        let budgets = &self.budgets;
        let timeouts = [
            ("run.buildTimeoutSeconds", run.build_timeout_seconds),
            ("run.reviewTimeoutSeconds", run.review_timeout_seconds),
        ];
        if let Some((key, _)) = timeouts.into_iter().find(|(_, seconds)| seconds.is_some_and(|s| s < 60)) {
            return Some((key, "it must be 60 or more".into()));
        }
        let amounts = [
            ("run.costCeilingUsd", run.cost_ceiling_usd),
            ("budgets.review.usd", budgets.review.usd),
            ("budgets.run.usd", budgets.run.usd),
            ("budgets.night.usd", budgets.night.usd),
        ];
        if let Some((key, _)) = amounts.into_iter().find(|(_, usd)| usd.is_some_and(|usd| usd <= 0.0)) {
            return Some((key, "it must be more than 0".into()));
        }
        let lanes = self.commands.values().flat_map(|commands| &commands.lanes);
        let places = (self.worktree.copy.iter().flatten().map(|file| ("worktree.copy", file)))
            .chain(self.paths.plans_dir.iter().map(|dir| ("paths.plansDir", dir)))
            .chain(lanes.filter_map(|lane| Some(("commands.*.lanes.*.cwd", lane.cwd.as_ref()?))));
        for (key, place) in places {
            if paths::below("/project", &paths::join("/project", &place.replace('\\', "/"))).is_none() {
                return Some((key, format!("`{place}` must be a relative path inside the project")));
            }
        }
        self.sandbox.fault()
    }
}

fn fits_a_branch(name: &str) -> bool {
    let is_barred = |c: char| c.is_whitespace() || c.is_control() || "~^:?*[\\".contains(c);
    !(name.starts_with(['-', '/', '.'])
        || name.contains(is_barred)
        || ["..", "//", "/.", "@{"].iter().any(|bad| name.contains(bad)))
}
