//! What a host's process keeps from one command to the next. A terminal has none of it.

use std::cell::OnceCell;
use std::rc::Rc;

use crate::work::audit::Auditor;
use crate::work::consent::Witness;
use crate::work::shift::Supervisor;

pub struct HostState {
    /// Set once the host has started.
    pub supervisor: OnceCell<Rc<Supervisor>>,
    pub witness: Witness,
    pub auditor: Rc<Auditor>,
}

impl HostState {
    pub fn new(auditor: Rc<Auditor>) -> Self {
        Self { supervisor: OnceCell::new(), witness: Witness::default(), auditor }
    }
}
