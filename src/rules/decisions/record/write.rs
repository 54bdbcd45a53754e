//! Writing a record. Whatever a cell holds stays in its cell.

use super::parse::{GUARD, Part, TITLE_LEAD};
use super::{DEFAULT_AND_FLAG, PAUSE, Record};
use crate::base::text::one_line;

impl Record {
    pub fn to_markdown(&self) -> String {
        let mut text = self.without_item_text();
        if !self.item_text.is_empty() {
            let fence = backticks(&self.item_text, 3);
            text += &section(Part::ItemText, &format!("{fence}text\n{}\n{fence}", self.item_text));
        }
        text
    }

    /// For a prompt or a comparison that has the item's text already.
    pub fn without_item_text(&self) -> String {
        let decisions = self
            .decisions
            .iter()
            .map(|row| vec![&*row.id, &row.decision, &row.resolution, row.provenance.name(), row.provenance.kind()]);
        let regions = (self.open_regions.iter())
            .map(|row| vec![&*row.id, &row.region, if row.pauses { PAUSE } else { DEFAULT_AND_FLAG }]);
        let surfaces = self.surfaces.iter().map(|row| vec![&*row.id, &row.surface, &row.disposition]);
        let frames = self.frames.iter().map(|row| vec![&*row.id, &row.route, &row.state, &row.frame, &row.must_show]);
        let frames = match &self.no_design {
            _ if !self.frames.is_empty() => table("RS | route | state | frame | must-show", frames.collect()),
            Some(reason) => format!("Design: none — {}", one_line(reason)),
            None => String::new(),
        };
        let or_none = |body: String| if body.is_empty() { "None.".to_owned() } else { body };
        let sections = [
            (Part::Goal, prose(&self.goal)),
            (Part::Exclusions, or_none(list(self.exclusions.iter().map(|line| prose(line))))),
            (Part::Rigor, self.rigor.map(|rigor| rigor.name().to_owned()).unwrap_or_default()),
            (Part::Ledger, or_none(table("ID | Decision | Resolution | Provenance | Kind", decisions.collect()))),
            (Part::Regions, or_none(table("ID | Region | Disposition", regions.collect()))),
            (Part::Surfaces, or_none(table("ID | Surface | Disposition", surfaces.collect()))),
            (Part::Checks, or_none(list(self.checks.iter().map(|line| code(line))))),
            (Part::Frames, frames),
            (Part::Notes, self.notes.clone()),
        ];
        let filled = sections.iter().filter(|(_, body)| !body.is_empty()).map(|(part, body)| section(*part, body));
        format!("# {TITLE_LEAD}{}\n{}", one_line(&self.title), filled.collect::<String>())
    }
}

fn section(part: Part, body: &str) -> String {
    format!("\n## {}\n\n{body}\n", part.title())
}

fn table(head: &str, rows: Vec<Vec<&str>>) -> String {
    let Some(first) = rows.first() else { return String::new() };
    let mut text = format!("| {head} |\n|{}", " --- |".repeat(first.len()));
    for row in &rows {
        text += "\n|";
        text.extend(row.iter().map(|cell| format!(" {} |", one_line(cell).replace('|', "\\|"))));
    }
    text
}

fn list(lines: impl Iterator<Item = String>) -> String {
    lines.map(|line| format!("- {line}")).collect::<Vec<_>>().join("\n")
}

/// One line that opens no block of its own, such as a heading or a fence.
fn prose(text: &str) -> String {
    let line = one_line(text);
    let is_code = line.starts_with('`') && !line.starts_with("```");
    let is_number = line.trim_start_matches(|c: char| c.is_ascii_digit()).starts_with(['.', ')']);
    let has_mark = line.starts_with(|c: char| c.is_ascii_punctuation()) && !is_code || is_number;
    if has_mark { format!("{GUARD}{line}") } else { line }
}

fn code(line: &str) -> String {
    let marks = backticks(line, 1);
    let pad = if line.contains('`') { " " } else { "" };
    format!("{marks}{pad}{line}{pad}{marks}")
}

/// A run of backticks that is longer than any in `text`.
fn backticks(text: &str, least: usize) -> String {
    "`".repeat(text.split(|c| c != '`').map(|run| run.len() + 1).max().unwrap_or(0).max(least))
}
