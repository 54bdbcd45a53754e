//! `run`: from a name to an agreement, and from there to the pipeline.

use clap::Args;
use serde_json::json;

use crate::base::failure::{Exit, Failure, Reason, Result};
use crate::base::text::one_line;
use crate::engine::workflow::{Folder, Kind, Run};
use crate::project::Project;
use crate::rules::decisions::{Choices, Delivery, Item, Stage, digest};
use crate::system::context::Context;
use crate::system::machine::Machine;
use crate::system::places::Repository;
use crate::trackers::github::pulls::Remark;
use crate::ui::cli::workflow::{self, RunArgs};
use crate::work::branches::{self, BranchFate, DeliveredBranch, rejections};
use crate::work::consent::{self, AgreementStanding, Agreements, Proposal, intake, items, records};
use crate::work::run::delivery::{address, unpushed};
use crate::work::run::{self, Options, Orders, RunJob, RunSummary};

#[derive(Args)]
pub struct RunItemArgs {
    /// A backlog entry, a spec file, a draft or a ticket [default: what this session has been about]
    item: Vec<String>,
    #[command(flatten)]
    choices: Choices,
    /// Agree from a script, to the digest with this fingerprint
    #[arg(long, value_name = "FINGERPRINT")]
    accept: Option<String>,
    /// Show the digest and the stages, and change nothing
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
    /// Stop at this many red runs of the checks [default: 3]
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

/// `words` are the command's own, with which it is called again after an intake.
pub async fn run(context: &Context, args: RunItemArgs, words: &[String]) -> Result<Exit> {
    let failure = match find_or_start(context, &args, words).await {
        Ok(Some(folder)) => match carry(context, &args.run, folder).await {
            Ok(exit) => return Ok(exit),
            Err(failure) => failure,
        },
        Ok(None) => return Ok(Exit::Done),
        Err(failure) => failure,
    };
    let (slug, message) = (failure.reason.slug(), failure.to_string());
    context.console.err(&format!("error: {message}\n"));
    conclude(context, &args, slug, "", json!({ "error": message }));
    Ok(failure.exit())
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
    args.carry(context, folder, async |run: &Run| Ok(run::carry(run, &job).await?.ending())).await
}

/// The run to carry. `None` if there is nothing to do now.
async fn find_or_start(context: &Context, args: &RunItemArgs, words: &[String]) -> Result<Option<Folder>> {
    let (machine, typed) = (&*context.machine, args.item.join(" "));
    let folder = match &args.run.resume {
        Some(id) => resumed(context, args, id, typed.trim()).await?,
        None => {
            let project = load(context).await?;
            let Some(item) = settled_item(context, &project, args, typed.trim(), words).await? else { return Ok(None) };
            let Some(folder) = start(context, &project, args, item).await? else { return Ok(None) };
            folder
        }
    };
    let before = Orders::load(machine, &folder).await?;
    let orders = Orders {
        max_rounds: args.max_rounds.or(before.max_rounds),
        max_red: args.max_red.or(before.max_red),
        allow_red_base: args.allow_red_base || before.allow_red_base,
        ..before.clone()
    };
    if orders != before {
        workflow::only_a_person(context, "change a run's limits")?;
        orders.save(machine, &folder).await?;
    }
    Ok(Some(folder))
}

async fn load(context: &Context) -> Result<Project> {
    let project = Project::load(&*context.machine, &context.dir).await;
    let project = project.map_err(|failure| failure.because(Reason::ConfigUnreadable))?;
    project.require_repository().map_err(|failure| failure.because(Reason::NoRepository))?;
    Ok(project)
}

/// `--resume` takes a run's id, or as in second-shift goes with the item.
async fn resumed(context: &Context, args: &RunItemArgs, id: &str, typed: &str) -> Result<Folder> {
    let (machine, mut flags) = (&*context.machine, args.run.clone());
    if args.choices != Choices::default() {
        let message = "A resumed run keeps its terms. --max-usd raises its limit; for other terms, leave out --resume.";
        return Err(Failure::new(Reason::UnexpectedArgument, message));
    }
    let repository = Repository::require(machine, &context.dir).await?;
    if !typed.is_empty() || (!id.is_empty() && Folder::find(machine, &repository, id).await.is_err()) {
        let name = format!("{id} {typed}");
        let unknown =
            || Failure::usage(format!("There is no run of {} here. `thirdshift report` lists them.", name.trim()));
        let item = items::find(context, &load(context).await?, &name).await.map_err(|_| unknown())?;
        flags.resume = Some(RunSummary::latest_for(machine, &repository, &item.key).await?.ok_or_else(unknown)?.0.id);
    }
    let folder = flags.resumed(context, Kind::Run).await?.expect("--resume was given");
    refuse_outdated(machine, &repository, &folder).await.map(|()| folder)
}

/// The item, unless the session's agent has first to ask what is open. That intake ends by calling `run` again.
async fn settled_item(
    context: &Context,
    project: &Project,
    args: &RunItemArgs,
    typed: &str,
    words: &[String],
) -> Result<Option<Item>> {
    let machine = &*context.machine;
    let item = match typed {
        "" => match items::latest(context, project).await.ok().flatten() {
            // Once it has run, the session has moved on to something else.
            Some(item)
                if RunSummary::latest_for(machine, project.require_repository()?, &item.key).await?.is_some() =>
            {
                None
            }
            item => item,
        },
        _ => Some(items::find(context, project, typed).await.map_err(|failure| failure.because(Reason::UnknownItem))?),
    };
    let can_ask = matches!(context.caller, crate::system::context::Caller::Slash(_)) && !args.dry_run && !args.address;
    let is_open = match &item {
        None if can_ask => true,
        None => {
            let message = "Name a backlog entry or a spec file. `thirdshift ready` lists the entries.";
            return Err(Failure::new(Reason::MissingItem, message));
        }
        Some(item) => {
            let loaded =
                records::load(machine, project, item).await.map_err(|failure| failure.because(Reason::NoRecord))?;
            let is_known = Agreements::of(machine, project)?.standing(&item.key).await?.is_some()
                || RunSummary::latest_for(machine, project.require_repository()?, &item.key).await?.is_some();
            let lacks_record = loaded.path.is_none() && !item.is_quick_win() && !is_known;
            can_ask && (args.intake || lacks_record || loaded.record.is_outdated_for(item))
        }
    };
    if !is_open {
        return Ok(item);
    }
    let mut then: Vec<String> = words.iter().filter(|word| *word != "--intake" && *word != "--").cloned().collect();
    for word in &args.item {
        then.iter().rposition(|known| known == word).into_iter().for_each(|at| drop(then.remove(at)));
    }
    intake::begin(context, project, item.as_ref(), then).await?;
    context
        .console
        .out("First the agent asks what is still open. Then you see one digest, and can leave after your yes.\n");
    Ok(None)
}

async fn start(context: &Context, project: &Project, args: &RunItemArgs, item: Item) -> Result<Option<Folder>> {
    let (machine, repository, key) = (&*context.machine, project.require_repository()?, item.key.clone());
    let labelled = consent::tickets::listing(&item).and_then(|listing| {
        ["opus", "sonnet"].into_iter().find(|model| crate::trackers::github::queue::has(&listing.labels, model))
    });
    let choices =
        Choices { deliver: args.choices.deliver.or(args.address.then_some(Delivery::Pr)), ..args.choices.clone() };
    let mut proposal = consent::propose(context, project, vec![item], &choices).await?.remove(0);
    let remarks =
        if args.address { address::open_remarks(context, project, &proposal.terms).await? } else { Vec::new() };
    if args.address && remarks.is_empty() {
        let line = "Nobody with write access has left a review comment that is still open.\n";
        conclude(context, args, "nothing-to-address", line, json!({ "key": key }));
        return Ok(None);
    }
    let fixes: Vec<String> = remarks.iter().map(Remark::order).collect();
    proposal.warnings.extend(fixes.iter().map(|fix| format!("To address: {}", crate::base::text::clip(fix, 300))));
    proposal.terms.budget = args.run.budget(proposal.terms.budget);
    let options = Options {
        build_model: args.build_model.clone().or(labelled.map(Into::into)),
        addresses: remarks.into_iter().map(|remark| remark.id).collect(),
        review_model: args.review_model.clone(),
        model_basis: args.model_basis.iter().chain(&args.review_model_basis).cloned().collect(),
        ..Options::default()
    };
    let mut job = RunJob::freeze(machine, project, proposal.terms.clone(), options).await?;
    let mut fates = branches::fates_and_holds(machine, repository).await?;
    if !args.address
        && let Some(line) = already_done(context, project, &job, &mut fates, args.dry_run).await?
    {
        conclude(context, args, "already-delivered", &line, json!({ "key": key, "branch": job.branch() }));
        return Ok(None);
    }
    refuse_obstacle(machine, repository, &fates, &job).await?;
    proposal.warnings.extend(job.plan.iter().map(|(path, _)| format!("It follows your plan, {path}.")));
    let (agents, agreements) = (args.run.agents(context, project).await?, Agreements::of(machine, project)?);
    let warning = unpushed::warning(machine, repository, &job).await?.map(|line| format!("Warning: {line}\n"));
    let about = warning.unwrap_or_default() + &workflow::limits(context, job.terms.budget, &agents) + "\n";
    if args.dry_run {
        return dry_run(context, project, args, &proposal, &job, &about).await.map(|()| None);
    }
    consent::tickets::refusal(project, &job.terms).map_or(Ok(()), Err)?;
    let earlier = RunSummary::latest_for(machine, repository, &key).await?.map(|(folder, _)| folder);
    if let Some(folder) = &earlier {
        if folder.standing(machine, &folder.state(machine).await?).await? == crate::engine::workflow::Liveness::Running
        {
            let message = format!("{0} is already working on this. `thirdshift stop {0}` ends it.", folder.id);
            return Err(Failure::new(Reason::ClaimedElsewhere, message));
        }
        let is_same =
            agreements.held(&folder.id, &key).await.is_ok_and(|held| job.terms.changes_since(&held).is_empty());
        if is_same && folder.input::<RunJob>(machine).await?.options == job.options {
            let mut flags = args.run.clone();
            flags.resume = Some(folder.id.clone());
            return flags.resumed(context, Kind::Run).await;
        }
    }
    // A run that nobody agrees to leaves no folder, so the agreement is first held under another name.
    let holder = format!("starting-{:08x}", machine.random() as u32);
    let request =
        consent::Request { proposals: vec![proposal], work: &holder, accept: args.accept.as_deref(), about: &about };
    job.terms = consent::require(context, project, request).await?.remove(0);
    let folder = job.enlist(machine, project, &holder, agents.host(), context.session().cloned()).await;
    agreements.release(&holder, &key).await?;
    let folder = folder?;
    if args.address {
        Orders { fixes, ..Orders::default() }.save(machine, &folder).await?;
    }
    if let Some(earlier) = earlier {
        agreements.release(&earlier.id, &key).await?;
    }
    context.console.err(&format!("{}: {}\n", folder.id, one_line(&job.terms.item.title)));
    Ok(Some(folder))
}

async fn already_done(
    context: &Context,
    project: &Project,
    job: &RunJob,
    fates: &mut [(DeliveredBranch, BranchFate)],
    is_dry: bool,
) -> Result<Option<String>> {
    let (title, content) = (one_line(&job.terms.item.title), job.terms.content_fingerprint());
    if job.spec_is_stamped("handover completed") {
        return Ok(Some(format!("\"{title}\" is stamped as completed. To build more, change the spec.\n")));
    }
    let former = branches::former_key(&*context.machine, job, fates).await?;
    let is_own = |it: &DeliveredBranch| {
        it.key == job.terms.item.key && it.content == content || Some(&it.key) == former.as_ref()
    };
    let Some(own) = fates.iter_mut().rfind(|(mark, _)| is_own(mark)) else { return Ok(None) };
    rejections::look_for(context, project, std::slice::from_mut(own), !is_dry).await?;
    let (mark, fate) = own;
    Ok(match fate {
        BranchFate::Waiting if let Some(why) = &mark.seen.held => {
            return Err(held(format!("{} is held: {why}", mark.branch)));
        }
        BranchFate::Waiting if mark.seen.moved_to.is_some() => None,
        BranchFate::Waiting => Some(format!("\"{title}\" is delivered, and {} waits for your merge.\n", mark.branch)),
        BranchFate::Merged(_) => Some(format!("\"{title}\" is merged. `thirdshift ship --merged` records that.\n")),
        BranchFate::Dropped => None,
    })
}

async fn refuse_obstacle(
    machine: &dyn Machine,
    repository: &Repository,
    fates: &[(DeliveredBranch, BranchFate)],
    job: &RunJob,
) -> Result<()> {
    let obstacle = branches::obstacle(machine, repository, fates, [&job.terms.item.key, job.branch()]).await?;
    obstacle.map(held).map_or(Ok(()), Err)
}

fn held(message: String) -> Failure {
    Failure::new(Reason::BranchHeld, message)
}

/// A finished run would repeat its approval, which is of another commit. One with fixes to build has an agreement.
async fn refuse_outdated(machine: &dyn Machine, repository: &Repository, folder: &Folder) -> Result<()> {
    let fates = branches::fates(machine, repository).await?;
    refuse_obstacle(machine, repository, &fates, &folder.input(machine).await?).await?;
    let Some((mark, _)) = fates.iter().find(|(mark, _)| mark.run == folder.id) else {
        return Ok(());
    };
    let project = Project { repository: Some(repository.clone()), ..Project::default() };
    if mark.seen.moved_to.is_some() && Agreements::of(machine, &project)?.held(&folder.id, &mark.key).await.is_err() {
        let message = format!(
            "{} has changed since it was approved. To check and review it anew, run \"{}\" again.",
            mark.branch, mark.title
        );
        return Err(Failure::new(Reason::ReviewUnbound, message));
    }
    Ok(())
}

async fn dry_run(
    context: &Context,
    project: &Project,
    args: &RunItemArgs,
    proposal: &Proposal,
    job: &RunJob,
    about: &str,
) -> Result<()> {
    let is_agreed = matches!(consent::standing(context, project, proposal).await?, AgreementStanding::Agreed(_));
    let (first, why) = job.first_stage();
    let stages = Stage::ALL.into_iter().filter(|stage| *stage >= first && job.terms.rigor.includes(*stage));
    let stages: Vec<&str> = stages.map(Stage::name).collect();
    let text = format!(
        "{}{about}It would start at {}: {why}. Stages: {}.\n{}\n",
        digest::render(&[proposal]),
        first.name(),
        stages.join(", "),
        if is_agreed { "It is agreed." } else { "It is not agreed yet." },
    );
    let fields = json!({
        "key": job.terms.item.key,
        "agreed": is_agreed,
        "fingerprint": job.terms.fingerprint(),
        "stages": stages,
        "terms": job.terms,
    });
    conclude(context, args, "dry-run", &text, fields);
    Ok(())
}

/// Prints an ending that no run was needed for.
fn conclude(context: &Context, args: &RunItemArgs, slug: &str, text: &str, mut fields: serde_json::Value) {
    if args.run.json {
        (fields["format"], fields["terminal"]) = (1.into(), slug.into());
        context.print_json(&fields);
    } else {
        context.console.out(&format!("{text}terminal: {slug}\n"));
    }
}
