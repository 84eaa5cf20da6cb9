//! The forms in which states go into an expansion, and in which their children come out.

mod batch;
mod parents;

pub(crate) use crate::engine::memory::StateId;
pub(crate) use batch::Batch;
pub(crate) use parents::Parents;

use crate::engine::impl_debug;

/// The parent of a root.
pub(crate) const NO_PARENT: StateId = StateId::MAX;

/// A move out of some node.
#[derive(Debug)]
pub struct Edge<Label, Node> {
    pub(crate) label: Label,
    pub(crate) to: Node,
    pub(crate) cost: u64,
}

impl_debug!([N] Batch<N>: first_parent);
impl_debug!([N] Parents<'_, N>:);
