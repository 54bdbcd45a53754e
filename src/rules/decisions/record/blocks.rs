//! What Markdown makes of a record's lines: its headings, its fences, and the comments that no reader sees.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Tag};

use super::parse::Part;
use crate::rules::decisions::layout;

/// Lines are counted from 0.
#[derive(Default)]
pub(super) struct Blocks {
    pub headings: Vec<Heading>,
    pub fences: Vec<Range<usize>>,
    /// The text, line for line, without the comments that start a line or span several.
    pub visible: String,
    /// Where a comment starts that hides all the rest.
    pub open_comment: Option<usize>,
}

pub(super) struct Heading {
    pub title: String,
    pub level: usize,
    pub lines: Range<usize>,
}

impl Blocks {
    pub fn of(text: &str) -> Self {
        let ends: Vec<usize> = memchr::memchr_iter(b'\n', text.as_bytes()).collect();
        let line_at = |offset: usize| ends.partition_point(|end| *end < offset);
        let mut blocks = Self::default();
        let mut copied = 0;
        for (event, span) in layout::parser(text).into_offset_iter() {
            let source = &text[span.clone()];
            let first = line_at(span.start);
            let lines = first..line_at(span.end.saturating_sub(1)) + 1;
            match event {
                Event::Start(Tag::Heading { level, .. }) => {
                    let title = layout::first_heading(source).unwrap_or_default();
                    blocks.headings.push(Heading { title, level: level as usize, lines });
                }
                // second-shift takes a line in bold for a heading too.
                Event::Start(Tag::Paragraph) if source.starts_with("**") => {
                    let title = source.lines().next().unwrap_or_default();
                    if Part::titled(title).is_some_and(Part::has_rows) {
                        blocks.headings.push(Heading { title: title.into(), level: 2, lines: first..first + 1 });
                    }
                }
                Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(_))) => blocks.fences.push(lines),
                Event::InlineHtml(_) if lines.len() == 1 => {}
                Event::Start(Tag::HtmlBlock) | Event::InlineHtml(_)
                    if source.trim_start().starts_with("<!--") && span.start >= copied =>
                {
                    let Some(length) = text[span.start..].find("-->") else {
                        blocks.open_comment.get_or_insert(first);
                        break;
                    };
                    blocks.visible.push_str(&text[copied..span.start]);
                    copied = span.start + length + "-->".len();
                    blocks.visible.extend(text[span.start..copied].matches('\n'));
                }
                _ => {}
            }
        }
        blocks.visible.push_str(&text[copied..]);
        blocks
    }
}

/// Without a comment at its end.
pub(super) fn without_remark(line: &str) -> &str {
    let start = line.trim_end().strip_suffix("-->").and_then(|line| line.rfind("<!--"));
    start.map_or(line, |start| line[..start].trim_end())
}
