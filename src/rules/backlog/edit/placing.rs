//! Where in an index an entry goes, and taking one out.

use crate::base::failure::{Failure, Result};
use crate::rules::backlog::gate_edits::escape;
use crate::rules::backlog::outline::Role;
use crate::rules::backlog::{Document, Entry, Kind, Section, Splice, inline, parse, splice};

/// The end of a section, which may be a new one.
pub struct Spot<'a> {
    document: &'a Document,
    at: usize,
    heading: Option<String>,
    /// The entry that it comes after, in the same section.
    pub follows: Option<&'a Entry>,
}

impl Document {
    /// Sections are the user's themes, so with none named, an entry goes in a neutral one.
    pub(super) fn spot_for(&self, kind: Kind, section: Option<&str>) -> Result<Spot<'_>> {
        let usual = match kind {
            Kind::Draft => "Exploring",
            Kind::Pattern => "Current patterns",
            _ => "Open",
        };
        let name = section.map(crate::base::text::one_line).filter(|name| !name.is_empty());
        let wanted = parse::section_name(name.as_deref().unwrap_or(usual));
        if parse::section_holds(self.index, &wanted).0 != Some(kind) {
            let problem = format!("A {} cannot go under \"{}\".", kind.noun(), name.unwrap_or_default());
            return Err(Failure::usage(format!("{problem} Name another section, or none.")));
        }
        let last_in = |section: &Section| self.entries.iter().rfind(|entry| section.span.contains(&entry.span.start));
        // A new item would join the last column, which is often that of finished work.
        let ends_in_column =
            |section: &Section| kind == Kind::QuickWin && last_in(section).is_some_and(|last| last.is_in_column);
        let mut fitting =
            self.sections.iter().filter(|section| section.holds == Some(kind) && !ends_in_column(section));
        let last = fitting.clone().next_back();
        let is_flat = |last: &&Section| name.is_none() && last.title.is_empty() && last_in(last).is_some();
        let is_about =
            |section: &Section, topic: &str| parse::section_topic(&parse::section_name(&section.title)) == topic;
        let named = fitting.clone().find(|section| parse::section_name(&section.title) == wanted);
        if let Some(section) = named.or_else(|| fitting.find(|s| is_about(s, &wanted))).or(last.filter(is_flat)) {
            let follows = last_in(section);
            let at =
                follows.filter(|last| !last.is_list_item).map_or_else(|| self.end_of(section), |last| last.span.end);
            return Ok(Spot { document: self, at, heading: None, follows });
        }
        let before_history = || self.sections.iter().rfind(|section| !is_about(section, "history"));
        let after = last.filter(|last| !last.title.is_empty()).or_else(before_history);
        let at = after.or(self.sections.last()).map_or(0, |section| section.span.end);
        Ok(Spot { document: self, at, heading: Some(escape(name.as_deref().unwrap_or(usual))), follows: None })
    }

    /// A rule that closes the section stays at its end.
    fn end_of(&self, section: &Section) -> usize {
        match &self.outline.lines[..=self.line_at(section.span.end)] {
            [.., last, gap, rule]
                if rule.whole(&self.text) == "---" && gap.role == Role::Blank && last.role != Role::Blank =>
            {
                last.end
            }
            _ => section.span.end,
        }
    }

    /// Link definitions serve the whole file, so they stay.
    pub(super) fn remove(&self, entry: &Entry) -> Splice {
        let lines = &self.outline.lines[self.line_at(entry.span.start)..=self.line_at(entry.span.end)];
        let is_definition = |line: &&str| {
            let label = line.strip_prefix('[').and_then(|rest| rest.split_once("]:"));
            label.is_some_and(|(label, _)| self.outline.definitions.iter().any(|(defined, _)| defined == label))
        };
        let opaque = lines.iter().filter(|line| line.role == Role::Opaque);
        let kept: Vec<&str> = opaque.map(|line| line.whole(&self.text).trim()).filter(is_definition).collect();
        if kept.is_empty() {
            return self.delete_lines(&entry.span);
        }
        let ending = splice::line_ending(&self.text);
        let follows_text = self.line_at(entry.span.start).checked_sub(1);
        let follows_text = follows_text.is_some_and(|above| self.outline.lines[above].role != Role::Blank);
        Splice::new(entry.span.clone(), [if follows_text { ending } else { "" }, &kept.join(ending)].concat())
    }

    /// The entry of this title that is not done, if there is one.
    pub(super) fn open_namesake(&self, title: &str) -> Option<&Entry> {
        let key = inline::key(title);
        self.entries.iter().find(|entry| !entry.done && entry.key == key)
    }
}

impl Spot<'_> {
    /// `block` has the file's line endings. It joins a list that ends here, if it is an item.
    pub fn insert(&self, block: &str, is_item: bool) -> Splice {
        let text = &self.document.text;
        let ending = splice::line_ending(&self.document.text);
        let joins_list = is_item && self.follows.is_some_and(|last| last.is_list_item && last.span.end == self.at);
        let gap = ending.repeat(if joins_list { 1 } else { 2 });
        let heading = self.heading.as_ref().map_or(String::new(), |name| format!("{gap}## {name}"));
        // What follows at once would otherwise run on from the block.
        let next = self.document.outline.lines.get(self.document.line_at(self.at) + 1);
        let is_crowded = next.is_some_and(|next| next.role != Role::Blank);
        let close = if is_crowded || self.at == text.len() { ending } else { "" };
        Splice::insert(self.at, [&heading, &gap, block, close].concat())
    }
}
