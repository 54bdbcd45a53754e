//! Where Claude Code sends the code, by the variables of the process and of every settings file.

use std::collections::BTreeMap;

use super::login::API_KEYS;
use super::route::session_variables;
use crate::base::hosts::BackEndName;
use crate::project::claude_files::{self, strongest};
use crate::rules::decisions::recipients::Recipient;
use crate::system::machine::Machine;

struct Cloud {
    /// The variable that turns it on.
    switch: &'static str,
    vendor: &'static str,
    /// The variable that names a gateway in front of it.
    gateway: &'static str,
    domain: &'static str,
}

const CLOUDS: [Cloud; 3] = [
    Cloud {
        switch: "CLAUDE_CODE_USE_BEDROCK",
        vendor: "Amazon Bedrock",
        gateway: "ANTHROPIC_BEDROCK_BASE_URL",
        domain: "amazonaws.com",
    },
    Cloud {
        switch: "CLAUDE_CODE_USE_VERTEX",
        vendor: "Google Vertex AI",
        gateway: "ANTHROPIC_VERTEX_BASE_URL",
        domain: "googleapis.com",
    },
    Cloud {
        switch: "CLAUDE_CODE_USE_FOUNDRY",
        vendor: "Microsoft Foundry",
        gateway: "ANTHROPIC_FOUNDRY_BASE_URL",
        domain: "azure.com",
    },
];
const ANTHROPIC: &str = "api.anthropic.com";

pub async fn of_checkout(machine: &dyn Machine, checkout: &str, may_use_extra: bool) -> Recipient {
    // A file that cannot be read is refused where an agent would start.
    let files = claude_files::read(machine, checkout).await.unwrap_or_default();
    let has_key_helper = strongest(&files, "/apiKeyHelper").is_some();
    by_variables(&session_variables(&files, machine.facts()), has_key_helper, may_use_extra)
}

fn by_variables(variables: &BTreeMap<String, String>, has_key_helper: bool, may_use_extra: bool) -> Recipient {
    if let Some(cloud) = CLOUDS.iter().find(|cloud| variables.contains_key(cloud.switch)) {
        let url = variables.get(cloud.gateway).map_or(cloud.domain, String::as_str);
        return Recipient::new(BackEndName::Claude, cloud.vendor, url, "your account there");
    }
    let payer = if API_KEYS.iter().any(|name| variables.contains_key(*name)) {
        "the API key in your environment"
    } else if has_key_helper {
        "the API key from your apiKeyHelper"
    } else if may_use_extra {
        "your Claude Code login, and past its limits your paid extra usage"
    } else {
        "your Claude Code login"
    };
    let url = variables.get("ANTHROPIC_BASE_URL").map_or(ANTHROPIC, String::as_str);
    let mut recipient = Recipient::new(BackEndName::Claude, "Anthropic", url, payer);
    if recipient.endpoint != ANTHROPIC {
        recipient.vendor = "your gateway".into();
    }
    recipient
}
