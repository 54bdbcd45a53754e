//! Other issues that a ticket or a pull request names, in each form that GitHub turns into a link.

use regex_lite::Regex;

use super::{Place, markdown};
use crate::rules::decisions::layout::plain_lines;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Reference {
    /// `owner/name`
    pub repository: String,
    pub number: u64,
}

/// What follows a lead such as `Depends on`: on its line, or in a list beneath a lead that stands alone.
pub fn blockers(body: &str, here: &Place) -> Vec<Reference> {
    let lead = Regex::new(r"^[-+*_#\s]*(?:\[[ x]\][*_\s]*)?(?:depends[ -]on|blocked[ -]by|requires)(.*)");
    let lead = lead.expect("the pattern is valid");
    let mut found = Vec::new();
    let mut is_listing = false;
    for line in prose(body).lines().filter(|line| !line.trim().is_empty()) {
        if let Some(rest) = lead.captures(line) {
            found.extend(leading(&rest[1], here));
            is_listing = words(&rest[1]).next().is_none();
        } else if is_listing {
            let listed = leading(line, here);
            is_listing = !listed.is_empty();
            found.extend(listed);
        }
    }
    found
}

/// What GitHub closes when the pull request with this description is merged.
pub fn closed_by(body: &str, here: &Place) -> Vec<Reference> {
    let closes = Regex::new(r"\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):? +(\S+)").expect("the pattern is valid");
    closes.captures_iter(&prose(body)).filter_map(|found| parse(words(&found[1]).next()?, here)).collect()
}

/// In lower case, without fenced code or a template's hidden examples.
fn prose(body: &str) -> String {
    plain_lines(&markdown::without_hidden(body)).to_lowercase().split("```").step_by(2).collect()
}

fn leading(text: &str, here: &Place) -> Vec<Reference> {
    let is_filler = |word: &str| ["and", "-", "+", "x"].contains(&word) || word.parse::<u8>().is_ok();
    words(text).filter(|word| !is_filler(word)).map_while(|word| parse(word, here)).collect()
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|c: char| c.is_whitespace() || ",;*&()[]<>".contains(c));
    words.map(|word| word.trim_matches(['.', ':', '_'])).filter(|word| !word.is_empty())
}

/// `#7`, `gh-7`, `owner/name#7`, or an address on the same server.
fn parse(word: &str, here: &Place) -> Option<Reference> {
    let (place, number) = if let Some(number) = word.strip_prefix('#').or(word.strip_prefix("gh-")) {
        (here.clone(), number)
    } else if let Some((link, rest)) = word.rsplit_once("/issues/").or(word.rsplit_once("/pull/")) {
        (Place::parse(link)?, rest.split(['/', '#', '?']).next()?)
    } else {
        let (repository, number) = word.split_once('#')?;
        (Place::parse(&format!("{}:{repository}", here.server))?, number)
    };
    (place.server == here.server).then_some(Reference { repository: place.repository, number: number.parse().ok()? })
}
