//! The other ways in which tools write a value.

use std::ops::Range;

use base64::Engine;
use base64::prelude::BASE64_STANDARD_NO_PAD;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::Value;

/// The base64 of a shorter value turns up in hashes by chance.
const SHORTEST_IN_BASE64: usize = 8;
const RESERVED_IN_ADDRESSES: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');

/// The value itself, and its usual encodings. [`Unescaped`] brings the rarer ones to one of these.
pub fn forms(value: &str) -> Vec<String> {
    // As JSON and most languages write it in a string, and as a host's events then quote that JSON.
    let mut all = vec![value.to_owned(), in_json(value), in_json(&in_json(value))];
    all.push(utf8_percent_encode(value, RESERVED_IN_ADDRESSES).to_string());
    // As a web form sends it.
    all.push(value.replace(' ', "+"));
    for bytes_before in (0..3).filter(|_| value.len() >= SHORTEST_IN_BASE64) {
        let standard = in_base64(value, bytes_before);
        all.push(standard.replace('+', "-").replace('/', "_"));
        all.push(standard);
    }
    let mut distinct = Vec::new();
    for form in all {
        if !distinct.contains(&form) {
            distinct.push(form);
        }
    }
    distinct
}

fn in_json(text: &str) -> String {
    let quoted = Value::from(text).to_string();
    quoted[1..quoted.len() - 1].into()
}

/// Inside a longer text, such as the `user:password` of a Basic header. A character holds six bits, so those at the
/// ends that share theirs with a neighbour are left out.
fn in_base64(value: &str, bytes_before: usize) -> String {
    let text = " ".repeat(bytes_before) + value;
    let first = (bytes_before * 8).div_ceil(6);
    let end = text.len() * 8 / 6;
    BASE64_STANDARD_NO_PAD.encode(text)[first..end].into()
}

/// A text with `%2F`, `\/` and `\u002f` read as what they stand for, since no two tools escape the same characters.
/// It has no line breaks, since `base64` and terminals wrap their lines.
pub struct Unescaped {
    pub text: Vec<u8>,
    changes: Vec<Change>,
}

struct Change {
    unescaped: Range<usize>,
    original_end: usize,
}

impl Unescaped {
    /// `None` if it would be the same.
    pub fn of(original: &[u8]) -> Option<Self> {
        let mut text = Vec::with_capacity(original.len());
        let mut changes = Vec::new();
        let mut done = 0;
        while let Some(plain) = original[done..].iter().position(|byte| matches!(byte, b'%' | b'\\' | b'\n' | b'\r')) {
            text.extend_from_slice(&original[done..done + plain]);
            done += plain;
            let start = text.len();
            let length = read_escape(&original[done..], &mut text);
            done += length;
            if text.len() - start != length {
                changes.push(Change { unescaped: start..text.len(), original_end: done });
            }
        }
        text.extend_from_slice(&original[done..]);
        (!changes.is_empty()).then_some(Self { text, changes })
    }

    /// Where a part of it stands in the original, without any line break at its ends.
    pub fn original(&self, span: &Range<usize>) -> Range<usize> {
        let before_start = self.changes.partition_point(|change| change.unescaped.end <= span.start);
        let before_end = self.changes.partition_point(|change| change.unescaped.start < span.end);
        self.shifted(span.start, before_start)..self.shifted(span.end, before_end)
    }

    fn shifted(&self, place: usize, changes_before: usize) -> usize {
        match self.changes[..changes_before].last() {
            Some(change) => change.original_end + place.saturating_sub(change.unescaped.end),
            None => place,
        }
    }
}

/// Adds what the start of `rest` stands for to `text`, and returns how long that start is.
fn read_escape(rest: &[u8], text: &mut Vec<u8>) -> usize {
    if matches!(rest[0], b'\n' | b'\r') {
        return 1;
    }
    if rest[0] == b'%'
        && let Some(byte) = hexadecimal(rest.get(1..3))
    {
        text.push(byte as u8);
        return 3;
    }
    if let Some((character, length)) = json_character(rest) {
        text.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes());
        return length;
    }
    let backslashes = backslashes_before(rest);
    match rest.get(backslashes) {
        Some(b'n' | b'r') => backslashes + 1,
        Some(b'/') => backslashes,
        _ => {
            let length = backslashes.max(1);
            text.extend_from_slice(&rest[..length]);
            length
        }
    }
}

/// `\u00e4`, or a pair of such for a character beyond them. With its length.
fn json_character(rest: &[u8]) -> Option<(char, usize)> {
    let (first, length) = json_unit(rest)?;
    if let Some(character) = char::from_u32(first.into()) {
        return Some((character, length));
    }
    let (second, more) = json_unit(&rest[length..])?;
    Some((char::decode_utf16([first, second]).next()?.ok()?, length + more))
}

fn json_unit(rest: &[u8]) -> Option<(u16, usize)> {
    let backslashes = backslashes_before(rest);
    let digits = rest[backslashes..].strip_prefix(b"u").filter(|_| backslashes > 0)?;
    Some((hexadecimal(digits.get(..4))?, backslashes + 5))
}

/// Each quoting of a JSON text doubles them.
fn backslashes_before(rest: &[u8]) -> usize {
    rest.iter().take_while(|byte| **byte == b'\\').count()
}

fn hexadecimal(digits: Option<&[u8]>) -> Option<u16> {
    let digits = digits.filter(|digits| digits.iter().all(u8::is_ascii_hexdigit))?;
    u16::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()
}
