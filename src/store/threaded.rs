use super::{Batch, Expander, Graph, Id, Serial, Tree};
use crate::Limit;
use crate::meter::Meter;
use crate::workers::Workers;
use std::ops::Range;

/// A layer with fewer states is not worth waking a thread for.
const MIN_SHARED_STATES: usize = 256;
const JOBS_PER_THREAD: usize = 16;
const CHILDREN_PER_JOB: u64 = 1 << 14;

/// Expands runs of a layer on several threads, which also drop the children already known.
///
/// The tree is only read meanwhile. The caller then admits what is left, in order, so the result
/// is that of one thread.
pub(crate) struct Threaded<'g, G: Graph> {
    graph: &'g G,
    workers: &'g Workers,
    serial: Serial<'g, G>,
    batches: Vec<Batch<G::Node>>,
}

impl<'g, G: Graph> Threaded<'g, G> {
    pub(crate) fn new(graph: &'g G, workers: &'g Workers) -> Self {
        Self { graph, workers, serial: Serial::new(graph), batches: Vec::new() }
    }
}

impl<G: Graph<Node: Send + Sync> + Sync> Expander<G::Node> for Threaded<'_, G> {
    const DIRECT_STATES: Id = MIN_SHARED_STATES as Id;

    fn graph(&self) -> &impl Graph<Node = G::Node> {
        self.graph
    }

    fn expand(
        &mut self,
        tree: &Tree<G::Node>,
        ids: Range<Id>,
        meter: &mut Meter<'_>,
    ) -> Result<&mut [Batch<G::Node>], Limit> {
        let (graph, threads) = (self.graph, self.workers.threads());
        let branching = meter.stats.generated / meter.stats.expanded.max(1) + 1;
        // The batches of a round must leave most of the memory to the tree.
        let child_bytes = size_of::<G::Node>() + graph.heap_bytes(&tree.nodes[ids.start]) + 16;
        let fitting = (meter.max_bytes / 32).min(meter.room() as u64 / 8) / child_bytes as u64;
        let children = fitting.min((threads * JOBS_PER_THREAD) as u64 * CHILDREN_PER_JOB);
        let states = ids.len().min((children / branching) as usize);
        if threads == 1 || states < MIN_SHARED_STATES || meter.stats.expanded == 0 {
            return self.serial.expand(tree, ids, meter);
        }
        let states_per_job = states.div_ceil(threads * JOBS_PER_THREAD);
        let jobs = states.div_ceil(states_per_job);
        if self.batches.len() < jobs {
            self.batches.resize_with(jobs, Batch::new);
        }
        let (batches, room, last) =
            (&mut self.batches[..jobs], meter.room() / jobs, ids.start + states as Id);
        let firsts = (ids.start..last).step_by(states_per_job);
        self.workers.share(meter, batches.iter_mut().zip(firsts), |(batch, first), halt| {
            let end = first + (last - first).min(states_per_job as Id);
            batch.reset(first, room);
            while batch.next_parent() < end && !halt.is_set() {
                graph.expand(tree.run(batch.next_parent()..end), batch);
                tree.sift(graph, batch);
            }
        })?;
        if batches.iter().any(Batch::is_overfull) {
            // These states have far more children than those before; take them one by one.
            self.batches.drain(..).for_each(|batch| batch.release(meter));
            return self.serial.expand(tree, ids, meter);
        }
        let batches = &mut self.batches[..jobs];
        batches.iter_mut().try_for_each(|batch| batch.settle(meter))?;
        // The tree books the heap of each child that it admits.
        for batch in &mut *batches {
            batch.booked -= batch.heap_bytes;
            meter.release(batch.heap_bytes);
        }
        Ok(batches)
    }
}
