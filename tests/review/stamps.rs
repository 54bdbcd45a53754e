use jiff::civil::date;
use thirdshift::rules::review::stamp::{append, fingerprint, is_hardened, read, without_stamps};

const SPEC: &str = "# Cache\n\nKeep 5 items.\n";
const STAMP: &str = "- revise-spec graduated 2026-03-02 22:05 at abc1234, scope: whole file, content: 1356abc3";

fn stamped(text: &str) -> String {
    append(text, "revise-spec graduated", date(2026, 3, 2).at(22, 5, 0, 0), "abc1234").unwrap()
}

#[test]
fn fingerprints_match_nightshifts() {
    assert_eq!(fingerprint(SPEC), "1356abc3");
    assert_eq!(fingerprint(&format!("\u{feff}{SPEC}\n## Hardening\n\n{STAMP}\n").replace('\n', "\r\n")), "1356abc3");
    assert_eq!(fingerprint(&SPEC.replace('\n', "\r")), "1356abc3");
    assert_eq!(fingerprint("# Cache\n\nKeep 5 items. \n"), "c9e599c3");
    assert_eq!(fingerprint("# Cache\n```\n## Hardening\n```\n"), "4dea2a39");
}

#[test]
fn only_a_matching_fence_closes_one() {
    for fenced in ["````\n```\n## Hardening\n", "~~~\n```\n## Hardening\n", "   ```\n``` x\n## Hardening\n"] {
        assert_eq!(without_stamps(fenced), fenced);
    }
    assert_eq!(without_stamps("    ```\n``` a`b\n## Hardening\n"), "    ```\n``` a`b\n");
}

#[test]
fn a_stamp_keeps_the_files_own_form_and_replaces_a_placeholder() {
    let expected = format!("{SPEC}\n## Hardening\n\n{STAMP}\n");
    assert_eq!(stamped(SPEC.trim_end()), expected);
    assert_eq!(stamped(&format!("{SPEC}\n## Hardening\n\n- (None yet; review it.)\n")), expected);
    assert_eq!(stamped(&expected), format!("{expected}{STAMP}\n"));
    let windows = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    assert_eq!(stamped(&windows(SPEC)), windows(&expected));
}

#[test]
fn an_edit_or_another_kind_of_review_is_not_hardened() {
    assert!(is_hardened(&stamped(SPEC), "spec"));
    assert!(!is_hardened(&stamped(SPEC), "plan"));
    assert!(!is_hardened(&stamped(SPEC).replace("5 items", "6 items"), "spec"));
}

#[test]
fn a_malformed_section_names_its_line() {
    let line = |section: &str| read(&format!("{SPEC}\n## Hardening\n{section}")).unwrap_err().line;
    assert_eq!(line(""), 5);
    assert_eq!(line(&format!("\n{STAMP}\n\n## Later\n")), 9);
    assert_eq!(line(&STAMP.replace("graduated", "refreshed")), 6);
}
