//! The one policy, for our own commands and for every agent's shell.

use std::collections::BTreeMap;

use super::bounds::is_within;
use super::environment::{self, Redirection};
use super::openings::{add_once, locate};
use super::places::{self, CREDENTIAL_VARIABLES, CREDENTIALS, OTHERS_FOLDERS, PACKAGE_TOOLS, SHARED_FOLDERS};
use super::registries::{self, Registries, STAND_IN};
use super::{
    Bounds, Format, Layer, LayerKind, Login, Openings, SettingsFile, Variables, caches, own_settings, scripts,
};
use crate::base::paths;
use crate::base::platform::Platform;

const PRIVATE_PREFIX: &str = "thirdshift-";
const USUAL_PATH: &str = "/usr/local/bin:/usr/bin:/bin";
/// Where a project keeps its secrets.
const SECRET_FILES: [&str; 6] = [".env", ".env.local", ".env.production", ".env.development", ".envrc", ".dev.vars"];

/// What the machine has, as far as it bears on the walls.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Surroundings {
    pub platform: Platform,
    pub home: String,
    /// Where that leads, if it is a link.
    pub linked_home: Option<String>,
    /// Those of [`OTHERS_FOLDERS`] that are links. On Fedora Silverblue, `/home` leads to `/var/home`.
    pub linked_others: Vec<Link>,
    pub variables: Variables,
    /// The tops of the user's own checkouts of the repository.
    pub checkouts: Vec<String>,
    /// The project's root in the user's checkout.
    pub project: String,
    /// The git folder that all worktrees share.
    pub git_dir: String,
    /// Where the work is done. The first is the main one.
    pub worktrees: Vec<String>,
    /// The folder that holds our other worktrees and nothing else, if there is one.
    pub worktrees_folder: Option<String>,
    /// Thirdshift's package and its Node, which run an agent's shell from inside.
    pub own_files: Vec<String>,
    /// The folder of this repository's own package caches.
    pub caches: String,
    /// An agent has one. Installs and checks write to the caches themselves.
    pub layer: Option<Layer>,
    pub needs: Needs,
    /// What the deny rules of the person's host keep from this agent.
    pub denied: Vec<String>,
    /// Which of the programs of [`PACKAGE_TOOLS`] are installed.
    pub programs: Vec<String>,
    pub is_a_pnpm_project: bool,
    /// The sockets that other programs listen on.
    pub sockets: Vec<String>,
    pub settings: Vec<SettingsFile>,
    /// The repository's and the user's git config.
    pub git_settings: Vec<SettingsFile>,
}

/// What commands need of the hidden home folder.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Needs {
    /// Toolchains, their settings, and path dependencies. Each is there.
    pub readable: Vec<String>,
    /// Those of them that could be a project too, with secrets of its own.
    pub projects: Vec<String>,
    /// For each open place that is reached through a link.
    pub links: Vec<Link>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Link {
    pub path: String,
    /// It passes through no further link.
    pub target: String,
}

/// A folder that is made for one set of walls, and removed with them.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct PrivateFolder(pub String);

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Policy {
    pub bounds: Bounds,
    /// Where a Unix socket may be used, on a platform that asks for a list.
    pub sockets: Vec<String>,
    pub logins: Vec<Login>,
    /// Linux mounts only their targets, and the entrance makes them anew.
    pub links: Vec<Link>,
    /// All that a command gets.
    pub variables: Variables,
    /// Scripts and settings to write into the private folder, by path.
    pub files: BTreeMap<String, String>,
}

impl PrivateFolder {
    /// The commands' temporary folder.
    pub fn temporary(&self) -> String {
        self.path("tmp")
    }

    /// What the walls' own process keeps from the commands.
    pub fn keepers(&self) -> String {
        self.path("keeper")
    }

    /// A file that commands can read and not change.
    pub fn readable(&self, name: &str) -> String {
        paths::join(&self.path("own"), name)
    }

    /// The script that each command line enters the walls by.
    pub fn entrance(&self) -> String {
        self.readable("enter")
    }

    /// The script that puts an agent's overlay in place, before the walls go up.
    pub fn overlay(&self) -> String {
        paths::join(&self.keepers(), "overlay")
    }

    pub fn new(temporary_folder: &str, number: u32) -> Self {
        Self(paths::join(temporary_folder, &format!("{PRIVATE_PREFIX}{number:08x}")))
    }

    /// Whether the path is in this folder, or in that of other walls.
    fn has_the_like_of(&self, path: &str) -> bool {
        let beside = paths::parent(&self.0).and_then(|folder| paths::below(folder, path));
        beside.is_some_and(|rest| rest.starts_with(PRIVATE_PREFIX) && rest.contains("/keeper/"))
    }

    fn path(&self, name: &str) -> String {
        paths::join(&self.0, name)
    }
}

impl Policy {
    pub fn new(around: &Surroundings, openings: &Openings, private: &PrivateFolder) -> Self {
        let worktree = around.worktrees.first().map_or("", String::as_str);
        let redirection = Redirection::new(&around.variables, &openings.variables, &around.checkouts, worktree);
        let mut policy = Self {
            bounds: Bounds {
                home: around.home.clone(),
                checkouts: around.checkouts.clone(),
                git_dir: around.git_dir.clone(),
                ..Bounds::default()
            },
            sockets: Vec::new(),
            logins: Vec::new(),
            links: around.needs.links.clone(),
            variables: environment::inside_the_walls(&around.variables, &openings.variables, &redirection),
            files: BTreeMap::new(),
        };
        policy.give_a_place_to_work(around, private);
        policy.hide_the_checkout(around);
        policy.hide_credentials(around);
        policy.hide_the_home_folder(around);
        policy.open_the_caches(around, private);
        policy.let_packages_in(around);
        policy.clean_settings(around, private);
        policy.open(around, openings);
        policy.bounds.denied.clone_from(&around.denied);
        policy.bounds.hidden.extend(around.denied.iter().cloned());
        policy.open_links_targets(around);
        policy.hide_other_programs(around, openings, private);
        policy.add_scripts(around, private);
        let withheld = around.variables.keys().filter(|name| !policy.variables.contains_key(*name));
        policy.bounds.withheld = withheld.cloned().collect();
        policy
    }

    fn give_a_place_to_work(&mut self, around: &Surroundings, private: &PrivateFolder) {
        let bounds = &mut self.bounds;
        bounds.writable.extend(around.worktrees.iter().cloned());
        bounds.writable.push(private.temporary());
        // This file tells our own git which repository it commits to.
        bounds.read_only.extend(around.worktrees.iter().map(|worktree| paths::join(worktree, ".git")));
        bounds.hidden.push(private.keepers());
        bounds.visible.push(private.readable(""));
        bounds.visible.extend(around.own_files.iter().cloned());
        self.sockets.clone_from(&bounds.writable);
        self.variables.insert("TMPDIR".into(), private.temporary());
        if around.platform != Platform::Linux {
            // nyc would keep its shims in the home folder, for which only Linux has a stand-in.
            self.variables.insert("SPAWN_WRAP_SHIM_ROOT".into(), private.temporary());
        }
    }

    /// So that no check can test the wrong code. The history stays readable.
    fn hide_the_checkout(&mut self, around: &Surroundings) {
        let bounds = &mut self.bounds;
        bounds.hidden.extend(around.checkouts.iter().cloned());
        bounds.hidden.extend(around.worktrees_folder.clone());
        bounds.visible.push(around.git_dir.clone());
        bounds.hidden.push(paths::join(&around.git_dir, "thirdshift"));
        // On Linux a hidden folder is empty and forgets its writes, so an install can "set up" hooks and go on.
        bounds.hidden.push(paths::join(&around.git_dir, "hooks"));
    }

    fn hide_credentials(&mut self, around: &Surroundings) {
        let usual = CREDENTIALS.split_whitespace().map(|entry| around.expand(entry));
        self.bounds.hidden.extend(usual);
        for value in CREDENTIAL_VARIABLES.split_whitespace().filter_map(|name| around.variables.get(name)) {
            let named = value.trim_start_matches("unix://").split(':');
            let is_narrow = |path: &&str| path.starts_with('/') && !is_within(path, &around.home);
            self.bounds.hidden.extend(named.filter(is_narrow).map(Into::into));
        }
    }

    /// On Linux an empty one in memory takes its place, where tools can write what they need not keep.
    fn hide_the_home_folder(&mut self, around: &Surroundings) {
        let bounds = &mut self.bounds;
        // A service's account may have the root for its home.
        if paths::parent(&around.home).is_some() {
            bounds.hidden.push(around.home.clone());
            bounds.hidden.extend(around.linked_home.clone());
        }
        OTHERS_FOLDERS.into_iter().for_each(|folder| add_once(&mut bounds.hidden, folder.into()));
        around.linked_others.iter().for_each(|link| add_once(&mut bounds.hidden, link.target.clone()));
        for path in &around.needs.readable {
            if bounds.hides(path) && !bounds.hidden.contains(path) && !around.is_in_checkout(path) {
                bounds.visible.push(path.clone());
            }
        }
        for project in &around.needs.projects {
            bounds.hidden.extend(SECRET_FILES.map(|name| paths::join(project, name)));
        }
    }

    fn open_links_targets(&mut self, around: &Surroundings) {
        let bounds = &mut self.bounds;
        for Link { path, target } in &self.links {
            // Such as a command that was installed with `npm link`.
            if around.needs.readable.contains(path) && around.is_in_checkout(target) {
                continue;
            }
            if bounds.writable.contains(path) {
                add_once(&mut bounds.writable, target.clone());
            } else if !bounds.hides(path) && bounds.hides(target) {
                bounds.visible.push(target.clone());
            }
        }
    }

    fn open_the_caches(&mut self, around: &Surroundings, private: &PrivateFolder) {
        let bounds = &mut self.bounds;
        let caches = &around.caches;
        // Other repositories' caches and other agents' layers lie there too.
        bounds.hidden.extend(paths::parent(caches).map(String::from));
        let Some(layer) = &around.layer else {
            bounds.writable.push(caches.clone());
            return;
        };
        let link_to_caches = self.links.iter().find(|link| link.path == *caches);
        bounds.under_a_layer.push(caches.clone());
        bounds.under_a_layer.extend(link_to_caches.map(|link| link.target.clone()));
        match layer.kind {
            LayerKind::Overlay => {
                bounds.writable.push(caches.clone());
                let users_path = around.variables.get("PATH").map_or(USUAL_PATH, String::as_str);
                self.files.insert(private.overlay(), layer.overlay_script(caches, users_path));
            }
            LayerKind::Copy => {
                bounds.writable.push(layer.folder.clone());
                bounds.visible.push(caches.clone());
                if around.platform == Platform::Linux {
                    self.links.retain(|link| link.path != *caches);
                    self.links.push(Link { path: caches.clone(), target: layer.folder.clone() });
                }
            }
        }
    }

    fn let_packages_in(&mut self, around: &Surroundings) {
        caches::redirect(&mut self.variables, around);
        let is_installed = |program: &&str| around.programs.iter().any(|installed| installed == program);
        for tool in PACKAGE_TOOLS.iter().filter(|tool| tool.programs.iter().any(is_installed)) {
            for domain in tool.domains.split_whitespace() {
                add_once(&mut self.bounds.domains, domain.into());
            }
        }
        let registries = Registries::read(&around.settings, &around.variables);
        self.open(around, &registries.openings);
        self.logins = registries.logins;
        for name in registries.stand_ins {
            self.variables.entry(name).or_insert_with(|| STAND_IN.into());
        }
    }

    /// Hiding a settings file would drop its ordinary settings too, so commands get it without its secrets.
    fn clean_settings(&mut self, around: &Surroundings, private: &PrivateFolder) {
        let is_the_users = |file: &&SettingsFile| !around.is_in_checkout(&file.path);
        for file in around.settings.iter().filter(is_the_users) {
            if file.format != Format::Netrc && file.holds_a_secret() {
                self.bounds.masked.push(file.path.clone());
            }
            // macOS can only hide a file that is to be masked, so the commonest two are also given as copies.
            let (name, variable) = match file.format {
                Format::Npmrc => ("npmrc", "NPM_CONFIG_USERCONFIG"),
                Format::PipConfig => ("pip.conf", "PIP_CONFIG_FILE"),
                _ => continue,
            };
            self.files.insert(private.readable(name), registries::without_secrets(&file.text));
            self.variables.remove(&variable.to_ascii_lowercase());
            self.variables.insert(variable.into(), private.readable(name));
        }
        // A remote's address or header may hold a token. macOS can only hide a file, and git needs these.
        for file in around.git_settings.iter().filter(|_| around.platform == Platform::Linux) {
            self.bounds.masked.extend(file.holds_a_secret().then(|| file.path.clone()));
        }
    }

    fn open(&mut self, around: &Surroundings, openings: &Openings) {
        let bounds = &mut self.bounds;
        openings.domains.iter().for_each(|domain| add_once(&mut bounds.domains, domain.to_ascii_lowercase()));
        openings.ports.iter().for_each(|port| add_once(&mut bounds.ports, *port));
        let [sockets, read, write] =
            [&openings.sockets, &openings.read, &openings.write].map(|paths| around.locate(paths));
        for path in sockets.iter().chain(&read).chain(&write) {
            bounds.hidden.retain(|hidden| hidden != path && around.by_usual_name(hidden) != *path);
            bounds.masked.retain(|masked| masked != path);
        }
        bounds.visible.extend(sockets.iter().chain(&read).cloned());
        bounds.writable.extend(write);
        self.sockets.extend(sockets);
    }

    /// Linux can refuse all Unix sockets or none, and browsers and test runners need their own. So other programs'
    /// sockets are hidden: the folders where they usually lie, and each one that lies elsewhere.
    fn hide_other_programs(&mut self, around: &Surroundings, openings: &Openings, private: &PrivateFolder) {
        if around.platform != Platform::Linux {
            return;
        }
        let bounds = &mut self.bounds;
        let opened: Vec<String> = bounds.visible.iter().chain(&bounds.writable).cloned().collect();
        let users_temporary = paths::parent(&private.0).filter(|folder| !is_within(folder, &around.home));
        for folder in SHARED_FOLDERS.into_iter().chain(users_temporary) {
            if !opened.iter().any(|path| path == folder) {
                add_once(&mut bounds.hidden, folder.into());
            }
        }
        // A toolchain or the home folder may lie in one of them.
        let users_browsers = around.variables.get(caches::PLAYWRIGHT_VARIABLE);
        for path in self.variables.values().chain(users_browsers).flat_map(|value| value.split(':')) {
            let toolchain = path.strip_suffix("/bin").filter(|top| !SHARED_FOLDERS.contains(top)).unwrap_or(path);
            let is_in_shared = SHARED_FOLDERS.iter().any(|folder| is_within(folder, toolchain) && *folder != toolchain);
            let is_hidden_by_name =
                |hidden: &String| !SHARED_FOLDERS.contains(&&**hidden) && is_within(hidden, toolchain);
            if is_in_shared && bounds.hides(toolchain) && !bounds.hidden.iter().any(is_hidden_by_name) {
                bounds.visible.push(toolchain.into());
            }
        }
        let opened_sockets = around.locate(&openings.sockets);
        // Those of other walls come and go, and a command cannot start while a path to hide is missing.
        for socket in around.sockets.iter().filter(|socket| !private.has_the_like_of(socket)) {
            if !bounds.hides(socket) && !opened_sockets.iter().any(|opened| is_within(opened, socket)) {
                bounds.hidden.push(socket.clone());
            }
        }
    }

    fn add_scripts(&mut self, around: &Surroundings, private: &PrivateFolder) {
        let path = self.variables.get("PATH").cloned().unwrap_or_else(|| USUAL_PATH.into());
        self.variables.insert("PATH".into(), format!("{}:{path}", private.readable("bin")));
        let worktree = around.worktrees.first().map_or("", String::as_str);
        let git = scripts::git(&private.readable("bin"), worktree, &around.denied);
        self.files.insert(private.readable("bin/git"), git);
        let real_home = around.linked_home.as_ref().unwrap_or(&around.home);
        let mut entrance = scripts::Entrance { real_home, settings: own_settings::all(around), ..Default::default() };
        if around.platform == Platform::Linux {
            let is_sealed = |folder: &&String| self.bounds.hidden.contains(folder) && self.bounds.hides(folder);
            entrance.sealed = around.checkouts.iter().chain(&around.worktrees_folder).filter(is_sealed).collect();
            entrance.links = self.links.iter().filter(|link| !self.bounds.hides(&link.path)).collect();
            entrance.ports = &self.bounds.ports;
        }
        self.files.insert(private.entrance(), entrance.script());
    }
}

impl Surroundings {
    pub(super) fn expand(&self, entry: &str) -> String {
        places::expand(entry, &self.home, &self.variables)
    }

    /// Where commands find the caches. Only Linux can give an agent's copy the path of the original.
    pub(super) fn caches_inside(&self) -> &str {
        let own_copy = self.layer.as_ref().filter(|_| self.platform != Platform::Linux);
        own_copy.map_or(&self.caches, |copy| &copy.folder)
    }

    /// The same place by way of the link, if it lies where the home folder or one of [`OTHERS_FOLDERS`] leads.
    pub fn by_usual_name(&self, path: &str) -> String {
        if let Some(inside) = self.linked_home.as_ref().and_then(|real| paths::below(real, path)) {
            return paths::join(&self.home, inside);
        }
        for link in &self.linked_others {
            let Some(inside) = paths::below(&link.target, path).or(paths::below(&link.path, path)) else { continue };
            let by_target = paths::join(&link.target, inside);
            // The home folder's usual name is the one in `HOME`, which may be the link's target.
            return if is_within(&self.home, &by_target) { by_target } else { paths::join(&link.path, inside) };
        }
        path.into()
    }

    pub fn is_in_checkout(&self, path: &str) -> bool {
        self.checkouts.iter().any(|top| is_within(top, path))
    }

    fn locate(&self, opened: &[String]) -> Vec<String> {
        opened.iter().map(|path| locate(path, &self.home, &self.project)).collect()
    }

    /// What is open apart from [`Needs::readable`].
    pub fn other_open_places(&self, openings: &Openings) -> Vec<String> {
        let opened = [&openings.sockets, &openings.read, &openings.write].map(|paths| self.locate(paths));
        let own = [self.git_dir.clone(), self.caches.clone()];
        [&opened.concat()[..], &self.worktrees, &self.own_files, &own].concat()
    }
}
