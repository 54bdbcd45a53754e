//! Other people's Markdown as HTML that can do nothing: no raw HTML, no script links, no images.

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use pulldown_cmark::{Alignment, Event, HeadingLevel, Options, Parser, Tag, TagEnd};

use crate::base::text::{self, without_bom};
use crate::ui::html::escape;

/// Quotes, lists and emphasis nested deeper than this are flattened: a browser cannot lay out any depth.
const DEEPEST: usize = 40;

/// `entry_at` gives the key of the entry that a relative link leads to. Other relative links become plain text.
pub fn to_html(source: &str, entry_at: &dyn Fn(&str) -> Option<String>) -> String {
    // For each open tag, what closes it.
    let mut closers: Vec<Option<Event>> = Vec::new();
    let events = parser(source).filter_map(|event| match event {
        Event::Start(tag) => {
            let pair = (closers.len() < DEEPEST).then(|| tame(tag, entry_at)).flatten();
            let (opener, closer) = pair.unzip();
            closers.push(closer);
            opener
        }
        Event::End(_) => closers.pop().flatten(),
        Event::Html(raw) | Event::InlineHtml(raw) => Some(Event::Text(raw)),
        Event::TaskListMarker(is_done) => Some(Event::Text(if is_done { "☑ " } else { "☐ " }.into())),
        other => Some(other),
    });
    let mut html = String::new();
    pulldown_cmark::html::push_html(&mut html, events);
    html
}

/// The words of the first block, on one line and without marks.
pub(super) fn opening(source: &str) -> String {
    let source = source[..source.floor_char_boundary(600)].trim_start_matches([' ', '.', ':']);
    let source = source.split("**Requires:**").next().unwrap_or(source);
    let mut words = String::new();
    for event in parser(source).take_while(|event| *event != Event::End(TagEnd::Paragraph)) {
        match event {
            Event::Text(text) | Event::Code(text) | Event::InlineHtml(text) => words.push_str(&text),
            Event::SoftBreak | Event::HardBreak | Event::End(TagEnd::Item) => words.push(' '),
            _ => {}
        }
    }
    text::one_line(&words)
}

/// A breakout usually opens by repeating its entry's title.
pub(super) fn without_title<'a>(source: &'a str, title: &str) -> &'a str {
    let rest = without_bom(source).trim_start().strip_prefix("# ").and_then(|rest| rest.strip_prefix(title));
    rest.filter(|rest| rest.starts_with(['\r', '\n'])).unwrap_or(source)
}

fn parser(source: &str) -> Parser<'_> {
    let options = Options::ENABLE_TABLES
        | Options::ENABLE_STRIKETHROUGH
        | Options::ENABLE_TASKLISTS
        | Options::ENABLE_YAML_STYLE_METADATA_BLOCKS;
    Parser::new_ext(without_bom(source), options)
}

/// What opens and closes `tag` in the page. `None` leaves only its content.
fn tame<'a>(tag: Tag<'a>, entry_at: &dyn Fn(&str) -> Option<String>) -> Option<(Event<'a>, Event<'a>)> {
    let html = |opener: String, closer: &'a str| Some((Event::Html(opener.into()), Event::Html(closer.into())));
    let tag = match tag {
        Tag::Link { dest_url, .. } if is_web_address(&dest_url) => {
            let address = escape(&dest_url);
            return html(format!(r#"<a href="{address}" title="{address}" target="_blank" rel="noreferrer">"#), "</a>");
        }
        Tag::Link { dest_url, .. } => {
            let key = entry_at(&dest_url)?;
            return html(format!(r##"<a href="#/{}">"##, utf8_percent_encode(&key, NON_ALPHANUMERIC)), "</a>");
        }
        Tag::Image { .. } => return html(r#"<span class="image">Image: "#.into(), "</span>"),
        Tag::HtmlBlock | Tag::MetadataBlock(_) | Tag::CodeBlock(_) => return html("<pre>".into(), "</pre>"),
        // The page's own headings come first.
        Tag::Heading { level, .. } => {
            let level = if level <= HeadingLevel::H2 { HeadingLevel::H4 } else { HeadingLevel::H5 };
            Tag::Heading { level, id: None, classes: Vec::new(), attrs: Vec::new() }
        }
        // Alignment would be written as a style attribute.
        Tag::Table(columns) => Tag::Table(vec![Alignment::None; columns.len()]),
        other => other,
    };
    let end = tag.to_end();
    Some((Event::Start(tag), Event::End(end)))
}

fn is_web_address(target: &str) -> bool {
    let scheme = target.split_once("://").map_or("", |(scheme, _)| scheme);
    scheme.eq_ignore_ascii_case("https") || scheme.eq_ignore_ascii_case("http")
}
