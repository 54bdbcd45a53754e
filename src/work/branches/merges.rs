//! Whether a commit holds delivered work, however that was merged.

use super::DeliveredBranch;
use crate::base::failure::Result;
use crate::base::text::short_id;
use crate::rules::decisions::layout;
use crate::system::git::Git;
use crate::system::remote::is_ancestor;

pub const TRAILER: &str = "Ships: ";

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Presence {
    Absent,
    /// By this commit.
    Merged(String),
    Reverted,
}

/// Each title that a commit of `range` says it ships, with that commit, newest first. A squash may have indented it.
pub async fn trailers(git: Git<'_>, range: &str) -> Result<Vec<(String, String)>> {
    let grep = format!("--grep={TRAILER}");
    let log = git.query(&["log", "--no-show-signature", "-z", "--format=%h%n%B", "-F", &grep, range, "--"]).await?;
    let mut found = Vec::new();
    for (commit, message) in log.iter().flat_map(|log| log.split('\0')).filter_map(|entry| entry.split_once('\n')) {
        let titles = message.lines().filter_map(|line| line.trim().strip_prefix(TRAILER));
        found.extend(titles.map(|title| (title.to_owned(), commit.to_owned())));
    }
    Ok(found)
}

/// Whether the work from `base` to `head` was taken out of `target` again: by a commit that removed its record and
/// changed all its files, or by reverts that left those as they were.
pub async fn is_reverted(git: Git<'_>, [base, head, target]: [&str; 3], record: Option<&str>) -> Result<bool> {
    let changed = async |to: &str| git.query(&["diff-tree", "-r", "--name-only", base, to]).await;
    let (Some(work), Some(now)) = (changed(head).await?, changed(target).await?) else { return Ok(false) };
    let work: Vec<&str> = work.lines().filter(|path| Some(*path) != record).collect();
    let (Some(first), range) = (work.first(), format!("{base}..{target}")) else { return Ok(false) };
    if let Some(record) = record.filter(|record| !now.lines().any(|path| path == *record)) {
        let removal = last_change(git, "--diff-filter=D", &range, record).await?;
        if work.iter().all(|path| removal.lines().any(|other| other == *path)) {
            return Ok(true);
        }
    }
    let is_as_before = !now.lines().any(|path| work.contains(&path));
    Ok(is_as_before && !last_change(git, "--grep=^Revert", &range, first).await?.is_empty())
}

impl DeliveredBranch {
    /// A merge keeps the head, a rebase the trailer, and a squash with a new message still brings the record.
    pub async fn presence(&self, git: Git<'_>, target: &str) -> Result<Presence> {
        let range = format!("{}..{target}", self.base);
        let (commit, needs_record) = if is_ancestor(git, &self.head, target).await? {
            (short_id(&self.head).to_owned(), false)
        } else if let Some((_, commit)) = trailers(git, &range).await?.into_iter().find(|it| it.0 == self.title) {
            (commit, self.likeness.has_namesake)
        } else {
            let brought = last_change(git, "--diff-filter=AM", &range, &self.record).await?;
            let mut lines = brought.lines().filter(|line| !line.is_empty());
            match lines.next().filter(|_| lines.any(|path| path != self.record)) {
                Some(commit) => (commit.to_owned(), true),
                None => return Ok(Presence::Absent),
            }
        };
        // A commit hook may have formatted it.
        let record_at = async |commit: &str| {
            let text = git.query(&["cat-file", "blob", &format!("{commit}:{}", self.record)]).await;
            text.map(|text| text.as_deref().map(layout::canonical))
        };
        Ok(if is_reverted(git, [&self.base, &self.head, target], Some(&self.record)).await? {
            Presence::Reverted
        } else if needs_record && record_at(&self.head).await? != record_at(target).await? {
            Presence::Absent
        } else {
            Presence::Merged(commit)
        })
    }
}

/// The newest commit that passes `filter` and changes `path`: a line for its id, and one for each of its files.
async fn last_change(git: Git<'_>, filter: &str, range: &str, path: &str) -> Result<String> {
    let path = format!(":(literal){path}");
    let find = ["log", "--no-show-signature", "-1", "--format=%H", "--no-patch", "--no-renames"];
    let commit = git.query(&[&find[..], &[filter, range, "--", &path]].concat()).await?.unwrap_or_default();
    if commit.is_empty() {
        return Ok(commit);
    }
    git.run(&["log", "--no-show-signature", "-1", "--format=%h", "--name-only", "--no-renames", &commit, "--"]).await
}
