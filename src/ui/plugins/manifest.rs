//! The slash commands and tools as the hosts are told of them. The build asks once, so no host start pays for it.

use serde::Serialize;
use serde_json::Value;
use tsify::Tsify;

use super::commands::{SLASH_PREFIX, TOOLS, subcommand};
use crate::ui::cli::{self, ALIASES};

/// A command that the command line cannot stand in for, from an agent's shell.
struct NeedsMod {
    commands: &'static [&'static str],
    /// Follows "since".
    need: &'static str,
    /// Follows "and that".
    instead: &'static str,
}

const NEED_THE_MOD: [NeedsMod; 4] = [
    NeedsMod {
        commands: &["intake", "revise lore"],
        need: "only the mod can tell what the person said from what you say",
        instead: "in a terminal, `thirdshift run` works without an interview",
    },
    NeedsMod {
        commands: &["agree", "run", "run --address", "night"],
        need: "only the mod can put the question to the person",
        instead: "`thirdshift {command}` works in a terminal",
    },
    NeedsMod {
        commands: &[
            "review",
            "review code",
            "review code --no-fix",
            "review plan",
            "review spec",
            "revise",
            "revise docs",
        ],
        need: "it spends money, and only the mod can tell that the person asked",
        instead: "`thirdshift {command}` works in a terminal",
    },
    NeedsMod {
        commands: &["shift"],
        need: "it is the mod that keeps a session working",
        instead: "in a terminal, `thirdshift night` works without a session",
    },
];

#[derive(Serialize, Tsify)]
pub struct Manifest {
    pub commands: Vec<SlashCommand>,
    pub tools: Vec<ToolListing>,
}

#[derive(Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct SlashCommand {
    pub name: String,
    pub description: String,
    /// Where the skill goes in the package.
    pub skill_path: String,
    /// Claude Code lists it. The mod answers in its place, so the text is read only beside a brief, or where mods are off.
    pub skill: String,
}

#[derive(Serialize, Tsify)]
pub struct ToolListing {
    pub name: String,
    pub description: String,
    #[tsify(type = "{ properties: Record<string, unknown>; [keyword: string]: unknown }")]
    pub schema: Value,
}

pub fn manifest() -> Manifest {
    let grammar = cli::grammar();
    let names: Vec<&str> =
        grammar.get_subcommands().filter(|c| !c.is_hide_set()).map(|c| c.get_name()).chain(["help"]).collect();
    let own = names.iter().map(|name| (*name, std::slice::from_ref(name)));
    let listing = |tool: &super::commands::Tool| ToolListing {
        name: tool.name.into(),
        description: tool.description.into(),
        schema: tool.schema(),
    };
    Manifest {
        commands: own.chain(ALIASES.iter().copied()).map(|(name, words)| slash_command(name, words)).collect(),
        tools: TOOLS.iter().map(listing).collect(),
    }
}

fn slash_command(name: &str, words: &[&str]) -> SlashCommand {
    let description = match words {
        ["help"] => "List Thirdshift's commands".to_owned(),
        [own] if *own == name => subcommand(words).get_about().map(ToString::to_string).unwrap_or_default(),
        _ => format!("The same as /{SLASH_PREFIX}{}", words.join(" ")),
    };
    let skill = skill(&description, &words.join(" "));
    SlashCommand {
        name: format!("{SLASH_PREFIX}{name}"),
        description,
        skill_path: format!("skills/{name}/SKILL.md"),
        skill,
    }
}

/// The skill allows its agent the one command line that it names, for that turn.
fn skill(description: &str, command: &str) -> String {
    let (fallback, allowed) = match NEED_THE_MOD.iter().find(|group| group.commands.contains(&command)) {
        Some(NeedsMod { need, instead, .. }) => {
            (include_str!("skill-needs-mod.md").replace("{need}", need).replace("{instead}", instead), "doctor")
        }
        None => (include_str!("skill-through-cli.md").to_owned(), command),
    };
    include_str!("skill.md")
        .replace("{fallback}", &fallback)
        .replace("{allowed}", &format!("Bash(thirdshift {allowed}), Bash(thirdshift {allowed} *)"))
        .replace("{command}", command)
        .replace("{description}", &Value::from(description).to_string())
}
