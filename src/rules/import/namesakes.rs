//! A checklist's tasks of one title are numbered in their order, so a new one above the others takes an old one's id.
//! Their texts, which name the headings above them, still tell which is which.

use rustc_hash::FxHashMap;

use super::Task;
use crate::base::text::words;

/// Gives each task the origin of the entry that holds its text. `entry_text` is that of an origin's entry, open or shipped.
pub fn match_to_entries<'a>(tasks: &mut [Task], entry_text: &dyn Fn(&str) -> Option<&'a str>) {
    let fits = |task: &Task, origin: &str| entry_text(origin).is_some_and(|entry| holds(entry, &task.text));
    for group in namesakes(tasks) {
        let origins: Vec<String> = group.iter().map(|at| tasks[*at].origin.clone()).collect();
        for origin in origins {
            let mut misfits = group.iter().copied().filter(|at| !fits(&tasks[*at], &tasks[*at].origin));
            let holder = misfits.clone().find(|at| tasks[*at].origin == origin);
            let owner = misfits.find(|at| fits(&tasks[*at], &origin));
            if let (Some(holder), Some(owner)) = (holder, owner) {
                tasks[holder].origin = std::mem::replace(&mut tasks[owner].origin, origin);
            }
        }
    }
}

/// The tasks that share a title and have an entry, but with another text. Each is new work, or has been reworded.
pub fn doubtful<'a, 'b>(tasks: &'b [Task], entry_text: &dyn Fn(&str) -> Option<&'a str>) -> Vec<&'b Task> {
    let mut positions = namesakes(tasks).concat();
    positions.sort();
    let differs = |task: &&Task| entry_text(&task.origin).is_some_and(|entry| !holds(entry, &task.text));
    positions.into_iter().map(|at| &tasks[at]).filter(|task| !task.text.is_empty()).filter(differs).collect()
}

/// The positions of the tasks whose origins differ only by such a number.
fn namesakes(tasks: &[Task]) -> Vec<Vec<usize>> {
    let mut groups: FxHashMap<&str, Vec<usize>> = FxHashMap::default();
    for (at, task) in tasks.iter().enumerate() {
        let numbered = task.origin.strip_suffix(')').and_then(|rest| rest.rsplit_once(" ("));
        let stem = numbered.filter(|(_, number)| number.parse::<usize>().is_ok()).map(|(stem, _)| stem);
        groups.entry(stem.unwrap_or(&task.origin)).or_default().push(at);
    }
    // Matching takes the square of a group's size.
    groups.into_values().filter(|group| (2..=50).contains(&group.len())).collect()
}

/// By words, since an entry's text is escaped.
fn holds(entry: &str, text: &str) -> bool {
    let spaced = |text: &str| format!(" {} ", words(text).collect::<Vec<_>>().join(" "));
    spaced(entry).contains(&spaced(text))
}
