//! Why a text is not JSON: the place, and the slip that a person or an editor made there.

use jsonc_parser::errors::ParseErrorKind;
use jsonc_parser::tokens::Token;
use jsonc_parser::{Scanner, ScannerOptions};

use crate::base::failure::Failure;

/// How many lists and objects serde_json lets stand inside one another.
const DEEPEST: usize = 127;
const CURLY_QUOTE: &str = "a curly quote must be a straight one, \"";

/// What a reader of JSON was about to read, or was in the middle of.
#[derive(Clone, Copy, PartialEq)]
enum Reading {
    Key,
    Value,
    Text,
    Number,
    Punctuation,
    /// A value, where no further list or object may start.
    DeepestValue,
}

pub(super) fn explain(path: &str, text: &str, error: &serde_json::Error) -> Failure {
    let line = error.line();
    let column = error.column();
    // Where we know no better, serde's words are passed on. The place is already in front of them.
    let own_words = error.to_string().replace(&format!(" at line {line} column {column}"), "");
    let cause = slip(text, error).unwrap_or(&own_words);
    Failure::usage(format!("{path}:{line}:{column}: {cause}. The file was left as it is."))
}

/// Names the habits of other formats and of editors, from the text at the place of the error.
fn slip(text: &str, error: &serde_json::Error) -> Option<&'static str> {
    if text.trim().is_empty() {
        return Some("the file is empty. Delete it, or write {} in it");
    }
    if error.is_eof() {
        return Some("the file ends before a bracket or a quote is closed");
    }
    let (before, rest) = text.split_at(offset_of(text, error));
    let stray = rest.chars().next()?;
    let line = before.rsplit('\n').next().unwrap_or_default();
    Some(match (reading_after(before), stray) {
        (Reading::Text, '\0'..' ') if line.contains(['“', '”']) => CURLY_QUOTE,
        (Reading::Text, '\0'..' ') => "a quote is not closed before a line break or a tab",
        (Reading::Text, _) => "a backslash is written twice in JSON, as in C:\\\\tools",
        (_, '/' | '#') => "JSON has no comments. Remove this one",
        (_, '“' | '”' | '„' | '‘' | '’') => CURLY_QUOTE,
        (_, '`') => "a Markdown fence was pasted with the JSON. Remove it",
        (_, '\'') => "JSON takes double quotes, not single ones",
        (_, '，' | '：') => "a full-width comma or colon must be a plain one",
        (_, '\u{a0}' | '\u{200b}' | '\u{3000}' | '\u{feff}') => "an invisible character is here. Retype the spaces",
        (_, '<') if rest.starts_with("<<<<<<<") => "a merge left conflict markers here. Keep one side",
        (_, '}' | ']') if before.trim_end().ends_with(',') => "trailing comma",
        (Reading::DeepestValue, '{' | '[') => "this is nested deeper than the limit of 127 levels",
        (Reading::Number, '"' | '}' | ']') if line.ends_with(|last: char| last.is_ascii_digit()) => return None,
        (Reading::Number, _) => "this is no number. Put a time or other text in double quotes",
        (Reading::Key, _) => "a key must be in double quotes",
        (Reading::Value | Reading::DeepestValue, _) => {
            "expected text in double quotes, a number, or true, false or null in lower case"
        }
        (Reading::Punctuation, _) => return None,
    })
}

/// Where the character starts that serde_json stopped at. Column 0 is the line break that ends the line before.
fn offset_of(text: &str, error: &serde_json::Error) -> usize {
    let earlier_lines = text.split_inclusive('\n').take(error.line().saturating_sub(1));
    let line_start: usize = earlier_lines.map(str::len).sum();
    text.floor_char_boundary((line_start + error.column()).saturating_sub(1))
}

/// `start` is the valid beginning of a JSON text.
fn reading_after(start: &str) -> Reading {
    let mut scanner = Scanner::new(start, &ScannerOptions::default());
    // For each open bracket, what follows a comma in it.
    let mut open: Vec<Reading> = Vec::new();
    let mut reading = Reading::Value;
    loop {
        let token = match scanner.scan() {
            Ok(Some(token)) => token,
            Ok(None) if reading == Reading::Value && open.len() >= DEEPEST => return Reading::DeepestValue,
            Ok(None) => return reading,
            Err(error) => return reading_at(error.kind()),
        };
        match token {
            Token::OpenBrace => open.push(Reading::Key),
            Token::OpenBracket => open.push(Reading::Value),
            Token::CloseBrace | Token::CloseBracket => drop(open.pop()),
            _ => {}
        }
        reading = match token {
            Token::OpenBrace | Token::OpenBracket | Token::Comma => open.last().copied().unwrap_or(Reading::Value),
            Token::Colon | Token::Word(_) => Reading::Value,
            Token::Number(_) if scanner.token_end() == start.len() => Reading::Number,
            _ => Reading::Punctuation,
        };
    }
}

/// The scanner fails on a token that the end of the text cuts short.
fn reading_at(cut: &ParseErrorKind) -> Reading {
    match cut {
        ParseErrorKind::String(_) => Reading::Text,
        ParseErrorKind::ExpectedDigit
        | ParseErrorKind::ExpectedDigitFollowingNegativeSign
        | ParseErrorKind::ExpectedPlusMinusOrDigitInNumberLiteral => Reading::Number,
        _ => Reading::Value,
    }
}
