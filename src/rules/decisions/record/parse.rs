//! Reading a record as people and tools save it. It never fails: what is wrong comes back as violations.

use std::ops::Range;

use strum::{EnumIter, IntoEnumIterator, IntoStaticStr};

use super::blocks::{Blocks, Heading, without_remark};
use super::{DEFAULT_AND_FLAG, Decision, Frame, OpenRegion, PAUSE, Provenance, Record, Surface, Violation};
use crate::base::order::Order;
use crate::base::text::one_line;
use crate::rules::checks::spacing_fault;
use crate::rules::decisions::{Rigor, layout};

#[derive(Debug, Clone, Copy, PartialEq, Eq, EnumIter, IntoStaticStr)]
pub(super) enum Part {
    #[strum(serialize = "Decision Ledger")]
    Ledger,
    #[strum(serialize = "Open Regions")]
    Regions,
    #[strum(serialize = "Surface Inventory")]
    Surfaces,
    Checks,
    #[strum(serialize = "Design frames")]
    Frames,
    Goal,
    Exclusions,
    Rigor,
    #[strum(serialize = "Item text")]
    ItemText,
    Notes,
}

impl Part {
    const REQUIRED: [Self; 4] = [Self::Ledger, Self::Regions, Self::Surfaces, Self::Checks];

    pub fn titled(heading: &str) -> Option<Self> {
        Self::iter().find(|part| part.title().to_lowercase() == bare(heading))
    }

    pub fn title(self) -> &'static str {
        self.into()
    }

    /// Whether it is one of second-shift's parts, which hold rows and not prose.
    pub fn has_rows(self) -> bool {
        Self::REQUIRED.contains(&self) || self == Self::Frames
    }

    /// What starts the ids of its rows.
    fn prefix(self) -> &'static str {
        match self {
            Self::Ledger => "D-",
            Self::Regions => "OR-",
            Self::Surfaces => "S-",
            Self::Frames => "RS-",
            _ => "",
        }
    }

    /// Whether `line` says that it has no rows: `None.`, `No open regions`, but not `No default for old users`.
    fn is_waived_by(self, line: &str) -> bool {
        let noun = match self {
            Self::Regions => "region",
            Self::Surfaces => "surface",
            Self::Checks => "check",
            Self::Frames => "frame",
            _ => "decision",
        };
        let line = bare(line).replace(" - ", ",");
        let clause = line.split(['.', ',', ':', ';', '—', '–', '(', '*']).next().unwrap_or_default();
        match clause.split_whitespace().collect::<Vec<_>>()[..] {
            ["no"] | ["none" | "nothing"] | ["none" | "nothing", _] | ["none" | "nothing", _, _] => true,
            ["no" | "none" | "nothing", ..] => clause.contains(noun),
            _ => false,
        }
    }
}

pub(super) const TITLE_LEAD: &str = "Decision record: ";

/// A space as an entity: Markdown shows nothing for it, and reads no mark after it.
pub(super) const GUARD: &str = "&#32;";

/// Each row is compared with the others.
const MOST_ROWS: usize = 1000;

/// A line and its number.
type Line<'a> = (usize, &'a str);

#[derive(Default)]
pub(super) struct Reader {
    pub record: Record,
    pub violations: Vec<Violation>,
    /// Each row's id and line.
    pub places: Vec<(String, usize)>,
    seen: Vec<Part>,
    fences: Vec<Range<usize>>,
}

impl Record {
    /// The record, and what its lint found, in line order.
    pub fn parse(text: &str) -> (Self, Vec<Violation>) {
        // On many Mac keyboards, a space typed just after `#` comes out unbreakable.
        let text = layout::plain_lines(text).replace("#\u{a0}", "# ");
        let lines: Vec<Line> = (1..).zip(text.lines()).collect();
        let Blocks { headings, fences, visible, open_comment } = Blocks::of(&text);
        let visible: Vec<Line> = (1..).zip(visible.split('\n')).collect();
        let mut reader = Reader { fences, ..Reader::default() };
        let mut part = Part::Notes;
        let mut depth = 0;
        let mut from = 0;
        let mut at = 1;
        for Heading { title, level, lines: span } in headings {
            let known = Part::titled(&title);
            if known.is_none() && part != Part::Notes && level > depth {
                continue;
            }
            reader.read(part, at, &lines[from..span.start], &visible[from..span.start]);
            part = known.unwrap_or(Part::Notes);
            depth = level;
            at = span.start + 1;
            from = if known.is_some() { span.end } else { span.start };
            if known.is_none() && level == 1 && reader.record.title.is_empty() {
                reader.record.title = title.strip_prefix(TITLE_LEAD).unwrap_or(&title).to_owned();
                from = span.end;
            }
        }
        reader.read(part, at, &lines[from..], &visible[from..]);
        if let Some(index) = open_comment {
            reader.refuse(index + 1, "this comment is never closed. End it with `-->`");
        }
        for part in Part::REQUIRED.iter().filter(|part| !reader.seen.contains(part)).collect::<Vec<_>>() {
            reader.refuse(1, format!("there is no `## {}` section. Add it, with rows or `None.`", part.title()));
        }
        for (line, _) in lines.iter().filter(|(_, text)| text.starts_with("<<<<<<< ")) {
            reader.refuse(*line, "a merge left conflict markers here. Keep one side");
        }
        reader.lint();
        reader.violations.order_by_key(|violation| violation.line);
        (reader.record, reader.violations)
    }
}

impl Reader {
    pub fn refuse(&mut self, line: usize, message: impl Into<String>) {
        self.violations.push(Violation { line, message: message.into() });
    }

    fn read(&mut self, part: Part, heading: usize, body: &[Line], visible: &[Line]) {
        if part != Part::Notes && self.seen.contains(&part) {
            return self
                .refuse(heading, format!("this is a second `{}` section. Merge it into the first", part.title()));
        }
        if !self.seen.contains(&part) {
            self.seen.push(part);
        }
        let filled = || visible.iter().copied().filter(|(_, line)| !line.trim().is_empty());
        let values: Vec<Line> = filled()
            .map(|(number, line)| (number, without_remark(line)))
            .filter(|(_, line)| !line.is_empty())
            .collect();
        match part {
            Part::Notes => self.note(&joined(body)),
            Part::Goal => self.record.goal = prose(&joined(visible)),
            Part::ItemText => self.record.item_text = unfenced(&joined(body)),
            Part::Exclusions => {
                for (_, line) in filled().filter(|(_, line)| bare(line) != "none") {
                    match (after_bullet(line.trim_start()), self.record.exclusions.last_mut()) {
                        (None, Some(wrapped)) => {
                            let words = one_line(line);
                            let gap = if wrapped.is_empty() || words.is_empty() { "" } else { " " };
                            wrapped.extend([gap, &words]);
                        }
                        (item, _) => self.record.exclusions.push(prose(item.unwrap_or(line))),
                    }
                }
            }
            Part::Rigor => {
                let word = bare(&joined(&values));
                self.record.rigor = <Rigor as clap::ValueEnum>::from_str(&word, true).ok();
                if self.record.rigor.is_none() {
                    self.refuse(heading, format!("`{word}` is no rigor. Use light, standard or thorough"));
                }
            }
            Part::Checks if values.is_empty() => self.refuse(heading, EMPTY),
            Part::Checks => values.into_iter().for_each(|line| self.read_check(line)),
            Part::Ledger | Part::Regions | Part::Surfaces | Part::Frames => self.read_table(part, heading, values),
        }
    }

    fn read_table(&mut self, part: Part, heading: usize, lines: Vec<Line>) {
        let is_live = |(number, _): &Line| !self.fences.iter().any(|fence| fence.contains(&(number - 1)));
        let (rows, notes): (Vec<Line>, Vec<Line>) = lines.into_iter().partition(|line| is_live(line) && is_row(line.1));
        let prose: Vec<Line> = notes.iter().copied().filter(is_live).collect();
        let rows: Vec<_> = rows.into_iter().map(|(number, line)| (number, cells(line))).collect();
        let is_rule = |cells: &[String]| cells.iter().all(|cell| cell.trim_matches(['-', ':']).is_empty());
        let is_head = |cells: &[String]| matches!(bare(&cells[0]).as_str(), "id" | "rs");
        let has_kind = !rows.iter().any(|(_, cells)| is_head(cells) && cells.len() == 4);
        let rows: Vec<_> = rows.into_iter().filter(|(_, cells)| !is_rule(cells) && !is_head(cells)).collect();
        let is_waived = prose.iter().any(|(_, line)| part.is_waived_by(line));
        match prose.iter().find_map(|(_, line)| design_waiver(line)).filter(|_| part == Part::Frames) {
            Some("") => self.refuse(heading, "`Design: none` needs a reason after a dash"),
            Some(reason) => self.record.no_design = Some(reason.to_owned()),
            None if rows.is_empty() && !is_waived => self.refuse(heading, EMPTY),
            None if rows.is_empty() && notes.len() == 1 => {}
            None => self.note(&joined(&notes)),
        }
        rows.into_iter().for_each(|(line, cells)| self.read_row(part, has_kind, line, cells));
        // As a note it would bind nothing, and pause nothing.
        for (line, text) in prose {
            let is_new = |id: &String| self.places.iter().all(|(declared, _)| declared != id);
            if let Some(id) = cited(text, part.prefix()).into_iter().find(is_new) {
                self.refuse(line, format!("{id} has no row. Write it as a row of the table"));
            }
        }
    }

    fn note(&mut self, text: &str) {
        let notes = &mut self.record.notes;
        let text = text.trim_matches('\n');
        notes.extend([if notes.is_empty() || text.is_empty() { "" } else { "\n\n" }, text]);
    }

    fn read_check(&mut self, (number, line): Line) {
        let command = after_bullet(line);
        if let Some(fault) = command.and_then(spacing_fault) {
            return self.refuse(number, format!("this check {fault}"));
        }
        let is_plain_none = |command: &str| bare(command) == "none";
        match command.map(|command| (command, code_span(command))) {
            None if Part::Checks.is_waived_by(line) => {}
            Some((command, _)) if is_plain_none(command) => {}
            Some((_, Some(code))) if !code.is_empty() => self.record.checks.push(code.to_owned()),
            // A shell would run what stands between the backticks, and then the remark after them.
            Some((command, None)) if !command.is_empty() && !command.starts_with('`') => {
                self.record.checks.push(command.to_owned());
            }
            _ => self.refuse(number, "a check is one unindented `- command` line, with nothing after the command"),
        }
    }

    fn read_row(&mut self, part: Part, has_kind: bool, line: usize, mut cells: Vec<String>) {
        let prefix = part.prefix();
        let wanted = match part {
            Part::Ledger if !has_kind => 4,
            Part::Regions | Part::Surfaces => 3,
            _ => 5,
        };
        if self.places.len() == MOST_ROWS {
            return self.refuse(line, format!("this row is past the limit of {MOST_ROWS}. Split the work"));
        } else if cells.len() != wanted {
            let cause = format!("this row has {} cells, not {wanted}. Write a `|` inside a cell as `\\|`", cells.len());
            return self.refuse(line, cause);
        } else if let Some(empty) = cells.iter().position(String::is_empty) {
            return self.refuse(line, format!("cell {} is empty. Fill it in", empty + 1));
        }
        let id = bare(&cells[0]).to_uppercase();
        if id.strip_prefix(prefix).and_then(|number| number.parse::<u32>().ok()).is_none() {
            return self.refuse(line, format!("`{}` is no id here. Use {prefix}1, {prefix}2 and so on", cells[0]));
        } else if self.places.iter().any(|(other, _)| *other == id) {
            return self.refuse(line, format!("{id} is used twice. Give this row a new id"));
        }
        self.places.push((id.clone(), line));
        cells.resize(5, String::new());
        let [_, first, second, third, fourth] = <[String; 5]>::try_from(cells).expect("resized above");
        match part {
            Part::Ledger => match Provenance::iter().find(|known| known.name() == bare(&third)) {
                None => {
                    let names = Provenance::iter().map(Provenance::name).collect::<Vec<_>>().join(", ");
                    self.refuse(line, format!("`{third}` is no provenance. Use one of {names}"));
                }
                Some(provenance) => {
                    if has_kind && bare(&fourth) != provenance.kind() {
                        self.refuse(line, format!("the kind of `{third}` is `{}`, not `{fourth}`", provenance.kind()));
                    }
                    self.record.decisions.push(Decision { id, decision: first, resolution: second, provenance });
                }
            },
            Part::Regions => {
                let disposition = bare(&second);
                if disposition != PAUSE && disposition != DEFAULT_AND_FLAG {
                    self.refuse(line, format!("`{second}` is no disposition. Use {PAUSE} or {DEFAULT_AND_FLAG}"));
                }
                self.record.open_regions.push(OpenRegion { id, region: first, pauses: disposition == PAUSE });
            }
            Part::Surfaces => self.record.surfaces.push(Surface { id, surface: first, disposition: second }),
            _ => self.record.frames.push(Frame { id, route: first, state: second, frame: third, must_show: fourth }),
        }
    }
}

const EMPTY: &str = "this section has no rows. Add some, or write `None.`";

/// A keyword or title without its case, emphasis and punctuation.
pub(super) fn bare(text: &str) -> String {
    one_line(text.trim_matches(|c: char| !c.is_alphanumeric())).to_lowercase()
}

/// The ids with this prefix that `text` names.
pub(super) fn cited(text: &str, prefix: &str) -> Vec<String> {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '-').map(str::to_uppercase);
    words.filter(|word| word.strip_prefix(prefix).is_some_and(|rest| rest.parse::<u32>().is_ok())).collect()
}

/// What a list's item says, without its bullet or number, and its box.
fn after_bullet(line: &str) -> Option<&str> {
    let after_digits = line.trim_start_matches(|c: char| c.is_ascii_digit());
    let marks: &[char] = if after_digits.len() < line.len() { &['.', ')'] } else { &['-', '*', '+'] };
    let item = after_digits.strip_prefix(marks).filter(|rest| rest.starts_with(char::is_whitespace))?.trim();
    Some(["[ ] ", "[x] ", "[X] "].iter().find_map(|tick| item.strip_prefix(tick)).map_or(item, str::trim))
}

fn prose(text: &str) -> String {
    let line = one_line(text);
    line.strip_prefix(GUARD).unwrap_or(&line).to_owned()
}

/// The outer pipes are optional in Markdown.
fn is_row(line: &str) -> bool {
    line.trim_start().starts_with('|') || cells(line).len() > 2
}

fn cells(line: &str) -> Vec<String> {
    // NUL stands in for an escaped pipe: `one_line` lets none through to a cell.
    let line = line.replace('\0', " ").replace("\\|", "\0");
    let inner = line.trim().strip_prefix('|').unwrap_or(line.trim());
    inner.strip_suffix('|').unwrap_or(inner).split('|').map(|cell| one_line(&cell.replace('\0', "|"))).collect()
}

fn design_waiver(line: &str) -> Option<&str> {
    let (label, rest) = line.split_once(':')?;
    let (word, reason) = rest.trim_start_matches(['*', '_', ' ']).split_at_checked(4)?;
    (bare(label) == "design" && word.eq_ignore_ascii_case("none")).then(|| after_dash(reason))
}

pub(super) fn after_dash(text: &str) -> &str {
    text.trim_start_matches(['—', '–', '-', ':', '.', '`', '*', ' ']).trim_end()
}

fn code_span(text: &str) -> Option<&str> {
    let marks = &text[..text.len() - text.trim_start_matches('`').len()];
    let inside = text.strip_prefix(marks)?.strip_suffix(marks)?;
    (!marks.is_empty() && !inside.contains(marks)).then(|| inside.trim())
}

fn joined(lines: &[Line]) -> String {
    let from_first_word = lines.iter().map(|(_, line)| *line).skip_while(|line| line.trim().is_empty());
    from_first_word.collect::<Vec<_>>().join("\n").trim_end().to_owned()
}

fn unfenced(text: &str) -> String {
    let inside = text.trim_end().split_once('\n').and_then(|(_, rest)| rest.rsplit_once('\n'));
    inside.filter(|_| text.starts_with(['`', '~'])).map_or(text, |(inside, _)| inside).to_owned()
}
