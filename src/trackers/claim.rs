//! The lock on a ticket: a ref on the remote, which git changes only for whoever names the commit that it holds.
//!
//! Every claim and renewal is a commit of its own. Two pushes of one commit would both succeed.

use std::cell::RefCell;

use futures_util::lock::Mutex;
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use crate::base::failure::{Failure, Result};
use crate::base::json;
use crate::system::git::{CommitId, Git, Push, RefName};

const FORMAT: u32 = 1;
/// How long a claim holds without being renewed. Machines' clocks must agree to well within it.
pub const LIFE: SignedDuration = SignedDuration::from_mins(30);
pub const RENEWAL: SignedDuration = SignedDuration::from_mins(5);

/// The claims on one remote.
#[derive(Clone, Copy)]
pub struct Claims<'a> {
    git: Git<'a>,
    remote: &'a str,
}

/// One run's hold on one ticket.
pub struct Claim {
    key: String,
    run: String,
    token: String,
    /// What we last saw there, while it is ours.
    held: RefCell<Option<Lease>>,
    turn: Mutex<()>,
}

/// The message of a claim's commit.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Holder {
    format: u32,
    pub run: String,
    /// Runs on two machines can have the same id.
    token: String,
    pub expires: Timestamp,
    nonce: u32,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Taking {
    /// Nobody held it.
    Fresh,
    /// It was this run's already, or its holder is gone.
    Continued,
    HeldBy(Holder),
}

#[derive(Clone)]
struct Lease {
    commit: CommitId,
    holder: Holder,
}

impl Claim {
    /// `token` is random, and the same on every resume of `run`.
    pub fn new(key: &str, run: &str, token: &str) -> Self {
        Self { key: key.into(), run: run.into(), token: token.into(), held: RefCell::default(), turn: Mutex::default() }
    }

    /// `dead` is the token of a run that is known to have ended, whose claim need not be waited out.
    pub async fn take(&self, claims: Claims<'_>, dead: Option<&str>) -> Result<Taking> {
        let _turn = self.turn.lock().await;
        loop {
            let seen = claims.read(&self.key).await?;
            if let Some(Lease { holder, .. }) = &seen
                && holder.token != self.token
                && dead != Some(holder.token.as_str())
                && holder.expires > claims.git.machine.now()
            {
                return Ok(Taking::HeldBy(holder.clone()));
            }
            if self.replace(claims, seen.as_ref()).await? {
                return Ok(if seen.is_some() { Taking::Continued } else { Taking::Fresh });
            }
        }
    }

    /// Whether the claim is still ours, by the remote's word. It is renewed when that is due.
    pub async fn confirm(&self, claims: Claims<'_>) -> Result<bool> {
        let _turn = self.turn.lock().await;
        loop {
            let Some(held) = self.held.borrow().clone() else { return Ok(false) };
            let time_left = held.holder.expires.duration_since(claims.git.machine.now());
            let is_ours = if time_left <= LIFE - RENEWAL {
                self.replace(claims, Some(&held)).await?
            } else {
                claims.tip(&self.key).await? == Some(held.commit)
            };
            if is_ours {
                return Ok(true);
            }
            // A renewal whose answer was lost has moved the ref, and it is ours all the same.
            let found = self.own(claims).await?;
            self.held.replace(found);
        }
    }

    /// Removes the ref if it is still ours, whichever of the run's processes took it.
    pub async fn release(&self, claims: Claims<'_>) -> Result<()> {
        let _turn = self.turn.lock().await;
        let mut seen = self.held.take();
        loop {
            if seen.is_some() && claims.push(&self.key, seen.as_ref(), None).await? {
                return Ok(());
            }
            seen = self.own(claims).await?;
            if seen.is_none() {
                return Ok(());
            }
        }
    }

    pub fn is_held(&self) -> bool {
        self.held.borrow().is_some()
    }

    async fn own(&self, claims: Claims<'_>) -> Result<Option<Lease>> {
        Ok(claims.read(&self.key).await?.filter(|lease| lease.holder.token == self.token))
    }

    /// Puts a new claim of ours in the place of `seen`, and says whether that was still there.
    async fn replace(&self, claims: Claims<'_>, seen: Option<&Lease>) -> Result<bool> {
        let git = claims.git;
        let holder = Holder {
            format: FORMAT,
            run: self.run.clone(),
            token: self.token.clone(),
            expires: git.machine.now() + LIFE,
            nonce: git.machine.random() as u32,
        };
        let message = serde_json::to_string(&holder).expect("our types have text keys");
        let commit = git.commit_privately(&git.empty_tree().await?, None, &message).await?;
        let is_ours = claims.push(&self.key, seen, Some(&commit)).await?;
        if is_ours {
            self.held.replace(Some(Lease { commit, holder }));
        }
        Ok(is_ours)
    }
}

impl<'a> Claims<'a> {
    pub fn new(git: Git<'a>, remote: &'a str) -> Self {
        Self { git, remote }
    }

    /// The claim that is there, expired or not.
    pub async fn holder(self, key: &str) -> Result<Option<Holder>> {
        Ok(self.read(key).await?.map(|lease| lease.holder))
    }

    pub async fn live(self, key: &str) -> Result<Option<Holder>> {
        Ok(self.holder(key).await?.filter(|holder| holder.expires > self.git.machine.now()))
    }

    async fn read(self, key: &str) -> Result<Option<Lease>> {
        let Self { git, remote } = self;
        let name = ref_of(key);
        let mut tip = self.tip(key).await?;
        while let Some(commit) = tip {
            let mut message = git.message_of(&commit).await?;
            if message.is_none() {
                git.fetch_objects(remote, &name).await?;
                message = git.message_of(&commit).await?;
            }
            if let Some(holder) = message.and_then(|message| json::from_text(&message).ok()) {
                return Ok(Some(Lease { commit, holder }));
            }
            // It may have been renewed or released between the two requests.
            tip = self.tip(key).await?;
            if tip.as_ref() == Some(&commit) {
                return Err(Failure::usage(format!(
                    "{name} on {remote} cannot be read as a claim. If no run holds it: git push {remote} :{name}"
                )));
            }
        }
        Ok(None)
    }

    async fn tip(self, key: &str) -> Result<Option<CommitId>> {
        self.git.remote_tip(self.remote, &ref_of(key)).await
    }

    /// Whether `seen` was still there to be replaced. Without a `commit`, the ref is removed.
    async fn push(self, key: &str, seen: Option<&Lease>, commit: Option<&str>) -> Result<bool> {
        let Self { git, remote } = self;
        let name = ref_of(key);
        let expected = seen.map(|lease| lease.commit.as_str());
        let mut said = String::new();
        // The winner of a race may still hold the ref's lock when the loser looks.
        for tries in 0..3 {
            git.machine.sleep(SignedDuration::from_millis(500 * tries)).await;
            let Some(refusal) = git.push(remote, commit, &name, Push::Replacing(expected)).await? else {
                return Ok(true);
            };
            // Servers word a lost race in many ways, and a push whose answer was lost may have gone through.
            let now = self.tip(key).await?;
            if now.as_deref() != expected {
                return Ok(now.as_deref() == commit);
            }
            said = refusal;
        }
        Err(Failure::usage(format!("Cannot push the claim {name} to {remote}: {said}.")).hint("Check your access."))
    }
}

fn ref_of(key: &str) -> RefName {
    RefName::ours(&format!("claims/{key}"))
}
