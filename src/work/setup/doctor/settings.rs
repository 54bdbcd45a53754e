//! What the hosts' settings mean for Thirdshift.

use super::{Finding, Status, mods};
use crate::VERSION;
use crate::base::failure::Result;
use crate::base::paths;
use crate::project::hosts::{ClaudeSettings, OpencodeConfig};
use crate::project::json_file::JsonFile;
use crate::project::{Project, claude_files, hosts};
use crate::system::files;
use crate::system::machine::Machine;
use crate::work::setup::onboard::actions;

/// Parts of the names of plugins that also send a stopped session back to work.
const CONTINUERS: &[&str] = &["night-shift", "ralph", "oh-my-opencode", "auto-continue", "auto-resume"];

struct File<T> {
    path: String,
    says: T,
}

pub async fn examine(machine: &dyn Machine, project: &Project, has_claude: bool, is_mod: bool) -> Vec<Finding> {
    let top = project.repository.as_ref().map_or(&project.root, |repository| &repository.root);
    let claude = read(machine, &hosts::claude_settings(machine, top), ClaudeSettings::of).await;
    let opencode = async {
        let own = hosts::opencode_config(machine, top).await?.path;
        read(machine, &[&hosts::opencode_user_configs(machine)[..], &[own]].concat(), OpencodeConfig::of).await
    };
    let mut findings = Vec::new();
    if has_claude {
        match claude_files::with_served_policy(machine, top).await {
            Ok(files) => findings.extend(mods::examine(files, is_mod)),
            Err(failure) => findings.push(Finding::unknown("mods", failure)),
        }
    }
    match (claude, opencode.await) {
        (Ok(claude), Ok(opencode)) => {
            findings.extend(pins(top, &claude[1], &opencode));
            findings.push(continuers(&claude, &opencode));
        }
        (Err(failure), _) | (_, Err(failure)) => {
            findings.extend(["pins", "plugins"].map(|topic| Finding::unknown(topic, failure.clone())));
        }
    }
    let workflow = files::read_text(machine, &paths::join(top, actions::FILE)).await;
    if workflow.is_ok_and(|text| text.is_some_and(|text| actions::installs_from_npm(&text))) {
        let detail = format!("{} installs `thirdshift` from npm, where that name is not ours", actions::FILE);
        findings.push(Finding::with_fix(Status::Fail, "actions", detail, "`thirdshift onboard --source URL`"));
    }
    findings
}

async fn read<T>(machine: &dyn Machine, paths: &[String], parse: fn(&JsonFile) -> T) -> Result<Vec<File<T>>> {
    let mut all = Vec::new();
    for path in paths {
        all.push(File { path: path.clone(), says: parse(&JsonFile::read(machine, path).await?) });
    }
    Ok(all)
}

fn pins(top: &str, claude: &File<ClaudeSettings>, opencode: &[File<OpencodeConfig>]) -> Vec<Finding> {
    let (team, users) = opencode.split_last().expect("the list is fixed");
    let mut findings = Vec::new();
    for (path, pin) in [(&claude.path, claude.says.pin()), (&team.path, team.says.pin())] {
        let file = paths::below(top, path).unwrap_or(path);
        findings.extend(pin.map(|pin| judge_pin(file, pin)));
    }
    if findings.is_empty() {
        findings.push(Finding::note("pins", format!("none; this is {VERSION}")));
    }
    for user in users {
        if let (Some(teams), Some(own)) = (team.says.pin(), user.says.pin())
            && hosts::loads_twice(teams, own)
        {
            let detail = "opencode loads Thirdshift twice here: from the project's config and from yours";
            findings.push(Finding::with_fix(Status::Fail, "pins", detail, format!("remove it from {}", user.path)));
        }
    }
    findings
}

fn judge_pin(file: &str, pin: &str) -> Finding {
    match hosts::pinned_version(pin) {
        Some(VERSION) => Finding::ok("pins", format!("{file} pins this version, {VERSION}")),
        Some(other) => {
            let fix = format!("install {other}, or move the team with `thirdshift onboard --repin`");
            Finding::with_fix(Status::Fail, "pins", format!("{file} pins {other}, and this is {VERSION}"), fix)
        }
        None => {
            let fix = "`thirdshift onboard --repin`";
            Finding::with_fix(Status::Warn, "pins", format!("{file} names no version"), fix)
        }
    }
}

fn continuers(claude: &[File<ClaudeSettings>], opencode: &[File<OpencodeConfig>]) -> Finding {
    let continues = |name: &&str| CONTINUERS.iter().any(|part| paths::file_name(name).to_lowercase().contains(part));
    let is_on =
        |name: &&str| claude.iter().rev().find_map(|file| file.says.enabled_plugins.get(*name)?.0) == Some(true);
    let mut found = Vec::new();
    for File { path, says } in claude {
        let enabled = says.enabled_plugins.keys().map(String::as_str).filter(is_on);
        found.extend(enabled.filter(continues).map(|name| format!("{name} ({path})")));
    }
    for File { path, says } in opencode {
        found.extend(says.plugins().filter(continues).map(|name| format!("{name} ({path})")));
    }
    if found.is_empty() {
        return Finding::ok("plugins", "no known plugin that also continues sessions");
    }
    let detail = format!("another plugin continues sessions: {}", found.join(", "));
    Finding::with_fix(Status::Warn, "plugins", detail, "switch it off during a shift, or both will prompt the session")
}
