//! What a host refused the agents, as decisions that say how to allow it.

use serde_json::Value;

use super::summary::{FollowUp, Route, RunSummary};
use crate::base::hosts::BackEndName;
use crate::base::text::first_few;
use crate::engine::agents::ToolUse;
use crate::engine::workflow::journal::CallRecord;

const SOURCE: &str = "denied";

impl RunSummary {
    /// One decision for each tool or program, which names every use of it that was denied. `host` ran the agents.
    pub(super) fn defer_denials(&mut self, calls: &[CallRecord], host: Option<BackEndName>) {
        let mut groups: Vec<Vec<&ToolUse>> = Vec::new();
        for denied in calls.iter().flat_map(|call| &call.tools).filter(|used| used.denied) {
            let is_alike = |other: &ToolUse| other.tool == denied.tool && program(other) == program(denied);
            match groups.iter_mut().find(|group| is_alike(group[0])) {
                // No rule can allow these.
                _ if matches!(program(denied), Some("git" | "gh")) => {}
                Some(group) if group.contains(&denied) => {}
                Some(group) => group.push(denied),
                None => groups.push(vec![denied]),
            }
        }
        // A resumed run may have added to a group.
        self.follow_ups.retain(|known| known.source != SOURCE || known.decided.is_some());
        for group in groups {
            let targets = first_few(group.iter().map(|denied| format!("`{}`", denied.target))).join(", ");
            let text = format!("An agent was denied {} {targets}. {}", group[0].tool, advice(&group, host));
            self.defer(FollowUp::new(SOURCE, &text, "It went on without.", Route::Skip));
        }
    }
}

/// `None` for a tool that is no shell.
fn program(used: &ToolUse) -> Option<&str> {
    let is_shell = used.tool.eq_ignore_ascii_case("bash") || used.tool == "shell";
    used.target.split(' ').next().filter(|_| is_shell)
}

fn advice(group: &[&ToolUse], host: Option<BackEndName>) -> String {
    let settings = match host {
        Some(BackEndName::Claude) => &CLAUDE_SETTINGS,
        Some(BackEndName::Opencode) => &OPENCODE_SETTINGS,
        Some(BackEndName::Codex) => return "Agents may not leave their worktree or the sandbox.".into(),
        None => return "Your agent command decides that.".into(),
    };
    let HostSettings { file, key, list, rule_allowing } = settings;
    if program(group[0]).is_none() {
        return format!("If no rule under {key} in {file} or the project's settings denies it, agents never may.");
    }
    let rules = first_few(group.iter().map(|denied| format!("`{}`", rule_allowing(&denied.target)))).join(", ");
    format!("To allow that, add {rules} to {key}.{list} in {file}, and take out any rule that denies it.")
}

/// Where and how a host's user allows a command.
struct HostSettings {
    file: &'static str,
    key: &'static str,
    list: &'static str,
    rule_allowing: fn(&str) -> String,
}

const CLAUDE_SETTINGS: HostSettings = HostSettings {
    file: "~/.claude/settings.json",
    key: "permissions",
    list: "allow",
    rule_allowing: |command| Value::from(format!("Bash({command})")).to_string(),
};

const OPENCODE_SETTINGS: HostSettings = HostSettings {
    file: "~/.config/opencode/opencode.json",
    key: "permission",
    list: "bash",
    rule_allowing: |command| format!("{}: \"allow\"", Value::from(command)),
};

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_advice_names_the_hosts_file_and_a_rule_for_each_command() {
        let denied = |target: &str| ToolUse { tool: "Bash".into(), target: target.into(), denied: true };
        let group = [&denied("make deploy"), &denied("make clean")];
        let for_claude =
            r#"add `"Bash(make deploy)"`, `"Bash(make clean)"` to permissions.allow in ~/.claude/settings.json"#;
        assert!(advice(&group, Some(BackEndName::Claude)).contains(for_claude));
        let for_opencode = r#"`"make clean": "allow"` to permission.bash in ~/.config/opencode/opencode.json"#;
        assert!(advice(&group, Some(BackEndName::Opencode)).contains(for_opencode));
    }
}
