//! What each agent was asked, said and ran: one text file for each try, in the run's folder.

mod live;
mod turns;

use std::collections::VecDeque;
use std::rc::Rc;

use serde::Serialize;
use tsify::Tsify;

pub use self::live::LiveTranscript;
use super::Folder;
use super::journal::CallRecord;
use crate::base::failure::{Failure, Result};
use crate::base::secrets::{Secrets, secrets};
use crate::base::text::{count, head_and_tail};
use crate::base::{excerpt, paths};
use crate::system::files;
use crate::system::machine::Machine;

pub const FOLDER: &str = "transcripts";
/// Of one transcript. Past it, the middle is left out.
const MOST_BYTES: usize = 256 * 1024;
/// Of one prompt, remark, command or output, likewise.
const MOST_TURN_BYTES: usize = 8 * 1024;

#[derive(Debug, Clone, Serialize, Tsify)]
pub struct Transcript {
    /// Its file's name, such as `0002-reviewer.txt`.
    pub name: String,
    pub role: String,
}

/// Takes in an agent's output as it comes, so that a call which is cut short has a transcript too.
#[derive(Clone)]
pub struct Recorder {
    secrets: Rc<Secrets>,
    start: String,
    end: VecDeque<String>,
    end_bytes: usize,
    left_out: usize,
    has_heard_agent: bool,
    /// The turns since [`Self::take_news`].
    news: String,
}

impl Recorder {
    pub fn new(secrets: Rc<Secrets>) -> Self {
        Self {
            secrets,
            start: String::new(),
            end: VecDeque::new(),
            end_bytes: 0,
            left_out: 0,
            has_heard_agent: false,
            news: String::new(),
        }
    }

    /// Takes in one line of any back end's output. Says whether it told of any step.
    pub fn read(&mut self, line: &str) -> bool {
        let turns = turns::in_line(line);
        for turn in &turns {
            self.has_heard_agent = true;
            self.add(&turn.label, &turn.text);
        }
        !turns.is_empty()
    }

    pub fn has_heard_agent(&self) -> bool {
        self.has_heard_agent
    }

    /// What its process printed on stderr. A user's own command tells its steps there, so it has more room than a turn.
    pub fn add_log(&mut self, stderr: &str) {
        let log = self.cleaned(stderr);
        let mut rest = log.as_str();
        while !rest.is_empty() {
            let fits = &rest[..rest.floor_char_boundary(MOST_TURN_BYTES - 100)];
            let length = if fits == rest { rest.len() } else { fits.rfind('\n').map_or(fits.len(), |end| end + 1) };
            self.add_cleaned("Log", &rest[..length]);
            rest = &rest[length..];
        }
    }

    pub fn add_ending(&mut self, call: &CallRecord) {
        if !self.has_heard_agent {
            let tools: Vec<String> = call.tools.iter().map(|used| format!("{} {}", used.tool, used.target)).collect();
            self.add("Used", &tools.join("\n"));
        }
        self.add("Replied", &call.reply.as_ref().map(|reply| format!("{reply:#}")).unwrap_or_default());
        self.add("Gave no usable reply", call.fault.as_deref().unwrap_or_default());
    }

    pub fn add(&mut self, label: &str, text: &str) {
        self.add_cleaned(&self.cleaned(label), &self.cleaned(text));
    }

    /// It comes before any cut, so that no half of a secret is left.
    fn cleaned(&self, text: &str) -> String {
        secrets(&self.secrets.redact(&excerpt::without_colours(text)))
    }

    fn add_cleaned(&mut self, label: &str, text: &str) {
        if text.trim().is_empty() {
            return;
        }
        let turn = head_and_tail(&format!("[{label}]\n{}", text.trim_matches('\n')), MOST_TURN_BYTES) + "\n\n";
        self.news += &turn;
        if self.end.is_empty() && self.start.len() + turn.len() <= MOST_BYTES / 3 {
            self.start += &turn;
            return;
        }
        self.end_bytes += turn.len();
        self.end.push_back(turn);
        while self.start.len() + self.end_bytes > MOST_BYTES
            && let Some(oldest) = self.end.pop_front()
        {
            self.end_bytes -= oldest.len();
            self.left_out += 1;
        }
    }

    fn take_news(&mut self) -> String {
        std::mem::take(&mut self.news)
    }

    /// `lines` of stderr as turns. `None` if a secret runs into them from those `before`.
    fn log_on_its_own(&self, before: &str, lines: &str) -> Option<String> {
        let is_apart = self.cleaned(&[before, lines].concat()) == self.cleaned(before) + &self.cleaned(lines);
        let mut alone = Self::new(self.secrets.clone());
        alone.add_log(lines);
        is_apart.then(|| alone.into_text())
    }

    fn into_text(self) -> String {
        let mut text = self.start;
        if self.left_out > 0 {
            text += &format!("[… {} left out …]\n\n", count(self.left_out, "step"));
        }
        text.extend(self.end);
        text
    }
}

/// In the order that the agents began.
pub async fn list(machine: &dyn Machine, folder: &Folder) -> Result<Vec<Transcript>> {
    let mut names = files::file_names(machine, &folder.path(FOLDER)).await?;
    names.sort();
    let transcript = |name: String| {
        let (_, role) = name.strip_suffix(".txt")?.split_once('-')?;
        Some(Transcript { role: role.into(), name })
    };
    Ok(names.into_iter().filter_map(transcript).collect())
}

/// `name` may be anybody's text: it becomes a path only once it has been found in the list.
pub async fn read(machine: &dyn Machine, folder: &Folder, name: &str) -> Result<String> {
    if !list(machine, folder).await?.iter().any(|known| known.name == name) {
        return Err(Failure::usage(format!("{} has no such transcript.", folder.id)));
    }
    let bytes = machine.read(&paths::join(&folder.path(FOLDER), name)).await?;
    Ok(String::from_utf8_lossy(&bytes).into())
}
