//! A project's checks as one flat list of named command lines.

use jiff::SignedDuration;
use serde::{Deserialize, Serialize};

use super::config::{Commands, LiveRender};
use super::coverage::Reach;
use super::sandbox::Openings;

/// How long one check may run.
pub const LIMIT: SignedDuration = SignedDuration::from_mins(30);

const RECORD: &str = "record";

/// Every command that work on a project runs, and what a fresh worktree needs first.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Routine {
    /// Ignored files to copy in, relative to the project's root.
    pub copy: Vec<String>,
    pub install: Option<String>,
    pub set_up: Option<String>,
    /// In the order to run them.
    pub checks: Vec<Check>,
    /// The source files that the checks can find a fault in. `None` in terms that version 0.1.0 stored.
    pub reaches: Option<Vec<Reach>>,
    /// The parts of the project beyond that, such as `api/ (.NET)`.
    pub unchecked: Vec<String>,
    /// The commands that the project's CI runs and the checks do not.
    pub left_to_ci: Vec<String>,
    pub tear_down: Option<String>,
    pub allow_unverified: bool,
    /// Only for a record with design frames.
    pub render: Option<LiveRender>,
    pub openings: Openings,
    /// Whether the commands, and agents' own, run inside the sandbox. `None` leaves it to the user's config.
    pub sandboxed: Option<bool>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub login: Vec<LoginCommand>,
}

/// A command that the repository's settings have Claude Code run for its login.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct LoginCommand {
    /// Such as `apiKeyHelper`.
    pub key: String,
    pub line: String,
}

impl LoginCommand {
    pub fn title(&self) -> String {
        format!("Claude Code's {}, outside the sandbox", self.key)
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Check {
    /// `lint`, `typecheck`, `test`, `format`, or a lane's name.
    pub name: String,
    /// For [`crate::system::process::shell`].
    pub line: String,
    pub kind: CheckKind,
    /// Relative to the project's root. Empty for the root itself.
    pub dir: String,
    /// Globs, one of which a changed file must match. With none, it always runs.
    pub when: Vec<String>,
    /// See [`Check::is_from_the_record`].
    #[serde(default)]
    from_record: Option<bool>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum CheckKind {
    /// Prepares for the others, and proves nothing.
    SetUp,
    Verify,
    /// May rewrite files: never run it in the user's tree.
    Format,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct RedCheck {
    pub name: String,
    pub line: String,
    pub log: String,
}

impl Check {
    /// `changed` are paths from the project's root.
    pub fn applies(&self, changed: &[&str]) -> bool {
        self.when.is_empty() || self.when.iter().any(|glob| changed.iter().any(|path| lane_matches(glob, path)))
    }

    pub fn new(name: &str, line: &str, kind: CheckKind) -> Self {
        Self {
            name: name.into(),
            line: line.trim().into(),
            kind,
            dir: String::new(),
            when: Vec::new(),
            from_record: Some(false),
        }
    }

    /// One that an item's record adds to the project's.
    pub fn of_record(line: &str) -> Self {
        Self { from_record: Some(true), ..Self::new(RECORD, line, CheckKind::Verify) }
    }

    /// A project may have a lane of that name too. Only terms that version 0.1.0 stored tell by the name.
    pub fn is_from_the_record(&self) -> bool {
        self.from_record.unwrap_or(self.name == RECORD)
    }
}

impl Routine {
    /// Whether the user has chosen to go without the sandbox.
    pub fn is_unsandboxed(&self) -> bool {
        self.sandboxed == Some(false)
    }

    /// Each command line, after a name that says where and when it runs.
    pub fn lines(&self) -> Vec<(String, &str)> {
        let checks = self.checks.iter().map(|check| {
            let dir = if check.dir.is_empty() { String::new() } else { format!(" in {}", check.dir) };
            let when = if check.when.is_empty() { String::new() } else { format!(" for {}", check.when.join(", ")) };
            Some((format!("{}{dir}{when}", check.name), check.line.as_str()))
        });
        let [install, set_up, tear_down] =
            [("install", &self.install), ("set-up", &self.set_up), ("teardown", &self.tear_down)]
                .map(|(name, line)| Some((name.to_owned(), line.as_deref()?)));
        let render = self.render.iter().flat_map(|LiveRender { command, smoke_command, ready_probe }| {
            [("ready probe", ready_probe.as_ref()), ("render", Some(command)), ("smoke", smoke_command.as_ref())]
                .map(|(name, line)| Some((name.to_owned(), line?.as_str())))
        });
        let login = self.login.iter().map(|command| Some((command.title(), command.line.as_str())));
        login.chain([install, set_up]).chain(checks).chain(render).chain([tear_down]).flatten().collect()
    }
}

impl Commands {
    pub fn checks(&self) -> Vec<Check> {
        let mut checks = Vec::new();
        for lane in &self.lanes {
            let dir = lane.cwd.clone().unwrap_or_default();
            let check = |line: &String| Check { dir: dir.clone(), ..Check::new(&lane.name, line, CheckKind::SetUp) };
            checks.extend(lane.commands.iter().map(check));
        }
        for (name, line, kind) in [
            ("lint", &self.lint, CheckKind::Verify),
            ("typecheck", &self.typecheck, CheckKind::Verify),
            ("test", &self.test, CheckKind::Verify),
            ("format", &self.format, CheckKind::Format),
        ] {
            checks.extend(line.as_deref().map(|line| Check::new(name, line, kind)));
        }
        for lane in &self.extra_lanes {
            let check =
                |line: &String| Check { when: lane.when.clone(), ..Check::new(&lane.name, line, CheckKind::Verify) };
            checks.extend(lane.commands.iter().map(check));
        }
        // An empty line would exit 0 and pass for a green check.
        checks.retain(|check| !check.line.is_empty());
        checks
    }
}

/// A usual glob, but `*` may also cross folders, as in the shell patterns of second-shift. A lane that runs once too
/// often costs time; one that is skipped lets broken work through.
fn lane_matches(glob: &str, path: &str) -> bool {
    let without_folders = |text: &str| text.replace('/', "\u{1}");
    fast_glob::glob_match(glob, path)
        || !glob.starts_with('!') && fast_glob::glob_match(without_folders(glob), without_folders(path))
}

/// Why a shell would misread a line that looks right. It completes a sentence about that line.
pub fn spacing_fault(line: &str) -> Option<&'static str> {
    line.contains(['\u{a0}', '\u{2007}', '\u{202f}'])
        .then_some("has a no-break space, which a shell takes for a letter. Retype its spaces")
}
