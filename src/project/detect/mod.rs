//! What a project's own files say about how to build it. Detection reads, and runs nothing but git.

mod ci;
mod ci_line;
mod node;
mod python;
mod python_pins;
pub mod reach;
mod repository;
mod shipping;
mod table;
mod tasks;
mod toolchains;
mod tree;

use serde::Serialize;

use self::ci::Ci;
pub use self::repository::{default_branch, origin_url, server_of, tracker, without_login};
use self::table::Step;
use self::tasks::TaskList;
use self::toolchains::{Survey, Tooling};
pub use self::tree::Tree;
use crate::base::failure::Result;
use crate::base::paths;
use crate::base::platform::Platform;
use crate::rules::config::{Commands, ExtraLane};
use crate::system::machine::Machine;

pub const CHECK_NAMES: [&str; 4] = ["lint", "typecheck", "test", "format"];

/// A value, and where it came from.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Found<T = String> {
    pub value: T,
    pub source: String,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Detected {
    pub install: Option<Found>,
    /// In the order of [`CHECK_NAMES`].
    pub checks: [Option<Found>; 4],
    /// The checks of a monorepo's packages that the root does not run, by folder.
    pub packages: Vec<(String, Found<Vec<String>>)>,
}

/// The commands of the project at `root`, and of the packages up to two folders below it.
pub async fn commands(machine: &dyn Machine, root: &str) -> Result<Detected> {
    Detected::in_tree(&Tree::read(machine, root).await, machine.facts().platform)
}

impl Detected {
    pub fn in_tree(tree: &Tree, platform: Platform) -> Result<Self> {
        let survey = Survey { tree, ci: Ci::of(tree), platform };
        let at_root = survey.tooling_in(tree.folder(""))?;
        let of_root = |step: Step| Found::all_of(at_root.iter().filter_map(|own| own.checks[step as usize].clone()));
        let mut detected = Self { checks: Step::CHECKS.map(of_root), ..Self::default() };
        detected.install = Found::all_of(at_root.iter().filter_map(|own| own.install.clone()));
        let mut taken: Vec<&str> = Vec::new();
        for folder in tree.packages() {
            if folder.dir.is_empty() || taken.iter().any(|package| paths::below(package, folder.dir).is_some()) {
                continue;
            }
            let own = survey.tooling_in(folder)?;
            if !own.is_empty() {
                taken.push(folder.dir);
            }
            let checks = own.iter().flat_map(|package| checks_left(tree, folder.dir, package, &at_root)).collect();
            detected.add_package(folder.dir, &own, checks);
        }
        Ok(detected)
    }

    fn add_package(&mut self, dir: &str, own: &[Tooling], checks: Vec<Found>) {
        let way_back = vec![".."; dir.split('/').count()].join("/");
        let installs = own.iter().filter_map(|tooling| tooling.install.clone());
        let installs =
            installs.map(|found| Found { value: format!("cd {dir} && {} && cd {way_back}", found.value), ..found });
        self.install = Found::all_of(self.install.take().into_iter().chain(installs));
        let value = checks.iter().map(|found| format!("cd {dir} && {}", found.value)).collect();
        if let Some(Found { source, .. }) = Found::all_of(checks.into_iter()) {
            self.packages.push((dir.into(), Found { value, source }));
        }
    }

    pub fn as_commands(&self) -> Commands {
        let [lint, typecheck, test, format] = self.checks.clone().map(|found| found.map(|found| found.value));
        // No `when`: a change to one package can break another.
        let lane = |(dir, found): &(String, Found<Vec<String>>)| ExtraLane {
            name: dir.clone(),
            when: Vec::new(),
            commands: found.value.clone(),
            failure_class: None,
        };
        Commands {
            lint,
            typecheck,
            test,
            format,
            extra_lanes: self.packages.iter().map(lane).collect(),
            ..Commands::default()
        }
    }
}

impl Found {
    fn new(value: impl Into<String>, source: impl Into<String>) -> Self {
        Self { value: value.into(), source: source.into() }
    }

    /// Several commands as one line.
    fn all_of(found: impl Iterator<Item = Self>) -> Option<Self> {
        let (values, mut sources): (Vec<_>, Vec<_>) = found.map(|found| (found.value, found.source)).unzip();
        sources.dedup();
        (!values.is_empty()).then(|| Self::new(values.join(" && "), sources.join(", ")))
    }
}

/// A package's checks, less those that the root runs for it. Formatting is the root's alone.
fn checks_left(tree: &Tree, dir: &str, package: &Tooling, at_root: &[Tooling]) -> Vec<Found> {
    let runs_it = |root: &&Tooling| {
        if root.toolchain.only_runs_others() {
            return reach::names(&TaskList::of(tree.folder(""), root.toolchain).script, dir);
        }
        // A package with an install of its own is outside the root's workspace.
        root.toolchain.is(package.toolchain) && package.install.is_none()
    };
    let covering: Vec<&Tooling> = at_root.iter().filter(runs_it).collect();
    let steps = [Step::Lint, Step::Typecheck, Step::Test].map(|step| step as usize);
    let left = steps.into_iter().filter(|step| covering.iter().all(|root| root.checks[*step].is_none()));
    left.filter_map(|step| package.checks[step].clone()).collect()
}
