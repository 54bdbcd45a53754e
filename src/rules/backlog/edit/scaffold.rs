//! Starting a backlog. Only what is missing is added, so it is safe to repeat.

use serde::{Deserialize, Serialize};

use super::Edit;
use crate::base::text::without_bom;
use crate::rules::backlog::outline::{self, Outline, Role};
use crate::rules::backlog::{BREAKOUT_FOLDERS, Backlog, Index, Splice, splice};

const CLAUDE: &str = "../CLAUDE.md";
const AGENTS: &str = "../AGENTS.md";
const GITIGNORE: &str = "../.gitignore";

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Scaffold {
    /// The name of the backlog's folder.
    pub folder: String,
    /// Whether git is to ignore the backlog. `None` leaves that as it is.
    pub ignore: Option<bool>,
    /// Whether a project with no instructions gets AGENTS.md rather than CLAUDE.md.
    pub prefers_agents_file: bool,
    /// Those of [`Self::folders`] that do not exist.
    pub missing_folders: Vec<String>,
    /// How the backlog's files are spelled on disk. Git tells `Features.md` from `FEATURES.md`.
    pub listed: Vec<String>,
}

impl Scaffold {
    /// The project's own files that planning looks at.
    pub const PROJECT_FILES: [&str; 3] = [CLAUDE, AGENTS, GITIGNORE];

    pub fn folders() -> impl Iterator<Item = &'static str> {
        BREAKOUT_FOLDERS.into_iter().chain(["plans"])
    }
}

pub fn template(file: &str) -> &'static str {
    match file {
        "QUICK_WINS.md" => include_str!("templates/quick-wins.md"),
        "FEATURES.md" => include_str!("templates/features.md"),
        "BUGS.md" => include_str!("templates/bugs.md"),
        "PATTERNS.md" => include_str!("templates/patterns.md"),
        "QUICK_WINS_HISTORY.md" => "# Quick wins (history)\n\n## Entries\n",
        "FEATURES_HISTORY.md" => "# Features (history)\n\n## Entries\n",
        _ => "# Bugs (history)\n\n## Entries\n",
    }
}

impl Backlog {
    pub(super) fn scaffold(&self, scaffold: &Scaffold) -> Edit {
        let mut edit = self.edit();
        let files = || Index::ALL.into_iter().flat_map(|index| [Some(index.file()), index.history_file()]).flatten();
        for file in files().filter(|file| self.sources.text(file).is_none()) {
            edit.put(file, template(file).into());
        }
        for folder in Scaffold::folders().filter(|folder| scaffold.missing_folders.iter().any(|name| name == folder)) {
            let keeper = format!("{folder}/.gitkeep");
            if edit.text(&keeper).is_none() {
                edit.put(&keeper, String::new());
            }
        }

        let guide = include_str!("templates/instructions.md").replace("{folder}", &scaffold.folder);
        for file in self.instruction_files(scaffold) {
            if !self.sources.text(file).is_some_and(has_backlog_section) {
                edit.append(file, &guide);
            }
        }

        let listed_as = |file: &str| scaffold.listed.iter().find(|name| name.eq_ignore_ascii_case(file)).cloned();
        let names = files()
            .map(|file| listed_as(file).unwrap_or(file.into()))
            .chain(Scaffold::folders().map(|folder| format!("{folder}/")));
        let mut rules: Vec<String> = names.map(|name| format!("{}/{name}", scaffold.folder)).collect();
        let ignored = self.sources.text(GITIGNORE).unwrap_or_default();
        let lines = outline::split(ignored);
        let rule_at = |number: usize| lines[number].whole(ignored).trim().trim_start_matches('/');
        if scaffold.ignore == Some(true) {
            rules.retain(|rule| (0..lines.len()).all(|number| rule_at(number) != rule));
            if !rules.is_empty() {
                edit.append(GITIGNORE, &(rules.join("\n") + "\n"));
            }
        } else if scaffold.ignore == Some(false) {
            let ours =
                (0..lines.len()).filter(|number| rules.iter().any(|rule| rule.eq_ignore_ascii_case(rule_at(*number))));
            let cut = |number: usize| lines[number].start..lines.get(number + 1).map_or(ignored.len(), |l| l.start);
            edit.splice(GITIGNORE, &ours.map(cut).map(Splice::delete).collect::<Vec<_>>());
        }
        edit
    }

    /// Each host reads its own file, unless one file is the other or imports it.
    fn instruction_files(&self, scaffold: &Scaffold) -> Vec<&'static str> {
        match (self.sources.text(CLAUDE), self.sources.text(AGENTS)) {
            (Some(claude), Some(_)) if claude.contains("@AGENTS.md") || claude.contains("@./AGENTS.md") => vec![AGENTS],
            (Some(_), Some(_)) => vec![AGENTS, CLAUDE],
            (None, Some(_)) => vec![AGENTS],
            (None, None) if scaffold.prefers_agents_file => vec![AGENTS],
            (_, None) => vec![CLAUDE],
        }
    }
}

impl Edit {
    /// After a blank line, in the file's own line endings.
    fn append(&mut self, file: &str, block: &str) {
        let text = self.text(file).unwrap_or_default();
        let ending = splice::line_ending(text);
        let is_parted = |gap: &usize| [text, &ending.repeat(*gap)].concat().ends_with(&ending.repeat(2));
        let gap = if without_bom(text).is_empty() { 0 } else { (0..2).find(is_parted).unwrap_or(2) };
        self.put(file, [text, &ending.repeat(gap), &block.replace('\n', ending)].concat());
    }
}

fn has_backlog_section(text: &str) -> bool {
    let is_ours = |title: &str| title.trim().eq_ignore_ascii_case("Backlogs and indexes");
    Outline::of(text).lines.iter().any(|line| matches!(line.role, Role::Heading(_)) && is_ours(line.text(text)))
}
