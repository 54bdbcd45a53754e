//! Putting the questions that runs have left to the person, one at a time.

use super::answers::{self, Answer, DELEGATE};
use super::{Reported, Route};
use crate::base::failure::{Exit, Result};
use crate::base::order::Order;
use crate::base::text::{clip, count, one_line};
use crate::engine::workflow::Folder;
use crate::system::context::Context;
use crate::work::run::FollowUp;

const LATER: &str = "Later";

/// Returns the runs that now have something to build.
pub async fn decide(context: &Context, runs: Vec<Reported>) -> Result<Vec<Folder>> {
    let total: usize = runs.iter().map(Reported::open_decisions).sum();
    if total == 0 {
        return Ok(Vec::new());
    }
    context.only_a_person("answer the questions that work has left")?;
    // A dialog would otherwise hold the whole report.
    context.console.carry_on().await;
    let mut round = Round { context, total, asked: 0, settled: 0, is_over: false };
    let mut to_carry = Vec::new();
    for run in runs.iter().filter(|run| run.open_decisions() > 0) {
        to_carry.extend(round.go_through(run).await?);
    }
    if round.settled < total && context.session().is_none() {
        context.console.err(&format!("Left for later: {}.\n", count(total - round.settled, "decision")));
    }
    Ok(to_carry)
}

struct Round<'a> {
    context: &'a Context,
    total: usize,
    asked: usize,
    settled: usize,
    /// The person has left, or moved on.
    is_over: bool,
}

impl Round<'_> {
    /// What is for the builder goes last and together, so that it takes one yes and one resume.
    async fn go_through(&mut self, run: &Reported) -> Result<Option<Folder>> {
        let can_resume = answers::can_resume(&*self.context.machine, run).await?;
        let mut for_the_builder = Vec::new();
        for question in run.summary.waiting() {
            let Some(answer) = self.ask(run, question, can_resume).await? else { continue };
            if answer.needs_builder(question) {
                for_the_builder.push((question.id(), answer));
            } else {
                self.give(run, &[(question.id(), answer)]).await;
            }
        }
        Ok(if for_the_builder.is_empty() { None } else { self.give(run, &for_the_builder).await })
    }

    async fn give(&mut self, run: &Reported, given: &[(String, Answer)]) -> Option<Folder> {
        let console = &self.context.console;
        match answers::answer(self.context, &run.folder.id, given, None).await {
            Ok(answered) => {
                self.settled += given.len();
                answered.lines.iter().for_each(|line| console.out(&format!("{line}\n")));
                return answered.to_carry;
            }
            Err(failure) if failure.exit() == Exit::NotAgreed => console.err(&format!("{failure} Nothing is fixed.\n")),
            Err(failure) => console.err(&format!("{failure} The decision stays open.\n")),
        }
        None
    }

    /// `None` leaves it open.
    async fn ask(&mut self, run: &Reported, question: &FollowUp, can_resume: bool) -> Result<Option<Answer>> {
        if self.is_over {
            return Ok(None);
        }
        self.asked += 1;
        let takes_words = can_resume && question.lesson.is_none();
        let is_open = |route: &Route| *route != Route::FixNow || can_resume || question.lesson.is_some();
        let mut routes: Vec<Route> = Route::ALL.into_iter().filter(is_open).collect();
        routes.order_by_key(|route| *route != question.recommended);
        let options: Vec<&str> = routes.iter().map(|route| route.name()).chain([LATER]).collect();
        let asked = self.wording(&run.summary.title, question, options[0], takes_words);
        let Some(typed) = self.typed(&asked, &options).await else { return Ok(None) };
        match routes.into_iter().find(|route| route.name().eq_ignore_ascii_case(&typed)) {
            Some(Route::FixNow) if question.is_from_the_builder() => Ok(self.ask_how().await),
            Some(route) => Ok(Some(Answer::Route(route))),
            None if takes_words => self.take_words(run, typed).await,
            None => {
                let choices = options.join(", ");
                self.context.console.err(&format!("No builder can take words on this. Its choices are: {choices}.\n"));
                // In a session the words were a message, which its agent now answers.
                self.is_over = self.context.session().is_some();
                Ok(None)
            }
        }
    }

    fn wording(&self, title: &str, question: &FollowUp, recommended: &str, takes_words: bool) -> String {
        let Self { asked, total, .. } = self;
        let text = &question.text;
        let detail: String = clip(&question.detail, 1200).lines().map(|line| one_line(line) + "\n").collect();
        let advice = recommended.to_lowercase();
        let or_words = if takes_words { " Or tell the builder in your own words." } else { "" };
        format!(
            "Decision {asked} of {total}, on \"{title}\": {text}\n{detail}Recommended: {advice}.{or_words} What now?"
        )
    }

    async fn ask_how(&mut self) -> Option<Answer> {
        let question = "What should the builder do? You may answer in your own words.";
        let typed = self.typed(question, &[DELEGATE, LATER]).await?;
        self.context.console.use_answer();
        Some(if typed == DELEGATE { Answer::Route(Route::FixNow) } else { Answer::Words(typed) })
    }

    /// A slip of the finger must not start paid work, so it asks, unless a new agreement is about to.
    async fn take_words(&mut self, run: &Reported, words: String) -> Result<Option<Answer>> {
        self.context.console.use_answer();
        if answers::is_still_agreed(&*self.context.machine, run).await? {
            let question = format!("Have a builder go on with \"{}\"?", clip(&one_line(&words), 300));
            if !self.typed(&question, &["No", "Yes"]).await.is_some_and(|typed| typed.eq_ignore_ascii_case("yes")) {
                return Ok(None);
            }
        }
        Ok(Some(Answer::Words(words)))
    }

    /// `None` for "later", for an empty line, and once the person has left.
    async fn typed(&mut self, question: &str, options: &[&str]) -> Option<String> {
        let typed = self.context.console.ask(question, options).await;
        self.is_over = typed.is_none();
        let typed = typed?.trim().to_owned();
        (!typed.is_empty() && !typed.eq_ignore_ascii_case(LATER)).then_some(typed)
    }
}
