//! The little of inline Markdown that titles and gates use.

use std::borrow::Cow;

use super::{Span, accents};

/// A link at the start of some text. Spans count from there.
pub struct Link<'a> {
    pub text: Span,
    pub target: &'a str,
    pub end: usize,
}

/// Unlike CommonMark, this lets a destination hold spaces: people type file names as they are.
pub fn link<'a>(text: &'a str, definitions: &'a [(String, String)]) -> Option<Link<'a>> {
    let close = text.starts_with('[').then(|| closing(text, b'[', b']'))??;
    let label = 1..close;
    let rest = &text[close + 1..];
    if rest.starts_with('(') {
        let last = closing(rest, b'(', b')')?;
        return Some(Link { text: label, target: destination(rest[1..last].trim()), end: close + last + 2 });
    }
    let reference = rest.strip_prefix('[').and_then(|rest| rest.split_once(']')).map(|(name, _)| name);
    let name = reference.filter(|name| !name.is_empty()).unwrap_or(&text[label.clone()]);
    let (_, target) = definition(name, definitions)?;
    Some(Link { text: label, target, end: close + 1 + reference.map_or(0, |name| name.len() + 2) })
}

pub fn definition<'a>(name: &str, definitions: &'a [(String, String)]) -> Option<&'a (String, String)> {
    definitions.iter().find(|(defined, _)| defined.eq_ignore_ascii_case(name))
}

fn destination(inside: &str) -> &str {
    match inside.strip_prefix('<').and_then(|rest| rest.split_once('>')) {
        Some((bracketed, _)) => bracketed,
        None if inside.ends_with(['"', '\'']) => {
            let tooltip =
                inside.match_indices(['"', '\'']).find(|(at, _)| inside[..*at].ends_with(char::is_whitespace));
            tooltip.map_or(inside, |(at, _)| inside[..at].trim_end())
        }
        None => inside,
    }
}

/// Where the bracket that opens `text` closes. No link is longer than this looks, which keeps stray brackets cheap.
pub fn closing(text: &str, open: u8, close: u8) -> Option<usize> {
    let bytes = text.as_bytes();
    let mut at = 0;
    let mut depth = 0;
    while at < bytes.len().min(4096) {
        match bytes[at] {
            byte if byte == open => depth += 1,
            byte if byte == close && depth == 1 => return Some(at),
            byte if byte == close => depth -= 1,
            b'\\' | b'`' => at += literal_length(&bytes[at..]) - 1,
            _ => {}
        }
        at += 1;
    }
    None
}

/// How many bytes the escape, code span or comment at the start takes, else 1.
pub fn literal_length(bytes: &[u8]) -> usize {
    let after = |from: usize, end: &[u8]| memchr::memmem::find(&bytes[from..], end).map(|at| from + at + end.len());
    match bytes {
        [b'\\', next, ..] if next.is_ascii_punctuation() => 2,
        [b'`', ..] => {
            let ticks = bytes.iter().take_while(|byte| **byte == b'`').count();
            after(ticks, &bytes[..ticks]).unwrap_or(ticks)
        }
        [b'<', b'!', b'-', b'-', ..] => after(4, b"-->").unwrap_or(1),
        _ => 1,
    }
}

/// The first place outside code, escapes and comments where `is_wanted` holds for the rest.
pub fn position(text: &str, is_wanted: impl Fn(&[u8]) -> bool) -> Option<usize> {
    let bytes = text.as_bytes();
    let mut at = 0;
    while at < bytes.len() && !is_wanted(&bytes[at..]) {
        at += literal_length(&bytes[at..]);
    }
    (at < bytes.len()).then_some(at)
}

/// The inside of the `mark`ed text that `text` starts with.
pub fn marked(text: &str, mark: &str) -> Option<Span> {
    let rest = text.strip_prefix(mark)?;
    let length = position(rest, |rest| rest.starts_with(mark.as_bytes()) && rest.get(2) != Some(&b'*'))?;
    (length > 0).then(|| mark.len()..mark.len() + length)
}

/// Up to the first full stop that ends a word.
pub fn first_sentence(text: &str) -> &str {
    let is_stop =
        |rest: &[u8]| matches!(rest, [b'.'] | [b'.', b' ' | b'\t' | b'\r' | b'\n', ..] | [0xe3, 0x80, 0x82, ..]);
    let mut from = 0;
    while let Some(at) = position(&text[from..], is_stop).map(|at| from + at) {
        if !["e.g", "i.e", " vs"].iter().any(|short| text[..at].ends_with(short)) {
            return &text[..at];
        }
        from = text.ceil_char_boundary(at + 1);
    }
    text
}

/// Without the marks around it. `n/a` is one word.
pub fn first_word(text: &str) -> &str {
    text.split(|c: char| !c.is_alphanumeric() && c != '/').find(|word| !word.is_empty()).unwrap_or_default()
}

/// Whether `word` is one of the space-separated `words`, in any case.
pub fn is_among(word: &str, words: &str) -> bool {
    words.split(' ').any(|known| known.eq_ignore_ascii_case(word))
}

/// A title as it is shown: on one line, without comments and escapes. Code and emphasis keep their marks.
pub fn display(source: &str) -> String {
    let source = source.trim();
    let is_plain = |pair: &[u8]| !matches!(pair, [b'\\' | b'<' | ..b' ' | 0x7f | 0xc2, _] | [_, ..b' '] | b"  ");
    if source.as_bytes().windows(2).all(is_plain) {
        return source.to_owned();
    }
    let mut shown = String::new();
    let mut rest = source;
    while !rest.is_empty() {
        let (piece, after) = rest.split_at(rest.ceil_char_boundary(literal_length(rest.as_bytes())));
        match piece.as_bytes() {
            [b'\\', _] => shown.push_str(&piece[1..]),
            [b'<', _, ..] => {}
            _ => shown.push_str(piece),
        }
        rest = after;
    }
    crate::base::text::one_line(&shown)
}

/// What two shown titles share when a person would call them the same.
pub fn key(title: &str) -> String {
    // Most titles are plain words, and need no look at each character.
    let bytes = title.as_bytes();
    let is_plain = |at: usize| match bytes[at] {
        b' ' => at > 0 && bytes[at - 1] != b' ',
        byte => !matches!(byte, b'*' | b'_' | b'`' | b'~' | 0x80..),
    };
    let (plain, rest) = title.split_at((0..bytes.len()).find(|at| !is_plain(*at)).unwrap_or(bytes.len()));
    let mut key = String::with_capacity(title.len());
    key.push_str(plain);
    key.make_ascii_lowercase();
    for character in rest.chars() {
        match character {
            '*' | '_' | '`' | '~' => {}
            ' ' if key.is_empty() || key.ends_with(' ') => {}
            '–' | '—' => key.push('-'),
            '‘' | '’' => key.push('\''),
            '“' | '”' => key.push('"'),
            ascii if ascii.is_ascii() => key.push(ascii.to_ascii_lowercase()),
            other => accents::push_folded(&mut key, other),
        }
    }
    key.truncate(key.trim_end_matches(['.', '。', ' ']).len());
    key
}

/// The file that a link leads to, if it is not a web address or a place in an index.
pub fn file_path(target: &str) -> Option<Cow<'_, str>> {
    let path = &target[..target.bytes().position(|byte| matches!(byte, b'#' | b'?')).unwrap_or(target.len())];
    let name = crate::base::paths::file_name(path);
    let is_index = super::Index::ALL.iter().any(|index| index.file().eq_ignore_ascii_case(name));
    if path.is_empty() || is_index {
        None
    } else if path.bytes().any(|byte| matches!(byte, b'%' | b'\\' | b':')) {
        let decoded = percent_encoding::percent_decode_str(path).decode_utf8_lossy();
        (!path.contains(':')).then(|| decoded.replace('\\', "/").into())
    } else {
        Some(path.into())
    }
}

/// `path` without whatever leads to the backlog's folder, or out of it.
pub fn bare_path(mut path: &str) -> &str {
    let leads = ["./", "../", "/", ".claude/", ".nightshift/"];
    while let Some(rest) = leads.iter().find_map(|lead| path.strip_prefix(lead)) {
        path = rest;
    }
    path
}

/// `span` without the white space at its ends.
pub fn trimmed(text: &str, span: Span) -> Span {
    let end = span.start + text[span.clone()].trim_end().len();
    end - text[span.start..end].trim_start().len()..end
}
