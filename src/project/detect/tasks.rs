//! The commands that a project has named itself: scripts, Make's targets and just's recipes.

use jsonc_parser::cst::CstRootNode;
use serde_json::Value;

use super::ci::Ci;
use super::table::{Step, Tasks, Toolchain};
use super::tree::{Folder, is_plain, matches_any};
use super::{Found, shipping};

/// One file's tasks.
pub struct TaskList<'a> {
    folder: Folder<'a>,
    toolchain: &'static Toolchain,
    tasks: Vec<Definition>,
    /// What the tasks run, all in one.
    pub script: String,
}

struct Definition {
    name: String,
    /// What it runs, and the tasks that it needs first.
    body: String,
}

pub struct Task {
    pub command: Found,
    pub is_run_by_ci: bool,
}

impl<'a> TaskList<'a> {
    pub fn of(folder: Folder<'a>, toolchain: &'static Toolchain) -> Self {
        let text = folder.text(toolchain.manifests);
        let mut list = Self { folder, toolchain, tasks: Vec::new(), script: String::new() };
        match toolchain.tasks {
            Tasks::None => {}
            Tasks::Targets => list.add_targets(text),
            Tasks::Json { key, .. } => {
                let root = CstRootNode::parse(text, &Default::default());
                let manifest = root.ok().and_then(|root| root.to_serde_value()).unwrap_or_default();
                for (name, task) in manifest[key].as_object().into_iter().flatten() {
                    list.add_script(name, task);
                }
            }
        }
        list
    }

    fn add_targets(&mut self, text: &str) {
        let mut first_of_rule = 0;
        for line in text.lines().filter(|line| !line.trim_start().starts_with('#')) {
            let names = targets_in(line, self.toolchain);
            if !names.is_empty() {
                first_of_rule = self.tasks.len();
            }
            self.tasks.extend(names.into_iter().map(|name| Definition { name: name.into(), body: String::new() }));
            for task in &mut self.tasks[first_of_rule..] {
                task.body.extend([line, "\n"]);
            }
        }
        self.script = text.into();
    }

    fn add_script(&mut self, name: &str, task: &Value) {
        let line = task.as_str().map_or_else(|| task.to_string(), Into::into);
        // `npm init` writes a test script that only says this.
        if !line.trim().is_empty() && !line.contains("no test specified") {
            self.script.extend([&line, "\n"]);
            self.tasks.push(Definition { name: name.into(), body: line });
        }
    }

    /// The task with a usual name for `step`, else one that CI runs and that may mean it.
    pub fn task(&self, step: Step, program: &str, ci: &Ci) -> Option<Task> {
        let Self { folder, toolchain, tasks, .. } = self;
        let names = || tasks.iter().map(|task| task.name.as_str());
        let workflow_of = |name: &str| ci.running_task(folder.dir, toolchain, name);
        // GNU's name for the tests.
        let gnu_name = (step == Step::Test && toolchain.program() == "make").then_some("check");
        let usual = step.task_names().split(' ').chain(gnu_name).find(|name| names().any(|own| own == *name));
        let may_mean_it = |name: &&str| {
            let is_gnu_check = *name == "check" && toolchain.program() == "make";
            is_plain(&name.replace(':', "-")) && matches_any(step.task_names_in_ci(), name) && !is_gnu_check
        };
        let from_ci = || names().filter(may_mean_it).find(|name| workflow_of(name).is_some() && !self.may_ship(name));
        let name = usual.or_else(from_ci)?;

        let manifest = folder.path(folder.has(toolchain.manifests)?);
        let command = match toolchain.tasks {
            Tasks::Json { key, verb } => Found::new(format!("{program} {verb} {name}"), format!("{manifest} {key}")),
            _ => Found::new(format!("{program} {name}"), format!("{manifest} targets")),
        };
        Some(Task { command, is_run_by_ci: workflow_of(name).is_some() })
    }

    /// Whether the task may deploy or publish, itself or through the tasks that it starts.
    fn may_ship(&self, name: &str) -> bool {
        let mut unseen: Vec<&Definition> = self.tasks.iter().collect();
        let mut calls = vec![name];
        while let Some(call) = calls.pop() {
            // npm runs `prebuild` and `postbuild` with `build`, and a script may call `build:*`.
            let is_started = |task: &mut &Definition| {
                let hooked = task.name.strip_prefix("pre").or(task.name.strip_prefix("post"));
                hooked == Some(call) || fast_glob::glob_match(call, &task.name)
            };
            for task in unseen.extract_if(.., is_started) {
                if shipping::is_named_in(&task.name) || shipping::is_named_in(&task.body) {
                    return true;
                }
                let words = task.body.split(|c: char| !c.is_alphanumeric() && !"-_.:*".contains(c));
                calls.extend(words.filter(|word| word.starts_with(char::is_alphanumeric)));
            }
        }
        false
    }
}

/// The targets that a line of a Makefile starts, or the recipe that a justfile's does, if it needs no argument.
fn targets_in<'a>(line: &'a str, toolchain: &Toolchain) -> Vec<&'a str> {
    let Some((head, rest)) = line.split_once(':') else { return Vec::new() };
    let is_assignment = rest.trim_start_matches(':').starts_with('=');
    if line.starts_with(['\t', ' ', '#']) || is_assignment {
        return Vec::new();
    }
    let mut words = head.split_whitespace();
    if toolchain.program() == "make" {
        return words.filter(|_| !head.contains('=')).collect();
    }
    let recipe = words.next().map(|name| name.trim_start_matches('@'));
    let needs_argument = words.next().is_some_and(|parameter| !parameter.starts_with('*') && !parameter.contains('='));
    recipe.into_iter().filter(|_| !needs_argument).collect()
}
