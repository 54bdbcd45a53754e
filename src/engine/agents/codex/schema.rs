//! Codex sends a reply's schema in OpenAI's strict mode, which takes only a part of JSON Schema.

use serde_json::{Map, Value};

/// Strict mode takes these as they are. What is left out is still checked when the reply comes.
const PLAIN_KEYWORDS: [&str; 4] = ["type", "description", "enum", "const"];

/// Every property is required. One that may be missing is given as null, or empty.
pub fn strict(schema: &Value) -> Value {
    let mut strict_schema = Map::new();
    for (keyword, value) in schema.as_object().into_iter().flatten() {
        match (keyword.as_str(), value) {
            ("properties", Value::Object(properties)) => {
                let each = properties.iter().map(|(name, property)| (name.clone(), strict(property)));
                strict_schema.insert("properties".into(), each.collect());
                strict_schema.insert("required".into(), properties.keys().cloned().collect());
                strict_schema.insert("additionalProperties".into(), false.into());
            }
            ("anyOf" | "oneOf", Value::Array(choices)) => {
                strict_schema.insert("anyOf".into(), choices.iter().map(strict).collect());
            }
            ("items", _) => {
                strict_schema.insert("items".into(), strict(value));
            }
            _ if PLAIN_KEYWORDS.contains(&keyword.as_str()) => {
                strict_schema.insert(keyword.clone(), value.clone());
            }
            _ => {}
        }
    }
    strict_schema.into()
}
