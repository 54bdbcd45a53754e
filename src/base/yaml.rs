//! Reading other programs' YAML.

use saphyr_parser::{Event, Parser};
use serde_json::{Map, Value};

use super::failure::{Failure, Result};
use super::text::without_bom;

/// Dropping a value recurses, so its depth must be bounded.
const DEEPEST: usize = 64;

/// A list or a mapping whose end has not come yet.
enum Open {
    List(Vec<Value>),
    Mapping { entries: Map<String, Value>, key: Option<String> },
}

/// The first document. Every scalar is text, and an alias is null.
pub fn parse(path: &str, text: &str) -> Result<Value> {
    let fault = |line: usize, cause: &str| Failure::usage(format!("{path}:{line}: this is not YAML: {cause}."));
    let mut open: Vec<Open> = Vec::new();
    for event in Parser::new_from_str(without_bom(text)) {
        let (event, span) = event.map_err(|error| fault(error.marker().line(), error.info()))?;
        if open.len() > DEEPEST {
            return Err(fault(span.start.line(), "it is nested too deeply"));
        }
        let value = match event {
            Event::SequenceStart(..) => {
                open.push(Open::List(Vec::new()));
                continue;
            }
            Event::MappingStart(..) => {
                open.push(Open::Mapping { entries: Map::new(), key: None });
                continue;
            }
            Event::SequenceEnd | Event::MappingEnd => open.pop().map_or(Value::Null, Open::close),
            Event::Scalar(words, ..) => Value::String(words.into()),
            Event::Alias(_) => Value::Null,
            _ => continue,
        };
        match open.last_mut() {
            Some(holder) => holder.add(value),
            None => return Ok(value),
        }
    }
    Ok(Value::Null)
}

/// Empty for what is no scalar, or is YAML's null.
pub fn text(value: &Value) -> &str {
    value.as_str().filter(|words| !["~", "null"].contains(words)).unwrap_or_default()
}

/// A list's scalars. A lone scalar counts as a list of one.
pub fn texts(value: &Value) -> Vec<&str> {
    let items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
    items.iter().map(text).filter(|words| !words.is_empty()).collect()
}

impl Open {
    fn add(&mut self, value: Value) {
        match self {
            Self::List(items) => items.push(value),
            Self::Mapping { entries, key } => match key.take() {
                Some(key) => drop(entries.insert(key, value)),
                None => *key = Some(text(&value).to_owned()),
            },
        }
    }

    fn close(self) -> Value {
        match self {
            Self::List(items) => Value::Array(items),
            Self::Mapping { entries, .. } => Value::Object(entries),
        }
    }
}
