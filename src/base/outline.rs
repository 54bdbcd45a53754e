//! A report's content, written once and printed as text or as Markdown. Whatever is put in stays text.

use serde::Serialize;

use crate::base::style::Style;
use crate::base::text;

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
pub struct Outline(pub Vec<Block>);

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Block {
    Heading(String),
    Line(String),
    Fact(String, String),
    List(String, Vec<String>),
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
        let items: Vec<String> = items.into_iter().map(|item| text::one_line(&item)).collect();
        if !items.is_empty() {
            self.0.push(Block::List(label.into(), items));
        }
    }

    pub fn to_text(&self, style: Style) -> String {
        self.print(|block| match block {
            Block::Heading(heading) => format!("\n{}\n", style.bold(heading)),
            Block::Line(line) => format!("  {line}\n"),
            Block::Fact(label, value) => format!("  {} {value}\n", style.dim(&format!("{label}:"))),
            Block::List(label, items) => {
                let start = if items[0].starts_with("1. ") { "\n    " } else { "\n    - " };
                format!("  {}{start}{}\n", style.dim(&format!("{label}:")), items.join(start))
            }
        })
    }

    pub fn to_markdown(&self) -> String {
        self.print(|block| match block {
            Block::Heading(heading) => format!("\n## {}\n\n", escape(heading)),
            Block::Line(line) => format!("- {}\n", escape(line)),
            Block::Fact(label, value) => format!("- **{label}:** {}\n", escape(value)),
            Block::List(label, items) => {
                let items: Vec<String> = items.iter().map(|item| escape(item)).collect();
                format!("- **{label}:**\n  - {}\n", items.join("\n  - "))
            }
        })
    }

    fn print(&self, block: impl Fn(&Block) -> String) -> String {
        self.0.iter().map(block).collect::<String>().trim_start_matches('\n').to_owned()
    }
}

fn escape(text: &str) -> String {
    let escaped = |c: char| r"\`*_[]<>&~|#".contains(c).then_some('\\').into_iter().chain([c]);
    text.chars().flat_map(escaped).collect()
}
