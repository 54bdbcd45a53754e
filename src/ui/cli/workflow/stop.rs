//! `stop`: ends this project's reviews, runs, nights and shifts.

use clap::Args;
use jiff::SignedDuration;

use crate::base::failure::{Exit, Result};
use crate::base::{paths, text};
use crate::engine::workflow::{Folder, Kind, Listing, Liveness, State, StopRequest, request_stop};
use crate::system::context::Context;
use crate::system::places::Repository;
use crate::work::shift::{Store, arming, overview};

/// An agent has ten seconds to end when asked, and is then killed.
const PATIENCE: SignedDuration = SignedDuration::from_secs(20);

#[derive(Args)]
pub struct StopArgs {
    /// The review, run or night [default: all in this project, and its shifts]
    id: Option<String>,
    /// End it now, as a second `stop` does
    #[arg(long)]
    now: bool,
}

pub async fn stop(context: &Context, args: StopArgs) -> Result<Exit> {
    let machine = &*context.machine;
    let runs = match (&args.id, Repository::find(machine, &context.dir).await?) {
        (Some(typed), _) => {
            let folder = Folder::find(machine, &Repository::require(machine, &context.dir).await?, typed).await?;
            vec![(folder.clone(), folder.state(machine).await?)]
        }
        (None, Some(repository)) => Listing::of(machine, &repository).await?.since(machine.now()).read(machine).await,
        (None, None) => Vec::new(),
    };
    let mut unfinished: Vec<_> = runs.iter().filter(|(_, state)| state.ended.is_none()).collect();
    // A night stops its own runs.
    for (night, state) in unfinished.clone() {
        if state.kind == Kind::Night && night.standing(machine, state).await? == Liveness::Running {
            unfinished.retain(|(_, state)| state.parent.as_ref() != Some(&night.id));
        }
    }
    match &args.id {
        Some(id) if unfinished.is_empty() => context.console.out(&format!("{id} has already ended.\n")),
        Some(_) => {}
        None => match stop_shifts(context).await {
            Ok(0) if unfinished.is_empty() => context.console.out("Nothing is running here.\n"),
            Ok(_) => {}
            // A damaged shift file sends nothing, and must not keep a run from stopping.
            Err(failure) => context.console.err(&format!("{failure}\n")),
        },
    }
    // All are asked before any is waited for.
    let mut ending = Vec::new();
    for (folder, state) in unfinished {
        if folder.standing(machine, state).await? == Liveness::Crashed
            || request_stop(machine, folder, args.now).await? == StopRequest::Now
        {
            ending.push((folder, state));
        } else {
            context
                .console
                .out(&format!("{} will stop after its current step. Stop it again to end it now.\n", folder.id));
        }
    }
    let mut exit = Exit::Done;
    for (folder, State { kind, id, .. }) in ending {
        if has_ended(context, folder).await? {
            context.console.out(&format!("{id} has stopped. To go on: thirdshift {} --resume {id}\n", kind.name()));
        } else {
            let process =
                folder.holder(machine).await?.map(|pid| format!(" Its process is {pid}.")).unwrap_or_default();
            context.console.err(&format!("{id} was told to end now, and has not yet.{process}\n"));
            exit = Exit::Failed;
        }
    }
    Ok(exit)
}

/// Ends the shifts of this session and of this project, and says how many there were.
async fn stop_shifts(context: &Context) -> Result<usize> {
    let store = Store::open(context.machine.clone()).await?;
    let (here, elsewhere): (Vec<_>, Vec<_>) = overview::current(&store).await?.into_iter().partition(|shift| {
        context.session().is_some_and(|session| session.id == shift.session)
            || shift.project.as_ref().is_some_and(|root| paths::below(root, &context.dir).is_some())
    });
    let sessions: Vec<String> = here.into_iter().map(|shift| shift.session).collect();
    if !sessions.is_empty() {
        arming::stop(&store, &sessions).await?;
        let shifts = text::count(sessions.len(), "shift");
        context.console.out(&format!("Stopped {shifts}. A running turn is left to finish.\n"));
    }
    if !elsewhere.is_empty() {
        let shifts = text::count(elsewhere.len(), "shift");
        context.console.out(&format!("Left running elsewhere: {shifts}. `thirdshift shift stop` ends every shift.\n"));
    }
    Ok(sessions.len())
}

async fn has_ended(context: &Context, folder: &Folder) -> Result<bool> {
    let machine = &*context.machine;
    let deadline = machine.now() + PATIENCE;
    while machine.now() < deadline {
        match folder.standing(machine, &folder.state(machine).await?).await? {
            Liveness::Ended => return Ok(true),
            Liveness::Crashed => return folder.put_to_rest(machine).await.map(|()| true),
            Liveness::Running => machine.sleep(SignedDuration::from_millis(200)).await,
        }
    }
    Ok(false)
}
