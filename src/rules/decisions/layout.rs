//! Markdown without its layout, so that wrapping, bullets and line ends change no agreement.

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

use crate::base::text::one_line;
pub use crate::base::text::{plain_lines, split_front_matter};

/// One line for each block. Two texts give the same lines only if they render the same; code is kept as typed.
pub fn canonical(text: &str) -> String {
    let text = plain_lines(text);
    let mut out = Lines::default();
    let mut lists = Vec::new();
    let mut targets = Vec::new();
    let mut in_code = false;
    for event in parser(&text) {
        match event {
            Event::Text(code) if in_code => out.done.push_str(&code),
            Event::Text(words) | Event::Html(words) | Event::InlineHtml(words) => out.words(&words),
            Event::Code(code) => out.line.extend(["`", &code, "`"]),
            Event::SoftBreak | Event::HardBreak => out.words(" "),
            Event::Start(Tag::Emphasis) | Event::End(TagEnd::Emphasis) => out.words("*"),
            Event::Start(Tag::Strong) | Event::End(TagEnd::Strong) => out.words("**"),
            Event::Start(Tag::Strikethrough) | Event::End(TagEnd::Strikethrough) => out.words("~~"),
            Event::Start(Tag::Link { dest_url, title, .. } | Tag::Image { dest_url, title, .. }) => {
                out.words("[");
                targets.push(format!("]({})", format!("{dest_url} {title}").trim_end()));
            }
            Event::End(TagEnd::Link | TagEnd::Image) => out.words(&targets.pop().unwrap_or_default()),
            Event::Start(Tag::Heading { level, .. }) => out.begin(&"#".repeat(level as usize)),
            Event::Start(Tag::List(first)) => {
                out.end();
                lists.push(first);
            }
            Event::End(TagEnd::List(_)) => drop(lists.pop()),
            Event::Start(Tag::Item) => {
                let number = lists.last_mut().and_then(Option::as_mut).map(|next| std::mem::replace(next, *next + 1));
                out.begin(&number.map_or("-".into(), |number| format!("{number}.")));
                out.margin.push_str("  ");
            }
            Event::Start(Tag::BlockQuote(_)) => {
                out.end();
                out.margin.push_str("> ");
            }
            Event::End(TagEnd::Item | TagEnd::BlockQuote(_)) => {
                out.end();
                out.margin.truncate(out.margin.len() - 2);
            }
            Event::Start(Tag::CodeBlock(kind)) => {
                out.begin(&format!("```{}", if let CodeBlockKind::Fenced(info) = &kind { info } else { "" }));
                out.end();
                in_code = true;
            }
            Event::End(TagEnd::CodeBlock) => {
                out.done.push_str(if out.done.ends_with('\n') { "```\n" } else { "\n```\n" });
                in_code = false;
            }
            Event::Start(Tag::TableCell) => out.words(" | "),
            Event::End(TagEnd::TableCell) | Event::Start(_) => {}
            _ => out.end(),
        }
    }
    out.end();
    out.done
}

pub fn first_heading(text: &str) -> Option<String> {
    let lines = canonical(without_front_matter(&plain_lines(text)));
    let mut prose = lines.lines().take_while(|line| !line.starts_with("```"));
    prose.find(|line| line.starts_with('#')).map(|heading| one_line(heading.trim_start_matches('#')))
}

pub(super) fn without_front_matter(text: &str) -> &str {
    split_front_matter(text).1
}

pub(super) fn parser(text: &str) -> Parser<'_> {
    Parser::new_ext(text, Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH)
}

#[derive(Default)]
struct Lines {
    done: String,
    margin: String,
    line: String,
}

impl Lines {
    fn begin(&mut self, marker: &str) {
        self.end();
        self.line = format!("{}{marker} ", self.margin);
    }

    fn words(&mut self, words: &str) {
        if self.line.is_empty() {
            self.line.clone_from(&self.margin);
        }
        for c in words.chars().map(|c| if c.is_whitespace() { ' ' } else { c }) {
            if c != ' ' || !(self.line.is_empty() || self.line.ends_with(' ')) {
                self.line.push(c);
            }
        }
    }

    fn end(&mut self) {
        let line = std::mem::take(&mut self.line);
        if !line.trim().is_empty() {
            self.done.extend([line.trim_end(), "\n"]);
        }
    }
}
