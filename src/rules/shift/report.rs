//! A shift as `status` and `report` show it.

use jiff::{SignedDuration, Timestamp, tz::TimeZone};
use serde::Serialize;

use super::events::{Ask, AskKind};
use super::record::{Ending, Record};
use crate::base::hosts::HostName;
use crate::base::outline::Outline;
use crate::base::{end_time, text};

#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ShiftReport {
    pub session: String,
    pub host: Option<HostName>,
    pub title: Option<String>,
    pub project: Option<String>,
    pub state: State,
    /// What it waits for, or why it ended, in words.
    pub standing: String,
    pub waits_until: Option<Timestamp>,
    pub armed_at: Timestamp,
    pub end_at: Timestamp,
    pub ended_at: Option<Timestamp>,
    pub ending: Option<Ending>,
    pub turns: u32,
    /// Absent for a model without a price.
    pub cost_usd: Option<f64>,
    pub minutes: Minutes,
    pub commits: Vec<String>,
    pub saved: Vec<Ask>,
    pub snapshot: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum State {
    Working,
    Waiting,
    Paused,
    /// On the shift file, with no host watching.
    Orphaned,
    Ended,
}

/// Whole minutes that add up to `total`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Minutes {
    pub total: i64,
    pub working: i64,
    pub waiting_for_quota: i64,
    pub waiting_on_us: i64,
    pub stalled: i64,
    pub asleep: i64,
}

impl ShiftReport {
    /// `absence` says why no host is watching, if none is.
    pub fn new(record: Record, absence: Option<String>, now: Timestamp, zone: &TimeZone) -> Self {
        let waits_until = record.retrying_until.or(record.plan.as_ref().filter(|_| !record.busy).map(|p| p.until));
        let standing = record.standing(now, zone);
        let (state, standing) = match absence {
            _ if record.ending.is_some() => (State::Ended, standing),
            Some(absence) => (State::Orphaned, format!("orphaned: {absence}")),
            None if record.pause.is_some() => (State::Paused, standing),
            None if standing == "working" => (State::Working, standing),
            None => (State::Waiting, standing),
        };
        Self {
            minutes: Minutes::of(&record),
            state,
            standing,
            waits_until: waits_until.filter(|_| state == State::Waiting),
            ended_at: record.ending.is_some().then_some(record.time.through),
            session: record.session,
            host: record.host,
            title: record.title,
            project: Some(record.terms.root).filter(|root| !root.is_empty()),
            armed_at: record.armed_at,
            end_at: record.end_at,
            ending: record.ending,
            turns: record.sent,
            cost_usd: record.cost_usd,
            commits: record.commits,
            saved: record.saved,
            snapshot: record.terms.snapshot,
        }
    }

    /// `Fix the parser (opencode, ses_1)`.
    pub fn name(&self) -> String {
        let id = self.host.map_or_else(|| self.session.clone(), |host| format!("{}, {}", host.title(), self.session));
        text::one_line(&self.title.as_ref().map_or_else(|| id.clone(), |title| format!("{title} ({id})")))
    }

    pub fn status_lines(&self, now: Timestamp, zone: &TimeZone) -> String {
        let end = end_time::describe(self.end_at, now, zone);
        let turns = text::count(self.turns as usize, "turn");
        format!("{}\n  {}\n  until {end}; {turns} so far\n", self.name(), text::one_line(&self.standing))
    }

    /// `12 turns, $1.20`.
    pub fn effort(&self) -> String {
        let cost = self.cost_usd.map_or_else(|| "unpriced".to_owned(), |usd| format!("${usd:.2}"));
        format!("{}, {cost}", text::count(self.turns as usize, "turn"))
    }

    pub fn outline(&self, outline: &mut Outline, now: Timestamp, zone: &TimeZone) {
        let moment = |time| end_time::moment(time, now, zone);
        outline.heading(&format!("Shift: {}", self.name()));
        outline.fact("When", &format!("{} to {}", moment(self.armed_at), moment(self.ended_at.unwrap_or(self.end_at))));
        outline.fact("State", &self.standing);
        outline.fact("Work", &format!("{}, {}", self.effort(), text::count(self.commits.len(), "commit")));
        outline.fact("Time", &self.minutes.in_words());
        if let Some(snapshot) = &self.snapshot {
            outline.fact("Evening's tree", snapshot);
        }
        outline.list("Commits", self.commits.iter().cloned());
        let saved = |kind| self.saved.iter().filter(move |ask| ask.kind == kind);
        outline.list("Questions saved for you", saved(AskKind::Question).map(|ask| ask.text.clone()));
        let with_rule = |ask: &Ask| match &ask.rule {
            Some(rule) => format!("{} — to allow it, add {rule}", ask.text),
            None => ask.text.clone(),
        };
        outline.list("Declined for want of a person", saved(AskKind::Permission).map(with_rule));
    }
}

impl Minutes {
    fn of(record: &Record) -> Self {
        let time = record.time;
        // Rounding the running sum keeps the parts adding up.
        let mut sum = 0;
        let [working, waiting_for_quota, waiting_on_us, stalled, asleep] =
            [time.working, time.quota, time.on_us, time.stalled, time.asleep].map(|ms| {
                let before = (sum + 30_000) / 60_000;
                sum += ms;
                (sum + 30_000) / 60_000 - before
            });
        Self { total: (sum + 30_000) / 60_000, working, waiting_for_quota, waiting_on_us, stalled, asleep }
    }

    pub fn parts(&self) -> [(i64, &'static str); 5] {
        [
            (self.working, "working"),
            (self.waiting_for_quota, "waiting for quota"),
            (self.waiting_on_us, "waiting on Thirdshift"),
            (self.stalled, "stalled"),
            (self.asleep, "asleep"),
        ]
    }

    fn in_words(&self) -> String {
        let parts = self.parts();
        let span = |minutes| text::span(SignedDuration::from_mins(minutes));
        let used = parts.iter().filter(|(minutes, _)| *minutes > 0);
        match used.map(|(minutes, what)| format!("{} {what}", span(*minutes))).collect::<Vec<_>>() {
            used if used.is_empty() => "under a minute".into(),
            used => format!("{}: {}", span(self.total), used.join(", ")),
        }
    }
}
