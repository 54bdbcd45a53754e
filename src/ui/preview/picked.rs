//! Finding the backlog among files that a person dropped on the page. Only the backlog's own files are read.

use std::collections::{BTreeMap, BTreeSet};

use super::snapshot::{Snapshot, top_files};
use crate::base::failure::{Failure, Result};
use crate::base::paths;
use crate::project::backlog::{FOLDERS, LARGEST_FILE_MIB, is_markdown};
use crate::rules::backlog::{Index, Sources};
use crate::system::files;

/// Give it what [`Picked::wanted`] asks for until that is nothing, then call [`Picked::snapshot`].
pub struct Picked {
    offered: BTreeSet<String>,
    /// The folder that holds the indexes. It is empty for loose files.
    dir: String,
    /// The offered path of each backlog file that is still to be read.
    awaited: BTreeMap<String, String>,
    sources: Sources,
    has_linked: bool,
}

impl Picked {
    pub fn new(offered: Vec<String>) -> Result<Self> {
        let is_index = |path: &&String| Index::ALL.iter().any(|index| is_named(path, index.file()));
        let dirs: BTreeSet<&str> = offered.iter().filter(is_index).map(|path| parent(path)).collect();
        // A project may have a FEATURES.md of its own, and examples deeper down.
        let rank = |dir: &str| (!FOLDERS.contains(&paths::file_name(dir)), dir.split('/').count());
        let best = dirs.iter().map(|dir| rank(dir)).min();
        let dir = match dirs.into_iter().filter(|dir| Some(rank(dir)) == best).collect::<Vec<_>>()[..] {
            [dir] => dir.to_owned(),
            [first, second, ..] => {
                return Err(Failure::usage(format!("Both {first} and {second} hold backlog indexes."))
                    .hint("Open one of them."));
            }
            [] => {
                return Err(Failure::usage(
                    "There is no FEATURES.md, BUGS.md or QUICK_WINS.md in that. Open the project, its .claude or \
                     .nightshift folder, or the files themselves.",
                ));
            }
        };
        let offered_as = |name| offered.iter().find(|path| parent(path) == dir && is_named(path, name)).cloned();
        let awaited = top_files().filter_map(|name| Some((name.to_owned(), offered_as(name)?))).collect();
        Ok(Self {
            offered: offered.into_iter().collect(),
            dir,
            awaited,
            sources: Sources::default(),
            has_linked: false,
        })
    }

    /// Each file to read next: its name in the backlog, and its path as offered.
    pub fn wanted(&mut self) -> Vec<(String, String)> {
        if self.awaited.is_empty() && !std::mem::replace(&mut self.has_linked, true) {
            let linked: Vec<String> = self.sources.linked_breakouts().into_iter().map(str::to_owned).collect();
            for name in linked {
                // Loose files come without their folders.
                let places = [paths::join(&self.dir, &name), paths::file_name(&name).to_owned()];
                match places.into_iter().find(|path| self.offered.contains(path)) {
                    Some(path) if is_markdown(&path) => _ = self.awaited.insert(name, path),
                    Some(_) => self.sources.set(&name, String::new()),
                    None => {}
                }
            }
        }
        std::mem::take(&mut self.awaited).into_iter().collect()
    }

    pub fn give(&mut self, name: &str, bytes: Vec<u8>) -> Result<()> {
        match files::decode_edited(name, bytes, LARGEST_FILE_MIB) {
            Ok(text) => self.sources.set(name, text),
            Err(failure) if self.has_linked => self.sources.set_unread(name, failure.to_string()),
            Err(failure) => return Err(failure),
        }
        Ok(())
    }

    pub fn snapshot(&self) -> Snapshot {
        let project = self.dir.rsplit('/').find(|name| !name.is_empty() && !FOLDERS.contains(name));
        let owned = |(path, text): (&str, &str)| (path.to_owned(), text.to_owned());
        Snapshot {
            project: project.unwrap_or("Your files").to_owned(),
            files: self.sources.files().map(owned).collect(),
            unread: self.sources.unread().map(owned).collect(),
            ..Snapshot::default()
        }
    }
}

fn is_named(path: &str, name: &str) -> bool {
    paths::file_name(path).eq_ignore_ascii_case(name)
}

fn parent(path: &str) -> &str {
    paths::parent(path).unwrap_or("")
}
