//! What every long command shares: its flags, and running it here, detached, or behind a slash command.
//!
//! A command freezes its input with [`Launch::create`], or finds it with [`Launch::resume`], and gives its workflow
//! to [`RunArgs::carry`]. Detaching is starting `thirdshift KIND --resume ID`, which the command must accept.

mod follow;
mod progress;
pub mod stop;

use std::pin::pin;
use std::rc::Rc;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Subcommand};
use futures_util::future::{Either, LocalBoxFuture, select};
use strum::IntoEnumIterator;

use crate::base::failure::{Exit, Result};
use crate::base::hosts::BackEndName;
use crate::base::text::dollars;
use crate::engine::agents::Agents;
use crate::engine::workflow::{Ending, Folder, Run, State};
use crate::project::{Project, notify};
use crate::rules::notice::Occasion;
use crate::system::awake;
use crate::system::context::Context;
use crate::system::places::Repository;
use crate::work::launch::{self, Launch};

#[derive(Args, Clone, Default)]
pub struct RunArgs {
    /// Go on with work that was stopped or cut short [default: the latest]
    #[arg(long, value_name = "ID", num_args = 0..=1, default_missing_value = "", global = true)]
    pub resume: Option<String>,
    /// Work in the background, and print the id
    #[arg(long, global = true)]
    pub detach: bool,
    /// The back end that runs the agents [default: this session's, else the one installed]
    #[arg(long, value_parser = back_end_names(), global = true)]
    host: Option<BackEndName>,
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

// The arguments of a command that either starts one of several kinds of work, or resumes some.
#[derive(Args)]
pub struct StartOrResume<What: Subcommand> {
    #[command(subcommand)]
    pub what: Option<What>,
    #[command(flatten)]
    pub run: RunArgs,
}

pub(super) fn back_end_names() -> impl TypedValueParser<Value = BackEndName> {
    let named = |typed: String| BackEndName::iter().find(|name| name.program() == typed).expect("clap checked it");
    PossibleValuesParser::new(BackEndName::iter().map(BackEndName::program)).map(named)
}

type Work<'a> = Box<dyn FnOnce(Run) -> LocalBoxFuture<'a, Result<Ending>> + 'a>;

impl RunArgs {
    pub fn launch(&self) -> Launch {
        Launch { host: self.host, max_usd: self.max_usd, max_calls: self.max_calls, max_minutes: self.max_minutes }
    }

    /// Runs `work` to its end and prints how it ended. With `--detach`, or inside a host, another process does.
    pub async fn carry(
        &self,
        context: &Context,
        folder: Folder,
        work: impl AsyncFnOnce(&Run) -> Result<Ending>,
    ) -> Result<Exit> {
        // Boxed, so that all that follows is compiled once.
        self.carry_boxed(context, folder, Box::new(|run| Box::pin(async move { work(&run).await }))).await
    }

    async fn carry_boxed(&self, context: &Context, folder: Folder, work: Work<'_>) -> Result<Exit> {
        let machine = &*context.machine;
        if self.detach || context.session().is_some() {
            return self.hand_over(context, &folder).await;
        }
        let state = folder.state(machine).await?;
        let ending = self.carry_here(context, folder, &state, work).await;
        announce(context, &ending.clone().unwrap_or_else(|failure| Ending::of_failure(&state, &failure)), &state).await;
        let exit = ending?.exit;
        if let Some(repository) = Repository::find(machine, &state.root).await?.filter(|_| exit == Exit::Done)
            && let Err(failure) = crate::work::upkeep::prune(machine, &repository).await
        {
            context.console.err(&format!("Old runs could not be pruned: {failure}\n"));
        }
        Ok(exit)
    }

    /// It fails only if the run cannot be taken up, or its end cannot be recorded.
    async fn carry_here(&self, context: &Context, folder: Folder, state: &State, work: Work<'_>) -> Result<Ending> {
        let machine = &*context.machine;
        let agents = Agents::choose(machine, &Project::load(machine, &state.root).await?, state.host).await?;
        let run = Run::open(context.machine.clone(), folder, Rc::new(agents)).await?;
        let _awake = awake::hold(machine).await;
        let display = progress::Display::attach(context, &run);
        let outcome = match select(context.console.signalled(), pin!(run.supervise(work(run.clone())))).await {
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
        Ok(ending)
    }

    async fn hand_over(&self, context: &Context, folder: &Folder) -> Result<Exit> {
        let id = &folder.id;
        let pid = launch::detach(&*context.machine, folder).await?;
        if context.session().is_some() {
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
}

/// Runs the user's `notify` command, unless they stopped the work themselves.
async fn announce(context: &Context, ending: &Ending, state: &State) {
    let occasion = match ending.exit {
        Exit::Interrupted | Exit::Terminated => return,
        Exit::Done => Occasion::Ended,
        _ => Occasion::NeedsPerson,
    };
    if let Err(failure) =
        notify::send(&*context.machine, occasion, &format!("{}: {}", state.title, ending.summary)).await
    {
        context.console.err(&format!("{failure}\n"));
    }
}
