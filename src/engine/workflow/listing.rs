//! Finding runs without reading them all. Each read is a round trip in Claude Code, and a year holds thousands.
//!
//! A run that has ended leaves an empty file, `ended/ID@SECONDS`, so one listing tells which are old. The state file
//! stays the truth: a run without such a note is simply read.

use std::cmp::Reverse;
use std::collections::HashMap;

use futures_util::future::join;
use jiff::Timestamp;

use super::{Folder, Kind, State};
use crate::base::failure::Result;
use crate::base::order::Order;
use crate::base::paths;
use crate::base::together::join_all;
use crate::system::files;
use crate::system::machine::{FileKind, Machine, found};
use crate::system::places::Repository;

const AT_ONCE: usize = 64;

/// A repository's runs, unread. Its filters go by the notes, so none drops a run that has not ended.
#[derive(Clone)]
pub struct Listing(Vec<(Folder, Option<i64>)>);

impl Listing {
    pub async fn of(machine: &dyn Machine, repo: &Repository) -> Result<Self> {
        let (entries, notes) =
            join(machine.list(&repo.state("runs")), files::file_names(machine, &repo.state("ended"))).await;
        let notes = notes?;
        let ends: HashMap<&str, i64> = notes
            .iter()
            .filter_map(|note| note.split_once('@'))
            .filter_map(|(id, at)| Some((id, at.parse().ok()?)))
            .collect();
        let folders = found(entries)?.unwrap_or_default().into_iter().filter(|entry| entry.kind == FileKind::Dir);
        Ok(Self(folders.map(|entry| (Folder::of(repo, &entry.name), ends.get(&*entry.name).copied())).collect()))
    }

    pub fn of_kinds(mut self, kinds: &[Kind]) -> Self {
        self.0.retain(|(folder, _)| kinds.iter().any(|kind| folder.id.starts_with(kind.name())));
        self
    }

    /// Leaves out those that ended before `time`.
    pub fn since(mut self, time: Timestamp) -> Self {
        self.0.retain(|(_, end)| end.is_none_or(|end| end >= time.as_second()));
        self
    }

    /// Of those that have ended, keeps the last `count` to do so.
    pub fn latest(self, count: usize) -> Self {
        let mut ends: Vec<i64> = self.0.iter().filter_map(|(_, end)| *end).collect();
        ends.order_by_key(|end| Reverse(*end));
        match ends.get(count.saturating_sub(1)).and_then(|end| Timestamp::from_second(*end).ok()) {
            Some(end) => self.since(end),
            None => self,
        }
    }

    /// Newest first. One whose state cannot be read is left out.
    pub async fn read(self, machine: &dyn Machine) -> Vec<(Folder, State)> {
        let read =
            async |(folder, _): &(Folder, _)| folder.state(machine).await.ok().map(|state| (folder.clone(), state));
        let mut runs = Vec::new();
        for folders in self.0.chunks(AT_ONCE) {
            runs.extend(join_all(folders.iter().map(&read)).await.into_iter().flatten());
        }
        runs.order_by_key(|(_, state)| Reverse(state.started));
        runs
    }
}

impl Folder {
    pub(super) async fn note_end(&self, machine: &dyn Machine, at: Timestamp) -> Result<()> {
        files::append_private(machine, &format!("{}/{}@{}", self.notes(), self.id, at.as_second()), "").await
    }

    /// Comes before a state that has not ended is saved over one that has, and before the folder is removed.
    pub async fn forget_end(&self, machine: &dyn Machine) -> Result<()> {
        let dir = self.notes();
        let start = format!("{}@", self.id);
        for note in files::file_names(machine, &dir).await?.iter().filter(|note| note.starts_with(&start)) {
            files::remove_if_present(machine, &paths::join(&dir, note)).await?;
        }
        Ok(())
    }

    fn notes(&self) -> String {
        paths::join(&self.dir, "../../ended")
    }
}
