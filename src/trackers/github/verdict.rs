//! The verdict on one head of a pull request: a comment in second-shift's format, and a commit status.

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::api::Method;
use super::comments::LONGEST;
use super::markdown::cell;
use super::{Comment, GitHub};
use crate::base::failure::{Failure, Reason, Result};
use crate::base::text::clip;
use crate::engine::workflow::{Attempt, Run};
use crate::project::redact::Redactor;
use crate::rules::decisions::Record;
use crate::rules::review::replies::{RowScore, Score};
use crate::rules::review::{Finding, ReviewOutcome, Status};

pub(super) const STATUS_CONTEXT: &str = "thirdshift/review";
const MOST_FINDINGS: usize = 20;

#[derive(Debug, Clone, PartialEq)]
pub struct PullVerdict {
    pub head: String,
    pub approves: bool,
    /// Why it does not, as a sentence.
    pub cause: String,
    pub rows: Vec<RowScore>,
    pub findings: Vec<Finding>,
}

/// The comment that we journalled.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Receipt {
    pub id: u64,
    pub author: String,
    pub url: String,
}

impl PullVerdict {
    /// Every row of `record` gets a score. One that the review left out is undeterminable, and forbids approval.
    pub fn of(head: &str, record: &Record, outcome: &ReviewOutcome) -> Self {
        let mut rows = outcome.rows.clone();
        let ids = record.decisions.iter().map(|row| &row.id).chain(record.frames.iter().map(|row| &row.id));
        let unscored = ids.filter(|id| !outcome.rows.iter().any(|row| row.id == **id));
        let evidence = "The review ended before it was scored.";
        rows.extend(unscored.map(|id| RowScore {
            id: id.clone(),
            score: Score::Undeterminable,
            evidence: evidence.into(),
        }));
        let is_met = rows.iter().all(|row| matches!(row.score, Score::Honored | Score::Departed));
        Self {
            head: head.into(),
            approves: outcome.passed() && is_met,
            cause: outcome.conclusion.cause().into(),
            rows,
            findings: outcome.findings.clone(),
        }
    }

    pub fn word(&self) -> &'static str {
        if self.approves { "approve" } else { "needs-work" }
    }

    /// Every row is listed. If that is more than GitHub takes, each says less.
    pub fn to_comment(&self, run: &str, redactor: &Redactor) -> String {
        let mut wordings = [600, 300, 150, 75].into_iter().map(|width| self.worded(run, redactor, width));
        wordings.find(|text| text.chars().count() <= LONGEST).unwrap_or_else(|| self.worded(run, redactor, 20))
    }

    fn worded(&self, run: &str, redactor: &Redactor, width: usize) -> String {
        let cell = |text: &str| cell(&clip(&redactor.clean(text), width));
        let mut text = format!("verdict: {}\nreviewed: {}\n\n", self.word(), self.head);
        text += "| Row | Score | Evidence |\n| --- | --- | --- |\n";
        for RowScore { id, score, evidence } in &self.rows {
            text += &format!("| {} | {} | {} |\n", cell(id), json!(score).as_str().unwrap_or_default(), cell(evidence));
        }
        if self.rows.is_empty() {
            text += "\nThere are no recorded decisions to score.\n";
        }
        if !self.approves && !self.cause.is_empty() {
            text += &format!("\n{}\n", cell(&format!("Cause: {}", self.cause)));
        }
        let groups = [
            ("Findings", Status::remains as fn(Status) -> bool),
            ("Fixed during the review", |status| status == Status::Fixed),
            ("Follow-ups", Status::is_follow_up),
        ];
        for (heading, belongs) in groups {
            let findings: Vec<&Finding> = self.findings.iter().filter(|finding| belongs(finding.status)).collect();
            if !findings.is_empty() {
                text += &format!("\n### {heading}\n\n");
            } else if heading == "Findings" {
                text += "\n### Findings\n\nNone.\n";
            }
            for finding in findings.iter().take(MOST_FINDINGS) {
                let Finding { summary, dimension, status, evidence, .. } = finding;
                let evidence = if status.remains() { evidence.as_str() } else { "" };
                let line = format!("{}: {summary} ({dimension}, {}) {evidence}", finding.place(), status.words());
                text += &format!("- {}\n", cell(&line));
            }
            if findings.len() > MOST_FINDINGS {
                text += &format!("- and {} more\n", findings.len() - MOST_FINDINGS);
            }
        }
        text + &format!("\n<!-- thirdshift:verdict run={run} -->")
    }

    /// Whether `comment` is the very one of `receipt`, untouched, and gives this verdict on this head.
    pub fn is_given_by(&self, comment: &Comment, receipt: &Receipt) -> bool {
        comment.id == receipt.id
            && comment.author == receipt.author
            && !comment.is_edited
            && comment.body.starts_with(&format!("verdict: {}\nreviewed: {}\n", self.word(), self.head))
    }

    /// Leaves one comment that counts, and the status. What GitHub holds is never the source of a verdict: a
    /// journalled comment that was since edited or deleted is posted anew from the journal. `may_write` is asked
    /// before each write.
    ///
    /// # Errors
    /// Exit 5 if the pull request's head is not the one that was reviewed.
    pub async fn publish(
        &self,
        run: &Run,
        github: &GitHub,
        pull: u64,
        redactor: &Redactor,
        may_write: impl AsyncFn() -> Result<()>,
    ) -> Result<Receipt> {
        self.require_current(run, github, pull).await?;
        let body = self.to_comment(run.id(), redactor);
        let run = run.scope(&format!("verdict/{}/{}", self.head, self.word()));
        let mut number = 1;
        let receipt = loop {
            let key = format!("comment-{number}");
            match run.recorded::<Receipt>(&key)? {
                None => {
                    let post = async |attempt| {
                        may_write().await?;
                        let Comment { id, author, url, .. } =
                            github.post(pull, &body, attempt == Attempt::Again).await?;
                        Ok(Receipt { id, author, url })
                    };
                    break run.step(&key, post).await?;
                }
                Some(receipt) => match github.comment(receipt.id).await? {
                    Some(comment) if self.is_given_by(&comment, &receipt) => break receipt,
                    _ => number += 1,
                },
            }
        };
        let status = json!({
            "state": if self.approves { "success" } else { "failure" },
            "context": STATUS_CONTEXT,
            "description": format!("verdict: {}", self.word()),
            "target_url": receipt.url,
        });
        let set = async |_| {
            may_write().await?;
            github.write(Method::Post, &format!("statuses/{}", self.head), Some(status)).await
        };
        run.step(&format!("status-{number}"), set).await?;
        Ok(receipt)
    }

    /// GitHub takes a moment to show a push on its pull request.
    async fn require_current(&self, run: &Run, github: &GitHub, pull: u64) -> Result<()> {
        let mut head = github.pull(pull).await?.head;
        for seconds in [1, 2] {
            if head != self.head {
                run.unless_stopped(run.machine().sleep(jiff::SignedDuration::from_secs(seconds))).await?;
                head = github.pull(pull).await?.head;
            }
        }
        if head == self.head {
            return Ok(());
        }
        let message =
            format!("#{pull} is now at {head:.10}, and the review read {:.10}, so no verdict counts.", self.head);
        Err(Failure::new(Reason::ReviewUnbound, message)
            .hint(format!("`thirdshift review pr {pull}` reviews the new head.")))
    }
}
