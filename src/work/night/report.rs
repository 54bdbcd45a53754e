//! The morning's account of a night: what to merge, what is parked, what to decide, and where time and money went.

use std::collections::BTreeSet;

use jiff::{SignedDuration, Timestamp, tz::TimeZone};
use serde_json::{Value, json};

use super::stacking::RESOLVE;
use super::{Branch, Conflict, Entry, ItemFate, NightSummary, Trial};
use crate::base::failure::{Exit, Result};
use crate::base::outline::Outline;
use crate::base::text::first_few;
use crate::base::text::{self, count};
use crate::base::{end_time, excerpt};
use crate::engine::workflow::{Ended, Kind, Listing, Liveness, State};
use crate::rules::night::Cause;
use crate::rules::spent::Spent;
use crate::system::machine::Machine;
use crate::system::places::Repository;
use crate::work::run::report::{ItemQuestion, ItemReport, ProofReport, Standing, resolved_conflict, to_do};
use crate::work::run::summary::{Route, describe_flakes};

pub(super) const STOPPED: &str = "It was stopped";
const WAITS: [Cause; 9] = [
    Cause::Quota,
    Cause::Outage,
    Cause::Login,
    Cause::Stopped,
    Cause::Blocker,
    Cause::Slot,
    Cause::Budget,
    Cause::Time,
    Cause::Reserve,
];

/// A night as it stands now.
pub struct Report {
    pub summary: NightSummary,
    pub state: State,
    pub standing: Liveness,
}

impl Report {
    /// The nights that were at work since then, or by default the latest. Newest first.
    pub async fn since(machine: &dyn Machine, repository: &Repository, since: Option<Timestamp>) -> Result<Vec<Self>> {
        let mut reports = Vec::new();
        let nights = Listing::of(machine, repository).await?.of_kinds(&[Kind::Night]);
        let nights = match since {
            Some(since) => nights.since(since),
            None => nights.latest(2),
        };
        for (folder, state) in nights.read(machine).await {
            if since.map_or(reports.is_empty(), |since| state.updated >= since) {
                let Ok(mut summary) = NightSummary::load(machine, &folder).await else { continue };
                summary.refresh(machine, repository).await?;
                reports.push(Self { standing: folder.standing(machine, &state).await?, summary, state });
            }
        }
        Ok(reports)
    }

    pub fn is_over(&self) -> bool {
        let was_stopped = |ended: &Ended| matches!(ended.exit, Exit::Interrupted | Exit::Terminated);
        self.state.ended.as_ref().is_some_and(|ended| !was_stopped(ended))
    }

    pub fn outline_heading(&self, out: &mut Outline, machine: &dyn Machine) {
        let caveat = self.caveat(machine);
        self.summary.outline_heading(out, caveat.as_deref(), machine.now(), &machine.time_zone());
    }

    /// That the night is still going on, died or never started.
    fn caveat(&self, machine: &dyn Machine) -> Option<String> {
        let Self { summary, state, standing } = self;
        let more_time = if summary.end <= machine.now() { " --for 2h" } else { "" };
        let cut_short = |how: &str| format!("{how}. To go on: `thirdshift night --resume {}{more_time}`", state.id);
        match (standing, &state.ended) {
            (Liveness::Running, _) => Some(format!("It is still going on: {}.", state.doing(machine))),
            (Liveness::Crashed, _) => Some(cut_short("Its process died")),
            (_, Some(ended)) if !summary.is_proved => Some(format!("It did not start. {}", ended.summary)),
            _ if !self.is_over() => Some(cut_short(STOPPED)),
            _ => None,
        }
    }

    pub fn to_json(&self) -> Value {
        let mut json = self.summary.to_json(&self.state);
        json["standing"] = json!(self.standing);
        json
    }
}

impl NightSummary {
    /// `3 delivered, 1 parked, 2 not started`.
    pub fn headline(&self) -> String {
        let others = [
            (ItemFate::Merged, "merged"),
            (ItemFate::Parked, "parked"),
            (ItemFate::Unfinished, "unfinished"),
            (ItemFate::Waiting, "not started"),
        ];
        let own = |fate| self.with(fate).filter(|entry| fate != ItemFate::Merged || entry.has_worked()).count();
        let others = others.iter().map(|(fate, name)| (own(*fate), name)).filter(|(many, _)| *many > 0);
        let delivered = self.with(ItemFate::Delivered).count();
        let mut parts =
            Vec::from_iter((delivered > 0 || own(ItemFate::Merged) == 0).then(|| format!("{delivered} delivered")));
        let failed = self.failed().count();
        parts.extend((failed > 0).then(|| format!("{failed} failed")));
        parts.extend(others.map(|(many, name)| format!("{many} {name}")));
        if let Some(trial) = &self.trial {
            parts.extend((!trial.conflicts.is_empty()).then(|| count(trial.conflicts.len(), "conflict")));
            parts.extend((!trial.verdict.red.is_empty()).then(|| "red when merged".into()));
        }
        parts.join(", ")
    }

    /// Running out of time is how a night is meant to end. Running out of money is not.
    pub fn exit(&self) -> Exit {
        let is_unsound = self.trial.as_ref().is_some_and(|trial| !trial.is_sound());
        let has_left = |cause: Cause| self.items.iter().any(|entry| entry.is_open() && entry.why == cause.as_reason());
        if has_left(Cause::Login) {
            Exit::Usage
        } else if is_unsound || self.with(ItemFate::Parked).chain(self.failed()).next().is_some() {
            Exit::Failed
        } else if has_left(Cause::Budget) {
            Exit::BudgetSpent
        } else {
            Exit::Done
        }
    }

    pub fn to_json(&self, state: &State) -> Value {
        let step = |entry: &Entry| {
            let Branch { name, head, url, is_changed, .. } = entry.branch.clone().unwrap_or_default();
            json!({ "title": entry.title, "branch": name, "head": head, "url": url, "isChanged": is_changed })
        };
        let merge: Vec<Value> = self.to_merge().map(step).collect();
        let mut all =
            json!({ "format": 1, "id": state.id, "merge": merge, "budget": state.budget, "spent": state.spent });
        if let (Some(all), Value::Object(own)) = (all.as_object_mut(), json!(self)) {
            all.extend(own);
        }
        all
    }

    /// What the night prints at its end: the report without the items' details. `caveat` says that it was stopped.
    pub fn outline(&self, out: &mut Outline, state: &State, caveat: Option<&str>, now: Timestamp, zone: &TimeZone) {
        self.outline_heading(out, caveat, now, zone);
        self.merging(out);
        self.outline_stopped(out, caveat.is_none());
        to_do::questions(out, &(0..self.items.len()).map(|id| self.item_report(id)).collect::<Vec<_>>());
        self.outline_rest(out);
        if self.items.iter().any(Entry::has_worked) {
            out.fact("Each item with its proof", "`thirdshift report`");
        }
        self.outline_accounts(out, state, zone);
        out.mark_code();
    }

    fn outline_heading(&self, out: &mut Outline, caveat: Option<&str>, now: Timestamp, zone: &TimeZone) {
        let begun = end_time::moment(self.begun, now, zone);
        out.heading(&format!("The night from {begun} {}: {}", end_time::zone_name(self.begun, zone), self.headline()));
        caveat.into_iter().for_each(|caveat| out.line(caveat));
    }

    /// The items that were begun and have nothing to merge.
    pub fn outline_stopped(&self, out: &mut Outline, is_over: bool) {
        let parked = |entry: &Entry| to_do::why_stopped(&entry.title, &entry.why, entry.way_on.as_deref());
        out.list(Standing::Parked.label(), self.with(ItemFate::Parked).map(parked));
        out.list("Failed, and left for the next night", self.failed().map(Entry::explained));
        let unfinished = if is_over { "Unfinished, for the next night" } else { Standing::Unfinished.label() };
        out.list(unfinished, self.with(ItemFate::Unfinished).map(Entry::explained));
    }

    /// What asks for nothing.
    pub fn outline_rest(&self, out: &mut Outline) {
        out.list(Standing::NotStarted.label(), first_few(self.with(ItemFate::Waiting).map(Entry::explained)));
        out.list(Standing::LeftOut.label(), first_few(self.with(ItemFate::Held).map(Entry::explained)));
        out.list("Notes", self.notes.iter().cloned());
        out.list("Repaired", self.repairs.iter().cloned());
    }

    pub fn to_merge(&self) -> impl Iterator<Item = &Entry> {
        self.merge_order().into_iter().map(|id| &self.items[id])
    }

    /// What to merge, how that went when it was tried, and the commands.
    pub fn merging(&self, out: &mut Outline) {
        let items: Vec<ItemReport> = self.merge_order().into_iter().map(|id| self.item_report(id)).collect();
        to_do::merges(out, &items);
        self.outline_trial(out);
        to_do::commands(out, &items);
        out.mark_code();
    }

    /// As much of it as the night itself knows.
    fn item_report(&self, id: usize) -> ItemReport {
        let entry = &self.items[id];
        let Branch { url, is_changed, resolved, .. } = entry.branch.clone().unwrap_or_default();
        let beneath = self.beneath(id).into_iter().map(|other| &self.items[other]);
        let question = |text: &String| ItemQuestion {
            id: String::new(),
            text: text.clone(),
            detail: String::new(),
            recommended: Route::Track,
            is_lesson: false,
        };
        ItemReport {
            key: entry.key.clone(),
            title: entry.title.clone(),
            standing: entry.standing(),
            into: self.base.name.clone(),
            on_top_of: beneath.filter(|other| other.awaits_merge()).map(|other| other.title.clone()).collect(),
            proof: entry.proven.map(|proven| ProofReport { proven, why: String::new(), tests: Vec::new() }),
            flags: Vec::from_iter((!resolved.is_empty()).then(|| resolved_conflict(&resolved))),
            questions: entry.decisions.iter().map(question).collect(),
            unchecked: entry.unchecked.clone(),
            url,
            is_changed,
            ..ItemReport::default()
        }
    }

    pub fn outline_trial(&self, out: &mut Outline) {
        let mut branches = self.to_merge().filter_map(|entry| entry.branch.as_ref());
        match &self.trial {
            Some(trial) if branches.next().is_some() => self.trial(out, trial),
            None if branches.any(|branch| branch.url.is_none()) => out.line(
                "These have not been tried together. Once the night is over, `thirdshift night --restack` does that.",
            ),
            _ => {}
        }
        let mut flaky: BTreeSet<String> = self.items.iter().flat_map(|entry| entry.flaky.clone()).collect();
        flaky.extend(self.trial.iter().flat_map(|trial| trial.verdict.flaky_names()));
        if !flaky.is_empty() {
            out.fact("Flaky", &describe_flakes(&flaky));
        }
    }

    fn trial(&self, out: &mut Outline, trial: &Trial) {
        let label = "Tried together";
        let sides = |conflict: &Conflict| {
            let Conflict { item, files, with, .. } = conflict;
            let with = if with.is_empty() { self.base.name.clone() } else { self.titles(with.iter()) };
            format!(
                "{} conflicts with {with} in {}",
                self.items[*item].title,
                first_few(files.iter().cloned()).join(", ")
            )
        };
        let left = |conflict: &Conflict| match conflict.why.as_str() {
            "" => sides(conflict),
            why => format!("{}. It was left as it was: {why}.", sides(conflict)),
        };
        out.list("Conflicts", trial.conflicts.iter().map(left));
        let is_local =
            |conflict: &Conflict| self.items[conflict.item].branch.as_ref().is_some_and(|it| it.url.is_none());
        if trial.conflicts.iter().any(is_local) {
            out.fact("For a conflict", RESOLVE);
        }
        let holds = match self.merge_order().iter().all(|id| trial.merged.contains(id)) {
            _ if trial.merged.is_empty() => return,
            true => format!("{} holds them all", trial.branch),
            false => format!("{} holds only {}", trial.branch, self.titles(trial.merged.iter())),
        };
        if trial.branch != self.branch {
            out.line(&format!("{} was left as it is: you have changed it or checked it out.", self.branch));
        }
        let verdict = &trial.verdict;
        match verdict.red.trim_end() {
            "" if verdict.runs.is_empty() => out.fact(label, &format!("{holds}. No check ran.")),
            "" => out.fact(label, &format!("{holds}, and passes the checks.")),
            log => {
                let names = verdict.red_names();
                out.fact("Red when merged", &format!("{holds}, and {names} failed there."));
                out.output("Its output", &excerpt::failure(log));
            }
        }
    }

    pub fn outline_spending(&self, out: &mut Outline, state: &State, zone: &TimeZone) {
        let from = end_time::clock(self.begun, zone);
        let to = end_time::clock(self.through, zone);
        let zone = end_time::zone_name(self.through, zone);
        let calls = count(state.spent.calls as usize, "call");
        let jobs = count(self.jobs, "job");
        let cost = state.spent.cost_against(state.budget.usd);
        out.fact("Spent", &format!("{cost}, {calls}, from {from} to {to} {zone} at {jobs}{}", self.spending_since()));
    }

    /// `; $1.20 more on its items since`, or nothing.
    pub fn spending_since(&self) -> String {
        let own = self.items.iter().filter(|entry| entry.has_worked());
        match own.map(|entry| entry.spent_since.usd).sum::<f64>() {
            usd if usd > 0.0 => format!("; ${usd:.2} more on its items since"),
            _ => String::new(),
        }
    }

    pub fn outline_accounts(&self, out: &mut Outline, state: &State, zone: &TimeZone) {
        self.outline_spending(out, state, zone);
        let account = |entry: &Entry| {
            let cost = entry.cost();
            let waits = WAITS.iter().map(|cause| (entry.time(*cause), cause)).filter(|(time, _)| time.as_secs() > 0);
            let waits: Vec<_> =
                waits.map(|(time, cause)| format!("{} for {}", text::span(time), cause.name())).collect();
            let waits = if waits.is_empty() { String::new() } else { format!("; waited {}", waits.join(", ")) };
            format!("{}: {cost}, {} of work{waits}", entry.title, text::span(entry.time(Cause::Working)))
        };
        let worked = self.items.iter().filter(|entry| entry.has_worked());
        out.list("By item", worked.map(account));
    }

    pub(super) fn titles<'a>(&self, ids: impl Iterator<Item = &'a usize>) -> String {
        first_few(ids.map(|id| self.items[*id].title.clone())).join(" + ")
    }
}

impl Entry {
    /// In this night alone.
    pub fn cost(&self) -> String {
        let all = self.spent;
        let usd = all.usd - self.spent_earlier.usd - self.spent_since.usd;
        let unpriced = all.unpriced.saturating_sub(self.spent_earlier.unpriced + self.spent_since.unpriced);
        Spent { usd: usd.max(0.0), unpriced, ..all }.cost()
    }

    pub fn standing(&self) -> Standing {
        match self.fate {
            ItemFate::Delivered | ItemFate::Earlier => Standing::ToMerge,
            ItemFate::Merged => Standing::Merged,
            ItemFate::Parked => Standing::Parked,
            ItemFate::Unfinished => Standing::Unfinished,
            ItemFate::Waiting => Standing::NotStarted,
            ItemFate::Held => Standing::LeftOut,
            ItemFate::Moved => Standing::Replaced,
        }
    }

    fn explained(&self) -> String {
        let branch = self.branch.as_ref().map(|branch| format!(" ({})", branch.name)).unwrap_or_default();
        format!("{}{branch}{}{}", self.title, if self.why.is_empty() { "" } else { ": " }, self.why)
    }

    pub fn time(&self, cause: Cause) -> SignedDuration {
        self.spans.iter().filter(|span| span.cause == cause).map(|span| span.to.duration_since(span.from)).sum()
    }
}

pub(super) fn cut_short(how: &str, night: &State) -> String {
    format!("{how}. To go on: `thirdshift night --resume {}`", night.id)
}
