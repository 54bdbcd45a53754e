//! Reading and writing JSON, with errors that name the place and the slip.
//!
//! Read through this module and not with `serde_json::from_str`. Serde compiles a type's code anew for each reader that
//! it meets, so with one reader the core is much smaller.

mod mistake;
mod reader;
mod slips;
pub(crate) mod tagged;

use jsonc_parser::ast;
use jsonc_parser::common::Ranged;
use serde::de::{DeserializeOwned, Error};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

pub use self::mistake::{Mistake, Step};
pub(crate) use self::tagged::{read_tagged, tagged};
use super::failure::{Failure, Result};
use super::text::{clip, without_bom};

pub fn from_value<T: DeserializeOwned>(value: &Value) -> Result<T, Mistake> {
    T::deserialize(reader::Reader(value))
}

/// Reads what a program wrote.
pub fn from_text<T: DeserializeOwned>(text: impl AsRef<[u8]>) -> Result<T, Mistake> {
    from_value(&value_of(text.as_ref())?)
}

fn value_of(bytes: &[u8]) -> Result<Value, Mistake> {
    serde_json::from_slice(bytes).map_err(Mistake::custom)
}

/// The `deserialize_with` of a struct under `flatten`, which serde would fill through a reader of its own.
pub fn flattened<'de, D: Deserializer<'de>, T: DeserializeOwned>(deserializer: D) -> Result<T, D::Error> {
    from_value(&Value::deserialize(deserializer)?).map_err(D::Error::custom)
}

/// Reads JSON that a person may have edited. The error names the place in the file.
pub fn parse_json<T: DeserializeOwned>(path: &str, text: &str) -> Result<T> {
    from_value(&parse_value(path, text)?).map_err(|mistake| left_as_it_is(path, text, mistake))
}

fn left_as_it_is(path: &str, text: &str, mistake: Mistake) -> Failure {
    let cause = format!("{}. The file was left as it is", mistake.cause());
    misfit(path, text, mistake.steps(), &cause)
}

pub fn parse_value(path: &str, text: &str) -> Result<Value> {
    let text = without_bom(text);
    serde_json::from_slice(text.as_bytes()).map_err(|error| slips::explain(path, text, &error))
}

/// The failure for a value that has the wrong shape, with its line and the path of its key.
pub fn misfit(path: &str, text: &str, steps: &[Step], cause: &str) -> Failure {
    let text = without_bom(text);
    let offset = syntax_tree(text).map_or(0, |root| offset_of(&root, steps));
    let line = text[..offset].matches('\n').count() + 1;
    Failure::usage(format!("{path}:{line}: {}{}.", mistake::place(steps), clip(cause, 300)))
}

/// The values of a text with their places in it.
pub fn syntax_tree(text: &str) -> Option<ast::Value<'_>> {
    jsonc_parser::parse_to_ast(text, &Default::default(), &Default::default()).ok()?.value
}

/// Of the innermost key or item that the steps reach.
fn offset_of(value: &ast::Value, steps: &[Step]) -> usize {
    let Some((step, further)) = steps.split_first() else { return value.start() };
    let inner = match (value, step) {
        (ast::Value::Array(list), Step::Index(index)) => list.elements.get(*index).map(|item| offset_of(item, further)),
        (ast::Value::Object(object), Step::Key(key)) => {
            let property = object.properties.iter().rfind(|property| property.name.as_str() == key);
            property.map(|found| if further.is_empty() { found.start() } else { offset_of(&found.value, further) })
        }
        _ => None,
    };
    inner.unwrap_or(value.start())
}

pub fn to_value(value: &impl Serialize) -> Value {
    serde_json::to_value(value).expect("our types have text keys")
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
