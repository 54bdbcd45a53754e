//! The small core's shortcut to `ready` must never differ from the whole command line.

use std::rc::Rc;

use thirdshift::base::failure::Exit;
use thirdshift::testing::{MemoryMachine, RecordedConsole};
use thirdshift::ui::cli::plain_ready;

use crate::support::{PROJECT, backlog};

/// The error makes the report name a file, as seen from the folder that the command works in.
const BUGS: &str = "### Sound\n\n**Requires:** none.\n\n### Broken\n\n**Requires:** [Gone](bugs/gone.md).\n";

fn plain(machine: &MemoryMachine, dir: &str, args: &[&str]) -> Option<(Exit, String, String)> {
    let (console, before) = (Rc::new(RecordedConsole::default()), machine.files());
    let words: Vec<String> = args.iter().map(|arg| arg.to_string()).collect();
    let exit = machine.run(plain_ready(&machine.context(dir, console.clone()), &words));
    let (out, err) = (console.out.take(), console.err.take());
    assert!(exit.is_some() || out.is_empty() && err.is_empty(), "{args:?} printed, and was handed back");
    assert_eq!(machine.files(), before);
    Some((exit?, out, err))
}

#[test]
fn every_short_command_line_is_answered_alike_or_handed_back() {
    let machine = backlog([("BUGS.md", BUGS)]);
    for folder in ["src", "ready", "help", "--json", "-C", "--"] {
        machine.put(&format!("{PROJECT}/{folder}/file"), "");
    }
    let words = ["ready", "--json", "-C", "--", "src", PROJECT, "absent", "help", ""];
    let (mut lines, mut answered) = (vec![vec![]], 0);
    for _ in 0..4 {
        lines = lines.iter().flat_map(|line| words.map(|word| [&line[..], &[word]].concat())).collect();
        for (line, dir) in lines.iter().flat_map(|line| [(line, PROJECT), (line, "/")]) {
            if let Some(answer) = plain(&machine, dir, line) {
                assert_eq!(answer, machine.cli(dir, line), "{line:?} in {dir}");
                answered += 1;
            }
        }
    }
    assert!(answered > 20, "only {answered} were answered");
}

#[test]
fn whatever_takes_more_than_reading_is_handed_back() {
    let marks =
        [".git/thirdshift/delivered/sound.json", ".claude/.thirdshift-edit.lock", ".claude/.thirdshift-edit.json"];
    for file in marks {
        let machine = backlog([("BUGS.md", BUGS)]);
        machine.put(&format!("{PROJECT}/.git/HEAD"), "");
        assert!(plain(&machine, PROJECT, &["ready"]).is_some());
        machine.put(&format!("{PROJECT}/{file}"), "{}");
        assert_eq!(plain(&machine, PROJECT, &["ready"]), None, "{file}");
    }
}
