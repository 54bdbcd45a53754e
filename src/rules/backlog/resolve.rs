//! Linking the parsed files into units, and finding every structural error on the way.

use petgraph::graph::{DiGraph, NodeIndex};

use super::lookup::{self, Lookup, Mention, Target};
use super::*;

/// Guessing a title compares it with every other, so a backlog with many unknown links gets only some guesses.
const GUESSES: usize = 25;
/// Likewise for plain text in Requires, where a guess holds back a repair.
const CHECKED_TEXTS: usize = 500;
/// How many titles a message lists.
const LISTED: usize = 8;
/// A gate line with more faults than this is a stray paste, and gets one error.
const MOST_FAULTS: usize = 1000;

impl Backlog {
    pub fn resolve(mut sources: Sources) -> Self {
        let mut resolver = Resolver::new(&sources);
        (0..resolver.units.len()).for_each(|id| resolver.resolve(id));
        resolver.note_repeats();
        let Resolver { units, mut diagnostics, edges, .. } = resolver;
        diagnostics.extend(Index::ALL.iter().flat_map(|index| sources.document(*index).diagnostics.iter().cloned()));
        checks::breakouts(&mut sources, &mut diagnostics);

        let mut graph = DiGraph::with_capacity(units.len(), edges.len());
        units.iter().for_each(|_| _ = graph.add_node(()));
        edges.into_iter().for_each(|(from, to)| _ = graph.add_edge(NodeIndex::new(from), NodeIndex::new(to), ()));
        let mut backlog =
            Self { chains: vec![0; units.len()], set_aside: Vec::new(), sources, units, diagnostics, graph };
        backlog.measure_chains();
        diagnostic::sort(&mut backlog.diagnostics);
        backlog
    }

    /// Components come with the dependents first, so each chain builds on those already measured.
    fn measure_chains(&mut self) {
        for component in petgraph::algo::kosaraju_scc(&self.graph) {
            if let [node] = component[..] {
                let behind = self.graph.neighbors(node).map(|next| self.chains[next.index()] + 1);
                self.chains[node.index()] = behind.max().unwrap_or(0);
            } else {
                self.report_cycle(component.into_iter().map(NodeIndex::index).collect());
            }
        }
    }

    fn report_cycle(&mut self, mut members: Vec<UnitId>) {
        members.sort_unstable();
        let size = members.len();
        let problem = format!("These wait for each other: {}.", listed(members.iter().map(|id| self.name(*id))));
        let first = members[0];
        let remedy = "Remove one of the links between them, or split an entry.";
        let entry = self.entry(first);
        let span = entry
            .gates_of(self.units[first].slice)
            .into_iter()
            .flatten()
            .next()
            .map_or(&entry.title_span, |gate| &gate.span);
        let error =
            self.document(first).place().diagnostic(Code::Cycle, span, &format!("{size}-node cycle"), &problem, remedy);
        self.diagnostics.push(error);
        for id in members {
            self.units[id].class = Class::Error;
        }
    }
}

struct Resolver<'a> {
    sources: &'a Sources,
    lookup: Lookup<'a>,
    units: Vec<Unit>,
    /// For each index and entry, its first unit.
    first_units: [Vec<UnitId>; 4],
    edges: Vec<(UnitId, UnitId)>,
    /// For each unit, the last unit found to wait for it, and how.
    last_waiter: Vec<Option<(UnitId, Via)>>,
    diagnostics: Vec<Diagnostic>,
    guesses: usize,
    plain_texts: usize,
}

impl<'a> Resolver<'a> {
    fn new(sources: &'a Sources) -> Self {
        let mut units = Vec::new();
        let mut first_units = <[Vec<UnitId>; 4]>::default();
        for (id, entry) in lookup::entries(sources) {
            first_units[id.index as usize].push(units.len());
            let unit = |title, slice| Unit {
                title,
                entry: id,
                slice,
                class: Class::Ready,
                blockers: vec![],
                externals: vec![],
            };
            if entry.is_work() && entry.next_slice().is_none() {
                units.push(unit(entry.title.clone(), None));
            } else if entry.is_work() {
                let open = entry.slices.iter().enumerate().filter(|(_, slice)| !slice.shipped);
                units.extend(open.map(|(at, slice)| unit(format!("[{}: {}]", entry.title, slice.name), Some(at))));
            }
        }
        let lookup = Lookup::new(sources);
        let last_waiter = vec![None; units.len()];
        Self {
            sources,
            lookup,
            units,
            first_units,
            edges: Vec::new(),
            last_waiter,
            diagnostics: Vec::new(),
            guesses: 0,
            plain_texts: 0,
        }
    }

    fn resolve(&mut self, id: UnitId) {
        let Unit { entry: entry_id, slice, .. } = self.units[id];
        let entry = self.lookup.entry(entry_id);
        let document = self.sources.document(entry_id.index);
        let lacks_requires = entry.kind.has_gates() && !entry.has_requires();
        let is_spent = slice.is_none() && !entry.slices.is_empty();
        if slice.is_some_and(|slice| slice > 0) && !entry.slices[0].shipped {
            self.block(id, self.first_unit(entry_id), Via::Implicit);
        }
        if entry.is_damaged || lacks_requires || is_spent {
            self.units[id].class = Class::Error;
        }
        if slice == entry.next_slice() && !entry.is_damaged {
            self.diagnostics.extend(checks::entry(document, entry, is_spent, lacks_requires));
        }
        for gates in entry.gates_of(slice).into_iter().filter(|_| !entry.is_damaged && !is_spent) {
            // The next slice may repeat what the entry's lines say.
            let known = self.units[id].externals.len();
            gates.iter().for_each(|gate| self.read_gate(id, gates, gate));
            if known > 0 {
                let externals = &mut self.units[id].externals;
                let mut added = externals.split_off(known);
                added.retain(|words| !externals.contains(words));
                externals.extend(added);
            }
        }
        let unit = &mut self.units[id];
        if unit.class != Class::Error {
            unit.class = Class::of(!unit.blockers.is_empty(), &unit.externals);
        }
    }

    fn read_gate(&mut self, id: UnitId, gates: &[Gate], gate: &Gate) {
        let document = self.sources.document(self.units[id].entry.index);
        if gate.items.is_empty() {
            self.fail(id, checks::empty_gate(document, &self.units[id].title, gate));
        }
        let before = self.diagnostics.len();
        let mut in_prose = None;
        for (position, item) in gate.items.iter().enumerate() {
            match (gate.kind, &item.kind) {
                (GateKind::Requires, ItemKind::None) => {}
                (GateKind::Requires, ItemKind::Link { text, target }) => self.link(id, gate, position, text, target),
                (GateKind::External, ItemKind::Text) => self.units[id].externals.push(document.shown(&item.span)),
                _ => {
                    let in_prose = *in_prose.get_or_insert_with(|| document.holds_prose(gate));
                    let error =
                        checks::misplaced_item(document, &self.units[id].title, gates, gate, position, in_prose);
                    self.misplaced(id, error);
                }
            }
            if self.diagnostics.len() - before > MOST_FAULTS {
                self.diagnostics.truncate(before);
                return self.fail(id, checks::flooded_gate(document, &self.units[id].title, gate));
            }
        }
    }

    fn link(&mut self, id: UnitId, gate: &Gate, position: usize, text: &Span, destination: &str) {
        let document = self.sources.document(self.units[id].entry.index);
        let target = self.lookup.target(&document.text[text.clone()], destination);
        if let Target::Open { entry, slice } = target {
            let first = self.first_unit(entry);
            let slices = &self.lookup.entry(entry).slices;
            let unit = first + slices[..slice.unwrap_or(0)].iter().filter(|slice| !slice.shipped).count();
            if unit != id {
                return self.block(
                    id,
                    unit,
                    if slice.is_none() && !slices.is_empty() { Via::FirstSlice } else { Via::Link },
                );
            }
        }
        self.broken_link(id, gate, position, text, destination, target);
    }

    #[cold]
    fn broken_link(
        &mut self,
        id: UnitId,
        gate: &Gate,
        position: usize,
        text: &Span,
        destination: &str,
        target: Target,
    ) {
        let document = self.sources.document(self.units[id].entry.index);
        let item = &gate.items[position];
        let name = document.shown(text);
        let title = &self.units[id].title;
        let error =
            |code, problem: &str, remedy: &str| document.place().diagnostic(code, &item.span, title, problem, remedy);
        let dropped =
            |error: Diagnostic, safe| error.repaired_by("Drop the link", document.drop_items(gate, &[position]), safe);
        let error = match target {
            Target::Open { .. } => {
                dropped(error(Code::RequiresItself, "It requires itself.", "Remove the link."), false)
            }
            Target::Shipped => {
                let remedy = "Remove the link, or run `thirdshift lint --fix`.";
                dropped(error(Code::ShippedTarget, &format!("\"{name}\" has already shipped."), remedy), true)
            }
            Target::PerhapsShipped => {
                let problem = format!("\"{name}\" leads to work that has shipped, but does not name it.");
                dropped(
                    error(Code::ShippedTarget, &problem, "Name what it still waits for, or remove the link."),
                    false,
                )
            }
            Target::AmbiguousSlice(other, found) => {
                let names = listed(found.iter().map(|at| self.lookup.entry(other).slices[*at].name.as_str()));
                error(Code::AmbiguousTarget, &format!("\"{name}\" could mean {names}."), "Give the slice's whole name.")
            }
            Target::Draft => {
                let problem = format!("\"{name}\" is a draft, which cannot block work.");
                error(Code::DraftTarget, &problem, "Run `thirdshift graduate` on it, or remove the link.")
            }
            Target::Ambiguous(found) => {
                let places: Vec<_> = found.iter().take(LISTED).map(|id| self.locate(*id)).collect();
                let problem = format!("\"{name}\" could mean {}.", places.join(" or "));
                error(Code::AmbiguousTarget, &problem, "Link to the breakout's whole path, or rename one entry.")
            }
            Target::UnknownSlice(other) => {
                let other = self.lookup.entry(other);
                let remedy = match listed(other.slices.iter().map(|slice| slice.name.as_str())) {
                    names if names.is_empty() => format!("It has no slices: link to \"{}\" alone.", other.title),
                    names => format!("Name one of: {names}."),
                };
                error(Code::UnknownTarget, &format!("\"{name}\" names no slice of \"{}\".", other.title), &remedy)
            }
            Target::Unknown => {
                self.guesses += 1;
                let problem = format!("\"{name}\" is not in the backlog.");
                let guess = || (self.guesses <= GUESSES).then(|| self.lookup.nearest(&name)).flatten();
                match self.lookup.lookalike(&name, destination).or_else(guess) {
                    Some(near) => {
                        let other = self.sources.document(near.index);
                        let meant = self.lookup.entry(near);
                        let link = Splice::new(item.span.clone(), other.link_to(meant, None));
                        let problem = if meant.title == name {
                            format!("The link to \"{name}\" leads elsewhere.")
                        } else {
                            problem
                        };
                        let error = error(Code::UnknownTarget, &problem, &format!("Did you mean \"{}\"?", meant.title));
                        error.repaired_by(format!("Link to \"{}\"", meant.title), vec![link], false)
                    }
                    None => {
                        error(Code::UnknownTarget, &problem, "Correct the link, or remove it if the work has shipped.")
                    }
                }
            }
        };
        self.fail(id, error);
    }

    /// An entry's name typed without its link would wait for ever as an external gate.
    #[cold]
    fn misplaced(&mut self, id: UnitId, mut error: Diagnostic) {
        let words = &self.sources.document(self.units[id].entry.index).text[error.span.clone()];
        let is_movable = error.repair.as_ref().is_some_and(|repair| repair.safe);
        self.plain_texts += usize::from(is_movable);
        let may_guess = is_movable && self.plain_texts <= CHECKED_TEXTS;
        match (error.code == Code::TextInRequires).then(|| self.lookup.named_in(words, may_guess)) {
            Some(Mention::Whole(other, slice)) => {
                let meant = self.lookup.entry(other);
                let link = self.sources.document(other.index).link_to(meant, slice.map(|at| &meant.slices[at]));
                error.remedy = format!("If it names \"{}\", write it as a link: {link}", meant.title);
                let link = Splice::new(error.span.clone(), link);
                error = error.repaired_by(format!("Link to \"{}\"", meant.title), vec![link], false);
            }
            Some(Mention::Other) if is_movable => {
                error.remedy =
                    "It seems to name work in the backlog. Link to each open entry that it waits for.".into();
                error.repair.iter_mut().for_each(|repair| repair.safe = false);
            }
            _ => {}
        }
        self.fail(id, error);
    }

    /// A merge can leave an entry in two places.
    fn note_repeats(&mut self) {
        for (repeat, first) in self.lookup.repeats() {
            let line = self.sources.document(first.index).position(self.lookup.entry(first).span.start).0;
            let entry = self.lookup.entry(repeat);
            let problem = format!("{}:{line} has the same title.", first.index.file());
            let place = self.sources.document(repeat.index).place();
            let remedy = "Rename one, or merge the two.";
            self.diagnostics.push(place.diagnostic(
                Code::DuplicateTitle,
                &entry.title_span,
                &entry.title,
                &problem,
                remedy,
            ));
        }
    }

    fn block(&mut self, id: UnitId, unit: UnitId, via: Via) {
        let before = self.last_waiter[unit].replace((id, via));
        if before != Some((id, via)) {
            self.units[id].blockers.push(Blocker { unit, via });
        }
        if before.is_none_or(|(waiter, _)| waiter != id) {
            self.edges.push((unit, id));
        }
    }

    fn fail(&mut self, id: UnitId, error: Diagnostic) {
        self.units[id].class = Class::Error;
        self.diagnostics.push(error);
    }

    fn first_unit(&self, entry: EntryId) -> UnitId {
        self.first_units[entry.index as usize][entry.position]
    }

    fn locate(&self, id: EntryId) -> String {
        let entry = self.lookup.entry(id);
        format!(
            "\"{}\" ({}:{})",
            entry.title,
            id.index.file(),
            self.sources.document(id.index).position(entry.span.start).0
        )
    }
}

fn listed<'a>(titles: impl ExactSizeIterator<Item = &'a str>) -> String {
    let more = titles.len().saturating_sub(LISTED);
    let shown = titles.take(LISTED).map(|title| format!("\"{title}\"")).collect::<Vec<_>>().join(", ");
    if more > 0 { format!("{shown} and {more} more") } else { shown }
}
