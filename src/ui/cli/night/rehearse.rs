//! `night --rehearse`

use jiff::SignedDuration;

use super::NightArgs;
use crate::base::end_time;
use crate::base::failure::{Exit, Failure, Result};
use crate::base::outline::Outline;
use crate::base::text::{count, first_few, one_line};
use crate::engine::worktree::Site;
use crate::project::Project;
use crate::rules::checks::Routine;
use crate::rules::decisions::digest::exact;
use crate::system::context::Context;
use crate::system::git::Git;
use crate::work::branches::rejections;
use crate::work::night::{Choice, Forecast, Past, proof, stalls};

const USUAL_NIGHT: SignedDuration = SignedDuration::from_hours(8);

pub async fn rehearse(context: &Context, project: &Project, args: &NightArgs) -> Result<Exit> {
    let (machine, now, zone) = (&*context.machine, context.machine.now(), context.machine.time_zone());
    let (end, budget) =
        (args.end(context)?.unwrap_or(now + USUAL_NIGHT), args.run.budget(project.config.night_budget()));
    let (limits, mut past) = (args.limits(context, budget, end).await?, Past::read(machine, project).await?);
    rejections::look_for(context, project, &mut past.delivered, false).await?;
    let choice = Choice::make(context, project, (&args.pick()?, &args.choices), &past, limits).await?;
    let forecast = Forecast::of(&choice.entries, &past.experience, limits, now);

    let routine = project.routine(machine).await?;
    let wanted = args.run.host().or(context.session().map(|session| session.host));
    let mut stalls = Vec::from_iter(stalls::of_agents(machine, wanted).await?);
    stalls.extend(stalls::of_project(project, &routine));
    let likely = forecast.order.iter().map(|slot| &choice.entries[slot.task]);
    let unagreed: Vec<_> = likely.filter(|entry| !choice.agreed.contains(&entry.key)).collect();
    let unagreed = (!unagreed.is_empty()).then(|| {
        let which = match unagreed.len() == forecast.order.len() {
            true => String::new(),
            false => format!(" ({})", first_few(unagreed.iter().map(|entry| entry.title.clone())).join(", ")),
        };
        format!("Not agreed yet: {}{which}. The night asks you once.", count(unagreed.len(), "item"))
    });
    // It stalls only a script, which has nobody to ask.
    stalls.extend(unagreed.clone().filter(|_| args.run.json));
    let proved = if args.checks { Some(prove(context, project, args, &routine).await?) } else { None };
    stalls.extend(proved.clone().and_then(Result::err));

    if args.run.json {
        let mut json = forecast.to_json(|key| choice.agreed.contains(key));
        (json["stalls"], json["proved"]) = (stalls.into(), proved.as_ref().map(Result::is_ok).into());
        context.print_json(&json);
    } else {
        let (mut outline, until) = (Outline::default(), end_time::describe(end, now, &zone));
        outline.heading(&format!(
            "Rehearsal: until {until}, at {}, within ${:.2}",
            count(limits.jobs, "job"),
            budget.usd
        ));
        if choice.open().next().is_none() {
            outline.line("There is nothing that a night could work on.");
        }
        forecast.outline(&mut outline, now, &zone);
        if let Some(Ok(())) = proved {
            outline.fact("Proved", "set-up and the checks, in a throwaway worktree");
        }
        unagreed.iter().for_each(|line| outline.line(line));
        outline.list("Would stall", stalls);
        context.console.out(&outline.to_text(context.style()));
    }
    Ok(if let Some(Err(_)) = proved { Exit::Failed } else { Exit::Done })
}

/// The inner error says what failed in the worktree.
async fn prove(
    context: &Context,
    project: &Project,
    args: &NightArgs,
    routine: &Routine,
) -> Result<Result<(), String>> {
    let (repository, base) = (project.require_repository()?, args.choices.base.as_deref().unwrap_or("HEAD"));
    let commit = Git::new(&*context.machine, &repository.root).commit(base).await?;
    let commit = commit.ok_or_else(|| Failure::usage(format!("The base `{}` is no commit here.", one_line(base))))?;
    let lines: String = routine.lines().iter().map(|(name, line)| exact(&format!("  {name}: {line}")) + "\n").collect();
    context.console.err(&format!("In a throwaway worktree:\n{lines}"));
    let (site, overlap) = (Site { repository, root: &project.root, routine }, project.config.worktree.overlap_checks);
    let work = async |run: &_| proof::base(run, &site, &commit, overlap, args.allow_red_base).await;
    match Box::pin(proof::errand(context, project, work)).await {
        Err(failure) if failure.exit() == Exit::Usage => Ok(Err(failure.to_string())),
        other => other.map(Ok),
    }
}
