//! What a project's own files say about how to build it. Detection reads, and runs nothing but git.

mod node;
mod python;
mod repository;
mod toolchains;

use futures_util::future::join_all;
use serde::Serialize;

pub use self::repository::{default_branch, origin_url, server_of, tracker, without_login};
use self::toolchains::{Folder, Toolchain};
use crate::base::failure::Result;
use crate::rules::config::{Commands, ExtraLane};
use crate::system::machine::Machine;

pub const CHECK_NAMES: [&str; 4] = ["lint", "typecheck", "test", "format"];
/// Past this many folders at one level, a project needs a config.
const MOST_FOLDERS: usize = 200;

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
    let top = Folder::read(machine, root, "").await?;
    let at_root = top.toolchains(machine, None).await?;
    let mut detected = Detected {
        checks: std::array::from_fn(|at| all_of(at_root.iter().filter_map(|found| found.checks[at].clone()))),
        ..Detected::default()
    };
    let mut installs: Vec<Found> = at_root.iter().filter_map(|found| found.install.clone()).collect();
    let mut level = top.inner_folders();
    for _ in 0..2 {
        level.truncate(MOST_FOLDERS);
        let folders = join_all(level.iter().map(|dir| Folder::read(machine, root, dir))).await;
        level.clear();
        // A folder that cannot be listed, such as a database's volume, holds no package of ours.
        for folder in folders.into_iter().flatten() {
            let own = folder.toolchains(machine, Some(&top)).await?;
            if own.is_empty() {
                level.extend(folder.inner_folders());
            }
            let within = |found: Found| Found { value: format!("cd {} && {}", folder.dir, found.value), ..found };
            let back = "/..".repeat(folder.dir.split('/').count());
            let own_installs = own.iter().filter_map(|found| found.install.clone()).map(within);
            installs.extend(
                own_installs.map(|found| Found { value: format!("{} && cd {}", found.value, &back[1..]), ..found }),
            );
            let checks: Vec<Found> = own.iter().flat_map(|found| uncovered(found, &at_root)).map(within).collect();
            if let Some(Found { source, .. }) = all_of(checks.iter().cloned()) {
                let value = checks.into_iter().map(|found| found.value).collect();
                detected.packages.push((folder.dir.clone(), Found { value, source }));
            }
        }
    }
    detected.install = all_of(installs.into_iter());
    Ok(detected)
}

impl Detected {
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
}

/// A package's checks, less those that the root runs for the whole repository. Formatting is the root's alone.
fn uncovered<'a>(package: &'a Toolchain, at_root: &'a [Toolchain]) -> impl Iterator<Item = Found> + 'a {
    let is_covered = move |at: usize| at_root.iter().any(|root| root.covers(package) && root.checks[at].is_some());
    (0..3).filter(move |at| !is_covered(*at)).filter_map(|at| package.checks[at].clone())
}

/// Several commands as one line.
fn all_of(found: impl Iterator<Item = Found>) -> Option<Found> {
    let (values, mut sources): (Vec<_>, Vec<_>) = found.map(|found| (found.value, found.source)).unzip();
    sources.dedup();
    (!values.is_empty()).then(|| Found::new(values.join(" && "), sources.join(", ")))
}
