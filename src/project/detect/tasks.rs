//! The commands that a project has named itself: scripts, Make's targets and just's recipes.

use jsonc_parser::cst::CstRootNode;
use serde_json::Value;

use super::Found;
use super::ci::Ci;
use super::table::{Step, Tasks, Toolchain};
use super::tree::{Folder, is_plain, matches_any};

/// One file's tasks.
pub struct TaskList<'a> {
    folder: Folder<'a>,
    toolchain: &'static Toolchain,
    names: Vec<String>,
    /// What the tasks run, all in one.
    pub script: String,
}

pub struct Task {
    pub command: Found,
    pub is_run_by_ci: bool,
}

impl<'a> TaskList<'a> {
    pub fn of(folder: Folder<'a>, toolchain: &'static Toolchain) -> Self {
        let text = folder.text(toolchain.manifests);
        let mut list = Self { folder, toolchain, names: Vec::new(), script: String::new() };
        match toolchain.tasks {
            Tasks::None => {}
            Tasks::Targets => {
                list.names = text.lines().flat_map(|line| targets_in(line, toolchain)).map(Into::into).collect();
                list.script = text.into();
            }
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

    fn add_script(&mut self, name: &str, task: &Value) {
        let line = task.as_str().map_or_else(|| task.to_string(), Into::into);
        // `npm init` writes a test script that only says this.
        if !line.trim().is_empty() && !line.contains("no test specified") {
            self.names.push(name.into());
            self.script.extend([&line, "\n"]);
        }
    }

    /// The task with a usual name for `step`, else one that CI runs and that may mean it.
    pub fn task(&self, step: Step, program: &str, ci: &Ci) -> Option<Task> {
        let Self { folder, toolchain, names, .. } = self;
        let workflow_of = |name: &str| ci.running_task(folder.dir, toolchain, name);
        // GNU's name for the tests.
        let gnu_name = (step == Step::Test && toolchain.program() == "make").then_some("check");
        let usual = step.task_names().split(' ').chain(gnu_name).find(|name| names.iter().any(|own| own == name));
        let may_mean_it = |name: &&str| {
            let is_gnu_check = *name == "check" && toolchain.program() == "make";
            is_plain(&name.replace(':', "-")) && matches_any(step.task_names_in_ci(), name) && !is_gnu_check
        };
        let from_ci = || names.iter().map(String::as_str).filter(may_mean_it).find(|name| workflow_of(name).is_some());
        let name = usual.or_else(from_ci)?;

        let manifest = folder.path(folder.has(toolchain.manifests)?);
        let command = match toolchain.tasks {
            Tasks::Json { key, verb } => Found::new(format!("{program} {verb} {name}"), format!("{manifest} {key}")),
            _ => Found::new(format!("{program} {name}"), format!("{manifest} targets")),
        };
        Some(Task { command, is_run_by_ci: workflow_of(name).is_some() })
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
