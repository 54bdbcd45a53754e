//! Claude Code with its shell inside our walls. Its file tools run outside, and get rules to match.

use std::collections::BTreeMap;

use serde::Serialize;
use tsify::Tsify;

use crate::base::{json, paths};
use crate::engine::agents::Call;
use crate::engine::sandbox::{self, AgentShell};
use crate::rules::sandbox::usual_credentials;
use crate::system::machine::{Command, Facts, Machine};

/// Claude Code keeps long outputs in its own folder and reads them back, so only these parts of that are denied.
const OWN_SECRETS: [&str; 2] = [".credentials.json", "settings.json"];

const NOBODY_ANSWERS: &str = "--permission-prompts=none";
const WE_ANSWER: [&str; 2] = ["--input-format=stream-json", "--permission-prompt-tool=stdio"];

/// What `js/sandbox/approver.ts` reads.
#[derive(Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct ApproverOrders {
    prompt: String,
    /// Allowed whatever they are given, since they run inside the walls.
    tools: Vec<String>,
    /// Allowed for a file that is in one of `folders` and in none of `closed`.
    file_tools: Vec<String>,
    folders: Vec<String>,
    closed: Vec<String>,
    /// What the agent is told of anything else.
    refusal: String,
}

/// `claude` with its shell inside the walls, and with its permission prompts answered as the walls would.
/// Deny rules, an administrator's too, refuse before any prompt.
pub fn enclose(mut claude: Command, call: &Call, shell: &AgentShell, facts: &Facts) -> Command {
    let bounds = shell.bounds();
    let orders = ApproverOrders {
        prompt: claude.stdin.clone(),
        tools: vec!["Bash".into()],
        file_tools: ["Read", "Edit", "Write"].map(String::from).into(),
        folders: bounds.writable.clone(),
        closed: bounds.read_only.iter().map(String::as_str).chain(bounds.wholly_hidden()).map(Into::into).collect(),
        refusal: "The sandbox keeps file tools to your working folder, $TMPDIR and package caches.".into(),
    };
    claude.argv.retain(|argument| argument != NOBODY_ANSWERS);
    claude.argv.extend(WE_ANSWER.map(String::from));
    claude.argv.splice(..0, [facts.node.clone(), paths::join(&facts.package_root, "lib/sandbox/approver.cjs")]);
    let claude = variables(call, shell).into_iter().fold(claude, |command, (name, value)| command.env(name, value));
    claude.stdin(json::to_json(&orders))
}

/// Each command goes through the program that the first of these names.
pub fn variables(call: &Call, shell: &AgentShell) -> BTreeMap<&'static str, String> {
    let milliseconds = call.time.as_millis().to_string();
    BTreeMap::from([
        ("CLAUDE_CODE_SHELL_PREFIX", shell.wrapper.clone()),
        ("CLAUDE_CODE_SHELL", "/bin/bash".into()),
        // A command notes there which folder it ended in.
        ("CLAUDE_CODE_TMPDIR", shell.temporary_folder()),
        ("BASH_MAX_TIMEOUT_MS", milliseconds),
    ])
}

/// Outside its working folders a tool would ask, and so is refused. These rules also beat the user's allow rules.
/// `readable` is a folder that it must be able to read.
pub fn deny_rules(shell: &AgentShell, own_folder: &str, readable: &str) -> Vec<String> {
    let bounds = shell.bounds();
    let holds_no_worktree = |top: &&String| !shell.worktrees.iter().any(|dir| paths::below(top, dir).is_some());
    let mut hidden: Vec<String> = bounds.wholly_hidden().into_iter().map(String::from).collect();
    hidden.extend(bounds.checkouts.iter().filter(holds_no_worktree).filter(|top| bounds.hides(top)).cloned());
    hidden.retain(|path| path != own_folder && paths::below(path, readable).is_none());
    // A file tool would see these as they really are.
    hidden.extend(bounds.masked.iter().cloned());
    hidden.extend(OWN_SECRETS.map(|name| paths::join(own_folder, name)));

    let mut rules = Vec::new();
    for path in &hidden {
        rules.extend([rule("Read", path), rule("Edit", path)]);
    }
    rules.extend(bounds.read_only.iter().chain([&bounds.git_dir]).map(|path| rule("Edit", path)));
    rules
}

/// What an agent without walls may not read, whatever the user allows. `readable` are the folders that it needs.
pub fn credentials(machine: &dyn Machine, own_folder: &str, readable: &[&str]) -> Vec<String> {
    let mut hidden = usual_credentials(&machine.facts().home, &sandbox::variables(machine));
    hidden.retain(|path| path != own_folder && readable.iter().all(|dir| paths::below(path, dir).is_none()));
    hidden.extend(OWN_SECRETS.map(|name| paths::join(own_folder, name)));
    hidden
}

/// Two slashes begin an absolute path. As in `.gitignore`, a folder's name covers what is in it.
fn rule(tool: &str, path: &str) -> String {
    format!("{tool}(/{path})")
}
