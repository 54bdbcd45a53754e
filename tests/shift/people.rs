//! People who come back in the night, or look in from a second window.

use jiff::SignedDuration;
use serde_json::json;
use thirdshift::system::machine::Machine;

use crate::machine::night;

#[test]
fn a_look_from_a_second_window_sends_nothing_into_the_first_ones_turn() {
    night(async |machine| {
        let (first, second) = (machine.working().await, machine.opencode());
        machine.pass(10).await;
        first.step("a", "", json!({ "time": {} }));
        second.slash("a", "status").await;
        machine.pass(600).await;
        first.work("a", "More.");
        machine.pass(20).await;
        assert_eq!((first.sends("a").len(), second.sends("a").len()), (2, 0));
    });
}

#[test]
fn a_laptop_that_wakes_leaves_each_session_with_its_own_window() {
    night(async |machine| {
        let (first, second) = (machine.working().await, machine.opencode());
        machine.pass(10).await;
        first.step("a", "", json!({ "time": {} }));
        // The second window looks before the first has saved.
        let path = machine.machine.files().into_keys().find(|path| path.contains("/shifts/")).unwrap();
        let mut record: serde_json::Value = serde_json::from_str(&machine.machine.text(&path).unwrap()).unwrap();
        record["time"]["through"] = json!(machine.machine.now() - SignedDuration::from_hours(1));
        machine.machine.put(&path, record.to_string());
        machine.pass(600).await;
        assert!(second.sends("a").is_empty());
    });
}

#[test]
fn an_owner_that_stays_silent_is_replaced_whoever_has_its_process_id() {
    night(async |machine| {
        machine.working().await.kill();
        machine
            .edit_shift_file(|shift_file| shift_file["sessions"][0]["owner"]["pid"] = machine.machine.facts.pid.into());
        let second = machine.opencode();
        machine.pass(8 * 60).await;
        assert_eq!(second.sends("a").len(), 1);
    });
}

#[test]
fn a_message_from_a_second_window_resumes_a_paused_shift() {
    night(async |machine| {
        let (first, second) = (machine.working().await, machine.opencode());
        first.work("a", "[blocked: which key?]");
        machine.pass(60).await;
        second.type_in("a", "The blue one.").await;
        second.begin("a");
        machine.pass(60).await;
        second.work("a", "Used it.");
        machine.pass(20).await;
        assert_eq!((first.sends("a").len(), second.sends("a").len()), (1, 1));
    });
}

#[test]
fn a_long_pause_is_not_taken_for_a_long_turn_that_leaves_no_time_for_another() {
    night(async |machine| {
        let opencode = machine.working().await;
        opencode.work("a", "[blocked: which key?]");
        machine.pass(6 * 3600).await;
        opencode.type_in("a", "The blue one.").await;
        opencode.work("a", "Used it.");
        machine.pass(20).await;
        assert!(!opencode.sends("a")[1].contains("Start nothing new"));
    });
}

#[test]
fn a_turn_that_our_own_refusal_ends_is_no_interrupt_and_a_persons_is() {
    night(async |machine| {
        let opencode = machine.working().await;
        for (id, wait, state) in [("msg_1", 400, "working"), ("msg_2", 5, "paused")] {
            opencode.begin("a");
            let mut info = json!({ "id": id, "sessionID": "a", "role": "assistant" });
            opencode.emit("message.updated", json!({ "sessionID": "a", "info": info }));
            opencode.ask_permission("a", id, "git push");
            machine.pass(wait).await;
            opencode.emit("permission.replied", json!({ "sessionID": "a", "requestID": id }));
            (info["finish"], info["time"]) = (json!("tool-calls"), json!({ "completed": 1 }));
            opencode.emit("message.updated", json!({ "sessionID": "a", "info": info }));
            opencode.idle("a");
            machine.pass(20).await;
            assert_eq!(machine.shift("a").await["state"], state);
        }
    });
}

#[test]
fn turns_that_only_compact_are_not_sent_on_for_ever() {
    night(async |machine| {
        let opencode = machine.working().await;
        for _ in 0..5 {
            opencode.step("a", "Summary", json!({ "finish": "stop", "mode": "compaction", "summary": true }));
            opencode.idle("a");
            machine.pass(40).await;
        }
        assert!(opencode.sends("a").len() == 2 && machine.standing("a").await.contains("compacted twice"));
    });
}

#[test]
fn a_cap_without_an_end_is_refused_and_not_dropped() {
    night(async |machine| {
        assert!(machine.cli("shift --max-usd 5").await.1.contains("Say when the shift ends"));
    });
}

#[test]
fn a_person_who_answers_one_question_has_time_for_the_next() {
    night(async |machine| {
        let opencode = machine.working().await;
        machine.pass(3600).await;
        let ask = |id| {
            opencode.emit("question.asked", json!({ "id": id, "sessionID": "a", "questions": [{ "question": "?" }] }))
        };
        ask("q1");
        opencode.emit("question.replied", json!({ "sessionID": "a", "requestID": "q1", "answers": [["Blue"]] }));
        ask("q2");
        machine.pass(290).await;
        assert!(opencode.calls("_client.post").is_empty());
        machine.pass(20).await;
        assert_eq!(opencode.calls("_client.post").len(), 1);
    });
}
