//! The files in the page: what is on disk, what was typed since, and what is supposed to have shipped.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use tsify::Tsify;

use super::offers::{Unbroken, offers_to_graduate};
use super::snapshot::top_files;
use super::{EditorChange, EditorOffer, Scene, Snapshot, editor};
use crate::project::backlog::is_markdown;
use crate::rules::backlog::{Clash, ClashChoice, Combined, Index, Sources, Versions, apply_splices, combine};

pub struct Workspace {
    disk: Snapshot,
    /// The breakouts that were read or found missing. Of any other, the page cannot know whether it exists.
    looked_for: BTreeSet<String>,
    /// For each file with unsaved edits, the text on disk that they started from.
    bases: BTreeMap<String, String>,
    /// The keys of the units that "what if" takes as shipped.
    supposed: Vec<String>,
    scene: Scene,
    unbroken: Unbroken,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct BacklogFileStatus {
    pub path: String,
    /// The file on disk is no longer the one that the edits started from.
    pub is_overtaken: bool,
    pub is_deleted: bool,
}

/// A request to replace a file, if it still holds `base`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, Tsify)]
pub struct Save {
    pub path: String,
    pub base: String,
    pub text: String,
}

impl Workspace {
    pub fn new(disk: Snapshot) -> Self {
        let sources = disk.sources();
        let looked_for = looked_for(&sources);
        let scene = Scene::new(sources, &disk.delivered, &[]);
        let unbroken = Unbroken::new(&scene.backlog);
        Self { disk, looked_for, bases: BTreeMap::new(), supposed: Vec::new(), scene, unbroken }
    }

    pub fn scene(&self) -> &Scene {
        &self.scene
    }

    pub fn project(&self) -> &str {
        &self.disk.project
    }

    /// Follows the disk. Files with unsaved edits keep them.
    pub fn follow(&mut self, disk: Snapshot) {
        let mut sources = disk.sources();
        self.looked_for = looked_for(&sources);
        self.bases.retain(|path, _| {
            let typed = self.scene.backlog.sources.text(path).unwrap_or_default();
            let is_unsaved = sources.text(path) != Some(typed);
            if is_unsaved {
                sources.set(path, typed.to_owned());
            }
            is_unsaved
        });
        self.disk = disk;
        self.resolve(sources);
    }

    /// What the editor can open: the indexes, the histories, then the breakouts.
    pub fn paths(&self) -> Vec<&str> {
        let mut paths: Vec<&str> = top_files().filter(|path| self.text(path).is_some()).collect();
        let files = self.scene.backlog.sources.files().map(|(path, _)| path);
        paths.extend(files.filter(|path| is_markdown(path) && top_files().all(|top| top != *path)));
        paths
    }

    /// The file as it would be saved.
    pub fn text(&self, path: &str) -> Option<&str> {
        self.scene.backlog.sources.text(path)
    }

    /// The file as the editor shows it.
    pub fn editor_text(&self, path: &str) -> Option<String> {
        self.text(path).map(editor::shown)
    }

    /// The file on disk, as the editor would show it.
    pub fn disk_text(&self, path: &str) -> Option<String> {
        self.disk.files.get(path).map(|text| editor::shown(text))
    }

    /// What an editor that holds `held` must change to show the file.
    pub fn editor_changes(&self, path: &str, held: &str) -> Vec<EditorChange> {
        editor::difference(held, &self.editor_text(path).unwrap_or_default())
    }

    pub fn edit(&mut self, path: &str, changes: &[EditorChange]) {
        if let Some(text) = self.text(path) {
            self.replace(path, editor::apply(text, changes));
        }
    }

    /// Makes the repair that the problem numbered `id` offers.
    pub fn repair(&mut self, id: usize) {
        let Some(found) = self.scene.backlog.diagnostics.get(id) else { return };
        if let (Some(repair), Some(text)) = (&found.repair, self.text(&found.file)) {
            self.replace(&found.file.clone(), apply_splices(text, &repair.splices));
        }
    }

    /// Mends every error that takes no guess, as `lint --fix` does. Unlike that, it joins no wrapped lines.
    pub fn repair_safely(&mut self) {
        for (path, text) in self.scene.backlog.repair_errors().files {
            self.replace(&path, text);
        }
    }

    pub fn offers(&self) -> Vec<EditorOffer> {
        let backlog = &self.scene.backlog;
        let mut offers = Vec::from_iter(self.unbroken.offer_to_follow_renames(backlog));
        if let Some(base) = self.bases.get(Index::Features.file()) {
            offers.extend(offers_to_graduate(backlog, base));
        }
        offers
    }

    /// An offer is named by its words, so one that an edit has overtaken does nothing.
    pub fn accept_offer(&mut self, words: &str) {
        let Some(offer) = self.offers().into_iter().find(|offer| offer.words == words) else { return };
        for (path, text) in offer.files {
            self.replace(&path, text);
        }
    }

    pub fn unsaved(&self) -> Vec<BacklogFileStatus> {
        let status = |(path, base): (&String, &String)| {
            let on_disk = self.disk.files.get(path);
            BacklogFileStatus { path: path.clone(), is_overtaken: on_disk != Some(base), is_deleted: on_disk.is_none() }
        };
        self.bases.iter().map(status).collect()
    }

    pub fn save_request(&self, path: &str) -> Option<Save> {
        Some(Save { path: path.into(), base: self.bases.get(path)?.clone(), text: self.text(path)?.into() })
    }

    /// What was typed while the save was under way stays unsaved.
    pub fn saved(&mut self, Save { path, text, .. }: Save) {
        if self.text(&path) == Some(&text) {
            self.bases.remove(&path);
        } else {
            self.bases.insert(path.clone(), text.clone());
        }
        self.disk.files.insert(path, text);
    }

    pub fn discard(&mut self, path: &str) {
        self.bases.remove(path);
        self.follow(self.disk.clone());
    }

    /// Where both the edits and the disk changed the same words, apart from those that `choices` settle.
    pub fn clashes(&self, path: &str, choices: &[ClashChoice]) -> Vec<Clash> {
        self.combined(path, choices).map_or(Vec::new(), |combined| combined.open)
    }

    /// Brings the disk's changes into the unsaved edits. A clash that no choice settles keeps what was typed.
    pub fn combine(&mut self, path: &str, choices: &[ClashChoice]) {
        let (Some(combined), Some(on_disk)) = (self.combined(path, choices), self.disk.files.get(path)) else { return };
        // A checkout or an editor may have changed every line's ending, and the disk's endings stay.
        let text = editor::apply(on_disk, &editor::difference(&editor::shown(on_disk), &combined.text));
        self.bases.remove(path);
        self.replace(path, text);
    }

    fn combined(&self, path: &str, choices: &[ClashChoice]) -> Option<Combined> {
        let base = editor::shown(self.bases.get(path)?);
        let mine = self.editor_text(path)?;
        let disk = self.disk_text(path)?;
        Some(combine(path, Versions { base: &base, mine: &mine, disk: &disk }, choices))
    }

    /// Takes a unit as shipped, or takes that back. No file changes.
    pub fn suppose(&mut self, key: &str, is_shipped: bool) {
        self.supposed.retain(|other| other != key);
        self.supposed.extend(is_shipped.then(|| key.to_owned()));
        self.scene.suppose(&self.supposed);
    }

    pub fn suppose_nothing(&mut self) {
        self.supposed.clear();
        self.scene.suppose(&[]);
    }

    fn replace(&mut self, path: &str, text: String) {
        match self.disk.files.get(path) {
            Some(on_disk) if *on_disk == text => _ = self.bases.remove(path),
            on_disk => _ = self.bases.entry(path.into()).or_insert_with(|| on_disk.cloned().unwrap_or_default()),
        }
        let mut sources = self.scene.backlog.sources.clone();
        sources.set(path, text);
        self.resolve(sources);
    }

    fn resolve(&mut self, mut sources: Sources) {
        for path in links_of(&sources).difference(&self.looked_for) {
            sources.set_unread(path, "The page holds only the breakouts that are linked on disk.".into());
        }
        self.scene = Scene::new(sources, &self.disk.delivered, &self.supposed);
        self.unbroken.follow(&self.scene.backlog);
    }
}

fn looked_for(disk: &Sources) -> BTreeSet<String> {
    links_of(disk).into_iter().chain(disk.files().map(|(path, _)| path.to_owned())).collect()
}

fn links_of(sources: &Sources) -> BTreeSet<String> {
    sources.linked_breakouts().into_iter().map(str::to_owned).collect()
}
