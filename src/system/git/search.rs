//! Searching files for exact texts, each of one line. They go by standard input, which no list of processes shows.

use super::{Git, NO, split_names, with_paths};
use crate::base::failure::Result;

/// A command line has a limited length.
const PATHS_AT_ONCE: usize = 100;
const GREP: [&str; 7] = ["grep", "--no-color", "--no-textconv", "--no-recurse-submodules", "-F", "-f", "-"];

impl Git<'_> {
    /// Those of `texts` that any file of `commit` holds, a line for each time. One that only occurs inside another
    /// has no line of its own.
    pub async fn texts_held_by(&self, commit: &str, texts: &[&str]) -> Result<String> {
        let args = [&GREP[..], &["-h", "-o", "-I", "--no-line-number", "--no-column", commit, "--", ":/"]].concat();
        self.search(&args, texts).await
    }

    /// Those of the tracked `paths` whose files, as they stand on disk, hold any of `texts`.
    pub async fn files_holding(&self, texts: &[&str], paths: &[String]) -> Result<Vec<String>> {
        let args = [&GREP[..], &["-l", "-z"]].concat();
        let mut holding = Vec::new();
        for some in paths.chunks(PATHS_AT_ONCE) {
            holding.extend(split_names(&self.search(&with_paths(&args, some), texts).await?));
        }
        Ok(holding)
    }

    async fn search(&self, args: &[&str], texts: &[&str]) -> Result<String> {
        let command = self.command(args).stdin(texts.join("\n") + "\n");
        Ok(self.ask_command(command, NO).await?.unwrap_or_default())
    }
}
