//! An accented letter may be stored as one character or as two. Unicode's tables are too large for the small core,
//! so this knows the letters of Europe's alphabets, kana and Hangul.

/// A combining mark, the letters that take it, and what they become.
const LETTERS: [(char, &str, &str); 13] = [
    ('\u{300}', "aeiou", "àèìòù"),
    ('\u{301}', "aeiouyclnrszαεηιουω", "áéíóúýćĺńŕśźάέήίόύώ"),
    ('\u{302}', "aeiouwy", "âêîôûŵŷ"),
    ('\u{303}', "aino", "ãĩñõ"),
    ('\u{304}', "aeiou", "āēīōū"),
    ('\u{306}', "aguиу", "ăğŭйў"),
    ('\u{307}', "cegz", "ċėġż"),
    ('\u{308}', "aeiouyеіιυ", "äëïöüÿёїϊϋ"),
    ('\u{30a}', "au", "åů"),
    ('\u{30b}', "ou", "őű"),
    ('\u{30c}', "cdelnrstz", "čďěľňřšťž"),
    ('\u{327}', "cgklnst", "çģķļņşţ"),
    ('\u{328}', "aeiu", "ąęįų"),
];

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
    match text.chars().next_back().and_then(|last| composed(last, character)) {
        Some(whole) => {
            text.pop();
            text.push(whole);
        }
        None => text.extend(character.to_lowercase()),
    }
}

fn composed(letter: char, mark: char) -> Option<char> {
    let (base, added) = (u32::from(letter), u32::from(mark));
    match (letter, mark) {
        (_, '\u{300}'..='\u{328}') => {
            let (_, letters, wholes) = LETTERS.iter().find(|(own, ..)| *own == mark)?;
            wholes.chars().nth(letters.chars().position(|own| own == letter)?)
        }
        ('か'..='ほ' | 'カ'..='ホ', '\u{3099}' | '\u{309a}') => char::from_u32(base + added - 0x3098),
        ('\u{1100}'..='\u{1112}', '\u{1161}'..='\u{1175}') => {
            char::from_u32(0xac00 + ((base - 0x1100) * 21 + added - 0x1161) * 28)
        }
        ('가'..='힣', '\u{11a8}'..='\u{11c2}') if (base - 0xac00) % 28 == 0 => char::from_u32(base + added - 0x11a7),
        _ => None,
    }
}
