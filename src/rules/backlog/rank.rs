//! What to do next, and why.

use std::cmp::Reverse;

use serde::Serialize;

use super::{Backlog, Class, Index, Kind, UnitId};
use crate::base::order::Order;
use crate::base::text::count;
use crate::rules::priority::Priority;

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Ranking {
    pub recommendations: Vec<Recommendation>,
    /// Says so when nothing is ready, or nothing sets the ready units apart.
    pub remark: Option<&'static str>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Recommendation {
    #[serde(skip)]
    pub unit: UnitId,
    pub index: Index,
    pub title: String,
    /// How many units become ready when it ships.
    pub unblocks: usize,
    /// How many units the longest chain behind it holds.
    pub chain: usize,
    pub reason: String,
}

impl Backlog {
    /// Each unit's priority, or that of the most urgent work that waits for it.
    pub fn urgencies(&self) -> Vec<Priority> {
        let mut urgencies: Vec<Priority> = self.ids().map(|id| self.entry(id).priority).collect();
        if urgencies.iter().all(Priority::is_usual) {
            return urgencies;
        }
        let mut to_pass_on: Vec<UnitId> = self.ids().collect();
        while let Some(id) = to_pass_on.pop() {
            for blocker in &self.units[id].blockers {
                if urgencies[id] < urgencies[blocker.unit] {
                    urgencies[blocker.unit] = urgencies[id];
                    to_pass_on.push(blocker.unit);
                }
            }
        }
        urgencies
    }

    /// In file order among equals.
    pub fn ready_by_priority(&self) -> Vec<UnitId> {
        let urgencies = self.urgencies();
        let mut by_priority: [Vec<UnitId>; 5] = Default::default();
        self.in_class(Class::Ready).for_each(|id| by_priority[urgencies[id] as usize].push(id));
        by_priority.concat()
    }

    /// The ready units, best first: by priority, how many they unblock, the chain behind them, and file order.
    pub fn ranked(&self) -> Vec<UnitId> {
        self.ranked_by(&self.urgencies())
    }

    fn ranked_by(&self, urgencies: &[Priority]) -> Vec<UnitId> {
        let mut unblocks = vec![0usize; self.units.len()];
        for unit in self.units.iter().filter(|unit| unit.class == Class::Blocked && unit.externals.is_empty()) {
            let first = unit.blockers[0].unit;
            unblocks[first] += usize::from(unit.blockers.iter().all(|blocker| blocker.unit == first));
        }
        let mut ready: Vec<UnitId> = self.in_class(Class::Ready).collect();
        ready.order_by_key(|id| (urgencies[*id], Reverse((unblocks[*id], self.chains[*id]))));
        ready
    }

    /// The first three, where priorities differ. Otherwise the unit that unblocks most, the one with the longest chain behind it, and a small one.
    pub fn recommend(&self) -> Ranking {
        let urgencies = self.urgencies();
        let ranked = self.ranked_by(&urgencies);
        if ranked.first().map(|id| urgencies[*id]) != ranked.last().map(|id| urgencies[*id]) {
            let picks = ranked.iter().take(3).map(|id| self.pick(*id, self.standing(*id, urgencies[*id])));
            return Ranking { recommendations: picks.collect(), remark: None };
        }
        let levers = || ranked.iter().copied().filter(|id| self.chains[*id] > 0);
        let first = levers().next();
        let second = levers().skip(1).min_by_key(|id| Reverse(self.chains[*id]));
        let mut picks: Vec<_> =
            [first, second].into_iter().flatten().map(|id| self.pick(id, self.leverage(id))).collect();

        // Length is the only sign of size that the index gives, and a breakout means that there is more to it.
        let size = |id: &UnitId| {
            (self.entry(*id).kind != Kind::QuickWin, self.entry(*id).breakout.is_some(), self.span(*id).len())
        };
        let small = ranked.iter().copied().filter(|id| ![first, second].contains(&Some(*id))).min_by_key(size);
        picks.extend(small.map(|id| {
            let reason = match self.entry(id).kind {
                _ if ranked.len() == 1 => "It is the only ready unit.",
                Kind::QuickWin => "For a short session: the briefest quick win.",
                _ => "For a short session: the briefest entry that is left.",
            };
            self.pick(id, reason.into())
        }));
        let remark = match ranked.len() {
            0 if self.units.is_empty() => Some("The backlog holds no work. Add some with `thirdshift add`."),
            0 if !self.set_aside.is_empty() => Some("Nothing else is ready. Merge and ship what is delivered."),
            0 => Some("Nothing is ready. Clear an external gate or an error first."),
            2.. if first.is_none() => {
                Some("No ready unit unblocks another, so the backlog gives no basis to prefer one.")
            }
            _ => None,
        };
        Ranking { recommendations: picks, remark }
    }

    fn standing(&self, id: UnitId, urgency: Priority) -> String {
        let priority = match urgency == self.entry(id).priority {
            true => format!("Its priority is {}.", urgency.name()),
            false => format!("Work of {} priority waits for it.", urgency.name()),
        };
        if self.chains[id] > 0 { format!("{priority} {}", self.leverage(id)) } else { priority }
    }

    fn leverage(&self, id: UnitId) -> String {
        let opening = match self.unblocks(id).as_slice() {
            [] => format!("It is one of the gates of {}", count(self.dependents(id).len(), "unit")),
            [only] => format!("It unblocks {}", self.name(*only)),
            freed => format!("It unblocks {} directly", count(freed.len(), "unit")),
        };
        match self.chains[id] {
            1 => format!("{opening}."),
            chain => format!("{opening}, and a chain of {chain} waits behind it."),
        }
    }

    fn pick(&self, unit: UnitId, reason: String) -> Recommendation {
        let index = self.units[unit].entry.index;
        let title = self.units[unit].title.clone();
        Recommendation { unit, index, title, unblocks: self.unblocks(unit).len(), chain: self.chains[unit], reason }
    }
}
