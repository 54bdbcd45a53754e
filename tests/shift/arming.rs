//! Arming by command, and by editing the file as opencode-night-shift's users do.

use serde_json::json;
use thirdshift::base::failure::Exit;

use crate::machine::{Computer, LOG, SHIFT_FILE, night};

#[test]
fn it_answers_with_the_end_that_it_understood() {
    night(async |machine| {
        let opencode = machine.opencode();
        opencode.open("a");
        for (typed, end) in [
            ("until 8", "tomorrow 08:00, 10 h"),
            ("8.30am", "tomorrow 08:30, 10 h 30 min"),
            ("for 6h", "tomorrow 04:00, 6 h"),
            ("90 minutes", "today 23:30, 1 h 30 min"),
            ("start --until 07:30", "tomorrow 07:30, 9 h 30 min"),
        ] {
            let shown = opencode.slash("a", typed).await;
            assert!(
                shown.contains(&format!("On shift until {end}.")) && shown.contains("At most 200 turns"),
                "{shown}"
            );
            machine.pass(1).await;
        }
        machine.pass(20).await;
        assert_eq!(opencode.sends("a").len(), 1);
    });
}

#[test]
fn bad_orders_are_refused_by_cause_and_change_nothing() {
    night(async |machine| {
        for (line, cause) in [
            ("--session '' --for 1h", "--session is empty"),
            ("--for 1h", "Name a session"),
            ("--session a", "Say when the shift ends"),
            ("--session a --until 25:99", "hours run from 0 to 23"),
            ("--session a --for 6", "Give it a unit"),
        ] {
            let (exit, said) = machine.cli(&format!("shift start {line}")).await;
            assert!(exit == Exit::Usage && said.contains(cause), "{said}");
        }
        let in_shell =
            Computer { machine: machine.machine.clone().with_var("THIRDSHIFT_SESSION", "a"), ..machine.clone() };
        for session in ["a", "another"] {
            let (exit, said) = in_shell.cli(&format!("shift start --session {session} --for 1h")).await;
            assert!(exit == Exit::NotAgreed && said.contains("An agent cannot"), "{said}");
        }
        assert_eq!(machine.machine.text(SHIFT_FILE), None);
    });
}

#[test]
fn arming_one_session_never_changes_another() {
    night(async |machine| {
        let opencode = machine.opencode();
        ["a", "b"].into_iter().for_each(|session| opencode.open(session));
        opencode.slash("a", "8 --message 'A at {time}, {remaining} left'").await;
        machine.pass(20).await;
        opencode.begin("a");
        opencode.slash("b", "for 1h --message B").await;
        machine.pass(20).await;
        opencode.begin("b");
        machine.pass(7200).await;
        opencode.work("a", "More.");
        machine.pass(20).await;
        assert_eq!(opencode.sends("a"), ["A at 22:00, 10 h left", "A at 00:00, 7 h 59 min left"]);
        assert_eq!(
            (opencode.sends("b"), &machine.shift("b").await["ending"]),
            (vec!["B".to_owned()], &json!("endTime"))
        );
    });
}

#[test]
fn an_idle_session_is_picked_up_whatever_its_last_turn_said() {
    night(async |machine| {
        let opencode = machine.opencode();
        opencode.open("a");
        opencode.say("a", "[task done]");
        machine.cli("shift start --session a --until 8").await;
        machine.pass(20).await;
        assert_eq!(opencode.sends("a").len(), 1);
    });
}

#[test]
fn the_old_plugins_folder_and_older_form_work_and_unknown_fields_survive() {
    night(async |machine| {
        let path = "/home/user/.local/share/opencode-night-shift/night-shift.json";
        let file = "\u{feff}{\r\n\"enabled\": true, \"sessionId\": \"a\", \"sent\": 300, \"note\": null, \"message\": \"继续\"}";
        machine.machine.put(path, file);
        let opencode = machine.opencode();
        opencode.open("a");
        machine.pass(20).await;
        assert_eq!(opencode.sends("a"), ["继续"]);
        assert_eq!(machine.shift("a").await["endAt"], "2026-03-03T08:30:00Z");
        let shift_file: serde_json::Value = serde_json::from_str(&machine.machine.text(path).unwrap()).unwrap();
        assert!(shift_file["sessions"][0]["sent"] == 301 && shift_file.get("note").is_some());
    });
}

#[test]
fn a_stale_end_at_loses_to_end_time_and_edits_take_effect_at_once() {
    night(async |machine| {
        let last_night = 1_772_440_000_000_i64;
        let file = json!({ "enabled": true, "endTime": "06:00", "endAt": last_night, "sessions": [{ "id": "a" }] });
        machine.machine.put(SHIFT_FILE, file.to_string());
        let opencode = machine.opencode();
        opencode.open("a");
        machine.pass(20).await;
        opencode.begin("a");
        assert_eq!(machine.shift("a").await["endAt"], "2026-03-03T06:00:00Z");
        machine.pass(4 * 3600).await;
        machine.edit_shift_file(|shift_file| shift_file["endTime"] = "23:00".into());
        machine.pass(2).await;
        assert_eq!(machine.shift("a").await["endAt"], "2026-03-03T23:00:00Z");
        machine.edit_shift_file(|shift_file| shift_file["sessions"][0]["paused"] = true.into());
        opencode.work("a", "More.");
        machine.pass(600).await;
        assert_eq!(opencode.sends("a").len(), 1);
        machine.edit_shift_file(|shift_file| shift_file["sessions"][0]["paused"] = false.into());
        machine.pass(20).await;
        assert_eq!(opencode.sends("a").len(), 2);
        machine.edit_shift_file(|shift_file| shift_file["enabled"] = false.into());
        machine.pass(2).await;
        assert_eq!(machine.shift("a").await["ending"], "stopped");
    });
}

#[test]
fn a_file_left_enabled_for_a_week_starts_nothing() {
    night(async |machine| {
        machine.machine.put(SHIFT_FILE, r#"{ "enabled": true, "sessions": [{ "id": "a" }] }"#);
        machine.pass(7 * 24 * 3600).await;
        let opencode = machine.opencode();
        opencode.open("a");
        machine.pass(600).await;
        assert!(opencode.sends("a").is_empty() && machine.shift_file()["enabled"] == false);
    });
}

#[test]
fn a_damaged_file_is_named_left_alone_and_stops_sends_until_it_is_mended() {
    for (damage, cause) in [
        ("{ \"enabled\": true,\n  oops", "night-shift.json:2:3"),
        (r#"{ "enabled": true, "endTime": "25:99", "sessions": [{ "id": "a" }] }"#, "hours run from 0 to 23"),
        (r#"{ "enabled": true, "sessions": [{ "id": "" }] }"#, "a session has no id"),
        (r#"{ "format": 9 }"#, "Update Thirdshift"),
    ] {
        night(async |machine| {
            let opencode = machine.working().await;
            let good = machine.machine.text(SHIFT_FILE).unwrap();
            machine.machine.put(SHIFT_FILE, damage);
            opencode.work("a", "More.");
            machine.pass(600).await;
            let (exit, said) = machine.cli("shift start --session b --for 1h").await;
            assert!(exit == Exit::Usage && said.contains(cause), "{said}");
            assert!(
                opencode.toasts().matches(cause).count() == 1 && machine.machine.text(LOG).unwrap().contains(cause)
            );
            assert_eq!((machine.machine.text(SHIFT_FILE).unwrap().as_str(), opencode.sends("a").len()), (damage, 1));
            machine.machine.put(SHIFT_FILE, good);
            machine.pass(15).await;
            assert_eq!(opencode.sends("a").len(), 2);
        });
    }
}

#[test]
fn it_refuses_while_the_old_plugin_is_loaded_or_shifts_are_switched_off() {
    night(async |machine| {
        let opencode = machine.opencode();
        opencode.server.plugins.replace(vec!["opencode-night-shift".into()]);
        opencode.open("a");
        assert!(opencode.slash("a", "8").await.contains("opencode-night-shift is loaded too"));
        let off =
            Computer { machine: machine.machine.clone().with_var("OC_NIGHT_SHIFT", "0"), ..machine.clone() }.opencode();
        assert!(off.slash("a", "8").await.contains("OC_NIGHT_SHIFT=0"));
        machine.cli("shift start --session a --for 1h").await;
        machine.pass(600).await;
        assert!(opencode.sends("a").is_empty() && off.sends("a").is_empty());
    });
}

#[test]
fn an_agents_proposal_starts_a_shift_only_on_the_persons_yes() {
    night(async |machine| {
        let opencode = machine.opencode();
        opencode.open("a");
        for (answer, is_armed) in [("no", false), ("yes", true)] {
            opencode.plugin.common.tool("a", "shift", json!({ "until": "8", "span": "" })).await.unwrap();
            assert!(
                opencode.shown().contains("proposes a shift until tomorrow 08:00")
                    && machine.machine.text(SHIFT_FILE).is_none()
            );
            opencode.type_in("a", answer).await;
            assert_eq!(machine.machine.text(SHIFT_FILE).is_some(), is_armed);
        }
    });
}

#[test]
fn old_records_are_pruned_unless_they_hold_something_for_a_person() {
    night(async |machine| {
        let opencode = machine.working().await;
        machine.cli("shift start --session b --for 1h").await;
        opencode.ask_permission("a", "p1", "ls");
        machine.pass(400).await;
        opencode.kill();
        machine.pass(31 * 24 * 3600).await;
        machine.cli("shift start --session c --for 1h").await;
        let report = machine.cli("report --markdown --since 90d").await.1;
        let headings: Vec<&str> = report.lines().filter(|line| line.starts_with("## ")).collect();
        assert_eq!(headings, ["## Shift: opencode, a", "## Shift: c"]);
    });
}

#[test]
fn stop_ends_this_projects_shifts_and_names_the_others() {
    night(async |machine| {
        machine.working().await;
        machine.machine.put("/other/README.md", "");
        machine.cli("-C /other shift start --session b --for 1h").await;
        let said = machine.cli("stop").await.1;
        assert!(said.contains("Stopped 1 shift.") && said.contains("elsewhere: 1 shift."), "{said}");
        assert_eq!(machine.shift_file()["sessions"].as_array().unwrap().len(), 1);
        assert_eq!(machine.shift_file()["sessions"][0]["id"], "b");
    });
}

#[test]
fn a_session_armed_from_another_folder_gets_its_own_projects_checks() {
    night(async |machine| {
        machine.machine.put("/project/.claude/thirdshift.json", r#"{ "commands": { "app": { "test": "make own" } } }"#);
        machine.machine.put("/other/.claude/thirdshift.json", r#"{ "commands": { "app": { "test": "make other" } } }"#);
        let opencode = machine.opencode();
        opencode.open("a");
        machine.pass(2).await;
        let said = machine.cli("-C /other shift start --session a --for 1h").await.1;
        assert!(said.contains("test: make own") && !said.contains("make other"), "{said}");
    });
}

#[test]
fn a_session_that_is_billed_by_the_request_has_a_limit_on_money_by_default() {
    night(async |machine| {
        let opencode = machine.opencode();
        opencode.open("a");
        let shown = opencode.slash("a", "8").await;
        assert!(shown.contains("At most 200 turns and $50.00 a session"), "{shown}");
        for turn in 1..6 {
            machine.pass(40).await;
            opencode.update("a", serde_json::json!({ "cost": 20 * turn }));
            opencode.work("a", "More.");
        }
        assert_eq!(opencode.sends("a").len(), 3);
        assert_eq!(machine.shift("a").await["ending"], "costCap");
    });
}

#[test]
fn one_long_turn_is_ended_at_the_limit_on_money_which_its_subagents_share() {
    night(async |machine| {
        let opencode = machine.opencode();
        opencode.open("a");
        opencode.slash("a", "8").await;
        machine.pass(40).await;
        let uses_a_tool = serde_json::json!({ "finish": "tool-calls" });
        opencode.update("a", serde_json::json!({ "cost": 30 }));
        opencode.step("a", "", uses_a_tool.clone());
        machine.pass(1).await;
        assert!(opencode.calls("session.abort").is_empty());

        opencode.update("helper", serde_json::json!({ "parentID": "a", "cost": 21 }));
        opencode.step("helper", "", uses_a_tool);
        machine.pass(1).await;
        assert_eq!(opencode.calls("session.abort"), [serde_json::json!({ "path": { "id": "a" } })]);
        let shift = machine.shift("a").await;
        assert_eq!((shift["ending"].as_str(), shift["costUsd"].as_f64()), (Some("costCap"), Some(51.0)));
    });
}

/// Session `a` has cost `usd` in all, and its turn goes on.
async fn spend(machine: &crate::machine::Computer, opencode: &crate::machine::Process, usd: u32) {
    opencode.update("a", serde_json::json!({ "cost": usd }));
    opencode.step("a", "", serde_json::json!({ "finish": "tool-calls" }));
    machine.pass(1).await;
}

#[test]
fn a_turn_that_outlasts_the_end_time_is_still_ended_at_the_limit_on_money() {
    night(async |machine| {
        let opencode = machine.working().await;
        machine.pass(11 * 3600).await;
        spend(&machine, &opencode, 30).await;
        assert!(opencode.calls("session.abort").is_empty());
        let shift = machine.shift("a").await;
        assert_eq!((shift["ending"].as_str(), shift["costUsd"].as_f64()), (Some("endTime"), Some(30.0)));

        spend(&machine, &opencode, 51).await;
        assert_eq!(opencode.calls("session.abort").len(), 1);
        let shift = machine.shift("a").await;
        assert_eq!((shift["ending"].as_str(), shift["costUsd"].as_f64()), (Some("costCap"), Some(51.0)));
    });
}

#[test]
fn the_limit_on_money_does_not_reach_turns_that_begin_after_the_shift() {
    night(async |machine| {
        let opencode = machine.working().await;
        machine.pass(11 * 3600).await;
        opencode.work("a", "Finished.");
        machine.pass(5).await;
        opencode.begin("a");
        spend(&machine, &opencode, 90).await;
        assert!(opencode.calls("session.abort").is_empty());
        assert_eq!(machine.shift("a").await["ending"], "endTime");
    });
}

#[test]
fn a_turn_that_a_crash_cuts_short_counts_once_whatever_the_host_remembers() {
    for (remembered, counted) in [(0, 30.0), (30, 30.0), (35, 35.0)] {
        night(async |machine| {
            let opencode = machine.working().await;
            spend(&machine, &opencode, 30).await;
            opencode.kill();
            let restarted = machine.opencode();
            restarted.update("a", serde_json::json!({ "cost": remembered }));
            machine.pass(60).await;
            assert_eq!(machine.shift("a").await["costUsd"].as_f64(), Some(counted), "{remembered}");
        });
    }
}
