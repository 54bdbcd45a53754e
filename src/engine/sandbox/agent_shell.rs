//! An agent's shell. The agent's own process stays outside, with its login. Each command that it runs goes through a
//! wrapper to a small server inside the walls, so a dev server that one command starts is there for the next.

use serde::Serialize;
use tsify::Tsify;

use super::walls::first_line;
use super::{Walls, refusals};
use crate::base::failure::Result;
use crate::base::{json, paths};
use crate::rules::sandbox::{Bounds, Refusal, SIGNS_OF_REFUSAL, quoted};
use crate::system::machine::{Child, Command, Machine, Signal, WriteMode, WriteOptions};
use crate::system::process;

/// Dropping it ends all that the agent started.
pub struct AgentShell {
    /// A program that runs its last argument, a command line, inside the walls.
    pub wrapper: String,
    /// Where the agent may change files.
    pub worktrees: Vec<String>,
    server: Box<dyn Child>,
    walls: Walls,
}

/// What `js/sandbox/wrapper.ts` reads.
#[derive(Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct WrapperOrders {
    socket: String,
    /// The program that is given a file with a command's output, and prints what the walls refused it.
    explainer: Vec<String>,
    /// That is worth asking only if the command failed, its output has one of these words, or this file exists.
    signs_of_refusal: String,
    refused_hosts_file: String,
}

impl AgentShell {
    /// Names a folder outside the walls that the agent had to start in. Its commands start in the worktree instead.
    pub const START_DIR_VARIABLE: &str = "THIRDSHIFT_START_DIR";

    pub(super) fn server_line(walls: &Walls) -> String {
        format!("exec /bin/sh {}", quoted(&walls.private.readable("serve")))
    }

    /// `server` runs [`Self::server_line`].
    pub(super) async fn open(
        machine: &dyn Machine,
        walls: Walls,
        server: &Command,
        worktrees: Vec<String>,
    ) -> Result<Self> {
        let private = &walls.private;
        let facts = machine.facts();
        let node = |script: &str| {
            format!("{} {}", quoted(&facts.node), quoted(&format!("{}/lib/sandbox/{script}", facts.package_root)))
        };
        let orders = WrapperOrders {
            socket: paths::join(&private.temporary(), ".shell"),
            explainer: process::thirdshift(machine, "/", [refusals::EXPLAIN_COMMAND, &private.0]).argv,
            signs_of_refusal: SIGNS_OF_REFUSAL.into(),
            refused_hosts_file: refusals::hosts_file(private),
        };
        let orders_file = paths::join(&private.keepers(), "wrapper.json");
        let wrapper = paths::join(&private.keepers(), "shell");
        // It starts again if the agent ends it along with a server of its own.
        let serve =
            format!("while {} {}; [ $? -gt 128 ]; do sleep 0.1; done\n", node("server.cjs"), quoted(&orders.socket));
        let files = [
            (private.readable("serve"), serve),
            (wrapper.clone(), format!("#!/bin/sh\nexec {} {} \"$@\"\n", node("wrapper.cjs"), quoted(&orders_file))),
            (orders_file, json::to_json(&orders)),
        ];
        for (path, text) in files {
            let options = WriteOptions { mode: WriteMode::CreateNew, permissions: Some(0o700) };
            machine.write(&path, text.as_bytes(), options).await?;
        }
        // Only on Linux does a sandbox end with its parent.
        let server = machine.spawn(&server.clone().dying_with_us()).await?;
        let shell = Self { wrapper, worktrees, server, walls };
        first_line(machine, &*shell.server).await?;
        Ok(shell)
    }

    pub fn bounds(&self) -> &Bounds {
        &self.walls.policy.bounds
    }

    /// By this, another process finds the bounds and adds to the refusals.
    pub fn private_folder(&self) -> &str {
        &self.walls.private.0
    }

    /// The commands' `TMPDIR`, which the agent's file tools can reach too.
    pub fn temporary_folder(&self) -> String {
        self.walls.private.temporary()
    }

    /// What the agent is told. It is the same for sibling sessions, so a host can cache it.
    pub fn briefing(&self) -> String {
        let Bounds { domains, ports, .. } = self.bounds();
        let ports = ports.iter().map(|port| format!("localhost:{port}"));
        let hosts: Vec<String> = domains.iter().cloned().chain(ports).collect();
        include_str!("walls.md").replace("{hosts}", &hosts.join(", "))
    }

    pub async fn refusals(&self, machine: &dyn Machine) -> Result<Vec<Refusal>> {
        refusals::of_session(machine, &self.walls.private).await
    }
}

impl Drop for AgentShell {
    fn drop(&mut self) {
        self.server.signal(Signal::Kill);
    }
}
