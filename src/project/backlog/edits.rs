//! Changing a backlog on disk, so that no crash, other writer or open editor loses anything.
//!
//! Our writers take turns under a lock. An edit of several files first notes its request in a journal, which the next
//! command carries out if this one could not. Editors take no lock, so each file is compared just before it is replaced.

use serde::{Deserialize, Serialize};

use super::{BacklogDir, histories};
use crate::base::failure::{Failure, Result};
use crate::base::paths;
use crate::rules::backlog::{
    Addition, Backlog, Edit, IMPORTED_LIST, Index, Request, Scaffold, Shipment, Sources, Subject,
};
use crate::system::machine::Machine;
use crate::system::{files, lock, store};

const LOCK: &str = ".thirdshift-edit.lock";
const JOURNAL: &str = ".thirdshift-edit.json";
/// How many times in a row an editor may get in between.
const ATTEMPTS: usize = 10;

#[derive(Serialize, Deserialize)]
struct Journal {
    request: Request,
    subject: Option<Subject>,
}

impl BacklogDir {
    pub async fn add(&self, machine: &dyn Machine, addition: Addition) -> Result<Edit> {
        self.edit(machine, &Request::Add(addition)).await
    }

    pub async fn ship(&self, machine: &dyn Machine, shipment: Shipment) -> Result<Edit> {
        self.edit(machine, &Request::Ship(shipment)).await
    }

    pub async fn edit(&self, machine: &dyn Machine, request: &Request) -> Result<Edit> {
        let work = async {
            let folder = self.recovered(machine).await?;
            let edit = folder.read_for(machine, request).await?.plan(request)?;
            folder.commit(machine, request, edit).await
        };
        lock::briefly(machine, &self.path(LOCK), Box::pin(work)).await
    }

    /// Replaces one file with what a person typed, and says whether it still held `base`. If not, it is left alone.
    pub async fn save(&self, machine: &dyn Machine, file: &str, base: &str, text: &str) -> Result<bool> {
        let work = async {
            let folder = self.recovered(machine).await?;
            let target = folder.bounds(machine).await?.place_for(machine, &folder.path(file)).await?;
            files::replace_unless_changed(machine, &self.dir, &target, Some(base), text).await
        };
        lock::briefly(machine, &self.path(LOCK), Box::pin(work)).await
    }

    /// What [`Self::edit`] would do.
    pub async fn preview(&self, machine: &dyn Machine, request: &Request) -> Result<Edit> {
        self.settle(machine).await?;
        let edit = self.read_for(machine, request).await?.plan(request)?;
        self.targets(machine, &edit).await.map(|_| edit)
    }

    /// Whether no edit is under way, and none was cut off.
    pub fn is_settled(&self) -> bool {
        self.listed_as(LOCK).or(self.listed_as(JOURNAL)).is_none()
    }

    /// Waits for an edit that is under way, and completes one that was cut off.
    pub(super) async fn settle(&self, machine: &dyn Machine) -> Result<()> {
        if !self.is_settled() {
            Box::pin(lock::briefly(machine, &self.path(LOCK), self.recovered(machine))).await?;
        }
        Ok(())
    }

    /// The folder as it is now, with nothing half done.
    async fn recovered(&self, machine: &dyn Machine) -> Result<Self> {
        let folder = Self::open(machine, &self.root, &self.dir).await?;
        for draft in folder.listed.iter().filter(|entry| entry.name.ends_with(files::LOCKED_DRAFT)) {
            files::remove_if_present(machine, &folder.path(&draft.name)).await?;
        }
        let path = folder.path(JOURNAL);
        let Some(Journal { request, subject }) = store::read(machine, &path).await? else { return Ok(folder) };
        // A refusal means that the edit is in place, or that later changes have overtaken it.
        if let Ok(rest) = folder.read_for(machine, &request).await?.plan_rest(&request, subject.as_ref()) {
            folder.commit(machine, &request, rest).await?;
        }
        files::remove_if_present(machine, &path).await?;
        Self::open(machine, &self.root, &self.dir).await
    }

    async fn commit(&self, machine: &dyn Machine, request: &Request, first: Edit) -> Result<Edit> {
        let journal = self.path(JOURNAL);
        let mut has_written = self.listed_as(JOURNAL).is_some();
        let mut rest = None;
        for _ in 0..ATTEMPTS {
            let edit = rest.as_ref().unwrap_or(&first);
            let is_whole = match self.write(machine, request, edit, &mut has_written).await {
                Ok(is_whole) => is_whole,
                Err(failure) if !has_written => {
                    files::remove_if_present(machine, &journal).await?;
                    return Err(failure);
                }
                Err(failure) => {
                    let next = format!("Correct that, and the next command finishes the edit noted in {journal}.");
                    return Err(Failure::new(failure.reason, format!("{failure}\n{next}")));
                }
            };
            let planned = match is_whole {
                true => None,
                false => Some(
                    self.read_for(machine, request)
                        .await?
                        .plan_rest(request, first.subject.as_ref().filter(|_| has_written)),
                ),
            };
            if let Some(Ok(planned)) = planned {
                rest = Some(planned);
                continue;
            }
            files::remove_if_present(machine, &journal).await?;
            planned.transpose()?;
            return Ok(rest.filter(|rest| rest.subject.is_some()).unwrap_or(first));
        }
        if !has_written {
            files::remove_if_present(machine, &journal).await?;
        }
        Err(Failure::usage(format!("Another program keeps changing the files in {}.", self.dir)).hint("Try again."))
    }

    /// Stops at a file that is no longer as it was read, and says whether it got through them all.
    async fn write(
        &self,
        machine: &dyn Machine,
        request: &Request,
        edit: &Edit,
        has_written: &mut bool,
    ) -> Result<bool> {
        let targets = self.targets(machine, edit).await?;
        let is_one_step = edit.files.len() <= 1 && edit.files.iter().all(|(file, _)| Index::of_file(file).is_some());
        if !is_one_step {
            let journal = Journal { request: request.clone(), subject: edit.subject.clone() };
            files::replace_unless_changed(machine, &self.dir, &self.path(JOURNAL), None, &store::to_text(&journal))
                .await?;
        }
        for ((file, text), target) in edit.files.iter().zip(targets) {
            if !files::replace_unless_changed(machine, &self.dir, &target, edit.before.text(file), text).await? {
                return Ok(false);
            }
            *has_written = true;
        }
        Ok(true)
    }

    /// The real path of each file, which must be in the project.
    async fn targets(&self, machine: &dyn Machine, edit: &Edit) -> Result<Vec<String>> {
        let bounds = self.bounds(machine).await?;
        let mut targets = Vec::new();
        for (file, _) in &edit.files {
            targets.push(bounds.place_for(machine, &self.path(file)).await?);
        }
        Ok(targets)
    }

    /// Reads only the files that planning `request` looks at.
    async fn read_for(&self, machine: &dyn Machine, request: &Request) -> Result<Backlog> {
        let mut sources = Sources::default();
        self.read_into(machine, &mut sources, &Index::ALL.map(Index::file)).await?;
        if !matches!(request, Request::Graduate(_) | Request::Add(Addition { breakout: false, .. })) {
            self.read_into(machine, &mut sources, &histories()).await?;
        }
        match request {
            Request::Init(_) => {
                let keepers: Vec<String> = Scaffold::folders().map(|folder| format!("{folder}/.gitkeep")).collect();
                let names: Vec<&str> = keepers.iter().map(String::as_str).chain(Scaffold::PROJECT_FILES).collect();
                self.read_into(machine, &mut sources, &names).await?;
            }
            Request::Add(addition) if addition.breakout => {
                let stem = addition.breakout_stem();
                let mut rivals = self.pages_in(machine, paths::parent(&stem).unwrap_or_default()).await?;
                rivals.retain(|page| page.to_lowercase().starts_with(&stem));
                self.read_pages(machine, &mut sources, rivals).await?;
            }
            Request::Import(_) => self.read_into(machine, &mut sources, &[IMPORTED_LIST]).await?,
            Request::Add(_) | Request::Ship(_) => {}
            Request::Graduate(_) => self.read_breakouts(machine, &mut sources).await?,
            Request::Repair | Request::Unwrap => self.read_all_pages(machine, &mut sources).await?,
        }
        Ok(Backlog::resolve(sources))
    }
}
