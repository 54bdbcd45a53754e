//! What a shell line does that could make a commit.

use crate::base::paths;

const LEAD_INS: [&str; 10] = ["env", "command", "exec", "time", "then", "else", "do", "if", "!", "{"];
const BLOCK_OPENERS: [&str; 6] = ["if", "case", "while", "until", "for", "select"];
const BLOCK_CLOSERS: [&str; 4] = ["fi", "esac", "done", "}"];
/// With one of these, git or a script only says what it would do.
const LOOKING_ONLY: [&str; 2] = ["--dry-run", "--help"];

pub struct Step {
    /// From where the line starts.
    pub dir: String,
    pub act: Act,
}

pub enum Act {
    Commit,
    /// It runs this file.
    Script(String),
    /// It runs the script of this name in `package.json`.
    PackageScript(String),
}

/// In their order.
pub fn steps(line: &str) -> Vec<Step> {
    steps_of(&simple_commands(line))
}

/// Those that a script always takes in this repository. To refuse one that may not commit would trap the agent.
pub fn sure_steps(script: &str) -> Vec<Step> {
    let unguarded: String = script.split_inclusive('\n').filter(|line| !is_guarded(line.trim())).collect();
    let mut commands = simple_commands(&unguarded);
    // Such as a test, which commits in a repository of its own.
    if commands.iter().any(|command| makes_a_repository(command)) {
        return Vec::new();
    }
    drop_blocks(&mut commands);
    steps_of(&commands)
}

/// As in `[ -n "$SAVE" ] && git commit`. A line that opens a block has to stay, for the block to be seen.
fn is_guarded(line: &str) -> bool {
    (line.starts_with('[') || line.starts_with("test ")) && !line.ends_with('{')
}

fn makes_a_repository(command: &[String]) -> bool {
    let has = |wanted: &str| command.iter().any(|word| word == wanted);
    has("git") && !has("commit") && (has("init") || has("clone"))
}

/// Drops what is in a function, a loop or a condition.
fn drop_blocks(commands: &mut Vec<Vec<String>>) {
    let mut depth: usize = 0;
    commands.retain(|command| {
        let mut words = command.iter().map(String::as_str);
        let keyword = words.find(|word| !["then", "else", "do", "{"].contains(word)).unwrap_or_default();
        depth += usize::from(BLOCK_OPENERS.contains(&keyword));
        depth += usize::from(command.iter().any(|word| word == "{"));
        depth = depth.saturating_sub(BLOCK_CLOSERS.contains(&keyword).into());
        depth == 0
    });
}

fn steps_of(commands: &[Vec<String>]) -> Vec<Step> {
    let mut found = Vec::new();
    let mut dir = String::new();
    for command in commands {
        let is_lead_in = |word: &&str| word.contains('=') || LEAD_INS.contains(word);
        let words: Vec<&str> = command.iter().map(String::as_str).skip_while(is_lead_in).collect();
        let Some((program, arguments)) = words.split_first() else { continue };
        let here = |act| Step { dir: dir.clone(), act };
        let is_inline_flag = |word: &&str| word.starts_with('-') && word.ends_with('c');
        let mut operands = arguments.iter().filter(|word| !word.starts_with('-')).map(|word| word.to_string());
        match paths::file_name(program).trim_end_matches(".exe") {
            _ if arguments.iter().any(|word| LOOKING_ONLY.contains(word)) => {}
            // This only checks a script's syntax.
            "sh" | "bash" | "zsh" if arguments.first() == Some(&"-n") => {}
            "cd" | "pushd" => dir = moved(&dir, arguments.first().unwrap_or(&"~/")),
            "git" => found.extend(commit_dir(&dir, arguments).map(|dir| Step { dir, act: Act::Commit })),
            "sh" | "bash" | "zsh" | "source" | "." => match arguments.iter().position(is_inline_flag) {
                Some(flag) => {
                    let inner = steps(arguments.get(flag + 1).unwrap_or(&""));
                    found.extend(inner.into_iter().map(|step| Step { dir: moved(&dir, &step.dir), ..step }));
                }
                None => found.extend(operands.next().map(Act::Script).map(here)),
            },
            "npm" | "pnpm" | "yarn" | "bun" => {
                let name = operands.find(|word| word != "run" && word != "run-script");
                found.extend(name.map(Act::PackageScript).map(here));
            }
            _ if program.contains('/') => found.push(here(Act::Script(program.to_string()))),
            _ => {}
        }
    }
    found
}

/// Where git commits with these arguments. `None` if it does something else.
fn commit_dir(dir: &str, arguments: &[&str]) -> Option<String> {
    let mut place = dir.to_owned();
    let mut words = arguments.iter().copied();
    loop {
        match words.next()? {
            "-C" => place = moved(&place, words.next()?),
            "-c" | "--git-dir" | "--work-tree" | "--namespace" => _ = words.next(),
            option if option.starts_with('-') => {}
            "commit" => return Some(place),
            _ => return None,
        }
    }
}

/// A place that only the shell could work out is taken to be here.
fn moved(dir: &str, to: &str) -> String {
    match to {
        _ if to.is_empty() || to.contains(['$', '`']) => dir.into(),
        _ if dir.is_empty() || paths::is_absolute(to) || to.starts_with("~/") => to.into(),
        _ => format!("{dir}/{to}"),
    }
}

/// The words of each command, up to a here-document, whose lines are text.
fn simple_commands(line: &str) -> Vec<Vec<String>> {
    let mut commands = Vec::new();
    let mut words = Vec::new();
    let mut word = String::new();
    let mut quote = None;
    let mut chars = line.chars();
    let mut marker = None::<String>;
    loop {
        let next = chars.next();
        match (quote, next) {
            (Some(open), Some(c)) if c == open => quote = None,
            (None | Some('"'), Some('\\')) => word.extend(chars.next().filter(|c| *c != '\n')),
            (Some(_), Some(c)) => word.push(c),
            (None, Some(c @ ('"' | '\''))) => quote = Some(c),
            (None, Some('#')) if word.is_empty() => chars = chars.as_str().trim_start_matches(|c| c != '\n').chars(),
            (None, Some(c)) if !c.is_whitespace() && !";&|()".contains(c) => word.push(c),
            _ => {
                let opener = words.last().filter(|last: &&String| ["<<", "<<-"].contains(&last.as_str()));
                let named = word.strip_prefix("<<").map(|rest| rest.trim_start_matches('-')).or(opener.map(|_| &*word));
                marker = named.filter(|name| !name.is_empty() && !name.starts_with('<')).map(Into::into).or(marker);
                words.extend((!word.is_empty()).then(|| std::mem::take(&mut word)));
                if next.is_none_or(|c| c != ' ' && c != '\t') {
                    commands.push(std::mem::take(&mut words));
                }
                if let Some(end) = marker.take_if(|_| next == Some('\n')) {
                    let text = chars.as_str().split_inclusive('\n').take_while(|line| line.trim() != end);
                    chars = chars.as_str()[text.map(str::len).sum()..].chars();
                }
                if next.is_none() {
                    return commands;
                }
            }
        }
    }
}
