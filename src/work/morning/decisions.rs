//! The decisions that runs have left for the person.

use super::Reported;
use crate::base::failure::{Exit, Result};
use crate::base::text::{clip, one_line};
use crate::engine::workflow::{Folder, Kind};
use crate::project::Project;
use crate::project::backlog::BacklogDir;
use crate::rules::backlog::{Addition, Kind as EntryKind};
use crate::rules::decisions::record::{Decision, Provenance};
use crate::system::context::Context;
use crate::system::machine::Machine;
use crate::system::places::Repository;
use crate::work::branches::{self, BranchFate};
use crate::work::consent::{self, Agreements, Proposal};
use crate::work::launch;
use crate::work::run::summary::Route;
use crate::work::run::{FollowUp, Orders, RunJob, RunSummary};

const LATER: &str = "Later";
const DELEGATE: &str = "Leave it to the builder";

/// Something that the person wants built.
struct Order {
    /// Its follow-up's place in the run's summary.
    at: usize,
    /// What the builder is told.
    text: String,
    /// The row for the record, if it answers a question.
    decision: Option<Decision>,
}

/// Puts each waiting decision to the person, one at a time. Returns the runs that now have something to fix.
pub async fn decide(context: &Context, runs: Vec<Reported>) -> Result<Vec<Folder>> {
    let total: usize = runs.iter().map(Reported::open_decisions).sum();
    if total == 0 {
        return Ok(Vec::new());
    }
    // A dialog would otherwise hold the whole report.
    context.console.carry_on().await;
    let mut round = Round { context, total, asked: 0, is_over: false };
    let mut resumed = Vec::new();
    for mut run in runs.into_iter().filter(|run| run.open_decisions() > 0) {
        if round.go_through(&mut run).await? {
            resumed.push(run.folder);
        }
    }
    Ok(resumed)
}

struct Round<'a> {
    context: &'a Context,
    total: usize,
    asked: usize,
    /// The person has left, or moved on.
    is_over: bool,
}

impl Round<'_> {
    /// Returns whether the run is to resume.
    async fn go_through(&mut self, run: &mut Reported) -> Result<bool> {
        let context = self.context;
        let machine = &*self.context.machine;
        let can_resume = can_resume(machine, run).await?;
        let mut fixes = Vec::new();
        for (at, follow_up) in run.summary.follow_ups.iter().enumerate().filter(|(_, one)| one.decided.is_none()) {
            let Some(route) = self.ask(&run.summary.title, follow_up, can_resume).await else { continue };
            let done = match (route, &follow_up.lesson) {
                (Route::Skip, _) => Ok(String::new()),
                (Route::Track, _) => track(machine, run, follow_up).await,
                (Route::FixNow, Some(lesson)) => {
                    lesson.apply(machine, &run.state.root).await.map(|()| format!("Edited {}.\n", lesson.file))
                }
                (Route::FixNow, None) => {
                    fixes.extend(self.order(at, follow_up).await);
                    continue;
                }
            };
            match done {
                Ok(said) => {
                    settle(machine, run, &[at], route).await?;
                    context.console.out(&said);
                }
                Err(failure) => context.console.err(&format!("{failure} The decision stays open.\n")),
            }
        }
        if fixes.is_empty() {
            return Ok(false);
        }
        match renew_agreement(context, run, &fixes).await {
            Err(failure) if failure.exit() == Exit::NotAgreed => {
                context.console.err(&format!("{} Nothing is fixed.\n", failure));
                return Ok(false);
            }
            renewed => renewed?,
        }
        let places: Vec<usize> = fixes.iter().map(|order| order.at).collect();
        let mut orders = Orders::load(machine, &run.folder).await?;
        for Order { text, decision, .. } in fixes {
            orders.fixes.push(text);
            orders.decisions.extend(decision);
        }
        orders.save(machine, &run.folder).await?;
        context.console.err(&format!("Resuming {} in the background: {}\n", run.folder.id, run.summary.title));
        settle(machine, run, &places, Route::FixNow).await?;
        Ok(true)
    }

    async fn ask(&mut self, title: &str, follow_up: &FollowUp, can_resume: bool) -> Option<Route> {
        if self.is_over {
            return None;
        }
        self.asked += 1;
        let is_open = |route: &Route| *route != Route::FixNow || can_resume || follow_up.lesson.is_some();
        let mut routes: Vec<Route> = Route::ALL.into_iter().filter(is_open).collect();
        routes.sort_by_key(|route| *route != follow_up.recommended);
        let options: Vec<&str> = routes.iter().map(|route| route.name()).chain([LATER]).collect();
        let FollowUp { source, text, detail, .. } = follow_up;
        let detail: String = clip(detail, 1200).lines().map(|line| one_line(line) + "\n").collect();
        let number = self.asked;
        let total = self.total;
        let advice = options[0].to_lowercase();
        let question = format!(
            "Decision {number} of {total}, on \"{title}\" ({source}): {text}\n{detail}Recommended: {advice}. What now?"
        );
        let answer = self.context.console.ask(&question, &options).await.unwrap_or_default();
        let route = routes.into_iter().find(|route| route.name().eq_ignore_ascii_case(answer.trim()));
        self.is_over = route.is_none() && !answer.trim().eq_ignore_ascii_case(LATER);
        route
    }

    /// A question needs its answer first.
    async fn order(&mut self, at: usize, follow_up: &FollowUp) -> Option<Order> {
        let told = format!("{}\n{}", follow_up.text, follow_up.detail);
        if !["question", "blocked"].contains(&follow_up.source.as_str()) {
            return Some(Order { at, text: told.trim().into(), decision: None });
        }
        let question = "What should the builder do? You may answer in your own words.";
        let answer = self.context.console.ask(question, &[DELEGATE, LATER]).await;
        self.is_over = answer.is_none();
        let answer = answer.filter(|answer| !answer.trim().eq_ignore_ascii_case(LATER))?;
        self.context.console.use_answer();
        let provenance = if answer.trim() == DELEGATE { Provenance::UserDelegated } else { Provenance::UserAnswered };
        let decision = Decision {
            id: String::new(),
            decision: one_line(&follow_up.text),
            resolution: one_line(&answer),
            provenance,
        };
        let text = format!("{}\nThe person answers: {}", told.trim(), answer.trim());
        Some(Order { at, text, decision: Some(decision) })
    }
}

/// Once its branch is merged, deleted or held, a run has nothing left to fix.
async fn can_resume(machine: &dyn Machine, run: &Reported) -> Result<bool> {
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

/// Delivery ended the agreement, so more work on the same terms takes another yes.
async fn renew_agreement(context: &Context, run: &Reported, fixes: &[Order]) -> Result<()> {
    let machine = &*context.machine;
    let id = &run.folder.id;
    let project = Project::load(machine, &run.state.root).await?;
    let job = run.folder.input::<RunJob>(machine).await?;
    if Agreements::of(machine, &project)?.held(id, &run.summary.key).await.is_ok() {
        return Ok(());
    }
    let agents = crate::engine::agents::Agents::choose(machine, &project, run.state.host).await?;
    let mut about = launch::about(context, &agents);
    about.agents.push(format!("spent so far: {}", run.state.spent.describe()));
    let warnings = fixes.iter().map(|order| format!("To fix: {}", clip(&order.text, 300))).collect();
    // A resume may have raised the limits.
    let recipients = agents.recipients().to_vec();
    let terms = crate::rules::decisions::Terms { budget: run.state.budget, recipients, ..job.terms };
    let proposal = Proposal { terms, choices: Default::default(), left_behind: Vec::new(), warnings };
    let request = consent::Request { proposals: vec![proposal], work: id, accept: None, about: &about };
    consent::require(context, &project, request).await?;
    run.folder.name_recipients(machine, agents.recipients()).await
}

async fn track(machine: &dyn Machine, run: &Reported, follow_up: &FollowUp) -> Result<String> {
    let is_defect = ["finding", "unresolved", "checks"].contains(&follow_up.source.as_str());
    let kind = if is_defect { EntryKind::Bug } else { EntryKind::QuickWin };
    let title = clip(follow_up.text.trim_end_matches('.'), 100);
    let whole = if title.ends_with('…') { &follow_up.text } else { "" };
    let summary = format!("From the work on \"{}\". {whole} {}", run.summary.title, clip(&follow_up.detail, 1200));
    let folder = BacklogDir::require(machine, &run.state.root).await?;
    folder.add(machine, Addition::new(kind, &title, one_line(&summary))).await?;
    Ok(format!("Added the {} \"{title}\".\n", kind.noun()))
}

/// It reads the summary again, since a question may have been open for a long time.
async fn settle(machine: &dyn Machine, run: &Reported, places: &[usize], route: Route) -> Result<()> {
    let Some(mut summary) = RunSummary::load(machine, &run.folder).await? else { return Ok(()) };
    for asked in places.iter().map(|at| &run.summary.follow_ups[*at]) {
        summary.follow_ups.iter_mut().filter(|one| *one == asked).for_each(|one| one.decided = Some(route));
    }
    summary.save(machine, &run.folder).await
}
