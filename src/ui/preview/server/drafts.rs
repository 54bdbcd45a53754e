//! Comments that are not sent yet. A browser keeps each port's storage apart, so they are kept with the repository.

use serde::{Deserialize, Serialize};
use tsify::Tsify;

use super::reply::{self, Reply};
use crate::base::failure::Result;
use crate::system::context::Context;
use crate::system::machine::Machine;
use crate::system::places::Repository;
use crate::system::{lock, store};

const FILE: &str = "unsent-comments.json";

#[derive(Serialize, Deserialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct Draft {
    /// Its item's key.
    item: String,
    /// The commit that was on the screen. On another, its line may be somewhere else.
    head: String,
    file: String,
    line: u32,
    /// Whether its line is one that the change removed.
    is_removed: bool,
    code: String,
    text: String,
}

impl Draft {
    fn is_at_place_of(&self, other: &Self) -> bool {
        let is_same_version = self.item == other.item && self.head == other.head;
        is_same_version && self.file == other.file && self.line == other.line && self.is_removed == other.is_removed
    }
}

pub async fn list(context: &Context) -> Reply {
    let machine = &*context.machine;
    let drafts = match Repository::find(machine, &context.dir).await? {
        Some(repository) => read(machine, &repository.state(FILE)).await?,
        None => Vec::new(),
    };
    Ok(reply::json(&drafts))
}

/// Each replaces any on its line, or without text removes that. Those of other pages stay.
pub async fn change(context: &Context, changes: Vec<Draft>) -> Reply {
    let machine = &*context.machine;
    let path = Repository::require(machine, &context.dir).await?.state(FILE);
    let work = async {
        let mut drafts = read(machine, &path).await?;
        for change in changes {
            drafts.retain(|draft| !draft.is_at_place_of(&change));
            if !change.text.is_empty() {
                drafts.push(change);
            }
        }
        store::write_content_with_spare(machine, &path, &drafts).await
    };
    lock::briefly(machine, &format!("{path}.lock"), Box::pin(work)).await?;
    Ok(reply::json(&()))
}

async fn read(machine: &dyn Machine, path: &str) -> Result<Vec<Draft>> {
    Ok(store::read_content(machine, path).await?.unwrap_or_default())
}
