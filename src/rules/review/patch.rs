//! A git diff, file by file.

use diffy::patch_set::{FileOperation, FilePatch, ParseOptions, PatchSet};
use diffy::{Hunk, Line};

/// No line of a file's content starts so, since each has a sign or a space in front.
pub const FILE_START: &str = "diff --git ";

pub struct FileChange<'a> {
    /// Its part of the diff, as git wrote it.
    pub text: &'a str,
    /// `None` if this part cannot be read.
    pub paths: Option<Paths>,
    pub added: Vec<AddedLine>,
    pub removed: Vec<String>,
}

/// From the top of the repository. They differ only for a file that was renamed or copied.
pub struct Paths {
    pub old: String,
    pub new: String,
    pub is_created: bool,
    pub is_deleted: bool,
}

pub struct AddedLine {
    /// In the new file, from 1.
    pub number: u32,
    pub text: String,
}

/// The parts add up to the whole diff, so one that cannot be read is still there to be shown.
pub fn files(diff: &str) -> Vec<FileChange<'_>> {
    let separator = format!("\n{FILE_START}");
    let mut files = Vec::new();
    let mut rest = diff;
    while !rest.is_empty() {
        let length = rest.find(&separator).map_or(rest.len(), |line_break| line_break + 1);
        files.push(FileChange::read(&rest[..length]));
        rest = &rest[length..];
    }
    files
}

impl<'a> FileChange<'a> {
    /// As bytes, since a quoted name need not be UTF-8.
    fn read(text: &'a str) -> Self {
        let Some(Ok(file)) = PatchSet::parse_bytes(text.as_bytes(), ParseOptions::gitdiff()).next() else {
            return Self { text, paths: None, added: Vec::new(), removed: Vec::new() };
        };
        let hunks = file.patch().as_text().map(|patch| patch.hunks()).unwrap_or_default();
        Self {
            text,
            paths: Some(paths_of(&file)),
            added: hunks.iter().flat_map(added_in).collect(),
            removed: hunks.iter().flat_map(removed_in).collect(),
        }
    }

    pub fn first_line(&self) -> &'a str {
        self.text.lines().next().unwrap_or_default()
    }

    /// Where it now is, or was until it was deleted.
    pub fn path(&self) -> Option<&str> {
        self.paths.as_ref().map(|paths| paths.new.as_str())
    }
}

fn paths_of(file: &FilePatch<[u8]>) -> Paths {
    // git puts `a/` or `b/` before every path but those of a rename or a copy.
    let has_prefixes = !file.operation().is_rename() && !file.operation().is_copy();
    let operation = file.operation().strip_prefix(usize::from(has_prefixes));
    let (old, new) = match &operation {
        FileOperation::Create(path) | FileOperation::Delete(path) => (path, path),
        FileOperation::Modify { original, modified } => (original, modified),
        FileOperation::Rename { from, to } | FileOperation::Copy { from, to } => (from, to),
    };
    Paths {
        old: String::from_utf8_lossy(old).into(),
        new: String::from_utf8_lossy(new).into(),
        is_created: operation.is_create(),
        is_deleted: operation.is_delete(),
    }
}

fn added_in(hunk: &Hunk<[u8]>) -> Vec<AddedLine> {
    let in_new_file = hunk.lines().iter().filter(|line| !matches!(line, Line::Delete(_)));
    let numbered = in_new_file.zip(hunk.new_range().start() as u32..);
    let added = numbered.filter_map(|(line, number)| match line {
        Line::Insert(text) => Some(AddedLine { number, text: String::from_utf8_lossy(text).into() }),
        _ => None,
    });
    added.collect()
}

fn removed_in(hunk: &Hunk<[u8]>) -> Vec<String> {
    let removed = hunk.lines().iter().filter_map(|line| match line {
        Line::Delete(text) => Some(String::from_utf8_lossy(text).into()),
        _ => None,
    });
    removed.collect()
}
