//! The packages that a build uses straight from the sandbox's caches. An edit to one would count in every later check
//! of the repository, and no commit would hold it.
//!
//! Each package manager writes something last when it unpacks a package. So a file that is newer than that is an edit.

use std::collections::BTreeSet;

use super::quoted;
use crate::base::paths;

const CRATES: &str = "cargo_home/registry/src";
const GO_MODULES: &str = "gomodcache";
const MAVEN_ARTIFACTS: &str = "maven";
const NUGET_PACKAGES: &str = "nuget_packages";
const GEMS: &str = "gem_home/gems";
/// Where they lie. Every path here is from the folder of the caches.
pub const FOLDERS: [&str; 5] = [CRATES, GO_MODULES, MAVEN_ARTIFACTS, NUGET_PACKAGES, GEMS];

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Package {
    pub path: String,
    /// What its package manager wrote last.
    finished: String,
    /// It is there only while the package is being unpacked.
    in_progress: Option<String>,
    /// It lies outside the package, and says that the package is there.
    record: Option<String>,
}

impl Package {
    /// The one that `file` is a part of.
    pub fn holding(file: &str) -> Option<Self> {
        let folder = FOLDERS.into_iter().find(|folder| paths::below(folder, file).is_some())?;
        let inside = paths::below(folder, file)?;
        match folder {
            CRATES => Self::with_mark(folder, inside, ".cargo-ok"),
            NUGET_PACKAGES => Self::with_mark(folder, inside, ".nupkg.metadata"),
            GO_MODULES => Self::go_module(inside),
            GEMS => Self::gem(inside),
            _ => Self::maven_artifact(file),
        }
    }

    fn new(path: String, finished: String) -> Self {
        Self { path, finished, in_progress: None, record: None }
    }

    /// `REGISTRY/CRATE` or `NAME/VERSION`, with the mark inside.
    fn with_mark(folder: &str, inside: &str, mark: &str) -> Option<Self> {
        let (first, rest) = inside.split_once('/')?;
        let (second, _) = rest.split_once('/')?;
        let path = format!("{folder}/{first}/{second}");
        let finished = format!("{path}/{mark}");
        Some(Self::new(path, finished))
    }

    /// Go ends by removing a file from the module's folder of downloads.
    fn go_module(inside: &str) -> Option<Self> {
        let (module, rest) = inside.split_once('@')?;
        let (version, _) = rest.split_once('/')?;
        // Go itself adds files to a toolchain that it has unpacked.
        if module.starts_with("cache/") || module == "golang.org/toolchain" {
            return None;
        }
        let downloads = format!("{GO_MODULES}/cache/download/{module}/@v");
        let in_progress = Some(format!("{downloads}/{version}.partial"));
        Some(Self { in_progress, ..Self::new(format!("{GO_MODULES}/{module}@{version}"), downloads) })
    }

    fn gem(inside: &str) -> Option<Self> {
        let (name, _) = inside.split_once('/')?;
        let specification = paths::join(GEMS, &format!("../specifications/{name}.gemspec"));
        Some(Self { record: Some(specification.clone()), ..Self::new(format!("{GEMS}/{name}"), specification) })
    }

    /// Only what was downloaded has a checksum.
    fn maven_artifact(file: &str) -> Option<Self> {
        let is_artifact = file.ends_with(".jar") || file.ends_with(".pom");
        is_artifact.then(|| Self::new(file.into(), format!("{file}.sha1")))
    }

    /// Shell lines that print its path if it was edited. Only files that pass `recent`, tests of `find`'s, count.
    pub fn edit_test(&self, recent: &str) -> String {
        let path = quoted(&self.path);
        let edits = format!("find {path} ! -type d {recent} -newermc {}", quoted(&self.finished));
        let test = format!("[ -z \"$({edits})\" ] || printf '%s\\n' {path}\n");
        match &self.in_progress {
            Some(sign) => format!("[ -e {} ] || {test}", quoted(sign)),
            None => test,
        }
    }
}

/// The command line after which their package managers unpack these anew.
pub fn removal(caches: &str, packages: &BTreeSet<Package>) -> String {
    let parts = packages.iter().flat_map(|package| package.record.iter().chain([&package.path]));
    let parts: Vec<String> = parts.map(|part| quoted(&paths::join(caches, part))).collect();
    // Go's folders are read-only.
    format!("set -- {}; chmod -R u+w \"$@\"; rm -rf \"$@\"", parts.join(" "))
}
