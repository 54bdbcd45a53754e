//! The parts of the manual that are generated from the code. `npm run manual` writes them anew.

mod commands;
mod config;

use std::fs;

const END: &str = "<!-- /generated -->";

/// Holds the text between `<!-- generated:NAME -->` and its end marker in a page of `docs/` to `wanted`.
fn assert_current(page: &str, name: &str, wanted: &str) {
    let path = format!("{}/docs/{page}", env!("CARGO_MANIFEST_DIR"));
    let text = fs::read_to_string(&path).unwrap().replace("\r\n", "\n");
    let start = format!("<!-- generated:{name} -->");
    let (before, rest) = text.split_once(&start).unwrap_or_else(|| panic!("docs/{page} lacks {start}"));
    let (_, after) = rest.split_once(END).unwrap_or_else(|| panic!("docs/{page} lacks {END}"));
    let current = format!("{before}{start}\n\n{}\n\n{END}{after}", wanted.trim());

    if std::env::var_os("THIRDSHIFT_WRITE_MANUAL").is_some() {
        fs::write(&path, current).unwrap();
        return;
    }
    let difference = diffy::create_patch(&text, &current);
    assert!(text == current, "docs/{page} is stale. Run `npm run manual`.\n{difference}");
}

/// The names as code, with commas between.
fn listed(names: &[String]) -> String {
    names.iter().map(|name| format!("`{name}`")).collect::<Vec<_>>().join(", ")
}

#[test]
fn the_page_of_commands_is_current() {
    assert_current("commands.md", "commands", &commands::reference());
    assert_current("commands.md", "aliases", &commands::aliases());
}

#[test]
fn the_page_of_config_keys_is_current() {
    assert_current("config.md", "project", &config::project_keys());
    assert_current("config.md", "user", &config::user_keys());
}
