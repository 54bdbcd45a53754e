//! The model that a new session of the user's would start with.

use serde_json::Value;

use crate::base::{json, paths};
use crate::project::hosts;
use crate::system::files;
use crate::system::machine::Machine;

/// What a config says of it. Each model is `PROVIDER/MODEL`, perhaps with `#VARIANT`.
#[derive(Clone)]
pub struct ModelChoice {
    /// The agent that sessions start with.
    pub agent: String,
    agents_model: Option<String>,
    general_model: Option<String>,
}

impl ModelChoice {
    pub fn in_config(config: &Value) -> Self {
        let agent = config["default_agent"].as_str().unwrap_or("build");
        let agents_model = ["agents", "agent"].into_iter().find_map(|key| name_of(&config[key][agent]["model"]));
        Self { agent: agent.into(), agents_model, general_model: name_of(&config["model"]) }
    }

    /// `wanted` counts if it names a provider. Any other name is a tier or one of Claude Code's.
    pub async fn configured(&self, machine: &dyn Machine, checkout: &str, wanted: &str) -> Option<String> {
        if wanted.contains('/') {
            return Some(wanted.to_owned());
        }
        let projects = self.in_agents_file(machine, &paths::join(checkout, ".opencode")).await;
        let users = self.in_agents_file(machine, &hosts::opencode_dir(machine)).await;
        projects.or(self.agents_model.clone()).or(users).or(self.general_model.clone())
    }

    /// An agent can also be a Markdown file, with its model in the front matter.
    async fn in_agents_file(&self, machine: &dyn Machine, config_dir: &str) -> Option<String> {
        for folder in ["agents", "agent"] {
            let path = format!("{config_dir}/{folder}/{}.md", self.agent);
            if let Ok(Some(text)) = files::read_text(machine, &path).await {
                return model_in_front_matter(&text);
            }
        }
        None
    }
}

/// The model that the user last picked in a window. It is the one that they get where no config names any.
pub async fn last_picked(machine: &dyn Machine) -> Option<String> {
    let text = files::read_text(machine, &(hosts::opencode_state_dir(machine) + "/model.json")).await.ok()??;
    name_of(&json::from_text::<Value>(text).ok()?["recent"][0])
}

fn name_of(model: &Value) -> Option<String> {
    if let Some(name) = model.as_str() {
        return Some(name.to_owned());
    }
    let id = model["model"].as_str().or(model["modelID"].as_str())?;
    let variant = model["variant"].as_str().map(|variant| format!("#{variant}")).unwrap_or_default();
    Some(format!("{}/{id}{variant}", model["providerID"].as_str()?))
}

fn model_in_front_matter(text: &str) -> Option<String> {
    let (front_matter, _) = text.trim_start_matches('\u{feff}').strip_prefix("---")?.split_once("\n---")?;
    let value = front_matter.lines().find_map(|line| line.strip_prefix("model:"))?;
    let name = value.split_whitespace().next()?.trim_matches(['"', '\'']);
    name.contains('/').then(|| name.to_owned())
}
