//! Shipping a unit: its text goes to the history, and every link to it goes away.

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::{Edit, Subject, scaffold};
use crate::base::failure::{Failure, Result};
use crate::base::text;
use crate::rules::backlog::gate_edits::escape;
use crate::rules::backlog::lookup::{self, Lookup, Target};
use crate::rules::backlog::outline::{Outline, Role};
use crate::rules::backlog::*;

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shipment {
    /// As [`Backlog::find`] takes it.
    pub title: String,
    /// It may hold inline Markdown.
    pub note: String,
    pub commit: Option<String>,
}

/// Tells the links to the unit that ships from all others.
struct Links<'a> {
    backlog: &'a Backlog,
    lookup: Lookup<'a>,
    unit: &'a Unit,
}

impl Backlog {
    pub(super) fn ship(&self, shipment: &Shipment, begun: Option<&Subject>) -> Result<Edit> {
        let mut edit = self.edit();
        let lookup = Lookup::new(&self.sources);
        let namesakes = |index: Index, title: &str| -> Vec<UnitId> {
            self.ids().filter(|id| self.units[*id].entry.index == index && self.units[*id].title == title).collect()
        };
        let id = match begun.map(|begun| begun.among(&namesakes(begun.index, &begun.title))) {
            Some(None) => return Ok(edit),
            Some(Some(id)) => id,
            None => self.find_unshipped(&lookup, &shipment.title)?,
        };
        let unit = &self.units[id];
        let entry = self.entry(id);
        let document = self.document(id);
        let index = unit.entry.index;
        let title = &unit.title;
        Index::ALL.into_iter().try_for_each(|index| self.refuse_conflicts(index))?;
        if let Some(error) = self.errors().find(|error| entry.is_damaged && error.title == entry.title) {
            // What follows a mistyped heading is another entry, which must not ship with this one.
            return Err(Failure::usage(error.to_string()));
        }
        edit.subject = Some(Subject::new(index, title, self.line(id), id, &namesakes(index, title)));
        edit.waits_for = self.waits_for(id);

        let leaves = entry.slices.iter().filter(|slice| !slice.shipped).count() <= 1;
        let is_unread = |found: &&Diagnostic| found.code == Code::UnreadWork && entry.span.contains(&found.span.start);
        if let Some(notice) = document.diagnostics.iter().find(is_unread).filter(|_| leaves) {
            return Err(Failure::usage(format!("Nothing was changed, as other work may leave with it. {notice}")));
        }
        let history = index.history_file().expect("only patterns have no history, and they are not work");
        let old = self.sources.text(history).filter(|text| !text::without_bom(text).trim().is_empty());
        let ending = splice::line_ending(old.unwrap_or(&document.text));
        let record = self.record(id, shipment, leaves).replace('\n', ending);
        if begun.is_none() || !old.is_some_and(|old| old.contains(&record)) {
            let template = scaffold::template(history).replace('\n', ending);
            edit.put(history, append_record(old.unwrap_or(&template), &record));
        }

        let links = Links { backlog: self, lookup, unit };
        let waiting: FxHashSet<EntryId> = self.dependents(id).iter().map(|other| self.units[*other].entry).collect();
        for other in Index::ALL.into_iter().filter(|other| *other != index) {
            edit.splice(other.file(), &links.drop_in(other, &waiting));
        }
        let mut splices = links.drop_in(index, &waiting);
        match unit.slice {
            Some(slice) if !leaves => splices.extend(links.strike(slice)),
            _ => splices.push(document.remove(entry)),
        }
        edit.splice(index.file(), &splices);
        edit.became_ready = self.freed_by(id, &edit);
        Ok(edit)
    }

    /// A repeated command must not go on to ship whatever else starts with the same words.
    fn find_unshipped(&self, lookup: &Lookup, typed: &str) -> Result<UnitId> {
        let found = self.find(typed);
        let key = inline::key(&text::one_line(typed));
        let path = typed.trim().replace('\\', "/");
        let is_file = |own: &String| lookup::names_file(&lookup::path_key(&path), own);
        let is_named = |id: &UnitId| {
            let entry = self.entry(*id);
            entry.key == key || inline::key(self.name(*id)) == key || entry.breakout.as_ref().is_some_and(is_file)
        };
        let has_shipped = || lookup.target(&escape(typed), "") == Target::Shipped || lookup.has_shipped_file(&path);
        if !found.as_ref().is_ok_and(is_named) && has_shipped() {
            let problem = format!("\"{}\" has already shipped.", text::one_line(typed));
            return Err(Failure::usage(format!("{problem} To ship something else, type more of its title.")));
        }
        Ok(found?)
    }

    /// The graph knows, unless errors hide part of it.
    fn freed_by(&self, id: UnitId, edit: &Edit) -> Vec<String> {
        if self.errors().next().is_none() {
            return self.unblocks(id).iter().map(|id| self.units[*id].title.clone()).collect();
        }
        let known: FxHashSet<&str> = self.in_class(Class::Ready).map(|id| self.units[id].title.as_str()).collect();
        let after = Backlog::resolve(edit.after()).units.into_iter();
        after.filter(|unit| unit.class == Class::Ready && !known.contains(&*unit.title)).map(|u| u.title).collect()
    }

    /// The history's list items: the slice's, then the entry's with all its text if it `leaves`.
    fn record(&self, id: UnitId, shipment: &Shipment, leaves: bool) -> String {
        let document = self.document(id);
        let entry = self.entry(id);
        let mut note = text::one_line(&shipment.note);
        if !note.is_empty() {
            note += if note.ends_with(['.', '。', '!', '?']) { " " } else { ". " };
        }
        note += &shipment.commit.as_ref().map_or("Shipped.".into(), |id| format!("Shipped at {}.", escape(id)));
        let item = |slice: Option<&Slice>| {
            let mut name = document.name_source(entry, slice);
            if name.contains(['*', '~']) || name.starts_with(['_', '#', '>', '-', '+', '`']) {
                name = escape(&inline::display(&name));
            }
            match (entry.kind, document.breakout_target(entry)) {
                (Kind::Feature, Some(target)) => format!("- [{name}]({target}): {note}"),
                // A colon in the note would blur where the title ends.
                (Kind::Feature, None) if !note.contains(": ") => format!("- {name}: {note}"),
                (_, Some(target)) => format!("- **{name}** {note} [Details]({target})"),
                (_, None) => format!("- **{name}** {note}"),
            }
        };
        let mut items: Vec<String> = self.slice(id).map(|slice| item(Some(slice))).into_iter().collect();
        if leaves {
            let body = document.without_gates(entry, &entry.body);
            let body = body.trim_start_matches([' ', ':']).trim_start_matches('\n');
            // A list item's further lines are indented already.
            let is_nested = |at: usize, line: &str| entry.is_list_item && at > 0 && line.starts_with("  ");
            let indent = |(at, line): (usize, &str)| match line.is_empty() || is_nested(at, line) {
                true => format!("\n{line}"),
                false => format!("\n  {line}"),
            };
            let body: String = body.lines().enumerate().map(indent).collect();
            items.push([item(None).as_str(), if body.is_empty() { "" } else { "\n" }, &body].concat());
        }
        items.join("\n")
    }
}

impl Links<'_> {
    fn lead_here(&self, document: &Document, item: &Item) -> bool {
        let ItemKind::Link { text, target } = &item.kind else { return false };
        matches!(self.lookup.target(&document.text[text.clone()], target), Target::Open { entry, slice }
            if entry == self.unit.entry && slice.unwrap_or(0) == self.unit.slice.unwrap_or(0))
    }

    /// The graph names the `waiting` entries. Gate lines that it does not read, such as a draft's, are searched too.
    fn drop_in(&self, index: Index, waiting: &FxHashSet<EntryId>) -> Vec<Splice> {
        let document = self.backlog.sources.document(index);
        let may_link = |(position, entry): &(usize, &Entry)| {
            let id = EntryId { index, position: *position };
            let is_read_whole = entry.kind.has_gates() && entry.slices.is_empty() && !entry.is_damaged;
            id != self.unit.entry && !entry.done && (waiting.contains(&id) || !is_read_whole)
        };
        let gates = document.entries.iter().enumerate().filter(may_link).flat_map(|(_, entry)| entry.all_gates());
        gates.flat_map(|gate| self.drop_from(document, gate)).collect()
    }

    fn drop_from(&self, document: &Document, gate: &Gate) -> Vec<Splice> {
        let positions: Vec<_> = (0..gate.items.len()).filter(|at| self.lead_here(document, &gate.items[*at])).collect();
        if positions.is_empty() { Vec::new() } else { document.drop_items(gate, &positions) }
    }

    /// Strikes a slice that is not the last. If the entry's gates were its own, the next slice's take their place.
    fn strike(&self, shipped: usize) -> Vec<Splice> {
        let document = self.backlog.sources.document(self.unit.entry.index);
        let entry = self.lookup.entry(self.unit.entry);
        let Slice { lead, gates, .. } = &entry.slices[shipped];
        let mut splices = document.delete_gates(gates);
        splices.extend([lead.start, lead.end].map(|at| Splice::insert(at, "~~")));
        if document.text[..lead.start].ends_with("[ ] ") {
            splices.push(Splice::new(lead.start - 3..lead.start - 2, "x"));
        }
        let open = entry.slices.iter().enumerate().filter(|(at, slice)| !slice.shipped && *at != shipped);
        let mut open = open.map(|(_, slice)| slice);
        if entry.next_slice() == Some(shipped)
            && let Some(next) = open.next()
        {
            let items = |kind| {
                let items = next.gates.iter().filter(|gate| gate.kind == kind).flat_map(|gate| &gate.items);
                document.item_sources(items.filter(|item| !self.lead_here(document, item)))
            };
            let requires = items(GateKind::Requires);
            let externals = items(GateKind::External);
            splices.extend(document.set_gates(entry, &requires, &externals, &next.gates));
            splices.extend(document.delete_gates(&next.gates));
        } else {
            splices.extend(entry.gates.iter().flat_map(|gate| self.drop_from(document, gate)));
        }
        splices.extend(open.flat_map(|slice| &slice.gates).flat_map(|gate| self.drop_from(document, gate)));
        splices
    }
}

/// At the end of the Entries section, else of the file.
fn append_record(history: &str, record: &str) -> String {
    let lines = Outline::of(history).lines;
    let ending = splice::line_ending(history);
    let mut sections = lines.chunk_by(|_, next| !matches!(next.role, Role::Heading(..=2)) || next.depth > 0);
    let entries = sections.find(|lines| lines[0].text(history).trim().eq_ignore_ascii_case("entries"));
    let last = entries.unwrap_or(&lines).iter().rfind(|line| line.role != Role::Blank).unwrap_or(&lines[0]);
    let gap = ending.repeat(if last.opens_item && last.depth == 1 { 1 } else { 2 });
    let close = if last.end == history.len() { ending } else { "" };
    apply_splices(history, [&Splice::insert(last.end, [&gap, record, close].concat())])
}
