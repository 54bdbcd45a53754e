//! The commands of a folder with a `package.json`.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;

use super::Found;
use super::toolchains::{Family, Folder, TASKS, Toolchain};
use crate::base::failure::Result;
use crate::base::{json, lenient, paths};
use crate::system::machine::Machine;

const LOCKFILES: [(&str, &str); 6] = [
    ("pnpm", "pnpm-lock.yaml"),
    ("yarn", "yarn.lock"),
    ("bun", "bun.lock"),
    ("bun", "bun.lockb"),
    ("npm", "package-lock.json"),
    ("npm", "npm-shrinkwrap.json"),
];

struct Package<'a> {
    folder: &'a Folder,
    manifest: Manifest,
}

/// A `package.json`.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Manifest {
    #[serde(deserialize_with = "lenient::field")]
    scripts: BTreeMap<String, Script>,
    #[serde(deserialize_with = "lenient::field")]
    package_manager: Option<String>,
    #[serde(deserialize_with = "lenient::field")]
    dependencies: BTreeMap<String, IgnoredAny>,
    #[serde(deserialize_with = "lenient::field")]
    dev_dependencies: BTreeMap<String, IgnoredAny>,
    #[serde(deserialize_with = "lenient::field")]
    workspaces: Option<Workspaces>,
}

/// Empty for what is no command line, such as a list that serves as a comment.
#[derive(Deserialize)]
struct Script(#[serde(deserialize_with = "lenient::field")] String);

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

impl Folder {
    pub async fn node(&self, machine: &dyn Machine, root: Option<&Self>) -> Result<Option<Toolchain>> {
        let Some(package) = Package::read(machine, self).await? else { return Ok(None) };
        let root = match root {
            Some(root) => Package::read(machine, root).await?,
            None => None,
        };
        let is_member = match &root {
            Some(root) => root.has_member(machine, &self.dir).await?,
            None => false,
        };
        let installs = package.lockfile().is_some() || package.has_dependencies() && !is_member;
        let manager = package.manager().or_else(|| root.filter(|_| !installs)?.manager()).unwrap_or("npm");
        let is_real = |name: &&&str| package.has_script(name);
        let script = |name: &&str| Found::new(format!("{manager} run {name}"), self.source("package.json scripts"));
        Ok(Some(Toolchain {
            family: Family::Node,
            install: installs.then(|| package.install(manager)),
            checks: TASKS.map(|names| names.iter().find(is_real).map(script)),
        }))
    }
}

impl<'a> Package<'a> {
    async fn read(machine: &dyn Machine, folder: &'a Folder) -> Result<Option<Self>> {
        let Some((_, text)) = folder.text(machine, &["package.json"]).await? else { return Ok(None) };
        match json::parse_json::<Value>(&paths::join(&folder.path, "package.json"), &text) {
            // Such as a template.
            Err(_) if !folder.dir.is_empty() => Ok(None),
            manifest => Ok(Some(Self { folder, manifest: lenient::read(&manifest?) })),
        }
    }

    fn has_script(&self, name: &str) -> bool {
        let Some(Script(line)) = self.manifest.scripts.get(name) else { return false };
        // `npm init` writes a test script that only says this.
        !line.trim().is_empty() && !line.contains("no test specified")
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
        let present = LOCKFILES.into_iter().filter(|(_, file)| self.folder.has(&[file]).is_some());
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
            || self.folder.has(&["pnpm-workspace.yaml"]).is_some()
    }

    /// Whether its install covers the package in `dir`.
    async fn has_member(&self, machine: &dyn Machine, dir: &str) -> Result<bool> {
        let listed = match &self.manifest.workspaces {
            Some(Workspaces::Listed(packages) | Workspaces::Described { packages }) => packages.as_slice(),
            None => &[],
        };
        let (_, yaml) = self.folder.text(machine, &["pnpm-workspace.yaml"]).await?.unwrap_or_default();
        let in_yaml = yaml
            .lines()
            .flat_map(|line| line.split('#').next())
            .flat_map(|line| line.split(|c: char| c.is_whitespace() || "[],'\"".contains(c)));
        let matches = |glob: &str| fast_glob::glob_match(glob.trim_start_matches("./").trim_end_matches('/'), dir);
        let globs = listed.iter().map(String::as_str).chain(in_yaml);
        Ok(globs.fold(false, |is_in, glob| match glob.strip_prefix('!') {
            Some(excluded) => is_in && !matches(excluded),
            None => is_in || matches(glob),
        }))
    }

    fn install(&self, manager: &str) -> Found {
        let is_modern_yarn = manager == "yarn"
            && (self.folder.has(&[".yarnrc.yml"]).is_some()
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
            self.folder.source(lockfile.unwrap_or("package.json, with no lockfile")),
        )
    }
}
