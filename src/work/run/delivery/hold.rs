//! A run's hold on its ticket: the claim is the lock, and the claimed label tells people.
//!
//! | Claim | Claimed label | Means |
//! |---|---|---|
//! | live | | A run is at work |
//! | expired | | Its run died, and any machine may take over |
//! | none | yes | A run has ended, or a person took it. Only the clone that ran it goes on. |

use serde::{Deserialize, Serialize};

use super::RunEnd;
use super::link::{Link, TicketClaim};
use crate::base::end_time;
use crate::base::failure::{Failure, Reason, Result};
use crate::base::text::one_line;
use crate::engine::workflow::{Attempt, Folder};
use crate::system::store;
use crate::trackers::claim::{Claims, Taking};
use crate::trackers::github::{Issue, queue};
use crate::work::run::RunSummary;

/// The run of this clone that last claimed a ticket.
#[derive(Serialize, Deserialize)]
struct Claimant {
    run: String,
    token: String,
}

impl Link {
    pub async fn claim(&self) -> Result<()> {
        let Some(TicketClaim { claim, token }) = &self.claim else { return Ok(()) };
        let machine = self.run.machine();
        let labels = &self.job.tracker.labels;
        let path = self.repository.state(&format!("claims/{}.json", self.job.terms.item.key));
        let earlier: Option<Claimant> = store::read(machine, &path).await?;
        let mut dead = None;
        if let Some(earlier) = &earlier
            && Folder::of(&self.repository, &earlier.run).holder(machine).await?.is_none()
        {
            dead = Some(earlier.token.as_str());
        }
        let taking = claim.take(self.claims(), dead).await.map_err(|failure| failure.because(Reason::ClaimFailed))?;
        if let Taking::HeldBy(holder) = &taking {
            let until = end_time::moment(holder.expires, machine.now(), &machine.time_zone());
            let run = one_line(&holder.run);
            return Err(self.elsewhere(&format!("{run} holds it, until {until} unless it is renewed.")));
        }
        // It is read only now: another run may have come and gone since this one was asked for.
        let issue = self.issue().await?;
        if let Some(issue) = &issue {
            let is_ours = earlier.is_some() || taking == Taking::Continued || !self.job.options.addresses.is_empty();
            if issue.has(&labels.claimed) && !is_ours {
                claim.release(self.claims()).await?;
                return Err(self.elsewhere(&format!(
                    "It has the label `{}`: a person has taken it, or a run has ended on it. \
                     Removing the label, or agreeing again, frees it.",
                    labels.claimed
                )));
            }
            self.require_wanted(issue)?;
            // A new run has just been through the gate. A resumed one, or one of a night, may have waited for hours.
            if self.run.recorded::<()>("claim/taken")?.is_some() || self.run.state().parent.is_some() {
                self.require_vouched(issue).await?;
            }
        }
        store::write(machine, &path, &Claimant { run: self.run.id().into(), token: token.clone() }).await?;
        self.run.step("claim/taken", async |_| Ok(())).await?;
        if let Some(issue) = issue.filter(|issue| self.writes_to_ticket() && !issue.has(&labels.claimed)) {
            self.confirm_claim().await?;
            self.github.add_label(issue.number, &labels.claimed).await?;
        }
        // A resumed run has yet to look at the base.
        if self.run.recorded::<()>("record")?.is_none() {
            self.looked.set(Some(machine.now()));
        }
        Ok(())
    }

    /// Before each paid step and each write to the remote.
    pub async fn confirm_claim(&self) -> Result<()> {
        let Some(TicketClaim { claim, .. }) = &self.claim else { return Ok(()) };
        let is_ours =
            claim.confirm(self.claims()).await.map_err(|failure| failure.because(Reason::RemoteUnreadable))?;
        if !is_ours {
            return Err(self.elsewhere(&format!("The claim was lost. The work so far is on {}.", self.job.branch())));
        }
        Ok(())
    }

    /// Whether this process may write. One that only finishes an approved run's last words takes the claim for that.
    pub async fn holds_or_retakes(&self, end: RunEnd) -> Result<bool> {
        let Some(TicketClaim { claim, .. }) = &self.claim else { return Ok(true) };
        if self.run.recorded::<()>("claim/taken")?.is_none() {
            return Ok(false);
        }
        if claim.is_held() || end != RunEnd::Approved {
            return Ok(claim.is_held());
        }
        let taking = claim.take(self.claims(), None).await?;
        Ok(!matches!(taking, Taking::HeldBy(_)))
    }

    pub async fn release(&self) -> Result<()> {
        match &self.claim {
            Some(TicketClaim { claim, .. }) => claim.release(self.claims()).await,
            None => Ok(()),
        }
    }

    /// The ticket as it stands, if it is on GitHub.
    pub async fn issue(&self) -> Result<Option<Issue>> {
        let Some(number) = self.issue_number() else { return Ok(None) };
        self.github.issue(number).await.map(Some).map_err(|failure| failure.because(Reason::TrackerUnreadable))
    }

    pub fn require_wanted(&self, issue: &Issue) -> Result<()> {
        if !issue.is_open {
            return Err(Failure::new(Reason::TicketClosed, format!("#{} was closed.", issue.number)));
        }
        if let Some(why) = queue::plain_fault(issue, &self.job.tracker.labels) {
            return Err(unqueued(issue, &why));
        }
        if self.writes_to_ticket() && self.job.terms.record.is_outdated_for(&issue.item()) {
            return Err(unqueued(issue, "its title or text has changed since it was agreed"));
        }
        Ok(())
    }

    /// It holds no message: those may quote a log.
    pub async fn comment_on_ticket(&self, summary: &RunSummary, end: RunEnd, attempt: Attempt) -> Result<()> {
        let Some(number) = self.issue_number().filter(|_| self.writes_to_ticket()) else { return Ok(()) };
        let id = self.run.id();
        let slug = end.slug();
        let spent = summary.spent;
        let cost = if spent.unpriced > 0 { spent.cost() } else { format!("{:.2}", spent.usd) };
        let mut body = format!("<!-- thirdshift:ended run={id} calls={} -->\nterminal: {slug}\n", spent.calls);
        body.extend(summary.url.as_ref().map(|url| format!("pr: {url}\n")));
        body += &format!("cost_usd: {cost}\n");
        if end != RunEnd::Approved {
            let branch = self.job.branch();
            body +=
                &format!("\nAny work is on `{branch}` where it ran. `thirdshift report` there says why it ended.\n");
        }
        self.confirm_claim().await?;
        self.github.post(number, body.trim_end(), attempt == Attempt::Again).await.map(drop)
    }

    /// Whether people with write access still stand behind the label and this very record.
    async fn require_vouched(&self, issue: &Issue) -> Result<()> {
        let listing = self.github.listing(issue, &self.job.tracker.labels).await?;
        if let Some(why) = listing.label_fault {
            return Err(unqueued(issue, &why));
        }
        if !self.writes_to_ticket() {
            return Ok(());
        }
        let posted = listing.posted.map_err(|fault| unqueued(issue, &fault.to_string()))?;
        if posted.seal.fingerprint != self.job.terms.content_fingerprint() {
            return Err(unqueued(issue, "another record has been agreed since"));
        }
        Ok(())
    }

    fn issue_number(&self) -> Option<u64> {
        self.job.terms.item.github_issue()
    }

    fn writes_to_ticket(&self) -> bool {
        self.job.tracker.writes != Some(false)
    }

    fn claims(&self) -> Claims<'_> {
        Claims::new(self.git(), self.remote())
    }

    fn elsewhere(&self, why: &str) -> Failure {
        let name = self.job.terms.item.ticket().map(|ticket| ticket.name.as_str()).unwrap_or_default();
        Failure::new(Reason::ClaimedElsewhere, format!("{name} is claimed elsewhere. {why}"))
    }
}

fn unqueued(issue: &Issue, why: &str) -> Failure {
    Failure::new(Reason::NotQueued, format!("#{} is no longer queued: {why}.", issue.number))
}
