//! Fetching from and pushing to a remote, with no effect on the user's branches or files.

use jiff::SignedDuration;

use super::git::Git;
use crate::base::failure::{Failure, Result};
use crate::base::text::one_line;
use crate::system::machine::Command;

/// A pre-push hook is a command from the repository that nobody was shown. Tags and submodules stay at home.
pub fn push_command(git: Git<'_>, args: &[&str]) -> Command {
    let push = ["push", "--quiet", "--no-verify", "--no-follow-tags", "--recurse-submodules=no", "--no-signed"];
    git.command(&[&push, args].concat())
}

/// It changes only the ref that `refspec` names, if any.
pub fn fetch_command(git: Git<'_>, remote: &str, refspec: &str) -> Command {
    let quietly = ["--quiet", "--no-tags", "--no-write-fetch-head", "--no-auto-gc", "--no-recurse-submodules"];
    git.command(&[&["fetch"], &quietly[..], &["--no-prune", "--refmap=", remote, refspec]].concat())
}

/// The commit that the ref `name` has on the remote. A network that is down for a moment is tried again.
pub async fn tip(git: Git<'_>, remote: &str, name: &str) -> Result<Option<String>> {
    let command = git.command(&["ls-remote", remote, name]);
    let mut output = git.output(&command).await?;
    for seconds in [1, 3] {
        if !output.succeeded() {
            git.machine.sleep(SignedDuration::from_secs(seconds)).await;
            output = git.output(&command).await?;
        }
    }
    if !output.succeeded() {
        return Err(unreachable(remote, name, &output.stderr));
    }
    let mut refs = output.stdout.lines().filter_map(|line| line.split_once('\t'));
    Ok(refs.find(|(_, own)| *own == name).map(|(commit, _)| commit.to_owned()))
}

/// Fetches `name`, such as `refs/heads/main`, into the ref `into`, and returns its commit. `None` if there is none.
pub async fn fetch(git: Git<'_>, remote: &str, name: &str, into: &str) -> Result<Option<String>> {
    let command = fetch_command(git, remote, &format!("+{name}:{into}"));
    let mut said = String::new();
    // Two fetches into one ref can collide, and the second try finds nothing left to do.
    for _ in 0..3 {
        let output = git.output(&command).await?;
        if output.succeeded() {
            return git.run(&["rev-parse", "--verify", into]).await.map(Some);
        } else if tip(git, remote, name).await?.is_none() {
            return Ok(None);
        }
        said = output.stderr;
    }
    Err(unreachable(remote, name, &said))
}

/// The commit of a branch on the remote, now in its remote-tracking ref.
pub async fn fetch_branch(git: Git<'_>, remote: &str, branch: &str) -> Result<Option<String>> {
    fetch(git, remote, &format!("refs/heads/{branch}"), &format!("refs/remotes/{remote}/{branch}")).await
}

/// The branch that the remote's HEAD names.
pub async fn default_branch(git: Git<'_>, remote: &str) -> Result<Option<String>> {
    let listed = git.query(&["ls-remote", "--symref", remote, "HEAD"]).await?.unwrap_or_default();
    let name = listed.lines().find_map(|line| line.strip_prefix("ref: refs/heads/")?.strip_suffix("\tHEAD"));
    Ok(name.map(Into::into))
}

pub async fn is_ancestor(git: Git<'_>, earlier: &str, later: &str) -> Result<bool> {
    Ok(git.query(&["merge-base", "--is-ancestor", earlier, later]).await?.is_some())
}

fn unreachable(remote: &str, name: &str, said: &str) -> Failure {
    let said = crate::base::secrets::secrets(&one_line(said));
    Failure::usage(format!(
        "Cannot read {name} on {remote}: {}. Check the network and your access.",
        said.trim_end_matches('.')
    ))
}
