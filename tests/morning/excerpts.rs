//! Which lines of a test runner's output a person is shown.

use thirdshift::base::excerpt::{failure, keep, keep_with_start, success};
use thirdshift::testing::scene::{assert_lacks, assert_matches};

/// As tape prints it: the one failure is far from both ends.
pub fn long_tap() -> String {
    let passes =
        |from: u32, to: u32| (from..to).map(|n| format!("ok {n} throws an Error: on bad input\n")).collect::<String>();
    let failure = "not ok 200 encodes the dot\n  ---\n    operator: equal\n    expected: 'a%252Eb=c'\n    actual:   'a.b=c'\n    \
                   at: Test.<anonymous> (test/stringify.js:9:1)\n  ...\n";
    format!(
        "TAP version 13\n{}{failure}{}\n1..400\n# tests 400\n# pass  399\n# fail  1\n",
        passes(1, 200),
        passes(201, 401)
    )
}

#[test]
fn a_failure_in_the_middle_of_a_long_output_outlasts_the_cut() {
    let told = "not ok 200 encodes the dot\nexpected: 'a%252Eb=c'\nactual:   'a.b=c'\n# pass  399\n# fail  1";
    for kept in [keep(&long_tap(), 3000), keep_with_start(&long_tap(), 3000)] {
        assert!(kept.len() < 3100, "{kept}");
        assert_eq!(failure(&kept), told);
    }
}

#[test]
fn each_common_runner_is_told_by_its_failure_and_its_count() {
    let pytest = "..F\n==== FAILURES ====\n    def test_carry():\n>       assert size(999999) == '1.0 MB'\n\
                  \x1b[31mE       AssertionError: assert '1000.0 kB' == '1.0 MB'\x1b[0m\n==== 1 failed, 2 passed in 0.27s ====\n";
    let pytest_with_source = "    def test_flag():\n        \"Regression: exception on a flag\"\n        expected = 'False'\n\
                              E       ValueError: no float\nFAILED test_a.py::test_flag - ValueError\n1 failed in 0.1s\n";
    let node = "ok 1 - fails politely\nnot ok 2 - adds\n  ---\n  failureType: 'testCodeFailure'\n  error: |-\n    \
                Expected values to be strictly equal:\n\n    -1 !== 3\n  code: 'ERR_ASSERTION'\n# pass 1\n# fail 1\n";
    let cargo = "test errors::parse ... ok\ntest adds ... FAILED\nthread 'adds' panicked at src/lib.rs:9:5:\nsums differ\n  \
                 left: -1\n right: 3\ntest result: FAILED. 1 passed; 1 failed; 0 ignored\n";
    let go = "=== RUN   TestAdds\n    sum_test.go:9: got -1, want 3\n--- FAIL: TestAdds (0.00s)\n";
    let jest = "  ● sums › adds\n    Expected: 3\n    Received: -1\n      at Object.<anonymous> (a.js:1:1)\nTests: 1 failed, 1 total\n";
    for (output, told) in [
        (pytest, "E       AssertionError: assert '1000.0 kB' == '1.0 MB'\n1 failed, 2 passed in 0.27s"),
        (
            pytest_with_source,
            "E       ValueError: no float\nFAILED test_a.py::test_flag - ValueError\n1 failed in 0.1s",
        ),
        (node, "not ok 2 - adds\nExpected values to be strictly equal:\n-1 !== 3\n# pass 1\n# fail 1"),
        (
            cargo,
            "test adds ... FAILED\nthread 'adds' panicked at src/lib.rs:9:5:\nsums differ\nleft: -1\nright: 3\n\
             test result: FAILED. 1 passed; 1 failed; 0 ignored",
        ),
        (
            "# Error: Cannot find module './sum.js'\n#     at load\n# fail 1\n",
            "# Error: Cannot find module './sum.js'\n# fail 1",
        ),
        (
            "# Error [ERR_MODULE_NOT_FOUND]: Cannot find module 'sum.js'\n#     at load\n  error: 'test failed'\n",
            "# Error [ERR_MODULE_NOT_FOUND]: Cannot find module 'sum.js'\nerror: 'test failed'",
        ),
        (go, "sum_test.go:9: got -1, want 3\n--- FAIL: TestAdds (0.00s)"),
        (jest, "● sums › adds\nExpected: 3\nReceived: -1\nTests: 1 failed, 1 total"),
        ("building\nok 1 builds\n\nno such luck\nIt exited with 2.", "building\nno such luck\nIt exited with 2."),
    ] {
        assert_eq!(failure(output), told);
    }
}

#[test]
fn many_failures_are_counted_and_a_pass_is_down_to_its_count() {
    let many: String = (0..500).map(|n| format!("not ok {n} {}\n", "夜".repeat(300))).collect();
    let told = failure(&many);
    assert_matches(&told, "^not ok 0 (?s:.*)\n… and 490 more lines like these$");
    assert_lacks(&told, "not ok 10 ");
    assert!(keep(&many, 3000).len() < 3100);
    assert_eq!(success("\x1b[32m....\x1b[0m [100%]\n21 passed in 0.07s\nIt exited with 0."), "21 passed in 0.07s");
}
