//! A run's child processes. None outlives its step or this process. One that does all the same is ended on resume.

use jiff::SignedDuration;

use super::Run;
use super::journal::{Entry, Journal};
use crate::base::failure::{Failure, Result};
use crate::base::platform::Platform;
use crate::system::machine::{Child, Command, Machine, MachineErrorKind, Signal};
use crate::system::process::{self, Output};
use crate::system::{files, lock};

/// Marks a process as one of this run's, since a process id alone may have been used again.
const RUN_VARIABLE: &str = "THIRDSHIFT_RUN";

impl Run {
    /// Runs a long process, such as a check. Its tree ends at `limit`, at the cut-off, or when the run is to stop now.
    /// The result is not journalled: call it inside a [`Self::step`].
    pub async fn exec(&self, command: Command, limit: SignedDuration) -> Result<Output> {
        self.exec_until(command, limit, &mut |_| false, &|_| {}).await
    }

    /// It also ends at the first line of output that `is_enough`. `hear_log` gets whole lines of stderr as they come.
    pub(super) async fn exec_until(
        &self,
        command: Command,
        limit: SignedDuration,
        is_enough: &mut dyn FnMut(&str) -> bool,
        hear_log: &dyn Fn(&str),
    ) -> Result<Output> {
        let machine = self.machine();
        self.unless_cut_off(async {}).await?;
        let command = command.env(RUN_VARIABLE, self.id()).dying_with_us();
        let child = KillOnDrop(machine.spawn(&command).await.map_err(|error| match error.kind {
            MachineErrorKind::NotFound => {
                Failure::usage(format!("Cannot start `{}` in {}. Is it on PATH?", command.argv[0], command.cwd))
            }
            _ => error.into(),
        })?);
        let pid = child.0.pid();
        if let Some(pid) = pid {
            self.append(Entry::Spawned { pid }).await?;
        }
        let mut output = Output::default();
        let listened = process::within(machine, limit, listen(&*child.0, &mut output, is_enough, hear_log));
        let heard = self.unless_cut_off(listened).await;
        output.timed_out = heard == Ok(None);
        if heard != Ok(Some(Heard::Exit)) {
            process::end(machine, &*child.0, &mut output).await;
        }
        drop(child);
        if let Some(pid) = pid {
            self.append(Entry::Exited { pid }).await?;
        }
        // All that a check, an install or an agent prints enters here, before any of it is cut or stored.
        heard.map(|_| output.without_colours().without(&self.secrets()))
    }
}

#[derive(PartialEq)]
enum Heard {
    Exit,
    Enough,
}

/// Collects output, and shows each whole line to `is_enough` or `hear_log`.
async fn listen(
    child: &dyn Child,
    output: &mut Output,
    is_enough: &mut dyn FnMut(&str) -> bool,
    hear_log: &dyn Fn(&str),
) -> Heard {
    let mut stdout = LineReader::default();
    let mut stderr = LineReader::default();
    loop {
        if output.add(child, child.next().await) {
            return Heard::Exit;
        }
        if let Some(lines) = stderr.new_lines(&output.stderr) {
            hear_log(lines);
        }
        if stdout.new_lines(&output.stdout).is_some_and(|lines| lines.lines().any(&mut *is_enough)) {
            return Heard::Enough;
        }
    }
}

/// Follows a text that only grows.
#[derive(Default)]
struct LineReader {
    bytes_searched: usize,
    bytes_given: usize,
}

impl LineReader {
    /// The lines that have become whole since the last call.
    fn new_lines<'a>(&mut self, text: &'a str) -> Option<&'a str> {
        let unsearched = std::mem::replace(&mut self.bytes_searched, text.len());
        let end = unsearched + text[unsearched..].rfind('\n')? + 1;
        let start = std::mem::replace(&mut self.bytes_given, end);
        Some(&text[start..end])
    }
}

/// It also ends what a process that has exited left in the background.
struct KillOnDrop(Box<dyn Child>);

impl Drop for KillOnDrop {
    fn drop(&mut self) {
        self.0.signal(Signal::Kill);
    }
}

pub(super) async fn end_survivors(machine: &dyn Machine, run: &str, journal: &Journal) -> Result<()> {
    let mark = format!("{RUN_VARIABLE}={run}");
    let children = journal.known.borrow().children.clone();
    for pid in children {
        if machine.is_alive(pid).await
            && describe(machine, pid, "environ").await.is_some_and(|text| text.contains(&mark))
        {
            // A host that is asked first ends the tools that it started in groups of their own.
            machine.signal_tree(pid, Signal::Terminate).await;
            for _ in 0..30 {
                if machine.is_alive(pid).await {
                    machine.sleep(SignedDuration::from_millis(100)).await;
                }
            }
            machine.signal_tree(pid, Signal::Kill).await;
        }
        journal.append(machine, Entry::Exited { pid }).await?;
    }
    Ok(())
}

/// Tries a lock that only our CLI takes. After a reboot, the id in it may be another program's.
pub async fn try_hold(machine: &dyn Machine, path: &str) -> Result<lock::Attempt> {
    match lock::try_hold(machine, path).await? {
        lock::Attempt::HeldBy(Some(pid)) if pid != machine.facts().pid && is_stranger(machine, pid).await => {
            files::remove_if_present(machine, path).await?;
            lock::try_hold(machine, path).await
        }
        attempt => Ok(attempt),
    }
}

/// Whether the process is known not to be our CLI.
pub(super) async fn is_stranger(machine: &dyn Machine, pid: u32) -> bool {
    describe(machine, pid, "cmdline").await.is_some_and(|text| !text.contains("thirdshift"))
}

/// A process's `cmdline` or `environ`. Windows ends a process's children with it, and is not asked.
async fn describe(machine: &dyn Machine, pid: u32, part: &str) -> Option<String> {
    match machine.facts().platform {
        Platform::Linux => {
            Some(String::from_utf8_lossy(&machine.read(&format!("/proc/{pid}/{part}")).await.ok()?).into())
        }
        Platform::Macos => {
            let flags = if part == "environ" { "-Eww" } else { "-ww" };
            let ps = Command::new("/", ["ps", flags, "-o", "command=", "-p", &pid.to_string()]);
            let output = process::run(machine, &ps, SignedDuration::from_secs(10)).await.ok()?;
            output.succeeded().then_some(output.stdout)
        }
        Platform::Windows => None,
    }
}
