//! The user's config, as opencode itself resolves it from all its sources.

use serde_json::Value;

use super::model::ModelChoice;
use super::outcome::last_object;
use super::project::{self, merge};
use super::version::{self, Major};
use crate::base::failure::{Failure, Result};
use crate::base::json;
use crate::project::hosts;
use crate::project::json_file::JsonFile;
use crate::system::machine::{Command, Machine};

#[derive(Clone)]
pub struct ResolvedConfig {
    pub major: Major,
    pub model: ModelChoice,
    /// The general ones, and then those of the agent that the user's sessions start with.
    pub rules: Vec<UserRule>,
    /// All of it, for where it sends the code.
    pub config: Value,
}

/// The last one that applies decides.
#[derive(Clone)]
pub struct UserRule {
    /// By version 1's name.
    pub tool: String,
    pub pattern: String,
    /// What would ask is not, since nobody could answer.
    pub is_allowed: bool,
}

impl ResolvedConfig {
    pub async fn resolve(machine: &dyn Machine, opencode: &Command, major: Major) -> Result<Self> {
        let config = match major {
            Major::One => last_object(&version::ask(machine, opencode, &["debug", "config", "--pure"]).await?),
            // Without `--standalone` it would start the user's background service, in our environment.
            Major::Two => merged(&version::ask(machine, opencode, &["debug", "config", "--standalone"]).await?),
        };
        let config = config.ok_or_else(|| Failure::usage("`opencode debug config` printed no config."))?;
        Ok(Self { major, model: ModelChoice::in_config(&config), rules: rules_of(&config), config })
    }
}

/// The same rules by the config files alone, for where opencode may not be installed.
pub async fn rules_in_files(machine: &dyn Machine, checkout: &str) -> Result<Vec<UserRule>> {
    let mut projects = Vec::new();
    for path in hosts::opencode_project_configs(checkout) {
        projects.push(JsonFile::read(machine, &path).await?);
    }
    Ok(rules_of(&project::with_users_configs(machine, checkout, projects).await?))
}

fn rules_of(config: &Value) -> Vec<UserRule> {
    let agent = ModelChoice::in_config(config).agent;
    [config, &config["agent"][&agent], &config["agents"][&agent]].into_iter().flat_map(rules_in).collect()
}

/// Version 2 lists its sources, the weakest first.
fn merged(printed: &str) -> Option<Value> {
    let sources: Vec<Value> = json::from_text(&printed[printed.find('[')?..]).ok()?;
    let mut config = serde_json::json!({});
    for source in sources.iter().filter(|source| source["info"].is_object()) {
        merge(&mut config, source["info"].clone());
    }
    Some(config)
}

/// Version 1 has `permission: {TOOL: {PATTERN: EFFECT}}`, and version 2 a list named `permissions`.
fn rules_in(holder: &Value) -> Vec<UserRule> {
    let mut rules = Vec::new();
    let mut add = |tool: &str, pattern: &str, effect: &Value| {
        let tool = if tool == "shell" { "bash" } else { tool };
        rules.push(UserRule { tool: tool.into(), pattern: pattern.into(), is_allowed: effect == "allow" });
    };
    for (tool, rule) in holder["permission"].as_object().into_iter().flatten() {
        match rule.as_object() {
            Some(patterns) => patterns.iter().for_each(|(pattern, effect)| add(tool, pattern, effect)),
            None => add(tool, "*", rule),
        }
    }
    for rule in holder["permissions"].as_array().into_iter().flatten() {
        if let (Some(tool), Some(pattern)) = (rule["action"].as_str(), rule["resource"].as_str()) {
            add(tool, pattern, &rule["effect"]);
        }
    }
    rules
}
