//! A lock between processes: a file that names its holder, and that a killed holder cannot leave stuck.

use jiff::SignedDuration;

use super::files::{self, PRIVATE};
use crate::base::failure::{Failure, Result};
use crate::system::machine::{Machine, MachineErrorKind, WriteMode, WriteOptions, found};

/// No brief holder needs this long, so an older lock is stale even if its process id is in use again.
const BRIEF: SignedDuration = SignedDuration::from_secs(30);
/// A lock file is empty only between its creation and its one write.
const UNWRITTEN: SignedDuration = SignedDuration::from_secs(2);

#[must_use = "release it"]
pub struct Lock {
    path: String,
    claim: String,
}

pub enum Attempt {
    Taken(Lock),
    HeldBy(Option<u32>),
}

/// Runs `work`, which takes a moment, while no other process does.
pub async fn briefly<T>(machine: &dyn Machine, path: &str, work: impl Future<Output = Result<T>>) -> Result<T> {
    let lock = take_briefly(machine, path).await?;
    let result = work.await;
    let released = lock.release(machine).await;
    let value = result?;
    released?;
    Ok(value)
}

async fn take_briefly(machine: &dyn Machine, path: &str) -> Result<Lock> {
    let deadline = machine.now() + BRIEF * 2;
    loop {
        match attempt(machine, path, Some(BRIEF)).await? {
            Attempt::Taken(lock) => return Ok(lock),
            Attempt::HeldBy(_) if machine.now() > deadline => {
                return Err(Failure::usage(format!("{path}: other processes have held this lock for a minute.")));
            }
            Attempt::HeldBy(_) => machine.sleep(SignedDuration::from_millis(5 + (machine.random() % 20) as i64)).await,
        }
    }
}

/// Takes the lock for as long as this process lives, or says who has it.
pub async fn try_hold(machine: &dyn Machine, path: &str) -> Result<Attempt> {
    loop {
        match attempt(machine, path, None).await? {
            // It names nobody yet. Soon it does, or is stale.
            Attempt::HeldBy(None) => machine.sleep(SignedDuration::from_millis(100)).await,
            attempt => return Ok(attempt),
        }
    }
}

/// The live process that holds the lock, if any.
pub async fn holder(machine: &dyn Machine, path: &str) -> Result<Option<u32>> {
    Ok(match read_claim(machine, path).await?.as_deref().and_then(pid_in) {
        Some(pid) if machine.is_alive(pid).await => Some(pid),
        _ => None,
    })
}

impl Lock {
    pub async fn release(self, machine: &dyn Machine) -> Result<()> {
        remove_claim(machine, &self.path, &self.claim).await
    }
}

async fn attempt(machine: &dyn Machine, path: &str, longest: Option<SignedDuration>) -> Result<Attempt> {
    let claim = format!("{} {:016x}\n", machine.facts().pid, machine.random());
    loop {
        if create(machine, path, &claim).await? {
            return Ok(Attempt::Taken(Lock { path: path.to_owned(), claim }));
        }
        let Some(other) = read_claim(machine, path).await? else { continue };
        if !is_stale(machine, path, &other, longest).await? || !evict(machine, path, &other).await? {
            return Ok(Attempt::HeldBy(pid_in(&other)));
        }
    }
}

async fn is_stale(machine: &dyn Machine, path: &str, claim: &str, longest: Option<SignedDuration>) -> Result<bool> {
    let longest = match pid_in(claim) {
        Some(pid) if !machine.is_alive(pid).await => return Ok(true),
        Some(_) => longest,
        None => Some(UNWRITTEN),
    };
    let (Some(longest), Some(stat)) = (longest, found(machine.stat(path).await)?) else { return Ok(false) };
    Ok(stat.age(machine.now()) > longest)
}

/// Removing is done under a second lock: otherwise two waiters could both find the claim stale,
/// and the slower would remove the fresh claim of the faster.
async fn evict(machine: &dyn Machine, path: &str, stale: &str) -> Result<bool> {
    let guard = format!("{path}.evict");
    match Box::pin(attempt(machine, &guard, Some(BRIEF))).await? {
        Attempt::HeldBy(_) => Ok(false),
        Attempt::Taken(lock) => {
            remove_claim(machine, path, stale).await?;
            lock.release(machine).await.map(|()| true)
        }
    }
}

async fn remove_claim(machine: &dyn Machine, path: &str, claim: &str) -> Result<()> {
    if read_claim(machine, path).await?.as_deref() == Some(claim) {
        files::remove_if_present(machine, path).await?;
    }
    Ok(())
}

async fn create(machine: &dyn Machine, path: &str, claim: &str) -> Result<bool> {
    match machine.write(path, claim.as_bytes(), WriteOptions { mode: WriteMode::CreateNew, permissions: PRIVATE }).await
    {
        Ok(()) => Ok(true),
        Err(error) if error.kind == MachineErrorKind::AlreadyExists => Ok(false),
        Err(error) => Err(error.into()),
    }
}

/// After a power cut the file may hold any bytes.
async fn read_claim(machine: &dyn Machine, path: &str) -> Result<Option<String>> {
    Ok(found(machine.read(path).await)?.map(|bytes| String::from_utf8_lossy(&bytes).into_owned()))
}

fn pid_in(claim: &str) -> Option<u32> {
    claim.strip_suffix('\n')?.split(' ').next()?.parse().ok()
}
