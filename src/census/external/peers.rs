//! The processes of one census, and how a failure on one ends them all.
//!
//! Every exchange begins with an *agreement*, in which each process says whether it has failed. A
//! process that fails goes straight to the agreement at the end of its run. That meets whichever
//! agreement the others come to next, so none is left waiting for data.

use super::error::{ExternalError, Failure};
use super::notice;
use std::cell::Cell;

/// The size of the largest message. It fills any network, and is far below MPI's limit of 2³¹ items.
const MAX_MESSAGE_BYTES: usize = 256 << 10;

/// The first value of an agreement is the lowest rank that has failed, or this if none has.
const NOBODY: u64 = u64::MAX;
/// The second value of an agreement is this as long as some process is still in a census.
const STAYING: u64 = 0;
/// What the others are told about a process that has dropped its cluster.
#[cfg(feature = "mpi")]
const LEFT: &str = "it has ended without coming to this census";

/// The messages to the other processes. All must make the same calls, in the same order.
pub(crate) trait Transport {
    fn rank(&self) -> usize;
    fn size(&self) -> usize;
    /// Returns whether no more of the calls below may be made.
    fn has_ended(&self) -> bool;
    /// Returns whether this process may start threads.
    fn allows_threads(&self) -> bool;
    /// Returns, for each of two values, the least over all processes.
    fn least(&self, values: [u64; 2]) -> [u64; 2];
    /// Replaces each value by its sum over all processes.
    fn sum(&self, values: &mut [u64]);
    /// Gives every process the bytes of `rank`.
    fn broadcast(&self, rank: usize, bytes: &mut [u8]);
    /// Sends and receives all of these. Messages between two processes keep their order.
    fn exchange(&self, outgoing: &[(usize, &[u8])], incoming: &mut [(usize, &mut [u8])]);
}

pub(crate) struct Peers<'a> {
    /// `None` for a process on its own.
    transport: Option<&'a dyn Transport>,
    /// Whether all processes know of a failure, and so will agree on nothing more.
    has_failed: Cell<bool>,
}

impl<'a> Peers<'a> {
    pub(crate) fn new(transport: Option<&'a dyn Transport>) -> Result<Self, ExternalError> {
        if transport.is_some_and(Transport::has_ended) {
            return Err(ExternalError::Mismatch { reason: "cannot talk, since MPI has ended" });
        }
        Ok(Self { transport, has_failed: false.into() })
    }

    pub(crate) fn allow_threads(&self) -> bool {
        self.transport.is_none_or(Transport::allows_threads)
    }

    pub(crate) fn rank(&self) -> usize {
        self.transport.map_or(0, Transport::rank)
    }

    pub(crate) fn size(&self) -> usize {
        self.transport.map_or(1, Transport::size)
    }

    /// Returns `own`, unless some process has failed. Then it returns the failure of the lowest rank.
    pub(crate) fn agree<T>(&self, own: Result<T, Failure>) -> Result<T, Failure> {
        let Some(transport) = self.transport.filter(|_| !self.has_failed.get()) else { return own };
        let [first, _] =
            transport.least([if own.is_err() { self.rank() as u64 } else { NOBODY }, STAYING]);
        if first == NOBODY { own } else { self.hear_of(transport, first as usize, own) }
    }

    /// Takes part in agreements, as one that has failed, until every process is leaving too. So a
    /// process that ends before it has come to a census does not leave the others waiting.
    #[cfg(feature = "mpi")]
    pub(crate) fn leave(transport: &'a dyn Transport) {
        let Ok(peers) = Self::new(Some(transport)) else { return };
        while let [first, STAYING] = transport.least([transport.rank() as u64, STAYING + 1]) {
            let left = ExternalError::Peer { rank: transport.rank(), message: LEFT.to_owned() };
            _ = peers.hear_of::<()>(transport, first as usize, Err(left.into()));
        }
    }

    /// Passes the failure of `rank` on to all processes.
    fn hear_of<T>(
        &self,
        transport: &dyn Transport,
        rank: usize,
        own: Result<T, Failure>,
    ) -> Result<T, Failure> {
        self.has_failed.set(true);
        let mut notice = own.as_ref().err().map_or(notice::BLANK, notice::write);
        transport.broadcast(rank, &mut notice);
        if rank == self.rank() { own } else { Err(notice::read(&notice, rank)) }
    }

    /// Waits for all processes.
    pub(crate) fn meet(&self) -> Result<(), Failure> {
        self.agree(Ok(()))
    }

    /// Returns whether all processes have the same `value`.
    pub(crate) fn are_alike(&self, value: u64) -> Result<bool, Failure> {
        self.meet()?;
        Ok(self.transport.is_none_or(|transport| {
            let [least, complement_of_greatest] = transport.least([value, !value]);
            least == !complement_of_greatest
        }))
    }

    /// Returns the greatest `value` of any process.
    pub(crate) fn greatest(&self, value: u64) -> Result<u64, Failure> {
        self.meet()?;
        Ok(self.transport.map_or(value, |transport| !transport.least([!value; 2])[0]))
    }

    pub(crate) fn sum(&self, values: &mut [u64]) -> Result<(), Failure> {
        self.meet()?;
        self.transport.inspect(|transport| transport.sum(values));
        Ok(())
    }

    /// Sends each of `outgoing` to its rank, and fills each of `incoming` from its rank.
    pub(crate) fn exchange(
        &self,
        outgoing: &[(usize, &[u8])],
        incoming: Vec<(usize, &mut [u8])>,
    ) -> Result<(), Failure> {
        self.meet()?;
        let outgoing = outgoing.iter().flat_map(|&(rank, bytes)| {
            bytes.chunks(MAX_MESSAGE_BYTES).map(move |message| (rank, message))
        });
        let incoming = incoming.into_iter().flat_map(|(rank, bytes)| {
            bytes.chunks_mut(MAX_MESSAGE_BYTES).map(move |message| (rank, message))
        });
        if let Some(transport) = self.transport {
            transport.exchange(&outgoing.collect::<Vec<_>>(), &mut incoming.collect::<Vec<_>>());
        }
        Ok(())
    }
}

impl Drop for Peers<'_> {
    /// Ends the other processes too after a panic, as in a progress callback.
    fn drop(&mut self) {
        if std::thread::panicking() {
            let panic =
                ExternalError::Peer { rank: self.rank(), message: "it has panicked".to_owned() };
            _ = self.agree::<()>(Err(panic.into()));
        }
    }
}
