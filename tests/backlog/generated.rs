//! Seeded inputs for the property tests.

use fastrand::Rng;
use thirdshift::rules::backlog::Sources;

/// Pieces of Markdown that mean something, for titles and summaries that must not.
const MARKS: &str = "[ ] ]( ) ( | / \\ .. ` ``` * ** _ ~~ # ### <!-- --> < > & &amp; : , . - 1. + = --- é 夜 。 \" ! \
    a b word none Requires: **Requires:** **Slices:** External: [x] [a]: <<<<<<<";

const NEAR_MISSES: &[&str] = &[
    "<br>",
    "<script> tags",
    "<!-- é --> [A](#a)",
    "• é",
    "-\u{a0}é",
    "Later:",
    "~~é~~ **b.** c",
    "\u{a0}**External**\u{a0}: é",
    "**External** é",
    "é. **External:** x",
    "**É.** **Requires:** [A](#a)",
    "[a]: b.md",
    "```js",
];

pub fn pick<T: Copy>(random: &mut Rng, options: &[T]) -> T {
    options[random.usize(..options.len())]
}

pub fn awkward_text(random: &mut Rng) -> String {
    let marks: Vec<&str> = MARKS.split(' ').collect();
    (0..random.usize(1..6))
        .map(|_| [pick(random, &marks), pick(random, &["", "", " ", " ", "\n", "\n\n"])].concat())
        .collect()
}

/// Lines that start and go on in any way that Markdown or a backlog knows.
pub fn soup(random: &mut Rng) -> String {
    let starts = ["", "", "", "", "- ", "  ", "    ", "1. ", "> ", "### ", "## ", "\t", "  - ", "**Requires:** "];
    let bodies =
        ["", "plain words", "more words.", "[A](features/a.md)", "A", "**External:** x", "**Slices:**", "none."];
    let line = |_| {
        let body = match random.u8(..9) {
            0..3 => awkward_text(random),
            3 => pick(random, NEAR_MISSES).into(),
            _ => pick(random, &bodies).into(),
        };
        [pick(random, &starts), &body, pick(random, &["\n", "\n", "\n", "\r\n", "  \n", "\n\n"])].concat()
    };
    (0..14).map(line).collect()
}

/// A backlog without errors, in one of many styles. A unit waits only for earlier ones, so there is no cycle.
pub fn valid_backlog(random: &mut Rng, with_externals: bool) -> Sources {
    let mut texts =
        ["# Quick wins\n\n## Open\n\n", "# Features\n\n## Core\n\n", "# Bugs\n\n## Open\n\n"].map(String::from);
    let (gap, marker) = (pick(random, &["\n\n", "\n\n", "\n"]), pick(random, &["-", "*", "+"]));
    let mut links: Vec<String> = Vec::new();
    let gates = |random: &mut Rng, links: &[String], indent: &str| {
        let chosen = (0..random.usize(..=links.len().min(3))).map(|_| links[random.usize(..links.len())].as_str());
        let chosen: Vec<&str> = chosen.collect();
        let label = pick(random, &["**Requires:**", "**Requires**:", "__requires:__"]);
        let glue = pick(random, &[", ", ", ", " and ", "; ", &format!(",\n{indent}")]).to_owned();
        let items = match random.u8(..8) {
            _ if chosen.is_empty() => " none.".into(),
            0 if indent.is_empty() => format!("\n- {}", chosen.join("\n- ")),
            _ => format!(" {}{}", chosen.join(&glue), pick(random, &[".", ""])),
        };
        let has_external = with_externals && random.u8(..5) == 0;
        format!(
            "{indent}{label}{items}{}",
            if has_external { format!("\n{indent}**External:** a vote.") } else { "".into() }
        )
    };
    for number in 0..random.usize(1..10) {
        let title = format!("{} {number}", pick(random, &["Entry", "Fix `a_b`", "夜间", "Two: parts"]));
        let (kind, path) = (random.usize(..3), format!("features/entry-{number}.md"));
        let heading = if random.bool() { format!("[{title}]({path})") } else { title.clone() };
        if kind == 0 {
            texts[0] += &format!("{marker} **{title}.** Words {number}\n  that wrap.{gap}");
            links.push(format!("[{title}](QUICK_WINS.md)"));
            continue;
        }
        let own = gates(random, &links, "");
        links.push(format!("[{title}]({path})"));
        let mut blocks = vec![format!("### {heading}"), format!("Words {number}\nthat wrap.")];
        if kind == 1 && random.bool() {
            blocks.push("**Slices:**".into());
            for (at, name) in ["MVP - First", "Second", "Third"].iter().take(random.usize(1..4)).enumerate() {
                let lead = [format!("**{name}.**"), format!("{name}."), format!("[ ] **{name}**:")];
                let gates =
                    if at > 0 && random.bool() { format!("{gap}{}", gates(random, &links, "  ")) } else { "".into() };
                blocks.push(format!("{marker} {} Part.{gates}", lead[random.usize(..3)]));
                links.push(format!("[{title}: {name}]({path})"));
            }
        }
        blocks.insert(if random.u8(..4) == 0 && !own.contains("\n-") { 2 } else { blocks.len() }, own);
        texts[kind] += &(blocks.join(gap) + gap);
    }
    let (start, ending, is_trimmed) = (pick(random, &["", "\u{feff}"]), pick(random, &["\n", "\r\n"]), random.bool());
    let save = |text: String| [start, &if is_trimmed { text.trim_end() } else { &text }.replace('\n', ending)].concat();
    ["QUICK_WINS.md", "FEATURES.md", "BUGS.md"].into_iter().zip(texts.map(save)).collect()
}
