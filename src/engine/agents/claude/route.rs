//! Where the user's own session would send its requests, and with what login, by the settings of their checkout.
//!
//! Agents load only the user's own settings file. Without these, a project's code would go past its gateway.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;

use super::settings::read;
use crate::base::failure::Result;
use crate::project::hosts;
use crate::system::machine::Machine;

/// The variables that choose a provider, an endpoint, a login or a model start like one of these. Others could run code.
const ROUTING: [&str; 14] = [
    "ANTHROPIC_",
    "CLAUDE_CODE_USE_",
    "CLAUDE_CODE_SKIP_",
    "CLAUDE_CODE_CLIENT_",
    "CLAUDE_CODE_OAUTH_TOKEN",
    "AWS_REGION",
    "AWS_PROFILE",
    "AWS_BEARER_TOKEN_BEDROCK",
    "VERTEX_REGION_",
    "CLOUD_ML_REGION",
    "GOOGLE_CLOUD_PROJECT",
    "HTTP_PROXY",
    "HTTPS_PROXY",
    "NO_PROXY",
];

#[derive(Debug, Clone, Default)]
pub struct Route {
    /// For the process's environment, since they may be secret and anyone can read its arguments.
    pub variables: BTreeMap<String, String>,
    /// Those of them that the user's own file sets too. Only our settings can beat that.
    pub overrides: BTreeMap<String, String>,
    /// A command that prints the API key. It is taken only from the user's local settings, never from the team's.
    pub key_helper: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", expecting = "an object")]
struct File {
    env: BTreeMap<String, Value>,
    api_key_helper: Option<String>,
}

impl Route {
    pub async fn of_checkout(machine: &dyn Machine, checkout: &str) -> Result<Self> {
        let [users, teams, local, _managed] = hosts::claude_settings(machine, checkout);
        let teams: File = read(machine, &teams).await?;
        let local: File = read(machine, &local).await?;
        let mut variables = BTreeMap::new();
        for (name, value) in teams.env.into_iter().chain(local.env).filter(|(name, _)| is_routing(name)) {
            variables.insert(name, value.as_str().map_or_else(|| value.to_string(), String::from));
        }
        let mut overrides = variables.clone();
        if !overrides.is_empty() {
            let users: File = read(machine, &users).await?;
            overrides.retain(|name, _| users.env.contains_key(name));
        }
        Ok(Self { variables, overrides, key_helper: local.api_key_helper })
    }
}

fn is_routing(name: &str) -> bool {
    let name = name.to_uppercase();
    ROUTING.iter().any(|start| name.starts_with(start))
}
