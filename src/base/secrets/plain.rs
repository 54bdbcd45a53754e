//! What is plainly no secret. Taking such a value for one would garble logs, and send honest work back.

use regex_lite::Regex;

use super::values::password_in;

const SHORTEST_SECRET: usize = 4;
/// A word of up to this many letters is a choice, such as `smtp` or `database`, unless its name says otherwise.
const LONGEST_CHOICE: usize = 8;
/// Switches, modes, and the passwords that everyone tries first.
const COMMON: &str = "true false null none undefined enabled disabled development production staging testing test \
    local localhost debug verbose warning postgres postgresql mysql sqlite3 mongodb redis root admin guest user pass \
    password secret changeme example dummy assistant bearer utf8 utf8mb4 sha256 sha512 hs256 rs256 base64";
const SECRET_WORDS: [&str; 10] =
    ["TOKEN", "SECRET", "PASSWORD", "PASSWD", "PASS", "PASSPHRASE", "KEY", "APIKEY", "PAT", "DSN"];

thread_local! {
    static PLAIN_FORMS: Regex = {
        let forms = [
            // A port, a version, an IP address, or an amount such as `30s` or `600000`.
            r"v?\d{1,5}(?:[.:]\d{1,5})*[a-zA-Z]{0,3}|\d{1,8}00",
            // Another variable.
            r"\$[A-Z_]+|\$\{\w+\}",
            // A path in the project, a cloud's region, a time zone.
            r"\.\.?/[\w./-]*",
            r"[a-z]{2}-[a-z]+-\d",
            r"(?:Africa|America|Asia|Australia|Etc|Europe|Pacific)/[A-Za-z_/]+",
            // The frame around a key.
            r"-----[A-Z ]+-----",
        ];
        Regex::new(&format!("^(?:{})$", forms.join("|"))).expect("our patterns are valid")
    };

    /// A server and a short route, such as `https://api.example.com/v1`, or a database on this machine.
    static PLAIN_ADDRESS: Regex = {
        let scheme = r"[a-z][a-z0-9+]*://(?:[a-z]{1,8}(?::\w*)?@)?";
        let label = r"(?:[a-z-]+\d?|\d+)";
        let anywhere = format!(r"{label}(?:\.{label})*(?::\d+)?(?:/(?:[a-z]{{1,8}}|v?\d{{1,2}})?)*");
        let here = r"(?:localhost|127\.0\.0\.1)(?::\d+)?[a-z_/-]*";
        Regex::new(&format!("^(?:{scheme}(?:{anywhere}|{here})|{here})$")).expect("our patterns are valid")
    };
}

pub fn is_plain(name: &str, value: &str) -> bool {
    if let Some(password) = password_in(value)
        && !is_plain("password", password)
    {
        return false;
    }
    value.chars().count() < SHORTEST_SECRET
        || COMMON.split_whitespace().any(|word| word.eq_ignore_ascii_case(value))
        || value.parse().is_ok_and(u64::is_power_of_two)
        || PLAIN_FORMS.with(|forms| forms.is_match(value))
        || PLAIN_ADDRESS.with(|address| address.is_match(value))
        || (is_choice(value) && !may_name_a_secret(name))
}

/// Such as `smtp`, `Laravel`, `INFO` or `en_US`, but not `hunter2` or `xKqPz`.
fn is_choice(value: &str) -> bool {
    let is_word = |word: &str| {
        let is_one_case = word.chars().skip(1).all(char::is_lowercase) || word.chars().all(char::is_uppercase);
        word.len() <= 2 || (word.chars().all(char::is_alphabetic) && is_one_case)
    };
    value.chars().count() <= LONGEST_CHOICE && value.split(['-', '_', '.', '/', ' ']).all(is_word)
}

pub fn may_name_a_secret(name: &str) -> bool {
    let name = name.to_uppercase();
    ["PASS", "PW", "SECRET", "KEY", "TOKEN", "CRED", "SALT"].iter().any(|part| name.contains(part))
}

/// For the variables of our own process. A lower-case word there, such as `production`, keeps nobody out.
pub fn is_named_as_secret(name: &str, value: &str) -> bool {
    let name = name.to_uppercase();
    let is_named = name.ends_with("PASSWORD") || name.split('_').any(|word| SECRET_WORDS.contains(&word));
    let is_word = value.len() < 16 && value.bytes().all(|byte| byte.is_ascii_lowercase());
    is_named && !name.starts_with("GIT_CONFIG_") && value.len() >= 8 && !is_word
}
