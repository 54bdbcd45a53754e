//! What git knows about a project.

use super::Found;
use crate::base::failure::Result;
use crate::base::paths;
use crate::project::backlog::BacklogDir;
use crate::rules::config::TrackerKind;
use crate::system::git::Git;

/// Settings for development and tests. Production and staging files are left out: agents can read what is copied.
const LOCAL_SETTINGS: &[&str] = &[
    ".env",
    ".env.local",
    ".env.dev",
    ".env.development",
    ".env.development.local",
    ".env.test",
    ".env.test.local",
    ".env.testing",
    ".dev.vars",
];

/// The ignored files that a fresh worktree needs, from `git.dir`.
pub async fn ignored_files(git: Git<'_>) -> Result<Vec<String>> {
    let ignored = git.run(&["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"]).await?;
    Ok(ignored.split('\0').filter(|path| LOCAL_SETTINGS.contains(&paths::file_name(path))).map(Into::into).collect())
}

pub async fn default_branch(git: Git<'_>) -> Result<Option<Found>> {
    let head = git.query(&["symbolic-ref", "--quiet", "refs/remotes/origin/HEAD"]).await?;
    if let Some(name) = head.as_deref().and_then(|head| head.strip_prefix("refs/remotes/origin/")) {
        return Ok(Some(Found::new(name, "origin/HEAD")));
    }
    let refs = git.run(&["for-each-ref", "--format=%(refname)", "refs/heads", "refs/remotes/origin"]).await?;
    for (prefix, source) in [("refs/remotes/origin/", "origin's branches"), ("refs/heads/", "local branches")] {
        let exists = |name: &&str| refs.lines().any(|line| line.strip_prefix(prefix) == Some(name));
        if let Some(name) = ["main", "master", "trunk"].into_iter().find(exists) {
            return Ok(Some(Found::new(name, source)));
        }
    }
    let current = git.query(&["symbolic-ref", "--quiet", "--short", "HEAD"]).await?;
    Ok(current.map(|name| Found::new(name, "the current branch")))
}

/// Without any login or token that it holds.
pub async fn origin_url(git: Git<'_>) -> Result<Option<String>> {
    Ok(git.query(&["remote", "get-url", "origin"]).await?.as_deref().map(without_login))
}

/// The user of an ssh URL stays: it is no secret, and the URL needs it.
pub fn without_login(url: &str) -> String {
    match url.split_once("://").filter(|(scheme, _)| scheme.starts_with("http")) {
        Some((scheme, rest)) => format!("{scheme}://{}", rest.rsplit_once('@').map_or(rest, |(_, place)| place)),
        None => url.to_owned(),
    }
}

/// Empty for a local path.
pub fn server_of(url: &str) -> &str {
    let place = url.split_once("://").map_or(url, |(_, place)| place);
    let server = place.split_once('@').map_or(place, |(_, place)| place).split(['/', ':']).next();
    server.filter(|_| url.contains(':')).unwrap_or_default()
}

pub async fn tracker(git: Git<'_>) -> Result<Found<TrackerKind>> {
    let found = |value, source: &str| Ok(Found { value, source: source.into() });
    if let Some(folder) = BacklogDir::find(git.machine, git.dir).await? {
        return found(TrackerKind::Backlog, &format!("the indexes in {}/", paths::file_name(&folder.dir)));
    }
    let servers = crate::system::files::read_text(git.machine, &paths::join(git.dir, ".mcp.json")).await?;
    if servers.is_some_and(|text| text.to_lowercase().contains("atlassian")) {
        return found(TrackerKind::Jira, "the Atlassian server in .mcp.json");
    }
    let url = origin_url(git).await?.unwrap_or_default();
    let server = server_of(&url);
    if server.split('.').any(|label| label == "github") || git.machine.facts().var("GH_HOST") == Some(server) {
        return found(TrackerKind::Github, &format!("origin is on {server}"));
    }
    found(TrackerKind::Backlog, "no other tracker was found")
}
