//! An administrator may allow our mod and none of its tools. The agent then writes a brief's result into its reply.

use std::cell::Cell;

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};
use serde_json::Value;

use crate::base::json;
use crate::ui::plugins::commands::{TOOLS, Tool};

/// The tools that a brief ends with. For the others, an agent has the command line.
const ASKED_FOR_BY_BRIEFS: [&str; 3] = ["record", "lore", "tonight"];
/// How often one brief's result is sent back to be mended. Each time costs a turn.
const MOST_CORRECTIONS: u8 = 3;

/// The call that the latest brief asked for, until it has been made.
#[derive(Default)]
pub struct WrittenCalls {
    awaited: Cell<Option<&'static str>>,
    corrections: Cell<u8>,
}

pub struct WrittenCall {
    pub tool: &'static str,
    /// The error says why it is no JSON.
    pub input: Result<Value, String>,
}

impl WrittenCalls {
    /// What to add to `brief`, if it ends with a tool that is not among the `offered`.
    pub fn instruction_for(&self, brief: &str, offered: &[String]) -> Option<String> {
        let is_asked_for =
            |tool: &&Tool| ASKED_FOR_BY_BRIEFS.contains(&tool.name) && brief.contains(&format!("`{}` tool", tool.name));
        let is_withheld = |tool: &&Tool| !offered.contains(&format!("mcp__thirdshift__{}", tool.name));
        // A brief may quote the person's own text, which comes after ours.
        let position = |tool: &&Tool| brief.find(&format!("`{}` tool", tool.name));
        let tool = TOOLS.iter().filter(is_asked_for).min_by_key(position).filter(is_withheld);
        self.awaited.set(tool.map(|tool| tool.name));
        self.corrections.set(0);
        let tool = tool?;
        let instruction = include_str!("written-call.md").replace("{tool}", tool.name);
        Some(instruction.replace("{language}", &language_of(tool.name)).replace("{schema}", &tool.schema().to_string()))
    }

    /// The awaited call, if the agent's answer holds it. It is then awaited no longer.
    pub fn take_from(&self, answer: &str) -> Option<WrittenCall> {
        let tool = self.awaited.get()?;
        let written = last_code_block(answer, &language_of(tool))?;
        self.awaited.take();
        let input = json::from_text(&written).map_err(|error| format!("That block is no JSON: {error}."));
        Some(WrittenCall { tool, input })
    }

    /// Awaits a refused call again. False once the agent has had its tries.
    pub fn may_retry(&self, tool: &'static str) -> bool {
        self.awaited.set(Some(tool));
        self.corrections.update(|count| count.saturating_add(1));
        self.corrections.get() <= MOST_CORRECTIONS
    }
}

fn language_of(tool: &str) -> String {
    format!("thirdshift-{tool}")
}

fn last_code_block(markdown: &str, language: &str) -> Option<String> {
    let mut last: Option<String> = None;
    let mut is_inside = false;
    for event in Parser::new(markdown) {
        match event {
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info))) if info.trim() == language => {
                last = Some(String::new());
                is_inside = true;
            }
            Event::Text(text) if is_inside => last.as_mut()?.push_str(&text),
            _ => is_inside = false,
        }
    }
    last
}
