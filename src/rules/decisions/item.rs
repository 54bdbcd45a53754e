//! One piece of work, wherever it was written down.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::{Ticket, TicketSource, layout, title, wording};
use crate::base::json;
use crate::base::paths;
use crate::base::text::sha256;
use crate::rules::backlog::{Backlog, Kind, UnitId};
use crate::rules::review::stamp::without_stamps;

const LONGEST_SLUG: usize = 48;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Item {
    /// Names its record, its agreement and its branch. Safe as a file name and in a git ref.
    pub key: String,
    /// For a backlog entry, a name that [`Backlog::find`] takes.
    pub title: String,
    pub source: Source,
    /// The entry's own words, without gate lines. Empty where the spec is the whole item.
    pub entry: String,
    pub spec: Option<Spec>,
    /// The open entries that it waits for. No agreement covers them: shipping other work changes them.
    pub blockers: Vec<String>,
    pub externals: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(remote = "Self", rename_all = "camelCase")]
pub enum Source {
    Backlog {
        kind: Kind,
    },
    Spec,
    /// Drafted by a session's agent. Its spec is in our state, in no working tree.
    Conversation,
    Ticket(Ticket),
    /// A sentence that a person typed after `run` or `night`.
    Words,
}
json::tagged!(Source, "from");

/// A spec file, an entry's breakout, or the draft of a conversation.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Spec {
    /// From the top of the worktree. Absent for a draft, and for a file outside the repository.
    pub path: Option<String>,
    /// As in the file, stamps included.
    pub text: String,
}

impl Item {
    /// `path` is from the top of the worktree, or absolute for a file outside it.
    pub fn of_spec(path: &str, text: String) -> Self {
        let name = paths::file_name(path);
        let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
        let title = title::of_file(&text).unwrap_or_else(|| stem.to_owned());
        let spec = Spec { path: (!paths::is_absolute(path)).then(|| path.to_owned()), text };
        Self::of_document(marked(&slug(stem), path), title, Source::Spec, spec)
    }

    pub fn of_conversation(key: &str, text: String) -> Self {
        let title = layout::first_heading(&text).unwrap_or_else(|| key.to_owned());
        Self::of_document(key.to_owned(), title, Source::Conversation, Spec { path: None, text })
    }

    /// `time` counts from 1, for the same words asked for again after their work was merged.
    pub fn of_words(words: &str, time: u32) -> Self {
        let words = words.trim().replace("\r\n", "\n");
        let key = marked(&slug(&wording::title_of(&words)), &format!("{time}\n{words}"));
        Self::of_keyed_words(&key, words)
    }

    pub fn of_keyed_words(key: &str, words: String) -> Self {
        Self {
            key: key.into(),
            title: wording::title_of(&words),
            source: Source::Words,
            entry: words,
            spec: None,
            blockers: Vec::new(),
            externals: Vec::new(),
        }
    }

    pub fn of_ticket(ticket: Ticket, title: &str, text: &str) -> Self {
        let key = ticket.name.trim_start_matches('#').to_lowercase();
        let (blockers, externals) = Default::default();
        let source = Source::Ticket(ticket);
        Self { key, title: title.into(), source, entry: text.into(), spec: None, blockers, externals }
    }

    pub fn ticket(&self) -> Option<&Ticket> {
        if let Source::Ticket(ticket) = &self.source { Some(ticket) } else { None }
    }

    /// Its number, if it is a GitHub issue.
    pub fn github_issue(&self) -> Option<u64> {
        match self.ticket()?.source {
            TicketSource::GitHub(number) => Some(number),
            TicketSource::Jira => None,
        }
    }

    pub fn is_from_jira(&self) -> bool {
        self.ticket().is_some_and(|ticket| ticket.source == TicketSource::Jira)
    }

    pub fn conversation_key(title: &str, session: &str) -> String {
        marked(&slug(title), &format!("{session}\n{title}"))
    }

    /// All that the item asks for: the entry, then the spec without its stamps.
    pub fn text(&self) -> String {
        let spec = self.spec.as_ref().map(|spec| without_stamps(&spec.text)).unwrap_or_default();
        format!("{}\n\n{spec}", self.entry).trim_matches('\n').to_owned()
    }

    pub fn is_quick_win(&self) -> bool {
        self.source == Source::Backlog { kind: Kind::QuickWin }
    }

    /// Small work and a typed sentence start with no questions.
    pub fn needs_intake(&self) -> bool {
        !self.is_quick_win() && self.source != Source::Words
    }

    /// `feature`, `spec`, …
    pub fn noun(&self) -> &'static str {
        match self.source {
            Source::Backlog { kind } => kind.noun(),
            Source::Spec => "spec",
            Source::Conversation => "draft from a conversation",
            Source::Ticket(_) => "ticket",
            Source::Words => "your words",
        }
    }

    /// What to type after a command to name this item.
    pub fn argument(&self) -> &str {
        match (&self.source, &self.spec) {
            (Source::Spec, Some(Spec { path: Some(path), .. })) => path,
            (Source::Ticket(Ticket { name, source: TicketSource::Jira, .. }), _) => name,
            _ => &self.key,
        }
    }

    fn of_document(key: String, title: String, source: Source, spec: Spec) -> Self {
        let (blockers, externals) = Default::default();
        Self { key, title, source, entry: String::new(), spec: Some(spec), blockers, externals }
    }
}

/// A backlog's units as items, each with a key of its own.
pub struct BacklogItems<'a> {
    backlog: &'a Backlog,
    folder: &'a str,
    keys: Vec<String>,
}

impl<'a> BacklogItems<'a> {
    /// `folder` is the backlog's, from the top of the worktree.
    pub fn new(backlog: &'a Backlog, folder: &'a str) -> Self {
        let mut keys: Vec<String> = backlog.ids().map(|id| title_key(backlog.name(id))).collect();
        let mut uses: FxHashMap<String, usize> = FxHashMap::default();
        keys.iter().for_each(|key| *uses.entry(key.clone()).or_default() += 1);
        for (id, key) in keys.iter_mut().enumerate().filter(|(_, key)| uses[key.as_str()] > 1) {
            *key = marked(key, &backlog.own_text(id));
        }
        Self { backlog, folder, keys }
    }

    pub fn key(&self, id: UnitId) -> &str {
        &self.keys[id]
    }

    pub fn with_key(&self, key: &str) -> Option<UnitId> {
        self.keys.iter().position(|own| own == key)
    }

    pub fn item(&self, id: UnitId) -> Item {
        let backlog = self.backlog;
        let unit = &self.backlog.units[id];
        let entry = self.backlog.entry(id);
        let path = entry.breakout.as_deref().map(|breakout| paths::join(self.folder, breakout));
        Item {
            key: self.keys[id].clone(),
            title: backlog.name(id).to_owned(),
            source: Source::Backlog { kind: entry.kind },
            entry: backlog.own_text(id),
            spec: backlog.breakout_text(id).map(|text| Spec { path, text: text.to_owned() }),
            blockers: unit.blockers.iter().map(|blocker| backlog.name(blocker.unit).to_owned()).collect(),
            externals: unit.externals.clone(),
        }
    }
}

/// The slug alone where it says all that the title does: "Support C++" and "Support C#" must differ.
fn title_key(title: &str) -> String {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || " -:,.'’`\"()".contains(c);
    let slug = slug(title);
    let is_whole = title.len() <= LONGEST_SLUG && title.chars().all(is_plain) && !slug.is_empty();
    if is_whole { slug } else { marked(&slug, title) }
}

fn slug(text: &str) -> String {
    let text = text.to_lowercase().replace(['\'', '’'], "");
    let mut slug = String::new();
    for word in text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()) {
        if slug.len() + word.len() >= LONGEST_SLUG + usize::from(slug.is_empty()) {
            break;
        }
        slug.extend([if slug.is_empty() { "" } else { "-" }, word]);
    }
    slug
}

fn marked(slug: &str, identity: &str) -> String {
    format!("{}-{}", if slug.is_empty() { "item" } else { slug }, &sha256(identity.as_bytes())[..6])
}
