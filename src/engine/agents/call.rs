//! One try at a request, as a back end is given it.

use jiff::SignedDuration;
use serde_json::Value;

use super::{Denial, Request};
use crate::base::failure::Result;
use crate::base::{paths, text};
use crate::engine::sandbox::AgentShell;
use crate::system::files;
use crate::system::machine::Machine;

pub struct Call<'a> {
    pub request: &'a Request,
    pub schema: &'a Value,
    /// What was wrong with the last reply.
    pub correction: Option<&'a str>,
    /// An earlier try was ended before it could reply.
    pub was_cut_short: bool,
    /// Its share of the money. It may make no request to the model once it has spent this.
    pub usd: f64,
    /// It is ended after this long.
    pub time: SignedDuration,
    /// A private folder for files that the session reads.
    pub scratch: &'a str,
    /// Its way into the walls, if it has a shell there.
    pub shell: Option<&'a AgentShell>,
    /// What another host's settings keep from agents. [`super::Agents::command`] fills it in.
    pub denials: &'a [Denial],
}

impl Call<'_> {
    pub(super) fn prompt(&self) -> String {
        let mut paragraphs = vec![self.request.prompt.clone()];
        if let Some(fault) = self.correction {
            paragraphs.push(format!("An earlier reply to this task was refused: {fault}."));
        }
        if self.was_cut_short && self.request.tools.edits() {
            paragraphs.push(include_str!("cut-short.md").trim().into());
        }
        paragraphs.push(include_str!("time.md").trim().replace("{time}", &text::span(self.time)));
        paragraphs.join("\n\n")
    }

    /// How long a shell command may take unless the agent says otherwise. The hosts' two minutes are too few for a suite.
    pub(super) fn shell_milliseconds(&self) -> String {
        self.time.min(SignedDuration::from_mins(15)).as_millis().to_string()
    }

    /// For settings that may hold a key, since anyone can read a process's arguments. Returns the file's path.
    pub(super) async fn store_settings(&self, machine: &dyn Machine, json: &str) -> Result<String> {
        let path = self.scratch_file(json, "json");
        files::replace_unsynced(machine, &path, json.as_bytes()).await?;
        Ok(path)
    }

    /// What goes into the system prompt.
    pub(super) fn shared_text(&self) -> String {
        format!("{}\n{}", include_str!("unattended.md"), self.request.shared)
    }

    /// Hosts cache the system prompt, and take long additions to it only from a file. Returns that file's path.
    pub(super) async fn store_shared(&self, machine: &dyn Machine) -> Result<String> {
        self.store_text(machine, &self.shared_text()).await
    }

    /// Returns the path of a file that holds `text`.
    pub(super) async fn store_text(&self, machine: &dyn Machine, text: &str) -> Result<String> {
        let path = self.scratch_file(text, "md");
        if !files::exists(machine, &path).await? {
            files::replace_private(machine, &path, text.as_bytes()).await?;
        }
        Ok(path)
    }

    fn scratch_file(&self, content: &str, extension: &str) -> String {
        let hash = text::sha256(content.as_bytes());
        paths::join(self.scratch, &format!("{}.{extension}", &hash[..16]))
    }
}
