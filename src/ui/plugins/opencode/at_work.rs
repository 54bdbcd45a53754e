//! Whether an agent could be behind a request to opencode's server.
//!
//! The server does not say which client spoke, and an agent can be one, as with `curl`. But it acts only through its
//! tools. So what arrives while none of them runs is a person's word.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use jiff::{SignedDuration, Timestamp};
use regex_lite::Regex;

/// These only wait, for a person or for a subagent, whose own calls count.
const WAITING_TOOLS: [&str; 3] = ["question", "task", "subagent"];
const OUR_TOOLS: &str = "thirdshift_";
/// A shell line that can leave a process behind, of whose end nothing tells.
const LEAVES_A_PROCESS: &str = r"(^|[^&>|])&($|[^&>])|\b(nohup|setsid|disown|tmux|screen)\s";
/// How long such a process is taken to run.
const LINGERING: SignedDuration = SignedDuration::from_mins(5);

pub const WHY_UNCLEAR: &str = "An agent's command is running, or has just run, and opencode does not say who sent \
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
    lingers_until: Cell<Option<Timestamp>>,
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

    pub fn note_shell_line(&self, line: &str, now: Timestamp) {
        if Regex::new(LEAVES_A_PROCESS).expect("the pattern is fixed").is_match(line) {
            self.lingers_until.set(Some(now + LINGERING));
        }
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
        !self.calls.borrow().is_empty() || is_later(&self.last_call_ended) || is_later(&self.lingers_until)
    }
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
    fn a_process_that_is_left_behind_counts_for_a_while() {
        let lingers = |line| {
            let agents = AgentsAtWork::default();
            agents.note_shell_line(line, START);
            assert!(!agents.since(START + LINGERING));
            agents.since(START)
        };
        assert!(lingers("(sleep 9; ./answer.sh) >/dev/null 2>&1 &"));
        assert!(lingers("setsid ./answer.sh"));
        assert!(!lingers("npm ci && npm test 2>&1 &>log |& tail"));
    }
}
