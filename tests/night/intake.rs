//! The intakes that a session's agent does before a night.

use std::rc::Rc;

use async_trait::async_trait;
use jiff::SignedDuration;
use serde_json::json;
use thirdshift::base::hosts::{HostName, Session};
use thirdshift::system::context::{Caller, Context};
use thirdshift::system::host::{Adapter, Dialog};
use thirdshift::system::tasks::Tasks;
use thirdshift::testing::RecordedConsole;
use thirdshift::testing::scene::projects::sums::*;
use thirdshift::testing::scene::*;
use thirdshift::ui::cli::{self, HostState};
use thirdshift::ui::plugins::commands::run_tool;
use thirdshift::work::audit::Auditor;

struct SilentHost;

#[async_trait(?Send)]
impl Adapter for SilentHost {
    fn name(&self) -> HostName {
        HostName::Claude
    }
    async fn show(&self, _: &str, _: &str) {}
    async fn status(&self, _: &'static str, _: Option<&str>) {}
    async fn dialog(&self, _: &str, _: &str, _: &[&str]) -> Dialog {
        Dialog::Unanswered
    }
    async fn send(&self, _: &str, _: &str) -> Result<(), String> {
        Ok(())
    }
}

/// Types `night`, and plays an agent that needs 20 minutes for each ticket. Returns the tickets that it had to read.
fn tickets_read(scene: &Scene, host: &HostState) -> Vec<String> {
    let console = Rc::new(RecordedConsole::default());
    let session = Session { host: HostName::Claude, id: "s".into() };
    let as_caller = |caller| Context { caller, ..scene.machine().context(&scene.dir, console.clone()) };
    let words = ["night", "SHOP-1", "SHOP-2", "--for", "8h"].map(String::from);
    scene.block_on(cli::run_in(as_caller(Caller::Slash(session.clone())), Some(host), &words));

    let mut read = Vec::new();
    while let Some(key) = host.witness.heard("s").intake.and_then(|intake| intake.key) {
        assert!(!read.contains(&key), "{key} is read again: {}{}", console.out.borrow(), console.err.borrow());
        scene.pass(SignedDuration::from_mins(20));
        let record = json!({ "item": key, "spec": format!("# Work on {key}\n\nExport a function.") });
        scene.block_on(run_tool(as_caller(Caller::Tool(session.clone())), host, "record", record));
        read.push(key);
    }
    read
}

#[test]
fn a_slow_round_reads_each_jira_ticket_once_and_so_does_the_next() {
    let scene = project(&[(CONFIG, &config(json!({ "tracker": { "type": "jira" } })))]);
    let (tasks, _background) = Tasks::new();
    let host = HostState::new(Auditor::new(Rc::new(scene.machine()), Rc::new(SilentHost), tasks));
    assert_eq!(tickets_read(&scene, &host), ["shop-1", "shop-2"]);
    // The second goes stale while the first is read.
    assert_eq!(tickets_read(&scene, &host), ["shop-1", "shop-2"]);
}
