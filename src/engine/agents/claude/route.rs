//! Where the user's own session would send its requests, with what login and to what model.
//!
//! Agents load only the user's own settings file. Without these, a project's code would go past its gateway.

use std::collections::BTreeMap;

use serde_json::{Map, Value};

use crate::base::hosts::LOGIN_TOKEN_VARIABLE;
use crate::base::platform::Platform;
use crate::project::claude_files::{self, Scope, SettingsFile};
use crate::project::login_commands;
use crate::rules::sandbox::quoted;
use crate::rules::tier::Tier;
use crate::system::machine::Facts;

/// The variables that choose a provider, an endpoint, a login or a model start like one of these. Others could run code.
const ROUTING: &str = "
    ANTHROPIC_ CLAUDE_CODE_USE_ CLAUDE_CODE_SKIP_ CLAUDE_CODE_CLIENT_ CLAUDE_CODE_OAUTH_TOKEN CLAUDE_CODE_API_KEY_HELPER_
    AWS_REGION AWS_DEFAULT_REGION AWS_PROFILE AWS_ENDPOINT_URL AWS_BEARER_TOKEN_BEDROCK
    AWS_ACCESS_KEY_ID AWS_SECRET_ACCESS_KEY AWS_SESSION_TOKEN
    VERTEX_REGION_ CLOUD_ML_REGION GOOGLE_CLOUD_PROJECT GCLOUD_PROJECT HTTP_PROXY HTTPS_PROXY NO_PROXY";
/// The files that these name can hold a command, or say whom to trust. So only the user's own settings may set them.
const ROUTING_BY_FILE: &str =
    "AWS_CONFIG_FILE AWS_SHARED_CREDENTIALS_FILE AWS_CA_BUNDLE GOOGLE_APPLICATION_CREDENTIALS NODE_EXTRA_CA_CERTS";
/// These choices leave it to Claude Code which model does what, as our tiers do.
const NO_ONE_MODEL: [&str; 3] = ["", "default", "opusplan"];

pub struct Route {
    /// For the process's environment, since they may be secret and anyone can read its arguments.
    pub variables: BTreeMap<String, String>,
    /// Those of them that the user's own file sets too. Only our settings can beat that.
    pub overrides: BTreeMap<String, String>,
    /// Further keys for our settings: the login commands, and what a provider calls each model.
    pub settings: Map<String, Value>,
    /// All that the user's own session would have.
    session_variables: BTreeMap<String, String>,
    chosen_model: Option<String>,
}

impl Route {
    pub fn new(files: &[SettingsFile], checkout: &str, facts: &Facts) -> Self {
        let mut variables = BTreeMap::new();
        let mut model_names = Map::new();
        for file in files.iter().filter(|file| file.is_the_projects()) {
            variables.extend(file.variables().into_iter().filter(|(name, _)| is_routing(name, file.scope)));
            model_names.extend(file.content["modelOverrides"].as_object().cloned().unwrap_or_default());
        }
        let mut overrides = variables.clone();
        overrides.retain(|name, _| {
            files.iter().any(|file| file.scope == Scope::User && !file.content["env"][name].is_null())
        });

        let mut settings = Map::new();
        if !model_names.is_empty() {
            settings.insert("modelOverrides".into(), model_names.into());
        }
        for (_, command) in login_commands::in_force(files) {
            settings.insert(command.key, run_in(checkout, &command.line, facts.platform).into());
        }

        let session_variables = session_variables(files, facts);
        let in_settings = claude_files::strongest(files, "/model").and_then(|(_, model)| model.as_str());
        let chosen_model = session_variables.get("ANTHROPIC_MODEL").map(String::as_str).or(in_settings);
        let chosen_model = chosen_model.filter(|model| !NO_ONE_MODEL.contains(model)).map(String::from);
        Self { variables, overrides, settings, session_variables, chosen_model }
    }

    /// A tier is played by the model that the user has chosen, unless they have named one for that tier's alias.
    pub fn model<'a>(&'a self, model_or_tier: &'a str) -> &'a str {
        let alias = match Tier::named(model_or_tier) {
            Some(Tier::Reasoning) => "opus",
            Some(Tier::Code) => "sonnet",
            Some(Tier::Emit) => "haiku",
            None => return model_or_tier,
        };
        let is_named =
            self.session_variables.contains_key(&format!("ANTHROPIC_DEFAULT_{}_MODEL", alias.to_uppercase()));
        self.chosen_model.as_deref().filter(|_| !is_named).unwrap_or(alias)
    }
}

/// Those of the process and of every settings file, without any that is switched off.
pub fn session_variables(files: &[SettingsFile], facts: &Facts) -> BTreeMap<String, String> {
    let mut variables = BTreeMap::new();
    for (name, value) in &facts.env {
        variables.insert(name.clone(), value.clone().unwrap_or_default());
    }
    variables.insert(LOGIN_TOKEN_VARIABLE.into(), facts.login_token().unwrap_or_default().into());
    variables.extend(files.iter().flat_map(SettingsFile::variables));
    variables.retain(|_, value| !["", "0", "false"].contains(&value.as_str()));
    variables
}

fn is_routing(name: &str, scope: Scope) -> bool {
    let name = name.to_uppercase();
    let starts_like = |starts: &str| starts.split_whitespace().any(|start| name.starts_with(start));
    starts_like(ROUTING) || scope == Scope::Local && starts_like(ROUTING_BY_FILE)
}

/// Claude Code would run it in the worktree, outside the walls, where an agent may have changed its script.
fn run_in(checkout: &str, line: &str, platform: Platform) -> String {
    match platform {
        Platform::Windows => format!("cd /d \"{}\" && {line}", checkout.replace('/', "\\")),
        Platform::Linux | Platform::Macos => format!("cd {} || exit; {line}", quoted(checkout)),
    }
}
