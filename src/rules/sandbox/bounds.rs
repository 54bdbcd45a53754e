//! What can be read, written and reached. It holds no secret, so it can lie in a file.

use serde::{Deserialize, Serialize};

use crate::base::paths;

/// Where several lists cover a path, the longest entry decides.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Bounds {
    pub writable: Vec<String>,
    /// Inside what is writable.
    pub read_only: Vec<String>,
    /// The package caches, by each of their names, if the commands have a layer over them. A host's file tool runs
    /// outside, and would write past that.
    pub under_a_layer: Vec<String>,
    pub hidden: Vec<String>,
    /// Those of `hidden` that a deny rule of the person's names.
    pub denied: Vec<String>,
    /// Inside what is hidden.
    pub visible: Vec<String>,
    /// Readable with a stand-in for each match of [`super::secret_pattern`].
    pub masked: Vec<String>,
    pub domains: Vec<String>,
    /// Of servers on this machine.
    pub ports: Vec<u16>,
    /// The names of the user's variables that stay outside.
    pub withheld: Vec<String>,
    pub home: String,
    pub checkouts: Vec<String>,
    pub git_dir: String,
}

impl Bounds {
    pub fn hides(&self, path: &str) -> bool {
        let shown = longest_over(&self.visible, path).max(longest_over(&self.writable, path));
        longest_over(&self.hidden, path) > shown
    }

    pub fn lets_write(&self, path: &str) -> bool {
        !self.hides(path) && longest_over(&self.writable, path) > longest_over(&self.read_only, path)
    }

    pub fn lets_file_tools_write(&self, path: &str) -> bool {
        self.lets_write(path) && longest_over(&self.under_a_layer, path).is_none()
    }

    /// Whether it was opened, and is not merely a part of the system.
    pub fn shows(&self, path: &str) -> bool {
        let is_opened = self.visible.iter().chain(&self.writable).any(|folder| is_within(folder, path));
        is_opened && !self.hides(path) && !self.masked.iter().any(|masked| masked == path)
    }

    /// The writable places that lie in a visible one.
    pub fn writable_in_visible(&self) -> Vec<String> {
        let is_in_visible = |path: &&String| longest_over(&self.visible, path) > longest_over(&self.hidden, path);
        self.writable.iter().filter(is_in_visible).cloned().collect()
    }

    /// The hidden places that have nothing visible inside, for a host whose rules know no exceptions.
    pub fn wholly_hidden(&self) -> Vec<&str> {
        let is_whole = |hidden: &&String| {
            let mut shown = self.visible.iter().chain(&self.writable);
            !shown.any(|path| is_within(hidden, path))
        };
        self.hidden.iter().filter(is_whole).map(String::as_str).collect()
    }
}

/// Whether `path` is `folder` or lies below it.
pub(super) fn is_within(folder: &str, path: &str) -> bool {
    paths::is_absolute(path) && paths::below(folder, path).is_some()
}

fn longest_over(folders: &[String], path: &str) -> Option<usize> {
    folders.iter().filter(|folder| is_within(folder, path)).map(String::len).max()
}
