//! A process that an agent's shell line has left behind. No host tells of its end, so we look for it ourselves.
//!
//! It inherits the variable that we set in the agent's shell. Only Linux lets us see that, in `/proc`.

use jiff::SignedDuration;

use crate::base::hosts::SESSION_VARIABLE;
use crate::system::machine::Machine;

/// Between two looks at what may have ended.
pub const PAUSE: SignedDuration = SignedDuration::from_secs(2);
/// `/proc` counts a process's start in these.
const TICKS_PER_SECOND: f64 = 100.0;

/// Tells the processes that one session's shell starts from now on.
pub struct Lookout {
    /// The variable, as `NAME=value`.
    mark: String,
    /// In ticks since the machine started.
    since: u64,
}

impl Lookout {
    /// `None` where there is no `/proc`.
    pub async fn begin(machine: &dyn Machine, session: &str) -> Option<Self> {
        let uptime = proc_text(machine, "uptime").await;
        let seconds: f64 = uptime.split_whitespace().next()?.parse().ok()?;
        // The shell may have started just before this look.
        let since = ((seconds - 1.0) * TICKS_PER_SECOND) as u64;
        Some(Self { mark: format!("{SESSION_VARIABLE}={session}"), since })
    }

    /// The id of one that still runs.
    pub async fn find(&self, machine: &dyn Machine) -> Option<u32> {
        for entry in machine.list("/proc").await.ok()? {
            if let Ok(pid) = entry.name.parse()
                && self.is_one(machine, pid).await
            {
                return Some(pid);
            }
        }
        None
    }

    pub async fn outwait(&self, machine: &dyn Machine, pid: u32) {
        while self.is_one(machine, pid).await {
            machine.sleep(PAUSE).await;
        }
    }

    async fn is_one(&self, machine: &dyn Machine, pid: u32) -> bool {
        let status = proc_text(machine, &format!("{pid}/stat")).await;
        if start_in(&status).is_none_or(|start| start < self.since) {
            return false;
        }
        proc_text(machine, &format!("{pid}/environ")).await.split('\0').any(|variable| variable == self.mark)
    }
}

/// The 22nd field. The second is the program's name in brackets, and may hold anything.
fn start_in(status: &str) -> Option<u64> {
    let (_, from_third) = status.rsplit_once(')')?;
    from_third.split_whitespace().nth(19)?.parse().ok()
}

/// Empty for a process that has ended, or is another user's.
async fn proc_text(machine: &dyn Machine, name: &str) -> String {
    String::from_utf8_lossy(&machine.read(&format!("/proc/{name}")).await.unwrap_or_default()).into()
}
