//! Making commits. No hook runs, no ref moves, and only [`Git::signed_copy`] signs.

use super::ids::commit_ids;
use super::{CommitId, Git};
use crate::base::failure::Result;
use crate::system::machine::Command;

/// git's exit code when it cannot tell who commits.
const UNKNOWN: i32 = 128;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Identity {
    pub name: String,
    pub email: String,
}

#[derive(Debug, Clone, Copy)]
pub struct NewCommit<'a> {
    /// A tree, or a commit whose files it gets.
    pub tree: &'a str,
    pub parents: &'a [&'a str],
    pub message: &'a str,
    /// The user, unless given.
    pub author: Option<&'a Identity>,
}

impl Identity {
    pub fn ours() -> Self {
        Self { name: "Thirdshift".into(), email: "thirdshift@localhost".into() }
    }

    /// `role` is `AUTHOR` or `COMMITTER`.
    fn acts_as(&self, role: &str, command: Command) -> Command {
        command.env(&format!("GIT_{role}_NAME"), &self.name).env(&format!("GIT_{role}_EMAIL"), &self.email)
    }

    /// From `NAME <EMAIL> TIME`.
    fn parse(line: &str) -> Option<Self> {
        let (name, rest) = line.split_once(" <")?;
        Some(Self { name: name.into(), email: rest.split_once('>')?.0.into() })
    }
}

impl Git<'_> {
    /// Who the user has told git that they are.
    pub async fn identity(&self) -> Result<Option<Identity>> {
        let ask = self.command(&["-c", "user.useConfigOnly=true", "var", "GIT_COMMITTER_IDENT"]);
        Ok(self.ask_command(ask, UNKNOWN).await?.as_deref().and_then(Identity::parse))
    }

    /// The user's trailer, for a project that `wants_one`.
    pub async fn sign_off(&self, wants_one: bool) -> Result<Option<String>> {
        if !wants_one {
            return Ok(None);
        }
        let Identity { name, email } = self.identity().await?.unwrap_or_else(Identity::ours);
        Ok(Some(format!("Signed-off-by: {name} <{email}>")))
    }

    /// Whether the user's own `git commit` would find an identity, if only by guessing.
    pub async fn knows_who_commits(&self) -> Result<bool> {
        Ok(self.ask_command(self.command(&["var", "GIT_COMMITTER_IDENT"]), UNKNOWN).await?.is_some())
    }

    pub async fn author_of(&self, commit: &str) -> Result<Option<Identity>> {
        let line = self.run(&["log", "-1", "--no-show-signature", "--format=%an <%ae>", commit, "--"]).await?;
        Ok(Identity::parse(&line))
    }

    /// A commit in the user's name, or in ours where they have none.
    pub async fn make_commit(&self, commit: NewCommit<'_>) -> Result<CommitId> {
        let tree = format!("{}^{{tree}}", commit.tree);
        let mut args = vec!["commit-tree", &tree];
        args.extend(commit.parents.iter().flat_map(|parent| ["-p", parent]));
        let mut command = self.committing(&args).await?.stdin(commit.message);
        if let Some(author) = commit.author {
            command = author.acts_as("AUTHOR", command);
        }
        self.run_command(command).await.map(CommitId)
    }

    /// The usual case of [`Self::make_commit`].
    pub async fn commit_tree(&self, tree: &str, parent: &str, message: &str) -> Result<CommitId> {
        self.make_commit(NewCommit { tree, parents: &[parent], message, author: None }).await
    }

    /// The same commit with `first_parent` as its first parent, signed as the user's settings say.
    pub async fn signed_copy(&self, commit: &str, first_parent: &str) -> Result<CommitId> {
        let log = ["log", "-1", "--no-show-signature", "--date=raw", "--format=%an%n%ae%n%ad%n%P%n%B", commit, "--"];
        let logged = self.run(&log).await?;
        let mut fields = logged.splitn(5, '\n');
        let mut next_field = || fields.next().unwrap_or_default();
        let author = Identity { name: next_field().into(), email: next_field().into() };
        let date = next_field();
        let other_parents = next_field().split(' ').skip(1);
        let message = format!("{}\n", next_field());

        let tree = format!("{commit}^{{tree}}");
        let mut args = vec!["commit-tree", "--gpg-sign", &tree, "-p", first_parent];
        args.extend(other_parents.flat_map(|parent| ["-p", parent]));
        let command = self.command(&args).stdin(message).env("GIT_AUTHOR_DATE", date);
        self.run_command(author.acts_as("AUTHOR", command)).await.map(CommitId)
    }

    /// The commits after `from` up to `to`, oldest first, without those that a merge among them brings in.
    pub async fn first_parent_line(&self, from: &str, to: &str) -> Result<Vec<CommitId>> {
        Ok(commit_ids(&self.run(&["rev-list", "--first-parent", "--reverse", to, "--not", from, "--"]).await?))
    }

    /// A commit of our own, for no branch. It needs no identity from the user.
    pub async fn commit_privately(&self, tree: &str, parent: Option<&str>, message: &str) -> Result<CommitId> {
        let mut args = vec!["commit-tree", "--no-gpg-sign", tree];
        args.extend(parent.into_iter().flat_map(|parent| ["-p", parent]));
        let command = Identity::ours().acts_as("AUTHOR", self.command(&args).stdin(message));
        self.run_command(Identity::ours().acts_as("COMMITTER", command)).await.map(CommitId)
    }

    /// For a command that may commit.
    pub(super) async fn committing(&self, args: &[&str]) -> Result<Command> {
        let Identity { name, email } = Identity::ours();
        let name = format!("user.name={name}");
        let email = format!("user.email={email}");
        let mut settings = vec!["-c", "commit.gpgSign=false", "-c", "rerere.enabled=false"];
        if self.identity().await?.is_none() {
            settings.extend(["-c", &name, "-c", &email]);
        }
        Ok(self.sparing_local(&[&settings, args].concat()).await)
    }
}
