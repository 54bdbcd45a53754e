//! What git calls things. Each reads as a `&str`, becomes a `String` with `into`, and is stored as plain text.

use std::fmt;
use std::ops::Deref;

use serde::{Deserialize, Serialize};

macro_rules! name {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
        #[serde(transparent)]
        pub struct $name(pub(super) String);

        impl $name {
            pub fn as_str(&self) -> &str {
                &self.0
            }
        }

        impl Deref for $name {
            type Target = str;

            fn deref(&self) -> &str {
                &self.0
            }
        }

        impl AsRef<str> for $name {
            fn as_ref(&self) -> &str {
                &self.0
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
                formatter.write_str(&self.0)
            }
        }

        impl From<$name> for String {
            fn from(name: $name) -> Self {
                name.0
            }
        }

        impl PartialEq<str> for $name {
            fn eq(&self, other: &str) -> bool {
                self.0 == other
            }
        }

        impl PartialEq<String> for $name {
            fn eq(&self, other: &String) -> bool {
                self.0 == *other
            }
        }
    };
}

name! {
    /// A commit's full id, as git gave it.
    CommitId
}
name! {
    /// The id of a state of the files.
    TreeId
}
name! {
    /// The id of one file's content.
    BlobId
}
name! {
    /// A ref's full name, which git cannot take for a tag, a file or a flag.
    RefName
}

const BRANCHES: &str = "refs/heads/";
const REMOTES: &str = "refs/remotes/";

impl RefName {
    pub fn head() -> Self {
        Self("HEAD".into())
    }

    pub fn branch(name: &str) -> Self {
        Self(format!("{BRANCHES}{name}"))
    }

    /// Our copy of a branch on `remote`.
    pub fn remote_branch(remote: &str, name: &str) -> Self {
        Self(format!("{REMOTES}{remote}/{name}"))
    }

    /// A ref of our own, which is no branch.
    pub fn ours(name: &str) -> Self {
        Self(format!("refs/thirdshift/{name}"))
    }

    /// A name that is spelt out already, such as `refs/pull/7/head`.
    pub fn full(name: &str) -> Self {
        Self(name.into())
    }

    /// `main` for a local branch, and `None` for anything else.
    pub fn as_branch(&self) -> Option<&str> {
        self.0.strip_prefix(BRANCHES)
    }

    /// As people write it: `main`, or `origin/main`.
    pub fn short(&self) -> &str {
        self.as_branch().or(self.0.strip_prefix(REMOTES)).unwrap_or(&self.0)
    }
}

pub(super) fn commit_ids(printed: &str) -> Vec<CommitId> {
    printed.lines().map(|id| CommitId(id.into())).collect()
}
