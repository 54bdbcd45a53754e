//! Other people's text stays text.

use proptest::prelude::*;
use thirdshift::ui::preview::{Workspace, markdown};

use crate::support::*;

fn html(source: &str) -> String {
    markdown::to_html(source, &|_| None)
}

#[test]
fn html_is_shown_and_only_web_links_are_links() {
    assert_eq!(html("<b onclick=x>hi</b>"), "<p>&lt;b onclick=x&gt;hi&lt;/b&gt;</p>\n");
    assert_eq!(html("<script>\nx()\n</script>"), "<pre>&lt;script&gt;\nx()\n&lt;/script&gt;</pre>");
    for target in ["javascript:x()", "JaVa&#x73;cript://%0ax()", "data:text/html,x", "//a.invalid", "file:///x", "../x"]
    {
        assert_eq!(html(&format!("[a]({target})")), "<p>a</p>\n", "{target}");
    }
    assert!(html("<https://a.invalid/\"x>").contains(r#"href="https://a.invalid/&quot;x""#));
    assert_eq!(html("![a map](https://a.invalid/m.png)"), "<p><span class=\"image\">Image: a map</span></p>\n");
}

#[test]
fn a_link_to_a_breakout_selects_its_entry() {
    let index = "### [A](features/a.md)\n\n**Requires:** none.\n\n### [B & C](bugs/b.md)\n\n**Requires:** none.\n";
    let files = [("FEATURES.md", index), ("features/a.md", "# A\n\nSee [it](../bugs/b.md#why).")];
    let breakout = Workspace::new(snapshot(&files)).scene().detail("A").unwrap().breakout.unwrap();
    assert_eq!(breakout.html, "<p>See <a href=\"#/B%20%26%20C\">it</a>.</p>\n");
}

#[test]
fn deep_nesting_is_flattened() {
    let shown = html(&format!("{} deep", ">".repeat(50_000)));
    assert!(shown.contains("deep") && shown.matches("<blockquote>").count() <= 40);
}

const PIECES: &[&str] = &[
    "<",
    ">",
    "\"",
    "'",
    "<img src=x onerror=y>",
    "<script>",
    "<!--",
    "-->",
    "[a]",
    "![a]",
    "(",
    ")",
    "javascript:x",
    "https://a.invalid/",
    "\n",
    "\n\n",
    "```",
    "`",
    "|a|\n|:-:|\n",
    "- [x] ",
    "1. ",
    "# ",
    "{#id}",
    "---\n",
    "*",
    "~~",
    "&quot;",
    " ",
    "[a]: ",
    "\\",
    "> ",
];

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, ..seeded() })]

    #[test]
    fn only_known_tags_come_out(pieces in prop::collection::vec(prop::sample::select(PIECES), 0..20)) {
        thread_local!(static ALLOWED: regex_lite::Regex = regex_lite::Regex::new(concat!(
            r"^(/?(p|pre|code|em|strong|del|ul|ol|li|h4|h5|blockquote|table|thead|tbody|tr|th|td)|/a|/span|[bh]r /",
            r#"|ol start="\d+"|span class="image""#,
            r#"|a href="https://[^"<>]*" title="[^"<>]*" target="_blank" rel="noreferrer")>"#,
        )).unwrap());
        let shown = html(&pieces.concat());
        for tag in shown.split('<').skip(1) {
            prop_assert!(ALLOWED.with(|allowed| allowed.is_match(tag)), "<{tag}");
        }
    }
}
