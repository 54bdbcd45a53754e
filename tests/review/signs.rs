use serde_json::json;
use thirdshift::rules::decisions::Record;
use thirdshift::rules::knowledge::Knowledge;
use thirdshift::rules::review::signs::{self, Specialists};
use thirdshift::rules::review::{Subject, dimensions, patch};

fn called_for(path: &str, line: &str) -> Vec<String> {
    let specialists = Specialists {
        dimensions: dimensions::specialists(Subject::Code, &Default::default(), &Knowledge::default()),
        web_components: vec![signs::WEB_COMPONENTS.into()],
        ..Specialists::default()
    };
    let diff = format!("diff --git a/{path} b/{path}\n--- a/{path}\n+++ b/{path}\n@@ -0,0 +1 @@\n+{line}\n");
    specialists.signs(&patch::files(&diff)).into_iter().map(|sign| sign.dimension).collect()
}

#[test]
fn a_file_calls_for_its_specialist() {
    for (path, line, specialist) in [
        ("db/migrate/20_users.rb", "x", "database"),
        ("App/Migrations/Init.cs", "x", "database"),
        ("schema.sql", "x", "database"),
        ("src/setup.py", "run('DROP TABLE users')", "database"),
        ("Button.vue", "x", "accessibility"),
        ("apps/web/src/Menu.tsx", "x", "accessibility"),
        ("src/useAuthToken.ts", "x", "authentication"),
        ("api/login/route.go", "x", "authentication"),
        (".github/workflows/ci.yml", "x", "pipeline"),
    ] {
        assert_eq!(called_for(path, line), [specialist], "{path}");
    }
}

#[test]
fn ordinary_files_call_for_nobody() {
    for (path, line) in [("src/author.ts", "x"), ("docs/auth.md", "DROP TABLE users"), ("src/migrate", "x")] {
        assert_eq!(called_for(path, line), [""; 0], "{path}");
    }
}

#[test]
fn a_decided_panel_row_asks_for_the_specialists_that_it_lists() {
    let panel = |resolution: &str, provenance: &str| {
        let row =
            json!({ "id": "D-1", "decision": "Review panel", "resolution": resolution, "provenance": provenance });
        serde_json::from_value::<Record>(json!({ "decisions": [row] })).unwrap().review_panel()
    };
    let listed = "security, `a11y` and unit-test-mutation-reviewer (it is subtle)";
    assert_eq!(panel(listed, "user-answered"), ["accessibility", "test-mutation"]);
    assert_eq!(panel("db, no a11y", "user-delegated"), ["database"]);
    assert!(panel(listed, "deferred").is_empty());
}
