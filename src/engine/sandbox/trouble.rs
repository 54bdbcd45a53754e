//! Why the walls cannot stand on this machine, and the remedy. There is no falling back to work without them.

use jiff::SignedDuration;

use crate::base::failure::{Failure, Reason, Result};
use crate::base::platform::Platform;
use crate::base::text;
use crate::project::programs::version_in;
use crate::project::user_config::UserConfig;
use crate::system::files;
use crate::system::machine::{Command, Machine};
use crate::system::process::{self, is_on_path};

/// Each program that the library needs on Linux, and its package.
const PROGRAMS: [(&str, &str); 3] = [("bwrap", "bubblewrap"), ("socat", "socat"), ("bash", "bash")];
/// The first that reads a proxy's password from a file.
const OLDEST_SOCAT: [u32; 3] = [1, 7, 4];
/// Ubuntu sets it from 24.04 on.
const APPARMOR_SWITCH: &str = "/proc/sys/kernel/apparmor_restrict_unprivileged_userns";

pub async fn check_programs(machine: &dyn Machine) -> Result<()> {
    match machine.facts().platform {
        Platform::Macos => return Ok(()),
        Platform::Windows => return Err(unavailable(machine, "it does not run on native Windows", "Use WSL 2")),
        Platform::Linux => {}
    }
    let mut missing = Vec::new();
    for (program, package) in PROGRAMS {
        if !is_on_path(machine, program).await {
            missing.push(package);
        }
    }
    if missing.is_empty() {
        return Ok(());
    }
    let remedy = format!("Run `sudo apt install {}`, or the same with your package manager", missing.join(" "));
    Err(unavailable(machine, &format!("it needs {}", missing.join(" and ")), &remedy))
}

/// Opened ports go through socat, and an older one would drop each connection without a word.
pub async fn check_relay(machine: &dyn Machine) -> Result<()> {
    if machine.facts().platform != Platform::Linux {
        return Ok(());
    }
    let said = process::run(machine, &Command::new("/", ["socat", "-V"]), SignedDuration::from_secs(30)).await?;
    if version_in(&said.stdout).is_some_and(|version| version < OLDEST_SOCAT) {
        return Err(unavailable(machine, "opened ports need socat 1.7.4 or later", "Update socat"));
    }
    Ok(())
}

/// `said` is what the keeper or the first command printed.
pub async fn diagnose(machine: &dyn Machine, said: &str) -> Failure {
    let said = text::one_line(text::tail(said, 400));
    let cause = if said.is_empty() { "it gave no answer" } else { said.trim_end_matches('.') };
    let apparmor = files::read_text(machine, APPARMOR_SWITCH).await.ok().flatten();
    let remedy = if apparmor.is_some_and(|value| value.trim() == "1") {
        "AppArmor keeps user namespaces from bubblewrap here. Give bwrap a profile that allows `userns`, or run \
         `sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0`"
    } else if machine.facts().platform == Platform::Linux {
        "It needs user namespaces, which a container or another sandbox often forbids. Run Thirdshift outside that"
    } else {
        "It cannot start inside another sandbox. Run Thirdshift outside that"
    };
    unavailable(machine, cause, remedy)
}

fn unavailable(machine: &dyn Machine, cause: &str, remedy: &str) -> Failure {
    let config = UserConfig::path(machine);
    Failure::new(Reason::SandboxUnavailable, format!("The sandbox cannot start: {cause}."))
        .hint(format!("{remedy}. To go without it, pass --no-sandbox, or set \"sandbox\": false in {config}."))
}
