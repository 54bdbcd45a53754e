//! Taking secrets and local paths out of text that is stored or posted.

use regex_lite::{NoExpand, Regex};

use crate::base::failure::Result;
use crate::base::paths;
use crate::base::secrets::{MARK, secrets};
use crate::base::text::{clip, one_line};
use crate::project::Project;
use crate::system::machine::{Facts, Machine};

/// A shorter value is too likely to turn up by chance.
const SHORTEST_SECRET: usize = 8;
/// Lowercase letters up to this many are a word, such as `password` or `development`, and keep nobody out.
const LONGEST_WORD: usize = 15;
/// Also knows this machine's own secrets and folders.
#[derive(Debug, Clone, Default)]
pub struct Redactor {
    values: Vec<String>,
    folders: Vec<(Regex, &'static str)>,
}

impl Redactor {
    /// Knows the values of the variables that are named as secrets.
    pub fn of(facts: &Facts) -> Self {
        let mut redactor = Self::default();
        redactor.learn(facts.env.iter().filter_map(|(name, value)| Some((name.as_str(), value.as_deref()?))));
        redactor
    }

    /// For text that leaves the machine. `settings` are files such as `.env`, from the project's root.
    pub async fn for_posting(machine: &dyn Machine, project: &Project, settings: &[String]) -> Result<Self> {
        let mut redactor = Self::of(machine.facts());
        for file in settings {
            let bytes = machine.read(&paths::join(&project.root, file)).await.unwrap_or_default();
            let text = String::from_utf8_lossy(&bytes);
            let pairs = text.lines().filter_map(|line| line.split_once('='));
            redactor.learn(pairs.map(|(name, value)| (name, setting_value(value))));
        }
        let main = project.main_checkout();
        let top = &project.require_repository()?.root;
        let temporary = machine.facts().var("TMPDIR").unwrap_or_default();
        for (folder, inside, name) in [
            (main, r"-worktrees(?:[/\\][\w.-]+)?", "."),
            (top, "", "."),
            (main, "", "."),
            (temporary, "", "$TMPDIR"),
            (&machine.facts().home, "", "~"),
        ] {
            // A folder at the top, such as `/app` in a container, names nobody and is also a route.
            let folder = folder.trim_end_matches('/');
            if folder.matches('/').count() > 1 {
                let pattern = format!(r"{}{inside}\b", regex_lite::escape(folder).replace('/', r"[/\\]"));
                redactor.folders.extend(Regex::new(&pattern).ok().map(|pattern| (pattern, name)));
            }
        }
        Ok(redactor)
    }

    pub fn clean(&self, text: &str) -> String {
        let text = secrets(&self.without_known(text));
        self.folders.iter().fold(text, |text, (folder, name)| folder.replace_all(&text, NoExpand(name)).into())
    }

    /// Takes out only this machine's own secrets, for a log that must stay exact.
    pub fn without_known(&self, text: &str) -> String {
        self.values.iter().fold(text.to_owned(), |text, value| text.replace(value, MARK))
    }

    /// The secrets of this machine that `text` holds.
    pub fn known_in<'a>(&'a self, text: &'a str) -> impl Iterator<Item = &'a str> {
        self.values.iter().map(String::as_str).filter(|value| text.contains(value))
    }

    /// What a tool was called on, as one short line. It is cut last, so that no half of a secret is left.
    pub fn target(&self, text: &str) -> String {
        // Further lines are mostly the content of a file.
        let first = text.trim_start().replace("\\\n", " ");
        clip(&one_line(&self.clean(&clip(first.lines().next().unwrap_or_default(), 600))), 200)
    }

    fn learn<'a>(&mut self, pairs: impl Iterator<Item = (&'a str, &'a str)>) {
        let is_secret = |name: &str| {
            let words = ["TOKEN", "SECRET", "PASSWORD", "PASSWD", "PASS", "PASSPHRASE", "KEY", "APIKEY", "PAT", "DSN"];
            let name = name.trim().to_uppercase();
            !name.starts_with("GIT_CONFIG_") && name.split(['_', ' ', '\u{feff}']).any(|word| words.contains(&word))
        };
        let is_word = |value: &str| value.len() <= LONGEST_WORD && value.bytes().all(|byte| byte.is_ascii_lowercase());
        let secret = pairs.filter(|(name, value)| value.len() >= SHORTEST_SECRET && !is_word(value) && is_secret(name));
        self.values.extend(secret.map(|(_, value)| value.to_owned()));
        self.values.sort_by_key(|value| std::cmp::Reverse(value.len()));
    }
}

/// What follows the `=` in a `.env` file, without its quotes or a comment.
fn setting_value(written: &str) -> &str {
    let written = written.trim();
    match written.strip_prefix(['"', '\'']) {
        Some(inside) => inside.split(&written[..1]).next().unwrap_or_default(),
        None => written.split(" #").next().unwrap_or_default().trim_end(),
    }
}
