//! The watch over one host's tool calls. Where the project is not onboarded, a call costs no file access.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

use futures_util::lock::Mutex;
use jiff::{SignedDuration, Timestamp};

use super::commits::{self, Ruling};
use super::log::{self, Part, Row, ToolOutcome};
use crate::base::failure::Result;
use crate::project::redact::Redactor;
use crate::project::{Project, secrets};
use crate::system::host::Adapter;
use crate::system::machine::Machine;
use crate::system::places::Repository;
use crate::system::tasks::Tasks;

/// Rows wait this long for company, and never past the end of their turn.
const BATCH: SignedDuration = SignedDuration::from_secs(2);
/// The project's secrets are read anew after this long.
const SECRETS_LIFE: SignedDuration = SignedDuration::from_secs(30);

pub struct Auditor {
    machine: Rc<dyn Machine>,
    adapter: Rc<dyn Adapter>,
    tasks: Tasks,
    /// The repository, if its project is onboarded.
    site: RefCell<Option<Repository>>,
    /// By session. Targets are still as they came.
    waiting: RefCell<BTreeMap<String, Vec<Row>>>,
    /// The file that each session is writing. `None` until the folder is prepared.
    parts: Mutex<Option<HashMap<String, Part>>>,
    /// With the time at which it learned the project's secrets.
    redactor: RefCell<Option<(Timestamp, Redactor)>>,
    has_warned: [Cell<bool>; 2],
}

#[derive(Debug, Clone, Default)]
pub struct Call {
    pub session: String,
    pub agent: String,
    pub tool: String,
    pub target: String,
}

impl Auditor {
    pub fn new(machine: Rc<dyn Machine>, adapter: Rc<dyn Adapter>, tasks: Tasks) -> Rc<Self> {
        let (site, waiting, parts, redactor, has_warned) = Default::default();
        Rc::new(Self { machine, adapter, tasks, site, waiting, parts, redactor, has_warned })
    }

    /// Finds out whether `dir` is in an onboarded project: when the host starts, and after `onboard`.
    pub async fn look(&self, dir: &str) {
        let dir = crate::base::paths::from_native(dir, self.machine.facts().platform);
        let found = Project::find(&*self.machine, &dir).await.ok().map(|(project, _)| project);
        let site = found.filter(|project| project.config_path.is_some()).and_then(|project| project.repository);
        if site != *self.site.borrow() {
            self.flush().await;
            self.parts.lock().await.take();
            self.redactor.take();
            self.site.replace(site);
        }
    }

    pub fn is_on(&self) -> bool {
        self.site.borrow().is_some()
    }

    /// It only remembers. The call's own time is not spent on redacting or writing.
    pub fn note(self: &Rc<Self>, Call { session, agent, tool, target }: Call, outcome: ToolOutcome) {
        if !self.is_on() {
            return;
        }
        let mut waiting = self.waiting.borrow_mut();
        if waiting.is_empty() {
            let this = self.clone();
            self.tasks.spawn(async move {
                this.machine.sleep(BATCH).await;
                this.flush().await;
            });
        }
        waiting.entry(session).or_default().push(Row { at: self.machine.now(), agent, tool, target, outcome });
    }

    /// A fault here is told once, and never stands in the session's way.
    pub async fn flush(&self) {
        let mut parts = self.parts.lock().await;
        let Some(repository) = self.site.borrow().clone() else { return };
        for (session, rows) in self.waiting.take() {
            if let Err(failure) = self.write(&repository, &mut parts, &session, rows).await {
                self.warn(0, &session, &format!("Thirdshift cannot write its audit: {failure}")).await;
            }
        }
    }

    /// Why this shell command, which is to run in `dir`, may not.
    pub async fn commit_refusal(&self, session: &str, dir: &str, line: &str) -> Option<String> {
        let repository = self.site.borrow().clone()?;
        match commits::rule(&*self.machine, &repository, dir, line).await.ok()? {
            Ruling::Pass => None,
            Ruling::Refuse(reason) => Some(reason),
            Ruling::Unshown => {
                let text = "Thirdshift let a commit through without the typecheck: nobody here has been shown that \
                            command. /thirdshift:onboard shows it.";
                self.warn(1, session, text).await;
                None
            }
        }
    }

    async fn write(
        &self,
        repository: &Repository,
        parts: &mut Option<HashMap<String, Part>>,
        session: &str,
        mut rows: Vec<Row>,
    ) -> Result<()> {
        let machine = &*self.machine;
        if parts.is_none() {
            log::prepare(machine, repository).await?;
        }
        let parts = parts.get_or_insert_default();
        let redactor = self.redactor(repository).await;
        rows.iter_mut().for_each(|row| row.target = redactor.target(&row.target));
        let part =
            log::append(machine, repository, (self.adapter.name(), session), parts.remove(session), &rows).await?;
        parts.insert(session.into(), part);
        Ok(())
    }

    async fn redactor(&self, repository: &Repository) -> Redactor {
        let now = self.machine.now();
        let kept = self.redactor.borrow().clone();
        if let Some((_, redactor)) = kept.filter(|(since, _)| now.duration_since(*since).abs() < SECRETS_LIFE) {
            return redactor;
        }
        let redactor = Redactor::with(secrets::near_at_hand(&*self.machine, &repository.root).await);
        self.redactor.replace(Some((now, redactor.clone())));
        redactor
    }

    async fn warn(&self, topic: usize, session: &str, text: &str) {
        if !self.has_warned[topic].replace(true) {
            self.adapter.show(session, text).await;
        }
    }
}
