//! `revise docs` and `revise lore`: one closing stage on its own.

use clap::Subcommand;
use serde_json::json;

use crate::base::failure::{Exit, Failure, Result};
use crate::engine::workflow::{Kind, Run};
use crate::system::context::Context;
use crate::ui::cli::workflow::StartOrResume;
use crate::work::admission::revision;
use crate::work::consent::Witness;
use crate::work::run::revision::Revision;

pub type ReviseArgs = StartOrResume<What>;

#[derive(Subcommand)]
pub enum What {
    /// Update the documents that a change has outdated
    Docs {
        /// A branch or commit to compare with [default: the merge base]
        since: Option<String>,
    },
    /// Propose edits to the instruction files, from what went wrong
    Lore {
        /// The run to learn from [default: this conversation, else the latest run]
        id: Option<String>,
        /// A correction, or a mistake and its cause, to learn from
        #[arg(long, value_name = "TEXT", conflicts_with = "id")]
        event: Vec<String>,
    },
}

pub async fn revise(context: &Context, witness: Option<&Witness>, args: ReviseArgs) -> Result<Exit> {
    let launch = args.run.launch();
    let folder = match (&args.run.resume, args.what) {
        (Some(id), _) => Some(launch.resume(context, Kind::Revise, id).await?),
        (None, Some(what)) => revision::start(context, witness, what.into(), launch).await?,
        (None, None) => return Err(Failure::usage("Say what to revise: `revise docs` or `revise lore`.")),
    };
    let Some(folder) = folder else {
        if args.run.json {
            context.print_json(&json!({ "format": 1, "followUps": [] }));
        }
        return Ok(Exit::Done);
    };
    let revision: Revision = folder.input(&*context.machine).await?;
    args.run.carry(context, folder, async |run: &Run| revision.carry_out(run).await).await
}

impl From<What> for revision::What {
    fn from(what: What) -> Self {
        match what {
            What::Docs { since } => Self::Docs { since },
            What::Lore { id, event } => Self::Lore { id, events: event },
        }
    }
}
