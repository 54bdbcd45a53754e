//! Secrets in a file that is data or a package's code. Most values there are none, so a name or a shape has to tell.

use super::plain::may_name_a_secret;
use super::{Secrets, is_environment_file, shapes, values};

/// A longer piece is a blob or minified code.
const LONGEST_PIECE: usize = 4096;

impl Secrets {
    pub fn learn_data(&mut self, file_name: &str, bytes: &[u8]) {
        if is_environment_file(file_name) {
            return self.learn_file(file_name, bytes);
        }
        let Some(text) = values::decode(bytes) else { return };
        // A file that is one word may be a key.
        let mut words = text.split_whitespace();
        if let (Some(word), None) = (words.next(), words.next())
            && shapes::is_random(word)
        {
            self.learn(file_name, word);
        }
        for key in private_keys(&text) {
            self.learn(file_name, key);
        }
        for piece in text.split(['\n', '\r', ',', '{', '}']).filter(|piece| piece.len() <= LONGEST_PIECE) {
            if may_name_a_secret(piece) || piece.contains('@') {
                self.learn_named(file_name, piece);
            }
            for token in shapes::known_tokens(piece) {
                self.learn(file_name, token);
            }
        }
    }

    fn learn_named(&mut self, file_name: &str, piece: &str) {
        let spaced = piece.replace("\":\"", "\": \"");
        for setting in values::in_line(file_name, spaced.trim()) {
            // In code, such a name is mostly given another name: `token = currentToken`.
            let is_literal =
                setting.value.contains(|c: char| c.is_ascii_digit()) && !setting.value.contains([' ', '(', ';']);
            if is_literal && !setting.name.eq_ignore_ascii_case("key") {
                self.learn_unpassed(&with_underscores(&setting.name), &setting.value);
            }
        }
    }
}

/// What stands between the lines that frame one. Code that only names the frame has other signs there.
fn private_keys(text: &str) -> impl Iterator<Item = &str> {
    let is_encoded = |body: &&str| body.chars().all(|c| c.is_ascii_alphanumeric() || "+/=\\ \t\r\n".contains(c));
    text.split("PRIVATE KEY-----").skip(1).filter_map(|rest| Some(rest.split_once("-----END")?.0)).filter(is_encoded)
}

/// `api_Key` for `apiKey` and `api-Key`.
fn with_underscores(name: &str) -> String {
    let mut parted = String::new();
    for character in name.replace(['-', '.'], "_").chars() {
        if character.is_uppercase() && parted.ends_with(char::is_lowercase) {
            parted.push('_');
        }
        parted.push(character);
    }
    parted
}
