//! Codex's settings and login, as it resolves them in the user's checkout. No model is called.

use std::collections::BTreeMap;

use jiff::SignedDuration;
use rustc_hash::FxHashMap;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::json;

use super::events::Event;
use super::orders::CodexOrders;
use super::session::{Purpose, Question};
use crate::base::failure::{Failure, Result};
use crate::base::hosts::{AGENT_VARIABLE, BackEndName};
use crate::base::text;
use crate::engine::agents::back_end::events;
use crate::rules::decisions::recipients::{self, Recipient};
use crate::system::machine::Machine;
use crate::system::process;

const OWN_PROVIDER: &str = "openai";
const CHATGPT: &str = "chatgpt.com";

/// The answers to all our questions, merged.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Survey {
    config: Config,
    account: Option<Account>,
    requires_openai_auth: bool,
    #[serde(rename = "data")]
    models: Vec<Model>,
}

#[derive(Deserialize)]
struct Config {
    model: Option<String>,
    model_provider: Option<String>,
    openai_base_url: Option<String>,
    chatgpt_base_url: Option<String>,
    #[serde(default)]
    model_providers: FxHashMap<String, Provider>,
    #[serde(default)]
    mcp_servers: BTreeMap<String, IgnoredAny>,
}

#[derive(Deserialize)]
struct Provider {
    base_url: Option<String>,
    env_key: Option<String>,
}

#[derive(Deserialize)]
struct Account {
    #[serde(rename = "type")]
    kind: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Model {
    model: String,
    is_default: bool,
}

impl Survey {
    pub async fn take(machine: &dyn Machine, checkout: &str) -> Result<Self> {
        let questions = vec![
            Question { method: "config/read".into(), params: json!({ "cwd": checkout }) },
            Question { method: "account/read".into(), params: json!({}) },
            Question { method: "model/list".into(), params: json!({}) },
        ];
        let ask = CodexOrders::new(&Purpose::Ask(questions), None).command(machine.facts(), checkout);
        let output = process::run(machine, &ask.env(AGENT_VARIABLE, "config"), SignedDuration::from_mins(2)).await?;
        let cause = match events(&output.stdout).next() {
            Some(Event::Answers { answers }) => return Ok(answers),
            Some(Event::Broken { message }) => message,
            _ => "it gave no answer that we can read".into(),
        };
        let said = text::one_line(text::tail(&output.without_colours().stderr, 400));
        Err(Failure::usage(format!("Cannot use Codex: {cause}. {said}").trim_end())
            .hint("Is `codex` on PATH, at version 0.177 or later? `npm install -g @openai/codex` installs it."))
    }

    pub fn provider(&self) -> &str {
        self.config.model_provider.as_deref().unwrap_or(OWN_PROVIDER)
    }

    pub fn default_model(&self) -> Option<&str> {
        let usual = self.models.iter().find(|model| model.is_default).map(|model| model.model.as_str());
        self.config.model.as_deref().or(usual)
    }

    pub fn mcp_servers(&self) -> impl Iterator<Item = &String> {
        self.config.mcp_servers.keys()
    }

    pub fn lacks_login(&self) -> bool {
        self.requires_openai_auth && self.account.is_none()
    }

    pub fn recipient(&self, may_use_extra: bool) -> Recipient {
        let custom = self.config.model_providers.get(self.provider());
        let has_plan = self.requires_openai_auth && self.account.as_ref().is_some_and(|login| login.kind == "chatgpt");
        let payer = match custom.and_then(|provider| provider.env_key.as_ref()) {
            Some(variable) => format!("the API key in {variable}"),
            None if has_plan && may_use_extra => "your ChatGPT plan, and past its limits your paid credits".into(),
            None if has_plan => "your ChatGPT plan".into(),
            None if self.requires_openai_auth => "the API key that Codex is logged in with".into(),
            None => "that provider's login".into(),
        };
        let (vendor, url) = match (self.provider(), &self.config.openai_base_url) {
            (OWN_PROVIDER, Some(gateway)) => ("your gateway", gateway.as_str()),
            (OWN_PROVIDER, None) if has_plan => ("OpenAI", CHATGPT),
            (OWN_PROVIDER, None) => ("OpenAI", "api.openai.com"),
            (other, _) => (other, custom.and_then(|provider| provider.base_url.as_deref()).unwrap_or_default()),
        };
        let mut recipient = Recipient::new(BackEndName::Codex, vendor, url, &payer);
        // With a plan's login, Codex also talks to ChatGPT's service, wherever its model is.
        let service = self.config.chatgpt_base_url.as_deref().map_or_else(|| CHATGPT.into(), recipients::host_of);
        if has_plan && service != CHATGPT && service != recipient.endpoint {
            recipient.vendor += " and your ChatGPT gateway";
            recipient.endpoint += &format!(", {service}");
        }
        recipient
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_moved_chatgpt_service_is_named_too() {
        let named = |url: &str| {
            let config = json!({ "chatgpt_base_url": url });
            let answers =
                json!({ "config": config, "account": { "type": "chatgpt" }, "requiresOpenaiAuth": true, "data": [] });
            crate::base::json::from_value::<Survey>(&answers).ok().unwrap().recipient(false).identity()
        };
        assert_eq!(named("https://chatgpt.com/backend-api/"), "OpenAI chatgpt.com");
        assert_eq!(named("https://relay.example/api"), "OpenAI and your ChatGPT gateway chatgpt.com, relay.example");
    }
}
