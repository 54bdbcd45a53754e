//! While a process that an opencode agent left behind runs, it could be the one that says yes.

use futures_util::FutureExt;
use futures_util::future::join;
use jiff::SignedDuration;
use thirdshift::system::machine::Machine;
use thirdshift::testing::MemoryMachine;
use thirdshift::ui::plugins::opencode::at_work::AgentsAtWork;

const LINGERING: SignedDuration = SignedDuration::from_mins(5);

fn start_process(machine: &MemoryMachine, pid: u32, at_tick: u32, session: &str) {
    machine.put(&format!("/proc/{pid}/stat"), format!("{pid} (a) b) S{} {at_tick} 0", " 0".repeat(18)));
    machine.put(&format!("/proc/{pid}/environ"), format!("HOME=/home\0THIRDSHIFT_SESSION={session}\0"));
}

#[test]
fn where_processes_cannot_be_seen_a_leftover_counts_for_a_while() {
    let machine = MemoryMachine::default();
    let agents = AgentsAtWork::default();
    let start = machine.now();
    let meanwhile = async { assert!(agents.since(start)) };
    machine.run(join(agents.follow_leftovers(&machine, "1", "ses_a", "vite &"), meanwhile));
    assert_eq!(machine.now(), start + LINGERING);
    assert!(!agents.since(start));

    // Its folder closes.
    assert!(agents.follow_leftovers(&machine, "2", "ses_a", "vite &").now_or_never().is_none());
    assert!(agents.since(machine.now()) && !agents.since(machine.now() + LINGERING));
}

#[test]
fn a_leftover_that_can_be_seen_counts_until_it_ends_and_is_named() {
    let machine = MemoryMachine::default();
    machine.put("/proc/uptime", "50.00 99.00\n");
    start_process(&machine, 11, 4000, "ses_a");
    start_process(&machine, 12, 6000, "ses_another");
    start_process(&machine, 13, 6000, "ses_a");
    let agents = AgentsAtWork::default();
    let meanwhile = async {
        machine.sleep(LINGERING * 12).await;
        assert!(agents.since(machine.now()));
        assert!(agents.why_unclear().contains("`vite &`, as process 13"));
        machine.remove("/proc/13/environ").await.unwrap();
    };
    machine.run(join(agents.follow_leftovers(&machine, "1", "ses_a", "vite &"), meanwhile));
    assert!(!agents.since(machine.now()));
}

#[test]
fn a_daemon_of_a_later_line_is_no_leftover_of_one_that_left_nothing() {
    let machine = MemoryMachine::default();
    machine.put("/proc/uptime", "50.00 99.00\n");
    let agents = AgentsAtWork::default();
    agents.began("1", "ses_a", "/repo", "bash");
    let meanwhile = async {
        machine.sleep(SignedDuration::from_secs(1)).await;
        agents.ended("1", machine.now());
        machine.sleep(SignedDuration::from_secs(10)).await;
        start_process(&machine, 13, 6100, "ses_a");
        machine.sleep(LINGERING).await;
        assert!(!agents.since(machine.now()), "{}", agents.why_unclear());
    };
    machine.run(join(agents.follow_leftovers(&machine, "1", "ses_a", "grep -r 'a & b' ."), meanwhile));
}
