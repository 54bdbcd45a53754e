//! What a command printed, and ways to assert on it.

use std::fmt;
use std::ops::Index;

use regex_lite::Regex;
use serde_json::Value;

use super::Process;

const KILLED: u8 = 137;

#[derive(Debug, Clone)]
pub struct Finished {
    pub code: u8,
    pub stdout: String,
    pub stderr: String,
    /// What it asked the person.
    pub questions: Vec<String>,
    /// Null unless `stdout` is JSON. Indexing reads this.
    pub json: Value,
}

impl Finished {
    pub(super) fn of(process: &Process) -> Self {
        let stdout = process.console.out.borrow().clone();
        Self {
            code: process.exit.get().map_or(KILLED, |exit| exit as u8),
            json: serde_json::from_str(&stdout).unwrap_or_default(),
            stdout,
            stderr: process.console.err.borrow().clone(),
            questions: process.console.questions.borrow().clone(),
        }
    }

    pub fn was_killed(&self) -> bool {
        self.code == KILLED
    }

    #[track_caller]
    pub fn assert_code(&self, code: u8) -> &Self {
        assert_eq!(self.code, code, "{self}");
        self
    }

    /// For a run's `--json`.
    #[track_caller]
    pub fn assert_ended(&self, code: u8, terminal: &str) -> &Self {
        assert_eq!((self.code, self["terminal"].as_str()), (code, Some(terminal)), "{self}");
        self
    }

    /// The string in a field of the JSON.
    #[track_caller]
    pub fn text(&self, field: &str) -> &str {
        self[field].as_str().unwrap_or_else(|| panic!("{field} is not text:\n{self}"))
    }

    #[track_caller]
    pub fn fates(&self) -> Value {
        assert!(self["items"].is_array(), "it lists no items:\n{self}");
        fates(&self.json)
    }

    #[track_caller]
    pub fn item(&self, title: &str) -> &Value {
        item(&self.json, title)
    }
}

impl Index<&str> for Finished {
    type Output = Value;

    fn index(&self, field: &str) -> &Value {
        &self.json[field]
    }
}

impl fmt::Display for Finished {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "exit {}\n{}\n{}", self.code, self.stderr, self.stdout)
    }
}

#[track_caller]
pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("{value} is not text"))
}

/// One field of each object in a list.
#[track_caller]
pub fn column(list: &Value, field: &str) -> Vec<Value> {
    let rows = list.as_array().unwrap_or_else(|| panic!("{list} is not a list"));
    rows.iter().map(|row| row[field].clone()).collect()
}

/// Start the pattern with `(?s)` for a `.` that crosses lines.
#[track_caller]
pub fn assert_matches(text: &str, pattern: &str) {
    assert!(Regex::new(pattern).expect(pattern).is_match(text), "/{pattern}/ is not in:\n{text}");
}

#[track_caller]
pub fn assert_lacks(text: &str, pattern: &str) {
    assert!(!Regex::new(pattern).expect(pattern).is_match(text), "/{pattern}/ is in:\n{text}");
}

/// Of a night's summary, as in `{ "One": "delivered" }`.
#[track_caller]
pub fn fates(night: &Value) -> Value {
    let items = night["items"].as_array().into_iter().flatten();
    items.map(|item| (text(&item["title"]), item["fate"].clone())).collect()
}

/// One item of a night's summary.
#[track_caller]
pub fn item<'a>(night: &'a Value, title: &str) -> &'a Value {
    let mut items = night["items"].as_array().into_iter().flatten();
    items.find(|item| item["title"] == title).unwrap_or_else(|| panic!("there is no item {title} in {night:#}"))
}
