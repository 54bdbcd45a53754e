//! A Markdown checklist, such as a `TODO.md`. It is read by the line, since people indent these as they please.

use rustc_hash::FxHashSet;

use super::{Reading, Task, after_marker, checkbox, origin, spec_kit};
use crate::base::text::{clip, count, plain_lines, split_front_matter, words};
use crate::rules::columns::Column;
use crate::rules::priority::Priority;

const LONGEST_TITLE: usize = 100;

/// An item of the list, with all that is indented below it.
pub(super) struct Item {
    pub words: String,
    pub is_done: bool,
    /// The headings above it, the outermost first, each with its level.
    pub headings: Vec<(usize, String)>,
    indent: usize,
    below: Vec<String>,
    /// Its own open boxes.
    steps: Vec<String>,
}

pub fn read(path: &str, text: &str) -> Reading {
    let text = plain_lines(text);
    let (_, body) = split_front_matter(&text);
    let mut scanner = Scanner::scan(body, false);
    if scanner.items.is_empty() {
        scanner = Scanner::scan(body, true);
    }
    let mut reading = if spec_kit::is_its_list(&scanner.items) {
        spec_kit::read(path, &scanner.items)
    } else {
        plain(path, &scanner.items)
    };
    if scanner.without_box > 0 {
        reading.notes.push(format!("Left out: {} without a checkbox.", count(scanner.without_box, "list item")));
    }
    reading
}

fn plain(path: &str, items: &[Item]) -> Reading {
    let mut taken = FxHashSet::default();
    let mut reading = Reading::default();
    for item in items {
        let mut task = item.task(&item.words);
        // Only its title tells an item again, wherever it is moved and however it is ticked. Punctuation counts, as
        // `C++` is not `C#`, so only items of the very same title are told apart by their order.
        let id = task.title.to_lowercase().replace('`', "");
        let numbered = (2..).map(|number| format!("{id} ({number})"));
        let mut origins = [id.clone()].into_iter().chain(numbered).map(|id| origin(path, &id));
        task.origin = origins.find(|origin| taken.insert(origin.clone())).expect("numbers do not run out");
        reading.tasks.push(task);
    }
    reading
}

impl Item {
    /// `words` are its own, without any tags.
    pub fn task(&self, words: &str) -> Task {
        let mut task =
            Task { title: title_of(words), is_done: self.is_done, criteria: self.steps.clone(), ..Task::default() };
        let first = if task.title == words.trim_end_matches('.') { "" } else { words };
        task.add_text("", &format!("{first}\n{}", self.below.join("\n")));
        let mut topics = Vec::new();
        for (level, heading) in &self.headings {
            task.priority = priority_in(heading).unwrap_or(task.priority);
            match Column::named(heading) {
                Some(Column::Done) => task.is_done = true,
                Some(Column::Ideas) => task.is_draft = true,
                Some(Column::Blocked) => task.externals = vec![format!("whatever put it under {heading}")],
                Some(Column::Open) => {}
                None if heading.to_lowercase().contains("bugs") => task.is_bug = true,
                None => topics.extend((*level > 1).then_some(heading.as_str())),
            }
        }
        task.priority = priority_in(words).unwrap_or(task.priority);
        task.add_text("Listed under", &topics.join(" / "));
        task
    }
}

/// Its bold lead, else its first sentence.
fn title_of(words: &str) -> String {
    let bold = words.strip_prefix("**").and_then(|rest| rest.split_once("**")).map(|(lead, _)| lead);
    let is_abbreviation = |at: usize| ["e.g", "i.e", " vs", "etc"].iter().any(|short| words[..at].ends_with(short));
    let stop = words.match_indices(". ").map(|(at, _)| at).find(|at| !is_abbreviation(*at));
    // One bold word is a tag, such as **Docs**.
    let title = bold.filter(|lead| lead.contains(' ')).unwrap_or(&words[..stop.unwrap_or(words.len())]);
    clip(title.replace("**", "").trim_end_matches(['.', ':', ' ']), LONGEST_TITLE)
}

/// As in `High priority`, `Priority: P1` and `[P0]`.
fn priority_in(text: &str) -> Option<Priority> {
    let text = text.to_lowercase();
    let words: Vec<&str> = words(&text).collect();
    let beside_the_word = words.windows(2).find_map(|pair| match pair {
        ["priority", level] | [level, "priority"] => Priority::parse(level),
        _ => None,
    });
    let is_tag = |level: &&&str| {
        let is_bracketed = text.contains(&format!("[{level}]")) || text.contains(&format!("({level})"));
        level.starts_with('p') && is_bracketed || words.len() == 1
    };
    beside_the_word.or_else(|| words.iter().filter(is_tag).find_map(|level| Priority::parse(level)))
}

#[derive(Default)]
struct Scanner {
    /// The list has no boxes at all.
    takes_any_item: bool,
    items: Vec<Item>,
    without_box: usize,
    headings: Vec<(usize, String)>,
    is_in_item: bool,
    follows_blank: bool,
    /// What ends the code block or comment that is open.
    closer: Option<&'static str>,
}

impl Scanner {
    fn scan(text: &str, takes_any_item: bool) -> Self {
        let mut scanner = Self { takes_any_item, ..Self::default() };
        let text = text.replace('\t', "    ").replace('\u{a0}', " ");
        let mut lines = text.lines().peekable();
        while let Some(line) = lines.next() {
            scanner.read_line(line, lines.peek().unwrap_or(&""));
            scanner.follows_blank = line.trim().is_empty();
        }
        scanner
    }

    fn read_line(&mut self, line: &str, next: &str) {
        let words = line.trim();
        let indent = line.bytes().take_while(|byte| *byte == b' ').count();
        let is_below = self.is_in_item && self.items.last().is_some_and(|item| indent > item.indent);
        if self.is_verbatim(words) || words.is_empty() {
            self.is_in_item &= is_below || words.is_empty();
            return self.add_below(line);
        }
        if let Some((level, title)) = heading(words, next.trim()).filter(|_| !is_below) {
            self.headings.retain(|(above, _)| *above < level);
            self.headings.push((level, title.into()));
            self.is_in_item = false;
            return;
        }
        let listed = after_marker(words);
        let ticked = checkbox(listed.unwrap_or(words));
        let is_in_open_item = is_below && self.items.last().is_some_and(|item| !item.is_done);
        match (ticked, listed, self.items.last_mut()) {
            (Some((false, step)), _, Some(item)) if is_in_open_item => item.steps.push(step.into()),
            (Some((true, _)), ..) | (None, Some(_), _) if is_below => self.add_below(line),
            (Some((is_ticked, words)), ..) => self.open_item(words, is_ticked, indent),
            (None, Some(words), _) if self.takes_any_item && !is_rule(line) => self.open_item(words, false, indent),
            (None, Some(_), _) => {
                self.without_box += usize::from(!is_rule(line));
                self.is_in_item = false;
            }
            (None, None, Some(item))
                if self.is_in_item && !self.follows_blank && item.below.is_empty() && !is_rule(line) =>
            {
                item.steps.last_mut().unwrap_or(&mut item.words).extend([" ", words]);
            }
            (None, None, _) if is_below => self.add_below(line),
            (None, None, _) => self.is_in_item = false,
        }
    }

    /// Whether the line belongs to a code block or a comment.
    fn is_verbatim(&mut self, words: &str) -> bool {
        let was_open = self.closer.is_some();
        let fence = ["```", "~~~"]
            .into_iter()
            .find(|fence| words.starts_with(fence) && !words[3..].trim_start_matches(['`', '~']).contains(fence));
        let is_comment = words.starts_with("<!--");
        self.closer = match self.closer {
            Some(closer) if words.starts_with(closer) || words.ends_with(closer) => None,
            Some(closer) => Some(closer),
            None if is_comment => (!words.contains("-->")).then_some("-->"),
            None => fence,
        };
        was_open || is_comment || fence.is_some()
    }

    fn open_item(&mut self, words: &str, is_ticked: bool, indent: usize) {
        let is_struck = words.starts_with("~~") && words.trim_end_matches('.').ends_with("~~");
        let words = if is_struck { words.replace("~~", "") } else { words.into() };
        let headings = self.headings.clone();
        self.is_in_item = !words.is_empty();
        if self.is_in_item {
            self.items.push(Item {
                words,
                is_done: is_ticked || is_struck,
                headings,
                indent,
                below: vec![],
                steps: vec![],
            });
        }
    }

    fn add_below(&mut self, line: &str) {
        let Some(item) = self.items.last_mut().filter(|_| self.is_in_item) else { return };
        let margin = line.bytes().take(item.indent + 2).take_while(|byte| *byte == b' ').count();
        item.below.push(line[margin..].trim_end().into());
    }
}

/// Its level and its title.
fn heading<'a>(line: &'a str, next: &str) -> Option<(usize, &'a str)> {
    let title = line.trim_start_matches('#');
    let is_underlined = |mark: char| next.len() > 2 && next.chars().all(|c| c == mark) && after_marker(line).is_none();
    let bold = line.strip_prefix("**").and_then(|rest| rest.trim_end_matches(':').strip_suffix("**"));
    match line.len() - title.len() {
        0 if is_underlined('=') => Some((1, line)),
        0 if is_underlined('-') => Some((2, line)),
        0 => bold.filter(|title| Column::named(title).is_some()).map(|title| (6, title)),
        level => (level > 1 || title.starts_with(' ')).then(|| (level, title.trim_matches(['#', ' ']))),
    }
}

fn is_rule(line: &str) -> bool {
    line.chars().all(|c| "-*_= ".contains(c))
}
