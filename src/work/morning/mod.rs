//! The morning report: nights, runs and shifts, gathered once for text, Markdown, JSON, HTML and the dashboard.

pub mod acts;
mod answers;
mod decisions;
mod greeting;
mod items;
mod naming;
mod runs;
mod text;

use jiff::Timestamp;
use serde_json::{Value, json};

pub use self::answers::{Answer, Answered, answer, limits_of_answers};
pub use self::decisions::decide;
pub use self::greeting::greeting;
use self::items::Deliveries;
pub use self::items::{diff, screenshot, transcript};
pub use self::runs::Reported;
use self::runs::{NIGHT, reported};
pub use self::text::BACK;
use crate::base::failure::Result;
use crate::base::paths;
use crate::engine::workflow::{Folder, Liveness};
use crate::rules::shift::report::ShiftReport;
use crate::system::context::Context;
use crate::system::machine::Machine;
use crate::system::places::Repository;
pub use crate::work::run::report::{ItemQuestion, ItemReport, Standing};
pub use crate::work::run::summary::Route;
use crate::work::shift::{Store, overview};
use crate::work::{branches, night};

pub struct Report {
    /// The name of the project's folder.
    pub project: String,
    pub repository: Option<Repository>,
    /// Those to merge first, in merge order. Then those that need the person, and then the rest.
    pub items: Vec<ItemReport>,
    pub nights: Vec<night::Report>,
    pub runs: Vec<Reported>,
    pub shifts: Vec<ShiftReport>,
}

impl Report {
    /// What was at work since then, or by default in the latest night. An ended night then counts as read.
    pub async fn gather(context: &Context, since: Option<Timestamp>) -> Result<Self> {
        let machine = &*context.machine;
        let shifts = overview::past(&Store::open(context.machine.clone()).await?, since).await?;
        let Some(repository) = Repository::find(machine, &context.dir).await? else {
            let project = paths::file_name(&context.dir).into();
            return Ok(Self {
                project,
                repository: None,
                items: Vec::new(),
                nights: Vec::new(),
                runs: Vec::new(),
                shifts,
            });
        };
        let mut runs = reported(machine, &context.dir, since).await?;
        let nights = nights(machine, &repository, since, &runs).await?;
        let deliveries = Deliveries::read(machine, &repository).await?;
        let to_merge = nights.iter().rev().flat_map(|night| night.summary.to_merge());
        let merge_order: Vec<&str> = to_merge.map(|entry| entry.key.as_str()).collect();
        let items = deliveries.items(&runs, &merge_order).await?;
        runs.iter_mut().for_each(|run| qualify(&deliveries, run));
        let project = paths::file_name(&repository.root).into();
        Ok(Self { project, repository: Some(repository), items, nights, runs, shifts })
    }

    /// For a form that is made to be passed on. Shifts belong to the user, and those of other projects are private.
    pub async fn leave_out_other_projects(&mut self, context: &Context) {
        let git_dir = self.repository.as_ref().map(|repository| &repository.common_dir);
        for shift in std::mem::take(&mut self.shifts) {
            let Some(project) = &shift.project else { continue };
            let is_ours = match Repository::find(&*context.machine, project).await {
                Ok(Some(repository)) => Some(&repository.common_dir) == git_dir,
                _ => *project == context.dir,
            };
            self.shifts.extend(is_ours.then_some(shift));
        }
    }

    pub fn to_json(&self) -> Value {
        let nights: Vec<_> = self.nights.iter().map(night::Report::to_json).collect();
        let runs: Vec<_> = self.runs.iter().map(Reported::to_json).collect();
        json!({ "nights": nights, "shifts": self.shifts, "runs": runs, "items": self.items })
    }
}

/// One item, by its key, branch, title, a part of that, its pull request or the id of a run.
pub async fn find_item(machine: &dyn Machine, repository: &Repository, typed: &str) -> Result<ItemReport> {
    let deliveries = Deliveries::read(machine, repository).await?;
    // The page asks by id, and need not wait for all runs to be read.
    let is_id = typed.starts_with("run-") && typed.chars().all(|c| c.is_ascii_alphanumeric() || c == '-');
    if is_id && let Some(run) = Reported::load(machine, Folder::of(repository, typed)).await? {
        return deliveries.item(&run).await;
    }
    deliveries.find(typed, &reported(machine, &repository.root, Some(Timestamp::UNIX_EPOCH)).await?).await
}

/// A run's approval is of the branch as it was then, on what it then stood on.
fn qualify(deliveries: &Deliveries, run: &mut Reported) {
    let summary = &mut run.summary;
    summary.notes.extend(deliveries.hold(summary).map(|why| format!("Held: {why}")));
    summary.notes.extend(deliveries.is_changed(summary).then(|| branches::CHANGED.into()));
}

/// Without `since`: the latest, unless later work has made it old news and none of it waits for a merge.
async fn nights(
    machine: &dyn Machine,
    repository: &Repository,
    since: Option<Timestamp>,
    runs: &[Reported],
) -> Result<Vec<night::Report>> {
    let mut nights = night::Report::since(machine, repository, since).await?;
    if nights.first().is_some_and(|night| night.standing == Liveness::Ended) {
        night::announce::done(machine, repository).await?;
    }
    let is_old = |night: &night::Report| runs.iter().any(|run| run.state.updated > night.state.updated + NIGHT);
    nights.retain(|night| since.is_some() || !is_old(night) || night.summary.to_merge().next().is_some());
    Ok(nights)
}
