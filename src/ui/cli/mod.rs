//! Arguments in, text out. Slash commands and agents' tools come through here too.

mod acts;
mod audit;
mod backlog;
mod consent;
mod help;
mod host_state;
mod morning;
mod night;
mod preview;
mod prose;
mod queue;
mod review;
mod run;
mod setup;
mod shift;
mod ship;
mod workflow;

use clap::{Parser, Subcommand};

pub use self::backlog::plain_ready;
pub use self::host_state::HostState;
use crate::base::failure::{Exit, Failure, Result};
use crate::engine::agents::back_end::approver;
use crate::engine::sandbox::refusals;
use crate::system::context::{Console, Context};

/// The names that the tools we replace gave these commands, and the words that each stands for.
pub const ALIASES: &[(&str, &[&str])] = &[
    ("revise-code", &["review", "code"]),
    ("revise-plan", &["review", "plan"]),
    ("revise-spec", &["review", "spec"]),
    ("revise-docs", &["revise", "docs"]),
    ("revise-lore", &["revise", "lore"]),
    ("handover", &["run"]),
    ("init-backlog", &["init"]),
    ("spec-agreement", &["agree"]),
    ("plan-interview", &["intake"]),
    ("intake-interviewer", &["intake"]),
    ("grill-me", &["intake"]),
    ("review-lead", &["review", "code", "--no-fix"]),
    ("pr-revision", &["run", "--address"]),
    ("audit-history", &["audit"]),
];

/// Decide by day; Thirdshift works the night.
#[derive(Parser)]
#[command(name = "thirdshift", version, arg_required_else_help = true)]
struct Arguments {
    /// Work as if started in DIR
    #[arg(short = 'C', display_order = 900, value_name = "DIR", global = true, id = "start_in")]
    dir: Option<String>,
    #[command(subcommand)]
    command: Command,
}

/// Each area keeps its commands in its own module, as one flattened enum.
/// With `defer`, only the command that was typed builds its arguments.
#[derive(Subcommand)]
#[command(defer = true)]
enum Command {
    #[command(flatten)]
    Backlog(backlog::Command),
    /// Review code, a plan, a spec or a pull request with fresh agents
    Review(review::ReviewArgs),
    #[command(flatten)]
    Setup(setup::Command),
    #[command(flatten)]
    Consent(consent::Command),
    /// Carry a sentence, an entry, a spec or a ticket to a reviewed branch, unattended
    Run(Box<run::RunItemArgs>),
    /// Update outdated docs, or propose lessons for the instruction files
    Revise(run::revise::ReviseArgs),
    /// Work through the backlog until an end time, or rehearse that
    Night(Box<night::NightArgs>),
    /// List the queued GitHub tickets, and whether a run could start on each
    Queue(queue::QueueArgs),
    /// Show what agents invoked, in runs and in your own sessions
    Audit(audit::AuditArgs),
    /// Stop this project's work after its current step; a second time, at once
    Stop(workflow::stop::StopArgs),
    #[command(flatten)]
    Preview(preview::Command),
    #[command(flatten)]
    Shift(shift::Command),
    #[command(flatten)]
    Morning(morning::Command),
    #[command(flatten)]
    Acts(acts::Command),
}

/// Runs one command line, without the program's name. Failures are printed.
pub async fn run(context: Context, args: &[String]) -> Exit {
    run_in(context, None, args).await
}

/// Like [`run`], also for a slash command or a tool.
pub async fn run_in(context: Context, host: Option<&HostState>, args: &[String]) -> Exit {
    let console = context.console.clone();
    let at = if args.first().is_some_and(|word| word == "-C") { 2 } else { 0 };
    let mut args = without_alias(args, at);
    if context.session().is_some() {
        args = prose::with_sentence_kept_whole(&args);
    }
    let args = &args;
    match &args[at.min(args.len())..] {
        [] if at == 0 => {
            console.err(&help::overview());
            return Exit::Usage;
        }
        [word] if ["help", "--help", "-h"].contains(&word.as_str()) => {
            console.out(&help::overview());
            return Exit::Done;
        }
        [word, private_folder, output_file] if word == refusals::EXPLAIN_COMMAND => {
            let explained = refusals::explain_to_agent(&*context.machine, private_folder, output_file).await;
            console.out(&explained.unwrap_or_default());
            return Exit::Done;
        }
        [word, reach, prompt] if word == approver::ANSWER_COMMAND => {
            console.out(&approver::answer(&*context.machine, &context.dir, reach, prompt).await);
            return Exit::Done;
        }
        _ => {}
    }
    let words = std::iter::once("thirdshift").chain(args.iter().map(String::as_str));
    match Arguments::try_parse_from(words) {
        Ok(arguments) => {
            let machine = context.machine.clone();
            let outcome = dispatch(context, host, arguments, args).await;
            for repair in machine.repairs().take() {
                console.err(&format!("Repaired: {repair}\n"));
            }
            conclude(&*console, outcome)
        }
        Err(error) if error.use_stderr() => {
            console.err(&error.to_string());
            if args.get(at).is_some_and(|word| word == "run") && !args.iter().any(|word| word == "--json") {
                console.out(&format!("terminal: {}\n", run::usage_slug(&error)));
            }
            Exit::Usage
        }
        Err(help) => {
            console.out(&help.to_string());
            Exit::Done
        }
    }
}

/// Spells out an alias at the command's place, and second-shift's `review 12`.
fn without_alias(args: &[String], at: usize) -> Vec<String> {
    let words: &[&str] = match args.get(at..).unwrap_or_default() {
        [name, number, ..] if name == "review" && number.trim_start_matches('#').parse::<u64>().is_ok() => {
            &["review", "pr"]
        }
        [name, ..] => ALIASES.iter().find(|(alias, _)| alias == name).map_or(&[], |(_, words)| words),
        [] => &[],
    };
    let mut args = args.to_vec();
    if !words.is_empty() {
        args.splice(at..=at, words.iter().map(|word| word.to_string()));
    }
    args
}

/// Prints a failure, and gives the exit code either way.
pub fn conclude(console: &dyn Console, outcome: Result<Exit>) -> Exit {
    outcome.unwrap_or_else(|failure| {
        console.err(&format!("error: {}\n", failure));
        failure.exit()
    })
}

/// Every command and its arguments, from which slash commands and tools are made.
pub fn grammar() -> clap::Command {
    <Arguments as clap::CommandFactory>::command()
}

async fn dispatch(
    mut context: Context,
    host: Option<&HostState>,
    arguments: Arguments,
    words: &[String],
) -> Result<Exit> {
    if let Some(dir) = &arguments.dir {
        context.dir = context.path(dir);
        if !crate::system::files::exists(&*context.machine, &context.dir).await? {
            return Err(Failure::usage(format!("-C {dir}: there is no such folder.")));
        }
    }
    let witness = host.map(|host| &host.witness);
    let auditor = host.map(|host| &host.auditor);
    let supervisor = host.and_then(|host| host.supervisor.get());
    match arguments.command {
        Command::Backlog(command) => command.run(&context).await,
        Command::Review(args) => review::review(&context, args).await,
        Command::Setup(command) => command.run(&context, auditor).await,
        Command::Consent(command) => command.run(&context, witness).await,
        Command::Run(args) => Box::pin(run::run(&context, witness, *args, words)).await,
        Command::Revise(args) => Box::pin(run::revise::revise(&context, witness, args)).await,
        Command::Night(args) => Box::pin(night::night(&context, witness, *args, words)).await,
        Command::Queue(args) => queue::queue(&context, args).await,
        Command::Audit(args) => audit::audit(&context, auditor, args).await,
        Command::Stop(args) => workflow::stop::stop(&context, args).await,
        Command::Preview(command) => command.run(&context).await,
        Command::Shift(command) => command.run(&context, supervisor).await,
        Command::Morning(command) => command.run(&context).await,
        Command::Acts(command) => Box::pin(command.run(&context)).await,
    }
}
