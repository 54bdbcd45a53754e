//! Who gets a project's code, and who pays for that. No agent starts whose recipient the person was not shown.

use serde::{Deserialize, Serialize};

use crate::base::hosts::BackEndName;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Recipient {
    /// `None` is a command of the user's own.
    pub back_end: Option<BackEndName>,
    pub vendor: String,
    /// A host and its port. For the user's own command, a hash of that. Empty where the back end alone knows.
    pub endpoint: String,
    /// Follows the words "billed to".
    pub payer: String,
    /// What it is used for, such as `for reviews`. Empty for the main back end.
    pub duty: String,
}

impl Recipient {
    pub fn new(back_end: BackEndName, vendor: &str, url: &str, payer: &str) -> Self {
        Self {
            back_end: Some(back_end),
            vendor: vendor.into(),
            endpoint: host_of(url),
            payer: payer.into(),
            duty: String::new(),
        }
    }

    /// `Claude Code sends the code to Anthropic (api.anthropic.com), billed to your Claude Code login`.
    pub fn describe(&self) -> String {
        let Self { vendor, endpoint, payer, duty, .. } = self;
        let route = match self.back_end {
            None => "your own command gets the code".to_owned(),
            Some(name) if endpoint.is_empty() => format!("{} sends the code to {vendor}", name.title()),
            Some(name) => format!("{} sends the code to {vendor} ({endpoint})", name.title()),
        };
        let separator = if duty.is_empty() { "" } else { ", " };
        format!("{duty}{separator}{route}, billed to {payer}")
    }

    /// Where the code ends up. It is the same on each machine of a team, which the payer need not be.
    pub fn identity(&self) -> String {
        format!("{} {}", self.vendor, self.endpoint)
    }

    /// Work that an earlier release stored names nobody. It could use its main back end and the user's commands.
    pub fn is_among(&self, named: &[Self]) -> bool {
        if named.is_empty() {
            return self.duty.is_empty() || self.back_end.is_none();
        }
        // Leave to spend past a plan's limits follows the plan's name, and may be withdrawn without a new yes.
        named.iter().any(|other| other.identity() == self.identity() && other.payer.starts_with(&self.payer))
    }
}

/// `url` may hold a login or a key, so only its host and port are kept.
pub fn host_of(url: &str) -> String {
    let after_scheme = url.split_once("://").map_or(url, |(_, rest)| rest);
    let authority = after_scheme.split(['/', '?', '#']).next().unwrap_or_default();
    authority.rsplit('@').next().unwrap_or_default().trim().to_lowercase()
}

/// Those of `wanted` that were not `named`.
pub fn unnamed<'a>(wanted: &'a [Recipient], named: &[Recipient]) -> Vec<&'a Recipient> {
    wanted.iter().filter(|recipient| !recipient.is_among(named)).collect()
}
