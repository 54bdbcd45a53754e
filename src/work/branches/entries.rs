//! Which backlog entry a delivery is about. A key changes with its title, and when a namesake comes or goes.

use serde::{Deserialize, Serialize};

use super::{BranchFate, DeliveredBranch, fates_and_holds};
use crate::base::failure::Result;
use crate::base::text::{one_line, sha256};
use crate::project::backlog::BacklogDir;
use crate::rules::backlog::{Backlog, UnitId};
use crate::rules::decisions::{BacklogItems, Item, Source};
use crate::system::machine::Machine;
use crate::system::places::Repository;

/// How the entry could be told from the others when it was delivered.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Likeness {
    /// A hash of its words without the title.
    body: String,
    /// It has such words, and no other entry had the same.
    is_distinct: bool,
    /// A trailer with its title may be another entry's.
    pub has_namesake: bool,
}

impl Likeness {
    pub async fn of(machine: &dyn Machine, root: &str, item: &Item) -> Self {
        let mut likeness = Self { body: body(&item.title, &item.entry), ..Self::default() };
        if matches!(item.source, Source::Backlog { .. })
            && let Ok(Some(folder)) = BacklogDir::find(machine, root).await
            && let Ok(backlog) = folder.load(machine).await
        {
            let items = BacklogItems::new(&backlog, "");
            let others = || backlog.ids().filter(|id| items.key(*id) != item.key);
            likeness.has_namesake = others().any(|id| backlog.name(id) == item.title);
            likeness.is_distinct =
                likeness.body != body("", "") && !others().any(|id| body_of(&backlog, id) == likeness.body);
        }
        likeness
    }
}

impl DeliveredBranch {
    /// Whether the unit says what the delivered entry said, whatever its title.
    pub fn has_words_of(&self, backlog: &Backlog, id: UnitId) -> bool {
        self.likeness.body == body_of(backlog, id)
    }
}

/// The units that these deliveries are about: by key, or else by their words.
pub fn locate<'a>(
    backlog: &Backlog,
    fates: &'a [(DeliveredBranch, BranchFate)],
) -> Vec<(UnitId, &'a DeliveredBranch, &'a BranchFate)> {
    if fates.is_empty() {
        return Vec::new();
    }
    let items = BacklogItems::new(backlog, "");
    let by_words = |delivered: &DeliveredBranch| {
        let may_be = |id: &UnitId| delivered.likeness.is_distinct || one_line(backlog.name(*id)) == delivered.title;
        let is_free = |id: &UnitId| !fates.iter().any(|(other, _)| other.key == items.key(*id));
        let mut alike = backlog.ids().filter(may_be).filter(|id| delivered.has_words_of(backlog, *id)).filter(is_free);
        alike.next().filter(|_| alike.next().is_none())
    };
    let unit = |delivered: &DeliveredBranch| items.with_key(&delivered.key).or_else(|| by_words(delivered));
    let entries = fates.iter().filter(|(delivered, _)| delivered.is_entry);
    entries.filter_map(|(delivered, fate)| Some((unit(delivered)?, delivered, fate))).collect()
}

/// The units that are delivered, merged or not, and have not shipped.
pub async fn in_backlog(
    machine: &dyn Machine,
    dir: &str,
    backlog: &Backlog,
) -> Result<Vec<(UnitId, DeliveredBranch, BranchFate)>> {
    let Some(repo) = Repository::find(machine, dir).await? else { return Ok(Vec::new()) };
    let mut fates = fates_and_holds(machine, &repo).await?;
    fates.retain(|(_, fate)| *fate != BranchFate::Dropped);
    Ok(locate(backlog, &fates).into_iter().map(|(id, delivered, fate)| (id, delivered.clone(), fate.clone())).collect())
}

/// The key under which the entry `key` of the project at `root` was delivered, if that was another.
pub async fn former_key(
    machine: &dyn Machine,
    root: &str,
    key: &str,
    fates: &[(DeliveredBranch, BranchFate)],
) -> Result<Option<String>> {
    if fates.iter().all(|(delivered, _)| !delivered.is_entry || delivered.key == *key) {
        return Ok(None);
    }
    let Some(folder) = BacklogDir::find(machine, root).await? else { return Ok(None) };
    let backlog = folder.load(machine).await?;
    let own = BacklogItems::new(&backlog, "").with_key(key);
    let found =
        locate(&backlog, fates).into_iter().find(|(id, delivered, _)| Some(*id) == own && delivered.key != *key);
    Ok(found.map(|(_, delivered, _)| delivered.key.clone()))
}

fn body_of(backlog: &Backlog, id: UnitId) -> String {
    body(backlog.name(id), &backlog.own_text(id))
}

/// A slice's title is in two places of its text.
fn body(title: &str, text: &str) -> String {
    let rest = title.split(": ").fold(letters(text), |rest, part| rest.replacen(&letters(part), "", 1));
    sha256(rest.as_bytes())[..16].to_owned()
}

/// What is left of text without its markup and layout.
fn letters(text: &str) -> String {
    text.chars().filter(|c| c.is_alphanumeric()).collect()
}
