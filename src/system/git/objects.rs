//! Reading and storing files and trees, apart from any worktree.

use super::{BlobId, Change, Git, Mode, TreeId};
use crate::base::failure::Result;
use crate::base::paths;
use crate::system::files;

impl Git<'_> {
    /// The text of the file `path` in `commit`. `None` if that has no such file.
    pub async fn read_file(&self, commit: &str, path: &str) -> Result<Option<String>> {
        let name = format!("{commit}:{path}");
        let text = self.run(&["cat-file", "blob", &name]).await;
        if text.is_ok() {
            return text.map(Some);
        }
        let Some(id) = self.object_id(&name).await? else { return Ok(None) };
        let is_folder = self.object_id(&format!("{id}^{{tree}}")).await?.is_some();
        if is_folder { Ok(None) } else { text.map(Some) }
    }

    /// The same, from the index.
    pub async fn read_staged(&self, path: &str) -> Result<Option<String>> {
        self.read_file(":0", path).await
    }

    /// The same, as a checkout would write it: decrypted, or fetched from large-file storage.
    pub async fn read_as_checked_out(&self, commit: &str, path: &str) -> Result<Option<String>> {
        if !self.has_file(commit, path).await? {
            return Ok(None);
        }
        self.run(&["cat-file", "--filters", &format!("{commit}:{path}")]).await.map(Some)
    }

    pub async fn has_file(&self, commit: &str, path: &str) -> Result<bool> {
        Ok(self.object_id(&format!("{commit}:{path}")).await?.is_some())
    }

    pub async fn has_object(&self, id: &str) -> Result<bool> {
        Ok(self.ask(&["cat-file", "-e", id]).await?.is_some())
    }

    /// Whether the attributes of `commit` send any file through the filter `name`, such as `lfs`.
    pub async fn uses_filter(&self, commit: &str, name: &str) -> Result<bool> {
        let grep = ["grep", "-q", "-F", &format!("filter={name}"), commit, "--", ":(glob)**/.gitattributes"];
        Ok(self.ask(&grep).await?.is_some())
    }

    /// Stores a file's bytes as they are.
    pub async fn store_file(&self, path: &str) -> Result<BlobId> {
        self.run(&["hash-object", "-w", "--no-filters", "--", path]).await.map(BlobId)
    }

    /// Writes a blob to `path`, in this worktree. git does it, since a blob need not be text.
    pub async fn write_blob(&self, blob: &str, path: &str) -> Result<()> {
        let unpacked = paths::join(self.dir, &self.run(&["unpack-file", blob]).await?);
        Ok(self.machine.rename(&unpacked, path).await?)
    }

    pub async fn empty_tree(&self) -> Result<TreeId> {
        self.flat_tree(&[]).await
    }

    /// A tree of plain files, each given as its name and its blob.
    pub async fn flat_tree(&self, files: &[(String, &str)]) -> Result<TreeId> {
        let listed: String = files.iter().map(|(name, blob)| format!("100644 blob {blob}\t{name}\n")).collect();
        self.run_command(self.command(&["mktree"]).stdin(listed)).await.map(TreeId)
    }

    /// The tree of `commit` with plain files laid over it, each given as its path and its blob.
    pub async fn tree_with(&self, commit: &str, files: &[(String, &str)]) -> Result<TreeId> {
        let entries: String = files.iter().map(|(path, blob)| format!("100644 {blob}\t{path}\0")).collect();
        self.tree_with_entries(commit, entries).await
    }

    /// The tree of `commit`, with each changed file as it is after its change.
    pub async fn tree_with_changes(&self, commit: &str, changes: &[Change]) -> Result<TreeId> {
        let entry = |change: &Change| {
            let mode = match change.new_mode {
                Mode::Absent => "0",
                Mode::File => "100644",
                Mode::Executable => "100755",
                Mode::Link => "120000",
                Mode::Submodule => "160000",
            };
            format!("{mode} {}\t{}\0", change.new_blob, change.path)
        };
        self.tree_with_entries(commit, changes.iter().map(entry).collect()).await
    }

    async fn tree_with_entries(&self, commit: &str, entries: String) -> Result<TreeId> {
        let index = self.spare_index().await?;
        let on_spare = |args: &[&str]| self.command(args).env("GIT_INDEX_FILE", &index);
        let write = async {
            self.run_command(on_spare(&["read-tree", commit])).await?;
            self.run_command(on_spare(&["update-index", "-z", "--index-info"]).stdin(entries)).await?;
            self.run_command(on_spare(&["write-tree"])).await
        };
        let tree = write.await;
        files::remove_if_present(self.machine, &index).await?;
        tree.map(TreeId)
    }

    /// Stores the working tree as it stands, untracked files included.
    /// It works on a copy of the index, so the user's staging and files stay as they are.
    pub async fn snapshot(&self) -> Result<TreeId> {
        let index = self.index_path().await?;
        let copy = self.beside(&index);
        if let Some(bytes) = crate::system::machine::found(self.machine.read(&index).await)? {
            files::replace_private(self.machine, &copy, &bytes).await?;
        }
        let tree = self.snapshot_through(&copy).await;
        files::remove_if_present(self.machine, &copy).await?;
        tree
    }

    async fn snapshot_through(&self, copy: &str) -> Result<TreeId> {
        let on_copy = |args: &[&str]| self.command(args).env("GIT_INDEX_FILE", copy);
        // git notices an edit made in the second that the index was written by the index's own date, which the
        // copy has lost. Entering what the original sees as modified anew makes git read those files.
        let entries = self.run(&["ls-files", "-t", "--modified", "--stage", "--full-name", "-z", ":/"]).await?;
        // `--stage` lists every file. One outside a sparse checkout's cone would, entered anew, count as deleted.
        let modified: String = entries.split_inclusive('\0').filter_map(|entry| entry.strip_prefix("C ")).collect();
        if !modified.is_empty() {
            self.run_command(on_copy(&["update-index", "-z", "--index-info"]).stdin(modified)).await?;
        }
        let add = async |pathspecs: &[&str]| {
            // A new file may lie outside a sparse checkout's cone.
            let add = ["-c", "core.sparseCheckout=false", "add", "--all", ":/"];
            let add = self.sparing_local(&[&add, pathspecs].concat()).await;
            self.run_command(add.env("GIT_INDEX_FILE", copy)).await
        };
        if add(&[]).await.is_err() {
            // git cannot add a repository that has no commit.
            let others = self.run(&["ls-files", "-z", "--others", "--exclude-standard", ":/"]).await?;
            let nested = others.split('\0').filter(|path| path.ends_with('/'));
            let nested: Vec<String> = nested.map(|path| format!(":(exclude,literal){path}")).collect();
            add(&nested.iter().map(String::as_str).collect::<Vec<_>>()).await?;
        }
        self.run_command(on_copy(&["write-tree"])).await.map(TreeId)
    }

    async fn index_path(&self) -> Result<String> {
        Ok(paths::join(self.dir, &self.run(&["rev-parse", "--git-path", "index"]).await?))
    }

    /// A path for an index of our own.
    async fn spare_index(&self) -> Result<String> {
        Ok(self.beside(&self.index_path().await?))
    }

    fn beside(&self, index: &str) -> String {
        format!("{index}.thirdshift-{:08x}", self.machine.random() as u32)
    }
}
