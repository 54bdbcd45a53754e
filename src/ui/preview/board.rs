//! The board: its columns, search and "what if". Cards are made only for the rows in sight.

use serde::{Deserialize, Serialize};
use tsify::Tsify;

use super::scene::Item;
use super::{CardState, Scene, markdown};
use crate::base::order::Order;
use crate::base::text;
use crate::rules::backlog::{Index, Kind};

/// How many titles a summary lists.
const LISTED: usize = 6;

#[derive(Debug, Clone, Default, Deserialize, Tsify)]
pub struct BacklogFilter {
    /// Every word must occur in the entry, its section's title or its breakout.
    pub words: String,
    /// Empty means every kind.
    #[tsify(type = r#"("feature" | "bug" | "quick-win")[]"#)]
    pub kinds: Vec<Kind>,
}

#[derive(Debug, Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
#[tsify(missing_as_null)]
pub struct BoardModel {
    pub columns: Vec<BoardColumn>,
    pub recommendations: Vec<BoardAdvice>,
    pub remark: Option<String>,
    pub what_if: Option<WhatIf>,
}

#[derive(Debug, Serialize, Tsify)]
pub struct BoardColumn {
    pub state: CardState,
    /// What passes the filter. [`Scene::cards`] turns these numbers into cards.
    pub rows: Vec<usize>,
    pub total: usize,
}

#[derive(Debug, Serialize, Tsify)]
pub struct BoardAdvice {
    pub card: CardModel,
    pub reason: String,
}

#[derive(Debug, Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct WhatIf {
    pub shipped: Vec<CardModel>,
    /// The first of the units that become ready.
    pub freed: Vec<CardModel>,
    pub freed_count: usize,
}

#[derive(Debug, Clone, Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
#[tsify(missing_as_null)]
pub struct CardModel {
    /// Absent for an error that belongs to no entry.
    pub key: Option<String>,
    pub state: CardState,
    pub title: String,
    /// The feature that a slice is part of.
    pub parent: Option<String>,
    pub kind: String,
    /// The one thing to know in this state: what it waits for, what is wrong, or how its text opens.
    pub note: String,
    pub unblocks: usize,
    pub is_freed: bool,
    pub file: String,
    pub line: usize,
    /// The number of the problem that an error's card stands for.
    pub problem: Option<usize>,
}

impl Scene {
    /// The columns hold what `ready` lists. Ready units are ranked, and those that "what if" freed come first.
    pub fn board(&self, filter: &BacklogFilter) -> BoardModel {
        let passes = self.matcher(filter);
        let mut order = self.backlog.ranked();
        order.retain(|id| self.state(*id) == CardState::Ready);
        order.extend(self.items().filter(|item| self.state(*item) != CardState::Ready && !self.is_freed(*item)));
        let freed: Vec<Item> = self.items().filter(|item| self.is_freed(*item)).collect();
        let column = |state| {
            let all = || freed.iter().chain(&order).copied().filter(move |item| self.state(*item) == state);
            let rows = self.best_first(all().filter(|item| passes(*item)).collect(), filter);
            BoardColumn { state, total: all().count(), rows }
        };
        let mut columns = vec![self.error_column(filter)];
        columns.extend(
            [CardState::Ready, CardState::Blocked, CardState::External, CardState::Delivered, CardState::Draft]
                .map(column),
        );

        let ranking = self.backlog.recommend();
        let advice =
            ranking.recommendations.into_iter().map(|it| BoardAdvice { card: self.card(it.unit), reason: it.reason });
        let shipped = self.items().filter(|item| self.state(*item) == CardState::Shipped);
        let shipped: Vec<CardModel> = shipped.map(|item| self.card(item)).collect();
        let ready = || freed.iter().copied().filter(|item| self.state(*item) == CardState::Ready);
        let what_if = (!shipped.is_empty()).then(|| WhatIf {
            shipped,
            freed: ready().take(LISTED).map(|item| self.card(item)).collect(),
            freed_count: ready().count(),
        });
        BoardModel { columns, recommendations: advice.collect(), remark: ranking.remark.map(str::to_owned), what_if }
    }

    /// The keys of all that pass the filter, the best first. There are none while it is off.
    pub fn matches(&self, filter: &BacklogFilter, with_drafts: bool) -> Vec<&str> {
        let passes = self.matcher(filter);
        let items = if with_drafts { self.items() } else { self.backlog.ids() };
        let passing = items.filter(|item| filter.is_on() && passes(*item)).collect();
        self.best_first(passing, filter).into_iter().map(|item| self.key(item)).collect()
    }

    /// The very title that was typed, then titles that hold every word, then the rest.
    fn best_first(&self, mut items: Vec<Item>, filter: &BacklogFilter) -> Vec<Item> {
        let words = filter.lowercase_words();
        let distance = |item: &Item| {
            let title = self.name(*item).to_lowercase();
            let is_exact = title.split_whitespace().eq(&words);
            (!is_exact, !words.iter().all(|word| title.contains(word)))
        };
        if !words.is_empty() {
            items.order_by_key(distance);
        }
        items
    }

    /// The cards for some of a column's rows.
    pub fn cards(&self, column: CardState, rows: &[usize]) -> Vec<CardModel> {
        let card = |row: &usize| match column {
            CardState::Error => self.error_card(*row),
            _ => self.items().contains(row).then(|| self.card(*row)),
        };
        rows.iter().filter_map(card).collect()
    }

    pub(super) fn card(&self, item: Item) -> CardModel {
        let entry = self.entry(item);
        let document = self.document(item);
        let state = self.state(item);
        let slice = self.unit(item).and_then(|id| self.backlog.slice(id));
        let note = match state {
            CardState::Blocked => {
                let mut needs = self.needs(item);
                needs.retain(|need| self.state(*need) != CardState::Shipped);
                let names: Vec<&str> = needs.iter().take(2).map(|need| self.name(*need)).collect();
                match needs.len() {
                    3.. => format!("{} and {} more", names[0], needs.len() - 1),
                    _ => names.join(" and "),
                }
            }
            CardState::External => self.backlog.units[item].externals.join(", "),
            CardState::Delivered => self.delivered[&item].clone(),
            _ => {
                let own = if entry.is_list_item { &entry.body } else { &entry.opening };
                let opening = slice.map_or(own.clone(), |slice| slice.lead.end..slice.span.end);
                markdown::opening(&document.text[opening])
            }
        };
        CardModel {
            key: Some(self.key(item).into()),
            state,
            title: slice.map_or(&entry.title, |slice| &slice.name).clone(),
            parent: slice.map(|_| entry.title.clone()),
            kind: entry.kind.noun().into(),
            note: text::clip(&note, 200),
            unblocks: self.unit(item).map_or(0, |id| self.unblocks(id).len()),
            is_freed: self.is_freed(item),
            file: document.index.file().into(),
            line: document.position(self.span(item).start).0,
            problem: None,
        }
    }

    pub(super) fn matcher<'a>(&'a self, filter: &'a BacklogFilter) -> impl Fn(Item) -> bool + 'a {
        let words = filter.lowercase_words();
        move |item| {
            let texts = || self.search_texts.get_or_init(|| self.items().map(|item| self.search_text(item)).collect());
            filter.allows(self.entry(item).kind.index()) && words.iter().all(|word| texts()[item].contains(word))
        }
    }

    /// Gate lines are left out: a search for a title should not find all that wait for it.
    fn search_text(&self, item: Item) -> String {
        let entry = self.entry(item);
        let document = self.document(item);
        let own = self.unit(item).map(|id| self.backlog.own_text(id));
        let own = own.as_deref().unwrap_or(&document.text[entry.span.clone()]);
        let externals = self.backlog.units.get(item).map(|unit| unit.externals.join("\n")).unwrap_or_default();
        let breakout = entry.breakout.as_deref().and_then(|path| self.backlog.sources.text(path));
        [self.name(item), self.section(item), own, &externals, breakout.unwrap_or("")].join("\n").to_lowercase()
    }

    fn error_column(&self, filter: &BacklogFilter) -> BoardColumn {
        let words = filter.lowercase_words();
        let errors = || self.backlog.diagnostics.iter().enumerate().filter(|(_, found)| found.is_error());
        let passing = errors().filter(|(_, found)| {
            Index::of_file(&found.file).is_none_or(|index| filter.allows(index))
                && words.iter().all(|word| found.to_string().to_lowercase().contains(word))
        });
        BoardColumn { state: CardState::Error, rows: passing.map(|(id, _)| id).collect(), total: errors().count() }
    }

    fn error_card(&self, id: usize) -> Option<CardModel> {
        let found = self.backlog.diagnostics.get(id)?;
        let owner = self.owner(found);
        Some(CardModel {
            key: owner.map(|item| self.key(item).into()),
            state: CardState::Error,
            title: found.title.clone(),
            parent: None,
            kind: owner.map_or("file", |item| self.entry(item).kind.noun()).into(),
            note: found.problem.clone(),
            unblocks: 0,
            is_freed: false,
            file: found.file.clone(),
            line: found.line,
            problem: Some(id),
        })
    }
}

impl BacklogFilter {
    pub(super) fn is_on(&self) -> bool {
        !self.kinds.is_empty() || !self.words.trim().is_empty()
    }

    fn allows(&self, index: Index) -> bool {
        self.kinds.is_empty() || self.kinds.iter().any(|kind| kind.index() == index)
    }

    fn lowercase_words(&self) -> Vec<String> {
        self.words.split_whitespace().map(str::to_lowercase).collect()
    }
}
