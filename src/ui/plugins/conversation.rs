//! The console of a command that runs inside a session.
//!
//! A host wants one reply for each slash command or tool call. The command runs as a task, and the reply is what
//! it has printed when it ends, asks for typed input or carries on alone. What it prints later is shown as it comes.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use async_trait::async_trait;
use futures_channel::oneshot;
use jiff::SignedDuration;

use super::{Plugin, wording};
use crate::base::failure::Exit;
use crate::system::context::{Console, picked_option};
use crate::system::host::Dialog;
use crate::system::machine::Signal;
use crate::system::process::within;

/// A "yes" typed later than this is more likely meant for something else.
const ANSWER_WAIT: SignedDuration = SignedDuration::from_mins(30);

#[derive(Debug, Clone, Default)]
pub struct Reply {
    /// What the command printed.
    pub text: String,
    /// Absent while the command goes on.
    pub exit: Option<Exit>,
    /// Work for the session's agent, from [`Console::brief_agent`].
    pub brief: Option<String>,
    /// `text` ends in a question that the person is to answer by typing.
    pub is_question: bool,
}

impl Reply {
    /// The most characters of a command's output that enter the agent's context.
    pub const SHARED_LIMIT: usize = 6000;
}

pub(super) struct Conversation {
    plugin: Rc<Plugin>,
    session: String,
    unsent: RefCell<Reply>,
    listener: Cell<Option<oneshot::Sender<Reply>>>,
    /// The command has used the answer that the person last typed in their own words.
    has_used_answer: Cell<bool>,
}

/// A question that waits for the person's next message.
pub(super) struct OpenQuestion {
    conversation: Rc<Conversation>,
    options: Vec<String>,
    answer: oneshot::Sender<String>,
}

impl Conversation {
    pub fn new(plugin: Rc<Plugin>, session: &str) -> Rc<Self> {
        Rc::new(Self {
            plugin,
            session: session.into(),
            unsent: RefCell::default(),
            listener: Cell::default(),
            has_used_answer: Cell::default(),
        })
    }

    /// The next reply.
    pub fn listen(&self) -> impl Future<Output = Reply> + use<> {
        let (sender, receiver) = oneshot::channel();
        self.listener.set(Some(sender));
        async { receiver.await.unwrap_or_default() }
    }

    pub async fn finish(&self, exit: Exit) {
        self.unsent.borrow_mut().exit = Some(exit);
        self.flush().await;
    }

    async fn flush(&self) {
        let reply = self.unsent.take();
        let unheard = match self.listener.take() {
            Some(listener) => listener.send(reply).err(),
            None => Some(reply),
        };
        let Some(reply) = unheard else { return };
        if !reply.text.trim().is_empty() {
            self.plugin.adapter.show(&self.session, reply.text.trim_end()).await;
        }
        if let Some(brief) = reply.brief
            && let Err(cause) = self.plugin.adapter.send(&self.session, &brief).await
        {
            self.plugin.adapter.show(&self.session, &format!("The session did not take its brief: {cause}")).await;
        }
    }
}

impl OpenQuestion {
    /// Hands the message to the command. Returns its next reply, and whether the message was for it alone.
    pub async fn answer(self, typed: &str) -> Option<(Reply, bool)> {
        let options: Vec<&str> = self.options.iter().map(String::as_str).collect();
        let answer = picked_option(typed.trim().trim_end_matches(['.', '!']), &options);
        let is_option = options.contains(&answer);
        let reply = self.conversation.listen();
        self.conversation.has_used_answer.set(is_option);
        self.answer.send(if is_option { answer } else { typed.trim() }.to_owned()).ok()?;
        Some((reply.await, self.conversation.has_used_answer.get()))
    }
}

#[async_trait(?Send)]
impl Console for Rc<Conversation> {
    fn out(&self, text: &str) {
        self.unsent.borrow_mut().text.push_str(&wording::for_session(text));
    }

    fn err(&self, text: &str) {
        self.out(text);
    }

    fn is_terminal(&self) -> bool {
        false
    }

    async fn ask(&self, question: &str, options: &[&str]) -> Option<String> {
        // A dialog covers the prompt, so it carries what was printed for the person to decide on.
        let shown = format!("{}\n\n{question}", self.unsent.borrow().text.trim_end());
        match self.plugin.adapter.dialog(&self.session, shown.trim_start(), options).await {
            Dialog::Answered(answer) => return Some(answer),
            Dialog::AnsweredBelow(answer) => {
                self.unsent.borrow_mut().text.clear();
                return Some(answer);
            }
            Dialog::Unanswered => return None,
            Dialog::Unsupported => {}
        }
        let how = match options {
            [] => "your answer".to_owned(),
            [others @ .., last] if others.len() > 1 => format!("{} or {last}", others.join(", ")),
            _ => options.join(" or "),
        };
        self.unsent.borrow_mut().text += &format!("\n{question} Type {how}.\n");
        self.unsent.borrow_mut().is_question = true;
        let (answer, answered) = oneshot::channel();
        let options = options.iter().map(|option| option.to_string()).collect();
        self.plugin.await_typed(&self.session, OpenQuestion { conversation: self.clone(), options, answer });
        self.flush().await;
        within(&*self.plugin.machine, ANSWER_WAIT, answered).await?.ok()
    }

    fn use_answer(&self) {
        self.has_used_answer.set(true);
    }

    async fn signalled(&self) -> Signal {
        std::future::pending().await
    }

    async fn carry_on(&self) {
        self.flush().await;
    }

    fn brief_agent(&self, brief: &str) {
        self.unsent.borrow_mut().brief = Some(brief.to_owned());
    }

    async fn show_status(&self, line: Option<&str>) {
        self.plugin.adapter.status("runs", line).await;
    }
}
