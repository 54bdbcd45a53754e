//! Starting each back end as a run would start its builder: in a throwaway worktree, inside the walls, on a real model.

use jiff::SignedDuration;

use super::{Finding, Status};
use crate::base::failure::{Exit, Result};
use crate::base::hosts::BackEndName;
use crate::base::paths;
use crate::base::text::one_line;
use crate::engine::agents::{Agents, Player, Request};
use crate::engine::checks::in_worktree;
use crate::engine::workflow::Run;
use crate::engine::worktree::{Site, Worktree};
use crate::project::Project;
use crate::rules::checks::Routine;
use crate::rules::config::Budget;
use crate::system::context::Context;
use crate::system::files;
use crate::system::git::Git;
use crate::work::night::proof;
use crate::work::{launch, login};

/// For each back end.
pub const MOST_USD: f64 = 0.5;
const MOST_MINUTES: u32 = 5;
const TOPIC: &str = "probe";
const EDITED: &str = "thirdshift-probe-edit.txt";
const FROM_SHELL: &str = "thirdshift-probe-shell.txt";

/// It makes one paid call on each back end that a run from here would use, and says so first.
pub async fn probe(context: &Context, wanted: Option<BackEndName>) -> Result<Vec<Finding>> {
    let machine = &*context.machine;
    let project = Project::load(machine, &context.dir).await?;
    let repository = project.require_repository()?;
    let agents = Agents::choose(machine, &project, wanted).await?;
    login::agree_to_commands(context, &project.root, &agents).await?;
    let players = agents.lineup.players().len() as u32;
    let budget = Budget { usd: MOST_USD * f64::from(players), calls: players, minutes: MOST_MINUTES * players };
    context.console.err(&format!("Probing. {}\n", launch::limits(budget, &agents)));

    // None of the project's own commands runs.
    let Routine { sandboxed, .. } = project.routine(machine).await?;
    let site = Site { repository, root: &project.root, routine: &Routine { sandboxed, ..Routine::default() } };
    let commit = Git::new(machine, &repository.root).require_commit("HEAD").await?;
    let work = async |run: &Run| in_worktree(run, &site, run.id(), &commit, try_each).await;
    Box::pin(proof::errand_with(context, &project, agents, budget, work)).await
}

async fn try_each(worktree: &Worktree) -> Result<Vec<Finding>> {
    let run = &worktree.run;
    let mut findings = Vec::new();
    for player in run.agents().lineup.players() {
        let name = player.describe("");
        let usd_before = run.spent().usd;
        let fault = match fault_of(worktree, player, &findings.len().to_string()).await {
            Err(failure) if matches!(failure.exit(), Exit::Interrupted | Exit::Terminated) => return Err(failure),
            Err(failure) => Some(one_line(&failure.to_string())),
            Ok(fault) => fault,
        };
        let usd = run.spent().usd - usd_before;
        let cost = if usd > 0.0 { format!(" (${usd:.4})") } else { String::new() };
        let done = if worktree.enclosure.has_walls() { "ran a command in the sandbox" } else { "has no sandbox" };
        findings.push(match fault {
            None => Finding::ok(TOPIC, format!("{name} replied, wrote a file and {done}{cost}")),
            Some(fault) => {
                let fix = "check its login, model and permission rules, and probe again";
                Finding::with_fix(Status::Fail, TOPIC, format!("{name}: {fault}{cost}"), fix)
            }
        });
    }
    Ok(findings)
}

/// By the files that the agent left, and not by its word.
async fn fault_of(worktree: &Worktree, player: &Player, key: &str) -> Result<Option<String>> {
    let machine = worktree.run.machine();
    let [edited, from_shell] = [EDITED, FROM_SHELL].map(|name| paths::join(&worktree.dir, name));
    files::remove_if_present(machine, &edited).await?;
    files::remove_if_present(machine, &from_shell).await?;
    let has_walls = worktree.enclosure.has_walls();
    let shell =
        if has_walls { format!(" In your shell, run `printenv TMPDIR > {FROM_SHELL}`.") } else { String::new() };
    let prompt = include_str!("probe.md").replace("{edited}", EDITED).replace("{shell}", &shell);
    let limit = SignedDuration::from_mins(MOST_MINUTES.into());
    let request = Request { limit, ..Request::editor("probe", &worktree.dir, prompt, &[]) };
    if let Some(cause) = worktree.run.try_player(key, player, &request, MOST_USD).await? {
        return Ok(Some(cause));
    }
    // The walls give each command a temporary folder of its own.
    let outside = machine.facts().var("TMPDIR").unwrap_or_default();
    let fault = match files::read_text(machine, &from_shell).await? {
        _ if !files::exists(machine, &edited).await? => Some("it replied, but wrote no file"),
        None if has_walls => Some("it replied, but ran no command"),
        Some(printed) if has_walls && printed.trim() == outside => Some("its command ran outside the sandbox"),
        _ => None,
    };
    Ok(fault.map(String::from))
}
