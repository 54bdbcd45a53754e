//! `revise docs` and `revise lore`: one closing stage on its own.

use clap::{Args, Subcommand};
use serde_json::json;

use crate::base::failure::{Exit, Failure, Result};
use crate::base::text::{clip, count};
use crate::engine::workflow::{Folder, Kind, Listing, Run};
use crate::project::{Project, instructions};
use crate::rules::knowledge::{Audience, Knowledge};
use crate::system::context::{Caller, Context};
use crate::ui::cli::workflow::RunArgs;
use crate::work::review::{Source, Target};
use crate::work::run::lore;
use crate::work::run::revision::{Revision, Subject};

#[derive(Args)]
pub struct ReviseArgs {
    #[command(subcommand)]
    what: Option<What>,
    #[command(flatten)]
    run: RunArgs,
}

#[derive(Subcommand)]
enum What {
    /// Update the documents that a change has outdated
    Docs {
        /// A branch or commit to compare with [default: the merge base]
        since: Option<String>,
    },
    /// Propose edits to the instruction files, from what went wrong
    Lore {
        /// The run to learn from [default: this conversation, else the latest run]
        id: Option<String>,
        /// A correction that the person made, or a mistake and its cause
        #[arg(long, value_name = "TEXT", conflicts_with = "id")]
        event: Vec<String>,
    },
}

pub async fn revise(context: &Context, args: ReviseArgs) -> Result<Exit> {
    let machine = &*context.machine;
    let folder = match (args.run.resumed(context, Kind::Revise).await?, args.what) {
        (Some(folder), _) => folder,
        (None, None) => return Err(Failure::usage("Say what to revise: `revise docs` or `revise lore`.")),
        (None, Some(what)) => {
            let project = Project::load(machine, &context.dir).await?;
            let chosen = match what {
                What::Docs { since } => Some(docs(context, &project, since).await?),
                What::Lore { id, event } => lore(context, &project, id, event).await?,
            };
            let Some((title, subject)) = chosen else {
                if args.run.json {
                    context.print_json(&json!({ "format": 1, "followUps": [] }));
                }
                return Ok(Exit::Done);
            };
            let revision = Revision {
                root: project.root.clone(),
                rules: instructions::load(machine, &project.root).await?,
                subject,
            };
            args.run
                .create(context, &project, (Kind::Revise, &title), project.config.review_budget(), &revision)
                .await?
        }
    };
    let revision: Revision = folder.input(machine).await?;
    args.run.carry(context, folder, async |run: &Run| revision.carry_out(run).await).await
}

async fn docs(context: &Context, project: &Project, since: Option<String>) -> Result<(String, Subject)> {
    let chosen = crate::ui::cli::review::target::change(context, project, since.as_slice()).await;
    let chosen = chosen
        .map_err(|failure| Failure::new(failure.reason, failure.to_string().replace("review code", "revise docs")))?;
    let (Target::Change { base, paths }, Source::WorkingTree) = (chosen.target, chosen.source) else {
        return Err(
            Failure::usage("The docs of your working tree are revised.").hint("Name one revision, not a range.")
        );
    };
    if !paths.is_empty() {
        return Err(Failure::usage("Name a branch or commit to compare with, not a file."));
    }
    let routing = Knowledge::load(&*context.machine, &project.root).await?.texts_for(&Audience::Docs).collect();
    Ok((format!("docs for the {}", chosen.title), Subject::Docs { base, routing }))
}

/// `None` if there is nothing to start now.
async fn lore(
    context: &Context,
    project: &Project,
    id: Option<String>,
    given: Vec<String>,
) -> Result<Option<(String, Subject)>> {
    let (machine, repository) = (&*context.machine, project.require_repository()?);
    let plugin = context.console.plugin().zip(context.session());
    if let (Caller::Tool(_), Some((plugin, session))) = (&context.caller, plugin)
        && plugin.wants_lore.take().as_ref() != Some(&session.id)
    {
        return Err(Failure::usage("This spends money, so the person starts it: /thirdshift:revise-lore."));
    }
    let folder = match (id, plugin) {
        _ if !given.is_empty() => {
            let events: Vec<String> = given.iter().take(lore::MOST_EVENTS).map(|event| clip(event, 1500)).collect();
            return Ok(Some((format!("lore from {}", count(events.len(), "event")), Subject::Lore { events })));
        }
        (Some(id), _) => Folder::find(machine, repository, &id).await?,
        (None, Some(_)) if matches!(context.caller, Caller::Tool(_)) => {
            context.console.err("There is nothing to learn.\n");
            return Ok(None);
        }
        (None, Some((plugin, session))) => {
            plugin.wants_lore.set(Some(session.id.clone()));
            context.console.brief_agent(include_str!("lore-brief.md"));
            context.console.err("The agent lists what went wrong here. Fresh agents then draft and vet the lessons.\n");
            return Ok(None);
        }
        (None, None) => {
            let runs = Listing::of(machine, repository).await?.of_kinds(&[Kind::Run]).read(machine).await;
            runs.into_iter()
                .next()
                .ok_or_else(|| Failure::usage("There is no run here to learn from. Describe a mistake with --event."))?
                .0
        }
    };
    let events = lore::events(machine, &folder).await?;
    if events.is_empty() {
        context.console.err(&format!("Nothing went wrong in {}, so there is nothing to learn.\n", folder.id));
        return Ok(None);
    }
    Ok(Some((format!("lore from {}", folder.id), Subject::Lore { events })))
}
