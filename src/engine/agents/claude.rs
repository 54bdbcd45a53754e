//! Claude Code's headless mode.

use jiff::Timestamp;
use serde_json::{Value, json};

use super::{Call, CallResult, Fault, ToolUse, Tools, json_lines, silence};
use crate::base::failure::Result;
use crate::base::quota::ProviderError;
use crate::base::{json, paths};
use crate::rules::tier::Tier;
use crate::system::files;
use crate::system::machine::{Command, Facts, Machine};
use crate::system::process::Output;

const REPLY_TOOL: &str = "StructuredOutput";

pub fn start(call: &Call, model: &str, shared_file: &str, permissions: &Value) -> Command {
    let request = call.request;
    let rules = |kind: &str| permissions[kind].as_array().cloned().unwrap_or_default();
    let agreed = request.allow.as_ref().map(|rules| rules.iter().map(|rule| rule.as_str().into()).collect());
    let (mut allow, mut deny) = (agreed.unwrap_or_else(|| rules("allow")), rules("deny"));
    let commands = request.tools.simple_commands();
    allow.extend(commands.iter().flat_map(|line| [format!("Bash({line})").into(), format!("Bash({line} *)").into()]));
    deny.extend(["Bash(git *)", "Bash(gh *)", "Read(.env)", "Read(.env.local)", "Read(.env.*.local)"].map(Value::from));
    let (tools, mode) = match request.tools {
        Tools::Read => ("Read,Grep,Glob", "dontAsk"),
        Tools::Edit { .. } => ("Read,Grep,Glob,Edit,Write,Bash", "acceptEdits"),
    };
    let model = match Tier::named(model) {
        Some(Tier::Reasoning) => "opus",
        Some(Tier::Code) => "sonnet",
        Some(Tier::Emit) => "haiku",
        None => model,
    };
    let options = [
        ("output-format", "stream-json"),
        // The worktree's own settings could name commands to run, and are what is under review.
        ("setting-sources", "user"),
        ("settings", &json!({ "permissions": { "allow": allow, "deny": deny } }).to_string()),
        ("tools", tools),
        ("permission-mode", mode),
        ("permission-prompts", "none"),
        ("model", model),
        ("max-budget-usd", &format!("{:.2}", call.usd_left.max(0.01))),
        ("append-system-prompt-file", shared_file),
        ("json-schema", &call.schema.to_string()),
    ];
    let flags = ["claude", "-p", "--verbose", "--safe-mode", "--no-session-persistence"].map(String::from);
    let options = options.map(|(name, value)| format!("--{name}={value}"));
    Command::new(&request.dir, flags.into_iter().chain(options)).stdin(call.prompt())
}

/// The rules of the user's checkout: what anyone denied, and what the user alone allowed.
pub async fn permissions(machine: &dyn Machine, checkout: &str) -> Result<Value> {
    let (mut allow, mut deny) = (Vec::new(), Vec::new());
    for (name, is_the_users) in [(".claude/settings.json", false), (".claude/settings.local.json", true)] {
        let path = paths::join(checkout, name);
        let Some(text) = files::read_text(machine, &path).await?.filter(|text| !text.trim().is_empty()) else {
            continue;
        };
        let settings: Value = json::parse_json(&path, &text)?;
        let rules = |kind: &str| settings["permissions"][kind].as_array().cloned().unwrap_or_default();
        deny.extend(rules("deny"));
        allow.extend(rules("allow").into_iter().filter(|_| is_the_users));
    }
    Ok(json!({ "allow": allow, "deny": deny }))
}

pub fn outcome(output: &Output) -> CallResult {
    let events: Vec<Value> = json_lines(&output.stdout).collect();
    let of_type = |name: &'static str| events.iter().filter(move |event| event["type"] == name);
    let result = of_type("result").next_back().unwrap_or(&Value::Null);
    let limit = of_type("rate_limit_event").next_back().map_or(&Value::Null, |event| &event["rate_limit_info"]);
    let denials = result["permission_denials"].as_array().map_or(&[][..], Vec::as_slice);
    let offered = of_type("system").find_map(|event| event["tools"].as_array());
    let blocks = of_type("assistant").filter_map(|event| event["message"]["content"].as_array()).flatten();
    let tools = blocks.filter(|block| block["type"] == "tool_use" && block["name"] != REPLY_TOOL).map(|block| {
        let is_withheld = offered.is_some_and(|offered| !offered.contains(&block["name"]));
        let denied = is_withheld || denials.iter().any(|denial| denial["tool_use_id"] == block["id"]);
        ToolUse::new(&block["name"], &block["input"], denied)
    });
    let status = result["api_error_status"].as_u64();
    // `subtype` says "success" after a provider's error too, and after a session that never gave its reply.
    let reply = if result.is_null() {
        Err(silence(output))
    } else if result["is_error"] == true && (status.is_some() || result["subtype"] == "success") {
        Err(Fault::Provider(ProviderError {
            status: status.map(|status| status as u16),
            message: result["result"].as_str().unwrap_or_default().into(),
            retry_after: None,
            resets_at: reset_of(limit).filter(|_| limit["status"] == "rejected"),
        }))
    } else if result["is_error"] == true {
        Err(Fault::Unusable(format!("the session ended with {}", result["subtype"].as_str().unwrap_or("an error"))))
    } else if result["structured_output"].is_null() {
        Err(Fault::Unusable(format!("it did not come through the {REPLY_TOOL} tool")))
    } else {
        Ok(result["structured_output"].clone())
    };
    CallResult { reply, usd: result["total_cost_usd"].as_f64(), tools: tools.collect(), usage: usage(limit) }
}

/// The event's own figure is there only near a limit. Those of its windows always are.
fn usage(limit: &Value) -> Vec<super::Usage> {
    let windows = limit["unifiedWindows"].as_object().into_iter().flat_map(|windows| windows.values());
    let of = |window: &Value| Some(super::Usage { used: window["utilization"].as_f64()?, resets: reset_of(window) });
    windows.chain([limit]).filter_map(of).collect()
}

fn reset_of(window: &Value) -> Option<Timestamp> {
    Timestamp::from_second(window["resetsAt"].as_i64()?).ok()
}

pub fn billing(facts: &Facts) -> &'static str {
    let any = |names: &[&str]| names.iter().any(|name| facts.var(name).is_some());
    if any(&["CLAUDE_CODE_USE_BEDROCK", "CLAUDE_CODE_USE_VERTEX", "CLAUDE_CODE_USE_FOUNDRY"]) {
        "your cloud provider, through Claude Code"
    } else if any(&["ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"]) {
        "the API key in your environment, through Claude Code"
    } else {
        "your Claude Code login (your subscription, if it is one)"
    }
}
