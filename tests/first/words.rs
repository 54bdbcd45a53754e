//! A newcomer can follow a first night without learning our terms.

use thirdshift::testing::scene::*;

use crate::support::*;

const OUR_TERMS: &str = r"(?i)\b(pin(s|ned)?|gate[sd]?|stamp(s|ed)?|lore|units?|fingerprints?)\b";

#[test]
fn no_screen_of_a_first_night_has_a_term_of_ours() {
    let scene = fresh_project(&[]);
    let see = |args: &[&str], answers: &[&str], code: u8| {
        let finished = scene.cli_answering(args, answers);
        finished.assert_code(code);
        assert_lacks(&format!("{finished}\n{}", finished.questions.join("\n")), OUR_TERMS);
    };
    for help in [&["--help"][..], &["run", "--help"], &["night", "--help"], &["add", "--help"]] {
        see(help, &[], 0);
    }
    see(&["ready"], &[], 2);
    see(&["run", "-m", SENTENCE], &[], 3);
    see(&["night", "until", "7"], &[SENTENCE, "no"], 3);
    see(&["run", "-m", SENTENCE], &["yes"], 0);
    see(&["run", "-m", SENTENCE], &[], 0);
    see(&["merge", SENTENCE], &["yes"], 0);

    see(&["add", "feature", "Read the locale", "-m", "From LANG."], &[], 0);
    see(&["add", "feature", "Translate", "--requires", "Read the locale"], &[], 0);
    see(&["add", "feature", "Sell it", "--external", "a lawyer"], &[], 0);
    see(&["add", "quick-win", "Tidy up", "--requires", "Translate"], &[], 2);
    see(&["ready"], &[], 0);
    see(&["run", "Translat the"], &[], 2);
    see(&["night", "--rehearse", "--checks"], &[], 0);
    see(&["night", "--all", "until", "7"], &["yes"], 0);
    see(&["status"], &[], 0);
    see(&["report"], &[], 0);

    scene.write("Makefile", "test:\n\tfalse\n");
    scene.commit("Break the tests");
    see(&["run", "-m", "Greet in Welsh"], &["yes"], 2);
    see(&["onboard", "--set", "test=sh -n greet.sh"], &["yes"], 0);
}
