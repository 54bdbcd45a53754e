//! The parts of GitHub's replies that we read, under GitHub's own names. Fields that may be absent have defaults.

use serde::de::IgnoredAny;
use serde::{Deserialize, Deserializer};

/// Empty for null, as GitHub gives for an empty body. Its line ends are `\n`.
#[derive(Debug, Default)]
pub struct Text(pub String);

impl<'de> Deserialize<'de> for Text {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = Option::<String>::deserialize(deserializer)?.unwrap_or_default();
        Ok(Self(text.replace("\r\n", "\n")))
    }
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Account {
    pub login: Text,
}

/// Empty for an account that was deleted.
pub fn login_of(account: Option<Account>) -> String {
    account.unwrap_or_default().login.0
}

/// GraphQL's answer to `{viewer{login}}`.
#[derive(Deserialize)]
pub struct ViewerAnswer {
    pub data: ViewerData,
}

#[derive(Deserialize)]
pub struct ViewerData {
    pub viewer: Account,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Repository {
    pub full_name: Text,
}

#[derive(Deserialize)]
pub struct Access {
    pub permission: Permission,
}

/// GitHub gives `maintain` as `write`, and `triage` as `read`.
#[derive(PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Permission {
    Admin,
    Write,
    #[serde(other)]
    Less,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct AppToken {
    pub token: Text,
}

#[derive(Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum State {
    Open,
    #[default]
    #[serde(other)]
    Closed,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Issue {
    pub number: u64,
    pub title: Text,
    pub body: Text,
    pub html_url: Text,
    pub state: State,
    pub labels: Vec<Label>,
    pub issue_dependencies_summary: Option<Dependencies>,
    /// GitHub counts pull requests among the issues, and only they have this.
    pub pull_request: Option<IgnoredAny>,
    /// One that is asked for as a pull request has these three.
    pub merged_at: Option<String>,
    pub head: PullEnd,
    pub base: PullEnd,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Dependencies {
    /// How many open issues it waits for.
    pub blocked_by: u64,
}

#[derive(Deserialize)]
#[serde(untagged)]
pub enum Label {
    Described { name: String },
    Named(String),
}

impl Label {
    pub fn into_name(self) -> String {
        let (Self::Described { name } | Self::Named(name)) = self;
        name
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Event {
    pub id: u64,
    pub event: EventKind,
    pub actor: Option<Account>,
    pub label: Option<Label>,
}

#[derive(Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum EventKind {
    Labeled,
    #[default]
    #[serde(other)]
    Other,
}

/// A comment on an issue, a comment on a line, or a review.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Comment {
    pub id: u64,
    pub user: Option<Account>,
    pub body: Text,
    pub html_url: Text,
    pub created_at: Text,
    pub updated_at: Text,
    /// A review has these two.
    pub state: Option<ReviewState>,
    pub submitted_at: Option<String>,
    /// A comment on a line has these three. `line` is null once the code has changed.
    pub path: Text,
    pub line: Option<u64>,
    pub original_line: Option<u64>,
    /// The first comment of its thread, if it is a reply on a line.
    pub in_reply_to_id: Option<u64>,
}

#[derive(Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum ReviewState {
    Pending,
    Dismissed,
    Approved,
    #[serde(other)]
    AsksOrComments,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct PullEnd {
    pub sha: Text,
    #[serde(rename = "ref")]
    pub branch: Text,
}

/// The body of an answer that is no success.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Refusal {
    pub message: Option<String>,
    pub errors: Vec<RefusalDetail>,
}

/// Only a detail with the code `custom` is sure to have a message.
#[derive(Deserialize)]
#[serde(untagged)]
pub enum RefusalDetail {
    Worded { message: String },
    OfField { field: String, code: String },
    Plain(String),
    Unknown(IgnoredAny),
}
