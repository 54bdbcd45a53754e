//! Finding the values in a file of settings. Its format is unknown, and every loader reads `.env` a little
//! differently, so this gives each reading instead of refusing a line.

use percent_encoding::percent_decode_str;
use regex_lite::Regex;
use serde_json::Value;

use super::plain::{is_plain, may_name_a_secret};
use crate::base::text::without_bom;

/// From this length, a mix of letters and digits is taken for a token.
const SHORTEST_TOKEN: usize = 12;
const QUOTES: [char; 3] = ['"', '\'', '`'];

#[derive(Clone)]
pub struct Setting {
    pub name: String,
    pub value: String,
}

thread_local! {
    /// `NAME=value`, `export NAME = value` or `name: value`, also in a comment, where old keys are kept.
    static ASSIGNMENT: Regex = Regex::new(r#"^[^=]*?([\w.-]+)["']?(\s*=>?\s*|:\s+)([^=].*)$"#).expect("the pattern is valid");
}

/// A value that has no name, such as a line of a key, gets the file's.
pub fn in_file(file_name: &str, bytes: &[u8]) -> Vec<Setting> {
    let mut found = Vec::new();
    let Some(text) = decode(bytes) else { return found };
    let text = without_bom(&text);
    match serde_json::from_str(text) {
        Ok(json @ (Value::Object(_) | Value::Array(_))) => in_json(file_name, &json, &mut found),
        _ => found.extend(text.split(['\n', '\r']).flat_map(|line| in_line(file_name, line.trim()))),
    }
    found
}

/// The lines of a value, also those that are written as `\n`.
pub fn lines(value: &str) -> impl Iterator<Item = &str> {
    value.split(['\n', '\r']).flat_map(|line| line.split(r"\n")).map(str::trim)
}

/// What unlocks something even without the rest of `value`: the password of an address or of a connection string,
/// and the token of a webhook.
pub fn parts(value: &str) -> Vec<String> {
    let mut passwords = Vec::from_iter(password_in(value).map(str::to_owned));
    passwords.extend(password_in(value).map(|password| percent_decode_str(password).decode_utf8_lossy().into()));
    let fields = value.split([';', '&', '?', ' ']).filter_map(|field| field.split_once('='));
    passwords.extend(fields.filter(|(name, _)| may_name_a_secret(name)).map(|(_, password)| password.to_owned()));
    passwords.retain(|password| !is_plain("password", password) && !password.contains(char::is_control));
    passwords.extend(tokens(value).map(str::to_owned));
    passwords
}

/// In `scheme://user:password@server`.
pub fn password_in(address: &str) -> Option<&str> {
    let (_, rest) = address.split_once("://")?;
    let (login, _) = rest.rsplit_once('@')?;
    let (user, password) = login.split_once(':')?;
    (!user.contains('/')).then_some(password)
}

fn tokens(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric() && !"_+-".contains(c));
    words.filter(|word| {
        let is_mixed = word.contains(|c: char| c.is_ascii_digit()) && word.contains(char::is_alphabetic);
        word.len() >= SHORTEST_TOKEN && is_mixed && !is_plain("", word)
    })
}

/// `None` for a file that is no text.
pub fn decode(bytes: &[u8]) -> Option<String> {
    let utf16 = |rest: &[u8], unit: fn([u8; 2]) -> u16| {
        let units: Vec<u16> = rest.as_chunks().0.iter().copied().map(unit).collect();
        String::from_utf16_lossy(&units)
    };
    let text = match bytes {
        [0xff, 0xfe, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] => utf16(rest, u16::from_be_bytes),
        // Windows PowerShell's `>>` appends UTF-16 to a file that is not.
        _ => String::from_utf8_lossy(bytes).replace('\0', ""),
    };
    (!text.contains(|c: char| c < '\t')).then_some(text)
}

fn in_json(name: &str, json: &Value, found: &mut Vec<Setting>) {
    match json {
        Value::String(value) => found.push(Setting { name: name.into(), value: value.clone() }),
        Value::Array(items) => items.iter().for_each(|item| in_json(name, item, found)),
        Value::Object(fields) => fields.iter().for_each(|(name, field)| in_json(name, field, found)),
        _ => {}
    }
}

pub fn in_line(file_name: &str, line: &str) -> Vec<Setting> {
    let (name, values) = match ASSIGNMENT.with(|assignment| assignment.captures(line)) {
        Some(found) => (found[1].to_owned(), readings(&found[3], &found[2] != "=")),
        None => (file_name.to_owned(), unnamed(line)),
    };
    values.into_iter().map(|value| Setting { name: name.clone(), value }).collect()
}

/// What loaders make of the text after the sign.
fn readings(written: &str, may_be_code: bool) -> Vec<String> {
    if let Some(inside) = written.strip_prefix(QUOTES) {
        let quote = &written[..1];
        let is_closing = |at: &usize| !inside[..*at].ends_with('\\');
        let end = inside.match_indices(quote).map(|(at, _)| at).find(is_closing);
        let quoted = &inside[..end.unwrap_or(inside.len())];
        let unescaped = quoted.replace(&format!("\\{quote}"), quote).replace(r"\$", "$").replace(r"\\", r"\");
        return vec![quoted.into(), unescaped];
    }
    if may_be_code && written.contains(['(', '[', '{']) {
        return tokens(written).map(str::to_owned).collect();
    }
    // Some loaders begin a comment at any `#`, and others only after a space.
    let up_to = |comment: &str| written.split(comment).next().unwrap_or_default().trim_end().to_owned();
    vec![up_to(" #"), up_to("#")]
}

/// A line that is one word is a key, or a line of one. Of prose and code, only what looks like a token counts.
fn unnamed(line: &str) -> Vec<String> {
    let word = line.trim_end_matches(',').trim_matches(QUOTES);
    let is_name_alone = word.ends_with(':') || word.strip_suffix('=').is_some_and(is_variable_name);
    if is_name_alone {
        return Vec::new();
    }
    if word.starts_with('#') || word.contains(|c: char| c.is_whitespace() || "()[]{}<>".contains(c)) {
        return tokens(word).map(str::to_owned).collect();
    }
    vec![word.into()]
}

/// Base64 also ends in `=`, but it mixes the cases.
fn is_variable_name(text: &str) -> bool {
    text == text.to_uppercase() || text == text.to_lowercase()
}
