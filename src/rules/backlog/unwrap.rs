//! Joining hard-wrapped prose, wherever that changes neither how it renders nor what it means to the backlog.

use std::cell::LazyCell;

use super::gates::{self, Label};
use super::outline::{Line, Outline, Role};
use super::{Index, Sources, Splice};
use crate::rules::review::stamp;

/// The folders of the breakouts. Plans are disposable, and any other linked file is not the backlog's to change.
pub const BREAKOUT_FOLDERS: [&str; 3] = ["features", "bugs", "patterns"];

/// For each wrapped paragraph, the splices that join it.
pub fn joins(text: &str, lines: &[Line]) -> Vec<Vec<Splice>> {
    if lines.iter().any(|line| line.role == Role::Conflict) {
        return Vec::new();
    }
    // A paragraph to us may be code or HTML to a renderer.
    let rendered = LazyCell::new(|| Outline::strict(text).lines);
    let mut paragraphs = Vec::new();
    let mut after = 0;
    for block in lines.chunk_by(|line, next| (line.is_prose() || line.continues()) && next.continues()) {
        let first = after;
        after += block.len();
        let underline = lines.get(after).filter(|next| next.role == Role::Opaque && !next.opens_item);
        if block.len() < 2
            || block.iter().chain(underline).any(|line| is_layout(line.whole(text).trim()))
            || !rendered[first + 1..after].iter().all(Line::continues)
        {
            continue;
        }
        let pairs = block.windows(2).filter(|pair| may_go_on(pair[0].text(text)) && may_follow(pair[1].text(text)));
        let join = |pair: &[Line]| {
            let end = pair[0].start + pair[0].whole(text).trim_ascii_end().len();
            Splice::new(end..pair[1].end - pair[1].whole(text).trim_ascii_start().len(), " ")
        };
        let splices: Vec<Splice> = pairs.map(join).collect();
        paragraphs.extend((!splices.is_empty()).then_some(splices));
    }
    paragraphs
}

impl Sources {
    /// The files that may be unwrapped. A stamp vouches for a file's exact bytes, so a stamped one stays as it is.
    pub(super) fn prose_files(&self) -> impl Iterator<Item = (&str, &str)> {
        self.files().filter(|(path, text)| match path.split_once('/') {
            Some((folder, _)) => BREAKOUT_FOLDERS.contains(&folder) && !stamp::read(text).is_ok_and(|s| !s.is_empty()),
            None => Index::ALL.iter().any(|index| index.file() == *path || index.history_file() == Some(path)),
        })
    }
}

/// Part of a table, a formula or an underlined heading, whose line breaks carry meaning.
fn is_layout(line: &str) -> bool {
    line.starts_with('|') || line.starts_with("$$") || line.bytes().all(|byte| b"|-=: \t".contains(&byte))
}

fn may_go_on(line: &str) -> bool {
    let is_break = ["\\", "<br>", "<br/>", "<br />"].iter().any(|end| line.trim_ascii_end().ends_with(end));
    let is_slices = matches!(gates::label(line.trim_ascii()), Some((Label::Slices, _)));
    let may_become_gate = line
        .trim()
        .rsplit_once(' ')
        .is_some_and(|(_, last)| matches!(gates::label(last), Some((Label::Gate(_) | Label::Unsure(_), _))));
    is_plain(line.trim_ascii()) && !(is_break || line.ends_with("  ") || is_slices || may_become_gate)
}

fn may_follow(line: &str) -> bool {
    is_plain(line.trim_ascii()) && gates::label(line.trim_ascii()).is_none() && gates::inner_opener(line).is_none()
}

/// Words, which cannot turn into anything else when more follow.
fn is_plain(line: &str) -> bool {
    let first = line.split([' ', '\t']).next().unwrap_or_default();
    let is_number = first.strip_suffix(['.', ')']).is_some_and(|number| number.parse::<u32>().is_ok());
    let is_marker = is_number || matches!(first, "-" | "*" | "+" | ">") || line.eq_ignore_ascii_case("[x]");
    let is_markup = ["<", "##", ":::", "[^"].iter().any(|mark| line.starts_with(mark));
    let may_become_link = line.contains("(<") || line.starts_with('[') && line.contains("]:");
    // Without emphasis, what follows such a word decides whether it is a label.
    let is_bare_label = line.split_once([':', '：']).is_some_and(|(word, _)| gates::named(word) != Label::Other);
    line.chars().any(char::is_alphanumeric) && !(is_marker || is_markup || may_become_link || is_bare_label)
}
