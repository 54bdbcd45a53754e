//! What the project's CI runs on each change: GitHub Actions and GitLab CI.

use serde_json::Value;

use super::Found;
use super::table::{Step, Toolchain};
use super::tree::{Tree, matches_any};
use crate::base::{paths, yaml};

/// What only starts the program that follows it.
const LAUNCHERS: [&str; 9] =
    ["bundle exec", "php", "uv run", "poetry run", "pdm run", "pipenv run", "python -m", "python3 -m", "npx"];
/// These rely on an earlier step of the job, and a line is complete without them.
const NEEDLESS: [&str; 2] = ["--no-build", "--no-restore"];
/// A line with one of these runs no test, whatever else it says.
const SKIPS_TESTS: &str = "-DskipTests -DskipTests=true -Dmaven.test.skip* --no-run -x --exclude-task --version";
/// A line with one of these ships something, or needs what only the CI machine has.
const UNFIT: &str = "*deploy* *[pP]ublish* *upload* *sonar* install release release:* site* nextest tarpaulin \
    --target --target=* --collect* cov* *[-:.]cov* *jacoco* --watch";
/// Past this many lines for one step, CI tries variants, and the convention is the plainer check.
const MOST_LINES: usize = 3;

#[derive(Default)]
pub struct Ci {
    lines: Vec<Line>,
    /// Of every workflow, for the tools that an action runs.
    text: String,
}

struct Line {
    file: String,
    dir: String,
    /// As it is to be run.
    whole: String,
    /// Without a folder, and after any launcher.
    program: String,
    arguments: Vec<String>,
    /// Whether it means the same outside its job.
    is_portable: bool,
}

/// A line of CI that does one step.
pub struct Call<'a> {
    pub file: &'a str,
    pub whole: &'a str,
    pub program: &'a str,
    pub arguments: &'a [String],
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
            if !name.starts_with('.') && !is_optional {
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
    pub fn calls(&self, dir: &str, toolchain: &Toolchain, step: Step) -> Vec<Call<'_>> {
        let mut lines: Vec<&Line> = Vec::new();
        for line in self.lines_doing(dir, toolchain, step) {
            if lines.iter().all(|known| known.arguments != line.arguments || known.program != line.program) {
                lines.push(line);
            }
        }
        if lines.len() > MOST_LINES || lines.iter().any(|line| !line.is_portable) {
            return Vec::new();
        }
        lines.into_iter().map(Line::as_call).collect()
    }

    /// The same, as one command.
    pub fn command(&self, dir: &str, toolchain: &Toolchain, step: Step) -> Option<Found> {
        Found::all_of(self.calls(dir, toolchain, step).iter().map(|call| Found::new(call.whole, call.file)))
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
        let runs_it =
            |line: &&Line| toolchain.has_program(&line.program) && line.arguments.iter().any(|word| word == task);
        self.lines.iter().filter(|line| line.dir == dir).find(runs_it).map(|line| line.file.as_str())
    }

    /// Whether CI tests this package and never uses the tool of a convention, to which the code is then not held.
    pub fn goes_without(&self, dir: &str, toolchain: &Toolchain, tool: &str) -> bool {
        self.does(dir, toolchain, Step::Test) && !self.text.contains(tool)
    }
}

impl Line {
    fn read(file: &str, dir: &str, command: &str) -> Option<Self> {
        let command = command.split(" #").next()?;
        let words: Vec<&str> = command.split_whitespace().filter(|word| !NEEDLESS.contains(word)).collect();
        let settings = words.iter().take_while(|word| word.contains('=')).count();
        let started = words[settings..].join(" ");
        let launched = LAUNCHERS.iter().fold(started.as_str(), |rest, launcher| {
            rest.strip_prefix(launcher).and_then(|rest| rest.strip_prefix(' ')).unwrap_or(rest)
        });
        let mut launched = launched.split(' ').skip_while(|word| word.starts_with('-'));
        let program = paths::file_name(launched.next()?).to_owned();
        let arguments: Vec<String> = launched.map(Into::into).collect();

        let whole = words.join(" ");
        let is_one_command = whole.chars().all(|c| c.is_ascii_alphanumeric() || " -_./:=,@*'\"".contains(c));
        let leaves_the_project = |word: &str| word.starts_with('/') || word.contains("=/") || word.contains("../");
        let is_unfit = |word: &&str| leaves_the_project(word) || matches_any(UNFIT, &word.replace('/', "_"));
        let is_portable =
            settings == 0 && is_one_command && shlex::split(&whole).is_some() && !words.iter().any(is_unfit);
        Some(Self { file: file.into(), dir: dir.into(), whole, program, arguments, is_portable })
    }

    /// See [`Toolchain::in_ci`].
    fn shows(&self, sign: &str, toolchain: &Toolchain) -> bool {
        let (program, verbs) = sign.split_once(' ').unwrap_or((sign, ""));
        let is_wrapper = !toolchain.wrapper.is_empty() && self.program == toolchain.wrapper;
        // To pytest and its like, `-x` means to stop at the first failure.
        let skips_tests = |word: &String| matches_any(SKIPS_TESTS, word) && (word != "-x" || program == "gradle");
        let is_other_compiler = self.arguments.first().is_some_and(|word| word.starts_with('+'));
        let has_verb = |verb: &str| match verb {
            "" => true,
            "-" => self.arguments.is_empty(),
            _ => self.arguments.iter().any(|word| word.split('.').next() == Some(verb)),
        };
        (self.program == program || is_wrapper)
            && verbs.split(' ').any(has_verb)
            && !self.arguments.iter().any(skips_tests)
            && !is_other_compiler
    }

    fn as_call(&self) -> Call<'_> {
        Call { file: &self.file, whole: &self.whole, program: &self.program, arguments: &self.arguments }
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
        && !yaml::text(&job["runs-on"]).starts_with("windows")
        && !job["steps"].as_array().into_iter().flatten().any(uses_nightly)
}

fn may_fail(job_or_step: &Value) -> bool {
    job_or_step["continue-on-error"] == "true"
}
