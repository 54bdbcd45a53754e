//! Adding an entry.

use serde::{Deserialize, Serialize};

use super::{Edit, Subject, prose, scaffold};
use crate::base::failure::{Failure, Result};
use crate::base::{paths, text};
use crate::rules::backlog::gate_edits::{escape, escape_item, gate_lines, slug};
use crate::rules::backlog::gates::is_none;
use crate::rules::backlog::{Backlog, Class, Code, Document, Index, ItemKind, Kind, inline, lookup, splice};
use crate::rules::import::after_marker;

const LONGEST_TITLE: usize = 300;
/// Names that mean something else to Windows, to a host or to a link.
const RESERVED: &str = "con prn aux nul claude agents features bugs patterns";

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Addition {
    pub kind: Kind,
    /// Plain text.
    pub title: String,
    /// Markdown.
    pub summary: String,
    pub gates: Gates,
    pub section: Option<String>,
    pub breakout: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Gates {
    /// Titles, as [`Backlog::find`] takes them.
    pub requires: Vec<String>,
    /// Plain text.
    pub externals: Vec<String>,
}

impl Addition {
    pub fn new(kind: Kind, title: impl Into<String>, summary: impl Into<String>) -> Self {
        let title = title.into();
        let summary = summary.into();
        Self { kind, title, summary, gates: Gates::default(), section: None, breakout: false }
    }

    /// The breakout's path without its extension. A number may follow, if that name is taken.
    pub fn breakout_stem(&self) -> String {
        let folder = match self.kind {
            Kind::Bug => "bugs",
            Kind::Pattern => "patterns",
            _ => "features",
        };
        let slug = slug(&self.title);
        let slug = slug[..slug.floor_char_boundary(60)].trim_end_matches('-');
        let is_port = matches!(slug.as_bytes(), [b'c', b'o', b'm', b'0'..=b'9'] | [b'l', b'p', b't', b'0'..=b'9']);
        match slug {
            "" => format!("{folder}/entry"),
            _ if is_port || RESERVED.split(' ').any(|name| name == slug) => format!("{folder}/{slug}-entry"),
            _ => format!("{folder}/{slug}"),
        }
    }

    fn check(&self, title: &str) -> Result<()> {
        let noun = self.kind.noun();
        if inline::key(title).is_empty() {
            return Err(Failure::usage("The title is empty.").hint("Give one in words."));
        }
        if title.chars().count() > LONGEST_TITLE {
            return Err(Failure::usage(format!("The title is longer than {LONGEST_TITLE} characters."))
                .hint("Move the rest to --summary."));
        }
        if !self.kind.has_gates() && self.gates != Gates::default() {
            return Err(Failure::usage(format!("A {noun} cannot wait for anything."))
                .hint("Add it as a feature or a bug, or without --requires and --external."));
        }
        if self.kind == Kind::QuickWin && self.breakout {
            return Err(
                Failure::usage("A quick win has no breakout.").hint("Add it as a feature, or without --breakout.")
            );
        }
        Ok(())
    }
}

impl Backlog {
    pub(super) fn add(&self, addition: &Addition) -> Result<Edit> {
        let title = text::one_line(&addition.title);
        let kind = addition.kind;
        let index = addition.kind.index();
        addition.check(&title)?;
        self.refuse_conflicts(index)?;
        self.refuse_duplicate(&title, kind, None)?;
        let (requires, externals) = self.gate_items(&addition.gates)?;

        let mut edit = self.edit();
        let fresh;
        let mut document = self.sources.document(index);
        if text::without_bom(&document.text).trim().is_empty() {
            fresh = Document::parse(index, [&document.text, scaffold::template(index.file())].concat());
            document = &fresh;
        }
        let ending = splice::line_ending(&document.text);
        let summary = summary_blocks(trimmed(&addition.summary));
        let mut name = escape(&title);
        if addition.breakout {
            let path = self.free_breakout(addition, &title);
            if self.sources.text(&path).is_none() {
                let front = if kind == Kind::Draft { "---\nstatus: exploring\n---\n\n" } else { "" };
                let page = [format!("{front}# {name}")].into_iter().chain(summary.clone()).collect::<Vec<_>>();
                edit.put(&path, (page.join("\n\n") + "\n").replace('\n', ending));
            }
            name = format!("[{name}]({path})");
        }

        let spot = document.spot_for(kind, addition.section.as_deref())?;
        // Under a heading entry, a list item would be part of that entry.
        let is_item = kind == Kind::QuickWin && spot.follows.is_none_or(|last| last.is_list_item);
        let block = if is_item {
            let last = spot.follows.and_then(|last| document.text[last.span.clone()].trim_start().chars().next());
            let marker = last.filter(|marker| "*+".contains(*marker)).unwrap_or('-');
            let stop = if name.ends_with(['.', '。', '!', '?']) { "" } else { "." };
            list_item(&format!("{marker} **{name}{stop}**"), &summary)
        } else {
            let gates = kind.has_gates().then(|| gate_lines(&requires, &externals, "\n"));
            [format!("### {name}")].into_iter().chain(summary).chain(gates).collect::<Vec<_>>().join("\n\n")
        };
        let insertion = spot.insert(&block.replace('\n', ending), is_item);
        edit.put(index.file(), crate::rules::backlog::apply_splices(&document.text, [&insertion]));
        self.with_new_entry(edit, kind, &title)
    }

    /// Reads the edited backlog back, so that what is reported is what the next `ready` will say.
    pub(super) fn with_new_entry(&self, mut edit: Edit, kind: Kind, title: &str) -> Result<Edit> {
        let after = self.checked(&edit)?;
        let index = kind.index();
        let document = after.sources.document(index);
        let Some(entry) = document.open_namesake(title).filter(|entry| entry.kind == kind) else {
            let unclosed = document
                .diagnostics
                .iter()
                .find(|found| matches!(found.code, Code::UnclosedBlock | Code::RunawayBlock));
            let cause = unclosed.map_or("Try a plainer title.".into(), ToString::to_string);
            return Err(Failure::usage(format!("Nothing was changed, as the entry would not be read. {cause}")));
        };
        let line = document.position(entry.span.start).0;
        edit.subject = Some(Subject::new(index, &entry.title, line, 0, &[0]));
        if let Some(id) = after.ids().find(|id| std::ptr::eq(after.entry(*id), entry)) {
            edit.waits_for = after.waits_for(id);
            edit.became_ready.extend((after.units[id].class == Class::Ready).then(|| after.units[id].title.clone()));
        }
        Ok(edit)
    }

    /// Links find entries by title, in any index. No link leads to a pattern, so those have titles of their own.
    pub(super) fn refuse_duplicate(&self, title: &str, kind: Kind, except: Option<usize>) -> Result<()> {
        let key = inline::key(title);
        let is_own = |index, position| index == Index::Features && Some(position) == except;
        let entries = lookup::entries(&self.sources).filter(|(id, _)| !is_own(id.index, id.position));
        let mut rivals = entries.filter(|(_, other)| (other.kind == Kind::Pattern) == (kind == Kind::Pattern));
        let names_slice =
            |other| lookup::after_title(&key, other).is_some_and(|name| !lookup::slices_named(other, name).is_empty());
        let Some((id, other)) = rivals.find(|(_, other)| !other.done && (other.key == key || names_slice(other)))
        else {
            return Ok(());
        };
        let file = id.index.file();
        let line = self.sources.document(id.index).position(other.span.start).0;
        let problem = format!("\"{title}\" is already in the backlog, as a {} at {file}:{line}.", other.kind.noun());
        Err(Failure::usage(format!("{problem} Choose another title.")))
    }

    /// The items of the Requires and External lines, as Markdown.
    pub(super) fn gate_items(&self, gates: &Gates) -> Result<(Vec<String>, Vec<String>)> {
        let mut links = Vec::new();
        for typed in gates.requires.iter().filter(|typed| !is_none(typed.trim())) {
            let id = self.find(typed)?;
            let link = self.document(id).link_to(self.entry(id), self.slice(id));
            links.extend((!links.contains(&link)).then_some(link));
        }
        let is_stop = |character: char| character.is_whitespace() || ",;。，、".contains(character);
        let externals = gates
            .externals
            .iter()
            .map(|words| words.trim_start_matches(is_stop).trim_end_matches(|c| c == '.' || is_stop(c)));
        let externals = externals
            .filter(|words| !matches!(inline::key(&text::one_line(words)), key if key.is_empty() || is_none(&key)));
        Ok((links, externals.map(escape_item).collect()))
    }

    /// A file of the wanted name that nothing refers to is taken as it is. Links find entries by file name too,
    /// so a name is not free while any link to something else holds it.
    fn free_breakout(&self, addition: &Addition, title: &str) -> String {
        let stem = addition.breakout_stem();
        let key = inline::key(title);
        let mut linked: Vec<String> = Vec::new();
        for (id, entry) in lookup::entries(&self.sources) {
            let items = entry.all_gates().flat_map(|gate| &gate.items);
            let targets = items.filter_map(|item| match &item.kind {
                ItemKind::Link { text, target } => Some((Some(text), target)),
                _ => None,
            });
            for (text, target) in targets.chain(entry.link.iter().map(|target| (None, target))) {
                let path = inline::file_path(target).map(|path| lookup::path_key(&path)).unwrap_or_default();
                let is_other = |text| inline::key(&self.sources.document(id.index).shown(text)) != key;
                if paths::file_name(&path).starts_with(paths::file_name(&stem)) && text.is_none_or(is_other) {
                    linked.push(paths::file_name(&path).into());
                }
            }
        }
        let histories: Vec<&str> = Index::ALL.iter().filter_map(|i| self.sources.text(i.history_file()?)).collect();
        let is_free = |path: &String| {
            let mut present = self.sources.files().map(|(file, _)| file);
            !(linked.iter().any(|name| name == paths::file_name(path))
                || histories.iter().any(|history| history.contains(path.as_str()))
                || self.sources.unread.contains_key(path)
                || present.any(|file| file != path && file.to_lowercase() == *path))
        };
        let numbered = (2..).map(|number| format!("{stem}-{number}.md"));
        [format!("{stem}.md")].into_iter().chain(numbered).find(is_free).expect("numbers do not run out")
    }
}

/// Among several lines, the first one's indent may be part of some code.
fn trimmed(summary: &str) -> &str {
    let words = summary.trim();
    if words.contains('\n') { summary.trim_end().trim_start_matches(['\r', '\n']) } else { words }
}

/// Two things stay out of any quotation: the opening words, which are the entry's excerpt, and a closing priority.
fn summary_blocks(summary: &str) -> Vec<String> {
    let (text, priority) = match summary.rsplit_once('\n') {
        Some((above, last)) if prose::is_priority(last) && last.contains(':') => (above, last),
        _ => (summary, ""),
    };
    let running = text.split_inclusive('\n').take_while(|line| prose::is_running_text(line.trim_end()));
    let (opening, rest) = text.split_at(running.map(str::len).sum());
    // Anything else may belong to the line above it, as a heading's underline does.
    let stands_alone = after_marker(rest).is_some() || opens_fence(rest);
    let parts = if stands_alone { vec![opening, rest, priority] } else { vec![text, priority] };
    parts.into_iter().flat_map(|part| prose::blocks(part, fits_on_one_line)).collect()
}

fn opens_fence(block: &str) -> bool {
    block.starts_with("```") || block.starts_with("~~~")
}

/// A list, a heading or a piece of code would lose its shape.
fn fits_on_one_line(block: &str) -> bool {
    let opens_code = block.starts_with([' ', '\t']) || opens_fence(block);
    let is_heading = block.starts_with('#') && block.trim_start_matches('#').starts_with(' ');
    let opens_list = after_marker(block).is_some();
    !opens_code && !is_heading && !opens_list && block.lines().skip(1).all(prose::is_running_text)
}

fn list_item(lead: &str, summary: &[String]) -> String {
    let starts_with_quotation = summary.first().is_some_and(|block| block.starts_with('>'));
    let gap = if starts_with_quotation { "\n\n" } else { " " };
    let item = format!("{lead}{gap}{}", summary.join("\n\n"));
    item.trim_end().replace('\n', "\n  ").replace("\n  \n", "\n\n")
}
