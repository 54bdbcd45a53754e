//! The stamps under a document's final `## Hardening`, and the fingerprint of what stands above them.
//! Both are Nightshift's formats, so either tool accepts the other's.

use jiff::civil::DateTime;
use regex_lite::Regex;

use crate::base::text::{sha256, without_bom};

const HEADING: &str = "## Hardening";
pub const WHOLE_FILE: &str = "whole file";

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Stamp {
    /// Such as `revise-spec graduated` or `handover completed`.
    pub event: String,
    /// Local time, as `YYYY-MM-DD HH:MM`.
    pub time: String,
    pub commit: String,
    pub scope: String,
    pub content: String,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Malformed {
    pub line: usize,
    pub cause: &'static str,
}

/// The text above the stamps, with no byte order mark, LF line ends and one final newline.
pub fn without_stamps(text: &str) -> String {
    let body = without_bom(&text[..heading_at(text).unwrap_or(text.len())]);
    body.replace("\r\n", "\n").replace('\r', "\n").trim_end_matches('\n').to_owned() + "\n"
}

/// `text` with `body` above its stamps, in its own line ends and with its byte order mark.
pub fn with_body(text: &str, body: &str) -> String {
    if without_stamps(text) == body {
        return text.to_owned();
    }
    let newline = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let mark = &text[..text.len() - without_bom(text).len()];
    let stamps = heading_at(text).map(|at| format!("{newline}{}", &text[at..])).unwrap_or_default();
    format!("{mark}{}{stamps}", body.replace('\n', newline))
}

/// The eight hex digits that a stamp holds.
pub fn fingerprint(text: &str) -> String {
    sha256(without_stamps(text).as_bytes())[..8].to_owned()
}

/// Oldest first.
pub fn read(text: &str) -> Result<Vec<Stamp>, Malformed> {
    let Some(heading) = heading_at(text) else { return Ok(Vec::new()) };
    let entries = lines(text).zip(1..).filter(|((at, line), _)| *at > heading && !line.trim().is_empty());
    let entries: Vec<(&str, usize)> = entries.map(|((_, line), number)| (line.trim_end(), number)).collect();
    match entries[..] {
        [] => {
            let line = lines(text).take_while(|(at, _)| *at <= heading).count();
            Err(Malformed { line, cause: "the Hardening section is empty. Remove its heading" })
        }
        [(only, _)] if is_placeholder(only) => Ok(Vec::new()),
        [(first, line), ..] if Stamp::parse(first).is_some_and(|stamp| !stamp.event.ends_with("graduated")) => {
            Err(Malformed { line, cause: "the first stamp must be a `graduated` one. Remove this line" })
        }
        _ => {
            let cause = "only stamps may follow `## Hardening`. Move this above that heading";
            entries.into_iter().map(|(entry, line)| Stamp::parse(entry).ok_or(Malformed { line, cause })).collect()
        }
    }
}

/// Whether a review of this kind (`spec` or `plan`) passed the whole text as it now stands.
pub fn is_hardened(text: &str, kind: &str) -> bool {
    let review = format!("revise-{kind} ");
    let content = fingerprint(text);
    let covers = |stamp: &Stamp| stamp.event.starts_with(&review) && stamp.scope == WHOLE_FILE;
    read(text).is_ok_and(|stamps| stamps.iter().any(|stamp| covers(stamp) && stamp.content == content))
}

/// `text` with one more stamp for the whole of it, in its own line ends.
pub fn append(text: &str, event: &str, time: DateTime, commit: &str) -> Result<String, Malformed> {
    let newline = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let before = if read(text)?.is_empty() {
        let body = text[..heading_at(text).unwrap_or(text.len())].trim_end_matches(['\r', '\n']);
        format!("{body}{newline}{newline}{HEADING}{newline}")
    } else {
        text.trim_end().to_owned()
    };
    let time = time.strftime("%Y-%m-%d %H:%M");
    let content = fingerprint(text);
    Ok(format!("{before}{newline}- {event} {time} at {commit}, scope: {WHOLE_FILE}, content: {content}{newline}"))
}

impl Stamp {
    fn parse(line: &str) -> Option<Self> {
        thread_local! {
            static STAMP: Regex = Regex::new(concat!(
                r"^- (revise-(?:spec|plan) (?:graduated|refreshed)|handover completed) (\d{4}-\d\d-\d\d \d\d:\d\d) ",
                r"at ([0-9a-f]{7,40}), scope: (.+), content: ([0-9a-f]{8}|p-[0-9a-f]{12})(?: \(.*\))?$",
            ))
            .expect("the pattern is fixed");
        }
        let [event, time, commit, scope, content] =
            STAMP.with(|stamp| stamp.captures(line))?.extract().1.map(Into::into);
        Some(Self { event, time, commit, scope, content })
    }
}

fn is_placeholder(line: &str) -> bool {
    line.starts_with("- (None yet;") || line.starts_with("- (None entered yet;")
}

/// Where the first heading line outside a fence starts. The recipe knows fences but no other Markdown.
fn heading_at(text: &str) -> Option<usize> {
    let mut open: Option<&str> = None;
    for (at, line) in lines(text) {
        match (open, fence(line)) {
            (None, _) if line == HEADING => return Some(at),
            (None, Some((marks, info))) if !(marks.starts_with('`') && info.contains('`')) => open = Some(marks),
            (Some(opening), Some((marks, info))) if marks.starts_with(opening) && info.trim().is_empty() => open = None,
            _ => {}
        }
    }
    None
}

/// A fence's marks, and what follows them.
fn fence(line: &str) -> Option<(&str, &str)> {
    let rest = line.trim_start_matches(' ');
    let mark = rest.chars().next().filter(|mark| matches!(mark, '`' | '~'))?;
    let length = rest.len() - rest.trim_start_matches(mark).len();
    (line.len() - rest.len() <= 3 && length >= 3).then(|| rest.split_at(length))
}

/// Each line with its offset. LF, CRLF and a lone CR all end one.
fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut rest = without_bom(text);
    std::iter::from_fn(move || {
        let at = (!rest.is_empty()).then(|| text.len() - rest.len())?;
        let (line, after) = rest.split_at(rest.find(['\r', '\n']).unwrap_or(rest.len()));
        rest = after.strip_prefix("\r\n").or(after.get(1..)).unwrap_or_default();
        Some((at, line))
    })
}
