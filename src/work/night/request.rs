//! What a person asks of a night, and going on with one that has begun.

use jiff::Timestamp;

use super::{NightSummary, Pick};
use crate::base::failure::{Failure, Result};
use crate::engine::workflow::{Folder, Kind, Listing, Liveness};
use crate::project::Project;
use crate::project::user_config::UserConfig;
use crate::rules::config::Budget;
use crate::rules::decisions::Choices;
use crate::rules::night::Limits;
use crate::system::context::Context;
use crate::system::places::Repository;
use crate::work::branches::{self, rejections};
use crate::work::launch::Launch;

pub const MOST_JOBS: u8 = 16;
pub const MOST_RESERVE: u8 = 90;
const DEFAULT_RESERVE: u8 = 20;

pub struct Request {
    pub pick: Pick,
    pub end: Option<Timestamp>,
    pub jobs: Option<u8>,
    /// The percentage of the subscription's window to leave.
    pub reserve: Option<u8>,
    pub choices: Choices,
    pub launch: Launch,
    /// The fingerprint that a script agrees to.
    pub accept: Option<String>,
    pub wants_details: bool,
    pub allow_red_base: bool,
    pub skips_questions: bool,
    /// An intake has made this request, so the session's agent is at hand for the next.
    pub follows_intake: bool,
    /// The command line that makes this request anew.
    pub again: Vec<String>,
    /// The command line that an intake goes on with, without its item.
    pub after_intake: Vec<String>,
}

impl Request {
    /// From the request, else the user's config, else the defaults.
    pub(super) async fn limits(&self, context: &Context, budget: Budget, end: Timestamp) -> Result<Limits> {
        let own = UserConfig::load(&*context.machine).await?.night;
        let jobs = self.jobs.or(own.jobs).unwrap_or(1);
        let reserve = self.reserve.or(own.reserve).unwrap_or(DEFAULT_RESERVE);
        if !(1..=MOST_JOBS).contains(&jobs) || reserve > MOST_RESERVE {
            let path = UserConfig::path(&*context.machine);
            let ranges = format!("night.jobs runs from 1 to {MOST_JOBS}, and night.reserve from 0 to {MOST_RESERVE}");
            return Err(Failure::usage(format!("{path}: {ranges}.")));
        }
        Ok(Limits {
            jobs: jobs.into(),
            end: end.as_second(),
            budget: budget.into(),
            reserve: f64::from(reserve) / 100.0,
        })
    }
}

/// The argument of `night` for an end as a person says it, such as `7:30`, `until 7` or `for 8h`.
pub fn end_flag(words: &str) -> String {
    format!("--ends={words}")
}

/// The night whose id is `id`, with a new end, jobs or reserve taken in.
pub async fn resume(context: &Context, request: &Request, id: &str) -> Result<Folder> {
    let machine = &*context.machine;
    let end = request.end;
    let has_changes = end.is_some() || request.jobs.is_some() || request.reserve.is_some();
    if has_changes {
        context.only_a_person("change a night's limits")?;
    }
    if request.choices != Choices::default() {
        return Err(Failure::usage("A resumed night keeps its terms. For other terms, leave out --resume."));
    }
    let repository = Repository::require(machine, &context.dir).await?;
    // Taking a night up prints its header and may change its limits, so another night is looked for first.
    let named = if id.is_empty() { String::new() } else { Folder::find(machine, &repository, id).await?.id };
    refuse_second(context, &repository, &named).await?;
    let folder = request.launch.resume(context, Kind::Night, id).await?;
    // A question may have been open for a long time.
    refuse_second(context, &repository, &folder.id).await?;
    let mut fates = branches::fates(machine, &repository).await?;
    rejections::look_for(context, &Project { repository: Some(repository), ..Project::default() }, &mut fates, true)
        .await?;
    let mut summary = NightSummary::load(machine, &folder).await?;
    if has_changes {
        summary.end = end.unwrap_or(summary.end);
        summary.jobs = request.jobs.map_or(summary.jobs, Into::into);
        summary.reserve = request.reserve.map_or(summary.reserve, |percent| f64::from(percent) / 100.0);
        summary.save(machine, &folder).await?;
    } else if summary.end <= machine.now() {
        context.console.err("Its end time has passed, so it only sums up. --until or --for gives it more time.\n");
    }
    Ok(folder)
}

/// Two nights would each spend a whole budget, and build on each other's branches unawares.
pub async fn refuse_second(context: &Context, repository: &Repository, own: &str) -> Result<()> {
    let machine = &*context.machine;
    for (folder, state) in
        Listing::of(machine, repository).await?.of_kinds(&[Kind::Night]).since(machine.now()).read(machine).await
    {
        let id = &folder.id;
        if id != own && folder.standing(machine, &state).await? == Liveness::Running {
            return Err(Failure::usage(format!("{id} is going on.")).hint(format!("`thirdshift stop {id}` ends it.")));
        }
    }
    Ok(())
}
