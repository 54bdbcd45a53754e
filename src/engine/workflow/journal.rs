//! A run's journal: one JSON line for each intent and each result, only ever appended.
//!
//! Each line also goes to a spare. Of the two files, the one that is whole for longer counts.

use std::cell::RefCell;
use std::collections::BTreeMap;

use jiff::Timestamp;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::base::failure::Result;
use crate::base::json;
use crate::engine::agents::ToolUse;
use crate::rules::spent::Spent;
use crate::system::machine::{Machine, found};
use crate::system::{files, store};

const FORMAT: u32 = 1;
/// The same costs, added up in another order, may differ by this much.
const ROUNDING: f64 = 1e-6;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(remote = "Self", rename_all = "camelCase")]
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
    /// Earlier lines were lost. This much is known to have been spent, over all processes.
    Assumed {
        spent: Spent,
    },
}
json::tagged!(Entry, "type");

impl Entry {
    /// Whether money or a step's effect hangs on it, so that work goes on only once the disk has it.
    fn must_last(&self) -> bool {
        !matches!(self, Self::Opened { .. } | Self::Spawned { .. } | Self::Exited { .. } | Self::Worked { .. })
    }
}

/// One try by one agent.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct CallRecord {
    pub key: String,
    pub role: String,
    /// Who played it, such as `Claude Code (opus)`.
    #[serde(default)]
    pub agent: String,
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
    pub begun: FxHashSet<String>,
    pub results: BTreeMap<String, Value>,
    pub children: FxHashSet<u32>,
    /// Without their replies.
    pub calls: Vec<CallRecord>,
    pub spent: Spent,
    /// How often an agent has begun to work on each call.
    pub tries: FxHashMap<String, u32>,
    /// The cost so far of each call in flight.
    metered: FxHashMap<String, f64>,
}

/// Every whole entry. It takes no lock, so a report can read a run that is going on.
pub async fn read(machine: &dyn Machine, path: &str) -> Result<Vec<Entry>> {
    let own = Reading::of(machine, path).await?;
    if !own.is_damaged() {
        return Ok(own.entries);
    }
    let spare = Reading::of(machine, &store::spare_of(path)).await?;
    Ok(if spare.whole > own.whole { spare.entries } else { own.entries })
}

impl Journal {
    /// Only for the holder of the run's lock. `published` is what the run's state file says was spent.
    pub async fn open(machine: &dyn Machine, path: String, published: Spent) -> Result<Self> {
        let reading = repair(machine, &path).await?;
        let has_lost_lines = reading.entries.is_empty() || reading.has_damaged_line();
        let mut known = Known::default();
        reading.entries.into_iter().for_each(|entry| known.add(entry));
        let journal = Self { path, known: known.into() };
        journal.append(machine, Entry::Opened { format: FORMAT, at: machine.now() }).await?;

        let recorded = journal.known.borrow().spent;
        let has_lost_calls = has_lost_lines && published.calls > recorded.calls;
        if has_lost_calls || published.usd > recorded.usd + ROUNDING {
            journal.append(machine, Entry::Assumed { spent: published }).await?;
            let spent = published.describe();
            machine.repairs().note(format!("{} has lost lines. It is taken to have spent {spent}.", journal.path));
        }
        Ok(journal)
    }

    pub async fn append(&self, machine: &dyn Machine, entry: Entry) -> Result<()> {
        let line = serde_json::to_string(&entry).expect("our types have text keys") + "\n";
        let must_last = entry.must_last();
        // Counted before the write, so that a call which starts meanwhile sees this one.
        self.known.borrow_mut().add(entry);
        files::append_private(machine, &self.path, &line).await?;
        files::append_private(machine, &store::spare_of(&self.path), &line).await?;
        if must_last {
            machine.sync(&self.path).await;
        }
        Ok(())
    }
}

/// Leaves the journal and its spare with the same whole lines, and returns the reading that those came from.
async fn repair(machine: &dyn Machine, path: &str) -> Result<Reading> {
    let spare_path = store::spare_of(path);
    let own = Reading::of(machine, path).await?;
    let spare = Reading::of(machine, &spare_path).await?;
    if spare.whole > own.whole {
        files::replace_private(machine, path, spare.whole_lines()).await?;
        files::replace_unsynced(machine, &spare_path, spare.whole_lines()).await?;
        machine.repairs().note(format!("{path} was damaged. It was restored from its spare."));
        return Ok(spare);
    }
    if own.has_damaged_line() {
        files::replace_private(machine, &store::damaged_copy_of(path), &own.bytes).await?;
        let line = own.entries.len() + 1;
        machine.repairs().note(format!("{path}:{line} was damaged. The work from there on is done again."));
    }
    if own.whole < own.bytes.len() {
        files::replace_private(machine, path, own.whole_lines()).await?;
    }
    if spare.bytes != own.whole_lines() {
        files::replace_unsynced(machine, &spare_path, own.whole_lines()).await?;
    }
    Ok(own)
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
            Entry::Assumed { spent } => {
                self.spent.usd = self.spent.usd.max(spent.usd);
                self.spent.calls = self.spent.calls.max(spent.calls);
                self.spent.unpriced = self.spent.unpriced.max(spent.unpriced);
                self.spent.seconds = self.spent.seconds.max(spent.seconds);
            }
        }
    }
}

/// A file, read up to its first line that is no entry. What follows a gap may rest on what the gap held.
struct Reading {
    bytes: Vec<u8>,
    entries: Vec<Entry>,
    /// How many bytes the entries take.
    whole: usize,
}

impl Reading {
    async fn of(machine: &dyn Machine, path: &str) -> Result<Self> {
        let bytes = found(machine.read(path).await)?.unwrap_or_default();
        let mut entries = Vec::new();
        let mut whole = 0;
        for line in bytes.split_inclusive(|byte| *byte == b'\n').take_while(|line| line.ends_with(b"\n")) {
            if !line.trim_ascii().is_empty() {
                let Ok(entry) = json::from_text(line) else { break };
                if let Entry::Opened { format, .. } = entry {
                    json::check_format(path, format, FORMAT)?;
                }
                entries.push(entry);
            }
            whole += line.len();
        }
        Ok(Self { bytes, entries, whole })
    }

    fn whole_lines(&self) -> &[u8] {
        &self.bytes[..self.whole]
    }

    fn is_damaged(&self) -> bool {
        self.entries.is_empty() || self.whole < self.bytes.len()
    }

    /// More is wrong than the half of a last line that any kill can leave.
    fn has_damaged_line(&self) -> bool {
        self.bytes[self.whole..].iter().any(|byte| matches!(byte, b'\n' | 0))
    }
}
