//! Which sessions are open in which host, so that they can be armed from outside without pasting an id.

use serde::{Deserialize, Serialize};

use super::{Store, Supervisor};
use crate::base::failure::Result;
use crate::base::hosts::HostName;
use crate::base::json;
use crate::base::order::Order;
use crate::system::{files, store};

/// The most sessions that one process lists: its latest.
const MOST: usize = 20;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct OpenSession {
    pub id: String,
    pub host: HostName,
    pub title: Option<String>,
    pub dir: String,
}

/// One process's file.
#[derive(Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Presence {
    pid: u32,
    sessions: Vec<OpenSession>,
}

/// Also removes the files of processes that are gone.
pub async fn open_sessions(store: &Store) -> Result<Vec<OpenSession>> {
    let machine = &*store.machine;
    let dir = format!("{}/sessions", store.dir);
    let mut open: Vec<OpenSession> = Vec::new();
    for name in files::file_names(machine, &dir).await?.iter().filter(|name| name.ends_with(".json")) {
        let path = format!("{dir}/{name}");
        let text = files::read_text(machine, &path).await?.unwrap_or_default();
        match json::from_text::<Presence>(&text) {
            Ok(presence) if machine.is_alive(presence.pid).await => {
                open.retain(|earlier| presence.sessions.iter().all(|session| session.id != earlier.id));
                open.extend(presence.sessions);
            }
            _ => files::remove_if_present(machine, &path).await?,
        }
    }
    Ok(open)
}

impl Presence {
    /// It is a convenience, so a failure is dropped.
    pub async fn publish(&mut self, supervisor: &Supervisor, store: &Store) {
        let mut seen: Vec<_> =
            supervisor.known.borrow().iter().filter_map(|(id, known)| Some((known.seen_at?, id.clone()))).collect();
        seen.order_by(Ord::cmp);
        let me = &supervisor.me;
        let mut current = Self { pid: me.pid, sessions: Vec::new() };
        for (_, id) in seen.into_iter().rev().take(MOST) {
            if let Some(session) = supervisor.sessions.describe(&id).await {
                current.sessions.push(OpenSession { id, host: me.host, title: session.title, dir: session.dir });
            }
        }
        let is_first_time = *self == Self::default();
        if is_first_time {
            let _ = open_sessions(store).await;
        }
        if current != *self {
            let path = format!("{}/sessions/{}-{}.json", store.dir, me.pid, me.instance);
            let _ = store::write_unsynced(&*store.machine, &path, &current).await;
            *self = current;
        }
    }
}
