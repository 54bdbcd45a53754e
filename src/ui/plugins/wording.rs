//! Messages are written for a terminal. This is how they read inside a host.

use super::commands::SLASH_PREFIX;
use crate::rules::decisions::digest;

/// What stands before a command that a message tells the person to type. Anywhere else, as in a project's own check,
/// `thirdshift lint` is a shell's line.
const LEADS: &[&str] =
    &["`", "To go on: ", " it: ", " one: ", " back: ", " them all: ", "browser: ", "Answer: ", "its proof: "];
const LEADS_IN_HELP: &[&str] = &["`", "Usage: ", "       "];

/// One piece of output, with `thirdshift ready` turned into `/thirdshift:ready`, and without the line for scripts.
pub fn for_session(text: &str) -> String {
    if must_be_exact(text) {
        return text.to_owned();
    }
    let is_help = text.contains("Usage: thirdshift ");
    let lines = text.split_inclusive('\n').filter(|line| !is_slug(line));
    lines.map(|line| with_slashes(line, if is_help { LEADS_IN_HELP } else { LEADS })).collect()
}

/// Claude Code draws a command's output as Markdown, which would drop a `*` or `_` from a title or a command line.
pub fn as_code_block(text: &str) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or_default();
    let fence = "`".repeat(longest.max(2) + 1);
    // The host puts the plugin's name before the text, and a fence must start its line.
    format!("\n{fence}text\n{text}\n{fence}")
}

/// JSON, a diff or a digest.
fn must_be_exact(text: &str) -> bool {
    text.starts_with("{\n") || text.starts_with("--- ") || digest::is_in(text)
}

fn is_slug(line: &str) -> bool {
    line.strip_prefix("terminal: ").is_some_and(|slug| slug.trim_end().chars().all(|c| c == '-' || c.is_lowercase()))
}

fn with_slashes(line: &str, leads: &[&str]) -> String {
    let mut pieces = line.split("thirdshift ");
    let mut shown = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let is_command = piece.starts_with(char::is_lowercase) && leads.iter().any(|lead| shown.ends_with(lead));
        shown += &if is_command { format!("/{SLASH_PREFIX}{piece}") } else { format!("thirdshift {piece}") };
    }
    shown
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn advice_names_slash_commands_and_a_shells_lines_stay() {
        let advice = "Run `thirdshift init`.\nTo go on: thirdshift run --resume 1\nterminal: stopped\n";
        assert_eq!(for_session(advice), "Run `/thirdshift:init`.\nTo go on: /thirdshift:run --resume 1\n");
        let actions = "  Merge it: thirdshift merge a\n  Send one back: thirdshift rework a\n";
        assert_eq!(for_session(actions), actions.replace("thirdshift ", "/thirdshift:"));
        for exact in [
            "  lint      thirdshift lint\n            thirdshift ready\n",
            "Sums (feature)\n  Will run   test: echo `thirdshift ready`\n",
            "{\n  \"remedy\": \"Run `thirdshift lint`.\"\n}\n",
        ] {
            assert_eq!(for_session(exact), exact);
        }
    }

    #[test]
    fn no_text_can_close_its_code_block() {
        assert_eq!(as_code_block("a\n```\nb"), "\n````text\na\n```\nb\n````");
    }
}
