//! The first page of help: the commands, in the order in which a person meets them.

use std::fmt::Write;

const GROUPS: &[(&str, &[&str])] = &[
    ("Set up", &["onboard", "init", "doctor", "install"]),
    ("Keep the backlog", &["add", "import", "ready", "ship", "exploring", "graduate", "lint", "graph", "preview"]),
    ("Decide", &["intake", "agree", "queue"]),
    ("Work unattended", &["night", "run", "review", "revise", "shift"]),
    ("See what happened", &["status", "stop", "report", "show", "audit"]),
    ("Act on it", &["merge", "rework", "reject", "restore"]),
];

const OPTIONS: &str = "\
Options:
  -C <DIR>       Work as if started in DIR
  -h, --help     Print help; after a command, that command's
  -V, --version  Print the version

To begin: `thirdshift run -m \"Fix the crash on empty input\"`, or `thirdshift night until 7`.
";

pub fn overview() -> String {
    let grammar = super::grammar();
    let about = |command: &clap::Command| command.get_about().map(ToString::to_string).unwrap_or_default();
    let mut text = format!("{}\n", about(&grammar));
    for (heading, names) in GROUPS {
        let _ = writeln!(text, "\n{heading}:");
        for command in names.iter().filter_map(|name| grammar.find_subcommand(name)) {
            let _ = writeln!(text, "  {:<11}{}", command.get_name(), about(command));
        }
    }
    format!("{text}\n{OPTIONS}")
}
