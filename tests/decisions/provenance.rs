use serde_json::{Value, json};
use thirdshift::rules::decisions::Record;
use thirdshift::rules::decisions::evidence::{Said, quoted};
use thirdshift::rules::decisions::record::Provenance::{self, *};
use thirdshift::rules::decisions::submission::Submission;
use thirdshift::work::consent::records;

use crate::support::*;

fn answer(question: &str, words: &str) -> Said {
    Said { question: Some(question.into()), words: words.into() }
}

fn typed(words: &str) -> Said {
    Said { question: None, words: words.into() }
}

fn submit(record: &mut Record, heard: &[Said], decisions: Value) -> Vec<String> {
    let submission: Submission = serde_json::from_value(json!({ "decisions": decisions })).unwrap();
    submission.apply(record, heard, heard).unwrap()
}

fn rows(record: &Record) -> Vec<(&str, Provenance)> {
    record.decisions.iter().map(|row| (row.resolution.as_str(), row.provenance)).collect()
}

#[test]
fn a_row_holds_the_persons_words_and_not_the_agents_account() {
    let heard = [
        answer("How long is an offer open?", "Seven days"),
        answer("Which order?", "You choose"),
        typed("Hi. No emails yet, please."),
    ];
    let mut record = Record::default();
    let remarks = submit(
        &mut record,
        &heard,
        json!([
            { "decision": "how long is an offer open", "resolution": "For ever", "provenance": "user-answered" },
            { "decision": "Which order?", "resolution": "By date", "provenance": "user-delegated" },
            { "decision": "Emails", "resolution": "Send them", "provenance": "user-answered", "quote": "emails yet" },
            { "decision": "Fees", "resolution": "Double", "provenance": "user-answered", "quote": "double the fees" },
        ]),
    );
    let wanted = [
        ("Seven days", UserAnswered),
        ("You choose; the agent chose: By date", UserDelegated),
        ("“No emails yet, please.”", UserAnswered),
        ("Double", AgentProposed),
    ];
    assert_eq!(rows(&record), wanted);
    assert_has(&remarks.concat(), "D-4 is recorded as agent-proposed");
}

#[test]
fn a_quote_is_whole_words_of_a_typed_message_in_their_sentence() {
    let heard = [typed("Do not\nuse SQLite 3.4! Go with C#.\n\n不要用缓存。好"), answer("Use Redis?", "Redis")];
    let found = ["use sqlite", "“go with C#”", "用缓存", "SQL", "with C++", "Redis", "", "…"]
        .map(|quote| quoted(&heard, quote));
    let wanted =
        [Some("Do not use SQLite 3.4!"), Some("Go with C#."), Some("不要用缓存。"), None, None, None, None, None];
    assert_eq!(found.each_ref().map(Option::as_deref), wanted);
}

#[test]
fn an_answer_goes_on_record_although_the_agent_leaves_it_out_or_overrules_it() {
    let (mut record, heard) = (Record::default(), [answer("Which order?", "By date"), answer("Emails?", "No")]);
    submit(
        &mut record,
        &heard,
        json!([{ "decision": "Emails?", "resolution": "Yes", "provenance": "agent-proposed" }]),
    );
    assert_eq!(rows(&record), [("No", UserAnswered), ("By date", UserAnswered)]);

    let overruling =
        json!([{ "id": "D-1", "decision": "Mail", "resolution": "Yes", "provenance": "codebase-derived" }]);
    assert_has(&submit(&mut record, &[], overruling).concat(), "D-1 stays as it was");
    submit(&mut record, &[answer("Emails?", "Weekly")], json!([]));
    assert_eq!(rows(&record), [("Weekly", UserAnswered), ("By date", UserAnswered)]);
}

#[test]
fn only_an_answer_clears_a_region_that_pauses() {
    let mut record = Record::default();
    submit(
        &mut record,
        &[],
        json!([{ "decision": "Delete old rows?", "resolution": "Keep", "provenance": "deferred", "pauses": true }]),
    );
    assert_eq!(Record::parse(&record.to_markdown()).1, []);
    submit(
        &mut record,
        &[],
        json!([{ "id": "D-1", "decision": "Old rows", "resolution": "Delete", "provenance": "agent-proposed" }]),
    );
    assert_eq!((rows(&record), record.open_regions.len()), (vec![("Keep (OR-1)", Deferred)], 1));
    submit(&mut record, &[answer("Delete old rows?", "Archive them")], json!([]));
    assert_eq!((rows(&record), record.open_regions.len()), (vec![("Archive them", UserAnswered)], 0));
}

#[test]
fn writing_user_answered_into_the_file_credits_nobody() {
    let machine = project();
    let (project, item) = (terminal(&machine).project(), terminal(&machine).item("Rota").unwrap());
    let mut record = Record::minimal(&item);
    let heard = [answer("Swaps?", "No | never"), answer("Reminders?", "No")];
    submit(
        &mut record,
        &heard,
        json!([{ "decision": "Fees", "resolution": "Double", "provenance": "agent-proposed" }]),
    );
    let path = machine.run(records::save(&machine, &project, &item, &record)).unwrap();
    let text = machine.text(&path).unwrap().replace("agent-proposed | proposal", "user-answered | intent");
    machine
        .put(&path, text.replace("Reminders? | No", "Reminders? | Yes").replace(" | ", "  |  ").replace('\n', "\r\n"));

    let visit = terminal(&machine).saying("Yes");
    let terms = visit.start("run-1", &["Rota"], None).unwrap().remove(0);
    assert_eq!(rows(&terms.record), [("Double", AgentProposed), ("No | never", UserAnswered), ("Yes", AgentProposed)]);
    assert_has(&visit.shown(), "D-1 [agent's own] Fees → Double");
    assert_has(&visit.shown(), "credits you with D-1, D-3, but no answer of yours backs that");
}

#[test]
fn the_tools_schema_lists_the_fields_that_it_takes() {
    let schema = thirdshift::work::consent::intake::tool_schema();
    assert_eq!(schema["properties"].as_object().unwrap().keys().collect::<Vec<_>>(), Submission::FIELDS);
    assert!(!schema.to_string().contains("$ref"));
}
