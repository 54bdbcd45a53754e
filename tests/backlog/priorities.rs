//! Priorities, and the columns of a pasted board.

use serde_json::json;

use crate::support::*;

#[test]
fn ready_puts_urgent_work_and_what_it_waits_for_first() {
    let features = "### Paint\n\n**Priority:** low.\n\nThe shed.\n\n**Requires:** none.\n\n\
        ### Dig\n\n**Requires:** none.\n\n### Plant\n\n**Requires:** [Dig](#dig).\n**Priority**: P0\n\n\
        ### Weed\n\npriority: whenever\n\n**Requires:** none.\n";
    let machine = backlog([("FEATURES.md", features), ("QUICK_WINS.md", "- **Rake.**\n  **Priority:** High\n")]);
    let report = report(&machine);
    let picks: Vec<_> = report["recommendations"].as_array().unwrap().iter().map(|pick| &pick["title"]).collect();
    assert_eq!(picks, ["Dig", "Rake", "Weed"]);
    assert_eq!(report["recommendations"][0]["reason"], "Work of highest priority waits for it. It unblocks Plant.");
    assert_eq!([&report["ready"][1]["priority"], &report["ready"][1]["excerpt"]], ["low", "The shed."]);
    assert!(report["notices"][0].as_str().unwrap().contains("Weed: This priority is not known"), "{report}");
    let listed =
        "- Dig (feature)\n- Rake (quick win, high priority)\n- Weed (feature)\n- Paint (feature, low priority)";
    assert!(run(&machine, &["ready"]).contains(listed));
}

#[test]
fn the_columns_of_a_checklist_are_no_work_and_their_open_items_are() {
    let list = "# Chores\n\n### Waiting\n\n- [ ] Prune the pears\n- [ ] Mend the ladder\n\n\
        ### Paint the shed\n\n- [x] Sand it\n- [ ] Prime it\n\n### Last week\n\n- [x] Rake\n\n\
        ### ✅ Done\n\n- [x] Buy twine\n- Oil the shears\n";
    let machine = backlog([("QUICK_WINS.md", list)]);
    assert_eq!(classification(&machine), json!({ "ready": ["Prune the pears", "Mend the ladder", "Paint the shed"] }));

    run(&machine, &["add", "quick-win", "Sweep"]);
    run(&machine, &["ship", "Prune"]);
    assert_eq!(classification(&machine), json!({ "ready": ["Mend the ladder", "Paint the shed", "Sweep"] }));
}
