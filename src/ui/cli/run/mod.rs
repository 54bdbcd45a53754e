//! `run`: its flags, and how it ends when no run is needed.

pub mod revise;

use clap::Args;
use serde_json::json;

use super::prose;
use super::workflow::RunArgs;
use crate::base::failure::{Exit, Reason, Result};
use crate::engine::workflow::{Folder, Run};
use crate::rules::decisions::{Choices, Stage, digest};
use crate::system::context::Context;
use crate::work::admission::{self, Admission, DryRun, Request};
use crate::work::consent::Witness;
use crate::work::morning::acts;
use crate::work::run::{self, Options, Orders, RunJob, RunSummary};
use crate::work::setup::correction;

#[derive(Args)]
pub struct RunItemArgs {
    /// What to do in a sentence, or a backlog entry, spec file or ticket [default: what this session has been about]
    item: Vec<String>,
    /// What to do, in your own words
    #[arg(long, short, value_name = "TEXT", allow_hyphen_values = true)]
    message: Option<String>,
    #[command(flatten)]
    choices: Choices,
    /// Agree from a script, with the code that the command prints when it has nobody to ask
    #[arg(long, value_name = "CODE")]
    accept: Option<String>,
    /// Show every term in the digest, not only the main ones
    #[arg(long)]
    details: bool,
    /// Show the detailed digest and the stages, and change nothing
    #[arg(long, conflicts_with = "resume")]
    dry_run: bool,
    /// Take the review comments on the item's pull request through another round
    #[arg(long, conflicts_with = "resume")]
    address: bool,
    /// In a session, let its agent ask what is open first, even if the item has a record
    #[arg(long)]
    intake: bool,
    /// The most rounds of code review [default: 3]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    max_rounds: Option<u32>,
    /// Stop when the checks have failed this many times [default: 3]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    max_red: Option<u32>,
    /// Start although the checks fail on the base, for work that is to mend them
    #[arg(long)]
    allow_red_base: bool,
    /// The builders' model or tier
    #[arg(long, value_name = "MODEL", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    build_model: Option<String>,
    /// Why that model, for the report
    #[arg(long, value_name = "TEXT")]
    model_basis: Option<String>,
    /// The reviewers' model or tier
    #[arg(long, value_name = "MODEL", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    review_model: Option<String>,
    /// Why that model, for the report
    #[arg(long, value_name = "TEXT")]
    review_model_basis: Option<String>,
    #[command(flatten)]
    run: RunArgs,
}

impl RunItemArgs {
    fn request(&self, words: &[String]) -> Request {
        // After a slash command, `-m` takes only the first word of an unquoted sentence.
        let typed: Vec<&str> = self.message.iter().chain(&self.item).map(String::as_str).collect();
        Request {
            item: typed.join(" ").trim().into(),
            is_message: self.message.is_some(),
            resume: self.run.resume.clone(),
            choices: self.choices.clone(),
            options: Options {
                build_model: self.build_model.clone(),
                review_model: self.review_model.clone(),
                model_basis: self.model_basis.iter().chain(&self.review_model_basis).cloned().collect(),
                ..Options::default()
            },
            orders: Orders {
                max_rounds: self.max_rounds,
                max_red: self.max_red,
                allow_red_base: self.allow_red_base,
                ..Orders::default()
            },
            launch: self.run.launch(),
            accept: self.accept.clone(),
            is_dry: self.dry_run,
            wants_details: self.details,
            addresses_review: self.address,
            wants_intake: self.intake,
            after_intake: prose::flags_without(words, &["message", "intake"]),
        }
    }
}

/// `words` are the command's own, with which it is called again after an intake.
pub async fn run(context: &Context, witness: Option<&Witness>, args: RunItemArgs, words: &[String]) -> Result<Exit> {
    admit_and_carry(context, witness, &args, words).await.or_else(|failure| {
        let message = failure.to_string();
        context.console.err(&format!("error: {message}\n"));
        conclude(context, &args, failure.reason.slug(), "", json!({ "error": message }));
        if failure.reason == Reason::NoChecks && !args.dry_run {
            correction::offer(context, witness, &message, words);
        }
        Ok(failure.exit())
    })
}

async fn admit_and_carry(
    context: &Context,
    witness: Option<&Witness>,
    args: &RunItemArgs,
    words: &[String],
) -> Result<Exit> {
    match admission::admit(context, witness, &args.request(words)).await? {
        Admission::Admitted(folder) => {
            let exit = carry(context, &args.run, folder.clone()).await?;
            if exit == Exit::Usage && args.run.resume.is_none() && has_failed_its_trial(context, &folder).await? {
                correction::offer_after(context, witness, &folder, words).await?;
            }
            return Ok(exit);
        }
        Admission::IntakeFirst => {
            let line =
                "First the agent asks what is still open. Then you see one digest, and can leave after your yes.\n";
            context.console.out(line);
        }
        Admission::NothingToAddress { key } => {
            let line = "Nobody with write access has left a review comment that is still open, and no job of CI is to be mended.\n";
            conclude(context, args, "nothing-to-address", line, json!({ "key": key }));
        }
        Admission::AlreadyDelivered { key, branch, line } => {
            conclude(context, args, "already-delivered", &line, json!({ "key": key, "branch": branch }));
        }
        Admission::DryRun(dry_run) => show_dry_run(context, args, &dry_run),
    }
    Ok(Exit::Done)
}

async fn has_failed_its_trial(context: &Context, folder: &Folder) -> Result<bool> {
    let outcome = RunSummary::load(&*context.machine, folder).await?.and_then(|summary| summary.outcome);
    Ok(matches!(outcome.and_then(|outcome| outcome.reason()), Some(Reason::SetUpFailed | Reason::BaseRed)))
}

/// second-shift's slug for a command line of `run` that cannot be read.
pub fn usage_slug(error: &clap::Error) -> &'static str {
    let flag = error.get(clap::error::ContextKind::InvalidArg).map(ToString::to_string).unwrap_or_default();
    match flag.split(' ').next().unwrap_or_default() {
        "--max-continuations" => "usage-max-continuations",
        _ if error.kind() == clap::error::ErrorKind::UnknownArgument => "usage-unknown-option",
        "--max-rounds" => "usage-max-rounds",
        "--build-model" => "usage-model",
        "--review-model" => "usage-empty-review-model",
        "--review-model-basis" => "usage-review-model-basis",
        _ => "usage-unexpected-argument",
    }
}

pub(super) async fn carry(context: &Context, args: &RunArgs, folder: Folder) -> Result<Exit> {
    let job: RunJob = folder.input(&*context.machine).await?;
    let work = async |run: &Run| {
        let mut summary = run::carry(run, &job).await?;
        Box::pin(acts::restack_after_rework(run, &job, &mut summary)).await?;
        Ok(summary.ending())
    };
    args.carry(context, folder, work).await
}

fn show_dry_run(context: &Context, args: &RunItemArgs, dry_run: &DryRun) {
    let DryRun { proposal, job, about, is_agreed } = dry_run;
    let (first, why) = job.first_stage();
    let stages = job.stages().into_iter().filter(|stage| *stage >= first);
    let stages: Vec<&str> = stages.map(Stage::name).collect();
    let text = format!(
        "{}It would start at {}: {why}. Stages: {}.\n{}\n",
        digest::detailed(&[proposal], about),
        first.name(),
        stages.join(", "),
        if *is_agreed { "It is agreed." } else { "It is not agreed yet." },
    );
    let fields = json!({
        "key": job.terms.item.key,
        "agreed": is_agreed,
        "fingerprint": job.terms.fingerprint(),
        "stages": stages,
        "terms": job.terms,
    });
    conclude(context, args, "dry-run", &text, fields);
}

/// Prints an ending that no run was needed for.
fn conclude(context: &Context, args: &RunItemArgs, slug: &str, text: &str, mut fields: serde_json::Value) {
    if args.run.json {
        fields["format"] = 1.into();
        fields["terminal"] = slug.into();
        context.print_json(&fields);
    } else {
        context.console.out(&format!("{text}terminal: {slug}\n"));
    }
}
