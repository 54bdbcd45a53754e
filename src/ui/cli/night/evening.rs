//! The evening: choose, ask what is open, show it all once, and take one yes.

use super::{NightArgs, questions};
use crate::base::end_time;
use crate::base::failure::{Failure, Result};
use crate::base::outline::Outline;
use crate::base::text::count;
use crate::engine::workflow::{Folder, Kind, NewRun};
use crate::project::Project;
use crate::rules::night::Limits;
use crate::system::battery;
use crate::system::context::Context;
use crate::ui::cli::workflow;
use crate::work::branches::rejections;
use crate::work::consent::{self, Agreements, Proposal};
use crate::work::night::{Choice, Forecast, ItemFate, MOST_ITEMS, NightSummary, Past, stalls};
use crate::work::run::delivery::unpushed;
use crate::work::run::{Options, RunJob};

/// The night to carry. `None` while the session's agent asks what is open.
pub async fn evening(
    context: &Context,
    project: &Project,
    args: &NightArgs,
    words: &[String],
) -> Result<Option<Folder>> {
    let (machine, repository) = (&*context.machine, project.require_repository()?);
    let no_end = || Failure::usage("Say when the night ends: `until 07:30`, or `for 8h`.");
    let (end, budget) = (args.end(context)?.ok_or_else(no_end)?, args.run.budget(project.config.night_budget()));
    if context.agent_shell() {
        workflow::only_a_person(context, "start a night")?;
    }
    super::refuse_second(context, repository, "").await?;
    let (limits, mut past) = (args.limits(context, budget, end).await?, Past::read(machine, project).await?);
    rejections::look_for(context, project, &mut past.delivered, true).await?;
    let mut choice = Choice::make(context, project, (&args.pick()?, &args.choices), &past, limits).await?;
    refuse_if_idle(context, &choice, &past, limits)?;
    if choice.open().count() > MOST_ITEMS {
        let many = choice.open().count();
        let message = format!("A night takes up to {MOST_ITEMS} items, not {many}. Name some, or pass --recommended.");
        return Err(Failure::usage(message));
    }
    let agents = args.run.agents(context, project).await?;
    if questions::ask(context, project, &choice, args, words).await? == questions::Asking::ByAgent {
        return Ok(None);
    }
    let (proposals, mut jobs) = propose(context, project, args, &mut choice).await?;
    refuse_if_idle(context, &choice, &past, limits)?;
    past.footings(machine, repository, &mut choice.entries, &jobs).await?;

    let title = format!("The night until {}", end_time::describe(end, machine.now(), &machine.time_zone()));
    let mut plan = Outline::default();
    plan.heading(&format!("{title}, at {}", count(limits.jobs, "job")));
    Forecast::of(&choice.entries, &past.experience, limits, machine.now()).outline(
        &mut plan,
        machine.now(),
        &machine.time_zone(),
    );
    plan.line(&format!("For the whole night. {}", workflow::limits(context, budget, &agents)));
    if limits.reserve > 0.0 {
        let reserve = limits.reserve * 100.0;
        plan.line(&format!("If the host reports a subscription's usage, {reserve:.0}% is left for your morning."));
    }
    let on_battery = "This machine is on battery. Plug it in, and leave the lid open.".to_owned();
    let mut warnings = Vec::from_iter(stalls::of_agents(machine, agents.host()).await?);
    if let Some(job) = jobs.iter().find(|job| job.terms.destination.remote().is_some()) {
        warnings.extend(unpushed::warning(machine, repository, job).await?);
    }
    plan.list("Warning", warnings.into_iter().chain(battery::is_draining(machine).await.then_some(on_battery)));
    let about = plan.to_text(context.style());

    // A night that nobody agrees to leaves no folder, so the agreements are first held under another name.
    let holder = format!("starting-{:08x}", machine.random() as u32);
    if proposals.is_empty() {
        // Nobody is asked, and a new night is a new budget.
        workflow::only_a_person(context, "start a night")?;
        context.console.err(&about);
    } else {
        let request = consent::Request { proposals, work: &holder, accept: args.accept.as_deref(), about: &about };
        let agreed = consent::require(context, project, request).await?;
        jobs.iter_mut().zip(agreed).for_each(|(job, terms)| job.terms = terms);
    }
    let begin = async {
        // The question may have been open for a long time.
        super::refuse_second(context, repository, "").await?;
        let begun = past.leftovers.iter().filter(|left| choice.open().any(|(item, _)| item.key == left.entry.key));
        let base = jobs.iter().map(|job| &job.terms).chain(begun.map(|left| &left.terms)).next().map(|it| &it.base);
        let title =
            format!("{} until {}", count(choice.open().count(), "item"), end_time::clock(end, &machine.time_zone()));
        let session = context.session().cloned();
        let new =
            NewRun { kind: Kind::Night, title: &title, root: &project.root, budget, host: agents.host(), session };
        let folder = Folder::create(machine, repository, new, &jobs).await?;
        for job in &jobs {
            Agreements::of(machine, project)?.share(&holder, &job.terms.item.key, &folder.id).await?;
        }
        let begun = machine.now();
        let summary = NightSummary {
            begun,
            end,
            through: begun,
            jobs: limits.jobs,
            reserve: limits.reserve,
            base: base.expect("some item is open").clone(),
            is_proved: false,
            branch: format!("{}{}", project.config.branch_prefix(), folder.id),
            items: choice.entries.clone(),
            trial: None,
            notes: Vec::new(),
        };
        summary.save(machine, &folder).await?;
        past.take_over(machine, project, &summary.items).await?;
        context.console.err(&format!("{}: {title}\n", folder.id));
        Ok(Some(folder))
    };
    let folder = begin.await;
    for job in &jobs {
        Agreements::of(machine, project)?.release(&holder, &job.terms.item.key).await?;
    }
    let is_in_foreground = !args.run.detach && context.session().is_none();
    if folder.is_ok() && !jobs.is_empty() {
        let until = if is_in_foreground { "an item starts" } else { "that passes" };
        context
            .console
            .err(&format!("It first proves set-up and the checks in a throwaway worktree. Stay until {until}.\n"));
    }
    if folder.is_ok() && is_in_foreground {
        context.console.err("Closing this terminal stops the night. With --detach it would go on.\n");
    }
    folder
}

/// The terms and the job of each item that has not begun.
async fn propose(
    context: &Context,
    project: &Project,
    args: &NightArgs,
    choice: &mut Choice,
) -> Result<(Vec<Proposal>, Vec<RunJob>)> {
    let waiting = choice.open().filter(|(_, entry)| entry.fate == ItemFate::Waiting).map(|(item, _)| item.clone());
    let proposals = consent::propose(context, project, waiting.collect(), &args.choices).await?;
    let mut jobs = Vec::new();
    for (entry, proposal) in choice.entries.iter_mut().filter(|entry| entry.fate == ItemFate::Waiting).zip(&proposals) {
        entry.agree_to(&proposal.terms);
        let options = Options { allow_red_base: args.allow_red_base, ..Options::default() };
        let job = RunJob::freeze(&*context.machine, project, proposal.terms.clone(), options).await;
        jobs.push(job?);
    }
    Ok((proposals, jobs))
}

fn refuse_if_idle(context: &Context, choice: &Choice, past: &Past, limits: Limits) -> Result<()> {
    let (now, mut why) = (context.machine.now(), Outline::default());
    let forecast = Forecast::of(&choice.entries, &past.experience, limits, now);
    if !forecast.order.is_empty() {
        return Ok(());
    }
    forecast.outline(&mut why, now, &context.machine.time_zone());
    let advice = match forecast.left.is_empty() {
        true => "There is nothing that a night could work on. `thirdshift ready` shows the backlog.",
        false => "Nothing would finish. Give it more time or budget, or a lower --rigor.",
    };
    Err(Failure::usage(format!("{advice}\n{}", why.to_text(context.style())).trim_end()))
}
