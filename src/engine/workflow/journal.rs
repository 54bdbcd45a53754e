//! A run's journal: one JSON line for each intent and each result, only ever appended.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::base::failure::{Failure, Result};
use crate::base::json;
use crate::engine::agents::ToolUse;
use crate::rules::spent::Spent;
use crate::system::files;
use crate::system::machine::{Machine, found};

const FORMAT: u32 = 1;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum Entry {
    /// A process took the run up.
    Opened {
        format: u32,
        at: Timestamp,
    },
    Begun {
        key: String,
    },
    Done {
        key: String,
        value: Value,
    },
    /// An agent is about to start. Until it is `Called`, it counts as an unpriced call.
    Calling {
        key: String,
    },
    /// What that call has cost so far. It counts if the call is never `Called`.
    Metered {
        key: String,
        usd: f64,
    },
    /// A stop or the end time ended the call.
    Abandoned {
        key: String,
    },
    Called(CallRecord),
    Spawned {
        pid: u32,
    },
    Exited {
        pid: u32,
    },
    /// The working time so far, over all processes.
    Worked {
        seconds: u64,
    },
}

/// One try by one agent.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct CallRecord {
    pub key: String,
    pub role: String,
    pub at: Timestamp,
    pub seconds: u64,
    /// `None` is unpriced.
    pub usd: Option<f64>,
    /// A quota or an outage turned it away, so it does not count against the limit on calls.
    pub refused: bool,
    /// Only a reply that passed validation.
    pub reply: Option<Value>,
    pub fault: Option<String>,
    pub tools: Vec<ToolUse>,
}

pub(super) struct Journal {
    path: String,
    pub known: RefCell<Known>,
}

/// What the entries add up to.
#[derive(Default)]
pub(super) struct Known {
    pub begun: BTreeSet<String>,
    pub results: BTreeMap<String, Value>,
    pub children: BTreeSet<u32>,
    /// Without their replies.
    pub calls: Vec<CallRecord>,
    pub spent: Spent,
    /// How often an agent has begun to work on each call.
    pub tries: BTreeMap<String, u32>,
    /// The cost so far of each call in flight.
    metered: BTreeMap<String, f64>,
}

/// Every whole entry. It takes no lock, so a report can read a run that is going on.
pub async fn read(machine: &dyn Machine, path: &str) -> Result<Vec<Entry>> {
    parse(path, whole_lines(&found(machine.read(path).await)?.unwrap_or_default()))
}

impl Journal {
    /// Only for the holder of the run's lock.
    pub async fn open(machine: &dyn Machine, path: String) -> Result<Self> {
        let bytes = found(machine.read(&path).await)?.unwrap_or_default();
        let whole = whole_lines(&bytes);
        let mut known = Known::default();
        parse(&path, whole)?.into_iter().for_each(|entry| known.add(entry));
        if whole.len() < bytes.len() {
            files::replace_private(machine, &path, whole).await?;
        }
        let journal = Self { path, known: known.into() };
        journal.append(machine, Entry::Opened { format: FORMAT, at: machine.now() }).await?;
        Ok(journal)
    }

    pub async fn append(&self, machine: &dyn Machine, entry: Entry) -> Result<()> {
        let line = serde_json::to_string(&entry).expect("our types have text keys") + "\n";
        // Counted before the write, so that a call which starts meanwhile sees this one.
        self.known.borrow_mut().add(entry);
        files::append_private(machine, &self.path, &line).await
    }
}

impl Known {
    /// `spent`, with what the calls in flight have cost so far.
    pub fn with_calls_in_flight(&self, spent: Spent) -> Spent {
        let usd = spent.usd + self.metered.values().sum::<f64>();
        Spent { usd, unpriced: spent.unpriced.saturating_sub(self.metered.len() as u32), ..spent }
    }

    /// For a call that never ended.
    fn charge(&mut self, usd: f64) {
        self.spent.usd += usd;
        self.spent.unpriced = self.spent.unpriced.saturating_sub(1);
    }

    fn add(&mut self, entry: Entry) {
        match entry {
            Entry::Opened { .. } => std::mem::take(&mut self.metered).into_values().for_each(|usd| self.charge(usd)),
            Entry::Metered { key, usd } => drop(self.metered.insert(key, usd)),
            Entry::Abandoned { key } => self.metered.remove(&key).into_iter().for_each(|usd| self.charge(usd)),
            Entry::Begun { key } => drop(self.begun.insert(key)),
            Entry::Done { key, value } => drop(self.results.insert(key, value)),
            Entry::Calling { key } => {
                *self.tries.entry(key).or_default() += 1;
                self.spent.calls += 1;
                self.spent.unpriced += 1;
            }
            Entry::Called(mut call) => {
                self.metered.remove(&call.key);
                if call.refused && call.tools.is_empty() {
                    self.tries.entry(call.key.clone()).and_modify(|tries| *tries = tries.saturating_sub(1));
                }
                self.spent.usd += call.usd.unwrap_or_default();
                self.spent.calls = self.spent.calls.saturating_sub(call.refused.into());
                self.spent.unpriced = self.spent.unpriced.saturating_sub((call.refused || call.usd.is_some()).into());
                self.results.extend(call.reply.take().map(|reply| (call.key.clone(), reply)));
                self.calls.push(call);
            }
            Entry::Spawned { pid } => drop(self.children.insert(pid)),
            Entry::Exited { pid } => drop(self.children.remove(&pid)),
            Entry::Worked { seconds } => self.spent.seconds = seconds,
        }
    }
}

/// A crash can leave half a line at the end.
fn whole_lines(bytes: &[u8]) -> &[u8] {
    &bytes[..memchr::memrchr(b'\n', bytes).map_or(0, |at| at + 1)]
}

fn parse(path: &str, bytes: &[u8]) -> Result<Vec<Entry>> {
    let lines = bytes.split(|byte| *byte == b'\n').zip(1..).filter(|(line, _)| !line.trim_ascii().is_empty());
    let entry = |(line, number): (&[u8], usize)| match serde_json::from_slice(line) {
        Ok(entry @ Entry::Opened { format, .. }) => json::check_format(path, format, FORMAT).map(|()| entry),
        Ok(entry) => Ok(entry),
        Err(_) => Err(Failure::usage(format!("{path}:{number}: this line is damaged.")).hint("Start the work anew.")),
    };
    lines.map(entry).collect()
}
