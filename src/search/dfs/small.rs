//! Depth-first search of a packed puzzle with few ranks.
//!
//! A bit for each rank says what is known, and the way to the newest state is the only path that is
//! ever needed. So no list of states is kept, and the moves of the path need not be found again.

use crate::engine::graph::Graph;
use crate::engine::memory::{Zeroed, probe};
use crate::engine::path::Proved;
use crate::search::driver::{Answer, Run};
use crate::{Limit, Outcome, Path, Proof, Stats, Store};

/// The most ranks. Their bits are cleared in a microsecond, and fit the nearer caches.
const MAX_RANKS: u64 = 1 << 19;

/// A state, with the move that found it and the number of moves from its start.
struct Step<G: Graph> {
    node: G::Node,
    label: Option<G::Label>,
    depth: u32,
}

pub(super) struct SmallDfs<G: Graph> {
    seen: Zeroed<u64>,
    states: u64,
    stack: Vec<Step<G>>,
    /// The steps from a start to the state that was expanded last.
    way: Vec<Step<G>>,
    children: Vec<G::Node>,
    ranks: Vec<u64>,
}

impl<G: Graph> SmallDfs<G> {
    /// Begins the search, if the problem suits it.
    pub(super) fn new(run: &mut Run<'_, G>) -> Result<Option<Self>, Limit> {
        let fits =
            |&ranks: &u64| ranks <= MAX_RANKS && ranks / 8 <= run.budget.bytes_left() as u64 / 4;
        let may_rank = run.store != Some(Store::Hashed) && !run.recorder.is_tracing();
        let Some(ranks) = run.graph.rank_count(run.starts).filter(|it| may_rank && fits(it)) else {
            return Ok(None);
        };
        let seen = Zeroed::new(ranks.div_ceil(64), &mut run.budget)?;
        let (stack, way, children, ranks) = Default::default();
        let mut search = Self { seen, states: 0, stack, way, children, ranks };
        for start in run.starts {
            run.budget.tick(1)?;
            if insert(&mut search.seen, run.graph.rank(start)) {
                run.budget
                    .push(&mut search.stack, Step { node: start.clone(), label: None, depth: 0 })?;
            }
        }
        search.states = search.stack.len() as u64;
        run.budget.stats_mut().store = Some(Store::Ranked);
        Ok(Some(search))
    }

    /// Goes on until there is an answer, or it `pauses`.
    pub(super) fn resume(
        &mut self,
        run: &mut Run<'_, G>,
        pauses: impl Fn(&Stats) -> bool,
    ) -> Result<Option<Answer<G>>, Limit> {
        let answer = self.dive(run, pauses);
        run.budget.stats_mut().states = Some(self.states);
        answer
    }

    fn dive(
        &mut self,
        run: &mut Run<'_, G>,
        pauses: impl Fn(&Stats) -> bool,
    ) -> Result<Option<Answer<G>>, Limit> {
        let Self { seen, stack, way, children, ranks, .. } = self;
        let (graph, seen) = (run.graph, &mut seen[..]);
        while !pauses(run.budget.stats()) {
            run.budget.note_front(stack.len());
            let Some(step) = stack.pop() else {
                return Ok(Some(Outcome::Unreachable(Proof::Exhausted)));
            };
            run.budget.set_depth(step.depth as usize);
            run.budget.expand_one()?;
            way.truncate(step.depth as usize);
            let (first, depth, mut has_room) = (stack.len(), step.depth + 1, Ok(()));
            children.clear();
            let left_out = graph.edges(&step.node, way.last().map(|origin| &origin.node), |edge| {
                if stack.len() == stack.capacity() || children.len() == children.capacity() {
                    has_room = has_room
                        .and_then(|()| run.budget.reserve(stack))
                        .and_then(|()| run.budget.reserve(children));
                    if has_room.is_err() {
                        return;
                    }
                }
                children.push(edge.to.clone());
                stack.push(Step { node: edge.to, label: Some(edge.label), depth });
            });
            has_room.and_then(|()| run.budget.push(way, step))?;
            run.budget.count_generated((children.len() + left_out) as u64);
            ranks.clear();
            graph.rank_all(children, ranks);
            let (mut end, waiting) = (first, &mut stack[..]);
            for (index, (child, &rank)) in children.iter().zip(&*ranks).enumerate() {
                // Whether a child is new cannot be predicted, so no branch depends on that.
                waiting.swap(end, first + index);
                end += usize::from(insert(seen, rank));
                // A goal that is given as a state is new, or the search would have ended.
                if !run.goal.is_closure() && run.goal.accepts(child) {
                    break;
                }
            }
            stack.truncate(end);
            let is_goal = |step: &Step<G>| run.goal.accepts(&step.node);
            let goal = match run.goal.is_closure() {
                true => stack[first..].iter().position(is_goal),
                false => {
                    stack[first..].last().filter(|last| is_goal(last)).map(|_| end - first - 1)
                }
            };
            let tested = goal.map_or(end - first, |index| index + 1);
            run.budget.count_goal_tests(tested as u64);
            self.states += tested as u64;
            if let Some(index) = goal {
                run.budget.push(way, stack.swap_remove(first + index))?;
                return found(run, way).map(Some);
            }
            run.budget.tick(children.len())?;
        }
        Ok(None)
    }
}

/// Sets the bit of `rank`, and returns whether it was clear.
#[inline(always)]
fn insert(bits: &mut [u64], rank: u64) -> bool {
    let (word, bit) = (&mut bits[rank as usize / 64], 1 << (rank % 64));
    std::mem::replace(word, *word | bit) & bit == 0
}

/// Ends with the path along `way`. Every move of a packed puzzle costs 1.
fn found<G: Graph>(run: &mut Run<'_, G>, way: &[Step<G>]) -> Result<Answer<G>, Limit> {
    let bytes = way.len() * size_of::<(G::State, G::Move)>();
    run.budget.reserve_bytes(bytes).and_then(|()| probe(bytes))?;
    let states = way.iter().map(|step| run.graph.state(&step.node)).collect();
    let mut moves = Vec::with_capacity(way.len() - 1);
    moves.extend(way.iter().filter_map(|step| Some(run.graph.step(step.label.clone()?))));
    run.found_path(Path::new(states, moves, Some(way.len() as u64 - 1)), Proved::NOTHING)
}
