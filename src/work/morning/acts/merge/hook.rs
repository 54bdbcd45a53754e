//! The person's `post-merge` hook, which keeps their checkout working, such as by installing new dependencies.
//!
//! The hooks that judge a commit do not run. They would run agents' code outside the sandbox before the checks have
//! passed, and the checks do their job. Nor does a `post-merge` hook that the merge itself has brought or changed, since
//! that is no longer the hook which the person agreed to.

use crate::base::failure::Result;
use crate::base::paths;
use crate::base::platform::Platform;
use crate::base::text::{first_few, tail};
use crate::project::{secrets, verify};
use crate::system::git::Git;
use crate::system::machine::{Command, Machine};
use crate::system::places::Repository;
use crate::system::{files, process};

const LOG_BYTES: usize = 1500;
/// A hook manager installs a stub, which runs what the project's files say. Their names, or their folders', begin so
/// after any dot.
const MANAGERS: [&str; 6] = ["husky", "lefthook", "pre-commit-config", "overcommit", "git-hooks", "captainhook"];
/// The usual ones among those files, which may name further scripts.
const MANAGERS_COMMANDS: [&str; 4] = [".husky/post-merge", "lefthook.yml", ".lefthook.yml", ".pre-commit-config.yaml"];
/// In the stubs of husky before version 5, which takes its commands from `package.json`.
const OLD_HUSKY: &str = "created by husky";
const SCRIPT_EXTENSIONS: [&str; 11] = ["sh", "bash", "zsh", "js", "cjs", "mjs", "ts", "py", "rb", "pl", "php"];

pub(super) struct PostMergeHook {
    path: String,
}

impl PostMergeHook {
    /// The one that git would run in this checkout.
    pub async fn find(machine: &dyn Machine, repository: &Repository) -> Result<Option<Self>> {
        let folder = match Git::new(machine, &repository.root).users_hooks_path().await? {
            Some(configured) => paths::join(&repository.root, &configured),
            None => paths::join(&repository.common_dir, "hooks"),
        };
        let path = paths::join(&folder, "post-merge");
        let is_executable = machine.stat(&path).await.is_ok_and(|stat| stat.is_executable_file());
        Ok(is_executable.then_some(Self { path }))
    }

    /// For the preview, so that the person's yes covers it.
    pub fn announce(&self) -> String {
        format!("Afterwards your hook {} runs on the merged code, outside the sandbox.", self.path)
    }

    /// What to tell the person if the merge from `from` to `to`, which is checked out, keeps it from running.
    pub async fn objection(
        &self,
        machine: &dyn Machine,
        repository: &Repository,
        from: &str,
        to: &str,
    ) -> Result<Option<String>> {
        let mut changed = Git::new(machine, &repository.root).changed_files(from, to).await?;
        let makeup = self.makeup(machine, repository).await?;
        changed.retain(|path| makeup.includes(path));
        if changed.is_empty() {
            return Ok(None);
        }
        let names = first_few(changed.into_iter()).join(", ");
        Ok(Some(format!(
            "The hook {} has not run, since the merge changed {names}. Read that first: later merges will run it.",
            self.path
        )))
    }

    async fn makeup(&self, machine: &dyn Machine, repository: &Repository) -> Result<Makeup> {
        let root = files::real_place(machine, &repository.root).await?;
        let mut places = Vec::new();
        // Either may be a link into the project.
        for place in [&self.path, &paths::join(&self.path, "..")] {
            let real = files::real_place(machine, place).await?;
            places.extend(paths::below(&root, &real).map(String::from));
        }
        let mut commands = String::new();
        let managers_files = MANAGERS_COMMANDS.map(|file| paths::join(&root, file));
        for file in managers_files.iter().chain([&self.path]) {
            commands += &String::from_utf8_lossy(&machine.read(file).await.unwrap_or_default());
            commands.push('\n');
        }
        if commands.to_lowercase().contains(OLD_HUSKY) {
            places.push("package.json".into());
        }
        Ok(Makeup { places, commands })
    }

    /// Returns what to tell the person if it fails. As with git, the merge stands. `root` is the project's.
    pub async fn run(&self, machine: &dyn Machine, repository: &Repository, root: &str) -> Option<String> {
        // By its full path, since a relative folder on `PATH` may hold what was just merged.
        let shell = if machine.facts().platform == Platform::Windows { "sh" } else { "/bin/sh" };
        // Its argument says that the index holds no uncommitted squash. A shell also runs a script that has no `#!`.
        let command = Command::new(&repository.root, [shell, "-c", "\"$0\" 0", &self.path]).with_whole_path();
        let log = match process::run(machine, &command, verify::LIMIT).await {
            Ok(output) if output.succeeded() => return None,
            Ok(output) => verify::log_if_red(&output.without(&secrets::as_far_as_known(machine, root).await))?,
            Err(error) => error.message,
        };
        Some(format!("Your post-merge hook failed.\n{}", tail(log.trim_end(), LOG_BYTES)))
    }
}

/// Which of the project's files say what a hook does.
struct Makeup {
    /// Files and folders, from the top of the checkout.
    places: Vec<String>,
    /// The text of the hook, and of its manager's files.
    commands: String,
}

impl Makeup {
    fn includes(&self, path: &str) -> bool {
        let is_in_place = self.places.iter().any(|place| place.is_empty() || paths::below(place, path).is_some());
        is_in_place || is_a_managers(path) || self.calls(paths::file_name(path))
    }

    /// Only a script counts. A hook names other files, such as a lock file, to see whether they have changed.
    fn calls(&self, name: &str) -> bool {
        let is_script = name.rsplit_once('.').is_none_or(|(_, extension)| SCRIPT_EXTENSIONS.contains(&extension));
        let mut words = self.commands.split(|c: char| !c.is_alphanumeric() && !"._-".contains(c));
        is_script && words.any(|word| word == name)
    }
}

fn is_a_managers(path: &str) -> bool {
    let mut names = path.split('/').map(|name| name.trim_start_matches('.'));
    names.any(|name| MANAGERS.iter().any(|manager| name.starts_with(manager)))
}
