//! spec-kit's `tasks.md`: a checklist of `T001 [P] [US1] What to do`, in phases.
//!
//! Tasks run in order, except that neighbours marked `[P]` run side by side. The phases of user stories wait only for
//! the groundwork, and any other phase for all that came before it.

use super::checklist::Item;
use super::{Reading, Task, origin};
use crate::base::order::Order;

/// An item with its tags read.
struct Tagged<'a> {
    item: &'a Item,
    id: &'a str,
    is_parallel: bool,
    is_of_a_story: bool,
    words: &'a str,
}

pub fn is_its_list(items: &[Item]) -> bool {
    let numbered = items.iter().filter(|item| !Tagged::read(item).id.is_empty()).count();
    numbered * 2 > items.len()
}

pub fn read(path: &str, items: &[Item]) -> Reading {
    let (mut tagged, others): (Vec<Tagged>, Vec<Tagged>) =
        items.iter().map(Tagged::read).partition(|one| !one.id.is_empty());
    let mut reading = Reading::default();
    let mut groundwork: Vec<String> = Vec::new();
    let mut stories: Vec<String> = Vec::new();
    let has_open_tests = tagged.iter().any(|one| one.is_a_test() && !one.item.is_done);
    for phase in tagged.chunk_by_mut(|one, next| one.heading(2) == next.heading(2)) {
        phase.order_by_key(Tagged::is_a_test);
        let is_story = phase.iter().any(|one| one.is_of_a_story);
        let mut before = if is_story || stories.is_empty() { groundwork.clone() } else { std::mem::take(&mut stories) };
        let are_side_by_side =
            |one: &Tagged, next: &Tagged| one.is_parallel && next.is_parallel && one.heading(3) == next.heading(3);
        for group in phase.chunk_by(are_side_by_side) {
            let tasks: Vec<Task> = group.iter().map(|one| one.task(path, &before)).collect();
            let open: Vec<String> = tasks.iter().filter(|task| !task.is_done).map(|task| task.origin.clone()).collect();
            if !open.is_empty() {
                before = open;
            }
            reading.tasks.extend(tasks);
        }
        if is_story {
            stories.extend(before);
        } else {
            groundwork = before;
        }
    }
    if has_open_tests {
        reading
            .notes
            .push("A story's tests come after its code, since no branch is delivered with failing tests.".into());
    }
    reading.note("Left out, since they have no id", others.iter().map(|one| one.item.task(one.words).title).collect());
    reading
}

impl<'a> Tagged<'a> {
    fn read(item: &'a Item) -> Self {
        let (first, rest) = item.words.split_once(' ').unwrap_or_default();
        let id = first.trim_matches(['*', '[', ']', ':']);
        let mut tagged = Self { item, id: "", is_parallel: false, is_of_a_story: false, words: &item.words };
        if !is_id(id) {
            return tagged;
        }
        tagged.id = id;
        tagged.words = rest.trim_start();
        while let Some((tag, rest)) = tagged.words.strip_prefix('[').and_then(|rest| rest.split_once("] ")) {
            match tag {
                "P" => tagged.is_parallel = true,
                _ if tag.starts_with("US") => tagged.is_of_a_story = true,
                _ => break,
            }
            tagged.words = rest.trim_start();
        }
        tagged
    }

    fn heading(&self, level: usize) -> &str {
        self.item.headings.iter().find(|(own, _)| *own == level).map_or("", |(_, title)| title)
    }

    fn is_a_test(&self) -> bool {
        self.is_of_a_story && self.heading(3).starts_with("Tests")
    }

    fn task(&self, path: &str, before: &[String]) -> Task {
        let (words, needs) = self.words.rsplit_once("(depends on ").unwrap_or((self.words, ""));
        let named = needs.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| is_id(word));
        let named: Vec<String> = named.map(|id| origin(path, id)).collect();
        let is_only_a_list = !named.is_empty() && needs.trim_end_matches('.').ends_with(')');
        let mut task = self.item.task(if is_only_a_list { words.trim_end() } else { self.words });
        task.origin = origin(path, self.id);
        task.blockers = [before, &named].concat();
        task.add_text("", &format!("The feature's spec.md and plan.md lie beside {path}."));
        task
    }
}

/// Such as `T001` or `T012a`.
fn is_id(word: &str) -> bool {
    let digits = word.strip_prefix('T').unwrap_or_default().trim_end_matches(|c: char| c.is_ascii_lowercase());
    digits.len() >= 2 && digits.bytes().all(|byte| byte.is_ascii_digit())
}
