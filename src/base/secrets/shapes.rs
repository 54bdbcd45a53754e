//! Recognising secrets by their shape.

use regex_lite::{Captures, Regex};

use super::MARK;

const SECRET_NAME: &str =
    r"(?:token|secret|passw(?:or)?d|passphrase|credentials?|(?:api|access|private|signing)[_-]?key)";
const VALUE: &str = r#"(?:"[^"]*"?|'[^']*'?|[^\s"'`&;|]+)"#;
/// Keys and tokens of these kinds find data, and unlock nothing.
const PLAIN_KINDS: &str = "cache|sort|primary|foreign|unique|partition|row|group|lookup|routing|idempotency|public|translation|i18n|page|next|continuation";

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
    PATTERNS.with(|patterns| {
        let likely = patterns.iter().filter(|(words, _)| words.iter().any(|word| lower.contains(word)));
        likely.fold(text.to_owned(), |text, (_, pattern)| {
            pattern.replace_all(&text, |found: &Captures| masked(&text, found)).into()
        })
    })
}

fn masked(text: &str, found: &Captures) -> String {
    let whole = found.get(0).expect("a match has a span");
    let name_start = text[..whole.start()].trim_end_matches(|c: char| c.is_ascii_alphanumeric() || c == '_').len();
    if HARMLESS.with(|harmless| harmless.is_match(&text[name_start..whole.end()])) {
        return whole.as_str().to_owned();
    }
    [&found[1], MARK, found.get(2).map_or("", |after| after.as_str())].concat()
}
