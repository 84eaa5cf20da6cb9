//! One thread's share of a step: from ranks to states, along their moves, and back to ranks.

use super::bits::{Check, RankBits, Scan, TAKEN_ROOM, WORDS_PER_STATE};
use super::by_ranks;
use crate::Limit;
use crate::engine::graph::{Batch, Graph, Parents};
use crate::engine::interface::sweep::RankMoves;
use std::ops::Range;

/// States are unranked this many at a time, so that large ones take little memory.
const PARENTS: usize = 64;

/// A function like [`Graph::expand`], which may follow the moves backwards.
pub(crate) type Expand<G> = fn(&G, Parents<'_, <G as Graph>::Node>, &mut Batch<<G as Graph>::Node>);

pub(super) struct Buffers<N> {
    pub(super) taken: Vec<u64>,
    parents: Vec<N>,
    children: ChildBuffers<N>,
}

struct ChildBuffers<N> {
    batch: Batch<N>,
    ranks: Vec<u64>,
    /// For a step bottom-up, the neighbours that are being looked up.
    probes: Vec<N>,
}

impl<N> Buffers<N> {
    pub(super) fn new() -> Self {
        Self {
            taken: Vec::new(),
            parents: Vec::new(),
            children: ChildBuffers { batch: Batch::new(), ranks: Vec::new(), probes: Vec::new() },
        }
    }
}

/// Empties a buffer, and makes room in it for `len` items.
fn reset<T>(buffer: &mut Vec<T>, len: usize) -> Result<(), Limit> {
    buffer.clear();
    buffer.try_reserve(len).map_err(|_| Limit::Memory)
}

pub(super) fn make_room_to_take(taken: &mut Vec<u64>) -> Result<(), Limit> {
    if taken.is_empty() {
        reset(taken, TAKEN_ROOM)?;
        taken.resize(TAKEN_ROOM, 0);
    }
    Ok(())
}

/// The scan that finds one layer. All threads share it.
pub(super) struct LayerScan<'a, G: Graph> {
    pub(super) bits: &'a RankBits,
    pub(super) scan: Scan,
    /// Along the moves for a scan of the frontier, and against them for one of the unseen states.
    pub(super) expand: Expand<G>,
    /// The moves on ranks, which are used in place of `expand` if the puzzle has them.
    pub(super) moves: Option<&'a dyn RankMoves>,
    /// The memory that each thread's batch may take.
    pub(super) room: usize,
    pub(super) is_shared: bool,
}

impl<G: Graph> LayerScan<'_, G> {
    /// Goes through a part of the scan, and returns how many states it adds to the next layer.
    pub(super) fn run(
        &self,
        graph: &G,
        mut left: Range<usize>,
        buffers: &mut Buffers<G::Node>,
        check: &mut Check<'_>,
    ) -> Result<u64, Limit> {
        let Buffers { taken, parents, children } = buffers;
        make_room_to_take(taken)?;
        let mut found = 0;
        while !left.is_empty() {
            let first = left.start;
            let taken = self.bits.take(self.scan, &mut left, taken, self.is_shared);
            check(0, (left.start - first) / WORDS_PER_STATE as usize)?;
            if let Some(moves) = self.moves {
                found += by_ranks::mark(moves, self.bits, self.scan, taken, self.is_shared, check)?;
                continue;
            }
            let taken = match self.scan {
                Scan::Frontier => self.mark_directly(graph, taken, children, &mut found, check)?,
                Scan::Unseen => taken,
            };
            for ranks in taken.chunks(PARENTS) {
                reset(parents, ranks.len())?;
                graph.unrank_all(ranks, parents);
                let mut done = 0;
                while done < parents.len() {
                    children.batch.reset(0, self.room);
                    (self.expand)(graph, Parents::new(&parents[done..]), &mut children.batch);
                    if children.batch.is_overfull() {
                        return Err(Limit::Memory);
                    }
                    let count = children.batch.next_parent() as usize;
                    found += match self.scan {
                        Scan::Frontier => self.mark_children(graph, children)?,
                        Scan::Unseen => {
                            self.mark_bottom_up(graph, &ranks[done..][..count], children)?
                        }
                    };
                    done += count;
                    check(count, count + children.batch.nodes.len())?;
                }
            }
        }
        Ok(found)
    }

    /// Goes straight from ranks to those of the children, as far as the graph can. Returns the rest.
    fn mark_directly<'r>(
        &self,
        graph: &G,
        mut ranks: &'r [u64],
        children: &mut ChildBuffers<G::Node>,
        found: &mut u64,
        check: &mut Check<'_>,
    ) -> Result<&'r [u64], Limit> {
        while let count @ 1.. = graph.rank_children(ranks, &mut children.ranks) {
            self.bits.prefetch_all(&children.ranks);
            *found += self.bits.mark(&children.ranks, self.is_shared);
            ranks = &ranks[count..];
            check(count, count + children.ranks.len())?;
        }
        Ok(ranks)
    }

    fn mark_children(&self, graph: &G, children: &mut ChildBuffers<G::Node>) -> Result<u64, Limit> {
        let ChildBuffers { batch, ranks, .. } = children;
        reset(ranks, batch.nodes.len())?;
        graph.rank_all(&batch.nodes, ranks);
        self.bits.prefetch_all(ranks);
        graph.check_ranks(&batch.nodes, ranks);
        Ok(self.bits.mark(ranks, self.is_shared))
    }

    /// Marks those of the `unseen` states that have a parent among the seen. The batch holds their
    /// parents. Each round tries one more parent of every state that has had no hit yet. So a
    /// state stops at its first hit, and the look-ups still overlap.
    fn mark_bottom_up(
        &self,
        graph: &G,
        unseen: &[u64],
        children: &mut ChildBuffers<G::Node>,
    ) -> Result<u64, Limit> {
        let ChildBuffers { batch, ranks, probes } = children;
        // For each open state, its index and that of the next parent to try.
        let mut open = [(0, 0); PARENTS];
        let mut open_len = 0;
        let mut first = 0;
        for (state, &end) in batch.generated.iter().enumerate() {
            open[open_len] = (state, first);
            open_len += usize::from(first < end as usize);
            first = end as usize;
        }
        let mut reached = [0; PARENTS + 1];
        let mut reached_len = 0;
        while open_len > 0 {
            reset(probes, open_len)?;
            probes.extend(open[..open_len].iter().map(|&(_, next)| batch.nodes[next].clone()));
            reset(ranks, open_len)?;
            graph.rank_all(probes, ranks);
            self.bits.prefetch_all(ranks);
            open_len = 0;
            for (index, &rank) in ranks.iter().enumerate() {
                let (state, next) = open[index];
                let is_hit = self.bits.seen().has(rank);
                reached[reached_len] = unseen[state];
                reached_len += usize::from(is_hit);
                open[open_len] = (state, next + 1);
                open_len += usize::from(!is_hit & (next + 1 < batch.generated[state] as usize));
            }
        }
        Ok(self.bits.mark(&reached[..reached_len], self.is_shared))
    }
}
