//! The morning's account of a night: what to merge, what is parked, what to decide, and where time and money went.

use std::collections::BTreeSet;

use jiff::{SignedDuration, Timestamp, tz::TimeZone};
use serde_json::{Value, json};

use super::stacking::RESOLVE;
use super::{Branch, Conflict, Entry, ItemFate, NightSummary, Trial};
use crate::base::end_time;
use crate::base::failure::{Exit, Result};
use crate::base::outline::Outline;
use crate::base::text::first_few;
use crate::base::text::{self, count};
use crate::engine::workflow::{Kind, Listing, Liveness, State};
use crate::rules::night::Cause;
use crate::rules::spent::Spent;
use crate::system::machine::Machine;
use crate::system::places::Repository;
use crate::work::branches::CHANGED;
use crate::work::run::summary::describe_flakes;

/// The label of the list of each item's time and money.
pub const ACCOUNTS: &str = "Time and money";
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

    pub fn outline(&self, out: &mut Outline, machine: &dyn Machine) {
        let Self { summary, state, standing } = self;
        let standing = match (standing, &state.ended) {
            (Liveness::Running, _) => Some(format!("It is still going on: {}.", state.doing(machine))),
            (Liveness::Crashed, _) => Some(cut_short("Its process died", state)),
            (_, Some(ended)) if !summary.is_proved => Some(format!("It did not start. {}", ended.summary)),
            (_, Some(ended)) if matches!(ended.exit, Exit::Interrupted | Exit::Terminated) => {
                Some(cut_short(STOPPED, state))
            }
            _ => None,
        };
        summary.outline(out, state, standing.as_deref(), machine.now(), &machine.time_zone());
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

    /// `standing` says that the night is still going on, or died.
    pub fn outline(&self, out: &mut Outline, state: &State, standing: Option<&str>, now: Timestamp, zone: &TimeZone) {
        out.heading(&format!("The night from {}: {}", end_time::moment(self.begun, now, zone), self.headline()));
        standing.into_iter().for_each(|standing| out.line(standing));
        self.merging(out);
        self.evidence(out);
        let explained = |entry: &Entry| {
            let branch = entry.branch.as_ref().map(|branch| format!(" ({})", branch.name)).unwrap_or_default();
            format!("{}{branch}{}{}", entry.title, if entry.why.is_empty() { "" } else { ": " }, entry.why)
        };
        let parked = |entry: &Entry| match &entry.way_on {
            Some(command) => format!("{} To go on: {command}", explained(entry)),
            None => explained(entry),
        };
        out.list("Failed, and left for the next night", self.failed().map(explained));
        out.list("Parked", self.with(ItemFate::Parked).map(parked));
        let decisions = self.items.iter().flat_map(|entry| entry.decisions.iter().map(move |text| (entry, text)));
        out.list("For you to decide", decisions.map(|(entry, text)| format!("{}: {text}", entry.title)));
        let unfinished = if standing.is_some() { "Unfinished" } else { "Unfinished, for the next night" };
        out.list(unfinished, self.with(ItemFate::Unfinished).map(explained));
        out.list("Not started", first_few(self.with(ItemFate::Waiting).map(explained)));
        out.list("Left out", first_few(self.with(ItemFate::Held).map(explained)));
        out.list("Notes", self.notes.iter().cloned());
        out.list("Repaired", self.repairs.iter().cloned());
        self.accounts(out, state, zone);
    }

    pub fn to_merge(&self) -> impl Iterator<Item = &Entry> {
        self.merge_order().into_iter().map(|id| &self.items[id])
    }

    pub fn merging(&self, out: &mut Outline) {
        let step = |(id, place): (usize, usize)| {
            let entry = &self.items[id];
            let under = self.titles(self.beneath(id).iter().filter(|other| self.items[**other].awaits_merge()));
            let under = if under.is_empty() { under } else { format!(", on top of {under}") };
            let Branch { name, url, is_changed, resolved, .. } = entry.branch.clone().unwrap_or_default();
            let resolved = match first_few(resolved.into_iter()).join(", ") {
                files if files.is_empty() => files,
                files => format!(". An agent resolved its conflict in {files}, and that was checked and reviewed"),
            };
            let changed = if is_changed { format!(". {CHANGED}") } else { String::new() };
            format!("{place}. {}: {}{under}{resolved}{changed}", url.unwrap_or(name), entry.title)
        };
        out.list(
            &format!("Merge into {}, in this order", self.base.name),
            self.merge_order().into_iter().zip(1..).map(step),
        );
        let branches = || self.to_merge().filter_map(|entry| entry.branch.as_ref());
        let has_local = branches().any(|it| it.url.is_none());
        let has_pulls = branches().any(|it| it.url.is_some());
        match &self.trial {
            None if has_local => out.line(
                "These have not been tried together. Once the night is over, `thirdshift night --restack` does that.",
            ),
            Some(trial) if has_local || has_pulls => {
                self.trial(out, trial, if has_pulls { "Tried together" } else { "Or merge once" });
            }
            _ => {}
        }
        let ship = format!("{}`thirdshift ship --merged`", if has_pulls { "pull, then " } else { "" });
        let restack = has_local.then(|| "for what is left, `thirdshift night --restack`".to_owned());
        let steps: Vec<String> = branches().any(|it| it.is_entry).then_some(ship).into_iter().chain(restack).collect();
        if !steps.is_empty() {
            out.fact("After merging", &steps.join(", and "));
        }
    }

    fn trial(&self, out: &mut Outline, trial: &Trial, label: &str) {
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
                let log = text::tail(log, 400);
                out.fact("Red when merged", &format!("{holds}, and {names} failed there. {log}"));
            }
        }
    }

    fn evidence(&self, out: &mut Outline) {
        for (label, proven) in [("Proven", true), ("Not proven", false)] {
            let alike = self.to_merge().filter(|entry| entry.proven == Some(proven));
            let titles = first_few(alike.map(|entry| entry.title.clone()));
            if !titles.is_empty() {
                out.fact(label, &titles.join(", "));
            }
        }
        let mut flaky: BTreeSet<String> = self.items.iter().flat_map(|entry| entry.flaky.clone()).collect();
        flaky.extend(self.trial.iter().flat_map(|trial| trial.verdict.flaky_names()));
        if !flaky.is_empty() {
            out.fact("Flaky", &describe_flakes(&flaky));
        }
    }

    fn accounts(&self, out: &mut Outline, state: &State, zone: &TimeZone) {
        let from = end_time::clock(self.begun, zone);
        let to = end_time::clock(self.through, zone);
        let calls = count(state.spent.calls as usize, "call");
        let jobs = count(self.jobs, "job");
        let cost = state.spent.cost();
        let limit = state.budget.usd;
        out.fact("Spent", &format!("{cost} of ${limit:.2}, {calls}, from {from} to {to} at {jobs}"));
        let account = |entry: &Entry| {
            let cost = entry.cost();
            let waits = WAITS.iter().map(|cause| (entry.time(*cause), cause)).filter(|(time, _)| time.as_secs() > 0);
            let waits: Vec<_> =
                waits.map(|(time, cause)| format!("{} for {}", text::span(time), cause.name())).collect();
            let waits = if waits.is_empty() { String::new() } else { format!("; waited {}", waits.join(", ")) };
            format!("{}: {cost}, {} of work{waits}", entry.title, text::span(entry.time(Cause::Working)))
        };
        let worked = self.items.iter().filter(|entry| entry.has_worked());
        out.list(ACCOUNTS, worked.map(account));
    }

    pub(super) fn titles<'a>(&self, ids: impl Iterator<Item = &'a usize>) -> String {
        first_few(ids.map(|id| self.items[*id].title.clone())).join(" + ")
    }
}

impl Entry {
    /// In this night alone.
    pub fn cost(&self) -> String {
        let all = self.spent;
        let earlier = self.spent_earlier;
        let unpriced = all.unpriced.saturating_sub(earlier.unpriced);
        Spent { usd: (all.usd - earlier.usd).max(0.0), unpriced, ..all }.cost()
    }

    pub fn time(&self, cause: Cause) -> SignedDuration {
        self.spans.iter().filter(|span| span.cause == cause).map(|span| span.to.duration_since(span.from)).sum()
    }
}

pub(super) fn cut_short(how: &str, night: &State) -> String {
    format!("{how}. To go on: thirdshift night --resume {}", night.id)
}
