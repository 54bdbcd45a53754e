//! The resolved backlog: a graph of units, each an entry or one slice of an entry.

use petgraph::Direction;
use petgraph::graph::{DiGraph, NodeIndex};
use serde::Serialize;

use super::{Diagnostic, Document, Entry, Gate, Index, Kind, Slice, Sources, Span, parse};

#[derive(Debug, Clone)]
pub struct Backlog {
    pub sources: Sources,
    /// Quick wins, features, then bugs, each in file order.
    pub units: Vec<Unit>,
    /// By file, then by place.
    pub diagnostics: Vec<Diagnostic>,
    /// Units that are delivered and have not shipped. They are listed under no class, and never recommended.
    pub set_aside: Vec<UnitId>,
    /// An edge leads from a unit to one that waits for it.
    pub(super) graph: DiGraph<(), ()>,
    pub(super) chains: Vec<usize>,
}

/// A position in [`Backlog::units`]. It means nothing after an edit.
pub type UnitId = usize;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct EntryId {
    pub index: Index,
    pub position: usize,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Unit {
    /// `Title`, or `[Title: Slice]`.
    pub title: String,
    pub entry: EntryId,
    pub slice: Option<usize>,
    pub class: Class,
    pub blockers: Vec<Blocker>,
    pub externals: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Class {
    Ready,
    Blocked,
    External,
    /// A structural error, such as a cycle, stands in place of a class.
    Error,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Blocker {
    pub unit: UnitId,
    pub via: Via,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Via {
    /// A link that names the unit.
    Link,
    /// A plain link to a sliced feature.
    FirstSlice,
    /// Later slices wait for the first.
    Implicit,
}

impl Backlog {
    pub fn ids(&self) -> std::ops::Range<UnitId> {
        0..self.units.len()
    }

    pub fn in_class(&self, class: Class) -> impl Iterator<Item = UnitId> {
        self.ids().filter(move |id| self.units[*id].class == class && !self.set_aside.contains(id))
    }

    pub fn errors(&self) -> impl Iterator<Item = &Diagnostic> {
        self.diagnostics.iter().filter(|diagnostic| diagnostic.is_error())
    }

    pub fn drafts(&self) -> impl Iterator<Item = &Entry> {
        self.sources.document(Index::Features).entries.iter().filter(|entry| entry.kind == Kind::Draft)
    }

    pub fn document(&self, id: UnitId) -> &Document {
        self.sources.document(self.units[id].entry.index)
    }

    pub fn entry(&self, id: UnitId) -> &Entry {
        &self.document(id).entries[self.units[id].entry.position]
    }

    pub fn slice(&self, id: UnitId) -> Option<&Slice> {
        self.units[id].slice.map(|slice| &self.entry(id).slices[slice])
    }

    /// The slice's lines, else the entry's.
    pub fn span(&self, id: UnitId) -> &Span {
        self.slice(id).map_or(&self.entry(id).span, |slice| &slice.span)
    }

    pub fn line(&self, id: UnitId) -> usize {
        self.document(id).line_at(self.span(id).start) + 1
    }

    /// The title without a slice's brackets.
    pub fn name(&self, id: UnitId) -> &str {
        let title = &self.units[id].title;
        if self.units[id].slice.is_some() { &title[1..title.len() - 1] } else { title }
    }

    pub fn label(&self, blocker: Blocker) -> String {
        [self.name(blocker.unit), ["", " (MVP)", " (implicit MVP gate)"][blocker.via as usize]].concat()
    }

    /// Its blockers' labels, then its external gates.
    pub fn waits_for(&self, id: UnitId) -> Vec<String> {
        let unit = &self.units[id];
        unit.blockers.iter().map(|blocker| self.label(*blocker)).chain(unit.externals.iter().cloned()).collect()
    }

    pub fn excerpt(&self, id: UnitId) -> String {
        self.document(id).excerpt(&self.entry(id).opening)
    }

    /// What the unit asks for, in its own words, with the link definitions that those use. It leaves out gate lines
    /// and other slices, so shipping other work never changes it.
    pub fn own_text(&self, id: UnitId) -> String {
        let document = self.document(id);
        let entry = self.entry(id);
        let own = self.units[id].slice;
        let lines = &document.outline.lines[document.line_at(entry.span.start)..=document.line_at(entry.span.end)];
        let end = parse::without_trailer(lines, &document.text).last().map_or(entry.span.end, |line| line.end);
        let mut parts = Vec::new();
        let mut start = entry.span.start;
        for (at, slice) in entry.slices.iter().enumerate().filter(|_| own.is_some()) {
            parts.push(start..slice.span.start.max(start));
            parts.extend((own == Some(at)).then(|| slice.span.clone()));
            start = slice.span.end;
        }
        parts.push(start..end.max(start));
        parts.retain(|span| !document.text[span.clone()].trim().is_empty());
        let parts: Vec<String> = parts.iter().map(|span| document.without_gates(entry, span)).collect();
        let parts = parts.iter().map(|part| part.trim_matches('\n')).filter(|part| !part.is_empty());
        let text = parts.collect::<Vec<_>>().join("\n\n");
        match document.definitions_for(&text) {
            definitions if definitions.is_empty() => text,
            definitions => format!("{text}\n{definitions}"),
        }
    }

    /// The breakout's text, if it was read.
    pub fn breakout_text(&self, id: UnitId) -> Option<&str> {
        self.sources.text(self.entry(id).breakout.as_deref()?)
    }

    /// The units that wait for this one, in order.
    pub fn dependents(&self, id: UnitId) -> Vec<UnitId> {
        let waiting = self.graph.neighbors_directed(NodeIndex::new(id), Direction::Outgoing);
        let mut waiting: Vec<UnitId> = waiting.map(NodeIndex::index).collect();
        waiting.reverse();
        waiting
    }

    /// How many units the longest chain behind this one holds, itself aside.
    pub fn chain(&self, id: UnitId) -> usize {
        self.chains[id]
    }

    /// The units that shipping this one makes ready.
    pub fn unblocks(&self, id: UnitId) -> Vec<UnitId> {
        let is_freed =
            |unit: &Unit| unit.externals.is_empty() && unit.blockers.iter().all(|blocker| blocker.unit == id);
        let mut waiting = self.dependents(id);
        waiting.retain(|other| self.units[*other].class == Class::Blocked && is_freed(&self.units[*other]));
        waiting
    }

    /// Each unit's class if `shipped` were shipped, and `None` for those.
    pub fn what_if(&self, shipped: &[UnitId]) -> Vec<Option<Class>> {
        let mut gone = vec![false; self.units.len()];
        shipped.iter().for_each(|id| gone[*id] = true);
        let class = |unit: &Unit| match unit.class {
            Class::Blocked => Class::of(unit.blockers.iter().any(|blocker| !gone[blocker.unit]), &unit.externals),
            class => class,
        };
        self.units.iter().zip(&gone).map(|(unit, gone)| (!gone).then(|| class(unit))).collect()
    }
}

impl Class {
    pub(super) fn of(is_blocked: bool, externals: &[String]) -> Self {
        match (is_blocked, externals) {
            (true, _) => Self::Blocked,
            (false, []) => Self::Ready,
            (false, _) => Self::External,
        }
    }
}

impl Entry {
    /// The gate lines that hold for a slice, or for the entry as a whole: the entry's, and the slice's own.
    pub fn gates_of(&self, slice: Option<usize>) -> [&[Gate]; 2] {
        match slice {
            _ if !self.kind.has_gates() => [&[], &[]],
            Some(at) if slice == self.next_slice() => [&self.gates, &self.slices[at].gates],
            Some(at) => [&[], &self.slices[at].gates],
            None => [&self.gates, &[]],
        }
    }
}
