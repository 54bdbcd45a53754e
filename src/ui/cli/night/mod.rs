//! `night`: its flags, and which of the evening, a resume, a rehearsal or a restack they ask for.

mod evening;
mod questions;
mod rehearse;
mod restack;

use clap::Args;
use jiff::{SignedDuration, Timestamp};

use super::workflow::RunArgs;
use crate::base::end_time;
use crate::base::failure::{Exit, Failure, Result};
use crate::engine::workflow::{Folder, Kind, Listing, Liveness};
use crate::project::Project;
use crate::project::user_config::UserConfig;
use crate::rules::config::Budget;
use crate::rules::decisions::Choices;
use crate::rules::night::Limits;
use crate::system::context::Context;
use crate::system::files;
use crate::system::places::Repository;
use crate::work::branches::{self, rejections};
use crate::work::night::{self, NightSummary, Pick};

const MOST_JOBS: u8 = 16;
const MOST_RESERVE: u8 = 90;
const DEFAULT_RESERVE: u8 = 20;

#[derive(Args)]
pub struct NightArgs {
    /// Backlog entries, spec files or tickets [default: what is agreed, queued or unfinished, else the recommendation]
    #[arg(conflicts_with = "resume")]
    item: Vec<String>,
    /// The time of day to end at, such as 7 or 07:30. In words, after any items: `until 7`, `for 8h`
    #[arg(long, value_name = "TIME", conflicts_with = "span")]
    until: Option<String>,
    /// How long to go on, such as 8h
    #[arg(long = "for", value_name = "SPAN")]
    span: Option<String>,
    /// Take every entry that has no external gate
    #[arg(long, conflicts_with_all = ["recommended", "resume"])]
    all: bool,
    /// Take the entries that a rehearsal of the whole backlog delivers
    #[arg(long, conflicts_with = "resume")]
    recommended: bool,
    /// How many items to work on at once [default: 1]
    #[arg(long, short, value_name = "N", value_parser = clap::value_parser!(u8).range(1..=i64::from(MOST_JOBS)))]
    jobs: Option<u8>,
    /// The percentage of the subscription's window to leave for the morning [default: 20]
    #[arg(long, value_name = "PERCENT", value_parser = percentage)]
    reserve: Option<u8>,
    /// Show the likely night, with no model and no writes
    #[arg(long, conflicts_with_all = ["resume", "detach", "accept"])]
    rehearse: bool,
    /// With --rehearse: also run set-up and the checks in a throwaway worktree
    #[arg(long, requires = "rehearse")]
    checks: bool,
    /// After you have merged some: rebase the other delivered branches onto HEAD, and check them again
    #[arg(long, conflicts_with_all = ["item", "until", "span", "all", "recommended", "rehearse", "resume", "detach", "base"])]
    restack: bool,
    /// Agree from a script, to the digest with this fingerprint
    #[arg(long, value_name = "FINGERPRINT", conflicts_with = "resume")]
    accept: Option<String>,
    /// Ask no open questions first
    #[arg(long)]
    no_intake: bool,
    /// Start although the checks fail on the base
    #[arg(long, conflicts_with = "resume")]
    allow_red_base: bool,
    /// An intake calls the command again, with its own item after all the others.
    #[arg(long, hide = true)]
    after_intake: bool,
    #[command(flatten)]
    choices: Choices,
    /// The most that one item may cost, in US dollars [default: 25]
    #[arg(long, value_name = "USD", value_parser = super::workflow::dollars)]
    max_item_usd: Option<f64>,
    #[command(flatten)]
    run: RunArgs,
}

/// `words` are the command's own, with which it is called again after an intake.
pub async fn night(context: &Context, mut args: NightArgs, words: &[String]) -> Result<Exit> {
    if args.after_intake {
        args.item.pop();
    }
    args.choices.max_cost = args.max_item_usd;
    args.take_end_from_words();
    let folder = if args.run.resume.is_some() {
        resumed(context, &args).await?
    } else {
        let project = Project::load(&*context.machine, &context.dir).await?;
        if args.rehearse {
            return rehearse::rehearse(context, &project, &args).await;
        } else if args.restack {
            return restack::restack(context, &project, args.run.json).await;
        }
        let Some(folder) = evening::evening(context, &project, &args, words).await? else { return Ok(Exit::Done) };
        folder
    };
    let exit = args.run.carry(context, folder.clone(), async |run| Box::pin(night::carry(run)).await).await?;
    if args.run.detach && context.session().is_none() { stay_for_proof(context, &folder).await } else { Ok(exit) }
}

impl NightArgs {
    /// `night until 8` and `night for 6h`, as `shift` takes them. With a flag for the end, every word is an item's.
    fn take_end_from_words(&mut self) {
        if self.until.is_some() || self.span.is_some() {
            return;
        }
        for at in (0..self.item.len()).rev() {
            let rest = self.item[at + 1..].join(" ");
            // A title may have these words too, though not first.
            match self.item[at].to_lowercase().as_str() {
                "until" | "till" if at == 0 || end_time::parse_clock(&rest).is_ok() => self.until = Some(rest),
                "for" if at == 0 || end_time::parse_span(&rest).is_some() => self.span = Some(rest),
                _ => continue,
            }
            return self.item.truncate(at);
        }
    }

    fn pick(&self) -> Result<Pick> {
        match (&self.item[..], self.all, self.recommended) {
            ([], true, _) => Ok(Pick::All),
            ([], _, true) => Ok(Pick::Recommended),
            ([], ..) if self.rehearse => Ok(Pick::All),
            ([], ..) => Ok(Pick::Agreed),
            (_, false, false) => Ok(Pick::Named(self.item.clone())),
            _ => Err(Failure::usage("Name items, or pass --all or --recommended, but not both.")),
        }
    }

    fn end(&self, context: &Context) -> Result<Option<Timestamp>> {
        let now = context.machine.now();
        match (&self.until, &self.span) {
            (Some(time), _) => end_time::until(time, now, &context.machine.time_zone()).map(Some),
            (_, span) => span.as_ref().map(|span| end_time::after(span, now)).transpose(),
        }
    }

    /// From the flags, else the user's config, else the defaults.
    async fn limits(&self, context: &Context, budget: Budget, end: Timestamp) -> Result<Limits> {
        let own = UserConfig::load(&*context.machine).await?.night;
        let (jobs, reserve) =
            (self.jobs.or(own.jobs).unwrap_or(1), self.reserve.or(own.reserve).unwrap_or(DEFAULT_RESERVE));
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

/// The night that `--resume` names, with a new end, jobs or reserve taken in.
async fn resumed(context: &Context, args: &NightArgs) -> Result<Folder> {
    let (machine, end) = (&*context.machine, args.end(context)?);
    let has_changes = end.is_some() || args.jobs.is_some() || args.reserve.is_some();
    if has_changes {
        super::workflow::only_a_person(context, "change a night's limits")?;
    }
    if args.choices != Choices::default() {
        return Err(Failure::usage("A resumed night keeps its terms. For other terms, leave out --resume."));
    }
    let folder = args.run.resumed(context, Kind::Night).await?.expect("--resume was given");
    let repository = Repository::require(machine, &context.dir).await?;
    refuse_second(context, &repository, &folder.id).await?;
    let mut fates = branches::fates(machine, &repository).await?;
    rejections::look_for(context, &Project { repository: Some(repository), ..Project::default() }, &mut fates, true)
        .await?;
    let mut summary = NightSummary::load(machine, &folder).await?;
    if has_changes {
        summary.end = end.unwrap_or(summary.end);
        summary.jobs = args.jobs.map_or(summary.jobs, Into::into);
        summary.reserve = args.reserve.map_or(summary.reserve, |percent| f64::from(percent) / 100.0);
        summary.save(machine, &folder).await?;
    } else if summary.end <= machine.now() {
        context.console.err("Its end time has passed, so it only sums up. --until or --for gives it more time.\n");
    }
    Ok(folder)
}

/// Two nights would each spend a whole budget, and build on each other's branches unawares.
async fn refuse_second(context: &Context, repository: &Repository, own: &str) -> Result<()> {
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

/// A detached night that cannot start says so here, before the person leaves.
async fn stay_for_proof(context: &Context, folder: &Folder) -> Result<Exit> {
    let machine = &*context.machine;
    while !NightSummary::load(machine, folder).await?.is_proved {
        let state = folder.state(machine).await?;
        if folder.standing(machine, &state).await? != Liveness::Running
            && !NightSummary::load(machine, folder).await?.is_proved
        {
            let log = files::read_text(machine, &folder.path("log.txt")).await?.unwrap_or_default();
            let said = files::read_text(machine, &folder.path("result.txt")).await?.unwrap_or(log);
            return Err(Failure::of_stored(state.ended.map_or(Exit::Failed, |ended| ended.exit), said.trim_end()));
        }
        machine.sleep(SignedDuration::from_millis(250)).await;
    }
    context.console.err(night::PROVED);
    Ok(Exit::Done)
}

fn percentage(typed: &str) -> Result<u8, String> {
    let percent = typed.trim().trim_end_matches('%').parse().ok().filter(|percent| *percent <= MOST_RESERVE);
    percent.ok_or_else(|| format!("write a whole percentage from 0 to {MOST_RESERVE}, such as 20"))
}
