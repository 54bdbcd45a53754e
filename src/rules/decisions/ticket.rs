//! A ticket as the source of an item.

use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::{Choices, Record};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Ticket {
    /// `#42` or `SHOP-7`.
    pub name: String,
    #[serde(rename = "number")]
    pub source: TicketSource,
    /// Empty for a JIRA ticket.
    pub url: String,
    /// How a GitHub issue stood when this process read it. It is never stored, so no file can stand in for it.
    #[serde(skip)]
    pub listing: Option<Rc<Listing>>,
}

/// It is stored as the number, or as null.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum TicketSource {
    GitHub(u64),
    Jira,
}

#[derive(Debug, Clone)]
pub struct Listing {
    pub is_open: bool,
    pub labels: Vec<String>,
    /// Why its labels do not queue it. Like the error below, it completes the words "#7 is not queued:".
    pub label_fault: Option<String>,
    /// The latest record from someone with write access.
    pub posted: Result<Posted, RecordFault>,
    /// The author and the text of every other comment.
    pub discussion: Vec<(String, String)>,
}

/// Why a ticket has no record that counts.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum RecordFault {
    #[error("it has no agreed record")]
    Absent,
    #[error("its record was posted by {0}, who has no write access")]
    FromOutsider(String),
    #[error("its record was edited after it was agreed")]
    Edited,
    #[error("its record is damaged")]
    Damaged,
    #[error("its record was written by a later Thirdshift")]
    FromLaterVersion,
}

/// What `agree` leaves on a ticket, for any machine to work from.
#[derive(Debug, Clone, PartialEq)]
pub struct Posted {
    pub seal: Seal,
    pub record: Record,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Seal {
    /// [`super::Terms::content_fingerprint`]
    pub fingerprint: String,
    /// [`super::Terms::commands_fingerprint`]
    pub commands: String,
    pub choices: Choices,
}

impl Ticket {
    pub fn posted(&self) -> Option<&Posted> {
        self.listing.as_ref()?.posted.as_ref().ok()
    }
}

impl PartialEq for Ticket {
    fn eq(&self, other: &Self) -> bool {
        (&self.name, &self.url) == (&other.name, &other.url)
    }
}

impl Eq for Ticket {}
