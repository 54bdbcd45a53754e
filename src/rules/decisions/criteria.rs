//! An item's acceptance criteria: the list below a heading or a label of that name.

use pulldown_cmark::{Event, Tag, TagEnd};

use super::{Item, layout};
use crate::base::text::one_line;

const NAMES: [&str; 4] = ["acceptance criteria", "acceptance criterion", "acceptance scenarios", "done when"];

impl Item {
    pub fn criteria(&self) -> Vec<String> {
        // What a whole feature must meet is more than one slice can.
        match self.entry.split_once("\n**Slices:**") {
            Some((_, slices)) => criteria_in(slices.split("\n\n**").next().unwrap_or_default()),
            None => criteria_in(&self.text()),
        }
    }
}

/// What the latest heading or label opened.
#[derive(Clone, Copy, PartialEq)]
enum Opened {
    /// It lasts until the next heading of this level or less.
    Heading(usize),
    /// It lasts for one list, whose items have this depth.
    Label(usize),
}

#[derive(Default)]
struct Reader {
    criteria: Vec<String>,
    opened: Option<Opened>,
    /// How many list items hold the text.
    depth: usize,
    words: String,
}

fn criteria_in(markdown: &str) -> Vec<String> {
    let markdown = layout::plain_lines(markdown);
    let mut reader = Reader::default();
    let mut is_in_code = false;
    for event in layout::parser(layout::split_front_matter(&markdown).1) {
        match event {
            Event::Start(Tag::CodeBlock(_)) => is_in_code = true,
            Event::End(TagEnd::CodeBlock) => is_in_code = false,
            Event::Text(words) | Event::InlineHtml(words) if !is_in_code => reader.words += &words,
            Event::Code(code) => reader.words.extend(["`", &code, "`"]),
            Event::SoftBreak | Event::HardBreak => reader.words += "\n",
            Event::End(TagEnd::Heading(level)) => reader.end_heading(level as usize),
            Event::End(TagEnd::Paragraph) => reader.end_text(),
            Event::End(TagEnd::Table) => reader.words.clear(),
            Event::Start(Tag::Item) => reader.start_item(),
            Event::End(TagEnd::Item) => {
                reader.end_text();
                reader.depth -= 1;
            }
            Event::End(TagEnd::List(_)) if reader.opened == Some(Opened::Label(reader.depth + 1)) => {
                reader.opened = None
            }
            _ => {}
        }
    }
    reader.criteria.iter().map(|criterion| without_marks(criterion)).filter(|words| !words.is_empty()).collect()
}

impl Reader {
    /// The depth of the items that are criteria, while a list of them is open.
    fn criteria_depth(&self) -> Option<usize> {
        self.opened.map(|opened| if let Opened::Label(depth) = opened { depth } else { 1 })
    }

    fn start_item(&mut self) {
        self.end_text();
        self.depth += 1;
        if self.criteria_depth() == Some(self.depth) {
            self.criteria.push(String::new());
        }
    }

    fn end_heading(&mut self, level: usize) {
        let title = std::mem::take(&mut self.words);
        if is_name(&title) {
            self.opened = Some(Opened::Heading(level));
        } else if !matches!(self.opened, Some(Opened::Heading(own)) if own < level) {
            self.opened = None;
        }
    }

    fn end_text(&mut self) {
        let words = std::mem::take(&mut self.words);
        let is_in_criterion = self.criteria_depth().is_some_and(|depth| self.depth >= depth);
        match self.criteria.last_mut() {
            _ if words.is_empty() => {}
            Some(criterion) if is_in_criterion => criterion.extend([" ", &words]),
            _ if words.lines().next_back().is_some_and(is_name) => self.opened = Some(Opened::Label(self.depth + 1)),
            // Other words come between a label and a list, or lead in to a list of something else.
            _ if matches!(self.opened, Some(Opened::Label(_))) || words.to_lowercase().contains("scope") => {
                self.opened = None
            }
            _ => {}
        }
    }
}

fn is_name(title: &str) -> bool {
    let name = title.split('(').next().unwrap_or_default().trim_matches(|c: char| !c.is_alphabetic());
    NAMES.iter().any(|known| known.eq_ignore_ascii_case(name))
}

/// Without a checkbox.
fn without_marks(criterion: &str) -> String {
    let criterion = one_line(criterion);
    ["[ ] ", "[x] ", "[X] "].iter().find_map(|tick| criterion.strip_prefix(tick)).unwrap_or(&criterion).to_owned()
}
