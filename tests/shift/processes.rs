//! Several hosts and the CLI on one shift file.

use serde_json::json;

use crate::machine::night;

#[test]
fn only_the_process_that_runs_a_session_sends_to_it() {
    night(async |machine| {
        let (bystander, runner) = (machine.opencode(), machine.opencode());
        runner.open("a");
        machine.cli("shift start --session a --for 6h").await;
        for _ in 0..10 {
            machine.pass(40).await;
            runner.work("a", "More.");
        }
        assert_eq!((runner.sends("a").len(), bystander.sends("a").len()), (10, 0));
        bystander.type_in("a", "I moved here.").await;
        bystander.begin("a");
        machine.pass(60).await;
        bystander.work("a", "More.");
        machine.pass(20).await;
        assert_eq!((runner.sends("a").len(), bystander.sends("a").len()), (10, 1));
        assert_eq!(machine.shift_file()["sessions"][0]["sent"], 11);
    });
}

#[test]
fn a_session_whose_host_is_gone_is_orphaned_until_a_restart_picks_it_up() {
    night(async |machine| {
        machine.working().await.kill();
        machine.pass(3600).await;
        assert!(machine.cli("status").await.1.contains("orphaned: opencode is gone"));
        let restarted = machine.opencode();
        machine.pass(30).await;
        assert_eq!(restarted.sends("a").len(), 1);
        let shift = machine.shift("a").await;
        assert!(shift["turns"] == 2 && matches!(shift["minutes"]["stalled"].as_i64(), Some(60 | 61)), "{shift}");
    });
}

#[test]
fn a_shift_that_no_host_saw_out_says_so() {
    night(async |machine| {
        machine.working().await.kill();
        machine.pass(12 * 3600).await;
        let shift = machine.shift("a").await;
        assert_eq!((&shift["ending"], &shift["minutes"]["stalled"]), (&json!("orphaned"), &json!(600)));
    });
}

#[test]
fn backoff_grows_and_its_cap_survives_restarts() {
    night(async |machine| {
        let (mut opencode, mut waits) = (machine.working().await, Vec::new());
        while machine.shift("a").await["state"] != "paused" {
            opencode.fail("a", 529, "Overloaded");
            machine.pass(2).await;
            opencode.kill();
            opencode = machine.opencode();
            waits.push(2);
            while opencode.sends("a").is_empty() && waits.last() < Some(&2400) {
                machine.pass(5).await;
                *waits.last_mut().unwrap() += 5;
            }
        }
        assert_eq!(waits.len(), 16);
        assert!(
            (30..45).contains(&waits[0]) && (60..85).contains(&waits[1]) && (1800..2260).contains(&waits[14]),
            "{waits:?}"
        );
    });
}

#[test]
fn one_session_probes_a_spent_quota() {
    night(async |machine| {
        let (first, second) = (machine.working().await, machine.opencode());
        second.open("b");
        second.slash("b", "8").await;
        first.fail("a", 429, "Rate limit. Try again in 10m.");
        second.fail("b", 429, "Rate limit. Try again in 10m.");
        machine.pass(630).await;
        let sends = || [first.sends("a").len() - 1, second.sends("b").len()];
        assert_eq!(sends().iter().sum::<usize>(), 1);
        let (prober, session) = if sends()[0] == 1 { (&first, "a") } else { (&second, "b") };
        prober.fail(session, 429, "Rate limit. Try again in 1h.");
        machine.pass(3590).await;
        assert_eq!(sends().iter().sum::<usize>(), 1);
        let before = sends();
        machine.pass(25).await;
        let (prober, session) = if sends()[0] > before[0] { (&first, "a") } else { (&second, "b") };
        prober.step(session, "", json!({ "finish": "tool-calls" }));
        machine.pass(15).await;
        assert_eq!(sends().iter().sum::<usize>(), 3, "the other follows once the quota is back");
    });
}

#[test]
fn a_lock_left_by_a_killed_process_holds_nobody_up() {
    night(async |machine| {
        let killed = machine.machine.another_process();
        machine.machine.put(&format!("{}.lock", crate::machine::SHIFT_FILE), format!("{} 0\n", killed.facts.pid));
        killed.kill();
        machine.working().await;
    });
}
