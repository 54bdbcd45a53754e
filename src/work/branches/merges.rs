//! Whether a commit holds all of some delivered work, however that was merged.
//!
//! A merge keeps the work's head. A rebase, a cherry-pick or a squash keeps its lines. If the person changed some of
//! those on the way, their commits still claim the work, by its trailer or its record.

use super::DeliveredBranch;
use super::footprint::Footprint;
use crate::base::failure::Result;
use crate::base::text::short_id;
use crate::rules::decisions::layout;
use crate::system::git::{Change, ChangeKind, Git, Log, Logged, Mode};

pub const TRAILER: &str = "Ships: ";
/// How many commits are tried as the squash of work that has been changed again since.
const SQUASHES_TRIED: usize = 5;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Presence {
    Absent,
    /// Some of its commits were picked, and others were not.
    Partial,
    /// By this commit.
    Merged(String),
    Reverted,
}

/// Each title that a commit of `range` says it ships, with that commit, newest first.
pub async fn trailers(git: Git<'_>, range: &str) -> Result<Vec<(String, String)>> {
    let mut found = Vec::new();
    for commit in git.log(Log { mentioning: Some(TRAILER), ..Log::of(range) }).await? {
        found.extend(shipped_titles(&commit).map(|title| (title.to_owned(), commit.short_id.clone())));
    }
    Ok(found)
}

/// Whether HEAD holds all of the item `key`, which another clone delivered and `commit` says it ships.
pub async fn has_arrived(git: Git<'_>, key: &str, title: &str, commit: &str) -> Result<bool> {
    let work = Work { base: &format!("{commit}^"), head: commit, record: None };
    if let Some(comparison) = Comparison::read(git, work, "HEAD").await?
        && comparison.is_reverted().await?
    {
        return Ok(false);
    }
    // Only its branch can tell that the commit is one of several.
    for (_, tip) in git.branch_tips().await?.iter().filter(|(name, _)| name.ends_with(key)) {
        let Some(base) = git.merge_base("HEAD", &[tip]).await? else { continue };
        let is_its_branch = trailers(git, &format!("{base}..{tip}")).await?.iter().any(|(shipped, _)| shipped == title);
        if is_its_branch
            && let Some(comparison) =
                Comparison::read(git, Work { base: &base, head: tip, record: None }, "HEAD").await?
            && !comparison.changes.is_empty()
            && !matches!(comparison.arrival(Some(title)).await?, Presence::Merged(_))
        {
            return Ok(false);
        }
    }
    Ok(true)
}

impl DeliveredBranch {
    pub async fn presence(&self, git: Git<'_>, target: &str) -> Result<Presence> {
        let base = self.reviewed_base.as_ref().unwrap_or(&self.base);
        let work = Work { base, head: &self.head, record: Some(&self.record) };
        let Some(comparison) = Comparison::read(git, work, target).await? else {
            return self.presence_by_trailer(git, target).await;
        };
        let presence = match self.merged_tip(git, target).await? {
            Some(tip) => Presence::Merged(short_id(tip).into()),
            None => comparison.arrival((!self.likeness.has_namesake).then_some(&*self.title)).await?,
        };
        let is_reverted = matches!(presence, Presence::Merged(_)) && comparison.is_reverted().await?;
        Ok(if is_reverted { Presence::Reverted } else { presence })
    }

    /// Whichever `target` holds: what `merge` made of it, its head, or its branch as a person has rewritten it.
    async fn merged_tip(&self, git: Git<'_>, target: &str) -> Result<Option<&str>> {
        if let Some(landing) = &self.landing
            && git.is_ancestor(&landing.commit, target).await?
        {
            return Ok(Some(&landing.commit));
        }
        if git.is_ancestor(&self.head, target).await? {
            return Ok(Some(&self.head));
        }
        let Some(tip) = &self.seen.moved_to else { return Ok(None) };
        // A branch that was reset to its base is in `target` too.
        let is_merged = git.is_ancestor(tip, target).await? && self.trailer_in(git, tip).await?.is_some();
        Ok(is_merged.then_some(tip))
    }

    /// All that is left to go by once git has cleaned its commits away.
    async fn presence_by_trailer(&self, git: Git<'_>, target: &str) -> Result<Presence> {
        if self.likeness.has_namesake || git.resolve(&self.base).await?.is_none() {
            return Ok(Presence::Absent);
        }
        Ok(self.trailer_in(git, target).await?.map_or(Presence::Absent, Presence::Merged))
    }

    async fn trailer_in(&self, git: Git<'_>, target: &str) -> Result<Option<String>> {
        let trailers = trailers(git, &format!("{}..{target}", self.base)).await?;
        Ok(trailers.into_iter().find(|(title, _)| *title == self.title).map(|(_, commit)| commit))
    }
}

#[derive(Clone, Copy)]
struct Work<'a> {
    base: &'a str,
    head: &'a str,
    /// The path that its record has if it was committed.
    record: Option<&'a str>,
}

/// Some work, and what a target has done to its files.
struct Comparison<'a> {
    git: Git<'a>,
    work: Work<'a>,
    target: &'a str,
    /// The work's. They leave out its record, which a hook may format and a person may drop.
    changes: Vec<Change>,
    /// The target's commits that touch those files, newest first.
    commits: Vec<Commit>,
}

struct Commit {
    logged: Logged,
    changes: Vec<Change>,
}

impl<'a> Comparison<'a> {
    /// `None` if this repository lacks the work's commits.
    async fn read(git: Git<'a>, work: Work<'a>, target: &'a str) -> Result<Option<Self>> {
        let mut changes = match git.changes(work.base, work.head).await {
            Err(_) if git.resolve(work.head).await?.is_none() || git.resolve(work.base).await?.is_none() => {
                return Ok(None);
            }
            changes => changes?,
        };
        if changes.len() > 1 {
            changes.retain(|change| Some(&*change.path) != work.record);
        }
        let mut comparison = Self { git, work, target, changes, commits: Vec::new() };
        comparison.commits = comparison.commits_up_to(target).await?;
        Ok(Some(comparison))
    }

    async fn commits_up_to(&self, tip: &str) -> Result<Vec<Commit>> {
        if self.changes.is_empty() || tip == self.work.base {
            return Ok(Vec::new());
        }
        let paths: Vec<&str> = self.changes.iter().map(|change| &*change.path).collect();
        let commits = self.git.commits_changing(&format!("{}..{tip}", self.work.base), &paths).await?;
        Ok(commits.into_iter().map(|(logged, changes)| Commit { logged, changes }).collect())
    }

    /// For work whose head the target lacks. `title` is absent if a trailer with it may be another entry's.
    async fn arrival(&self, title: Option<&str>) -> Result<Presence> {
        if self.commits.is_empty() {
            return Ok(Presence::Absent);
        }
        let own = self.commits_up_to(self.work.head).await?;
        let mut claims = Vec::new();
        for commit in &self.commits {
            if title.is_some_and(|title| shipped_titles(&commit.logged).any(|shipped| shipped == title))
                || self.brings_the_record(commit).await?
            {
                claims.push(commit);
            }
        }
        let replayed = self.count_replayed(&own);
        let lacks_commits = (1..own.len()).contains(&replayed);
        if let Some(newest) = claims.first() {
            let replays = self.commits.iter().filter(|commit| own.iter().any(|own| commit.mentions_of(own) > 0));
            let claiming: Vec<&Commit> = replays.chain(claims.iter().copied()).collect();
            if !lacks_commits && self.is_covered_by(&claiming) {
                return Ok(Presence::Merged(newest.logged.short_id.clone()));
            }
        }
        Ok(match self.commit_with_every_line().await? {
            Some(commit) => Presence::Merged(commit.logged.short_id.clone()),
            None if lacks_commits || !claims.is_empty() => Presence::Partial,
            None => Presence::Absent,
        })
    }

    /// How many of the work's `own` commits the target's messages name. Several may have one subject.
    fn count_replayed(&self, own: &[Commit]) -> usize {
        let is_replayed = |&(at, commit): &(usize, &Commit)| {
            let namesakes_before =
                own[..at].iter().filter(|other| other.logged.subject == commit.logged.subject).count();
            self.commits.iter().map(|theirs| theirs.mentions_of(commit)).sum::<usize>() > namesakes_before
        };
        own.iter().enumerate().filter(is_replayed).count()
    }

    async fn brings_the_record(&self, commit: &Commit) -> Result<bool> {
        let Some(record) = self.work.record.filter(|record| commit.change_to(record).is_some()) else {
            return Ok(false);
        };
        let Some(delivered) = self.git.read_file(self.work.head, record).await? else { return Ok(false) };
        let brought = self.git.read_file(&commit.logged.id, record).await?.unwrap_or_default();
        Ok(layout::canonical(&brought) == layout::canonical(&delivered))
    }

    /// Whether these commits, between them, touch every file of the work.
    fn is_covered_by(&self, commits: &[&Commit]) -> bool {
        self.changes.iter().all(|change| commits.iter().any(|commit| commit.change_to(&change.path).is_some()))
    }

    /// A commit by which the target had all that the work changed.
    async fn commit_with_every_line(&self) -> Result<Option<&Commit>> {
        if !self.is_covered_by(&self.commits.iter().collect::<Vec<_>>()) {
            return Ok(None);
        }
        let squashes = self.commits.iter().rev().filter(|commit| self.is_covered_by(&[commit]));
        for squash in squashes.take(SQUASHES_TRIED) {
            if self.is_all_in(&squash.logged.id).await? {
                return Ok(Some(squash));
            }
        }
        Ok(if self.is_all_in(self.target).await? { self.commits.first() } else { None })
    }

    async fn is_all_in(&self, commit: &str) -> Result<bool> {
        self.every_file_shows(commit, self.work.head, |footprint, text| footprint.is_in(text)).await
    }

    /// Whether each file of the work is in `commit` just as in `model`, or else passes `test`.
    async fn every_file_shows(
        &self,
        commit: &str,
        model: &str,
        test: fn(&Footprint<'_>, &str) -> bool,
    ) -> Result<bool> {
        let differing = self.git.changes(model, commit).await?;
        for change in self.changes.iter().filter(|change| differing.iter().any(|other| other.path == change.path)) {
            if change.old_mode == Mode::Submodule || change.new_mode == Mode::Submodule {
                return Ok(false);
            }
            let text_in =
                async |commit: &str| self.git.read_file(commit, &change.path).await.map(Option::unwrap_or_default);
            let (before, after) = (text_in(self.work.base).await?, text_in(self.work.head).await?);
            let Some(footprint) = Footprint::of(&before, &after) else { return Ok(false) };
            // A file that is gone lacks every removed line, although it may only have another name.
            let Some(text) = self.git.read_file(commit, &change.path).await? else { return Ok(false) };
            if !test(&footprint, &text) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// A commit set out to undo the work, and nothing of it is left. Work that later work rewrites has arrived.
    async fn is_reverted(&self) -> Result<bool> {
        if !self.commits.iter().any(|commit| self.is_undone_by(commit)) {
            return Ok(false);
        }
        self.every_file_shows(self.target, self.work.base, |footprint, text| footprint.is_gone_from(text)).await
    }

    fn is_undone_by(&self, commit: &Commit) -> bool {
        let says_so = commit.logged.message.lines().any(|line| line.starts_with("Revert"));
        let record = self.work.record.and_then(|record| commit.change_to(record));
        let removes_the_record = record.is_some_and(|change| change.kind == ChangeKind::Deleted);
        let restores_a_file = |undoing: &Change| {
            let older = self.commits.iter().skip_while(|newer| newer.logged.id != commit.logged.id).skip(1);
            let mut earlier = self.changes.iter().chain(older.flat_map(|commit| &commit.changes));
            earlier.any(|change| change.path == undoing.path && change.old_blob == undoing.new_blob)
        };
        says_so || removes_the_record || commit.changes.iter().all(restores_a_file)
    }
}

impl Commit {
    fn change_to(&self, path: &str) -> Option<&Change> {
        self.changes.iter().find(|change| change.path == path)
    }

    /// How often its message has the other's subject as a line. A squash lists them, indented or with bullets.
    fn mentions_of(&self, other: &Self) -> usize {
        let lines = self.logged.message.lines().map(|line| line.trim().trim_start_matches("* "));
        lines.filter(|line| *line == other.logged.subject).count()
    }
}

/// A squash may have indented the trailer.
fn shipped_titles(commit: &Logged) -> impl Iterator<Item = &str> {
    commit.message.lines().filter_map(|line| line.trim().strip_prefix(TRAILER))
}
