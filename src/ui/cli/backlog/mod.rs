//! The backlog's commands.

mod edits;
mod graph;
mod import;
mod init;
mod lint;
mod plain;
mod ready;

use clap::{Args, Subcommand};

pub use self::plain::plain_ready;
use crate::base::failure::{Exit, Failure, Result};
use crate::project::backlog::BacklogDir;
use crate::rules::backlog::{Backlog, Diagnostic};
use crate::system::context::{Caller, Context};
use crate::system::files;

#[derive(Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Show what can be built now, what waits, and what to do next
    Ready(ReportArgs),
    /// List the drafts
    Exploring(ReportArgs),
    /// Print the backlog's graph as Mermaid or DOT
    Graph(graph::GraphArgs),
    /// Start a backlog, or add what one lacks
    Init(init::InitArgs),
    /// Add a feature, bug, quick win, pattern or draft
    Add(edits::AddArgs),
    /// Bring in the tasks of a TODO.md, spec-kit, Backlog.md, beads or ralph
    Import(import::ImportArgs),
    /// Move finished work to the history, and free what waited for it
    Ship(edits::ShipArgs),
    /// Turn a draft into a feature
    Graduate(edits::GraduateArgs),
    /// Check the backlog, and make the safe repairs
    Lint(lint::LintArgs),
}

#[derive(Args)]
pub struct ReportArgs {
    /// The project [default: found upward from the current folder]
    dir: Option<String>,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

impl Command {
    pub async fn run(self, context: &Context) -> Result<Exit> {
        match self {
            Self::Ready(args) => ready::ready(context, args).await,
            Self::Exploring(args) => ready::exploring(context, args).await,
            Self::Graph(args) => graph::graph(context, args).await,
            Self::Init(args) => init::init(context, args).await,
            Self::Add(args) => edits::add(context, args).await,
            Self::Import(args) => import::import(context, args).await,
            Self::Ship(args) => edits::ship(context, args).await,
            Self::Graduate(args) => edits::graduate(context, args).await,
            Self::Lint(args) => lint::lint(context, args).await,
        }
    }
}

async fn locate(context: &Context, dir: Option<&str>) -> Result<BacklogDir> {
    BacklogDir::require(&*context.machine, &existing_folder(context, dir).await?).await
}

pub(super) async fn existing_folder(context: &Context, dir: Option<&str>) -> Result<String> {
    let start = context.path(dir.unwrap_or("."));
    if dir.is_some() && !files::exists(&*context.machine, &start).await? {
        return Err(Failure::usage(format!("{start}: there is no such folder.")));
    }
    Ok(start)
}

async fn load(context: &Context, dir: Option<&str>) -> Result<(BacklogDir, Backlog)> {
    let folder = locate(context, dir).await?;
    let backlog = folder.load(&*context.machine).await?;
    Ok((folder, backlog))
}

/// Our own process is about to end, which frees a large backlog far sooner than dropping it piece by piece.
fn finish(context: &Context, backlog: Backlog) -> Result<Exit> {
    let exit = if backlog.errors().next().is_some() { Exit::Failed } else { Exit::Done };
    if context.caller == Caller::Process {
        std::mem::forget(backlog);
    }
    Ok(exit)
}

/// `file:line`, in a form that a terminal can open.
fn place(context: &Context, folder: &BacklogDir, found: &Diagnostic) -> String {
    format!("{}:{}", crate::base::text::one_line(&folder.path_from(&context.dir, &found.file)), found.line)
}
