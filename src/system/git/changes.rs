//! What differs between two states of the files.

use serde::{Deserialize, Serialize};
use tsify::Tsify;

use super::{BlobId, Git, split_names, with_paths};
use crate::base::failure::Result;
use crate::base::text::one_line;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Change {
    /// From the top of the worktree.
    pub path: String,
    pub kind: ChangeKind,
    pub old_mode: Mode,
    pub new_mode: Mode,
    pub old_blob: BlobId,
    pub new_blob: BlobId,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ChangeKind {
    Added,
    Deleted,
    Modified,
}

/// How much of one file a change touches.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Tsify)]
#[serde(rename_all = "camelCase")]
#[tsify(missing_as_null)]
pub struct FileSize {
    pub path: String,
    pub renamed_from: Option<String>,
    /// In lines. Both are 0 for a binary file.
    pub added: u32,
    pub removed: u32,
    pub is_binary: bool,
}

/// What a path is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Absent,
    File,
    Executable,
    Link,
    /// It names another repository's commit.
    Submodule,
}

/// A patch for someone to read. Start from [`Patch::between`].
#[derive(Debug, Clone, Copy)]
pub struct Patch<'a> {
    pub from: &'a str,
    pub to: &'a str,
    /// Only these files and folders. All, if it is empty.
    pub paths: &'a [String],
    pub context_lines: u32,
    pub finds_renames: bool,
    /// Whether it begins with a list of its files.
    pub has_summary: bool,
}

impl<'a> Patch<'a> {
    pub fn between(from: &'a str, to: &'a str) -> Self {
        Self { from, to, paths: &[], context_lines: 3, finds_renames: true, has_summary: false }
    }
}

impl Mode {
    pub(super) fn of(digits: &str) -> Self {
        match digits {
            "000000" => Self::Absent,
            "100755" => Self::Executable,
            "120000" => Self::Link,
            "160000" => Self::Submodule,
            _ => Self::File,
        }
    }
}

impl Git<'_> {
    /// A renamed file counts under both names.
    pub async fn changed_files(&self, from: &str, to: &str) -> Result<Vec<String>> {
        Ok(split_names(&self.run(&["diff-tree", "-r", "-z", "--name-only", from, to]).await?))
    }

    /// Those in our folder, by their paths from there.
    pub async fn changed_files_here(&self, from: &str, to: &str) -> Result<Vec<String>> {
        Ok(split_names(&self.run(&["diff-tree", "-r", "-z", "--name-only", "--relative", from, to]).await?))
    }

    pub async fn changes(&self, from: &str, to: &str) -> Result<Vec<Change>> {
        Ok(parse_changes(&self.run(&["diff-tree", "-r", "-z", from, to]).await?))
    }

    /// The files of [`Self::diff`], in its order.
    pub async fn file_sizes(&self, from: &str, to: &str) -> Result<Vec<FileSize>> {
        let printed =
            self.run_without_attributes(&["diff-tree", "-r", "-z", "-M", "--numstat", from, to, "--"]).await?;
        Ok(parse_sizes(&printed))
    }

    /// From `commit` to the index.
    pub async fn staged_changes(&self, commit: &str) -> Result<Vec<Change>> {
        Ok(parse_changes(&self.run(&["diff-index", "--cached", "-z", commit]).await?))
    }

    /// Whether anything under `paths` differs from `from` to `to`, or with `None` to the files as they stand.
    pub async fn differs(&self, from: &str, to: Option<&str>, paths: &[String]) -> Result<bool> {
        let lists_any = async |args: &[&str]| self.run(&with_paths(args, paths)).await.map(|names| !names.is_empty());
        if let Some(to) = to {
            return lists_any(&["diff-tree", "--name-only", from, to]).await;
        }
        Ok(lists_any(&["diff", "--name-only", "--ignore-submodules=dirty", from]).await?
            || lists_any(&["ls-files", "--others", "--exclude-standard"]).await?)
    }

    /// No diff setting, driver or `-diff` attribute hides a line of it. It has no final newline.
    pub async fn diff(&self, patch: Patch<'_>) -> Result<String> {
        let context = format!("-U{}", patch.context_lines);
        let pathspecs: Vec<String> = patch.paths.iter().map(|path| format!(":(literal){path}")).collect();
        let mut args = vec!["diff-tree", "-r", "-p", &context];
        args.extend(patch.finds_renames.then_some("-M"));
        args.extend(patch.has_summary.then_some("--stat=200"));
        args.extend([patch.from, patch.to, "--"]);
        args.extend(pathspecs.iter().map(String::as_str));
        self.run_without_attributes(&args).await
    }

    /// A `-diff` attribute makes git call a text binary, and only newer versions can be told to ignore attributes.
    /// So this runs where there are none to find: in the git folder, with no index.
    pub(super) async fn run_without_attributes(&self, args: &[&str]) -> Result<String> {
        let git_dir = self.git_dir().await?;
        let apart = Git::with_git_dir(self.machine, &git_dir, &git_dir);
        let command = apart.command(&[&["-c", "core.attributesFile=/dev/null"], args].concat());
        apart.run_command(command.env("GIT_INDEX_FILE", format!("{git_dir}/thirdshift-no-index"))).await
    }

    /// Writes a patch that [`Self::apply`] takes. git does it, since files need not be UTF-8.
    pub async fn write_patch(&self, from: &str, to: &str, file: &str) -> Result<()> {
        self.run(&["diff-tree", "-r", "--binary", &format!("--output={file}"), from, to]).await.map(drop)
    }

    /// Applies the patch in `file` to the files, wholly or not at all. Returns git's reason if it does not fit.
    pub async fn apply(&self, file: &str) -> Result<Option<String>> {
        let output = self.output(&self.command(&["apply", "--whitespace=nowarn", file])).await?;
        Ok((!output.succeeded()).then(|| one_line(&output.stderr)))
    }
}

/// Each is `ADDED REMOVED PATH`, with tabs between. For a rename the path is empty, and both names follow.
fn parse_sizes(printed: &str) -> Vec<FileSize> {
    let mut fields = printed.split_terminator('\0');
    let mut sizes = Vec::new();
    while let Some(field) = fields.next() {
        let [added, removed, path] = field.splitn(3, '\t').collect::<Vec<_>>()[..] else { continue };
        let renamed_from = if path.is_empty() { fields.next() } else { None };
        let path = if path.is_empty() { fields.next().unwrap_or_default() } else { path };
        sizes.push(FileSize {
            path: path.into(),
            renamed_from: renamed_from.map(Into::into),
            added: added.parse().unwrap_or_default(),
            removed: removed.parse().unwrap_or_default(),
            is_binary: added == "-",
        });
    }
    sizes
}

/// Each change is `:OLD_MODE NEW_MODE OLD_BLOB NEW_BLOB STATUS`, and then its path.
pub(super) fn parse_changes(printed: &str) -> Vec<Change> {
    let fields: Vec<&str> = printed.split_terminator('\0').collect();
    let change = |[header, path]: &[&str; 2]| {
        let words: Vec<&str> = header.trim_start_matches(':').split(' ').collect();
        let [old_mode, new_mode, old_blob, new_blob, status] = words[..] else { return None };
        Some(Change {
            path: (*path).into(),
            kind: match status {
                "A" => ChangeKind::Added,
                "D" => ChangeKind::Deleted,
                _ => ChangeKind::Modified,
            },
            old_mode: Mode::of(old_mode),
            new_mode: Mode::of(new_mode),
            old_blob: BlobId(old_blob.into()),
            new_blob: BlobId(new_blob.into()),
        })
    };
    fields.as_chunks().0.iter().filter_map(change).collect()
}
