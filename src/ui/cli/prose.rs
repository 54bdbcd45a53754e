//! `run` and `night` take flags and free words on one line. This tells them apart.

use clap::{Arg, Command};

/// After this many plain words, a flag that we do not know is a word too.
const START_OF_A_SENTENCE: usize = 2;

/// One word of an item, or one flag with its value.
struct Piece<'a> {
    /// The flag's field name. `None` for a word.
    flag: Option<String>,
    words: &'a [String],
}

/// In a session nobody quotes, so in `/thirdshift:run Add a --json flag` every word belongs to the sentence.
pub fn with_sentence_kept_whole(line: &[String]) -> Vec<String> {
    let Some((command, pieces)) = split(line) else { return line.to_vec() };
    let is_word = |piece: &Piece| piece.flag.is_none();
    let (Some(first), Some(last)) = (pieces.iter().position(is_word), pieces.iter().rposition(is_word)) else {
        return line.to_vec();
    };
    let sentence = &pieces[first..=last];
    let opening: Vec<&String> = words_of(sentence).take_while(|word| !word.starts_with('-')).collect();
    let rest: Vec<&String> = sentence.iter().filter(|piece| is_word(piece)).flat_map(|piece| piece.words).collect();
    let says_only_the_end = rest.get(opening.len()).is_some_and(|word| ["until", "for"].contains(&word.as_str()));
    if opening.len() < START_OF_A_SENTENCE || says_only_the_end && rest.len() == opening.len() + 2 {
        return line.to_vec();
    }
    let mut kept = command.to_vec();
    kept.extend(words_of(&pieces[..first]).chain(words_of(&pieces[last + 1..])).cloned());
    kept.push("--".into());
    kept.extend(words_of(sentence).cloned());
    kept
}

/// The command with its flags alone, less those whose fields have these names.
pub fn flags_without(line: &[String], dropped: &[&str]) -> Vec<String> {
    let Some((command, mut pieces)) = split(line) else { return line.to_vec() };
    pieces.retain(|piece| piece.flag.as_deref().is_some_and(|flag| !dropped.contains(&flag)));
    command.iter().chain(words_of(&pieces)).cloned().collect()
}

fn words_of<'a>(pieces: &'a [Piece]) -> impl Iterator<Item = &'a String> {
    pieces.iter().flat_map(|piece| piece.words)
}

/// The words up to the command's name, and what follows. `None` for another command.
fn split(line: &[String]) -> Option<(&[String], Vec<Piece<'_>>)> {
    let at = if line.first()? == "-C" { 2 } else { 0 };
    let name = line.get(at).filter(|name| ["run", "night"].contains(&name.as_str()))?;
    let top = super::grammar();
    let mut grammar = top.find_subcommand(name)?.clone();
    grammar.build();

    let (command, mut rest) = line.split_at(at + 1);
    let mut pieces = Vec::new();
    let mut has_flags = true;
    while let [word, following @ ..] = rest {
        if has_flags && word == "--" {
            has_flags = false;
            rest = following;
            continue;
        }
        let flag = flag_named(&grammar, word).or(flag_named(&top, word)).filter(|_| has_flags);
        let takes_next = flag.is_some_and(|flag| takes_next(flag, word, following.first()));
        let (words, after) = rest.split_at(1 + usize::from(takes_next));
        pieces.push(Piece { flag: flag.map(|flag| flag.get_id().to_string()), words });
        rest = after;
    }
    Some((command, pieces))
}

fn flag_named<'a>(grammar: &'a Command, word: &str) -> Option<&'a Arg> {
    let mut flags = grammar.get_arguments();
    if let Some(long) = word.strip_prefix("--") {
        return flags.find(|flag| flag.get_long() == long.split('=').next());
    }
    let short = word.strip_prefix('-')?.chars().next()?;
    flags.find(|flag| flag.get_short() == Some(short) && (word.len() == 2 || flag.get_action().takes_values()))
}

fn takes_next(flag: &Arg, word: &str, next: Option<&String>) -> bool {
    let has_value = if word.starts_with("--") { word.contains('=') } else { word.len() > 2 };
    let is_value = next.is_some_and(|next| !next.starts_with('-') || flag.is_allow_hyphen_values_set());
    flag.get_action().takes_values() && !has_value && is_value
}

#[cfg(test)]
mod tests {
    use super::*;

    fn words(line: &str) -> Vec<String> {
        line.split(' ').map(Into::into).collect()
    }

    #[test]
    fn a_flag_inside_a_sentence_is_a_word() {
        for (typed, meant) in [
            ("run Add a --json flag --rigor light", "run --rigor light -- Add a --json flag"),
            ("run --max-usd 5 Add the flag --verbose", "run --max-usd 5 -- Add the flag --verbose"),
            ("night Handle the -v flag until 7 -j2", "night -j2 -- Handle the -v flag until 7"),
            ("night Waiting list --jobs 2 until 7", "night Waiting list --jobs 2 until 7"),
            ("night until 7 --all", "night --all -- until 7"),
            ("run export --bogus", "run export --bogus"),
            ("add bug A --json B", "add bug A --json B"),
        ] {
            assert_eq!(with_sentence_kept_whole(&words(typed)), words(meant));
        }
    }

    #[test]
    fn a_value_that_looks_like_an_item_stays_with_its_flag() {
        let line = words("-C app run light --rigor light -m x --intake -- --json");
        assert_eq!(flags_without(&line, &["message", "intake"]), words("-C app run --rigor light"));
    }
}
