//! The JSON that people write: the configs and the shift file.

use jsonc_parser::ast;
use rustc_hash::FxHashSet;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::base::failure::Result;
use crate::base::json::{self, Step};
use crate::base::text;

/// An error names the line, the key's path and, for a slip, the nearest valid word.
pub fn parse<T: DeserializeOwned>(path: &str, text: &str) -> Result<T> {
    let value = unambiguous_value(path, text)?;
    json::from_value(&value).map_err(|mistake| json::misfit(path, text, mistake.steps(), &mistake.cause_as_typed()))
}

/// JSON's readers take the last of two equal keys, which would drop what a person wrote without a word.
fn unambiguous_value(path: &str, text: &str) -> Result<Value> {
    let value = json::parse_value(path, text)?;
    match json::syntax_tree(text::without_bom(text)).and_then(|root| repeated_key(&root)) {
        Some(steps) => Err(json::misfit(path, text, &steps, "this key is written twice. Keep one")),
        None => Ok(value),
    }
}

fn repeated_key(value: &ast::Value) -> Option<Vec<Step>> {
    let below = |step: Step, inner: &ast::Value| repeated_key(inner).map(|rest| [vec![step], rest].concat());
    match value {
        ast::Value::Array(list) => list.elements.iter().enumerate().find_map(|(at, item)| below(Step::Index(at), item)),
        ast::Value::Object(object) => {
            let mut seen = FxHashSet::default();
            object.properties.iter().find_map(|property| {
                let key = property.name.as_str();
                let step = Step::Key(key.into());
                if seen.insert(key) { below(step, &property.value) } else { Some(vec![step]) }
            })
        }
        _ => None,
    }
}
