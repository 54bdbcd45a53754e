//! The pictures that reviewers took of a change, kept in the run's folder.

use serde::Serialize;
use tsify::Tsify;

use super::Folder;
use crate::base::failure::{Failure, Result};
use crate::base::order::Order;
use crate::base::paths;
use crate::base::text::short_id;
use crate::system::files;
use crate::system::machine::{FileKind, Machine, found};

pub const FOLDER: &str = "screenshots";
/// This file says that they show a program that could reach secrets or the person's own data.
const PRIVATE_MARK: &str = "screenshots-are-private";
const MOST: usize = 12;
const MOST_BYTES: u64 = 2 << 20;

#[derive(Debug, Clone, Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct Screenshot {
    /// Its file's name.
    pub name: String,
    /// What its reviewer called it, and whether the work has changed since.
    pub caption: String,
    pub path: String,
}

pub struct Image {
    pub media_type: &'static str,
    pub bytes: Vec<u8>,
}

impl Image {
    /// Going by the content. An SVG can hold a script, and is not taken.
    fn of(bytes: Vec<u8>) -> Option<Self> {
        let media_type = match &bytes[..] {
            [0x89, b'P', b'N', b'G', ..] => "image/png",
            [0xff, 0xd8, 0xff, ..] => "image/jpeg",
            [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => "image/webp",
            _ => return None,
        };
        Some(Self { media_type, bytes })
    }
}

/// Takes the pictures out of `worktree`'s folder `within`. They show the git tree `version`, and replace those of any
/// other. An agent filled that folder, so no link is followed.
pub async fn take(machine: &dyn Machine, folder: &Folder, worktree: &str, within: &str, version: &str) -> Result<()> {
    let dir = paths::join(&machine.real_path(worktree).await?, within);
    if found(machine.real_path(&dir).await)?.as_ref() != Some(&dir) {
        return Ok(());
    }
    let mut entries = machine.list(&dir).await?;
    entries.retain(|entry| entry.kind == FileKind::File);
    entries.order_by(|one, other| one.name.cmp(&other.name));
    for entry in entries {
        let path = format!("{dir}/{}", entry.name);
        if machine.stat(&path).await?.size <= MOST_BYTES
            && let Some(image) = Image::of(machine.read(&path).await?)
        {
            keep(machine, folder, version, &entry.name, &image).await?;
        }
    }
    files::remove_tree(machine, &dir).await
}

async fn keep(machine: &dyn Machine, folder: &Folder, version: &str, name: &str, image: &Image) -> Result<()> {
    let dir = folder.path(FOLDER);
    let prefix = format!("{}-", short_id(version));
    let mut kept = 0;
    for known in files::file_names(machine, &dir).await? {
        if known.starts_with(&prefix) {
            kept += 1;
        } else {
            files::remove_if_present(machine, &paths::join(&dir, &known)).await?;
        }
    }
    if kept >= MOST {
        return Ok(());
    }
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    let stem: String = stem.chars().take(50).map(|c| if c.is_alphanumeric() { c } else { '-' }).collect();
    let extension = image.media_type.trim_start_matches("image/");
    files::replace_unsynced(machine, &format!("{dir}/{prefix}{stem}.{extension}"), &image.bytes).await
}

/// No picture can be redacted, so these stay out of what is passed on.
pub async fn mark_as_private(machine: &dyn Machine, folder: &Folder) -> Result<()> {
    files::replace_unsynced(machine, &folder.path(PRIVATE_MARK), b"").await
}

pub async fn are_private(machine: &dyn Machine, folder: &Folder) -> bool {
    files::exists(machine, &folder.path(PRIVATE_MARK)).await.unwrap_or(true)
}

/// `version` is the git tree that was reviewed last.
pub async fn list(machine: &dyn Machine, folder: &Folder, version: &str) -> Result<Vec<Screenshot>> {
    let dir = folder.path(FOLDER);
    let mut names = files::file_names(machine, &dir).await?;
    names.sort();
    let screenshot = |name: String| {
        let (shown_version, stem) = name.rsplit_once('.')?.0.split_once('-')?;
        let age = if version.starts_with(shown_version) { "" } else { " (of an earlier version)" };
        Some(Screenshot { caption: stem.replace('-', " ") + age, path: paths::join(&dir, &name), name })
    };
    Ok(names.into_iter().filter_map(screenshot).collect())
}

/// `name` may be anybody's text: it becomes a path only once it has been found in the folder.
pub async fn read(machine: &dyn Machine, folder: &Folder, name: &str) -> Result<Image> {
    let dir = folder.path(FOLDER);
    let missing = || Failure::usage(format!("{} has no such screenshot.", folder.id));
    if !files::file_names(machine, &dir).await?.iter().any(|known| known == name) {
        return Err(missing());
    }
    Image::of(machine.read(&paths::join(&dir, name)).await?).ok_or_else(missing)
}
