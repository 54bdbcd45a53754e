//! What the driver is to ask of Codex.

use serde::Serialize;
use serde_json::{Map, Value, json};
use tsify::Tsify;

use super::schema;
use super::session::Purpose;
use super::survey::Survey;
use super::tools::{self, ToolOrders};
use crate::base::platform::Platform;
use crate::base::{json, paths};
use crate::engine::agents::Call;
use crate::system::machine::{Command, Facts};

/// They would run outside the walls, reach the network, spend unmetered, or keep the session from ending.
const FEATURES_OFF: &str = "apps plugins hooks multi_agent multi_agent_v2 goals memories image_generation browser_use \
    computer_use shell_tool shell_snapshot view_image tool_suggest sleep_tool unbounded_connection_retries";

/// What `js/codex/driver.ts` reads.
#[derive(Serialize, Tsify)]
pub struct CodexOrders {
    argv: Vec<String>,
    /// A [`Purpose`], as JSON.
    purpose: String,
    tools: Option<ToolOrders>,
}

impl CodexOrders {
    pub fn new(purpose: &Purpose, tools: Option<ToolOrders>) -> Self {
        let mut argv = vec!["codex".to_owned(), "app-server".to_owned()];
        // Unlike `--disable`, this form lets a later Codex drop a name.
        argv.extend(FEATURES_OFF.split_whitespace().map(|feature| format!("--config=features.{feature}=false")));
        Self { argv, purpose: json::to_json(purpose), tools }
    }

    pub fn command(mut self, facts: &Facts, checkout: &str) -> Command {
        if facts.platform == Platform::Windows {
            // npm installs a script there, which only cmd.exe can start. No argument of ours needs quoting.
            self.argv.splice(..0, ["cmd", "/d", "/c"].map(String::from));
        }
        let driver = paths::join(&facts.package_root, "lib/codex/driver.cjs");
        Command::new(checkout, [facts.node.clone(), driver])
            .env("NoDefaultCurrentDirectoryInExePath", "1")
            .stdin(json::to_json(&self))
    }
}

/// Its folder is the user's checkout, since the settings of a worktree are under review.
pub fn thread(call: &Call, survey: &Survey, checkout: &str, model: Option<&str>) -> Value {
    let servers: Map<String, Value> =
        survey.mcp_servers().map(|name| (name.clone(), json!({ "enabled": false }))).collect();
    json!({
        "cwd": checkout,
        "model": model,
        "modelProvider": survey.provider(),
        "ephemeral": true,
        "environments": [],
        "sandbox": "read-only",
        "approvalPolicy": "never",
        "developerInstructions": call.shared_text(),
        "dynamicTools": tools::offered(call),
        // Only these tell a request's tokens before the next request starts.
        "experimentalRawEvents": true,
        "config": {
            "mcp_servers": servers,
            "agents": { "enabled": false },
            "web_search": "disabled",
            "notify": [],
            "project_doc_max_bytes": 0,
            "skills": { "include_instructions": false },
            "include_permissions_instructions": false,
            "tools": { "experimental_request_user_input": { "enabled": false } },
        },
    })
}

pub fn turn(call: &Call) -> Value {
    let place = include_str!("place.md").trim().replace("{dir}", &call.request.dir);
    json!({
        "input": [{ "type": "text", "text": format!("{}\n\n{place}", call.prompt()) }],
        "outputSchema": schema::strict(call.schema),
        // Faster tiers cost a multiple of the prices that we count with.
        "serviceTierForTurn": "default",
    })
}
