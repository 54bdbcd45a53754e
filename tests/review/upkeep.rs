use jiff::SignedDuration;
use serde_json::json;
use thirdshift::base::failure::Exit;
use thirdshift::engine::workflow::{Ended, Folder, Kind, Listing, NewRun, State};
use thirdshift::rules::config::Budget;
use thirdshift::system::machine::Machine;
use thirdshift::system::places::Repository;
use thirdshift::testing::MemoryMachine;
use thirdshift::work::upkeep;

#[test]
fn pruning_drops_only_old_work_that_nobody_can_act_on() {
    let machine = MemoryMachine::default();
    let repository = Repository { root: "/project".into(), common_dir: "/project/.git".into() };
    let make = async |title, kind, resumable: Option<bool>, night: Option<&Folder>| {
        let budget = Budget { usd: 1.0, calls: 1, minutes: 1 };
        let new = NewRun { kind, title, root: "/project", budget, host: None, session: None };
        let folder = Folder::create(&machine, &repository, new, &()).await.unwrap();
        let ended = resumable.map(|resumable| Ended { exit: Exit::Done, summary: String::new(), resumable });
        let state =
            State { ended, parent: night.map(|night| night.id.clone()), ..folder.state(&machine).await.unwrap() };
        folder.save(&machine, &state).await.unwrap();
        folder
    };
    machine.run(async {
        let reviewed = make("old review", Kind::Review, Some(false), None).await;
        machine.put(&reviewed.path("fixes.patch"), "a fix");
        let finished = make("old night", Kind::Night, Some(false), None).await;
        make("old run", Kind::Run, Some(false), Some(&finished)).await;
        make("crashed", Kind::Run, None, None).await;
        make("stopped", Kind::Review, Some(true), None).await;
        let night = make("night of the unmerged", Kind::Night, Some(false), None).await;
        make("sibling", Kind::Run, Some(false), Some(&night)).await;
        let unmerged = make("unmerged", Kind::Run, Some(false), Some(&night)).await;
        let delivered = json!({ "format": 1, "key": "k", "title": "", "run": unmerged.id, "branch": "", "head": "", "base": "",
            "record": "", "content": "", "isEntry": true });
        machine.put(&repository.state("delivered/k.json"), delivered.to_string());
        let asking = make("undecided", Kind::Run, Some(false), None).await;
        let follow_up = json!({ "source": "question", "text": "Which?", "detail": "", "recommended": "track" });
        machine.put(&asking.path("summary.json"), json!({ "format": 1, "followUps": [follow_up] }).to_string());
        assert_eq!(thirdshift::work::run::RunSummary::load(&machine, &asking).await.unwrap().unwrap().waiting().count(), 1);
        machine.sleep(SignedDuration::from_hours(91 * 24)).await;
        make("recent", Kind::Run, Some(false), None).await;

        upkeep::prune(&machine, &repository).await.unwrap();
        let mut left: Vec<String> = Listing::of(&machine, &repository).await.unwrap().read(&machine).await.into_iter().map(|(_, state)| state.title).collect();
        left.sort();
        assert_eq!(left, ["crashed", "night of the unmerged", "recent", "sibling", "stopped", "undecided", "unmerged"]);
        let of_review: Vec<String> = machine.files().into_keys().filter(|path| path.starts_with(&reviewed.dir)).collect();
        assert_eq!(of_review, [reviewed.path("fixes.patch")]);
    });
}

#[test]
fn a_listing_passes_over_old_runs_but_never_one_that_was_taken_up_again() {
    let machine = MemoryMachine::default();
    let repository = Repository { root: "/project".into(), common_dir: "/project/.git".into() };
    let make = async |title, has_ended: bool| {
        let budget = Budget { usd: 1.0, calls: 1, minutes: 1 };
        let new = NewRun { kind: Kind::Run, title, root: "/project", budget, host: None, session: None };
        let folder = Folder::create(&machine, &repository, new, &()).await.unwrap();
        if has_ended {
            folder.put_to_rest(&machine).await.unwrap();
        }
        machine.sleep(SignedDuration::from_hours(24)).await;
        folder
    };
    let titles = async |listing: Listing| -> Vec<String> {
        listing.read(&machine).await.into_iter().map(|(_, state)| state.title).collect()
    };
    machine.run(async {
        make("crashed", false).await;
        make("old", true).await;
        make("resumed", true).await.forget_end(&machine).await.unwrap();
        make("yesterday", true).await;
        let all = Listing::of(&machine, &repository).await.unwrap();
        let wanted = ["yesterday", "resumed", "crashed"];
        assert_eq!(titles(all.clone().since(machine.now() - SignedDuration::from_hours(24))).await, wanted);
        assert_eq!(titles(all.clone().latest(1)).await, wanted);
        assert_eq!(titles(all.clone().latest(9)).await.len(), 4);
        assert!(titles(all.of_kinds(&[Kind::Night])).await.is_empty());
    });
}
