//! Slash commands and agents' tools. Every CLI command is a slash command; the tables hold only what differs.

use clap::ArgAction;
use serde_json::{Map, Value, json};

use crate::base::failure::{Exit, Failure};
use crate::system::context::Context;
use crate::ui::cli::{self, HostState};
use crate::work::consent::intake;
use crate::work::night::goal;

pub const SLASH_PREFIX: &str = "thirdshift:";

/// Commands whose output the session's agent reads too, since the person's next message is likely about it.
const SHARED_WITH_AGENT: &[&str] = &["ready", "exploring", "graph", "lint", "doctor", "report"];

/// What an agent may call. Each tool costs every session some context, so descriptions are short.
pub const TOOLS: &[Tool] = &[
    Tool {
        name: "ready",
        description: "Show the backlog: what can be built now, what waits and for what, and what to do next.",
        action: Action::Command { words: &["ready"], parameters: &[] },
    },
    Tool {
        name: "add",
        description: "Add an entry to the backlog. Use this instead of editing an index.",
        action: Action::Command {
            words: &["add"],
            parameters: &["kind", "title", "summary", "requires", "external", "section", "breakout"],
        },
    },
    Tool {
        name: "ship",
        description: "Move a finished backlog entry or slice to the history, and remove every link to it.",
        action: Action::Command { words: &["ship"], parameters: &["title", "note", "commit"] },
    },
    Tool {
        name: "graduate",
        description: "Turn a backlog draft into a feature.",
        action: Action::Command { words: &["graduate"], parameters: &["title", "requires", "external", "section"] },
    },
    Tool {
        name: "lint",
        description: "Check the backlog's files after editing them by hand.",
        action: Action::Command { words: &["lint"], parameters: &["fix"] },
    },
    Tool {
        name: "shift",
        description: "When asked to keep working unattended until some time, propose a shift. The person confirms it.",
        action: Action::Command { words: &["shift", "start"], parameters: &["until", "span"] },
    },
    Tool {
        name: "tonight",
        description: "When asked to make a goal, spec or epic tonight's work: read the code, split the work into entries \
                      that can each be built, tested and reviewed alone, and propose the night. The person confirms it.",
        action: Action::Tonight,
    },
    Tool {
        name: "init",
        description: "Start a backlog in this project.",
        action: Action::Command { words: &["init"], parameters: &["ignore"] },
    },
    Tool {
        name: "lore",
        description: "Hand over what went wrong. Call it only when a Thirdshift brief says to.",
        action: Action::Command { words: &["revise", "lore"], parameters: &["event"] },
    },
    Tool {
        name: "correct",
        description: "Propose a corrected install or check command. Call it only when a Thirdshift brief says to.",
        action: Action::Correct,
    },
    Tool {
        name: "record",
        description: "Save the decisions of an intake. Call it only when a Thirdshift brief says to.",
        action: Action::Record,
    },
];

pub struct Tool {
    pub name: &'static str,
    pub description: &'static str,
    pub action: Action,
}

pub enum Action {
    /// Runs this command. The tool's parameters are these arguments of it, by their field names.
    Command { words: &'static [&'static str], parameters: &'static [&'static str] },
    /// Saves an intake, whose input no command line could carry.
    Record,
    /// Adds entries that depend on each other, and puts a night of them to the person.
    Tonight,
    /// Puts a changed command to the person, and after their yes starts the work that had failed.
    Correct,
}

/// The command line that `/name typed` stands for.
pub fn slash_arguments(name: &str, typed: &str) -> Option<Vec<String>> {
    let name = name.strip_prefix(SLASH_PREFIX)?;
    Some(std::iter::once(name.to_owned()).chain(split_words(typed)).collect())
}

pub fn is_shared_with_agent(slash_name: &str) -> bool {
    slash_name.strip_prefix(SLASH_PREFIX).is_some_and(|name| SHARED_WITH_AGENT.contains(&name))
}

/// Splits at white space. People type prose here, so a quote groups only if it starts a word and
/// its twin ends one, and a backslash is a backslash.
fn split_words(typed: &str) -> Vec<String> {
    let mut words = Vec::new();
    let mut rest = typed.trim_start();
    while !rest.is_empty() {
        let plain = || rest.split_once(char::is_whitespace).unwrap_or((rest, ""));
        let (word, after) = quoted(rest).unwrap_or_else(plain);
        words.push(word.to_owned());
        rest = after.trim_start();
    }
    words
}

fn quoted(text: &str) -> Option<(&str, &str)> {
    let pairs = [('"', '"'), ('\'', '\''), ('“', '”'), ('‘', '’')];
    let (inside, close) = pairs.into_iter().find_map(|(open, close)| Some((text.strip_prefix(open)?, close)))?;
    let mut splits = inside.match_indices(close).map(|(at, quote)| (&inside[..at], &inside[at + quote.len()..]));
    splits.find(|(_, after)| after.chars().next().is_none_or(char::is_whitespace))
}

pub async fn run_tool(context: Context, host: &HostState, name: &str, input: Value) -> Exit {
    let command = match TOOLS.iter().find(|tool| tool.name == name).map(|tool| &tool.action) {
        None => Err(Failure::usage(format!("Thirdshift has no tool named {name}."))),
        Some(Action::Record) => Box::pin(intake::record(&context, &host.witness, input)).await,
        Some(Action::Tonight) => Box::pin(goal::split(&context, input)).await.map(Some),
        Some(Action::Correct) => return Box::pin(correct(context, host, &input)).await,
        Some(Action::Command { words, parameters }) => Ok(Some(command_line(words, parameters, &input))),
    };
    match command {
        Ok(Some(words)) => cli::run_in(context, Some(host), &words).await,
        Ok(None) => Exit::Done,
        Err(failure) => cli::conclude(&*context.console, Err(failure)),
    }
}

async fn correct(context: Context, host: &HostState, input: &Value) -> Exit {
    let exit =
        cli::run_in(context.clone(), Some(host), &command_line(&["onboard", "--no-pins"], &["set"], input)).await;
    let session = context.session().filter(|_| exit == Exit::Done);
    match session.and_then(|session| host.witness.take_retry(&session.id)) {
        Some(again) => cli::run_in(context, Some(host), &again).await,
        None => exit,
    }
}

impl Tool {
    pub fn schema(&self) -> Value {
        let (words, parameters) = match self.action {
            Action::Record => return intake::tool_schema(),
            Action::Tonight => return goal::tool_schema(),
            Action::Correct => (&["onboard"][..], &["set"][..]),
            Action::Command { words, parameters } => (words, parameters),
        };
        let arguments = arguments_of(words, parameters);
        let required: Vec<_> = arguments.iter().filter(|a| a.is_required_set()).map(|a| a.get_id().as_str()).collect();
        let properties: Map<_, _> = arguments.iter().map(|a| (a.get_id().to_string(), property(a))).collect();
        json!({ "type": "object", "properties": properties, "required": required })
    }
}

fn property(argument: &clap::Arg) -> Value {
    let choices: Vec<_> = argument.get_possible_values().iter().map(|value| value.get_name().to_owned()).collect();
    let mut property = match argument.get_action() {
        ArgAction::SetTrue => json!({ "type": "boolean" }),
        ArgAction::Append => json!({ "type": "array", "items": { "type": "string" } }),
        _ if choices.is_empty() => json!({ "type": "string" }),
        _ => json!({ "type": "string", "enum": choices }),
    };
    property["description"] = argument.get_help().map(ToString::to_string).unwrap_or_default().into();
    property
}

/// opencode calls every parameter required, so an empty value means "not given". No value can become an option.
fn command_line(words: &[&str], parameters: &[&str], input: &Value) -> Vec<String> {
    let mut options: Vec<String> = words.iter().map(|word| word.to_string()).collect();
    let mut positionals = vec!["--".to_owned()];
    for argument in arguments_of(words, parameters) {
        let given = &input[argument.get_id().as_str()];
        for value in given.as_array().map_or(std::slice::from_ref(given), Vec::as_slice) {
            let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
            match argument.get_long() {
                _ if value.is_null() || text.is_empty() => {}
                None => positionals.push(text),
                Some(long) if argument.get_action().takes_values() => options.push(format!("--{long}={text}")),
                Some(long) => options.extend((text == "true").then(|| format!("--{long}"))),
            }
        }
    }
    [options, positionals].concat()
}

fn arguments_of(words: &[&str], parameters: &[&str]) -> Vec<clap::Arg> {
    let command = subcommand(words);
    let named = |id: &&str| command.get_arguments().find(|argument| argument.get_id() == id).cloned();
    parameters.iter().map(|id| named(id).expect("a tool's parameters are arguments of its command")).collect()
}

pub(super) fn subcommand(words: &[&str]) -> clap::Command {
    let mut command = cli::grammar();
    for word in words {
        let Some(inner) = command.find_subcommand(word) else { break };
        command = inner.clone();
        command.build();
    }
    command
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn prose_and_windows_paths_survive_splitting() {
        assert_eq!(split_words(r#" bug "Don't  panic" C:\a\b it's "#), ["bug", "Don't  panic", r"C:\a\b", "it's"]);
        assert_eq!(split_words("'tis “two words” 'user's name'"), ["tis “two words” 'user's name"]);
        assert_eq!(split_words("“two words” \"open"), ["two words", "\"open"]);
    }
}
