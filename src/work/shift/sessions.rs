//! What a shift needs of a host, beyond [`Adapter`](crate::system::host::Adapter).

use async_trait::async_trait;

use crate::rules::shift::events::{Ask, Inspection};

#[async_trait(?Send)]
pub trait Sessions {
    /// `None` unless this plugin instance could run the session.
    async fn describe(&self, session: &str) -> Option<Description>;
    /// `None` once the session has left this process.
    async fn inspect(&self, session: &str) -> Option<Inspection>;
    /// Refuses in a way that lets the turn go on.
    async fn decline(&self, session: &str, ask: &Ask, message: &str);
    /// Ends the running turn, if there is one.
    async fn interrupt(&self, session: &str);
    /// Whether the host would put this shell command to a person.
    async fn would_ask(&self, session: &str, command: &str) -> bool;
    async fn neighbours(&self) -> Neighbours;
    /// A passing word to the person. It may come in the middle of a turn.
    async fn notice(&self, text: &str);
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Description {
    pub dir: String,
    pub title: Option<String>,
    pub cost_usd: f64,
    /// Who pays, in words.
    pub billed_to: String,
    /// False also if that is not known yet.
    pub is_on_subscription: bool,
}

/// Others in the host that also send to sessions, by name.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Neighbours {
    /// It reads the same shift file, so both would send.
    pub old_plugin: Option<String>,
    pub recovery: Option<String>,
}
