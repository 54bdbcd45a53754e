//! Who may ask. Nothing of a request but its head is read until it has passed here.

use std::cell::Cell;

use jiff::SignedDuration;

use super::{ADDRESS, reply};
use crate::base::text::sha256;
use crate::system::machine::{HttpRequest, HttpResponse, Machine};

/// A browser has started by then. The ticket may stay in view for longer, in a list of processes or in a log.
const TICKET_LIFE: SignedDuration = SignedDuration::from_mins(2);

pub struct Guard {
    port: u16,
    /// For the person's own browser and terminal.
    token: String,
    /// For a session's transcript, which its agent reads. It allows no act that is a person's alone.
    session_token: String,
    ticket: String,
    /// By [`Machine::awake_time`]. `None` once it is used.
    ticket_expires: Cell<Option<SignedDuration>>,
}

pub enum Admission<'a> {
    /// `path` is what follows the token and its slash.
    Admitted {
        path: &'a str,
        query: &'a str,
        is_person: bool,
    },
    Answered(HttpResponse),
}

impl Guard {
    pub fn new(machine: &dyn Machine, port: u16) -> Self {
        let secret = || format!("{:016x}{:016x}", machine.random(), machine.random());
        let ticket_expires = Cell::new(Some(machine.awake_time() + TICKET_LIFE));
        Self { port, token: secret(), session_token: secret(), ticket: secret(), ticket_expires }
    }

    pub fn url(&self) -> String {
        format!("http://{ADDRESS}:{}/{}/", self.port, self.token)
    }

    pub fn session_url(&self) -> String {
        format!("http://{ADDRESS}:{}/{}/", self.port, self.session_token)
    }

    pub fn launch_url(&self) -> String {
        format!("http://{ADDRESS}:{}/{}", self.port, self.ticket)
    }

    pub fn admit<'a>(&self, machine: &dyn Machine, request: &'a HttpRequest) -> Admission<'a> {
        let refuse = |why| Admission::Answered(reply::text(403, why));
        // Another site's name can be made to lead to this address.
        let host = request.header("host").unwrap_or_default();
        let (name, port) = host.split_once(':').unwrap_or((host, "80"));
        if ![ADDRESS, "localhost"].contains(&name) || port != self.port.to_string() {
            return refuse("The previewer answers only under its own address.");
        }
        // Browsers leave the origin out of a page's own reads, and never out of a write.
        let is_read = request.method == "GET";
        if !request.header("origin").map_or(is_read, |origin| origin.strip_prefix("http://") == Some(host)) {
            return refuse("The previewer answers only its own page.");
        }
        let (path, query) = request.target.split_once('?').unwrap_or((&request.target, ""));
        let path = path.strip_prefix('/').unwrap_or_default();
        let (offered, rest) = path.split_once('/').map_or((path, None), |(offered, rest)| (offered, Some(rest)));
        // Comparing hashes takes no longer for a guess that is nearly right.
        let is = |secret: &str| sha256(offered.as_bytes()) == sha256(secret.as_bytes());
        match rest {
            Some(path) if is(&self.token) => Admission::Admitted { path, query, is_person: true },
            Some(path) if is(&self.session_token) => Admission::Admitted { path, query, is_person: false },
            None if is_read && is(&self.session_token) => {
                Admission::Answered(reply::redirect(&format!("/{}/", self.session_token)))
            }
            None if is_read && (is(&self.token) || is(&self.ticket) && self.use_ticket(machine)) => {
                Admission::Answered(reply::redirect(&format!("/{}/", self.token)))
            }
            _ => refuse("Open the whole address that `thirdshift preview` printed. It changes at each launch."),
        }
    }

    fn use_ticket(&self, machine: &dyn Machine) -> bool {
        self.ticket_expires.take().is_some_and(|expires| machine.awake_time() < expires)
    }
}
