//! Everything about the selected entry.

use serde::Serialize;
use tsify::Tsify;

use super::scene::Item;
use super::{CardModel, EditorProblem, Scene, markdown};
use crate::base::paths;
use crate::project::backlog::is_markdown;
use crate::rules::backlog::UnitId;

/// How many related entries or problems are listed.
const LISTED: usize = 50;

#[derive(Debug, Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
#[tsify(missing_as_null)]
pub struct DetailModel {
    pub card: CardModel,
    pub section: String,
    /// Safe to put in the page, as is the breakout's.
    pub html: String,
    pub breakout: Option<DetailBreakout>,
    pub needs: DetailRelated,
    pub externals: Vec<String>,
    /// What becomes ready when this ships.
    pub unblocks: DetailRelated,
    /// What waits for this and for something else.
    pub holds_up: DetailRelated,
    pub problems: Vec<EditorProblem>,
}

#[derive(Debug, Serialize, Tsify)]
pub struct DetailBreakout {
    pub path: String,
    pub html: String,
}

#[derive(Debug, Serialize, Tsify)]
pub struct DetailRelated {
    pub cards: Vec<CardModel>,
    pub count: usize,
}

impl Scene {
    pub fn detail(&self, key: &str) -> Option<DetailModel> {
        let item = self.find(key)?;
        let entry = self.entry(item);
        let document = self.document(item);
        let unit = self.unit(item);
        let related = |ids: &[UnitId]| DetailRelated {
            cards: ids.iter().take(LISTED).map(|id| self.card(*id)).collect(),
            count: ids.len(),
        };
        let unblocks = unit.map(|id| self.unblocks(id)).unwrap_or_default();
        let mut holds_up = unit.map(|id| self.backlog.dependents(id)).unwrap_or_default();
        holds_up.retain(|id| unblocks.binary_search(id).is_err());
        let breakout = entry.breakout.as_deref().filter(|path| is_markdown(path)).and_then(|path| {
            let html = self.render(markdown::without_title(self.backlog.sources.text(path)?, &entry.title), path);
            Some(DetailBreakout { path: path.into(), html })
        });
        Some(DetailModel {
            card: self.card(item),
            section: self.section(item).into(),
            html: self.render(&document.without_gates(entry, &entry.body), document.index.file()),
            breakout,
            needs: related(&unit.map(|id| self.needs(id)).unwrap_or_default()),
            externals: unit.map(|id| self.backlog.units[id].externals.clone()).unwrap_or_default(),
            unblocks: related(&unblocks),
            holds_up: related(&holds_up),
            problems: self.problems_of(item),
        })
    }

    /// A link to another entry's breakout selects that entry.
    fn render(&self, text: &str, file: &str) -> String {
        markdown::to_html(text, &|target| {
            let target = percent_encoding::percent_decode_str(target.split('#').next()?).decode_utf8().ok()?;
            let path = paths::join(paths::parent(file)?, &target);
            let item = self.items().find(|item| self.entry(*item).breakout.as_ref() == Some(&path))?;
            Some(self.key(item).to_owned())
        })
    }

    fn problems_of(&self, item: Item) -> Vec<EditorProblem> {
        let entry = self.entry(item);
        let file = self.document(item).index.file();
        // A cycle is reported once, at its first member.
        let cycle = self.cycle(item);
        let first = cycle.and_then(|_| self.backlog.ids().find(|id| self.cycle(*id) == cycle));
        let lies_in = |found: &crate::rules::backlog::Diagnostic, item| {
            let span = &self.entry(item).span;
            found.file == self.document(item).index.file() && (span.start..=span.end).contains(&found.span.start)
        };
        let own = self.backlog.diagnostics.iter().enumerate().filter(|(_, found)| {
            lies_in(found, item)
                || found.file != file && entry.breakout.as_ref() == Some(&found.file)
                || found.code == crate::rules::backlog::Code::Cycle && first.is_some_and(|first| lies_in(found, first))
        });
        self.problems_numbered(own.map(|(id, _)| id).take(LISTED))
    }
}
