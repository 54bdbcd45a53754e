//! What every page of ours shares: the previewer's, and the report's.

use crate::base::failure::{Failure, Result};
use crate::base::paths;
use crate::system::files;
use crate::system::machine::{Machine, found};

/// How every page of ours begins.
const OPENING: &str = "<!doctype html>";

/// Text that is safe between tags and in a quoted attribute.
pub fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

/// A page with no script, which may load nothing. `title` and `body` are HTML.
pub async fn inert(machine: &dyn Machine, title: &str, body: &str) -> Result<String> {
    let policy = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'none'";
    let style = asset(machine, "page.css").await?;
    Ok(format!("{}<style>{style}</style>\n</head>\n<body>\n{body}\n</body>\n</html>\n", head(policy, title)))
}

/// Replaces nothing but another page of ours.
pub async fn write(machine: &dyn Machine, path: &str, html: &str) -> Result<()> {
    if found(machine.read(path).await)?.is_some_and(|old| !old.is_empty() && !is_ours(&old)) {
        return Err(Failure::usage(format!("{path} exists and is not an HTML page that Thirdshift wrote."))
            .hint("Name another file, or delete it."));
    }
    files::replace(machine, path, html.as_bytes()).await
}

/// Every release has begun its pages so, and put its name last in their titles.
fn is_ours(page: &[u8]) -> bool {
    let start = String::from_utf8_lossy(&page[..page.len().min(4096)]);
    start.starts_with(OPENING) && start.contains("Content-Security-Policy") && start.contains("Thirdshift</title>")
}

pub async fn asset(machine: &dyn Machine, name: &str) -> Result<String> {
    let path = paths::join(&machine.facts().package_root, &format!("lib/preview/{name}"));
    // A browser hashes the script after turning its line endings into `\n`.
    files::decode(&path, machine.read(&path).await?).map(|text| text.replace("\r\n", "\n"))
}

pub fn head(policy: &str, title: &str) -> String {
    format!(
        r#"{OPENING}
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="referrer" content="no-referrer">
<title>{title}</title>
<link rel="icon" href="{ICON}">
"#
    )
}

const ICON: &str = "data:image/svg+xml,%3Csvg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 16 16'%3E\
    %3Cpath fill='%236a68e8' d='M14.5 9.7A6.8 6.8 0 1 1 6.3 1.5a5.6 5.6 0 0 0 8.2 8.2'/%3E%3C/svg%3E";
