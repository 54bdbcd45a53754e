//! The routes of reviews, runs and nights: watching and stopping. None starts or resumes work.

use serde::{Deserialize, Serialize};
use tsify::Tsify;

use super::reply::{self, Refusal, Reply};
use crate::base::failure::Exit;
use crate::base::text::{clip, one_line, span};
use crate::base::{end_time, paths};
use crate::engine::workflow::{Folder, Kind, Liveness, StopRequest, request_stop, requested_stop};
use crate::system::context::Context;
use crate::system::machine::Machine;
use crate::system::places::Repository;
use crate::system::{files, store};
use crate::work::morning::Standing;
use crate::work::run::RunSummary;
use crate::work::status::{self, Listed};

const LONGEST_RESULT: usize = 20_000;
/// A night has a part for each item of a backlog.
const MOST_PARTS: usize = 60;

#[derive(Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
#[tsify(missing_as_null)]
struct RunModel {
    id: String,
    kind: &'static str,
    title: String,
    state: RunState,
    doing: String,
    started: String,
    /// Its stages, dimensions or items.
    parts: Vec<RunPart>,
    more_parts: usize,
    meters: Vec<RunMeter>,
    /// Whether a night started it, and so stops it.
    is_part_of_night: bool,
    resume_command: Option<String>,
    /// What it printed at its end.
    result: Option<String>,
}

#[derive(Serialize, Tsify)]
#[serde(rename_all = "lowercase")]
enum RunState {
    Working,
    Waiting,
    Stopping,
    Crashed,
    Done,
    Stopped,
    Failed,
    /// These two are for an item, as the report names them.
    Parked,
    Unfinished,
}

#[derive(Serialize, Tsify)]
struct RunPart {
    name: String,
    standing: String,
    progress: RunProgress,
}

#[derive(Serialize, Tsify)]
#[serde(rename_all = "lowercase")]
enum RunProgress {
    Ahead,
    Active,
    Done,
    Trouble,
}

/// What is spent of one limit.
#[derive(Serialize, Tsify)]
struct RunMeter {
    label: &'static str,
    words: String,
    share: f64,
}

#[derive(Deserialize, Tsify)]
pub struct RunStop {
    id: String,
    now: bool,
}

pub async fn list(context: &Context) -> Reply {
    let mut models = Vec::new();
    for run in status::current(context).await? {
        models.push(model(&*context.machine, run).await);
    }
    Ok(reply::json(&models))
}

pub async fn stop(context: &Context, RunStop { id, now }: RunStop) -> Reply {
    let machine = &*context.machine;
    // The id becomes a path only once it has been found among the runs.
    if !status::current(context).await?.iter().any(|run| run.state.id == id && run.standing == Liveness::Running) {
        return Err(Refusal::new(409, &format!("{} is not running.", one_line(&id))));
    }
    let folder = Folder::of(&Repository::require(machine, &context.dir).await?, &id);
    // At a terminal a second `stop` means now. Here that has its own button, and a click may arrive twice.
    let request = match requested_stop(machine, &folder).await? {
        Some(earlier) if !now => earlier,
        _ => request_stop(machine, &folder, now).await?,
    };
    Ok(reply::json(&match request {
        StopRequest::AfterStep => format!("{id} will stop after its current step."),
        StopRequest::Now => format!("{id} was told to end now."),
    }))
}

async fn model(machine: &dyn Machine, run: Listed) -> RunModel {
    let state = &run.state;
    let spent = run.state.spent;
    let budget = run.state.budget;
    let is_running = run.standing == Liveness::Running;
    let result = match state.ended {
        Some(_) => files::read_text(machine, &paths::join(&run.folder, "result.txt")).await.ok().flatten(),
        None => None,
    };
    let standing = standing_of_item(machine, &run).await;
    let meter =
        |label, words, used: f64, limit: f64| RunMeter { label, words, share: (used / limit.max(0.01)).min(1.0) };
    let seconds = |seconds: u64| span(jiff::SignedDuration::from_secs(seconds as i64));
    let time_limit = u64::from(budget.minutes) * 60;
    let time = format!("{} of {}", seconds(spent.seconds), seconds(time_limit));
    let parts = if is_running { &state.parts[..] } else { &[] };
    RunModel {
        id: state.id.clone(),
        kind: state.kind.name(),
        title: state.title.clone(),
        state: match state.ended.as_ref().map(|ended| ended.exit) {
            Some(Exit::Done) => RunState::Done,
            _ if standing == Some(Standing::Parked) => RunState::Parked,
            _ if standing == Some(Standing::Unfinished) => RunState::Unfinished,
            Some(Exit::Interrupted | Exit::Terminated) => RunState::Stopped,
            Some(_) => RunState::Failed,
            None if !is_running => RunState::Crashed,
            None if state.stopping => RunState::Stopping,
            None if state.waiting_until.is_some() => RunState::Waiting,
            None => RunState::Working,
        },
        doing: run.doing(machine),
        started: end_time::moment(state.started, machine.now(), &machine.time_zone()),
        parts: parts.iter().take(MOST_PARTS).map(part).collect(),
        more_parts: parts.len().saturating_sub(MOST_PARTS),
        meters: vec![
            meter("Cost", spent.cost_against(budget.usd), spent.usd, budget.usd),
            meter("Calls", format!("{} of {}", spent.calls, budget.calls), spent.calls.into(), budget.calls.into()),
            meter("Working time", time, spent.seconds as f64, time_limit as f64),
        ],
        is_part_of_night: state.parent.is_some(),
        resume_command: run.resume_command(),
        result: result.map(|text| clip(&text, LONGEST_RESULT)),
    }
}

/// Only for an item's run that has stopped short.
async fn standing_of_item(machine: &dyn Machine, run: &Listed) -> Option<Standing> {
    if run.state.kind != Kind::Run || run.resume_command().is_none() {
        return None;
    }
    let summary: RunSummary = store::read(machine, &paths::join(&run.folder, "summary.json")).await.ok()??;
    Some(if run.standing == Liveness::Ended { Standing::of(&summary) } else { Standing::Unfinished })
}

fn part((name, standing): &(String, String)) -> RunPart {
    let progress = match standing.as_str() {
        "done" | "clean" | "delivered" => RunProgress::Done,
        "findings" | "parked" | "unfinished" => RunProgress::Trouble,
        "" | "open" | "waiting" | "clean before the last fix" => RunProgress::Ahead,
        waits if waits.starts_with("waits for") => RunProgress::Ahead,
        _ => RunProgress::Active,
    };
    RunPart { name: one_line(name), standing: one_line(standing), progress }
}
