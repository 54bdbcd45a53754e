//! Any command that reads one JSON request and prints one JSON answer. `docs/agents.md` has the protocol.

use serde::Deserialize;
use serde_json::{Value, json};

use super::{Call, CallResult, Fault, ToolUse, silence};
use crate::base::quota::ProviderError;
use crate::base::text::without_bom;
use crate::system::machine::{Command, Machine};
use crate::system::process::{self, Output};

const PROTOCOL: u32 = 1;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "an object")]
struct Answer {
    reply: Option<Value>,
    error: Option<Error>,
    cost_usd: Option<f64>,
    #[serde(default)]
    tools: Vec<ToolUse>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "an object")]
struct Error {
    message: String,
    status: Option<u16>,
    retry_after_seconds: Option<f64>,
}

pub fn start(machine: &dyn Machine, line: &str, call: &Call, model: &str) -> Command {
    let request = call.request;
    let input = json!({
        "protocol": PROTOCOL,
        "role": request.role,
        "dir": request.dir,
        "shared": request.shared,
        "prompt": call.prompt(),
        "task": request.task,
        "schema": call.schema,
        "tools": request.tools,
        "tier": request.tier,
        "model": model,
        "budget": { "usd": call.usd_left, "seconds": request.limit.as_secs() },
    });
    process::shell(machine, &request.dir, line).stdin(format!("{input}\n"))
}

pub fn outcome(output: &Output) -> CallResult {
    let answer: Answer = match serde_json::from_str(without_bom(&output.stdout)) {
        Ok(answer) => answer,
        Err(_) if output.stdout.trim().is_empty() => return CallResult::of(Err(silence(output))),
        Err(error) => {
            return CallResult::of(Err(Fault::Unusable(format!("the command's output is no answer: {error}"))));
        }
    };
    let reply = match (answer.error, answer.reply) {
        (Some(Error { message, status, retry_after_seconds }), _) => {
            let retry_after = retry_after_seconds.map(|seconds| seconds.to_string());
            Err(Fault::Provider(ProviderError { status, message, retry_after, resets_at: None }))
        }
        (None, Some(reply)) if output.succeeded() => Ok(reply),
        (None, _) => Err(silence(output)),
    };
    CallResult { reply, usd: answer.cost_usd.filter(|usd| *usd >= 0.0), tools: answer.tools, usage: Vec::new() }
}
