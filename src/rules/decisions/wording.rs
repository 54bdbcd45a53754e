//! Telling a sentence that asks for new work from a slip in the name of an entry.

use crate::base::text::{clip, one_line};
use crate::rules::backlog::folded;

/// What fits the subject of a commit.
const LONGEST_TITLE: usize = 72;
/// Two titles that share only these are not alike.
const FILLERS: [&str; 16] =
    ["a", "an", "and", "at", "by", "for", "in", "is", "it", "of", "on", "please", "the", "to", "when", "with"];

/// Whether it can be read as a request. One word, or a path, is a name that leads nowhere.
pub fn is_sentence(typed: &str) -> bool {
    let pieces: Vec<&str> = typed.split_whitespace().collect();
    let is_path = pieces.first().is_some_and(|first| first.contains(['/', '\\'])) && typed.ends_with(".md");
    let with_letters = pieces.iter().filter(|piece| piece.contains(char::is_alphabetic));
    !is_path && with_letters.map(|piece| words_in(piece)).sum::<usize>() >= 2
}

/// Chinese and Japanese have no spaces, and about two characters to a word.
pub fn words_in(run_of_text: &str) -> usize {
    let is_unspaced = |c: &char| matches!(c, '\u{3040}'..='\u{30ff}' | '\u{4e00}'..='\u{9fff}');
    (run_of_text.chars().filter(is_unspaced).count() / 2).max(1)
}

/// The first line of a request, or of a long line its first sentence.
pub fn title_of(request: &str) -> String {
    let line = one_line(request.trim().lines().next().unwrap_or_default());
    let opening = match line.split_once(". ") {
        Some((first, _)) if line.chars().count() > LONGEST_TITLE => first,
        _ => &line,
    };
    clip(opening.strip_suffix('.').unwrap_or(opening), LONGEST_TITLE)
}

/// How much of the two texts is the same, up to 1, if that is enough for `typed` to have meant `title`.
pub fn likeness(typed: &str, title: &str) -> Option<f64> {
    let typed = folded(&one_line(typed));
    let title = folded(title);
    let slips = (typed.chars().count() / 5).clamp(1, 6);
    if typed.len().abs_diff(title.len()) <= 3 * slips && strsim::osa_distance(&typed, &title) <= slips {
        return Some(1.0);
    }
    let typed_words = telling_words(&typed);
    let title_words = telling_words(&title);
    let shared = title_words.iter().filter(|word| typed_words.iter().any(|other| is_same_word(word, other))).count();
    let share = shared as f64 / typed_words.len().max(title_words.len()).max(1) as f64;
    let holds_title = shared == title_words.len() && (shared >= 2 || typed_words.len() <= 3);
    let is_in_title = shared >= typed_words.len();
    (shared > 0 && (holds_title || is_in_title || share > 0.6)).then_some(share)
}

fn telling_words(text: &str) -> Vec<&str> {
    let words = text.split(|c: char| !c.is_alphanumeric());
    words.filter(|word| !word.is_empty() && !FILLERS.contains(word)).collect()
}

/// But for one slip, or for an ending such as "ing".
fn is_same_word(one: &str, other: &str) -> bool {
    let (short, long) = if one.len() <= other.len() { (one, other) } else { (other, one) };
    let ending = long.len() - short.len();
    let has_slip = long.len() >= 4 && ending <= 1 && strsim::osa_distance(short, long) == 1;
    short == long || has_slip || short.len() >= 3 && ending <= 3 && long.starts_with(short)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_or_a_path_is_no_sentence() {
        for sentence in ["Fix it", "Fix the typo in README.md", "src/a.js leaks memory", "修复空输入时的崩溃"]
        {
            assert!(is_sentence(sentence), "{sentence}");
        }
        for name in ["", "export", "docs/my spec.md", "12 13", "#12 ?"] {
            assert!(!is_sentence(name), "{name}");
        }
    }

    #[test]
    fn slips_other_orders_and_extra_words_are_alike() {
        let title = "Sign in by email link";
        for typed in ["Sing in by emial link", "email sign-in", "Please build the sign in by email links today"] {
            assert!(likeness(typed, title).is_some(), "{typed}");
        }
        for typed in ["Fix the crash on empty input", "Send a weekly email", "In by the"] {
            assert!(likeness(typed, title).is_none(), "{typed}");
        }
    }

    #[test]
    fn a_title_is_the_start_of_a_request() {
        assert_eq!(title_of(" Fix the crash.\r\n\r\nIt is in parse()."), "Fix the crash");
        assert_eq!(title_of(&format!("Fix the crash. {}", "It is bad. ".repeat(9))), "Fix the crash");
        assert_eq!(title_of(&"x".repeat(99)).chars().count(), LONGEST_TITLE);
    }
}
