//! The shift folder, which every host process and the CLI share: the shift file, the records and the log.

use std::rc::Rc;

use jiff::Timestamp;

use crate::base::failure::{Failure, Result};
use crate::base::{paths, text};
use crate::rules::sandbox::locate;
use crate::rules::shift::record::Record;
use crate::rules::shift::shift_file::ShiftFile;
use crate::system::machine::{Machine, found};
use crate::system::{files, lock, places, store};

const LOG_LIMIT: u64 = 1 << 20;

#[derive(Clone)]
pub struct Store {
    pub machine: Rc<dyn Machine>,
    pub dir: String,
    pub shift_file_path: String,
    log_path: String,
}

impl Store {
    /// The folder is opencode-night-shift's if that exists.
    pub async fn open(machine: Rc<dyn Machine>) -> Result<Self> {
        let facts = machine.facts();
        let named = |variable| {
            let path = paths::from_native(facts.var(variable)?, facts.platform);
            Some(locate(&path, &facts.home, &facts.home))
        };
        let old = paths::join(&facts.home, ".local/share/opencode-night-shift");
        let dir = match named("OC_NIGHT_DIR") {
            Some(dir) => dir,
            None if files::exists(&*machine, &old).await? => old,
            None => places::data_dir(&*machine),
        };
        let shift_file_path = named("OC_NIGHT_CONFIG").unwrap_or_else(|| format!("{dir}/night-shift.json"));
        let log_path = named("OC_NIGHT_LOG").unwrap_or_else(|| format!("{dir}/night-shift.log"));
        Ok(Self { machine, dir, shift_file_path, log_path })
    }

    pub async fn shift_file_text(&self) -> Result<Option<String>> {
        files::read_settings(&*self.machine, &self.shift_file_path).await
    }

    /// It writes nothing.
    pub async fn shift_file(&self) -> Result<ShiftFile> {
        Ok(self.changed(&|_| ()).await?.shift_file)
    }

    /// Applies `change` as one step among all writers. It takes no lock and writes nothing if nothing changes.
    pub async fn update<T>(&self, change: impl Fn(&mut ShiftFile) -> T) -> Result<Update<T>> {
        let attempt = self.changed(&change).await?;
        if !attempt.differs {
            return Ok(attempt);
        }
        let write = async {
            let mut update = self.changed(&change).await?;
            if update.differs {
                let text = update.text.insert(update.shift_file.to_text());
                files::replace(&*self.machine, &self.shift_file_path, text.as_bytes()).await?;
            }
            Ok(update)
        };
        lock::briefly(&*self.machine, &format!("{}.lock", self.shift_file_path), write).await
    }

    async fn changed<T>(&self, change: &dyn Fn(&mut ShiftFile) -> T) -> Result<Update<T>> {
        let path = &self.shift_file_path;
        let now = self.machine.now();
        let text = self.shift_file_text().await?;
        let stored = text.as_deref().map(|text| ShiftFile::parse(path, text)).transpose()?.unwrap_or_default();
        let mtime = found(self.machine.stat(path).await)?.map(|stat| Timestamp::from_millisecond(stat.mtime_ms as i64));
        let edited = mtime.and_then(Result::ok).map_or(now, |mtime| mtime.min(now));
        let mut shift_file = stored.clone();
        let refuse = |failure: Failure| Failure::usage(format!("{path}: {failure}. The file was left as it is."));
        shift_file.settle(edited, &self.machine.time_zone()).map_err(refuse)?;
        let value = change(&mut shift_file);
        Ok(Update { differs: shift_file != stored, shift_file, text, value })
    }

    pub fn record_path(&self, session: &str, armed_at: Timestamp) -> String {
        format!("{}/shifts/{}-{}.json", self.dir, armed_at.as_millisecond(), &text::sha256(session.as_bytes())[..12])
    }

    pub async fn record(&self, path: &str) -> Result<Option<Record>> {
        store::read(&*self.machine, path).await
    }

    pub async fn save(&self, record: &Record) -> Result<()> {
        let path = self.record_path(&record.session, record.armed_at);
        store::write_unsynced(&*self.machine, &path, record).await
    }

    /// Every record's arming time and path, oldest first.
    pub async fn record_paths(&self) -> Result<Vec<(Timestamp, String)>> {
        let dir = format!("{}/shifts", self.dir);
        let dated = |name: String| {
            let armed_at = Timestamp::from_millisecond(name.strip_suffix(".json")?.split('-').next()?.parse().ok()?);
            Some((armed_at.ok()?, format!("{dir}/{name}")))
        };
        Ok(files::file_names(&*self.machine, &dir).await?.into_iter().filter_map(dated).collect())
    }

    /// A log that cannot be written stops no shift.
    pub async fn log(&self, session: &str, line: &str) {
        let line = format!("{:.0} {}\n", self.machine.now(), text::one_line(&format!("{session} {line}")));
        let _ = files::append_private(&*self.machine, &self.log_path, &line).await;
    }

    pub async fn rotate_log(&self) {
        if self.machine.stat(&self.log_path).await.is_ok_and(|stat| stat.size > LOG_LIMIT) {
            let _ = self.machine.rename(&self.log_path, &format!("{}.old", self.log_path)).await;
        }
    }
}

pub struct Update<T> {
    pub shift_file: ShiftFile,
    /// The file as it now stands.
    pub text: Option<String>,
    pub value: T,
    differs: bool,
}
