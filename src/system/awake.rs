//! Keeping the machine awake with the platform's own tool.

use crate::base::platform::Platform;
use crate::system::machine::{Child, Command, Machine, Signal};

/// The machine may sleep again once this is dropped, or this process is killed.
pub struct Awake(Box<dyn Child>);

/// `None` where the platform's tool is not installed.
pub async fn hold(machine: &dyn Machine) -> Option<Awake> {
    let facts = machine.facts();
    let pid = facts.pid.to_string();
    let on_windows = format!(
        "(Add-Type -Name Power -PassThru -MemberDefinition '[DllImport(\"kernel32\")] public static extern uint \
         SetThreadExecutionState(uint state);')::SetThreadExecutionState(2147483649); Wait-Process -Id {pid}"
    );
    let argv: &[&str] = match facts.platform {
        Platform::Macos => &["caffeinate", "-i", "-s", "-w", &pid],
        Platform::Windows => &["powershell", "-NoProfile", "-Command", &on_windows],
        Platform::Linux => {
            &["systemd-inhibit", "--what=idle:sleep", "--who=Thirdshift", "tail", "--pid", &pid, "-f", "/dev/null"]
        }
    };
    machine.spawn(&Command::new(&facts.home, argv.iter().copied())).await.ok().map(Awake)
}

impl Drop for Awake {
    fn drop(&mut self) {
        self.0.signal(Signal::Terminate);
    }
}
