//! Text on its way from and to GitHub's Markdown.

use std::ops::Range;

use pulldown_cmark::{Event, Parser, Tag};
use regex_lite::Regex;

use crate::base::text::{clip, one_line};

/// Shows as nothing, and keeps GitHub from reading across it.
const BREAK: &str = "\u{200b}";

/// Without HTML comments, such as those that issue templates leave. Code keeps its own.
pub fn without_hidden(text: &str) -> String {
    let is_html = |event: &Event| matches!(event, Event::Start(Tag::HtmlBlock) | Event::InlineHtml(_));
    let spans: Vec<Range<usize>> =
        Parser::new(text).into_offset_iter().filter(|(event, _)| is_html(event)).map(|(_, span)| span).collect();
    let mut kept = String::new();
    let mut from = 0;
    for span in spans {
        while let Some(at) = text.get(from.max(span.start)..span.end).and_then(|html| html.find("<!--")) {
            let start = from.max(span.start) + at;
            kept += &text[from..start];
            from = text[start..span.end].find("-->").map_or(span.end, |end| start + end + 3);
        }
    }
    // Unicode's tag characters show as nothing, and a model reads them as letters.
    (kept + &text[from..]).replace(|c| ('\u{e0000}'..='\u{e007f}').contains(&c), "")
}

/// Markdown that notifies nobody, closes no issue, loads no image and holds no HTML, so none of our markers either.
pub fn inert(text: &str) -> String {
    let closing = Regex::new(r"(?i)(clos|fi|resolv)((?:e[sd]?|x|xe[sd])[*_:\s]+(?:[\w./-]*#\d|https?://|gh-\d))");
    let text = closing.expect("the pattern is valid").replace_all(text, format!("${{1}}{BREAK}${{2}}"));
    text.replace('@', &format!("@{BREAK}")).replace('<', &format!("<{BREAK}")).replace("![", &format!("!{BREAK}["))
}

/// Other people's words as one cell of a table, or one line of a list.
pub fn cell(text: &str) -> String {
    inert(&clip(&one_line(text), 600)).replace('|', "\\|")
}

/// `text` in a fence that nothing in it can close.
pub fn fenced(language: &str, text: &str) -> String {
    let longest_run = text.split(|c| c != '`').map(str::len).max().unwrap_or_default();
    let fence = "`".repeat(longest_run.max(2) + 1);
    format!("{fence}{language}\n{}\n{fence}\n", text.trim_end_matches('\n'))
}
