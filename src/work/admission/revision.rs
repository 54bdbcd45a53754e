//! Starting `revise docs` and `revise lore`.

use crate::base::failure::{Failure, Result};
use crate::base::text::{clip, count};
use crate::engine::workflow::{Folder, Kind, Listing};
use crate::project::{Project, instructions};
use crate::rules::knowledge::{Audience, Knowledge};
use crate::system::context::{Caller, Context};
use crate::work::consent::Witness;
use crate::work::launch::{self, Launch};
use crate::work::review::{Source, Target, target};
use crate::work::run::lore;
use crate::work::run::revision::{Revision, Subject};

pub enum What {
    /// `since` is a branch or commit to compare with.
    Docs { since: Option<String> },
    /// From these events if there are any, else from the run `id`, the conversation or the latest run.
    Lore { id: Option<String>, events: Vec<String> },
}

/// `None` if there is nothing to start now.
pub async fn start(context: &Context, witness: Option<&Witness>, what: What, launch: Launch) -> Result<Option<Folder>> {
    let machine = &*context.machine;
    let project = Project::load(machine, &context.dir).await?;
    // `lore` sees to it that a person has asked for what the agent's tool hands over.
    let is_lore_tool = matches!((&what, &context.caller), (What::Lore { .. }, Caller::Tool(_)));
    if !is_lore_tool {
        launch::refuse_in_agent(context)?;
        launch::require_leave_to_spend(context).await?;
    }
    let chosen = match what {
        What::Docs { since } => Some(docs(context, &project, since).await?),
        What::Lore { id, events } => lore(context, witness, &project, id, events).await?,
    };
    let Some((title, subject)) = chosen else { return Ok(None) };
    let rules = instructions::load(machine, &project.root).await?;
    let revision = Revision { root: project.root.clone(), rules, subject };
    launch.create(context, &project, Kind::Revise, &title, &revision).await.map(Some)
}

async fn docs(context: &Context, project: &Project, since: Option<String>) -> Result<(String, Subject)> {
    let chosen = target::change(context, project, since.as_slice(), "revise docs").await?;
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
    witness: Option<&Witness>,
    project: &Project,
    id: Option<String>,
    given: Vec<String>,
) -> Result<Option<(String, Subject)>> {
    let machine = &*context.machine;
    let repository = project.require_repository()?;
    let in_session = witness.zip(context.session());
    if let (Caller::Tool(_), Some((witness, session))) = (&context.caller, in_session)
        && !witness.take_request_for_lore(&session.id)
    {
        return Err(Failure::usage("This spends money, so the person starts it: /thirdshift:revise-lore."));
    }
    let folder = match (id, in_session) {
        _ if !given.is_empty() => {
            let events: Vec<String> = given.iter().take(lore::MOST_EVENTS).map(|event| clip(event, 1500)).collect();
            return Ok(Some((format!("lore from {}", count(events.len(), "event")), Subject::Lore { events })));
        }
        (Some(id), _) => Folder::find(machine, repository, &id).await?,
        (None, Some(_)) if matches!(context.caller, Caller::Tool(_)) => {
            context.console.err("There is nothing to learn.\n");
            return Ok(None);
        }
        (None, Some((witness, session))) => {
            witness.asked_for_lore(&session.id);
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
