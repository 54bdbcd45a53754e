//! The files of a worktree and its index. Paths are from our folder, and none is a wildcard.

use super::{Git, Mode, TreeId, join_names, split_names, with_paths};
use crate::base::failure::Result;

/// A command line has a limited length.
const PATHS_AT_ONCE: usize = 100;

impl Git<'_> {
    /// What is new, changed or staged, from the top of the worktree. A wholly new folder ends in `/`.
    pub async fn uncommitted_files(&self) -> Result<Vec<String>> {
        let status = self.run(&["status", "--porcelain", "-z", "--no-renames"]).await?;
        Ok(status.split('\0').filter_map(|line| line.get(3..)).map(Into::into).collect())
    }

    /// The tracked files that differ from what is staged.
    pub async fn modified_files(&self) -> Result<Vec<String>> {
        self.list_files(&["--modified"]).await
    }

    /// The files that git neither tracks nor ignores. A repository among them ends in `/`.
    pub async fn untracked_files(&self) -> Result<Vec<String>> {
        self.list_files(&["--others", "--exclude-standard"]).await
    }

    /// The same, with a wholly new folder as one name that ends in `/`.
    pub async fn untracked_folders(&self) -> Result<Vec<String>> {
        self.list_files(&["--others", "--exclude-standard", "--directory", "--no-empty-directory"]).await
    }

    pub async fn modified_and_untracked_files(&self) -> Result<Vec<String>> {
        self.list_files(&["--modified", "--others", "--exclude-standard"]).await
    }

    /// What git ignores, with a folder that holds nothing else as one name that ends in `/`.
    pub async fn ignored_files(&self) -> Result<Vec<String>> {
        self.list_files(&["--others", "--ignored", "--exclude-standard", "--directory"]).await
    }

    /// What an ignore pattern names. Such a folder stands for all that is in it.
    pub async fn ignored_matches(&self) -> Result<Vec<String>> {
        let status =
            ["status", "--porcelain", "-z", "--no-renames", "--ignore-submodules", "--ignored=matching", "-uall"];
        let listed = self.run_sparing_local(&status).await?;
        Ok(listed.split('\0').filter_map(|line| line.strip_prefix("!! ")).map(Into::into).collect())
    }

    pub async fn tracked_files(&self) -> Result<Vec<String>> {
        self.list_files(&[]).await
    }

    /// The files with one of these names, or in a folder with one, tracked or not. Only an ignored folder hides one.
    pub async fn files_at_any_depth(&self, names: &[&str]) -> Result<Vec<String>> {
        let mut args = vec!["--cached".to_owned(), "--others".into(), "--exclude-standard".into()];
        args.extend(names.iter().map(|name| format!("--exclude=!**/{name}")));
        args.push("--".into());
        args.extend(names.iter().flat_map(|name| [format!(":(glob)**/{name}"), format!(":(glob)**/{name}/**")]));
        self.list_files(&args.iter().map(String::as_str).collect::<Vec<_>>()).await
    }

    pub async fn is_tracked(&self, path: &str) -> Result<bool> {
        Ok(!self.run(&["--literal-pathspecs", "ls-files", "--", path]).await?.is_empty())
    }

    pub async fn is_ignored(&self, path: &str) -> Result<bool> {
        Ok(self.ask(&["check-ignore", "--quiet", "--", path]).await?.is_some())
    }

    /// The rule that ignores `path`, as `FILE:LINE:PATTERN`.
    pub async fn ignoring_rule(&self, path: &str) -> Result<Option<String>> {
        let found = self.ask(&["check-ignore", "--verbose", "--", path]).await?.unwrap_or_default();
        let rule = found.split_once('\t').map(|(rule, _)| rule);
        // git also names a rule that takes the path out of the ignored ones.
        Ok(rule.filter(|rule| !rule.contains(":!")).map(Into::into))
    }

    /// The folder of each.
    pub async fn submodules(&self) -> Result<Vec<String>> {
        let submodule = |entry: &String| {
            let (mode, rest) = entry.split_once(' ')?;
            let (_, path) = rest.split_once('\t')?;
            (Mode::of(mode) == Mode::Submodule).then(|| path.to_owned())
        };
        Ok(self.list_files(&["--stage"]).await?.iter().filter_map(submodule).collect())
    }

    /// The submodules that have new or changed files inside.
    pub async fn dirty_submodules(&self) -> Result<Vec<String>> {
        let status = self.run(&["status", "--porcelain=v2", "--no-renames", "--ignore-submodules=none"]).await?;
        let dirty = |line: &str| match line.splitn(9, ' ').collect::<Vec<_>>()[..] {
            ["1", _, state, .., dir] if state.contains(['M', 'U']) => Some(dir.to_owned()),
            _ => None,
        };
        Ok(status.lines().filter_map(dirty).collect())
    }

    async fn list_files(&self, flags: &[&str]) -> Result<Vec<String>> {
        Ok(split_names(&self.run_sparing_local(&[&["ls-files", "-z"], flags].concat()).await?))
    }

    /// Stages everything that is not ignored.
    pub async fn stage_all(&self) -> Result<()> {
        self.run_sparing_local(&["add", "--all", ":/"]).await.map(drop)
    }

    /// Stages these files as they stand, be they new, ignored or gone.
    pub async fn stage(&self, paths: &[String]) -> Result<()> {
        let update = self.command(&["update-index", "--add", "--remove", "-z", "--stdin"]);
        self.run_command(update.stdin(join_names(paths))).await.map(drop)
    }

    /// Makes the index's entries for `paths` those of `commit`. The files stay.
    pub async fn unstage(&self, commit: &str, paths: &[String]) -> Result<()> {
        self.restore_in(&["--staged"], commit, paths).await
    }

    /// Makes `paths` what they are in `commit`, in the index and on disk.
    pub async fn restore_files(&self, commit: &str, paths: &[String]) -> Result<()> {
        self.restore_in(&["--staged", "--worktree"], commit, paths).await
    }

    async fn restore_in(&self, places: &[&str], commit: &str, paths: &[String]) -> Result<()> {
        if paths.is_empty() {
            return Ok(());
        }
        let restore = ["--literal-pathspecs", "restore", "--source", commit];
        let args = [&restore[..], places, &["--pathspec-from-file=-", "--pathspec-file-nul"]].concat();
        self.run_command(self.command(&args).stdin(join_names(paths))).await.map(drop)
    }

    /// Writes the tracked files that are missing, and leaves the others.
    pub async fn restore_missing_files(&self) -> Result<()> {
        // It says "no" because of the others.
        self.ask(&["checkout-index", "--all", "--quiet"]).await.map(drop)
    }

    /// Stores what is staged.
    pub async fn staged_tree(&self) -> Result<TreeId> {
        self.run(&["write-tree"]).await.map(TreeId)
    }

    /// Makes the tracked files and the index those of `tree`. HEAD stays.
    pub async fn reset_files(&self, tree: &str) -> Result<()> {
        self.run(&["read-tree", "--reset", "-u", tree]).await.map(drop)
    }

    /// The same, and removes what git neither tracks nor ignores.
    pub async fn reset_and_clean(&self, tree: &str) -> Result<()> {
        self.reset_files(tree).await?;
        self.run_sparing_local(&["clean", "-fdq", ":/"]).await.map(drop)
    }

    /// Removes what git does not track under `paths`, ignored or not.
    pub async fn remove_untracked_under(&self, paths: &[String]) -> Result<()> {
        for some in paths.chunks(PATHS_AT_ONCE) {
            self.run_sparing_local(&with_paths(&["clean", "-ffdxq"], some)).await?;
        }
        Ok(())
    }

    /// Checks out the branch `name`, made or moved to `commit`. What is uncommitted is lost.
    pub async fn check_out_branch(&self, name: &str, commit: &str) -> Result<()> {
        self.unlock(&super::RefName::branch(name)).await?;
        self.run_sparing_local(&["checkout", "--quiet", "--force", "--no-track", "-B", name, commit]).await.map(drop)
    }

    /// Checks out `commit` on no branch. What is uncommitted is lost.
    pub async fn check_out_detached(&self, commit: &str) -> Result<()> {
        self.run_sparing_local(&["checkout", "--quiet", "--force", "--detach", commit]).await.map(drop)
    }
}
