//! Bringing in another tool's tasks. Each entry names its origin, and a list keeps every origin whatever becomes of
//! its entry, so that no task is brought in twice.

use petgraph::graph::{DiGraph, NodeIndex};
use rustc_hash::{FxHashMap, FxHashSet};

use super::prose::{self, is_priority};
use super::{Edit, scaffold};
use crate::base::failure::{Failure, Result};
use crate::base::text;
use crate::rules::backlog::gate_edits::{escape, escape_item, escape_paragraph, gate_lines, slug};
use crate::rules::backlog::{Backlog, Class, Document, Entry, Kind, apply_splices, inline, lookup, splice};
use crate::rules::import::{Task, id_in, namesakes};

const LONGEST_TITLE: usize = 250;
const ORIGIN: &str = "**Imported from:** `";
/// One origin to a line. Its folder is committed or ignored along with the rest of the backlog.
pub const IMPORTED_LIST: &str = "features/imported.txt";
const LIST_HEADING: &str =
    "# `thirdshift import` has brought these in. To bring back one that you deleted, remove its line.";

/// What a task of the source is to the backlog.
enum Standing<'a> {
    /// Done there, or shipped here.
    Finished,
    Present(&'a Entry),
    /// Brought in before, and now in neither an index nor a history.
    Removed,
    /// Its position among the new ones.
    New(usize),
}

struct NewEntry<'a> {
    task: &'a Task,
    title: String,
    kind: Kind,
}

struct Importer<'a> {
    backlog: &'a Backlog,
    /// By origin.
    standings: FxHashMap<&'a str, Standing<'a>>,
    new: Vec<NewEntry<'a>>,
    notes: Vec<String>,
}

impl Backlog {
    pub(super) fn import(&self, tasks: &[Task]) -> Result<Edit> {
        let mut importer = Importer::new(self);
        let mut tasks = tasks.to_vec();
        namesakes::match_to_entries(&mut tasks, &|origin| importer.entry_text(origin));
        importer.note_doubtful_namesakes(&tasks);
        importer.sort_out(&tasks);
        let blocks = importer.blocks();
        let mut edit = self.edit();
        for kind in [Kind::Feature, Kind::Draft, Kind::Bug] {
            let own = importer.new.iter().zip(&blocks).filter(|(new, _)| new.kind == kind);
            let own: Vec<&str> = own.map(|(_, block)| block.as_str()).collect();
            if !own.is_empty() {
                self.refuse_conflicts(kind.index())?;
                edit.append_entries(kind, &own.join("\n\n"))?;
            }
        }
        importer.list_origins(&mut edit);
        let after = self.checked(&edit)?;
        let read_back: FxHashSet<&str> = lookup::entries(&after.sources).map(|(_, entry)| entry.key.as_str()).collect();
        if let Some(lost) = importer.new.iter().find(|new| !read_back.contains(inline::key(&new.title).as_str())) {
            let problem = format!("Nothing was changed, as \"{}\" would not be read.", lost.title);
            return Err(Failure::usage(problem).hint("`thirdshift lint` shows what in the backlog hides it."));
        }
        let titles: FxHashSet<&str> = importer.new.iter().map(|new| new.title.as_str()).collect();
        let ready = after.in_class(Class::Ready).map(|id| &after.units[id].title);
        edit.became_ready = ready.filter(|title| titles.contains(title.as_str())).cloned().collect();
        edit.imported = importer.new.into_iter().map(|new| new.title).collect();
        edit.notes = importer.notes;
        Ok(edit)
    }

    fn listed_origins(&self) -> impl Iterator<Item = &str> {
        let list = text::without_bom(self.sources.text(IMPORTED_LIST).unwrap_or_default());
        list.lines().map(str::trim).filter(|line| !line.is_empty() && *line != LIST_HEADING)
    }
}

impl Edit {
    fn append_entries(&mut self, kind: Kind, blocks: &str) -> Result<()> {
        let index = kind.index();
        let mut text = self.text(index.file()).unwrap_or_default().to_owned();
        if text::without_bom(&text).trim().is_empty() {
            text += scaffold::template(index.file());
        }
        let document = Document::parse(index, text);
        let blocks = blocks.replace('\n', splice::line_ending(&document.text));
        let insertion = document.spot_for(kind, None)?.insert(&blocks, false);
        self.put(index.file(), apply_splices(&document.text, [&insertion]));
        Ok(())
    }
}

impl<'a> Importer<'a> {
    fn new(backlog: &'a Backlog) -> Self {
        let mut standings = FxHashMap::default();
        standings.extend(backlog.listed_origins().map(|origin| (origin, Standing::Removed)));
        for (_, text) in backlog.sources.files() {
            standings.extend(origins_in(text).map(|origin| (origin, Standing::Finished)));
        }
        for (id, entry) in lookup::entries(&backlog.sources).filter(|(_, entry)| !entry.done) {
            let text = &backlog.sources.document(id.index).text[entry.span.clone()];
            standings.extend(origins_in(text).map(|origin| (origin, Standing::Present(entry))));
        }
        Self { backlog, standings, new: Vec::new(), notes: Vec::new() }
    }

    fn entry_text(&self, origin: &str) -> Option<&'a str> {
        match self.standings.get(origin)? {
            Standing::Present(entry) => {
                Some(&self.backlog.sources.document(entry.kind.index()).text[entry.span.clone()])
            }
            Standing::Finished => self.backlog.sources.files().find_map(|(_, text)| text_above(origin, text)),
            Standing::Removed | Standing::New(_) => None,
        }
    }

    fn note_doubtful_namesakes(&mut self, tasks: &[Task]) {
        for task in namesakes::doubtful(tasks, &|origin| self.entry_text(origin)) {
            let Some(Standing::Present(entry)) = self.standings.get(task.origin.as_str()) else { continue };
            let start = text::clip(&text::one_line(&task.text), 60);
            self.notes.push(format!(
                "\"{}\" ({start}) is taken for the entry \"{}\", whose text differs. If it is new work, `add` it.",
                task.title, entry.title
            ));
        }
    }

    fn sort_out(&mut self, tasks: &'a [Task]) {
        let open =
            lookup::entries(&self.backlog.sources).filter(|(_, entry)| !entry.done && entry.kind != Kind::Pattern);
        let mut taken: FxHashSet<String> = open.map(|(_, entry)| entry.key.clone()).collect();
        let mut seen: FxHashMap<&str, &Task> = FxHashMap::default();
        let mut removed = Vec::new();
        let mut shipped = Vec::new();
        for task in tasks {
            if *seen.entry(&task.origin).or_insert(task) != task {
                let note = format!("\"{}\" is left out, since another task has its id, {}.", task.title, task.id());
                self.notes.extend((!task.is_done).then_some(note));
                continue;
            }
            let standing = match self.standings.get(task.origin.as_str()) {
                None if task.is_done => Standing::Finished,
                None => {
                    let title = self.free_title(task, &mut taken);
                    let kind = if task.is_bug { Kind::Bug } else { Kind::Feature };
                    self.new.push(NewEntry { task, title, kind: if task.is_draft { Kind::Draft } else { kind } });
                    Standing::New(self.new.len() - 1)
                }
                Some(Standing::Present(entry)) if task.is_done => {
                    self.notes.push(format!("\"{}\" is done in its source and open here. Ship it.", entry.title));
                    Standing::Finished
                }
                Some(Standing::Removed) if task.is_done => Standing::Finished,
                Some(Standing::Removed) => {
                    removed.push(format!("\"{}\"", task.title));
                    continue;
                }
                Some(Standing::Finished) if !task.is_done => {
                    shipped.push(format!("\"{}\"", task.title));
                    continue;
                }
                Some(_) => continue,
            };
            self.standings.insert(&task.origin, standing);
        }
        if !removed.is_empty() {
            let titles = text::first_few(removed.into_iter()).join(", ");
            let way_back = format!("To have one again, delete its line in the backlog's {IMPORTED_LIST}.");
            self.notes.push(format!("Left out, since you have removed them from the backlog: {titles}. {way_back}"));
        }
        // A checklist's task is known by its title, which new work may have too.
        if !shipped.is_empty() {
            let titles = text::first_few(shipped.into_iter()).join(", ");
            self.notes.push(format!("Left out, since they have shipped here: {titles}. If one is new work, `add` it."));
        }
        self.note_new_blockers(tasks);
    }

    /// It is written last. After a crash the entries are there already, so their origins count as well as the new ones.
    fn list_origins(&self, edit: &mut Edit) {
        let mut listed: FxHashSet<&str> = self.backlog.listed_origins().collect();
        let in_backlog = self.backlog.sources.files().flat_map(|(_, text)| origins_in(text));
        let origins = in_backlog.chain(self.new.iter().map(|new| new.task.origin.as_str()));
        let unlisted: Vec<&str> = origins.filter(|origin| listed.insert(origin)).collect();
        if unlisted.is_empty() {
            return;
        }
        let list = edit.text(IMPORTED_LIST).unwrap_or(LIST_HEADING);
        let ending = splice::line_ending(list);
        let longer = [list.trim_end(), ending, &unlisted.join(ending), ending].concat();
        edit.put(IMPORTED_LIST, longer);
    }

    /// Links find entries by title, so no two may share one.
    fn free_title(&mut self, task: &Task, taken: &mut FxHashSet<String>) -> String {
        // A struck title would make the entry done.
        let own = text::clip(&text::one_line(&task.title.replace("~~", "")), LONGEST_TITLE);
        let own = if inline::key(&own).is_empty() { format!("Task {}", task.id()) } else { own };
        let numbered = (2..).map(|number| format!("{own} ({number})"));
        let title = [own.clone()].into_iter().chain(numbered).find(|title| taken.insert(inline::key(title)));
        let title = title.expect("numbers do not run out");
        if title != own {
            self.notes.push(format!("Another entry has the title \"{own}\", so the new one is \"{title}\"."));
        }
        title
    }

    /// An entry that is here already may have been edited or agreed to, so it stays as it is.
    fn note_new_blockers(&mut self, tasks: &[Task]) {
        for task in tasks {
            let Some(Standing::Present(entry)) = self.standings.get(task.origin.as_str()) else { continue };
            for blocker in self.new_blockers_of(task) {
                let blocker = &self.new[blocker].title;
                self.notes
                    .push(format!("\"{}\" now waits for \"{blocker}\" in its source. Add that link.", entry.title));
            }
        }
    }

    fn new_blockers_of(&self, task: &Task) -> Vec<usize> {
        let standings = task.blockers.iter().filter_map(|origin| self.standings.get(origin.as_str()));
        standings.filter_map(|standing| if let Standing::New(at) = standing { Some(*at) } else { None }).collect()
    }

    /// For each new entry, a number that it shares only with those in a cycle with it.
    fn cycles(&self) -> Vec<usize> {
        let mut graph = DiGraph::<(), ()>::new();
        self.new.iter().for_each(|_| _ = graph.add_node(()));
        for (at, new) in self.new.iter().enumerate() {
            for blocker in self.new_blockers_of(new.task) {
                graph.add_edge(NodeIndex::new(at), NodeIndex::new(blocker), ());
            }
        }
        let mut numbers = vec![0; self.new.len()];
        for (number, members) in petgraph::algo::kosaraju_scc(&graph).into_iter().enumerate() {
            members.into_iter().for_each(|member| numbers[member.index()] = number);
        }
        numbers
    }

    fn blocks(&mut self) -> Vec<String> {
        let cycles = self.cycles();
        let mut blocks = Vec::new();
        for (at, new) in self.new.iter().enumerate() {
            let mut links = Vec::new();
            let mut externals: Vec<String> = new.task.externals.iter().map(|words| escape_item(words)).collect();
            let mut seen = FxHashSet::default();
            for origin in new.task.blockers.iter().filter(|origin| seen.insert(*origin)) {
                match self.link_to(origin, |other| cycles[other] == cycles[at]) {
                    Ok(link) => links.extend(link),
                    Err(why) => {
                        externals.push(escape_item(&format!("the task {} ({why})", id_in(origin))));
                        self.notes.push(format!("\"{}\" waits for {}, but {why}.", new.title, id_in(origin)));
                    }
                }
            }
            blocks.push(new.block(&links, &externals));
        }
        blocks
    }

    /// `None` for finished work. The error says why no link can lead there.
    fn link_to(&self, origin: &str, is_in_cycle: impl Fn(usize) -> bool) -> Result<Option<String>, &'static str> {
        const DRAFT: &str = "that is a draft";
        match self.standings.get(origin).ok_or("the source has no such task")? {
            Standing::Finished => Ok(None),
            Standing::Removed => Err("you have removed that from the backlog"),
            Standing::Present(entry) if entry.kind == Kind::Draft => Err(DRAFT),
            Standing::Present(entry) => {
                Ok(Some(self.backlog.sources.document(entry.kind.index()).link_to(entry, None)))
            }
            Standing::New(at) if self.new[*at].kind == Kind::Draft => Err(DRAFT),
            Standing::New(at) if is_in_cycle(*at) => Err("they wait for each other"),
            Standing::New(at) => {
                let NewEntry { title, kind, .. } = &self.new[*at];
                Ok(Some(format!("[{}]({}#{})", escape(title), kind.index().file(), slug(title))))
            }
        }
    }
}

impl NewEntry<'_> {
    fn block(&self, links: &[String], externals: &[String]) -> String {
        let task = self.task;
        let mut parts = vec![format!("### {}", escape(&self.title))];
        parts.extend(prose::blocks(&task.text, is_plain_paragraph));
        let criteria = task.criteria.iter().map(|criterion| escape_criterion(criterion));
        let criteria: String = criteria.filter(|words| !words.is_empty()).map(|words| format!("\n- {words}")).collect();
        if !criteria.is_empty() {
            parts.push(format!("**Acceptance criteria:**\n{criteria}"));
        }
        if !task.priority.is_usual() {
            parts.push(format!("**Priority:** {}.", task.priority.name()));
        }
        parts.push(format!("{ORIGIN}{}`", task.origin));
        parts.extend(self.kind.has_gates().then(|| gate_lines(links, externals, "\n")));
        parts.join("\n\n")
    }
}

/// Another tool's text gives no entry a label or a priority.
fn is_plain_paragraph(block: &str) -> bool {
    let has_marks = |line: &str| line.starts_with(['*', '_']) || line.contains('<') || is_priority(line);
    block.lines().all(|line| prose::is_running_text(line) && !has_marks(line))
}

/// It may not hide what follows it, or pass for one of the entry's own lines.
fn escape_criterion(criterion: &str) -> String {
    let line = escape_paragraph(&criterion.replace("<!--", "<\\!--"));
    if is_priority(&line) { line.replacen(':', "\\:", 1) } else { line }
}

/// A shipped entry's text: what stands above the line with its origin, back to the last such line.
fn text_above<'a>(origin: &str, history: &'a str) -> Option<&'a str> {
    let (above, _) = history.split_once(&format!("{ORIGIN}{origin}`"))?;
    above.rsplit(ORIGIN).next()
}

fn origins_in(text: &str) -> impl Iterator<Item = &str> {
    text.lines().filter_map(|line| line.trim_start().strip_prefix(ORIGIN)?.split('`').next())
}
