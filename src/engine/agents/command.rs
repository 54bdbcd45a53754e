//! Any command that reads one JSON request and prints one JSON answer. `docs/agents.md` has the protocol.

use async_trait::async_trait;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::back_end::{BackEnd, Meter, silence};
use super::{Call, CallResult, Fault, ToolUse, Tools};
use crate::base::failure::Result;
use crate::base::json;
use crate::base::quota::ProviderError;
use crate::base::text::{sha256, without_bom};
use crate::rules::decisions::recipients::Recipient;
use crate::rules::tier::Tier;
use crate::system::machine::{Command, Machine};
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
    /// The program to run its commands through, as `SHELL -c LINE`.
    shell: Option<&'a str>,
    tier: Tier,
    model: &'a str,
    budget: InputBudget,
}

#[derive(Serialize)]
struct InputBudget {
    usd: f64,
    seconds: i64,
}

/// A line before the answer, with what the call has cost so far.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Progress {
    spent_usd: f64,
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
    async fn recipient(&self, _: &dyn Machine, _: &str) -> Result<Recipient> {
        Ok(Recipient {
            back_end: None,
            vendor: "your own command".into(),
            // The line may hold a key.
            endpoint: sha256(self.line.as_bytes())[..16].into(),
            payer: "whatever it uses".into(),
            duty: String::new(),
        })
    }

    async fn missing_login(&self, _: &dyn Machine) -> Option<String> {
        None
    }

    async fn command(&self, machine: &dyn Machine, call: &Call<'_>, model: &str) -> Result<Command> {
        let request = call.request;
        // The protocol says that as a list with no commands.
        let no_commands = Tools::Edit { commands: Vec::new() };
        let tools = if request.tools == Tools::EditOnly { &no_commands } else { &request.tools };
        let input = Input {
            protocol: PROTOCOL,
            role: &request.role,
            dir: &request.dir,
            shared: &request.shared,
            prompt: call.prompt(),
            task: &request.task,
            schema: call.schema,
            tools,
            shell: call.shell.map(|shell| shell.wrapper.as_str()),
            tier: request.tier,
            model,
            budget: InputBudget { usd: call.usd, seconds: call.time.as_secs() },
        };
        let input = serde_json::to_string(&input).expect("our types have text keys");
        Ok(process::shell(machine, &request.dir, &self.line).stdin(input + "\n"))
    }

    fn meter(&self, call: &Call) -> Box<dyn Meter> {
        Box::new(ProgressMeter { allowed_usd: call.usd, usd: None })
    }

    fn outcome(&self, output: &Output, _: Timestamp) -> CallResult {
        let lines = without_bom(&output.stdout).split_inclusive('\n');
        let printed: String = lines.filter(|line| Progress::in_line(line).is_none()).collect();
        let answer: Answer = match json::from_text(&printed) {
            Ok(answer) => answer,
            Err(_) if printed.trim().is_empty() => return CallResult::of(Err(silence(output))),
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

/// Follows a command that prints its [`Progress`].
struct ProgressMeter {
    allowed_usd: f64,
    usd: Option<f64>,
}

impl Meter for ProgressMeter {
    fn read(&mut self, line: &str, _: Timestamp) -> bool {
        let Some(progress) = Progress::in_line(line) else { return false };
        let usd = self.usd.unwrap_or_default().max(progress.spent_usd);
        self.usd = Some(usd);
        usd >= self.allowed_usd
    }

    fn usd(&self) -> Option<f64> {
        self.usd
    }
}

impl Progress {
    fn in_line(line: &str) -> Option<Self> {
        // serde would also take a list of one number, which may be a line of the answer.
        let object = Some(without_bom(line)).filter(|line| line.starts_with('{'))?;
        json::from_text(object).ok()
    }
}
