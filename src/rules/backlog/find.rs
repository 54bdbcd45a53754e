//! Finding an entry by what a person types: a title, the start of one, a breakout's file name, or `FILE:LINE`.

use super::lookup::{self, Fit};
use super::{Backlog, Entry, Index, UnitId, inline};
use crate::base::failure::Failure;

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum FindError {
    #[error("Nothing open in the backlog matches \"{typed}\". {hint}")]
    Unknown { typed: String, hint: String },
    #[error("\"{typed}\" matches more than one entry. Type more of the title, or its place:\n{}", .candidates.join("\n"))]
    Ambiguous { typed: String, candidates: Vec<String> },
}

impl From<FindError> for Failure {
    fn from(error: FindError) -> Self {
        Self::usage(error.to_string())
    }
}

struct Candidate<'a> {
    entry: &'a Entry,
    /// A slice's name, and whether the entry's own title means that slice.
    slice: Option<(&'a str, bool)>,
    lines: std::ops::RangeInclusive<usize>,
}

impl Backlog {
    /// The title of a sliced feature means its next slice.
    pub fn find(&self, typed: &str) -> Result<UnitId, FindError> {
        pick(typed, self.units.len(), &|id| {
            let entry = self.entry(id);
            let unit = &self.units[id];
            let is_next = unit.slice == entry.next_slice();
            let span = self.span(id);
            let slice = self.slice(id).map(|slice| (slice.name.as_str(), is_next));
            (Candidate { entry, slice, lines: span.start..=span.end }, self)
        })
        .map_err(|error| match (error, self.find_draft(typed)) {
            (FindError::Unknown { typed, .. }, Ok(draft)) => {
                let hint = format!("\"{}\" is a draft: run `thirdshift graduate` on it first.", draft.title);
                FindError::Unknown { typed, hint }
            }
            (error, _) => error,
        })
    }

    pub fn find_draft(&self, typed: &str) -> Result<&Entry, FindError> {
        let drafts: Vec<&Entry> = self.drafts().collect();
        let candidate = |at: usize| {
            let entry = drafts[at];
            (Candidate { entry, slice: None, lines: entry.span.start..=entry.span.end }, self)
        };
        pick(typed, drafts.len(), &candidate).map(|at| drafts[at])
    }
}

/// `FILE:LINE`, or `PATH:LINE:COLUMN` as `lint` prints it.
fn place(typed: &str) -> Option<(Index, usize)> {
    let parts: Vec<&str> = typed.trim_end_matches(':').split(':').collect();
    let numbers = parts.iter().rev().take(2).take_while(|part| part.parse::<usize>().is_ok()).count();
    let ([.., file], [line, ..]) = parts.split_at(parts.len() - numbers) else { return None };
    let name = file.rsplit(['/', '\\']).next()?;
    Some((Index::ALL.into_iter().find(|index| index.file().eq_ignore_ascii_case(name))?, line.parse().ok()?))
}

fn pick<'a>(
    typed: &str,
    count: usize,
    get: &dyn Fn(usize) -> (Candidate<'a>, &'a Backlog),
) -> Result<usize, FindError> {
    let typed = crate::base::text::one_line(typed);
    let key = inline::key(&typed);
    let bare = key.strip_prefix('[').and_then(|key| key.strip_suffix(']')).unwrap_or(&key);
    let path = lookup::path_key(&typed.replace('\\', "/"));
    let place = place(&typed);
    let strength = |at: usize| {
        let (candidate, backlog) = get(at);
        let entry = candidate.entry;
        let is_whole = candidate.slice.is_none_or(|(_, is_next)| is_next);
        let slice = candidate.slice.and_then(|(name, _)| {
            let wanted = lookup::after_title(bare, entry).filter(|_| bare[entry.key.len()..].contains(':'))?;
            Some((inline::key(name), wanted))
        });
        let fit = slice.as_ref().and_then(|(name, wanted)| lookup::fit(name, wanted));
        let is_here = |(index, line): (Index, usize)| {
            let start = backlog.sources.document(index).outline.lines.get(line.wrapping_sub(1)).map(|line| line.start);
            index == entry.kind.index() && start.is_some_and(|start| candidate.lines.contains(&start))
        };
        match slice {
            _ if place.is_some_and(is_here) => 7,
            _ if is_whole && entry.title == typed => 6,
            _ if fit == Some(Fit::Whole) || is_whole && entry.key == key => 5,
            _ if fit == Some(Fit::Short) => 4,
            _ if is_whole && entry.breakout.as_ref().is_some_and(|own| lookup::names_file(&path, own)) => 3,
            _ if fit == Some(Fit::Prefix) => 2,
            Some((name, wanted)) if name.starts_with(wanted) || lookup::halves(&name).1.starts_with(wanted) => 1,
            _ => u8::from(is_whole && !key.is_empty() && entry.key.starts_with(&key)),
        }
    };
    let strengths: Vec<u8> = (0..count).map(strength).collect();
    let best = strengths.iter().copied().max().filter(|best| *best > 0);
    let found: Vec<usize> = (0..count).filter(|at| Some(strengths[*at]) == best).collect();
    let describe = |at: &usize| {
        let (Candidate { entry, slice, lines }, backlog) = get(*at);
        let index = entry.kind.index();
        let (line, _) = backlog.sources.document(index).position(*lines.start());
        format!(
            "  {}:{line}  {}{}",
            index.file(),
            entry.title,
            slice.map_or(String::new(), |(name, _)| format!(": {name}"))
        )
    };
    match found[..] {
        [only] => Ok(only),
        [] => {
            let near =
                lookup::nearest(&key, (0..count).map(|at| get(at).0.entry).map(|entry| (entry, entry.key.as_str())));
            let hint = near.map_or("`thirdshift ready` lists the titles.".into(), |near| {
                format!("Did you mean \"{}\"?", near.title)
            });
            Err(FindError::Unknown { typed, hint })
        }
        _ => {
            let mut candidates: Vec<String> = found.iter().take(20).map(describe).collect();
            candidates.extend((found.len() > 20).then(|| format!("  and {} more", found.len() - 20)));
            Err(FindError::Ambiguous { typed, candidates })
        }
    }
}
