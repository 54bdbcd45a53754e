//! What the board, the graph and the details show.

use serde_json::Value;
use thirdshift::project::backlog::BacklogDir;
use thirdshift::rules::backlog::Kind;
use thirdshift::testing::MemoryMachine;
use thirdshift::ui::preview::{BacklogFilter, CardState, GraphModel, Snapshot, Workspace};

use crate::support::*;

#[test]
fn the_board_holds_what_ready_reports() {
    let cases = [
        include_str!("../backlog/fixtures/backlog-grammar.json"),
        include_str!("../backlog/fixtures/backlog-as-typed.json"),
    ];
    for case in cases.iter().flat_map(|cases| serde_json::from_str::<Vec<Value>>(cases).unwrap()) {
        let machine = MemoryMachine::default();
        for (path, text) in case["files"].as_object().unwrap() {
            machine.put(&format!("/app/{path}"), text.as_str().unwrap());
        }
        let report: Value = serde_json::from_str(&machine.cli("/app", &["ready", "--json"]).1).unwrap();
        let read = async { Snapshot::read(&machine, &BacklogDir::require(&machine, "/app").await?, &[]).await };
        let workspace = Workspace::new(machine.run(read).unwrap());
        let groups = [
            ("ready", CardState::Ready),
            ("blocked", CardState::Blocked),
            ("external", CardState::External),
            ("exploring", CardState::Draft),
            ("structuralErrors", CardState::Error),
        ];
        for (group, state) in groups {
            let reported = report[group].as_array().unwrap().iter();
            let mut reported: Vec<_> = reported.map(|unit| unit["title"].as_str().unwrap().to_owned()).collect();
            let mut shown = Vec::new();
            for card in cards(&workspace, &BacklogFilter::default(), state) {
                assert!(card.key.iter().all(|key| workspace.scene().detail(key).is_some()), "{}", case["name"]);
                shown.push(card.parent.map_or(card.title.clone(), |parent| format!("[{parent}: {}]", card.title)));
            }
            reported.sort();
            shown.sort();
            assert_eq!(shown, reported, "{group} of {}", case["name"]);
        }
        assert_eq!(graph(&workspace, None).nodes.len(), workspace.scene().backlog.units.len());
    }
}

#[test]
fn what_if_adds_up_and_changes_no_file() {
    let text = [entry("A", &[]), entry("B", &[]), entry("C", &["A"]), entry("D", &["A", "B"]), entry("E", &["C"])];
    let mut workspace = features(&text.concat());
    workspace.suppose("A", true);
    assert_eq!(titles(&workspace, CardState::Ready), ["C", "B"]);
    assert_eq!(workspace.scene().detail("B").unwrap().unblocks.cards[0].title, "D");
    workspace.suppose("B", true);
    let what_if = workspace.scene().board(&BacklogFilter::default()).what_if.unwrap();
    assert_eq!((what_if.shipped.len(), what_if.freed_count), (2, 2));
    assert_eq!(titles(&workspace, CardState::Blocked), ["E"]);
    assert_eq!(workspace.unsaved(), []);

    workspace.follow(snapshot(&[("FEATURES.md", &(entry("New", &["B"]) + &text.concat()))]));
    assert_eq!(titles(&workspace, CardState::Ready), ["New", "C", "D"]);
    workspace.suppose_nothing();
    assert_eq!(titles(&workspace, CardState::Ready), ["A", "B"]);
}

#[test]
fn search_finds_every_word_in_text_sections_and_breakouts_but_not_in_requires() {
    let features = "## Billing\n\n### [Invoices](features/i.md)\n\nSend them.\n\n**Requires:** none.\n\n";
    let files =
        [("FEATURES.md", features), ("features/i.md", "Über PDF."), ("BUGS.md", &entry("Crash", &["Invoices"]))];
    let workspace = Workspace::new(snapshot(&files));
    let found = |words: &str, kinds: &[Kind]| {
        let board = workspace.scene().board(&BacklogFilter { words: words.into(), kinds: kinds.into() });
        let cards = board.columns.iter().flat_map(|column| workspace.scene().cards(column.state, &column.rows));
        cards.map(|card| card.title).collect::<Vec<_>>()
    };
    assert_eq!(found(" über  BILLING send", &[]), ["Invoices"]);
    assert_eq!(found("invoices", &[]), ["Invoices"]);
    assert_eq!(found("", &[Kind::Bug]), ["Crash"]);
    assert!(found("send crash", &[]).is_empty());
}

#[test]
fn an_exact_title_is_found_first_and_other_titles_before_mere_text() {
    let mention = "### Mentions it\n\nA log in.\n\n**Requires:** none.\n\n".to_owned();
    let workspace = features(&[mention, entry("Log in by email", &[]), entry("Log in", &[])].concat());
    let filter = BacklogFilter { words: "log  IN ".into(), kinds: vec![] };
    let expected = ["Log in", "Log in by email", "Mentions it"];
    assert_eq!(workspace.scene().matches(&filter, true), expected);
    assert!(cards(&workspace, &filter, CardState::Ready).iter().map(|card| &card.title).eq(expected));
}

#[test]
fn a_cycle_counts_its_units_and_hides_none_that_waits_for_them() {
    let slices = "**Slices:**\n- **One.** First.\n- **Two.** Second.\n- **Three.** Third.\n\n";
    let sliced = entry("A", &["B"]).replace("**Requires", &format!("{slices}**Requires"));
    let workspace = features(&[sliced, entry("B", &["C"]), entry("C", &["A: Two"])].concat());
    assert_eq!(titles(&workspace, CardState::Error), ["4-node cycle"]);
    assert_eq!(titles(&workspace, CardState::Blocked), ["Three"]);
    assert_eq!(workspace.scene().backlog.report().blocked[0].title, "[A: Three]");
}

#[test]
fn namesakes_are_selected_apart() {
    let workspace = features(&[entry("Same", &[]), entry("Same", &[])].concat());
    let cards = cards(&workspace, &BacklogFilter::default(), CardState::Ready);
    let lines = cards.iter().map(|card| workspace.scene().detail(card.key.as_ref().unwrap()).unwrap().card.line);
    assert_eq!(lines.collect::<Vec<_>>(), [1, 7]);
}

#[test]
fn the_graph_marks_the_longest_chain_cycles_and_what_the_selection_touches() {
    let chain = [entry("A", &[]), entry("Side", &["A"]), entry("B", &["A"]), entry("C", &["B"]), entry("Alone", &[])];
    let workspace = features(&[chain.concat(), entry("X", &["Y"]), entry("Y", &["X"])].concat());
    let graph = serde_json::to_value(graph(&workspace, Some("B"))).unwrap();
    let named = |field: &str, value: Value| {
        let nodes = graph["nodes"].as_array().unwrap().iter().filter(|node| node[field] == value);
        nodes.map(|node| node["card"]["title"].as_str().unwrap()).collect::<Vec<_>>()
    };
    assert_eq!(named("isOnChain", true.into()), ["A", "B", "C"]);
    assert_eq!(named("isInCycle", true.into()), ["X", "Y"]);
    assert_eq!(named("isLoose", true.into()), ["Alone"]);
    assert_eq!([named("relation", "needed".into()), named("relation", "waiting".into())], [["A"], ["C"]]);
    assert_eq!(workspace.scene().detail("Y").unwrap().problems[0].title, "2-node cycle");
}

#[test]
fn a_large_graph_draws_a_neighbourhood_and_counts_what_it_leaves_out() {
    let spokes: String = (0..3000).map(|at| entry(&format!("Spoke {at}"), &["Hub"])).collect();
    let workspace = features(&(entry("Hub", &[]) + &spokes));
    let around_hub = graph(&workspace, None);
    let hub = &around_hub.nodes[around_hub.centre.unwrap()];
    assert!(around_hub.nodes.len() < 20);
    assert_eq!((hub.card.title.as_str(), hub.hidden + around_hub.edges.len()), ("Hub", 3000));

    let searched =
        workspace.scene().graph(None, Some("Spoke 2999"), &BacklogFilter { words: "spoke 2999".into(), kinds: vec![] });
    assert_eq!(searched.nodes.iter().map(|node| &node.card.title).collect::<Vec<_>>(), ["Hub", "Spoke 2999"]);
}

fn graph(workspace: &Workspace, selected: Option<&str>) -> GraphModel {
    workspace.scene().graph(selected, None, &BacklogFilter::default())
}
