//! Findings stay at their lines while fixes and restacks move those.

use serde_json::Value;
use thirdshift::rules::review::lines::line_after;
use thirdshift::testing::scene::projects::sums::*;
use thirdshift::testing::scene::*;

#[test]
fn a_line_is_followed_when_it_is_pushed_down_rewritten_moved_or_removed() {
    let old = "start\nlet total = a - b;\nmiddle\nmore\nend\n";
    for (new, expected) in [
        (old, 2),
        ("new\nstart\nlet total = a - b;\nmiddle\nmore\nend\n", 3),
        ("start\n// Why.\ncheck(a);\nlet total = a + b;\nlog();\nmiddle\nmore\nend\n", 4),
        ("start\nmiddle\nmore\nend\n  let total = a - b;\n", 5),
        ("start\nmiddle\nmore\nend\n", 2),
        ("start\n", 1),
        ("", 0),
    ] {
        assert_eq!(line_after(old, new, 2), expected, "{new}");
    }
    assert_eq!([line_after(old, "other\n", 0), line_after(old, "other\n", 9)], [0, 0]);
}

#[test]
fn a_finding_names_its_place_in_the_delivered_commit_and_after_a_restack() {
    let steady = "// One.\n// Two.\n// Three.\n// Four.\n";
    let scene = project(&[("sum.js", steady)]);
    let doubt = Defect { ruling: "judgement-call", once: true, ..Defect::new("sum.js", "doubtful", "") };
    let cast = Cast::writing(&[("sum.js", &format!("{steady}{FLAWED}// doubtful\n"))]).finding(DEFECT).finding(doubt);
    scene.cast(cast.role("fixer", |call, honest| {
        let reply = honest();
        call.write("sum.js", call.read("sum.js").replace("exports", "// Adds.\n// Two numbers.\nexports"));
        Answer::reply(reply)
    }));
    let delivered = run(&scene, &[]);
    assert_eq!(column(&delivered.assert_ended(0, "approved")["review"]["findings"], "line"), [7, 8]);
    let places = |shown: &Finished| -> Vec<Value> { column(&shown["review"]["findings"], "place") };
    assert_eq!(places(&scene.json(&["show", "add-sums"])), ["sum.js:8", "sum.js:7"]);

    scene.git(&["mv", "sum.js", "add.js"]);
    scene.write("add.js", format!("// A\n{steady}"));
    scene.commit("Rename it");
    scene.cli(&["night", "--restack"]).assert_code(0);
    let shown = scene.json(&["show", "add-sums"]);
    assert_eq!(places(&shown), ["add.js:9", "add.js:8"]);
    assert_matches(text(&shown["questions"][0]["detail"]), r"^add\.js:9 ");
}
