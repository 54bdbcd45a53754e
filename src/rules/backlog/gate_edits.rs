//! Splices that change gate lines, shared by repairs and by shipping.

use super::gates::{self, Label};
use super::outline::Role;
use super::{Document, Entry, Gate, GateKind, Item, ItemKind, Slice, Span, Splice, inline, splice};
use crate::base::text;

impl Document {
    /// Removes the items at `positions`, which ascend. An emptied Requires says `none.`; an emptied External goes.
    pub(super) fn drop_items(&self, gate: &Gate, positions: &[usize]) -> Vec<Splice> {
        let is_dropped = |position: &usize| positions.binary_search(position).is_ok();
        let Some(last_kept) = (0..gate.items.len()).rfind(|position| !is_dropped(position)) else {
            return vec![match gate.kind {
                GateKind::Requires => {
                    let value = gate.value..gate.span.end;
                    Splice::new(value.clone(), format!(" none.{}", self.comments(&value)))
                }
                GateKind::External => self.delete_lines(&gate.span),
            }];
        };
        let span = |position: usize| &gate.items[position].span;
        let cut = |&position: &usize| match position < last_kept {
            true => {
                let comments = self.comments(&(span(position).end..span(position + 1).start)) + " ";
                Splice::new(span(position).start..span(position + 1).start, &comments[1..])
            }
            false => {
                let comments = self.comments(&(span(position - 1).end..span(position).start));
                Splice::new(span(position - 1).end..span(position).end, comments)
            }
        };
        positions.iter().map(cut).collect()
    }

    pub(super) fn move_to_external(&self, gates: &[Gate], gate: &Gate, positions: &[usize]) -> Vec<Splice> {
        [self.drop_items(gate, positions), vec![self.copy_to_external(gates, gate, positions)]].concat()
    }

    pub(super) fn copy_to_external(&self, gates: &[Gate], gate: &Gate, positions: &[usize]) -> Splice {
        let moved = self.item_sources(positions.iter().map(|at| &gate.items[*at])).join(", ");
        match gates.iter().filter(|gate| gate.kind == GateKind::External).find_map(|gate| gate.items.last()) {
            Some(last) => Splice::insert(last.span.end, format!(", {moved}")),
            None => Splice::insert(gate.span.end, format!("{}**External:** {moved}.", self.next_line(gate))),
        }
    }

    /// Replaces the entry's own gate lines, where the first stands or else at its end. The comments of `old` are kept.
    pub(super) fn set_gates(
        &self,
        entry: &Entry,
        requires: &[String],
        externals: &[String],
        old: &[Gate],
    ) -> Vec<Splice> {
        let comments: String = old.iter().map(|gate| self.comments(&gate.span)).collect();
        let lines = |line_break: &str| gate_lines(requires, externals, line_break) + &comments;
        let runs = self.runs(&entry.gates);
        let Some((first, others)) = runs.split_first() else {
            let ending = splice::line_ending(&self.text);
            return vec![Splice::insert(entry.span.end, ending.repeat(2) + &lines(ending))];
        };
        let lines = Splice::new(first.clone(), lines(&self.next_line(&entry.gates[0])));
        others.iter().map(|run| self.delete_lines(run)).chain([lines]).collect()
    }

    pub(super) fn delete_gates(&self, gates: &[Gate]) -> Vec<Splice> {
        self.runs(gates).iter().map(|run| self.delete_lines(run)).collect()
    }

    /// The spans of gates that follow each other with no line or words between.
    fn runs(&self, gates: &[Gate]) -> Vec<Span> {
        let runs = gates.chunk_by(|gate, next| {
            self.line_at(next.span.start) <= self.line_at(gate.span.end) + 1
                && !self.text[gate.span.end..next.span.start].contains(char::is_alphabetic)
        });
        runs.map(|run| run[0].span.start..run[run.len() - 1].span.end).collect()
    }

    /// Each item as written, on one line. `none` is no item.
    pub(super) fn item_sources<'a>(&self, items: impl Iterator<Item = &'a Item>) -> Vec<String> {
        items.filter(|item| item.kind != ItemKind::None).map(|item| self.source(&item.span)).collect()
    }

    /// What puts another label beside `gate`: a line ending and indentation, or a space if it shares its line.
    pub(super) fn next_line(&self, gate: &Gate) -> String {
        let line = &self.outline.lines[self.line_at(gate.span.start)];
        if gate.span.start > line.content {
            return " ".into();
        }
        [splice::line_ending(&self.text), &self.text[line.start..line.content]].concat()
    }

    /// Deletes whole lines, and one of the two blank lines that would then meet.
    pub(super) fn delete_lines(&self, span: &Span) -> Splice {
        let lines = &self.outline.lines;
        let mut cut = self.lines_of(span);
        let first = self.line_at(cut.start);
        let next = self.line_at(cut.end);
        let is_blank = |number: usize| lines[number].role == Role::Blank;
        let ends_block = cut.end == self.text.len() || lines[next].start == cut.end && is_blank(next);
        if first > 0 && lines[first].start == cut.start && is_blank(first - 1) && ends_block {
            cut.start = lines[first - 1].start;
        }
        Splice::delete(cut)
    }

    /// A link that finds `entry` of this document, or one of its slices, from any index.
    pub fn link_to(&self, entry: &Entry, slice: Option<&Slice>) -> String {
        let anchor = || format!("{}#{}", self.index.file(), slug(&entry.title));
        format!("[{}]({})", self.name_source(entry, slice), self.breakout_target(entry).unwrap_or_else(anchor))
    }

    /// The link to the entry's breakout, as it can stand between round brackets.
    pub(super) fn breakout_target(&self, entry: &Entry) -> Option<String> {
        let link = entry.link.as_ref().filter(|_| entry.breakout.is_some())?;
        Some(link.replace(' ', "%20"))
    }

    /// `Title` or `Title: Slice`, as Markdown that can stand between brackets.
    pub(super) fn name_source(&self, entry: &Entry, slice: Option<&Slice>) -> String {
        let source = |span: &Span, shown: &str| match self.source(span) {
            source if !source.contains(['[', ']', '<']) && inline::display(&source) == shown => source,
            _ => escape(shown),
        };
        let title = source(&entry.title_span, &entry.title);
        slice.map_or(title.clone(), |slice| format!("{title}: {}", source(&slice.name_span, &slice.name)))
    }

    /// Words beside a link to another entry are not an external gate.
    pub(super) fn holds_local_link(&self, item: &Item) -> bool {
        let words = &self.text[item.span.clone()];
        words.starts_with('[') || words.split("](").skip(1).any(|target| !target.starts_with("http"))
    }

    /// Whether the line goes on as prose, so that its commas part no items.
    pub(super) fn holds_prose(&self, gate: &Gate) -> bool {
        let is_prose = |item: &Item| {
            let words = self.shown(&item.span);
            gates::says_nothing(&words) || inline::first_sentence(&words) != words
        };
        let ends_sentence = |pair: &[Item]| self.text[pair[0].span.end..].starts_with(['.', '。']);
        gate.items.windows(2).any(ends_sentence)
            || gate.items.iter().any(|item| !matches!(item.kind, ItemKind::Link { .. }) && is_prose(item))
    }

    /// The comments in `span`, each after a space.
    fn comments(&self, span: &Span) -> String {
        let mut rest = &self.text[span.clone()];
        let mut found = String::new();
        while let Some(at) = inline::position(rest, |rest| rest.starts_with(b"<!--")) {
            let (comment, after) = rest[at..].split_at(inline::literal_length(&rest.as_bytes()[at..]));
            if comment.len() == 1 {
                break;
            }
            found.extend([" ", comment]);
            rest = after;
        }
        found
    }

    pub(super) fn source(&self, span: &Span) -> String {
        text::one_line(&self.text[span.clone()])
    }
}

/// A Requires line, and after `line_break` an External line if it has items.
pub(super) fn gate_lines(requires: &[String], externals: &[String], line_break: &str) -> String {
    let requires = if requires.is_empty() { "none".into() } else { requires.join(", ") };
    match externals {
        [] => format!("**Requires:** {requires}."),
        _ => format!("**Requires:** {requires}.{line_break}**External:** {}.", externals.join(", ")),
    }
}

/// Plain text as Markdown on one line. [`inline::display`] gives it back.
pub(super) fn escape(plain: &str) -> String {
    let plain = text::one_line(plain);
    let mut escaped = String::new();
    for (at, character) in plain.char_indices() {
        let before = &plain[..at];
        let after = &plain[at + character.len_utf8()..];
        let is_markup = match character {
            '-' | '+' | '>' | '=' => at == 0,
            '.' | ')' => closes_list_number(before, after),
            '&' => !after.starts_with(' '),
            '_' => !(before.ends_with(char::is_alphanumeric) && after.starts_with(char::is_alphanumeric)),
            '#' => at == 0 || before.ends_with(' ') && after.bytes().all(|byte| byte == b'#'),
            other => "\\`*[]<|~".contains(other),
        };
        escaped.extend(is_markup.then_some('\\').into_iter().chain([character]));
    }
    escaped
}

/// Plain text as one item of an External line, where a comma would part it and an open bracket would run on.
pub(super) fn escape_item(plain: &str) -> String {
    let item = escape(plain).replace(',', "\\,").replace('，', "\\, ");
    if item.rfind('(') > item.rfind(')') || item.matches('(').count() > item.matches(')').count() {
        return item.replace('(', "\\(");
    }
    item
}

/// Runs of spaces stay, since they count inside code.
pub(super) fn on_one_line(markdown: &str) -> String {
    markdown.replace(|c: char| c.is_whitespace() || c.is_control(), " ").trim().to_owned()
}

/// Markdown on one line that can only be a paragraph: never another block, and never a label.
pub(super) fn escape_paragraph(markdown: &str) -> String {
    let mut line = on_one_line(markdown);
    let digits = line.bytes().take_while(u8::is_ascii_digit).count();
    let is_rule = line.bytes().all(|byte| b"*_- ".contains(&byte));
    let is_definition = line.starts_with('[') && line.contains("]:");
    let opens_block =
        ["#", ">", "<", "|", "=", "-", "+ ", "* ", "```", "~~~"].iter().any(|mark| line.starts_with(mark));
    let at = match gates::label(&line) {
        _ if line.is_empty() => None,
        Some((label, _)) if label != Label::Other => line.find([':', '：', '*', '_']),
        _ if opens_block || is_rule || is_definition || line == "+" => Some(0),
        _ if line[digits..].starts_with(['.', ')']) => {
            closes_list_number(&line[..digits], &line[digits + 1..]).then_some(digits)
        }
        _ => None,
    };
    at.into_iter().for_each(|at| line.insert(at, '\\'));
    while let Some(opener) = gates::inner_opener(&line) {
        line.insert(opener.start, '\\');
    }
    line
}

fn closes_list_number(before: &str, after: &str) -> bool {
    !before.is_empty()
        && before.bytes().all(|byte| byte.is_ascii_digit())
        && after.bytes().next().is_none_or(|b| b == b' ')
}

/// Letters and digits joined by hyphens: a file name that cannot leave its folder, and a heading's anchor.
pub(super) fn slug(title: &str) -> String {
    text::words(&title.to_lowercase()).collect::<Vec<_>>().join("-")
}
