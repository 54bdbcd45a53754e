//! A console that keeps what is printed and answers from a script.

use std::cell::RefCell;
use std::collections::VecDeque;

use async_trait::async_trait;

use crate::system::context::{Console, picked_option};
use crate::system::machine::Signal;

#[derive(Default)]
pub struct RecordedConsole {
    pub out: RefCell<String>,
    pub err: RefCell<String>,
    pub questions: RefCell<Vec<String>>,
    /// What the person says, in order. With none left, nobody is there.
    pub answers: RefCell<VecDeque<String>>,
}

#[async_trait(?Send)]
impl Console for RecordedConsole {
    fn out(&self, text: &str) {
        self.out.borrow_mut().push_str(text);
    }

    fn err(&self, text: &str) {
        self.err.borrow_mut().push_str(text);
    }

    fn is_terminal(&self) -> bool {
        false
    }

    async fn ask(&self, question: &str, options: &[&str]) -> Option<String> {
        self.questions.borrow_mut().push(question.to_owned());
        let typed = self.answers.borrow_mut().pop_front()?;
        Some(picked_option(&typed, options).to_owned())
    }

    async fn signalled(&self) -> Signal {
        std::future::pending().await
    }
}
