//! From an index's lines to its sections and entries.

use super::diagnostic::{Code, Diagnostic, Place};
use super::outline::{Line, Outline, Role};
use super::{Document, Entry, Index, Kind, Section, Span, gates, inline};
use crate::base::paths;
use crate::rules::columns::Column;
use crate::rules::priority::Priority;

impl Document {
    pub fn parse(index: Index, text: String) -> Self {
        let outline = Outline::of(&text);
        let (sections, entries, diagnostics) = Default::default();
        let mut parser = Parser { index, text: &text, outline: &outline, sections, entries, diagnostics };
        parser.read_sections();
        parser.check();
        let Parser { sections, entries, diagnostics, .. } = parser;
        Self { index, text, sections, entries, diagnostics, outline }
    }
}

pub(super) struct Parser<'a> {
    pub index: Index,
    pub text: &'a str,
    pub outline: &'a Outline,
    pub sections: Vec<Section>,
    pub entries: Vec<Entry>,
    pub diagnostics: Vec<Diagnostic>,
}

/// How a list item names itself.
pub(super) struct Lead {
    pub name: Span,
    /// The name with its emphasis and full stop.
    pub span: Span,
    pub done: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Naming {
    Title,
    /// A struck name may be followed by any description.
    Slice,
}

impl<'a> Parser<'a> {
    pub fn place(&self) -> Place<'a> {
        Place { file: self.index.file(), text: self.text, lines: &self.outline.lines }
    }

    pub fn report(&mut self, code: Code, span: &Span, title: &str, problem: &str, remedy: &str) {
        self.diagnostics.push(self.place().diagnostic(code, span, title, problem, remedy));
    }

    fn read_sections(&mut self) {
        for lines in self.outline.lines.chunk_by(|_, next| !is_heading(next, 2)) {
            let is_named = lines[0].role == Role::Heading(2);
            let title = if is_named { inline::display(&self.text[self.heading(&lines[0])]) } else { String::new() };
            let (holds, done) = section_holds(self.index, &section_name(&title));
            self.sections.push(Section { title, span: extent(lines), holds });
            if holds.is_some() || done {
                self.read_entries(lines, holds.unwrap_or(self.index.usual_kind()), done);
            }
        }
    }

    fn read_entries(&mut self, section: &[Line], kind: Kind, done: bool) {
        for lines in section.chunk_by(|_, next| !is_heading(next, 3)) {
            let has_heading = is_heading(&lines[0], 3) && lines[0].role == Role::Heading(3);
            if has_heading
                && kind == Kind::QuickWin
                && let Some(column) = self.column(lines)
            {
                for item in items(lines) {
                    let entry = self.listed_entry(item, done || column == Column::Done);
                    self.entries.extend(entry.map(|entry| Entry { is_in_column: true, ..entry }));
                }
            } else if has_heading {
                // What closes a section is not part of its last entry.
                let is_last = lines.last() == section.last();
                let entry =
                    self.headed_entry(if is_last { without_trailer(lines, self.text) } else { lines }, kind, done);
                self.entries.push(entry);
            } else if kind == Kind::QuickWin {
                for item in items(lines) {
                    let entry = self.listed_entry(item, done);
                    self.entries.extend(entry);
                }
            }
        }
    }

    /// A heading such as `Done` with only a list below it sorts quick wins, and is none itself. Nor is a heading of
    /// any name whose items are all ticked.
    fn column(&self, lines: &[Line]) -> Option<Column> {
        if lines[1..].iter().any(|line| line.is_prose() && line.depth == 0) {
            return None;
        }
        let is_ticked = |item: &[Line]| ["[x] ", "[X] "].iter().any(|tick| item[0].text(self.text).starts_with(tick));
        let all_ticked = || items(lines).next().is_some() && items(lines).all(is_ticked);
        Column::named(&self.text[self.heading(&lines[0])]).or_else(|| all_ticked().then_some(Column::Done))
    }

    /// Says whether the line starts with `**Priority:**`.
    pub fn read_priority(&mut self, entry: &mut Entry, line: &Line) -> bool {
        let written = line.text(self.text).trim_start_matches(['*', '_']);
        let is_named = written.get(..8).is_some_and(|name| name.eq_ignore_ascii_case("priority"));
        if !is_named || !line.is_prose() {
            return false;
        }
        let Some(value) = written[8..].trim_start_matches(['*', '_']).strip_prefix(':') else { return false };
        match Priority::parse(inline::first_word(value)) {
            Some(priority) => entry.priority = priority,
            None if entry.is_work() => {
                let remedy = "Write highest, high, medium, low or lowest.";
                self.report(Code::UnknownPriority, &line.span(), &entry.title, "This priority is not known.", remedy);
            }
            None => {}
        }
        true
    }

    fn headed_entry(&mut self, lines: &[Line], kind: Kind, done: bool) -> Entry {
        let heading = self.heading(&lines[0]);
        let may_be_marked = self.text[heading.clone()].trim_start_matches(['*', '_', '[']).starts_with(['~', 'x', 'X']);
        let lead = may_be_marked.then(|| lead(self.text, heading.clone(), Naming::Title));
        let is_done = |lead: &Lead| lead.done && is_remark(&self.text[lead.span.end..heading.end.max(lead.span.end)]);
        let is_work = !matches!(kind, Kind::Draft | Kind::Pattern);
        let finished = lead.filter(|lead| is_work && (is_done(lead) || lead.done && kind == Kind::QuickWin));
        let span = extent(lines);
        let title = finished.as_ref().map_or(heading, |lead| lead.name.clone());
        let mut entry = self.entry(kind, title, span.clone(), lines[0].end.min(span.end)..span.end);
        let is_struck_link =
            inline::marked(&entry.title, "~~").is_some_and(|inside| inside.end + 2 == entry.title.len());
        entry.done = done || finished.is_some() || is_work && is_struck_link;
        self.read_body(&mut entry, &lines[1..]);
        entry
    }

    fn listed_entry(&mut self, lines: &[Line], done: bool) -> Option<Entry> {
        let opening = paragraph(lines, self.text)?;
        let lead = lead(self.text, opening.clone(), Naming::Title);
        let span = extent(lines);
        let entry = self.entry(Kind::QuickWin, lead.name, span.clone(), lead.span.end..span.end);
        let mut entry = Entry { opening, done: done || lead.done, is_list_item: true, ..entry };
        for line in &lines[1..] {
            self.read_priority(&mut entry, line);
        }
        (!entry.title.is_empty()).then_some(entry)
    }

    fn entry(&self, kind: Kind, source: Span, span: Span, body: Span) -> Entry {
        let written = &self.text[source.clone()];
        let marks = written.bytes().take_while(|byte| matches!(byte, b'*' | b'_')).count();
        let (title, title_span, link) = match inline::link(&written[marks..], &self.outline.definitions) {
            Some(link) => {
                let start = source.start + marks;
                let inside = start + link.text.start..start + link.text.end;
                let mut title = inline::display(&self.text[inside.clone()]);
                let after = written[marks + link.end..].trim_start_matches(['*', '_']);
                if !after.is_empty() {
                    title = inline::display(&[&self.text[inside.clone()], after].concat());
                }
                (title, inside, Some(link.target.to_owned()))
            }
            None => (inline::display(written), source, None),
        };
        let breakout = link.as_deref().and_then(inline::file_path).map(|path| breakout_path(&path));
        Entry {
            kind,
            key: inline::key(&title),
            title,
            title_span,
            span,
            opening: body.start..body.start,
            body,
            link,
            breakout,
            gates: Vec::new(),
            slices: Vec::new(),
            done: false,
            is_list_item: false,
            is_in_column: false,
            priority: Priority::default(),
            is_damaged: false,
        }
    }

    /// A heading's text, without closing hashes.
    fn heading(&self, line: &Line) -> Span {
        let text = line.text(self.text).trim_end();
        let open = text.trim_end_matches('#');
        let text = if open.ends_with([' ', '\t']) { open } else { text };
        inline::trimmed(self.text, line.content..line.content + text.len())
    }
}

/// A section's title without case, emphasis or ornament.
pub(super) fn section_name(title: &str) -> String {
    inline::key(title.trim_matches(|c: char| !c.is_alphanumeric()))
}

/// A section's name without its number or a remark, as in `3. Exploring (drafts)`.
pub(super) fn section_topic(name: &str) -> &str {
    let unnumbered = name.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.' || c == ')');
    let is_numbered = name[..name.len() - unnumbered.len()].contains(['.', ')']);
    let name = if is_numbered { unnumbered.trim_start() } else { name };
    name.split('(').next().unwrap_or(name).trim_end()
}

/// The kind of the open entries under a section of this name, and whether it holds finished ones.
pub(super) fn section_holds(index: Index, name: &str) -> (Option<Kind>, bool) {
    // `History (2025)` is the history, and `History (undo and redo)` is work.
    let remark = name.split_once('(').map_or("", |(_, remark)| inline::first_word(remark));
    let is_aside = remark.bytes().all(|byte| byte.is_ascii_digit())
        || inline::is_among(remark, "archive archived done shipped old older recent see");
    match (index, section_topic(name)) {
        (Index::Features, "exploring") => (Some(Kind::Draft), false),
        _ if !is_aside => (Some(index.usual_kind()), false),
        (_, "history") | (Index::Features, "implemented") | (Index::Bugs, "fixed") => (None, true),
        (Index::Features | Index::Bugs, "requires lines") => (None, false),
        (Index::Features, "slicing" | "author tooling") => (None, false),
        _ => (Some(index.usual_kind()), false),
    }
}

/// A link is relative to the backlog's folder, but people also write it from the project's root.
fn breakout_path(path: &str) -> String {
    let path = paths::join("", path);
    let bare = inline::bare_path(&path);
    let names_folder = path[..path.len() - bare.len()].contains(|c: char| c.is_ascii_alphabetic());
    if names_folder { bare.to_owned() } else { path }
}

/// The struck or bold text that `span` starts with, else its first sentence.
pub(super) fn lead(text: &str, span: Span, naming: Naming) -> Lead {
    let tick = ["[ ] ", "[x] ", "[X] "].iter().position(|tick| text[span.clone()].starts_with(tick));
    let mut whole = inline::trimmed(text, span.start + tick.map_or(0, |_| 4)..span.end);
    whole.start = whole.end - correction(&text[whole.clone()], naming).map_or(whole.len(), str::len);
    let mut name = whole.clone();
    let mut end = None;
    let mut done = tick.is_some_and(|tick| tick > 0);
    let mut is_bold = false;
    while let Some((mark, inside)) =
        ["~~", "**", "__"].iter().find_map(|mark| Some((*mark, inline::marked(&text[name.clone()], mark)?)))
    {
        if is_bold && mark != "~~" {
            break;
        }
        name = name.start + inside.start..name.start + inside.end;
        end = end.or(Some(name.end + 2));
        done = done || mark == "~~";
        is_bold = is_bold || mark != "~~";
    }
    let written = &text[name.clone()];
    let kept = if end.is_some() { written.trim_end() } else { inline::first_sentence(written) };
    let kept = kept.strip_suffix(['.', '。']).filter(|kept| !kept.ends_with('\\')).unwrap_or(kept);
    let name = inline::trimmed(text, name.start..name.start + kept.len());
    let end = end.unwrap_or(name.end);
    let stop = text[end..whole.end.max(end)].chars().next().filter(|next| matches!(next, '.' | '。'));
    Lead { name, span: whole.start..end + stop.map_or(0, char::len_utf8), done }
}

/// What replaces the one struck word that `written` starts with, as in `~~colour~~ color flag`.
fn correction(written: &str, naming: Naming) -> Option<&str> {
    let inside = inline::marked(written, "~~").filter(|_| naming == Naming::Title)?;
    let struck = &written[inside.clone()];
    let after = written[inside.end + 2..].trim_start();
    let is_word = struck.bytes().all(|byte| byte.is_ascii_alphanumeric());
    let goes_on = after.starts_with(char::is_alphabetic) && inline::first_sentence(after).contains(' ');
    (is_word && goes_on && !is_remark(after)).then_some(after)
}

/// Whether the words after something struck only say what became of it, and are no new name.
fn is_remark(after: &str) -> bool {
    let outcomes = "done shipped fixed landed merged released implemented completed resolved closed dropped removed \
        moved superseded obsolete duplicate cancelled canceled already not no won wontfix see";
    let after = after.trim_start_matches([' ', '*', '_', '~', '`', '[']);
    let is_name = after.starts_with(|c: char| c.is_alphanumeric() || c == '→') || after.starts_with("->");
    !is_name || inline::is_among(inline::first_word(after), outcomes)
}

/// Whether a list item starts as a named piece of work does.
pub(super) fn has_marked_lead(item: &str) -> bool {
    ["**", "__", "~~", "[ ] ", "[x] "].iter().any(|mark| item.starts_with(mark))
}

/// An entry's lines without the rules, link definitions and free-standing comments at their end.
pub(super) fn without_trailer<'a>(mut lines: &'a [Line], text: &str) -> &'a [Line] {
    while let [above @ .., last] = lines
        && matches!(last.role, Role::Blank | Role::Opaque)
        && last.depth == 0
    {
        let written = last.whole(text).trim_end();
        let is_rule = ["---", "***", "___", "* * *", "- - -"].iter().any(|rule| written.starts_with(rule));
        let opens_comment = |line: &Line| line.is_prose() || line.whole(text).starts_with("<!--");
        let comment = written.ends_with("-->").then(|| lines.iter().rposition(opens_comment)).flatten();
        lines = match comment.map(|start| lines.split_at(start)) {
            Some((above @ [.., gap], [first, ..])) if !gap.is_prose() && !first.is_prose() => above,
            _ if last.role == Role::Blank || is_rule || written.starts_with('[') && written.contains("]:") => above,
            _ => break,
        };
    }
    lines
}

/// The top-level list items among `lines`.
pub(super) fn items(lines: &[Line]) -> impl Iterator<Item = &[Line]> {
    let opens = |line: &Line| line.opens_item && line.depth == 1;
    let chunks = lines.chunk_by(move |_, next| next.role == Role::Blank || next.depth > 0 && !opens(next));
    chunks.filter(move |chunk| opens(&chunk[0]))
}

/// The text that `lines` start with, up to a blank line, another block or a label.
pub(super) fn paragraph(lines: &[Line], text: &str) -> Option<Span> {
    let last = lines[paragraph_lines(lines, text) - 1];
    lines[0].is_prose().then(|| inline::trimmed(text, lines[0].content..last.end))
}

pub(super) fn paragraph_lines(lines: &[Line], text: &str) -> usize {
    let goes_on = |line: &&Line| line.continues() && !(line.is_prose() && gates::label(line.text(text)).is_some());
    1 + lines[1..].iter().take_while(goes_on).count()
}

/// One that is indented below a list belongs to the last item, but nobody reads it that way.
fn is_heading(line: &Line, deepest: u8) -> bool {
    matches!(line.role, Role::Heading(level) if level <= deepest) && !line.opens_item
}

/// From the first line to the last that is not blank.
fn extent(lines: &[Line]) -> Span {
    lines[0].start..lines.iter().rfind(|line| line.role != Role::Blank).map_or(lines[0].start, |line| line.end)
}
