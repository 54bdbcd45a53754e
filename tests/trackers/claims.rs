//! The claim over hours, against a remote that keeps one ref and honours leases. The race runs on real git, in Node.

use std::cell::RefCell;
use std::rc::Rc;

use jiff::SignedDuration;
use thirdshift::system::git::Git;
use thirdshift::system::machine::Machine;
use thirdshift::testing::{MemoryMachine, ScriptedRun};
use thirdshift::trackers::claim::{Claim, Claims, LIFE, RENEWAL, Taking};

#[derive(Default)]
struct Remote {
    tip: String,
    /// A commit's id is its place here.
    messages: Vec<String>,
    /// The next push takes effect, and then this many requests fail.
    outage_after_push: usize,
    outage: usize,
}

fn machine() -> (MemoryMachine, Rc<RefCell<Remote>>) {
    let (machine, remote) = (MemoryMachine::default(), Rc::new(RefCell::new(Remote::default())));
    let shared = remote.clone();
    machine.script(move |command| {
        let settings = command.argv[1..].chunks(2).take_while(|pair| pair[0] == "-c").count();
        let (remote, args) = (&mut *shared.borrow_mut(), &command.argv[1 + 2 * settings..]);
        let failed = Some(ScriptedRun { code: 1, ..ScriptedRun::default() });
        let stdout = match args[0].as_str() {
            "ls-remote" | "push" if remote.outage > 0 => {
                remote.outage -= 1;
                return failed;
            }
            "ls-remote" if !remote.tip.is_empty() => format!("{}\t{}\n", remote.tip, args[2]),
            "commit-tree" => {
                remote.messages.push(command.stdin.clone());
                (remote.messages.len() - 1).to_string()
            }
            "log" => remote.messages[args[4].parse::<usize>().unwrap()].clone(),
            "push" => {
                let [.., lease, _, change] = args else { unreachable!() };
                if lease.rsplit(':').next() != Some(&remote.tip) {
                    return failed;
                }
                remote.tip = change.split(':').next().unwrap().into();
                remote.outage = std::mem::take(&mut remote.outage_after_push);
                if remote.outage > 0 {
                    return failed;
                }
                String::new()
            }
            _ => String::new(),
        };
        Some(ScriptedRun { stdout, ..ScriptedRun::default() })
    });
    (machine, remote)
}

fn rivals() -> [Claim; 2] {
    ["ours", "theirs"].map(|token| Claim::new("1", "run-with-the-same-id", token))
}

#[test]
fn a_claim_that_is_renewed_holds_all_night_and_each_renewal_is_a_new_commit() {
    let ((machine, remote), [ours, theirs]) = (machine(), rivals());
    let claims = Claims::new(Git::new(&machine, "/repo"), "origin");
    machine.run(async {
        assert_eq!(ours.take(claims, None).await, Ok(Taking::Fresh));
        for _ in 0..96 {
            machine.sleep(RENEWAL).await;
            assert_eq!(ours.confirm(claims).await, Ok(true));
            assert!(matches!(theirs.take(claims, None).await, Ok(Taking::HeldBy(_))));
        }
        ours.release(claims).await.unwrap();
        assert_eq!(theirs.take(claims, None).await, Ok(Taking::Fresh));
    });
    let messages = &remote.borrow().messages;
    assert_eq!(messages.iter().collect::<std::collections::BTreeSet<_>>().len(), 98);
}

#[test]
fn a_holder_that_slept_through_a_takeover_neither_renews_nor_releases_it() {
    let ((machine, _), [ours, theirs]) = (machine(), rivals());
    let claims = Claims::new(Git::new(&machine, "/repo"), "origin");
    machine.run(async {
        ours.take(claims, None).await.unwrap();
        machine.sleep(LIFE + SignedDuration::from_secs(1)).await;
        assert_eq!(theirs.take(claims, None).await, Ok(Taking::Continued));
        assert_eq!(ours.confirm(claims).await, Ok(false));
        ours.release(claims).await.unwrap();
        assert_eq!(theirs.confirm(claims).await, Ok(true));
    });
}

#[test]
fn a_renewal_whose_answer_was_lost_is_still_ours() {
    let ((machine, remote), [ours, _]) = (machine(), rivals());
    let claims = Claims::new(Git::new(&machine, "/repo"), "origin");
    machine.run(async {
        ours.take(claims, None).await.unwrap();
        machine.sleep(RENEWAL).await;
        remote.borrow_mut().outage_after_push = 3;
        assert!(ours.confirm(claims).await.unwrap_err().to_string().contains("Check the network"));
        assert_eq!(ours.confirm(claims).await, Ok(true));
        ours.release(claims).await.unwrap();
    });
    assert_eq!(remote.borrow().tip, "");
}
