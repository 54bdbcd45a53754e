//! The JSON that people write: the configs and the shift file.

use serde::de::DeserializeOwned;

use crate::base::failure::{Failure, Result};
use crate::base::{json, text};

/// An error names the line, the key's path and, for a slip, the nearest valid word.
pub fn parse<T: DeserializeOwned>(path: &str, text: &str) -> Result<T> {
    json::parse_json::<serde_json::Value>(path, text)?;
    let reader = &mut serde_json::Deserializer::from_str(text::without_bom(text));
    serde_path_to_error::deserialize(reader).map_err(|error| explain(path, &error.path().to_string(), error.inner()))
}

fn explain(path: &str, key: &str, error: &serde_json::Error) -> Failure {
    let said = error.to_string();
    let said = said.rsplit_once(" at line ").map_or(&*said, |(cause, _)| cause);
    // serde quotes the stray word first, then each valid one.
    let mut quoted = said.split('`').skip(1).step_by(2);
    let cause = match quoted.next() {
        Some(stray) if said.starts_with("unknown ") => {
            let what = if said.starts_with("unknown field") { "key" } else { "value" };
            let likeness = |valid: &str| strsim::jaro_winkler(&stray.to_lowercase(), &valid.to_lowercase());
            let nearest = quoted.max_by(|a, b| likeness(a).total_cmp(&likeness(b))).unwrap_or_default();
            format!("unknown {what} `{stray}`. The nearest valid {what} is `{nearest}`")
        }
        _ => ["a nonzero u32", "u32", "u8", "f64", "a sequence", "a map", "a boolean", "a string"]
            .into_iter()
            .zip([
                "a whole number above 0",
                "a whole number",
                "a small whole number",
                "a number",
                "a list",
                "an object",
                "true or false",
                "text in double quotes",
            ])
            .fold(said.to_owned(), |said, (ours, theirs)| {
                said.replace(&format!("expected {ours}"), &format!("expected {theirs}"))
            }),
    };
    let is_quoted = |value: &str| value.parse::<f64>().is_ok() || value.parse::<bool>().is_ok();
    let text = said.strip_prefix("invalid type: string \"").and_then(|rest| rest.split('"').next());
    let remedy = if text.is_some_and(is_quoted) { " Remove the quotes." } else { "" };
    let key = if key == "." { String::new() } else { format!("{key}: ") };
    Failure::usage(format!("{path}:{}: {key}{}.{remedy}", error.line(), text::clip(&cause, 300)))
}
