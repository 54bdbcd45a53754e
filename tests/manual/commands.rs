//! The commands and their options as Markdown, from clap's grammar.

use std::collections::BTreeMap;

use clap::{Arg, Command};
use thirdshift::ui::cli::{ALIASES, grammar};

use crate::listed;

/// An option that this many commands describe in the same words is described once for all.
const SHARED_BY: usize = 3;

struct Entry {
    /// Such as `review code`.
    name: String,
    about: String,
    operands: Vec<Parameter>,
    /// Without those that it has from `parent`.
    options: Vec<Parameter>,
    /// The command whose options it takes as well.
    parent: Option<String>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Parameter {
    /// Such as `--jobs`, or `[ITEM…]`.
    name: String,
    /// Such as `-j, --jobs N`.
    usage: String,
    help: String,
}

pub fn reference() -> String {
    let mut root = grammar();
    root.build();
    let mut entries = Vec::new();
    collect(&root, None, &mut entries);
    entries.sort_by(|one, other| one.name.cmp(&other.name));
    let shared = shared_options(&entries);

    let mut text: String = entries.iter().map(|entry| entry.section(&shared)).collect();
    text += "## Shared options\n\n";
    text.extend(shared.iter().map(Parameter::line));
    text
}

pub fn aliases() -> String {
    let mut by_meaning: BTreeMap<String, Vec<String>> = BTreeMap::new();
    for (alias, words) in ALIASES {
        by_meaning.entry(words.join(" ")).or_default().push(alias.to_string());
    }
    by_meaning.iter().map(|(meaning, names)| format!("- {}: `{meaning}`\n", listed(names))).collect()
}

/// Adds the subcommands of `command`, which is the root unless it has a `name`.
fn collect(command: &Command, name: Option<&str>, entries: &mut Vec<Entry>) {
    let inherited = options_of(command);
    for inner in command.get_subcommands().filter(|inner| inner.get_name() != "help") {
        let full_name = name.map_or(inner.get_name().to_string(), |name| format!("{name} {}", inner.get_name()));
        let mut options = options_of(inner);
        let has_all = !inherited.is_empty() && inherited.iter().all(|option| options.contains(option));
        if has_all {
            options.retain(|option| !inherited.contains(option));
        }
        entries.push(Entry {
            name: full_name.clone(),
            about: inner.get_about().unwrap_or_else(|| panic!("{full_name} has no help")).to_string(),
            operands: inner.get_positionals().filter(|arg| !arg.is_hide_set()).map(Parameter::operand).collect(),
            options,
            parent: name.filter(|_| has_all).map(String::from),
        });
        collect(inner, Some(&full_name), entries);
    }
}

/// Without those that every command has.
fn options_of(command: &Command) -> Vec<Parameter> {
    let is_universal = |arg: &Arg| ["help", "version", "start_in"].contains(&arg.get_id().as_str());
    let shown = command.get_arguments().filter(|arg| !arg.is_positional() && !arg.is_hide_set() && !is_universal(arg));
    shown.map(Parameter::option).collect()
}

/// At most one for each name, so that a name alone finds it.
fn shared_options(entries: &[Entry]) -> Vec<Parameter> {
    let mut uses: BTreeMap<&Parameter, usize> = BTreeMap::new();
    for option in entries.iter().flat_map(|entry| &entry.options) {
        *uses.entry(option).or_default() += 1;
    }
    let mut common: Vec<_> = uses.into_iter().filter(|(_, count)| *count >= SHARED_BY).collect();
    common.sort_by_key(|(option, count)| (option.name.clone(), std::cmp::Reverse(*count)));
    common.dedup_by_key(|(option, _)| option.name.clone());
    common.into_iter().map(|(option, _)| option.clone()).collect()
}

impl Entry {
    fn section(&self, shared: &[Parameter]) -> String {
        let (common, own): (Vec<_>, Vec<_>) = self.options.iter().partition(|option| shared.contains(option));
        let operands: String = self.operands.iter().map(|operand| format!(" {}", operand.usage)).collect();
        let mut text = format!("## {0}\n\n`thirdshift {0}{operands}`\n\n{1}.", self.name, self.about);
        if let Some(parent) = &self.parent {
            text += &format!(" It takes `{parent}`'s options.");
        }
        if !common.is_empty() {
            let names: Vec<String> = common.iter().map(|option| option.name.clone()).collect();
            text += &format!(" [Shared options](#shared-options): {}.", listed(&names));
        }
        let lines: String = self.operands.iter().chain(own).map(Parameter::line).collect();
        format!("{}\n\n", format!("{text}\n\n{lines}").trim_end())
    }
}

impl Parameter {
    fn operand(arg: &Arg) -> Self {
        let is_repeated = arg.get_num_args().is_some_and(|count| count.max_values() > 1);
        let value = value_of(arg) + if is_repeated { "…" } else { "" };
        let name = if arg.is_required_set() { value } else { format!("[{value}]") };
        Self { usage: name.clone(), name, help: help_of(arg) }
    }

    fn option(arg: &Arg) -> Self {
        let name = format!("--{}", arg.get_long().unwrap());
        let short = arg.get_short().map(|letter| format!("-{letter}, ")).unwrap_or_default();
        let value = match arg.get_num_args().filter(|count| count.takes_values()) {
            None => String::new(),
            Some(count) if count.min_values() == 0 => format!(" [{}]", value_of(arg)),
            Some(_) => format!(" {}", value_of(arg)),
        };
        Self { usage: format!("{short}{name}{value}"), name, help: help_of(arg) }
    }

    fn line(&self) -> String {
        format!("- `{}`: {}\n", self.usage, self.help)
    }
}

/// Its choices, or else its placeholder.
fn value_of(arg: &Arg) -> String {
    let choices = arg.get_possible_values();
    if choices.is_empty() {
        return arg.get_value_names().map_or(arg.get_id().as_str().to_uppercase(), |names| names[0].to_string());
    }
    choices.iter().map(|choice| choice.get_name()).collect::<Vec<_>>().join("|")
}

/// Its help as sentences.
fn help_of(arg: &Arg) -> String {
    let help = arg.get_help().unwrap_or_else(|| panic!("{} has no help", arg.get_id())).to_string();
    if let Some((sentence, default)) = help.split_once(" [default") {
        return format!("{sentence}. Default{}.", default.trim_end_matches(']'));
    }
    match arg.get_default_values() {
        [default] if arg.get_action().takes_values() => format!("{help}. Default: {}.", default.display()),
        _ => format!("{help}."),
    }
}
