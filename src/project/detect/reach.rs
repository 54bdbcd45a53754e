//! What command lines reach, whether they were detected or written into the config.

use super::ci::Ci;
use super::table::{TOOLCHAINS, Toolchain};
use super::tasks::TaskList;
use super::tree::{Folder, Tree};
use crate::base::paths;
use crate::rules::checks::{Check, CheckKind};
use crate::rules::coverage::{self, Reach};

/// Programs that check nothing.
const IDLE: [&str; 6] = ["echo", "export", "mkdir", "rm", "cp", "source"];

/// One command of a line.
struct Command {
    dir: String,
    /// `None` for a program that the table does not know.
    toolchain: Option<&'static Toolchain>,
    words: String,
}

/// The files that the checks can find a fault in.
pub fn of_checks(tree: &Tree, checks: &[Check]) -> Vec<Reach> {
    let mut reaches = Vec::new();
    for check in checks.iter().filter(|check| check.kind == CheckKind::Verify) {
        for reach in commands_in(check).iter().flat_map(|command| command.reaches(tree)) {
            if !reaches.contains(&reach) {
                reaches.push(reach);
            }
        }
    }
    reaches
}

/// The commands of CI that the checks do not run.
pub fn left_to_ci(tree: &Tree, checks: &[Check]) -> Vec<String> {
    let mut script = String::new();
    for command in checks.iter().flat_map(commands_in) {
        script.extend([&command.words, "\n"]);
        if let Some(toolchain) = command.toolchain.filter(|toolchain| toolchain.only_runs_others()) {
            script += &TaskList::of(tree.folder(&command.dir), toolchain).script;
        }
    }
    Ci::of(tree).beyond(&script)
}

/// The forges that the checks' toolchains download from.
pub fn forges(tree: &Tree, checks: &[Check]) -> Vec<&'static str> {
    let mut forges = Vec::new();
    for command in checks.iter().flat_map(commands_in) {
        let folder = tree.folder(&command.dir);
        let Some(toolchain) = command.toolchain else { continue };
        let run = Toolchain::named_in(&TaskList::of(folder, toolchain).script);
        for toolchain in run.into_iter().chain([toolchain]) {
            let needed = toolchain.forges.iter().filter(|(when, _)| folder.evidence(toolchain, *when).is_some());
            forges.extend(needed.flat_map(|(_, domains)| domains.split(' ')));
        }
    }
    forges
}

fn commands_in(check: &Check) -> Vec<Command> {
    let mut dir = paths::join("", &check.dir);
    let mut commands = Vec::new();
    // What follows a pipe only reads the output.
    for words in check.line.split("&&").flat_map(|part| part.split(';')).filter_map(|part| part.split('|').next()) {
        let words = words.trim_matches([' ', '(', ')']).replace('\\', "/");
        let mut called = words.split_whitespace().skip_while(|word| word.contains('='));
        match called.next().map(paths::file_name) {
            Some("cd") => dir = paths::join(&dir, called.next().unwrap_or_default().trim_matches(['"', '\''])),
            Some(program) if !IDLE.contains(&program) => {
                let toolchain = TOOLCHAINS.iter().find(|toolchain| toolchain.has_program(program));
                commands.push(Command { dir: dir.clone(), toolchain, words });
            }
            _ => {}
        }
    }
    commands
}

impl Command {
    fn reaches(&self, tree: &Tree) -> Vec<Reach> {
        // A script that the person named is taken at their word.
        let Some(toolchain) = self.toolchain else {
            return vec![self.reach(coverage::languages().collect(), Vec::new())];
        };
        let script = format!("{}\n{}", self.words, TaskList::of(tree.folder(&self.dir), toolchain).script);
        let mut run = Toolchain::named_in(&script);
        let mut reaches = Vec::new();
        if toolchain.only_runs_others() {
            let has_no_toolchain = |language: &&str| {
                !TOOLCHAINS.iter().any(|toolchain| toolchain.languages.split(' ').any(|own| own == *language))
            };
            let built_directly = coverage::languages().filter(has_no_toolchain).chain(["C", "C++", "Objective-C"]);
            reaches.push(self.reach(built_directly.collect(), Vec::new()));
            if run.is_empty() {
                run.extend(tree.folder(&self.dir).toolchains().filter(|other| !other.only_runs_others()));
            }
        }
        for toolchain in run {
            let is_left_out = |folder: &Folder| self.leaves_out(*folder, toolchain, &script);
            let except = tree.folders().filter(is_left_out).map(|folder| folder.dir.to_owned()).collect();
            reaches.push(self.reach(toolchain.languages.split(' ').collect(), except));
        }
        reaches
    }

    /// Whether the folder is a package of its own below ours, which the script never names.
    fn leaves_out(&self, folder: Folder, toolchain: &Toolchain, script: &str) -> bool {
        let below = if self.dir.is_empty() { Some(folder.dir) } else { paths::below(&self.dir, folder.dir) };
        below.is_some_and(|below| !below.is_empty() && folder.has(toolchain.apart).is_some() && !names(script, below))
    }

    fn reach(&self, languages: Vec<&str>, except: Vec<String>) -> Reach {
        Reach { dir: self.dir.clone(), languages: languages.into_iter().map(Into::into).collect(), except }
    }
}

/// Whether a script has this folder as a word, or as the start of a path.
pub fn names(script: &str, dir: &str) -> bool {
    let words = script.split(|c: char| !c.is_alphanumeric() && !"-_./".contains(c));
    words.map(|word| word.trim_start_matches("./")).any(|word| paths::below(dir, word).is_some())
}
