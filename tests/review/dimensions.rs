use serde_json::{Value, json};
use thirdshift::base::failure::Result;
use thirdshift::rules::knowledge::Knowledge;
use thirdshift::rules::review::{Dimension, Subject, dimensions};
use thirdshift::testing::MemoryMachine;

fn of(subject: Subject, config: Value) -> Result<Vec<Dimension>> {
    let machine = MemoryMachine::default();
    machine.put("/repo/.claude/second-shift/security-rules.md", "Never log tokens.");
    machine.put("/repo/.claude/second-shift/review-context/performance-reviewer.md", "Lists are long.");
    let knowledge = machine.run(Knowledge::load(&machine, "/repo")).unwrap();
    dimensions::for_project(subject, &serde_json::from_value(config).unwrap(), &knowledge)
}

#[test]
fn there_are_eight_for_code_and_seven_for_documents() {
    for (subject, number) in [(Subject::Code, 8), (Subject::Plan, 7), (Subject::Spec, 7)] {
        let all = of(subject, json!({})).unwrap();
        assert_eq!((all.len() - 1, all[number].name.as_str()), (number, "whole"));
    }
}

#[test]
fn second_shifts_names_and_files_reach_working_dimensions() {
    let config = json!({
        "default": ["scope-completeness-reviewer", "unit-test-mutation", "db-reviewer", "review-toolkit:a11y-reviewer"],
        "remove": ["complexity-reviewer", "spec:reuse"],
        "add": [{ "name": "Money-Reviewer", "dimensions": ["rounding"] }, { "name": "spec:privacy" }],
        "modelOverrides": { "security-reviewer": "reasoning" },
    });
    let all = of(Subject::Code, config.clone()).unwrap();
    let named = |name: &str| all.iter().find(|dimension| dimension.name == name);
    assert!(["scope", "test-mutation", "database", "accessibility", "reuse"].map(named).iter().all(Option::is_some));
    assert!(named("quality").is_none() && named("privacy").is_none());
    assert!(named("money").unwrap().criteria.contains("rounding"));
    assert!(named("efficiency").unwrap().criteria.contains("Lists are long."));
    assert!(named("security").unwrap().criteria.contains("Never log tokens."));
    assert_eq!(named("security").unwrap().model.as_deref(), Some("reasoning"));
    assert_eq!(of(Subject::Spec, config).unwrap()[7].name, "privacy");
}

#[test]
fn a_misspelt_optional_reviewer_is_an_error() {
    assert!(of(Subject::Code, json!({ "default": ["databse"] })).unwrap_err().to_string().contains("database"));
}
