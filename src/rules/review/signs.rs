//! What calls for a specialist: the files of a change, or a `review panel` row in its record.

use serde::{Deserialize, Serialize};

use super::patch::FileChange;
use super::{Dimension, dimensions};
use crate::base::text::one_line;
use crate::rules::prose;

pub const WEB_COMPONENTS: &str = "**/*.{tsx,jsx,vue,svelte}";
/// The decision of the row in a record that asks for specialists.
pub const PANEL_ROW: &str = "review panel";
const MIGRATION_FOLDERS: &[&str] = &["migrations", "migration", "migrate", "alembic"];
const SCHEMA_FILES: &[&str] = &[".sql", ".prisma"];
const SCHEMA_STATEMENTS: &[&str] = &["create table ", "alter table ", "drop table ", "truncate table "];
const AUTHENTICATION_WORDS: &str = "auth authn authz authenticate authentication authorize authorization authorisation \
    login logout signin signup oauth oauth2 oidc saml sso jwt mfa csrf password passwords permission permissions rbac acl";
const CI: &[&str] = &[
    ".github/workflows/",
    ".github/actions/",
    ".circleci/",
    ".buildkite/",
    ".gitlab-ci",
    "azure-pipelines",
    "bitbucket-pipelines",
    "Jenkinsfile",
];

/// The optional dimensions that may still join a review, and what the project and the person said about them.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Specialists {
    pub dimensions: Vec<Dimension>,
    /// Globs, from the top of the repository.
    pub web_components: Vec<String>,
    /// Whether the project has a design, or tokens, to hold its components to.
    pub has_design: bool,
    /// By the record.
    pub asked_for: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Sign {
    pub dimension: String,
    /// Such as `db/1.sql is a migration`.
    pub cause: String,
}

impl Specialists {
    /// One sign for each specialist that this change calls for.
    pub fn signs(&self, change: &[FileChange]) -> Vec<Sign> {
        let sign_for = |specialist: &Dimension| {
            let cause = if self.asked_for.contains(&specialist.name) {
                format!("The record's `{PANEL_ROW}` row asks for it")
            } else {
                change.iter().find_map(|file| self.cause_in(file, &specialist.name))?
            };
            Some(Sign { dimension: specialist.name.clone(), cause })
        };
        self.dimensions.iter().filter_map(sign_for).collect()
    }

    fn cause_in(&self, file: &FileChange, specialist: &str) -> Option<String> {
        let path = file.path()?;
        let is_prose = prose::is_prose(path);
        let what = match specialist {
            "accessibility" if self.is_web_component(path) => "is a web component",
            "design" if self.has_design && self.is_web_component(path) => "is a web component",
            _ if is_prose => return None,
            "database" if is_migration(path) => "is a migration or a schema",
            "database" if changes_tables(file) => "changes a table",
            "authentication" if is_about_authentication(path) => "is about signing in or permissions",
            "pipeline" if CI.iter().any(|start| path.starts_with(start)) => "is part of CI",
            _ => return None,
        };
        Some(format!("{} {what}", one_line(path)))
    }

    fn is_web_component(&self, path: &str) -> bool {
        self.web_components.iter().any(|glob| fast_glob::glob_match(glob, path))
    }
}

impl Sign {
    pub fn describe(&self) -> String {
        format!("{}: the {} specialist joined.", self.cause, self.dimension)
    }
}

/// The optional dimensions that a `review panel` row lists, by our names or second-shift's.
pub fn listed_in(resolution: &str) -> Vec<String> {
    // Only the first word of each entry counts, so "no a11y" asks for nothing.
    let list = resolution.replace(" and ", ",").replace(['`', '*', '.'], "");
    let typed = list.split([',', ';', '+', '&']).filter_map(|entry| entry.split_whitespace().next());
    typed.filter_map(dimensions::optional_named).collect()
}

fn is_migration(path: &str) -> bool {
    let path = path.to_lowercase();
    let mut folders = path.split('/').rev().skip(1);
    SCHEMA_FILES.iter().any(|end| path.ends_with(end)) || folders.any(|name| MIGRATION_FOLDERS.contains(&name))
}

fn changes_tables(file: &FileChange) -> bool {
    let mut lines = file.added.iter().map(|line| line.text.to_lowercase());
    lines.any(|line| SCHEMA_STATEMENTS.iter().any(|statement| line.contains(statement)))
}

fn is_about_authentication(path: &str) -> bool {
    // `useAuthToken.ts` has the word, and `author.ts` has not.
    let mut spaced = String::new();
    for character in path.chars() {
        if character.is_uppercase() && spaced.ends_with(char::is_lowercase) {
            spaced.push(' ');
        }
        spaced.push(character);
    }
    let mut words = spaced.split(|character: char| !character.is_alphanumeric());
    words.any(|word| AUTHENTICATION_WORDS.split_whitespace().any(|known| known.eq_ignore_ascii_case(word)))
}
