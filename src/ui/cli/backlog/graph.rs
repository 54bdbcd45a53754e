//! `graph`: an arrow leads from a unit to one that waits for it.

use std::fmt::Write;

use clap::{Args, ValueEnum};
use serde_json::json;

use super::{finish, load, place};
use crate::base::failure::{Exit, Result};
use crate::rules::backlog::{Backlog, Class};
use crate::system::context::Context;

#[derive(Args)]
pub struct GraphArgs {
    /// The project [default: found upward from the current folder]
    dir: Option<String>,
    /// The language to print
    #[arg(long, value_enum, default_value = "mermaid")]
    format: Format,
    /// Print nodes and edges as JSON
    #[arg(long, conflicts_with = "format")]
    json: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Mermaid,
    Dot,
}

/// Each class's name and fill, in the order of [`Class`].
const CLASSES: [(&str, &str); 4] =
    [("ready", "#d3f2d9"), ("blocked", "#e8e8ec"), ("external", "#fdeec2"), ("error", "#fbd5d5")];

pub async fn graph(context: &Context, args: GraphArgs) -> Result<Exit> {
    let (folder, backlog) = load(context, args.dir.as_deref()).await?;
    match args.format {
        _ if args.json => {
            let node = |id: usize| {
                let unit = &backlog.units[id];
                json!({ "id": id, "index": unit.entry.index, "title": unit.title, "class": unit.class })
            };
            let edges: Vec<_> = edges(&backlog).map(|(from, to)| json!({ "from": from, "to": to })).collect();
            context.print_json(&json!({ "nodes": backlog.ids().map(node).collect::<Vec<_>>(), "edges": edges }));
        }
        Format::Mermaid => context.console.out(&mermaid(&backlog)),
        Format::Dot => context.console.out(&dot(&backlog)),
    }
    for error in backlog.errors() {
        context.console.err(&format!("{}: {}: {}\n", place(context, &folder, error), error.title, error.problem));
    }
    finish(context, backlog)
}

fn mermaid(backlog: &Backlog) -> String {
    let mut text = String::from("flowchart LR\n");
    for id in backlog.ids() {
        let _ = write!(text, "  u{id}[\"");
        for character in backlog.name(id).chars() {
            match character {
                '"' | '#' | '<' | '>' | '&' | '`' | '%' | '\\' | '$' => _ = write!(text, "#{};", character as u32),
                plain => text.push(plain),
            }
        }
        let _ = writeln!(text, "\"]:::{}", look(backlog.units[id].class).0);
    }
    edges(backlog).for_each(|(from, to)| _ = writeln!(text, "  u{from} --> u{to}"));
    CLASSES.iter().for_each(|(name, fill)| _ = writeln!(text, "  classDef {name} fill:{fill},color:#111"));
    text
}

fn dot(backlog: &Backlog) -> String {
    let mut text = String::from("digraph backlog {\n  rankdir=LR;\n  node [shape=box, style=\"rounded,filled\"];\n");
    for id in backlog.ids() {
        let label = backlog.name(id).replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;");
        let (class, fill) = look(backlog.units[id].class);
        let _ = writeln!(text, "  u{id} [label=\"{label}\", class=\"{class}\", fillcolor=\"{fill}\"];");
    }
    edges(backlog).for_each(|(from, to)| _ = writeln!(text, "  u{from} -> u{to};"));
    text + "}\n"
}

fn edges(backlog: &Backlog) -> impl Iterator<Item = (usize, usize)> {
    backlog.ids().flat_map(|from| backlog.dependents(from).into_iter().map(move |to| (from, to)))
}

fn look(class: Class) -> (&'static str, &'static str) {
    CLASSES[class as usize]
}
