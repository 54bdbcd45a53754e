//! A report's content, written once and printed as text or as Markdown. Whatever is put in stays text.

use serde::Serialize;

use crate::base::style::Style;
use crate::base::text;

/// Stands on both sides of code. No text can bring one in, since control characters are taken out.
const CODE: char = '\u{1}';

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
pub struct Outline(pub Vec<Block>);

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Block {
    Heading(String),
    Line(String),
    Fact(String, String),
    List(String, Vec<String>),
    /// What a program printed, line by line.
    Output(String, String),
}

impl Outline {
    pub fn heading(&mut self, heading: &str) {
        self.0.push(Block::Heading(text::one_line(heading)));
    }

    pub fn line(&mut self, line: &str) {
        self.0.push(Block::Line(text::one_line(line)));
    }

    pub fn fact(&mut self, label: &str, value: &str) {
        self.0.push(Block::Fact(label.into(), text::one_line(value)));
    }

    /// An empty list is left out.
    pub fn list(&mut self, label: &str, items: impl IntoIterator<Item = String>) {
        self.list_of(label, &mut items.into_iter());
    }

    /// Compiled once, whatever the iterator.
    fn list_of(&mut self, label: &str, items: &mut dyn Iterator<Item = String>) {
        let items: Vec<String> = items.map(|item| text::one_line(&item)).collect();
        if !items.is_empty() {
            self.0.push(Block::List(label.into(), items));
        }
    }

    /// An empty output is left out.
    pub fn output(&mut self, label: &str, output: &str) {
        if !output.trim().is_empty() {
            self.0.push(Block::Output(label.into(), text::printable(output.trim_end())));
        }
    }

    /// With nothing to go under it, the heading is left out.
    pub fn add_under(&mut self, heading: &str, section: Self) {
        if !section.0.is_empty() {
            self.heading(heading);
            self.0.extend(section.0);
        }
    }

    /// Takes what stands between backticks so far for code. Each form shows that in its own way, without them.
    pub fn mark_code(&mut self) {
        self.change_sentences(&with_code_marked);
    }

    /// Labels and outputs stay as they are.
    pub fn change_sentences(&mut self, change: &dyn Fn(&str) -> String) {
        for block in &mut self.0 {
            match block {
                Block::Heading(text) | Block::Line(text) | Block::Fact(_, text) => *text = change(text),
                Block::List(_, items) => items.iter_mut().for_each(|item| *item = change(item)),
                Block::Output(..) => {}
            }
        }
    }

    pub fn to_text(&self, style: Style) -> String {
        let prose = |text: &str| -> String {
            pieces(text).map(|(text, is_code)| if is_code { style.cyan(text) } else { text.into() }).collect()
        };
        let labelled = |label: &str| style.dim(&format!("{label}:"));
        self.print(&|block| match block {
            Block::Heading(heading) => format!("\n{}\n", style.bold(&heading.replace(CODE, ""))),
            Block::Line(line) => format!("  {}\n", prose(line)),
            Block::Fact(label, value) => format!("  {} {}\n", labelled(label), prose(value)),
            Block::List(label, items) => {
                let start = if items[0].starts_with("1. ") { "\n    " } else { "\n    - " };
                let items: String = items.iter().map(|item| format!("{start}{}", prose(item))).collect();
                format!("  {}{items}\n", labelled(label))
            }
            Block::Output(label, output) => {
                let lines: String = output.lines().map(|line| format!("    | {line}\n")).collect();
                format!("  {}\n{lines}", labelled(label))
            }
        })
    }

    pub fn to_markdown(&self) -> String {
        self.print(&|block| match block {
            Block::Heading(heading) => format!("\n## {}\n\n", markdown(heading)),
            Block::Line(line) => format!("- {}\n", markdown(line)),
            Block::Fact(label, value) => format!("- **{label}:** {}\n", markdown(value)),
            Block::List(label, items) => {
                let start = if items[0].starts_with("1. ") { "\n  " } else { "\n  - " };
                let items: String = items.iter().map(|item| format!("{start}{}", markdown(item))).collect();
                format!("- **{label}:**{items}\n")
            }
            Block::Output(label, output) => {
                let fence = text::fence_for(output);
                let lines: String = output.lines().map(|line| format!("  {line}\n")).collect();
                format!("- **{label}:**\n  {fence}text\n{lines}  {fence}\n")
            }
        })
    }

    fn print(&self, block: &dyn Fn(&Block) -> String) -> String {
        self.0.iter().map(block).collect::<String>().trim_start_matches('\n').to_owned()
    }
}

/// The parts of a block's sentence, each with whether it is code.
pub fn pieces(text: &str) -> impl Iterator<Item = (&str, bool)> {
    text.split(CODE).zip([false, true].into_iter().cycle())
}

/// Backticks that do not pair up are somebody's text, and stay.
fn with_code_marked(text: &str) -> String {
    let is_open = text.matches('`').count() % 2 == 1;
    let is_clipped = text.ends_with('…');
    if text.contains("``") || text.contains(CODE) || is_open && !is_clipped {
        return text.into();
    }
    text.replace('`', &CODE.to_string())
}

fn markdown(text: &str) -> String {
    let escaped = |c: char| r"\`*_[]<>&~|#".contains(c).then_some('\\').into_iter().chain([c]);
    let piece = |(text, is_code): (&str, bool)| match is_code {
        true => format!("`{text}`"),
        false => text.chars().flat_map(escaped).collect(),
    };
    pieces(text).map(piece).collect()
}
