//! The commands of a Python project: the tools that it uses, and an install that brings them.

use super::Found;
use super::toolchains::{Family, Folder, Toolchain};
use crate::base::failure::Result;
use crate::base::platform::Platform;
use crate::system::machine::Machine;

const MANIFESTS: [&str; 6] =
    ["pyproject.toml", "setup.py", "setup.cfg", "Pipfile", "requirements.txt", "requirements-dev.txt"];
/// Each manager's lockfile, name and install.
const MANAGERS: [(&str, &str, &str); 4] = [
    ("uv.lock", "uv", "sync --locked"),
    ("poetry.lock", "poetry", "install"),
    ("pdm.lock", "pdm", "sync"),
    ("Pipfile.lock", "pipenv", "sync --dev"),
];
/// For each check, in order of preference: a tool, its own config files, and its arguments.
const TOOLS: [&[(&str, &[&str], &str)]; 4] = [
    &[("ruff", &["ruff.toml", ".ruff.toml"], " check ."), ("flake8", &[".flake8"], " --extend-exclude=.venv")],
    &[("mypy", &["mypy.ini", ".mypy.ini"], " ."), ("pyright", &["pyrightconfig.json"], "")],
    &[("pytest", &["pytest.ini", "conftest.py"], "")],
    &[("black", &[], " --check ."), ("ruff", &["ruff.toml", ".ruff.toml"], " format --check .")],
];

/// Where a tool is asked for, from the surest install to the least.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Place {
    /// In a requirements file.
    List,
    /// Among what a lockfile's manager installs unasked.
    Locked,
    Extra(String),
    Group(String),
    /// It has settings, and no install is known to bring it.
    Nowhere,
}

struct Mention {
    name: String,
    place: Place,
    file: &'static str,
}

impl Folder {
    pub async fn python(&self, machine: &dyn Machine, root: Option<&Self>) -> Result<Option<Toolchain>> {
        let Some(manifest) = self.has(&MANIFESTS) else { return Ok(None) };
        let mut mentions = Vec::new();
        for file in MANIFESTS {
            mentions.extend(self.text(machine, &[file]).await?.iter().flat_map(|(_, text)| mentions_in(file, text)));
        }
        let manager_in = |folder: &Self| MANAGERS.into_iter().find(|(lockfile, ..)| folder.has(&[lockfile]).is_some());
        let manager = manager_in(self).or(root.and_then(manager_in));
        // A manager reads no requirements file.
        for mention in mentions.iter_mut().filter(|mention| manager.is_some() && mention.place == Place::List) {
            mention.place = Place::Nowhere;
        }
        let usage = |&(tool, own_files, arguments): &(&'static str, &[&'static str], &'static str)| {
            let best = mentions.iter().filter(|mention| mention.names(tool)).min_by_key(|mention| &mention.place);
            let file = self.has(own_files).or(best.map(|mention| mention.file))?;
            Some((tool, arguments, best.map_or(Place::Nowhere, |mention| mention.place.clone()), file))
        };
        let used = TOOLS.map(|tools| tools.iter().find_map(usage));
        let mut needs: Vec<(&str, &Place)> = used.iter().flatten().map(|(tool, _, place, _)| (*tool, place)).collect();
        needs.sort();
        needs.dedup();
        let (install, run) = match manager {
            Some((lockfile, name, install)) => {
                let flags = manager_flags(name, &needs);
                let install =
                    self.has(&[lockfile]).map(|file| Found::new(format!("{name} {install}{flags}"), self.source(file)));
                let missing = needs.iter().filter(|(_, place)| **place == Place::Nowhere);
                let with: String = missing.map(|(tool, _)| format!(" --with {tool}")).collect();
                (install, if name == "uv" { format!("uv run{flags}{with} ") } else { format!("{name} run ") })
            }
            None => self.pip(machine.facts().platform, manifest, &needs),
        };
        let mut checks = used.map(|found| {
            found.map(|(tool, arguments, _, file)| Found::new(format!("{run}{tool}{arguments}"), self.source(file)))
        });
        if let (None, Some(folder)) = (&checks[2], self.has(&["tests", "test"])) {
            let python = if manager.is_some() { "python -m " } else { "" };
            checks[2] =
                Some(Found::new(format!("{run}{python}unittest discover -s {folder}"), self.source(folder) + "/"));
        }
        Ok(Some(Toolchain { family: Family::Python, install, checks }))
    }

    /// Plain pip gets an environment in the worktree, so that nothing is installed into the user's Python.
    fn pip(&self, platform: Platform, manifest: &str, needs: &[(&str, &Place)]) -> (Option<Found>, String) {
        let (system, own) = match platform {
            Platform::Windows => ("python", r".venv\Scripts\python"),
            Platform::Linux | Platform::Macos => ("python3", ".venv/bin/python"),
        };
        let lists = MANIFESTS[4..].iter().filter(|list| self.has(&[list]).is_some());
        let mut what: String = lists.map(|list| format!(" -r {list}")).collect();
        // pip only warns of an extra that the package lacks.
        let mut extras = if what.is_empty() { vec!["dev", "test"] } else { Vec::new() };
        let mut by_name = String::new();
        for (tool, place) in needs {
            match place {
                Place::List => {}
                Place::Extra(extra) if extras.contains(&extra.as_str()) => {}
                Place::Extra(extra) => extras.push(extra),
                _ => by_name += &format!(" {tool}"),
            }
        }
        if !extras.is_empty() {
            what += &format!(" -e \".[{}]\"", extras.join(","));
        }
        let line = format!("{system} -m venv .venv && {own} -m pip install{what}{by_name}");
        (Some(Found::new(line, self.source(manifest))), format!("{own} -m "))
    }
}

fn manager_flags(manager: &str, needs: &[(&str, &Place)]) -> String {
    let flag = |(_, place): &(&str, &Place)| match (manager, place) {
        ("uv", Place::Extra(name)) => Some(format!(" --extra {name}")),
        ("poetry", Place::Extra(name)) => Some(format!(" --extras {name}")),
        ("pdm", Place::Extra(name)) | ("uv", Place::Group(name)) => Some(format!(" --group {name}")),
        _ => None,
    };
    needs.iter().filter_map(flag).collect::<std::collections::BTreeSet<_>>().into_iter().collect()
}

impl Mention {
    /// A plugin brings its tool along.
    fn names(&self, tool: &str) -> bool {
        let is_plugin = |rest: &str| rest.starts_with('-') && matches!(tool, "pytest" | "flake8");
        self.name.strip_prefix(tool).is_some_and(|rest| rest.is_empty() || is_plugin(rest))
    }
}

/// The packages that a manifest requires or has settings for. TOML and INI are read by the line.
fn mentions_in(file: &'static str, text: &str) -> Vec<Mention> {
    let mut table = "";
    let mut key = "";
    let mut all = Vec::new();
    for line in text.lines().filter_map(|line| line.split('#').next()) {
        let mut add = |requirement: &str, place: Place| {
            all.extend(package_of(requirement).map(|name| Mention { name, place, file }));
        };
        let header = line.trim().strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
        if let Some(header) = header.filter(|header| !header.contains([',', '=']) && file != "setup.py") {
            table = header.trim_matches(['[', ']', ' ']);
            key = "";
            add(table.split(['.', ':']).find(|part| *part != "tool").unwrap_or_default(), Place::Nowhere);
            continue;
        }
        let assignment = line.split_once('=').filter(|(name, value)| is_name(name.trim()) && !value.starts_with('='));
        key = assignment.map_or(key, |(name, _)| name.trim());
        let value = assignment.map_or(line, |(_, value)| value);
        let place = match (table, key) {
            _ if file.ends_with(".txt") => Place::List,
            (_, "name" | "keywords" | "description") => continue,
            ("project.optional-dependencies" | "options.extras_require", _) if is_name(key) => Place::Extra(key.into()),
            ("dependency-groups", _) if key != "dev" && is_name(key) => Place::Group(key.into()),
            ("dependency-groups" | "tool.pdm.dev-dependencies", _) => Place::Locked,
            (_, "dependencies" | "dev-dependencies" | "install_requires" | "tests_require") => Place::Locked,
            // Poetry and Pipenv have a key for each package.
            _ if table.ends_with("dependencies") || table.ends_with("packages") => {
                add(key, Place::Locked);
                continue;
            }
            _ if file == "setup.py" => Place::Nowhere,
            _ => continue,
        };
        match file.ends_with(".txt") || file == "setup.cfg" {
            true => add(value, place),
            false => value.split(['"', '\'']).skip(1).step_by(2).for_each(|quoted| add(quoted, place.clone())),
        }
    }
    all
}

/// `pytest` for `pytest>=8`, and nothing for prose.
fn package_of(requirement: &str) -> Option<String> {
    let name = requirement.split(['[', '<', '>', '=', '!', '~', ';', '@', '(']).next()?.trim();
    is_name(name).then(|| name.to_lowercase().replace('_', "-"))
}

/// It is also safe in a command line.
fn is_name(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_alphanumeric())
        && text.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
}
