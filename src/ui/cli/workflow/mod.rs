//! What every long command shares: its flags, and running it here, detached, or behind a slash command.
//!
//! A command freezes its input with [`RunArgs::create`], or finds it with [`RunArgs::resumed`], and gives its workflow
//! to [`RunArgs::carry`]. Detaching is starting `thirdshift KIND --resume ID`, which the command must accept.

mod follow;
mod progress;
pub mod status;
pub mod stop;

use std::pin::pin;
use std::rc::Rc;

use clap::{Args, ValueEnum};
use futures_util::future::{Either, select};
use jiff::SignedDuration;
use serde::Serialize;

use crate::base::failure::{Exit, Failure, Reason, Result};
use crate::base::hosts::{AGENT_VARIABLE, HostName};
use crate::base::text;
use crate::engine::agents::Agents;
use crate::engine::workflow::{Ending, Folder, Kind, Listing, Liveness, NewRun, Run, State};
use crate::project::{Project, notify};
use crate::rules::config::Budget;
use crate::rules::notice::Occasion;
use crate::system::context::Context;
use crate::system::places::Repository;
use crate::system::{awake, files, process};

#[derive(Args, Clone, Default)]
pub struct RunArgs {
    /// Go on with work that was stopped or cut short [default: the latest]
    #[arg(long, value_name = "ID", num_args = 0..=1, default_missing_value = "", global = true)]
    pub resume: Option<String>,
    /// Work in the background, and print the id
    #[arg(long, global = true)]
    pub detach: bool,
    /// The host that runs the agents [default: this session's, else the one installed]
    #[arg(long, value_enum, global = true)]
    host: Option<HostFlag>,
    /// Stop once this many dollars are spent
    #[arg(long, value_name = "USD", value_parser = dollars, global = true)]
    max_usd: Option<f64>,
    /// Stop after this many agent calls
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..), global = true)]
    max_calls: Option<u32>,
    /// Stop after this many minutes of work
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..), global = true)]
    max_minutes: Option<u32>,
    /// Print the result as JSON
    #[arg(long, global = true)]
    pub json: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum HostFlag {
    Claude,
    Opencode,
}

impl RunArgs {
    /// `default` with the flags' limits in it.
    pub fn budget(&self, default: Budget) -> Budget {
        Budget {
            usd: self.max_usd.unwrap_or(default.usd),
            calls: self.max_calls.unwrap_or(default.calls),
            minutes: self.max_minutes.unwrap_or(default.minutes),
        }
    }

    /// Who would play the roles of new work.
    pub async fn agents(&self, context: &Context, project: &Project) -> Result<Agents> {
        Agents::choose(&*context.machine, project, self.host().or(context.session().map(|session| session.host))).await
    }

    /// Makes the folder of new work, and prints its limits and who is billed.
    pub async fn create(
        &self,
        context: &Context,
        project: &Project,
        (kind, title): (Kind, &str),
        default: Budget,
        input: &impl Serialize,
    ) -> Result<Folder> {
        let machine = &*context.machine;
        refuse_in_agent(context)?;
        let (agents, budget) = (self.agents(context, project).await?, self.budget(default));
        if exceeds(budget, default) {
            only_a_person(context, "raise the limits")?;
        }
        let session = context.session().cloned();
        let new = NewRun { kind, title, root: &project.root, budget, host: agents.host(), session };
        let folder = Folder::create(machine, &Repository::require(machine, &project.root).await?, new, input).await?;
        context.console.err(&format!(
            "{}: {}\n{}\n",
            folder.id,
            text::one_line(title),
            limits(context, budget, &agents)
        ));
        Ok(folder)
    }

    /// The work that `--resume` names, with the flags' limits and host taken in. `None` without that flag.
    pub async fn resumed(&self, context: &Context, kind: Kind) -> Result<Option<Folder>> {
        let (machine, name) = (&*context.machine, kind.name());
        let Some(typed) = &self.resume else { return Ok(None) };
        refuse_in_agent(context)?;
        let repository = Repository::require(machine, &context.dir).await?;
        let folder = if typed.is_empty() {
            let none = || Failure::usage(format!("No {name} here is unfinished."));
            latest_unfinished(context, &repository, kind).await?.ok_or_else(none)?
        } else {
            Folder::find(machine, &repository, typed).await?
        };
        let (id, state) = (&folder.id, folder.state(machine).await?);
        if state.kind != kind {
            return Err(Failure::usage(format!("Resume {id} with `thirdshift {} --resume {id}`.", state.kind.name())));
        }
        if folder.holder(machine).await?.is_some() {
            return Err(
                Failure::usage(format!("{id} is already running.")).hint(format!("`thirdshift stop {id}` ends it."))
            );
        }
        let changed = State { budget: self.budget(state.budget), host: self.host().or(state.host), ..state.clone() };
        if exceeds(changed.budget, state.budget) {
            only_a_person(context, "raise the limits")?;
        }
        if state.ended.as_ref().is_some_and(|ended| matches!(ended.exit, Exit::Interrupted | Exit::Terminated)) {
            only_a_person(context, "resume work that was stopped")?;
        }
        if changed != state {
            folder.save(machine, &changed).await?;
        }
        if !state.activity.is_empty() {
            let agents = Agents::choose(machine, &Project::load(machine, &state.root).await?, changed.host).await?;
            let (spent, limits) = (state.spent.describe(), limits(context, changed.budget, &agents));
            context.console.err(&format!("{id}: {}\nSpent so far: {spent}. {limits}\n", state.title));
        }
        Ok(Some(folder))
    }

    /// Runs `work` to its end and prints how it ended. With `--detach`, or inside a host, another process does.
    pub async fn carry(
        &self,
        context: &Context,
        folder: Folder,
        work: impl AsyncFnOnce(&Run) -> Result<Ending>,
    ) -> Result<Exit> {
        let machine = &*context.machine;
        let state = folder.state(machine).await?;
        if self.detach || context.session().is_some() {
            return self.hand_over(context, &folder, state).await;
        }
        let agents = Agents::choose(machine, &Project::load(machine, &state.root).await?, state.host).await?;
        let run = Run::open(context.machine.clone(), folder, Rc::new(agents)).await?;
        let _awake = awake::hold(machine).await;
        let display = progress::Display::attach(context, &run);
        let outcome = match select(context.console.signalled(), pin!(run.supervise(work(&run)))).await {
            Either::Right((outcome, _)) => outcome,
            Either::Left((signal, mut work)) => {
                run.stop_for(signal);
                // A second signal must not kill us while agents are still being ended.
                loop {
                    if let Either::Right((outcome, _)) = select(context.console.signalled(), &mut work).await {
                        break outcome;
                    }
                }
            }
        };
        display.clear();
        run.close(&outcome).await?;
        let ending = outcome.clone().unwrap_or_else(|failure| Ending::of_failure(&run.state(), &failure));
        match outcome {
            Ok(_) if self.json => {}
            Ok(_) => context.console.out(&ending.text),
            Err(_) => context.console.err(&ending.text),
        }
        if self.json {
            context.print_json(&ending.json);
        }
        if !matches!(ending.exit, Exit::Interrupted | Exit::Terminated) {
            let occasion = if ending.exit == Exit::Done { Occasion::Ended } else { Occasion::NeedsPerson };
            if let Err(failure) = notify::send(machine, occasion, &format!("{}: {}", state.title, ending.summary)).await
            {
                context.console.err(&format!("{failure}\n"));
            }
        }
        if let Some(repository) = Repository::find(machine, &state.root).await?.filter(|_| ending.exit == Exit::Done)
            && let Err(failure) = crate::work::upkeep::prune(machine, &repository).await
        {
            context.console.err(&format!("Old runs could not be pruned: {failure}\n"));
        }
        Ok(ending.exit)
    }

    async fn hand_over(&self, context: &Context, folder: &Folder, state: State) -> Result<Exit> {
        let (machine, id) = (&*context.machine, folder.id.as_str());
        let command = process::thirdshift(machine, &state.root, [state.kind.name(), "--resume", id]);
        // From here it counts as running, although its process has yet to take the lock.
        files::remove_if_present(machine, &folder.path("stop")).await?;
        folder.forget_end(machine).await?;
        folder
            .save(
                machine,
                &State { activity: String::new(), ended: None, stopping: false, updated: machine.now(), ..state },
            )
            .await?;
        let pid = machine.spawn_detached(&command, &folder.path("log.txt")).await.map_err(|error| {
            Failure::usage(format!("Cannot start Node: {error}. Long work needs Node 20 or later on PATH."))
        })?;
        if context.console.plugin().is_some() {
            context.console.out("It goes on if you close this window. /thirdshift:stop ends it.\n");
            context.console.carry_on().await;
            return follow::follow(context, folder, pid).await;
        }
        if self.json {
            context.print_json(&serde_json::json!({ "id": id, "log": folder.path("log.txt") }));
        } else {
            context.console.out(&format!("{id}\n"));
        }
        Ok(Exit::Done)
    }

    pub fn host(&self) -> Option<HostName> {
        self.host.map(|flag| match flag {
            HostFlag::Claude => HostName::Claude,
            HostFlag::Opencode => HostName::Opencode,
        })
    }
}

/// `Limits: $10.00, 100 calls, 2 h. Billed to …`
pub fn limits(context: &Context, budget: Budget, agents: &Agents) -> String {
    let (calls, time) = (text::count(budget.calls as usize, "call"), SignedDuration::from_mins(budget.minutes.into()));
    format!(
        "Limits: ${:.2}, {calls}, {}. Billed to {}.",
        budget.usd,
        text::span(time),
        agents.billing(&*context.machine)
    )
}

async fn latest_unfinished(context: &Context, repository: &Repository, kind: Kind) -> Result<Option<Folder>> {
    for (folder, state) in
        Listing::of(&*context.machine, repository).await?.of_kinds(&[kind]).read(&*context.machine).await
    {
        let is_unfinished = state.ended.as_ref().is_none_or(|ended| ended.resumable);
        if is_unfinished && folder.standing(&*context.machine, &state).await? != Liveness::Running {
            return Ok(Some(folder));
        }
    }
    Ok(None)
}

/// Refuses an agent `what`, since nothing else would put it to a person.
pub fn only_a_person(context: &Context, what: &str) -> Result<()> {
    if context.is_agent() {
        return Err(Failure::new(Reason::NotAgreed, format!("Only a person can {what}, and an agent is asking.")));
    }
    Ok(())
}

fn exceeds(budget: Budget, allowed: Budget) -> bool {
    budget.usd > allowed.usd || budget.calls > allowed.calls || budget.minutes > allowed.minutes
}

/// An agent of ours that started more agents would spend outside its budget.
fn refuse_in_agent(context: &Context) -> Result<()> {
    match context.machine.facts().var(AGENT_VARIABLE) {
        Some(_) => Err(Failure::usage("An agent that Thirdshift started cannot start more work.")),
        None => Ok(()),
    }
}

pub fn dollars(typed: &str) -> Result<f64, &'static str> {
    let amount = typed.trim().trim_start_matches('$').parse::<f64>().ok();
    amount.filter(|usd| usd.is_finite() && *usd > 0.0).ok_or("write an amount above 0, such as 5 or 2.50")
}
