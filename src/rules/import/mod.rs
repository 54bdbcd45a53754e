//! Other tools' backlogs, read into one shape. Nothing here does I/O.

pub mod backlog_md;
pub mod beads;
pub mod checklist;
pub mod namesakes;
pub mod ralph;
mod spec_kit;

use serde::{Deserialize, Serialize};

use super::priority::Priority;
use crate::base::text::first_few;

/// What one source holds.
#[derive(Default)]
pub struct Reading {
    pub tasks: Vec<Task>,
    /// What could not be carried, and what was carried in another form. Each is a sentence.
    pub notes: Vec<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Task {
    /// `source#id`, by which a later import knows it.
    pub origin: String,
    /// Plain text.
    pub title: String,
    /// Markdown.
    pub text: String,
    pub criteria: Vec<String>,
    /// The origins of the tasks that it waits for.
    pub blockers: Vec<String>,
    /// What else it waits for.
    pub externals: Vec<String>,
    pub priority: Priority,
    pub is_bug: bool,
    pub is_draft: bool,
    pub is_done: bool,
}

impl Reading {
    /// Says `what` of these, if there are any.
    pub fn note(&mut self, what: &str, mut names: Vec<String>) {
        let mut seen = rustc_hash::FxHashSet::default();
        names.retain(|name| seen.insert(name.clone()));
        if !names.is_empty() {
            self.notes.push(format!("{what}: {}.", first_few(names.into_iter()).join(", ")));
        }
    }
}

impl Task {
    /// Its name in its source.
    pub fn id(&self) -> &str {
        id_in(&self.origin)
    }

    /// Adds a part to its text, under a label if it has one.
    fn add_text(&mut self, label: &str, part: &str) {
        if part.trim().is_empty() {
            return;
        }
        let label = if label.is_empty() { String::new() } else { format!("{label}:\n") };
        self.text = format!("{}\n\n{label}{}", self.text, part.trim_matches('\n').trim_end()).trim_matches('\n').into();
    }
}

pub fn id_in(origin: &str) -> &str {
    origin.split_once('#').map_or(origin, |(_, id)| id)
}

/// It is written as inline code, on one line.
fn origin(source: &str, id: &str) -> String {
    crate::base::text::one_line(&format!("{source}#{id}").replace('`', "'"))
}

/// A list item's text. `None` if the line is no list item.
pub fn after_marker(line: &str) -> Option<&str> {
    let line = line.trim_start();
    let unnumbered = line.trim_start_matches(|c: char| c.is_ascii_digit());
    let rest = match unnumbered.len() < line.len() {
        true => unnumbered.strip_prefix(['.', ')'])?,
        false => line.strip_prefix(['-', '*', '+', '•'])?,
    };
    (rest.starts_with(char::is_whitespace) || checkbox(rest).is_some()).then(|| rest.trim())
}

/// Whether the box that `text` starts with is ticked or cancelled, and what follows it.
fn checkbox(text: &str) -> Option<(bool, &str)> {
    let (mark, rest) = text.strip_prefix('[')?.split_once(']')?;
    let is_ticked = match mark.trim() {
        "" | "/" | "~" => false,
        "x" | "X" | "-" | "✓" | "✔" => true,
        _ => return None,
    };
    (!rest.starts_with(['(', ':'])).then(|| (is_ticked, rest.trim()))
}

/// The items of a list with their wrapped lines. Without a list, each line is one.
fn list_items(text: &str) -> Vec<String> {
    let mut items: Vec<String> = Vec::new();
    let mut is_in_item = false;
    for line in text.lines().map(str::trim) {
        match (after_marker(line), items.last_mut()) {
            _ if line.is_empty() => is_in_item = false,
            (Some(item), _) => {
                items.push(checkbox(item).map_or(item, |(_, words)| words).into());
                is_in_item = true;
            }
            (None, Some(last)) if is_in_item => last.extend([" ", line]),
            (None, _) => items.push(line.into()),
        }
    }
    items
}
