//! `**Requires:**` and `**External:**` lines.

use super::Span;
use super::inline::{self, first_word, is_among};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Gate {
    pub kind: GateKind,
    /// From the label to the end of the last item's line.
    pub span: Span,
    /// Where the label ends.
    pub value: usize,
    pub items: Vec<Item>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum GateKind {
    Requires,
    External,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Item {
    pub span: Span,
    pub kind: ItemKind,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum ItemKind {
    None,
    Text,
    Link { text: Span, target: String },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Label {
    Gate(GateKind),
    /// A near miss such as `External:` or `**Externals:**`, which may as well start a sentence.
    Unsure(GateKind),
    Slices,
    Other,
}

/// Where a gate's label stands in a line.
#[derive(Debug, Clone, Copy)]
pub struct Opener {
    pub kind: GateKind,
    pub start: usize,
    pub length: usize,
    /// Otherwise it may be prose about a gate.
    pub is_sure: bool,
}

impl GateKind {
    pub fn label(self) -> &'static str {
        match self {
            Self::Requires => "**Requires:**",
            Self::External => "**External:**",
        }
    }
}

/// The label that `line` starts with, and its length.
pub fn label(line: &str) -> Option<(Label, usize)> {
    if line.starts_with("**Requires:** ") {
        // Nearly every entry has this one, spelled just so.
        return Some((Label::Gate(GateKind::Requires), GateKind::Requires.label().len()));
    }
    let whole = line;
    let line = line.trim_start_matches(is_unseen);
    let is_mark = |byte: &u8| matches!(byte, b'*' | b'_');
    let marks = line.bytes().take_while(is_mark).count();
    if marks == 0 && !matches!(&line.as_bytes().first_chunk()?.map(|byte| byte | 0x20), b"req" | b"ext" | b"sli") {
        return None;
    }
    let head = &line[marks..line.floor_char_boundary(64).max(marks)];
    let (name, rest) = head.split_at(head.find(['*', '_', ':', '：'])?);
    let tail = rest.trim_start_matches(|c| matches!(c, '*' | '_' | ':' | '：') || is_unseen(c));
    let closer = rest[..rest.len() - tail.len()].trim_end();
    // The marks after a space belong to the value.
    let closer = closer.split_inclusive(char::is_whitespace).scan(0, |seen, piece| {
        let is_open = *seen < marks + 1;
        *seen += piece.trim_end().chars().count();
        is_open.then_some(piece.len())
    });
    let mut closer = rest[..closer.sum()].trim_end();
    let has_colon = closer.contains([':', '：']);
    if !has_colon {
        closer = closer.split(char::is_whitespace).next().unwrap_or(closer);
    }
    let length = whole.len() - line.len() + marks + name.len() + closer.len();
    let value = whole[length..].trim();
    let is_word = marks >= 2 && whole[length..].chars().next().is_none_or(is_unseen);
    if marks > 0 && !closer.bytes().any(|byte| is_mark(&byte)) || !has_colon && !is_word {
        return None;
    }
    let label = match (named(name), resembled(name)) {
        (Label::Other, _) if marks == 0 => return None,
        (Label::Other, label) if !has_colon && label != Label::Slices => return None,
        (label, meant) if has_colon && marks > 0 && label == meant => label,
        // Of any other spelling, only what cannot be a sentence is sure.
        (_, label @ Label::Gate(GateKind::Requires)) if is_requirement(value) => label,
        (_, Label::Gate(kind @ GateKind::Requires)) if value.is_empty() || value.starts_with('[') => {
            Label::Unsure(kind)
        }
        (label, Label::Gate(kind @ GateKind::External))
            if label != Label::Other || value.is_empty() || !says_nothing(value) =>
        {
            Label::Unsure(kind)
        }
        (_, Label::Slices) if value.is_empty() => Label::Slices,
        _ => (has_colon && marks > 0).then_some(Label::Other)?,
    };
    Some((label, length))
}

/// The label that `name` spells.
pub fn named(name: &str) -> Label {
    match name.trim().to_ascii_lowercase().as_str() {
        "requires" => Label::Gate(GateKind::Requires),
        "external" => Label::Gate(GateKind::External),
        "slices" => Label::Slices,
        _ => Label::Other,
    }
}

/// The label that `name` may mean, as in `Slices (in order)`. `External API` means none.
fn resembled(name: &str) -> Label {
    let name = name.split('(').next().filter(|_| name.trim_end().ends_with(')')).unwrap_or(name).trim();
    let (first, second) = name.split_once(' ').unwrap_or((name, ""));
    let is_gate = || is_among(second, "dependency dependencies deps gate gates blocker blockers requirements");
    match named(first) {
        label @ Label::Gate(GateKind::External) if is_gate() => label,
        _ if is_among(name, "externals") => Label::Gate(GateKind::External),
        _ if is_among(name, "require") => Label::Gate(GateKind::Requires),
        _ => named(name),
    }
}

/// The first bold gate label that follows other words of `line`, unless those only mention it.
pub fn inner_opener(line: &str) -> Option<Opener> {
    let opener = |start: usize| {
        let before = &line[..start];
        if !before.ends_with(|c| is_unseen(c) || c == '>' || c == '。') {
            return None;
        }
        let (Label::Gate(kind), length) = label(&line[start..])? else { return None };
        let before = before.trim_end();
        let value = line[start + length..].trim();
        let follows_sentence = before.ends_with(['.', '!', '?', ';', ')', '>', '*', '-', '–', '—', '。']);
        let is_well_formed = kind == GateKind::External || is_requirement(value);
        let is_mention = first_word(value).is_empty()
            || is_among(first_word(value), "line lines label labels field fields and is")
            || before.rsplit(' ').next().is_some_and(|word| is_among(word, "a an the and or e.g."))
            || before.starts_with('|');
        let is_sure = follows_sentence && is_well_formed;
        (!is_mention && (follows_sentence || is_well_formed)).then_some(Opener { kind, start, length, is_sure })
    };
    let is_opener =
        |rest: &[u8]| matches!(rest, [b'*', b'*', ..] | [b'_', b'_', ..]) && opener(line.len() - rest.len()).is_some();
    opener(inline::position(line, is_opener)?)
}

/// Whether `value` starts as a Requires line should, and not as a sentence that has a link in it.
pub fn is_requirement(value: &str) -> bool {
    let goes_on = |link: inline::Link| {
        let after = value[link.end..].trim_start();
        link.target.starts_with("http") || after.starts_with(char::is_alphabetic) && !is_among(first_word(after), "and")
    };
    value.starts_with('[') && !inline::link(value, &[]).is_some_and(goes_on) || is_none(inline::first_sentence(value))
}

fn is_unseen(character: char) -> bool {
    character.is_whitespace() || matches!(character, '\u{200b}' | '\u{feff}')
}

/// Adds the items in `span` of `text`. Commas outside brackets part them; in Requires, so does a word like "and".
pub fn read_items(gate: &mut Gate, text: &str, span: Span, definitions: &[(String, String)]) {
    let is_requires = gate.kind == GateKind::Requires;
    let mut at = span.start;
    loop {
        let follows_link = matches!(gate.items.last(), Some(Item { kind: ItemKind::Link { .. }, .. }));
        at = span.end - skip_separators(&text[at..span.end], follows_link).len();
        let rest = &text[at..span.end];
        if rest.is_empty() {
            return;
        }
        let marks = rest.bytes().take_while(|byte| matches!(byte, b'*' | b'_')).count();
        let link = inline::link(&rest[marks..], definitions).and_then(|link| {
            let after = rest[marks + link.end..].trim_start_matches(['*', '_']);
            let next = skip_separators(after, is_requires);
            let is_parted = after[..after.len() - next.len()].contains([',', '，', ';']);
            let is_whole = next.is_empty() || is_parted || is_requires && next.starts_with(['[', '*', '_']);
            is_whole.then_some((link, rest.len() - after.len()))
        });
        let (length, kind) = match link {
            Some((link, length)) => {
                let text = at + marks + link.text.start..at + marks + link.text.end;
                (length, ItemKind::Link { text, target: link.target.to_owned() })
            }
            None => {
                let words = rest[..text_length(rest)].trim_end();
                // A backslash that ends the line is a hard break.
                let words = words.strip_suffix('\\').filter(|kept| !kept.ends_with('\\')).map_or(words, str::trim_end);
                let words = words.strip_suffix(['.', '。']).unwrap_or(words);
                (words.len(), if is_none(words) { ItemKind::None } else { ItemKind::Text })
            }
        };
        gate.items.push(Item { span: at..at + length, kind });
        at = text.ceil_char_boundary(at + length.max(1));
    }
}

fn skip_separators(mut rest: &str, with_words: bool) -> &str {
    loop {
        let before = rest.len();
        rest = rest.trim_start_matches(|c: char| c.is_whitespace() || matches!(c, ',' | '，' | '、' | ';' | '。'));
        match rest.as_bytes() {
            [b'.' | b'\\'] | [b'.' | b'\\', ..=b' ' | b',' | b'<', ..] => rest = &rest[1..],
            [b'.', b'\\'] | [b'.', b'\\', ..=b' ', ..] => rest = &rest[2..],
            [b'&' | b'+', ..=b' ', ..] if with_words => rest = &rest[1..],
            [b'a', b'n', b'd'] | [b'a' | b'A', b'n' | b'N', b'd' | b'D', ..=b' ', ..] if with_words => {
                rest = &rest[3..]
            }
            [b'<', b'!', b'-', b'-', ..] if rest.contains("-->") => {
                rest = &rest[inline::literal_length(rest.as_bytes())..]
            }
            [b'<', b'b', b'r', b'>', ..] => rest = &rest[4..],
            _ => {}
        }
        if rest.len() == before {
            return rest;
        }
    }
}

/// Up to the first comma outside brackets, or a comment.
fn text_length(text: &str) -> usize {
    let bytes = text.as_bytes();
    let mut at = 0;
    let mut depth = 0usize;
    while at < bytes.len() {
        match bytes[at..] {
            [b'(' | b'[', ..] => depth += 1,
            [b')' | b']', ..] => depth = depth.saturating_sub(1),
            [b',', ..] | [0xef, 0xbc, 0x8c, ..] | [b'<', b'!', b'-', b'-', ..] if depth == 0 && at > 0 => break,
            _ => {}
        }
        at += inline::literal_length(&bytes[at..]);
    }
    at
}

pub fn is_none(words: &str) -> bool {
    words.trim_matches(['*', '_', '`', '.']).eq_ignore_ascii_case("none")
}

/// `none` or another way of saying it, which would block an entry for ever as an external gate.
pub fn says_nothing(words: &str) -> bool {
    matches!(first_word(words), word if word.is_empty() || is_none(word) || is_among(word, "nothing n/a no nil tbd todo"))
}
