//! What a branch changes and why, as its commits tell it.

use serde::{Deserialize, Serialize};
use tsify::Tsify;

use crate::base::failure::Result;
use crate::base::text::one_line;
use crate::system::git::{FileSize, Git, Log, Logged};
use crate::work::branches::TRAILER;

/// How the subject of the commit that holds the decision record begins.
pub(super) const RECORD_SUBJECT: &str = "Record the decisions for";

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct ChangeSummary {
    /// The commit that it is about.
    pub head: String,
    /// Oldest first.
    pub commits: Vec<Explanation>,
    pub files: Vec<FileSize>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Tsify)]
pub struct Explanation {
    pub what: String,
    /// It may be empty.
    pub why: String,
}

impl ChangeSummary {
    pub async fn read(git: Git<'_>, base: &str, head: &str) -> Result<Self> {
        let log = git.log(Log::of(&format!("{base}..{head}"))).await?;
        let commits = log.iter().rev().filter(|commit| is_work(commit)).map(Explanation::of).collect();
        Ok(Self { head: head.into(), commits, files: git.file_sizes(base, head).await? })
    }
}

impl Explanation {
    fn of(commit: &Logged) -> Self {
        let body = commit.message.split_once("\n\n").map_or("", |(_, body)| body);
        let is_trailer = |line: &&str| [TRAILER, "Signed-off-by: "].iter().any(|start| line.starts_with(start));
        let why: Vec<&str> = body.lines().filter(|line| !is_trailer(line)).collect();
        Self { what: one_line(&commit.subject), why: one_line(&why.join(" ")) }
    }
}

/// A project's style may put a type before our subject, and take its capital.
fn is_work(commit: &Logged) -> bool {
    commit.parents.len() < 2 && !commit.subject.to_lowercase().contains(&RECORD_SUBJECT.to_lowercase())
}
