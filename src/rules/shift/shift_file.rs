//! `night-shift.json`: which sessions are on shift, and on what orders. People edit it by hand.

use std::collections::BTreeMap;

use jiff::{SignedDuration, Timestamp, tz::TimeZone};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Number, Value};

use super::events::{Clearance, Orders, Pace};
use super::record::Ending;
use crate::base::failure::{Failure, Result};
use crate::base::hosts::HostName;
use crate::base::{end_time, json, settings};

pub const FORMAT: u32 = 1;
pub const DEFAULT_MAX_TURNS: u32 = 200;
/// For a session that no subscription pays for.
pub const DEFAULT_MAX_USD: f64 = 50.0;
const MOST_SESSIONS: usize = 1000;
/// How long a probe has a provider to itself.
const PROBE: SignedDuration = SignedDuration::from_mins(2);

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase", expecting = "an object")]
pub struct ShiftFile {
    pub enabled: bool,
    pub end_time: Option<String>,
    pub end_at: Option<Number>,
    pub message: Option<String>,
    pub max_turns: Option<u32>,
    pub max_cost_usd: Option<f64>,
    pub idle_turns: Option<u32>,
    pub grace_seconds: Option<u32>,
    pub attended_seconds: Option<u32>,
    pub recover_errors: Option<bool>,
    pub sessions: Vec<Entry>,
    /// The older form's one session, which [`Self::settle`] moves to `sessions`.
    session_id: Option<String>,
    sent: Option<u32>,
    last_sent_at: Option<Value>,
    format: Option<u32>,
    understood: Option<Understood>,
    pub stopped_by: Option<Ending>,
    /// By provider.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    quota: BTreeMap<String, Gate>,
    #[serde(flatten)]
    unknown: Map<String, Value>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase", expecting = "an object with an id")]
pub struct Entry {
    pub id: String,
    pub sent: u32,
    pub last_sent_at: Option<Value>,
    pub paused: Option<bool>,
    pub end_time: Option<String>,
    pub end_at: Option<Number>,
    pub message: Option<String>,
    pub max_turns: Option<u32>,
    pub max_cost_usd: Option<f64>,
    /// With the id, names the shift's record.
    pub armed_at: Option<Timestamp>,
    pub owner: Option<Owner>,
    understood: Option<Understood>,
    #[serde(flatten)]
    unknown: Map<String, Value>,
}

/// The one plugin instance that may send to a session.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Owner {
    pub host: HostName,
    pub pid: u32,
    pub instance: u32,
}

/// The instant that an end was taken to mean, and what it said then. `08:30` must not move on a day at 08:30.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Understood {
    end: Timestamp,
    end_time: Option<String>,
    end_at: Option<Number>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Gate {
    closed_until: Timestamp,
    session: String,
}

impl ShiftFile {
    pub fn parse(path: &str, text: &str) -> Result<Self> {
        let shift_file: Self = settings::parse(path, text)?;
        json::check_format(path, shift_file.format.unwrap_or(FORMAT), FORMAT)?;
        if shift_file.sessions.len() > MOST_SESSIONS {
            return Err(Failure::usage(format!("{path}: sessions: the limit is {MOST_SESSIONS}.")).hint("Remove some."));
        }
        let mut keys =
            shift_file.unknown.keys().chain(shift_file.sessions.iter().flat_map(|entry| entry.unknown.keys()));
        match keys.find_map(|key| Some((key, misspelt(key)?))) {
            Some((key, meant)) => {
                Err(Failure::usage(format!("{path}: `{key}` would be ignored.")).hint(format!("Write `{meant}`.")))
            }
            None => Ok(shift_file),
        }
    }

    pub fn to_text(&self) -> String {
        let mut value = json::to_value(self);
        let drop_unset = |value: &mut Value, unknown: &Map<String, Value>| {
            let fields = value.as_object_mut().expect("it is an object");
            fields.retain(|name, value| !value.is_null() || unknown.contains_key(name));
        };
        for (index, entry) in self.sessions.iter().enumerate() {
            drop_unset(&mut value["sessions"][index], &entry.unknown);
        }
        value["format"] = FORMAT.into();
        drop_unset(&mut value, &self.unknown);
        json::to_json(&value)
    }

    /// Works out what a file that was last edited at `edited` means, and notes it so that it stays meaning that.
    pub fn settle(&mut self, edited: Timestamp, zone: &TimeZone) -> Result<()> {
        if let Some(id) = self.session_id.take().filter(|id| !id.is_empty() && self.sessions.is_empty()) {
            let sent = self.sent.take().unwrap_or(0);
            let last_sent_at = self.last_sent_at.take();
            self.sessions.push(Entry { id, sent, last_sent_at, ..Entry::default() });
        }
        if !self.enabled {
            self.disarm();
            return Ok(());
        }
        self.stopped_by = None;
        let mut ids = std::collections::HashSet::new();
        self.sessions.retain(|entry| ids.insert(entry.id.trim().to_owned()));
        for entry in &mut self.sessions {
            entry.id = entry.id.trim().to_owned();
            if entry.id.is_empty() {
                return Err(Failure::usage("a session has no id"));
            }
            if entry.armed_at.is_none() {
                entry.armed_at = Some(edited);
                entry.owner = None;
            }
            match (&entry.end_time, &entry.end_at) {
                (None, None) => entry.understood = None,
                _ => understand(&entry.end_time, &mut entry.end_at, &mut entry.understood, edited, zone)?,
            }
        }
        if self.sessions.iter().all(|entry| entry.understood.is_some()) {
            self.understood = None;
            return Ok(());
        }
        understand(&self.end_time, &mut self.end_at, &mut self.understood, edited, zone)
    }

    /// The sessions on shift, once settled.
    pub fn armed(&self) -> &[Entry] {
        if self.enabled { &self.sessions } else { &[] }
    }

    pub fn entry_mut(&mut self, id: &str) -> Option<&mut Entry> {
        self.sessions.iter_mut().find(|entry| self.enabled && entry.id == id)
    }

    pub fn end_of(&self, entry: &Entry) -> Timestamp {
        entry.understood.as_ref().or(self.understood.as_ref()).map_or(Timestamp::UNIX_EPOCH, |end| end.end)
    }

    pub fn orders(&self, entry: &Entry, pace: Pace, zone: &TimeZone) -> Orders {
        let seconds = |set: Option<u32>, default| SignedDuration::from_secs(set.unwrap_or(default).into());
        Orders {
            end: self.end_of(entry),
            message: [&entry.message, &self.message].into_iter().flatten().find(|m| !m.trim().is_empty()).cloned(),
            max_turns: entry.max_turns.or(self.max_turns).unwrap_or(DEFAULT_MAX_TURNS),
            max_cost_usd: entry.max_cost_usd.or(self.max_cost_usd),
            idle_turns: self.idle_turns.unwrap_or(3),
            grace: seconds(self.grace_seconds, 30),
            attended: seconds(self.attended_seconds, 300),
            recover_errors: self.recover_errors.unwrap_or(true),
            pace,
            zone: zone.clone(),
        }
    }

    /// Puts `entry` on shift until `end`, and changes no other session that is on shift.
    pub fn arm(&mut self, mut entry: Entry, end: Timestamp, zone: &TimeZone) {
        if let Some(earlier) = self.sessions.iter_mut().find(|earlier| earlier.id == entry.id) {
            entry.unknown = std::mem::take(&mut earlier.unknown);
        }
        self.sessions.retain(|other| self.enabled && other.id != entry.id);
        let end_at = Some(Number::from(end.as_millisecond()));
        if self.sessions.iter().all(|other| other.understood.is_some()) {
            self.end_time = Some(end_time::clock(end, zone));
            self.end_at = end_at.clone();
            self.understood = Some(Understood { end, end_time: self.end_time.clone(), end_at });
        } else if self.understood.as_ref().is_none_or(|shared| shared.end != end) {
            entry.end_at = end_at.clone();
            entry.understood = Some(Understood { end, end_time: None, end_at });
        }
        self.enabled = true;
        self.stopped_by = None;
        self.sessions.push(entry);
    }

    pub fn release(&mut self, id: &str) {
        self.sessions.retain(|entry| entry.id != id);
        self.enabled &= !self.sessions.is_empty();
    }

    /// Ends every shift. The ids stay, so that setting `enabled` starts the same sessions again.
    pub fn close(&mut self, ending: Ending) {
        self.enabled = false;
        self.stopped_by = Some(ending);
        self.disarm();
    }

    /// Takes off the sessions whose time is up, whether or not a host has them.
    pub fn expire(&mut self, now: Timestamp) {
        let over = self.armed().iter().filter(|entry| self.end_of(entry) <= now);
        match over.map(|entry| entry.id.clone()).collect::<Vec<_>>() {
            over if over.is_empty() => {}
            over if over.len() == self.sessions.len() => self.close(Ending::EndTime),
            over => self.sessions.retain(|entry| !over.contains(&entry.id)),
        }
    }

    /// Lets one session at a time find out whether a provider's quota is back.
    pub fn claim_probe(&mut self, provider: &str, session: &str, now: Timestamp) -> Clearance {
        match self.quota.get(provider) {
            Some(gate) if gate.session != session && gate.closed_until > now => Clearance::NotBefore(gate.closed_until),
            _ => {
                self.note_quota(provider, session, Some(now + PROBE));
                Clearance::Granted
            }
        }
    }

    pub fn note_quota(&mut self, provider: &str, session: &str, closed_until: Option<Timestamp>) {
        match closed_until {
            Some(closed_until) => self.quota.insert(provider.into(), Gate { closed_until, session: session.into() }),
            None => self.quota.remove(provider),
        };
    }

    fn disarm(&mut self) {
        self.understood = None;
        self.quota.clear();
        for entry in &mut self.sessions {
            if entry.armed_at.take().is_some() {
                entry.owner = None;
                entry.understood = None;
                entry.paused = None;
            }
        }
    }
}

impl Entry {
    pub fn new(id: &str, armed_at: Timestamp) -> Self {
        Self { id: id.into(), armed_at: Some(armed_at), ..Self::default() }
    }
}

/// Unknown keys are kept, but a slip in one of these would leave a shift running past what its owner set.
fn misspelt(key: &str) -> Option<&'static str> {
    const ORDERS: [&str; 10] = [
        "enabled",
        "endTime",
        "endAt",
        "maxTurns",
        "maxCostUsd",
        "sessions",
        "paused",
        "idleTurns",
        "graceSeconds",
        "attendedSeconds",
    ];
    let plain = |key: &str| key.to_lowercase().replace(['_', '-', ' '], "");
    let typed = Some(plain(key)).filter(|typed| typed.len() < 20 && !ORDERS.contains(&key))?;
    let is_near = |name: &str| strsim::osa_distance(&typed, &plain(name)) <= 1;
    ORDERS.into_iter().find(|name| is_near(name) || is_near(name.trim_end_matches("Usd")))
}

/// `endAt` wins, unless it was over before the edit or the edit was to `endTime`.
fn understand(
    end_time: &Option<String>,
    end_at: &mut Option<Number>,
    understood: &mut Option<Understood>,
    edited: Timestamp,
    zone: &TimeZone,
) -> Result<()> {
    match understood {
        // Only a hand can have put it there. The day to spare is for a clock that was set back.
        Some(before) if before.end > edited + end_time::LONGEST + SignedDuration::from_hours(24) => {}
        Some(before) if before.end_at == *end_at && before.end_time == *end_time => return Ok(()),
        Some(before) if before.end_at == *end_at && end_time.is_some() => *end_at = None,
        _ => {}
    }
    let clock = end_time::parse_clock(end_time.as_deref().unwrap_or("08:30"));
    let clock =
        clock.map_err(|failure| Failure::usage(format!("endTime: {}", failure.to_string().trim_end_matches('.'))))?;
    let stated = end_at.as_ref().and_then(Number::as_f64).map(|ms| Timestamp::from_millisecond(ms as i64));
    let end = match stated {
        Some(Ok(end)) if (1..100_000_000_000).contains(&end.as_millisecond()) => {
            return Err(Failure::usage("endAt looks like seconds. It is in milliseconds since 1970"));
        }
        Some(Ok(end)) if end < edited - SignedDuration::from_mins(5) => end_time::next_occurrence(clock, edited, zone),
        Some(Ok(end)) if end <= edited + end_time::LONGEST => end,
        Some(_) => return Err(Failure::usage("endAt is more than 7 days away, which is the limit")),
        None => end_time::next_occurrence(clock, edited, zone),
    };
    *understood = Some(Understood { end, end_time: end_time.clone(), end_at: end_at.clone() });
    Ok(())
}
