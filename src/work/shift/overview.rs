//! Reading shifts from outside their hosts.

use jiff::{SignedDuration, Timestamp};

use super::Store;
use super::adopt::SILENCE;
use crate::base::failure::Result;
use crate::base::text;
use crate::rules::shift::record::{Ending, Record, Terms};
use crate::rules::shift::report::ShiftReport;
use crate::rules::shift::shift_file::{Entry, ShiftFile};

/// Shifts armed within this time before the latest one belong to the same night.
const ONE_NIGHT: SignedDuration = SignedDuration::from_hours(16);

/// The sessions on shift now.
pub async fn current(store: &Store) -> Result<Vec<ShiftReport>> {
    let shift_file = store.shift_file().await?;
    let now = store.machine.now();
    let mut reports = Vec::new();
    for entry in shift_file.armed().iter().filter(|entry| shift_file.end_of(entry) > now) {
        let armed_at = entry.armed_at.unwrap_or(now);
        let record = store.record(&store.record_path(&entry.id, armed_at)).await?;
        let record = record.unwrap_or_else(|| Record::new(&entry.id, armed_at, now, Terms::default()));
        reports.push(report(store, &shift_file, record).await);
    }
    Ok(reports)
}

/// The shifts armed since then, or by default those of the latest night and any that still run.
pub async fn past(store: &Store, since: Option<Timestamp>) -> Result<Vec<ShiftReport>> {
    let shift_file = store.shift_file().await?;
    let paths = store.record_paths().await?;
    let since = since.or(paths.last().map(|(latest, _)| *latest - ONE_NIGHT));
    let is_listed = |armed_at| shift_file.armed().iter().any(|entry| entry.armed_at == Some(armed_at));
    let mut reports = Vec::new();
    for (_, path) in paths.iter().filter(|(armed_at, _)| Some(*armed_at) >= since || is_listed(*armed_at)) {
        let Some(mut record) = store.record(path).await? else { continue };
        if record.ending.is_none() && record.host.is_some() {
            record.commits = record.terms.commits(&*store.machine).await;
        }
        reports.push(report(store, &shift_file, record).await);
    }
    Ok(reports)
}

async fn report(store: &Store, shift_file: &ShiftFile, mut record: Record) -> ShiftReport {
    let now = store.machine.now();
    let entry = shift_file.armed().iter().find(|e| e.id == record.session && e.armed_at == Some(record.armed_at));
    let mut absence = None;
    match entry {
        _ if record.ending.is_some() => {}
        Some(entry) if shift_file.end_of(entry) > now => {
            record.end_at = shift_file.end_of(entry);
            absence = absence_of(store, entry, &record).await;
            if absence.is_some() {
                record.account_for_absence(now);
            }
        }
        // Its host has yet to notice.
        None if record.time.through + SILENCE > now && record.end_at > now => record.ending = Some(Ending::Stopped),
        _ => {
            record.account_for_absence(now);
            record.ending = Some(Ending::Orphaned);
        }
    }
    ShiftReport::new(record, absence, now, &store.machine.time_zone())
}

async fn absence_of(store: &Store, entry: &Entry, record: &Record) -> Option<String> {
    let silence = store.machine.now().duration_since(record.time.through);
    match &entry.owner {
        None => Some("no host has picked this session up. Open it in its host".into()),
        Some(owner) if !store.machine.is_alive(owner.pid).await => {
            Some(format!("{} is gone. Open the session there again, and the shift goes on", owner.host.title()))
        }
        Some(owner) if silence > SILENCE => {
            Some(format!("{} has given no sign for {}", owner.host.title(), text::span(silence)))
        }
        Some(_) => None,
    }
}
