//! What each session's person has said, as the host told us. It stays in memory, where no agent can write.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;

use crate::rules::decisions::evidence::Said;

/// The oldest words go once a session holds this much.
const MOST_BYTES: usize = 2 << 20;

#[derive(Default)]
pub struct Witness {
    sessions: RefCell<HashMap<String, Heard>>,
    /// The session in which a person has asked for lore, and whose agent may hand it over once.
    wants_lore: Cell<Option<String>>,
}

#[derive(Debug, Clone, Default)]
pub struct Heard {
    pub all: Vec<Said>,
    pub intake: Option<OpenIntake>,
    /// The keys of the items that have had their intake since the person last asked for a night.
    pub round: Vec<String>,
    /// The command line whose trial failed, to run again once a command is corrected.
    retry: Option<Vec<String>>,
}

#[derive(Debug, Clone, Default)]
pub struct OpenIntake {
    /// Absent while the item is still to be drafted.
    pub key: Option<String>,
    /// The person's answers since it began.
    pub answers: Vec<Said>,
    /// The command to run on the item once its record is saved.
    pub then: Vec<String>,
    pub only_reads_jira: bool,
}

impl Witness {
    pub fn typed(&self, session: &str, words: &str) {
        self.hear(session, Said { question: None, words: words.to_owned() });
    }

    pub fn answered(&self, session: &str, question: &str, answer: &str) {
        // Hosts tell agents to mark their advice so. It is no part of the answer.
        let words = answer.trim().trim_end_matches("(Recommended)").trim_end().to_owned();
        self.hear(session, Said { question: Some(question.to_owned()), words });
    }

    pub fn heard(&self, session: &str) -> Heard {
        self.sessions.borrow().get(session).cloned().unwrap_or_default()
    }

    pub fn only_reads_jira(&self, session: &str) -> bool {
        let sessions = self.sessions.borrow();
        sessions.get(session).and_then(|heard| heard.intake.as_ref()).is_some_and(|intake| intake.only_reads_jira)
    }

    pub fn set_intake(&self, session: &str, intake: Option<OpenIntake>) {
        self.sessions.borrow_mut().entry(session.to_owned()).or_default().intake = intake;
    }

    pub fn set_round(&self, session: &str, keys: Vec<String>) {
        self.sessions.borrow_mut().entry(session.to_owned()).or_default().round = keys;
    }

    pub fn set_retry(&self, session: &str, command: Vec<String>) {
        self.sessions.borrow_mut().entry(session.to_owned()).or_default().retry = Some(command);
    }

    pub fn take_retry(&self, session: &str) -> Option<Vec<String>> {
        self.sessions.borrow_mut().get_mut(session)?.retry.take()
    }

    pub fn asked_for_lore(&self, session: &str) {
        self.wants_lore.set(Some(session.to_owned()));
    }

    /// Whether this session's person has asked for lore since the last call.
    pub fn take_request_for_lore(&self, session: &str) -> bool {
        self.wants_lore.take().is_some_and(|asked_in| asked_in == session)
    }

    fn hear(&self, session: &str, said: Said) {
        if said.words.trim().is_empty() {
            return;
        }
        let mut sessions = self.sessions.borrow_mut();
        let heard = sessions.entry(session.to_owned()).or_default();
        if let (Some(intake), Some(_)) = (&mut heard.intake, &said.question) {
            intake.answers.push(said.clone());
        }
        heard.all.push(said);
        while heard.all.iter().map(|said| said.words.len()).sum::<usize>() > MOST_BYTES {
            heard.all.remove(0);
        }
    }
}
