//! Any command that reads one JSON request and prints one JSON answer. `docs/agents.md` has the protocol.

use async_trait::async_trait;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::back_end::{BackEnd, Meter, silence};
use super::{Call, CallResult, Fault, ToolUse, Tools};
use crate::base::failure::Result;
use crate::base::quota::ProviderError;
use crate::base::text::without_bom;
use crate::rules::tier::Tier;
use crate::system::machine::{Command, Facts, Machine};
use crate::system::process::{self, Output};

const PROTOCOL: u32 = 1;

/// A shell command line from the user's own config.
pub struct UserCommand {
    pub line: String,
}

#[derive(Serialize)]
struct Input<'a> {
    protocol: u32,
    role: &'a str,
    dir: &'a str,
    shared: &'a str,
    prompt: String,
    task: &'a Value,
    schema: &'a Value,
    tools: &'a Tools,
    tier: Tier,
    model: &'a str,
    budget: InputBudget,
}

#[derive(Serialize)]
struct InputBudget {
    usd: f64,
    seconds: i64,
}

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

#[async_trait(?Send)]
impl BackEnd for UserCommand {
    fn billing(&self, _: &Facts) -> &'static str {
        "whatever your agent command uses"
    }

    async fn missing_login(&self, _: &dyn Machine) -> Option<String> {
        None
    }

    async fn command(&self, machine: &dyn Machine, call: &Call<'_>, model: &str) -> Result<Command> {
        let request = call.request;
        let input = Input {
            protocol: PROTOCOL,
            role: &request.role,
            dir: &request.dir,
            shared: &request.shared,
            prompt: call.prompt(),
            task: &request.task,
            schema: call.schema,
            tools: &request.tools,
            tier: request.tier,
            model,
            budget: InputBudget { usd: call.usd_left, seconds: request.limit.as_secs() },
        };
        let input = serde_json::to_string(&input).expect("our types have text keys");
        Ok(process::shell(machine, &request.dir, &self.line).stdin(input + "\n"))
    }

    fn meter(&self, _: &Call) -> Box<dyn Meter> {
        Box::new(Unmetered)
    }

    fn outcome(&self, output: &Output, _: Timestamp) -> CallResult {
        let answer: Answer = match serde_json::from_str(without_bom(&output.stdout)) {
            Ok(answer) => answer,
            Err(_) if output.stdout.trim().is_empty() => return CallResult::of(Err(silence(output))),
            Err(error) => {
                return CallResult::of(Err(Fault::Unusable(format!("the command's output is no answer: {error}"))));
            }
        };
        let reply = match (answer.error, answer.reply) {
            (Some(error), _) => Err(Fault::Provider(error.into())),
            (None, Some(reply)) if output.succeeded() => Ok(reply),
            (None, _) => Err(silence(output)),
        };
        CallResult { reply, usd: answer.cost_usd.filter(|usd| *usd >= 0.0), tools: answer.tools, usage: Vec::new() }
    }
}

impl From<Error> for ProviderError {
    fn from(error: Error) -> Self {
        let retry_after = error.retry_after_seconds.map(|seconds| seconds.to_string());
        Self { status: error.status, message: error.message, retry_after, resets_at: None }
    }
}

struct Unmetered;

impl Meter for Unmetered {
    fn read(&mut self, _: &str, _: Timestamp) -> bool {
        false
    }

    fn usd(&self) -> Option<f64> {
        None
    }
}
