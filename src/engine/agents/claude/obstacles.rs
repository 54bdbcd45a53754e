//! Settings under which Claude Code cannot play our agents.

use serde_json::Value;

use crate::engine::agents::back_end::Obstacle;
use crate::project::claude_files::{Scope, SettingsFile};

/// An agent can do its work without the shell, and not without these.
const FILE_TOOLS: [&str; 3] = ["Read", "Edit", "Write"];
const WITHOUT_WALLS: &str = "ask your administrator, or let another back end play the agents";

pub fn of_rules(files: &[SettingsFile]) -> Vec<Obstacle> {
    let mut obstacles = Vec::new();
    for file in files {
        // Nobody is there to answer a rule that asks.
        for rule in [file.rules("deny"), file.rules("ask")].concat() {
            let tool = ["(*)", "(**)"].iter().find_map(|all| rule.strip_suffix(all)).unwrap_or(&rule);
            if FILE_TOOLS.contains(&tool) || tool == "Bash" {
                obstacles.push(Obstacle {
                    cause: format!("the rule `{rule}` in {} takes that tool from agents", file.path),
                    remedy: "narrow the rule, or let another back end play the agents".into(),
                    is_fatal: tool != "Bash",
                });
            }
        }
    }
    obstacles
}

/// Managed settings beat ours, so these would put an agent's shell outside the walls, or keep it from starting.
pub fn to_walls(files: &[SettingsFile]) -> Option<Obstacle> {
    let is_set = |value: &Value| !value.is_null() && *value != false;
    for file in files.iter().filter(|file| file.scope == Scope::Managed) {
        let cause = if is_set(&file.content["env"]["CLAUDE_CODE_SHELL_PREFIX"]) {
            "sets CLAUDE_CODE_SHELL_PREFIX, by which an agent's commands would enter our sandbox"
        } else if is_set(&file.content["sandbox"]["enabled"]) {
            "turns on Claude Code's own sandbox, from which no command can enter ours"
        } else {
            continue;
        };
        return Some(Obstacle {
            cause: format!("{} {cause}", file.path),
            remedy: WITHOUT_WALLS.into(),
            is_fatal: true,
        });
    }
    None
}
