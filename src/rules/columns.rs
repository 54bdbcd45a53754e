//! Headings that say how the work below them stands, as the columns of a board do.

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Column {
    Open,
    Blocked,
    Ideas,
    Done,
}

impl Column {
    /// Case, ornaments and a remark in brackets do not matter.
    pub fn named(heading: &str) -> Option<Self> {
        let name = heading.split('(').next()?.trim_matches(|c: char| !c.is_ascii_alphabetic());
        // Nearly every heading is longer than any of these.
        if name.len() > 20 {
            return None;
        }
        Some(match name.to_ascii_lowercase().as_str() {
            "todo" | "to do" | "to-do" | "open" | "backlog" | "now" | "next" | "later" | "doing" | "in progress"
            | "pending" | "planned" | "waiting" => Self::Open,
            "blocked" | "on hold" => Self::Blocked,
            "ideas" | "someday" | "maybe" | "icebox" => Self::Ideas,
            "done" | "completed" | "complete" | "finished" | "shipped" | "fixed" | "closed" | "cancelled"
            | "canceled" | "archived" | "won't do" | "completed tasks" => Self::Done,
            _ => return None,
        })
    }
}
