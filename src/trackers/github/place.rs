//! Which repository on which server a checkout belongs to.

use jiff::SignedDuration;

use crate::base::failure::{Failure, Result};
use crate::base::order::Order;
use crate::project::detect::server_of;
use crate::system::git::Git;
use crate::system::machine::Command;
use crate::system::process;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Place {
    pub server: String,
    /// `owner/name`
    pub repository: String,
}

impl Place {
    /// That of `origin`, where branches are pushed: left alone, gh would prefer a remote named `upstream`.
    /// If origin is a mirror on disk, it is that of the first remote on a server.
    pub async fn of(git: Git<'_>) -> Result<Self> {
        let mut remotes = git.remotes().await?;
        remotes.order_by_key(|(name, _)| name != "origin");
        let rewritten_origin = git.remote_url("origin").await?;
        let mut urls = rewritten_origin.into_iter().chain(remotes.into_iter().map(|(_, url)| url));
        let Some((mut place, url)) = urls.find_map(|url| Some((Self::parse(&url)?, url))) else {
            return Err(
                Failure::usage("No remote of this repository is on GitHub.").hint("Add one: git remote add origin URL")
            );
        };
        if !url.starts_with("http") && place.server != "github.com" {
            place.server = behind_alias(git, &place.server).await.unwrap_or(place.server);
        }
        if ["ssh.github.com", "www.github.com"].contains(&place.server.as_str()) {
            place.server = "github.com".into();
        }
        Ok(place)
    }

    /// From a clone URL of any form.
    pub fn parse(url: &str) -> Option<Self> {
        let server = server_of(url).to_lowercase();
        let mut parts = url.trim_end_matches('/').trim_end_matches(".git").rsplit(['/', ':']);
        let name = parts.next()?;
        let owner = parts.next()?;
        let is_word = |word: &str| {
            !word.is_empty()
                && !word.starts_with('-')
                && word != ".."
                && word.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
        };
        // One letter is a drive.
        let is_sound = server.len() > 1 && [&*server, owner, name].into_iter().all(is_word) && owner != server;
        is_sound.then(|| Self { server, repository: format!("{owner}/{name}") })
    }

    /// The number in `7`, `#7` or a link of this `kind`, such as `issues`. A link to another repository is an error.
    pub fn number_in(&self, typed: &str, kind: &str) -> Result<Option<u64>> {
        let Some((link, rest)) = typed.rsplit_once(&format!("/{kind}/")) else {
            return Ok(typed.trim_start_matches('#').parse().ok());
        };
        if Self::parse(link).is_none_or(|place| !place.repository.eq_ignore_ascii_case(&self.repository)) {
            return Err(Failure::usage(format!("That is not in {}.", self.repository))
                .hint("Use a clone of its own repository."));
        }
        Ok(rest.split(['/', '#', '?']).next().and_then(|number| number.parse().ok()))
    }

    pub fn owner(&self) -> &str {
        self.repository.split('/').next().unwrap_or_default()
    }
}

/// People with several accounts name servers in their ssh config. `-G` prints the config and connects to nothing.
async fn behind_alias(git: Git<'_>, alias: &str) -> Option<String> {
    let command = Command::new(git.dir, ["ssh", "-G", alias]);
    let output = process::run(git.machine, &command, SignedDuration::from_secs(10)).await.ok()?;
    output.stdout.lines().find_map(|line| line.strip_prefix("hostname ")).map(|name| name.trim().to_owned())
}
