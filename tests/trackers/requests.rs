//! How long the client waits, in virtual time.

use std::cell::RefCell;
use std::rc::Rc;

use jiff::SignedDuration;
use thirdshift::base::failure::Result;
use thirdshift::project::Project;
use thirdshift::system::machine::Machine;
use thirdshift::testing::{MemoryMachine, ScriptedRun};
use thirdshift::trackers::github::GitHub;

const OK: &str = "200 OK\r\n\r\n[1]";

/// Lists something while gh gives these answers in turn. Returns the entries, the seconds taken and the paths asked for.
fn list(answers: &[&str]) -> (Result<usize>, i64, Vec<String>) {
    let machine = MemoryMachine::default();
    machine.put("/repo/.git/HEAD", "");
    let answers = RefCell::new(answers.iter().map(|answer| format!("HTTP/2.0 {answer}")).rev().collect::<Vec<_>>());
    machine.script(move |command| {
        let stdout =
            if command.argv[0] == "git" { "git@github.com:o/r.git".into() } else { answers.borrow_mut().pop()? };
        Some(ScriptedRun { stdout, ..ScriptedRun::default() })
    });
    let start = machine.now();
    let listed = machine.run(async {
        let project = Project::load(&machine, "/repo").await?;
        GitHub::new(Rc::new(machine.clone()), &project, SignedDuration::from_mins(65))
            .await?
            .list::<u32>("issues", "")
            .await
    });
    let asked = machine.spawned().into_iter().filter(|command| command.argv[0] == "gh").map(|gh| gh.argv[7].clone());
    (listed.map(|entries| entries.len()), machine.now().duration_since(start).as_secs(), asked.collect())
}

#[test]
fn a_rate_limit_is_waited_out_by_githubs_clock() {
    let spent =
        "403 \r\nDate: Thu, 01 Jan 1970 00:10:00 GMT\r\nX-Ratelimit-Remaining: 0\r\nX-Ratelimit-Reset: 2400\r\n\r\n{}";
    assert!(matches!(list(&[spent, OK]), (Ok(1), 1800, _)));
    assert!(matches!(list(&["429 \r\nRetry-After: 7\r\n\r\n{}", OK]), (Ok(1), 7, _)));
    let secondary = "403 \r\n\r\n{\"message\":\"You have exceeded a secondary rate limit\"}";
    assert!(matches!(list(&[secondary, secondary, secondary, OK]), (Ok(1), 240, _)));
    let hasty = "422 \r\n\r\n{\"errors\":[{\"message\":\"was submitted too quickly\"}]}";
    assert!(matches!(list(&[hasty, OK]), (Ok(1), 60, _)));
}

#[test]
fn a_limit_past_its_patience_and_a_plain_403_fail_at_once() {
    for (answer, cause) in
        [("429 \r\nRetry-After: 7200\r\n\r\n{}", "Try again in 2 h"), ("403 \r\n\r\n{}", "access to o/r")]
    {
        let (listed, seconds, _) = list(&[answer]);
        assert!(listed.unwrap_err().to_string().contains(cause));
        assert_eq!(seconds, 0);
    }
}

#[test]
fn a_failed_validation_names_its_field() {
    let invalid = r#"{"message":"Validation Failed","errors":[{"field":"base","code":"invalid"},"No commits"]}"#;
    let failure = list(&[&format!("422 \r\n\r\n{invalid}")]).0.unwrap_err();
    assert!(failure.to_string().ends_with("Validation Failed: `base` is invalid: No commits."), "{failure}");
}

#[test]
fn faults_and_answers_that_are_cut_off_get_four_tries() {
    assert!(matches!(list(&["502 \r\n\r\n<html>", "200 OK\r\n\r\n[1,", "", OK]), (Ok(1), 13, _)));
    assert!(list(&["502 \r\n\r\n"; 4]).0.unwrap_err().to_string().contains("answered 502"));
}

#[test]
fn a_link_gives_the_next_query_and_never_the_next_server() {
    let first = "200 OK\r\nLink: <https://x.invalid/a?page=0>; rel=\"prev\", <https://x.invalid/a?after=Y3>; rel=\"next\"\r\n\r\n[1]";
    let (listed, _, asked) = list(&[first, OK]);
    assert_eq!(listed, Ok(2));
    assert_eq!(asked, ["repos/o/r/issues?per_page=100", "repos/o/r/issues?after=Y3"]);
}

#[test]
fn an_answer_of_another_shape_is_an_error_and_never_an_empty_list() {
    let failure = list(&["200 OK\r\n\r\n{}"]).0.unwrap_err();
    assert!(failure.to_string().starts_with("GitHub's answer to GET issues cannot be read"), "{failure}");
}
