//! The audit, for a person.

use std::collections::BTreeMap;

use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::log::{Row, ToolOutcome, Trail};
use crate::base::end_time::moment;
use crate::base::order::Order;
use crate::base::outline::Outline;
use crate::base::text::{count, one_line};

const MOST_LISTED: usize = 8;

impl Trail {
    /// What it used and how often, and what did not go through.
    pub fn outline(&self, outline: &mut Outline, now: Timestamp, zone: &TimeZone) {
        let (Some(first), Some(last)) = (self.rows.first(), self.rows.last()) else { return };
        outline.heading(&format!("{}: {}", self.id, self.about));
        let from = moment(first.at, now, zone);
        let to = moment(last.at, now, zone);
        outline.line(&format!("{}, from {from} to {to}", count(self.rows.len(), "call")));
        outline.fact("Tools", &tally(self.rows.iter().map(|row| row.tool.as_str())));
        if self.rows.iter().any(|row| !row.agent.is_empty()) {
            outline.fact("Agents", &tally(self.rows.iter().map(Row::agent_name)));
        }
        for (label, outcome) in [("Denied", ToolOutcome::Denied), ("Failed", ToolOutcome::Failed)] {
            let rows: Vec<&Row> = self.rows.iter().filter(|row| row.outcome == outcome).collect();
            let more = (rows.len() > MOST_LISTED).then(|| format!("and {} more", rows.len() - MOST_LISTED));
            outline.list(
                label,
                rows.iter().take(MOST_LISTED).map(|row| format!("{} {}", row.tool, row.target)).chain(more),
            );
        }
    }

    /// A line for each call.
    pub fn lines(&self, zone: &TimeZone) -> String {
        let line = |row: &Row| {
            let outcome = ["ok", "failed", "denied"][row.outcome as usize];
            let call = one_line(&format!("{} {} {}", row.agent_name(), row.tool, row.target));
            format!("{} {outcome:<6} {call}\n", zone.to_datetime(row.at).strftime("%m-%d %H:%M:%S"))
        };
        self.rows.iter().map(line).collect()
    }
}

impl Row {
    fn agent_name(&self) -> &str {
        if self.agent.is_empty() { "main" } else { &self.agent }
    }
}

/// `Read 12, Bash 3`
fn tally<'a>(names: impl Iterator<Item = &'a str>) -> String {
    let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
    names.for_each(|name| *counts.entry(name).or_default() += 1);
    let mut counts: Vec<_> = counts.into_iter().collect();
    counts.order_by_key(|(_, number)| std::cmp::Reverse(*number));
    counts.iter().map(|(name, number)| format!("{name} {number}")).collect::<Vec<_>>().join(", ")
}
