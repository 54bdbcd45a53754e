//! The keeper: one process that holds the library and its proxy. It wraps one script, once, and each command line
//! goes through that script. So a command pays for bubblewrap alone, and not for starting Node.

use std::collections::BTreeMap;

use jiff::SignedDuration;
use serde::Serialize;
use tsify::Tsify;

use super::borrowing::BorrowerOrders;
use super::{refusals, trouble};
use crate::base::failure::{Failure, Result};
use crate::base::hosts::AGENT_VARIABLE;
use crate::base::platform::Platform;
use crate::base::{json, paths};
use crate::rules::sandbox::loans::Loan;
use crate::rules::sandbox::{
    self, LINE_VARIABLE, LayerKind, Openings, Policy, PrivateFolder, Surroundings, WallsCommand, quoted, secret_pattern,
};
use crate::system::machine::{Child, Command, Machine, Signal};
use crate::system::process::{self, Output};
use crate::system::search_paths::{self, LIBRARIES};

const START_LIMIT: SignedDuration = SignedDuration::from_mins(2);
/// A socket's whole path may have about 100 bytes, and programs put theirs several folders down.
const LONGEST_TEMPORARY_FOLDER: usize = 32;

pub struct Walls {
    pub policy: Policy,
    pub private: PrivateFolder,
    entrance: WallsCommand,
    keeper: Keeper,
}

/// When asked to end, it removes the private folder. It also ends by itself once this process has.
struct Keeper(Box<dyn Child>);

/// What `js/sandbox/keeper.ts` reads.
#[derive(Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct KeeperOrders {
    private_folder: String,
    keepers_folder: String,
    temporary_folder: String,
    /// It adds a line for each host that it turns away.
    refused_hosts_file: String,
    #[tsify(type = "Record<string, string>")]
    files: BTreeMap<String, String>,
    command: String,
    /// By its whole path: the commands' `PATH` may lead into the worktree.
    bubblewrap: Option<String>,
    /// The program and arguments to run at the end, if any.
    clean_up: Vec<String>,
    writable: Vec<String>,
    read_only: Vec<String>,
    hidden: Vec<String>,
    visible: Vec<String>,
    masked: Vec<String>,
    secret_pattern: String,
    sockets: Vec<String>,
    domains: Vec<String>,
    /// Those whose encrypted traffic the proxy passes on unread, since it has no login to add.
    unread_domains: Vec<String>,
    #[tsify(type = "{ prefix: string; header: string }[]")]
    logins: Vec<crate::rules::sandbox::Login>,
}

impl Walls {
    /// Puts them up, and tries a command inside. A failure names the remedy.
    pub async fn raise(machine: &dyn Machine, around: &Surroundings, openings: &Openings) -> Result<Self> {
        trouble::check_programs(machine).await?;
        if !openings.ports.is_empty() {
            trouble::check_relay(machine).await?;
        }
        let private = private_folder(machine).await;
        let policy = policy_for(machine, around, openings, &private).await;
        let facts = machine.facts();
        let start = Command::new("/", [facts.node.clone(), paths::join(&facts.package_root, "lib/sandbox/keeper.mjs")]);
        let bubblewrap = process::find_on_path(machine, "bwrap").await;
        let start = start.stdin(json::to_json(&KeeperOrders::new(&policy, &private, around, bubblewrap)));
        let keeper = Keeper(machine.spawn(&start).await?);

        let said = first_line(machine, &*keeper.0).await?;
        let line: String = json::parse_json("the sandbox's answer", &said)?;
        let mut entrance =
            WallsCommand::of_line(&line).ok_or_else(|| Failure::usage("The sandbox gave no command."))?;
        if around.layer.as_ref().is_some_and(|layer| layer.kind == LayerKind::Overlay) {
            entrance.argv.splice(..0, ["/bin/sh".to_owned(), private.overlay()]);
        }
        let walls = Self { policy, private, entrance, keeper };
        let trial = process::run(machine, &walls.command(machine, "/", "true"), START_LIMIT).await?;
        if !trial.succeeded() {
            return Err(trouble::diagnose(machine, &trial.stderr).await);
        }
        Ok(walls)
    }

    /// Whether new ones would be the same.
    pub async fn still_fit(&self, machine: &dyn Machine, around: &Surroundings, openings: &Openings) -> bool {
        let is_kept = machine.stat(&self.private.entrance()).await.is_ok() && self.keeper.is_alive(machine).await;
        is_kept && policy_for(machine, around, openings, &self.private).await == self.policy
    }

    /// It happens inside, so that no link that a command left in a cache can lead a write out. What cannot be borrowed
    /// is downloaded.
    pub async fn borrow_from_users_caches(&self, machine: &dyn Machine, loans: &[Loan]) {
        if loans.is_empty() {
            return;
        }
        let facts = machine.facts();
        let borrower = paths::join(&facts.package_root, "lib/sandbox/borrower.cjs");
        let line = format!("{} {}", quoted(&facts.node), quoted(&borrower));
        let orders = BorrowerOrders::new(machine, loans).await;
        let command = self.command(machine, "/", &line).stdin(json::to_json(&orders));
        process::run(machine, &command, START_LIMIT).await.ok();
    }

    pub fn command(&self, machine: &dyn Machine, cwd: &str, line: &str) -> Command {
        let mut command = Command::new(cwd, &self.entrance.argv).with_whole_path();
        let inherited = machine.variables();
        command.env.extend(inherited.keys().map(|name| (name.clone(), None)));
        command.env.extend(self.policy.variables.iter().map(|(name, value)| (name.clone(), Some(value.clone()))));
        for (name, value) in &self.entrance.variables {
            command = command.env(name, value);
        }
        let mut line = line.to_owned();
        // bubblewrap itself is outside the walls, so only the line may look for libraries in the worktree.
        if let Some(folders) = self.policy.variables.get(LIBRARIES) {
            let users_own =
                inherited.get(LIBRARIES).and_then(Option::as_deref).and_then(search_paths::without_relative_folders);
            command.env.insert(LIBRARIES.into(), users_own);
            line = format!("export {LIBRARIES}={}; {line}", quoted(folders));
        }
        command.env(AGENT_VARIABLE, "sandbox").env(LINE_VARIABLE, line)
    }
}

impl Keeper {
    async fn is_alive(&self, machine: &dyn Machine) -> bool {
        match self.0.pid() {
            Some(pid) => machine.is_alive(pid).await,
            None => true,
        }
    }
}

impl Drop for Keeper {
    fn drop(&mut self) {
        self.0.signal(Signal::Terminate);
    }
}

impl KeeperOrders {
    fn new(policy: &Policy, private: &PrivateFolder, around: &Surroundings, bubblewrap: Option<String>) -> Self {
        let Policy { mut bounds, sockets, logins, links, mut files, .. } = policy.clone();
        files.insert(refusals::bounds_file(private), json::to_json(&bounds));
        let has_login = |domain: &str| {
            let pattern = domain.split(':').next().unwrap_or_default();
            logins.iter().any(|login| fast_glob::glob_match(pattern, &login.host))
        };
        let mut unread_domains = [&bounds.domains[..], &["localhost".into()]].concat();
        unread_domains.retain(|domain| !has_login(domain));
        let mut hidden = bounds.hidden.clone();
        if around.platform == Platform::Linux {
            bounds.visible.retain(|path| !links.iter().any(|link| link.path == *path));
            // The library mounts what is visible over what is writable. Under a hidden name, that is mounted anew.
            hidden.extend(bounds.writable_in_visible());
        }
        let mut domains = bounds.domains;
        for port in bounds.ports {
            domains.extend([format!("localhost:{port}"), format!("127.0.0.1:{port}")]);
        }
        Self {
            private_folder: private.0.clone(),
            keepers_folder: private.keepers(),
            temporary_folder: private.temporary(),
            refused_hosts_file: refusals::hosts_file(private),
            files,
            command: format!("/bin/sh {}", quoted(&private.entrance())),
            bubblewrap,
            clean_up: around.layer.as_ref().map(|layer| sandbox::removal(&layer.folder)).unwrap_or_default(),
            writable: bounds.writable,
            read_only: bounds.read_only,
            hidden,
            visible: bounds.visible,
            masked: bounds.masked,
            secret_pattern: secret_pattern(),
            sockets,
            domains,
            unread_domains,
            logins,
        }
    }
}

/// What a process prints once it is ready. If it ends first, the sandbox cannot start.
pub(super) async fn first_line(machine: &dyn Machine, child: &dyn Child) -> Result<String> {
    let mut said = Output::default();
    let listen = async { while !said.stdout.ends_with('\n') && !said.add(child, child.next().await) {} };
    process::within(machine, START_LIMIT, listen).await;
    if !said.stdout.ends_with('\n') {
        return Err(trouble::diagnose(machine, &said.stderr).await);
    }
    Ok(said.stdout)
}

/// Linux hides a path by mounting over it, so it can hide only what is there.
async fn policy_for(
    machine: &dyn Machine,
    around: &Surroundings,
    openings: &Openings,
    private: &PrivateFolder,
) -> Policy {
    let mut policy = Policy::new(around, openings, private);
    if around.platform == Platform::Linux {
        let mut present = Vec::new();
        for path in policy.bounds.hidden {
            if path == private.keepers() || machine.stat(&path).await.is_ok() {
                present.push(path);
            }
        }
        policy.bounds.hidden = present;
    }
    policy
}

async fn private_folder(machine: &dyn Machine) -> PrivateFolder {
    let is_usable = |folder: &&str| paths::is_absolute(folder) && folder.len() <= LONGEST_TEMPORARY_FOLDER;
    let named = machine.facts().var("TMPDIR").filter(is_usable).unwrap_or("/tmp");
    let folder = machine.real_path(named).await.unwrap_or_else(|_| "/tmp".into());
    PrivateFolder::new(&folder, machine.random() as u32)
}
