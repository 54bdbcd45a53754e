//! `review`: fresh agents read a change, a plan or a spec, and fix what a skeptic confirms.

mod pull;
pub(super) mod target;
mod text;

use clap::{Args, Subcommand};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::workflow::RunArgs;
use crate::base::failure::{Exit, Failure, Result};
use crate::engine::workflow::{Ending, Folder, Kind};
use crate::project::Project;
use crate::rules::config::Rigor;
use crate::rules::decisions::{Item, Record};
use crate::rules::review::{Conclusion, Subject, dimensions};
use crate::system::context::Context;
use crate::work::consent::{self, Agreements};
use crate::work::review::{Brief, DEFAULT_FIXES, ReviewJob};

#[derive(Args)]
pub struct ReviewArgs {
    #[command(subcommand)]
    what: Option<What>,
    #[command(flatten)]
    run: RunArgs,
}

#[derive(Subcommand)]
enum What {
    /// Review a change with fresh agents, and fix what is confirmed
    Code {
        /// Files or folders, a branch or commit to compare with, or A..B [default: all since the merge base]
        targets: Vec<String>,
        #[command(flatten)]
        options: Options,
    },
    /// Review a plan with fresh agents, and stamp it if it passes
    Plan(DocumentArgs),
    /// Review a spec with fresh agents, and stamp it if it passes
    Spec(DocumentArgs),
    /// Review a pull request without running any of it, and post the verdict
    Pr {
        /// Its number or its address
        number: String,
        /// One reviewer, three panels, or one for each dimension [default: the config, standard]
        #[arg(long)]
        rigor: Option<Rigor>,
    },
}

#[derive(Serialize, Deserialize)]
struct Input {
    #[serde(flatten)]
    job: ReviewJob,
    pull: Option<pull::Reviewed>,
}

#[derive(Args)]
struct DocumentArgs {
    /// A file, or a backlog entry that has one [default: the newest]
    target: Vec<String>,
    #[command(flatten)]
    options: Options,
}

#[derive(Args)]
struct Options {
    /// One reviewer, three panels, or one for each dimension [default: the agreement, the config, standard]
    #[arg(long)]
    rigor: Option<Rigor>,
    /// Only report
    #[arg(long)]
    no_fix: bool,
    /// The most passes by a fixer
    #[arg(long, value_name = "N", default_value_t = DEFAULT_FIXES, conflicts_with = "no_fix")]
    max_fixes: u32,
    /// The entry or spec whose goal and exclusions apply [default: the one agreed to, if any]
    #[arg(long)]
    item: Option<String>,
}

pub async fn review(context: &Context, args: ReviewArgs) -> Result<Exit> {
    let folder = match (args.what, &args.run.resume) {
        (
            Some(
                What::Code { targets: typed, .. }
                | What::Plan(DocumentArgs { target: typed, .. })
                | What::Spec(DocumentArgs { target: typed, .. }),
            ),
            Some(_),
        ) if !typed.is_empty() => {
            return Err(Failure::usage("A resumed review keeps its target.").hint("Leave out the target, or --resume."));
        }
        (Some(what), None) => start(context, &args.run, what).await?,
        _ => args.run.resumed(context, Kind::Review).await?.ok_or_else(|| {
            Failure::usage("Say what to review: `thirdshift review code`, `plan FILE`, `spec FILE` or `pr N`.")
        })?,
    };
    let Input { job, pull } = folder.input(&*context.machine).await?;
    let work = async |run: &crate::engine::workflow::Run| {
        let (outcome, fixes) = job.carry_out(run).await?;
        let posted = match &pull {
            Some(pull) => pull.post(run, &outcome).await?,
            None => String::new(),
        };
        let spent = run.spent();
        let mut json = json!({
            "format": 1,
            "id": run.id(),
            "subject": job.brief.subject,
            "rigor": job.brief.rules.rigor,
            "passed": outcome.passed(),
            "spent": spent,
            "patch": fixes,
        });
        if let (Some(all), serde_json::Value::Object(mut more)) = (json.as_object_mut(), json!(outcome)) {
            more.shift_remove("document");
            all.extend(more);
        }
        Ok(Ending {
            exit: if outcome.passed() { Exit::Done } else { Exit::Failed },
            summary: text::summary(&outcome),
            text: posted + &text::result(&job, &outcome, &fixes, &run.state()),
            resumable: matches!(outcome.conclusion, Conclusion::Halted { .. }),
            json,
        })
    };
    args.run.carry(context, folder, work).await
}

async fn start(context: &Context, run: &RunArgs, what: What) -> Result<Folder> {
    let machine = &*context.machine;
    let project = Project::load(machine, &context.dir).await?;
    let mut pull = None;
    let (subject, options, chosen) = match what {
        What::Pr { number, rigor } => {
            super::workflow::only_a_person(context, "post a verdict")?;
            let (chosen, reviewed) = pull::choose(context, &project, number.trim()).await?;
            pull = Some(reviewed);
            (Subject::Code, Options { rigor, no_fix: true, max_fixes: 0, item: None }, chosen)
        }
        What::Code { targets, options } => (Subject::Code, options, target::change(context, &project, &targets).await?),
        What::Plan(DocumentArgs { target, options }) => {
            (Subject::Plan, options, target::document(context, &project, Subject::Plan, &target.join(" ")).await?)
        }
        What::Spec(DocumentArgs { target, options }) => {
            (Subject::Spec, options, target::document(context, &project, Subject::Spec, &target.join(" ")).await?)
        }
    };
    for name in dimensions::unknown_removals(&project.config.reviewers) {
        context.console.err(&format!("warning: reviewers.remove names `{name}`, which is no dimension.\n"));
    }
    let agreed = match &pull {
        // Its author may have written the record, and does not choose how closely it is read.
        Some(pull) => Some(Record { rigor: None, ..pull.record.clone() }).filter(|record| *record != Record::default()),
        None => agreed(context, &project, options.item.as_deref(), chosen.item).await?,
    };
    let rigor = options.rigor.or(agreed.as_ref().and_then(|record| record.rigor));
    let rigor = rigor.or(project.config.rigor).unwrap_or(Rigor::Standard);
    let mut brief = Brief::load(machine, &project, subject, chosen.target, rigor).await?;
    brief.rules.max_fixes = if options.no_fix { 0 } else { options.max_fixes };
    let mut title = format!("{}, at {} rigor", chosen.title, rigor.name());
    if let Some(record) = agreed {
        brief.hold_to(&record);
        title += &format!(", held to \"{}\"", record.title);
    }
    brief.rules.rows = pull.as_ref().map(pull::Reviewed::rows).unwrap_or_default();
    let job = ReviewJob { brief, top: project.require_repository()?.root.clone(), source: chosen.source };
    run.create(context, &project, (Kind::Review, &title), project.config.review_budget(), &Input { job, pull }).await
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
