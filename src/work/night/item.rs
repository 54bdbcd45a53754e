//! One item of a night: its base, its run, and what its ending means.

use std::cell::{Cell, RefCell};

use super::{Branch, ItemFate, NightSummary, stack};
use crate::base::failure::{Exit, Failure, Reason, Result};
use crate::base::text::first_few;
use crate::engine::workflow::{Folder, Liveness, Run};
use crate::project::Project;
use crate::rules::decisions::Base;
use crate::rules::night::Cause;
use crate::work::consent::Agreements;
use crate::work::run::{self, RunJob};

pub(super) struct Night<'a> {
    pub run: &'a Run,
    /// Only its root and its repository: a config that has changed since the evening plays no part.
    pub project: Project,
    /// One for each item that was waiting in the evening.
    pub jobs: Vec<RunJob>,
    pub summary: RefCell<NightSummary>,
    /// The provider has refused the login or the billing, which only a person can mend.
    pub is_refused: Cell<bool>,
}

impl Night<'_> {
    /// Starts or resumes the item's run.
    pub async fn carry(&self, id: usize) -> Result<run::RunSummary> {
        let (repository, entry) = (self.project.require_repository()?, self.summary.borrow().items[id].clone());
        let run = match entry.run {
            Some(run) => run,
            None => {
                let (run, branch) =
                    self.run.step(&format!("{}/enlisted", entry.key), async |_| self.enlist(id).await).await?;
                let entry = &mut self.summary.borrow_mut().items[id];
                (entry.run, entry.branch, entry.fate) = (Some(String::clone(&run)), Some(branch), ItemFate::Unfinished);
                run
            }
        };
        // After a kill, only a saved summary leads to the agents that the run has left behind.
        self.save().await?;
        Agreements::of(self.run.machine(), &self.project)?.release(self.run.id(), &entry.key).await?;
        run::carry_part(self.run, Folder::of(repository, &run)).await
    }

    /// Records how it ended. `cut` is why the night as a whole could not go on, if it could not.
    pub fn settle(&self, id: usize, ended: Result<run::RunSummary>, cut: Option<Cause>) {
        let NightSummary { items, notes, .. } = &mut *self.summary.borrow_mut();
        let entry = &mut items[id];
        let (reason, message) = match &ended {
            Ok(run @ run::RunSummary { outcome: Some(end), .. }) => {
                entry.take_in(run);
                (end.reason(), end.message.clone())
            }
            Ok(_) => (Some(Reason::Interrupted), String::new()),
            Err(failure) => (Some(failure.reason), failure.to_string()),
        };
        let own = crate::base::text::clip(message.lines().next().unwrap_or_default(), 300);
        let open = if entry.run.is_some() { ItemFate::Unfinished } else { ItemFate::Waiting };
        (entry.fate, entry.why) = match (reason, cut) {
            (None, _) => (ItemFate::Delivered, String::new()),
            (Some(Reason::Interrupted | Reason::Terminated), _) => (open, Cause::Stopped.as_reason().into()),
            (Some(Reason::BudgetSpent | Reason::EndTime), Some(cause)) => (open, cause.as_reason().into()),
            (Some(Reason::LoginRefused), _) => {
                notes.extend((!self.is_refused.replace(true)).then_some(own));
                (open, Cause::Login.as_reason().into())
            }
            // These are no fault of the item.
            (Some(Reason::ProviderDown | Reason::GitFailed | Reason::Usage), _) => (open, own),
            (Some(Reason::ClaimedElsewhere), _) => (ItemFate::Held, own),
            (Some(reason), _) if reason.exit() == Exit::NotAgreed => (ItemFate::Held, own),
            _ => (ItemFate::Parked, own),
        };
        if let (Some(branch), Ok(run), None) = (&mut entry.branch, &ended, reason) {
            (branch.head, branch.url) = (run.head.clone().unwrap_or_default(), run.url.clone());
        }
    }

    async fn enlist(&self, id: usize) -> Result<(String, Branch)> {
        let (machine, repository, night) = (self.run.machine(), self.project.require_repository()?, self.run.id());
        let (agreements, key) = (Agreements::of(machine, &self.project)?, self.summary.borrow().items[id].key.clone());
        let missing = || Failure::new(Reason::NotAgreed, "This night holds no agreement to it.");
        let mut job = self.jobs.iter().find(|job| job.terms.item.key == key).ok_or_else(missing)?.clone();
        agreements.held(night, &key).await?;
        job.options.on = self.base(id, &job).await?;
        let branch = Branch { name: job.branch().into(), base: job.base().commit.clone(), ..Branch::default() };
        if let Some((earlier, _)) = run::RunSummary::latest_for(machine, repository, &key).await? {
            let state = earlier.state(machine).await?;
            // A kill came between making this folder and journalling it.
            if state.activity.is_empty() && agreements.held(&earlier.id, &key).await.is_ok_and(|held| held == job.terms)
            {
                let base = earlier.input::<RunJob>(machine).await?.base().commit.clone();
                return Ok((earlier.id, Branch { base, ..branch }));
            } else if earlier.standing(machine, &state).await? == Liveness::Running {
                return Err(Failure::new(Reason::NotAgreed, format!("{} is working on it", earlier.id)));
            }
            agreements.release(&earlier.id, &key).await?;
        }
        let folder = job.enlist(machine, &self.project, night, self.run.agents().host(), None).await?;
        Ok((folder.id, branch))
    }

    /// The agreed base with the blockers' work on it, if they have any that it lacks.
    async fn base(&self, id: usize, job: &RunJob) -> Result<Option<Base>> {
        let items = self.summary.borrow().items.clone();
        let (entry, agreed) = (&items[id], &job.terms.base.commit);
        let beneath: Vec<&Branch> = entry.blockers.iter().filter_map(|id| items[*id].branch.as_ref()).collect();
        let commits: Vec<&str> = std::iter::once(&**agreed).chain(beneath.iter().map(|it| &*it.head)).collect();
        let names = beneath.iter().map(|branch| &*branch.name).collect::<Vec<_>>().join(" + ");
        let (repository, worktree) = (self.project.require_repository()?, format!("{}-{id}", self.run.id()));
        match stack::join(self.run, repository, &worktree, &commits, &entry.title).await? {
            Ok(commit) if commit == *agreed => Ok(None),
            Ok(commit) => {
                let name = beneath.iter().find(|it| it.head == commit).map_or(names, |it| it.name.clone());
                Ok(Some(Base { name, commit }))
            }
            Err(files) => {
                let files = first_few(files.into_iter()).join(", ");
                Err(Failure::failed(format!(
                    "The work that it needs, {names}, conflicts in {files}. Merge that first."
                )))
            }
        }
    }
}
