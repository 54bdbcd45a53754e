//! Finding what commands need of the hidden home folder, and what the user's caches can lend.

use jiff::SignedDuration;

use super::survey::read;
use crate::base::paths;
use crate::rules::manifests::is_manifest;
use crate::rules::sandbox::loans::{LOCKFILES, Lender, Loan};
use crate::rules::sandbox::{
    Format, Link, Needs, Openings, Surroundings, home, own_settings, passed_variables, path_dependencies,
};
use crate::system::git::Git;
use crate::system::machine::{Command, FileKind, Machine};
use crate::system::{files, process};

/// They hold thousands of links, and none into a home folder.
const SYSTEMS_PROGRAMS: [&str; 4] = ["/bin", "/sbin", "/usr/bin", "/usr/sbin"];
const READLINK_LIMIT: SignedDuration = SignedDuration::from_secs(30);

#[derive(Default)]
pub struct Found {
    pub needs: Needs,
    pub loans: Vec<Loan>,
}

struct Finder<'a> {
    machine: &'a dyn Machine,
    around: &'a Surroundings,
    found: Found,
}

/// `top` is that of the user's checkout. Its manifests count and never a worktree's, where an agent could name any folder.
pub async fn find(machine: &dyn Machine, around: &Surroundings, openings: &Openings, top: &str) -> Found {
    let worktree = around.worktrees.first().map_or(top, String::as_str);
    let passed = passed_variables(&around.variables, &openings.variables, &around.checkouts, worktree);
    let tracked = Git::new(machine, top).tracked_files().await.unwrap_or_default();
    let mut finder = Finder { machine, around, found: Found::default() };

    finder.open_all(&home::toolchain_places(&around.home, &passed)).await;
    finder.open_all(&settings_and_their_files(around)).await;
    finder.open_gradle_scripts().await;
    finder.open_programs(passed.get("PATH").map_or("", String::as_str)).await;
    finder.open_borrowed_git_objects().await;
    finder.open_path_dependencies(&tracked, top, worktree).await;
    finder.arrange_loans(&tracked, top).await;
    finder.follow_links(around.other_open_places(openings)).await;
    finder.found
}

/// Where `path` leads, whether or not it is there. The home folder keeps its name, even if that is a link.
pub async fn resolved(machine: &dyn Machine, path: &str) -> String {
    let home = &machine.facts().home;
    let real = files::real_place(machine, path).await.unwrap_or_else(|_| path.into());
    let real_home = machine.real_path(home).await.unwrap_or_else(|_| home.clone());
    paths::below(&real_home, &real).map_or(real.clone(), |in_home| paths::join(home, in_home))
}

fn settings_and_their_files(around: &Surroundings) -> Vec<String> {
    let mut places = Vec::new();
    for file in around.settings.iter().chain(&around.git_settings) {
        // A repository may open nothing that the person was not shown.
        let is_committed = around.is_in_checkout(&file.path) && paths::below(&around.git_dir, &file.path).is_none();
        if file.format != Format::Netrc && !is_committed {
            places.push(file.path.clone());
            places.extend(home::places_named_in(file, &around.home));
        }
    }
    places
}

impl Finder<'_> {
    async fn open_all(&mut self, places: &[String]) {
        for place in places {
            self.open(place).await;
        }
    }

    /// If it is there, and is not too much.
    async fn open(&mut self, place: &str) {
        let is_new = !self.found.needs.readable.iter().any(|known| known == place);
        if is_new && !self.is_too_wide(place) && self.machine.stat(place).await.is_ok() {
            self.found.needs.readable.push(place.into());
        }
    }

    fn is_too_wide(&self, place: &str) -> bool {
        let Surroundings { home, variables, checkouts, .. } = self.around;
        let holds_a_checkout = checkouts.iter().any(|top| paths::below(place, top).is_some());
        let is_general = |place: &str| home::is_general(place, home, variables);
        !paths::is_absolute(place)
            || holds_a_checkout
            || is_general(place)
            || is_general(&self.around.by_usual_name(place))
    }

    fn is_private(&self, place: &str) -> bool {
        home::is_private(&self.around.by_usual_name(place), &self.around.home)
    }

    /// Those that hold no login.
    async fn open_gradle_scripts(&mut self) {
        let [groovy, kotlin, folder] = own_settings::gradle_scripts(self.around);
        let entries = self.machine.list(&folder).await.unwrap_or_default();
        let mut scripts = vec![groovy, kotlin];
        scripts.extend(entries.iter().map(|entry| paths::join(&folder, &entry.name)));
        for script in scripts.iter().filter(|path| path.ends_with(".gradle") || path.ends_with(".gradle.kts")) {
            let text = read(self.machine, script).await;
            if !text.is_empty() && !own_settings::may_hold_a_login(&text) {
                self.open(script).await;
            }
        }
    }

    /// Each folder on `PATH` with its installation, and the same for each program that is a link there.
    async fn open_programs(&mut self, search_path: &str) {
        let mut programs = vec![self.machine.facts().node.clone()];
        let mut folders = Vec::new();
        for folder in search_path.split(':').filter(|folder| paths::is_absolute(folder)) {
            let folder = paths::join("/", folder);
            if !SYSTEMS_PROGRAMS.contains(&folder.as_str()) && !folders.contains(&folder) {
                programs.extend(self.targets_of_links_in(&folder).await);
                folders.push(folder);
            }
        }
        for folder in folders {
            if self.is_private(&folder) && self.is_too_wide(&folder) {
                // Such as the home folder itself. Its programs are opened one by one.
                let entries = self.machine.list(&folder).await.unwrap_or_default();
                let undotted = entries.iter().filter(|entry| !entry.name.starts_with('.'));
                programs.extend(undotted.map(|entry| paths::join(&folder, &entry.name)));
            }
            self.open_installation_of(&folder).await;
            self.open_installation_of(&resolved(self.machine, &folder).await).await;
            self.open(&folder).await;
        }
        programs.retain(|program| self.is_private(program));
        for named in programs {
            if !self.is_program(&named).await {
                continue;
            }
            for program in [resolved(self.machine, &named).await, named] {
                self.open_installation_of(paths::parent(&program).unwrap_or_default()).await;
                self.open(&program).await;
            }
        }
    }

    /// A link on `PATH` may also lead to a folder or a document.
    async fn is_program(&self, path: &str) -> bool {
        self.machine.stat(path).await.is_ok_and(|stat| stat.is_executable_file())
    }

    /// As they are written, since a link may lead through others that must be there too.
    async fn targets_of_links_in(&self, folder: &str) -> Vec<String> {
        let entries = self.machine.list(folder).await.unwrap_or_default();
        let links = entries.iter().filter(|entry| entry.kind == FileKind::Other);
        let mut readlink = Command::new(folder, ["readlink"]);
        readlink.argv.extend(links.map(|link| format!("./{}", link.name)));
        if readlink.argv.len() == 1 {
            return Vec::new();
        }
        let printed = process::run(self.machine, &readlink, READLINK_LIMIT).await.unwrap_or_default().stdout;
        let real_folder = resolved(self.machine, folder).await;
        printed.lines().map(|target| paths::join(&real_folder, target)).collect()
    }

    async fn open_installation_of(&mut self, programs_folder: &str) {
        let top = home::possible_installation(programs_folder);
        let is_open = self.found.needs.readable.iter().any(|known| paths::below(known, top).is_some());
        if is_open || !self.is_private(top) || self.is_too_wide(top) {
            return;
        }
        let entries = self.machine.list(top).await.unwrap_or_default();
        let has_signs = entries.iter().any(|entry| home::SIGNS_OF_INSTALLATION.contains(&entry.name.as_str()));
        if has_signs && self.holds_dotfiles(top).await {
            self.open_all(&home::SCRIPT_LIBRARIES.map(|name| paths::join(top, name))).await;
        } else if has_signs || paths::file_name(top) == "node_modules" {
            self.open_project(top).await;
        }
    }

    /// By its name, or because a dotfile of the home folder is a link into it.
    async fn holds_dotfiles(&self, folder: &str) -> bool {
        if paths::file_name(folder).contains("dotfiles") {
            return true;
        }
        let home = &self.around.home;
        let folder = resolved(self.machine, folder).await;
        let entries = self.machine.list(home).await.unwrap_or_default();
        for link in entries.iter().filter(|entry| entry.kind == FileKind::Other && entry.name.starts_with('.')) {
            let target = resolved(self.machine, &paths::join(home, &link.name)).await;
            if paths::below(&folder, &target).is_some_and(|inside| !inside.is_empty()) {
                return true;
            }
        }
        false
    }

    async fn open_project(&mut self, top: &str) {
        self.open(top).await;
        self.found.needs.projects.push(top.into());
    }

    /// A clone that was made with `--reference` keeps most of its history in another.
    async fn open_borrowed_git_objects(&mut self) {
        let objects = paths::join(&self.around.git_dir, "objects");
        for line in read(self.machine, &paths::join(&objects, "info/alternates")).await.lines() {
            self.open(&paths::join(&objects, line)).await;
        }
    }

    /// And theirs in turn. A relative path counts as it is seen from the worktree.
    async fn open_path_dependencies(&mut self, tracked: &[String], top: &str, worktree: &str) {
        let home = &self.around.home;
        let mut named = Vec::new();
        for manifest in tracked.iter().filter(|file| is_manifest(file)) {
            let text = read(self.machine, &paths::join(top, manifest)).await;
            named.extend(path_dependencies::named_in(&paths::join(worktree, manifest), &text, home));
        }
        while let Some(package) = named.pop() {
            let mut known =
                self.found.needs.projects.iter().chain(&self.around.checkouts).chain(&self.around.worktrees);
            if known.any(|top| paths::below(top, &package).is_some()) || self.is_too_wide(&package) {
                continue;
            }
            if path_dependencies::is_packed(&package) {
                self.open(&package).await;
            }
            let mut manifests = files::file_names(self.machine, &package).await.unwrap_or_default();
            manifests.retain(|name| is_manifest(name));
            for manifest in manifests.iter().map(|name| paths::join(&package, name)) {
                named.extend(path_dependencies::named_in(&manifest, &read(self.machine, &manifest).await, home));
            }
            if !manifests.is_empty() {
                self.open_package(&package).await;
            }
        }
    }

    /// With its repository, since a member of a workspace cannot be built alone.
    async fn open_package(&mut self, package: &str) {
        self.open_project(package).await;
        for above in paths::ancestors(package) {
            if self.is_too_wide(above) {
                break;
            }
            if self.machine.stat(&paths::join(above, ".git")).await.is_ok() {
                return self.open_project(above).await;
            }
        }
    }

    async fn arrange_loans(&mut self, tracked: &[String], top: &str) {
        let Surroundings { home, variables, caches, .. } = self.around;
        let lender = Lender { home, users: variables, caches };
        self.open_all(&lender.fallbacks()).await;
        let mut loans = lender.for_any_project();
        for lockfile in tracked.iter().filter(|file| LOCKFILES.contains(&paths::file_name(file))) {
            let text = read(self.machine, &paths::join(top, lockfile)).await;
            loans.extend(lender.for_lockfile(paths::file_name(lockfile), &text));
        }
        for loan in loans {
            self.open(&loan.from).await;
            if self.found.needs.readable.contains(&loan.from) {
                self.found.loans.push(loan);
            }
        }
    }

    /// Dotfiles are often links, and so is a folder that was moved to a larger disk.
    async fn follow_links(&mut self, mut places: Vec<String>) {
        places.extend(self.found.needs.readable.iter().cloned());
        // A folder's link is made before those in it.
        places.sort();
        places.dedup();
        for path in places {
            let target = resolved(self.machine, &path).await;
            if target != path {
                self.found.needs.links.push(Link { path, target });
            }
        }
    }
}
