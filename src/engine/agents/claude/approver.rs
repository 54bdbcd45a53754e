//! Answers to the permission prompts of an agent inside the walls. `js/sandbox/approver.ts` relays each to our command line.

use regex_lite::Regex;
use serde::{Deserialize, Serialize};
use tsify::Tsify;

use crate::base::{json, paths};
use crate::engine::sandbox::AgentShell;
use crate::project::claude_files::SettingsFile;
use crate::system::machine::Machine;
use crate::system::{files, process};

/// `thirdshift ANSWER_COMMAND REACH PROMPT` prints why the call is refused, or the word [`ALLOWED`].
pub const ANSWER_COMMAND: &str = "answer-agents-prompt";
const ALLOWED: &str = "allowed";
const FILE_TOOLS: [&str; 3] = ["Read", "Edit", "Write"];
/// What Claude Code calls the settings that we pass.
const OUR_RULES: &str = "flagSettings";

/// What the relay reads.
#[derive(Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct ApproverOrders {
    prompt: String,
    /// The program that is given a permission prompt as its last argument.
    judge: Vec<String>,
    /// What that prints for a call that may run. Anything else is a refusal.
    allowed: String,
}

#[derive(Serialize, Deserialize)]
struct Reach {
    /// A file tool may touch what is in one of these, and in none of `closed`.
    open: Vec<String>,
    closed: Vec<String>,
    /// The patterns of the commands that a rule would put to a person, such as `git push *`.
    for_a_person: Vec<String>,
}

#[derive(Deserialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct PermissionPrompt {
    tool: Option<String>,
    file: Option<String>,
    command: Option<String>,
    /// Where each rule that asked for this prompt is from. Claude Code does not say that of a line of several commands.
    rule_sources: Vec<Option<String>>,
}

impl ApproverOrders {
    pub fn new(machine: &dyn Machine, shell: &AgentShell, settings: &[SettingsFile], prompt: &str) -> Self {
        let bounds = shell.bounds();
        let hidden = bounds.wholly_hidden().into_iter().map(String::from);
        let asking: Vec<String> = settings.iter().flat_map(|file| file.rules("ask")).collect();
        let pattern_of = |rule: &String| match rule.as_str() {
            "Bash" => Some("*".to_owned()),
            _ => Some(rule.strip_prefix("Bash(")?.strip_suffix(')')?.to_owned()),
        };
        let reach = Reach {
            open: bounds.writable.clone(),
            closed: bounds.read_only.iter().cloned().chain(hidden).collect(),
            for_a_person: asking.iter().filter_map(pattern_of).collect(),
        };
        let judge = process::thirdshift(machine, "/", [ANSWER_COMMAND, &json::to_json(&reach)]).argv;
        Self { prompt: prompt.into(), judge, allowed: ALLOWED.into() }
    }
}

/// As the walls would answer. `dir` is where the agent works.
pub async fn answer(machine: &dyn Machine, dir: &str, reach: &str, prompt: &str) -> &'static str {
    let (Ok(reach), Ok(prompt)) = (json::from_text::<Reach>(reach), json::from_text::<PermissionPrompt>(prompt)) else {
        return "Thirdshift could not read this permission prompt.";
    };
    let is_by_anothers_rule = prompt.rule_sources.iter().flatten().any(|source| source != OUR_RULES);
    let command = prompt.command.unwrap_or_default();
    if is_by_anothers_rule || reach.for_a_person.iter().any(|pattern| may_match(pattern, &command)) {
        return "A rule in Claude Code's settings wants a person to approve this, and nobody is here.";
    }
    let tool = prompt.tool.unwrap_or_default();
    let is_allowed = match prompt.file {
        // It runs inside the walls.
        _ if tool == "Bash" => true,
        Some(file) if FILE_TOOLS.contains(&tool.as_str()) => reach.holds(machine, &paths::join(dir, &file)).await,
        _ => false,
    };
    if is_allowed {
        ALLOWED
    } else {
        "The sandbox keeps file tools to your working folder, $TMPDIR and package caches."
    }
}

impl Reach {
    async fn holds(&self, machine: &dyn Machine, file: &str) -> bool {
        let Ok(place) = files::real_place(machine, file).await else { return false };
        !passes_a_dead_link(machine, &place).await
            && is_in(machine, &self.open, &place).await
            && !is_in(machine, &self.closed, &place).await
    }
}

/// Whether any command of the line could be meant by a rule's pattern. In doubt it is.
fn may_match(pattern: &str, line: &str) -> bool {
    let start = pattern.trim_end_matches(":*").trim_end_matches(" *");
    let literal = |text: &str| text.split(' ').map(regex_lite::escape).collect::<Vec<_>>().join(r"\s+");
    let words = start.split('*').map(literal).collect::<Vec<_>>().join(".*");
    Regex::new(&format!(r"(?:^|[^\w-]){words}(?:$|[^\w-])")).map_or(true, |rule| rule.is_match(line))
}

async fn is_in(machine: &dyn Machine, folders: &[String], place: &str) -> bool {
    for folder in folders {
        let real = files::real_place(machine, folder).await.unwrap_or_else(|_| folder.clone());
        if paths::below(&real, place).is_some() {
            return true;
        }
    }
    false
}

/// A write through a link to nothing lands wherever that points.
async fn passes_a_dead_link(machine: &dyn Machine, place: &str) -> bool {
    for path in paths::ancestors(place) {
        if machine.stat(path).await.is_ok() {
            break;
        }
        let siblings = machine.list(paths::parent(path).unwrap_or(path)).await.unwrap_or_default();
        // Some file systems ignore case.
        if siblings.iter().any(|entry| entry.name.to_lowercase() == paths::file_name(path).to_lowercase()) {
            return true;
        }
    }
    false
}
