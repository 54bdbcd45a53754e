//! The files that a person has denied to agents in one host's settings, for a back end that does not read those.
//! Without this, a review on a second vendor would be sent what the first may not see.

use serde::{Deserialize, Serialize};

use super::opencode;
use crate::base::failure::Result;
use crate::base::hosts::HostName;
use crate::base::paths;
use crate::project::claude_files;
use crate::rules::manifests::is_manifest;
use crate::rules::sandbox::locate;
use crate::system::git::Git;
use crate::system::machine::Machine;

/// Each is a mount, and bubblewrap takes only so many.
const MOST_HIDDEN: usize = 1000;
const TOOLS_FOLDERS: &str = "node_modules vendor .venv venv __pycache__ target build dist out coverage .next .cache";
const SYSTEMS_FOLDERS: [&str; 7] = ["/bin", "/dev", "/etc", "/lib", "/proc", "/sys", "/usr"];

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Denial {
    /// The folder that `glob` starts in. `None` is the project's, in the checkout and in any worktree.
    pub outer_folder: Option<String>,
    /// With `*`, `?`, `[…]` and `**`. A folder's name covers what is in it.
    pub glob: String,
    /// True if only changing it is denied.
    pub may_read: bool,
}

/// What would ask is denied too, since nobody could answer. A rule for all files says how a person likes to work, and
/// nothing of any file.
pub async fn by_host(machine: &dyn Machine, checkout: &str, host: HostName) -> Result<Vec<Denial>> {
    let places = Places { home: &machine.facts().home, checkout };
    let mut denials = Vec::new();
    match host {
        HostName::Claude => {
            for file in claude_files::with_served_policy(machine, checkout).await? {
                let rules = [file.rules("deny"), file.rules("ask")].concat();
                denials.extend(rules.iter().filter_map(|rule| places.of_claude_rule(rule)));
            }
        }
        HostName::Opencode => {
            let rules = opencode::rules_in_files(machine, checkout).await?;
            let refusals = rules.iter().filter(|rule| !rule.is_allowed);
            denials.extend(refusals.filter_map(|rule| places.of_opencode_rule(&rule.tool, &rule.pattern)));
        }
    }
    Ok(denials)
}

/// The files and folders that these rules keep from an agent in `dir`, for the walls to hide. What a package manager
/// needs or installs is spared: people deny that to save tokens, and no test could run without it.
pub async fn places_to_hide(machine: &dyn Machine, dir: &str, denials: &[Denial]) -> Result<Vec<String>> {
    let unreadable: Vec<&Denial> = denials.iter().filter(|denial| !denial.may_read).collect();
    let mut places: Vec<String> = unreadable.iter().filter_map(|denial| denial.outer_place()).collect();
    if unreadable.iter().all(|denial| denial.in_project().is_none()) {
        return Ok(places);
    }
    let git = Git::inside(machine, dir);
    let mut files = [git.tracked_files().await?, git.untracked_files().await?, git.ignored_files().await?].concat();
    files.retain(|file| !is_a_package_managers(file));
    let tops = [dir.to_owned()];
    let is_denied = |place: &&str| unreadable.iter().any(|denial| denial.covers(&tops, place));
    for file in files.iter().map(|file| paths::join(dir, file)).filter(|file| is_denied(&file.as_str())) {
        let outermost = paths::ancestors(&file).take_while(|above| *above != dir).filter(is_denied).last();
        places.extend(outermost.map(String::from));
    }
    places.sort();
    places.dedup();
    places.truncate(MOST_HIDDEN);
    Ok(places)
}

fn is_a_package_managers(path: &str) -> bool {
    let is_lockfile = path.ends_with(".lock") || path.contains("-lock.") || path.ends_with("go.sum");
    let is_installed = path.split('/').any(|name| TOOLS_FOLDERS.split_whitespace().any(|known| known == name));
    is_lockfile || is_installed || is_manifest(path)
}

impl Denial {
    /// `tops` are the project's folders. Some file systems ignore case.
    pub fn covers(&self, tops: &[String], path: &str) -> bool {
        let glob = self.glob.to_lowercase();
        // A folder such as `[id]` may be meant as it is written.
        let as_written = glob.replace('[', r"\[");
        let folders = self.outer_folder.as_ref().map_or(tops, std::slice::from_ref);
        folders.iter().filter_map(|folder| paths::below(folder, path)).any(|inside| {
            let inside = inside.to_lowercase();
            let mut with_its_folders = paths::ancestors(&inside).filter(|path| !path.is_empty());
            with_its_folders.any(|path| fast_glob::glob_match(&glob, path) || fast_glob::glob_match(&as_written, path))
        })
    }

    /// The one place outside the project that it names, unless every program needs that.
    fn outer_place(&self) -> Option<String> {
        let place = paths::join(self.outer_folder.as_ref()?, &self.glob);
        let is_the_systems = SYSTEMS_FOLDERS.iter().any(|folder| paths::below(folder, &place).is_some());
        let is_at_the_top = paths::parent(&place) == Some("/");
        (!place.contains(['*', '?']) && !is_the_systems && !is_at_the_top).then_some(place)
    }

    /// For a back end whose file tools cannot leave the project anyway.
    pub fn in_project(&self) -> Option<&str> {
        self.outer_folder.is_none().then_some(&self.glob)
    }
}

struct Places<'a> {
    home: &'a str,
    checkout: &'a str,
}

impl Places<'_> {
    fn of_claude_rule(&self, rule: &str) -> Option<Denial> {
        let (tool, pattern) = rule.trim().strip_suffix(')')?.split_once('(')?;
        let may_read = match tool {
            "Read" => false,
            "Edit" | "Write" => true,
            _ => return None,
        };
        let path = if let Some(absolute) = pattern.strip_prefix("//") {
            self.with_drive(absolute)
        } else if let Some(from_top) = pattern.strip_prefix('/') {
            from_top.to_owned()
        } else if pattern.starts_with("~/") || pattern.starts_with("../") {
            pattern.to_owned()
        } else {
            format!("**/{}", pattern.trim_start_matches("./"))
        };
        self.denial(&path, may_read)
    }

    /// Claude Code writes `C:/` as `//c/`.
    fn with_drive(&self, path: &str) -> String {
        match path.split_once('/') {
            Some((drive, rest)) if drive.len() == 1 && !self.checkout.starts_with('/') => {
                format!("{}:/{rest}", drive.to_uppercase())
            }
            _ => format!("/{path}"),
        }
    }

    fn of_opencode_rule(&self, tool: &str, pattern: &str) -> Option<Denial> {
        let may_read = match tool {
            "read" | "*" => false,
            "edit" => true,
            _ => return None,
        };
        // There, a star crosses folders.
        let across_folders = |name: &str| match name {
            "*" | "**" => "**".to_owned(),
            _ if name.starts_with('*') => format!("**/*{}", name.trim_start_matches('*')),
            _ => name.to_owned(),
        };
        let names: Vec<String> = pattern.replace("$HOME/", "~/").split('/').map(across_folders).collect();
        self.denial(&names.join("/"), may_read)
    }

    /// `path` is a glob that is absolute, or starts in the home folder, or else in the project.
    fn denial(&self, path: &str, may_read: bool) -> Option<Denial> {
        let path = locate(path, self.home, self.checkout);
        let path = path.trim_end_matches("/**");
        let (outer_folder, glob) = match paths::below(self.checkout, path) {
            Some(glob) => (None, glob),
            None => {
                let folder = paths::ancestors(path).skip(1).find(|folder| !folder.contains(['*', '?', '[']))?;
                let glob = paths::below(folder, path)?;
                let reaches_project = glob.starts_with("**/") && paths::below(folder, self.checkout).is_some();
                if reaches_project { (None, glob) } else { (Some(folder.to_owned()), glob) }
            }
        };
        let is_all_files = glob.chars().all(|sign| matches!(sign, '*' | '/'));
        let holds_project = paths::below(path, self.checkout).is_some();
        let is_about_files = !holds_project && (outer_folder.is_some() || !is_all_files);
        is_about_files.then(|| Denial { outer_folder, glob: glob.to_owned(), may_read })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const PLACES: Places = Places { home: "/home/me", checkout: "/home/me/app" };

    fn covers(denial: Option<Denial>, path: &str) -> bool {
        denial.is_some_and(|denial| denial.covers(&["/work (1)".into()], &paths::join("/work (1)", path)))
    }

    #[test]
    fn claude_codes_rules_cover_the_same_files_in_a_worktree() {
        for (rule, covered, spared) in [
            ("Read(/secrets/**)", "secrets/a/b", "lib/secrets/a"),
            ("Read(./.env.*)", "web/.env.test", "web/env.test"),
            ("Read(*.pem)", "a/b/key.pem", "a/key.pem.md"),
            ("Edit(config/keys/)", "config/keys/a", "config/keys2"),
            ("Read(//home/me/app/data/**)", "data/a", "a"),
            ("Read(~/**/*.key)", "a/b.key", "a/b"),
            ("Read(//**/*.key)", "a/b.key", "a/b"),
            ("Read(~/Documents/**)", "/home/me/Documents/a", "Documents/a"),
            ("Read(/app/[id]/x)", "app/[id]/x", "app/all/x"),
        ] {
            assert!(covers(PLACES.of_claude_rule(rule), covered), "{rule}");
            assert!(!covers(PLACES.of_claude_rule(rule), spared), "{rule}");
        }
        for rule in ["Read", "Read(**)", "Edit(./**)", "Edit(*)", "Read(~/**)", "Bash(cat *)"] {
            assert_eq!(PLACES.of_claude_rule(rule), None, "{rule}");
        }
    }

    #[test]
    fn a_star_of_opencodes_crosses_folders() {
        assert!(covers(PLACES.of_opencode_rule("read", "*.pem"), "a/b/key.pem"));
        assert!(covers(PLACES.of_opencode_rule("read", "src/*.pem"), "src/a/key.pem"));
        assert!(covers(PLACES.of_opencode_rule("read", "*/secrets/*"), "secrets/a"));
        assert!(!covers(PLACES.of_opencode_rule("read", "secrets/*"), "lib/secrets/a"));
        assert_eq!(PLACES.of_opencode_rule("*", "*"), None);
    }
}
