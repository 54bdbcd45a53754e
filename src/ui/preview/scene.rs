//! One resolved state of the backlog, as every view sees it.

use std::cell::OnceCell;

use petgraph::graph::{DiGraph, NodeIndex};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use tsify::Tsify;

use super::snapshot::Deliveries;
use crate::rules::backlog::{Backlog, Class, Diagnostic, Document, Entry, EntryId, Index, Kind, Sources, Span, UnitId};
use crate::rules::decisions::BacklogItems;

pub struct Scene {
    pub backlog: Backlog,
    /// The drafts' positions among the entries of the features index.
    drafts: Vec<usize>,
    /// For each item, a name that outlasts edits elsewhere: what the page selects by.
    keys: Vec<String>,
    /// Each unit's class once the supposed units have shipped, and `None` for those.
    classes: Vec<Option<Class>>,
    /// For each unit in a cycle, the cycle's number.
    cycles: FxHashMap<UnitId, usize>,
    /// How each delivered unit stands.
    pub(super) delivered: FxHashMap<UnitId, String>,
    pub(super) search_texts: OnceCell<Vec<String>>,
}

/// A unit's id, or past the last of those, a draft.
pub(super) type Item = usize;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, Tsify)]
#[serde(rename_all = "lowercase")]
pub enum CardState {
    Ready,
    Blocked,
    External,
    Delivered,
    Draft,
    Error,
    /// Only as supposed by "what if".
    Shipped,
}

impl Scene {
    pub(super) fn new(sources: Sources, deliveries: &Deliveries, supposed: &[String]) -> Self {
        let mut backlog = Backlog::resolve(sources);
        let features = backlog.sources.document(Index::Features).entries.iter().enumerate();
        let drafts = features.filter(|(_, entry)| entry.kind == Kind::Draft).map(|(at, _)| at).collect();
        let cycles = cycles(&backlog);
        let delivered = delivered(&backlog, deliveries);
        backlog.set_aside = delivered.keys().copied().collect();
        let (keys, classes, search_texts) = Default::default();
        let mut scene = Self { backlog, drafts, keys, classes, cycles, delivered, search_texts };
        scene.keys = scene.make_keys();
        scene.suppose(supposed);
        scene
    }

    pub(super) fn suppose(&mut self, keys: &[String]) {
        let shipped: Vec<UnitId> = keys.iter().filter_map(|key| self.unit(self.find(key)?)).collect();
        self.classes = self.backlog.what_if(&shipped);
    }

    pub(super) fn items(&self) -> std::ops::Range<Item> {
        0..self.backlog.units.len() + self.drafts.len()
    }

    pub(super) fn unit(&self, item: Item) -> Option<UnitId> {
        (item < self.backlog.units.len()).then_some(item)
    }

    pub(super) fn key(&self, item: Item) -> &str {
        &self.keys[item]
    }

    pub(super) fn find(&self, key: &str) -> Option<Item> {
        self.keys.iter().position(|own| own == key)
    }

    pub(super) fn document(&self, item: Item) -> &Document {
        self.backlog.sources.document(self.entry_id(item).index)
    }

    pub(super) fn entry(&self, item: Item) -> &Entry {
        &self.document(item).entries[self.entry_id(item).position]
    }

    pub(super) fn name(&self, item: Item) -> &str {
        self.unit(item).map_or(&self.entry(item).title, |id| self.backlog.name(id))
    }

    pub(super) fn span(&self, item: Item) -> &Span {
        self.unit(item).map_or(&self.entry(item).span, |id| self.backlog.span(id))
    }

    /// The title of the `##` section that holds the item.
    pub(super) fn section(&self, item: Item) -> &str {
        let sections = &self.document(item).sections;
        let start = self.span(item).start;
        let after = sections.partition_point(|section| section.span.start <= start);
        sections[..after].last().map_or("", |section| &section.title)
    }

    pub(super) fn state(&self, item: Item) -> CardState {
        match self.classes.get(item) {
            None => CardState::Draft,
            Some(None) => CardState::Shipped,
            Some(_) if self.delivered.contains_key(&item) => CardState::Delivered,
            Some(Some(Class::Ready)) => CardState::Ready,
            Some(Some(Class::Blocked)) => CardState::Blocked,
            Some(Some(Class::External)) => CardState::External,
            Some(Some(Class::Error)) => CardState::Error,
        }
    }

    /// Whether "what if" has cleared the last of the item's blockers.
    pub(super) fn is_freed(&self, item: Item) -> bool {
        matches!(self.state(item), CardState::Ready | CardState::External)
            && self.backlog.units[item].class == Class::Blocked
    }

    /// The units that `id` waits for, each once.
    pub(super) fn needs(&self, id: UnitId) -> Vec<UnitId> {
        let mut needs: Vec<UnitId> = self.backlog.units[id].blockers.iter().map(|blocker| blocker.unit).collect();
        needs.sort_unstable();
        needs.dedup();
        needs
    }

    /// The units that are ready once `id` and the supposed units have shipped, and not without `id`.
    pub(super) fn unblocks(&self, id: UnitId) -> Vec<UnitId> {
        let mut waiting = self.backlog.dependents(id);
        waiting.retain(|&other| {
            let unit = &self.backlog.units[other];
            let is_met = |need: UnitId| need == id || self.state(need) == CardState::Shipped;
            unit.class == Class::Blocked
                && self.state(other) != CardState::Shipped
                && unit.externals.is_empty()
                && unit.blockers.iter().all(|blocker| is_met(blocker.unit))
        });
        waiting
    }

    pub(super) fn cycle(&self, id: UnitId) -> Option<usize> {
        self.cycles.get(&id).copied()
    }

    /// The item that a diagnostic is about: the slice that it lies in, else the entry's first unit.
    pub(super) fn owner(&self, found: &Diagnostic) -> Option<Item> {
        let Some(index) = Index::of_file(&found.file) else {
            return self.items().find(|item| self.entry(*item).breakout.as_ref() == Some(&found.file));
        };
        let entries = &self.backlog.sources.document(index).entries;
        let holds = |span: &Span| (span.start..=span.end).contains(&found.span.start);
        let position = entries.partition_point(|entry| entry.span.start <= found.span.start).checked_sub(1)?;
        let entry = holds(&entries[position].span).then_some(EntryId { index, position })?;
        let items = || self.items().filter(|item| self.entry_id(*item) == entry);
        items().find(|item| holds(self.span(*item))).or_else(|| items().next())
    }

    pub(super) fn entry_id(&self, item: Item) -> EntryId {
        match self.backlog.units.get(item) {
            Some(unit) => unit.entry,
            None => EntryId { index: Index::Features, position: self.drafts[item - self.backlog.units.len()] },
        }
    }

    fn make_keys(&self) -> Vec<String> {
        let mut seen: FxHashMap<&str, usize> = FxHashMap::default();
        // A title never holds a line break, so a numbered key is no other item's title.
        let key = |item| match *seen.entry(self.name(item)).and_modify(|times| *times += 1).or_insert(1) {
            1 => self.name(item).to_owned(),
            times => format!("{}\n{times}", self.name(item)),
        };
        self.items().map(key).collect()
    }
}

fn delivered(backlog: &Backlog, deliveries: &Deliveries) -> FxHashMap<UnitId, String> {
    let items = std::cell::LazyCell::new(|| BacklogItems::new(backlog, ""));
    deliveries.iter().filter_map(|(key, standing)| Some((items.with_key(key)?, standing.clone()))).collect()
}

/// Every member of a cycle is in error, so only those units are searched.
fn cycles(backlog: &Backlog) -> FxHashMap<UnitId, usize> {
    let broken: Vec<UnitId> = backlog.in_class(Class::Error).collect();
    let mut graph: DiGraph<(), ()> = DiGraph::with_capacity(broken.len(), 0);
    broken.iter().for_each(|_| _ = graph.add_node(()));
    for (to, id) in broken.iter().enumerate() {
        let needs = backlog.units[*id].blockers.iter().filter_map(|blocker| broken.binary_search(&blocker.unit).ok());
        needs.for_each(|from| _ = graph.add_edge(NodeIndex::new(from), NodeIndex::new(to), ()));
    }
    let components = petgraph::algo::kosaraju_scc(&graph).into_iter().filter(|members| members.len() > 1);
    let numbered = components.enumerate().flat_map(|(number, members)| members.into_iter().map(move |m| (m, number)));
    numbered.map(|(member, number)| (broken[member.index()], number)).collect()
}
