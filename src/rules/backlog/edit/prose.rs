//! Someone's Markdown as an entry's text, none of which is read as the backlog's own structure.

use crate::rules::backlog::gate_edits::{escape_paragraph, on_one_line};
use crate::rules::backlog::inline;

/// Each block that `is_paragraph` goes on one line. From the first that is more, the text is quoted, since a
/// quotation keeps its headings, lists and code.
pub(super) fn blocks(text: &str, is_paragraph: fn(&str) -> bool) -> Vec<String> {
    let without_controls = |line: &str| line.trim_end().replace(|c: char| c.is_control() && c != '\t', " ");
    let text = text.lines().map(without_controls).collect::<Vec<_>>().join("\n");
    let all: Vec<&str> = text.split("\n\n").collect();
    let leading = all.iter().take_while(|block| is_paragraph(block.trim_start_matches('\n'))).count();
    let (paragraphs, rest) = all.split_at(leading);

    let mut blocks: Vec<String> = paragraphs.iter().map(|block| escape_paragraph(block)).collect();
    blocks.push(quoted(&rest.join("\n\n")));
    blocks.retain(|block| !block.is_empty());
    blocks
}

/// Whether the line would go on a paragraph above it, and start no block or label of its own.
pub(super) fn is_running_text(line: &str) -> bool {
    !line.starts_with(char::is_whitespace) && escape_paragraph(line) == on_one_line(line)
}

pub(super) fn is_priority(line: &str) -> bool {
    inline::first_word(line).eq_ignore_ascii_case("priority")
}

fn quoted(text: &str) -> String {
    let lines = text.trim_matches('\n').lines().map(|line| format!("> {line}").trim_end().to_owned());
    lines.collect::<Vec<_>>().join("\n")
}
