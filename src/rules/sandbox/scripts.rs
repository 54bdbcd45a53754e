//! The small shell scripts that run inside the walls.

use super::Link;
use super::own_settings::OwnSetting;
use crate::base::paths;

/// Carries a command line to the entrance, so that one wrapped command serves for every line.
pub const LINE_VARIABLE: &str = "THIRDSHIFT_LINE";

/// What is set up before each command line.
#[derive(Default)]
pub(super) struct Entrance<'a> {
    /// Where the home folder's name leads.
    pub real_home: &'a str,
    /// Hidden folders in which a write must fail.
    pub sealed: Vec<&'a String>,
    /// To make in the empty home folder.
    pub links: Vec<&'a Link>,
    /// To put back in the package caches.
    pub settings: Vec<OwnSetting>,
    /// Those of the machine's own servers to relay.
    pub ports: &'a [u16],
}

impl Entrance<'_> {
    pub(super) fn script(&self) -> String {
        let sealed: Vec<String> = self.sealed.iter().map(|folder| quoted(folder)).collect();
        let ports: Vec<String> = self.ports.iter().map(u16::to_string).collect();
        let mut script = format!("#!/bin/sh\nset -- {}\nports='{}'\n", sealed.join(" "), ports.join(" "));
        script += &format!("real_home={}\n", quoted(self.real_home));
        script += "make_links() {\n  :\n";
        for link in &self.links {
            script += &format!("  link {} {}\n", quoted(&link.path), quoted(&link.target));
        }
        script += "}\nput_settings_back() {\n  :\n";
        for OwnSetting { path, users } in &self.settings {
            script += &format!("  put_back {} {}\n", quoted(path), quoted(users.as_deref().unwrap_or_default()));
        }
        script + "}\n" + include_str!("enter.sh")
    }
}

/// The `git` that commands find first, in the folder `bin`. It passes over what is `denied` in the worktree.
pub(super) fn git(bin: &str, worktree: &str, denied: &[String]) -> String {
    let inside: Vec<&str> = denied.iter().filter_map(|path| paths::below(worktree, path)).collect();
    let settings = format!("own={}\nworktree={}\ndenied={}", quoted(bin), quoted(worktree), quoted(&inside.join("\n")));
    format!("#!/bin/sh\n{settings}\n{}", include_str!("git.sh"))
}

/// As one word for a shell.
pub fn quoted(text: &str) -> String {
    shlex::try_quote(text).unwrap_or_default().into()
}
