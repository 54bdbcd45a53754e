//! The commands of a Python project: the tools that it uses, and an install that brings them.

use super::Found;
use super::python_pins::{self, PRE_COMMIT};
use super::table::{Step, Toolchain};
use super::toolchains::{Survey, Tooling};
use super::tree::Folder;
use crate::base::order::Order;
use crate::base::platform::Platform;

const REQUIREMENT_LISTS: [&str; 2] = ["requirements.txt", "requirements-dev.txt"];

#[derive(Clone, Copy)]
struct Manager {
    lockfile: &'static str,
    name: &'static str,
    install: &'static str,
}

const MANAGERS: [Manager; 4] = [
    Manager { lockfile: "uv.lock", name: "uv", install: "sync --locked" },
    Manager { lockfile: "poetry.lock", name: "poetry", install: "install" },
    Manager { lockfile: "pdm.lock", name: "pdm", install: "sync" },
    Manager { lockfile: "Pipfile.lock", name: "pipenv", install: "sync --dev" },
];

struct Tool {
    step: Step,
    name: &'static str,
    own_files: &'static str,
    arguments: &'static str,
}

/// For each step, in order of preference.
const TOOLS: [Tool; 7] = [
    Tool { step: Step::Lint, name: "ruff", own_files: "ruff.toml .ruff.toml", arguments: "check ." },
    Tool { step: Step::Lint, name: "flake8", own_files: ".flake8", arguments: "--extend-exclude=.venv" },
    Tool { step: Step::Typecheck, name: "mypy", own_files: "mypy.ini .mypy.ini", arguments: "." },
    Tool { step: Step::Typecheck, name: "pyright", own_files: "pyrightconfig.json", arguments: "" },
    Tool { step: Step::Test, name: "pytest", own_files: "pytest.ini conftest.py", arguments: "" },
    Tool { step: Step::Format, name: "black", own_files: "", arguments: "--check ." },
    Tool { step: Step::Format, name: "ruff", own_files: "ruff.toml .ruff.toml", arguments: "format --check ." },
];

/// One run of a tool.
struct Use<'a> {
    step: Step,
    tool: &'a str,
    arguments: String,
    source: String,
}

/// Where a tool is asked for, from the surest install to the least.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Place {
    /// In a requirements file.
    List,
    /// Among what a lockfile's manager installs unasked.
    Locked,
    Extra(String),
    Group(String),
    /// In a requirements file of this name, which nothing installs unasked.
    SideList(String),
    /// It has settings, and no install is known to bring it.
    Nowhere,
}

struct Mention {
    name: String,
    place: Place,
    file: String,
}

/// How the tools get into the worktree, and how one is then started.
struct Environment {
    install: Option<Found>,
    launcher: String,
}

pub fn tooling(survey: &Survey, folder: Folder, toolchain: &'static Toolchain) -> Tooling {
    let manifests = toolchain.manifests.split(' ');
    let mut mentions: Vec<Mention> = manifests.flat_map(|file| mentions_in(file, folder.text(file))).collect();
    mentions.extend(black_as_a_hook(folder));
    let manager_in = |folder: Folder| MANAGERS.into_iter().find(|manager| folder.has(manager.lockfile).is_some());
    let manager = manager_in(folder).or_else(|| manager_in(survey.tree.folder("")));
    // A manager reads no requirements file.
    for mention in mentions.iter_mut().filter(|mention| manager.is_some() && mention.place == Place::List) {
        mention.place = Place::Nowhere;
    }
    if manager.is_none() {
        mentions.extend(in_side_lists(folder));
    }
    let uses: Vec<Use> =
        Step::CHECKS.into_iter().flat_map(|step| uses_for(survey, folder, toolchain, step, &mentions)).collect();
    let place_of = |tool: &str| surest(&mentions, tool).map_or(&Place::Nowhere, |mention| &mention.place);
    let mut needs: Vec<(&str, &Place)> = uses.iter().map(|used| (used.tool, place_of(used.tool))).collect();
    needs.order_by(Ord::cmp);
    needs.dedup();
    let Environment { install, launcher } = match manager {
        Some(manager) => managed(folder, manager, &needs),
        None => with_pip(folder, survey.platform, folder.has(toolchain.manifests).unwrap_or_default(), &needs),
    };
    let command =
        |used: &Use| Found::new(format!("{launcher}{} {}", used.tool, used.arguments).trim_end(), &used.source);
    let mut checks = Step::CHECKS.map(|step| Found::all_of(uses.iter().filter(|used| used.step == step).map(command)));
    if let (test @ None, Some(tests)) = (&mut checks[Step::Test as usize], folder.has("tests test")) {
        let python = if manager.is_some() { "python -m " } else { "" };
        *test = Some(Found::new(format!("{launcher}{python}unittest discover -s {tests}"), folder.path(tests) + "/"));
    }
    Tooling { toolchain, install, checks }
}

/// As CI runs the tools, else the first that the project asks for or has settings for.
fn uses_for<'a>(
    survey: &'a Survey,
    folder: Folder,
    toolchain: &Toolchain,
    step: Step,
    mentions: &[Mention],
) -> Vec<Use<'a>> {
    let mut uses = Vec::new();
    for call in survey.ci.calls(folder.dir, toolchain, step) {
        // Our environment lies inside the worktree, and flake8 alone would read it.
        let own_environment = if call.program == "flake8" { " --extend-exclude=.venv" } else { "" };
        let arguments = format!("{}{own_environment}", call.arguments.join(" ")).trim().to_owned();
        uses.push(Use { step, tool: &call.program, arguments, source: call.file.clone() });
    }
    if !uses.is_empty() {
        return uses;
    }
    let as_configured = |tool: &Tool| {
        let file = folder.has(tool.own_files).or_else(|| asking_file(mentions, tool.name))?;
        // Many use ruff only to lint.
        let is_unwanted =
            step == Step::Format && survey.ci.goes_without(folder.dir, toolchain, "format") && tool.name == "ruff";
        let arguments = if tool.name == "mypy" && mypy_lists_its_files(folder) { "" } else { tool.arguments };
        (!is_unwanted).then(|| Use { step, tool: tool.name, arguments: arguments.into(), source: folder.path(file) })
    };
    TOOLS.iter().filter(|tool| tool.step == step).find_map(as_configured).into_iter().collect()
}

/// Black needs no settings, so a hook may be all that says that it formats the project, and not ruff.
fn black_as_a_hook(folder: Folder) -> Option<Mention> {
    let is_hook = |line: &str| line.split_whitespace().eq(["-", "id:", "black"]);
    let has_hook = folder.text(PRE_COMMIT).lines().any(is_hook);
    has_hook.then(|| Mention { name: "black".into(), place: Place::Nowhere, file: PRE_COMMIT.into() })
}

fn in_side_lists(folder: Folder) -> Vec<Mention> {
    let lists = python_pins::side_lists(folder).filter(|list| !REQUIREMENT_LISTS.contains(list));
    let mentions = lists.flat_map(|list| mentions_in(list, folder.text(list)));
    mentions.map(|mention| Mention { place: Place::SideList(mention.file.clone()), ..mention }).collect()
}

/// A side list says how to get a tool, but not that it is a check: the list for the tests may bring black along.
fn asking_file<'a>(mentions: &'a [Mention], tool: &str) -> Option<&'a str> {
    let asking = mentions.iter().filter(|mention| mention.names(tool) && !matches!(mention.place, Place::SideList(_)));
    asking.min_by_key(|mention| &mention.place).map(|mention| mention.file.as_str())
}

fn surest<'a>(mentions: &'a [Mention], tool: &str) -> Option<&'a Mention> {
    mentions.iter().filter(|mention| mention.names(tool)).min_by_key(|mention| &mention.place)
}

/// A path on its command line would override that list.
fn mypy_lists_its_files(folder: Folder) -> bool {
    let mut table = "";
    for line in
        ["mypy.ini", ".mypy.ini", "pyproject.toml", "setup.cfg"].iter().flat_map(|file| folder.text(file).lines())
    {
        let line = line.split('#').next().unwrap_or_default().trim();
        let key = line.split(['=', ':']).next().unwrap_or_default().trim();
        if line.starts_with('[') {
            table = line.trim_matches(['[', ']', ' ']);
        } else if matches!(table, "mypy" | "tool.mypy") && matches!(key, "files" | "packages" | "modules") {
            return true;
        }
    }
    false
}

fn managed(folder: Folder, manager: Manager, needs: &[(&str, &Place)]) -> Environment {
    let Manager { lockfile, name, install } = manager;
    let flags = manager_flags(name, needs);
    let install = folder.has(lockfile).map(|file| Found::new(format!("{name} {install}{flags}"), folder.path(file)));
    let missing = needs.iter().filter(|(_, place)| **place == Place::Nowhere);
    let with: String = missing.map(|(tool, _)| format!(" --with {}", python_pins::requirement(folder, tool))).collect();
    let launcher = if name == "uv" { format!("uv run{flags}{with} ") } else { format!("{name} run ") };
    Environment { install, launcher }
}

/// Plain pip gets an environment in the worktree, so that nothing is installed into the user's Python.
fn with_pip(folder: Folder, platform: Platform, manifest: &str, needs: &[(&str, &Place)]) -> Environment {
    let (system, own) = match platform {
        Platform::Windows => ("python", r".venv\Scripts\python"),
        Platform::Linux | Platform::Macos => ("python3", ".venv/bin/python"),
    };
    let lists = REQUIREMENT_LISTS.iter().filter(|list| folder.has(list).is_some());
    let mut what: String = lists.map(|list| format!(" -r {list}")).collect();
    // pip only warns of an extra that the package lacks.
    let mut extras = if what.is_empty() { vec!["dev", "test"] } else { Vec::new() };
    let mut pinned = Vec::new();
    let mut unpinned = Vec::new();
    for (tool, place) in needs {
        match place {
            Place::List => {}
            Place::Extra(extra) if extras.contains(&extra.as_str()) => {}
            Place::Extra(extra) => extras.push(extra),
            _ => {
                let pin = match place {
                    Place::SideList(list) => format!(" -r {list}"),
                    _ => format!(" {}", python_pins::requirement(folder, tool)),
                };
                if !pinned.contains(&pin) {
                    pinned.push(pin);
                }
                unpinned.push(format!(" {tool}"));
            }
        }
    }
    if !extras.is_empty() {
        what += &format!(" -e \".[{}]\"", extras.join(","));
    }
    let pip = |tools: &[String]| format!("{own} -m pip install{what}{}", tools.concat());
    // A pin may be too old for this Python, or clash with the project's own requirements.
    let install = if pinned == unpinned { pip(&pinned) } else { format!("({} || {})", pip(&pinned), pip(&unpinned)) };
    let line = format!("{system} -m venv .venv && {install}");
    Environment { install: Some(Found::new(line, folder.path(manifest))), launcher: format!("{own} -m ") }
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
fn mentions_in(file: &str, text: &str) -> Vec<Mention> {
    let mut table = "";
    let mut key = "";
    let mut all = Vec::new();
    for line in text.lines().filter_map(|line| line.split('#').next()) {
        let mut add = |requirement: &str, place: Place| {
            all.extend(package_of(requirement).map(|name| Mention { name, place, file: file.into() }));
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
        // `optional-dependencies.tests` under `[project]` is `tests` in a table of its own.
        let (table, key) = match (table, key.strip_prefix("optional-dependencies.")) {
            ("project", Some(extra)) => ("project.optional-dependencies", extra),
            _ => (table, key),
        };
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
