//! One try at a request, as a back end is given it.

use serde_json::Value;

use super::Request;
use crate::base::failure::Result;
use crate::base::{paths, text};
use crate::system::files;
use crate::system::machine::Machine;

pub struct Call<'a> {
    pub request: &'a Request,
    pub schema: &'a Value,
    /// What was wrong with the last reply.
    pub correction: Option<&'a str>,
    pub usd_left: f64,
    /// A private folder for files that the session reads.
    pub scratch: &'a str,
}

impl Call<'_> {
    pub(super) fn prompt(&self) -> String {
        let prompt = &self.request.prompt;
        match self.correction {
            Some(fault) => format!("{prompt}\n\nAn earlier reply to this task was refused: {fault}."),
            None => prompt.clone(),
        }
    }

    /// Hosts cache the system prompt, and take long additions to it only from a file. Returns that file's path.
    pub(super) async fn store_shared(&self, machine: &dyn Machine) -> Result<String> {
        let shared = format!("{}\n{}", include_str!("unattended.md"), self.request.shared);
        let hash = text::sha256(shared.as_bytes());
        let path = paths::join(self.scratch, &format!("{}.md", &hash[..16]));
        if !files::exists(machine, &path).await? {
            files::replace_private(machine, &path, shared.as_bytes()).await?;
        }
        Ok(path)
    }
}
