//! What reviews, runs and nights share.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use futures_util::future::{join, join_all};
use jiff::SignedDuration;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use thirdshift::base::failure::{Exit, Failure, Result};
use thirdshift::engine::agents::Request;
use thirdshift::engine::workflow::{Attempt, Folder, Kind, Liveness, Run, request_stop};
use thirdshift::rules::config::Budget;
use thirdshift::system::machine::{Command, Machine};
use thirdshift::testing::{MemoryMachine, ScriptedAgent, ScriptedRun};

use crate::support::AMPLE;

#[derive(Debug, Deserialize, JsonSchema)]
struct Said {
    word: String,
}

async fn ask(run: &Run, key: &str) -> Result<String> {
    run.ask(key, &Request::reader("tester", "/work", key), |_: &Said| Ok(())).await.map(|said| said.word)
}

fn hello() -> ScriptedRun {
    ScriptedAgent::reply(json!({ "word": "hello" }))
}

fn refusal(error: serde_json::Value) -> ScriptedRun {
    ScriptedRun { takes: SignedDuration::from_secs(1), ..ScriptedAgent::answer(json!({ "error": error })) }
}

fn set_up(
    budget: Budget,
    script: impl Fn(SignedDuration) -> ScriptedRun + 'static,
) -> (MemoryMachine, Folder, ScriptedAgent) {
    let machine = MemoryMachine::default();
    let (clock, start) = (machine.clock.clone(), machine.now());
    let agent = ScriptedAgent::install(&machine, move |_| script(clock.now().duration_since(start)));
    (machine.clone(), machine.new_run(Kind::Run, budget), agent)
}

/// In a process of its own, which then dies without closing the run.
fn work<T>(machine: &MemoryMachine, folder: &Folder, work: impl AsyncFnOnce(&Run) -> Result<T>) -> Result<T> {
    let process = machine.another_process();
    let result = process.run(async {
        let run = process.open_run(folder).await?;
        run.supervise(work(&run)).await
    });
    process.kill();
    result
}

#[test]
fn a_step_that_was_begun_is_told_so_and_a_finished_one_is_not_repeated() {
    let (machine, folder, _) = set_up(AMPLE, |_| hello());
    let attempts = RefCell::new(Vec::new());
    let step = |result: Result<u32>| {
        let note = async |attempt| {
            attempts.borrow_mut().push(attempt);
            result
        };
        work(&machine, &folder, async |run| run.step("commit", note).await)
    };
    assert!(step(Err(Failure::usage("no"))).is_err());
    assert_eq!((step(Ok(1)), step(Ok(2))), (Ok(1), Ok(1)));
    assert_eq!(*attempts.borrow(), [Attempt::First, Attempt::Again]);
}

#[test]
fn half_a_last_line_is_dropped_other_damage_is_repaired_and_a_later_format_is_refused() {
    let (machine, folder, agent) = set_up(AMPLE, |_| hello());
    let say = || work(&machine, &folder, async |run| ask(run, "a").await);
    say().unwrap();
    let whole = machine.text(&folder.journal()).unwrap();
    machine.put(&folder.journal(), format!("{whole}{{\"type\":\"cal"));
    assert_eq!((say(), say(), agent.calls("tester")), (Ok("hello".into()), Ok("hello".into()), 1));
    machine.put(&folder.journal(), format!("oops\n{whole}"));
    assert_eq!((say(), agent.calls("tester")), (Ok("hello".into()), 1));
    machine.put(&folder.journal(), whole.replace("\"format\":1", "\"format\":2"));
    assert!(say().unwrap_err().to_string().contains("Update Thirdshift"));
}

#[test]
fn one_process_holds_a_run_unless_its_id_now_belongs_to_a_stranger() {
    let (machine, folder, _) = set_up(AMPLE, |_| hello());
    let _held = machine.run(machine.open_run(&folder)).unwrap();
    assert!(work(&machine, &folder, async |_| Ok(())).unwrap_err().to_string().contains("already running"));
    machine.put(&format!("/proc/{}/cmdline", machine.facts.pid), "firefox");
    let standing = machine.run(async { folder.standing(&machine, &folder.state(&machine).await?).await });
    assert_eq!((standing, work(&machine, &folder, async |_| Ok(()))), (Ok(Liveness::Crashed), Ok(())));
}

#[test]
fn a_resume_ends_its_own_survivors_and_no_other_process() {
    let (machine, folder, _) = set_up(AMPLE, |_| hello());
    let [ours, stranger] = [(); 2].map(|()| machine.another_process().facts.pid);
    machine.put(&format!("/proc/{ours}/environ"), format!("A=1\0THIRDSHIFT_RUN={}\0", folder.id));
    machine.put(&format!("/proc/{stranger}/environ"), "A=1\0");
    machine.put(
        &folder.journal(),
        [ours, stranger].map(|pid| format!("{}\n", json!({ "type": "spawned", "pid": pid }))).concat(),
    );
    work(&machine, &folder, async |_| Ok(())).unwrap();
    assert_eq!([ours, stranger].map(|pid| machine.run(machine.is_alive(pid))), [false, true]);
}

#[test]
fn money_calls_and_time_carry_over_a_crash() {
    for budget in [Budget { usd: 0.15, ..AMPLE }, Budget { calls: 2, ..AMPLE }, Budget { minutes: 2, ..AMPLE }] {
        let (machine, folder, agent) =
            set_up(budget, |_| ScriptedRun { takes: SignedDuration::from_secs(61), ..hello() });
        let results =
            ["a", "b", "c"].map(|key| work(&machine, &folder, async |run| ask(run, key).await).map_err(|f| f.exit()));
        assert_eq!((results[0].is_ok(), &results[2]), (true, &Err(Exit::BudgetSpent)), "{budget:?}");
        assert_eq!(agent.calls("tester"), 2);
    }
}

#[test]
fn an_unknown_cost_is_unpriced_and_not_zero() {
    let (machine, folder, _) = set_up(AMPLE, |_| ScriptedAgent::answer(json!({ "reply": { "word": "hi" } })));
    let spent = work(&machine, &folder, async |run| ask(run, "a").await.map(|_| run.spent())).unwrap();
    assert_eq!(spent.describe(), "1 call, unpriced, 1 min");
}

#[test]
fn four_agents_run_at_once() {
    let (machine, folder, _) = set_up(AMPLE, |_| hello());
    let (start, keys) = (machine.now(), (0..9).map(|number| number.to_string()).collect::<Vec<_>>());
    work(&machine, &folder, async |run| Ok(join_all(keys.iter().map(|key| ask(run, key))).await)).unwrap();
    assert_eq!(machine.now().duration_since(start), SignedDuration::from_mins(3));
}

#[test]
fn a_quota_costs_no_try_no_call_and_no_time() {
    let limited = |passed: SignedDuration| match passed.as_hours() {
        ..5 => refusal(json!({ "message": "Rate limit", "status": 429, "retryAfterSeconds": 3600 })),
        _ => hello(),
    };
    let (machine, folder, agent) = set_up(Budget { calls: 1, minutes: 5, ..AMPLE }, limited);
    let spent = work(&machine, &folder, async |run| ask(run, "a").await.map(|_| run.spent())).unwrap();
    assert_eq!((agent.calls("tester"), spent.calls, spent.unpriced), (6, 1, 0));
}

#[test]
fn one_call_probes_a_quota_that_names_no_reset() {
    let refusals = Rc::new(Cell::new(0));
    let counter = refusals.clone();
    let (machine, folder, _) = set_up(AMPLE, move |passed| match passed.as_mins() {
        ..10 => {
            counter.set(counter.get() + 1);
            refusal(json!({ "message": "usage limit reached" }))
        }
        _ => hello(),
    });
    let replies =
        work(&machine, &folder, async |run| Ok(join_all(["a", "b", "c", "d"].map(|key| ask(run, key))).await));
    assert!(replies.unwrap().iter().all(Result::is_ok));
    assert_eq!(refusals.get(), 4 + 3, "four at first, then one after about 1, 3 and 7 minutes");
}

#[test]
fn an_outage_is_waited_out_together_for_two_hours_at_most() {
    for (minutes, ending) in [(60, Ok(())), (600, Err(Exit::Usage))] {
        let (machine, folder, agent) = set_up(Budget { calls: 4, ..AMPLE }, move |passed| match passed.as_mins() {
            passed if passed < minutes => refusal(json!({ "message": "Overloaded", "status": 529 })),
            _ => hello(),
        });
        let (start, keys) = (machine.now(), ["a", "b", "c", "d"]);
        let replies = work(&machine, &folder, async |run| Ok(join_all(keys.map(|key| ask(run, key))).await)).unwrap();
        assert!(replies.into_iter().all(|reply| reply.map(drop).map_err(|failure| failure.exit()) == ending));
        assert!(machine.now().duration_since(start).as_mins() < 130 && agent.calls("tester") < 40);
    }
}

#[test]
fn an_error_in_the_request_itself_gets_three_tries() {
    let (machine, folder, agent) =
        set_up(AMPLE, |_| refusal(json!({ "message": "Prompt is too long", "status": 400 })));
    assert_eq!(work(&machine, &folder, async |run| ask(run, "a").await).unwrap_err().exit(), Exit::Failed);
    assert_eq!(agent.calls("tester"), 3);
}

#[test]
fn a_claude_code_call_that_gives_no_total_still_spends_the_nights_money() {
    let (machine, usage) = (MemoryMachine::default(), json!({ "input_tokens": 1_000_000, "output_tokens": 1000 }));
    let block = |id| json!({ "type": "assistant", "message": { "id": id, "model": "claude-sonnet", "usage": usage } });
    let stdout = format!("{}\n{}\n{}\n", block("one"), block("one"), block("two"));
    machine.script(move |command| match command.argv[0].as_str() {
        "git" => Some(ScriptedRun::default()),
        _ => Some(ScriptedRun { stdout: stdout.clone(), code: 1, ..ScriptedRun::default() }),
    });
    let (night, part) =
        (machine.new_run(Kind::Night, Budget { usd: 10.0, ..AMPLE }), machine.new_run(Kind::Run, AMPLE));
    let both = async |night: &Run| Ok((ask(&night.open_part(part).await?, "a").await, night.spent()));
    let (reply, spent) = work(&machine, &night, both).unwrap();
    assert_eq!((reply.unwrap_err().exit(), spent.calls, spent.cost()), (Exit::BudgetSpent, 2, "$12.06".into()));
}

/// Agents that make requests of `request_usd` until they have spent `needs_usd` or their share, whichever is less.
fn spenders(machine: &MemoryMachine, request_usd: f64, needs_usd: impl Fn(&str) -> f64 + 'static) -> ScriptedAgent {
    ScriptedAgent::install(machine, move |request| {
        let needed = needs_usd(request["prompt"].as_str().unwrap());
        let affordable = (request["budget"]["usd"].as_f64().unwrap() / request_usd).ceil() * request_usd;
        if needed <= affordable {
            ScriptedAgent::answer(json!({ "reply": { "word": "hello" }, "costUsd": needed }))
        } else {
            ScriptedAgent::answer(json!({ "costUsd": affordable }))
        }
    })
}

#[test]
fn agents_that_never_stop_pass_the_limit_by_one_request_at_most() {
    for limit in [0.2, 1.0, 2.5, 3.3, 10.0, 25.0, 50.0] {
        for request_usd in [0.01, 0.13, 0.41, 0.5] {
            for calls in [1, 3, 9] {
                let machine = MemoryMachine::default();
                spenders(&machine, request_usd, |_| f64::MAX);
                let folder = machine.new_run(Kind::Run, Budget { usd: limit, ..AMPLE });
                let keys: Vec<String> = (0..calls).map(|number| number.to_string()).collect();
                let all = async |run: &Run| Ok((join_all(keys.iter().map(|key| ask(run, key))).await, run.spent()));
                let (replies, spent) = work(&machine, &folder, all).unwrap();
                assert!(replies.into_iter().all(|reply| reply.unwrap_err().exit() == Exit::BudgetSpent));
                let bound = limit + request_usd + 1e-9;
                assert!((limit..=bound).contains(&spent.usd), "{calls} calls of {request_usd} spent {spent:?}");
            }
        }
    }
}

#[test]
fn a_call_that_outgrows_its_share_gets_what_the_others_left() {
    let machine = MemoryMachine::default();
    let agent = spenders(&machine, 0.1, |prompt| if prompt.starts_with("large") { 5.0 } else { 0.5 });
    let folder = machine.new_run(Kind::Run, Budget { usd: 10.0, ..AMPLE });
    let all = async |run: &Run| Ok(join_all(["large", "a", "b"].map(|key| ask(run, key))).await);
    assert!(work(&machine, &folder, all).unwrap().iter().all(Result::is_ok));
    let share = |request: &serde_json::Value| format!("{:.2}", request["budget"]["usd"].as_f64().unwrap());
    assert_eq!(agent.requests.borrow().iter().map(share).collect::<Vec<_>>(), ["2.86", "2.86", "2.86", "6.10"]);
}

#[test]
fn what_a_command_reports_on_the_way_counts_unless_its_answer_has_the_total() {
    let progress = "{\"spentUsd\":0.25}\n{\"spentUsd\":0.5}\n";
    for (answer, cost) in [
        ("{\n\"reply\": {\"word\": \"hi\"},\n\"costUsd\": 0.75}", "$0.75"),
        ("{\"reply\": {\"word\": \"hi\"}}", "$0.50"),
        ("", "$1.50"),
    ] {
        let (machine, folder, _) =
            set_up(AMPLE, move |_| ScriptedRun { stdout: format!("{progress}{answer}"), ..hello() });
        let (reply, spent) = work(&machine, &folder, async |run| Ok((ask(run, "a").await, run.spent()))).unwrap();
        assert_eq!((reply.is_ok(), spent.cost()), (!answer.is_empty(), cost.into()));
    }
}

#[test]
fn a_far_reset_and_a_bad_login_end_at_once() {
    for (error, exit) in [
        (json!({ "message": "Weekly limit", "status": 429, "retryAfterSeconds": 300_000 }), Exit::BudgetSpent),
        (json!({ "message": "Invalid API key", "status": 401 }), Exit::Usage),
    ] {
        let (machine, folder, agent) = set_up(AMPLE, move |_| refusal(error.clone()));
        assert_eq!(work(&machine, &folder, async |run| ask(run, "a").await).unwrap_err().exit(), exit);
        assert_eq!(agent.calls("tester"), 1);
    }
}

#[test]
fn a_first_stop_lets_the_call_finish_and_a_second_does_not() {
    for (stops, first) in [(1, Ok("hello".to_owned())), (2, Err(Exit::Interrupted))] {
        let (machine, folder, agent) = set_up(AMPLE, |_| hello());
        let stop = async {
            machine.sleep(SignedDuration::from_secs(5)).await;
            for _ in 0..stops {
                request_stop(&machine, &folder, false).await.unwrap();
            }
        };
        let both =
            async |run: &Run| [ask(run, "a").await, ask(run, "b").await].map(|reply| reply.map_err(|f| f.exit()));
        let replies = work(&machine, &folder, async |run| Ok(join(both(run), stop).await.0)).unwrap();
        assert_eq!((replies, agent.calls("tester")), ([first, Err(Exit::Interrupted)], 1));
        assert!(work(&machine, &folder, async |run| ask(run, "b").await).is_ok(), "a resume forgets the request");
    }
}

#[test]
fn a_stop_ends_a_wait_for_quota() {
    let (machine, folder, _) =
        set_up(AMPLE, |_| refusal(json!({ "message": "", "status": 429, "retryAfterSeconds": 9000 })));
    let stop = async {
        machine.sleep(SignedDuration::from_mins(1)).await;
        assert!(folder.state(&machine).await?.doing(&machine).starts_with("waiting for quota until tomorrow 00:30"));
        request_stop(&machine, &folder, false).await.map(|_| machine.now())
    };
    let (reply, asked) = work(&machine, &folder, async |run| Ok(join(ask(run, "a"), stop).await)).unwrap();
    assert_eq!(reply.unwrap_err().exit(), Exit::Interrupted);
    assert!(machine.now().duration_since(asked.unwrap()).as_secs() <= 1);
}

#[test]
fn parts_spend_from_their_parents_budget_and_keep_its_end_time() {
    let (machine, night, _) = set_up(Budget { calls: 2, ..AMPLE }, |_| hello());
    let parts = [(); 3].map(|()| machine.new_run(Kind::Run, AMPLE));
    let in_part = async |night: &Run, part: &Folder| ask(&night.open_part(part.clone()).await?, "a").await;
    work(&machine, &night, async |night| in_part(night, &parts[0]).await).unwrap();
    let late = work(&machine, &night, async |night| {
        night.end_at(machine.now());
        in_part(night, &parts[1]).await
    });
    assert_eq!(late.unwrap_err().to_string(), "The end time has come.");
    work(&machine, &night, async |night| in_part(night, &parts[1]).await).unwrap();
    assert!(
        work(&machine, &night, async |night| in_part(night, &parts[2]).await)
            .unwrap_err()
            .to_string()
            .contains("2 calls")
    );
}

#[test]
fn a_missing_program_is_a_fault_of_the_environment() {
    let (machine, folder, _) = set_up(AMPLE, |_| hello());
    let exec = async |run: &Run| run.exec(Command::new("/work", ["absent"]), SignedDuration::from_mins(1)).await;
    assert_eq!(
        work(&machine, &folder, exec).unwrap_err().to_string(),
        "Cannot start `absent` in /work. Is it on PATH?"
    );
}
