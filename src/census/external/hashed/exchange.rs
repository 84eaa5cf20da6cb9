//! Sends the candidates of a layer to the processes that own them.
//!
//! In step k, each process sends to the one k ranks further on, in messages of a limited size. So
//! the buffers do not grow with the number of processes, or of candidates.

use super::buckets::Buckets;
use super::record::Records;
use crate::census::external::{Failure, Peers};
use crate::engine::budget::Budget;

/// A message is a list of blocks. Each follows the index of its bucket and its length, in this type.
type Header = [u32; 2];

/// Sends each bucket of `sources` to its owner, and puts what arrives into `inbox`.
pub(super) fn exchange(
    sources: &[Buckets<'_>],
    inbox: &mut Buckets<'_>,
    message_bytes: usize,
    peers: &Peers<'_>,
    budget: &mut Budget<'_>,
) -> Result<(), Failure> {
    let (rank, processes) = (peers.rank(), peers.size());
    let buckets = inbox.len() / processes;
    let [mut block, mut outgoing, mut incoming] = Default::default();
    for step in 1..processes {
        let (to, from) = ((rank + step) % processes, (rank + processes - step) % processes);
        // It returns whether any process has more to send in this step.
        let mut round = |outgoing: &mut Vec<u8>, has_more: bool| {
            budget.poll()?;
            let has_more = peers.swap((to, outgoing), (from, &mut incoming), has_more)?;
            outgoing.clear();
            let mut rest = &incoming[..];
            while let Some((header, body)) = rest.split_at_checked(size_of::<Header>()) {
                let [bucket, len]: Header = bytemuck::pod_read_unaligned(header);
                let block;
                (block, rest) = body.split_at(len as usize);
                inbox.push_block(bucket as usize, block, Records(block).count() as u64)?;
            }
            Ok::<_, Failure>(has_more)
        };
        for bucket in to * buckets..(to + 1) * buckets {
            for source in sources {
                source.read(bucket, &mut block, &mut |block| {
                    let header: Header = [bucket as u32, block.len() as u32];
                    outgoing.extend_from_slice(bytemuck::bytes_of(&header));
                    outgoing.append(block);
                    if outgoing.len() >= message_bytes {
                        round(&mut outgoing, true)?;
                    }
                    Ok(())
                })?;
            }
        }
        while round(&mut outgoing, false)? {}
    }
    Ok(())
}
