//! JIRA. We hold no login for it: the session's agent reads a ticket through the user's Atlassian MCP server, and the
//! record keeps what it read.

use crate::rules::config::key_pattern;
use crate::rules::config::{Tracker, TrackerKind};

const USUAL_KEY: &str = "[A-Z][A-Z0-9_]*-[0-9]+";
const SIGNS_OF_ATLASSIAN: [&str; 6] = ["atlassian", "jira", "confluence", "rovo", "executewrite", "executedestructive"];
/// The first of these verbs in a tool's name says what it does, as in `getTransitions` and `addToList`.
const READING: [&str; 9] = ["get", "search", "fetch", "lookup", "list", "read", "discover", "download", "info"];
const WRITING: [&str; 14] = [
    "create",
    "edit",
    "update",
    "add",
    "delete",
    "remove",
    "transition",
    "assign",
    "link",
    "move",
    "upload",
    "write",
    "set",
    "mark",
];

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

/// Whether a tool of an Atlassian server could change something: any whose name does not say that it reads.
/// Its prefix differs by host and by install.
pub fn is_write_tool(name: &str) -> bool {
    let is_atlassians = SIGNS_OF_ATLASSIAN.iter().any(|sign| name.to_lowercase().contains(sign));
    let words = words_of(name.rsplit("__").next().unwrap_or(name));
    let is_verb = |word: &&String| READING.contains(&word.as_str()) || WRITING.contains(&word.as_str());
    let reads = words.iter().find(is_verb).is_some_and(|verb| READING.contains(&verb.as_str()));
    is_atlassians && !reads
}

/// Of a name in any style, in lower case.
fn words_of(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    for letter in name.chars() {
        if letter.is_uppercase() {
            spaced.push('_');
        }
        spaced.extend(letter.to_lowercase());
    }
    spaced.split(['_', '-', '.']).map(String::from).collect()
}
