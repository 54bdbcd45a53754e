//! Editing someone's JSON or JSONC file. Comments, order, indentation and line ends stay as they are.

use jsonc_parser::cst::{CstInputValue, CstObject, CstRootNode};
use serde_json::Value;

use crate::base::failure::{Failure, Result};
use crate::base::text;
use crate::system::files;
use crate::system::machine::Machine;

pub struct JsonFile {
    pub path: String,
    /// Absent if there was no such file.
    pub original: Option<String>,
    root: CstRootNode,
}

impl JsonFile {
    pub async fn read(machine: &dyn Machine, path: &str) -> Result<Self> {
        let original = files::read_text(machine, path).await?;
        Ok(Self { original: original.clone(), ..Self::parse(path, original.as_deref().unwrap_or_default())? })
    }

    /// A file that does not exist yet, starting from `text`.
    pub fn parse(path: &str, text: &str) -> Result<Self> {
        let text = Some(text::without_bom(text)).filter(|text| !text.trim().is_empty()).unwrap_or("{}\n");
        let refusal =
            |line, cause: &str| Failure::usage(format!("{path}:{line}: {cause}. The file was left as it is."));
        let root = CstRootNode::parse(text, &Default::default())
            .map_err(|error| refusal(error.line_display(), &error.kind().to_string()))?;
        root.object_value_or_create().ok_or_else(|| refusal(1, "this must be a JSON object"))?;
        Ok(Self { path: path.into(), original: None, root })
    }

    pub fn value(&self) -> Value {
        self.root.to_serde_value().unwrap_or_default()
    }

    /// `None` if a key is absent. A null is a value.
    pub fn get(&self, keys: &[&str]) -> Option<Value> {
        keys.iter().try_fold(&self.value(), |value, key| value.get(key)).cloned()
    }

    pub fn set(&self, keys: &[&str], value: &Value) -> Result<()> {
        let (holder, last) = self.holder(keys)?;
        match holder.get(last) {
            Some(property) => property.set_value(input(value)),
            None => drop(holder.append(last, input(value))),
        }
        Ok(())
    }

    /// Replaces the text at `position` in a list, or the first of a pair there. With no position, appends it.
    pub fn put_in_list(&self, key: &str, position: Option<usize>, text: &str) -> Result<()> {
        let list =
            self.root.object_value_or_set().array_value_or_create(key).ok_or_else(|| self.wrong(key, "a list"))?;
        let Some(element) = position.and_then(|at| list.elements().into_iter().nth(at)) else {
            list.append(text.into());
            return Ok(());
        };
        let first = element.as_array().and_then(|pair| pair.elements().into_iter().next()).unwrap_or(element);
        first.as_string_lit().ok_or_else(|| self.wrong(key, "a list of texts"))?.replace_with(text.into());
        Ok(())
    }

    pub fn text(&self) -> String {
        let has_mark = self.original.as_deref().is_some_and(|text| text.starts_with('\u{feff}'));
        format!("{}{}", if has_mark { "\u{feff}" } else { "" }, self.root)
    }

    fn holder<'a>(&self, keys: &[&'a str]) -> Result<(CstObject, &'a str)> {
        let (last, outer) = keys.split_last().expect("a key is named");
        let inner = |object: CstObject, key: &&str| {
            object.object_value_or_create(key).ok_or_else(|| self.wrong(key, "an object"))
        };
        Ok((outer.iter().try_fold(self.root.object_value_or_set(), inner)?, last))
    }

    fn wrong(&self, key: &str, wanted: &str) -> Failure {
        Failure::usage(format!("{}: {key}: this must be {wanted}. The file was left as it is.", self.path))
    }
}

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(truth) => CstInputValue::Bool(*truth),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Object(fields) => CstInputValue::Object(fields.iter().map(|(key, v)| (key.clone(), input(v))).collect()),
    }
}
