//! What costs money or holds a person's words is on the disk before anything rests on it.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::rc::Rc;

use thirdshift::testing::scene::projects::sums::*;
use thirdshift::testing::scene::*;

/// What a power cut would do to the files that a command writes.
#[derive(Default)]
struct Disk {
    unsynced_content: BTreeSet<String>,
    unsynced_names: BTreeSet<String>,
    written: BTreeSet<String>,
}

impl Disk {
    fn watch(scene: &Scene) -> Rc<RefCell<Self>> {
        let disk = Rc::new(RefCell::new(Self::default()));
        let watched = disk.clone();
        scene.kill_when(move |moment, action| {
            if moment == Moment::After {
                watched.borrow_mut().take_in(action);
            }
            false
        });
        disk
    }

    fn take_in(&mut self, action: &Action) {
        match *action {
            Action::Write { path, bytes } => {
                let is_cheap_entry = ["opened", "spawned", "exited", "worked"]
                    .iter()
                    .any(|kind| bytes.starts_with(format!("{{\"type\":\"{kind}\"").as_bytes()));
                if !is_cheap_entry {
                    self.unsynced_content.insert(path.into());
                }
                self.written.insert(path.into());
            }
            Action::Rename { from, to } => {
                if self.unsynced_content.remove(from) {
                    self.unsynced_content.insert(to.into());
                }
                self.unsynced_names.insert(to.into());
                self.written.insert(to.into());
            }
            Action::Sync { path } => {
                self.unsynced_content.remove(path);
                self.unsynced_names.retain(|name| name.rsplit_once('/').unwrap().0 != path);
            }
            Action::Spawn(_) => assert!(!self.unsynced_content.iter().any(|path| path.ends_with("/journal.jsonl"))),
            Action::Remove { .. } => {}
        }
    }

    #[track_caller]
    fn assert_holds(&self, end: &str) {
        let written: Vec<&String> = self.written.iter().filter(|path| path.ends_with(end)).collect();
        assert!(!written.is_empty(), "no {end} in {:?}", self.written);
        for path in written {
            assert!(!self.unsynced_content.contains(path) && !self.unsynced_names.contains(path), "{path}");
        }
    }
}

#[test]
fn records_agreements_the_journal_and_backlog_edits_are_synced() {
    let scene = project(&[]);
    let disk = Disk::watch(&scene);
    scene.cli(&["intake", "Add sums"]);
    scene.cli_answering(&["agree", "Add sums", "--rigor", "light"], &["yes"]).assert_code(0);
    scene.cli(&["run", "Add sums"]).assert_code(0);
    scene.git(&["merge", BRANCH]);
    scene.cli(&["ship", "--merged"]).assert_code(0);
    let kept = ["records/add-sums.md", "standing/add-sums.json", "/journal.jsonl", "/add-sums.json", "/input.json"];
    for file in kept.into_iter().chain(["/FEATURES.md", "/FEATURES_HISTORY.md"]) {
        disk.borrow().assert_holds(file);
    }
}
