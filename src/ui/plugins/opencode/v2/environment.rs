//! The environment of the programs that we start.
//!
//! The service has that of whoever started it, perhaps in another project, with its `PATH` and its tokens. opencode
//! runs a session's shell in the environment of its window and calls the model with the service's. We do the same.

use std::collections::BTreeMap;

use crate::project::hosts;
use crate::system::context::AGENT_SHELL_VARIABLES;
use crate::system::files;
use crate::system::machine::Machine;

/// As in [`crate::system::machine::Command`], `None` removes a variable.
pub type Variables = BTreeMap<String, Option<String>>;

/// Parts of the names of the variables that decide where a model is called, and as whom.
const FOR_THE_MODEL: [&str; 16] = [
    "OPENCODE_",
    "XDG_CONFIG_",
    "XDG_DATA_",
    "XDG_STATE_",
    "API_KEY",
    "_BASE_URL",
    "_ENDPOINT",
    "_PROXY",
    "ANTHROPIC_",
    "OPENAI_",
    "AWS_",
    "AZURE_",
    "GOOGLE_",
    "GEMINI_",
    "VERTEX_",
    "CLOUDFLARE_",
];

pub fn is_agents_shell(variables: &Variables) -> bool {
    AGENT_SHELL_VARIABLES.iter().any(|name| variables.contains_key(*name))
}

/// The changes to make until a window has spoken. An agent that started the service is not behind what people ask of it.
pub fn without_agents_marks() -> Variables {
    AGENT_SHELL_VARIABLES.iter().map(|name| (name.to_string(), None)).collect()
}

/// The changes that turn the service's environment into that of `window`, but for what the model's calls depend on.
pub async fn changes_for(machine: &dyn Machine, dir: &str, window: &Variables) -> Variables {
    let mut configs = String::new();
    for path in hosts::opencode_user_configs(machine).into_iter().chain(hosts::opencode_project_configs(dir)) {
        configs.extend(files::read_text(machine, &path).await.ok().flatten());
    }
    let mut changes = differences(&machine.facts().env, window, &configs);
    changes.extend(without_agents_marks());
    changes
}

fn differences(service: &Variables, window: &Variables, configs: &str) -> Variables {
    let is_for_the_model = |name: &str| {
        let is_in_config = name != "PATH" && configs.contains(&format!("{{env:{name}}}"));
        is_in_config || FOR_THE_MODEL.iter().any(|part| name.to_uppercase().contains(part))
    };
    let names = service.keys().chain(window.keys());
    let differing = names.filter(|name| service.get(*name) != window.get(*name) && !is_for_the_model(name));
    differing.map(|name| (name.clone(), window.get(name).cloned().flatten())).collect()
}
