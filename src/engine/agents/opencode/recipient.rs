//! Where opencode sends the code, by its config files. Asking opencode itself would take seconds.

use serde_json::Value;

use super::model::{self, ModelChoice};
use super::project;
use super::version::Major;
use crate::base::failure::{Failure, Result};
use crate::base::hosts::BackEndName;
use crate::project::hosts;
use crate::rules::decisions::recipients::Recipient;
use crate::system::machine::Machine;

const PAYER: &str = "the provider that opencode is logged in to";
/// Where the commonest providers are unless the config moves them.
const USUAL_ENDPOINTS: [(&str, &str); 5] = [
    ("anthropic", "api.anthropic.com"),
    ("google", "generativelanguage.googleapis.com"),
    ("openrouter", "openrouter.ai"),
    ("opencode", "opencode.ai"),
    ("github-copilot", "githubcopilot.com"),
];
/// Version 1 takes these providers' addresses from a variable, unless the config has one.
const ADDRESS_VARIABLES: [(&str, &str); 2] = [("anthropic", "ANTHROPIC_BASE_URL"), ("openai", "OPENAI_BASE_URL")];
const UNKNOWN_VENDOR: &str = "the provider of its default model";

/// `model` is a model's name or a tier's.
pub async fn of_checkout(machine: &dyn Machine, checkout: &str, model: &str) -> Result<Recipient> {
    let projects = project::configs(machine, checkout).await?;
    by_config(machine, checkout, &project::with_users_configs(machine, checkout, projects).await?, model).await
}

/// opencode has more sources than we read, such as an administrator's. `resolved` is its own merge of them all.
pub async fn require_as_named(machine: &dyn Machine, checkout: &str, resolved: &Value, model: &str) -> Result<()> {
    let named = of_checkout(machine, checkout, model).await?;
    let real = by_config(machine, checkout, resolved, model).await?;
    // `{file:…}` and the like are filled in only by opencode.
    let is_endpoint_known = !named.endpoint.is_empty() && !named.endpoint.contains('{');
    let leads_elsewhere = named.vendor != real.vendor || is_endpoint_known && named.endpoint != real.endpoint;
    if named.vendor == UNKNOWN_VENDOR || !leads_elsewhere {
        return Ok(());
    }
    let route = real.describe();
    let message = format!("No agent was started. By a config that Thirdshift does not read, {route}.");
    let config = &hosts::opencode_user_configs(machine)[1];
    Err(Failure::usage(message).hint(format!("To agree to that, put the same model and baseURL into {config}.")))
}

async fn by_config(machine: &dyn Machine, checkout: &str, config: &Value, model: &str) -> Result<Recipient> {
    let facts = machine.facts();
    let model = match ModelChoice::in_config(config).configured(machine, checkout, model).await {
        Some(configured) => Some(configured),
        None => model::last_picked(machine).await,
    };
    let Some((provider, _)) = model.as_deref().and_then(|model| model.split_once('/')) else {
        return Ok(Recipient::new(BackEndName::Opencode, UNKNOWN_VENDOR, "", PAYER));
    };
    let of_provider = |(id, value): &(&str, &'static str)| (*id == provider).then_some(*value);
    // The second is the form of opencode 2.
    let configured = [&config["provider"][provider]["options"], &config["providers"][provider]["settings"]];
    let mut url = configured.into_iter().find_map(|options| options["baseURL"].as_str());
    let in_environment = ADDRESS_VARIABLES.iter().find_map(of_provider).and_then(|name| facts.var(name));
    if url.is_none() && in_environment.is_some() && Major::installed(machine, checkout).await? == Major::One {
        url = in_environment;
    }
    let url = url.or(USUAL_ENDPOINTS.iter().find_map(of_provider)).unwrap_or_default();
    let variable = url.strip_prefix("{env:").and_then(|rest| rest.split_once('}'));
    let url = variable.and_then(|(name, _)| facts.var(name)).unwrap_or(url);
    Ok(Recipient::new(BackEndName::Opencode, provider, url, PAYER))
}
