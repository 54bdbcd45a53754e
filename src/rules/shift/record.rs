//! One session's shift: its frozen terms, where it stands, and where its time went.
//! It is what a restart resumes from, and what `status` and `report` read.

use jiff::{SignedDuration, Timestamp, tz::TimeZone};
use serde::{Deserialize, Serialize};

use super::events::Ask;
use crate::base::hosts::HostName;
use crate::base::{end_time, text};
use crate::rules::checks::{Check, RedCheck};

pub const FORMAT: u32 = 1;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Record {
    pub format: u32,
    pub session: String,
    /// Absent until a host has picked the session up.
    pub host: Option<HostName>,
    pub title: Option<String>,
    pub armed_at: Timestamp,
    pub end_at: Timestamp,
    pub terms: Terms,
    pub busy: bool,
    pub retrying_until: Option<Timestamp>,
    /// Why the host cannot tell us about the session just now.
    pub unreadable: Option<String>,
    pub plan: Option<Plan>,
    pub pause: Option<Pause>,
    pub ending: Option<Ending>,
    pub sent: u32,
    pub last_sent_at: Option<Timestamp>,
    /// The last turn that was judged. None is judged twice.
    pub judged: Option<String>,
    pub streaks: Streaks,
    pub wrapped_up: bool,
    pub cost_usd: Option<f64>,
    /// The session's total when last read. Hosts count from their own start.
    pub cost_reading: Option<f64>,
    /// What the running turn has cost so far. A host that crashes may forget it.
    pub unbooked_usd: f64,
    /// As of its last turn.
    pub is_on_subscription: bool,
    pub time: TimeSheet,
    pub saved: Vec<Ask>,
    pub commits: Vec<String>,
}

/// What the person was shown at arming. Nothing that the session does can change it.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Terms {
    /// The project's root. Empty until known.
    pub root: String,
    pub checks: Vec<Check>,
    /// Whether the person lets the session run the check commands unasked.
    pub allow_checks: bool,
    pub head: Option<String>,
    /// The git ref that holds the working tree as it was.
    pub snapshot: Option<String>,
}

/// Runs of bad luck. A message from the person ends them all.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Streaks {
    pub idle_turns: u32,
    pub failures: u32,
    pub refusals: u32,
    pub idle_compactions: u32,
}

/// What an idle session is waiting for. Every wait has an end.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Plan {
    pub until: Timestamp,
    pub wait: Wait,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Wait {
    /// For a person to step in, and for the least gap between sends.
    Gap,
    /// The same, before the session is told why it is not done.
    Refusal(RedCheck),
    /// For the turn that we asked for to start.
    Start,
    Checks,
    Quota(String),
    Backoff,
    Jobs,
    /// For another plugin, or the host, to get past an error.
    Recovery,
    /// The session has wrapped up.
    End,
}

/// Why nothing is sent until a person writes.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Pause {
    Aborted,
    ByHand,
    Blocked(String),
    NoProgress,
    Compactions,
    RedCheck(String),
    NeedsPerson(String),
    Failures(String),
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Ending {
    EndTime,
    Done,
    StopPhrase,
    Stopped,
    Rearmed,
    TurnCap,
    CostCap,
    QuotaResetsAt(Timestamp),
    Deleted,
    /// No host was watching when it left the shift file or ran out.
    Orphaned,
}

/// Milliseconds. They add up to `through`, less the arming time, plus `set_back`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct TimeSheet {
    pub working: i64,
    pub quota: i64,
    pub on_us: i64,
    pub stalled: i64,
    pub asleep: i64,
    /// How far the clock was set back in all.
    pub set_back: i64,
    /// Doubles as the owner's heartbeat.
    pub through: Timestamp,
}

impl Record {
    pub fn new(session: &str, armed_at: Timestamp, end_at: Timestamp, terms: Terms) -> Self {
        let time = TimeSheet { through: armed_at, ..TimeSheet::default() };
        Self { format: FORMAT, session: session.into(), armed_at, end_at, terms, time, ..Self::default() }
    }

    /// Books the time up to `now` during which no host watched.
    pub fn account_for_absence(&mut self, now: Timestamp) {
        let reached = now.min(self.end_at);
        let gap = reached.duration_since(self.time.through).as_millis() as i64;
        if gap > 0 {
            self.time.stalled += gap;
            self.time.through = reached;
        }
    }

    /// Books the turn that the last host left unfinished, and counts on from the new host's `reading`.
    pub fn carry_cost_over(&mut self, reading: f64) {
        let by_the_host = self.cost_reading.replace(reading).map_or(0.0, |before| reading - before);
        let spent = by_the_host.max(std::mem::take(&mut self.unbooked_usd));
        if spent > 0.0 {
            *self.cost_usd.get_or_insert(0.0) += spent;
        }
    }

    /// What it is doing or waiting for, and until when.
    pub fn standing(&self, now: Timestamp, zone: &TimeZone) -> String {
        let at = |time: Timestamp| match time.duration_since(now) {
            left if left < SignedDuration::from_mins(1) => format!("in {}", text::span(left)),
            _ => end_time::moment(time, now, zone),
        };
        match (&self.ending, &self.pause, self.retrying_until, &self.plan) {
            (Some(ending), ..) => format!("ended: {}", ending.reason(now, zone)),
            (_, Some(pause), ..) => format!("paused: {}. A message to the session resumes it", pause.reason()),
            _ if let Some(cause) = &self.unreadable => format!("stalled: {cause}"),
            (_, _, Some(until), _) => format!("the host is waiting out a provider error; it retries {}", at(until)),
            (.., Some(Plan { until, wait })) if !self.busy => match wait {
                Wait::Gap => format!("idle; continues {}", at(*until)),
                Wait::Refusal(red) => format!("the {} check is red; continues {}", red.name, at(*until)),
                Wait::Start => "working".into(),
                Wait::Checks => "running the checks".into(),
                Wait::Quota(_) => format!("waiting for quota; tries again {}", at(*until)),
                Wait::Backoff => format!("waiting after an error; tries again {}", at(*until)),
                Wait::Jobs => format!("waiting for a background job; continues {} at the latest", at(*until)),
                Wait::Recovery => "leaving an error to the host or a recovery plugin".into(),
                Wait::End => "wrapped up; waiting for the end".into(),
            },
            _ => "working".into(),
        }
    }
}

impl TimeSheet {
    pub fn total(&self) -> i64 {
        self.working + self.quota + self.on_us + self.stalled + self.asleep
    }
}

impl Pause {
    pub fn reason(&self) -> String {
        match self {
            Self::Aborted => "you interrupted it".into(),
            Self::ByHand => "the shift file says so".into(),
            Self::Blocked(reason) => format!("it is blocked ({reason})"),
            Self::NoProgress => "turn after turn called no tool and changed no file".into(),
            Self::Compactions => "it compacted twice with no progress".into(),
            Self::RedCheck(name) => format!("it said it was done three times while the {name} check was red"),
            Self::NeedsPerson(error) => format!("the login or billing needs you ({error})"),
            Self::Failures(error) => format!("too many errors in a row ({error})"),
        }
    }
}

impl Ending {
    pub fn reason(&self, now: Timestamp, zone: &TimeZone) -> String {
        match self {
            Self::EndTime => "the end time came".into(),
            Self::Done => "the task is done".into(),
            Self::StopPhrase => "you said to stop".into(),
            Self::Stopped => "it was stopped by command, or in the shift file".into(),
            Self::Rearmed => "a new shift took its place".into(),
            Self::TurnCap => "it reached its cap on turns, and may not be done".into(),
            Self::CostCap => "it reached its cap on cost, and may not be done".into(),
            Self::QuotaResetsAt(reset) => {
                format!("the quota is spent until {}, after the end", end_time::moment(*reset, now, zone))
            }
            Self::Deleted => "the session was deleted".into(),
            Self::Orphaned => "no host had the session open".into(),
        }
    }
}
