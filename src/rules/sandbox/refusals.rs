//! What the walls refused, and the opening that would allow it.
//!
//! The proxy names each host that it turns away. The kernel only fails a call, so the rest is read from what the
//! command printed.

use regex_lite::Regex;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::bounds::is_within;
use super::openings::{add_once, locate};
use super::places::OTHERS_FOLDERS;
use super::{Bounds, SHARED_FOLDERS};
use crate::base::{paths, text};

/// Output with none of these words, in any case, tells of no refusal.
pub const SIGNS_OF_REFUSAL: &str = "read-only file|erofs|not permitted|denied|no such file|enoent|not found|cannot find|refused|connect|unable to|\
    not exist|n't exist|cannot open|can't open|could not|failed to";
const FAILED_WRITE: &str = "read-only file|erofs|not permitted";
const FAILED_CONNECTION: &str = "refused|connect|reach";
/// Only so much of each end of the output is searched.
const SEARCHED_BYTES: usize = 32_000;
/// They hold a folder for each program, and that is the one to open.
const SHARED_HOME_FOLDERS: [&str; 6] =
    [".local/share", ".local/state", "Library/Caches", ".local", ".cache", ".config"];

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Refusal {
    Domain(String),
    Port(u16),
    Socket(String),
    Read(String),
    Write(String),
    /// A tool missed what it may have written to the scratch home in an earlier command.
    Forgotten(String),
    Variable(String),
    /// By a rule in the settings of the person's host.
    Denied(String),
    Git,
    Checkout,
}

/// What may have been a refusal, depending on what there is outside the walls.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Suspect {
    Certain(Refusal),
    /// If a server listens there.
    Port(u16),
    /// If something is there.
    Hidden(String),
}

impl Refusal {
    pub fn describe(&self) -> String {
        match self {
            Self::Domain(host) => format!("The sandbox refused a connection to {host}"),
            Self::Port(port) => format!("The sandbox refused a connection to this machine's port {port}"),
            Self::Socket(path) => format!("The sandbox hides the socket {path}"),
            Self::Read(path) => format!("The sandbox hides {path}"),
            Self::Write(path) => format!("The sandbox refused a write in {path}"),
            Self::Forgotten(path) => format!("The sandbox does not keep what earlier commands wrote in {path}"),
            Self::Variable(name) => format!("The sandbox does not pass in the variable {name}"),
            Self::Denied(path) => format!("The sandbox hides {path}, since a deny rule of the person's names it"),
            Self::Git => "The sandbox keeps git read-only: Thirdshift makes the commits".into(),
            Self::Checkout => "The sandbox hides the person's own checkout: use the worktree's files".into(),
        }
    }

    /// The line for the project's config, where there is one.
    pub fn opening(&self) -> Option<String> {
        let (key, value) = match self {
            Self::Domain(host) => ("domains", json!(host)),
            Self::Port(port) => ("ports", json!(port)),
            Self::Socket(path) => ("sockets", json!(path)),
            Self::Read(path) => ("read", json!(path)),
            Self::Write(path) | Self::Forgotten(path) => ("write", json!(path)),
            Self::Variable(name) => ("variables", json!(name)),
            Self::Denied(_) | Self::Git | Self::Checkout => return None,
        };
        Some(format!(r#""sandbox": {{ "{key}": [{value}] }}"#))
    }

    /// One line, for the end of a command's output.
    pub fn explain(&self) -> String {
        match self.opening() {
            Some(opening) => format!("{}. A person can allow it in the project's config: {opening}\n", self.describe()),
            None => format!("{}.\n", self.describe()),
        }
    }

    /// For a [`Suspect::Hidden`] that is there.
    pub fn of_hidden(path: &str, is_socket: bool, bounds: &Bounds) -> Self {
        if bounds.checkouts.iter().any(|checkout| is_within(checkout, path)) {
            Self::Checkout
        } else if is_socket {
            Self::Socket(from_home(path, bounds))
        } else {
            Self::Read(from_home(path, bounds))
        }
    }

    /// For a [`Suspect::Hidden`] that is not there outside either.
    pub fn of_missing(path: &str, bounds: &Bounds) -> Option<Self> {
        let place = place_to_open(path, bounds);
        let is_a_tools_store = ["~/.cache/", "~/.local/share/"].iter().any(|store| place.starts_with(store));
        (is_a_tools_store && !place.ends_with("/thirdshift")).then_some(Self::Forgotten(place))
    }
}

pub fn suspects(output: &str, bounds: &Bounds) -> Vec<Suspect> {
    let pattern = |pattern: &str| Regex::new(pattern).expect("the pattern is valid");
    let has_words = |words: &str, line: &str| words.split('|').any(|word| line.contains(word));
    let path_pattern = pattern(r#"(?:^|[\s'"`‘“(=]|unix://)(~?/[^\s'"`’”:,;()]+)"#);
    let port_pattern = pattern(r"(?:[\w\]]:|port[ =]|', )(\d{4,5})\b");
    let searched = text::head_and_tail(output, 2 * SEARCHED_BYTES);

    let mut suspects = Vec::new();
    for line in searched.lines() {
        let lower = line.to_ascii_lowercase();
        if !has_words(SIGNS_OF_REFUSAL, &lower) && !has_words(FAILED_CONNECTION, &lower) {
            continue;
        }
        for denied in &bounds.denied {
            // A program often names it from its own folder.
            let name = paths::file_name(denied);
            if line.split(|c: char| c.is_whitespace() || "/'\"`‘’:".contains(c)).any(|word| word == name) {
                add_once(&mut suspects, Suspect::Certain(Refusal::Denied(name.into())));
            }
        }
        for found in path_pattern.captures_iter(line) {
            let path = locate(found[1].trim_end_matches('.'), &bounds.home, "/");
            if let Some(suspect) = suspect_path(path, has_words(FAILED_WRITE, &lower), bounds) {
                add_once(&mut suspects, suspect);
            }
        }
        let ports = port_pattern.captures_iter(&lower).filter_map(|found| found[1].parse().ok());
        for port in ports.filter(|port| has_words(FAILED_CONNECTION, &lower) && !bounds.ports.contains(port)) {
            add_once(&mut suspects, Suspect::Port(port));
        }
    }
    // A short or plain name, such as `DEBUG`, turns up by chance.
    let is_telling = |word: &&str| word.len() > 5 && (word.contains('_') || word.starts_with("PG"));
    for word in searched.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').filter(is_telling) {
        if bounds.withheld.iter().any(|name| name == word) && !word.starts_with("npm_") {
            add_once(&mut suspects, Suspect::Certain(Refusal::Variable(word.into())));
        }
    }
    suspects
}

fn suspect_path(path: String, is_failed_write: bool, bounds: &Bounds) -> Option<Suspect> {
    if bounds.denied.iter().any(|denied| is_within(denied, &path)) {
        None
    } else if is_within(&bounds.git_dir, &path) {
        is_failed_write.then_some(Suspect::Certain(Refusal::Git))
    } else if bounds.checkouts.iter().any(|checkout| is_within(checkout, &path)) && bounds.hides(&path) {
        Some(Suspect::Certain(Refusal::Checkout))
    } else if bounds.hides(&path) {
        // These have a stand-in.
        let is_a_top = SHARED_FOLDERS.iter().chain(&OTHERS_FOLDERS).any(|folder| *folder == path);
        (!is_a_top && path != bounds.home).then_some(Suspect::Hidden(path))
    } else if is_failed_write && !bounds.lets_write(&path) && !is_a_program(&path) {
        Some(Suspect::Certain(Refusal::Write(place_to_open(&path, bounds))))
    } else {
        None
    }
}

/// A complaint often starts with the path of the program that makes it.
fn is_a_program(path: &str) -> bool {
    paths::parent(path).is_some_and(|folder| ["/bin", "/usr/bin"].contains(&folder))
}

/// One opening for all that a program writes there.
fn place_to_open(path: &str, bounds: &Bounds) -> String {
    let Some(in_home) = paths::below(&bounds.home, path) else {
        return paths::parent(path).filter(|folder| *folder != "/").unwrap_or(path).into();
    };
    let shared = SHARED_HOME_FOLDERS.iter().find(|folder| paths::below(folder, in_home).is_some());
    let depth = 1 + shared.map_or(0, |folder| folder.split('/').count());
    format!("~/{}", in_home.split('/').take(depth).collect::<Vec<_>>().join("/"))
}

fn from_home(path: &str, bounds: &Bounds) -> String {
    paths::below(&bounds.home, path).map_or_else(|| path.into(), |rest| format!("~/{rest}"))
}
