//! The commands of one folder. What CI runs comes first, then the project's own tasks, then the table's rules.

use super::ci::Ci;
use super::table::{Commands, Step, Toolchain, When};
use super::tasks::TaskList;
use super::tree::{Folder, Tree, is_plain, matches_any};
use super::{Found, node, python};
use crate::base::failure::Result;
use crate::base::platform::Platform;

/// All that detection goes by.
pub struct Survey<'a> {
    pub tree: &'a Tree,
    pub ci: Ci,
    pub platform: Platform,
}

/// What one toolchain runs in one folder.
pub struct Tooling {
    pub toolchain: &'static Toolchain,
    pub install: Option<Found>,
    /// By [`Step`].
    pub checks: [Option<Found>; 4],
}

impl Survey<'_> {
    pub fn tooling_in(&self, folder: Folder) -> Result<Vec<Tooling>> {
        let mut all = Vec::new();
        for toolchain in
            folder.toolchains().filter(|toolchain| !toolchain.only_runs_others() && !self.is_spare(folder, toolchain))
        {
            all.extend(match toolchain.commands {
                Commands::Node => node::tooling(self, folder, toolchain)?,
                Commands::Python => Some(python::tooling(self, folder, toolchain)),
                Commands::Rules(_) if self.is_member(folder, toolchain) => None,
                Commands::Rules(rules) => Some(self.by_rules(folder, toolchain, rules)),
            });
        }
        let mut runners: Vec<Tooling> = Vec::new();
        for runner in folder.toolchains().filter(|toolchain| toolchain.only_runs_others()) {
            let tasks = TaskList::of(folder, runner);
            let checks = Step::CHECKS.map(|step| {
                let is_taken = runners.iter().any(|earlier| earlier.checks[step as usize].is_some());
                if is_taken { None } else { self.let_task_take_over(folder, runner, &tasks, step, &mut all) }
            });
            runners.push(Tooling { toolchain: runner, install: None, checks });
        }
        runners.retain(|runner| runner.checks.iter().any(Option::is_some));
        all.extend(runners);
        Ok(all)
    }

    /// Whether CI builds the same code with another tool instead, as where Maven and Gradle lie side by side.
    fn is_spare(&self, folder: Folder, toolchain: &Toolchain) -> bool {
        let replaces_it = |other: &Toolchain| other.languages.contains(toolchain.languages) && self.ci.uses(other);
        !self.ci.uses(toolchain) && folder.toolchains().any(replaces_it)
    }

    /// Whether it is a module of the build at the root.
    fn is_member(&self, folder: Folder, toolchain: &Toolchain) -> bool {
        let root_has_it = self.tree.folder("").has(toolchain.manifests).is_some();
        !folder.dir.is_empty() && root_has_it && folder.has(toolchain.apart).is_none()
    }

    /// A task of Make or just replaces the commands of the toolchains that it runs, unless those have better grounds.
    fn let_task_take_over(
        &self,
        folder: Folder,
        runner: &Toolchain,
        tasks: &TaskList,
        step: Step,
        others: &mut [Tooling],
    ) -> Option<Found> {
        let task = tasks.task(step, runner.program(), &self.ci)?;
        let is_settled = |other: &Tooling| {
            let is_script = matches!(other.toolchain.commands, Commands::Node);
            let is_done_by_ci = self.ci.does(folder.dir, other.toolchain, step);
            other.checks[step as usize].is_some() && (is_script || is_done_by_ci)
        };
        if !others.is_empty() && others.iter().all(is_settled) && !task.is_run_by_ci {
            return None;
        }
        let named = Toolchain::named_in(&tasks.script);
        for other in others {
            // A script may hide its tools in variables. One that CI uses directly is then still run.
            let may_be_hidden = named.is_empty() && (task.is_run_by_ci || !self.ci.uses(other.toolchain));
            let is_run = may_be_hidden || named.iter().any(|named| named.is(other.toolchain));
            if is_run && !is_settled(other) {
                other.checks[step as usize] = None;
            }
        }
        Some(task.command)
    }

    fn by_rules(&self, folder: Folder, toolchain: &'static Toolchain, rules: &[(Step, When, &str)]) -> Tooling {
        let tasks = TaskList::of(folder, toolchain);
        let by_rule = |step: Step| {
            let mut own = rules.iter().filter(|(own, ..)| *own == step);
            own.find_map(|(_, when, line)| self.apply_rule(folder, toolchain, step, *when, line))
        };
        let mut checks = Step::CHECKS.map(|step| {
            let task = || tasks.task(step, toolchain.program(), &self.ci).map(|task| task.command);
            let mut found = self.ci.command(folder.dir, toolchain, step).or_else(task).or_else(|| by_rule(step))?;
            if self.platform == Platform::Macos {
                found.value += toolchain.on_macos;
            }
            if self.platform == Platform::Windows && !toolchain.wrapper.is_empty() {
                found.value =
                    found.value.replace(&format!("./{}", toolchain.wrapper), &format!(r".\{}", toolchain.wrapper));
            }
            Some(found)
        });
        let lint = checks[Step::Lint as usize].as_ref().filter(|_| toolchain.lint_checks_types);
        if lint.is_some_and(|lint| !self.checks_more_types(folder, toolchain, &lint.value)) {
            checks[Step::Typecheck as usize] = None;
        }
        Tooling { toolchain, install: by_rule(Step::Install), checks }
    }

    /// Whether CI's type check has an argument that `lint` lacks, such as other features.
    fn checks_more_types(&self, folder: Folder, toolchain: &Toolchain, lint: &str) -> bool {
        let calls = self.ci.calls(folder.dir, toolchain, Step::Typecheck);
        let mut arguments = calls.iter().flat_map(|call| call.arguments.iter().skip(1));
        arguments.any(|argument| {
            !matches_any("-v --verbose --locked", argument) && !lint.split(' ').any(|own| own == argument)
        })
    }

    fn apply_rule(&self, folder: Folder, toolchain: &Toolchain, step: Step, when: When, line: &str) -> Option<Found> {
        let evidence = folder.evidence(toolchain, when)?;
        let is_matter_of_taste = matches!((step, when), (Step::Lint | Step::Format, When::Always));
        let subcommand = line.split(' ').nth(1).unwrap_or(line);
        if is_matter_of_taste && self.ci.goes_without(folder.dir, toolchain, subcommand) {
            return None;
        }
        let wrapper = folder.has(toolchain.wrapper).map(|wrapper| format!("./{wrapper}"));
        // The tool finds a manifest by itself, as long as there is only one.
        let manifest = folder.has(toolchain.manifests).filter(|name| is_plain(name)).unwrap_or_default();
        let line = line.replace("{program}", wrapper.as_deref().unwrap_or(toolchain.program()));
        Some(Found::new(line.replace("{manifest}", manifest).trim_end(), folder.path(evidence)))
    }
}
