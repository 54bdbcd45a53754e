//! Questions about commits and how they descend from each other.

use super::changes::parse_changes;
use super::ids::commit_ids;
use super::{Change, CommitId, Git};
use crate::base::failure::Result;

/// The fields of [`Logged`], a line each.
const FIELDS: &str = "%H%n%h%n%P%n%s%n%B";

/// Which commits to list. Start from [`Log::of`].
#[derive(Debug, Clone, Copy, Default)]
pub struct Log<'a> {
    /// Such as `base..HEAD`.
    pub range: &'a str,
    /// Only those whose message holds this text.
    pub mentioning: Option<&'a str>,
    /// Only those that change this file.
    pub changing: Option<&'a str>,
    /// Only the newest so many.
    pub limit: Option<usize>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Logged {
    pub id: CommitId,
    pub short_id: String,
    pub parents: Vec<CommitId>,
    pub subject: String,
    /// The whole of it, subject included.
    pub message: String,
}

impl<'a> Log<'a> {
    pub fn of(range: &'a str) -> Self {
        Self { range, ..Self::default() }
    }
}

impl Git<'_> {
    /// A commit is its own ancestor. One that this repository lacks is nobody's.
    pub async fn is_ancestor(&self, earlier: &str, later: &str) -> Result<bool> {
        match self.ask(&["merge-base", "--is-ancestor", earlier, later]).await {
            Err(_) if self.resolve(earlier).await?.is_none() => Ok(false),
            answer => Ok(answer?.is_some()),
        }
    }

    /// The nearest commit that `one` shares with any of `others`.
    pub async fn merge_base(&self, one: &str, others: &[&str]) -> Result<Option<CommitId>> {
        if others.is_empty() {
            return Ok(None);
        }
        Ok(self.ask(&[&["merge-base", one], others].concat()).await?.map(CommitId))
    }

    /// Every nearest commit that the two share.
    pub async fn merge_bases(&self, one: &str, other: &str) -> Result<Vec<CommitId>> {
        Ok(commit_ids(&self.ask(&["merge-base", "--all", one, other]).await?.unwrap_or_default()))
    }

    /// Those of `commits` that none of the others holds.
    pub async fn independent(&self, commits: &[&str]) -> Result<Vec<CommitId>> {
        Ok(commit_ids(&self.run(&[&["merge-base", "--independent"], commits].concat()).await?))
    }

    /// What `tips` hold and `known` do not, newest first.
    pub async fn commits_beyond(&self, tips: &[&str], known: &[&str]) -> Result<Vec<CommitId>> {
        Ok(commit_ids(&self.run(&[&["rev-list"], tips, &["--not"], known, &["--"]].concat()).await?))
    }

    /// The commits of the branch `name` above `floor` that no other branch, remote branch or tag holds.
    pub async fn commits_only_on(&self, name: &str, floor: &str) -> Result<Vec<CommitId>> {
        let all_but_itself = format!("--exclude={name}");
        let known = [floor, &all_but_itself, "--branches", "--remotes", "--tags"];
        self.commits_beyond(&[&super::RefName::branch(name)], &known).await
    }

    /// Whether any of those is more than a merge.
    pub async fn has_work_beyond(&self, tips: &[&str], known: &[&str]) -> Result<bool> {
        let newest = self.run(&[&["rev-list", "-1", "--no-merges"], tips, &["--not"], known, &["--"]].concat()).await?;
        Ok(!newest.is_empty())
    }

    /// Newest first.
    pub async fn log(&self, log: Log<'_>) -> Result<Vec<Logged>> {
        let grep = log.mentioning.map(|text| format!("--grep={text}"));
        let format = format!("--format={FIELDS}");
        let limit = log.limit.map(|count| format!("--max-count={count}"));
        let mut args = vec!["--literal-pathspecs", "-c", "log.follow=false", "log", "--no-show-signature", "-z"];
        args.extend([&format, "--fixed-strings"]);
        args.extend(grep.as_deref().into_iter().chain(limit.as_deref()));
        // Commits of one second could otherwise come before their children. Sorting a whole history would be slow.
        args.extend(log.range.contains("..").then_some("--date-order"));
        args.extend(["--end-of-options", log.range, "--"]);
        args.extend(log.changing);
        Ok(self.run(&args).await?.split('\0').filter_map(logged).collect())
    }

    /// The commits of `range` that change any of `paths`, newest first, each with all that it changes. No merges.
    pub async fn commits_changing(&self, range: &str, paths: &[&str]) -> Result<Vec<(Logged, Vec<Change>)>> {
        let log = ["--literal-pathspecs", "-c", "log.follow=false", "log", "--no-show-signature", "--no-merges"];
        let raw =
            ["--full-history", "--full-diff", "--raw", "--root", "--no-abbrev", "--no-renames", "--no-color", "-z"];
        let format = format!("--format=%x00%x00{FIELDS}");
        // A command line might not hold all the paths.
        let input = format!("{range}\n--\n{}\n", paths.join("\n"));
        let command = self.command(&[&log[..], &raw, &[&format, "--stdin"]].concat()).stdin(input);
        let commit = |entry: &str| {
            let (fields, changes) = entry.trim_start_matches('\0').split_once('\0')?;
            Some((logged(fields)?, parse_changes(changes.trim_start_matches('\n'))))
        };
        Ok(self.run_command(command).await?.split("\0\0").filter_map(commit).collect())
    }

    /// `None` if this repository lacks the commit.
    pub async fn message_of(&self, commit: &str) -> Result<Option<String>> {
        match self.run(&["log", "-1", "--no-show-signature", "--format=%B", commit, "--"]).await {
            Err(_) if self.resolve(commit).await?.is_none() => Ok(None),
            message => message.map(Some),
        }
    }

    /// Each file whose path matches `pattern`, with the commit of `range` that added it, oldest first.
    pub async fn files_added_in(&self, range: &str, pattern: &str) -> Result<Vec<(CommitId, String)>> {
        let log = ["log", "--no-show-signature", "--reverse", "--diff-filter=A", "--format=%x00%H", "--name-only"];
        let listed = self.run(&[&log[..], &[range, "--", pattern]].concat()).await?;
        let mut added = Vec::new();
        for (commit, paths) in listed.split('\0').filter_map(|entry| entry.split_once('\n')) {
            let paths = paths.lines().filter(|path| !path.is_empty());
            added.extend(paths.map(|path| (CommitId(commit.into()), path.to_owned())));
        }
        Ok(added)
    }

    /// The messages and added lines of every commit that a push of `commit` would send to `remote`.
    pub async fn unpushed_text(&self, commit: &str, remote: &str) -> Result<String> {
        let log = ["log", "--no-show-signature", "--no-color", "--no-ext-diff", "--no-textconv", "-p", "-U0"];
        let marks = ["--format=%w(0,1,1)%B", "--output-indicator-new= "];
        let unpushed = [commit, "--not", &format!("--remotes={remote}"), "--"];
        let printed = self.run(&[&log[..], &marks, &unpushed].concat()).await?;
        // Both now begin with a space, and nothing else does.
        Ok(printed.lines().filter_map(|line| line.strip_prefix(' ')).collect::<Vec<_>>().join("\n"))
    }
}

fn logged(entry: &str) -> Option<Logged> {
    let mut fields = entry.splitn(5, '\n');
    Some(Logged {
        id: CommitId(fields.next()?.into()),
        short_id: fields.next()?.into(),
        parents: fields.next()?.split_whitespace().map(|id| CommitId(id.into())).collect(),
        subject: fields.next()?.into(),
        message: fields.next().unwrap_or_default().into(),
    })
}
