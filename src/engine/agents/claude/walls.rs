//! Claude Code with its shell inside our walls. Its file tools run outside, and get rules to match.

use std::collections::BTreeMap;

use crate::base::paths;
use crate::engine::agents::Call;
use crate::engine::sandbox::AgentShell;

/// Claude Code keeps long outputs in its own folder and reads them back, so only these parts of that are denied.
const OWN_SECRETS: [&str; 2] = [".credentials.json", "settings.json"];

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
    hidden.extend(OWN_SECRETS.map(|name| paths::join(own_folder, name)));

    let mut rules = Vec::new();
    for path in &hidden {
        rules.extend([rule("Read", path), rule("Edit", path)]);
    }
    rules.extend(bounds.read_only.iter().chain([&bounds.git_dir]).map(|path| rule("Edit", path)));
    rules
}

/// Two slashes begin an absolute path. As in `.gitignore`, a folder's name covers what is in it.
fn rule(tool: &str, path: &str) -> String {
    format!("{tool}(/{path})")
}
