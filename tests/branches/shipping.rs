//! Which entry a delivery is about, and whether it was really merged.

use serde_json::{Value, json};
use thirdshift::testing::scene::projects::modules::*;
use thirdshift::testing::scene::*;

const FILE: &str = ".claude/FEATURES.md";
const ONE: (&str, &str) = ("One", "The first.");

fn features(entries: &[(&str, &str)]) -> String {
    let entry = |(title, text): &(&str, &str)| format!("\n### {title}\n\n{text}\n\n**Requires:** none.\n");
    format!("# Features\n\n## Open\n{}", entries.iter().map(entry).collect::<String>())
}

/// A project in which a night has delivered these entries, and their branches.
fn delivered(entries: &[(&str, &str)]) -> (Scene, Vec<String>) {
    let scene = project(&[], &[(FILE, &features(entries))]);
    scene.cast(Cast::building(|call| call.write(&format!("{}.js", call.item()), "// Built.\n")));
    let branches = column(&scene.night(&["--all"])["merge"], "branch");
    (scene, branches.iter().map(|branch| text(branch).to_owned()).collect())
}

fn ship(scene: &Scene) -> Finished {
    scene.json(&["ship", "--merged"])
}

fn ready(scene: &Scene) -> Vec<Value> {
    column(&scene.json(&["ready"])["ready"], "title")
}

#[test]
fn a_new_entry_under_a_shipped_title_is_new_work() {
    let (scene, branches) = delivered(&[ONE]);
    scene.git(&["merge", &branches[0]]);
    scene.cli(&["ship", "One"]);
    scene.write(FILE, features(&[("One", "Something new.")]));
    assert_eq!(ready(&scene), ["One"]);
    assert_eq!(ship(&scene)["shipped"], json!([]));
}

#[test]
fn an_edited_entry_ships_though_its_title_begins_a_shipped_one() {
    let (scene, _) = delivered(&[("Search index", "The first."), ("Search", "The second.")]);
    scene.git(&["merge", "thirdshift/search-index"]);
    ship(&scene);
    scene.write(FILE, features(&[("Search", "The second, reworded.")]));
    scene.commit("Ship");
    scene.git(&["merge", "--no-edit", "thirdshift/search"]);
    assert_eq!(ship(&scene)["shipped"], json!(["Search"]));
}

#[test]
fn a_squash_counts_although_a_hook_has_formatted_the_record() {
    let scene = projects::modules::project(&[("One", &[])], &[]);
    scene.write(".git/thirdshift/records/one.md", projects::sums::DECIDED);
    scene.run(&["One"]).assert_code(0);
    let record = "docs/plans/project-one-decisions.md";
    scene.git(&["merge", "--squash", "thirdshift/one"]);
    scene.write(record, scene.read(record).replace("\n## ", "\n\n## ") + "\n");
    scene.commit("In my own words");
    assert_eq!(ship(&scene)["shipped"], json!(["One"]));
}

#[test]
fn of_two_entries_with_one_title_only_the_merged_one_ships() {
    let (scene, branches) = delivered(&[("Tidy", "The first."), ("Tidy", "The second.")]);
    scene.git(&["cherry-pick", &format!("main..{}", branches[1])]);
    let first = ship(&scene);
    assert_eq!(first["shipped"], json!(["Tidy"]));
    assert_eq!(first["waiting"], json!([branches[0]]));
    assert!(ready(&scene).is_empty());
    assert_matches(&scene.read(FILE), "The first");
    assert_eq!(ship(&scene)["shipped"], json!([]));
    scene.git(&["merge", "--no-edit", &branches[0]]);
    assert_eq!(ship(&scene)["shipped"], json!(["Tidy"]));
    assert_lacks(&scene.read(FILE), "Tidy");
}

#[test]
fn a_reverted_merge_does_not_ship_until_the_revert_is_reverted() {
    let (scene, branches) = delivered(&[ONE]);
    let start = scene.tip("HEAD");
    for (how, revert) in [("--no-ff", "--mainline=1"), ("--ff-only", "--no-edit")] {
        scene.git(&["reset", "--hard", &start]);
        scene.git(&["merge", how, "--no-edit", &branches[0]]);
        scene.git(&["revert", "--no-edit", revert, "HEAD"]);
        assert_eq!(ship(&scene)["shipped"], json!([]), "{how}");
        assert_eq!(ready(&scene), ["One"], "{how}");
        scene.git(&["revert", "--no-edit", "HEAD"]);
        assert_eq!(scene.json(&["ship", "--merged", "--dry-run"])["shipped"], json!(["One"]));
    }
    scene.remove("docs");
    scene.commit("Keep no records");
    assert_eq!(ship(&scene)["shipped"], json!(["One"]));
}

#[test]
fn a_renamed_entry_keeps_its_delivery_and_a_rewritten_one_is_named() {
    let (two, three) = (("Two", "As discussed."), ("Three", "As discussed."));
    let (scene, branches) = delivered(&[ONE, two, three]);
    let renamed = ("One thing", "The first.");
    scene.write(FILE, features(&[renamed, two, three]));
    assert_eq!(scene.json(&["night", "--rehearse"])["order"], json!([]));
    assert_matches(&scene.cli(&["run", "One thing"]).stdout, "terminal: already-delivered");
    scene.write(FILE, features(&[renamed, ("Four", "As discussed.")]));
    for branch in &branches[..2] {
        scene.git(&["merge", "--no-edit", branch]);
    }
    let shipped = ship(&scene);
    assert_eq!(shipped["shipped"], json!(["One thing"]));
    assert_eq!(shipped["unmatched"], json!(["Two"]));
}

#[test]
fn a_slice_that_is_delivered_is_not_announced_as_ready() {
    let (scene, branches) =
        delivered(&[("Rota", "A rota.\n\n**Slices:**\n\n- **MVP.** Sign up.\n- **Swaps.** Offer.")]);
    scene.git(&["merge", &branches[0]]);
    let shipped = ship(&scene);
    assert_eq!(shipped["shipped"], json!(["Rota: MVP"]));
    assert_eq!(shipped["becameReady"], json!([]));
}
