//! Where opencode sends the code, by its config files. Asking opencode itself would take seconds.

use serde_json::{Value, json};

use super::config::INLINE_CONFIG;
use super::model::{self, ModelChoice};
use super::project::{self, merge};
use crate::base::failure::Result;
use crate::base::hosts::BackEndName;
use crate::base::paths;
use crate::project::hosts;
use crate::project::json_file::JsonFile;
use crate::rules::decisions::recipients::Recipient;
use crate::system::machine::{Facts, Machine};

const PAYER: &str = "the provider that opencode is logged in to";
/// Where the commonest providers are unless the config moves them.
const USUAL_ENDPOINTS: [(&str, &str); 5] = [
    ("anthropic", "api.anthropic.com"),
    ("google", "generativelanguage.googleapis.com"),
    ("openrouter", "openrouter.ai"),
    ("opencode", "opencode.ai"),
    ("github-copilot", "githubcopilot.com"),
];

/// `model` is a model's name or a tier's.
pub async fn of_checkout(machine: &dyn Machine, checkout: &str, model: &str) -> Result<Recipient> {
    let facts = machine.facts();
    let mut files = hosts::opencode_user_configs(machine).to_vec();
    files.extend(facts.var("OPENCODE_CONFIG").map(|file| paths::join(checkout, file)));
    let mut configs = Vec::new();
    for path in files {
        configs.push(JsonFile::read(machine, &path).await?);
    }
    configs.extend(project::configs(machine, checkout).await?);
    let mut config = json!({});
    configs.iter().map(JsonFile::value).filter(Value::is_object).for_each(|file| merge(&mut config, file));
    if let Some(inline) = facts.var(INLINE_CONFIG).and_then(|text| JsonFile::parse(INLINE_CONFIG, text).ok()) {
        merge(&mut config, inline.value());
    }
    let model = match ModelChoice::in_config(&config).configured(machine, checkout, model).await {
        Some(configured) => Some(configured),
        None => model::last_picked(machine).await,
    };
    Ok(in_config(&config, model.as_deref(), facts))
}

fn in_config(config: &Value, model: Option<&str>, facts: &Facts) -> Recipient {
    let Some((provider, _)) = model.and_then(|model| model.split_once('/')) else {
        return Recipient::new(BackEndName::Opencode, "the provider of its default model", "", PAYER);
    };
    let usual = USUAL_ENDPOINTS.iter().find(|(id, _)| *id == provider).map(|(_, endpoint)| *endpoint);
    // The second is the form of opencode 2.
    let configured = [&config["provider"][provider]["options"], &config["providers"][provider]["settings"]];
    let url = configured.into_iter().find_map(|options| options["baseURL"].as_str()).or(usual).unwrap_or_default();
    let variable = url.strip_prefix("{env:").and_then(|rest| rest.split_once('}'));
    let url = variable.and_then(|(name, _)| facts.var(name)).unwrap_or(url);
    Recipient::new(BackEndName::Opencode, provider, url, PAYER)
}
