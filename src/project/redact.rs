//! Taking secrets and local paths out of text that is stored or posted.

use regex_lite::{NoExpand, Regex};

use crate::base::failure::Result;
use crate::base::secrets::{Secrets, secrets, without_random_words};
use crate::base::text::{clip, one_line};
use crate::project::Project;
use crate::system::machine::Machine;

/// Takes out the secrets that it knows, whatever has the shape of one, and this machine's folders.
#[derive(Debug, Clone, Default)]
pub struct Redactor {
    known: Secrets,
    folders: Vec<Folder>,
}

#[derive(Debug, Clone)]
struct Folder {
    pattern: Regex,
    shown_as: &'static str,
}

impl Redactor {
    /// Knows the secrets among our own variables.
    pub fn of(machine: &dyn Machine) -> Self {
        Self::with(super::secrets::in_environment(machine))
    }

    pub fn with(known: Secrets) -> Self {
        Self { known, folders: Vec::new() }
    }

    /// For text that leaves the machine.
    pub fn knowing(machine: &dyn Machine, project: &Project, known: &Secrets) -> Result<Self> {
        let facts = machine.facts();
        let mut redactor = Self::with(known.clone());
        redactor.hide(project.main_checkout(), r"-worktrees(?:[/\\][\w.-]+)?", ".");
        redactor.hide(&project.require_repository()?.root, "", ".");
        redactor.hide(project.main_checkout(), "", ".");
        redactor.hide(facts.var("TMPDIR").unwrap_or_default(), "", "$TMPDIR");
        redactor.hide(&facts.home, "", "~");
        Ok(redactor)
    }

    pub fn clean(&self, text: &str) -> String {
        let mut text = secrets(&self.known.redact(text));
        for Folder { pattern, shown_as } in &self.folders {
            text = pattern.replace_all(&text, NoExpand(shown_as)).into();
        }
        text
    }

    /// What a tool was called on, as one short line. It is cut last, so that no half of a secret is left.
    pub fn target(&self, text: &str) -> String {
        // Further lines are mostly the content of a file.
        let first = text.trim_start().replace("\\\n", " ");
        let mut cleaned = self.clean(&clip(first.lines().next().unwrap_or_default(), 600));
        // A file's path has no arguments, and an edit is known by it.
        if cleaned.contains(' ') || cleaned.contains("://") {
            cleaned = without_random_words(&cleaned);
        }
        clip(&one_line(&cleaned), 200)
    }

    /// `ending` is a pattern for what follows the folder's name.
    fn hide(&mut self, folder: &str, ending: &str, shown_as: &'static str) {
        let folder = folder.trim_end_matches('/');
        // A folder at the top, such as `/app` in a container, names nobody and is also a route.
        if folder.matches('/').count() > 1 {
            let pattern = format!(r"{}{ending}\b", regex_lite::escape(folder).replace('/', r"[/\\]"));
            self.folders.extend(Regex::new(&pattern).ok().map(|pattern| Folder { pattern, shown_as }));
        }
    }
}
