//! Reading and writing JSON, with errors that name the place and the slip.

use serde::{Serialize, de::DeserializeOwned};

use super::failure::{Failure, Result};
use super::text::without_bom;

/// Reads JSON that a person may have edited. The error names the place in the file.
pub fn parse_json<T: DeserializeOwned>(path: &str, text: &str) -> Result<T> {
    serde_json::from_str(without_bom(text)).map_err(|error| {
        let place = format!(" at line {} column {}", error.line(), error.column());
        let said = error.to_string().replace(&place, "");
        let cause = slip(without_bom(text), &error, &said).unwrap_or(&said);
        Failure::usage(format!("{path}:{}:{}: {cause}. The file was left as it is.", error.line(), error.column()))
    })
}

/// Names the habits of other formats and of editors, for which serde says only what it expected.
fn slip(text: &str, error: &serde_json::Error, said: &str) -> Option<&'static str> {
    // Column 0 is the line break that ends the line before.
    let line = text.split('\n').nth(error.line().saturating_sub(if error.column() == 0 { 2 } else { 1 }))?;
    let rest = &line[line.floor_char_boundary(error.column().saturating_sub(1))..];
    Some(match rest.chars().next() {
        _ if error.is_data() => return None,
        _ if text.trim().is_empty() => "the file is empty. Delete it, or write {} in it",
        _ if error.is_eof() => "the file ends before a bracket or a quote is closed",
        _ if said == "invalid escape" => "a backslash is written twice in JSON, as in C:\\\\tools",
        _ if said == "invalid number" => "this is no number. Put a time or other text in double quotes",
        _ if said.starts_with("recursion") => "this is nested deeper than the limit of 127 levels",
        _ if said.starts_with("control") && line.contains(['“', '”']) => "a curly quote must be a straight one, \"",
        _ if said.starts_with("control") => "a quote is not closed before a line break or a tab",
        Some('/' | '#') => "JSON has no comments. Remove this one",
        Some('“' | '”' | '„' | '‘' | '’') => "a curly quote must be a straight one, \"",
        Some('`') => "a Markdown fence was pasted with the JSON. Remove it",
        Some('\'') => "JSON takes double quotes, not single ones",
        Some('，' | '：') => "a full-width comma or colon must be a plain one",
        Some('\u{a0}' | '\u{200b}' | '\u{3000}' | '\u{feff}') => "an invisible character is here. Retype the spaces",
        Some('<') if rest.starts_with("<<<<<<<") => "a merge left conflict markers here. Keep one side",
        _ if said == "key must be a string" => "a key must be in double quotes",
        _ if said == "expected value" || said == "expected ident" => {
            "expected text in double quotes, a number, or true, false or null in lower case"
        }
        _ => return None,
    })
}

/// Pretty JSON with a final newline.
pub fn to_json(value: &impl Serialize) -> String {
    serde_json::to_string_pretty(value).expect("our types have text keys") + "\n"
}

/// Refuses state that a later release wrote, which this one could misread and then overwrite.
pub fn check_format(path: &str, written: u32, known: u32) -> Result<()> {
    if written > known {
        return Err(Failure::usage(format!(
            "{path} is in format {written}, and this Thirdshift reads up to format {known}."
        ))
        .hint("Update Thirdshift."));
    }
    Ok(())
}
