//! All that an agreement covers, frozen. Work proceeds from this and reads none of it again.

use serde::{Deserialize, Serialize};

use super::recipients::Recipient;
use super::{Item, Record, Rigor, layout};
use crate::base::diff::{self, Stretch};
use crate::base::json;
use crate::base::text::sha256;
use crate::rules::checks::Routine;
use crate::rules::config::Budget;
pub use crate::rules::config::Delivery;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Terms {
    pub item: Item,
    /// Lint-clean. It credits a person only where a host's event did.
    pub record: Record,
    /// Where a delivered branch holds the record, from the project's root.
    pub record_path: String,
    pub rigor: Rigor,
    /// The project's commands, with the record's own checks last.
    pub routine: Routine,
    pub permissions: Permissions,
    pub budget: Budget,
    pub base: Base,
    pub destination: Destination,
    /// Who may get the code. Work may go on with fewer, so they are compared apart from the other terms.
    #[serde(default)]
    pub recipients: Vec<Recipient>,
}

/// What builders may do besides editing their worktree and running the checks.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Permissions {
    /// The user's own Claude Code allow rules. Never a repository's.
    pub allow: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Base {
    /// A branch, what was typed, or `HEAD` when detached.
    pub name: String,
    pub commit: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(remote = "Self", rename_all = "camelCase")]
pub enum Destination {
    Branch { branch: String },
    PullRequest { branch: String, remote: String, url: String, against: String },
}
json::tagged!(Destination, "as");

// Flatten it into the arguments of each command that asks for agreement. A doc comment would replace their help.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, clap::Args)]
#[serde(default)]
pub struct Choices {
    /// How much planning and review to pay for [default: the record's or the config's, else by the kind of work]
    #[arg(long)]
    pub rigor: Option<Rigor>,
    /// The commit or branch to start from [default: HEAD; for a pull request, the remote's default branch]
    #[arg(long, value_name = "REF")]
    pub base: Option<String>,
    /// A local branch, or a pull request [default: pr for a ticket, else the config, else branch]
    #[arg(long)]
    pub deliver: Option<Delivery>,
    /// Run installs, checks and agents' commands without the sandbox: as you, with your files and your network
    #[arg(long)]
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub no_sandbox: bool,
    /// The most that one item may cost. A night has a limit of its own, so each command names this flag itself.
    #[arg(skip)]
    pub max_cost: Option<f64>,
}

impl Terms {
    pub fn fingerprint(&self) -> String {
        let recipients: Vec<String> = self.recipients.iter().map(Recipient::identity).collect();
        short_hash(&(self.canonical() + &recipients.join("\n")))
    }

    /// Covers the item's text and its record alone, so it is the same on every machine.
    pub fn content_fingerprint(&self) -> String {
        short_hash(&self.content())
    }

    /// Covers the commands and the sandbox's openings alone. What is copied in differs from one machine to the next.
    pub fn commands_fingerprint(&self) -> String {
        let lines = self.routine.lines();
        let lines = lines.iter().map(|(name, line)| format!("{name}: {line:?}\n")).collect::<String>();
        let openings = self.routine.openings.lines().join("\n");
        short_hash(&format!("{lines}{}{openings}", self.routine.allow_unverified))
    }

    /// The lines that differ from `earlier`, each after `-` or `+`. Empty if only layout does.
    pub fn changes_since(&self, earlier: &Self) -> Vec<String> {
        let before = earlier.canonical();
        let after = self.canonical();
        let stretches = diff::stretches(&before, &after);
        stretches.iter().filter(|stretch| stretch.is_change()).flat_map(Stretch::signed_lines).collect()
    }

    fn content(&self) -> String {
        let record = layout::canonical(&self.record.without_item_text());
        format!("{}(record)\n{record}", layout::canonical(&self.item.text()))
    }

    fn canonical(&self) -> String {
        let Self { routine, budget, base, .. } = self;
        let mut lines = vec![format!("item: {}", self.item.key), format!("rigor: {}", self.rigor.name())];
        lines.extend(routine.lines().iter().map(|(name, line)| format!("{name}: {line:?}")));
        lines.extend(routine.copy.iter().map(|file| format!("copies: {file:?}")));
        lines.extend(routine.allow_unverified.then(|| "may deliver unchecked".into()));
        lines.extend(routine.openings.lines().iter().map(|opening| format!("opens: {opening:?}")));
        lines.extend(routine.is_unsandboxed().then(|| "runs without the sandbox".into()));
        lines.extend(self.permissions.allow.iter().map(|rule| format!("allows: {rule:?}")));
        lines.push(format!("budget: {}", super::digest::budget(budget)));
        lines.push(format!("base: {} at {}", base.name, base.commit));
        lines.push(format!("result: {}", self.destination.describe()));
        format!("{}(terms)\n{}\n", self.content(), lines.join("\n"))
    }
}

/// What `--accept` takes for these items together, in any order. For one item it is that item's own.
pub fn fingerprint_of<'a>(all: impl IntoIterator<Item = &'a Terms>) -> String {
    let mut each: Vec<String> = all.into_iter().map(Terms::fingerprint).collect();
    each.sort();
    if each.len() == 1 { each.remove(0) } else { short_hash(&each.concat()) }
}

impl Destination {
    pub fn branch(&self) -> &str {
        match self {
            Self::Branch { branch } | Self::PullRequest { branch, .. } => branch,
        }
    }

    /// Where it is pushed, if anywhere.
    pub fn remote(&self) -> Option<&str> {
        if let Self::PullRequest { remote, .. } = self { Some(remote) } else { None }
    }

    pub fn describe(&self) -> String {
        match self {
            Self::Branch { branch } => format!("the local branch {branch}; nothing is pushed or merged"),
            Self::PullRequest { branch, remote, url, against } => {
                format!("pushes {branch} to {remote} ({url}), opens a pull request against {against}; never merges")
            }
        }
    }
}

impl Choices {
    /// These, with the gaps filled from `earlier`.
    pub fn or(&self, earlier: &Self) -> Self {
        Self {
            rigor: self.rigor.or(earlier.rigor),
            base: self.base.clone().or_else(|| earlier.base.clone()),
            deliver: self.deliver.or(earlier.deliver),
            no_sandbox: self.no_sandbox || earlier.no_sandbox,
            max_cost: self.max_cost.or(earlier.max_cost),
        }
    }
}

fn short_hash(text: &str) -> String {
    sha256(text.as_bytes())[..16].to_owned()
}
