//! Events recorded from the real opencode, replayed to a session on shift.

use serde_json::Value;

use crate::machine::night;

fn check(trace: &str, sends: usize, standing: &str) {
    let text =
        std::fs::read_to_string(format!("{}/tests/shift/traces/{trace}.jsonl", env!("CARGO_MANIFEST_DIR"))).unwrap();
    let events: Vec<Value> = text.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    for repeats in [1, 2] {
        night(async |machine| {
            let (opencode, session) = (machine.opencode(), events[0]["properties"]["sessionID"].as_str().unwrap());
            opencode.open(session);
            opencode.slash(session, "8").await;
            for event in events.iter().flat_map(|event| std::iter::repeat_n(event, repeats)) {
                opencode.emit(event["type"].as_str().unwrap(), event["properties"].clone());
                thirdshift::system::machine::Machine::sleep(&machine.machine, jiff::SignedDuration::from_millis(20))
                    .await;
            }
            machine.pass(20).await;
            let found = machine.standing(session).await;
            assert!(found.contains(standing), "{trace}: {found}");
            assert_eq!(opencode.sends(session).len(), sends, "{trace}");
        });
    }
}

#[test]
fn a_finished_turn_is_continued_once() {
    let traces =
        ["normal", "tool", "retry", "compaction", "overflow", "permission", "permission-reject-message", "question"];
    traces.into_iter().chain(["abort-idle"]).for_each(|trace| check(trace, 1, "working"));
}

#[test]
fn a_turn_that_a_person_cut_short_is_not() {
    let traces = ["abort", "abort-tool", "abort-retry", "permission-reject", "question-reject"];
    traces.into_iter().for_each(|trace| check(trace, 0, "you interrupted it"));
}

#[test]
fn errors_pause_or_back_off_and_a_deleted_session_ends() {
    check("error", 0, "login or billing");
    check("retry-exhausted", 0, "waiting after an error");
    check("deleted", 0, "the session was deleted");
}
