//! What holds for every backlog. `BACKLOG_SEEDS=100000` searches further.

use std::collections::BTreeSet;

use fastrand::Rng;
use thirdshift::base::text::one_line;
use thirdshift::rules::backlog::*;

use crate::generated::*;

fn seeds(usual: u64) -> impl Iterator<Item = Rng> {
    (0..std::env::var("BACKLOG_SEEDS").map_or(usual, |count| count.parse().unwrap())).map(Rng::with_seed)
}

fn any_backlog(random: &mut Rng) -> Backlog {
    Backlog::resolve(Index::ALL.into_iter().map(|index| (index.file(), soup(random))).collect())
}

fn ship(title: &str) -> Request {
    Request::Ship(Shipment { title: title.into(), ..Shipment::default() })
}

fn ready(backlog: &Backlog) -> BTreeSet<String> {
    backlog.in_class(Class::Ready).map(|id| backlog.units[id].title.clone()).collect()
}

fn shown(backlog: &Backlog) -> String {
    backlog.sources.files().map(|(path, text)| format!("\n=== {path}\n{text}")).collect()
}

#[test]
fn any_text_parses_and_each_unit_has_one_class() {
    for mut random in seeds(1500) {
        let backlog = any_backlog(&mut random);
        let (report, faulty) = (backlog.report(), backlog.in_class(Class::Error).count());
        assert_eq!(report.ready.len() + report.blocked.len() + report.external.len() + faulty, backlog.units.len());
        assert!(faulty == 0 || !report.structural_errors.is_empty(), "{}", shown(&backlog));
        for found in backlog.lint() {
            assert!(found.line > 0 && found.column > 0 && !found.remedy.is_empty());
            let text = backlog.sources.text(&found.file).unwrap();
            assert!(
                found.repair.as_ref().is_none_or(|repair| apply_splices(text, &repair.splices) != text),
                "{found} {text:?}"
            );
        }
        for id in backlog.ids() {
            backlog.own_text(id);
            let place = format!("{}:{}", backlog.units[id].entry.index.file(), backlog.line(id));
            assert!(backlog.plan(&ship(&place)).map_or(true, |edit| edit.files.len() > 1));
        }
    }
}

#[test]
fn no_sequence_of_edits_makes_an_error() {
    let mut made = 0;
    for mut random in seeds(120) {
        let random = &mut random;
        let mut backlog = Backlog::resolve(valid_backlog(random, true));
        for _ in 0..10 {
            let unit = |random: &mut Rng| random.choice(&backlog.units).map(|unit| unit.title.clone());
            let requires = (0..random.u8(..3)).filter_map(|_| unit(random)).collect();
            let gates = Gates { requires, externals: (0..random.u8(..2)).map(|_| awkward_text(random)).collect() };
            let kind = pick(random, &[Kind::Feature, Kind::Bug, Kind::QuickWin, Kind::Pattern, Kind::Draft]);
            let request = match (random.u8(..8), backlog.drafts().next()) {
                (0, _) => Request::Repair,
                (1 | 2, Some(draft)) => {
                    Request::Graduate(Graduation { title: draft.title.clone(), gates, section: None })
                }
                (3 | 4, _) => ship(&unit(random).unwrap_or_default()),
                _ => Request::Add(Addition {
                    gates: if kind.has_gates() { gates } else { Gates::default() },
                    breakout: kind != Kind::QuickWin && random.bool(),
                    ..Addition::new(kind, awkward_text(random), awkward_text(random))
                }),
            };
            let edit = match backlog.plan(&request) {
                Ok(edit) => edit,
                Err(why) => {
                    let is_fair =
                        ["is already in", "title is empty", "matches \"\""].iter().any(|s| why.to_string().contains(s));
                    assert!(is_fair, "{why}\n{request:?}{}", shown(&backlog));
                    continue;
                }
            };
            let after = Backlog::resolve(edit.after());
            let story = || format!("{request:?}{}\n\nbecame{}", shown(&backlog), shown(&after));
            assert_eq!(after.errors().next(), None, "{}", story());
            let expected = match &request {
                Request::Add(addition) => {
                    let title = &edit.subject.as_ref().unwrap().title;
                    let bare = |title: &str| one_line(title).trim_end_matches(['.', '。', ' ']).to_owned();
                    assert_eq!(bare(title), bare(&addition.title), "{}", story());
                    backlog.units.len() + usize::from(!matches!(kind, Kind::Pattern | Kind::Draft))
                }
                Request::Graduate(_) => backlog.units.len() + 1,
                Request::Ship(_) => backlog.units.len() - 1,
                _ => backlog.units.len(),
            };
            assert_eq!(after.units.len(), expected, "{}", story());
            let freed: BTreeSet<_> = ready(&after).difference(&ready(&backlog)).cloned().collect();
            assert_eq!(freed, edit.became_ready.iter().cloned().collect(), "{}", story());
            (backlog, made) = (after, made + 1);
        }
    }
    assert!(made > 900, "only {made} edits were made");
}

/// It also shows that whatever `ready` lists can be taken by that title, and that nothing else moves.
#[test]
fn shipping_what_is_ready_empties_the_backlog_into_the_history() {
    for mut random in seeds(200) {
        let mut backlog = Backlog::resolve(valid_backlog(&mut random, false));
        let count_words = |backlog: &Backlog| shown(backlog).matches("that wrap").count();
        let words = count_words(&backlog);
        while let Some(id) = random.choice(backlog.ranked()) {
            assert_eq!(backlog.find(&backlog.units[id].title), Ok(id));
            let after = Backlog::resolve(backlog.plan(&ship(&backlog.units[id].title)).unwrap().after());
            let story = format!("{}{}\n\nbecame{}", backlog.units[id].title, shown(&backlog), shown(&after));
            let foreseen: Vec<Class> = backlog.what_if(&[id]).into_iter().flatten().collect();
            assert_eq!(after.units.iter().map(|unit| unit.class).collect::<Vec<_>>(), foreseen, "{story}");
            let others = backlog.ids().filter(|other| *other != id).map(|other| backlog.own_text(other));
            assert_eq!(
                others.collect::<Vec<_>>(),
                after.ids().map(|id| after.own_text(id)).collect::<Vec<_>>(),
                "{story}"
            );
            backlog = after;
        }
        assert_eq!((backlog.units.len(), count_words(&backlog)), (0, words), "{}", shown(&backlog));
    }
}

#[test]
fn a_repair_is_idempotent() {
    for mut random in seeds(1000) {
        let backlog = any_backlog(&mut random);
        let repaired = Backlog::resolve(backlog.repair().after());
        let again = repaired.repair();
        let changed: Vec<_> =
            again.files.iter().map(|(f, t)| (backlog.sources.text(f), again.before.text(f), t)).collect();
        assert_eq!(changed, []);
    }
}

#[test]
fn unwrapping_changes_neither_the_html_nor_a_class() {
    let html = |text: &str| {
        let mut html = String::new();
        pulldown_cmark::html::push_html(
            &mut html,
            pulldown_cmark::Parser::new_ext(text, pulldown_cmark::Options::ENABLE_TABLES),
        );
        one_line(&html)
    };
    let mut changed = 0;
    for mut random in seeds(1000) {
        let backlog = any_backlog(&mut random);
        let edit = backlog.plan(&Request::Unwrap).unwrap();
        for (file, text) in &edit.files {
            let before = backlog.sources.text(file).unwrap();
            assert_eq!(html(text), html(before), "{before:?}");
            changed += 1;
        }
        let classes = |backlog: &Backlog| backlog.units.iter().map(|unit| unit.class).collect::<Vec<_>>();
        assert_eq!(classes(&Backlog::resolve(edit.after())), classes(&backlog), "{}", shown(&backlog));
    }
    assert!(changed > 500, "only {changed} files were unwrapped");
}
