//! From a request for a review to its folder, with all that the review is told frozen in it.

use serde::{Deserialize, Serialize};

use super::{Brief, FixChecks, ReviewJob, Source, pull, target};
use crate::base::failure::Result;
use crate::base::json;
use crate::engine::workflow::{Folder, Kind};
use crate::project::Project;
use crate::rules::config::Rigor;
use crate::rules::decisions::{Item, Record};
use crate::rules::review::{Subject, dimensions};
use crate::system::context::Context;
use crate::system::git::Git;
use crate::work::consent::{self, Agreements};
use crate::work::launch::Launch;

pub struct Request {
    pub what: What,
    pub rigor: Option<Rigor>,
    /// The most passes by a fixer. With 0 the review only reports.
    pub max_fixes: u32,
    /// The entry or spec whose goal and exclusions apply.
    pub item: Option<String>,
    /// A script's yes to the project's checks.
    pub accept: Option<String>,
    pub launch: Launch,
}

/// What to review, as it was typed.
pub enum What {
    Code(Vec<String>),
    Plan(String),
    Spec(String),
    PullRequest(String),
}

/// What a review's folder holds.
#[derive(Serialize, Deserialize)]
pub struct Input {
    #[serde(flatten, deserialize_with = "json::flattened")]
    pub job: ReviewJob,
    pub pull: Option<pull::Reviewed>,
}

pub async fn start(context: &Context, request: Request) -> Result<Folder> {
    let machine = &*context.machine;
    let project = Project::load(machine, &context.dir).await?;
    let mut pull = None;
    let (subject, chosen) = match &request.what {
        What::PullRequest(number) => {
            context.only_a_person("post a verdict")?;
            let (chosen, reviewed) = pull::choose(context, &project, number.trim()).await?;
            pull = Some(reviewed);
            (Subject::Code, chosen)
        }
        What::Code(targets) => (Subject::Code, target::change(context, &project, targets, "review code").await?),
        What::Plan(typed) => (Subject::Plan, target::document(context, &project, Subject::Plan, typed).await?),
        What::Spec(typed) => (Subject::Spec, target::document(context, &project, Subject::Spec, typed).await?),
    };
    for name in dimensions::unknown_removals(&project.config.reviewers) {
        context.console.err(&format!("warning: reviewers.remove names `{name}`, which is no dimension.\n"));
    }
    let agreed = match &pull {
        // Its author may have written the record, and does not choose how closely it is read.
        Some(pull) => Some(Record { rigor: None, ..pull.record.clone() }).filter(|record| *record != Record::default()),
        None => agreed(context, &project, request.item.as_deref(), chosen.item).await?,
    };
    let rigor = request.rigor.or(agreed.as_ref().and_then(|record| record.rigor));
    let rigor = rigor.or(project.config.rigor).unwrap_or(Rigor::Standard);
    let mut brief = Brief::load(machine, &project, subject, chosen.target, rigor).await?;
    brief.rules.max_fixes = if pull.is_some() { 0 } else { request.max_fixes };
    // Anyone can open a pull request, so none of it is run.
    brief.may_run = pull.is_none();
    let mut title = format!("{}, at {} rigor", chosen.title, rigor.name());
    if let Some(record) = agreed {
        brief.hold_to(&record);
        title += &format!(", held to \"{}\"", record.title);
    }
    brief.rules.rows = pull.as_ref().map(pull::Reviewed::rows).unwrap_or_default();
    let top = project.require_repository()?.root.clone();
    let may_edit_code = brief.rules.max_fixes > 0 && is_checked_out(Git::new(machine, &top), &chosen.source).await?;
    let accept = request.accept.as_deref();
    let checks = if may_edit_code { FixChecks::settle(context, &project, accept).await? } else { FixChecks::None };
    let job = ReviewJob { brief, top, source: chosen.source, checks };
    request.launch.create(context, &project, Kind::Review, &title, &Input { job, pull }).await
}

/// Whether it is the code in the user's files. Fixes to another commit are never applied there.
async fn is_checked_out(git: Git<'_>, source: &Source) -> Result<bool> {
    Ok(match source {
        Source::WorkingTree => true,
        Source::Commit { commit } => git.head_commit().await?.is_some_and(|head| *head == **commit),
        Source::File { .. } => false,
    })
}

/// The record to hold the review to, with the rigor that was agreed. An agreement to other words does not count.
async fn agreed(
    context: &Context,
    project: &Project,
    named: Option<&str>,
    own: Option<Item>,
) -> Result<Option<Record>> {
    let machine = &*context.machine;
    let item = match (named, own) {
        (Some(typed), _) => Some(consent::items::find(context, project, typed).await?),
        (None, Some(item)) => Some(item),
        // The session's item may have been shipped or renamed since.
        (None, None) => consent::items::latest(context, project).await.ok().flatten(),
    };
    let Some(item) = item else { return Ok(None) };
    let agreement = Agreements::of(machine, project)?.standing(&item.key).await?;
    match agreement.map(|agreement| agreement.terms).filter(|terms| !terms.record.is_outdated_for(&item)) {
        Some(terms) => Ok(Some(Record { rigor: Some(terms.rigor), ..terms.record })),
        None if named.is_some() => Ok(Some(consent::records::load(machine, project, &item).await?.record)),
        None => Ok(None),
    }
}
