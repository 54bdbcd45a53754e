//! Sending work back with a person's words. Its own run goes on, with another pass from the build to the delivery.

use std::rc::Rc;

use async_trait::async_trait;

use super::items::{Item, Items, Standing, titles_of};
use super::{Outcome, Person, Preview};
use crate::base::failure::{Failure, Reason, Result};
use crate::base::text::{clip, one_line};
use crate::engine::agents::Agents;
use crate::engine::workflow::{Folder, Guard, Run};
use crate::project::Project;
use crate::rules::config::Budget;
use crate::rules::decisions::Record;
use crate::rules::decisions::recipients::Recipient;
use crate::rules::decisions::record::{Decision, Provenance};
use crate::system::context::Context;
use crate::system::git::{Git, RefName};
use crate::system::places::Repository;
use crate::work::branches::{self, DeliveredBranch};
use crate::work::launch::{self, Launch};
use crate::work::night::stacking::{self, OnConflict};
use crate::work::run::{Orders, RunJob, RunSummary};

/// The comments go whole into every prompt of the run.
const MOST_BYTES: usize = 32_000;

#[derive(Default)]
pub struct Rework {
    pub item: String,
    pub comments: Vec<Comment>,
    /// Its limits are for this rework alone. By default they are those that the item was agreed with.
    pub launch: Launch,
}

#[derive(Clone, Default)]
pub struct Comment {
    pub text: String,
    /// From the top of the repository.
    pub file: Option<String>,
    /// In the file as the branch has it.
    pub line: Option<u32>,
}

pub(super) struct ReworkPlan {
    item: Item,
    job: RunJob,
    tip: String,
    comments: Vec<Comment>,
    launch: Launch,
    /// The line that tells the limit, and who is billed.
    limits: String,
    /// Those whom that line names.
    recipients: Vec<Recipient>,
    on_top: Vec<DeliveredBranch>,
}

impl ReworkPlan {
    pub async fn of(context: &Context, project: &Project, items: &Items, rework: &Rework) -> Result<Self> {
        let machine = &*context.machine;
        let repository = project.require_repository()?;
        let item = items.find(&rework.item)?.clone();
        item.require_open(machine, repository).await?;
        let branch = Git::new(machine, &repository.root).find_branch(&item.branch).await?;
        let Some(branch) = branch.filter(|_| item.standing != Standing::Dropped) else {
            return Err(Failure::usage(format!("\"{}\" has no work to send back.", item.title))
                .hint(format!("If you rejected it, `thirdshift restore {}` brings it back.", item.key)));
        };
        item.refuse_checked_out(branch.checked_out_in.as_deref())?;
        let folder = Folder::of(repository, &item.run);
        let job: RunJob = folder.input(machine).await?;
        if let Some(obstacle) = branches::obstacle(machine, repository, &items.fates, &item.key, job.branch()).await? {
            return Err(Failure::new(Reason::BranchHeld, obstacle));
        }
        let comments = usable(&rework.comments, &job)?;
        let mut tip = branch.tip.to_string();
        if let Some(remote) = job.terms.destination.remote() {
            tip = with_what_was_pushed(Git::new(machine, &repository.root), remote, &item.branch, tip).await?;
        }
        let host = rework.launch.host.or(folder.state(machine).await?.host).or(rework.launch.wanted_host(context));
        let agents = Agents::choose(machine, project, host).await?;
        Ok(Self {
            limits: launch::limits(rework.launch.budget(job.terms.budget), &agents),
            on_top: items.on_top_of(&item.key),
            launch: Launch { host, ..rework.launch },
            recipients: agents.recipients().to_vec(),
            tip,
            item,
            job,
            comments,
        })
    }

    pub fn preview(&self) -> Preview {
        let mut lines = vec![format!("\"{}\" goes back to a builder with:", self.item.title)];
        lines.extend(self.comments.iter().map(|comment| format!("  {}", clip(&one_line(&comment.order()), 400))));
        lines.push(match &self.item.url {
            Some(url) => format!("Checks, proof and review follow, and the result is pushed to {url}."),
            None => "Checks, proof and review follow.".into(),
        });
        if !self.on_top.is_empty() {
            let titles = titles_of(&self.on_top);
            lines.push(match self.item.url {
                Some(_) => format!("Built on it, and merged after it: {titles}."),
                None => format!("Built on it, and restacked afterwards: {titles}."),
            });
        }
        lines.push(self.limits.clone());
        Preview::asking("Send it back?".into(), lines, &self.tip)
    }

    pub async fn carry_out(self, context: &Context, project: &Project, person: &Person) -> Result<Outcome> {
        let machine = &*context.machine;
        let repository = project.require_repository()?;
        let folder = Folder::of(repository, &self.item.run);
        let git = Git::new(machine, &repository.root);
        if git.require_commit(&RefName::branch(&self.item.branch)).await? != self.tip {
            git.force_branch(&self.item.branch, &self.tip).await?;
        }

        // A run's budget covers its whole life, so the rework's limit comes on top of what is spent.
        let mut state = folder.state(machine).await?;
        let limit = self.launch.budget(self.job.terms.budget);
        state.budget = Budget {
            usd: state.spent.usd + limit.usd,
            calls: state.spent.calls.saturating_add(limit.calls),
            minutes: ((state.spent.seconds / 60) as u32).saturating_add(limit.minutes),
        };
        state.host = self.launch.host;
        state.recipients = self.recipients;
        folder.save(machine, &state).await?;

        person.renew_agreement(machine, project, &folder.id, self.job.terms).await?;

        let mut orders = Orders::load(machine, &folder).await?;
        orders.fixes.extend(self.comments.iter().map(Comment::order));
        orders.decisions.extend(self.comments.iter().map(Comment::decision));
        orders.save(machine, &folder).await?;

        let mut outcome = Outcome::new();
        outcome.say(format!("Sent \"{}\" back, as {}.", self.item.title, folder.id));
        outcome.to_carry = Some(folder);
        Ok(outcome)
    }
}

/// The commit to go on from. To find others' commits only at the push would waste the rework.
async fn with_what_was_pushed(git: Git<'_>, remote: &str, branch: &str, ours: String) -> Result<String> {
    match git.fetch_branch(remote, branch).await? {
        Some(theirs) if git.is_ancestor(&ours, &theirs).await? => Ok(theirs.into()),
        Some(theirs) if !git.is_ancestor(&theirs, &ours).await? => {
            let message = format!("{branch} and {remote}/{branch} have diverged.");
            Err(Failure::new(Reason::BranchDiverged, message).hint("Merge them, or delete one."))
        }
        _ => Ok(ours),
    }
}

/// Those that say something. A record that they would spoil is found now, and not once a builder has been paid.
fn usable(given: &[Comment], job: &RunJob) -> Result<Vec<Comment>> {
    let comments: Vec<Comment> = given.iter().filter(|comment| !one_line(&comment.text).is_empty()).cloned().collect();
    if comments.is_empty() {
        let example = format!("thirdshift rework {} \"Round to two places\"", job.terms.item.key);
        return Err(Failure::usage("Say what should change.").hint(format!("For example: `{example}`")));
    }
    if comments.iter().map(|comment| comment.order().len()).sum::<usize>() > MOST_BYTES {
        return Err(Failure::usage("That is over 32 kB of comments.").hint("Send it back with fewer or shorter ones."));
    }
    let mut record = job.terms.record.clone();
    for comment in &comments {
        record.add_decision(comment.decision());
    }
    match Record::parse(&record.to_markdown()).1.first() {
        Some(fault) => {
            Err(Failure::usage(format!("The record cannot hold that comment: {}.", fault.message)).hint("Reword it."))
        }
        None => Ok(comments),
    }
}

impl Comment {
    /// ` on sum.js:3`, or nothing.
    fn place(&self) -> String {
        match (&self.file, self.line) {
            (Some(file), Some(line)) => format!(" on {}:{line}", one_line(file)),
            (Some(file), None) => format!(" on {}", one_line(file)),
            (None, _) => String::new(),
        }
    }

    /// As a builder and the reviewers are told it.
    fn order(&self) -> String {
        match self.file {
            Some(_) => format!("Comment{}: {}", self.place(), self.text.trim()),
            None => self.text.trim().into(),
        }
    }

    fn decision(&self) -> Decision {
        Decision {
            id: String::new(),
            decision: format!("Sent back with a comment{}", self.place()),
            resolution: one_line(&self.text),
            provenance: Provenance::UserAnswered,
        }
    }
}

/// Comes at the end of each run. If that has delivered anew what others are built on, they follow it.
pub async fn restack_after_rework(run: &Run, job: &RunJob, summary: &mut RunSummary) -> Result<()> {
    let machine = run.machine();
    if !summary.is_delivered() || Orders::load(machine, run.folder()).await?.fixes.is_empty() {
        return Ok(());
    }
    let repository = Repository::require(machine, &job.root).await?;
    run.guard_with(Rc::new(PartOfTheRework));
    run.update(|state| state.activity = "restacking what is built on it".into());
    match stacking::restack_dependants(run, &repository, &summary.key, OnConflict::Resolve).await {
        Ok(moved) => {
            for restacked in moved {
                summary.note(format!("\"{}\" is built on it: {}.", restacked.title, restacked.describe()));
            }
        }
        Err(failure) => {
            summary
                .note(format!("What is built on it was not restacked. `thirdshift night --restack` does. {failure}"));
        }
    }
    summary.spent = run.spent();
    summary.save(machine, run.folder()).await
}

/// The delivery has released the agreement. The run's limits and its stop still bind a resolver.
struct PartOfTheRework;

#[async_trait(?Send)]
impl Guard for PartOfTheRework {
    async fn check(&self, _run: &Run) -> Result<()> {
        Ok(())
    }
}
