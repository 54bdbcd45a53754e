//! What a new session is told.

use super::runs::{NIGHT, reported};
use crate::base::failure::Result;
use crate::base::text::{clip, count};
use crate::project::backlog::BacklogDir;
use crate::system::machine::Machine;
use crate::system::places::Repository;
use crate::work::{branches, night};

/// What a person should hear when they open a session in `dir`. With nothing delivered it starts no process.
pub async fn greeting(machine: &dyn Machine, dir: &str) -> Result<Vec<String>> {
    let mut lines = Vec::new();
    let Some(repository) = Repository::find(machine, dir).await? else { return Ok(lines) };
    lines.extend(night::announce::line(machine, &repository).await?);
    if branches::has_deliveries(machine, dir).await?
        && let Some(folder) = BacklogDir::find(machine, dir).await?
    {
        let units = branches::in_backlog(machine, dir, &folder.load(machine).await?).await?;
        let merged = units.iter().filter(|(_, delivery, _)| delivery.seen.is_in_head);
        let titles: Vec<&str> = merged.map(|(_, delivery, _)| delivery.title.as_str()).collect();
        if !titles.is_empty() {
            let titles = clip(&titles.join("; "), 200);
            lines.push(format!("Merged, and still in the backlog: {titles}. Ship that with /thirdshift:ship --merged"));
        }
    }
    let recent =
        reported(machine, dir, None).await?.into_iter().filter(|run| run.state.updated > machine.now() - NIGHT * 3);
    let waiting: usize = recent.map(|run| run.open_decisions()).sum();
    lines.extend(
        (waiting > 0).then(|| format!("Unattended work left you {}: /thirdshift:report", count(waiting, "decision"))),
    );
    Ok(lines)
}
