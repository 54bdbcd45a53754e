//! The runs that the morning tells of.

use jiff::{SignedDuration, Timestamp};

use crate::base::failure::Result;
use crate::base::together::join_all;
use crate::engine::workflow::{Folder, Kind, Listing, Liveness, State};
use crate::system::machine::Machine;
use crate::system::places::Repository;
use crate::work::run::RunSummary;

/// Work that ended this long before the latest belongs to another night.
pub const NIGHT: SignedDuration = SignedDuration::from_hours(16);
/// A decision that has waited this long is shown only with `--since`.
const FORGOTTEN: SignedDuration = SignedDuration::from_hours(14 * 24);

pub struct Reported {
    pub folder: Folder,
    pub state: State,
    pub standing: Liveness,
    pub summary: RunSummary,
}

/// Oldest first. Without `since`: each item's latest run, if it is of the latest night or has decisions waiting.
pub async fn reported(machine: &dyn Machine, dir: &str, since: Option<Timestamp>) -> Result<Vec<Reported>> {
    let Some(repository) = Repository::find(machine, dir).await? else { return Ok(Vec::new()) };
    let runs = Listing::of(machine, &repository).await?.of_kinds(&[Kind::Run, Kind::Revise]);
    let latest = runs.clone().latest(2).read(machine).await.into_iter().map(|(_, state)| state.updated).max();
    let Some(latest) = latest else { return Ok(Vec::new()) };
    let start = since.unwrap_or(latest - FORGOTTEN);
    let mut runs = runs.since(start).read(machine).await;
    runs.retain(|(_, state)| state.updated >= start);
    let summaries = join_all(runs.iter().map(|(folder, _)| RunSummary::load(machine, folder))).await;
    let mut all = Vec::new();
    let mut keys = Vec::new();
    for ((folder, state), summary) in runs.into_iter().zip(summaries) {
        let Ok(Some(summary)) = summary else { continue };
        let is_superseded = !summary.key.is_empty() && keys.contains(&summary.key);
        keys.push(summary.key.clone());
        let is_wanted = match since {
            Some(since) => state.updated >= since,
            None => !is_superseded && (state.updated >= latest - NIGHT || summary.waiting().next().is_some()),
        };
        if is_wanted {
            all.push(Reported::new(machine, folder, state, summary).await?);
        }
    }
    all.reverse();
    Ok(all)
}

impl Reported {
    /// `None` if the folder holds no run that can be read.
    pub async fn load(machine: &dyn Machine, folder: Folder) -> Result<Option<Self>> {
        let Ok(state) = folder.state(machine).await else { return Ok(None) };
        let Ok(Some(summary)) = RunSummary::load(machine, &folder).await else { return Ok(None) };
        Ok(Some(Self::new(machine, folder, state, summary).await?))
    }

    async fn new(machine: &dyn Machine, folder: Folder, state: State, mut summary: RunSummary) -> Result<Self> {
        let standing = folder.standing(machine, &state).await?;
        summary.outcome.take_if(|_| standing != Liveness::Ended);
        summary.spent = state.spent;
        Ok(Self { folder, state, standing, summary })
    }

    pub fn to_json(&self) -> serde_json::Value {
        let mut json = serde_json::json!(self.summary);
        json["standing"] = serde_json::json!(self.standing);
        json["parent"] = self.state.parent.clone().into();
        json["started"] = self.state.started.to_string().into();
        json["updated"] = self.state.updated.to_string().into();
        json
    }

    pub(super) fn open_decisions(&self) -> usize {
        if self.standing == Liveness::Running { 0 } else { self.summary.waiting().count() }
    }
}
