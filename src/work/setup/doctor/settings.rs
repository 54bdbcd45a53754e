//! What the hosts' settings mean for Thirdshift.

use serde_json::Value;

use super::{Finding, Status};
use crate::VERSION;
use crate::base::failure::Result;
use crate::base::paths;
use crate::project::json_file::JsonFile;
use crate::project::{Project, hosts};
use crate::system::machine::Machine;

/// Parts of the names of plugins that also send a stopped session back to work.
const CONTINUERS: &[&str] = &["night-shift", "ralph", "oh-my-opencode", "auto-continue", "auto-resume"];

/// A file's path and content.
type Settings = (String, Value);

pub async fn examine(machine: &dyn Machine, project: &Project, has_claude: bool, is_mod: bool) -> Vec<Finding> {
    let top = project.repository.as_ref().map_or(&project.root, |repository| &repository.root);
    let claude = read(machine, &hosts::claude_settings(machine, top)).await;
    let opencode = async {
        let own = hosts::opencode_config(machine, top).await?.path;
        read(machine, &[&hosts::opencode_user_configs(machine)[..], &[own]].concat()).await
    };
    let mut findings = Vec::new();
    if has_claude {
        findings.push(
            claude.clone().map_or_else(|failure| Finding::unknown("mods", failure), |files| mods(&files, is_mod)),
        );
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
    findings
}

async fn read(machine: &dyn Machine, paths: &[String]) -> Result<Vec<Settings>> {
    let mut all = Vec::new();
    for path in paths {
        all.push((path.clone(), JsonFile::read(machine, path).await?.value()));
    }
    Ok(all)
}

fn mods(files: &[Settings], is_mod: bool) -> Finding {
    let (managed, policy) = files.last().expect("the list is fixed");
    let restriction = ["allowManagedModsOnly", "allowManagedHooksOnly"].into_iter().find(|key| policy[key] == true);
    let strongest = files.iter().rfind(|(_, settings)| settings["disableAllHooks"].is_boolean());
    match (restriction, strongest.filter(|(_, settings)| settings["disableAllHooks"] == true)) {
        _ if is_mod => Finding::ok("mods", "allowed: this is running as one"),
        (Some(key), _) => {
            let fix = "ask your administrator to allow Thirdshift; until then, use it from a terminal";
            Finding::with_fix(Status::Fail, "mods", format!("{managed} sets {key}"), fix)
        }
        (_, Some((path, _))) => {
            Finding::with_fix(Status::Fail, "mods", format!("{path} sets disableAllHooks"), "remove that key")
        }
        _ => Finding::ok("mods", "no settings file on this machine turns them off"),
    }
}

fn pins(top: &str, claude: &Settings, opencode: &[Settings]) -> Vec<Finding> {
    let (own, users) = opencode.split_last().expect("the list is fixed");
    let team_spec = hosts::opencode_pin(&own.1).map(|(_, spec)| spec);
    let pinned =
        [(&claude.0, hosts::claude_pin(&claude.1)), (&own.0, team_spec)].into_iter().filter_map(|(path, pin)| {
            let file = paths::below(top, path).unwrap_or(path);
            Some(match hosts::pinned_version(pin?) {
                Some(VERSION) => Finding::ok("pins", format!("{file} pins this version, {VERSION}")),
                Some(other) => {
                    let fix = format!("install {other}, or move the team with `thirdshift onboard --repin`");
                    Finding::with_fix(Status::Fail, "pins", format!("{file} pins {other}, and this is {VERSION}"), fix)
                }
                None => Finding::with_fix(
                    Status::Warn,
                    "pins",
                    format!("{file} names no version"),
                    "`thirdshift onboard --repin`",
                ),
            })
        });
    let mut findings: Vec<Finding> = pinned.collect();
    if findings.is_empty() {
        findings.push(Finding::note("pins", format!("none; this is {VERSION}")));
    }
    let is_second = |spec: &str| team_spec.is_some_and(|team| hosts::loads_twice(team, spec));
    for (path, _) in
        users.iter().filter(|(_, config)| hosts::opencode_pin(config).is_some_and(|(_, spec)| is_second(spec)))
    {
        let detail = "opencode loads Thirdshift twice here: from the project's config and from yours";
        findings.push(Finding::with_fix(Status::Fail, "pins", detail, format!("remove it from {path}")));
    }
    findings
}

fn continuers(claude: &[Settings], opencode: &[Settings]) -> Finding {
    let enabled = claude.iter().flat_map(|(path, settings)| {
        settings["enabledPlugins"].as_object().into_iter().flatten().map(move |(name, _)| (name.as_str(), path))
    });
    let is_on = |name: &str| {
        claude.iter().rev().find_map(|(_, settings)| settings["enabledPlugins"][name].as_bool()) == Some(true)
    };
    let listed =
        opencode.iter().flat_map(|(path, config)| hosts::opencode_plugins(config).map(move |name| (name, path)));
    let continues = |name: &str| CONTINUERS.iter().any(|part| paths::file_name(name).to_lowercase().contains(part));
    let all = enabled.filter(|(name, _)| is_on(name)).chain(listed);
    let found: Vec<String> =
        all.filter(|(name, _)| continues(name)).map(|(name, path)| format!("{name} ({path})")).collect();
    if found.is_empty() {
        return Finding::ok("plugins", "no known plugin that also continues sessions");
    }
    let detail = format!("another plugin continues sessions: {}", found.join(", "));
    Finding::with_fix(Status::Warn, "plugins", detail, "switch it off during a shift, or both will prompt the session")
}
