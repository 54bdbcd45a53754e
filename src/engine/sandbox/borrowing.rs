//! Filling the sandbox's package caches from the user's. We choose the files, and `js/sandbox/borrower.ts` moves them.

use std::collections::BTreeMap;

use serde::Serialize;
use tsify::Tsify;

use crate::base::paths;
use crate::rules::sandbox::loans::Loan;
use crate::system::machine::{DirEntry, FileKind, Machine};

/// What the borrower does, in this order. Whatever is in the caches already stays.
#[derive(Default, Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct BorrowerOrders {
    /// Each is removed if it leads nowhere: the user may have emptied their cache since.
    earlier_links: Vec<String>,
    /// Files and folders.
    copies: Vec<Transfer>,
    links: Vec<Transfer>,
}

#[derive(Serialize, Tsify)]
pub struct Transfer {
    source: String,
    own: String,
}

struct Match {
    /// From the top of the search.
    path: String,
    /// It is known only of a name that a `*` has found.
    is_link: bool,
}

struct Search<'a> {
    machine: &'a dyn Machine,
    /// A lockfile's patterns all start in the same few folders.
    listed: BTreeMap<String, Vec<DirEntry>>,
}

impl BorrowerOrders {
    pub async fn new(machine: &dyn Machine, loans: &[Loan]) -> Self {
        let mut orders = Self::default();
        let mut search = Search { machine, listed: BTreeMap::new() };
        for loan in loans {
            orders.add_links(&mut search, loan).await;
            orders.add_copies(&mut search, loan).await;
        }
        orders
    }

    async fn add_links(&mut self, search: &mut Search<'_>, loan: &Loan) {
        for pattern in &loan.linked {
            for earlier in search.matches(&loan.to, pattern).await {
                self.earlier_links.push(paths::join(&loan.to, &earlier.path));
            }
            for found in search.matches(&loan.from, pattern).await {
                let link = Transfer::within(loan, &found.path);
                if search.machine.stat(&link.source).await.is_ok_and(|stat| stat.kind == FileKind::Dir) {
                    self.links.push(link);
                }
            }
        }
    }

    async fn add_copies(&mut self, search: &mut Search<'_>, loan: &Loan) {
        for pattern in &loan.copied {
            for found in search.matches(&loan.from, pattern).await {
                if !found.is_link {
                    self.copies.push(Transfer::within(loan, &found.path));
                } else if let Some(target) = target_within(search.machine, &loan.from, &found.path).await {
                    self.copies.push(Transfer::within(loan, &target));
                    let source = paths::join(&loan.to, &target);
                    self.links.push(Transfer { source, own: paths::join(&loan.to, &found.path) });
                }
            }
        }
    }
}

impl Transfer {
    fn within(loan: &Loan, path: &str) -> Self {
        Self { source: paths::join(&loan.from, path), own: paths::join(&loan.to, path) }
    }
}

impl Search<'_> {
    /// The paths below `top` that the pattern may stand for. They need not be there.
    async fn matches(&mut self, top: &str, pattern: &str) -> Vec<Match> {
        let mut found = vec![Match { path: String::new(), is_link: false }];
        for part in pattern.split('/') {
            for folder in std::mem::take(&mut found) {
                if !part.contains('*') {
                    found.push(Match { path: paths::join(&folder.path, part), is_link: false });
                    continue;
                }
                let entries = self.list(paths::join(top, &folder.path)).await;
                for entry in entries.iter().filter(|entry| fast_glob::glob_match(part, &entry.name)) {
                    let path = paths::join(&folder.path, &entry.name);
                    found.push(Match { path, is_link: entry.kind == FileKind::Other });
                }
            }
        }
        found
    }

    async fn list(&mut self, folder: String) -> &[DirEntry] {
        if !self.listed.contains_key(&folder) {
            let entries = self.machine.list(&folder).await.unwrap_or_default();
            self.listed.insert(folder.clone(), entries);
        }
        &self.listed[&folder]
    }
}

/// Where a link below `top` leads, from `top`. `None` if that is outside, or nowhere.
async fn target_within(machine: &dyn Machine, top: &str, link: &str) -> Option<String> {
    let target = machine.real_path(&paths::join(top, link)).await.ok()?;
    let top = machine.real_path(top).await.ok()?;
    paths::below(&top, &target).filter(|inside| !inside.is_empty()).map(String::from)
}
