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
    /// Empty where Claude Code alone knows.
    domain: &'static str,
}

const CLOUDS: [Cloud; 6] = [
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
    Cloud {
        switch: "CLAUDE_CODE_USE_MANTLE",
        vendor: "Amazon Bedrock",
        gateway: "ANTHROPIC_BEDROCK_MANTLE_BASE_URL",
        domain: "",
    },
    Cloud {
        switch: "CLAUDE_CODE_USE_ANTHROPIC_AWS",
        vendor: "Anthropic on AWS",
        gateway: "ANTHROPIC_AWS_BASE_URL",
        domain: "",
    },
    Cloud {
        switch: "CLAUDE_CODE_USE_ANTHROPIC_GOOGLE_CLOUD",
        vendor: "Anthropic on Google Cloud",
        gateway: "ANTHROPIC_GOOGLE_CLOUD_BASE_URL",
        domain: "",
    },
];
const ANTHROPIC: &str = "api.anthropic.com";

pub async fn of_checkout(machine: &dyn Machine, checkout: &str, may_use_extra: bool) -> Recipient {
    // A file that cannot be read is refused where an agent would start.
    let files = claude_files::with_served_policy(machine, checkout).await.unwrap_or_default();
    let has_key_helper = strongest(&files, "/apiKeyHelper").is_some();
    by_variables(&session_variables(&files, machine.facts()), has_key_helper, may_use_extra)
}

/// Its login is the cloud's own.
pub fn is_on_a_cloud(variables: &BTreeMap<String, String>) -> bool {
    CLOUDS.iter().any(|cloud| variables.contains_key(cloud.switch))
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
