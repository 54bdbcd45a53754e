//! A diff as HTML that needs no script: numbered lines, with the syntax and the changed words marked.

use super::syntax::{Language, Token};
use crate::base::text::{clip, count, printable};
use crate::rules::review::patch::{self, FileChange};
use crate::rules::review::shards::without_secrets;
use crate::ui::html::escape;
use crate::work::run::report::FindingReport;

/// In characters. A minified file is one line.
const LONGEST_LINE: usize = 500;

/// Shows each file that still fits into `room`, which counts lines and is used up. `command` prints the others.
pub fn to_html(diff: &str, findings: &[FindingReport], room: &mut usize, command: &str) -> String {
    let diff = without_secrets(diff);
    let mut html = String::new();
    for file in patch::files(&diff) {
        let path = file.path().unwrap_or(file.first_line().trim_start_matches(patch::FILE_START));
        let lines: Vec<&str> = file.text.lines().skip_while(|line| !line.starts_with("@@")).collect();
        let body = if lines.is_empty() {
            format!(r#"<p class="note">{}</p>"#, escape(&remarks(&file)))
        } else if lines.len() > *room {
            let size = count(lines.len(), "line");
            format!(r#"<p class="note">Left out for its {size}. <code>{}</code> prints it.</p>"#, escape(command))
        } else {
            *room -= lines.len();
            let own: Vec<&FindingReport> = findings.iter().filter(|it| it.file == path && !it.is_fixed).collect();
            rows(&lines, Language::of(path), &own)
        };
        let path = escape(&printable(path));
        html += &format!(
            r#"<details class="patch" open><summary><span class="title">{path}</span></summary>{body}</details>"#
        );
    }
    html
}

/// For a file with no lines to show: that it is binary, renamed or of another mode.
fn remarks(file: &FileChange) -> String {
    let lines = file.text.lines().skip(1).filter(|line| !line.starts_with("index "));
    printable(&lines.collect::<Vec<_>>().join("; "))
}

fn rows(lines: &[&str], language: Language, findings: &[&FindingReport]) -> String {
    let mut html = String::new();
    let mut old = 0;
    let mut new = 0;
    for (at, line) in lines.iter().enumerate() {
        let (class, numbers) = match line.chars().next() {
            Some('@') => {
                old = first_number(line, '-');
                new = first_number(line, '+');
                html += &format!(r#"<div class="hunk">{}</div>"#, escape(&printable(&clip(line, LONGEST_LINE))));
                continue;
            }
            // "No newline at end of file"
            Some('\\') => continue,
            Some('-') => ("removed", format!("<i>{old}</i><i></i>")),
            Some('+') => ("added", format!("<i></i><i>{new}</i>")),
            _ => ("same", format!("<i>{old}</i><i>{new}</i>")),
        };
        let code = code(line, counterpart(lines, at), language);
        html += &format!(r#"<div class="{class}">{numbers}<code>{code}</code></div>"#);
        for finding in findings.iter().filter(|finding| finding.line == new && class != "removed") {
            let summary = escape(&finding.summary);
            html += &format!(r#"<p class="remark external"><b>Reviewer, {}:</b> {summary}</p>"#, finding.status);
        }
        old += u32::from(class != "added");
        new += u32::from(class != "removed");
    }
    html
}

/// Of one side of a header such as `@@ -3,7 +3,8 @@`.
fn first_number(header: &str, sign: char) -> u32 {
    let range = header.split(' ').find_map(|word| word.strip_prefix(sign)).unwrap_or_default();
    range.split(',').next().and_then(|number| number.parse().ok()).unwrap_or_default()
}

/// Where a few lines give way to as many others, the line that this one replaces or is replaced by.
fn counterpart<'a>(lines: &[&'a str], at: usize) -> Option<&'a str> {
    const MOST_PAIRS: usize = 8;
    let has_sign = |place: usize, sign: char| lines.get(place).is_some_and(|line| line.starts_with(sign));
    let is_removed = has_sign(at, '-');
    // Where the added lines begin.
    let turn = match is_removed {
        true => (at..=at + MOST_PAIRS).find(|place| !has_sign(*place, '-'))?,
        false if has_sign(at, '+') => (at.saturating_sub(MOST_PAIRS)..at).rfind(|place| !has_sign(*place, '+'))? + 1,
        false => return None,
    };
    let removed = (0..turn).rev().take(MOST_PAIRS + 1).take_while(|place| has_sign(*place, '-')).count();
    let added = (turn..).take(MOST_PAIRS + 1).take_while(|place| has_sign(*place, '+')).count();
    (removed == added && added <= MOST_PAIRS).then(|| lines[if is_removed { at + added } else { at - added }])
}

fn code(line: &str, counterpart: Option<&str>, language: Language) -> String {
    let content = |line: &str| printable(&clip(line.get(1..).unwrap_or_default(), LONGEST_LINE));
    let own = content(line);
    let tokens = language.tokens(&own);
    let changed = counterpart.map_or(0..0, |other| changed_tokens(&tokens, &language.tokens(&content(other))));
    let mut html = String::new();
    for (at, Token { text, class }) in tokens.iter().enumerate() {
        if !changed.is_empty() && at == changed.start {
            html += "<mark>";
        }
        html += &match class {
            Some(class) => format!(r#"<span class="{class}">{}</span>"#, escape(text)),
            None => escape(text),
        };
        if !changed.is_empty() && at + 1 == changed.end {
            html += "</mark>";
        }
    }
    html
}

/// What lies between the start and the end that both lines share. Nothing, if they share no more than indentation.
fn changed_tokens(own: &[Token], other: &[Token]) -> std::ops::Range<usize> {
    let is_same = |(one, another): &(&Token, &Token)| one.text == another.text;
    let start = own.iter().zip(other).take_while(is_same).count();
    let end = own.len() - own[start..].iter().rev().zip(other[start..].iter().rev()).take_while(is_same).count();
    let shares_any = own[..start].iter().chain(&own[end..]).any(|token| !token.text.trim().is_empty());
    if shares_any { start..end } else { 0..0 }
}
