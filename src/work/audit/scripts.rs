//! Whether a shell line commits, by itself or through a shell script or a `package.json` script that it runs.

use serde_json::Value;

use super::shell_line::{self, Act, Step};
use crate::base::{json, paths, text};
use crate::rules::sandbox::locate;
use crate::system::files;
use crate::system::machine::{FileKind, Machine};

/// Scripts may run each other in a circle.
const MOST_SCRIPTS: usize = 8;
const LARGEST_SCRIPT_MEBIBYTES: u64 = 1;

/// The folder in which `line`, started in `dir`, first commits.
pub async fn commit_place(machine: &dyn Machine, dir: &str, line: &str) -> Option<String> {
    let mut pending = placed(machine, dir, shell_line::steps(line));
    let mut scripts_read = 0;
    while let Some((place, act)) = pending.pop() {
        let script = match act {
            Act::Commit => return Some(place),
            _ if scripts_read == MOST_SCRIPTS => continue,
            Act::Script(file) => shell_script(&text_of(machine, &located(machine, &place, &file)).await),
            Act::PackageScript(name) => {
                package_script(&text_of(machine, &paths::join(&place, "package.json")).await, &name)
            }
        };
        scripts_read += 1;
        pending.extend(placed(machine, &place, shell_line::sure_steps(&script)));
    }
    None
}

/// Each with its folder, the first one last.
fn placed(machine: &dyn Machine, dir: &str, steps: Vec<Step>) -> Vec<(String, Act)> {
    steps.into_iter().rev().map(|step| (located(machine, dir, &step.dir), step.act)).collect()
}

fn located(machine: &dyn Machine, dir: &str, path: &str) -> String {
    let facts = machine.facts();
    let native = |path: &str| paths::from_native(path, facts.platform);
    locate(&native(path), &facts.home, &native(dir))
}

/// Empty for a program that is no text.
async fn text_of(machine: &dyn Machine, path: &str) -> String {
    // As in `curl … | bash /dev/stdin`. Here that is the host's own input, and reading it would never end.
    let is_file = machine.stat(path).await.is_ok_and(|stat| stat.kind == FileKind::File);
    if !is_file {
        return String::new();
    }
    files::read_edited(machine, path, LARGEST_SCRIPT_MEBIBYTES).await.ok().flatten().unwrap_or_default()
}

/// With its continued lines joined. Empty for a script in another language.
fn shell_script(content: &str) -> String {
    let script = text::plain_lines(content);
    let interpreter = script.lines().next().and_then(|first| first.strip_prefix("#!")).unwrap_or("sh");
    let is_shell = text::words(interpreter).any(|word| ["sh", "bash", "dash", "zsh"].contains(&word));
    if is_shell { script.replace("\\\n", " ") } else { String::new() }
}

fn package_script(manifest: &str, name: &str) -> String {
    let manifest: Value = json::parse_value("", manifest).unwrap_or_default();
    manifest["scripts"][name].as_str().unwrap_or_default().to_owned()
}
