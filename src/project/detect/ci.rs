//! What the project's CI runs on each change: GitHub Actions and GitLab CI.

use serde_json::Value;

use super::Found;
use super::ci_line::Line;
use super::table::{Step, Toolchain};
use super::tree::Tree;
use crate::base::{paths, text, yaml};

/// Past this many lines for one step, CI tries variants, and the convention is the plainer check.
const MOST_LINES: usize = 3;

#[derive(Default)]
pub struct Ci {
    lines: Vec<Line>,
    /// Of every workflow, for the tools that an action runs.
    text: String,
}

impl Ci {
    /// A workflow that cannot be read does not run either.
    pub fn of(tree: &Tree) -> Self {
        let mut ci = Self::default();
        for (file, text) in tree.workflows() {
            let Ok(workflow) = yaml::parse(file, text) else { continue };
            ci.text += text;
            if file.starts_with(".github/") {
                ci.read_github(file, &workflow);
            } else {
                ci.read_gitlab(file, &workflow);
            }
        }
        ci
    }

    fn read_github(&mut self, file: &str, workflow: &Value) {
        if !runs_on_changes(&workflow["on"]) {
            return;
        }
        let jobs = workflow["jobs"].as_object().into_iter().flatten().map(|(_, job)| job);
        for job in jobs.filter(|job| is_ordinary(job)) {
            for step in job["steps"].as_array().into_iter().flatten().filter(|step| !may_fail(step)) {
                let places = [step, &job["defaults"]["run"], &workflow["defaults"]["run"]];
                let dir = places.into_iter().find_map(|place| place["working-directory"].as_str());
                self.read_script(file, dir.unwrap_or_default(), yaml::text(&step["run"]));
            }
        }
    }

    fn read_gitlab(&mut self, file: &str, pipeline: &Value) {
        for (name, job) in pipeline.as_object().into_iter().flatten() {
            let is_optional = job["allow_failure"] == "true" || job["when"] == "manual";
            if !name.starts_with('.') && !is_optional && !is_a_deployment(job) {
                self.read_script(file, "", &yaml::texts(&job["script"]).join("\n"));
            }
        }
    }

    fn read_script(&mut self, file: &str, dir: &str, script: &str) {
        let mut dir = paths::join("", dir);
        let script = script.replace("\\\n", " ");
        for command in script.lines().flat_map(|line| line.split("&&")).map(str::trim) {
            match command.strip_prefix("cd ") {
                Some(next) => dir = paths::join(&dir, next.trim()),
                None => self.lines.extend(Line::read(file, &dir, command)),
            }
        }
    }

    /// The lines that do `step` in `dir`. None, unless all of them can be run as they are: a part would check less.
    pub fn calls(&self, dir: &str, toolchain: &Toolchain, step: Step) -> Vec<&Line> {
        let mut lines: Vec<&Line> = Vec::new();
        for line in self.lines_doing(dir, toolchain, step) {
            if lines.iter().all(|known| known.arguments != line.arguments || known.program != line.program) {
                lines.push(line);
            }
        }
        if lines.len() > MOST_LINES || lines.iter().any(|line| !line.is_portable || line.has_unknown_goal(toolchain)) {
            return Vec::new();
        }
        lines
    }

    /// The same, as one command.
    pub fn command(&self, dir: &str, toolchain: &Toolchain, step: Step) -> Option<Found> {
        Found::all_of(self.calls(dir, toolchain, step).iter().map(|call| Found::new(&call.whole, &call.file)))
    }

    pub fn does(&self, dir: &str, toolchain: &Toolchain, step: Step) -> bool {
        !self.lines_doing(dir, toolchain, step).is_empty()
    }

    fn lines_doing(&self, dir: &str, toolchain: &Toolchain, step: Step) -> Vec<&Line> {
        let signs = || toolchain.in_ci.iter().filter(|(own, _)| *own == step).map(|(_, sign)| *sign);
        let does_it = |line: &&Line| line.dir == dir && signs().any(|sign| line.shows(sign, toolchain));
        self.lines.iter().filter(does_it).collect()
    }

    /// The workflow that runs this task of the project's.
    pub fn running_task(&self, dir: &str, toolchain: &Toolchain, task: &str) -> Option<&str> {
        let runs_it = |line: &&Line| {
            // `npm ci` is an install, and runs no script of that name.
            let is_install = line.program == "npm" && line.arguments.first().is_some_and(|verb| verb == "ci");
            toolchain.has_program(&line.program) && !is_install && line.arguments.iter().any(|word| word == task)
        };
        self.lines.iter().filter(|line| line.dir == dir).find(runs_it).map(|line| line.file.as_str())
    }

    pub fn uses(&self, toolchain: &Toolchain) -> bool {
        self.lines.iter().any(|line| toolchain.has_program(&line.program))
    }

    /// What CI checks beyond `script`, which holds our own checks and the tasks that they run.
    pub fn beyond(&self, script: &str) -> Vec<String> {
        let mut beyond = Vec::new();
        for line in self.lines.iter().filter(|line| line.may_check() && !line.is_part_of(script)) {
            let shown = text::clip(&line.whole, 60);
            if !beyond.contains(&shown) {
                beyond.push(shown);
            }
        }
        text::first_few(beyond.into_iter())
    }

    /// Whether CI tests this package and never uses the tool of a convention, to which the code is then not held.
    pub fn goes_without(&self, dir: &str, toolchain: &Toolchain, tool: &str) -> bool {
        self.does(dir, toolchain, Step::Test) && !self.text.contains(tool)
    }
}

/// Releases and nightly jobs say nothing about what a change must pass.
fn runs_on_changes(triggers: &Value) -> bool {
    let has = |event: &str| triggers.get(event).is_some() || yaml::texts(triggers).contains(&event);
    let push = &triggers["push"];
    let is_for_tags = push.get("tags").is_some() && push.get("branches").is_none();
    has("pull_request") || has("merge_group") || has("push") && !is_for_tags
}

/// Not on Windows or a nightly compiler, which the person is unlikely to have, and not allowed to fail.
fn is_ordinary(job: &Value) -> bool {
    let uses_nightly = |step: &Value| {
        yaml::text(&step["uses"]).ends_with("@nightly") || yaml::text(&step["with"]["toolchain"]).starts_with("nightly")
    };
    !may_fail(job)
        && !is_a_deployment(job)
        && !yaml::text(&job["runs-on"]).starts_with("windows")
        && !job["steps"].as_array().into_iter().flatten().any(uses_nightly)
}

/// Both forges have such a job name the environment that it deploys to.
fn is_a_deployment(job: &Value) -> bool {
    job.get("environment").is_some()
}

fn may_fail(job_or_step: &Value) -> bool {
    job_or_step["continue-on-error"] == "true"
}
