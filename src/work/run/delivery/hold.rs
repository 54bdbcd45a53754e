//! A run's hold on its ticket: the claim is the lock, and the claimed label tells people.
//!
//! | Claim | Claimed label | Means |
//! |---|---|---|
//! | live | | A run is at work |
//! | expired | | Its run died, and any machine may take over |
//! | none | yes | A run has ended, or a person took it. Only the clone that ran it goes on. |

use serde::{Deserialize, Serialize};

use super::link::Link;
use crate::base::end_time;
use crate::base::failure::{Failure, Reason, Result};
use crate::base::reason::APPROVED;
use crate::base::text::one_line;
use crate::engine::workflow::{Attempt, Folder};
use crate::system::stored;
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
        let Some((claim, token)) = &self.claim else { return Ok(()) };
        let (machine, labels) = (self.run.machine(), &self.job.tracker.labels);
        let path = self.repository.state(&format!("claims/{}.json", self.job.terms.item.key));
        let earlier: Option<Claimant> = stored::read(machine, &path).await?;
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
        stored::write(machine, &path, &Claimant { run: self.run.id().into(), token: token.clone() }).await?;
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
        let Some((claim, _)) = &self.claim else { return Ok(()) };
        match claim.confirm(self.claims()).await.map_err(|failure| failure.because(Reason::RemoteUnreadable))? {
            true => Ok(()),
            false => Err(self.elsewhere(&format!("The claim was lost. The work so far is on {}.", self.job.branch()))),
        }
    }

    /// Whether this process may write. One that only finishes an approved run's last words takes the claim for that.
    pub async fn holds_or_retakes(&self, slug: &str) -> Result<bool> {
        match &self.claim {
            None => Ok(true),
            Some(_) if self.run.recorded::<()>("claim/taken")?.is_none() => Ok(false),
            Some((claim, _)) if claim.is_held() => Ok(true),
            Some((claim, _)) if slug == APPROVED => {
                Ok(!matches!(claim.take(self.claims(), None).await?, Taking::HeldBy(_)))
            }
            Some(_) => Ok(false),
        }
    }

    pub async fn release(&self) -> Result<()> {
        match &self.claim {
            Some((claim, _)) => claim.release(self.claims()).await,
            None => Ok(()),
        }
    }

    /// The ticket as it stands, if it is on GitHub.
    pub async fn issue(&self) -> Result<Option<Issue>> {
        let Some(number) = self.issue_number() else { return Ok(None) };
        self.github.issue(number).await.map(Some).map_err(|failure| failure.because(Reason::TrackerUnreadable))
    }

    pub fn require_wanted(&self, issue: &Issue) -> Result<()> {
        let (number, terms) = (issue.number, &self.job.terms);
        let is_edited = self.writes_to_ticket() && terms.record.is_outdated_for(&issue.item());
        let why = queue::plain_fault(issue, &self.job.tracker.labels)
            .or(is_edited.then(|| "its title or text has changed since it was agreed".into()));
        match why {
            _ if !issue.is_open => Err(Failure::new(Reason::TicketClosed, format!("#{number} was closed."))),
            Some(why) => Err(unqueued(issue, &why)),
            None => Ok(()),
        }
    }

    /// It holds no message: those may quote a log.
    pub async fn comment_on_ticket(&self, summary: &RunSummary, slug: &str, attempt: Attempt) -> Result<()> {
        let Some(number) = self.issue_number().filter(|_| self.writes_to_ticket()) else { return Ok(()) };
        let (id, spent) = (self.run.id(), summary.spent);
        let cost = if spent.unpriced > 0 { spent.cost() } else { format!("{:.2}", spent.usd) };
        let mut body = format!("<!-- thirdshift:ended run={id} calls={} -->\nterminal: {slug}\n", spent.calls);
        body.extend(summary.url.as_ref().map(|url| format!("pr: {url}\n")));
        body += &format!("cost_usd: {cost}\n");
        if slug != APPROVED {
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
        let record_fault = match listing.posted {
            _ if !self.writes_to_ticket() => None,
            Ok(posted) if posted.seal.fingerprint == self.job.terms.content_fingerprint() => None,
            Ok(_) => Some("another record has been agreed since".into()),
            Err(why) => Some(why),
        };
        listing.label_fault.or(record_fault).map_or(Ok(()), |why| Err(unqueued(issue, &why)))
    }

    fn issue_number(&self) -> Option<u64> {
        self.job.terms.item.ticket()?.number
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
