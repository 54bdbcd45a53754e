//! What our plugin decides inside an agent's own opencode. `js/opencode-agent.ts` passes its hooks here.

use rustc_hash::FxHashMap;
use serde_json::json;

use super::events::LONG_WAIT;

/// The only tools of version 2 that an agent may be offered. Its permissions narrow them further.
const TOOLS: [&str; 7] = ["read", "grep", "glob", "edit", "write", "patch", "shell"];
/// How opencode starts the worktree's own AGENTS.md, which it adds after a read.
const ADDED_INSTRUCTIONS: &str = "Instructions from: ";

#[derive(Default)]
pub struct Overseer {
    max_usd: f64,
    /// By message on version 1, where a compaction takes the older ones out of sight. Version 2 has one for the session.
    costs: FxHashMap<String, f64>,
    usd_before_compaction: Option<f64>,
    compactions_usd: f64,
}

impl Overseer {
    pub fn new(max_usd: f64) -> Self {
        Self { max_usd, ..Self::default() }
    }

    pub fn note_cost(&mut self, id: String, usd: f64) {
        self.costs.insert(id, usd);
    }

    /// If there is to be no further request, the line of [`super::events::Event::HeldAtLimit`].
    pub fn hold(&self) -> Option<String> {
        let usd = self.usd();
        (usd >= self.max_usd).then(|| json!({ "type": "held_at_limit", "usd": usd - self.compactions_usd }).to_string())
    }

    pub fn compaction_begins(&mut self) {
        self.usd_before_compaction = self.usd_before_compaction.or(Some(self.usd()));
    }

    /// What all compactions have cost, if one has just ended. Version 2 does not print that.
    pub fn end_compaction(&mut self) -> Option<f64> {
        let before = self.usd_before_compaction.take()?;
        self.compactions_usd += self.usd() - before;
        Some(self.compactions_usd)
    }

    fn usd(&self) -> f64 {
        self.costs.values().sum()
    }
}

/// Whether a wait is a quota's, and so not opencode's to sit out.
pub fn is_long_wait(milliseconds: f64) -> bool {
    milliseconds > LONG_WAIT.as_millis() as f64
}

/// Some tools are offered whatever the rules deny, and one that removes worktrees comes with leave to edit.
pub fn may_offer(tool: &str) -> bool {
    TOOLS.contains(&tool)
}

/// Version 2 adds them as a message.
pub fn is_added_instructions(role: &str, text: &str) -> bool {
    role == "user" && text.starts_with(ADDED_INSTRUCTIONS)
}

/// Version 1 adds them to the output of a read. A file's lines are numbered, so none of them can pass for that.
pub fn without_added_instructions<'a>(tool: &str, output: &'a str) -> &'a str {
    match output.split_once(&format!("\n<system-reminder>\n{ADDED_INSTRUCTIONS}")) {
        Some((own, _)) if tool == "read" => own,
        _ => output,
    }
}
