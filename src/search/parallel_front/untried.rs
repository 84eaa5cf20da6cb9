//! The moves that the states of the frontier have not tried yet.
//!
//! The states that join the frontier in one step have consecutive ids, and in each later step they
//! all try the move with the same index. So nothing has to be stored for a single member.

use crate::Limit;
use crate::engine::budget::Budget;
use crate::engine::graph::{Batch, Children, Graph, StateId};
use crate::engine::store::StateList;
use std::collections::VecDeque;
use std::ops::Range;

/// A source of the tries of one step, which come in the order of the members' ids.
pub(super) trait Untried<G: Graph> {
    /// Begins a step, in which the states `joining` try their first moves. Returns how many older
    /// members there are.
    fn begin_step(&mut self, joining: Range<StateId>) -> usize;

    /// Adds tries of the older members to `batch`, up to its target. It adds none once all are made.
    fn next_of_older(
        &mut self,
        graph: &G,
        states: &StateList<G::Node>,
        batch: &mut Batch<G::Node>,
        budget: &mut Budget<'_>,
    );

    /// Adds the first tries of one or more of the new members `ids` to `batch`. Returns the id after
    /// the last of those members.
    fn first_of_new(
        &mut self,
        graph: &G,
        states: &StateList<G::Node>,
        ids: Range<StateId>,
        batch: &mut Batch<G::Node>,
        budget: &mut Budget<'_>,
    ) -> Result<StateId, Limit>;
}

/// For packed states, which make only the move that they try.
#[derive(Default)]
pub(super) struct MadeOnDemand {
    /// The generations that have not had their turn in this step, and after them those that have.
    generations: VecDeque<Generation>,
    /// How many have not had their turn, apart from the newest.
    waiting: usize,
    /// The next member of the first generation.
    next: StateId,
    /// The members that have more moves after this step, so far.
    staying: usize,
    newest: Generation,
}

/// The states that have joined the frontier in one step.
#[derive(Clone, Default)]
struct Generation {
    ids: Range<StateId>,
    /// The index of the move that they try.
    index: usize,
    /// Whether any of them has a move after that.
    has_more: bool,
}

impl MadeOnDemand {
    /// Adds the tries of one or more of `ids`, and returns the id after them.
    fn make<G: Graph>(
        staying: &mut usize,
        generation: &mut Generation,
        (graph, states): (&G, &StateList<G::Node>),
        ids: Range<StateId>,
        batch: &mut Batch<G::Node>,
    ) -> StateId {
        let nodes = states.nodes.run(ids.clone());
        let nodes = &nodes[..nodes.len().min(Batch::<G::Node>::TARGET)];
        let more = graph.nth_children(nodes, ids.start, generation.index, batch);
        generation.has_more |= more > 0;
        *staying += more;
        ids.start + nodes.len() as StateId
    }

    /// Ends the turn of the oldest generation that is waiting.
    fn end_turn(&mut self) {
        let done = self.generations.pop_front().expect("a generation is waiting");
        self.waiting -= 1;
        self.pass(done);
    }

    /// Puts a generation that has had its turn at the back, unless it has no moves left.
    fn pass(&mut self, generation: Generation) {
        if generation.has_more {
            let index = generation.index + 1;
            self.generations.push_back(Generation { index, has_more: false, ..generation });
        }
    }
}

impl<G: Graph> Untried<G> for MadeOnDemand {
    fn begin_step(&mut self, ids: Range<StateId>) -> usize {
        // A step ends with its last try, so members with no move to try may not have had their turn.
        while self.waiting > 0 {
            self.end_turn();
        }
        let last = std::mem::replace(&mut self.newest, Generation { ids, ..Generation::default() });
        self.pass(last);
        (self.waiting, self.next) = (self.generations.len(), 0);
        std::mem::take(&mut self.staying)
    }

    fn next_of_older(
        &mut self,
        graph: &G,
        states: &StateList<G::Node>,
        batch: &mut Batch<G::Node>,
        _: &mut Budget<'_>,
    ) {
        while self.waiting > 0 && batch.nodes.len() < Batch::<G::Node>::TARGET {
            let oldest = &mut self.generations[0];
            let ids = self.next.max(oldest.ids.start)..oldest.ids.end;
            self.next = Self::make(&mut self.staying, oldest, (graph, states), ids, batch);
            if self.next == oldest.ids.end {
                self.end_turn();
            }
        }
    }

    fn first_of_new(
        &mut self,
        graph: &G,
        states: &StateList<G::Node>,
        ids: Range<StateId>,
        batch: &mut Batch<G::Node>,
        _: &mut Budget<'_>,
    ) -> Result<StateId, Limit> {
        Ok(Self::make(&mut self.staying, &mut self.newest, (graph, states), ids, batch))
    }
}

/// For a user's states, and under a depth limit. A user's moves may come in another order on each
/// call, so each state is expanded once, and its children are kept until they are tried.
pub(super) struct Kept<N> {
    /// The tries of this step, and of each later one.
    steps: VecDeque<Tries<N>>,
    /// Chunks that have been emptied. Using them again keeps the memory small and in the cache.
    spare: Vec<Chunk<N>>,
    /// The memory that is reserved for `steps` itself.
    steps_bytes: usize,
    children: Children<N>,
}

/// Up to one batch of children, each with its parent.
type Chunk<N> = Vec<(N, StateId)>;

/// The tries of one step, in order.
struct Tries<N> {
    full: Vec<Chunk<N>>,
    last: Chunk<N>,
}

impl<N> Tries<N> {
    #[cold]
    fn make_room(
        &mut self,
        spare: &mut Vec<Chunk<N>>,
        budget: &mut Budget<'_>,
    ) -> Result<(), Limit> {
        let len = self.last.len();
        if len < Batch::<N>::TARGET {
            // A state may have a million moves, so the first chunk begins with room for one.
            return budget.grow(&mut self.last, (4 * len).clamp(1, Batch::<N>::TARGET));
        }
        let full = std::mem::replace(&mut self.last, spare.pop().unwrap_or_default());
        budget.push(&mut self.full, full)?;
        if self.last.capacity() == 0 { budget.grow(&mut self.last, len) } else { Ok(()) }
    }
}

impl<N> Kept<N> {
    /// The most states that are expanded for one batch. A user's moves may be slow, and those after
    /// a goal are wasted.
    const MAX_PARENTS: usize = 32;

    pub(super) fn new() -> Self {
        Self {
            steps: VecDeque::new(),
            spare: Vec::new(),
            steps_bytes: 0,
            children: Children::new(),
        }
    }

    /// Makes lists for this many `steps`.
    #[cold]
    fn extend(&mut self, steps: usize, budget: &mut Budget<'_>) -> Result<(), Limit> {
        budget.grow_reservation(&mut self.steps_bytes, 2 * steps * size_of::<Tries<N>>())?;
        self.steps.try_reserve(steps - self.steps.len()).map_err(|_| Limit::Memory)?;
        self.steps.resize_with(steps, || Tries { full: Vec::new(), last: Vec::new() });
        Ok(())
    }
}

impl<G: Graph> Untried<G> for Kept<G::Node> {
    fn begin_step(&mut self, _: Range<StateId>) -> usize {
        // The last step's list is empty now, and becomes the farthest.
        self.steps.rotate_left(self.steps.len().min(1));
        let Some(Tries { full, last }) = self.steps.front_mut() else { return 0 };
        full.reverse();
        full.iter().map(Vec::len).sum::<usize>() + last.len()
    }

    fn next_of_older(
        &mut self,
        graph: &G,
        _: &StateList<G::Node>,
        batch: &mut Batch<G::Node>,
        budget: &mut Budget<'_>,
    ) {
        let Tries { full, last } = &mut self.steps[0];
        let chunk = full.last_mut().unwrap_or(last);
        if batch.reserve(chunk.len()) {
            // The registry reserves the heap of the new ones again.
            budget.release(chunk.iter().map(|(node, _)| graph.heap_bytes(node)).sum());
            batch.parents.extend(chunk.iter().map(|&(_, parent)| parent));
            batch.nodes.extend(chunk.drain(..).map(|(node, _)| node));
            // A chunk that cannot be kept is freed, and stays reserved.
            _ = full.pop().map(|chunk| budget.push(&mut self.spare, chunk));
        }
    }

    fn first_of_new(
        &mut self,
        graph: &G,
        states: &StateList<G::Node>,
        mut ids: Range<StateId>,
        batch: &mut Batch<G::Node>,
        budget: &mut Budget<'_>,
    ) -> Result<StateId, Limit> {
        for id in ids.by_ref().take(Self::MAX_PARENTS) {
            let count = self.children.list(graph, &states.nodes[id], budget)?.len();
            if count > self.steps.len() {
                self.extend(count, budget)?;
            }
            let mut children = self.children.drain();
            let Some(first) = children.next() else { continue };
            let heap_bytes = graph.heap_bytes(&first);
            batch.push_node(first, heap_bytes);
            batch.assign_parent(id);
            for (child, tries) in children.zip(self.steps.range_mut(1..)) {
                budget.reserve_heap(graph.heap_bytes(&child))?;
                if tries.last.len() == tries.last.capacity() {
                    tries.make_room(&mut self.spare, budget)?;
                }
                tries.last.push((child, id));
            }
        }
        Ok(ids.start)
    }
}
