//! The user's git settings.

use super::Git;
use crate::base::failure::Result;

/// git's exit code for a remote that is not there.
const NO_SUCH_REMOTE: i32 = 2;

impl Git<'_> {
    pub async fn setting(&self, key: &str) -> Result<Option<String>> {
        self.ask(&["config", "--get", key]).await
    }

    /// With `~` expanded.
    pub async fn path_setting(&self, key: &str) -> Result<Option<String>> {
        self.ask(&["config", "--path", "--get", key]).await
    }

    /// The `core.hooksPath` of the user's files. We override it for each command, and so does Claude Code.
    pub async fn users_hooks_path(&self) -> Result<Option<String>> {
        let all = self.run(&["config", "--path", "--show-scope", "--get-all", "core.hooksPath"]).await?;
        let mut settings = all.lines().filter_map(|line| line.split_once('\t'));
        Ok(settings.rfind(|(scope, _)| *scope != "command").map(|(_, path)| path.into()))
    }

    /// One that is not set is off.
    pub async fn is_on(&self, key: &str) -> Result<bool> {
        Ok(self.ask(&["config", "--bool", "--get", key]).await?.as_deref() == Some("true"))
    }

    /// The address that git connects to, after any `insteadOf`.
    pub async fn remote_url(&self, remote: &str) -> Result<Option<String>> {
        self.ask_command(self.command(&["remote", "get-url", remote]), NO_SUCH_REMOTE).await
    }

    /// Each remote's name, and its address as the user wrote it.
    pub async fn remotes(&self) -> Result<Vec<(String, String)>> {
        let listed = self.ask(&["config", "--get-regexp", r"^remote\..*\.url$"]).await?.unwrap_or_default();
        let remote = |line: &str| {
            let (name, url) = line.strip_prefix("remote.")?.split_once(".url ")?;
            Some((name.to_owned(), url.to_owned()))
        };
        Ok(listed.lines().filter_map(remote).collect())
    }
}
