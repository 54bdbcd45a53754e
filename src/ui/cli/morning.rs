//! `status`, `report` and `show`: what is running, and what the night came to.

mod show;

use std::fmt::Write;

use clap::{Args, Subcommand};
use serde_json::json;

use super::workflow::RunArgs;
use crate::base::end_time;
use crate::base::failure::{Exit, Failure, Result};
use crate::base::text::one_line;
use crate::base::together::join_all;
use crate::engine::workflow::Liveness;
use crate::system::context::{Caller, Context};
use crate::ui::{self, html};
use crate::work::morning::{self, Report};
use crate::work::run::delivery::ci;
use crate::work::shift::{Store, overview};
use crate::work::status::{self, Listed};

#[derive(Subcommand)]
pub enum Command {
    /// Show what is running, what it waits for and until when
    Status {
        /// Print the result as JSON
        #[arg(long)]
        json: bool,
    },
    /// Show the morning report
    Report(ReportArgs),
    /// Show one item in full, with its diff or its agents' transcripts
    Show(show::ShowArgs),
}

#[derive(Args)]
pub struct ReportArgs {
    /// Go back this far, such as 3d. By default it covers the latest night
    #[arg(long, value_name = "SPAN")]
    since: Option<String>,
    /// Go through the decisions that wait, as the slash command does
    #[arg(long, conflicts_with_all = ["json", "markdown", "html", "out"])]
    decide: bool,
    /// Print Markdown
    #[arg(long, conflicts_with_all = ["json", "html", "out"])]
    markdown: bool,
    /// Print one self-contained HTML page, with the diffs and a timeline of the night
    #[arg(long, conflicts_with = "json")]
    html: bool,
    /// Write that page to a file
    #[arg(long, value_name = "FILE", conflicts_with = "json")]
    out: Option<String>,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

impl Command {
    pub async fn run(self, context: &Context) -> Result<Exit> {
        match self {
            Self::Status { json } => status(context, json).await?,
            Self::Show(args) => show::show(context, args).await?,
            Self::Report(args) => report(context, args).await?,
        }
        Ok(Exit::Done)
    }
}

async fn status(context: &Context, json: bool) -> Result<()> {
    let shifts = overview::current(&Store::open(context.machine.clone()).await?).await?;
    let runs = status::current(context).await?;
    if json {
        context.print_json(&json!({ "shifts": shifts, "runs": runs }));
        return Ok(());
    }
    let now = context.machine.now();
    let zone = context.machine.time_zone();
    if shifts.is_empty() && runs.iter().all(|run| run.standing != Liveness::Running) {
        context.console.out("Nothing is running.\n");
    }
    let lines = shifts.iter().map(|shift| shift.status_lines(now, &zone));
    context.console.out(&lines.chain(runs.iter().map(|run| status_lines(context, run))).collect::<String>());
    Ok(())
}

async fn report(context: &Context, args: ReportArgs) -> Result<()> {
    let machine = &*context.machine;
    if args.html && args.out.is_none() && context.session().is_some() {
        return Err(Failure::usage("A session cannot show a page.").hint("Add --out FILE, or use /thirdshift:preview."));
    }
    let since = args.since.map(|span| end_time::before(&span, machine.now())).transpose()?;
    Box::pin(ci::refresh(context)).await;
    let mut report = Report::gather(context, since).await?;
    if args.html || args.markdown || args.out.is_some() {
        report.leave_out_other_projects(context).await;
    }
    if let Some(file) = &args.out {
        let path = context.path(file);
        html::write(machine, &path, &ui::morning::document(&report, machine).await?).await?;
        context.console.out(&format!("Wrote {path}. It works offline, and holds no script.\n"));
    } else if args.html {
        context.console.out(&ui::morning::document(&report, machine).await?);
    } else if args.json {
        context.print_json(&report.to_json());
    } else {
        let outline = report.outline(machine);
        context.console.out(&match args.markdown {
            _ if outline.0.is_empty() => "There is nothing to report yet.\n".to_owned(),
            true => outline.to_markdown(),
            false => outline.to_text(context.style()),
        });
        if args.decide || (matches!(context.caller, Caller::Slash(_)) && !args.markdown) {
            Box::pin(decide(context, report)).await?;
        }
    }
    Ok(())
}

/// The runs that the person gave something to fix go on in the background.
async fn decide(context: &Context, report: Report) -> Result<()> {
    let to_resume = morning::decide(context, report.runs).await?;
    let mut detached = RunArgs::default();
    detached.detach = true;
    for exit in join_all(to_resume.into_iter().map(|folder| super::run::carry(context, &detached, folder))).await {
        exit?;
    }
    Ok(())
}

fn status_lines(context: &Context, run: &Listed) -> String {
    let state = &run.state;
    let doing = run.doing(&*context.machine);
    let mut lines = format!("{}: {}\n  {doing}\n  {}\n", state.id, state.title, state.spent.describe());
    match (run.standing, run.resume_command()) {
        (Liveness::Running, _) => {
            for (name, standing) in &state.parts {
                let _ = writeln!(lines, "    {}: {}", one_line(name), one_line(standing));
            }
        }
        (_, None) => _ = writeln!(lines, "  Result: {}/result.txt", run.folder),
        (_, Some(command)) => _ = writeln!(lines, "  To go on: {command}"),
    }
    lines
}
