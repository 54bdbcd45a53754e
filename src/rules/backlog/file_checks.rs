//! What is wrong with one index whatever the others hold: damage, and work that would go unread.

use super::gates::{self, GateKind, Label};
use super::outline::{Line, Role};
use super::parse::{self, Parser};
use super::{Code, Diagnostic, Index, Kind, Section, Span, Splice, inline};

impl Parser<'_> {
    pub(super) fn check(&mut self) {
        self.check_lines();
        self.check_blocks();
        let found: Vec<_> = self.sections.iter().filter_map(|section| self.unread_work(section)).collect();
        self.diagnostics.extend(found);
    }

    fn check_lines(&mut self) {
        let mut conflict: Option<Span> = None;
        for line in &self.outline.lines {
            if line.role == Role::Conflict {
                let start = conflict.take().map_or(line.start, |open| open.start);
                conflict = Some(start..line.end);
                if line.whole(self.text).starts_with('>') {
                    self.conflict(conflict.take());
                }
            } else if let Some(marker) = heading_repair(line, self.text) {
                let remedy = "Start the line with `#` signs and an ordinary space.";
                let errors = self.damage(Code::MistypedHeading, &line.span(), "This is not a heading.", remedy);
                let repaired = |error: Diagnostic| error.repaired_by("Make it a heading", vec![marker.clone()], false);
                self.diagnostics.extend(errors.into_iter().map(repaired));
            }
        }
        self.conflict(conflict);
    }

    /// A block whose end was forgotten runs to the end of the file, or into the next block.
    fn check_blocks(&mut self) {
        let text = self.text;
        let all = &self.outline.lines;
        // A bare fence that opens a broken block may have been meant to close one, which breaks the block above too.
        let mut is_displaced = false;
        for block in self.outline.blocks.iter().rev() {
            let lines = &all[block.clone()];
            let opener = lines[0].whole(text).trim_start_matches(|c| !matches!(c, '`' | '~' | '<')).trim_end();
            let (is_closed, holds_opener) = ending(opener, lines, text);
            let is_fence = !opener.starts_with('<');
            let is_broken = !is_closed || holds_opener || is_fence && is_displaced;
            if is_fence && lines[0].depth == 0 {
                is_displaced = is_broken && opener.trim_start_matches(['`', '~']).is_empty();
            }
            let is_structure = |line: &&Line| {
                let written = line.whole(text).trim_start();
                written.starts_with("### ") || matches!(gates::label(written), Some((Label::Gate(_), _)))
            };
            let hidden = (is_broken && self.index != Index::Patterns).then(|| lines[1..].iter().find(is_structure));
            if let Some(hidden) = hidden.flatten() {
                let number = all.partition_point(|line| line.start <= hidden.start);
                let problem = format!("This block is not closed where it should be, and hides line {number}.");
                let errors =
                    self.damage(Code::RunawayBlock, &lines[0].span(), &problem, "Close it on a line of its own.");
                self.diagnostics.extend(errors);
            } else if !is_closed
                && (is_fence || opener.starts_with("<!--"))
                && all[block.end..].iter().all(|line| line.role == Role::Blank)
            {
                let problem = "This block is never closed, so nothing after it is read.";
                self.report(Code::UnclosedBlock, &lines[0].span(), self.index.file(), problem, "Close it.");
            }
        }
    }

    /// Looks above the section's first entry.
    fn unread_work(&self, section: &Section) -> Option<Diagnostic> {
        let text = self.text;
        let lines = &self.outline.lines;
        let kind = section.holds?;
        let first = self.entries.get(self.entries.partition_point(|entry| entry.span.start < section.span.start));
        let first = first.map(|entry| entry.span.start).filter(|start| *start < section.span.end);
        let number = |offset: usize| lines.partition_point(|line| line.start < offset);
        let lines = &lines[number(section.span.start)..number(first.unwrap_or(section.span.end))];
        let mut prose = lines.iter().filter(|line| line.is_prose() && !line.text(text).starts_with("Nothing "));
        let is_titled = !section.title.is_empty();
        let title = if is_titled { &section.title } else { self.index.file() };
        let notice =
            |code, line: &Line, problem, remedy| self.place().diagnostic(code, &line.span(), title, problem, remedy);
        if kind == Kind::QuickWin && is_titled && first.is_none() {
            let problem = "This section has prose but no entries.";
            let remedy = "Make each quick win a list item.";
            return prose.next().map(|_| notice(Code::ProseOnlySection, &lines[0], problem, remedy));
        } else if !kind.has_gates() {
            return None;
        }
        let may_list_work = first.is_none() && (is_titled || self.entries.is_empty());
        let is_for_work = parse::section_name(&section.title) == "open";
        prose.find_map(|line| {
            let written = line.text(text);
            let is_item = line.opens_item && line.depth == 1;
            let is_work = match gates::label(written) {
                Some((Label::Gate(GateKind::Requires), length)) => gates::is_requirement(written[length..].trim()),
                Some((Label::Gate(_), _)) => is_titled && line.role == Role::Opening,
                label if may_list_work && label.is_none() && parse::has_marked_lead(written) => is_item,
                _ => is_item && is_for_work && first.is_none() && !gates::is_none(inline::first_word(written)),
            };
            let problem = "This belongs to no entry, so it is not read.";
            is_work.then(|| notice(Code::UnreadWork, line, problem, "Start each entry with a `###` heading."))
        })
    }

    fn conflict(&mut self, span: Option<Span>) {
        let problem = "A merge left conflict markers here.";
        let remedy = "Keep one side and delete the markers.";
        let errors = span.map(|span| self.damage(Code::ConflictMarkers, &span, problem, remedy));
        self.diagnostics.extend(errors.unwrap_or_default());
    }

    /// An error for each entry that `span` touches, else one for the file.
    fn damage(&mut self, code: Code, span: &Span, problem: &str, remedy: &str) -> Vec<Diagnostic> {
        let place = self.place();
        let first = self.entries.partition_point(|entry| entry.span.end <= span.start);
        let touched = self.entries[first..].iter_mut().take_while(|entry| entry.span.start < span.end);
        let errors: Vec<_> = touched
            .map(|entry| {
                entry.is_damaged = true;
                place.diagnostic(code, span, &entry.title, problem, remedy)
            })
            .collect();
        if errors.is_empty() { vec![place.diagnostic(code, span, place.file, problem, remedy)] } else { errors }
    }
}

/// Whether a block is closed, and whether another of its kind opens inside it.
fn ending(opener: &str, lines: &[Line], text: &str) -> (bool, bool) {
    let last = lines.iter().rposition(|line| line.role != Role::Blank).unwrap_or(0);
    let closer = lines[last].whole(text).trim();
    let mut inside = lines[1..].iter();
    if opener.starts_with("<!--") {
        return (closer.contains("-->"), inside.any(|line| line.whole(text).contains("<!--")));
    } else if opener.starts_with('<') {
        return (
            closer.contains("</") || closer.ends_with('>') && (last == 0 || closer.contains(['/', '?', ']'])),
            false,
        );
    }
    let fence = &opener[..opener.len() - opener.trim_start_matches(['`', '~']).len()];
    let is_bare = |written: &str| written.trim_start_matches(['`', '~']).is_empty();
    let opens = |line: &Line| {
        let written = line.whole(text).trim();
        written.starts_with(fence) && !is_bare(written) && line.indent(text) < lines[0].indent(text) + 4
    };
    (last > 0 && closer.starts_with(fence) && is_bare(closer), inside.any(opens))
}

/// Prose that looks like a heading lacks its space, is bold, or holds a character that pasting brought along unseen.
fn heading_repair(line: &Line, text: &str) -> Option<Splice> {
    let whole = line.is_prose().then(|| line.whole(text))?;
    let marked = whole.trim_start_matches([' ', '\u{a0}', '\u{200b}', '\u{3000}', '\u{feff}']);
    let (bold, marked) = marked.split_at(if marked.starts_with("**### ") { 2 } else { 0 });
    let rest = marked.strip_prefix("##")?.trim_start_matches('#');
    let marker = format!("{} {bold}", &marked[..(marked.len() - rest.len()).min(6)]);
    let title = rest.trim_start();
    (!title.is_empty()).then(|| Splice::new(line.start..line.end - title.len(), marker))
}
