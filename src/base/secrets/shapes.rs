//! Recognising secrets by their shape.

use regex_lite::{Captures, Regex};

use super::MARK;

const SECRET_NAME: &str =
    r"(?:token|secret|passw(?:or)?d|passphrase|credentials?|(?:api|access|private|signing)[_-]?key)";
const VALUE: &str = r#"(?:"[^"]*"?|'[^']*'?|[^\s"'`&;|]+)"#;
/// Keys and tokens of these kinds find data, and unlock nothing.
const PLAIN_KINDS: &str = "cache|sort|primary|foreign|unique|partition|row|group|lookup|routing|idempotency|public|translation|i18n|page|next|continuation";
/// How services begin their tokens. At least [`SHORTEST_TOKENS_REST`] more characters follow.
const TOKEN_STARTS: &str = "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- sk- sk_live_ sk_test_ rk_live_ rk_test_ whsec_ \
    xoxb- xoxp- xoxa- xapp- AIza GOCSPX- ATATT figd_ hf_ pypi- dop_v1_ shpat_ lin_api_ ntn_ sbp_ sntrys_ gsk_ xai- tskey-";
const SHORTEST_TOKENS_REST: usize = 16;
const SHORTEST_RANDOM_WORD: usize = 20;
const SHORTEST_HEX_KEY: usize = 32;

thread_local! {
    /// What only looks like a secret: a plain kind of key, a count of tokens, or a value that is a switch or a variable.
    static HARMLESS: Regex = {
        let sign = r#"["']?[:= ]+["']?"#;
        let end = r#"["']?[.,)]*$"#;
        let kind = format!(r"(?i:(?:[\w-]*[_-])?(?:{PLAIN_KINDS})[_-]?(?:key|token)){sign}");
        let count = format!(r"(?i:(?:[\w-]*[_-])?(?:max|min|num)[\w-]*token){sign}\d+{end}");
        let named = format!(r"[\w-]+{sign}(?:(?i:true|false|null|none)|\$[A-Z_]+|\$\{{\w+\}}|process\.env\.\w+){end}");
        Regex::new(&format!("^(?:{kind}|{count}|{named})")).expect("our patterns are valid")
    };

    /// The words of which a text must hold one, and a pattern whose first group stays.
    static PATTERNS: Vec<(&'static [&'static str], Regex)> = {
        const NAMES: &[&str] = &["token", "secret", "pass", "credential", "key", "pwd"];
        let patterns: [(&[&str], String); 9] = [
            (&["private key"], r"(?s)()-----BEGIN [A-Z ]*PRIVATE KEY-----.*?(?:-----END [A-Z ]*-----|$)".into()),
            (
                &["gh", "github_pat", "glpat", "npm_", "sk-", "k_", "xox", "akia", "asia", "aiza", "atatt", "figd_", "eyj"],
                concat!(
                    r"()\b(?:(?:gh[pousr]_|github_pat_|glpat-|sk-|[sr]k_(?:live|test)_|xox[a-z]-|AIza|ATATT|figd_)[\w=-]{16,}",
                    r"|npm_[A-Za-z0-9]{30,}|A[KS]IA[A-Z0-9]{16}|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*)",
                )
                .into(),
            ),
            (&["://"], r"(://[^\s/:@]*:)[^\s/]+(@)".into()),
            (&["authorization", "cookie"], r#"(?i)((?:authorization|cookie): *)[^"'`\n]{8,}"#.into()),
            (NAMES, format!(r"(?i)((?:{SECRET_NAME}|_pass|_pwd|_key)=){VALUE}")),
            (NAMES, format!(r"(?i)(--[\w-]*{SECRET_NAME} +){VALUE}")),
            (NAMES, format!(r#"(?i)({SECRET_NAME}["']? *[:=] *)(?:"[^"\s]{{4,}}"|'[^'\s]{{4,}}')"#)),
            (NAMES, format!(r"(?i)([_-]{SECRET_NAME}: *)[\w./+=-]{{8,}}")),
            (&["curl", "mysql", "sshpass", "login"], format!(
                r#"(\bcurl\b.* (?:-u|--user)[ =]?["']?[^\s:]+:|\b(?:mysql\w*|sshpass|login)\b.* -p ?){VALUE}"#
            )),
        ];
        patterns.map(|(words, pattern)| (words, Regex::new(&pattern).expect("our patterns are valid"))).into()
    };
}

/// Without whatever has the shape of a secret.
pub fn secrets(text: &str) -> String {
    let lower = text.to_lowercase();
    let text = PATTERNS.with(|patterns| {
        let likely = patterns.iter().filter(|(words, _)| words.iter().any(|word| lower.contains(word)));
        likely.fold(text.to_owned(), |text, (_, pattern)| {
            pattern.replace_all(&text, |found: &Captures| masked(&text, found)).into()
        })
    });
    known_tokens(&text).fold(text.clone(), |text, token| text.replace(token, MARK))
}

/// The words that begin as a service's tokens do.
pub(super) fn known_tokens(text: &str) -> impl Iterator<Item = &str> {
    let is_token = |word: &&str| {
        let mut rests = TOKEN_STARTS.split(' ').filter_map(|start| word.strip_prefix(start));
        // A name such as `hf_hub_download_v2_with_retries` has only short parts.
        rests.any(|rest| rest.split(['-', '_']).any(|part| part.len() >= SHORTEST_TOKENS_REST))
    };
    words(text).filter(|word| word.len() > SHORTEST_TOKENS_REST).filter(is_token)
}

/// For a command line, where a token may stand with nothing to announce it. Git's hashes stay.
pub fn without_random_words(line: &str) -> String {
    let is_hash = |word: &str| line.contains("git ") && word.chars().all(|c| c.is_ascii_hexdigit());
    let random = words(line).filter(|word| is_random(word) && !is_hash(word));
    random.fold(line.to_owned(), |line, word| line.replace(word, MARK))
}

/// A name changes between capitals, small letters and digits far less often than a generated key does.
pub(super) fn is_random(word: &str) -> bool {
    if word.chars().all(|c| c.is_ascii_hexdigit()) {
        return word.len() >= SHORTEST_HEX_KEY;
    }
    let characters = word.bytes().filter(u8::is_ascii_alphanumeric);
    let kinds: Vec<_> = characters.map(|c| (c.is_ascii_digit(), c.is_ascii_uppercase())).collect();
    let changes = kinds.windows(2).filter(|pair| pair[0] != pair[1]).count();
    let has_both_cases = word.contains(char::is_uppercase) && word.contains(char::is_lowercase);
    let is_mixed = has_both_cases && word.contains(char::is_numeric);
    kinds.len() >= SHORTEST_RANDOM_WORD && is_mixed && changes * 2 >= kinds.len()
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_ascii_alphanumeric() && !"_-".contains(c))
}

fn masked(text: &str, found: &Captures) -> String {
    let whole = found.get(0).expect("a match has a span");
    let name_start = text[..whole.start()].trim_end_matches(|c: char| c.is_ascii_alphanumeric() || c == '_').len();
    if HARMLESS.with(|harmless| harmless.is_match(&text[name_start..whole.end()])) {
        return whole.as_str().to_owned();
    }
    [&found[1], MARK, found.get(2).map_or("", |after| after.as_str())].concat()
}
