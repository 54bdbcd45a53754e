//! The files that a person has denied to agents in one host's settings, for a back end that does not read those.
//! Without this, a review on a second vendor would be sent what the first may not see.

use super::opencode;
use crate::base::failure::Result;
use crate::base::hosts::HostName;
use crate::base::paths;
use crate::project::claude_files;
use crate::system::machine::Machine;

#[derive(Debug, PartialEq, Eq)]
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

impl Denial {
    /// For absolute paths with forward slashes. `tops` are the project's folders.
    pub fn regexes(&self, tops: &[&str]) -> Vec<String> {
        let folders = self.outer_folder.as_deref().map_or(tops.to_vec(), |folder| vec![folder]);
        let below = regex_of(&self.glob);
        let whole = |folder: &&str| format!("^{}/{below}(/|$)", regex_lite::escape(folder.trim_end_matches('/')));
        folders.iter().map(whole).collect()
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
        let path = match path.strip_prefix("~/") {
            Some(in_home) => paths::join(self.home, in_home),
            None => paths::join(self.checkout, path),
        };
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

fn regex_of(glob: &str) -> String {
    let mut regex = String::new();
    let mut rest = glob;
    while let Some(first) = rest.chars().next() {
        let class_end = rest.find(']').filter(|end| first == '[' && *end > 1);
        let (piece, length) = match (first, class_end) {
            _ if rest.starts_with("**/") => ("(.*/)?".to_owned(), 3),
            ('*', _) => ("[^/]*".to_owned(), 1),
            ('?', _) => ("[^/]".to_owned(), 1),
            // Any one character, or a folder such as `[id]` as it is written.
            (_, Some(end)) => (format!("([^/]|{})", regex_lite::escape(&rest[..=end])), end + 1),
            ('\\', _) => (String::new(), 1),
            _ => (regex_lite::escape(&first.to_string()), first.len_utf8()),
        };
        regex += &piece;
        rest = &rest[length..];
    }
    regex
}

#[cfg(test)]
mod tests {
    use super::*;

    const PLACES: Places = Places { home: "/home/me", checkout: "/home/me/app" };

    fn covers(denial: Option<Denial>, path: &str) -> bool {
        let regexes = denial.map(|denial| denial.regexes(&["/work (1)"])).unwrap_or_default();
        regexes.iter().any(|regex| regex_lite::Regex::new(regex).unwrap().is_match(&paths::join("/work (1)", path)))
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
