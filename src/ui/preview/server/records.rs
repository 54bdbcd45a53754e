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
use crate::rules::decisions::{Record, digest, evidence};
use crate::system::context::Context;
use crate::system::files;
use crate::system::machine::Machine;
use crate::ui::preview::markdown;
use crate::work::consent::Agreements;
use crate::work::consent::records::{self, Kept};

#[derive(Serialize, Tsify)]
#[tsify(missing_as_null)]
struct RecordsModel {
    records: Vec<RecordListing>,
    /// The one that was asked for, or else the first.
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

pub async fn list(context: &Context, wanted: Option<&str>) -> Reply {
    let machine = &*context.machine;
    let wanted = wanted.map(|key| percent_decode_str(key).decode_utf8_lossy());
    let project = Project::load(machine, &context.dir).await?;
    let all = records::all(machine, &project).await?;
    let chosen = all.iter().position(|kept| Some(kept.key.as_str()) == wanted.as_deref()).unwrap_or(0);
    let mut answer = RecordsModel { records: Vec::new(), shown: None };
    for (at, kept) in all.iter().enumerate() {
        let (mut record, problems) = read(machine, &project, kept).await;
        if record.title.is_empty() {
            record.title = kept.key.clone();
        }
        let mut note = vec![count(record.decisions.len(), "decision")];
        note.extend((!problems.is_empty()).then(|| count(problems.len(), "problem")));
        note.extend(kept.is_committed.then(|| "committed".into()));
        answer.records.push(RecordListing {
            key: kept.key.clone(),
            title: record.title.clone(),
            note: note.join(", "),
        });
        if at == chosen {
            answer.shown = Some(model(machine, &project, kept, record, problems).await?);
        }
    }
    Ok(reply::json(&answer))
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

async fn model(
    machine: &dyn Machine,
    project: &Project,
    kept: &Kept,
    record: Record,
    problems: Vec<String>,
) -> Result<RecordModel> {
    let vouchers = records::vouchers(machine, project, &kept.key).await?;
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
        key: kept.key.clone(),
        path: from_root(project, kept).into(),
        agreement: agreement(machine, project, &kept.key, &record).await?,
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

async fn agreement(machine: &dyn Machine, project: &Project, key: &str, record: &Record) -> Result<Option<String>> {
    let agreements = Agreements::of(machine, project)?;
    let now = machine.now();
    let said = |words: String, then: &Record| match then.without_item_text() == record.without_item_text() {
        true => Some(words),
        false => Some(format!("{words} What was agreed differs from this file.")),
    };
    for work in agreements.holders().await? {
        if let Ok(terms) = agreements.held(&work, key).await {
            return Ok(said(format!("Agreed, and held by {work}."), &terms.record));
        }
    }
    let standing = agreements.standing(key).await?.filter(|given| given.obstacle(&given.origin, now).is_none());
    Ok(standing.and_then(|given| {
        said(format!("Agreed {}.", end_time::moment(given.given_at, now, &machine.time_zone())), &given.terms.record)
    }))
}

fn from_root<'a>(project: &Project, kept: &'a Kept) -> &'a str {
    paths::below(&project.root, &kept.path).unwrap_or(&kept.path)
}
