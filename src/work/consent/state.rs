//! Our state files, each of which names its format.

use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Serialize};

use crate::base::failure::Result;
use crate::base::json;
use crate::system::files;
use crate::system::machine::{Machine, found};

const FORMAT: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Stored<T> {
    format: u32,
    content: T,
}

pub async fn read<T: DeserializeOwned>(machine: &dyn Machine, path: &str) -> Result<Option<T>> {
    let Some(text) = files::read_text(machine, path).await? else { return Ok(None) };
    Ok(Some(json::parse_versioned::<Stored<T>>(path, &text, FORMAT)?.content))
}

/// For state whose loss only means asking again: a damaged file is as good as none. One in a later format is not.
pub async fn read_or_forget<T: DeserializeOwned>(machine: &dyn Machine, path: &str) -> Result<Option<T>> {
    let bytes = found(machine.read(path).await)?.unwrap_or_default();
    let Ok(stored) = serde_json::from_slice::<Stored<IgnoredAny>>(&bytes) else { return Ok(None) };
    json::check_format(path, stored.format, FORMAT)?;
    Ok(serde_json::from_slice::<Stored<T>>(&bytes).ok().map(|stored| stored.content))
}

pub async fn write(machine: &dyn Machine, path: &str, content: &impl Serialize) -> Result<()> {
    files::replace_private(machine, path, json::to_json(&Stored { format: FORMAT, content }).as_bytes()).await
}
