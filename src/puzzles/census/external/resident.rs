//! Parts that stay in the memory of their process, which sends their fronts to those that need them.

use super::context::{CensusContext, Records, next_record, section_rows};
use crate::engine::interface::{Budget, SearchDirection};
use crate::puzzles::census::blocks::parts::{OpenPart, PartFront, Partition};
use crate::puzzles::upper_rooms::external::Failure;
use crate::{ExternalError, Limit};

/// A process receives one front at a time for this many parts of its own. More at once would take
/// more memory, and fewer would make it pass over its own parts more often.
const PARTS_PER_BUFFER: usize = 4;

pub(super) struct Resident {
    /// This process's parts in rising order.
    parts: Vec<OpenPart>,
    fronts: Vec<PartFront>,
    buffers: Vec<PartFront>,
}

/// A front, and the other processes that need it.
struct Delivery {
    part: usize,
    receivers: Vec<usize>,
}

impl Resident {
    /// Returns the number of buffers. It is that of the process with the most parts, so that all
    /// processes plan the same rounds.
    fn buffers(partition: &Partition<'_>, processes: usize) -> usize {
        if processes == 1 { 0 } else { partition.len().div_ceil(processes * PARTS_PER_BUFFER) }
    }

    /// Returns the memory that each process needs, if there are `processes` of them.
    pub(super) fn bytes(partition: &Partition<'_>, processes: usize) -> u128 {
        let parts = partition.len().div_ceil(processes);
        let fronts = parts + Self::buffers(partition, processes);
        OpenPart::bytes(partition) * parts as u128 + PartFront::bytes(partition) * fronts as u128
    }

    pub(super) fn new(cx: &CensusContext<'_>, budget: &mut Budget<'_>) -> Result<Self, Failure> {
        ExternalError::require(Self::bytes(&cx.partition, cx.peers.size()), budget)?;
        let buffers = Self::buffers(&cx.partition, cx.peers.size());
        Ok(Self {
            parts: cx
                .own_parts()
                .map(|part| cx.new_part(part, budget))
                .collect::<Result<_, _>>()?,
            fronts: cx
                .own_parts()
                .map(|_| PartFront::new(&cx.partition, budget))
                .collect::<Result<_, _>>()?,
            buffers: (0..buffers)
                .map(|_| PartFront::new(&cx.partition, budget))
                .collect::<Result<_, _>>()?,
        })
    }

    /// Adds the next layer to `parts`, and returns the records of those that have gained states.
    ///
    /// Fronts are exchanged in rounds. Every process works out the same rounds: each is as long as
    /// all receivers have buffers for.
    pub(super) fn advance(
        &mut self,
        parts: &[usize],
        cx: &CensusContext<'_>,
        budget: &mut Budget<'_>,
    ) -> Result<Records, Failure> {
        let slots: &Vec<_> = &parts.iter().map(|part| part / cx.peers.size()).collect();
        pick(&mut self.parts, slots).for_each(|open| cx.seed(open));
        let mut round = Vec::new();
        let mut received = vec![0; cx.peers.size()];
        for &part in &cx.front_parts {
            let receivers = receivers(part, cx, budget)?;
            if receivers.iter().any(|&rank| received[rank] == self.buffers.len()) {
                self.run_round(&std::mem::take(&mut round), slots, cx, budget)?;
                received.fill(0);
            }
            receivers.iter().for_each(|&rank| received[rank] += 1);
            round.push(Delivery { part, receivers });
        }
        self.run_round(&round, slots, cx, budget)?;

        let (partition, ledger, mut records) = (&cx.partition, &cx.ledger, vec![None; slots.len()]);
        let closing = pick(&mut self.parts, slots).zip(pick(&mut self.fronts, slots));
        cx.workers.for_each_job(
            budget,
            closing.zip(&mut records),
            |((open, front), record), _| {
                let (gain, rows) = (open.close(partition, front), [front.section.len(), 0]);
                *record =
                    (gain > 0).then(|| (open.part, next_record(ledger, open.part, gain, rows)));
            },
        )?;
        Ok(records.into_iter().flatten().collect())
    }

    /// Sends and receives the fronts of one round, and pulls them into the parts in `slots`.
    fn run_round(
        &mut self,
        round: &[Delivery],
        slots: &[usize],
        cx: &CensusContext<'_>,
        budget: &mut Budget<'_>,
    ) -> Result<(), Failure> {
        let peers = cx.peers;
        let mut fronts = vec![None; cx.partition.len()];
        let mut outgoing = Vec::new();
        for Delivery { part, receivers } in round.iter().filter(|sent| cx.owns(sent.part)) {
            let front = &self.fronts[part / peers.size()];
            let bytes = bytemuck::cast_slice(&front.section);
            outgoing.extend(receivers.iter().map(|&rank| (rank, bytes)));
            fronts[*part] = Some(front);
        }
        let expected = || {
            round.iter().filter(|sent| sent.receivers.contains(&peers.rank())).map(|sent| sent.part)
        };
        let incoming = expected().zip(&mut self.buffers).map(|(part, buffer)| {
            buffer.section.resize(section_rows(&cx.ledger.parts[part])[0] as usize, [0; 2]);
            (cx.owner(part), bytemuck::cast_slice_mut(&mut buffer.section))
        });
        peers.exchange(&outgoing, incoming.collect())?;
        for (part, buffer) in expected().zip(&mut self.buffers) {
            buffer.index(&cx.partition).map_err(|_| ExternalError::Peer {
                rank: peers.rank(),
                message: format!("part {part} has arrived damaged"),
            })?;
            fronts[part] = Some(buffer);
        }
        Ok(cx.partition.pull(&fronts, &mut pick(&mut self.parts, slots), cx.workers, budget)?)
    }
}

/// Returns the items in these `slots`, which rise.
fn pick<'a, T>(items: &'a mut [T], slots: &'a [usize]) -> impl Iterator<Item = &'a mut T> {
    let (mut items, mut next) = (items.iter_mut(), 0);
    slots.iter().filter_map(move |&slot| items.nth(slot - std::mem::replace(&mut next, slot + 1)))
}

/// Returns the other processes that have an active part one move on from `part`.
fn receivers(
    part: usize,
    cx: &CensusContext<'_>,
    budget: &mut Budget<'_>,
) -> Result<Vec<usize>, Limit> {
    let mut ranks = Vec::new();
    if cx.peers.size() > 1 {
        budget.poll()?;
        cx.partition.for_each_neighbour(part, SearchDirection::Forward, |next| {
            let rank = cx.owner(next);
            if cx.is_active[next] && rank != cx.owner(part) && !ranks.contains(&rank) {
                ranks.push(rank);
            }
        });
    }
    Ok(ranks)
}
