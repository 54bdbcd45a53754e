//! Our own state files: JSON objects whose first key, `format`, lets a release refuse what a later one wrote.
//!
//! A struct's fields sit beside `format`. Any other value sits under `content`.
//!
//! Beside a file lies a spare copy, `.NAME.spare`. A file that is found empty or torn is restored from that, or else
//! set aside. A file that is missing stays missing, so removing one withdraws what it said.

use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::base::failure::{Failure, Reason, Result};
use crate::base::{json, paths};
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

/// `None` if there is no such file, or it was damaged beyond repair.
pub async fn read<T: DeserializeOwned>(machine: &dyn Machine, path: &str) -> Result<Option<T>> {
    let Some(text) = whole_text(machine, path).await? else { return Ok(None) };
    parse(path, &text).map(Some)
}

/// For a file that must be there.
pub async fn read_existing<T: DeserializeOwned>(machine: &dyn Machine, path: &str) -> Result<T> {
    let lost =
        || Failure::new(Reason::StateLost, format!("{path} is missing, or was damaged.")).hint("Start the work anew.");
    read(machine, path).await?.ok_or_else(lost)
}

/// Replaces the file in one step, and waits for the disk. Only the user can read it.
pub async fn write(machine: &dyn Machine, path: &str, fields: &impl Serialize) -> Result<()> {
    write_text(machine, path, &to_text(fields)).await
}

/// For what no work depends on: it gets no spare, and a power cut may take it.
pub async fn write_unsynced(machine: &dyn Machine, path: &str, fields: &impl Serialize) -> Result<()> {
    files::replace_unsynced(machine, path, to_text(fields).as_bytes()).await
}

/// Removes the file and its spare, if they are there.
pub async fn remove(machine: &dyn Machine, path: &str) -> Result<()> {
    if found(machine.remove(path).await)?.is_some() {
        files::sync_name(machine, path).await;
    }
    files::remove_if_present(machine, &spare_of(path)).await
}

pub fn spare_of(path: &str) -> String {
    paths::join(path, &format!("../.{}.spare", paths::file_name(path)))
}

/// Where a file that could not be repaired is kept.
pub fn damaged_copy_of(path: &str) -> String {
    format!("{path}.damaged")
}

async fn write_text(machine: &dyn Machine, path: &str, text: &str) -> Result<()> {
    // The spare comes first, so that it never brings back what was replaced.
    files::replace_unsynced(machine, &spare_of(path), text.as_bytes()).await?;
    files::replace_private(machine, path, text.as_bytes()).await
}

async fn whole_text(machine: &dyn Machine, path: &str) -> Result<Option<String>> {
    let Some(bytes) = found(machine.read(path).await)? else { return Ok(None) };
    if let Some(text) = as_json_text(bytes) {
        return Ok(Some(text));
    }
    let spare = found(machine.read(&spare_of(path)).await)?.and_then(as_json_text);
    if let Some(text) = &spare {
        files::replace_private(machine, path, text.as_bytes()).await?;
        machine.repairs().note(format!("{path} was damaged. It was restored from its spare."));
    } else {
        let kept = damaged_copy_of(path);
        found(machine.rename(path, &kept).await)?;
        machine.repairs().note(format!("{path} was damaged. It was set aside as {}.", paths::file_name(&kept)));
    }
    Ok(spare)
}

fn as_json_text(bytes: Vec<u8>) -> Option<String> {
    let is_json = |text: &String| json::from_text::<IgnoredAny>(crate::base::text::without_bom(text)).is_ok();
    String::from_utf8(bytes).ok().filter(is_json)
}

/// Reads what [`write_content`] or [`write_content_with_spare`] wrote.
pub async fn read_content<T: DeserializeOwned>(machine: &dyn Machine, path: &str) -> Result<Option<T>> {
    let wrapped: Option<Wrapped<T>> = read(machine, path).await?;
    Ok(wrapped.map(|wrapped| wrapped.content))
}

/// For state whose loss only means asking again: a damaged file is as good as none. One in a later format is not.
pub async fn read_content_or_forget<T: DeserializeOwned>(machine: &dyn Machine, path: &str) -> Result<Option<T>> {
    Ok(intact_content(machine, path).await?.and_then(|content| json::from_value(&content).ok()))
}

async fn intact_content(machine: &dyn Machine, path: &str) -> Result<Option<Value>> {
    let bytes = found(machine.read(path).await)?.unwrap_or_default();
    let Ok(mut file) = json::from_text::<Value>(&bytes) else { return Ok(None) };
    let Ok(header) = json::from_value::<Header>(&file) else { return Ok(None) };
    let Some(content) = file.get_mut("content") else { return Ok(None) };
    json::check_format(path, header.format, FORMAT)?;
    Ok(Some(content.take()))
}

/// Writes any value, such as a list or a text, under `content`, and waits for the disk. It gets no spare.
pub async fn write_content(machine: &dyn Machine, path: &str, content: &impl Serialize) -> Result<()> {
    files::replace_private(machine, path, to_text(&Wrapped { content }).as_bytes()).await
}

pub async fn write_content_with_spare(machine: &dyn Machine, path: &str, content: &impl Serialize) -> Result<()> {
    write(machine, path, &Wrapped { content }).await
}

/// The format is read first, since a later one need not fit `T`.
fn parse<T: DeserializeOwned>(path: &str, text: &str) -> Result<T> {
    check_format(path, text)?;
    json::parse_json(path, text)
}

fn check_format(path: &str, text: &str) -> Result<()> {
    let header: Header = json::parse_json(path, text)?;
    json::check_format(path, header.format, FORMAT)
}

/// What [`write`] puts in the file.
pub fn to_text(fields: &impl Serialize) -> String {
    json::to_json(&versioned(fields))
}

/// The fields with `format` in front.
pub fn versioned(fields: &impl Serialize) -> Value {
    with_format(json::to_value(fields))
}

fn with_format(mut value: Value) -> Value {
    if let Some(object) = value.as_object_mut() {
        object.shift_insert(0, "format".into(), FORMAT.into());
    }
    value
}
