//! Fetching from and pushing to a remote, with no effect on the user's branches or files.

use jiff::SignedDuration;

use super::{CommitId, Git, RefName};
use crate::base::failure::{Failure, Reason, Result};
use crate::base::secrets::secrets;
use crate::base::text::one_line;

/// How far a push may go against what the remote has.
#[derive(Debug, Clone, Copy)]
pub enum Push<'a> {
    /// What others pushed stays.
    FastForward,
    Force,
    /// Only if the ref is at this commit, or with `None` absent.
    Replacing(Option<&'a str>),
}

impl Git<'_> {
    /// The commit that the ref `name` has on the remote.
    pub async fn remote_tip(&self, remote: &str, name: &RefName) -> Result<Option<CommitId>> {
        let listed = self.list_remote(&[], remote, name).await?;
        let mut refs = listed.lines().filter_map(|line| line.split_once('\t'));
        Ok(refs.find(|(_, own)| name == *own).map(|(commit, _)| CommitId(commit.into())))
    }

    /// The branch that the remote's HEAD names.
    pub async fn remote_default_branch(&self, remote: &str) -> Result<Option<String>> {
        let listed = self.list_remote(&["--symref"], remote, &RefName::head()).await?;
        let name = listed.lines().find_map(|line| line.strip_prefix("ref: refs/heads/")?.strip_suffix("\tHEAD"));
        Ok(name.map(Into::into))
    }

    /// A network that is down for a moment is tried again.
    async fn list_remote(&self, flags: &[&str], remote: &str, name: &RefName) -> Result<String> {
        let command = self.command(&[&["ls-remote"], flags, &[remote, name]].concat());
        let mut output = self.output(&command).await?;
        for seconds in [1, 3] {
            if !output.succeeded() {
                self.machine.sleep(SignedDuration::from_secs(seconds)).await;
                output = self.output(&command).await?;
            }
        }
        if output.succeeded() { Ok(output.stdout) } else { Err(unreachable(remote, name, &output.stderr)) }
    }

    /// Fetches the remote's ref `name` into our ref `into`. `None` if the remote has none.
    pub async fn fetch(&self, remote: &str, name: &RefName, into: &RefName) -> Result<Option<CommitId>> {
        if !self.fetch_as(remote, name, &format!("+{name}:{into}")).await? {
            return Ok(None);
        }
        self.require_commit(into).await.map(Some)
    }

    /// The commit of a branch on the remote, now in its remote-tracking ref.
    pub async fn fetch_branch(&self, remote: &str, branch: &str) -> Result<Option<CommitId>> {
        self.fetch(remote, &RefName::branch(branch), &RefName::remote_branch(remote, branch)).await
    }

    /// Fetches what the remote's ref `name` holds, and changes no ref here. Says whether the remote has it.
    pub async fn fetch_objects(&self, remote: &str, name: &RefName) -> Result<bool> {
        self.fetch_as(remote, name, name).await
    }

    async fn fetch_as(&self, remote: &str, name: &RefName, refspec: &str) -> Result<bool> {
        let fetch =
            ["fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--no-auto-gc", "--no-recurse-submodules"];
        let command = self.command(&[&fetch[..], &["--no-prune", "--refmap=", remote, refspec]].concat());
        let mut said = String::new();
        // Two fetches into one ref can collide, and the second try finds nothing left to do.
        for _ in 0..3 {
            let output = self.output(&command).await?;
            if output.succeeded() {
                return Ok(true);
            } else if self.remote_tip(remote, name).await?.is_none() {
                return Ok(false);
            }
            said = output.stderr;
        }
        Err(unreachable(remote, name, &said))
    }

    /// Points the remote's ref `name` at `commit`, or with `None` removes it. Returns git's reason, free of secrets,
    /// if that did not go through. Servers word a refusal in many ways, so look at the remote to learn which it was.
    pub async fn push(
        &self,
        remote: &str,
        commit: Option<&str>,
        name: &RefName,
        how: Push<'_>,
    ) -> Result<Option<String>> {
        let force = match how {
            Push::FastForward => None,
            Push::Force => Some("--force".to_owned()),
            Push::Replacing(expected) => Some(format!("--force-with-lease={name}:{}", expected.unwrap_or_default())),
        };
        let change = format!("{}:{name}", commit.unwrap_or_default());
        // A pre-push hook is a command from the repository that nobody was shown. Tags and submodules stay at home.
        let mut args =
            vec!["push", "--quiet", "--no-verify", "--no-follow-tags", "--recurse-submodules=no", "--no-signed"];
        args.extend(force.as_deref());
        args.extend([remote, &change]);
        let output = self.output(&self.command(&args)).await?;
        Ok((!output.succeeded()).then(|| secrets(&one_line(&output.stderr))))
    }

    /// Large files travel by a pre-push hook, and we run none.
    pub async fn push_large_files(&self, remote: &str, commit: &str) -> Result<()> {
        if self.uses_filter(commit, "lfs").await? {
            self.run(&["lfs", "push", remote, commit]).await?;
        }
        Ok(())
    }
}

fn unreachable(remote: &str, name: &str, said: &str) -> Failure {
    let said = secrets(&one_line(said));
    Failure::new(Reason::GitFailed, format!("Cannot read {name} on {remote}: {}.", said.trim_end_matches('.')))
        .hint("Check the network and your access.")
}
