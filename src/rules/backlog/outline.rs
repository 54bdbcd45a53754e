//! What each line of a Markdown file is.

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag, TagEnd};

use super::Span;
use super::skeleton::{self, Style, skeleton};

#[derive(Debug, Clone, Default)]
pub struct Outline {
    pub lines: Vec<Line>,
    /// Link definitions, as label and destination.
    pub definitions: Vec<(String, String)>,
    /// The line numbers of each fenced or HTML block.
    pub blocks: Vec<Span>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Line {
    pub start: usize,
    /// Where the text begins, after indentation and markers.
    pub content: usize,
    /// Before the line ending.
    pub end: usize,
    pub role: Role,
    /// How many list items hold the line.
    pub depth: u8,
    pub opens_item: bool,
    /// Whether a label may stand after other words.
    pub may_hold_label: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Blank,
    /// Code, HTML, a quotation, a rule or front matter: never structure.
    Opaque,
    Heading(u8),
    /// The first line of a paragraph.
    Opening,
    Continuing,
    /// A paragraph's line that begins inside inline code or a comment.
    Enclosed,
    /// Left by a merge.
    Conflict,
}

impl Outline {
    pub fn of(text: &str) -> Self {
        Self::read(text, Style { abridged: true, as_meant: true })
    }

    /// As a renderer sees it.
    pub fn strict(text: &str) -> Self {
        Self::read(text, Style { abridged: true, as_meant: false })
    }

    fn read(text: &str, style: Style) -> Self {
        let mut lines = split(text);
        let (skeleton, starts) = skeleton(text, &mut lines, style);
        let parser = Parser::new(&skeleton);
        let definitions = parser.reference_definitions().iter();
        let definitions = definitions.map(|(label, link)| (label.to_owned(), link.dest.to_string())).collect();
        let blocks = Vec::new();
        let next = Some(Role::Opening);
        let mut marker = Marker { text, lines, blocks, starts, at: 0, depth: 0, quotes: 0, next };
        parser.into_offset_iter().for_each(|(event, range)| marker.mark(event, range));
        Self { lines: marker.lines, definitions, blocks: marker.blocks }
    }
}

impl Line {
    pub fn text<'a>(&self, text: &'a str) -> &'a str {
        &text[self.content..self.end]
    }

    pub fn whole<'a>(&self, text: &'a str) -> &'a str {
        &text[self.start..self.end]
    }

    pub fn span(&self) -> Span {
        self.start..self.end
    }

    /// In bytes. No-break spaces count.
    pub fn indent(&self, text: &str) -> usize {
        self.whole(text).len() - self.whole(text).trim_start().len()
    }

    pub fn is_prose(&self) -> bool {
        matches!(self.role, Role::Opening | Role::Continuing)
    }

    pub fn continues(&self) -> bool {
        matches!(self.role, Role::Continuing | Role::Enclosed)
    }
}

/// The lines of `text`, all blank or opaque so far.
pub fn split(text: &str) -> Vec<Line> {
    let mut lines = Vec::new();
    let mut start = if text.starts_with('\u{feff}') { 3 } else { 0 };
    for end in memchr::memchr2_iter(b'\n', b'\r', text.as_bytes()).chain([text.len()]) {
        if end < start {
            continue;
        }
        let blank = text.as_bytes()[start..end].iter().all(|byte| matches!(byte, b' ' | b'\t'));
        let role = if blank { Role::Blank } else { Role::Opaque };
        lines.push(Line { start, content: start, end, role, depth: 0, opens_item: false, may_hold_label: false });
        start = end + if text.as_bytes()[end..].starts_with(b"\r\n") { 2 } else { 1 };
    }
    lines
}

/// How many lines the front matter takes.
pub fn front_matter(text: &str, lines: &[Line]) -> usize {
    let is = |line: &Line, fence: &str| line.whole(text).trim_end() == fence;
    let has_key = |line: &Line| line.whole(text).split_once(':').is_some_and(|(key, _)| !key.contains(['*', '#']));
    match lines {
        [first, rest @ ..] if is(first, "---") && rest.first().is_some_and(has_key) => {
            rest.iter().position(|line| is(line, "---") || is(line, "...")).map_or(0, |last| last + 2)
        }
        _ => 0,
    }
}

/// Follows the parser's events and marks the lines that they fall on.
struct Marker<'a> {
    text: &'a str,
    lines: Vec<Line>,
    blocks: Vec<Span>,
    starts: Vec<usize>,
    at: usize,
    depth: usize,
    quotes: usize,
    /// The role of the next line of text, until that line is found.
    next: Option<Role>,
}

impl Marker<'_> {
    fn mark(&mut self, event: Event, range: Span) {
        if !matches!(event, Event::End(_)) {
            // An item indented with a tab starts at the line ending before it.
            let is_item = matches!(event, Event::Start(Tag::Item));
            self.at = self.line_at(range.start + usize::from(is_item));
        }
        match event {
            Event::Start(Tag::BlockQuote(_)) => {
                self.cover(&range, Role::Opaque);
                self.quotes += 1;
            }
            Event::End(TagEnd::BlockQuote(_)) => {
                self.quotes -= 1;
                self.next = Some(Role::Opening);
            }
            _ if self.quotes > 0 => {}
            Event::Start(Tag::Item) => {
                self.depth += 1;
                let line = &mut self.lines[self.at];
                (line.opens_item, line.depth) = (true, line.depth.max(self.depth.min(255) as u8));
                self.next = Some(Role::Opening);
            }
            Event::End(TagEnd::Item) => {
                self.depth -= 1;
                self.next = Some(Role::Opening);
            }
            Event::Start(block @ (Tag::CodeBlock(_) | Tag::HtmlBlock)) => {
                if !matches!(block, Tag::CodeBlock(CodeBlockKind::Indented)) {
                    self.blocks.push(self.at..self.line_at(range.end.max(range.start + 1) - 1) + 1);
                }
                self.cover(&range, Role::Opaque);
                self.next = None;
            }
            Event::Rule => {
                self.cover(&range, Role::Opaque);
                self.next = Some(Role::Opening);
            }
            Event::Start(Tag::Heading { level, .. }) => {
                self.cover(&range, Role::Opaque);
                self.next = Some(self.heading_role(level as u8, &range));
            }
            Event::Start(Tag::Paragraph) | Event::End(TagEnd::CodeBlock | TagEnd::HtmlBlock | TagEnd::Heading(_)) => {
                self.next = Some(Role::Opening);
            }
            Event::SoftBreak | Event::HardBreak => self.next = Some(Role::Continuing),
            Event::Start(Tag::List(_)) | Event::End(_) => {}
            inline => self.mark_text(&inline, &range),
        }
    }

    fn mark_text(&mut self, event: &Event, range: &Span) {
        if let Some(role) = self.next.take() {
            let line = &mut self.lines[self.at];
            let bullet = line.opens_item.then(|| skeleton::bullet(line.whole(self.text).trim_ascii_start())).flatten();
            let shift = bullet.map_or(0, |length| length - "- ".len());
            let content = (line.start + shift + range.start - self.starts[self.at]).min(line.end);
            let is_escaped = self.text.as_bytes()[line.start..content].ends_with(b"\\");
            line.content = self.text.floor_char_boundary(content - usize::from(is_escaped));
            line.role = role;
            line.depth = self.depth.min(255) as u8;
        }
        if matches!(event, Event::Code(_) | Event::InlineHtml(_)) && self.starts[self.at + 1] < range.end {
            self.cover(&(self.starts[self.at + 1]..range.end), Role::Enclosed);
        }
    }

    /// A rule typed straight under a sentence underlines it, but nobody meant a heading.
    fn heading_role(&self, level: u8, range: &Span) -> Role {
        let last = self.line_at(range.end - 1);
        let is_sentence = |line: &Line| {
            let text = line.whole(self.text).trim();
            text.ends_with('.') || text.contains(":**") || text.contains("**:")
        };
        if self.lines[self.at..last].iter().any(is_sentence) { Role::Opening } else { Role::Heading(level) }
    }

    fn cover(&mut self, range: &Span, role: Role) {
        let covered = self.line_at(range.start)..=self.line_at(range.end.max(range.start + 1) - 1);
        for line in self.lines[covered].iter_mut().filter(|line| line.role != Role::Blank) {
            line.role = role;
            line.depth = self.depth.min(255) as u8;
        }
    }

    /// Events come in order, so the search starts at the current line.
    fn line_at(&self, offset: usize) -> usize {
        let mut number = self.at;
        while self.starts[number + 1] <= offset {
            number += 1;
        }
        number
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_skeleton_has_the_structure_of_the_whole_text() {
        let starts = ["", "", "", "- ", "  ", "    ", "1. ", "> ", "### ", "\t", "* ", "  - "];
        let bodies =
            ["", "", "word", "**Requires:** none", "a `b` c", "```", "~~~ md", "<!-- a", "b -->", "---", "*a* b", "é"];
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..3000 {
            let line = |_| format!("{}{}\n", random.choice(starts).unwrap(), random.choice(bodies).unwrap());
            let text: String = (0..8).map(line).collect();
            let whole = Outline::read(&text, Style { abridged: false, as_meant: true });
            assert_eq!(Outline::of(&text).lines, whole.lines, "{text:?}");
        }
    }
}
