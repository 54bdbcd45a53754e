//! An agent's `git commit` first passes the project's typecheck. This stops a slip; a script could still commit.

use crate::base::failure::Result;
use crate::base::paths;
use crate::project::Project;
use crate::rules::prose::is_prose;
use crate::system::git::Git;
use crate::system::machine::Machine;
use crate::system::places::Repository;
use crate::work::consent::shown;
use crate::work::consent::shown::CHECK;

pub enum Ruling {
    Pass,
    Refuse(String),
    /// There is a typecheck, which no person here has seen.
    Unshown,
}

/// For the shell command `line`, run in `dir`, of a session in `repository`. One that makes no commit costs nothing.
pub async fn rule(machine: &dyn Machine, repository: &Repository, dir: &str, line: &str) -> Result<Ruling> {
    let Some(place) = commit_dir(line) else { return Ok(Ruling::Pass) };
    let place = place.strip_prefix("~/").map_or(place.clone(), |rest| paths::join(&machine.facts().home, rest));
    let native = |path: &str| paths::from_native(path, machine.facts().platform);
    let project = Project::load(machine, &paths::join(&native(dir), &native(&place))).await?;
    let check = project.configured_checks(machine).await?.into_iter().find(|check| check.name == CHECK);
    let (Some(check), Some(there)) = (check, &project.repository) else { return Ok(Ruling::Pass) };
    if machine.real_path(&there.common_dir).await? != machine.real_path(&repository.common_dir).await? {
        return Ok(Ruling::Pass);
    }
    let uncommitted = Git::inside(machine, &there.root).uncommitted_files().await?;
    if uncommitted.iter().all(|path| is_prose(path)) {
        return Ok(Ruling::Pass);
    } else if !shown::was_shown(machine, repository, &check).await? {
        return Ok(Ruling::Unshown);
    }
    Ok(check.run(machine, &project.root).await.map_or(Ruling::Pass, |red| {
        Ruling::Refuse(format!(
            "Thirdshift ran none of this command: it commits, and the typecheck (`{}`) fails. \
             Fix that, then commit in a command of its own.\n{}",
            red.line, red.log
        ))
    }))
}

/// Where `line` first commits, from where it starts. `None` if it does not.
pub fn commit_dir(line: &str) -> Option<String> {
    if !line.contains("commit") {
        return None;
    }
    let mut dir = String::new();
    for command in simple_commands(line) {
        let is_lead_in = |word: &&String| {
            word.contains('=')
                || ["env", "command", "exec", "time", "then", "else", "do", "if", "!", "{"].contains(&word.as_str())
        };
        let mut words = command.iter().skip_while(is_lead_in).map(String::as_str);
        match words.next().map(|program| paths::file_name(program).trim_end_matches(".exe")) {
            Some("cd" | "pushd") => dir = moved(&dir, words.next().unwrap_or("~/")),
            Some("sh" | "bash" | "zsh") => {
                let script = words.skip_while(|word| !(word.starts_with('-') && word.ends_with('c'))).nth(1);
                if let Some(inner) = script.and_then(commit_dir) {
                    return Some(moved(&dir, &inner));
                }
            }
            Some("git") => {
                let mut place = dir.clone();
                loop {
                    match words.next() {
                        Some("-C") => place = moved(&place, words.next().unwrap_or_default()),
                        Some("-c" | "--git-dir" | "--work-tree" | "--namespace") => drop(words.next()),
                        Some(option) if option.starts_with('-') => {}
                        Some("commit") if !words.any(|word| ["--dry-run", "--help"].contains(&word)) => {
                            return Some(place);
                        }
                        _ => break,
                    }
                }
            }
            _ => {}
        }
    }
    None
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
