//! The processes of an MPI job.

use super::peers::{Peers, Transport};
use mpi::Threading;
use mpi::collective::SystemOperation;
use mpi::environment::Universe;
use mpi::topology::SimpleCommunicator;
use mpi::traits::{Communicator, CommunicatorCollectives, Destination, Root, Source};
use std::cell::RefCell;
use std::fmt;
use std::rc::{Rc, Weak};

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
    rank: usize,
    size: usize,
    level: Threading,
    /// `None` if the program has started MPI. Dropped last, since that may end MPI. The `Rc` also
    /// keeps the cluster on its thread.
    _universe: Option<Rc<Universe>>,
}

thread_local! {
    /// MPI, if a cluster on this thread has started it. All its clusters share it.
    static UNIVERSE: RefCell<Weak<Universe>> = const { RefCell::new(Weak::new()) };
}

/// Returns whether this thread has started MPI. rsmpi has no safe way to ask.
#[allow(unsafe_code)]
fn is_main_thread() -> bool {
    let mut is_main = 0;
    // SAFETY: any thread may ask this at any level, and the call only writes the flag.
    unsafe { mpi::ffi::MPI_Is_thread_main(&raw mut is_main) };
    is_main != 0
}

impl Cluster {
    /// Joins all the processes that `mpirun` has started; each of them must call this. Without
    /// `mpirun`, the cluster is this process alone.
    ///
    /// It starts MPI unless the program has done so, and then dropping the last cluster ends MPI.
    /// If the program has started MPI for a single thread, as `mpi::initialize` does, a census
    /// runs on one thread. Ask for `Threading::Funneled` to have more.
    ///
    /// # Panics
    /// If MPI has ended, since it cannot be started again: keep one cluster for all censuses. Also
    /// if another thread has started MPI, at a level that does not let this one call it.
    #[must_use]
    #[track_caller]
    pub fn join() -> Self {
        assert!(
            !mpi::is_finalized(),
            "MPI has ended and cannot be started again: keep one `Cluster` for all censuses"
        );
        let started = mpi::initialize_with_threading(Threading::Funneled);
        let started = started.map(|(universe, _)| Rc::new(universe));
        let universe = started.or_else(|| UNIVERSE.with_borrow(Weak::upgrade));
        UNIVERSE.set(universe.as_ref().map(Rc::downgrade).unwrap_or_default());
        let level = mpi::environment::threading_support();
        assert!(
            level >= Threading::Serialized || is_main_thread(),
            "only the thread that started MPI may call it: join the `Cluster` on that thread"
        );
        let world = SimpleCommunicator::world().duplicate();
        let (rank, size) = (world.rank() as usize, world.size() as usize);
        Self { world, rank, size, level, _universe: universe }
    }

    /// Returns this process's number, from 0.
    pub fn rank(&self) -> usize {
        self.rank
    }

    /// Returns the number of processes.
    pub fn size(&self) -> usize {
        self.size
    }
}

impl Drop for Cluster {
    /// Waits until all processes have dropped theirs. A census that they run meanwhile fails.
    fn drop(&mut self) {
        Peers::leave(self);
        if self.has_ended() {
            // Freeing it would be a call to MPI, which then aborts the job.
            std::mem::forget(std::mem::replace(&mut self.world, SimpleCommunicator::world()));
        }
    }
}

impl Transport for Cluster {
    fn rank(&self) -> usize {
        self.rank
    }

    fn size(&self) -> usize {
        self.size
    }

    fn has_ended(&self) -> bool {
        mpi::is_finalized()
    }

    fn allows_threads(&self) -> bool {
        self.level > Threading::Single
    }

    fn least(&self, values: [u64; 3]) -> [u64; 3] {
        // Some MPI libraries compare unsigned numbers as if they were signed, so signed ones are sent.
        let shifted = values.map(|value| (value ^ 1 << 63) as i64);
        let mut least = [0; 3];
        self.world.all_reduce_into(&shifted[..], &mut least[..], SystemOperation::min());
        least.map(|value: i64| value as u64 ^ 1 << 63)
    }

    fn sum(&self, values: &mut [u64]) {
        self.world.all_reduce_into(&values.to_vec()[..], values, SystemOperation::sum());
    }

    fn broadcast(&self, rank: usize, bytes: &mut [u8]) {
        self.world.process_at_rank(rank as i32).broadcast_into(bytes);
    }

    fn exchange(&self, outgoing: &[(usize, &[u8])], incoming: &mut [(usize, &mut [u8])]) {
        mpi::request::scope(|scope| {
            let process = |rank: usize| self.world.process_at_rank(rank as i32);
            let receipts: Vec<_> = incoming
                .iter_mut()
                .map(|(rank, bytes)| process(*rank).immediate_receive_into(scope, &mut **bytes))
                .collect();
            let dispatches: Vec<_> = outgoing
                .iter()
                .map(|(rank, bytes)| process(*rank).immediate_send(scope, *bytes))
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
