//! The HTML around the page's script, and the policy that confines it.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Serialize;
use sha2::Digest;
use tsify::Tsify;

use super::Snapshot;
use crate::base::failure::Result;
use crate::base::paths;
use crate::system::machine::Machine;
use crate::ui::html::{asset, head};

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
    assemble(machine, &PageBoot::File { core, snapshot }).await
}

/// A page that holds no data, and may connect only to its server.
pub async fn served(machine: &dyn Machine) -> Result<Page> {
    assemble(machine, &PageBoot::Served).await
}

/// The build of the crate that the page runs.
pub async fn core(machine: &dyn Machine) -> Result<Vec<u8>> {
    Ok(machine.read(&paths::join(&machine.facts().package_root, "lib/page.wasm")).await?)
}

async fn assemble(machine: &dyn Machine, boot: &PageBoot) -> Result<Page> {
    let script = asset(machine, "page.js").await?;
    let mut style = asset(machine, "page.css").await?;
    // Only a served page has the review screen, whose script and pictures come from its server.
    let is_served = matches!(boot, PageBoot::Served);
    if is_served {
        style += &asset(machine, "review.css").await?;
    }
    let server = if is_served { " 'self'" } else { "" };
    let connects_to = if is_served { "'self'" } else { "'none'" };
    let licences = asset(machine, "licences.txt").await?.replace("--", "- ");
    let hash = BASE64_STANDARD.encode(sha2::Sha256::digest(&script));
    let nonce = format!("{:016x}{:016x}", machine.random(), machine.random());
    // Chromium writes style attributes as one types over a selection. No text of the user's can make one.
    let policy = format!(
        "default-src 'none'; script-src 'sha256-{hash}' 'wasm-unsafe-eval'{server}; style-src 'nonce-{nonce}'; \
         style-src-attr 'unsafe-inline'; img-src data:{server}; connect-src {connects_to}; \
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
