//! The variables that say where programs and libraries are found.
//!
//! A relative folder in one, such as `./bin` or the empty one after a last colon, leads into whichever folder a
//! program starts in. In a worktree that is what an agent wrote, which would then run outside the sandbox.

use crate::base::paths;

/// Where Linux looks for a program's libraries.
pub const LIBRARIES: &str = "LD_LIBRARY_PATH";
/// git's filters and credential helpers may be written in Python or JavaScript.
pub const ALL: [&str; 5] = ["PATH", LIBRARIES, "DYLD_LIBRARY_PATH", "PYTHONPATH", "NODE_PATH"];

/// `None` if no folder is left, since an empty list would mean the current folder.
pub fn without_relative_folders(list: &str) -> Option<String> {
    let absolute: Vec<&str> = list.split(':').filter(|folder| paths::is_absolute(folder)).collect();
    (!absolute.is_empty()).then(|| absolute.join(":"))
}
