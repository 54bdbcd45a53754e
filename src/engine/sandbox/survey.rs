//! Looking at what the machine has, for the policy.

use std::cell::OnceCell;

use super::needs::{self, Found};
use super::{Grounds, old_caches};
use crate::base::platform::Platform;
use crate::base::{paths, text};
use crate::project::instructions::Library;
use crate::rules::sandbox::loans::Loan;
use crate::rules::sandbox::{
    self, Format, Link, Needs, OTHERS_FOLDERS, Openings, PACKAGE_TOOLS, SHARED_FOLDERS, SettingsFile, Surroundings,
    Variables,
};
use crate::system::machine::Machine;
use crate::system::places;
use crate::system::process::is_on_path;

/// The places of one enclosure, and what is slow to find out and does not change.
pub struct Survey {
    pub dirs: Vec<String>,
    pub checkouts: Vec<String>,
    /// The folder of this repository's own package caches.
    pub caches: String,
    project: String,
    top: String,
    git_dir: String,
    programs: OnceCell<Vec<String>>,
    found: OnceCell<Found>,
}

impl Survey {
    pub async fn new(machine: &dyn Machine, grounds: Grounds<'_>) -> Self {
        let repository = grounds.repository;
        let main_checkout = repository.common_dir.strip_suffix("/.git").unwrap_or(&repository.root);
        let mut checkouts = vec![repository.root.clone(), real(machine, &repository.root).await, main_checkout.into()];
        checkouts.dedup();
        for worktree in users_worktrees(machine, &grounds).await {
            if !checkouts.iter().any(|checkout| paths::below(checkout, &worktree).is_some()) {
                checkouts.push(worktree);
            }
        }
        // A repository of dotfiles is the home folder, where the toolchains are too.
        let home = &machine.facts().home;
        for home in [home, &real(machine, home).await] {
            checkouts.retain(|checkout| paths::below(checkout, home).is_none());
        }
        let repositorys_hash = &text::sha256(repository.common_dir.as_bytes())[..16];
        Self {
            caches: format!("{}/{repositorys_hash}", old_caches::folder(machine)),
            dirs: grounds.dirs,
            checkouts,
            project: grounds.project.into(),
            top: repository.root.clone(),
            git_dir: repository.common_dir.clone(),
            programs: OnceCell::new(),
            found: OnceCell::new(),
        }
    }

    pub async fn surroundings(&self, machine: &dyn Machine, openings: &Openings) -> Surroundings {
        let facts = machine.facts();
        let mut variables = variables(machine);
        if let Some(path) = variables.get_mut("PATH") {
            *path = without_links_in_shared_folders(machine, path).await;
        }
        let mut projects = vec![self.project.as_str(), self.top.as_str()];
        projects.dedup();
        let settings = sandbox::settings_files(&facts.home, &variables, &projects);
        let mut is_a_pnpm_project = false;
        for project in projects {
            is_a_pnpm_project |= machine.stat(&paths::join(project, "pnpm-lock.yaml")).await.is_ok();
        }
        let instructions = Library::dir(machine, &self.project);
        let own_files = [&facts.package_root, &facts.node, &instructions];
        let own_files = own_files.into_iter().filter(|path| paths::is_absolute(path));
        let above_worktree = self.dirs.first().and_then(|dir| paths::parent(dir));
        let real_home = real(machine, &facts.home).await;
        let mut around = Surroundings {
            platform: facts.platform,
            home: facts.home.clone(),
            linked_home: Some(real_home).filter(|real| *real != paths::join("/", &facts.home)),
            linked_others: linked_others(machine).await,
            checkouts: self.checkouts.clone(),
            project: self.project.clone(),
            git_dir: self.git_dir.clone(),
            worktrees: self.dirs.clone(),
            worktrees_folder: above_worktree.filter(|folder| folder.ends_with("-worktrees")).map(Into::into),
            own_files: own_files.cloned().collect(),
            caches: self.caches.clone(),
            layer: None,
            needs: Needs::default(),
            denied: Vec::new(),
            programs: self.package_programs(machine).await,
            is_a_pnpm_project,
            sockets: listening_sockets(machine).await,
            settings: read_all(machine, settings).await,
            git_settings: self.git_settings(machine).await,
            variables,
        };
        if self.found.get().is_none() {
            let found = needs::find(machine, &around, openings, &self.top).await;
            self.found.get_or_init(|| found);
        }
        around.needs = self.found.get().map(|found| found.needs.clone()).unwrap_or_default();
        let their_settings = around.needs.projects.iter().map(|top| (paths::join(top, ".git/config"), Format::Other));
        around.git_settings.extend(read_all(machine, their_settings.collect()).await);
        around
    }

    /// What the user's caches can lend. It is known once the surroundings are.
    pub fn loans(&self) -> &[Loan] {
        self.found.get().map_or(&[], |found| &found.loans)
    }

    /// With all that they include.
    async fn git_settings(&self, machine: &dyn Machine) -> Vec<SettingsFile> {
        let home = &machine.facts().home;
        let mut unread = vec![
            paths::join(&self.git_dir, "config"),
            paths::join(home, ".gitconfig"),
            paths::join(&places::config_dir(machine), "../git/config"),
        ];
        let mut found: Vec<SettingsFile> = Vec::new();
        while let Some(path) = unread.pop() {
            let file = SettingsFile { text: read(machine, &path).await, format: Format::Other, path };
            if !file.text.is_empty() && !found.contains(&file) {
                unread.extend(sandbox::home::places_named_in(&file, home));
                found.push(file);
            }
        }
        found
    }

    async fn package_programs(&self, machine: &dyn Machine) -> Vec<String> {
        if let Some(known) = self.programs.get() {
            return known.clone();
        }
        let mut installed = Vec::new();
        for program in PACKAGE_TOOLS.iter().flat_map(|tool| tool.programs) {
            if is_on_path(machine, program).await {
                installed.push(program.to_string());
            }
        }
        self.programs.get_or_init(|| installed).clone()
    }
}

/// The repository's linked worktrees, apart from ours. Those lie side by side, and come and go.
async fn users_worktrees(machine: &dyn Machine, grounds: &Grounds<'_>) -> Vec<String> {
    let Some(ours) = grounds.dirs.first().and_then(|dir| paths::parent(dir)) else { return Vec::new() };
    let mut worktrees = grounds.repository.all_linked_worktrees(machine).await.unwrap_or_default();
    worktrees.retain(|worktree| paths::below(ours, worktree).is_none());
    worktrees
}

/// The user's variables.
pub fn variables(machine: &dyn Machine) -> Variables {
    let set = machine.variables().into_iter().filter_map(|(name, value)| Some((name, value?)));
    set.filter(|(_, value)| !value.is_empty()).collect()
}

/// The ports on which this machine has a server. Only Linux keeps its servers out of reach.
pub async fn listening_ports(machine: &dyn Machine) -> Vec<u16> {
    const LISTENING: &str = "0A";
    let tables = read(machine, "/proc/net/tcp").await + &read(machine, "/proc/net/tcp6").await;
    let port_of = |row: &str| match row.split_whitespace().collect::<Vec<_>>()[..] {
        [_, local, _, LISTENING, ..] => u16::from_str_radix(local.rsplit(':').next()?, 16).ok(),
        _ => None,
    };
    tables.lines().filter_map(port_of).collect()
}

async fn listening_sockets(machine: &dyn Machine) -> Vec<String> {
    if machine.facts().platform != Platform::Linux {
        return Vec::new();
    }
    let table = read(machine, "/proc/net/unix").await;
    let mut sockets: Vec<String> = table.lines().filter_map(|row| Some(row[row.find(" /")? + 1..].into())).collect();
    sockets.sort();
    sockets.dedup();
    sockets
}

/// fnm and NixOS put links in `/run` on `PATH`. That folder is empty inside the walls, and their targets are not.
async fn without_links_in_shared_folders(machine: &dyn Machine, path: &str) -> String {
    let mut folders = Vec::new();
    for folder in path.split(':') {
        let is_shared = SHARED_FOLDERS.iter().any(|shared| paths::below(shared, folder).is_some());
        folders.push(if is_shared && !folder.is_empty() { real(machine, folder).await } else { folder.into() });
    }
    folders.join(":")
}

async fn read_all(machine: &dyn Machine, files: Vec<(String, Format)>) -> Vec<SettingsFile> {
    let mut found = Vec::new();
    for (path, format) in files {
        let text = read(machine, &path).await;
        if !text.is_empty() {
            found.push(SettingsFile { path, format, text });
        }
    }
    found
}

/// Empty if it cannot be read, since no command inside could read it either.
pub(super) async fn read(machine: &dyn Machine, path: &str) -> String {
    let bytes = machine.read(path).await.unwrap_or_default();
    text::without_bom(&String::from_utf8_lossy(&bytes)).into()
}

async fn linked_others(machine: &dyn Machine) -> Vec<Link> {
    let mut links = Vec::new();
    for folder in OTHERS_FOLDERS {
        let target = real(machine, folder).await;
        if target != folder {
            links.push(Link { path: folder.into(), target });
        }
    }
    links
}

async fn real(machine: &dyn Machine, path: &str) -> String {
    machine.real_path(path).await.unwrap_or_else(|_| path.into())
}
