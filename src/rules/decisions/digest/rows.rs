//! The lines of a digest. Whatever a repository can make run, reach or cost is never a detail.

use strum::{EnumIter, IntoStaticStr};

use super::{About, Proposal, calls, exact, working_time};
use crate::base::text::{clip, count, first_few, one_line, short_id};
use crate::rules::checks::{CheckKind, Routine};
use crate::rules::config::Budget;
use crate::rules::decisions::record::{Decision, Provenance, Surface};
use crate::rules::decisions::{Course, Destination, Item, Record, Source, Terms};

/// For what is only mentioned, such as the title of another item.
const LONGEST_MENTION: usize = 200;
const MOST_NAMES: usize = 5;

/// In the order of the digest.
#[derive(Clone, Copy, PartialEq, EnumIter, IntoStaticStr)]
pub enum Label {
    Goal,
    Excludes,
    Decisions,
    #[strum(serialize = "Waits for")]
    WaitsFor,
    Open,
    Screens,
    Remarks,
    Order,
    #[strum(serialize = "Left out")]
    LeftOut,
    Rigor,
    #[strum(serialize = "Will run")]
    WillRun,
    Unchecked,
    #[strum(serialize = "Copies in")]
    CopiesIn,
    #[strum(serialize = "Can reach")]
    CanReach,
    Agents,
    Costs,
    Ends,
    Limits,
    From,
    Result,
    Note,
    Warning,
}

#[derive(Clone, PartialEq)]
pub struct Row {
    pub label: Label,
    pub text: String,
    /// Only `--details` shows it.
    pub is_detail: bool,
}

impl Label {
    fn says(self, text: impl Into<String>) -> Row {
        Row { label: self, text: text.into(), is_detail: false }
    }

    fn details(self, text: impl Into<String>) -> Row {
        Row { is_detail: true, ..self.says(text) }
    }
}

/// What is to be done for one item.
pub fn substance(proposal: &Proposal) -> Vec<Row> {
    let Terms { item, record, .. } = &proposal.terms;
    let mut rows = Vec::new();
    let goal = one_line(&record.goal);
    if goal.trim_end_matches('.') != one_line(&item.title) {
        rows.push(Label::Goal.says(goal));
    }
    rows.extend(rest_of_text(item, record).iter().map(|line| Label::Goal.says(exact(&line.replace('\t', "  ")))));
    let out_of_scope = record.surfaces.iter().filter(|row| is_out_of_scope(row)).map(|row| &row.surface);
    for exclusion in record.exclusions.iter().chain(out_of_scope) {
        rows.push(Label::Excludes.says(one_line(exclusion)));
    }
    for decision in record.decisions.iter().filter(|row| row.provenance != Provenance::Deferred) {
        rows.push(Label::Decisions.says(decided(decision)));
    }
    for title in &item.blockers {
        rows.push(Label::WaitsFor.says(mention(title)));
    }
    for external in &item.externals {
        rows.push(Label::WaitsFor.says(format!("{} (outside the backlog)", mention(external))));
    }
    for open in &record.open_regions {
        let handling = if open.pauses { "left for you" } else { "takes a default and flags it" };
        rows.push(Label::Open.says(format!("{} {} ({handling})", open.id, one_line(&open.region))));
    }
    for frame in &record.frames {
        rows.push(Label::Screens.says(one_line(&format!("{} {} ({})", frame.id, frame.route, frame.state))));
    }
    if !record.notes.is_empty() {
        rows.push(Label::Remarks.says(one_line(&record.notes)));
    }
    rows.extend(proposal.warnings.iter().map(|warning| Label::Note.says(one_line(warning))));
    rows
}

/// All else that the item asks for. A text that the person can open elsewhere is named, and any other is shown.
fn rest_of_text(item: &Item, record: &Record) -> Vec<String> {
    let mut lines = record.rest_of(&item.entry);
    if item.ticket().is_some() && !lines.is_empty() {
        lines = vec!["and all else that the ticket says".into()];
    }
    match &item.spec {
        Some(_) if item.source == Source::Conversation => lines.extend(record.rest_of(&item.text())),
        Some(spec) => lines.push(format!("and all that {} says", spec.path.as_deref().unwrap_or("its file"))),
        None => {}
    }
    lines
}

/// How one item is worked on.
pub fn conditions(proposal: &Proposal, is_one_of_many: bool) -> Vec<Row> {
    let terms = &proposal.terms;
    let course = Course::of(terms.rigor, &terms.item, &terms.record);
    let mut rows: Vec<Row> = course.describe().into_iter().map(|line| Label::Rigor.details(line)).collect();
    rows.extend(commands(&terms.routine));
    rows.extend(reach(terms));
    rows.extend(limits(&terms.budget, is_one_of_many));

    rows.push(Label::From.says(format!("{} at {}", exact(&terms.base.name), short_id(&terms.base.commit))));
    if !proposal.left_behind.is_empty() {
        rows.push(Label::From.says(format!("uncommitted and left behind: {}", names(&proposal.left_behind))));
    }
    let result = exact(&terms.destination.describe());
    if is_one_of_many {
        rows.push(Label::Result.says(exact(&result_of_each(&terms.destination))));
        rows.push(Label::Result.details(result));
    } else {
        rows.push(Label::Result.says(result));
    }
    rows
}

pub fn limits(budget: &Budget, is_one_of_many: bool) -> Vec<Row> {
    if is_one_of_many {
        let cost = Label::Costs.says(format!("at most ${} for one item", budget.usd));
        let rest = format!("{} and {} of work for one item", calls(budget), working_time(budget));
        return vec![cost, Label::Limits.details(rest)];
    }
    vec![
        Label::Costs.says(format!("at most ${}", budget.usd)),
        Label::Ends.says(format!("when it is done, or after {} of work", working_time(budget))),
        Label::Limits.details(calls(budget)),
    ]
}

/// `listed` is how many items the digest shows one by one.
pub fn of_whole(about: &About, listed: usize) -> Vec<Row> {
    let mut rows: Vec<Row> = about.agents.iter().map(|line| Label::Agents.says(exact(line))).collect();
    rows.extend(about.warnings.iter().map(|warning| Label::Warning.says(one_line(warning))));
    let Some(night) = &about.night else { return rows };
    if night.order.len() > 1 || listed != night.order.len() {
        let numbered = night.order.iter().zip(1..).map(|(title, place)| format!("{place}. {}", mention(title)));
        rows.extend(numbered.map(|line| Label::Order.says(line)));
    }
    rows.extend(night.not_tonight.iter().map(|line| Label::LeftOut.says(mention(line))));
    rows.push(Label::Costs.says(format!("at most ${} in all, and likely {}", night.budget.usd, night.likely_cost)));
    rows.push(Label::Ends.says(&night.end));
    rows.push(Label::Limits.details(format!("{} in all", calls(&night.budget))));
    rows
}

fn commands(routine: &Routine) -> Vec<Row> {
    let row = |(name, line): &(String, &str)| Label::WillRun.says(exact(&format!("{name}: {line}")));
    let mut rows: Vec<Row> = routine.lines().iter().map(row).collect();
    if routine.checks.iter().all(|check| check.kind == CheckKind::SetUp) {
        let outcome = if routine.allow_unverified { "the work is delivered unchecked" } else { "a run will refuse" };
        rows.push(Label::WillRun.says(format!("no checks, so {outcome}")));
    }
    if !routine.unchecked.is_empty() {
        let parts = exact(&first_few(routine.unchecked.iter().cloned()).join(", "));
        rows.push(Label::Unchecked.says(format!("{parts}: no check covers a change there")));
    }
    if !routine.left_to_ci.is_empty() {
        rows.push(Label::Unchecked.details(exact(&format!("CI also runs: {}", routine.left_to_ci.join("; ")))));
    }
    if !routine.copy.is_empty() {
        rows.push(Label::CopiesIn.says(exact(&routine.copy.join(", "))));
    }
    rows
}

fn reach(terms: &Terms) -> Vec<Row> {
    if terms.routine.is_unsandboxed() {
        let rules = match terms.permissions.allow.len() {
            0 => String::new(),
            rules => format!(", plus your {}", count(rules, "allow rule")),
        };
        return vec![
            Label::CanReach.says("ALL your files and your network: you chose to go without the sandbox"),
            Label::CanReach.says(format!("agents edit their copy and run the checks{rules}; no git writes, no gh")),
        ];
    }
    let mut rows = vec![Label::CanReach.says("its own copy of the project, and package registries; no credentials")];
    for opening in terms.routine.openings.lines() {
        rows.push(Label::CanReach.says(exact(&format!("also opens {opening}"))));
    }
    rows.push(Label::CanReach.details("agents run any command inside this sandbox; no git writes"));
    rows
}

fn result_of_each(destination: &Destination) -> String {
    match destination {
        Destination::Branch { .. } => "a local branch for each item; nothing is pushed or merged".into(),
        Destination::PullRequest { remote, url, against, .. } => {
            let pull = format!("opens a pull request against {against} and mends its red CI");
            format!("pushes each item to {remote} ({url}), {pull}; never merges")
        }
    }
}

fn is_out_of_scope(surface: &Surface) -> bool {
    !surface.disposition.to_lowercase().trim_start_matches(['`', '*']).starts_with("decided")
}

fn decided(row: &Decision) -> String {
    let who = match row.provenance {
        Provenance::UserAnswered => "you",
        Provenance::UserDelegated => "agent, at your word",
        Provenance::CodebaseDerived => "agent, from the code",
        Provenance::TicketSourced => "agent, from the ticket",
        Provenance::Deferred | Provenance::AgentProposed => "agent's own",
    };
    // The credit comes first, where no text of the agent's can pass for it.
    format!("{} [{who}] {} → {}", row.id, one_line(&row.decision), one_line(&row.resolution))
}

fn names(all: &[String]) -> String {
    let shown = exact(&all[..all.len().min(MOST_NAMES)].join(", "));
    if all.len() > MOST_NAMES { format!("{shown} and {} more", all.len() - MOST_NAMES) } else { shown }
}

fn mention(text: &str) -> String {
    clip(&one_line(text), LONGEST_MENTION)
}
