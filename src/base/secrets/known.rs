//! The values that must reach no log, prompt, post or commit.

use std::fmt;
use std::ops::Range;

use serde_json::Value;

use super::MARK;
use super::encodings::{self, Unescaped};
use super::index::{Found, Index, Sought};
use super::plain::{is_named_as_secret, is_plain};
use super::values;
use crate::base::order::Order;

/// Begins what stands in a commit where a secret was. The secret's name and `]` follow.
pub const WITHHELD_MARK: &str = "[secret removed: ";
/// A shorter value turns up inside other words by chance, so it counts only where it stands alone.
const SHORTEST_INSIDE_A_WORD: usize = 8;

#[derive(Clone, Default)]
pub struct Secrets {
    all: Vec<Secret>,
}

#[derive(Clone)]
struct Secret {
    name: String,
    value: String,
    /// The value and its encodings.
    forms: Vec<String>,
}

impl Secrets {
    /// Every value in a file of settings, whatever its format.
    pub fn learn_file(&mut self, name: &str, bytes: &[u8]) {
        for setting in values::in_file(name, bytes) {
            self.learn(&setting.name, &setting.value);
        }
    }

    /// A value that is handed to the project's commands, with the parts of it that are secrets by themselves.
    pub fn learn(&mut self, name: &str, value: &str) {
        for line in values::lines(value).filter(|line| !is_plain(name, line)) {
            self.add(name, line);
            for part in values::parts(line) {
                self.add(name, &part);
            }
        }
    }

    /// A variable that only we and the hosts have. Most of those are no settings, so here the name has to tell.
    pub fn learn_unpassed(&mut self, name: &str, value: &str) {
        if is_named_as_secret(name, value) {
            self.learn(name, value);
        } else if let Some(password) = values::password_in(value) {
            self.learn(name, password);
        }
    }

    /// Drops the values that `public` holds. If it holds only an encoding of one, that encoding is dropped.
    pub fn forget_those_in(&mut self, public: &str) {
        self.all.retain(|secret| !public.contains(&secret.value));
        let unescaped = Unescaped::of(public.as_bytes()).map(|unescaped| unescaped.text).unwrap_or_default();
        let unescaped = String::from_utf8_lossy(&unescaped);
        for secret in &mut self.all {
            secret.forms.retain(|form| !public.contains(form) && !unescaped.contains(form));
        }
    }

    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    /// None holds a line break.
    pub fn values(&self) -> Vec<&str> {
        self.all.iter().map(|secret| secret.value.as_str()).collect()
    }

    /// The values with their usual encodings, for a search of files.
    pub fn forms(&self) -> Vec<&str> {
        self.sought().iter().map(|sought| sought.text).collect()
    }

    /// The name of the first secret that `text` holds.
    pub fn name_in(&self, text: &str) -> Option<&str> {
        self.find(text.as_bytes()).first().map(|found| found.name)
    }

    pub fn redact(&self, text: &str) -> String {
        let redacted = self.replace(text.as_bytes(), &|_| MARK.into());
        String::from_utf8(redacted).expect("whole characters were replaced")
    }

    /// Redacts every string in `value`.
    pub fn redact_json(&self, value: &mut Value) {
        match value {
            Value::String(text) => *text = self.redact(text),
            Value::Array(items) => items.iter_mut().for_each(|item| self.redact_json(item)),
            Value::Object(fields) => fields.values_mut().for_each(|field| self.redact_json(field)),
            _ => {}
        }
    }

    /// A file's content, with a mark that names each secret in that secret's place.
    pub fn withhold(&self, content: &[u8]) -> Vec<u8> {
        self.replace(content, &|name| format!("{WITHHELD_MARK}{name}]"))
    }

    fn add(&mut self, name: &str, value: &str) {
        // The name goes into a mark inside other people's source code.
        let name = name.replace(|c: char| !c.is_alphanumeric() && !"_.-".contains(c), "");
        if !self.all.iter().any(|known| known.value == value) {
            self.all.push(Secret { name, value: value.into(), forms: encodings::forms(value) });
        }
    }

    fn sought(&self) -> Vec<Sought<'_>> {
        let mut sought = Vec::new();
        for Secret { name, forms, .. } in &self.all {
            sought.extend(forms.iter().map(|text| Sought { name, text }));
        }
        sought
    }

    fn replace(&self, text: &[u8], mark: &dyn Fn(&str) -> String) -> Vec<u8> {
        let mut replaced = Vec::with_capacity(text.len());
        let mut done = 0;
        for Found { span, name } in self.find(text) {
            // Secrets that overlap get one mark, so that no end of either is left.
            if span.start >= done {
                replaced.extend(&text[done..span.start]);
                replaced.extend(mark(name).as_bytes());
            }
            done = done.max(span.end);
        }
        replaced.extend(&text[done..]);
        replaced
    }

    /// In the order in which they start.
    fn find(&self, text: &[u8]) -> Vec<Found<'_>> {
        if self.is_empty() {
            return Vec::new();
        }
        let index = Index::new(&self.sought());
        let mut found = index.find(text);
        found.retain(|Found { span, .. }| span.len() >= SHORTEST_INSIDE_A_WORD || stands_alone(text, span));
        if let Some(unescaped) = Unescaped::of(text) {
            for Found { name, span } in index.find(&unescaped.text) {
                let original = unescaped.original(&span);
                let is_one_word = || stands_alone(&unescaped.text, &span) && !text[original.clone()].contains(&b'\n');
                if span.len() >= SHORTEST_INSIDE_A_WORD || is_one_word() {
                    found.push(Found { name, span: original });
                }
            }
        }
        found.order_by_key(|found| found.span.start);
        found
    }
}

fn stands_alone(text: &[u8], span: &Range<usize>) -> bool {
    let starts_a_word = match text[..span.start] {
        // After `\n` in a string, or after a terminal's code for a colour.
        [] | [.., b'\\', _] | [.., b'0'..=b'9', b'm'] => true,
        [.., before] => !before.is_ascii_alphanumeric(),
    };
    starts_a_word && !text.get(span.end).is_some_and(u8::is_ascii_alphanumeric)
}

/// It shows no value.
impl fmt::Debug for Secrets {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_list().entries(self.all.iter().map(|secret| &secret.name)).finish()
    }
}
