//! What a rehearsal comes to, for a person and as JSON.

use jiff::{SignedDuration, Timestamp, tz::TimeZone};
use serde_json::{Value, json};

use super::{Entry, ItemFate};
use crate::base::end_time;
use crate::base::outline::Outline;
use crate::base::text::{self, count, first_few};
use crate::rules::config::Rigor;
use crate::rules::night::{Cause, Effort, Estimate, Experience, Limits, Progress, Scheduler, Slot, rehearse};

const SHOWN: usize = 40;

pub struct Forecast<'a> {
    /// By start time.
    pub order: Vec<Slot>,
    /// The open items that are unlikely to start, and why.
    pub left: Vec<(&'a Entry, Cause)>,
    entries: &'a [Entry],
    /// For each rigor.
    estimates: [Estimate; 3],
    remaining: Vec<Effort>,
    limits: Limits,
}

impl<'a> Forecast<'a> {
    pub fn of(entries: &'a [Entry], experience: &Experience, limits: Limits, now: Timestamp) -> Self {
        let tasks = entries.iter().map(|entry| entry.task(experience)).collect();
        let mut scheduler = Scheduler::new(tasks, limits, now.as_second());
        let order = rehearse(&mut scheduler, now.as_second());
        let tasks = entries.iter().zip(&scheduler.tasks);
        let left = tasks.filter(|(entry, task)| entry.is_open() && task.progress != Progress::Delivered);
        Self {
            order,
            left: left.map(|(entry, task)| (entry, task.cause)).collect(),
            entries,
            estimates: RIGORS.map(|rigor| experience.estimate(rigor)),
            remaining: scheduler.tasks.iter().map(|task| task.remaining()).collect(),
            limits,
        }
    }

    pub fn outline(&self, out: &mut Outline, now: Timestamp, zone: &TimeZone) {
        let clock = |second| end_time::clock(instant(second), zone);
        let slot = |slot: &Slot| {
            let entry = &self.entries[slot.task];
            let usd = self.remaining[slot.task].usd;
            let begun = if entry.fate == ItemFate::Unfinished { ", begun earlier" } else { "" };
            let start = clock(slot.start);
            let finish = clock(slot.finish);
            let rigor = entry.rigor.name();
            format!("{start}–{finish} {} ({rigor}, about ${usd:.2}{begun})", entry.title)
        };
        let more = (self.order.len() > SHOWN).then(|| format!("and {} more", self.order.len() - SHOWN));
        out.list("Likely order", self.order.iter().take(SHOWN).map(slot).chain(more));
        if let Some(finish) = self.finish() {
            let items = count(self.order.len(), "item");
            let finish = end_time::moment(finish, now, zone);
            out.fact("Estimate", &format!("{items} by {finish}, for {}", self.likely_cost()));
        }
        out.list("Unlikely to start", first_few(self.unlikely()));
        out.list("Left out", first_few(self.held()));
        let earlier = self.entries.iter().filter(|entry| entry.fate == ItemFate::Earlier);
        out.list("Delivered, and waiting for your merge", first_few(earlier.map(|entry| entry.title.clone())));
        let basis = |(rigor, Estimate { likely, runs, .. }): (&Rigor, &Estimate)| {
            let source = if *runs == 0 { "a default".into() } else { format!("from {}", count(*runs, "run")) };
            let time = text::span(SignedDuration::from_secs(likely.seconds));
            format!("{} {time} and ${:.2} ({source})", rigor.name(), likely.usd)
        };
        let is_used = |rigor: &Rigor| self.entries.iter().any(|entry| entry.is_open() && entry.rigor == *rigor);
        let used: Vec<_> = RIGORS.iter().zip(&self.estimates).filter(|(rigor, _)| is_used(rigor)).map(basis).collect();
        if !used.is_empty() {
            out.fact("These are estimates", &format!("for each item, {}", used.join("; ")));
        }
    }

    pub fn to_json(&self, is_agreed: impl Fn(&str) -> bool) -> Value {
        let slot = |slot: &Slot| {
            let Entry { title, key, rigor, .. } = &self.entries[slot.task];
            let start = instant(slot.start);
            let finish = instant(slot.finish);
            let usd = self.remaining[slot.task].usd;
            json!({
                "title": title, "key": key, "rigor": rigor, "start": start, "finish": finish, "usd": usd,
                "agreed": is_agreed(key),
            })
        };
        let left = |(entry, cause): &(&Entry, Cause)| json!({ "title": entry.title, "cause": cause });
        let held = self.entries.iter().filter(|entry| entry.fate == ItemFate::Held);
        let [low, likely, high] = self.cost();
        let [light, standard, thorough] = self.estimates;
        json!({
            "format": 1,
            "estimated": true,
            "end": instant(self.limits.end),
            "jobs": self.limits.jobs,
            "order": self.order.iter().map(slot).collect::<Vec<_>>(),
            "finish": self.finish(),
            "usd": { "low": low, "likely": likely, "high": high, "limit": self.limits.budget.usd },
            "unlikely": self.left.iter().map(left).collect::<Vec<_>>(),
            "leftOut": held.map(|entry| json!({ "title": entry.title, "why": entry.why })).collect::<Vec<_>>(),
            "estimates": { "light": light, "standard": standard, "thorough": thorough },
        })
    }

    /// The titles of the items that are likely to be delivered, by start time.
    pub fn titles(&self) -> Vec<String> {
        self.order.iter().map(|slot| self.entries[slot.task].title.clone()).collect()
    }

    /// The first few items that the night will not get to, each with the reason.
    pub fn not_tonight(&self) -> Vec<String> {
        first_few(self.held().chain(self.unlikely().map(|line| format!("{line}, by the estimate"))))
    }

    /// `$3.00 to $12.00`
    pub fn likely_cost(&self) -> String {
        let [low, _, high] = self.cost();
        format!("${low:.2} to ${high:.2}")
    }

    fn unlikely(&self) -> impl Iterator<Item = String> {
        self.left.iter().map(|(entry, cause)| format!("{}: {}", entry.title, reason(*cause)))
    }

    fn held(&self) -> impl Iterator<Item = String> {
        let held = self.entries.iter().filter(|entry| entry.fate == ItemFate::Held);
        held.map(|entry| format!("{}: {}", entry.title, entry.why))
    }

    fn finish(&self) -> Option<Timestamp> {
        self.order.iter().map(|slot| slot.finish).max().map(instant)
    }

    /// Low, likely and high. The budgets cap them.
    fn cost(&self) -> [f64; 3] {
        let mut sums = [0.0; 3];
        for entry in self.order.iter().map(|slot| &self.entries[slot.task]) {
            let Estimate { low_usd, likely, high_usd, .. } = self.estimates[entry.rigor as usize];
            for (sum, usd) in sums.iter_mut().zip([low_usd, likely.usd, high_usd]) {
                *sum += (usd.min(entry.budget.usd) - entry.spent.usd).max(0.0);
            }
        }
        sums.map(|sum| sum.min(self.limits.budget.usd))
    }
}

const RIGORS: [Rigor; 3] = [Rigor::Light, Rigor::Standard, Rigor::Thorough];

fn reason(cause: Cause) -> &'static str {
    if cause == Cause::Blocker { "what it needs is unlikely to be delivered" } else { cause.as_reason() }
}

fn instant(second: i64) -> Timestamp {
    Timestamp::from_second(second).unwrap_or(Timestamp::MAX)
}
