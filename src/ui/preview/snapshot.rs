//! A backlog's files at one moment, as they travel to the page.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use tsify::Tsify;

use crate::base::failure::{Failure, Result};
use crate::base::{paths, text};
use crate::project::backlog::{BacklogDir, LARGEST_FILE_MIB, is_markdown};
use crate::rules::backlog::{Index, Sources};
use crate::system::files;
use crate::system::machine::{Machine, found};
use crate::system::places::Repository;
use crate::work::branches::{self, BranchFate, DeliveredBranch};

/// It names no absolute path, since an exported page is meant to be passed on.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, Tsify)]
pub struct Snapshot {
    /// The name of the project's folder.
    pub project: String,
    /// Each file's text, by its path from the backlog's folder.
    #[tsify(type = "Record<string, string>")]
    pub files: BTreeMap<String, String>,
    /// Breakouts that could not be read, each with the reason.
    #[tsify(type = "Record<string, string>")]
    pub unread: BTreeMap<String, String>,
    #[tsify(type = "Record<string, string>")]
    pub delivered: Deliveries,
}

/// How each entry stands that is delivered and has not shipped, by its item's key.
pub type Deliveries = BTreeMap<String, String>;

impl Snapshot {
    /// What `ready` reads, and the histories: any edit may add a link that only they explain.
    /// The breakouts `kept` are read even if no open entry links to them.
    pub async fn read(machine: &dyn Machine, folder: &BacklogDir, kept: &[String]) -> Result<Self> {
        let real_root = machine.real_path(&folder.root).await?;
        let real_dir = machine.real_path(&folder.dir).await?;
        for name in top_files() {
            let Some(real) = found(machine.real_path(&folder.path(name)).await)? else { continue };
            if !is_markdown(&real) || [&real_root, &real_dir].iter().all(|dir| paths::below(dir, &real).is_none()) {
                return Err(Failure::usage(format!(
                    "{} is a link to something that is not the project's Markdown, so the previewer will not show \
                     it. Replace the link with the file.",
                    folder.path(name)
                )));
            }
        }
        let mut sources = folder.load(machine).await?.sources;
        let unlinked = kept.iter().filter(|path| sources.text(path).is_none()).cloned().collect();
        folder.read_pages(machine, &mut sources, unlinked).await?;
        let mut texts: BTreeMap<_, _> = sources.files().map(|(path, text)| (path.into(), text.into())).collect();
        for name in top_files().filter(|name| sources.text(name).is_none()) {
            let text = files::read_edited(machine, &folder.path(name), LARGEST_FILE_MIB).await?;
            texts.extend(text.map(|text| (name.to_owned(), text)));
        }
        let relative = |why: &str| {
            let dirs = [&real_dir, &folder.dir, &real_root, &folder.root];
            dirs.iter().fold(why.to_owned(), |why, dir| why.replace(&format!("{dir}/"), ""))
        };
        Ok(Self {
            project: text::one_line(paths::file_name(&folder.root)),
            files: texts,
            unread: sources.unread().map(|(path, why)| (path.into(), relative(why))).collect(),
            delivered: Deliveries::new(),
        })
    }

    pub(super) fn sources(&self) -> Sources {
        let mut sources: Sources = self.files.iter().collect();
        self.unread.iter().for_each(|(path, why)| sources.set_unread(path, why.clone()));
        sources
    }
}

/// Git knows these, and the backlog's files do not.
pub async fn deliveries(machine: &dyn Machine, root: &str) -> Result<Deliveries> {
    let Some(repository) = Repository::find(machine, root).await? else { return Ok(Deliveries::new()) };
    let standing = |(delivery, fate): (DeliveredBranch, BranchFate)| match fate {
        _ if let Some(why) = &delivery.seen.held => Some((delivery.key, format!("Held: {why}"))),
        BranchFate::Waiting => {
            Some((delivery.key, format!("Waits for a merge: {}", delivery.url.unwrap_or(delivery.branch))))
        }
        BranchFate::Merged(_) => Some((delivery.key, "Merged: run `thirdshift ship --merged`".into())),
        BranchFate::Dropped => None,
    };
    let fates = branches::fates_and_holds(machine, &repository).await?;
    Ok(fates.into_iter().filter(|(delivery, _)| delivery.is_entry).filter_map(standing).collect())
}

/// The indexes, then their histories.
pub(super) fn top_files() -> impl Iterator<Item = &'static str> {
    Index::ALL.into_iter().map(Index::file).chain(Index::ALL.into_iter().filter_map(Index::history_file))
}
