//! opencode's `run`. It takes no schema, so the reply is the JSON that ends the session's last message.

use jiff::{SignedDuration, Timestamp};
use serde_json::{Map, Value, json};

use super::{Call, CallResult, Fault, Request, ToolUse, Tools, json_lines, silence};
use crate::base::failure::{Failure, Result};
use crate::base::hosts::AGENT_VARIABLE;
use crate::base::quota::ProviderError;
use crate::base::{paths, text};
use crate::system::git::Git;
use crate::system::machine::{Command, Facts, Machine, found};
use crate::system::process::{self, Output};
use crate::system::{files, lock, places};

const INLINE_CONFIG: &str = "OPENCODE_CONFIG_CONTENT";
const CONFIGS: [&str; 4] = ["opencode.json", "opencode.jsonc", ".opencode/opencode.json", ".opencode/opencode.jsonc"];
const AGENT: &str = "thirdshift";
/// opencode's own backoff is shorter than this. A longer wait is a quota's, and is ours to do.
const LONG_WAIT: SignedDuration = SignedDuration::from_secs(90);

/// opencode with the config of the user's checkout. A worktree's own is under review.
pub async fn base(machine: &dyn Machine, checkout: &str) -> Result<Command> {
    let mut command = Command::new(checkout, ["opencode"]).env("OPENCODE_DISABLE_PROJECT_CONFIG", "1");
    for name in CONFIGS {
        let path = paths::join(checkout, name);
        if machine.facts().var("OPENCODE_CONFIG").is_none() && files::exists(machine, &path).await? {
            command = command.env("OPENCODE_CONFIG", path);
            break;
        }
    }
    Ok(command)
}

/// Where to start opencode. Whatever it is told, it imports the plugins of the folder that it starts in. So an agent
/// that may run none of the worktree's code starts in an empty repository if the worktree could have any.
pub async fn start_dir(machine: &dyn Machine, request: &Request, checkout: &str) -> Result<String> {
    if !request.tools.simple_commands().is_empty() {
        return Ok(request.dir.clone());
    }
    let mut has_code = false;
    for name in [".opencode/plugin", ".opencode/plugins"] {
        has_code |= files::exists(machine, &paths::join(&request.dir, name)).await?;
    }
    for name in CONFIGS {
        if let Some(theirs) = found(machine.read(&paths::join(&request.dir, name)).await)? {
            let names_a_file = theirs.windows(2).any(|pair| pair == b"./");
            has_code |= names_a_file || found(machine.read(&paths::join(checkout, name)).await)? != Some(theirs);
        }
    }
    if !has_code {
        return Ok(request.dir.clone());
    }
    // In a folder that is no repository's top, opencode would take a repository above it for its project.
    let empty = places::data_dir(machine) + "/empty-project";
    let make = async { Git::new(machine, &places::data_dir(machine)).run(&["init", "--quiet", &empty]).await };
    lock::briefly(machine, &format!("{empty}.lock"), make).await.map(|_| empty)
}

/// The user's `permission` config, as opencode resolves it.
pub async fn permissions(machine: &dyn Machine, base: &Command) -> Result<Value> {
    let mut command = base.clone().env(AGENT_VARIABLE, "config");
    command.argv.extend(["debug", "config", "--pure"].map(String::from));
    let unstarted = |error| Failure::usage(format!("Cannot start opencode: {error}.")).hint("Is it on PATH?");
    let output = process::run(machine, &command, SignedDuration::from_mins(3)).await.map_err(unstarted)?;
    let config = last_object(&output.stdout).filter(|_| output.succeeded()).ok_or_else(|| {
        let said = text::one_line(text::tail(&output.stderr, 400));
        Failure::usage(format!("`opencode debug config` failed: {said}."))
            .hint("Repair opencode's config, and try again.")
    })?;
    Ok(config["permission"].clone())
}

/// `command` is [`base`], in the folder of [`start_dir`].
pub fn start(
    facts: &Facts,
    mut command: Command,
    call: &Call,
    model: &str,
    shared_file: &str,
    users: &Value,
) -> Command {
    let request = call.request;
    let mut config = Value::Object(serde_json::from_str(facts.var(INLINE_CONFIG).unwrap_or("{}")).unwrap_or_default());
    let mut plugins = config["plugin"].as_array().cloned().unwrap_or_default();
    plugins.push(paths::join(&facts.package_root, "lib/opencode-agent.mjs").into());
    config["plugin"] = plugins.into();
    let (mut permission, mut prompt) = (permission(&request.tools, users), call.prompt());
    if command.cwd != request.dir {
        permission["external_directory"] = json!({ "*": "deny", format!("{}/*", request.dir): "allow" });
        prompt += &format!(
            "\n\nGive every tool an absolute path. Your working folder is not the one you started in, but: {}",
            request.dir
        );
    }
    config["agent"] = json!({ AGENT: { "mode": "primary", "permission": permission } });
    config["instructions"] = json!([shared_file]);
    config["experimental"] = json!({ "continue_loop_on_deny": true });
    config["share"] = "disabled".into();
    config["snapshot"] = false.into();
    config["autoupdate"] = false.into();
    let title = format!("Thirdshift {}", request.role);
    let args = ["run", "--format", "json", "--agent", AGENT, "--title", &title, "--dir", &command.cwd];
    command.argv.extend(args.map(String::from));
    // Any other name is a tier or one of Claude Code's, and leaves the choice to the user's config.
    command.argv.extend(model.contains('/').then(|| format!("--model={model}")));
    let ending = "End with a message that holds one JSON object and nothing else. It must fit this schema:";
    command.env(INLINE_CONFIG, config.to_string()).stdin(format!("{prompt}\n\n{ending}\n{}", call.schema))
}

/// The last rule that matches wins. What would ask is denied, since nobody could answer.
fn permission(tools: &Tools, users: &Value) -> Value {
    let rules = |tool: &str, first: Value, last: &[&str]| {
        let mut rules: Map<String, Value> = first.as_object().cloned().unwrap_or_default();
        let mut put = |pattern: &str, action: &str| {
            rules.shift_remove(pattern);
            rules.insert(pattern.into(), action.into());
        };
        for (pattern, action) in users[tool].as_object().into_iter().flatten().filter(|(pattern, _)| *pattern != "*") {
            put(pattern, if action == "allow" { "allow" } else { "deny" });
        }
        last.iter().for_each(|pattern| put(pattern, "deny"));
        Value::Object(rules)
    };
    let read =
        rules("read", json!({ "*": "allow", "*.env": "deny", "*.env.*": "deny", "*.env.example": "allow" }), &[]);
    let mut permission = json!({ "*": "deny", "read": read, "grep": "allow", "glob": "allow", "list": "allow" });
    if let Tools::Edit { .. } = tools {
        let mut bash = json!({ "*": "deny" });
        for line in tools.simple_commands() {
            bash[format!("{line} *")] = "allow".into();
        }
        permission["edit"] = rules("edit", json!({ "*": "allow" }), &[".git", "*/.git", ".git/*"]);
        permission["bash"] = rules("bash", bash, &["git *", "gh *"]);
    }
    permission
}

/// opencode has no limit on money, and would sit out a quota while the call's time runs.
pub fn has_had_enough(event: &Value, usd_left: f64, now: Timestamp) -> bool {
    (usd_left <= 0.0 && event["type"] == "step_start") || long_wait(event, now).is_some()
}

fn long_wait(event: &Value, now: Timestamp) -> Option<ProviderError> {
    let next = Timestamp::from_millisecond(event["status"]["next"].as_f64()? as i64).ok()?;
    let message = event["status"]["message"].as_str().unwrap_or_default().into();
    (next > now + LONG_WAIT).then_some(ProviderError { message, resets_at: Some(next), ..ProviderError::default() })
}

pub fn outcome(output: &Output, now: Timestamp) -> CallResult {
    let mut outcome = CallResult::of(Err(silence(output)));
    let (mut said, mut usd, mut failed) = (String::new(), 0.0, None);
    for event in json_lines(&output.stdout) {
        let part = &event["part"];
        match event["type"].as_str().unwrap_or_default() {
            "step_start" => (said, failed) = (String::new(), None),
            "text" => said.push_str(part["text"].as_str().unwrap_or_default()),
            "step_finish" => usd += part["cost"].as_f64().unwrap_or_default(),
            "tool_use" => outcome.tools.push(tool_use(part)),
            "error" if failed.is_none() => failed = Some(provider_error(&event["error"])),
            // Being ended for it takes some of the wait.
            "session.status" => failed = long_wait(&event, now - LONG_WAIT).or(failed),
            _ => {}
        }
    }
    // A model without prices costs 0 in opencode's books.
    outcome.usd = (usd > 0.0).then_some(usd);
    if let Some(error) = failed {
        outcome.reply = Err(Fault::Provider(error));
    } else if !said.is_empty() && output.succeeded() {
        outcome.reply = last_object(&said).ok_or_else(|| Fault::Unusable("it did not end with a JSON object".into()));
    }
    outcome
}

fn tool_use(part: &Value) -> ToolUse {
    let input = &part["state"]["input"];
    let error = part["state"]["error"].as_str().unwrap_or_default();
    // A denied tool is not offered, and a call to it arrives as a call to `invalid`.
    let is_withheld = part["tool"] == "invalid";
    let denied =
        is_withheld || ["permission", "rule which prevents", "unavailable tool"].iter().any(|s| error.contains(s));
    ToolUse::new(if is_withheld { &input["tool"] } else { &part["tool"] }, input, denied)
}

fn provider_error(error: &Value) -> ProviderError {
    let data = &error["data"];
    let words = [&error["name"], &data["message"]].map(|part| part.as_str().unwrap_or_default());
    ProviderError {
        status: data["statusCode"].as_u64().map(|status| status as u16),
        message: words.join(": "),
        retry_after: data["responseHeaders"]["retry-after"].as_str().map(Into::into),
        resets_at: None,
    }
}

/// The object that `text` ends with, a closing fence aside. One that prose follows may be only a quotation.
fn last_object(text: &str) -> Option<Value> {
    let text = text.trim_end().trim_end_matches('`');
    text.match_indices('{').find_map(|(at, _)| serde_json::from_str(&text[at..]).ok())
}
