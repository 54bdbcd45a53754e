//! What the editor offers after an edit that may have done more, or less, than the person meant.

use serde::Serialize;
use tsify::Tsify;

use crate::base::text::count;
use crate::rules::backlog::{Backlog, Graduation, Index, Request, Sources, apply_splices};

/// Planning each one resolves the whole backlog.
const MOST_DRAFTS: usize = 2;

#[derive(Serialize, Tsify)]
pub struct EditorOffer {
    pub words: String,
    /// Its button's.
    pub label: String,
    /// Each file that it changes, with the new text.
    #[serde(skip)]
    pub(super) files: Vec<(String, String)>,
}

/// The files as they were before links began to break.
pub(super) struct Unbroken {
    sources: Sources,
    broken_links: usize,
}

impl Unbroken {
    pub fn new(backlog: &Backlog) -> Self {
        Self { sources: backlog.sources.clone(), broken_links: backlog.broken_links().count() }
    }

    pub fn follow(&mut self, backlog: &Backlog) {
        if backlog.broken_links().count() <= self.broken_links {
            *self = Self::new(backlog);
        }
    }

    pub fn offer_to_follow_renames(&self, backlog: &Backlog) -> Option<EditorOffer> {
        if backlog.broken_links().count() <= self.broken_links {
            return None;
        }
        let relinks = backlog.relinks(&self.sources);
        let title = &relinks.first()?.new_title;
        let relinks: Vec<_> = relinks.iter().filter(|relink| relink.new_title == *title).collect();
        let changed_file = |index: Index| {
            let splices: Vec<_> = relinks.iter().filter(|it| it.index == index).map(|it| &it.splice).collect();
            let text = backlog.sources.text(index.file()).filter(|_| !splices.is_empty())?;
            Some((index.file().to_owned(), apply_splices(text, splices)))
        };
        let links = count(relinks.len(), "link");
        Some(EditorOffer {
            words: format!("The new title \"{title}\" broke {links}."),
            label: format!("Update {links}"),
            files: Index::ALL.into_iter().filter_map(changed_file).collect(),
        })
    }
}

/// A new index ends with its Exploring section, so an entry typed at the end is a draft.
pub(super) fn offers_to_graduate(backlog: &Backlog, features_on_disk: &str) -> Vec<EditorOffer> {
    let document = backlog.sources.document(Index::Features);
    let heading = |start: usize| document.text[start..].lines().next().unwrap_or_default().trim_end();
    let typed = backlog.drafts().filter(|draft| !features_on_disk.contains(heading(draft.span.start)));
    let offers = typed.take(MOST_DRAFTS).filter_map(|draft| {
        let graduation = Graduation { title: draft.title.clone(), ..Graduation::default() };
        Some(EditorOffer {
            words: format!("\"{}\" is under Exploring, so it is a draft and will not be built.", draft.title),
            label: "Make it a feature".into(),
            files: backlog.plan(&Request::Graduate(graduation)).ok()?.files,
        })
    });
    offers.collect()
}
