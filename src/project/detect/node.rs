//! The commands of a folder with a `package.json`.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;

use super::Found;
use super::table::{Step, Toolchain};
use super::tasks::TaskList;
use super::toolchains::{Survey, Tooling};
use super::tree::Folder;
use crate::base::failure::Result;
use crate::base::{json, lenient, yaml};

const LOCKFILES: [(&str, &str); 6] = [
    ("pnpm", "pnpm-lock.yaml"),
    ("yarn", "yarn.lock"),
    ("bun", "bun.lock"),
    ("bun", "bun.lockb"),
    ("npm", "package-lock.json"),
    ("npm", "npm-shrinkwrap.json"),
];

struct Package<'a> {
    folder: Folder<'a>,
    manifest: Manifest,
}

/// A `package.json`.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Manifest {
    #[serde(deserialize_with = "lenient::field")]
    package_manager: Option<String>,
    #[serde(deserialize_with = "lenient::field")]
    dependencies: BTreeMap<String, IgnoredAny>,
    #[serde(deserialize_with = "lenient::field")]
    dev_dependencies: BTreeMap<String, IgnoredAny>,
    #[serde(deserialize_with = "lenient::field")]
    workspaces: Option<Workspaces>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Workspaces {
    Listed(Vec<String>),
    /// Yarn's longer form.
    Described {
        #[serde(default)]
        packages: Vec<String>,
    },
}

pub fn tooling(survey: &Survey, folder: Folder, toolchain: &'static Toolchain) -> Result<Option<Tooling>> {
    let Some(package) = Package::read(folder)? else { return Ok(None) };
    let root = if folder.dir.is_empty() { None } else { Package::read(survey.tree.folder(""))? };
    let is_member = root.as_ref().is_some_and(|root| root.has_member(folder.dir));
    let installs = package.lockfile().is_some() || package.has_dependencies() && !is_member;
    let manager = package.manager().or_else(|| root.filter(|_| !installs)?.manager()).unwrap_or("npm");
    let scripts = TaskList::of(folder, toolchain);
    let checks = Step::CHECKS.map(|step| scripts.task(step, manager, &survey.ci).map(|task| task.command));
    Ok(Some(Tooling { toolchain, install: installs.then(|| package.install(manager)), checks }))
}

impl<'a> Package<'a> {
    fn read(folder: Folder<'a>) -> Result<Option<Self>> {
        let text = folder.text("package.json");
        match json::parse_json::<Value>(&folder.path("package.json"), text) {
            // Such as a template.
            Err(_) if !folder.dir.is_empty() || text.is_empty() => Ok(None),
            manifest => Ok(Some(Self { folder, manifest: lenient::read(&manifest?) })),
        }
    }

    /// The name and version in `packageManager`.
    fn pin(&self) -> Option<(&str, &str)> {
        self.manifest.package_manager.as_deref().map(|pin| pin.split_once('@').unwrap_or((pin, "")))
    }

    fn is_pinned(&self, manager: &str) -> bool {
        self.pin().is_some_and(|(name, _)| name == manager)
    }

    /// With several, `packageManager` picks.
    fn lockfile(&self) -> Option<(&'static str, &'static str)> {
        let present = LOCKFILES.into_iter().filter(|(_, file)| self.folder.has(file).is_some());
        present.min_by_key(|(manager, _)| !self.is_pinned(manager))
    }

    fn manager(&self) -> Option<&'static str> {
        let pinned = || LOCKFILES.into_iter().find(|(manager, _)| self.is_pinned(manager));
        self.lockfile().or_else(pinned).map(|(manager, _)| manager)
    }

    fn has_dependencies(&self) -> bool {
        !self.manifest.dependencies.is_empty()
            || !self.manifest.dev_dependencies.is_empty()
            || self.manifest.workspaces.is_some()
            || self.folder.has("pnpm-workspace.yaml").is_some()
    }

    /// Whether its install covers the package in `dir`.
    fn has_member(&self, dir: &str) -> bool {
        let listed = match &self.manifest.workspaces {
            Some(Workspaces::Listed(packages) | Workspaces::Described { packages }) => packages.as_slice(),
            None => &[],
        };
        let workspace = yaml::parse("", self.folder.text("pnpm-workspace.yaml")).unwrap_or_default();
        let matches = |glob: &str| fast_glob::glob_match(glob.trim_start_matches("./").trim_end_matches('/'), dir);
        let globs = listed.iter().map(String::as_str).chain(yaml::texts(&workspace["packages"]));
        globs.fold(false, |is_in, glob| match glob.strip_prefix('!') {
            Some(excluded) => is_in && !matches(excluded),
            None => is_in || matches(glob),
        })
    }

    fn install(&self, manager: &str) -> Found {
        let is_modern_yarn = manager == "yarn"
            && (self.folder.has(".yarnrc.yml").is_some()
                || self.pin().is_some_and(|(name, version)| name == "yarn" && version.split('.').next() > Some("1")));
        let lockfile = self.lockfile().map(|(_, file)| file);
        let arguments = match (manager, lockfile) {
            ("npm", Some(_)) => "ci",
            (_, Some(_)) if is_modern_yarn => "install --immutable",
            (_, Some(_)) => "install --frozen-lockfile",
            // A lockfile that the install wrote would end up in the delivered branch. Only Yarn 2 and later insist on one.
            _ if is_modern_yarn => "install --no-immutable",
            ("npm", None) => "install --no-package-lock",
            ("bun", None) => "install --no-save",
            (_, None) => "install --no-lockfile",
        };
        Found::new(
            format!("{manager} {arguments}"),
            self.folder.path(lockfile.unwrap_or("package.json, with no lockfile")),
        )
    }
}
