//! The HTML around the page's script, and the policy that confines it.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Serialize;
use sha2::Digest;
use tsify::Tsify;

use super::Snapshot;
use crate::base::failure::{Failure, Result};
use crate::base::paths;
use crate::system::files;
use crate::system::machine::{Machine, found};

/// How every page of ours begins.
const OPENING: &str = "<!doctype html>";

pub struct Page {
    pub html: String,
    /// The content security policy, which the page also carries.
    pub policy: String,
}

/// What the script starts from.
#[derive(Serialize, Tsify)]
#[serde(tag = "mode", rename_all = "lowercase")]
enum PageBoot {
    /// It fetches the core and the backlog from the server.
    Served,
    /// `core` is the wasm in base 64.
    File { core: String, snapshot: Snapshot },
}

/// One file that holds everything, and may connect to nothing.
pub async fn standalone(machine: &dyn Machine, snapshot: Snapshot) -> Result<Page> {
    let core = BASE64_STANDARD.encode(core(machine).await?);
    assemble(machine, &PageBoot::File { core, snapshot }, "'none'").await
}

/// A page that holds no data, and may connect only to its server.
pub async fn served(machine: &dyn Machine) -> Result<Page> {
    assemble(machine, &PageBoot::Served, "'self'").await
}

/// The wasm that this process runs.
pub async fn core(machine: &dyn Machine) -> Result<Vec<u8>> {
    Ok(machine.read(&paths::join(&machine.facts().package_root, "lib/core.wasm")).await?)
}

/// A page with no script, which may load nothing. `title` and `body` are HTML.
pub async fn inert(machine: &dyn Machine, title: &str, body: &str) -> Result<String> {
    let policy = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'none'";
    let style = asset(machine, "page.css").await?;
    Ok(format!("{}<style>{style}</style>\n</head>\n<body>\n{body}\n</body>\n</html>\n", head(policy, title)))
}

/// Replaces nothing but another page.
pub async fn write(machine: &dyn Machine, path: &str, html: &str) -> Result<()> {
    let is_page =
        |old: &[u8]| old.get(..OPENING.len()).is_some_and(|start| start.eq_ignore_ascii_case(OPENING.as_bytes()));
    if found(machine.read(path).await)?.is_some_and(|old| !old.is_empty() && !is_page(&old)) {
        return Err(Failure::usage(format!("{path} exists and is not an HTML page.")).hint("Name another file."));
    }
    files::replace(machine, path, html.as_bytes()).await
}

async fn asset(machine: &dyn Machine, name: &str) -> Result<String> {
    let path = paths::join(&machine.facts().package_root, &format!("lib/preview/{name}"));
    // A browser hashes the script after turning its line endings into `\n`.
    files::decode(&path, machine.read(&path).await?).map(|text| text.replace("\r\n", "\n"))
}

async fn assemble(machine: &dyn Machine, boot: &PageBoot, connects_to: &str) -> Result<Page> {
    let (script, style) = (asset(machine, "page.js").await?, asset(machine, "page.css").await?);
    let licences = asset(machine, "licences.txt").await?.replace("--", "- ");
    let hash = BASE64_STANDARD.encode(sha2::Sha256::digest(&script));
    let nonce = format!("{:016x}{:016x}", machine.random(), machine.random());
    // Chromium writes style attributes as one types over a selection. No text of the user's can make one.
    let policy = format!(
        "default-src 'none'; script-src 'sha256-{hash}' 'wasm-unsafe-eval'; style-src 'nonce-{nonce}'; \
         style-src-attr 'unsafe-inline'; img-src data:; connect-src {connects_to}; \
         base-uri 'none'; form-action 'none'"
    );
    // With no `<` in it, no text can end the element.
    let boot = serde_json::to_string(boot).expect("our types have text keys").replace('<', "\\u003c");
    let head = head(&policy, "Thirdshift");
    let html = format!(
        r#"{head}<style nonce="{nonce}">{style}</style>
</head>
<body>
<noscript>The Thirdshift previewer needs JavaScript.</noscript>
<div id="app"></div>
<script id="boot" type="application/json">{boot}</script>
<script type="module">{script}</script>
</body>
</html>
<!--
{licences}
-->
"#
    );
    Ok(Page { html, policy })
}

fn head(policy: &str, title: &str) -> String {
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
