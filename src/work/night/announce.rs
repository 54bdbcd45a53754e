//! Telling the next session that a night's report is waiting. With none, that costs one file read.

use jiff::SignedDuration;
use serde::{Deserialize, Serialize};

use crate::base::failure::Result;
use crate::engine::workflow::{Folder, Liveness};
use crate::system::machine::Machine;
use crate::system::places::Repository;
use crate::system::store;

const FILE: &str = "unread-night.json";
/// Long enough for a night before a weekend.
const NEWS: SignedDuration = SignedDuration::from_hours(4 * 24);

#[derive(Serialize, Deserialize)]
struct Unread {
    night: String,
}

/// From its start, so that a night which dies is announced too.
pub(super) async fn expect(machine: &dyn Machine, repository: &Repository, night: &str) -> Result<()> {
    store::write(machine, &repository.state(FILE), &Unread { night: night.into() }).await
}

/// What to tell a new session, until the report has been read or is old. Nothing while the night goes on.
pub async fn line(machine: &dyn Machine, repository: &Repository) -> Result<Option<String>> {
    let Some(Unread { night }) = store::read(machine, &repository.state(FILE)).await? else { return Ok(None) };
    let folder = Folder::of(repository, &night);
    let Ok(state) = folder.state(machine).await else { return Ok(None) };
    Ok(match (folder.standing(machine, &state).await?, state.ended) {
        _ if machine.now() > state.updated + NEWS => None,
        (Liveness::Running, _) => None,
        (_, Some(end)) => {
            Some(format!("The night is over: {}. See /thirdshift:report", end.summary.trim_end_matches('.')))
        }
        (_, None) => Some("The night was cut short. /thirdshift:night --resume goes on with it.".into()),
    })
}

/// The report of a night that has ended was shown.
pub async fn done(machine: &dyn Machine, repository: &Repository) -> Result<()> {
    store::remove(machine, &repository.state(FILE)).await
}
