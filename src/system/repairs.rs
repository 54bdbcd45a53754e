//! What this process has mended of the debris that a crash left, kept until a person is told.

use std::cell::RefCell;

#[derive(Debug, Default)]
pub struct Repairs(RefCell<Vec<String>>);

impl Repairs {
    /// `line` says what was wrong, and what was done about it.
    pub fn note(&self, line: String) {
        let mut lines = self.0.borrow_mut();
        if !lines.contains(&line) {
            lines.push(line);
        }
    }

    /// The lines that nobody has shown yet.
    pub fn take(&self) -> Vec<String> {
        self.0.take()
    }
}
