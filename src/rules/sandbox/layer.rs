//! An agent's shell writes to a layer of its own over the package caches, which goes when its session ends. So no edit
//! there, which no commit would hold, can count in an install or a check.
//!
//! Tools record where a cache lies, so on Linux the layer takes the caches' path.

use super::quoted;
use crate::base::paths;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Layer {
    pub kind: LayerKind,
    /// It lies beside the caches.
    pub folder: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum LayerKind {
    /// The folder holds only what was written. It needs Linux 5.11. Where the folder's file system cannot carry an
    /// overlay, as in a container, the writes stay in memory. That needs Linux 6.6.
    Overlay,
    /// The folder holds a copy of all the caches.
    Copy,
}

impl Layer {
    /// A script that runs its arguments with the overlay in place. `users_path` is the user's own `PATH`.
    pub(super) fn overlay_script(&self, caches: &str, users_path: &str) -> String {
        // It starts in the worktree, where the agent could have left a program.
        let programs: Vec<&str> = users_path.split(':').filter(|folder| paths::is_absolute(folder)).collect();
        let settings = [
            ("top", paths::parent(caches).unwrap_or_default()),
            ("caches", paths::file_name(caches)),
            ("layer", paths::file_name(&self.folder)),
            ("programs", &programs.join(":")),
        ];
        let settings: String = settings.iter().map(|(name, value)| format!("{name}={}\n", quoted(value))).collect();
        format!("#!/bin/sh\n{settings}{}", include_str!("overlay.sh"))
    }
}

/// The program and arguments that remove a folder of caches. Go's folders are read-only. Neither `chmod` nor `rm`
/// follows the links into the user's own caches.
pub fn removal(folder: &str) -> Vec<String> {
    ["/bin/sh", "-c", r#"chmod -R u+rwX "$1"; rm -rf "$1""#, "sh", folder].map(String::from).into()
}
