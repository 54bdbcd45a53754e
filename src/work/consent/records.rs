//! Where an item's record is kept, and which of its rows a host's event backs.

use rustc_hash::FxHashSet;

use crate::base::failure::Result;
use crate::base::paths;
use crate::project::Project;
use crate::rules::decisions::{Item, Record, evidence};
use crate::system::machine::Machine;
use crate::system::{files, store};

/// A record quotes its item, and a spec may have 1 MiB.
const LARGEST_MIB: u64 = 4;

#[derive(Debug, Clone)]
pub struct Loaded {
    pub record: Record,
    /// Absent if the item has no record yet, and `record` is the minimal one.
    pub path: Option<String>,
    /// The rows that claimed a person in the file, with nothing to back them. They now read `agent-proposed`.
    pub unbacked: Vec<String>,
}

/// Our own copy, else the ticket's, else a committed one, else second-shift's. One that fails the lint is exit 3.
pub async fn load(machine: &dyn Machine, project: &Project, item: &Item) -> Result<Loaded> {
    let Some((path, text)) = read(machine, project, item).await? else {
        return Ok(Loaded { record: Record::minimal(item), path: None, unbacked: Vec::new() });
    };
    let mut record = Record::parse_clean(&path, &text)?;
    let mut known = vouchers(machine, project, &item.key).await?;
    // Someone with write access has agreed to these rows.
    known.extend(posted(item).iter().flat_map(|record| &record.decisions).map(evidence::voucher));
    let unbacked = evidence::demote_unbacked(&mut record, &known);
    if is_minimal(&record, item) && !record.is_redacted_from(item) {
        // Nobody decided anything in it, so it follows the item.
        record = Record::minimal(item);
    } else if record.goal.is_empty() {
        record.goal = Record::minimal(item).goal;
    }
    Ok(Loaded { record, path: Some(path), unbacked })
}

/// The path and text of the item's record, if it has one.
pub async fn read(machine: &dyn Machine, project: &Project, item: &Item) -> Result<Option<(String, String)>> {
    if let (Some(ticket), Some(posted)) = (item.ticket(), posted(item)) {
        // `agree` removes our copy, so one that says more than the ticket's words is a later intake.
        let own = files::read_edited(machine, &path(project, item)?, LARGEST_MIB).await?;
        if own.is_none_or(
            |text| matches!(Record::parse(&text), (record, faults) if faults.is_empty() && is_minimal(&record, item)),
        ) {
            return Ok(Some((ticket.url.clone(), posted.to_markdown())));
        }
    }
    let theirs = project.config.paths.pipeline_state_dir.as_deref().unwrap_or(".claude/pipeline-state");
    let mut others = vec![committed_path(project, item), format!("{theirs}/{}-ledger.md", item.key)];
    others.extend(item.ticket().map(|ticket| format!("{theirs}/{}-ledger.md", ticket.name)));
    for path in
        std::iter::once(path(project, item)?).chain(others.into_iter().map(|path| paths::join(&project.root, &path)))
    {
        if let Some(text) = files::read_edited(machine, &path, LARGEST_MIB).await? {
            return Ok(Some((path, text)));
        }
    }
    Ok(None)
}

/// Writes the record and vouches for each row that claims a person, so the caller must have checked those.
pub async fn save(machine: &dyn Machine, project: &Project, item: &Item, record: &Record) -> Result<String> {
    let claims = record.decisions.iter().filter(|row| row.provenance.claims_a_person());
    // Those of the file being replaced stay, in case the write below never happens.
    let mut all = vouchers(machine, project, &item.key).await?;
    all.extend(claims.map(evidence::voucher));
    all.sort();
    all.dedup();
    store::write_content(machine, &vouchers_path(project, &item.key)?, &all).await?;
    let path = path(project, item)?;
    files::replace(machine, &path, record.to_markdown().as_bytes()).await.map(|()| path)
}

/// A record's file, found without its item.
pub struct Kept {
    pub key: String,
    pub path: String,
    /// Whether it is in the checkout, as a merged branch leaves it.
    pub is_committed: bool,
}

/// Our own copies, then the committed records of other items.
pub async fn all(machine: &dyn Machine, project: &Project) -> Result<Vec<Kept>> {
    let Some(repository) = &project.repository else { return Ok(Vec::new()) };
    let committed = paths::join(&project.root, project.config.plans_dir());
    let places = [
        (repository.state("records"), String::new(), ".md", false),
        (committed, format!("{}-", project.name()), "-decisions.md", true),
    ];
    let mut all = Vec::new();
    let mut keys = FxHashSet::default();
    for (dir, prefix, suffix, is_committed) in places {
        for name in files::file_names(machine, &dir).await? {
            // A clone's folder may have another name than the one that the record was written in.
            let Some(key) = name.strip_suffix(suffix).map(|stem| stem.strip_prefix(&prefix).unwrap_or(stem)) else {
                continue;
            };
            if keys.insert(key.to_owned()) {
                all.push(Kept { key: key.into(), path: paths::join(&dir, &name), is_committed });
            }
        }
    }
    Ok(all)
}

pub fn path(project: &Project, item: &Item) -> Result<String> {
    Ok(project.require_repository()?.state(&format!("records/{}.md", item.key)))
}

/// Where a delivered branch holds it, from the project's root.
pub fn committed_path(project: &Project, item: &Item) -> String {
    paths::join(project.config.plans_dir(), &format!("{}-{}-decisions.md", project.name(), item.key))
}

fn posted(item: &Item) -> Option<&Record> {
    Some(&item.ticket()?.posted()?.record)
}

/// Whether it holds nothing but the item's words as they then were.
fn is_minimal(record: &Record, item: &Item) -> bool {
    let then = Item { title: record.title.clone(), entry: record.item_text.clone(), spec: None, ..item.clone() };
    *record == Record::minimal(&then)
}

/// What backs the rows of the item's record that claim a person.
pub async fn vouchers(machine: &dyn Machine, project: &Project, key: &str) -> Result<Vec<String>> {
    Ok(store::read_content_or_forget(machine, &vouchers_path(project, key)?).await?.unwrap_or_default())
}

fn vouchers_path(project: &Project, key: &str) -> Result<String> {
    Ok(project.require_repository()?.state(&format!("vouchers/{key}.json")))
}
