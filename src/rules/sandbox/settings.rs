//! The files in which package managers are told their registries and logins.

use regex_lite::Regex;

use super::{Variables, places};
use crate::base::paths;

/// What comes before a secret in a settings file.
const BEFORE_A_SECRET: &str = r#"(?:[Tt]oken|TOKEN|[Pp]assword|PASSWORD|[Ss]ecret|SECRET|[Pp]assphrase|[Aa]pi_?[Kk]ey|API_KEY|_auth|AuthIdent)["']?[ \t]*[=:>][ \t]*["']?(?:Bearer |Basic )?|(?:Authorization|AUTHORIZATION): \w+ "#;
/// Bundler names a login after its server, as in `BUNDLE_GEMS__EXAMPLE__COM`.
const BEFORE_BUNDLERS_LOGIN: &str = r#"BUNDLE_(?:HTTPS?://)?\w+__(?:COM|ORG|NET|IO|DEV)(?:/[\w/]*)?: ["']?"#;
const SECRET: &str = r#"[^\s"'<@]+"#;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Npmrc,
    PipConfig,
    /// Any other file that is about registries alone, so that every address in it is one.
    RegistrySettings,
    /// `pyproject.toml`, which names registries in a few of its tables.
    PythonProject,
    /// `requirements.txt` or a `Gemfile`, which name them on a few of their lines.
    Requirements,
    Netrc,
    /// It names no registry, but may hold a secret.
    Other,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct SettingsFile {
    pub path: String,
    pub format: Format,
    pub text: String,
}

/// The part of an INI or a simple TOML file below one heading.
pub(super) struct Section<'a> {
    /// Without its brackets. Empty at the top of the file.
    pub title: &'a str,
    /// Without comments.
    pub lines: Vec<&'a str>,
}

const USERS_FILES: [(&str, Format); 16] = [
    ("$XDG_CONFIG_HOME/pnpm/rc", Format::RegistrySettings),
    (".yarnrc", Format::RegistrySettings),
    (".yarnrc.yml", Format::RegistrySettings),
    (".bunfig.toml", Format::RegistrySettings),
    ("/etc/pip.conf", Format::RegistrySettings),
    (".pip/pip.conf", Format::PipConfig),
    ("$XDG_CONFIG_HOME/uv/uv.toml", Format::RegistrySettings),
    ("$XDG_CONFIG_HOME/pypoetry/auth.toml", Format::Other),
    ("$CARGO_HOME/config.toml", Format::RegistrySettings),
    ("$CARGO_HOME/credentials.toml", Format::Other),
    ("$CARGO_HOME/credentials", Format::Other),
    ("$XDG_CONFIG_HOME/go/env", Format::RegistrySettings),
    (".m2/settings.xml", Format::Other),
    ("$GRADLE_USER_HOME/gradle.properties", Format::Other),
    (".bundle/config", Format::Other),
    (".netrc", Format::Netrc),
];

const PROJECTS_FILES: [(&str, Format); 10] = [
    (".npmrc", Format::Npmrc),
    (".yarnrc", Format::RegistrySettings),
    (".yarnrc.yml", Format::RegistrySettings),
    ("bunfig.toml", Format::RegistrySettings),
    ("uv.toml", Format::RegistrySettings),
    (".cargo/config.toml", Format::RegistrySettings),
    ("pyproject.toml", Format::PythonProject),
    ("Pipfile", Format::PythonProject),
    ("requirements.txt", Format::Requirements),
    ("Gemfile", Format::Requirements),
];

/// The files to read, if they are there. `projects` are folders of the user's checkout and never of a worktree,
/// where an agent could name a registry of its own.
pub fn settings_files(home: &str, users: &Variables, projects: &[&str]) -> Vec<(String, Format)> {
    let named = |names: &[&str], usual: &str| {
        let entry = names.iter().find_map(|name| users.get(*name)).map_or(usual, String::as_str);
        places::expand(entry, home, users)
    };
    let mut files: Vec<_> = USERS_FILES.map(|(entry, format)| (places::expand(entry, home, users), format)).into();
    files.push((named(&["npm_config_userconfig", "NPM_CONFIG_USERCONFIG"], ".npmrc"), Format::Npmrc));
    files.push((named(&["PIP_CONFIG_FILE"], "$XDG_CONFIG_HOME/pip/pip.conf"), Format::PipConfig));
    for project in projects {
        files.extend(PROJECTS_FILES.map(|(name, format)| (paths::join(project, name), format)));
    }
    files
}

/// For JavaScript. Its one group is a secret: what follows a name such as `token`, or the login in an address.
pub fn secret_pattern() -> String {
    format!(r"(?:{BEFORE_A_SECRET}|{BEFORE_BUNDLERS_LOGIN}|https?://(?=[^/\s@]+@))({SECRET})")
}

impl SettingsFile {
    pub(super) fn sections(&self) -> Vec<Section<'_>> {
        let mut sections = vec![Section { title: "", lines: Vec::new() }];
        for line in self.text.lines().map(str::trim).filter(|line| !line.starts_with(['#', ';'])) {
            let line = line.split(" #").next().unwrap_or_default().trim_end();
            if line.starts_with('[') && line.ends_with(']') {
                sections.push(Section { title: line.trim_matches(['[', ']', ' ']), lines: Vec::new() });
            } else if let Some(section) = sections.last_mut() {
                section.lines.push(line);
            }
        }
        sections
    }

    pub(super) fn holds_a_secret(&self) -> bool {
        let pattern = format!(r"(?:{BEFORE_A_SECRET}|{BEFORE_BUNDLERS_LOGIN}){SECRET}|https?://[^/\s@]+@");
        Regex::new(&pattern).is_ok_and(|secret| secret.is_match(&self.text))
    }
}

impl<'a> Section<'a> {
    /// Each `key = value`, without quotes.
    pub(super) fn entries(&self) -> impl Iterator<Item = (&'a str, &'a str)> {
        let unquoted = |text: &'a str| text.trim().trim_matches(['"', '\'']);
        let pairs = self.lines.iter().filter_map(|line| line.split_once('='));
        pairs.map(move |(key, value)| (unquoted(key), unquoted(value)))
    }

    pub(super) fn value(&self, key: &str) -> Option<&'a str> {
        self.entries().find(|(own, _)| *own == key).map(|(_, value)| value)
    }
}
