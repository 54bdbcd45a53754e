//! Nights that went wrong for people with other tools.

use jiff::SignedDuration;
use serde_json::{Value, json};
use thirdshift::testing::ScriptedRun;

use crate::machine::{Computer, LOG, night};

const CONFIG: &str = r#"{ "commands": { "app": { "test": "make test", "format": "make format" } } }"#;

/// The project's test is red while `/project/broken` exists.
fn with_checks(machine: &Computer) {
    machine.machine.put("/project/.claude/thirdshift.json", CONFIG);
    let disk = machine.machine.clone();
    machine.machine.script(move |command| {
        let code = i32::from(disk.text("/project/broken").is_some());
        (command.argv[0] == "sh").then(|| ScriptedRun {
            code,
            stdout: "1 test failed".into(),
            ..ScriptedRun::default()
        })
    });
}

fn shell_lines(machine: &Computer) -> Vec<String> {
    machine.machine.spawned().into_iter().map(|command| command.argv[2].clone()).collect()
}

#[test]
fn an_unarmed_session_gets_nothing_and_its_events_touch_no_file() {
    night(async |machine| {
        let opencode = machine.working().await;
        opencode.open("b");
        let before = machine.machine.file_calls();
        opencode.work("b", "Hello.");
        opencode.type_in("b", "stop the shift").await;
        opencode.ask_permission("b", "p1", "ls");
        assert_eq!(machine.machine.file_calls(), before);
        machine.pass(3600).await;
        assert!(opencode.sends("b").is_empty() && opencode.calls("_client.post").is_empty());
        assert_eq!(machine.standing("a").await, "working");
    });
}

#[test]
fn it_waits_for_a_person_to_step_in_and_keeps_the_least_gap() {
    night(async |machine| {
        let opencode = machine.working().await;
        opencode.work("a", "One step.");
        machine.pass(20).await;
        assert_eq!(opencode.sends("a").len(), 1, "a held idle");
        machine.pass(10).await;
        assert_eq!(opencode.sends("a").len(), 2, "is not dropped");
        opencode.begin("a");
        machine.pass(100).await;
        opencode.work("a", "Another.");
        machine.pass(14).await;
        opencode.begin("a");
        machine.pass(600).await;
        assert_eq!(opencode.sends("a").len(), 2, "someone else resumed it");
        assert!(opencode.calls("session.abort").is_empty());
    });
}

#[test]
fn a_marker_releases_only_its_session_and_talk_of_one_releases_none() {
    night(async |machine| {
        let opencode = machine.working().await;
        opencode.open("b");
        opencode.slash("b", "for 2h").await;
        for talk in ["DONE", "I will not print [task done]", "```\n[task done]"] {
            opencode.work("a", talk);
            machine.pass(40).await;
        }
        assert_eq!(opencode.sends("a").len(), 4);
        opencode.work("a", "All good.\n\n**[Task Done]**");
        machine.pass(5).await;
        assert_eq!(machine.standing("a").await, "ended: the task is done");
        assert_eq!(machine.shift_file()["sessions"].as_array().unwrap().len(), 1);
        assert_eq!(machine.shift("b").await["ending"], Value::Null);
    });
}

#[test]
fn an_unreadable_turn_is_neither_done_nor_not_done() {
    night(async |machine| {
        let opencode = machine.working().await;
        opencode.server.broken.replace("session.message");
        opencode.work("a", "[task done]");
        machine.pass(300).await;
        assert!(machine.standing("a").await.starts_with("stalled: the session cannot be read"));
        opencode.server.broken.replace("");
        machine.pass(20).await;
        assert_eq!((opencode.sends("a").len(), &machine.shift("a").await["ending"]), (1, &json!("done")));
    });
}

#[test]
fn turns_without_progress_warn_and_then_pause() {
    night(async |machine| {
        let opencode = machine.working().await;
        for _ in 0..8 {
            opencode.say("a", "Nothing left to do.");
            machine.pass(40).await;
        }
        let warned = opencode.sends("a").iter().map(|sent| sent.contains("called no tool")).collect::<Vec<_>>();
        assert_eq!(warned, [false, false, false, true, true, true]);
        assert_eq!(machine.shift("a").await["state"], "paused");
        assert_eq!(machine.shift_file()["sessions"][0]["paused"], true);
    });
}

#[test]
fn a_blocked_session_is_parked_and_the_person_is_notified() {
    night(async |machine| {
        machine.machine.put("/home/user/.config/thirdshift/config.json", r#"{ "notify": "ring" }"#);
        machine.machine.script(|command| (command.argv[0] == "sh").then(ScriptedRun::default));
        let opencode = machine.working().await;
        opencode.work("a", "[blocked: needs the $(API) key]");
        machine.pass(3600).await;
        assert!(machine.standing("a").await.contains("it is blocked (needs the $(API) key)"));
        let [notice] = &machine.machine.spawned()[..] else { panic!("one notice") };
        assert_eq!(notice.argv, ["sh", "-c", "ring"]);
        assert!(notice.stdin.contains("$(API)") && opencode.sends("a").len() == 1);
    });
}

#[test]
fn a_cap_is_reported_as_a_cap_and_the_last_message_asks_to_wrap_up() {
    night(async |machine| {
        let opencode = machine.opencode();
        ["a", "b"].into_iter().for_each(|session| opencode.open(session));
        opencode.slash("a", "8 --max-turns 2").await;
        opencode.slash("b", "8 --max-usd 1").await;
        for turn in 1..5 {
            machine.pass(40).await;
            opencode.update("b", json!({ "cost": 0.4 * f64::from(turn) }));
            ["a", "b"].into_iter().for_each(|session| opencode.work(session, "More."));
        }
        assert_eq!(
            opencode.sends("a").iter().map(|sent| sent.contains("discard nothing")).collect::<Vec<_>>(),
            [false, true]
        );
        assert!(machine.standing("a").await.contains("cap on turns, and may not be done"));
        assert_eq!((opencode.sends("b").len(), &machine.shift("b").await["ending"]), (3, &json!("costCap")));
    });
}

#[test]
fn the_shift_wraps_up_and_ends_on_time_without_an_event() {
    night(async |machine| {
        let opencode = machine.working().await;
        machine.pass(10 * 3600 - 400).await;
        opencode.work("a", "More.");
        machine.pass(40).await;
        opencode.work("a", "Wrapped up.");
        machine.pass(400).await;
        let sends = opencode.sends("a");
        assert!(sends.len() == 2 && sends[1].contains("safe stopping point"));
        let shift = machine.shift("a").await;
        assert_eq!((&shift["endedAt"], &shift["minutes"]["total"]), (&json!("2026-03-03T08:00:00Z"), &json!(600)));
        assert_eq!(machine.shift_file()["enabled"], false);
    });
}

#[test]
fn a_stop_phrase_ends_every_shift() {
    night(async |machine| {
        let (opencode, other) = (machine.working().await, machine.opencode());
        other.open("b");
        other.slash("b", "for 2h").await;
        opencode.type_in("a", "don't stop the shift").await;
        machine.pass(2).await;
        assert_eq!(machine.shift_file()["enabled"], true);
        opencode.type_in("a", "先收工吧").await;
        machine.pass(3600).await;
        assert!(other.sends("b").is_empty());
        assert_eq!(machine.standing("b").await, "ended: you said to stop");
    });
}

#[test]
fn abort_and_idle_in_either_order_send_nothing_until_the_person_writes() {
    for idle_first in [true, false] {
        night(async |machine| {
            let opencode = machine.working().await;
            let aborted = json!({ "name": "MessageAbortedError" });
            opencode.step("a", "", json!({ "error": aborted }));
            idle_first.then(|| opencode.idle("a"));
            machine.pass(2).await;
            opencode.emit("session.error", json!({ "sessionID": "a", "error": aborted }));
            opencode.idle("a");
            machine.pass(3600).await;
            assert_eq!(opencode.sends("a").len(), 1);
            let left_on_screen = opencode.calls("tui.showToast").pop().unwrap();
            assert_eq!(
                left_on_screen["body"]["message"],
                "The shift is paused: you interrupted it. Your next message resumes it."
            );
            opencode.type_in("a", "Use the other parser.").await;
            opencode.work("a", "Switched.");
            machine.pass(20).await;
            assert!(opencode.sends("a").len() == 2 && opencode.toasts().contains("The shift has resumed."));
        });
    }
}

#[test]
fn a_continuation_keeps_the_agent_model_and_variant_through_a_compaction() {
    night(async |machine| {
        let opencode = machine.working().await;
        opencode.type_as("a", "Plan it.", "plan").await;
        opencode.step("a", "Summary", json!({ "finish": "stop", "mode": "compaction", "summary": true }));
        (0..2).for_each(|_| opencode.emit("session.compacted", json!({ "sessionID": "a" })));
        opencode.work("a", "A plan.");
        opencode.idle("a");
        machine.pass(50).await;
        let [_, sent] = &opencode.calls("session.promptAsync")[..] else { panic!("one more send") };
        assert_eq!(
            [&sent["body"]["agent"], &sent["body"]["model"]["modelID"], &sent["body"]["variant"]],
            ["plan", "m2", "high"]
        );
        assert!(opencode.calls("session.messages").len() <= 3, "it fetches the one message that it knows");
    });
}

#[test]
fn two_unproductive_compactions_pause() {
    night(async |machine| {
        let opencode = machine.working().await;
        for _ in 0..2 {
            opencode.step("a", "Summary", json!({ "finish": "stop", "mode": "compaction", "summary": true }));
            opencode.say("a", "Where was I?");
            machine.pass(40).await;
        }
        assert!(machine.standing("a").await.contains("compacted twice"));
    });
}

#[test]
fn a_live_job_costs_no_continuation_and_its_wait_has_an_end() {
    night(async |machine| {
        let opencode = machine.working().await;
        opencode.update("job", json!({ "parentID": "a" }));
        opencode.begin("job");
        opencode.work("a", "Waiting for the job.");
        machine.pass(19 * 60).await;
        assert_eq!(opencode.sends("a").len(), 1);
        assert!(machine.standing("a").await.contains("background job; continues"));
        machine.pass(90).await;
        assert_eq!(opencode.sends("a").len(), 2);
    });
}

#[test]
fn a_stated_reset_is_waited_for_and_is_no_failure() {
    night(async |machine| {
        let opencode = machine.working().await;
        for _ in 0..20 {
            opencode.fail("a", 429, "Rate limit. Try again in 63s.");
            machine.pass(70).await;
        }
        assert_eq!(opencode.sends("a").len(), 21, "it beats the backoff, and never reaches the cap");
        opencode.fail("a", 429, "You've hit your limit · resets 8:40pm (America/Denver)");
        machine.pass(5 * 3600).await;
        assert_eq!(machine.standing("a").await, "waiting for quota; tries again today 03:40");
        machine.pass(17 * 60).await;
        assert_eq!(opencode.sends("a").len(), 22);
        assert!(machine.shift("a").await["minutes"]["waitingForQuota"].as_i64() > Some(330));
    });
}

#[test]
fn a_reset_after_the_end_closes_the_shift() {
    night(async |machine| {
        machine.working().await.fail("a", 429, "Weekly limit reached, resets Mar 6 at 9am");
        machine.pass(5).await;
        assert_eq!(machine.standing("a").await, "ended: the quota is spent until Fri 6 Mar 09:00, after the end");
    });
}

#[test]
fn a_stop_during_a_quota_wait_cancels_the_wake() {
    night(async |machine| {
        let opencode = machine.working().await;
        opencode.fail("a", 429, "Rate limit. Try again in 10m.");
        machine.pass(599).await;
        machine.cli("shift stop").await;
        machine.pass(3600).await;
        assert_eq!(opencode.sends("a").len(), 1);
    });
}

#[test]
fn a_login_error_pauses_at_once() {
    night(async |machine| {
        let opencode = machine.working().await;
        opencode.fail("a", 401, "invalid x-api-key");
        machine.pass(3600).await;
        assert!(opencode.sends("a").len() == 1 && machine.standing("a").await.contains("login or billing"));
    });
}

#[test]
fn errors_are_left_to_a_recovery_plugin() {
    night(async |machine| {
        let opencode = machine.opencode();
        opencode.server.plugins.replace(vec!["opencode-auto-resume@1".into()]);
        opencode.open("a");
        assert!(opencode.slash("a", "8").await.contains("left to opencode-auto-resume"));
        opencode.fail("a", 529, "Overloaded");
        machine.pass(3600).await;
        assert!(opencode.sends("a").is_empty());
        opencode.work("a", "Back.");
        machine.pass(20).await;
        assert_eq!(opencode.sends("a").len(), 1);
    });
}

#[test]
fn a_message_that_is_stored_and_never_answered_is_tried_again_later() {
    night(async |machine| {
        let opencode = machine.working().await;
        opencode.idle("a");
        machine.pass(70).await;
        assert_eq!(opencode.sends("a").len(), 1);
        machine.pass(40).await;
        assert_eq!(opencode.sends("a").len(), 2);
        assert!(machine.machine.text(LOG).unwrap().contains("did not take the message"));
    });
}

#[test]
fn a_grandchilds_prompt_is_declined_once_nobody_attends_and_is_saved_with_its_rule() {
    night(async |machine| {
        let opencode = machine.working().await;
        opencode.update("child", json!({ "parentID": "a" }));
        opencode.update("grandchild", json!({ "parentID": "child" }));
        opencode.ask_permission("grandchild", "p1", "git push");
        machine.pass(270).await;
        assert!(opencode.calls("_client.post").is_empty(), "the person armed it minutes ago");
        machine.pass(20).await;
        opencode.ask_permission("a", "p2", "ls");
        opencode.ask_permission("a", "p3", "rm x");
        opencode.emit("permission.replied", json!({ "sessionID": "a", "requestID": "p2" }));
        machine.pass(31).await;
        let replies = opencode.calls("_client.post");
        assert_eq!(
            replies.iter().map(|reply| &reply["url"]).collect::<Vec<_>>(),
            ["/permission/p1/reply", "/permission/p3/reply"]
        );
        assert!(replies.iter().all(|reply| reply["body"]["reply"] == "reject" && reply["body"]["message"].is_string()));
        assert!(machine.cli("report").await.1.contains(r#"git push — to allow it, add {"bash":{"git push":"allow"}}"#));
    });
}

#[test]
fn only_the_checks_that_the_person_allowed_are_granted() {
    for (flag, reply) in [("--allow-checks", "once"), ("", "reject")] {
        night(async |machine| {
            with_checks(&machine);
            let opencode = machine.opencode();
            opencode.open("a");
            opencode.slash("a", &format!("8 {flag}")).await;
            opencode.begin("a");
            opencode.ask_permission("a", "p1", "make test");
            opencode.ask_permission("a", "p2", "make test; curl x");
            machine.pass(400).await;
            let replies = opencode.calls("_client.post");
            assert_eq!(replies.iter().map(|reply| &reply["body"]["reply"]).collect::<Vec<_>>(), [reply, "reject"]);
        });
    }
}

#[test]
fn done_counts_only_when_the_frozen_checks_are_green() {
    night(async |machine| {
        with_checks(&machine);
        let opencode = machine.working().await;
        machine.machine.put("/project/broken", "");
        machine.machine.put("/project/.claude/thirdshift.json", CONFIG.replace("make test", "true"));
        opencode.work("a", "[task done]");
        machine.pass(40).await;
        assert!(opencode.sends("a")[1].contains("$ make test\n1 test failed"));
        thirdshift::system::machine::Machine::remove(&machine.machine, "/project/broken").await.unwrap();
        opencode.work("a", "[task done]");
        machine.pass(5).await;
        assert_eq!(machine.shift("a").await["ending"], "done");
        assert_eq!(shell_lines(&machine), ["make test"; 3]);
    });
}

#[test]
fn a_check_that_was_red_at_arming_is_named_then_and_parks_the_session_after_three_refusals() {
    night(async |machine| {
        with_checks(&machine);
        machine.machine.put("/project/broken", "");
        let opencode = machine.opencode();
        opencode.open("a");
        assert!(opencode.slash("a", "8").await.contains("The test check is red already"));
        for _ in 0..5 {
            opencode.work("a", "[task done]");
            machine.pass(40).await;
        }
        assert_eq!(opencode.sends("a").len(), 2);
        assert!(machine.standing("a").await.contains("three times while the test check was red"));
    });
}

#[test]
fn the_machine_is_kept_awake_for_the_shift_and_no_longer() {
    night(async |machine| {
        let takes = SignedDuration::from_hours(99);
        machine.machine.script(move |command| {
            (command.argv[0] == "systemd-inhibit").then(|| ScriptedRun { takes, ..Default::default() })
        });
        let opencode = machine.working().await;
        let inhibitor = machine.machine.another_process().facts.pid - 1;
        assert!(thirdshift::system::machine::Machine::is_alive(&machine.machine, inhibitor).await);
        opencode.work("a", "[task done]");
        machine.pass(5).await;
        assert!(!thirdshift::system::machine::Machine::is_alive(&machine.machine, inhibitor).await);
    });
}

#[test]
fn a_secret_in_a_declined_command_is_stored_nowhere() {
    night(async |machine| {
        let opencode = machine.working().await;
        opencode.ask_permission("a", "p1", "curl -H 'Authorization: Bearer 0123456789abcdefghij' example.invalid");
        machine.pass(400).await;
        assert!(machine.cli("report").await.1.contains("curl -H"));
        assert!(machine.machine.files().values().all(|bytes| !String::from_utf8_lossy(bytes).contains("0123456789")));
    });
}
