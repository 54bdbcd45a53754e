//! The pipeline's state files: JSON objects that name their format.

use serde::{Serialize, de::DeserializeOwned};

use crate::base::failure::Result;
use crate::base::json;
use crate::system::files;
use crate::system::machine::Machine;

const FORMAT: u32 = 1;

pub async fn read<T: DeserializeOwned>(machine: &dyn Machine, path: &str) -> Result<Option<T>> {
    let Some(text) = files::read_text(machine, path).await? else { return Ok(None) };
    json::parse_versioned(path, &text, FORMAT).map(Some)
}

pub async fn write(machine: &dyn Machine, path: &str, content: &impl Serialize) -> Result<()> {
    files::replace_private(machine, path, json::to_json(&versioned(content)).as_bytes()).await
}

pub fn versioned(content: &impl Serialize) -> serde_json::Value {
    let mut fields = serde_json::json!(content);
    if let Some(fields) = fields.as_object_mut() {
        fields.shift_insert(0, "format".into(), FORMAT.into());
    }
    fields
}
