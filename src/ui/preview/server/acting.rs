//! A person's acts on the review screen. The page is shown what one would do, and can then order exactly that.
//!
//! A merge may run checks for longer than a browser waits. So an order is answered at once, and carried out afterwards.

use std::cell::RefCell;

use serde::{Deserialize, Serialize};
use tsify::Tsify;

use super::reply::{self, Refusal, Reply};
use crate::base::failure::{Failure, Result};
use crate::base::text::{clip, one_line, sha256};
use crate::system::context::Context;
use crate::system::places::Repository;
use crate::work::launch;
use crate::work::morning::acts::{self, Act, Comment, Merge, Outcome, Person, Rework};
use crate::work::morning::{self, Answer, Route};

#[derive(Default)]
pub struct Acting {
    /// An order that has been taken, and not begun.
    waiting: RefCell<Option<(Person, ActOrder)>>,
    last: RefCell<Option<ActProgress>>,
}

/// Each item is named by its key.
#[derive(Deserialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub enum PageAct {
    /// With none, all that wait.
    Merge(Vec<String>),
    /// As `merge --no-checks`.
    MergeUnchecked(Vec<String>),
    Rework {
        item: String,
        comments: Vec<PageComment>,
    },
    Reject {
        item: String,
        reason: String,
    },
    Restore(String),
    Answer {
        run: String,
        answers: Vec<PageAnswer>,
    },
}

#[derive(Deserialize, Tsify)]
#[tsify(missing_as_null)]
pub struct PageComment {
    text: String,
    file: Option<String>,
    /// It is absent for a line that the branch no longer has there.
    line: Option<u32>,
    /// The text of that line.
    code: String,
}

#[derive(Deserialize, Tsify)]
#[tsify(missing_as_null)]
pub struct PageAnswer {
    question: String,
    /// Without one, `words` are the answer.
    route: Option<Route>,
    words: String,
}

#[derive(Serialize, Tsify)]
#[tsify(missing_as_null)]
struct ActPreview {
    lines: Vec<String>,
    /// There is none if there is nothing to do.
    question: Option<String>,
    fingerprint: String,
}

#[derive(Deserialize, Tsify)]
pub struct ActOrder {
    act: PageAct,
    /// That of the preview which the person has seen.
    fingerprint: String,
}

#[derive(Clone, Serialize, Tsify)]
#[tsify(missing_as_null)]
pub struct ActProgress {
    /// Counts this server's acts.
    number: u32,
    doing: &'static str,
    outcome: Option<ActOutcome>,
}

#[derive(Clone, Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
struct ActOutcome {
    lines: Vec<String>,
    is_whole: bool,
}

/// What the work layer takes.
enum Deed<'a> {
    Act(Act),
    Answers { run: &'a str, answers: Vec<(String, Answer)> },
}

impl Acting {
    pub fn progress(&self) -> Option<ActProgress> {
        self.last.borrow().clone()
    }

    pub fn is_busy(&self) -> bool {
        self.last.borrow().as_ref().is_some_and(|last| last.outcome.is_none())
    }

    /// It takes a person too: a preview may undo what a killed merge has left.
    pub async fn preview(&self, context: &Context, _person: Person, act: PageAct) -> Reply {
        self.refuse_if_busy()?;
        Ok(reply::json(&match act.deed() {
            Deed::Act(act) => {
                let acts::Preview { lines, question, fingerprint, .. } = acts::preview(context, &act).await?;
                ActPreview { lines, question, fingerprint }
            }
            Deed::Answers { run, answers } => preview_answers(context, run, &answers).await?,
        }))
    }

    /// Answers with the act's number.
    pub fn take_order(&self, person: Person, order: ActOrder) -> Reply {
        self.refuse_if_busy()?;
        let number = self.progress().map_or(1, |last| last.number + 1);
        self.last.replace(Some(ActProgress { number, doing: order.act.doing(), outcome: None }));
        self.waiting.replace(Some((person, order)));
        Ok(reply::json(&number))
    }

    pub async fn carry_out_order(&self, context: &Context) {
        let Some((person, order)) = self.waiting.take() else { return };
        let outcome = match Box::pin(carry_out(context, &person, &order)).await {
            Ok(outcome) => outcome,
            Err(failure) => ActOutcome { lines: vec![failure.to_string()], is_whole: false },
        };
        if let Some(last) = &mut *self.last.borrow_mut() {
            last.outcome = Some(outcome);
        }
    }

    fn refuse_if_busy(&self) -> Result<(), Refusal> {
        if self.is_busy() {
            return Err(Refusal::new(409, "The last action has not ended yet. Try again when it has."));
        }
        Ok(())
    }
}

async fn carry_out(context: &Context, person: &Person, order: &ActOrder) -> Result<ActOutcome> {
    let Outcome { lines, is_whole, to_carry } = match order.act.deed() {
        Deed::Act(act) => acts::carry_out(context, person, &act, &order.fingerprint).await?,
        Deed::Answers { run, answers } => {
            if preview_answers(context, run, &answers).await?.fingerprint != order.fingerprint {
                return Err(Failure::usage("The work has changed since you were asked, so nothing was done."));
            }
            let answered = morning::answer(context, run, &answers, Some(person)).await?;
            let mut lines = answered.lines;
            lines.insert(0, "Your answers are kept.".into());
            Outcome { lines, is_whole: true, to_carry: answered.to_carry }
        }
    };
    if let Some(folder) = to_carry {
        launch::detach(&*context.machine, &folder).await?;
    }
    Ok(ActOutcome { lines, is_whole })
}

async fn preview_answers(context: &Context, run: &str, answers: &[(String, Answer)]) -> Result<ActPreview> {
    let machine = &*context.machine;
    let item = morning::find_item(machine, &Repository::require(machine, &context.dir).await?, run).await?;
    let mut lines = Vec::new();
    let mut needs_builder = false;
    for (id, answer) in answers {
        let question = item.questions.iter().find(|question| question.id == *id);
        let question = question.ok_or(Failure::usage("That question no longer waits."))?;
        let effect = match answer {
            Answer::Route(Route::Skip) => "It is dropped.".into(),
            Answer::Route(Route::Track) => "It goes into the backlog.".into(),
            Answer::Route(Route::FixNow) if question.is_lesson => "It is added to the instructions.".into(),
            Answer::Route(Route::FixNow) => {
                needs_builder = true;
                "A builder sees to it.".into()
            }
            Answer::Words(words) => {
                needs_builder = true;
                format!("A builder is told: {}", clip(&one_line(words), 400))
            }
        };
        lines.push(clip(&one_line(&question.text), 200));
        lines.push(format!("  {effect}"));
    }
    if needs_builder {
        lines.push(morning::limits_of_answers(context, run).await?);
    }
    let fingerprint = sha256(lines.join("\n").as_bytes());
    Ok(ActPreview { lines, question: (!answers.is_empty()).then(|| "Answer?".into()), fingerprint })
}

impl PageAct {
    fn deed(&self) -> Deed<'_> {
        Deed::Act(match self {
            Self::Merge(items) => Act::Merge(Merge { items: items.clone(), ..Merge::default() }),
            Self::MergeUnchecked(items) => {
                Act::Merge(Merge { items: items.clone(), skips_checks: true, ..Merge::default() })
            }
            Self::Rework { item, comments } => {
                let comments = comments.iter().map(PageComment::comment).collect();
                Act::Rework(Rework { item: item.clone(), comments, ..Rework::default() })
            }
            Self::Reject { item, reason } => Act::Reject { item: item.clone(), reason: reason.clone() },
            Self::Restore(item) => Act::Restore { item: item.clone() },
            Self::Answer { run, answers } => {
                return Deed::Answers { run, answers: answers.iter().map(PageAnswer::answer).collect() };
            }
        })
    }

    fn doing(&self) -> &'static str {
        match self {
            Self::Merge(_) => "Merging. The checks may take a while…",
            Self::MergeUnchecked(_) => "Merging…",
            Self::Rework { .. } => "Sending it back…",
            Self::Reject { .. } => "Putting it aside…",
            Self::Restore(_) => "Restoring it…",
            Self::Answer { .. } => "Passing on your answers…",
        }
    }
}

impl PageComment {
    /// A line without a number in the branch is named by its text.
    fn comment(&self) -> Comment {
        let code = clip(&one_line(&self.code), 200);
        let text = match self.line {
            None if !code.is_empty() => format!("About the earlier line `{code}`: {}", self.text),
            _ => self.text.clone(),
        };
        Comment { text, file: self.file.clone(), line: self.line }
    }
}

impl PageAnswer {
    fn answer(&self) -> (String, Answer) {
        (self.question.clone(), self.route.map_or_else(|| Answer::Words(self.words.clone()), Answer::Route))
    }
}
