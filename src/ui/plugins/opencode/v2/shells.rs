//! The shell commands of agents. opencode 2's hooks name either a command's session or its environment, never both.

use std::cell::RefCell;

use regex_lite::Regex;

/// A line that can send a message or a command to a session.
const DRIVES_OPENCODE: &str = r#"(?s)\bopencode2?(\.exe)?["']?\s([^;&|\n]*\s)?(run|api|mini|--prompt)\b"#;

#[derive(Default)]
pub struct Shells {
    /// This folder's calls of the shell tool that have not ended.
    calls: RefCell<Vec<ShellCall>>,
    /// In any folder, and in the background too.
    running: RefCell<Vec<RunningShell>>,
}

struct RunningShell {
    id: String,
    drives_opencode: bool,
}

pub struct ShellCall {
    pub id: String,
    pub session: String,
    pub line: String,
}

impl Shells {
    pub fn called(&self, call: ShellCall) {
        self.calls.borrow_mut().push(call);
    }

    pub fn forget_call(&self, id: &str) {
        self.calls.borrow_mut().retain(|call| call.id != id);
    }

    pub fn forget_calls_of(&self, session: &str) {
        self.calls.borrow_mut().retain(|call| call.session != session);
    }

    pub fn line_of(&self, id: &str) -> Option<String> {
        self.calls.borrow().iter().find(|call| call.id == id).map(|call| call.line.clone())
    }

    /// `None` for a command that the person typed.
    pub fn session_running(&self, line: &str) -> Option<String> {
        self.calls.borrow().iter().rfind(|call| call.line == line).map(|call| call.session.clone())
    }

    pub fn started(&self, id: &str, line: &str) {
        let drives_opencode =
            line.contains("opencode") && Regex::new(DRIVES_OPENCODE).expect("the pattern is fixed").is_match(line);
        self.running.borrow_mut().push(RunningShell { id: id.to_owned(), drives_opencode });
    }

    pub fn ended(&self, id: &str) {
        self.running.borrow_mut().retain(|shell| shell.id != id);
    }

    /// What arrives meanwhile is most likely its word, and is not even let steer a shift.
    pub fn is_one_driving_opencode(&self) -> bool {
        self.running.borrow().iter().any(|shell| shell.drives_opencode)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn drives(line: &str) -> bool {
        let shells = Shells::default();
        shells.started("1", line);
        shells.is_one_driving_opencode()
    }

    #[test]
    fn only_a_line_that_can_reach_a_session_counts() {
        assert!(drives("sleep 5; opencode run -c yes"));
        assert!(drives("/usr/bin/opencode --log-level none api POST /api/session"));
        assert!(!drives("cd ~/src/opencode && npm run dev"));
        assert!(!drives("opencode --version; npm run dev"));
    }
}
