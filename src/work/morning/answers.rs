//! What a person's answer to an item's question brings about. The terminal, the hosts and the page all come here.

use super::acts::Person;
use super::{Reported, Route};
use crate::base::failure::{Failure, Result};
use crate::base::text::{clip, one_line};
use crate::engine::agents::Agents;
use crate::engine::workflow::{Folder, Kind, Liveness};
use crate::project::Project;
use crate::project::backlog::BacklogDir;
use crate::rules::backlog::{Addition, Kind as EntryKind};
use crate::rules::decisions::Terms;
use crate::rules::decisions::record::{Decision, Provenance};
use crate::system::context::Context;
use crate::system::machine::Machine;
use crate::system::places::Repository;
use crate::work::branches::{self, BranchFate};
use crate::work::consent::{self, Agreements, Proposal};
use crate::work::launch;
use crate::work::run::{FollowUp, Orders, RunJob, RunSummary};

pub(super) const DELEGATE: &str = "Leave it to the builder";
/// An answer goes whole into every prompt of the run.
const LONGEST_ANSWER: usize = 8000;

#[derive(Clone)]
pub enum Answer {
    /// "Fix now" leaves the way to the builder, or adds a lesson to its file.
    Route(Route),
    /// The person's own words, for the builder and the record.
    Words(String),
}

pub struct Answered {
    pub lines: Vec<String>,
    /// The run that now has something to build. The caller carries it, or detaches it.
    pub to_carry: Option<Folder>,
}

/// What the builder is told, and the row for the record.
struct Order {
    text: String,
    decision: Option<Decision>,
}

/// Answers questions of one run, each by its [`super::ItemQuestion::id`]. All are checked before any takes effect.
///
/// More work takes a yes. `person` has given it, having seen [`limits_of_answers`]. Without one, the console asks.
pub async fn answer(
    context: &Context,
    run: &str,
    answers: &[(String, Answer)],
    person: Option<&Person>,
) -> Result<Answered> {
    let machine = &*context.machine;
    let run = idle_run(context, run).await?;
    let mut for_the_builder = Vec::new();
    let mut others = Vec::new();
    for (id, answer) in answers {
        let Some(question) = run.summary.waiting().find(|question| question.id() == *id) else {
            return Err(Failure::usage("That question no longer waits."));
        };
        match answer {
            Answer::Route(route) if !answer.needs_builder(question) => others.push((question, *route)),
            _ => for_the_builder.push((question, Order::of(question, answer)?)),
        }
    }
    let mut answered = Answered { lines: Vec::new(), to_carry: None };
    if !for_the_builder.is_empty() {
        if !can_resume(machine, &run).await? {
            return Err(Failure::usage(format!(
                "\"{}\" has no branch that waits, so no builder can go on.",
                run.summary.title
            ))
            .hint("Track it instead."));
        }
        let (questions, orders): (Vec<&FollowUp>, Vec<Order>) = for_the_builder.into_iter().unzip();
        Box::pin(renew_agreement(context, &run, &orders, person)).await?;
        give_orders(machine, &run.folder, orders).await?;
        settle(machine, &run.folder, &questions, Route::FixNow).await?;
        answered.lines.push(format!("Resuming {} in the background: {}", run.folder.id, run.summary.title));
        answered.to_carry = Some(run.folder.clone());
    }
    for (question, route) in others {
        match carry_out(machine, &run, question, route).await {
            Ok(said) => answered.lines.extend(said),
            // The orders are given, and their run must still be carried.
            Err(failure) if answered.to_carry.is_some() => answered.lines.push(format!("{failure} It stays open.")),
            Err(failure) => return Err(failure),
        }
    }
    Ok(answered)
}

/// What answers for a builder may cost, to be shown before the person gives them.
pub async fn limits_of_answers(context: &Context, run: &str) -> Result<String> {
    let machine = &*context.machine;
    let state = idle_run(context, run).await?.state;
    let agents = Agents::choose(machine, &Project::load(machine, &state.root).await?, state.host).await?;
    Ok(format!("Spent so far: {}. {}", state.spent.describe(), launch::limits(state.budget, &agents)))
}

impl Answer {
    pub(super) fn needs_builder(&self, question: &FollowUp) -> bool {
        match self {
            Self::Route(route) => *route == Route::FixNow && question.lesson.is_none(),
            Self::Words(_) => true,
        }
    }
}

impl Order {
    fn of(question: &FollowUp, answer: &Answer) -> Result<Self> {
        let told = format!("{}\n{}", question.text, question.detail).trim().to_owned();
        let (words, provenance) = match answer {
            Answer::Words(_) if question.lesson.is_some() => {
                return Err(Failure::usage("A lesson is added as it stands, tracked or skipped."));
            }
            Answer::Words(words) if one_line(words).is_empty() => return Err(Failure::usage("The answer is empty.")),
            Answer::Words(words) if words.len() > LONGEST_ANSWER => {
                return Err(Failure::usage("That answer is over 8 kB.").hint("Shorten it."));
            }
            Answer::Words(words) => (words.trim(), Provenance::UserAnswered),
            Answer::Route(_) if question.is_from_the_builder() => (DELEGATE, Provenance::UserDelegated),
            Answer::Route(_) => return Ok(Self { text: told, decision: None }),
        };
        let decision =
            Decision { id: String::new(), decision: one_line(&question.text), resolution: one_line(words), provenance };
        Ok(Self { text: format!("{told}\nThe person answers: {words}"), decision: Some(decision) })
    }
}

impl FollowUp {
    pub(super) fn is_from_the_builder(&self) -> bool {
        ["question", "blocked"].contains(&self.source.as_str())
    }
}

/// `id` may be anybody's text.
async fn idle_run(context: &Context, id: &str) -> Result<Reported> {
    let machine = &*context.machine;
    let folder = Folder::find(machine, &Repository::require(machine, &context.dir).await?, id).await?;
    match Reported::load(machine, folder).await? {
        None => Err(Failure::usage(format!("{} has no questions.", one_line(id)))),
        Some(run) if run.standing == Liveness::Running => {
            Err(Failure::usage(format!("\"{}\" is being worked on.", run.summary.title))
                .hint("Answer when it has ended."))
        }
        Some(run) => Ok(run),
    }
}

/// For an answer that needs no builder. Returns what to tell the person.
async fn carry_out(machine: &dyn Machine, run: &Reported, question: &FollowUp, route: Route) -> Result<Option<String>> {
    let said = match (route, &question.lesson) {
        (Route::Track, _) => Some(track(machine, run, question).await?),
        (Route::FixNow, Some(lesson)) => {
            lesson.apply(machine, &run.state.root).await?;
            Some(format!("Edited {}.", lesson.file))
        }
        _ => None,
    };
    settle(machine, &run.folder, &[question], route).await?;
    Ok(said)
}

async fn give_orders(machine: &dyn Machine, folder: &Folder, given: Vec<Order>) -> Result<()> {
    let mut orders = Orders::load(machine, folder).await?;
    for Order { text, decision } in given {
        orders.fixes.push(text);
        orders.decisions.extend(decision);
    }
    orders.save(machine, folder).await
}

/// Once its branch is merged, deleted or held, a run has nothing left to fix.
pub(super) async fn can_resume(machine: &dyn Machine, run: &Reported) -> Result<bool> {
    if run.state.kind != Kind::Run {
        return Ok(false);
    }
    let repository = Repository::require(machine, &run.state.root).await?;
    let summary = &run.summary;
    let fates = branches::fates(machine, &repository).await?;
    let is_waiting =
        fates.iter().any(|(delivered, fate)| delivered.run == run.folder.id && *fate == BranchFate::Waiting);
    Ok((is_waiting || !summary.is_delivered())
        && branches::obstacle(machine, &repository, &fates, &summary.key, &summary.branch).await?.is_none())
}

/// Whether more work needs no new yes, as after a run that was parked.
pub(super) async fn is_still_agreed(machine: &dyn Machine, run: &Reported) -> Result<bool> {
    let project = Project::load(machine, &run.state.root).await?;
    Ok(Agreements::of(machine, &project)?.held(&run.folder.id, &run.summary.key).await.is_ok())
}

/// Delivery ended the agreement, so more work on the same terms takes another yes.
async fn renew_agreement(context: &Context, run: &Reported, orders: &[Order], person: Option<&Person>) -> Result<()> {
    let machine = &*context.machine;
    if is_still_agreed(machine, run).await? {
        return Ok(());
    }
    let project = Project::load(machine, &run.state.root).await?;
    let job = run.folder.input::<RunJob>(machine).await?;
    let agents = Agents::choose(machine, &project, run.state.host).await?;
    // A resume may have raised the limits.
    let terms = Terms { budget: run.state.budget, recipients: agents.recipients().to_vec(), ..job.terms };
    match person {
        Some(person) => person.renew_agreement(machine, &project, &run.folder.id, terms).await?,
        None => ask_for_agreement(context, &project, run, orders, terms, &agents).await?,
    }
    run.folder.name_recipients(machine, agents.recipients()).await
}

async fn ask_for_agreement(
    context: &Context,
    project: &Project,
    run: &Reported,
    orders: &[Order],
    terms: Terms,
    agents: &Agents,
) -> Result<()> {
    let mut about = launch::about(agents);
    about.agents.push(format!("spent so far: {}", run.state.spent.describe()));
    let warnings = orders.iter().map(|order| format!("To fix: {}", clip(&order.text, 300))).collect();
    let proposal = Proposal { terms, choices: Default::default(), left_behind: Vec::new(), warnings };
    let request = consent::Request { proposals: vec![proposal], work: &run.folder.id, accept: None, about: &about };
    consent::require(context, project, request).await.map(drop)
}

async fn track(machine: &dyn Machine, run: &Reported, question: &FollowUp) -> Result<String> {
    let is_defect = ["finding", "unresolved", "checks"].contains(&question.source.as_str());
    let kind = if is_defect { EntryKind::Bug } else { EntryKind::QuickWin };
    let title = clip(question.text.trim_end_matches('.'), 100);
    let whole = if title.ends_with('…') { &question.text } else { "" };
    let summary = format!("From the work on \"{}\". {whole} {}", run.summary.title, clip(&question.detail, 1200));
    let folder = BacklogDir::require(machine, &run.state.root).await?;
    folder.add(machine, Addition::new(kind, &title, one_line(&summary))).await?;
    Ok(format!("Added the {} \"{title}\".", kind.noun()))
}

/// It reads the summary again, since a yes may have been long in coming.
async fn settle(machine: &dyn Machine, folder: &Folder, questions: &[&FollowUp], route: Route) -> Result<()> {
    let Some(mut summary) = RunSummary::load(machine, folder).await? else { return Ok(()) };
    for known in summary.follow_ups.iter_mut().filter(|known| questions.iter().any(|asked| **asked == **known)) {
        known.decided = Some(route);
    }
    summary.save(machine, folder).await
}
