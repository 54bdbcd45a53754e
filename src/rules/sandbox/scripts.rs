//! The small shell scripts that run inside the walls.

/// Carries a command line to the entrance, so that one wrapped command serves for every line.
pub const LINE_VARIABLE: &str = "THIRDSHIFT_LINE";

/// `sealed` are hidden folders in which a write must fail. `ports` are those of the machine's own servers to relay.
pub(super) fn entrance(sealed: &[String], ports: &[u16]) -> String {
    let sealed: Vec<String> = sealed.iter().map(|folder| quoted(folder)).collect();
    let ports: Vec<String> = ports.iter().map(u16::to_string).collect();
    format!("#!/bin/sh\nset -- {}\nports='{}'\n{}", sealed.join(" "), ports.join(" "), include_str!("enter.sh"))
}

/// The `git` that commands find first, in the folder `bin`.
pub(super) fn git(bin: &str) -> String {
    format!("#!/bin/sh\nown={}\n{}", quoted(bin), include_str!("git.sh"))
}

/// As one word for a shell.
pub fn quoted(text: &str) -> String {
    shlex::try_quote(text).unwrap_or_default().into()
}
