//! Two small projects that most scenarios start from.

/// A backlog with "Add sums" and "Add totals", and a check that fails on the word BROKEN.
pub mod sums {
    use serde_json::{Value, json};

    use crate::testing::scene::{Cast, Defect, Finished, Scene};

    pub const BRANCH: &str = "thirdshift/add-sums";
    pub const RECORD: &str = "docs/plans/project-add-sums-decisions.md";
    /// A record with a decision, which is therefore committed.
    pub const DECIDED: &str = "# Add sums\n\n## Decision Ledger\n\n\
        | ID | Decision | Resolution | Provenance |\n|---|---|---|---|\n\
        | D-1 | Numbers | Floats, as in README.md | codebase-derived |\n\n\
        ## Open Regions\n\nNone.\n\n## Surface Inventory\n\nNone.\n\n## Checks\n\nNone.\n";
    pub const CONFIG: &str = ".claude/thirdshift.json";
    pub const GOOD: &str = "exports.sum = (a, b) => a + b;\n";
    pub const RED: &str = "exports.sum = BROKEN;\n";
    /// It passes the check, and a reviewer finds [`DEFECT`] in it.
    pub const FLAWED: &str = "exports.sum = (a, b) => a - b;\n";
    pub const DEFECT: Defect = Defect { dimension: Some("correctness"), ..Defect::new("sum.js", "a - b", "a + b") };
    pub const BACKLOG: &str = "# Features\n\n## Open\n\n\
        ### Add sums\n\nExport a function that adds two numbers.\n\n**Requires:** none.\n\n\
        ### Add totals\n\nTotal a list.\n\n**Requires:** [Add sums](#add-sums).\n";

    /// The project with further or other `files`. Its builder writes [`GOOD`] to `sum.js`.
    pub fn project(files: &[(&str, &str)]) -> Scene {
        let usual = [
            ("README.md", "Sums.\n"),
            ("check.sh", "! grep -rs BROKEN --include=*.js .\n"),
            (".claude/FEATURES.md", BACKLOG),
            (CONFIG, &config(json!({}))),
        ];
        let scene = Scene::new(&[&usual[..], files].concat());
        scene.cast(Cast::writing(&[("sum.js", GOOD)]));
        scene
    }

    /// The text of a config with these keys, and the usual check unless they name others.
    pub fn config(mut keys: Value) -> String {
        if keys["commands"].is_null() {
            keys["commands"] = json!({ "app": { "test": "sh check.sh" } });
        }
        format!("{keys:#}")
    }

    /// Carries "Add sums", at light rigor unless `args` say otherwise.
    #[track_caller]
    pub fn run(scene: &Scene, args: &[&str]) -> Finished {
        let rigor: &[&str] = if args.contains(&"--rigor") { &[] } else { &["--rigor", "light"] };
        scene.run(&[&["Add sums"], rigor, args].concat())
    }

    #[track_caller]
    pub fn resume(scene: &Scene, args: &[&str]) -> Finished {
        scene.json(&[&["run"], args, &["--resume"]].concat())
    }
}

/// A backlog of modules, each of which passes the check only on top of its blockers.
pub mod modules {
    use serde_json::json;

    use crate::testing::scene::{AgentCall, Answer, Cast, Scene};

    /// Each title with its blockers. A blocker that is no title is an external gate.
    pub type Graph = &'static [(&'static str, &'static [&'static str])];

    pub const ALONE: Graph = &[("One", &[])];
    pub const APART: Graph = &[("One", &[]), ("Two", &[])];
    pub const CHAIN: Graph = &[("One", &[]), ("Two", &["One"])];

    /// It fails on a module that throws, or requires one that is missing.
    const CHECK: &str = r#"for file in *.js; do
  [ -e "$file" ] || continue
  while IFS='"' read -r start name _; do
    case $start in
      throw*) echo "$file throws"; exit 1 ;;
      require*) [ -e "$name" ] || { echo "$file needs $name"; exit 1; } ;;
    esac
  done < "$file"
done
"#;

    /// The project at light rigor, with further or other `files`, and [`builders`].
    pub fn project(graph: Graph, files: &[(&str, &str)]) -> Scene {
        let config = json!({ "rigor": "light", "commands": { "app": { "test": "sh check.sh" } } }).to_string();
        let usual =
            [("check.sh", CHECK), (".claude/thirdshift.json", &config), (".claude/FEATURES.md", &backlog(graph))];
        let scene = Scene::new(&[&usual[..], files].concat());
        scene.cast(builders(graph));
        scene
    }

    pub fn backlog(graph: Graph) -> String {
        let entry = |(title, gates): &(&str, &[&str])| {
            let (blockers, externals): (Vec<&str>, Vec<&str>) =
                gates.iter().partition(|gate| graph.iter().any(|(title, _)| title == *gate));
            let link = |title: &&str| format!("[{title}](features/{}.md)", title.to_lowercase());
            let links: Vec<String> = blockers.iter().map(link).collect();
            let requires = if links.is_empty() { "none".into() } else { links.join(", ") };
            let externals: String = externals.iter().map(|gate| format!("**External:** {gate}.\n")).collect();
            format!("### {title}\n\nWrite {}.js.\n\n**Requires:** {requires}.\n{externals}", title.to_lowercase())
        };
        format!("# Features\n\n## Open\n\n{}", graph.iter().map(entry).collect::<Vec<_>>().join("\n"))
    }

    /// Writes the module of the builder's item.
    pub fn build(graph: Graph, call: &AgentCall) {
        let key = call.item();
        let (_, gates) = graph.iter().find(|(title, _)| title.to_lowercase() == key).expect("the item is in the graph");
        let requires: String =
            gates.iter().map(|gate| format!("require(\"./{}.js\");\n", gate.to_lowercase())).collect();
        call.write(&format!("{key}.js"), format!("{requires}exports.name = \"{key}\";\n"));
    }

    pub fn builders(graph: Graph) -> Cast {
        Cast::building(move |call| build(graph, call))
    }

    /// Each build costs $2.
    pub fn costly(graph: Graph) -> Cast {
        builders(graph).role("builder", |_, honest| Answer::costing(2.0, honest()))
    }

    /// The key of the item of each builder so far.
    pub fn built(scene: &Scene) -> Vec<String> {
        scene.calls_to("builder").iter().map(|call| call.item().to_owned()).collect()
    }
}
