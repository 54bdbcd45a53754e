//! A worktree's head, and how its files differ from that.

use super::{Worktree, folders};
use crate::base::failure::Result;

impl Worktree {
    pub fn head(&self) -> String {
        self.head.borrow().clone()
    }

    /// Runs git with an identity of ours where the user has none.
    pub async fn write(&self, args: &[&str], input: &str) -> Result<String> {
        let mut settings = vec!["-c", "commit.gpgSign=false", "-c", "rerere.enabled=false"];
        if !self.has_identity {
            settings.extend(["-c", "user.name=Thirdshift", "-c", "user.email=thirdshift@localhost"]);
        }
        let command = self.git().sparing_local(&[&settings, args].concat()).await;
        self.git().run_command(command.stdin(input)).await
    }

    /// What a git command prints with `-z`.
    pub async fn names(&self, args: &[&str]) -> Result<Vec<String>> {
        let printed = self.write(args, "").await?;
        Ok(printed.split_terminator('\0').map(Into::into).collect())
    }

    /// Runs a git command that moves HEAD, such as a checkout or a merge.
    pub async fn move_head(&self, args: &[&str]) -> Result<()> {
        self.write(args, "").await?;
        let head = self.git().run(&["rev-parse", "HEAD"]).await?;
        self.head.replace(head);
        Ok(())
    }

    /// Commits the index, and moves `refs` there in one step. With nothing new it commits nothing, so it may repeat.
    pub async fn commit_index(&self, message: &str, refs: &[String]) -> Result<()> {
        let parent = self.head();
        let tree = self.git().run(&["write-tree"]).await?;
        let parents_tree = self.git().run(&["rev-parse", &format!("{parent}^{{tree}}")]).await?;
        if tree == parents_tree {
            return self.advance(parent, refs).await;
        }
        let commit = self.write(&["commit-tree", &tree, "-p", &parent], message).await?;
        self.advance(commit, refs).await
    }

    /// Makes `commit`, whose files are those of the worktree, the head.
    pub async fn advance(&self, commit: String, refs: &[String]) -> Result<()> {
        let updates: String = refs.iter().map(|name| format!("update {name} {commit}\n")).collect();
        self.write(&["update-ref", "-m", "thirdshift", "--stdin"], &updates).await?;
        self.head.replace(commit);
        Ok(())
    }

    /// Drops whatever is not committed.
    pub async fn restore(&self) -> Result<()> {
        folders::restore(self.machine(), &self.dir, &self.head()).await
    }

    /// The tracked files that differ from what is staged.
    pub async fn rewritten(&self) -> Result<Vec<String>> {
        self.names(&["ls-files", "-z", "--modified"]).await
    }

    /// Makes the tracked files those of the head.
    pub async fn drop_rewrites(&self) -> Result<()> {
        self.write(&["read-tree", "--reset", "-u", &self.head()], "").await?;
        Ok(())
    }

    /// The files that differ, from the top of the worktree.
    pub async fn changed_since(&self, commit: &str) -> Result<Vec<String>> {
        self.names(&["diff-tree", "-r", "-z", "--name-only", commit, &self.head()]).await
    }

    /// The files that git neither tracks nor ignores. A repository among them ends in `/`.
    pub(super) async fn untracked(&self, flags: &[&str]) -> Result<Vec<String>> {
        self.names(&[&["ls-files", "-z", "--others", "--exclude-standard"], flags].concat()).await
    }

    /// The files that git ignores. A folder that a pattern matches stands for all that is in it, and ends in `/`.
    pub(super) async fn ignored(&self) -> Result<Vec<String>> {
        let status =
            ["status", "--porcelain", "-z", "--no-renames", "--ignore-submodules", "--ignored=matching", "-uall"];
        let lines = self.names(&status).await?;
        Ok(lines.iter().filter_map(|line| line.strip_prefix("!! ")).map(Into::into).collect())
    }

    /// Removes these untracked files and folders, ignored or not.
    pub(super) async fn clean(&self, paths: &[String]) -> Result<()> {
        for some in paths.chunks(100) {
            let mut args = vec!["--literal-pathspecs", "clean", "-ffdxq", "--"];
            args.extend(some.iter().map(String::as_str));
            self.write(&args, "").await?;
        }
        Ok(())
    }
}
