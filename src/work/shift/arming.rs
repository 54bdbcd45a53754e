//! Putting sessions on shift, and taking them off.

use jiff::{SignedDuration, Timestamp};

use super::Store;
use crate::base::failure::Result;
use crate::rules::shift::record::{Ending, Record, Terms};
use crate::rules::shift::shift_file::{Entry, ShiftFile};
use crate::system::files;

/// How long a shift's record and snapshot are kept, unless it holds something saved for a person.
const KEPT: SignedDuration = SignedDuration::from_hours(30 * 24);

#[derive(Debug, Clone, Default)]
pub struct Arming {
    pub sessions: Vec<String>,
    pub end: Timestamp,
    pub message: Option<String>,
    pub max_turns: Option<u32>,
    pub max_cost_usd: Option<f64>,
    pub terms: Terms,
}

/// The records come first, so that whoever adopts a session finds its terms.
pub async fn arm(store: &Store, arming: &Arming) -> Result<()> {
    let now = store.machine.now();
    let zone = store.machine.time_zone();
    for session in &arming.sessions {
        store.save(&Record::new(session, now, arming.end, arming.terms.clone())).await?;
    }
    let list = |shift_file: &mut ShiftFile| {
        shift_file.expire(now);
        for session in &arming.sessions {
            let mut entry = Entry::new(session, now);
            entry.message = arming.message.clone();
            entry.max_turns = arming.max_turns;
            entry.max_cost_usd = arming.max_cost_usd;
            shift_file.arm(entry, arming.end, &zone);
        }
    };
    store.update(list).await?;
    for session in &arming.sessions {
        store.log(session, &format!("arm: until {:.0}", arming.end)).await;
    }
    prune(store, now).await
}

/// Stops these sessions, or with none, all. Returns those that were on shift.
pub async fn stop(store: &Store, sessions: &[String]) -> Result<Vec<String>> {
    let now = store.machine.now();
    let unlist = |shift_file: &mut ShiftFile| {
        shift_file.expire(now);
        let ids = shift_file.armed().iter().map(|entry| entry.id.clone());
        let stopped: Vec<String> = ids.filter(|id| sessions.is_empty() || sessions.contains(id)).collect();
        if sessions.is_empty() && shift_file.enabled {
            shift_file.close(Ending::Stopped);
        } else {
            stopped.iter().for_each(|id| shift_file.release(id));
        }
        stopped
    };
    let stopped = store.update(unlist).await?.value;
    for session in &stopped {
        store.log(session, "stop: by command").await;
    }
    Ok(stopped)
}

pub fn describe_stop(stopped: &[String]) -> String {
    match stopped.len() {
        0 => "No such shift was running.".to_owned(),
        count => format!("Stopped {}. A running turn is left to finish.", crate::base::text::count(count, "shift")),
    }
}

async fn prune(store: &Store, now: Timestamp) -> Result<()> {
    for (_, path) in store.record_paths().await?.iter().take_while(|(armed_at, _)| *armed_at + KEPT < now) {
        if let Ok(Some(record)) = store.record(path).await
            && record.saved.is_empty()
        {
            record.terms.drop_snapshot(&*store.machine).await;
            files::remove_if_present(&*store.machine, path).await?;
        }
    }
    Ok(())
}
