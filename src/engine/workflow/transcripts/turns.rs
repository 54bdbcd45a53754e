//! What a line of a back end's output says that its agent did. No decision rests on it, so it reads leniently.

use crate::base::json;
use serde_json::Value;

pub struct Turn {
    pub label: String,
    pub text: String,
}

/// The back ends' events have types that none of the others uses.
pub fn in_line(line: &str) -> Vec<Turn> {
    let Ok(event) = json::from_text::<Value>(line) else { return Vec::new() };
    match text(&event["type"]) {
        "assistant" => listed(&event["message"]["content"]).iter().filter_map(of_claude_block).collect(),
        "user" => listed(&event["message"]["content"]).iter().filter_map(of_claude_result).collect(),
        "text" => vec![turn("Said", text(&event["part"]["text"]))],
        "tool_use" => of_opencode_tool(&event["part"]),
        "said" => vec![turn("Said", text(&event["text"]))],
        "used" => vec![tool_call(text(&event["tool"]), &event["input"]), turn("Output", text(&event["output"]))],
        _ => Vec::new(),
    }
}

fn of_claude_block(block: &Value) -> Option<Turn> {
    match text(&block["type"]) {
        "text" => Some(turn("Said", text(&block["text"]))),
        "tool_use" => Some(tool_call(text(&block["name"]), &block["input"])),
        _ => None,
    }
}

fn of_claude_result(block: &Value) -> Option<Turn> {
    let label = if block["is_error"] == true { "Error" } else { "Output" };
    (block["type"] == "tool_result").then(|| turn(label, &content(&block["content"])))
}

fn of_opencode_tool(part: &Value) -> Vec<Turn> {
    let state = &part["state"];
    vec![
        tool_call(text(&part["tool"]), &state["input"]),
        turn("Output", &content(&state["output"])),
        turn("Error", &content(&state["error"])),
    ]
}

/// Each argument is on a line of its own, with text as it was written.
fn tool_call(tool: &str, input: &Value) -> Turn {
    let arguments = input.as_object().into_iter().flatten();
    let lines: Vec<String> = arguments.map(|(name, value)| format!("{name}: {}", plain(value))).collect();
    turn(&format!("Used {tool}"), &lines.join("\n"))
}

/// A tool's result is text, or a list of blocks. An image is only named.
fn content(result: &Value) -> String {
    let Some(blocks) = result.as_array() else { return plain(result) };
    let block =
        |block: &Value| block["text"].as_str().map_or_else(|| format!("({})", text(&block["type"])), Into::into);
    blocks.iter().map(block).collect::<Vec<_>>().join("\n")
}

fn plain(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}

fn turn(label: &str, text: &str) -> Turn {
    Turn { label: label.into(), text: text.into() }
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn listed(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}
