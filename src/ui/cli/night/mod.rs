//! `night`: its flags, and which of the evening, a resume, a rehearsal or a restack they ask for.

mod asking;
mod rehearse;
mod restack;

use clap::Args;
use jiff::{SignedDuration, Timestamp};

use self::asking::Work;
use super::prose;
use super::workflow::RunArgs;
use crate::base::end_time;
use crate::base::failure::{Exit, Failure, Reason, Result};
use crate::base::text::dollars;
use crate::engine::workflow::{Folder, Liveness};
use crate::project::Project;
use crate::rules::decisions::{Choices, Source};
use crate::system::context::Context;
use crate::system::files;
use crate::work::consent::Witness;
use crate::work::night::evening::{self, Begun};
use crate::work::night::request::{self, MOST_JOBS, MOST_RESERVE, Request};
use crate::work::night::{self, NightSummary, Pick, goal};
use crate::work::sentence::{Named, Reader};
use crate::work::setup::correction;

#[derive(Args)]
pub struct NightArgs {
    /// A sentence, or entries, spec files or tickets [default: what is agreed, queued or unfinished, else the recommendation]
    #[arg(conflicts_with = "resume")]
    item: Vec<String>,
    /// An item in your own words. Repeat it for more
    #[arg(long, short, value_name = "TEXT", allow_hyphen_values = true, conflicts_with_all = ["resume", "restack"])]
    message: Vec<String>,
    /// The time of day to end at, such as 7 or 07:30. In words, after any items: `until 7`, `for 8h`
    #[arg(long, value_name = "TIME", conflicts_with = "span")]
    until: Option<String>,
    /// How long to go on, such as 8h
    #[arg(long = "for", value_name = "SPAN")]
    span: Option<String>,
    /// The end as a person said it, for a command line that we put together.
    #[arg(long, hide = true)]
    ends: Option<String>,
    /// Take every entry that waits for nothing outside the backlog
    #[arg(long, conflicts_with_all = ["recommended", "resume"])]
    all: bool,
    /// Take the entries that are likely to fit the time and the budget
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
    /// Rebase the branches that still wait for a merge onto HEAD, and check them again
    #[arg(long, conflicts_with_all = ["item", "until", "span", "all", "recommended", "rehearse", "resume", "detach", "base"])]
    restack: bool,
    /// With --restack: have agents resolve conflicts, within a review's limits
    #[arg(long, requires = "restack")]
    resolve: bool,
    /// Agree from a script, with the code that the command prints when it has nobody to ask
    #[arg(long, value_name = "CODE", conflicts_with = "resume")]
    accept: Option<String>,
    /// Show every term in the digest, not only the main ones
    #[arg(long)]
    details: bool,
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
    #[arg(long, value_name = "USD", value_parser = dollars)]
    max_item_usd: Option<f64>,
    #[command(flatten)]
    run: RunArgs,
}

/// `words` are the command's own, with which it is called again after an intake.
pub async fn night(
    context: &Context,
    witness: Option<&Witness>,
    mut args: NightArgs,
    words: &[String],
) -> Result<Exit> {
    if args.after_intake {
        args.item.pop();
    }
    args.take_end_from_words();
    if let Some(id) = &args.run.resume {
        let folder = request::resume(context, &args.request(context, words, Vec::new())?, id).await?;
        return Box::pin(carry(context, &args, &folder)).await;
    }
    let project = Project::load(&*context.machine, &context.dir).await?;
    let named = Box::pin(args.named(context, &project)).await?;
    if args.rehearse {
        let request = args.request(context, words, named)?;
        return Box::pin(rehearse::rehearse(context, witness, &project, &request, &args)).await;
    } else if args.restack {
        let launch = args.run.launch();
        return Box::pin(restack::restack(context, &project, args.resolve.then_some(&launch), args.run.json)).await;
    }
    let started = Box::pin(begin(context, witness, &project, &mut args, words, named)).await?;
    let Some(Started { begun, request }) = started else { return Ok(Exit::Done) };
    advise(context, &args, &begun);
    let exit = Box::pin(carry(context, &args, &begun.folder)).await?;
    if exit == Exit::Usage && !NightSummary::load(&*context.machine, &begun.folder).await?.is_proved {
        correction::offer_after(context, witness, &begun.folder, &request.again).await?;
    }
    Ok(exit)
}

async fn carry(context: &Context, args: &NightArgs, folder: &Folder) -> Result<Exit> {
    let exit = args.run.carry(context, folder.clone(), async |run| Box::pin(night::carry(run)).await).await?;
    if args.run.detach && context.session().is_none() { stay_for_proof(context, folder).await } else { Ok(exit) }
}

struct Started {
    begun: Begun,
    request: Request,
}

/// The evening, which asks for an end or for work if it lacks them. `None` while the session's agent has a part to play.
async fn begin(
    context: &Context,
    witness: Option<&Witness>,
    project: &Project,
    args: &mut NightArgs,
    words: &[String],
    mut named: Vec<Named>,
) -> Result<Option<Started>> {
    if args.end_in_words().is_none() && args.may_ask() {
        args.ends = asking::end(context).await;
    }
    loop {
        let may_ask_for_work = named.is_empty() && args.may_ask() && !context.is_agent();
        let request = args.request(context, words, named)?;
        let idle = match evening::evening(context, witness, project, &request).await {
            Err(failure) if failure.reason == Reason::NothingToDo && may_ask_for_work => failure,
            Err(failure) if failure.reason == Reason::NoChecks => {
                correction::offer(context, witness, &failure.to_string(), &request.again);
                return Err(failure);
            }
            outcome => return Ok(outcome?.map(|begun| Started { begun, request })),
        };
        let Work::Typed(typed) = asking::work(context, idle).await? else {
            context.console.brief_agent(&goal::brief(&args.end_in_words().unwrap_or_default()));
            context.console.out("The agent splits the work into entries. Then you see one digest.\n");
            return Ok(None);
        };
        let reader = Reader { is_typed_by_hand: true, ..Reader::new(context, project, true) };
        named = reader.several(&[typed]).await?;
        args.all = false;
        args.recommended = false;
    }
}

impl NightArgs {
    fn may_ask(&self) -> bool {
        self.accept.is_none() && !self.rehearse && !self.run.json
    }

    async fn named(&self, context: &Context, project: &Project) -> Result<Vec<Named>> {
        let reader = Reader::new(context, project, self.may_ask() && !self.after_intake);
        if let [start] = &self.message[..]
            && !start.contains(char::is_whitespace)
            && context.session().is_some()
            && !self.after_intake
        {
            // After a slash command, `-m` takes only the first word of an unquoted sentence.
            let words = format!("{start} {}", self.item.join(" "));
            return Ok(vec![Named::new(reader.message(&words).await?, &words)]);
        }
        let mut named = reader.several(&self.item).await?;
        for words in &self.message {
            named.push(Named::new(reader.message(words).await?, words));
        }
        Ok(named)
    }

    /// `night until 8` and `night for 6h`, as `shift` takes them. With a flag for the end, every word is an item's.
    fn take_end_from_words(&mut self) {
        if self.end_in_words().is_some() {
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

    fn pick(&self, named: Vec<Named>) -> Result<Pick> {
        if !named.is_empty() && (self.all || self.recommended) {
            return Err(Failure::usage("Name items, or pass --all or --recommended, but not both."));
        }
        Ok(if !named.is_empty() {
            Pick::Named(named.into_iter().map(|named| named.item).collect())
        } else if self.recommended {
            Pick::Recommended
        } else if self.all || self.rehearse {
            Pick::All
        } else {
            Pick::Agreed
        })
    }

    /// `until 7` or `for 8h`, however it was given.
    fn end_in_words(&self) -> Option<String> {
        let until = self.until.as_ref().map(|time| format!("until {time}"));
        let span = self.span.as_ref().map(|span| format!("for {span}"));
        until.or(span).or(self.ends.clone())
    }

    fn end(&self, context: &Context) -> Result<Option<Timestamp>> {
        let now = context.machine.now();
        let zone = context.machine.time_zone();
        match (&self.until, &self.span) {
            (Some(time), _) => end_time::until(time, now, &zone).map(Some),
            (_, Some(span)) => end_time::after(span, now).map(Some),
            _ => self.ends.as_ref().map(|words| end_time::in_words(words, now, &zone)).transpose(),
        }
    }

    fn request(&self, context: &Context, words: &[String], named: Vec<Named>) -> Result<Request> {
        Ok(Request {
            end: self.end(context)?,
            again: self.again(words, &named, None),
            after_intake: self.again(words, &named, Some("--after-intake")),
            pick: self.pick(named)?,
            jobs: self.jobs,
            reserve: self.reserve,
            choices: Choices { max_cost: self.max_item_usd, ..self.choices.clone() },
            launch: self.run.launch(),
            accept: self.accept.clone(),
            wants_details: self.details,
            allow_red_base: self.allow_red_base,
            skips_questions: self.no_intake || self.accept.is_some(),
            follows_intake: self.after_intake,
        })
    }

    /// This command again, with all that was asked on the way settled.
    fn again(&self, words: &[String], named: &[Named], extra_flag: Option<&str>) -> Vec<String> {
        let mut settled = vec!["message", "until", "span", "ends", "after_intake"];
        if !named.is_empty() {
            settled.extend(["all", "recommended"]);
        }
        let mut line = prose::flags_without(words, &settled);
        line.extend(self.end_in_words().as_deref().map(request::end_flag));
        line.extend(extra_flag.map(String::from));
        let (messages, names): (Vec<&Named>, Vec<&Named>) =
            named.iter().partition(|named| named.item.source == Source::Words);
        line.extend(messages.into_iter().chain(names).map(|named| named.argument.clone()));
        line
    }
}

/// Tells the person how long to stay.
fn advise(context: &Context, args: &NightArgs, begun: &Begun) {
    let is_in_foreground = !args.run.detach && context.session().is_none();
    if begun.has_new_items {
        let until = if is_in_foreground { "an item starts" } else { "that passes" };
        let advice = format!("It first tries the commands in a throwaway copy. Stay until {until}.\n");
        context.console.err(&advice);
    }
    if is_in_foreground {
        context.console.err("Closing this terminal stops the night. With --detach it would go on.\n");
    }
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
