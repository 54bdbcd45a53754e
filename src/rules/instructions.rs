//! Reading an instruction file as the hosts do: its front matter, its `@` imports, and the text that an agent gets.

use std::ops::Range;

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use crate::base::text::{one_line, without_bom};

/// What `init` adds to an instruction file. It is about tools that only the person's own sessions have.
const OUR_SECTION: &str = include_str!("backlog/edit/templates/instructions.md");

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct InstructionText {
    front_matter: String,
    /// Without the front matter, comments on lines of their own, and our section.
    pub body: String,
}

impl InstructionText {
    pub fn parse(text: &str) -> Self {
        let text = without_bom(text).replace("\r\n", "\n");
        let mut front_matter = "";
        let mut unwanted = Vec::new();
        for (event, range) in Parser::new_ext(&text, Options::ENABLE_YAML_STYLE_METADATA_BLOCKS).into_offset_iter() {
            let block = &text[range.clone()];
            match event {
                Event::Start(Tag::MetadataBlock(_)) if range.start == 0 => {
                    front_matter = block;
                    unwanted.push(range);
                }
                Event::Start(Tag::HtmlBlock) if is_only_a_comment(block) => unwanted.push(range),
                Event::Start(Tag::Paragraph | Tag::Item) if is_ours(block) => unwanted.push(range),
                _ => {}
            }
        }
        let body = without_our_heading(&without(&text, &unwanted));
        Self { front_matter: front_matter.into(), body: body.trim_matches('\n').into() }
    }

    /// A value of the front matter on one line, for showing. A list's items are parted by commas.
    pub fn field(&self, key: &str) -> Option<String> {
        let mut lines = self.front_matter.lines();
        let first = lines.find_map(|line| line.strip_prefix(key)?.strip_prefix(':'))?;
        let goes_on = |line: &&str| line.is_empty() || line.starts_with([' ', '\t']) || line.starts_with("- ");
        let mut value = unquoted(first.trim().trim_start_matches(['>', '|']).trim_start_matches(['-', '+'])).to_owned();
        for line in lines.take_while(goes_on).map(str::trim) {
            let item = line.strip_prefix("- ");
            value += if item.is_some() && !value.trim().is_empty() { ", " } else { " " };
            value += unquoted(item.unwrap_or(line));
        }
        Some(one_line(&value)).filter(|value| !value.is_empty())
    }

    /// What follows each `@` that begins a word, outside code.
    pub fn imports(&self) -> Vec<String> {
        let mut prose = String::new();
        let mut is_in_code = false;
        for event in Parser::new(&self.body) {
            match event {
                Event::Start(Tag::CodeBlock(_)) => is_in_code = true,
                Event::End(TagEnd::CodeBlock) => is_in_code = false,
                Event::Text(text) if !is_in_code => prose += &text,
                _ => prose.push('\n'),
            }
        }
        // A backslash keeps a space in the path.
        let prose = prose.replace("\\ ", "\0");
        let paths = prose.split_whitespace().filter_map(|word| word.strip_prefix('@')?.split('#').next());
        let paths = paths.map(|path| path.trim_end_matches(['.', ',', ';', ':', '!', '?', ')']).replace('\0', " "));
        paths.filter(|path| !path.is_empty()).collect()
    }
}

fn is_only_a_comment(block: &str) -> bool {
    let after = block.trim().strip_prefix("<!--").and_then(|rest| rest.split_once("-->"));
    after.is_some_and(|(_, after)| after.is_empty())
}

/// Whether it is a paragraph or a list item of our section, however a formatter has wrapped it.
fn is_ours(block: &str) -> bool {
    let words = |text: &str| one_line(text.trim_start_matches(['-', '*', '+']));
    let block = words(block);
    OUR_SECTION.lines().skip(1).map(words).any(|ours| match ours.split_once("{folder}") {
        Some((before, after)) => block.starts_with(before) && block.ends_with(after),
        None => block == ours,
    })
}

/// The heading stays if the user has written something of their own under it.
fn without_our_heading(text: &str) -> String {
    let heading = OUR_SECTION.lines().next().unwrap_or_default();
    match text.split_once(heading) {
        Some((before, after)) if after.trim().is_empty() || after.trim_start().starts_with('#') => {
            [before, after.trim_start()].concat()
        }
        _ => text.into(),
    }
}

/// `ranges` are in the order of their starts, and one may hold the next.
fn without(text: &str, ranges: &[Range<usize>]) -> String {
    let mut kept = String::new();
    let mut from = 0;
    for range in ranges {
        kept += &text[from..range.start.max(from)];
        from = range.end.max(from);
    }
    kept + &text[from..]
}

fn unquoted(value: &str) -> &str {
    let inside = ['"', '\''].into_iter().find_map(|quote| value.strip_prefix(quote)?.strip_suffix(quote));
    inside.unwrap_or(value)
}
