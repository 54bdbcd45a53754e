use std::rc::Rc;

use thirdshift::base::failure::{Exit, Result};
use thirdshift::base::hosts::{HostName, Session};
use thirdshift::project::Project;
use thirdshift::rules::decisions::{Choices, Item, Terms};
use thirdshift::system::context::{Caller, Context};
use thirdshift::testing::{MemoryMachine, RecordedConsole, ScriptedRun};
use thirdshift::ui::cli;
use thirdshift::work::consent::{self, Request, items};

pub const INDEX: &str = "/repo/.claude/FEATURES.md";
pub const FEATURES: &str = "# Features\n\n## Members\n\n### Waiting list\n\nPeople join the list online and see \
    their *place* in it.\n\n- Out of scope: payments.\n\n**Requires:** none.\n\n### [Rota](features/rota.md)\n\n\
    Members water the beds.\n\n**Requires:** [Waiting list](FEATURES.md#waiting-list).\n";

/// A repository with a backlog and one test script. The file `.git/head` holds its HEAD.
pub fn project() -> MemoryMachine {
    let machine = MemoryMachine::default();
    machine.put("/repo/.git/head", "a".repeat(40));
    machine.put(INDEX, FEATURES);
    machine.put("/repo/.claude/features/rota.md", "# Rota\n\nOne member each evening.\n");
    machine.put("/repo/.claude/QUICK_WINS.md", "# Quick wins\n\n## Open\n\n- **One date format.** There are three.\n");
    machine.put("/repo/package.json", r#"{ "scripts": { "test": "node --test" } }"#);
    let files = machine.clone();
    machine.script(move |command| {
        let settings = command.argv[1..].chunks(2).take_while(|pair| pair[0] == "-c").count();
        let stdout = match command.argv[1 + 2 * settings].as_str() {
            "rev-parse" => files.text("/repo/.git/head").unwrap(),
            "symbolic-ref" => "refs/heads/main".into(),
            "status" => "?? notes.txt\0".into(),
            "ls-files" => "package.json\0".into(),
            _ => String::new(),
        };
        Some(ScriptedRun { stdout, ..ScriptedRun::default() })
    });
    machine
}

/// One command's surroundings.
pub struct Visit {
    machine: MemoryMachine,
    context: Context,
    console: Rc<RecordedConsole>,
}

pub fn terminal(machine: &MemoryMachine) -> Visit {
    let console = Rc::new(RecordedConsole::default());
    Visit { machine: machine.clone(), context: machine.context("/repo", console.clone()), console }
}

pub fn session(machine: &MemoryMachine, id: &str) -> Visit {
    let mut visit = terminal(machine);
    visit.context.caller = Caller::Slash(Session { host: HostName::Claude, id: id.into() });
    visit
}

impl Visit {
    pub fn saying(self, answer: &str) -> Self {
        self.console.answers.borrow_mut().push_back(answer.into());
        self
    }

    pub fn cli(&self, args: &[&str]) -> Exit {
        let args: Vec<String> = args.iter().map(|arg| arg.to_string()).collect();
        self.machine.run(cli::run(self.context.clone(), &args))
    }

    pub fn project(&self) -> Project {
        self.machine.run(Project::load(&self.machine, "/repo")).unwrap()
    }

    pub fn item(&self, typed: &str) -> Result<Item> {
        self.machine.run(items::find(&self.context, &self.project(), typed))
    }

    /// What `run` and `night` do first.
    pub fn start(&self, work: &str, names: &[&str], accept: Option<&str>) -> Result<Vec<Terms>> {
        let (project, items) = (self.project(), names.iter().map(|name| self.item(name).unwrap()).collect());
        self.machine.run(async {
            let proposals = consent::propose(&self.context, &project, items, &Choices::default()).await?;
            consent::require(&self.context, &project, Request { proposals, work, accept, about: &Default::default() })
                .await
        })
    }

    pub fn shown(&self) -> String {
        format!("{}{}", self.console.err.borrow(), self.console.out.borrow())
    }

    pub fn questions(&self) -> usize {
        self.console.questions.borrow().len()
    }
}

#[track_caller]
pub fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "no {part:?} in:\n{text}");
}
