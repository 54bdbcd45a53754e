//! The morning report: nights, runs and shifts, gathered once for text, Markdown, JSON, HTML and the dashboard.

mod decisions;
mod greeting;
mod runs;

use jiff::Timestamp;
use serde_json::{Value, json};

pub use self::decisions::decide;
pub use self::greeting::greeting;
pub use self::runs::Reported;
use self::runs::{NIGHT, reported};
use crate::base::failure::Result;
use crate::base::outline::Outline;
use crate::base::paths;
use crate::engine::workflow::Liveness;
use crate::rules::shift::report::ShiftReport;
use crate::system::context::Context;
use crate::system::machine::Machine;
use crate::system::places::Repository;
use crate::work::branches::{self, lineage};
use crate::work::night;
use crate::work::shift::{Store, overview};

pub struct Report {
    /// The name of the project's folder.
    pub project: String,
    pub nights: Vec<night::Report>,
    pub runs: Vec<Reported>,
    pub shifts: Vec<ShiftReport>,
}

impl Report {
    /// What was at work since then, or by default in the latest night. An ended night then counts as read.
    pub async fn gather(context: &Context, since: Option<Timestamp>) -> Result<Self> {
        let machine = &*context.machine;
        let shifts = overview::past(&Store::open(context.machine.clone()).await?, since).await?;
        let mut runs = reported(machine, &context.dir, since).await?;
        let (root, nights) = match Repository::find(machine, &context.dir).await? {
            Some(repository) => {
                qualify(machine, &repository, &mut runs).await?;
                (repository.root.clone(), nights(machine, &repository, since, &runs).await?)
            }
            None => (context.dir.clone(), Vec::new()),
        };
        Ok(Self { project: paths::file_name(&root).into(), nights, runs, shifts })
    }

    pub fn outline(&self, machine: &dyn Machine) -> Outline {
        let mut outline = Outline::default();
        self.nights.iter().for_each(|night| night.outline(&mut outline, machine));
        self.runs.iter().for_each(|run| run.outline(&mut outline, machine));
        self.shifts.iter().for_each(|shift| shift.outline(&mut outline, machine.now(), &machine.time_zone()));
        outline
    }

    pub fn to_json(&self) -> Value {
        let nights: Vec<_> = self.nights.iter().map(night::Report::to_json).collect();
        let runs: Vec<_> = self.runs.iter().map(Reported::to_json).collect();
        json!({ "nights": nights, "shifts": self.shifts, "runs": runs })
    }
}

/// A run's approval is of the branch as it was then, on what it then stood on.
async fn qualify(machine: &dyn Machine, repository: &Repository, runs: &mut [Reported]) -> Result<()> {
    let fates = branches::fates(machine, repository).await?;
    let hold_reasons = lineage::hold_reasons(machine, repository, &fates).await?;
    for Reported { summary, .. } in runs {
        let own = fates.iter().find(|(delivered, _)| delivered.run == summary.id);
        let is_waiting = own.is_some_and(|(_, fate)| *fate == branches::BranchFate::Waiting);
        if is_waiting || !summary.is_delivered() {
            let reason = hold_reasons.get(own.map_or(&summary.branch, |(delivered, _)| &delivered.branch));
            summary.notes.extend(reason.and_then(|reason| reason.hold(is_waiting)).map(|why| format!("Held: {why}")));
        }
        let is_changed = is_waiting && own.is_some_and(|(delivered, _)| delivered.seen.moved_to.is_some());
        summary.notes.extend(is_changed.then(|| branches::CHANGED.into()));
    }
    Ok(())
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
