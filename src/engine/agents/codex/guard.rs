//! What a Codex session's tools may do. `js/codex/tools.ts` asks before each call, and about each result.

use serde::{Deserialize, Serialize};

use crate::base::{json, paths};
use crate::engine::agents::Denial;
use crate::rules::sandbox;
use crate::system::files;
use crate::system::machine::Machine;

const CLOSED_NAMES: [&str; 4] = [".env", ".env.local", ".env.*.local", ".git"];
/// A line is judged by its start, so it may hold nothing that a shell would read as a second command.
const SHELL_SIGNS: &str = ";&|<>$`()\n\r%^";
/// They change each file that they are given. `cp` changes only its last.
const FILE_CHANGERS: [&str; 6] = ["mkdir", "touch", "mv", "rm", "chmod", "sort"];
/// Inside the walls, only these programs' arguments are held to the deny rules. The walls stop the rest.
const FILE_PRINTERS: &str =
    "cat head tail sed awk nl tac less more grep rg diff sort cut jq od xxd strings base64 cp git";
const WILDCARDS: [char; 3] = ['*', '?', '['];

#[derive(Serialize, Deserialize)]
pub struct Guard {
    /// Where the agent works.
    pub(super) dir: String,
    /// The project's folders, in which the deny rules hold.
    pub(super) tops: Vec<String>,
    pub(super) denials: Vec<Denial>,
    /// It stands in for the walls, where there are none.
    pub(super) fence: Option<Fence>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Fence {
    pub readable: Vec<String>,
    pub writable: Vec<String>,
    /// The agreed checks, which may run as they are.
    pub whole_lines: Vec<String>,
    /// The starts of the other lines that may run.
    pub line_starts: Vec<String>,
}

/// As the model wrote it.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Input {
    path: Option<String>,
    glob: Option<String>,
    command: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Access {
    Read,
    Change,
}

impl Guard {
    /// Why this call may not be made. `input` is JSON.
    pub async fn refusal(&self, machine: &dyn Machine, tool: &str, input: &str) -> Option<String> {
        let Ok(Input { path, glob, command }) = json::from_text(input) else {
            return Some("`path`, `glob` and `command` must be text.".into());
        };
        if tool == "shell" {
            return self.refusal_of_line(machine, command.unwrap_or_default().trim()).await;
        }
        // To git, a colon begins an option, such as the one for the top of the repository.
        if glob.is_some_and(|glob| glob.starts_with([':', '/', '\\']) || glob.contains("..")) {
            return Some("A glob is relative, and stays inside `path`.".into());
        }
        let place = paths::join(&self.dir, &paths::from_native(&path.unwrap_or_default(), machine.facts().platform));
        let access = if ["write", "edit"].contains(&tool) { Access::Change } else { Access::Read };
        (!self.allows(machine, &place, access).await).then(|| format!("{place} is closed to you."))
    }

    /// Whether a search may show what it found in this file.
    pub fn shows(&self, file: &str) -> bool {
        let is_closed = self.fence.is_some() && has_closed_name(paths::below(&self.dir, file).unwrap_or(file));
        !is_closed && !self.denies(file, Access::Read)
    }

    /// A search through folders starts each line with its file: `name:…`, or `name-12-…` beside a match.
    pub fn without_closed_matches(&self, output: &str) -> String {
        let is_shown = |line: &&str| {
            let first_word = line.split(char::is_whitespace).next().unwrap_or_default();
            let mut name_ends = first_word.match_indices([':', '-']).map(|(at, _)| at).take_while(|at| *at <= 500);
            name_ends.all(|end| end == 0 || self.shows(&paths::join(&self.dir, &line[..end])))
        };
        output.split_inclusive('\n').filter(is_shown).collect()
    }

    async fn refusal_of_line(&self, machine: &dyn Machine, line: &str) -> Option<String> {
        let home = &machine.facts().home;
        let is_allowed = match &self.fence {
            None => self.spares_denied_files(machine, line, home).await,
            Some(fence) if fence.whole_lines.iter().any(|check| check == line) => true,
            Some(fence) => match shlex::split(line).filter(|_| fence.lets_start(line)) {
                Some(words) => self.keeps_to_the_fence(machine, &words, home).await,
                None => return Some("Without the sandbox, that command is not allowed.".into()),
            },
        };
        (!is_allowed).then(|| "That command names a file that is closed to you.".into())
    }

    async fn spares_denied_files(&self, machine: &dyn Machine, line: &str, home: &str) -> bool {
        for command in line.split([';', '&', '|', '\n']).filter(|_| !self.denials.is_empty()) {
            let words = shlex::split(command).unwrap_or_else(|| command.split(' ').map(Into::into).collect());
            // `:` parts a word too, for `git show HEAD:file`.
            let words: Vec<&str> = words.iter().flat_map(|word| word.split(['(', ')', '<', '>', '`', ':'])).collect();
            if !words.iter().any(|word| FILE_PRINTERS.split(' ').any(|printer| printer == paths::file_name(word))) {
                continue;
            }
            // Options name what to leave out: `--exclude=*.pem`, `-g '!dist'`.
            for operand in words.iter().filter(|word| !word.starts_with(['-', '!'])) {
                if !self.allows(machine, &self.locate(operand, home), Access::Read).await {
                    return false;
                }
            }
        }
        true
    }

    /// Any word may be a path. One that is only read and names nothing, such as a pattern, does no harm.
    async fn keeps_to_the_fence(&self, machine: &dyn Machine, words: &[String], home: &str) -> bool {
        let program = words.first().map_or("", String::as_str);
        for (at, word) in words.iter().enumerate().skip(1) {
            let is_changed = FILE_CHANGERS.contains(&program)
                || (program == "cp" && (at + 1 == words.len() || words.iter().any(|word| word.starts_with("-t"))))
                || word.starts_with("--out");
            let access = if is_changed { Access::Change } else { Access::Read };
            for path in possible_paths(word) {
                let Some(fixed) = before_wildcards(path) else { return false };
                let place = self.locate(fixed, home);
                let is_harmless = place == "/dev/null" || (!is_changed && machine.stat(&place).await.is_err());
                if !is_harmless && !self.allows(machine, &place, access).await {
                    return false;
                }
            }
        }
        true
    }

    /// Also by way of a link.
    async fn allows(&self, machine: &dyn Machine, place: &str, access: Access) -> bool {
        let real = real(machine, place).await;
        if self.denies(place, access) || self.denies(&real, access) {
            return false;
        }
        let Some(fence) = &self.fence else { return true };
        for folder in if access == Access::Change { &fence.writable } else { &fence.readable } {
            if let Some(inside) = paths::below(&self::real(machine, folder).await, &real) {
                return !has_closed_name(inside) && !files::passes_a_dead_link(machine, &real).await;
            }
        }
        false
    }

    fn denies(&self, place: &str, access: Access) -> bool {
        let mut binding = self.denials.iter().filter(|denial| access == Access::Change || !denial.may_read);
        binding.any(|denial| denial.covers(&self.tops, place))
    }

    fn locate(&self, word: &str, home: &str) -> String {
        // A shell reads these too. `~name` is someone's home folder, and counts as the user's.
        let Some(rest) = word.strip_prefix('~').or(word.strip_prefix("$HOME")) else {
            return paths::join(&self.dir, word);
        };
        let in_home = rest.find('/').map_or("", |slash| &rest[slash..]);
        sandbox::locate(&format!("~{in_home}"), home, &self.dir)
    }
}

impl Fence {
    fn lets_start(&self, line: &str) -> bool {
        let mut rests = self.line_starts.iter().filter_map(|start| line.strip_prefix(start));
        rests
            .any(|rest| (rest.is_empty() || rest.starts_with(' ')) && !rest.contains(|sign| SHELL_SIGNS.contains(sign)))
    }
}

/// A path may also be an option's value, as in `--file=x` or `-f/x`, or one of several in braces.
fn possible_paths(word: &str) -> Vec<&str> {
    let value = match word.strip_prefix('-') {
        _ if word.starts_with("--exclude") => "",
        Some(option) => {
            option.split_once('=').map_or(option.trim_start_matches(char::is_alphanumeric), |(_, value)| value)
        }
        None => word,
    };
    value.split(['{', ',', '}']).chain([value]).filter(|path| !path.is_empty()).collect()
}

/// The folder that a pattern starts in, or all of a plain path. `None` if a wildcard could lead to what is closed.
fn before_wildcards(path: &str) -> Option<&str> {
    let Some(first) = path.find(WILDCARDS) else { return Some(path) };
    let start = path[..first].rfind('/').map_or(0, |slash| slash + 1);
    // A shell's wildcard stands for no leading dot.
    let mut dotted = path[start..].split('/').filter(|name| name.starts_with('.'));
    let is_risky = |name: &str| CLOSED_NAMES.iter().chain(&[".."]).any(|closed| fast_glob::glob_match(name, closed));
    (!dotted.any(is_risky)).then(|| &path[..start])
}

fn has_closed_name(path: &str) -> bool {
    let is_closed = |name: &str| CLOSED_NAMES.iter().any(|closed| fast_glob::glob_match(closed, name));
    path.to_lowercase().split('/').any(is_closed)
}

async fn real(machine: &dyn Machine, path: &str) -> String {
    files::real_place(machine, path).await.unwrap_or_else(|_| path.into())
}
