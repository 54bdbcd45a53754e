//! When a person who is away gets told.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Occasion {
    Ended,
    NeedsPerson,
}
