//! Whether an agent could be behind a request to opencode's server.
//!
//! The server does not say which client spoke, and an agent can be one, as with `curl`. But it acts only through its
//! tools. So what arrives while none of them runs is a person's word.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use jiff::{SignedDuration, Timestamp};
use regex_lite::Regex;

use super::leftovers::{Lookout, PAUSE};
use crate::base::secrets::secrets;
use crate::base::text::{clip, one_line};
use crate::system::machine::Machine;

/// These only wait, for a person or for a subagent, whose own calls count.
const WAITING_TOOLS: [&str; 3] = ["question", "task", "subagent"];
const OUR_TOOLS: &str = "thirdshift_";
/// A shell line that can leave a process behind, of whose end nothing tells.
const LEAVES_A_PROCESS: &str = r"(^|[^&>|])&($|[^&>])|\b(nohup|setsid|disown|tmux|screen)\s";
/// How long such a process is taken to run at least, since we may not be able to see it.
const LINGERING: SignedDuration = SignedDuration::from_mins(5);

const WHY_UNCLEAR: &str = "An agent's command is running, or has just run, and opencode does not say who sent \
    this. Try again once it has ended, or use `thirdshift` at a terminal.";

/// Who is behind a message, a slash command or an answer.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sender {
    Person,
    Agent,
    /// It may be either. It can steer a shift, and cannot consent.
    Unclear,
}

#[derive(Default)]
pub struct AgentsAtWork {
    calls: RefCell<Vec<Call>>,
    last_call_ended: Cell<Option<Timestamp>>,
    /// Set when nobody is left to follow a leftover.
    lingers_until: Cell<Option<Timestamp>>,
    /// Shell lines that still run, perhaps long after their calls.
    lines: RefCell<Vec<RunningLine>>,
}

struct RunningLine {
    id: String,
    /// What tells it to the person.
    name: String,
}

/// A folder that closes drops its tasks. Without this, the server's other folders would wait for one for ever.
struct Following<'a> {
    agents: &'a AgentsAtWork,
    machine: &'a dyn Machine,
    call: &'a str,
    is_finished: bool,
}

impl Drop for Following<'_> {
    fn drop(&mut self) {
        self.agents.line_ended(self.call);
        if !self.is_finished {
            self.agents.lingers_until.set(Some(self.machine.now() + LINGERING));
        }
    }
}

struct Call {
    id: String,
    session: String,
    folder: String,
}

thread_local! {
    static IN_THIS_CORE: Rc<AgentsAtWork> = Rc::default();
}

impl AgentsAtWork {
    /// One server takes the requests of all its folders, so those that share a core share this too.
    pub fn shared() -> Rc<Self> {
        IN_THIS_CORE.with(Rc::clone)
    }

    pub fn began(&self, id: &str, session: &str, folder: &str, tool: &str) {
        if !WAITING_TOOLS.contains(&tool) && !tool.starts_with(OUR_TOOLS) {
            let call = Call { id: id.to_owned(), session: session.to_owned(), folder: folder.to_owned() };
            self.calls.borrow_mut().push(call);
        }
    }

    pub fn line_runs(&self, id: &str, line: &str) {
        self.name_line(id, format!("`{}`", shown(line)));
    }

    pub fn line_ended(&self, id: &str) {
        self.lines.borrow_mut().retain(|line| line.id != id);
    }

    fn name_line(&self, id: &str, name: String) {
        self.line_ended(id);
        self.lines.borrow_mut().push(RunningLine { id: id.to_owned(), name });
    }

    /// Counts the line of this call as running until all that it has left behind has ended.
    /// `session` is the one that its shell's environment names.
    pub async fn follow_leftovers(&self, machine: &dyn Machine, call: &str, session: &str, line: &str) {
        let line = shown(line);
        let unseen = format!("`{line}`, perhaps, for a few more minutes");
        self.name_line(call, unseen.clone());
        let mut following = Following { agents: self, machine, call, is_finished: false };
        let lookout = Lookout::begin(machine, session).await;
        while self.calls.borrow().iter().any(|running| running.id == call) {
            machine.sleep(PAUSE).await;
        }
        let lingered_at = machine.now() + LINGERING;
        // We look at once. Later, a daemon that another line has started would be taken for this one's.
        while let Some(lookout) = &lookout
            && let Some(pid) = lookout.find(machine).await
        {
            self.name_line(call, format!("`{line}`, as process {pid}"));
            lookout.outwait(machine, pid).await;
        }
        self.name_line(call, unseen);
        machine.sleep(lingered_at.duration_since(machine.now()).max(SignedDuration::ZERO)).await;
        following.is_finished = true;
        drop(following);
    }

    pub fn ended(&self, id: &str, now: Timestamp) {
        if self.calls.borrow_mut().extract_if(.., |call| call.id == id).count() > 0 {
            self.last_call_ended.set(Some(now));
        }
    }

    /// opencode 1 does not report the end of a call that failed.
    pub fn step_ended(&self, session: &str) {
        self.calls.borrow_mut().retain(|call| call.session != session);
    }

    /// Its calls end with it, and nobody is left to hear of that.
    pub fn folder_closed(&self, folder: &str) {
        self.calls.borrow_mut().retain(|call| call.folder != folder);
    }

    /// Whether any has worked at that time or later.
    pub fn since(&self, time: Timestamp) -> bool {
        let is_later = |end: &Cell<Option<Timestamp>>| end.get().is_some_and(|end| end > time);
        let has_just_worked = is_later(&self.last_call_ended) || is_later(&self.lingers_until);
        has_just_worked || !self.calls.borrow().is_empty() || !self.lines.borrow().is_empty()
    }

    /// For a person whose word was not taken. A dev server never ends by itself, so it is named.
    pub fn why_unclear(&self) -> String {
        let lines = self.lines.borrow();
        let names: Vec<&str> = lines.iter().map(|line| line.name.as_str()).collect();
        if names.is_empty() {
            return WHY_UNCLEAR.into();
        }
        format!("{WHY_UNCLEAR} Still running: {}. The agent can end that for you.", names.join("; "))
    }
}

pub fn may_leave_a_process(line: &str) -> bool {
    Regex::new(LEAVES_A_PROCESS).expect("the pattern is fixed").is_match(line)
}

fn shown(line: &str) -> String {
    clip(&one_line(&secrets(line)), 60)
}

#[cfg(test)]
mod tests {
    use super::*;

    const START: Timestamp = Timestamp::UNIX_EPOCH;

    #[test]
    fn a_call_counts_until_it_ends_unless_it_only_waits() {
        let agents = AgentsAtWork::default();
        agents.began("1", "a", "/work", "question");
        agents.began("2", "a", "/work", "thirdshift_shift");
        assert!(!agents.since(START));
        agents.began("3", "a", "/work", "browser_click");
        agents.began("4", "b", "/work", "bash");
        agents.step_ended("a");
        assert!(agents.since(START));
        let end = START + SignedDuration::from_secs(1);
        agents.ended("4", end);
        assert!(agents.since(START) && !agents.since(end));
    }

    #[test]
    fn some_lines_can_leave_a_process_behind() {
        assert!(may_leave_a_process("(sleep 9; ./answer.sh) >/dev/null 2>&1 &"));
        assert!(may_leave_a_process("setsid ./answer.sh"));
        assert!(!may_leave_a_process("npm ci && npm test 2>&1 &>log |& tail"));
    }
}
