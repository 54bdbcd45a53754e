//! The text that pulldown-cmark is given.
//!
//! Block structure depends on how lines begin, so the prose is cut away, which is nine tenths of a typical backlog.
//! Where CommonMark would hide what a person plainly meant, the skeleton says it in CommonMark's terms.

use super::gates::{self, Label};
use super::outline::{Line, Role, front_matter};

#[derive(Clone, Copy)]
pub struct Style {
    pub abridged: bool,
    pub as_meant: bool,
}

/// The text to parse, line for line, and where each line starts in it.
pub fn skeleton(text: &str, lines: &mut [Line], Style { abridged, as_meant }: Style) -> (String, Vec<usize>) {
    let mut skeleton = String::new();
    let mut starts = Vec::with_capacity(lines.len() + 1);
    let front_matter = front_matter(text, lines);
    let mut in_conflict = false;
    let mut has_markup = !abridged;
    // HTML and quotations run on to a blank line, over whatever is typed straight below them.
    let mut runs_on = false;
    let mut in_literal = false;
    for number in 0..lines.len() {
        // pulldown-cmark does not let a tab follow a closing fence.
        let line = lines[number].whole(text).trim_ascii_end();
        if as_meant && runs_on && !in_literal && starts_afresh(line.trim_start()) {
            skeleton.push('\n');
            runs_on = false;
        }
        starts.push(skeleton.len());
        if lines[number].role == Role::Blank || number < front_matter {
            has_markup = !abridged;
            runs_on = false;
            in_literal = false;
        } else if is_conflict_marker(line, in_conflict) {
            // Unmasked, `=======` would turn the line above into a heading.
            in_conflict = !line.starts_with('>');
            lines[number].role = Role::Conflict;
        } else {
            let respelled = respelled(line).filter(|_| as_meant);
            let line = respelled.as_deref().unwrap_or(line);
            let (prefix, rest) = line.split_at(line.bytes().take_while(|byte| is_block_syntax(*byte)).count());
            let is_last = lines.get(number + 1).is_none_or(|next| next.role == Role::Blank);
            let is_alone = is_last && (number == 0 || lines[number - 1].role == Role::Blank);
            let opens_markup;
            (opens_markup, lines[number].may_hold_label) = glance(rest);
            has_markup = has_markup || opens_markup || !is_alone && leaves_code_open(line);
            if opens_markup || prefix.bytes().any(|byte| byte == b'>') {
                let is_quoted = prefix.split([' ', '\t']).any(|mark| mark.starts_with('>'));
                runs_on |= is_quoted || rest.starts_with('<') && !rest.starts_with("<!--");
                let opened = line.rfind("<!--").max(line.rfind("<pre"));
                let closed = line.rfind("-->").max(line.rfind("</pre>"));
                in_literal = opened > closed || in_literal && closed.is_none();
            }
            if has_markup || rest.is_empty() || prefix.contains("```") || prefix.contains("~~~") {
                skeleton.push_str(line);
            } else {
                skeleton.push_str(prefix.trim_end_matches(['*', '_', '`', '~']));
                skeleton.push('x');
            }
        }
        skeleton.push('\n');
    }
    starts.push(usize::MAX);
    (skeleton, starts)
}

/// The length of the pasted list marker that `line` starts with: a word processor's bullet, or any with a no-break space.
pub fn bullet(line: &str) -> Option<usize> {
    let rest = match line.strip_prefix(['•', '◦', '▪', '‣', '●']) {
        Some(rest) => rest.strip_prefix([' ', '\t', '\u{a0}']),
        None => line.strip_prefix(['-', '*', '+'])?.strip_prefix('\u{a0}'),
    };
    rest.map(|rest| line.len() - rest.len())
}

fn starts_afresh(line: &str) -> bool {
    ["##", "- ", "```", "~~~", "<!--"].iter().any(|mark| line.starts_with(mark))
        || matches!(gates::label(line), Some((Label::Gate(_) | Label::Slices, _)))
}

/// A pasted bullet is a list marker, and words that start with a comment or with a tag's name are prose.
fn respelled(line: &str) -> Option<String> {
    let (indent, words) = line.split_at(line.len() - line.trim_ascii_start().len());
    if let Some(length) = bullet(words) {
        return Some([indent, "- ", &words[length..]].concat());
    }
    let rest = line.trim_start_matches([' ', '\t', '-', '*', '+']);
    let lead = &line[..line.len() - rest.len()];
    let tag = rest.strip_prefix('<')?;
    let is_prose = match tag.strip_prefix("!--") {
        Some(comment) => comment.split_once("-->")?.1.trim_start().starts_with(|next| next != '<' && next != '-'),
        // These tags would run on past blank lines, to a closing tag that never comes.
        None => ["script> ", "style> ", "textarea> "].iter().any(|raw| tag.starts_with(raw)),
    };
    is_prose.then(|| [lead, "x", tag].concat())
}

fn is_block_syntax(byte: u8) -> bool {
    matches!(
        byte,
        b' ' | b'\t' | b'>' | b'#' | b'-' | b'+' | b'*' | b'_' | b'=' | b'~' | b'`' | b'.' | b')' | b'0'..=b'9'
    )
}

/// Whether there is HTML or a link definition, and whether a label may follow other words. One pass finds both.
fn glance(rest: &str) -> (bool, bool) {
    let bytes = rest.as_bytes();
    let mut has_markup = false;
    let mut has_label = false;
    for at in memchr::memchr3_iter(b'<', b'>', b':', bytes) {
        let is_mark = |at: usize| matches!(bytes.get(at), Some(b'*' | b'_'));
        has_markup |= bytes[at] != b':' || bytes[0] == b'[' && bytes[at - 1] == b']';
        has_label |= bytes[at] == b':' && at > "Requires**".len() && (is_mark(at - 1) || is_mark(at + 1));
    }
    (has_markup, has_label)
}

fn leaves_code_open(line: &str) -> bool {
    let bytes = line.as_bytes();
    memchr::memchr_iter(b'`', bytes).filter(|at| bytes.get(at + 1) != Some(&b'`')).count() % 2 == 1
}

fn is_conflict_marker(line: &str, in_conflict: bool) -> bool {
    match line.as_bytes().split_at_checked(7) {
        Some((b"<<<<<<<" | b">>>>>>>", [] | [b' ', ..])) => true,
        Some((b"=======" | b"|||||||", [] | [b' ', ..])) => in_conflict,
        _ => false,
    }
}
