//! What git knows about a project.

use super::Found;
use crate::base::failure::Result;
use crate::base::paths;
use crate::project::backlog::BacklogDir;
use crate::rules::config::TrackerKind;
use crate::system::git::{Git, RefName};
use crate::system::places::Repository;

pub async fn default_branch(git: Git<'_>) -> Result<Option<Found>> {
    const USUAL: [&str; 3] = ["main", "master", "trunk"];
    if let Some(name) = git.origin_head().await? {
        return Ok(Some(Found::new(name, "origin/HEAD")));
    }
    let tips = git.branch_tips().await?;
    let exists = |name: RefName| tips.iter().any(|(own, _)| *own == name);
    if let Some(name) = USUAL.into_iter().find(|name| exists(RefName::remote_branch("origin", name))) {
        return Ok(Some(Found::new(name, "origin's branches")));
    }
    if let Some(name) = USUAL.into_iter().find(|name| exists(RefName::branch(name))) {
        return Ok(Some(Found::new(name, "local branches")));
    }
    Ok(git.current_branch().await?.map(|name| Found::new(name, "the current branch")))
}

/// Without any login or token that it holds.
pub async fn origin_url(git: Git<'_>) -> Result<Option<String>> {
    Ok(git.remote_url("origin").await?.as_deref().map(without_login))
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
    let is_in_repository = Repository::find(git.machine, git.dir).await?.is_some();
    let url = if is_in_repository { origin_url(git).await?.unwrap_or_default() } else { String::new() };
    let server = server_of(&url);
    if server.split('.').any(|label| label == "github") || git.machine.facts().var("GH_HOST") == Some(server) {
        return found(TrackerKind::Github, &format!("origin is on {server}"));
    }
    found(TrackerKind::Backlog, "no other tracker was found")
}
