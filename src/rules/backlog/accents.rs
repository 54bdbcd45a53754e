//! An accented letter may be stored as one character or as several.
//!
//! Only Unicode's table of pairs is used, which takes 10 KB. Full normalisation would not fit the small core.

use unicode_normalization::char::compose;

/// `name` in lower case and with whole letters, which is how a Mac compares file names.
pub fn folded(name: &str) -> String {
    if name.is_ascii() {
        return name.to_ascii_lowercase();
    }
    let mut folded = String::with_capacity(name.len());
    name.chars().for_each(|character| push_folded(&mut folded, character));
    folded
}

pub fn push_folded(text: &mut String, character: char) {
    let last = text.chars().next_back();
    match last.and_then(|last| compose(last, character)) {
        Some(whole) => {
            text.pop();
            text.push(whole);
        }
        None => text.extend(character.to_lowercase()),
    }
}

#[cfg(test)]
mod tests {
    use unicode_normalization::UnicodeNormalization;

    use super::folded;

    #[test]
    fn a_name_folds_the_same_however_its_letters_are_stored() {
        for name in ["Café", "Tiếng Việt", "Știință", "Ἀθῆναι", "Йод", "İzmir", "バグ", "한글"]
        {
            let in_pieces: String = name.nfd().collect();
            assert_ne!(in_pieces, name);
            assert_eq!(folded(&in_pieces), folded(name));
        }
    }
}
