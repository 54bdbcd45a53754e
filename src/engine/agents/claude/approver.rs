//! Answers to the permission prompts of an agent inside the walls. `js/sandbox/approver.ts` relays each to our command line.

use regex_lite::Regex;
use serde::{Deserialize, Serialize};
use tsify::Tsify;

use crate::base::{json, paths};
use crate::engine::sandbox::{self, AgentShell, refusals};
use crate::project::claude_files::SettingsFile;
use crate::project::hosts;
use crate::rules::sandbox::{Bounds, PrivateFolder, Refusal, locate};
use crate::system::machine::Machine;
use crate::system::{files, process};

/// `thirdshift ANSWER_COMMAND REACH PROMPT` prints why the call is refused, or the word [`ALLOWED`].
pub const ANSWER_COMMAND: &str = "answer-agents-prompt";
const ALLOWED: &str = "allowed";
pub(super) const READING_TOOLS: [&str; 3] = ["Read", "Grep", "Glob"];
const WRITING_TOOLS: [&str; 2] = ["Edit", "Write"];
const OUT_OF_REACH: &str = "The sandbox keeps file tools to your working folder and $TMPDIR. They can also read toolchains and package caches.";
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
    /// That of the walls, whose bounds hold for file tools too.
    private_folder: String,
    /// The patterns of the commands that a rule would put to a person, such as `git push *`.
    for_a_person: Vec<String>,
}

#[derive(Deserialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct PermissionPrompt {
    tool: Option<String>,
    /// The file, or the folder to search.
    file: Option<String>,
    pattern: Option<String>,
    command: Option<String>,
    /// Where each rule that asked for this prompt is from. Claude Code does not say that of a line of several commands.
    rule_sources: Vec<Option<String>>,
}

impl ApproverOrders {
    pub fn new(machine: &dyn Machine, shell: &AgentShell, settings: &[SettingsFile], prompt: &str) -> Self {
        let asking: Vec<String> = settings.iter().flat_map(|file| file.rules("ask")).collect();
        let pattern_of = |rule: &String| match rule.as_str() {
            "Bash" => Some("*".to_owned()),
            _ => Some(rule.strip_prefix("Bash(")?.strip_suffix(')')?.to_owned()),
        };
        let reach = Reach {
            private_folder: shell.private_folder().into(),
            for_a_person: asking.iter().filter_map(pattern_of).collect(),
        };
        let judge = process::thirdshift(machine, "/", [ANSWER_COMMAND, &json::to_json(&reach)]).argv;
        Self { prompt: prompt.into(), judge, allowed: ALLOWED.into() }
    }
}

/// As the walls would answer. `dir` is where the agent works.
pub async fn answer(machine: &dyn Machine, dir: &str, reach: &str, prompt: &str) -> String {
    let (Ok(reach), Ok(prompt)) = (json::from_text::<Reach>(reach), json::from_text::<PermissionPrompt>(prompt)) else {
        return "Thirdshift could not read this permission prompt.".into();
    };
    let is_by_anothers_rule = prompt.rule_sources.iter().flatten().any(|source| source != OUR_RULES);
    let command = prompt.command.as_deref().unwrap_or_default();
    if is_by_anothers_rule || reach.for_a_person.iter().any(|pattern| may_match(pattern, command)) {
        return "A rule in Claude Code's settings wants a person to approve this, and nobody is here.".into();
    }
    let tool = prompt.tool.as_deref().unwrap_or_default();
    // It runs inside the walls.
    if tool == "Bash" {
        return ALLOWED.into();
    }
    let private = PrivateFolder(reach.private_folder);
    let Ok(Some(bounds)) = refusals::bounds(machine, &private).await else { return OUT_OF_REACH.into() };
    let place = sandbox::resolved(machine, &prompt.target(dir, &bounds.home)).await;
    let reads = READING_TOOLS.contains(&tool);
    let is_allowed = if reads {
        bounds.shows(&place) || is_own_long_output(machine, dir, &place)
    } else {
        WRITING_TOOLS.contains(&tool) && bounds.lets_file_tools_write(&place)
    };
    if is_allowed && !files::passes_a_dead_link(machine, &place).await {
        return ALLOWED.into();
    }
    if !reads || !is_worth_opening(&bounds, &place) || machine.stat(&place).await.is_err() {
        return OUT_OF_REACH.into();
    }
    let refusal = Refusal::of_hidden(&place, false, &bounds);
    refusals::tell_agent(machine, &private, &[refusal]).await.unwrap_or_else(|_| OUT_OF_REACH.into())
}

impl PermissionPrompt {
    /// The file or folder that the tool would touch. A glob can lead out of the folder that it is given.
    fn target(&self, dir: &str, home: &str) -> String {
        let file = locate(self.file.as_deref().unwrap_or_default(), home, dir);
        let glob = self.pattern.as_deref().filter(|_| self.tool.as_deref() == Some("Glob")).unwrap_or_default();
        locate(glob.split(['*', '?', '[', '{']).next().unwrap_or_default(), home, &file)
    }
}

fn is_worth_opening(bounds: &Bounds, place: &str) -> bool {
    bounds.hides(place) && paths::below(place, &bounds.home).is_none()
}

/// Claude Code keeps a long output in a folder that is named after `dir`, and has the agent read it there.
fn is_own_long_output(machine: &dyn Machine, dir: &str, place: &str) -> bool {
    const LONGEST_NAME: usize = 200;
    let name: String =
        dir.chars().take(LONGEST_NAME).map(|c| if c.is_ascii_alphanumeric() { c } else { '-' }).collect();
    place.starts_with(&format!("{}/projects/{name}", hosts::claude_dir(machine))) && place.contains("/tool-results/")
}

/// Whether any command of the line could be meant by a rule's pattern. In doubt it is.
fn may_match(pattern: &str, line: &str) -> bool {
    let start = pattern.trim_end_matches(":*").trim_end_matches(" *");
    let literal = |text: &str| text.split(' ').map(regex_lite::escape).collect::<Vec<_>>().join(r"\s+");
    let words = start.split('*').map(literal).collect::<Vec<_>>().join(".*");
    Regex::new(&format!(r"(?:^|[^\w-]){words}(?:$|[^\w-])")).map_or(true, |rule| rule.is_match(line))
}
