//! The keys of both configs as Markdown, from the doc comments of their types.

use serde_json::Value;
use thirdshift::project::user_config::UserConfig;
use thirdshift::rules::config::Config;

use crate::listed;

pub fn project_keys() -> String {
    Schema(Config::json_schema().to_value()).keys()
}

pub fn user_keys() -> String {
    let generator = schemars::generate::SchemaSettings::draft07().into_generator();
    Schema(generator.into_root_schema_for::<UserConfig>().to_value()).keys()
}

struct Schema(Value);

impl Schema {
    fn keys(&self) -> String {
        self.lines_below("", &self.0)
    }

    fn lines_below(&self, prefix: &str, object: &Value) -> String {
        fields(object).map(|(name, field)| self.lines(&format!("{prefix}{name}"), field)).collect()
    }

    /// A key whose fields have no comments of their own gets one line, which names them.
    fn lines(&self, key: &str, field: &Value) -> String {
        let mut key = key.to_string();
        let mut shape = self.resolved(field);
        let entry = self.resolved(&shape["additionalProperties"]);
        if fields(entry).next().is_some() {
            key += ".NAME";
            shape = entry;
        } else if shape["items"].is_object() {
            shape = self.resolved(&shape["items"]);
            key += "[]";
        }

        let description = field["description"].as_str().map(|text| text.replace('\n', " "));
        if fields(shape).any(|(_, inner)| inner["description"].is_string() || self.is_object(inner)) {
            let own = description.map(|text| format!("- `{key}`: {text}\n")).unwrap_or_default();
            return own + &self.lines_below(&format!("{key}."), shape);
        }
        let description = description.unwrap_or_else(|| panic!("{key} needs a doc comment"));
        format!("- `{key}`{}: {description}\n", contents(shape))
    }

    fn is_object(&self, field: &Value) -> bool {
        fields(self.resolved(field)).next().is_some()
    }

    /// The type behind references and `Option`s.
    fn resolved<'a>(&'a self, schema: &'a Value) -> &'a Value {
        let target = schema["$ref"].as_str().and_then(|reference| self.0.pointer(&reference[1..]));
        let inner = target.or(schema["allOf"].get(0)).or(schema["anyOf"].get(0));
        inner.map_or(schema, |inner| self.resolved(inner))
    }
}

fn fields(object: &Value) -> impl Iterator<Item = (&String, &Value)> {
    object["properties"].as_object().into_iter().flatten()
}

/// The values that it can have, or the keys that it holds.
fn contents(shape: &Value) -> String {
    if let Some(choices) = shape["enum"].as_array() {
        let choices: Vec<String> = choices.iter().filter_map(Value::as_str).map(String::from).collect();
        return format!(" ({})", listed(&choices));
    }
    let names: Vec<String> = fields(shape).map(|(name, _)| name.clone()).collect();
    if names.is_empty() { String::new() } else { format!(" with {}", listed(&names)) }
}
