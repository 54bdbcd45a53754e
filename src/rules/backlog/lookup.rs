//! Finding what a link means: by path, else by file name, else by title.

use std::cell::OnceCell;

use rustc_hash::{FxHashMap, FxHashSet};

use super::outline::{Outline, Role};
use super::parse::{self, Naming};
use super::{Entry, EntryId, Index, Kind, Sources, folded, inline};
use crate::base::paths;

pub struct Lookup<'a> {
    sources: &'a Sources,
    open: Table<'a>,
    /// Drafts and finished entries.
    closed: Table<'a>,
    history: OnceCell<History>,
    /// The open entries, by the letters and digits of their titles.
    by_letters: OnceCell<FxHashMap<String, EntryId>>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Target {
    /// `slice` is set if the link names one.
    Open {
        entry: EntryId,
        slice: Option<usize>,
    },
    UnknownSlice(EntryId),
    Ambiguous(Vec<EntryId>),
    AmbiguousSlice(EntryId, Vec<usize>),
    Draft,
    Shipped,
    /// It leads to finished work, but its words may mean something else.
    PerhapsShipped,
    Unknown,
}

/// What plain words have to do with the backlog.
pub enum Mention {
    /// They name this open entry or slice, or nearly do.
    Whole(EntryId, Option<usize>),
    /// They name a file, several entries, or one that is not open.
    Other,
    None,
}

/// How a typed name fits a slice's, such as `MVP - CSV`. Later is better.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    /// `Phase 2 - CSV`
    OtherPrefix,
    /// `MVP`
    Prefix,
    /// `CSV`
    Short,
    Whole,
}

#[derive(Default)]
struct Table<'a> {
    /// A path's last name leads here too, so a link costs one look-up in each map.
    by_file_name: FxHashMap<String, Vec<(EntryId, String)>>,
    by_title: FxHashMap<&'a str, (EntryId, Vec<EntryId>)>,
}

#[derive(Default)]
struct History {
    titles: FxHashSet<String>,
    /// What may be a title, or only its part before a colon.
    title_starts: FxHashSet<String>,
    paths: FxHashSet<String>,
}

impl<'a> Lookup<'a> {
    pub fn new(sources: &'a Sources) -> Self {
        let mut open = Table::default();
        let mut closed = Table::default();
        open.by_title.reserve(Index::ALL.iter().map(|index| sources.document(*index).entries.len()).sum());
        for (id, entry) in entries(sources).filter(|(_, entry)| entry.kind != Kind::Pattern) {
            let table = if entry.is_work() { &mut open } else { &mut closed };
            table.by_title.entry(&entry.key).and_modify(|(_, more)| more.push(id)).or_insert((id, Vec::new()));
            if let Some(path) = entry.breakout.as_deref().map(path_key) {
                table.by_file_name.entry(paths::file_name(&path).to_owned()).or_default().push((id, path));
            }
        }
        Self { sources, open, closed, history: OnceCell::new(), by_letters: OnceCell::new() }
    }

    /// `text` is the link's source between the brackets.
    pub fn target(&self, text: &str, destination: &str) -> Target {
        let key = inline::key(&inline::display(text));
        let path = inline::file_path(destination).map(|path| path_key(&path)).unwrap_or_default();
        let open = &self.open;
        let closed = &self.closed;
        let mut found = (open.at_path(&path, true).or_else(|| closed.at_path(&path, true)))
            .or_else(|| open.at_path(&path, false).or_else(|| open.titled(&key)))
            .or_else(|| closed.at_path(&path, false).or_else(|| closed.titled(&key)))
            .unwrap_or_default();
        if found.len() > 1 {
            // Entries may share a breakout, and then the text tells them apart.
            let shares_path =
                |id: &EntryId| self.entry(*id).breakout.as_deref().is_some_and(|own| path_key(own) == path);
            let mut named = found.clone();
            named.retain(|id| shares_path(id) && after_title(&key, self.entry(*id)).is_some());
            found = if named.len() == 1 { named } else { found };
        }
        let is_sure = match found[..] {
            [] if self.history().titles.contains(&key) || self.history().paths.contains(&path) => true,
            [] if self.history().title_starts.contains(&key) => false,
            [] => return Target::Unknown,
            [id, ..] if self.entry(id).kind == Kind::Draft => return Target::Draft,
            [id, ..] if self.entry(id).done => {
                let entry = self.entry(id);
                let is_named = |name: &str| name.is_empty() || !slices_named(entry, name).is_empty();
                closed.at_path(&path, false).is_some() || after_title(&key, entry).is_some_and(is_named)
            }
            [id] => return self.within(id, &key),
            _ => return Target::Ambiguous(found),
        };
        match self.lookalike(&key, destination) {
            Some(_) => Target::Unknown,
            None if is_sure => Target::Shipped,
            None => Target::PerhapsShipped,
        }
    }

    /// The open entry that a link's anchor or text spells, punctuation aside.
    pub fn lookalike(&self, text: &str, destination: &str) -> Option<EntryId> {
        let letters = |text: &str| folded(text).replace(|c: char| !c.is_alphanumeric(), "");
        let by_letters = self.by_letters.get_or_init(|| {
            let open = entries(self.sources).filter(|(_, entry)| entry.is_work());
            open.map(|(id, entry)| (letters(&entry.key), id)).collect()
        });
        let anchor = destination.split_once('#').filter(|_| inline::file_path(destination).is_none());
        let spellings = anchor.map(|(_, anchor)| anchor).into_iter().chain([text]).map(letters);
        spellings.filter(|letters| !letters.is_empty()).find_map(|letters| by_letters.get(&letters).copied())
    }

    /// `words` are Markdown. A guess compares them with every title.
    pub fn named_in(&self, words: &str, may_guess: bool) -> Mention {
        let mention = |words: &str| {
            let file = Some(words.trim_matches(['`', '*', '_', '<', '>', '"'])).filter(|file| file.ends_with(".md"));
            match self.target(words, file.unwrap_or("")) {
                Target::Open { entry, slice } => Mention::Whole(entry, slice),
                Target::Unknown if file.is_none() => {
                    let near = self.lookalike(words, "").or_else(|| may_guess.then(|| self.nearest(words)).flatten());
                    near.map_or(Mention::None, |near| Mention::Whole(near, None))
                }
                _ => Mention::Other,
            }
        };
        let spaced = words.replace(';', " ; ");
        let each: Vec<&str> = spaced.split_whitespace().collect();
        let parts = each.split(|word| inline::is_among(word, "; & + / and or then after first"));
        let mut parts = parts.filter(|part| !part.is_empty() && part.len() < each.len()).take(8);
        match mention(words) {
            Mention::None if parts.any(|part| !matches!(mention(&part.join(" ")), Mention::None)) => Mention::Other,
            whole => whole,
        }
    }

    /// Whether `typed` names the breakout of something finished.
    pub fn has_shipped_file(&self, typed: &str) -> bool {
        let done =
            entries(self.sources).filter(|(_, entry)| entry.done).filter_map(|(_, entry)| entry.breakout.as_ref());
        let typed = path_key(typed);
        self.history().paths.iter().chain(done).any(|path| names_file(&typed, path))
    }

    pub fn entry(&self, id: EntryId) -> &'a Entry {
        &self.sources.document(id.index).entries[id.position]
    }

    /// Each open entry whose title an earlier one has, with that one.
    pub fn repeats(&self) -> impl Iterator<Item = (EntryId, EntryId)> {
        self.open.by_title.values().flat_map(|(first, more)| more.iter().map(|repeat| (*repeat, *first)))
    }

    /// The open entry whose title is nearly `text`.
    pub fn nearest(&self, text: &str) -> Option<EntryId> {
        let open = entries(self.sources).filter(|(_, entry)| entry.is_work());
        nearest(&inline::key(&inline::display(text)), open.map(|(id, entry)| (id, entry.key.as_str())))
    }

    fn within(&self, id: EntryId, key: &str) -> Target {
        let entry = self.entry(id);
        // `Title - Slice` and `Title (Slice)` say as much as `Title: Slice`, if there is such a slice.
        let beside_title = || {
            let name = key.strip_prefix(entry.key.as_str())?.strip_prefix([' ', ',', '/'])?;
            let name = name.trim_start_matches([' ', '-', '/', '>', '→']);
            let name = name.strip_prefix('(').and_then(|name| name.strip_suffix(')')).unwrap_or(name);
            (!slices_named(entry, name).is_empty()).then_some(name)
        };
        let name = match after_title(key, entry) {
            None if entry.slices.is_empty() => Some(""),
            name => name.or_else(beside_title).or_else(|| key.split_once(':').map(|(_, name)| name.trim())),
        };
        let (slice, is_sure) = match name.filter(|name| !name.is_empty()).map(|name| slices_named(entry, name)) {
            None => (None, name.is_some()),
            Some(found) => match found[..] {
                [] => return Target::UnknownSlice(id),
                [(at, fit)] => (Some(at), fit > Fit::OtherPrefix),
                _ => return Target::AmbiguousSlice(id, found.iter().map(|(at, _)| *at).collect()),
            },
        };
        match entry.slices.get(slice.unwrap_or(0)) {
            Some(slice) if slice.shipped && is_sure => Target::Shipped,
            Some(slice) if slice.shipped => Target::PerhapsShipped,
            _ => Target::Open { entry: id, slice },
        }
    }

    fn history(&self) -> &History {
        self.history.get_or_init(|| {
            let mut history = History::default();
            let files = Index::ALL.iter().filter_map(|index| self.sources.text(index.history_file()?));
            files.for_each(|text| history.read(text));
            history
        })
    }
}

impl Table<'_> {
    fn at_path(&self, path: &str, is_whole: bool) -> Option<Vec<EntryId>> {
        let named = self.by_file_name.get(paths::file_name(path))?.iter();
        let found: Vec<_> = named.filter(|(_, own)| !is_whole || own == path).map(|(id, _)| *id).collect();
        (!found.is_empty()).then_some(found)
    }

    /// The whole text, else what stands before a colon.
    fn titled(&self, key: &str) -> Option<Vec<EntryId>> {
        let before_colon =
            || key.rmatch_indices(':').find_map(|(at, _)| self.by_title.get(key[..at].trim_end_matches([' ', '.'])));
        let (first, more) = self.by_title.get(key).or_else(before_colon)?;
        Some([std::slice::from_ref(first), more].concat())
    }
}

impl super::Backlog {
    /// Tells whether a history may record a shipment under a title.
    pub fn shipped_titles(&self) -> impl Fn(&str) -> bool {
        let lookup = Lookup::new(&self.sources);
        move |title| {
            let history = lookup.history();
            let key = inline::key(title);
            history.titles.contains(&key) || history.title_starts.contains(&key)
        }
    }
}

impl History {
    fn read(&mut self, text: &str) {
        let outline = Outline::of(text);
        let headings =
            outline.lines.iter().filter(|line| line.role == Role::Heading(3)).map(|line| line.content..line.end);
        for span in parse::items(&outline.lines).filter_map(|item| parse::paragraph(item, text)).chain(headings) {
            let line = &text[span.clone()];
            if let Some(link) = inline::link(line, &outline.definitions) {
                self.titles.insert(inline::key(&inline::display(&line[link.text])));
                self.paths.extend(inline::file_path(link.target).map(|path| path_key(&path)));
            } else if line.starts_with(['*', '_']) {
                self.titles.insert(inline::key(&inline::display(&text[parse::lead(text, span, Naming::Title).name])));
                let details = line.rfind("[Details](").and_then(|at| inline::link(&line[at..], &[]));
                self.paths.extend(details.and_then(|link| inline::file_path(link.target)).map(|path| path_key(&path)));
            } else {
                // In `Title: note`, the title may hold colons of its own, and so may the note.
                let key = |end: usize| inline::key(&inline::display(&line[..end]));
                let mut colons: Vec<usize> = line.match_indices(": ").map(|(at, _)| at).take(4).collect();
                self.titles.extend(colons.pop().into_iter().chain([line.len()]).map(key));
                self.title_starts.extend(colons.into_iter().map(key));
            }
        }
    }
}

pub fn entries(sources: &Sources) -> impl Iterator<Item = (EntryId, &Entry)> {
    Index::ALL.into_iter().flat_map(|index| {
        let entries = sources.document(index).entries.iter().enumerate();
        entries.map(move |(position, entry)| (EntryId { index, position }, entry))
    })
}

/// The candidate that is fewest typing slips from `key`, if one is close.
pub fn nearest<'a, T>(key: &str, candidates: impl Iterator<Item = (T, &'a str)>) -> Option<T> {
    let allowed = (key.len() / 3).clamp(1, 6);
    let letters = |text: &str| text.bytes().fold(0u64, |set, byte| set | 1 << (byte % 64));
    let own = letters(key);
    let plausible = candidates.filter(|(_, other)| {
        other.len().abs_diff(key.len()) <= allowed && (letters(other) ^ own).count_ones() as usize <= allowed + 1
    });
    let distances = plausible.take(2000).map(|(candidate, other)| (strsim::osa_distance(key, other), candidate));
    distances.filter(|(distance, _)| *distance <= allowed).min_by_key(|(distance, _)| *distance).map(|(_, best)| best)
}

/// The slices that `name` fits best.
pub fn slices_named(entry: &Entry, name: &str) -> Vec<(usize, Fit)> {
    let fits =
        entry.slices.iter().enumerate().filter_map(|(at, slice)| Some((at, fit(&inline::key(&slice.name), name)?)));
    let mut fits: Vec<_> = fits.collect();
    let best = fits.iter().map(|(_, fit)| *fit).max();
    fits.retain(|(_, fit)| Some(*fit) == best);
    fits
}

/// Both are keys.
pub fn fit(slice: &str, name: &str) -> Option<Fit> {
    match halves(slice) {
        _ if slice == name => Some(Fit::Whole),
        (_, short) if short == name => Some(Fit::Short),
        (prefix, _) if prefix == name => Some(Fit::Prefix),
        (_, short) => (short == halves(name).1).then_some(Fit::OtherPrefix),
    }
}

/// What precedes and what follows the dash in a name like `MVP - CSV`.
pub fn halves(name: &str) -> (&str, &str) {
    name.split_once(" - ").unwrap_or((name, name))
}

/// The slice name in `Title: Slice`, which is empty for the bare title.
pub fn after_title<'k>(key: &'k str, entry: &Entry) -> Option<&'k str> {
    match key.strip_prefix(entry.key.as_str())?.trim_start_matches([' ', '.']) {
        "" => Some(""),
        rest => rest.strip_prefix(':').map(str::trim),
    }
}

pub fn path_key(path: &str) -> String {
    folded(inline::bare_path(path))
}

/// Whether the key of a `typed` path is the breakout's path or file name, with or without its extension.
pub fn names_file(typed: &str, breakout: &str) -> bool {
    let own = path_key(breakout);
    [&own[..], paths::file_name(&own)].iter().any(|own| *own == typed || own.strip_suffix(".md") == Some(typed))
}
