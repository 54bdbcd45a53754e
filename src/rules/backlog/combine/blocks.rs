//! An index cut into blocks that can be recognised in another version of it.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::diff;
use crate::rules::backlog::{Document, Index, Span};

pub struct Blocks<'a> {
    pub all: Vec<Block<'a>>,
    /// The blank lines after the last block.
    pub ending: &'a str,
    places: FxHashMap<String, usize>,
}

pub struct Block<'a> {
    /// The same in each version.
    pub key: String,
    pub title: String,
    pub shape: Shape,
    /// The key of the block above.
    pub follows: Option<String>,
    /// The line breaks that part it from the block above.
    pub gap: &'a str,
    /// Whole lines, without the last line ending.
    pub text: &'a str,
    /// What it says apart from its title and its gates.
    prose: String,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    /// A section's heading, with the text above its first entry.
    Section,
    Entry,
    ListItem,
    /// Text below an entry that is no part of it, such as a rule.
    Loose,
}

/// Where a block starts. It reaches to the next one's start.
struct Start {
    at: usize,
    shape: Shape,
    title: String,
    prose: String,
}

impl<'a> Blocks<'a> {
    /// A block that was renamed since `base` keeps the key that it has there.
    pub fn cut(index: Index, text: &'a str, base: Option<&Blocks>) -> Self {
        let mut all = Vec::new();
        let mut namesakes: FxHashMap<String, usize> = FxHashMap::default();
        let mut end_of_last = 0;
        let mut starts = starts(&Document::parse(index, text.to_owned())).into_iter().peekable();
        while let Some(Start { at, shape, title, prose }) = starts.next() {
            let Some(span) = filled_lines(text, at..starts.peek().map_or(text.len(), |next| next.at)) else { continue };
            let name = format!("{} {title}", shape as u8);
            let count = namesakes.entry(name.clone()).or_default();
            *count += 1;
            let key = format!("{count} {name}");
            let gap = &text[end_of_last..span.start];
            end_of_last = span.end;
            all.push(Block { key, title, shape, follows: None, gap, text: &text[span], prose });
        }
        let mut blocks = Self { all, ending: &text[end_of_last..], places: FxHashMap::default() };
        if let Some(base) = base {
            blocks.recognise_renamed(base);
        }
        let mut above = None;
        for (at, block) in blocks.all.iter_mut().enumerate() {
            block.follows = above.replace(block.key.clone());
            blocks.places.insert(block.key.clone(), at);
        }
        blocks
    }

    pub fn get(&self, key: &str) -> Option<&Block<'a>> {
        self.places.get(key).map(|at| &self.all[*at])
    }

    pub fn keys(&self) -> Vec<&str> {
        self.all.iter().map(|block| block.key.as_str()).collect()
    }

    /// A new title is a rename if it stands in place of one that is gone, over much the same words.
    fn recognise_renamed(&mut self, base: &Blocks) {
        let mut taken: FxHashSet<String> = self.all.iter().map(|block| block.key.clone()).collect();
        for change in diff::changes(&base.keys(), &self.keys()) {
            for block in self.all[change.new].iter_mut().filter(|block| base.get(&block.key).is_none()) {
                let mut gone = base.all[change.old.clone()].iter().filter(|old| !taken.contains(&old.key));
                if let Some(old) = gone.find(|old| old.resembles(block)) {
                    block.key = old.key.clone();
                    taken.insert(old.key.clone());
                }
            }
        }
    }
}

impl Block<'_> {
    fn resembles(&self, other: &Block) -> bool {
        let is_entry = matches!(self.shape, Shape::Entry | Shape::ListItem);
        // Without prose, only the titles can tell a rename from one entry shipped and another added.
        let is_alike = match self.prose.trim().is_empty() && other.prose.trim().is_empty() {
            true => share_most_words(&self.title, &other.title),
            false => share_most_words(&self.prose, &other.prose),
        };
        self.shape == other.shape && (!is_entry || is_alike)
    }
}

fn share_most_words(one: &str, other: &str) -> bool {
    let one: FxHashSet<&str> = one.split_whitespace().collect();
    let other: FxHashSet<&str> = other.split_whitespace().collect();
    one.intersection(&other).count() * 3 >= one.len().max(other.len()) * 2
}

fn starts(document: &Document) -> Vec<Start> {
    let mut starts = Vec::new();
    let mut entries = document.entries.iter().peekable();
    for section in &document.sections {
        let title = if section.title.is_empty() { document.index.file() } else { &section.title };
        starts.push(Start { at: section.span.start, shape: Shape::Section, title: title.into(), prose: String::new() });
        while let Some(entry) = entries.next_if(|entry| entry.span.start < section.span.end) {
            let shape = if entry.is_list_item { Shape::ListItem } else { Shape::Entry };
            let prose = document.without_gates(entry, &entry.body);
            starts.push(Start { at: entry.span.start, shape, title: entry.title.clone(), prose });
            starts.push(Start { at: entry.span.end, shape: Shape::Loose, title: title.into(), prose: String::new() });
        }
    }
    starts
}

/// `span` without the blank lines at either end, and without its last line ending.
fn filled_lines(text: &str, span: Span) -> Option<Span> {
    let part = &text[span.clone()];
    let first = part.find(|character: char| !character.is_whitespace())?;
    let start = part[..first].rfind('\n').map_or(0, |at| at + 1);
    let last = part.trim_end().len();
    let end = part[last..].find('\n').map_or(part.len(), |at| last + at);
    Some(span.start + start..span.start + end)
}
