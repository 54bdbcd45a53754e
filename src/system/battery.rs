//! Whether the machine runs on its battery.

use jiff::SignedDuration;

use super::{files, process};
use crate::base::platform::Platform;
use crate::system::machine::{Command, Machine};

const SUPPLIES: &str = "/sys/class/power_supply";

/// Doubt counts as no.
pub async fn is_draining(machine: &dyn Machine) -> bool {
    let (argv, sign): (&[&str], _) = match machine.facts().platform {
        Platform::Linux => return is_draining_on_linux(machine).await,
        Platform::Macos => (&["pmset", "-g", "batt"], "'Battery Power'"),
        Platform::Windows => {
            let status = "(Get-CimInstance Win32_Battery).BatteryStatus -contains 1";
            (&["powershell", "-NoProfile", "-Command", status], "True")
        }
    };
    let command = Command::new(&machine.facts().home, argv.iter().copied());
    process::run(machine, &command, SignedDuration::from_secs(10))
        .await
        .is_ok_and(|output| output.stdout.contains(sign))
}

async fn is_draining_on_linux(machine: &dyn Machine) -> bool {
    for supply in machine.list(SUPPLIES).await.unwrap_or_default() {
        let facts = files::read_text(machine, &format!("{SUPPLIES}/{}/uevent", supply.name)).await;
        let facts = facts.ok().flatten().unwrap_or_default();
        // A wireless mouse has a battery too.
        if facts.contains("POWER_SUPPLY_STATUS=Discharging") && !facts.contains("POWER_SUPPLY_SCOPE=Device") {
            return true;
        }
    }
    false
}
