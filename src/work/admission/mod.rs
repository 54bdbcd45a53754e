//! From a request to the folder of a run that may go ahead, or to the reason why none is needed.

mod earlier;
mod item;
pub mod revision;
mod start;

use self::item::Found;
pub use self::start::DryRun;
use crate::base::failure::{Failure, Reason, Result};
use crate::engine::workflow::{Folder, Kind};
use crate::project::Project;
use crate::rules::decisions::Choices;
use crate::system::context::Context;
use crate::system::places::Repository;
use crate::work::consent::{Witness, intake, items};
use crate::work::launch::Launch;
use crate::work::run::{Options, Orders, RunSummary};
use crate::work::sentence::Reader;

#[derive(Default)]
pub struct Request {
    /// As it was typed. Empty for what the session has been about.
    pub item: String,
    /// `item` came with `-m`, so it is the work itself and no name.
    pub is_message: bool,
    /// The id of a run to go on with. Empty for the latest.
    pub resume: Option<String>,
    pub choices: Choices,
    pub options: Options,
    /// New limits. Its fixes are not read.
    pub orders: Orders,
    pub launch: Launch,
    /// The fingerprint that a script agrees to.
    pub accept: Option<String>,
    pub is_dry: bool,
    pub wants_details: bool,
    /// Build what the review comments on the item's pull request ask for.
    pub addresses_review: bool,
    pub wants_intake: bool,
    /// The command line that an intake goes on with, without the item.
    pub after_intake: Vec<String>,
}

pub enum Admission {
    /// The run to carry.
    Admitted(Folder),
    /// The session's agent has been handed an intake.
    IntakeFirst,
    NothingToAddress {
        key: String,
    },
    AlreadyDelivered {
        key: String,
        branch: String,
        line: String,
    },
    DryRun(Box<DryRun>),
}

pub async fn admit(context: &Context, witness: Option<&Witness>, request: &Request) -> Result<Admission> {
    let admission = match &request.resume {
        Some(id) => Admission::Admitted(resume(context, request, id).await?),
        None => admit_new(context, witness, request).await?,
    };
    if let Admission::Admitted(folder) = &admission {
        take_limits(context, &request.orders, folder).await?;
    }
    Ok(admission)
}

async fn admit_new(context: &Context, witness: Option<&Witness>, request: &Request) -> Result<Admission> {
    let project = load(context).await?;
    match item::find(context, &project, request).await? {
        Found::Settled(item) => start::start(context, &project, request, item).await,
        Found::Open(item) => {
            if let Some(item) = &item {
                items::remember(&*context.machine, &project, item).await?;
            }
            intake::begin(context, witness, &project, item.as_ref(), request.after_intake.clone()).await?;
            Ok(Admission::IntakeFirst)
        }
    }
}

/// `id` is a run's, or as in second-shift the first word of the item.
async fn resume(context: &Context, request: &Request, id: &str) -> Result<Folder> {
    let machine = &*context.machine;
    if request.choices != Choices::default() {
        let message = "A resumed run keeps its terms. --max-usd raises its limit; for other terms, leave out --resume.";
        return Err(Failure::new(Reason::UnexpectedArgument, message));
    }
    let repository = Repository::require(machine, &context.dir).await?;
    let is_id = request.item.is_empty() && (id.is_empty() || Folder::find(machine, &repository, id).await.is_ok());
    let id = if is_id {
        id.to_owned()
    } else {
        latest_run_of(context, &repository, &format!("{id} {}", request.item)).await?
    };
    let folder = request.launch.resume(context, Kind::Run, &id).await?;
    earlier::refuse_outdated(machine, &repository, &folder).await?;
    Ok(folder)
}

async fn latest_run_of(context: &Context, repository: &Repository, name: &str) -> Result<String> {
    let unknown =
        || Failure::usage(format!("There is no run of {} here.", name.trim())).hint("`thirdshift report` lists them.");
    let project = load(context).await?;
    let item = match items::find(context, &project, name).await {
        Ok(item) => item,
        Err(_) => Reader::new(context, &project, false).new_work(name).await?,
    };
    let (folder, _) = RunSummary::latest_for(&*context.machine, repository, &item.key).await?.ok_or_else(unknown)?;
    Ok(folder.id)
}

async fn take_limits(context: &Context, asked: &Orders, folder: &Folder) -> Result<()> {
    let machine = &*context.machine;
    let before = Orders::load(machine, folder).await?;
    let orders = Orders {
        max_rounds: asked.max_rounds.or(before.max_rounds),
        max_red: asked.max_red.or(before.max_red),
        allow_red_base: asked.allow_red_base || before.allow_red_base,
        ..before.clone()
    };
    if orders != before {
        context.only_a_person("change a run's limits")?;
        orders.save(machine, folder).await?;
    }
    Ok(())
}

async fn load(context: &Context) -> Result<Project> {
    let project = Project::load(&*context.machine, &context.dir).await;
    let project = project.map_err(|failure| failure.because(Reason::ConfigUnreadable))?;
    project.require_repository().map_err(|failure| failure.because(Reason::NoRepository))?;
    Ok(project)
}
