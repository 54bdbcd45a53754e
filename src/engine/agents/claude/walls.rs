//! Claude Code with its shell inside our walls. Its file tools run outside, and get rules to match.

use std::collections::BTreeMap;

use super::approver::ApproverOrders;
use crate::base::{json, paths};
use crate::engine::agents::Call;
use crate::engine::sandbox::{self, AgentShell};
use crate::rules::sandbox::usual_credentials;
use crate::system::machine::{Command, Facts, Machine};

/// Claude Code keeps long outputs in its own folder and reads them back, so only these parts of that are denied.
const OWN_SECRETS: [&str; 2] = [".credentials.json", "settings.json"];

const NOBODY_ANSWERS: &str = "--permission-prompts=none";
const WE_ANSWER: [&str; 2] = ["--input-format=stream-json", "--permission-prompt-tool=stdio"];

/// `claude` with its shell inside the walls, and with its permission prompts answered as the walls would.
/// Deny rules, an administrator's too, refuse before any prompt.
pub fn enclose(
    mut claude: Command,
    call: &Call,
    shell: &AgentShell,
    orders: &ApproverOrders,
    facts: &Facts,
) -> Command {
    claude.argv.retain(|argument| argument != NOBODY_ANSWERS);
    claude.argv.extend(WE_ANSWER.map(String::from));
    claude.argv.splice(..0, [facts.node.clone(), paths::join(&facts.package_root, "lib/sandbox/approver.cjs")]);
    let claude = variables(call, shell).into_iter().fold(claude, |command, (name, value)| command.env(name, value));
    claude.stdin(json::to_json(orders))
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
    let mut hidden = sparing(hidden, own_folder, &[readable]);
    // A file tool would see these as they really are.
    hidden.extend(bounds.masked.iter().cloned());

    let mut rules = Vec::new();
    for path in &hidden {
        rules.extend([rule("Read", path), rule("Edit", path)]);
    }
    let unchangeable = bounds.read_only.iter().chain(&bounds.under_a_layer).chain([&bounds.git_dir]);
    rules.extend(unchangeable.map(|path| rule("Edit", path)));
    rules
}

/// What an agent without walls may not read, whatever the user allows. `readable` are the folders that it needs.
pub fn credentials(machine: &dyn Machine, own_folder: &str, readable: &[&str]) -> Vec<String> {
    sparing(usual_credentials(&machine.facts().home, &sandbox::variables(machine)), own_folder, readable)
}

/// All in the home folder but the `needed` folders. A deny rule has no exceptions, so each of their neighbours is named.
pub async fn rest_of_home(machine: &dyn Machine, needed: &[&str]) -> Vec<String> {
    let mut needed: Vec<String> = needed.iter().map(|dir| dir.to_string()).collect();
    for dir in needed.clone() {
        needed.push(sandbox::resolved(machine, &dir).await);
    }
    let mut rest = Vec::new();
    let mut unlisted = vec![machine.facts().home.clone()];
    while let Some(folder) = unlisted.pop() {
        if needed.iter().any(|dir| paths::below(dir, &folder).is_some()) {
            continue;
        }
        for entry in machine.list(&folder).await.unwrap_or_default() {
            let path = paths::join(&folder, &entry.name);
            let leads_to_needed = needed.iter().any(|dir| paths::below(&path, dir).is_some());
            if leads_to_needed { unlisted.push(path) } else { rest.push(path) }
        }
    }
    rest
}

/// `hidden` without what holds a `readable` folder, and of Claude Code's own folder with only the secrets.
fn sparing(mut hidden: Vec<String>, own_folder: &str, readable: &[&str]) -> Vec<String> {
    hidden.retain(|path| [own_folder].iter().chain(readable).all(|dir| paths::below(path, dir).is_none()));
    hidden.extend(OWN_SECRETS.map(|name| paths::join(own_folder, name)));
    hidden
}

/// Two slashes begin an absolute path. As in `.gitignore`, a folder's name covers what is in it.
fn rule(tool: &str, path: &str) -> String {
    format!("{tool}(/{path})")
}
