//! Whether a shell line commits, by itself or through a shell script or a `package.json` script that it runs.

use serde_json::Value;

use super::shell_line::{self, Act};
use crate::base::{json, paths};
use crate::system::files;
use crate::system::machine::Machine;

/// Scripts may run each other in a circle.
const MOST_SCRIPTS: usize = 8;
const LARGEST_SCRIPT_MEBIBYTES: u64 = 1;

/// The folder in which `line`, started in `dir`, first commits.
pub async fn commit_place(machine: &dyn Machine, dir: &str, line: &str) -> Option<String> {
    let mut pending = acts_in(machine, dir, line);
    let mut scripts_read = 0;
    while let Some((place, act)) = pending.pop() {
        let script = match act {
            Act::Commit => return Some(place),
            _ if scripts_read == MOST_SCRIPTS => continue,
            Act::Script(file) => text_of(machine, &located(machine, &place, &file)).await,
            Act::PackageScript(name) => {
                package_script(&text_of(machine, &paths::join(&place, "package.json")).await, &name)
            }
        };
        scripts_read += 1;
        pending.extend(acts_in(machine, &place, &always_run(&script)));
    }
    None
}

/// Each with its folder, the first one last.
fn acts_in(machine: &dyn Machine, dir: &str, line: &str) -> Vec<(String, Act)> {
    let steps = shell_line::steps(line).into_iter().rev();
    steps.map(|step| (located(machine, dir, &step.dir), step.act)).collect()
}

fn located(machine: &dyn Machine, dir: &str, path: &str) -> String {
    let facts = machine.facts();
    let native = |path: &str| paths::from_native(path, facts.platform);
    match path.strip_prefix("~/") {
        Some(in_home) => paths::join(&facts.home, &native(in_home)),
        None => paths::join(&native(dir), &native(path)),
    }
}

/// Empty for a program that is no text.
async fn text_of(machine: &dyn Machine, path: &str) -> String {
    files::read_edited(machine, path, LARGEST_SCRIPT_MEBIBYTES).await.ok().flatten().unwrap_or_default()
}

fn package_script(manifest: &str, name: &str) -> String {
    let manifest: Value = json::parse_value("", manifest).unwrap_or_default();
    manifest["scripts"][name].as_str().unwrap_or_default().to_owned()
}

/// The lines that surely act on this repository. To refuse a script that may not commit would trap the agent.
fn always_run(script: &str) -> String {
    // Such as a test, which commits in a repository of its own.
    if script.contains("git init") || script.contains("git clone") {
        return String::new();
    }
    let joined = crate::base::text::plain_lines(script).replace("\\\n", " ");
    // An indented line is in a function or behind a condition.
    joined.split_inclusive('\n').filter(|line| !line.starts_with([' ', '\t'])).collect()
}
