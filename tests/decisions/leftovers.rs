//! While a process that an opencode agent left behind runs, it could be the one that says yes.

use futures_util::FutureExt;
use futures_util::future::join;
use jiff::SignedDuration;
use thirdshift::system::machine::Machine;
use thirdshift::testing::MemoryMachine;
use thirdshift::ui::plugins::opencode::at_work::AgentsAtWork;

const LINGERING: SignedDuration = SignedDuration::from_mins(5);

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
    let process = |pid: u32, start: u32, session: &str| {
        machine.put(&format!("/proc/{pid}/stat"), format!("{pid} (a) b) S{} {start} 0", " 0".repeat(18)));
        machine.put(&format!("/proc/{pid}/environ"), format!("HOME=/home\0THIRDSHIFT_SESSION={session}\0"));
    };
    machine.put("/proc/uptime", "50.00 99.00\n");
    process(11, 4000, "ses_a");
    process(12, 6000, "ses_another");
    process(13, 6000, "ses_a");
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
