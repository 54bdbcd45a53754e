//! A frame's image is a git blob, and its row names that blob, so the agreement covers every pixel.

use crate::base::failure::{Failure, Result};
use crate::base::paths;
use crate::rules::decisions::Record;
use crate::rules::decisions::record::Frame;
use crate::system::git::{Git, RefName};
use crate::system::machine::FileKind;

const LEAD: &str = " (image ";
/// What models take.
const LARGEST: u64 = 5 << 20;

/// The blob of a frame that was saved, and its extension.
pub fn image_of(frame: &Frame) -> Option<(&str, &str)> {
    let (blob, kind) = frame.frame.strip_suffix(')')?.rsplit_once(LEAD)?.1.split_once('.')?;
    let is_blob = blob.len() >= 40 && blob.bytes().all(|byte| byte.is_ascii_hexdigit());
    (is_blob && kind.bytes().all(|byte| byte.is_ascii_lowercase())).then_some((blob, kind))
}

/// Saves `files` as the images of the record's frames, in order. A frame with none may itself name a file.
/// Paths are from `git.dir`.
pub async fn save(git: Git<'_>, record: &mut Record, files: &[String]) -> Result<()> {
    let machine = git.machine;
    for (at, frame) in record.frames.iter_mut().enumerate() {
        let given = files.get(at).map(|file| file.trim()).filter(|file| !file.is_empty());
        let named = given.unwrap_or(frame.frame.trim_matches('`'));
        let path = paths::join(git.dir, &paths::from_native(named, machine.facts().platform));
        let size = machine.stat(&path).await.ok().filter(|stat| stat.kind == FileKind::File).map(|stat| stat.size);
        let kind = match size {
            Some(..=LARGEST) => image_kind(&machine.read(&path).await?),
            _ => None,
        };
        let Some(kind) = kind else {
            if given.is_none() {
                continue;
            }
            return Err(Failure::usage(format!(
                "{}: {path} is no PNG, JPEG, GIF or WebP file of 5 MiB or less.",
                frame.id
            )));
        };
        let blob = git.store_file(&path).await?;
        let link = frame.frame.rsplit_once(LEAD).map_or(&*frame.frame, |(link, _)| link);
        let link = if paths::is_absolute(link) { paths::file_name(link) } else { link };
        frame.frame = format!("{link}{LEAD}{blob}.{kind})");
    }
    Ok(())
}

/// Points a ref at the record's images, which keeps them from git's clean-up and lets them be pushed. Returns its name.
pub async fn kept(git: Git<'_>, key: &str, record: &Record) -> Result<Option<RefName>> {
    let mut images: Vec<_> = record.frames.iter().filter_map(image_of).collect();
    images.sort();
    images.dedup();
    if images.is_empty() {
        return Ok(None);
    }
    fetch_missing(git, key, record).await?;
    let files: Vec<_> = images.iter().map(|(blob, kind)| (format!("{blob}.{kind}"), *blob)).collect();
    let commit = git.commit_privately(&git.flat_tree(&files).await?, None, "Design frames").await?;
    git.set_ref(&ref_of(key), &commit).await?;
    Ok(Some(ref_of(key)))
}

/// Images that another machine saved come from origin.
pub async fn fetch_missing(git: Git<'_>, key: &str, record: &Record) -> Result<()> {
    for (frame, (blob, _)) in record.frames.iter().filter_map(|frame| Some((frame, image_of(frame)?))) {
        if !git.has_object(blob).await? && git.remote_url("origin").await?.is_some() {
            git.fetch_objects("origin", &ref_of(key)).await?;
        }
        if !git.has_object(blob).await? {
            return Err(Failure::usage(format!(
                "The image of {} is not here or on origin. Repeat the intake.",
                frame.id
            )));
        }
    }
    Ok(())
}

/// Writes a blob to `path`, in the worktree whose top is `git.dir`. git does it, since an image is no text.
pub async fn write_out(git: Git<'_>, blob: &str, path: &str) -> Result<()> {
    git.write_blob(blob, path).await
}

fn ref_of(key: &str) -> RefName {
    RefName::ours(&format!("frames/{key}"))
}

/// The usual extension of an image that a model can read, by its first bytes.
pub fn image_kind(bytes: &[u8]) -> Option<&'static str> {
    match bytes {
        [0x89, b'P', b'N', b'G', ..] => Some("png"),
        [0xff, 0xd8, 0xff, ..] => Some("jpg"),
        [b'G', b'I', b'F', b'8', ..] => Some("gif"),
        [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => Some("webp"),
        _ => None,
    }
}
