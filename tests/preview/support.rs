use thirdshift::ui::preview::{BacklogFilter, CardModel, CardState, Snapshot, Workspace};

pub fn snapshot(files: &[(&str, &str)]) -> Snapshot {
    let files = files.iter().map(|(path, text)| (path.to_string(), text.to_string())).collect();
    Snapshot { files, ..Snapshot::default() }
}

pub fn features(text: &str) -> Workspace {
    Workspace::new(snapshot(&[("FEATURES.md", text)]))
}

/// An entry that requires these titles.
pub fn entry(title: &str, needs: &[&str]) -> String {
    let links: Vec<_> = needs.iter().map(|need| format!("[{need}](FEATURES.md)")).collect();
    format!(
        "### {title}\n\nAbout it.\n\n**Requires:** {}.\n\n",
        if needs.is_empty() { "none".into() } else { links.join(", ") }
    )
}

pub fn cards(workspace: &Workspace, filter: &BacklogFilter, state: CardState) -> Vec<CardModel> {
    let column = workspace.scene().board(filter).columns.into_iter().find(|column| column.state == state).unwrap();
    workspace.scene().cards(state, &column.rows)
}

pub fn titles(workspace: &Workspace, state: CardState) -> Vec<String> {
    cards(workspace, &BacklogFilter::default(), state).into_iter().map(|card| card.title).collect()
}

pub fn seeded() -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(4);
    proptest::test_runner::Config { rng_seed, failure_persistence: None, ..Default::default() }
}
