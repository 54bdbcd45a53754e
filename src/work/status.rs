//! Reviews, runs and nights as `status` and the dashboard list them.

use jiff::SignedDuration;
use serde::Serialize;

use crate::base::failure::Result;
use crate::base::text;
use crate::engine::workflow::{Kind, Listing, Liveness, State};
use crate::system::context::Context;
use crate::system::machine::Machine;
use crate::system::places::Repository;

/// Work that ended longer ago than this is left to `report`.
const LATELY: SignedDuration = SignedDuration::from_hours(12);
const MOST_ENDED: usize = 5;
/// A live process renews its state twice a minute.
const SILENCE: SignedDuration = SignedDuration::from_mins(3);

#[derive(Serialize)]
pub struct Listed {
    pub standing: Liveness,
    pub folder: String,
    #[serde(flatten)]
    pub state: State,
}

/// What has not ended in this repository, then its latest night, and the latest other work that has. Outside a repository there is nothing.
pub async fn current(context: &Context) -> Result<Vec<Listed>> {
    let machine = &*context.machine;
    let Some(repository) = Repository::find(machine, &context.dir).await? else { return Ok(Vec::new()) };
    let mut listed = Vec::new();
    let mut ended = Vec::new();
    let mut nights = 0;
    for (folder, state) in Listing::of(machine, &repository).await?.since(machine.now() - LATELY).read(machine).await {
        nights += usize::from(state.kind == Kind::Night);
        let run = Listed { standing: folder.standing(machine, &state).await?, folder: folder.dir, state };
        match run.standing {
            Liveness::Ended if run.state.updated < machine.now() - LATELY => {}
            // A later night has taken over what it left.
            Liveness::Ended if run.state.kind == Kind::Night && nights > 1 => {}
            Liveness::Ended => ended.push(run),
            _ => listed.push(run),
        }
    }
    // A night is older than all of its runs, which must not push it off the list.
    let (nights, others): (Vec<Listed>, Vec<Listed>) = ended.into_iter().partition(|run| run.state.kind == Kind::Night);
    listed.extend(nights);
    listed.extend(others.into_iter().take(MOST_ENDED));
    Ok(listed)
}

impl Listed {
    /// What it does or waits for, how it ended, or where it died.
    pub fn doing(&self, machine: &dyn Machine) -> String {
        let state = &self.state;
        let doing = text::one_line(&state.doing(machine));
        let silent = machine.now().duration_since(state.updated);
        match self.standing {
            Liveness::Crashed => format!("its process is gone; it was at: {doing}"),
            Liveness::Running if silent > SILENCE => format!("{doing}; no sign of life for {}", text::span(silent)),
            _ => doing,
        }
    }

    /// The command that takes it further, if it has stopped short.
    pub fn resume_command(&self) -> Option<String> {
        let State { kind, id, ended, .. } = &self.state;
        let can_resume = self.standing != Liveness::Running && ended.as_ref().is_none_or(|ended| ended.resumable);
        can_resume.then(|| format!("thirdshift {} --resume {id}", kind.name()))
    }
}
