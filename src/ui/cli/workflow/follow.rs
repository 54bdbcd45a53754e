//! Showing a detached run inside a host: a status line while it works, then its result.

use std::cell::RefCell;
use std::collections::BTreeMap;

use jiff::SignedDuration;

use crate::base::failure::{Exit, Failure, Result};
use crate::base::text;
use crate::engine::workflow::{Folder, Kind, Liveness};
use crate::system::context::Context;
use crate::system::files;
use crate::work::night;

const LOOK: SignedDuration = SignedDuration::from_secs(1);
/// The result enters a conversation, so a long one is cut and its file is named.
const SHOWN_BYTES: usize = 2000;

thread_local! {
    /// By run id. All runs that this process follows share one status line.
    static LINES: RefCell<BTreeMap<String, String>> = RefCell::default();
}

pub async fn follow(context: &Context, folder: &Folder, pid: u32) -> Result<Exit> {
    let exit = watch(context, folder, pid).await;
    show(context, folder, None).await;
    let exit = exit?;
    let path = folder.path("result.txt");
    let result = files::read_text(&*context.machine, &path).await?.unwrap_or_default();
    context.console.out(&shortened(&result, &path));
    Ok(exit)
}

async fn watch(context: &Context, folder: &Folder, pid: u32) -> Result<Exit> {
    let machine = &*context.machine;
    let mut shown = String::new();
    let mut is_proved = false;
    loop {
        let was_alive = machine.is_alive(pid).await;
        let state = folder.state(machine).await?;
        if let Some(ended) = state.ended {
            return Ok(ended.exit);
        }
        // A resumed run may have the lock under another process.
        let is_gone = if was_alive {
            folder.standing(machine, &state).await? == Liveness::Crashed
        } else {
            folder.holder(machine).await?.is_none()
        };
        if is_gone && folder.state(machine).await?.ended.is_none() {
            let log = files::read_text(machine, &folder.path("log.txt")).await.ok().flatten().unwrap_or_default();
            let kind = state.kind.name();
            let id = &folder.id;
            let log = text::tail(&log, 600).trim();
            return Err(Failure::failed(format!("{id} ended early."))
                .hint(format!("To go on: thirdshift {kind} --resume {id}\n{log}")));
        }
        if state.kind == Kind::Night && !is_proved && night::NightSummary::load(machine, folder).await?.is_proved {
            is_proved = true;
            context.console.out(night::PROVED);
            context.console.carry_on().await;
        }
        let line = format!("{}: {}, {}", state.kind.name(), state.doing(machine), state.spent.cost());
        // Where the line passes as a toast, a change of cost alone is not worth one.
        if state.doing(machine) != shown {
            shown = state.doing(machine);
            show(context, folder, Some(line)).await;
        }
        machine.sleep(LOOK).await;
    }
}

async fn show(context: &Context, folder: &Folder, line: Option<String>) {
    let all = LINES.with_borrow_mut(|lines| {
        lines.remove(&folder.id);
        lines.extend(line.map(|line| (folder.id.clone(), line)));
        lines.values().map(String::as_str).collect::<Vec<_>>().join(" | ")
    });
    context.console.show_status(Some(all.as_str()).filter(|all| !all.is_empty())).await;
}

fn shortened(result: &str, path: &str) -> String {
    let fits = &result[..result.floor_char_boundary(SHOWN_BYTES)];
    if fits == result {
        return result.into();
    }
    format!("{}\n… The rest is in {path}\n", fits.rsplit_once('\n').map_or(fits, |(lines, _)| lines))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_result_is_cut_and_its_file_is_named() {
        assert_eq!(shortened("Passed.\n", "/r"), "Passed.\n");
        for long in ["夜间任务\n".repeat(1000), "夜".repeat(1000)] {
            let shown = shortened(&long, "/r");
            assert!(shown.len() < SHOWN_BYTES + 30 && shown.ends_with("The rest is in /r\n"));
        }
    }
}
