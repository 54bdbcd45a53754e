//! JIRA. We hold no login for it: the session's agent reads a ticket through the user's Atlassian MCP server, and the
//! record keeps what it read.

use crate::rules::config::key_pattern;
use crate::rules::config::{Tracker, TrackerKind};

const USUAL_KEY: &str = "[A-Z][A-Z0-9_]*-[0-9]+";

/// The key that `typed` is or links to, in capitals.
pub fn key_in(tracker: &Tracker, typed: &str) -> Option<String> {
    let is_jira = tracker.kind == Some(TrackerKind::Jira);
    let key = if typed.starts_with("http") {
        let (_, rest) = typed.split_once("/browse/").or(typed.split_once("selectedIssue="))?;
        rest.split(['/', '?', '#', '&']).next()?
    } else if is_jira {
        typed
    } else {
        return None;
    };
    let key = key.to_uppercase();
    let is_safe = !key.is_empty() && key.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
    let own_pattern = tracker.key_pattern.as_deref().filter(|_| is_jira);
    let pattern = key_pattern(own_pattern.unwrap_or(USUAL_KEY)).ok()?;
    (is_safe && pattern.is_match(&key)).then_some(key)
}

/// Whether a tool of an Atlassian server could change something. Its prefix differs by host and by install.
pub fn is_write_tool(name: &str) -> bool {
    let name = name.to_lowercase();
    let verbs =
        ["create", "edit", "update", "add", "delete", "remove", "transition", "assign", "link", "move", "upload"];
    let words = || name.split(['_', '-']);
    let reads =
        words().any(|word| ["get", "search", "fetch", "lookup", "list"].iter().any(|verb| word.starts_with(verb)));
    ["atlassian", "jira", "confluence"].iter().any(|product| name.contains(product))
        && words().any(|word| verbs.iter().any(|verb| word.starts_with(verb)))
        && !reads
}
