//! From an entry's lines to its opening, slices and gates.

use super::gates::{self, Gate, GateKind, ItemKind, Label, Opener};
use super::outline::{Line, Role};
use super::parse::{self, Naming, Parser, paragraph, paragraph_lines};
use super::{Code, Entry, Kind, Slice, Span, inline};

/// What the lines read so far mean for the next.
#[derive(Default)]
struct Reading<'a> {
    /// The last line that was not blank.
    above: Option<&'a Line>,
    follows_gate: bool,
    /// No blank line has come since a gate.
    among_gates: bool,
    /// Slices are the items of this depth, until the list ends.
    slice_depth: Option<u8>,
    /// Their depth, once prose has ended the list.
    paused_depth: Option<u8>,
    slices_label: Option<&'a Line>,
    /// A deeper or indented heading that came after the entry's gates.
    subheading: Option<&'a Line>,
}

impl Parser<'_> {
    pub(super) fn read_body(&mut self, entry: &mut Entry, mut lines: &[Line]) {
        let mut reading = Reading::default();
        while let Some(line) = lines.first() {
            let mut taken = 1;
            if line.role != Role::Blank {
                taken = self.read_line(entry, lines, &mut reading);
                reading.above = Some(&lines[taken - 1]);
            }
            reading.among_gates = line.role != Role::Blank && (reading.among_gates || reading.follows_gate);
            lines = &lines[taken..];
        }
        if let Some(label) = reading.slices_label.filter(|_| entry.slices.is_empty()) {
            let problem = "No list follows, so it has no slices.";
            let remedy = "Make each slice a list item.";
            self.doubt(entry, Code::UnlistedSlices, label, problem, remedy);
        }
    }

    /// Reads the first of `lines`, and says how many it took.
    fn read_line<'a>(&mut self, entry: &mut Entry, lines: &'a [Line], reading: &mut Reading<'a>) -> usize {
        let text = self.text;
        let line = &lines[0];
        let label = line.is_prose().then(|| gates::label(line.text(text))).flatten();
        let is_gate_line = matches!(label, Some((Label::Gate(_), _)));
        if line.opens_item
            && !is_gate_line
            && reading.paused_depth.take() == Some(line.depth)
            && !entry.slices.is_empty()
        {
            reading.slice_depth = reading.slice_depth.or(self.resumes_slices(line, reading).then_some(line.depth));
        }
        let in_list = reading.slice_depth.is_some_and(|depth| line.depth >= depth);
        let opens_slice = in_list && line.opens_item && Some(line.depth) == reading.slice_depth;
        let opener = self.opener(lines, label, reading, in_list, opens_slice);
        if opener.is_some_and(|opener| !opener.is_sure) {
            let remedy = "Start a line with `**Requires:**` or `**External:**`, or put an example in backticks.";
            self.doubt(entry, Code::IgnoredGate, line, "This looks like a gate, but is not read as one.", remedy);
        }
        let opener = opener.filter(|opener| opener.is_sure);
        let shares_line = opener.is_some_and(|opener| opener.start > 0 && line.is_prose());
        let words = || {
            let span = paragraph(lines, text)?;
            let end = opener.map_or(span.end, |opener| line.content + opener.start);
            Some(inline::trimmed(text, span.start..end.max(span.start)))
        };
        match label {
            _ if opener.is_some() && !shares_line => {}
            Some((Label::Slices, length)) if entry.kind != Kind::QuickWin => {
                reading.slice_depth = Some(if line.opens_item { line.depth.saturating_add(1) } else { 1 });
                let value = line.text(text)[length..].trim();
                reading.slices_label = (value.is_empty() || !gates::says_nothing(value)).then_some(line);
            }
            _ if opens_slice => entry.slices.extend(words().map(|words| self.slice(line, words))),
            _ if in_list => entry.slices.last_mut().into_iter().for_each(|slice| slice.span.end = line.end),
            _ => {
                let introduces_list = line.role != Role::Opening || label.is_none();
                if !entry.slices.is_empty() && line.role != Role::Opaque || !introduces_list {
                    reading.paused_depth = reading.slice_depth.take().or(reading.paused_depth);
                }
                let opens_code =
                    line.role == Role::Opaque && reading.above.is_some_and(|above| above.role != line.role);
                let is_indented_heading = opens_code && line.whole(text).trim_start().starts_with("### ");
                if (matches!(line.role, Role::Heading(_)) || is_indented_heading) && entry.has_requires() {
                    reading.subheading = Some(line);
                }
                let is_priority = self.read_priority(entry, line);
                if entry.opening.is_empty() && line.is_prose() && !is_priority {
                    entry.opening = words().unwrap_or_default();
                }
            }
        }
        reading.follows_gate = opener.is_some();
        let Some(opener) = opener else { return 1 };

        let (gates, taken) = self.read_gates(lines, opener);
        let is_indented = |slice: &Slice| {
            let marker = &text[slice.span.clone()];
            !opens_slice && line.indent(text) > marker.len() - marker.trim_start().len()
        };
        let owns_it =
            |slice: &&mut Slice| reading.slice_depth.is_some() && (in_list && shares_line || is_indented(slice));
        match entry.slices.last_mut().filter(owns_it) {
            Some(slice) => {
                slice.span.end = lines[taken - 1].end;
                slice.gates.extend(gates);
            }
            None if entry.gates.is_empty() => entry.gates = gates,
            None => {
                entry.gates.extend(gates);
                if let Some(heading) = reading.subheading.take_if(|_| opener.kind == GateKind::Requires) {
                    let problem = "This heading has a **Requires:** line of its own, but is part of the entry above.";
                    let remedy = "Start its line with `###`, or keep the gates on one line.";
                    self.doubt(entry, Code::UnreadWork, heading, problem, remedy);
                }
            }
        }
        if !in_list && !entry.slices.is_empty() {
            reading.slice_depth = None;
            reading.paused_depth = None;
        }
        taken
    }

    /// A near miss is surely a gate only where gates stand: beside another, or below a slice.
    fn opener(
        &self,
        lines: &[Line],
        label: Option<(Label, usize)>,
        reading: &Reading,
        in_list: bool,
        opens_slice: bool,
    ) -> Option<Opener> {
        let line = &lines[0];
        let written = lines[0].text(self.text);
        let follows_stop =
            || !line.opens_item && reading.above.is_some_and(|above| above.text(self.text).trim_end().ends_with('.'));
        match label {
            // A list may well set `**External:**` against `**Internal:**`.
            Some((Label::Gate(kind), length)) if kind == GateKind::Requires || !line.opens_item => {
                Some(Opener { kind, start: 0, length, is_sure: true })
            }
            Some((Label::Unsure(kind @ GateKind::Requires), length)) if written[length..].trim().is_empty() => {
                let below = lines[1..].iter().find(|below| below.role != Role::Blank)?;
                gates::is_requirement(below.text(self.text)).then_some(Opener { kind, start: 0, length, is_sure: true })
            }
            // In lower case, it may be the middle of a sentence or the name of a field.
            Some((Label::Gate(kind) | Label::Unsure(kind), length))
                if written[..length].contains([':', '：'])
                    && (!written.starts_with(char::is_lowercase) || follows_stop()) =>
            {
                let is_sure = match in_list {
                    true => !opens_slice || reading.follows_gate,
                    false => reading.follows_gate || reading.among_gates || self.leads_to_requires(lines),
                };
                Some(Opener { kind, start: 0, length, is_sure })
            }
            Some((Label::Unsure(kind), length)) if reading.follows_gate && !opens_slice => {
                Some(Opener { kind, start: 0, length, is_sure: reading.among_gates })
            }
            _ if line.is_prose() => {
                let opener = line.may_hold_label.then(|| gates::inner_opener(written))??;
                // After a comment or a `<br>`, it starts a line on the screen.
                let is_placed = in_list || reading.among_gates || written[..opener.start].trim_end().ends_with('>');
                Some(Opener { is_sure: opener.is_sure && is_placed, ..opener })
            }
            _ => {
                // Indented too far, it is a code block to CommonMark. After a colon it is meant as one.
                let holds_code =
                    |above: &Line| above.role == Role::Opaque || above.whole(self.text).trim_end().ends_with(':');
                if line.role != Role::Opaque || !reading.follows_gate && reading.above.is_some_and(holds_code) {
                    return None;
                }
                let start = written.len() - written.trim_start().len();
                let (Label::Gate(kind), length) = gates::label(&written[start..])? else { return None };
                Some(Opener { kind, start, length, is_sure: in_list })
            }
        }
    }

    /// Whether a Requires line comes soon, with no blank line between.
    fn leads_to_requires(&self, lines: &[Line]) -> bool {
        let mut near = lines.iter().take(16).take_while(|line| line.is_prose());
        near.any(|line| matches!(gates::label(line.text(self.text)), Some((Label::Gate(GateKind::Requires), _))))
    }

    /// A list after prose holds more slices only if the prose says no more than "Later:" or "Phase 2".
    fn resumes_slices(&self, item: &Line, reading: &Reading) -> bool {
        let is_lead_in = |line: &Line| {
            let mut words = line.text(self.text).split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty());
            words.next().is_some_and(|word| inline::is_among(word, "later then after afterwards phase"))
                && words.all(|word| inline::is_among(word, "the mvp that slices"))
        };
        parse::has_marked_lead(item.text(self.text))
            && reading.above.is_some_and(|line| !line.continues() && is_lead_in(line))
    }

    fn doubt(&mut self, entry: &Entry, code: Code, line: &Line, problem: &str, remedy: &str) {
        if entry.kind.has_gates() && !entry.done {
            self.report(code, &line.span(), &entry.title, problem, remedy);
        }
    }

    fn slice(&self, line: &Line, words: Span) -> Slice {
        let lead = parse::lead(self.text, words, Naming::Slice);
        Slice {
            name: inline::display(&self.text[lead.name.clone()]),
            name_span: lead.name,
            lead: lead.span,
            span: line.span(),
            shipped: lead.done,
            gates: Vec::new(),
        }
    }

    /// The gate in the first of `lines`, any that follow on its lines, and how many lines they take.
    fn read_gates(&self, lines: &[Line], opener: Opener) -> (Vec<Gate>, usize) {
        let text = self.text;
        let definitions = &self.outline.definitions;
        let mut taken = paragraph_lines(lines, text);
        let end = inline::trimmed(text, lines[0].content..lines[taken - 1].end).end;
        let mut gates = Vec::with_capacity(1);
        let mut next = Some((opener.kind, lines[0].content + opener.start, opener.length));
        while let Some((kind, start, length)) = next {
            let value = (start + length).min(end);
            let mut stars = (value + 1..end).filter(|at| text.as_bytes()[*at] == b'*');
            next = stars.find_map(|at| {
                match text.as_bytes()[at - 1..].starts_with(b" **").then(|| gates::label(&text[at..end]))? {
                    Some((Label::Gate(kind), length)) => Some((kind, at, length)),
                    _ => None,
                }
            });
            let end = next.map_or(end, |(_, start, _)| start - 1);
            let mut gate = Gate { kind, span: start..end, value, items: Vec::new() };
            gates::read_items(&mut gate, text, value..end, definitions);
            gates.push(gate);
        }
        if let Some(gate) = gates.last_mut() {
            taken += self.read_list(gate, &lines[0], &lines[taken..]);
        }
        (gates, taken)
    }

    /// A label with nothing after it may have its items in a list below. Any other takes only links, straight below.
    fn read_list(&self, gate: &mut Gate, label: &Line, lines: &[Line]) -> usize {
        let text = self.text;
        let is_bare = gate.items.is_empty();
        let mut taken = 0;
        let is_nested = || label.opens_item || label.indent(text) > 0;
        let is_item = |line: &Line| line.opens_item && line.is_prose() && (line.depth > label.depth || !is_nested());
        while let Some(skipped) = lines[taken..].iter().position(|line| line.role != Role::Blank || !is_bare)
            && let item = &lines[taken + skipped..]
            && is_item(&item[0])
            && gates::label(item[0].text(text)).is_none()
            && let Some(span) = paragraph(item, text)
        {
            let known = gate.items.len();
            gates::read_items(gate, text, span.clone(), &self.outline.definitions);
            let first = gate.items.get(known).map(|item| &item.kind);
            let is_link = matches!(first, Some(ItemKind::Link { target, .. }) if !target.starts_with("http"));
            if !(is_bare || is_link && gate.kind == GateKind::Requires) {
                gate.items.truncate(known);
                break;
            }
            gate.span.end = span.end;
            taken += skipped + paragraph_lines(item, text);
        }
        taken
    }
}
