//! One item of a night: its base, its run, and what its ending means.

use std::cell::{Cell, RefCell};

use futures_util::lock::Mutex;

use super::stacking::{self, OnConflict, Stacker};
use super::{Branch, ItemFate, NightSummary};
use crate::base::failure::{Exit, Failure, Reason, Result};
use crate::base::text::first_few;
use crate::engine::workflow::{Folder, Liveness, Run};
use crate::project::Project;
use crate::rules::decisions::Base;
use crate::rules::night::Cause;
use crate::system::git::Merge;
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
    /// Held by whatever may move a branch, or builds on one that could be moved.
    pub lining_up: Mutex<()>,
}

impl Night<'_> {
    /// Starts or resumes the item's run.
    pub async fn carry(&self, id: usize) -> Result<run::RunSummary> {
        let repository = self.project.require_repository()?;
        let entry = self.summary.borrow().items[id].clone();
        let run = match entry.run {
            Some(run) => run,
            None => self.give_a_run(id, &entry.key).await?,
        };
        // After a kill, only a saved summary leads to the agents that the run has left behind.
        self.save().await?;
        Agreements::of(self.run.machine(), &self.project)?.release(self.run.id(), &entry.key).await?;
        let mut ended = run::carry_part(self.run, Folder::of(repository, &run)).await?;
        if ended.is_delivered() && self.run.allowance().is_ok() && self.run.check_stop().is_ok() {
            // It stays delivered whatever happens here, and the trial merge tells of a fault that lasts.
            let _ = Box::pin(self.line_up_newcomer(id)).await;
        }
        if let Some(branch) = &self.summary.borrow().items[id].branch
            && !branch.follows.is_empty()
        {
            // It was moved on top of others after its run ended.
            ended.head = Some(branch.head.clone());
        }
        Ok(ended)
    }

    /// Returns the id of the item's new run.
    async fn give_a_run(&self, id: usize, key: &str) -> Result<String> {
        let (run, branch) = self.run.step(&format!("{key}/enlisted"), async |_| self.enlist(id).await).await?;
        let entry = &mut self.summary.borrow_mut().items[id];
        entry.run = Some(run.clone());
        entry.branch = Some(branch);
        entry.fate = ItemFate::Unfinished;
        Ok(run)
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
                let was_known = self.is_refused.replace(true);
                if !was_known {
                    notes.push(own);
                }
                (open, Cause::Login.as_reason().into())
            }
            // These are no fault of the item.
            (Some(Reason::ProviderDown | Reason::GitFailed | Reason::Usage), _) => {
                entry.has_failed = true;
                (open, own)
            }
            (Some(Reason::ModelQuotaSpent), _) => (open, own),
            (Some(Reason::ClaimedElsewhere), _) => (ItemFate::Held, own),
            (Some(reason), _) if reason.exit() == Exit::NotAgreed => (ItemFate::Held, own),
            _ => (ItemFate::Parked, own),
        };
        if entry.fate == ItemFate::Delivered
            && let Some(branch) = &mut entry.branch
            && let Ok(run) = ended
        {
            branch.head = run.head.unwrap_or_default();
            branch.url = run.url;
        }
    }

    async fn enlist(&self, id: usize) -> Result<(String, Branch)> {
        let machine = self.run.machine();
        let repository = self.project.require_repository()?;
        let night = self.run.id();
        let agreements = Agreements::of(machine, &self.project)?;
        let key = self.summary.borrow().items[id].key.clone();
        let missing = || Failure::new(Reason::NotAgreed, "This night holds no agreement to it.");
        let mut job = self.jobs.iter().find(|job| job.terms.item.key == key).ok_or_else(missing)?.clone();
        agreements.held(night, &key).await?;
        job.options.on = self.base(id, &job).await?;
        job.options.follows = self.summary.borrow().followed_through_blockers(id);
        let branch = Branch { name: job.branch().into(), base: job.base().commit.clone(), ..Branch::default() };
        if let Some((earlier, _)) = run::RunSummary::latest_for(machine, repository, &key).await?
            && let Ok(state) = earlier.state(machine).await
        {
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
    pub async fn base(&self, id: usize, job: &RunJob) -> Result<Option<Base>> {
        let _turn = self.lining_up.lock().await;
        let agreed = &job.terms.base.commit;
        let mut joined = self.join_blockers(id, job).await?;
        if matches!(joined, Merge::Conflict(_)) {
            Box::pin(self.line_up_blockers(id, agreed)).await?;
            joined = self.join_blockers(id, job).await?;
        }
        let beneath = self.branches_beneath(id);
        let names = beneath.iter().map(|branch| &*branch.name).collect::<Vec<_>>().join(" + ");
        match joined {
            Merge::Clean(commit) if commit == *agreed => Ok(None),
            Merge::Clean(commit) => {
                let name =
                    beneath.iter().find(|branch| commit == branch.head).map_or(names, |branch| branch.name.clone());
                Ok(Some(Base { name, commit: commit.into() }))
            }
            Merge::Conflict(files) => {
                // With no money or time to resolve it, the item is not at fault.
                self.run.allowance()?;
                let files = first_few(files.into_iter()).join(", ");
                Err(Failure::failed(format!("The work that it needs, {names}, conflicts in {files}."))
                    .hint("Merge that first."))
            }
        }
    }

    fn branches_beneath(&self, id: usize) -> Vec<Branch> {
        let items = &self.summary.borrow().items;
        items[id].blockers.iter().filter_map(|blocker| items[*blocker].branch.clone()).collect()
    }

    async fn join_blockers(&self, id: usize, job: &RunJob) -> Result<Merge> {
        let beneath = self.branches_beneath(id);
        let agreed = job.terms.base.commit.as_str();
        let commits: Vec<&str> = std::iter::once(agreed).chain(beneath.iter().map(|branch| &*branch.head)).collect();
        let worktree = format!("{}-{id}", self.run.id());
        stacking::join(self.run, self.project.require_repository()?, &worktree, &commits, job).await
    }

    /// Has agents resolve the conflicts among the item's blockers.
    async fn line_up_blockers(&self, id: usize, agreed: &str) -> Result<()> {
        let mut summary = self.summary.borrow().clone();
        let mut stacker =
            Stacker::new(self.run, self.project.require_repository()?, agreed, OnConflict::Resolve).await?;
        let lined_up = stacker.line_up_blockers(&mut summary, id).await;
        self.take_over_moves(&stacker);
        lined_up
    }

    async fn line_up_newcomer(&self, id: usize) -> Result<()> {
        let _turn = self.lining_up.lock().await;
        let mut summary = self.summary.borrow().clone();
        let repository = self.project.require_repository()?;
        let mut stacker = Stacker::new(self.run, repository, &summary.base.commit, OnConflict::Resolve).await?;
        // This item is not settled yet, nor are others that have just ended.
        for entry in summary.items.iter_mut().filter(|entry| entry.is_open()) {
            if let Some(own) = stacker.waiting(&entry.key).filter(|own| entry.run.as_ref() == Some(&own.run)) {
                entry.deliver(own);
            }
        }
        let lined_up = stacker.line_up_newcomer(&mut summary, id).await;
        self.take_over_moves(&stacker);
        lined_up
    }

    /// Other items have gone on meanwhile, so only the branches that moved are taken over.
    fn take_over_moves(&self, stacker: &Stacker<'_>) {
        for entry in &mut self.summary.borrow_mut().items {
            let was_tried = |name: &str| stacker.done.iter().any(|tried| tried.branch == name);
            if let Some(moved) = stacker.waiting(&entry.key).filter(|delivered| was_tried(&delivered.branch)) {
                entry.branch = Some(moved.into());
            }
        }
    }
}
