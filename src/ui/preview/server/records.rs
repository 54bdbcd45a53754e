//! The decision records' route. It only reads: agreement is given at a terminal or in a session, never here.

use percent_encoding::percent_decode_str;
use serde::Serialize;
use tsify::Tsify;

use super::reply::{self, Reply};
use crate::base::failure::Result;
use crate::base::text::count;
use crate::base::{end_time, paths};
use crate::project::Project;
use crate::rules::decisions::record::{Decision, Provenance};
use crate::rules::decisions::{Agreement, Record, Source, Terms, digest, evidence};
use crate::system::context::Context;
use crate::system::files;
use crate::system::machine::Machine;
use crate::ui::preview::markdown;
use crate::work::consent::records::{self, Kept};
use crate::work::consent::{self, Agreements};

#[derive(Serialize, Tsify)]
#[tsify(missing_as_null)]
struct RecordsModel {
    records: Vec<RecordListing>,
    /// The one that was asked for, or the first if none was.
    shown: Option<RecordModel>,
}

#[derive(Serialize, Tsify)]
struct RecordListing {
    key: String,
    title: String,
    note: String,
}

#[derive(Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
#[tsify(missing_as_null)]
struct RecordModel {
    key: String,
    title: String,
    path: String,
    goal: String,
    /// What is known of an agreement to it.
    agreement: Option<String>,
    problems: Vec<String>,
    decisions: Vec<RecordDecision>,
    /// Its other parts, each with a title. None is empty.
    lists: Vec<(&'static str, Vec<String>)>,
    checks: Vec<String>,
    notes_html: String,
}

#[derive(Serialize, Tsify)]
struct RecordDecision {
    id: String,
    question: String,
    answer: String,
    source: RecordSource,
    /// Who decided, in words.
    by: &'static str,
}

#[derive(Serialize, Tsify)]
#[serde(rename_all = "lowercase")]
enum RecordSource {
    Person,
    Fact,
    Agent,
    Open,
}

/// A record from a file, or from an agreement.
struct Listed {
    key: String,
    path: String,
    is_committed: bool,
    record: Record,
    problems: Vec<String>,
}

pub async fn list(context: &Context, wanted: Option<&str>) -> Reply {
    let machine = &*context.machine;
    let wanted = wanted.map(|key| percent_decode_str(key).decode_utf8_lossy());
    let project = Project::load(machine, &context.dir).await?;
    let mut all = Vec::new();
    for kept in records::all(machine, &project).await? {
        let (record, problems) = read(machine, &project, &kept).await;
        let path = from_root(&project, &kept).into();
        all.push(Listed { key: kept.key, path, is_committed: kept.is_committed, record, problems });
    }
    for terms in agreed_without_a_file(machine, &project, &all).await? {
        let path = "Agreed without an intake, so no file holds it".into();
        all.push(Listed { key: terms.item.key, path, is_committed: false, record: terms.record, problems: Vec::new() });
    }
    let mut answer = RecordsModel { records: Vec::new(), shown: None };
    for mut listed in all {
        if listed.record.title.is_empty() {
            listed.record.title = listed.key.clone();
        }
        answer.records.push(listed.listing());
        let is_wanted = wanted.as_deref().is_none_or(|key| key.is_empty() || key == listed.key);
        if is_wanted && answer.shown.is_none() {
            answer.shown = Some(model(context, &project, listed).await?);
        }
    }
    Ok(reply::json(&answer))
}

impl Listed {
    fn listing(&self) -> RecordListing {
        let mut note = vec![count(self.record.decisions.len(), "decision")];
        note.extend((!self.problems.is_empty()).then(|| count(self.problems.len(), "problem")));
        note.extend(self.is_committed.then(|| "committed".into()));
        RecordListing { key: self.key.clone(), title: self.record.title.clone(), note: note.join(", ") }
    }
}

async fn agreed_without_a_file(machine: &dyn Machine, project: &Project, known: &[Listed]) -> Result<Vec<Terms>> {
    let Ok(agreements) = Agreements::of(machine, project) else { return Ok(Vec::new()) };
    let mut all = agreements.agreed_terms().await?;
    all.retain(|terms| !known.iter().any(|listed| listed.key == terms.item.key));
    Ok(all)
}

/// As much as can be read, and what is wrong with the rest.
async fn read(machine: &dyn Machine, project: &Project, kept: &Kept) -> (Record, Vec<String>) {
    match files::read_text(machine, &kept.path).await {
        Ok(text) => {
            let (record, violations) = Record::parse(&text.unwrap_or_default());
            let path = from_root(project, kept);
            (record, violations.iter().map(|found| format!("{path}:{}: {}.", found.line, found.message)).collect())
        }
        Err(failure) => (Record::default(), vec![failure.to_string()]),
    }
}

async fn model(context: &Context, project: &Project, listed: Listed) -> Result<RecordModel> {
    let Listed { key, path, record, problems, .. } = listed;
    let vouchers = records::vouchers(&*context.machine, project, &key).await?;
    let regions = record.open_regions.iter().map(|row| {
        let then = if row.pauses { "pause and ask" } else { "take a reversible default, and flag it" };
        format!("{} — {then}", row.region)
    });
    let frames =
        record.frames.iter().map(|row| format!("{}, {}: {} ({})", row.route, row.state, row.must_show, row.frame));
    let lists = [
        ("Out of scope", record.exclusions.clone()),
        ("Left open", regions.collect()),
        ("Surfaces", record.surfaces.iter().map(|row| format!("{} — {}", row.surface, row.disposition)).collect()),
        ("Design", frames.chain(record.no_design.iter().map(|reason| format!("None — {reason}"))).collect()),
        ("Rigor", record.rigor.iter().map(|rigor| rigor.name().to_owned()).collect()),
    ];
    Ok(RecordModel {
        agreement: agreement(context, project, &key, &record).await?,
        key,
        path,
        problems,
        decisions: record.decisions.iter().map(|row| decision(row, &vouchers)).collect(),
        lists: lists.into_iter().filter(|(_, lines)| !lines.is_empty()).collect(),
        checks: record.checks.iter().map(|line| digest::exact(line)).collect(),
        notes_html: markdown::to_html(&record.notes, &|_| None),
        title: record.title,
        goal: record.goal,
    })
}

/// A row credits the person only if a host's event backs it.
fn decision(row: &Decision, vouchers: &[String]) -> RecordDecision {
    let (source, by) = match row.provenance {
        claim if claim.claims_a_person() && !vouchers.contains(&evidence::voucher(row)) => {
            (RecordSource::Agent, "Claims a person; unconfirmed here")
        }
        Provenance::UserAnswered => (RecordSource::Person, "You answered"),
        Provenance::UserDelegated => (RecordSource::Person, "You delegated"),
        Provenance::CodebaseDerived => (RecordSource::Fact, "From the code"),
        Provenance::TicketSourced => (RecordSource::Fact, "From the ticket"),
        Provenance::Deferred => (RecordSource::Open, "Deferred"),
        Provenance::AgentProposed => (RecordSource::Agent, "The agent's proposal"),
    };
    RecordDecision { id: row.id.clone(), question: row.decision.clone(), answer: row.resolution.clone(), source, by }
}

async fn agreement(context: &Context, project: &Project, key: &str, record: &Record) -> Result<Option<String>> {
    let machine = &*context.machine;
    let agreements = Agreements::of(machine, project)?;
    for work in agreements.holders().await? {
        if let Ok(terms) = agreements.held(&work, key).await {
            let is_same = terms.record.without_item_text() == record.without_item_text();
            let difference = if is_same { "" } else { " What was agreed differs from this file." };
            return Ok(Some(format!("Agreed, and held by {work}.{difference}")));
        }
    }
    let Some(given) = agreements.standing(key).await? else { return Ok(None) };
    let when = end_time::moment(given.given_at, machine.now(), &machine.time_zone());
    Ok(Some(match lapse(context, project, &given).await {
        Some(cause) => format!("The agreement of {when} has ended: {cause}. You will be asked again."),
        None => format!("Agreed {when}."),
    }))
}

/// Why work could no longer start on it, even from where it was given.
async fn lapse(context: &Context, project: &Project, given: &Agreement) -> Option<String> {
    if let Some(obstacle) = given.obstacle(&given.origin, context.machine.now()) {
        return Some(format!("it {obstacle}"));
    }
    let then = &given.terms;
    let Ok(now) = Box::pin(terms_now(context, project, given)).await else {
        return Some("its item or its record is gone, or cannot be read".into());
    };
    if now.base != then.base {
        return Some(format!("{} has moved since", then.base.name));
    }
    (!now.changes_since(then).is_empty()).then(|| "its item, its record or the settings have changed since".into())
}

async fn terms_now(context: &Context, project: &Project, given: &Agreement) -> Result<Terms> {
    let then = &given.terms.item;
    let top = Context { dir: project.require_repository()?.root.clone(), ..context.clone() };
    let item = match &then.source {
        // The page asks every few seconds, which is too often for a tracker.
        Source::Ticket(_) => then.clone(),
        Source::Spec if then.spec.as_ref().is_some_and(|spec| spec.path.is_none()) => then.clone(),
        Source::Spec => consent::items::find(&top, project, then.argument()).await?,
        _ => consent::items::find(context, project, &then.key).await?,
    };
    let mut proposals = consent::propose(context, project, vec![item], &given.choices).await?;
    Ok(proposals.remove(0).terms)
}

fn from_root<'a>(project: &Project, kept: &'a Kept) -> &'a str {
    paths::below(&project.root, &kept.path).unwrap_or(&kept.path)
}
