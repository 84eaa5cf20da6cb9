//! The processes of an MPI job.

use super::peers::{Peers, Transport};
use crate::sweep::blocks::parts::Row;
use mpi::Threading;
use mpi::collective::SystemOperation;
use mpi::environment::Universe;
use mpi::topology::SimpleCommunicator;
use mpi::traits::{Communicator, CommunicatorCollectives, Destination, Root, Source};
use std::fmt;
use std::marker::PhantomData;

/// This process's place in an MPI job, for [`ExternalCensus::cluster`](crate::ExternalCensus::cluster).
/// It needs the feature `mpi`.
///
/// ```no_run
/// use searchspace::{Cluster, ExternalCensus, puzzles::PermutationPuzzle};
///
/// let cluster = Cluster::join();
/// let pancakes = PermutationPuzzle::pancakes(14)?;
/// let report = ExternalCensus::new(&pancakes, [pancakes.start()]).cluster(&cluster).run()?;
/// if cluster.rank() == 0 {
///     println!("{:?}", report.counts());
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[doc(alias = "MPI")]
pub struct Cluster {
    /// A copy of the world, so that our messages never meet the program's own.
    world: SimpleCommunicator,
    /// Dropped last, since that ends MPI.
    _universe: Option<Universe>,
    /// MPI is called only on the thread that started it.
    _stays_on_its_thread: PhantomData<*const ()>,
}

impl Cluster {
    /// Joins all the processes that `mpirun` has started; each of them must call this. Without
    /// `mpirun`, the cluster is this process alone.
    ///
    /// It starts MPI unless the program has done so, and then dropping it ends MPI, which cannot
    /// be started again.
    #[must_use]
    pub fn join() -> Self {
        let universe =
            mpi::initialize_with_threading(Threading::Funneled).map(|(universe, _)| universe);
        let world = SimpleCommunicator::world().duplicate();
        Self { world, _universe: universe, _stays_on_its_thread: PhantomData }
    }

    /// This process's number, from 0.
    pub fn rank(&self) -> usize {
        self.world.rank() as usize
    }

    /// The number of processes.
    pub fn size(&self) -> usize {
        self.world.size() as usize
    }
}

impl Drop for Cluster {
    /// Waits until all processes have dropped theirs. A census that they run meanwhile fails.
    fn drop(&mut self) {
        Peers::leave(self);
    }
}

impl Transport for Cluster {
    fn rank(&self) -> usize {
        self.rank()
    }

    fn size(&self) -> usize {
        self.size()
    }

    fn least(&self, values: [u64; 2]) -> [u64; 2] {
        // Some MPI libraries compare unsigned numbers as if they were signed, so these are.
        let shifted = values.map(|value| (value ^ 1 << 63) as i64);
        let mut least = [0; 2];
        self.world.all_reduce_into(&shifted[..], &mut least[..], SystemOperation::min());
        least.map(|value: i64| value as u64 ^ 1 << 63)
    }

    fn sum(&self, values: &mut [u64]) {
        self.world.all_reduce_into(&values.to_vec()[..], values, SystemOperation::sum());
    }

    fn broadcast(&self, rank: usize, bytes: &mut [u8]) {
        self.world.process_at_rank(rank as i32).broadcast_into(bytes);
    }

    fn exchange(&self, outgoing: &[(usize, &[Row])], incoming: &mut [(usize, &mut [Row])]) {
        mpi::request::scope(|scope| {
            let process = |rank: usize| self.world.process_at_rank(rank as i32);
            let receipts: Vec<_> = incoming
                .iter_mut()
                .map(|(rank, rows)| {
                    process(*rank).immediate_receive_into(scope, rows.as_flattened_mut())
                })
                .collect();
            let dispatches: Vec<_> = outgoing
                .iter()
                .map(|(rank, rows)| process(*rank).immediate_send(scope, rows.as_flattened()))
                .collect();
            receipts.into_iter().for_each(|request| request.wait_without_status());
            dispatches.into_iter().for_each(|request| request.wait_without_status());
        });
    }
}

impl fmt::Debug for Cluster {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Cluster").field("rank", &self.rank()).field("size", &self.size()).finish()
    }
}
