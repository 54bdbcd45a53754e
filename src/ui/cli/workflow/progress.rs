//! A run's progress: redrawn in place on a terminal, a line for each change in a pipe.

use std::cell::RefCell;
use std::rc::Rc;

use crate::base::text;
use crate::engine::workflow::{Kind, Run, State};
use crate::system::context::Context;

/// A line that wraps, or a block taller than the window, cannot be redrawn.
const WIDTH: usize = 72;
const HEIGHT: usize = 18;

pub struct Display {
    context: Context,
    shown: RefCell<Vec<String>>,
}

impl Display {
    pub fn attach(context: &Context, run: &Run) -> Rc<Self> {
        let display = Rc::new(Self { context: context.clone(), shown: RefCell::default() });
        let watcher = display.clone();
        run.watch(move |state| watcher.show(state));
        display
    }

    pub fn clear(&self) {
        let lines = self.shown.take().len();
        if lines > 0 && self.context.console.is_terminal() {
            self.context.console.err(&format!("\r\x1b[{lines}A\x1b[J"));
        }
    }

    fn show(&self, state: &State) {
        let console = &self.context.console;
        let doing = text::one_line(&state.doing(&*self.context.machine));
        let width = state.parts.iter().map(|(name, _)| name.chars().count()).max().unwrap_or_default().min(WIDTH / 2);
        let part = |(name, standing): &(String, String)| {
            format!("  {:width$}  {}\n", text::clip(&text::one_line(name), WIDTH / 2), text::clip(standing, WIDTH / 2))
        };
        let parts = state.parts.iter().map(part);
        if console.is_terminal() {
            let heading = text::clip(&format!("{doing} ({})", state.spent.describe()), WIDTH);
            let lines: Vec<String> =
                [self.context.style().bold(&heading) + "\n"].into_iter().chain(parts).take(HEIGHT).collect();
            self.clear();
            console.err(&lines.concat());
            self.shown.replace(lines);
        } else {
            // A run's parts are its stages, which its activity names already.
            let parts = parts.filter(|_| state.kind != Kind::Run);
            let lines: Vec<String> = [doing + "\n"].into_iter().chain(parts).collect();
            let before = self.shown.replace(lines.clone());
            console.err(&lines.into_iter().filter(|line| !before.contains(line)).collect::<String>());
        }
    }
}
