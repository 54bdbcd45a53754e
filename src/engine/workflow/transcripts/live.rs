//! Keeping an agent's transcript on disk while it works, so that a kill loses none of it.
//!
//! Each step is appended. The file is written anew when it has grown too long, and at the end.

use std::cell::{Cell, RefCell};

use futures_channel::mpsc::UnboundedReceiver;
use futures_util::StreamExt;

use super::{FOLDER, MOST_BYTES, Recorder, list};
use crate::base::failure::Result;
use crate::base::text::tail;
use crate::engine::workflow::Folder;
use crate::system::files;
use crate::system::machine::{Machine, MachineErrorKind, WriteMode, WriteOptions};

const UNFINISHED: &str = "[Unfinished]\nThe agent was still at work when this was written.\n\n";
/// The file may pass the limit by this much, so that cutting its middle out is rare.
const SLACK: usize = MOST_BYTES / 2;
/// How far back in stderr a secret of several lines, such as a private key, is looked for.
const LONGEST_SECRET: usize = 8 * 1024;

/// A reply is paid for, so the work goes on even if its transcript cannot be written.
pub struct LiveTranscript<'a> {
    machine: &'a dyn Machine,
    /// `None` if the file could not be made.
    path: Option<String>,
    recorder: RefCell<Recorder>,
    /// What the process has printed on stderr so far. The recorder gets all of it at the end.
    log: RefCell<String>,
    /// How many bytes of that are in the file.
    log_written: Cell<usize>,
}

impl<'a> LiveTranscript<'a> {
    pub async fn begin(machine: &'a dyn Machine, folder: &Folder, role: &str, recorder: Recorder) -> Self {
        let mut transcript =
            Self { machine, path: None, recorder: recorder.into(), log: RefCell::default(), log_written: Cell::new(0) };
        transcript.path = create(machine, folder, role, &transcript.text_so_far()).await.ok();
        transcript
    }

    pub fn record<T>(&self, change: impl FnOnce(&mut Recorder) -> T) -> T {
        change(&mut self.recorder.borrow_mut())
    }

    /// Takes in whole lines of stderr. Says whether there was room for them.
    pub fn hear_log(&self, lines: &str) -> bool {
        let has_room = self.log.borrow().len() < MOST_BYTES;
        if has_room {
            self.log.borrow_mut().push_str(lines);
        }
        has_room
    }

    /// Writes each change, until `changes` is closed. Those that come during a write share the next.
    pub async fn keep_up(&self, changes: UnboundedReceiver<()>) {
        let Some(path) = &self.path else { return };
        let mut batches = changes.ready_chunks(1024);
        let mut length = self.recorder.borrow().start.len();
        while batches.next().await.is_some() {
            let news = self.take_news().filter(|news| length + news.len() <= MOST_BYTES + SLACK);
            if let Some(news) = news
                && files::append_private(self.machine, path, &news).await.is_ok()
            {
                length += news.len();
                continue;
            }
            let text = self.text_so_far();
            length = text.len();
            self.write(&text).await;
        }
    }

    /// For a process whose whole stderr is not to be had.
    pub async fn cut_short(self, cause: &str) {
        self.record(|recorder| {
            recorder.add_log(&self.log.borrow());
            recorder.add("Cut short", cause);
        });
        self.finish().await;
    }

    pub async fn finish(self) {
        let text = self.recorder.borrow().clone().into_text();
        self.write(&text).await;
    }

    pub async fn discard(self) {
        if let Some(path) = &self.path {
            let _ = files::remove_if_present(self.machine, path).await;
        }
    }

    /// What the file lacks. `None` if that cannot be redacted apart from the rest.
    fn take_news(&self) -> Option<String> {
        let mut recorder = self.recorder.borrow_mut();
        let steps = recorder.take_news();
        let log = self.log.borrow();
        let (written, unwritten) = log.split_at(self.log_written.replace(log.len()));
        if unwritten.is_empty() {
            return Some(steps);
        }
        Some(steps + &recorder.log_on_its_own(tail(written, LONGEST_SECRET), unwritten)?)
    }

    /// All that the file should hold now, after which nothing is news.
    fn text_so_far(&self) -> String {
        self.record(Recorder::take_news);
        self.log_written.set(self.log.borrow().len());
        let mut recorder = self.recorder.borrow().clone();
        recorder.add_log(&self.log.borrow());
        [UNFINISHED, &recorder.into_text()].concat()
    }

    async fn write(&self, text: &str) {
        if let Some(path) = &self.path {
            let _ = files::replace_unsynced(self.machine, path, text.as_bytes()).await;
        }
    }
}

/// Numbers it after those that the run has. Returns its path.
async fn create(machine: &dyn Machine, folder: &Folder, role: &str, text: &str) -> Result<String> {
    let options = WriteOptions { mode: WriteMode::CreateNew, permissions: Some(0o600) };
    let last = list(machine, folder).await?.pop();
    let mut number: u32 = last.and_then(|last| last.name.split('-').next()?.parse().ok()).unwrap_or(0);
    loop {
        number += 1;
        let path = folder.path(&format!("{FOLDER}/{number:04}-{role}.txt"));
        match machine.write(&path, text.as_bytes(), options).await {
            Ok(()) => return Ok(path),
            Err(error) if error.kind == MachineErrorKind::AlreadyExists => {}
            Err(error) => return Err(error.into()),
        }
    }
}
