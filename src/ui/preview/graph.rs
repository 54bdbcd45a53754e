//! What the graph draws: everything if that is readable, else the neighbourhood of one unit.

use std::cmp::Reverse;
use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;
use tsify::Tsify;

use super::{BacklogFilter, CardModel, Scene};
use crate::base::order::Order;
use crate::rules::backlog::UnitId;

/// The most nodes and edges in a whole graph. Past them, layout is slow and the picture says nothing.
const WHOLE: (usize, usize) = (70, 160);
const NEIGHBOURHOOD: (usize, usize) = (18, 36);
/// The most neighbours drawn on one side of the centre, and of any other unit: a hub must leave room for depth.
const FAN: (usize, usize) = (7, 2);
/// The most units drawn that have no links.
const LOOSE: usize = 24;

#[derive(Debug, Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
#[tsify(missing_as_null)]
pub struct GraphModel {
    /// In the backlog's order, the units without links last.
    pub nodes: Vec<GraphNode>,
    pub edges: Vec<GraphEdge>,
    /// How many units the backlog has.
    pub total: usize,
    /// The node at the centre, when only a neighbourhood is drawn.
    pub centre: Option<usize>,
    /// How many units the longest chain holds. It is 0 if nothing waits.
    pub chain_length: usize,
    /// The key of its first unit.
    pub chain_start: Option<String>,
    /// The key of one member of each cycle.
    pub cycles: Vec<String>,
}

#[derive(Debug, Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct GraphNode {
    pub card: CardModel,
    pub relation: GraphRelation,
    pub is_match: bool,
    pub is_on_chain: bool,
    pub is_in_cycle: bool,
    /// Nothing waits for it, and it waits for nothing.
    pub is_loose: bool,
    /// How many of its neighbours are not drawn.
    pub hidden: usize,
}

#[derive(Debug, Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct GraphEdge {
    /// The node that `to` waits for.
    pub from: usize,
    pub to: usize,
    pub relation: GraphRelation,
    pub is_on_chain: bool,
    pub is_in_cycle: bool,
}

/// How something stands to the selected unit, directly or through others.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Tsify)]
#[serde(rename_all = "lowercase")]
pub enum GraphRelation {
    Selected,
    Needed,
    Waiting,
    Unrelated,
}

impl Scene {
    /// `sought` is the key of the match to show. It goes before the selection, which keeps its marks.
    pub fn graph(&self, selected: Option<&str>, sought: Option<&str>, filter: &BacklogFilter) -> GraphModel {
        let sought = sought.and_then(|key| self.unit(self.find(key)?));
        let selected = selected.and_then(|key| self.unit(self.find(key)?));
        let passes = self.matcher(filter);
        let chain = self.longest_chain();
        let mut degrees = vec![0; self.backlog.units.len()];
        for id in self.backlog.ids() {
            self.needs(id).into_iter().flat_map(|need| [need, id]).for_each(|end| degrees[end] += 1);
        }
        let (mut drawn, mut loose): (Vec<UnitId>, Vec<UnitId>) = self.backlog.ids().partition(|id| degrees[*id] > 0);
        let is_whole = drawn.len() <= WHOLE.0 && degrees.iter().sum::<usize>() / 2 <= WHOLE.1;
        let centre = (!is_whole).then(|| sought.or(selected).or(chain.first().copied()).unwrap_or(drawn[0]));
        if let Some(centre) = centre {
            drawn = self.neighbourhood(centre);
        } else {
            if loose.len() > LOOSE {
                loose.order_by_key(|id| !passes(*id));
                loose = loose
                    .iter()
                    .enumerate()
                    .filter(|(at, id)| *at < LOOSE || [selected, sought].contains(&Some(**id)))
                    .map(|(_, id)| *id)
                    .collect();
            }
            drawn.extend(loose);
        }

        let needed = self.reach(selected, &|id| self.needs(id));
        let waiting = self.reach(selected, &|id| self.backlog.dependents(id));
        let relation = |ids: &[UnitId]| match ids {
            [id] if Some(*id) == selected => GraphRelation::Selected,
            _ if ids.iter().all(|id| needed.contains(id)) => GraphRelation::Needed,
            _ if ids.iter().all(|id| waiting.contains(id)) => GraphRelation::Waiting,
            _ => GraphRelation::Unrelated,
        };
        let places = positions(&drawn);
        let steps = positions(&chain);
        let mut edges = Vec::new();
        for (to, &id) in drawn.iter().enumerate() {
            for need in self.needs(id) {
                let Some(&from) = places.get(&need) else { continue };
                let is_on_chain = steps.get(&need).is_some_and(|step| chain.get(step + 1) == Some(&id));
                let is_in_cycle = self.cycle(id).is_some() && self.cycle(id) == self.cycle(need);
                edges.push(GraphEdge { from, to, relation: relation(&[need, id]), is_on_chain, is_in_cycle });
            }
        }
        let node = |(at, &id): (usize, &UnitId)| GraphNode {
            card: self.card(id),
            relation: relation(&[id]),
            is_match: passes(id),
            is_on_chain: steps.contains_key(&id),
            is_in_cycle: self.cycle(id).is_some(),
            is_loose: degrees[id] == 0,
            hidden: degrees[id] - edges.iter().filter(|edge| edge.from == at || edge.to == at).count(),
        };
        let mut seen = FxHashSet::default();
        let cycles = self.backlog.ids().filter(|id| self.cycle(*id).is_some_and(|cycle| seen.insert(cycle)));
        GraphModel {
            nodes: drawn.iter().enumerate().map(node).collect(),
            total: self.backlog.units.len(),
            centre: centre.map(|id| places[&id]),
            chain_length: chain.len(),
            chain_start: chain.first().map(|id| self.key(*id).into()),
            cycles: cycles.map(|id| self.key(id).into()).collect(),
            edges,
        }
    }

    fn longest_chain(&self) -> Vec<UnitId> {
        let behind = |id: &UnitId| self.backlog.chain(*id);
        let start = self.backlog.ids().filter(|id| behind(id) > 0).min_by_key(|id| Reverse(behind(id)));
        let next = |id: &UnitId| self.backlog.dependents(*id).into_iter().find(|next| behind(next) + 1 == behind(id));
        std::iter::successors(start, next).collect()
    }

    /// The nearest of what `centre` needs and of what waits for it, the longest chains first.
    fn neighbourhood(&self, centre: UnitId) -> Vec<UnitId> {
        let mut drawn = vec![centre];
        let mut edges = 0;
        let mut queue = VecDeque::from([(centre, true), (centre, false)]);
        while let Some((id, is_upstream)) = queue.pop_front() {
            let mut next = if is_upstream { self.needs(id) } else { self.backlog.dependents(id) };
            next.retain(|id| !drawn.contains(id));
            next.order_by_key(|id| Reverse(self.backlog.chain(*id)));
            for id in next.into_iter().take(if id == centre { FAN.0 } else { FAN.1 }) {
                if drawn.len() < NEIGHBOURHOOD.0 && edges < NEIGHBOURHOOD.1 {
                    let neighbours = [self.needs(id), self.backlog.dependents(id)].concat();
                    edges += neighbours.iter().filter(|other| drawn.contains(other)).count();
                    drawn.push(id);
                    queue.push_back((id, is_upstream));
                }
            }
        }
        drawn.sort_unstable();
        drawn
    }

    fn reach(&self, start: Option<UnitId>, step: &dyn Fn(UnitId) -> Vec<UnitId>) -> FxHashSet<UnitId> {
        let mut reached = FxHashSet::default();
        let mut pending = Vec::from_iter(start);
        while let Some(id) = pending.pop() {
            if reached.insert(id) {
                pending.extend(step(id));
            }
        }
        reached
    }
}

fn positions(ids: &[UnitId]) -> FxHashMap<UnitId, usize> {
    ids.iter().enumerate().map(|(at, id)| (*id, at)).collect()
}
