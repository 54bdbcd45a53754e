//! `shift start`, `shift stop` and `shift status`.

mod start;

use std::rc::Rc;

use clap::{Args, Subcommand};
use serde_json::json;

use crate::base::failure::{Exit, Failure, Result};
use crate::base::text;
use crate::system::context::Context;
use crate::work::shift::{Store, Supervisor, arming, overview, presence};

#[derive(Subcommand)]
pub enum Command {
    /// Keep live sessions working until an end time
    Shift(Shift),
}

#[derive(Args)]
#[command(args_conflicts_with_subcommands = true, disable_help_subcommand = true)]
pub struct Shift {
    #[command(subcommand)]
    action: Option<Action>,
    #[command(flatten)]
    start: start::Start,
}

#[derive(Subcommand)]
enum Action {
    /// Put sessions on shift
    Start(start::Start),
    /// End every shift, or those of some sessions. A running turn is left to finish
    Stop {
        /// Only this session
        #[arg(long, value_name = "ID")]
        session: Vec<String>,
        /// Only the session in which this is typed
        #[arg(long)]
        here: bool,
    },
    /// Show what each session on shift is waiting for, and the sessions that are open
    Status {
        /// Print the result as JSON
        #[arg(long)]
        json: bool,
    },
}

impl Command {
    pub async fn run(self, context: &Context, supervisor: Option<&Rc<Supervisor>>) -> Result<Exit> {
        let Self::Shift(Shift { action, start }) = self;
        let store = Store::open(context.machine.clone()).await?;
        match action {
            None if start.is_empty() => status(context, &store, start.json).await,
            None => start.run(context, supervisor, &store).await,
            Some(Action::Start(start)) => start.run(context, supervisor, &store).await,
            Some(Action::Status { json }) => status(context, &store, json).await,
            Some(Action::Stop { mut session, here }) => {
                let not_here = || Failure::usage("--here works inside a session. At a terminal, pass --session ID.");
                session.extend(here.then(|| context.session().map(|s| s.id.clone()).ok_or_else(not_here)).transpose()?);
                stop(context, supervisor, &store, &session).await
            }
        }
    }
}

async fn stop(
    context: &Context,
    supervisor: Option<&Rc<Supervisor>>,
    store: &Store,
    sessions: &[String],
) -> Result<Exit> {
    let stopped = arming::stop(store, sessions).await?;
    if let Some(supervisor) = supervisor {
        supervisor.sync().await?;
    }
    context.console.out(&format!("{}\n", arming::describe_stop(&stopped)));
    Ok(Exit::Done)
}

async fn status(context: &Context, store: &Store, json: bool) -> Result<Exit> {
    let shifts = overview::current(store).await?;
    let mut open = presence::open_sessions(store).await?;
    if json {
        context.print_json(&json!({ "shifts": shifts, "openSessions": open }));
        return Ok(Exit::Done);
    }
    let now = context.machine.now();
    let zone = context.machine.time_zone();
    shifts.iter().for_each(|shift| context.console.out(&shift.status_lines(now, &zone)));
    if shifts.is_empty() {
        context.console.out("No session is on shift. In a session, `/thirdshift:shift until 8` starts one.\n");
    }
    open.retain(|session| context.session().is_none() && shifts.iter().all(|shift| shift.session != session.id));
    if !open.is_empty() {
        context.console.out("\nOpen, for `thirdshift shift start --session ID`:\n");
    }
    for session in open {
        let line =
            format!("{} {} in {} {}", session.id, session.host.title(), session.dir, session.title.unwrap_or_default());
        context.console.out(&format!("  {}\n", text::one_line(&line)));
    }
    Ok(Exit::Done)
}
