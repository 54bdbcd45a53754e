//! `review`: fresh agents read a change, a plan or a spec, and fix what is confirmed.

mod text;

use clap::{Args, Subcommand};
use serde_json::json;

use super::workflow::StartOrResume;
use crate::base::failure::{Exit, Failure, Result};
use crate::engine::workflow::{Ending, Kind};
use crate::rules::config::Rigor;
use crate::rules::review::Conclusion;
use crate::system::context::Context;
use crate::work::launch::Launch;
use crate::work::review::start::{self, Input, Request};
use crate::work::review::{DEFAULT_FIXES, Reviewed};

pub type ReviewArgs = StartOrResume<What>;

#[derive(Subcommand)]
pub enum What {
    /// Review a change with fresh agents, and fix what is confirmed
    Code {
        /// Files or folders, a branch or commit to compare with, or A..B [default: all since the merge base]
        targets: Vec<String>,
        /// Agree from a script, with the code that the command prints when it has nobody to ask
        #[arg(long, value_name = "CODE")]
        accept: Option<String>,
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
        /// One reviewer, one on the strongest model, or one for each dimension [default: the config, standard]
        #[arg(long)]
        rigor: Option<Rigor>,
    },
}

#[derive(Args)]
pub struct DocumentArgs {
    /// A file, or a backlog entry that has one [default: the newest]
    target: Vec<String>,
    #[command(flatten)]
    options: Options,
}

#[derive(Args)]
pub struct Options {
    /// One reviewer, one on the strongest model, or one for each dimension [default: the agreement, the config, standard]
    #[arg(long)]
    rigor: Option<Rigor>,
    /// Report the findings, and fix none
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
    let launch = args.run.launch();
    let folder = match (args.what, &args.run.resume) {
        (Some(what), Some(_)) if what.has_target() => {
            return Err(Failure::usage("A resumed review keeps its target.").hint("Leave out the target, or --resume."));
        }
        (_, Some(id)) => launch.resume(context, Kind::Review, id).await?,
        (Some(what), None) => start::start(context, what.request(launch)).await?,
        (None, None) => {
            let message = "Say what to review: `thirdshift review code`, `plan FILE`, `spec FILE` or `pr N`.";
            return Err(Failure::usage(message));
        }
    };
    let Input { job, pull } = folder.input(&*context.machine).await?;
    let work = async |run: &crate::engine::workflow::Run| {
        let reviewed = job.carry_out(run).await?;
        let Reviewed { outcome, patch, withholds_a_needed_fix } = &reviewed;
        let posted = match &pull {
            Some(pull) => pull.post(run, outcome).await?,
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
            "patch": patch,
        });
        if let (Some(all), serde_json::Value::Object(mut more)) = (json.as_object_mut(), json!(outcome)) {
            more.shift_remove("document");
            all.extend(more);
        }
        Ok(Ending {
            exit: if outcome.passed() && !withholds_a_needed_fix { Exit::Done } else { Exit::Failed },
            summary: text::summary(&reviewed),
            text: posted + &text::result(&job, &reviewed, &run.state()),
            resumable: matches!(outcome.conclusion, Conclusion::Halted { .. }),
            json,
        })
    };
    args.run.carry(context, folder, work).await
}

impl What {
    fn has_target(&self) -> bool {
        match self {
            Self::Code { targets, .. } => !targets.is_empty(),
            Self::Plan(document) | Self::Spec(document) => !document.target.is_empty(),
            Self::Pr { .. } => false,
        }
    }

    fn request(self, launch: Launch) -> Request {
        let accept = match &self {
            Self::Code { accept, .. } => accept.clone(),
            _ => None,
        };
        let (what, options) = match self {
            Self::Code { targets, options, .. } => (start::What::Code(targets), options),
            Self::Plan(document) => (start::What::Plan(document.target.join(" ")), document.options),
            Self::Spec(document) => (start::What::Spec(document.target.join(" ")), document.options),
            Self::Pr { number, rigor } => {
                (start::What::PullRequest(number), Options { rigor, no_fix: true, max_fixes: 0, item: None })
            }
        };
        let max_fixes = if options.no_fix { 0 } else { options.max_fixes };
        Request { what, rigor: options.rigor, max_fixes, item: options.item, accept, launch }
    }
}
