//! Backlogs with their right classification.

use serde_json::Value;

use crate::support::*;

fn check(cases: &str, respell: impl Fn(&str) -> String) {
    for case in serde_json::from_str::<Vec<Value>>(cases).unwrap() {
        let files = case["files"].as_object().unwrap().iter();
        let files: Vec<_> = files.map(|(path, text)| (path.as_str(), respell(text.as_str().unwrap()))).collect();
        let machine = project(files.iter().map(|(path, text)| (*path, text.as_str())));
        assert_eq!(classification(&machine), case["expect"], "{}: {files:?}", case["name"]);
    }
}

const GRAMMAR: &str = include_str!("fixtures/backlog-grammar.json");

#[test]
fn the_grammar() {
    check(GRAMMAR, str::to_owned);
}

#[test]
fn files_as_people_type_them() {
    check(include_str!("fixtures/backlog-as-typed.json"), str::to_owned);
}

#[test]
fn the_grammar_in_other_spellings() {
    let spellings: &[&[(&str, &str)]] = &[
        &[("\n", "\r\n")],
        &[("\n", "\r")],
        &[("\n", " \t\n")],
        &[("\n\n", "\n\n\n")],
        &[("\n\n", "\n")],
        &[("\n- ", "\n+ ")],
        &[("\n- ", "\n1) "), ("\n  ", "\n   ")],
        &[("\n- ", "\n-\t"), ("\n  ", "\n\t")],
        &[("\n- ", "\n  - "), ("\n  **", "\n    **"), ("\n  - a nested", "\n    - a nested")],
        &[("\n  **", "\n  - **")],
        &[("### ", "###\t")],
        &[("none.\n\n### ", "none.\n\n- A note.\n\n  ### ")],
        &[(".\n\n### ", ".\\\n**Size:** small.\n\n### ")],
        &[("\n### ", "\n###   ")],
        &[("**Requires:**", "__Requires:__"), ("**External:**", "__External__:")],
        &[("**Requires:**", "**REQUIRES** :"), ("**Slices:**", "**Slices :**")],
        &[("**Requires:** ", "**Requires:**")],
        &[("**Requires:** ", "**Requires：**\u{a0}")],
        &[("**Requires:** ", "**Requires:**\n")],
        &[("**Requires:**", "*Requires:*")],
        &[("none.", "None")],
        &[("none.", "_none_.")],
        &[("none.", "none. <!-- checked, twice -->")],
        &[(".\n**External", ". **External")],
        &[("none.\n\n", "none.\n---\n\n")],
        &[("), [", "); [")],
        &[("), [", "), and [")],
        &[("), [", ") & [")],
        &[("(features/login.md)", "(<features/login.md>)")],
        &[("(features/login.md).", "(.claude/Features\\Login.MD).")],
        &[("features/export.md)", "features/my export.md)"), ("my export.md).", "my%20export.md).")],
        &[("[Login](features/login.md).", "**[Login](features/login.md)**.")],
        &[("[Login](features/login.md).", "[Login][l]."), ("s\n\n## ", "s\n\n[l]: features/login.md\n\n## ")],
        &[("## Exploring", "## 💡 EXPLORING:"), ("## History", "## **History**")],
        &[("~~MVP - CSV.~~", "**~~MVP - CSV.~~**")],
        &[("~~MVP - CSV.~~", "~~**MVP - CSV.**~~")],
        &[("~~MVP - CSV.~~", "[x] **MVP - CSV**.")],
    ];
    for replacements in spellings {
        check(GRAMMAR, |text| replacements.iter().fold(text.to_owned(), |text, (from, to)| text.replace(from, to)));
    }
}
