//! What the proof must know of common test runners: where their tests live, and how they say that none ran.

use regex_lite::Regex;

use crate::base::paths;

const FOLDERS: &str = "test tests spec specs e2e testdata __tests__ __mocks__ __snapshots__ __fixtures__";
const FOLDER_ENDINGS: [&str; 6] = ["Test", "Tests", "_test", "_tests", "-test", "-tests"];
/// Also for .NET's projects and Gradle's source sets, as in `App.Specs` and `testFixtures`.
const OTHER_FOLDERS: &str = r"\.Specs?$|^testFixtures$|^step_definitions$";
/// `test_a.py`, `a_test.go`, `a.spec.ts`, `a_spec.rb`, `ATest.java`, `AIT.java`, `tests.rs`, `conftest.py`
const FILE_NAME: &str = r"^tests?[._-]|[._-]tests?\.|([._]|e2e-)spec\.|\.e2e\.|Tests?\.|^conftest\.py$|[a-z]IT\.(java|kt)$|[a-z]Spec\.(groovy|scala)$|\.(feature|phpt)$";

/// How each runner sums up a run in which no test passed.
const NONE_PASSED: &[&str] = &[
    // Cargo, Go, Jest and Vitest, Mocha, pytest, unittest, Node
    r"^test result: ok\. 0 passed",
    r"\[no tests to run\]|\[no test files\]",
    r"^Tests:? +\d+ skipped|^No tests? (files )?found",
    r"^0 passing",
    r"^=* ?\d+ skipped.* in [\d.]+s",
    r"^Ran 0 tests",
    r"^(#|ℹ) pass 0$",
    // Maven, Gradle, .NET
    r"Tests run: 0,|No tests to run\.|Tests are skipped\.",
    r":test (NO-SOURCE|SKIPPED)$",
    r"^No test (matches the given|is available)|Passed: +0,",
    // Minitest, test-unit, RSpec and ExUnit; PHPUnit; XCTest and Swift Testing; Deno
    r"^0 (runs|tests|examples),|^All tests have been excluded|^There are no tests to run",
    r"^No tests executed!",
    r"^Executed 0 tests|No matching test cases were run|Test run with 0 tests",
    r"^ok \| 0 passed",
];
const SOME_PASSED: &[&str] = &[
    r"\b[1-9]\d* (passed|passing)|^Ran [1-9]|^(#|ℹ) pass [1-9]",
    r"^ok\s+\S+\s+(\(cached\)|[\d.]+s)(\s+coverage: [^\[]*)?$",
    r"Tests run: [1-9]|:test( UP-TO-DATE| FROM-CACHE)?$|Passed: +[1-9]",
    r"^[1-9]\d* (runs|tests?|examples?),[^(]*( failures?| errors| skips| notifications| pending)$",
    r"^OK \([1-9]|^Executed [1-9]|Test run with [1-9]",
];

const RUST_TEST_MODULE: &str = r"(?m)^#\[cfg\(test\)\]\s*(#\[.*\]\s*)*mod \w+ \{";
const RUST_ITEM: &str = r"(?m)^(pub|fn|async|unsafe|impl|struct|enum|trait|type|const|static)\b";

/// Whether the file is a test or serves one. A source file that is merely about tests or specs is neither.
pub fn is_test_material(path: &str) -> bool {
    let other_folders = pattern(OTHER_FOLDERS);
    let is_for_tests = |folder: &str| {
        FOLDERS.split_whitespace().any(|name| name.eq_ignore_ascii_case(folder))
            || FOLDER_ENDINGS.iter().any(|ending| folder.ends_with(ending))
            || other_folders.is_match(folder)
    };
    path.split('/').rev().skip(1).any(is_for_tests) || pattern(FILE_NAME).is_match(paths::file_name(path))
}

/// Most runners exit with 0 when a filter matches no test, or when every test is skipped.
pub fn ran_no_test(output: &str) -> bool {
    let has_line = |wanted: Regex| output.lines().any(|line| wanted.is_match(line.trim()));
    has_line(pattern(&NONE_PASSED.join("|"))) && !has_line(pattern(&SOME_PASSED.join("|")))
}

/// Rust keeps unit tests at the end of the file that they test. This is the `old` file's code with the `new` one's
/// tests. `None` if the new one has no tests, or if code and tests cannot be told apart.
pub fn old_code_with_new_tests(old: &str, new: &str) -> Option<String> {
    let (old_code, _) = split_rust(old)?;
    let (_, new_tests) = split_rust(new)?;
    (!new_tests.is_empty()).then(|| format!("{old_code}\n{new_tests}"))
}

/// The code, and then the tests. `None` if more code follows those.
fn split_rust(text: &str) -> Option<(&str, &str)> {
    let start = pattern(RUST_TEST_MODULE).find(text).map_or(text.len(), |module| module.start());
    let (code, tests) = text.split_at(start);
    (!pattern(RUST_ITEM).is_match(tests)).then_some((code, tests))
}

fn pattern(constant: &str) -> Regex {
    Regex::new(constant).expect("the pattern is a constant")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tests_and_their_fixtures_are_told_from_source() {
        let material = "a_test.go pkg/testdata/a.golden tests/expected.txt app/test_a.py app/tests.py conftest.py \
            src/a.spec.ts src/__mocks__/fs.js src/__snapshots__/a.snap App.Tests/A.cs src/ATest.java test.js \
            src/it/PearIT.java src/testFixtures/A.kt App.Specs/A.cs spec/a_spec.rb features/a.feature lib/a_test.exs \
            Tests/AppTests/A.swift mod_test.ts PearTest.php";
        for path in material.split_whitespace() {
            assert!(is_test_material(path), "{path}");
        }
        for path in
            ["src/spec.rs", "src/spec_parser.py", "openapi-spec.yaml", "test-runner/src/a.ts", "latest.js", "MIT.java"]
        {
            assert!(!is_test_material(path), "{path}");
        }
    }

    #[test]
    fn a_run_without_a_test_is_told_from_one_with_some() {
        let cargo = "test result: ok. 0 passed; 0 failed; 0 ignored; 0 measured; 3 filtered out; finished in 0.00s\n";
        let go = "ok  \tsums/a\t0.002s [no tests to run]\n?   \tsums/b\t[no test files]\n";
        for (none, some) in [
            (cargo, "test result: ok. 1 passed; 0 failed"),
            (go, "ok  \tsums/c\t0.002s"),
            (go, "ok  \tsums/c\t(cached)\tcoverage: 50.0% of statements"),
            ("Tests:       2 skipped, 2 total\n", "Tests:       2 skipped, 1 passed, 3 total"),
            ("===== 1 skipped, 2 deselected in 0.01s =====\n", "1 passed, 1 skipped in 0.01s"),
            ("  0 passing (1ms)\r\n", "  10 passing (1ms)"),
            ("ℹ pass 0\n", "ℹ pass 1"),
            ("[INFO] No tests to run.\n", "[INFO] Tests run: 3, Failures: 0, Errors: 0, Skipped: 0"),
            ("> Task :app:test NO-SOURCE\n", "> Task :core:test"),
            (
                "No test matches the given testcase filter `A` in a.dll\n",
                "Passed!  - Failed:     0, Passed:     2, Skipped: 0",
            ),
            (
                "0 runs, 0 assertions, 0 failures, 0 errors, 0 skips\n",
                "2 runs, 2 assertions, 0 failures, 0 errors, 0 skips",
            ),
            ("0 examples, 0 failures\n", "1 example, 0 failures"),
            ("All tests have been excluded.\n3 tests, 0 failures, 3 excluded\n", "3 tests, 0 failures"),
            ("No tests executed!\n", "OK (1 test, 2 assertions)"),
            ("\t Executed 0 tests, with 0 failures\n", "✔ Test run with 2 tests passed after 0.001 seconds."),
            ("ok | 0 passed | 0 failed | 3 filtered out (2ms)\n", "ok | 1 passed | 0 failed (2ms)"),
        ] {
            assert!(ran_no_test(none), "{none}");
            assert!(!ran_no_test(some) && !ran_no_test(&format!("{none}{some}")), "{some}");
        }
        assert!(!ran_no_test(""));
    }

    #[test]
    fn only_the_tests_of_a_rust_file_are_taken() {
        let module = |name: &str| format!("#[cfg(test)]\r\nmod tests {{\r\n    fn {name}() {{}}\r\n}}\r\n");
        let new = format!("fn new() {{}}\n{}", module("two"));
        let expected = Some(format!("fn old() {{}}\n\n{}", module("two")));
        assert_eq!(old_code_with_new_tests("fn old() {}\n", &new), expected);
        assert_eq!(old_code_with_new_tests(&format!("fn old() {{}}\n{}", module("one")), &new), expected);
        assert_eq!(old_code_with_new_tests("", "fn new() {}\n"), None);
        assert_eq!(old_code_with_new_tests("", &format!("{new}fn more() {{}}\n")), None);
    }
}
