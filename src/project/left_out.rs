//! Ignored settings, such as `.env`, stay out of a worktree. Where a command then fails, they are offered.

use crate::base::failure::Result;
use crate::base::paths;
use crate::base::secrets::EXAMPLE_ENDINGS;
use crate::base::text::one_line;
use crate::rules::checks::Routine;
use crate::system::git::Git;
use crate::system::machine::Machine;

/// Settings for development and tests. Those for production and staging are never offered.
const LOCAL_SETTINGS: &[&str] = &[
    ".env",
    ".env.local",
    ".env.dev",
    ".env.development",
    ".env.development.local",
    ".env.test",
    ".env.test.local",
    ".env.testing",
    ".dev.vars",
];

/// The ignored files of local settings, from `git.dir`.
pub async fn local_settings(git: Git<'_>) -> Result<Vec<String>> {
    let mut ignored = git.ignored_files().await?;
    ignored.retain(|path| is_local_settings(path));
    Ok(ignored)
}

/// Lines for a person whose commands fail in a fresh worktree, each after a line break. Empty if nothing was left out.
pub async fn offer(machine: &dyn Machine, root: &str, routine: &Routine) -> Result<String> {
    let git = Git::inside(machine, root);
    let tracked = git.tracked_files().await?;
    let is_provided = |file: &str| {
        let is_copied = routine.copy.iter().any(|copied| paths::below(copied, file).is_some());
        let mut words = routine.install.iter().chain(&routine.set_up).flat_map(|line| line.split([' ', ';']));
        is_copied || words.any(|word| word == file) || tracked.iter().any(|path| path == file)
    };

    let mut offer = String::new();
    let mut install = Vec::new();
    let mut made = Vec::new();
    for example in &tracked {
        if let Some(file) = EXAMPLE_ENDINGS.iter().find_map(|ending| example.strip_suffix(ending))
            && is_local_settings(file)
            && !is_provided(file)
            && !made.contains(&file)
        {
            install.push(format!("cp {} {}", quoted(example), quoted(file)));
            made.push(file);
        }
    }
    if !made.is_empty() {
        install.extend(routine.install.clone());
        let names = one_line(&made.join(", "));
        let command = setting("install", &install.join(" && "));
        offer += &format!("\nA fresh worktree has no {names}. If that is why, start from the example: {command}");
    }

    let mut own = local_settings(git).await?;
    own.retain(|file| !is_provided(file));
    if !own.is_empty() {
        let names = one_line(&own.join(", "));
        let lead = if made.is_empty() {
            format!("Your {names} was not copied in. If that is why, copy it")
        } else {
            format!("If the example will not do, copy in your own {names}")
        };
        let command = setting("copy", &[routine.copy.clone(), own].concat().join(","));
        offer += &format!("\n{lead}, but agents can then read it: {command}");
    }
    Ok(offer)
}

fn is_local_settings(path: &str) -> bool {
    LOCAL_SETTINGS.contains(&paths::file_name(path))
}

/// The command that changes one line of the config.
fn setting(name: &str, value: &str) -> String {
    one_line(&format!("thirdshift onboard --set {name}={}", quoted(value)))
}

fn quoted(word: &str) -> String {
    shlex::try_quote(word).unwrap_or_default().into()
}
