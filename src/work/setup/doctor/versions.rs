//! The versions of each host and back end that Thirdshift works with.

use super::{Finding, Status};
use crate::base::hosts::BackEndName;

pub type Version = [u32; 3];

/// Any patch of a minor version.
const ANY: u32 = u32::MAX;

/// One major version.
pub struct Line {
    pub oldest: Version,
    /// The newest that the tests have run on.
    pub tested: Version,
}

pub struct Program {
    pub topic: &'static str,
    /// The oldest first.
    pub lines: &'static [Line],
    /// How to get it, and how to update it.
    pub fix: &'static str,
}

pub const NODE: Program = Program {
    topic: "Node",
    lines: &[Line { oldest: [20, 0, 0], tested: [ANY; 3] }],
    fix: "install Node 20 or later, on PATH; review, run and night need it",
};
pub const GIT: Program = Program {
    topic: "git",
    lines: &[Line { oldest: [2, 30, 0], tested: [ANY; 3] }],
    fix: "install git 2.30 or later, on PATH",
};
pub const GH: Program = Program {
    topic: "gh",
    lines: &[Line { oldest: [2, 0, 0], tested: [ANY; 3] }],
    fix: "install the GitHub CLI, on PATH",
};
pub const CURL: Program = Program {
    topic: "curl",
    lines: &[Line { oldest: [7, 0, 0], tested: [ANY; 3] }],
    fix: "install curl, on PATH; the GitHub App of `tracker.bot` logs in through it",
};

impl Program {
    pub fn of(name: BackEndName) -> Self {
        let topic = name.title();
        match name {
            // Its patches change what a mod may do.
            BackEndName::Claude => Self {
                topic,
                lines: &[Line { oldest: [2, 1, 333], tested: [2, 1, 358] }],
                fix: "install or update Claude Code (`claude update`)",
            },
            BackEndName::Opencode => Self {
                topic,
                lines: &[
                    Line { oldest: [1, 19, 0], tested: [1, 19, ANY] },
                    Line { oldest: [2, 2, 0], tested: [2, 2, ANY] },
                ],
                fix: "install or update opencode (`opencode upgrade`)",
            },
            BackEndName::Codex => Self {
                topic,
                lines: &[Line { oldest: [0, 177, 0], tested: [0, 177, ANY] }],
                fix: "install or update Codex (`npm install -g @openai/codex`)",
            },
        }
    }

    pub fn judge(&self, version: Version) -> Finding {
        let line = self.lines.iter().rfind(|line| line.oldest[0] <= version[0]).unwrap_or(&self.lines[0]);
        let found = dotted(version);
        if version < line.oldest {
            let detail = format!("{found} is older than {}", dotted(line.oldest));
            Finding::with_fix(Status::Fail, self.topic, detail, self.fix)
        } else if version > line.tested {
            let detail = format!("{found} is newer than {}, the last that was tested", dotted(line.tested));
            let fix = "`thirdshift doctor --probe` tries its agents; if anything fails, update Thirdshift";
            Finding::with_fix(Status::Warn, self.topic, detail, fix)
        } else {
            Finding::ok(self.topic, found)
        }
    }
}

fn dotted(version: Version) -> String {
    version.map(|number| if number == ANY { "x".into() } else { number.to_string() }).join(".")
}
