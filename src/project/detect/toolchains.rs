//! The commands that one folder's manifests and lockfiles imply.

use super::Found;
use crate::base::failure::Result;
use crate::base::{paths, text};
use crate::system::machine::{DirEntry, FileKind, Machine, found};

const NOT_PACKAGES: &[&str] = &[
    "node_modules",
    "target",
    "vendor",
    "dist",
    "build",
    "out",
    "venv",
    "env",
    "tmp",
    "third_party",
    "example",
    "examples",
    "test",
    "tests",
    "testdata",
    "fixtures",
    "templates",
    "docs",
    "fuzz",
];
/// The names that people give each check, as a script or a Make target. A form that changes no file comes first.
pub(super) const TASKS: [&[&str]; 4] = [
    &["lint"],
    &["typecheck", "type-check", "check-types", "check:types", "types", "tsc"],
    &["test", "tests", "test:unit"],
    &["format:check", "format-check", "fmt:check", "fmt-check", "format", "fmt"],
];

pub struct Folder {
    /// From the project's root.
    pub dir: String,
    pub path: String,
    entries: Vec<DirEntry>,
}

pub struct Toolchain {
    pub family: Family,
    pub install: Option<Found>,
    pub checks: [Option<Found>; 4],
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Family {
    Node,
    Cargo,
    Go,
    Python,
    Make,
}

impl Toolchain {
    /// Whether this one, at the root, is taken to check `package` too. `go test ./...` stops at a module's edge,
    /// and a package with an install of its own is outside the root's workspace.
    pub fn covers(&self, package: &Self) -> bool {
        self.family == Family::Make || self.family == package.family && package.install.is_none()
    }
}

impl Folder {
    pub async fn read(machine: &dyn Machine, root: &str, dir: &str) -> Result<Self> {
        let path = paths::join(root, dir);
        Ok(Self { dir: dir.into(), entries: machine.list(&path).await?, path })
    }

    /// Only names that every shell takes unquoted, since they become part of a command line.
    pub fn inner_folders(&self) -> Vec<String> {
        let is_plain = |name: &str| {
            name.starts_with(char::is_alphanumeric) && name.chars().all(|c| c.is_alphanumeric() || "-_.".contains(c))
        };
        let names = self.entries.iter().filter(|entry| entry.kind == FileKind::Dir).map(|entry| entry.name.as_str());
        let names = names.filter(|name| is_plain(name) && !NOT_PACKAGES.contains(name));
        let mut dirs: Vec<String> = names.map(|name| paths::join(&self.dir, name)).collect();
        dirs.sort();
        dirs
    }

    /// Scripts come first, then Make targets, then each language's conventions.
    pub async fn toolchains(&self, machine: &dyn Machine, root: Option<&Self>) -> Result<Vec<Toolchain>> {
        if root.is_some() && self.has(&[".git"]).is_some() {
            return Ok(Vec::new());
        }
        let node = self.node(machine, root).await?;
        let mut make = self.make(machine).await?;
        let mut conventions: Vec<_> =
            [self.cargo(root), self.go(), self.python(machine, root).await?].into_iter().flatten().collect();
        if let Some(make) = &mut make {
            for (at, target) in make.checks.iter_mut().enumerate() {
                if target.is_some() {
                    conventions.iter_mut().for_each(|found| found.checks[at] = None);
                }
                // Beside another language, the target is the only thing that may check both.
                if conventions.is_empty() && node.as_ref().is_some_and(|node| node.checks[at].is_some()) {
                    *target = None;
                }
            }
        }
        Ok(node.into_iter().chain(make).chain(conventions).collect())
    }

    async fn make(&self, machine: &dyn Machine) -> Result<Option<Toolchain>> {
        let Some((source, text)) = self.text(machine, &["GNUmakefile", "makefile", "Makefile"]).await? else {
            return Ok(None);
        };
        let rules = text.lines().filter(|line| !line.starts_with(['\t', '#'])).filter_map(|line| line.split_once(':'));
        let rules =
            rules.filter(|(names, rest)| !names.contains('=') && !rest.trim_start_matches(':').starts_with('='));
        let targets: Vec<&str> = rules.flat_map(|(names, _)| names.split_whitespace()).collect();
        let target = |names: &[&str]| {
            let name = names.iter().find(|name| targets.contains(name))?;
            Some(Found::new(format!("make {name}"), format!("{source} targets")))
        };
        let mut checks = TASKS.map(target);
        checks[2] = checks[2].take().or_else(|| target(&["check"]));
        // `make install` installs the product on the machine, so it is never taken for set-up.
        Ok(checks.iter().any(Option::is_some).then_some(Toolchain { family: Family::Make, install: None, checks }))
    }

    fn cargo(&self, root: Option<&Self>) -> Option<Toolchain> {
        let source = self.source(self.has(&["Cargo.toml"])?);
        let is_member =
            root.is_some_and(|root| root.has(&["Cargo.toml"]).is_some()) && self.has(&["Cargo.lock"]).is_none();
        let install =
            self.has(&["Cargo.lock"]).map(|lockfile| Found::new("cargo fetch --locked", self.source(lockfile)));
        let lines = [
            "clippy --workspace --all-targets",
            "check --workspace --all-targets",
            "test --workspace",
            "fmt --all --check",
        ];
        let checks = lines.map(|line| (!is_member).then(|| Found::new(format!("cargo {line}"), &source)));
        Some(Toolchain { family: Family::Cargo, install, checks })
    }

    fn go(&self) -> Option<Toolchain> {
        let source = self.source(self.has(&["go.mod"])?);
        let found = |line: &str| Some(Found::new(line, &source));
        let linter = self.has(&[".golangci.yml", ".golangci.yaml", ".golangci.toml", ".golangci.json"]);
        let lint =
            linter.map(|file| Found::new("golangci-lint run", self.source(file))).or_else(|| found("go vet ./..."));
        // A plain `go build` would leave a binary in the worktree.
        let checks = [lint, found("go test -run=NONE ./..."), found("go test ./..."), found("go fmt ./...")];
        Some(Toolchain { family: Family::Go, install: found("go mod download"), checks })
    }

    pub fn has<'a>(&self, names: &[&'a str]) -> Option<&'a str> {
        names.iter().copied().find(|name| self.entries.iter().any(|entry| entry.name == *name))
    }

    pub fn source(&self, name: &str) -> String {
        paths::join(&self.dir, name)
    }

    /// The first of these files: where it is, and its text. Only ASCII names are looked for, so any bytes will do.
    pub async fn text(&self, machine: &dyn Machine, names: &[&str]) -> Result<Option<(String, String)>> {
        let Some(name) = self.has(names) else { return Ok(None) };
        // A link may lead nowhere, and no file of an inner folder may stop work on the rest.
        let bytes = match found(machine.read(&paths::join(&self.path, name)).await) {
            Ok(Some(bytes)) => bytes,
            Err(fault) if self.dir.is_empty() => return Err(fault.into()),
            _ => return Ok(None),
        };
        Ok(Some((self.source(name), text::without_bom(&String::from_utf8_lossy(&bytes)).to_owned())))
    }
}
