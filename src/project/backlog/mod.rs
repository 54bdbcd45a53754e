//! A backlog on disk: finding it, reading it and changing it.

mod breakouts;
mod edits;
pub mod import;

use futures_util::future::join;

pub use self::breakouts::is_markdown;
use crate::base::failure::{Failure, Result};
use crate::base::paths;
use crate::base::together::join_all;
use crate::rules::backlog::{Backlog, Code, Index, Sources};
use crate::system::files;
use crate::system::machine::{DirEntry, Machine, found};
use crate::system::places::Repository;

/// Where a project may keep its backlog. A new one goes in the first.
pub const FOLDERS: [&str; 2] = [".claude", ".nightshift"];
pub const LARGEST_FILE_MIB: u64 = 64;

#[derive(Debug, Clone)]
pub struct BacklogDir {
    /// The project.
    pub root: String,
    /// The folder that holds the indexes.
    pub dir: String,
    /// What the folder held when it was found.
    listed: Vec<DirEntry>,
}

impl BacklogDir {
    /// Looks in `start` and upward, but not above a repository's top.
    pub async fn find(machine: &dyn Machine, start: &str) -> Result<Option<Self>> {
        for root in paths::ancestors(start) {
            let found = Self::at(machine, root).await?;
            if found.is_some() || files::exists(machine, &paths::join(root, ".git")).await? {
                return Ok(found);
            }
        }
        Ok(None)
    }

    pub async fn require(machine: &dyn Machine, start: &str) -> Result<Self> {
        Self::find(machine, start).await?.ok_or_else(|| Self::missing_in(start))
    }

    pub fn missing_in(start: &str) -> Failure {
        Failure::usage(format!("There is no backlog in {start}.")).hint("`thirdshift add feature TITLE` starts one.")
    }

    /// The backlog that [`Self::find`] gives, or else the place for one at the repository's top. It writes nothing.
    pub async fn find_or_new(machine: &dyn Machine, start: &str) -> Result<Self> {
        if let Some(folder) = Self::find(machine, start).await? {
            return Ok(folder);
        }
        let repository = Repository::find(machine, start).await?;
        Self::open(machine, repository.as_ref().map_or(start, |repository| &repository.root), FOLDERS[0]).await
    }

    /// The backlog of exactly this project.
    pub async fn at(machine: &dyn Machine, root: &str) -> Result<Option<Self>> {
        let [first, second] = FOLDERS.map(|folder| Self::open(machine, root, folder));
        match join(first, second).await {
            (Err(failure), _) | (_, Err(failure)) => Err(failure),
            (Ok(first), Ok(second)) if first.has_indexes() && second.has_indexes() => Err(Failure::usage(format!(
                "Both {} and {} hold backlog indexes. Keep them in one folder.",
                first.dir, second.dir
            ))),
            (Ok(first), Ok(second)) => Ok([first, second].into_iter().find(Self::has_indexes)),
        }
    }

    /// The folder as it is, which may be empty or absent.
    pub async fn open(machine: &dyn Machine, root: &str, folder: &str) -> Result<Self> {
        let dir = paths::join(root, folder);
        Ok(Self { root: root.into(), listed: found(machine.list(&dir).await)?.unwrap_or_default(), dir })
    }

    /// Reads and resolves the indexes and their breakouts.
    pub async fn load(&self, machine: &dyn Machine) -> Result<Backlog> {
        self.settle(machine).await?;
        self.load_settled(machine).await
    }

    /// For a folder that [`Self::is_settled`]. It changes nothing.
    pub async fn load_settled(&self, machine: &dyn Machine) -> Result<Backlog> {
        let mut sources = Sources::default();
        self.read_into(machine, &mut sources, &Index::ALL.map(Index::file)).await?;
        self.read_breakouts(machine, &mut sources).await?;
        let backlog = Backlog::resolve(sources);
        if !backlog.errors().any(|error| error.code == Code::UnknownTarget) {
            return Ok(backlog);
        }
        // Histories only grow, and matter only to explain a link that leads nowhere.
        let mut sources = backlog.sources;
        self.read_into(machine, &mut sources, &histories()).await?;
        Ok(Backlog::resolve(sources))
    }

    /// Also reads the histories, and the breakouts that no open entry links to.
    pub async fn load_all(&self, machine: &dyn Machine) -> Result<Backlog> {
        self.settle(machine).await?;
        let mut sources = Sources::default();
        self.read_into(machine, &mut sources, &[&Index::ALL.map(Index::file)[..], &histories()].concat()).await?;
        self.read_all_pages(machine, &mut sources).await?;
        Ok(Backlog::resolve(sources))
    }

    /// The absolute path of one of the backlog's files.
    pub fn path(&self, file: &str) -> String {
        paths::join(&self.dir, self.listed_as(file).unwrap_or(file))
    }

    /// The path of one of the backlog's files as seen from `dir`, for messages.
    pub fn path_from(&self, dir: &str, file: &str) -> String {
        let path = self.path(file);
        let mut routes =
            paths::ancestors(dir).enumerate().take_while(|(_, base)| paths::below(&self.root, base).is_some());
        let route = routes.find_map(|(up, base)| Some("../".repeat(up) + paths::below(base, &path)?));
        route.unwrap_or(path)
    }

    async fn read_into(&self, machine: &dyn Machine, sources: &mut Sources, names: &[&str]) -> Result<()> {
        let texts = join_all(
            names.iter().map(async |name| files::read_edited(machine, &self.path(name), LARGEST_FILE_MIB).await),
        )
        .await;
        for (name, text) in names.iter().zip(texts) {
            match text? {
                Some(text) => sources.set(name, text),
                None => breakouts::refuse_dead_link(&self.listed, &self.dir, self.listed_as(name).unwrap_or(name))?,
            }
        }
        Ok(())
    }

    pub fn has_indexes(&self) -> bool {
        Index::ALL.iter().any(|index| self.listed_as(index.file()).is_some())
    }

    /// The indexes and histories that exist, as they are spelled.
    pub fn listed_files(&self) -> Vec<String> {
        let files = Index::ALL.map(Index::file).into_iter().chain(histories());
        files.filter_map(|file| self.listed_as(file)).map(str::to_owned).collect()
    }

    /// `Features.md` works on a Mac, so it works everywhere.
    fn listed_as(&self, file: &str) -> Option<&str> {
        let names = || self.listed.iter().map(|entry| entry.name.as_str());
        names().find(|name| *name == file).or_else(|| names().find(|name| name.eq_ignore_ascii_case(file)))
    }
}

fn histories() -> Vec<&'static str> {
    Index::ALL.iter().filter_map(|index| index.history_file()).collect()
}
