//! The backlog's routes: following the disk, and saving.

use std::collections::BTreeSet;

use futures_util::lock::Mutex;
use jiff::SignedDuration;
use serde::Serialize;
use tsify::Tsify;

use super::reply::{self, Refusal, Reply};
use crate::base::failure::Result;
use crate::base::paths;
use crate::project::backlog::{BacklogDir, is_markdown};
use crate::rules::backlog::first_conflict_marker;
use crate::system::machine::{Machine, Stat};
use crate::ui::preview::snapshot::top_files;
use crate::ui::preview::{Save, Snapshot, deliveries};

/// A file this young may change again without its time showing it: some file systems count in steps of two seconds.
const SETTLING_MS: f64 = 2500.0;
/// Asking git what became of delivered work takes a few processes for each entry.
const DELIVERIES_EVERY: SignedDuration = SignedDuration::from_secs(10);

pub struct ServedBacklog(Mutex<Seen>);

/// The disk as it was last read.
struct Seen {
    folder: BacklogDir,
    snapshot: Snapshot,
    /// Counts the snapshots that differed from the one before.
    revision: u32,
    /// Each path that the snapshot depends on, and how it stood. It is empty while that cannot be trusted.
    watched: Vec<(String, Option<Stat>)>,
    /// By [`Machine::awake_time`].
    deliveries_due: SignedDuration,
}

#[derive(Serialize, Tsify)]
struct BacklogUpdate<'a> {
    revision: u32,
    snapshot: &'a Snapshot,
}

impl ServedBacklog {
    pub fn new(folder: BacklogDir) -> Self {
        let (snapshot, revision, watched, deliveries_due) = Default::default();
        Self(Mutex::new(Seen { folder, snapshot, revision, watched, deliveries_due }))
    }

    /// The backlog, or `null` if it is still at the revision that the page knows.
    pub async fn changes(&self, machine: &dyn Machine, known: Option<&str>) -> Reply {
        let mut seen = self.0.lock().await;
        seen.refresh(machine).await?;
        seen.refresh_deliveries(machine).await?;
        let is_news = known != Some(&seen.revision.to_string());
        Ok(reply::json(&is_news.then_some(BacklogUpdate { revision: seen.revision, snapshot: &seen.snapshot })))
    }

    /// Replaces a Markdown file that the backlog already has, inside the backlog's folder.
    pub async fn save(&self, machine: &dyn Machine, save: Save) -> Reply {
        let mut seen = self.0.lock().await;
        seen.refresh(machine).await?;
        let name = crate::base::text::one_line(&save.path);
        if !seen.snapshot.files.contains_key(&save.path) {
            return Err(Refusal::new(404, &format!("{name} is not part of the backlog on disk, so it was not saved.")));
        }
        let real = machine.real_path(&seen.folder.path(&save.path)).await?;
        let is_inside = paths::below(&machine.real_path(&seen.folder.dir).await?, &real).is_some();
        if !is_markdown(&real) || !(is_inside || top_files().any(|top| top == save.path)) {
            return Err(Refusal::new(422, &format!("{name} is outside the backlog's folder. Edit it in your editor.")));
        }
        if let Some(line) = first_conflict_marker(&save.text) {
            let why = format!("{name} was not saved, as line {line} is a conflict marker. Remove the markers first.");
            return Err(Refusal::new(422, &why));
        }
        seen.watched.clear();
        if !seen.folder.save(machine, &save.path, &save.base, &save.text).await? {
            return Err(Refusal::new(409, &format!("{name} changed on disk since you began, so it was not saved.")));
        }

        Ok(reply::json(&()))
    }
}

impl Seen {
    async fn refresh(&mut self, machine: &dyn Machine) -> Result<()> {
        if self.is_current(machine).await {
            return Ok(());
        }
        let started = machine.now().as_millisecond() as f64;
        self.watched.clear();
        // With its indexes gone, as on another branch, the backlog is empty until they return.
        let snapshot = match BacklogDir::at(machine, &self.folder.root).await? {
            None => Snapshot { project: paths::file_name(&self.folder.root).into(), ..Snapshot::default() },
            Some(folder) => {
                self.folder = folder;
                // The page may hold edits to a breakout whose entry has shipped since.
                let is_breakout = |path: &&String| top_files().all(|top| top != *path);
                let shown: Vec<String> = self.snapshot.files.keys().filter(is_breakout).cloned().collect();
                let snapshot = Snapshot::read(machine, &self.folder, &shown).await?;
                self.watch(machine, &snapshot, started).await;
                snapshot
            }
        };
        let snapshot = Snapshot { delivered: self.snapshot.delivered.clone(), ..snapshot };
        if snapshot != self.snapshot || self.revision == 0 {
            (self.snapshot, self.revision) = (snapshot, self.revision + 1);
        }
        Ok(())
    }

    async fn refresh_deliveries(&mut self, machine: &dyn Machine) -> Result<()> {
        if machine.awake_time() < self.deliveries_due {
            return Ok(());
        }
        let delivered = deliveries(machine, &self.folder.root).await?;
        self.deliveries_due = machine.awake_time() + DELIVERIES_EVERY;
        if delivered != self.snapshot.delivered {
            (self.snapshot.delivered, self.revision) = (delivered, self.revision + 1);
        }
        Ok(())
    }

    async fn watch(&mut self, machine: &dyn Machine, snapshot: &Snapshot, read_from: f64) {
        let sources = snapshot.sources();
        let mut names: BTreeSet<&str> = top_files().collect();
        names.extend(sources.linked_breakouts());
        names.extend(snapshot.files.keys().map(String::as_str));
        let named = names.into_iter().map(|name| self.folder.path(name));
        let mut watched = Vec::new();
        for path in
            named.filter(|path| paths::below(&self.folder.root, path).is_some()).chain([self.folder.dir.clone()])
        {
            let stat = machine.stat(&path).await.ok();
            watched.push((path, stat));
        }
        let unsettled = read_from - SETTLING_MS..machine.now().as_millisecond() as f64 + SETTLING_MS;
        if !watched.iter().any(|(_, stat)| stat.is_some_and(|stat| unsettled.contains(&stat.mtime_ms))) {
            self.watched = watched;
        }
    }

    async fn is_current(&self, machine: &dyn Machine) -> bool {
        for (path, stat) in &self.watched {
            if machine.stat(path).await.ok() != *stat {
                return false;
            }
        }
        !self.watched.is_empty()
    }
}
