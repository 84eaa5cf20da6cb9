//! The processes of one census, and how a failure on one ends them all.
//!
//! Every exchange begins with an *agreement*, in which each process says whether it has failed. A
//! process that fails goes straight to the agreement at the end of its run. That meets whichever
//! agreement the others come to next, so none is left waiting for data.

use super::error::{ExternalError, Failure};
use super::notice;
use crate::Limit;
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
    /// Returns, for each of three values, the least over all processes.
    fn least(&self, values: [u64; 3]) -> [u64; 3];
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
        self.agree_with_least(own, 0).map(|(own, _)| own)
    }

    /// Agrees, and finds the least `value` of any process in the same message.
    fn agree_with_least<T>(
        &self,
        own: Result<T, Failure>,
        value: u64,
    ) -> Result<(T, u64), Failure> {
        let Some(transport) = self.transport.filter(|_| !self.has_failed.get()) else {
            return Ok((own?, value));
        };
        let failed = if own.is_err() { self.rank() as u64 } else { NOBODY };
        match transport.least([failed, STAYING, value]) {
            [NOBODY, _, least] => Ok((own?, least)),
            [first, ..] => Ok((self.hear_of(transport, first as usize, own)?, value)),
        }
    }

    /// Agrees on `own`. If that gives a limit, it is returned, and the processes can go on together.
    pub(crate) fn agree_on_limit(
        &self,
        own: Result<(), Failure>,
    ) -> Result<Option<Limit>, Failure> {
        match self.agree(own) {
            Err(Failure::Limit(limit)) => {
                self.has_failed.set(false);
                Ok(Some(limit))
            }
            agreed => agreed.map(|()| None),
        }
    }

    /// Takes part in agreements, as one that has failed, until every process is leaving too. So a
    /// process that ends before it has come to a census does not leave the others waiting.
    #[cfg(feature = "mpi")]
    pub(crate) fn leave(transport: &'a dyn Transport) {
        let Ok(peers) = Self::new(Some(transport)) else { return };
        // During a panic, dropping `peers` would otherwise begin an agreement that nobody joins.
        peers.has_failed.set(true);
        while let [first, STAYING, _] = transport.least([transport.rank() as u64, STAYING + 1, 0]) {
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
        Ok(self.least(value)? == !self.least(!value)?)
    }

    /// Returns the least `value` of any process.
    pub(crate) fn least(&self, value: u64) -> Result<u64, Failure> {
        self.agree_with_least(Ok(()), value).map(|((), least)| least)
    }

    /// Returns whether something `holds` for any process.
    pub(crate) fn any(&self, holds: bool) -> Result<bool, Failure> {
        Ok(self.least((!holds).into())? == 0)
    }

    /// Gives all processes the bytes of the lowest rank that has some.
    pub(crate) fn first(&self, own: Option<Vec<u8>>) -> Result<Option<Vec<u8>>, Failure> {
        let rank = self.least(if own.is_some() { self.rank() as u64 } else { NOBODY })?;
        let Some(transport) = self.transport.filter(|_| rank != NOBODY) else { return Ok(own) };
        let mut bytes = own.unwrap_or_default();
        let mut len = (bytes.len() as u64).to_le_bytes();
        transport.broadcast(rank as usize, &mut len);
        bytes.resize(u64::from_le_bytes(len) as usize, 0);
        transport.broadcast(rank as usize, &mut bytes);
        Ok(Some(bytes))
    }

    /// Sends some bytes to one rank, and receives any number of bytes from another. Returns whether
    /// any process `has_more` to send.
    pub(crate) fn swap(
        &self,
        (to, outgoing): (usize, &[u8]),
        (from, incoming): (usize, &mut Vec<u8>),
        has_more: bool,
    ) -> Result<bool, Failure> {
        let (has_more, mut len) = (self.any(has_more)?, [0; 8]);
        self.send(&[(to, &(outgoing.len() as u64).to_le_bytes())], vec![(from, &mut len)]);
        incoming.resize(u64::from_le_bytes(len) as usize, 0);
        self.send(&[(to, outgoing)], vec![(from, incoming)]);
        Ok(has_more)
    }

    /// Replaces each value by its sum over all processes, modulo 2⁶⁴.
    pub(crate) fn sum(&self, values: &mut [u64]) -> Result<(), Failure> {
        self.meet()?;
        self.transport.inspect(|transport| transport.sum(values));
        Ok(())
    }

    /// Sends each of `outgoing` to its rank, and fills each of `incoming` from its rank.
    #[cfg(feature = "puzzles")]
    pub(crate) fn exchange(
        &self,
        outgoing: &[(usize, &[u8])],
        incoming: Vec<(usize, &mut [u8])>,
    ) -> Result<(), Failure> {
        self.meet().map(|()| self.send(outgoing, incoming))
    }

    fn send(&self, outgoing: &[(usize, &[u8])], incoming: Vec<(usize, &mut [u8])>) {
        let outgoing = outgoing.iter().flat_map(|&(rank, bytes)| {
            bytes.chunks(MAX_MESSAGE_BYTES).map(move |message| (rank, message))
        });
        let incoming = incoming.into_iter().flat_map(|(rank, bytes)| {
            bytes.chunks_mut(MAX_MESSAGE_BYTES).map(move |message| (rank, message))
        });
        if let Some(transport) = self.transport {
            transport.exchange(&outgoing.collect::<Vec<_>>(), &mut incoming.collect::<Vec<_>>());
        }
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
