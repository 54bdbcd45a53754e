//! Reading breakouts, without ever following a link out of the project.

use std::borrow::Cow;
use std::cell::LazyCell;
use std::collections::BTreeMap;

use futures_util::future::join;
use rustc_hash::FxHashMap;

use super::{BacklogDir, LARGEST_FILE_MIB};
use crate::base::failure::{Failure, Result};
use crate::base::paths;
use crate::base::together::join_all;
use crate::rules::backlog::{BREAKOUT_FOLDERS, Sources, folded};
use crate::system::files;
use crate::system::machine::{DirEntry, FileKind, Machine, found};

/// How many files are read at once. A machine that answers slowly gains; none runs out of handles.
const AT_ONCE: usize = 64;

/// The project and its backlog folder, with symbolic links resolved. The folder may itself be a link.
pub(super) struct Bounds([String; 2]);

impl BacklogDir {
    pub(super) async fn read_breakouts(&self, machine: &dyn Machine, sources: &mut Sources) -> Result<()> {
        let linked = sources.linked_breakouts().into_iter().map(str::to_owned).collect();
        self.read_pages(machine, sources, linked).await
    }

    pub(super) async fn read_all_pages(&self, machine: &dyn Machine, sources: &mut Sources) -> Result<()> {
        let mut pages: Vec<String> = sources.linked_breakouts().into_iter().map(str::to_owned).collect();
        for folder in BREAKOUT_FOLDERS {
            // A folder that leads out of the project is reported at the links into it.
            pages.extend(self.pages_in(machine, folder).await.unwrap_or_default());
        }
        pages.sort_unstable();
        pages.dedup();
        self.read_pages(machine, sources, pages).await
    }

    pub(super) async fn pages_in(&self, machine: &dyn Machine, folder: &str) -> Result<Vec<String>> {
        let (_, kinds) = self.list_within(machine, &self.bounds(machine).await?, folder).await?.unwrap_or_default();
        Ok(kinds.keys().filter(|name| is_markdown(name)).map(|name| format!("{folder}/{name}")).collect())
    }

    /// Listing each folder once tells which files exist and which are links, at no cost for each file.
    pub async fn read_pages(&self, machine: &dyn Machine, sources: &mut Sources, pages: Vec<String>) -> Result<()> {
        if pages.is_empty() {
            return Ok(());
        }
        let bounds = self.bounds(machine).await?;
        let mut folders: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
        pages.iter().for_each(|page| folders.entry(paths::parent(page).unwrap_or("")).or_default().push(page));
        for (folder, pages) in folders {
            let (real, kinds) = match self.list_within(machine, &bounds, folder).await {
                Ok(Some(listing)) => listing,
                Ok(None) => continue,
                Err(failure) => {
                    pages.iter().for_each(|page| sources.set_unread(page, failure.to_string().clone()));
                    continue;
                }
            };
            // `login.md` opens `Login.md` on a Mac, so it does everywhere.
            let spellings =
                LazyCell::new(|| kinds.keys().map(|name| (folded(name), name)).collect::<FxHashMap<_, _>>());
            let respelled = |page: &str| {
                let name = paths::file_name(page);
                let listed = (!kinds.contains_key(name)).then(|| spellings.get(&folded(name)))??;
                Some([&page[..page.len() - name.len()], listed.as_str()].concat())
            };
            let pages: Vec<Cow<str>> =
                pages.into_iter().map(|page| respelled(page).map_or(page.into(), Cow::from)).collect();
            let read = async |page: &Cow<str>| {
                let name = paths::file_name(page);
                let path = match kinds.get(name) {
                    None => None,
                    Some(FileKind::File) => Some([&real, "/", name].concat()),
                    Some(_) => bounds.real_path(machine, &format!("{real}/{name}")).await?,
                };
                match path {
                    Some(path) if is_markdown(name) && is_markdown(&path) => {
                        // Asking each one's size first would double the calls.
                        let bytes = found(machine.read(&path).await)?;
                        bytes.map(|bytes| files::decode_edited(&path, bytes, LARGEST_FILE_MIB)).transpose()
                    }
                    // Whatever else an entry links to is not ours to read.
                    other => Ok(other.map(|_| String::new())),
                }
            };
            for pages in pages.chunks(AT_ONCE) {
                for (page, text) in pages.iter().zip(join_all(pages.iter().map(&read)).await) {
                    match text {
                        Ok(text) => text.into_iter().for_each(|text| sources.set(page, text)),
                        Err(failure) => sources.set_unread(page, failure.to_string()),
                    }
                }
            }
        }
        Ok(())
    }

    pub(super) async fn bounds(&self, machine: &dyn Machine) -> Result<Bounds> {
        let (root, dir) = join(machine.real_path(&self.root), machine.real_path(&self.dir)).await;
        Ok(Bounds([found(root)?.unwrap_or(self.root.clone()), found(dir)?.unwrap_or(self.dir.clone())]))
    }

    /// A folder's real path and what it holds.
    pub(super) async fn list_within(
        &self,
        machine: &dyn Machine,
        bounds: &Bounds,
        folder: &str,
    ) -> Result<Option<(String, FxHashMap<String, FileKind>)>> {
        let path = paths::join(&self.dir, folder);
        if paths::below(&self.root, &path).is_none() {
            return Err(leaves_project(folder));
        }
        let Some(real) = bounds.real_path(machine, &path).await? else { return Ok(None) };
        let entries = found(machine.list(&real).await)?.unwrap_or_default();
        Ok(Some((real, entries.into_iter().map(|entry| (entry.name, entry.kind)).collect())))
    }
}

impl Bounds {
    /// Where writing to `path` really lands. Neither it nor its folder need exist.
    pub(super) async fn place_for(&self, machine: &dyn Machine, path: &str) -> Result<String> {
        for existing in paths::ancestors(path) {
            if let Some(real) = self.real_path(machine, existing).await? {
                let rest = &path[existing.len()..];
                if let Some(absent) = rest.split('/').find(|name| !name.is_empty()) {
                    refuse_dead_link(&found(machine.list(&real).await)?.unwrap_or_default(), existing, absent)?;
                }
                return Ok([&real, rest].concat());
            }
        }
        Ok(path.into())
    }

    pub(super) async fn real_path(&self, machine: &dyn Machine, path: &str) -> Result<Option<String>> {
        match found(machine.real_path(path).await)? {
            Some(real) if self.0.iter().all(|bound| paths::below(bound, &real).is_none()) => Err(leaves_project(path)),
            real => Ok(real),
        }
    }
}

pub fn is_markdown(name: &str) -> bool {
    name.rsplit_once('.').is_some_and(|(_, end)| end.eq_ignore_ascii_case("md") || end.eq_ignore_ascii_case("markdown"))
}

/// For a name that could not be opened. Taking a link to nothing for a missing file would end in replacing the link.
pub(super) fn refuse_dead_link(listed: &[DirEntry], dir: &str, name: &str) -> Result<()> {
    if files::is_dead_link(listed, name) {
        return Err(Failure::usage(format!(
            "{dir}/{name} is a link to a file that does not exist. Correct or delete it."
        )));
    }
    Ok(())
}

fn leaves_project(path: &str) -> Failure {
    Failure::usage(format!("{} leads out of the project.", crate::base::text::one_line(path)))
}
