//! What a file calls itself.

use serde_json::Value;

use super::layout;
use crate::base::text::{clip, one_line};
use crate::base::yaml;

const LONGEST: usize = 100;
/// Headings that name a part of any document, and so no document.
const PARTS: [&str; 10] = [
    "description",
    "summary",
    "overview",
    "context",
    "background",
    "goal",
    "problem",
    "why",
    "notes",
    "acceptance criteria",
];

/// The title in its front matter or its JSON, else its first heading, else a first line that stands alone.
pub fn of_file(text: &str) -> Option<String> {
    let text = layout::plain_lines(text);
    let (front_matter, body) = layout::split_front_matter(&text);
    if let Ok(json) = serde_json::from_str::<Value>(body) {
        return field(&json, &["title", "name", "description", "project"]);
    }
    let is_a_part = |heading: &String| PARTS.contains(&heading.to_lowercase().trim_end_matches(':'));
    let declared = yaml::parse("", front_matter).ok().and_then(|fields| field(&fields, &["title"]));
    declared.or_else(|| layout::first_heading(body).filter(|heading| !is_a_part(heading))).or_else(|| first_line(body))
}

fn field(fields: &Value, keys: &[&str]) -> Option<String> {
    let mut values = keys.iter().map(|key| one_line(yaml::text(&fields[key])));
    values.find(|words| !words.is_empty()).map(|words| clip(&words, LONGEST))
}

/// As in plain text, AsciiDoc and Org.
fn first_line(text: &str) -> Option<String> {
    let mut lines = text.lines().map(str::trim).skip_while(|line| line.is_empty());
    let line = lines.next()?;
    let title = ["= ", "#+TITLE:", "#+title:", "Title:"].iter().find_map(|mark| line.strip_prefix(mark));
    let stands_alone = lines.next().is_none_or(str::is_empty) && line.starts_with(char::is_alphanumeric);
    let title = title.or(stands_alone.then_some(line))?;
    (title.chars().count() <= LONGEST).then(|| one_line(title.trim_end_matches('.')))
}
