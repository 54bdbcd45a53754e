//! Our own state files: JSON objects whose first key, `format`, lets a release refuse what a later one wrote.
//!
//! A struct's fields sit beside `format`. Any other value sits under `content`.

use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::base::failure::Result;
use crate::base::json;
use crate::system::files;
use crate::system::machine::{Machine, found};

pub const FORMAT: u32 = 1;

#[derive(Deserialize)]
struct Header {
    format: u32,
}

#[derive(Serialize, Deserialize)]
struct Wrapped<T> {
    content: T,
}

/// `None` if there is no such file.
pub async fn read<T: DeserializeOwned>(machine: &dyn Machine, path: &str) -> Result<Option<T>> {
    let Some(text) = files::read_text(machine, path).await? else { return Ok(None) };
    parse(path, &text).map(Some)
}

/// For a file that must be there.
pub async fn read_existing<T: DeserializeOwned>(machine: &dyn Machine, path: &str) -> Result<T> {
    let text = files::decode(path, machine.read(path).await?)?;
    parse(path, &text)
}

/// Replaces the file in one step. Only the user can read it.
pub async fn write(machine: &dyn Machine, path: &str, fields: &impl Serialize) -> Result<()> {
    files::replace_private(machine, path, to_text(fields).as_bytes()).await
}

/// Reads what [`write_content`] wrote.
pub async fn read_content<T: DeserializeOwned>(machine: &dyn Machine, path: &str) -> Result<Option<T>> {
    let wrapped: Option<Wrapped<T>> = read(machine, path).await?;
    Ok(wrapped.map(|wrapped| wrapped.content))
}

/// For state whose loss only means asking again: a damaged file is as good as none. One in a later format is not.
pub async fn read_content_or_forget<T: DeserializeOwned>(machine: &dyn Machine, path: &str) -> Result<Option<T>> {
    let bytes = found(machine.read(path).await)?.unwrap_or_default();
    let has_content = serde_json::from_slice::<Wrapped<IgnoredAny>>(&bytes).is_ok();
    match serde_json::from_slice::<Header>(&bytes) {
        Ok(header) if has_content => json::check_format(path, header.format, FORMAT)?,
        _ => return Ok(None),
    }
    let wrapped: Option<Wrapped<T>> = serde_json::from_slice(&bytes).ok();
    Ok(wrapped.map(|wrapped| wrapped.content))
}

/// Writes any value, such as a list or a text, under `content`.
pub async fn write_content(machine: &dyn Machine, path: &str, content: &impl Serialize) -> Result<()> {
    write(machine, path, &Wrapped { content }).await
}

/// The format is read first, since a later one need not fit `T`.
fn parse<T: DeserializeOwned>(path: &str, text: &str) -> Result<T> {
    let header: Header = json::parse_json(path, text)?;
    json::check_format(path, header.format, FORMAT)?;
    json::parse_json(path, text)
}

/// What [`write`] puts in the file.
pub fn to_text(fields: &impl Serialize) -> String {
    json::to_json(&versioned(fields))
}

/// The fields with `format` in front.
pub fn versioned(fields: &impl Serialize) -> Value {
    let mut value = serde_json::json!(fields);
    if let Some(object) = value.as_object_mut() {
        object.shift_insert(0, "format".into(), FORMAT.into());
    }
    value
}
