//! `ready` and `exploring`.

use std::fmt::Write;

use rustc_hash::FxHashMap;
use serde::Serialize;
use serde_json::json;

use super::{ReportArgs, existing_folder, finish, load, place};
use crate::base::failure::{Exit, Result};
use crate::base::text;
use crate::project::backlog::{BacklogDir, import};
use crate::rules::backlog::{Backlog, Class, Code, Diagnostic, Index, Report, UnitId};
use crate::system::context::Context;
use crate::work::branches::{self, BranchFate, DeliveredBranch};

pub async fn ready(context: &Context, args: ReportArgs) -> Result<Exit> {
    let machine = &*context.machine;
    let start = existing_folder(context, args.dir.as_deref()).await?;
    let Some(folder) = BacklogDir::find(machine, &start).await? else {
        return Err(import::with_offer(machine, &start, BacklogDir::missing_in(&start)).await);
    };
    let backlog = folder.load(machine).await?;
    let delivered = branches::in_backlog(machine, &folder.root, &backlog).await?;
    let offer = if backlog.units.is_empty() { import::offer(machine, &start).await } else { None };
    let exit = show(context, &folder, backlog, &delivered, args.json)?;
    match offer {
        Some(offer) if args.json => context.console.err(&format!("{offer}\n")),
        Some(offer) => context.console.out(&format!("{offer}\n")),
        None => {}
    }
    Ok(exit)
}

pub(super) fn show(
    context: &Context,
    folder: &BacklogDir,
    mut backlog: Backlog,
    delivered: &[(UnitId, DeliveredBranch, BranchFate)],
    as_json: bool,
) -> Result<Exit> {
    backlog.set_aside = delivered.iter().map(|(id, ..)| *id).collect();
    if as_json {
        context.print_json(&FullReport::of(&backlog, delivered));
    } else {
        let mut page = Page { context, folder, backlog: &backlog, text: String::new() };
        page.units();
        page.delivered(delivered);
        page.errors();
        page.group("Drafts", backlog.drafts().map(|draft| draft.title.clone()).collect());
        page.notices();
        page.next();
        context.console.out(page.text.trim_start());
    }
    finish(context, backlog)
}

#[derive(Serialize)]
struct FullReport<'a> {
    #[serde(flatten)]
    report: Report<'a>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    delivered: Vec<Delivered<'a>>,
}

#[derive(Serialize)]
struct Delivered<'a> {
    index: Index,
    title: &'a str,
    line: usize,
    branch: &'a str,
    url: Option<&'a str>,
    merged: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    held: Option<&'a str>,
}

impl<'a> FullReport<'a> {
    fn of(backlog: &'a Backlog, delivered: &'a [(UnitId, DeliveredBranch, BranchFate)]) -> Self {
        let delivered = delivered.iter().map(|(id, delivery, fate)| Delivered {
            index: backlog.units[*id].entry.index,
            title: &backlog.units[*id].title,
            line: backlog.line(*id),
            branch: &delivery.branch,
            url: delivery.url.as_deref(),
            merged: *fate != BranchFate::Waiting,
            held: delivery.seen.held.as_deref(),
        });
        Self { report: backlog.report(), delivered: delivered.collect() }
    }
}

pub async fn exploring(context: &Context, args: ReportArgs) -> Result<Exit> {
    let (folder, backlog) = load(context, args.dir.as_deref()).await?;
    let drafts = backlog.draft_reports();
    if args.json {
        context.print_json(&json!({ "exploring": drafts, "structuralErrors": backlog.error_reports() }));
        return finish(context, backlog);
    }
    let mut page = Page { context, folder: &folder, backlog: &backlog, text: String::new() };
    page.errors();
    let described = drafts.iter().map(|draft| {
        let link = draft.link.map(|link| context.style().dim(&format!("  {}", text::one_line(link))));
        format!("{}{}\n  {}", draft.title, link.unwrap_or_default(), draft.excerpt).trim_end().to_owned()
    });
    page.group("Drafts", described.collect());
    page.text += match drafts.len() {
        0 => "\nThere are no drafts. Note an idea with `thirdshift add draft TITLE`.\n",
        _ => "\nA draft is not work yet. Think it through, then run `thirdshift graduate TITLE`.\n",
    };
    context.console.out(page.text.trim_start());
    finish(context, backlog)
}

/// Plain text that is also Markdown, since hosts render it.
struct Page<'a> {
    context: &'a Context,
    folder: &'a BacklogDir,
    backlog: &'a Backlog,
    text: String,
}

impl Page<'_> {
    fn units(&mut self) {
        let backlog = self.backlog;
        let style = self.context.style();
        let line = |id: UnitId| {
            let unit = &backlog.units[id];
            let needs = if unit.externals.is_empty() {
                String::new()
            } else {
                format!("; needs {}", unit.externals.join(", "))
            };
            let entry = backlog.entry(id);
            let priority = match entry.priority {
                usual if usual.is_usual() => String::new(),
                other => format!(", {} priority", other.name()),
            };
            format!("{} {}", unit.title, style.dim(&format!("({}{priority}{needs})", entry.kind.noun())))
        };
        self.group("Ready", backlog.ready_by_priority().into_iter().map(line).collect());

        let mut groups: Vec<String> = Vec::new();
        let mut group_of: FxHashMap<Vec<UnitId>, usize> = FxHashMap::default();
        for id in backlog.in_class(Class::Blocked) {
            let mut blockers: Vec<UnitId> = backlog.units[id].blockers.iter().map(|blocker| blocker.unit).collect();
            blockers.sort_unstable();
            blockers.dedup();
            let at = *group_of.entry(blockers).or_insert_with_key(|blockers| {
                let names: Vec<_> = blockers.iter().map(|id| backlog.name(*id)).collect();
                groups.push(style.yellow(&format!("After {}:", names.join(" + "))));
                groups.len() - 1
            });
            let _ = write!(groups[at], "\n  - {}", line(id));
        }
        self.counted_group("Blocked", backlog.in_class(Class::Blocked).count(), groups);
        self.group("External", backlog.in_class(Class::External).map(line).collect());
    }

    fn delivered(&mut self, delivered: &[(UnitId, DeliveredBranch, BranchFate)]) {
        let line = |(id, delivery, fate): &(UnitId, DeliveredBranch, BranchFate)| {
            let standing = match fate {
                _ if let Some(why) = &delivery.seen.held => format!("(held: {why})"),
                BranchFate::Waiting => {
                    format!("(waiting for merge: {})", delivery.url.as_ref().unwrap_or(&delivery.branch))
                }
                _ => "(merged: run `thirdshift ship --merged`)".into(),
            };
            format!("{} {}", self.backlog.units[*id].title, self.context.style().dim(&standing))
        };
        self.group("Delivered", delivered.iter().map(line).collect());
    }

    fn errors(&mut self) {
        self.group("Errors", self.backlog.errors().map(|error| self.describe(error)).collect());
    }

    /// Missing breakouts can be many, and must not bury the report.
    fn notices(&mut self) {
        let notices = self.backlog.diagnostics.iter().filter(|found| !found.is_error());
        let (missing, others): (Vec<_>, Vec<_>) = notices.partition(|notice| notice.code == Code::MissingBreakout);
        let mut lines: Vec<_> =
            others.iter().chain(missing.iter().take(3)).map(|notice| self.describe(notice)).collect();
        lines.extend(
            (missing.len() > 3).then(|| format!("{} more like that: see `thirdshift lint`.", missing.len() - 3)),
        );
        self.counted_group("Notices", missing.len() + others.len(), lines);
    }

    fn next(&mut self) {
        let ranking = self.backlog.recommend();
        let style = self.context.style();
        let _ = writeln!(self.text, "\n{}", style.bold("Next"));
        ranking.remark.into_iter().for_each(|remark| _ = writeln!(self.text, "{remark}"));
        for (at, pick) in ranking.recommendations.iter().enumerate() {
            let _ = writeln!(self.text, "{}. {}\n   {}", at + 1, style.green(&pick.title), pick.reason);
        }
    }

    fn describe(&self, found: &Diagnostic) -> String {
        let place = place(self.context, self.folder, found);
        let style = self.context.style();
        let place = if found.is_error() { style.red(&place) } else { style.dim(&place) };
        format!("{place}: {}: {}\n  {}", found.title, found.problem, found.remedy)
    }

    fn group(&mut self, title: &str, items: Vec<String>) {
        self.counted_group(title, items.len(), items);
    }

    fn counted_group(&mut self, title: &str, count: usize, items: Vec<String>) {
        if count > 0 {
            let _ = writeln!(self.text, "\n{}", self.context.style().bold(&format!("{title} ({count})")));
            items.iter().for_each(|item| self.text.extend(["- ", item, "\n"]));
        }
    }
}
