//! The moves that lead to the states of a beam: a tree, whose dead branches are collected.

use crate::Limit;
use crate::engine::budget::Budget;

/// Fewer links are not worth collecting.
const MIN_COLLECTED: usize = 256;

/// The number of moves recorded up to and including one, and so 0 for the start.
pub(super) type LinkId = u32;

pub(super) struct History<Move> {
    /// Each move, after the link that it follows.
    links: Vec<(LinkId, Move)>,
    /// The link of the first state of the newest layer. The others follow it.
    pub(super) layer: LinkId,
}

impl<Move: Clone> History<Move> {
    pub(super) fn new() -> Self {
        Self { links: Vec::new(), layer: 0 }
    }

    /// Makes room for `more` links. Only the newest layer and `also_kept` stay, with their past.
    pub(super) fn reserve(
        &mut self,
        more: usize,
        also_kept: Option<&mut LinkId>,
        budget: &mut Budget<'_>,
    ) -> Result<(), Limit> {
        if self.links.len() + more <= self.links.capacity() {
            return Ok(());
        }
        if self.links.len() >= MIN_COLLECTED {
            budget.scope(|budget| self.collect(also_kept, budget))?;
        }
        // Half is then free, so that a new link pays for looking at two.
        let needed = self.links.len() + more;
        if needed >= LinkId::MAX as usize / 4 {
            return Err(Limit::Memory);
        } else if 2 * needed > self.links.capacity() {
            budget.grow(&mut self.links, 3 * needed)?;
        }
        Ok(())
    }

    fn collect(&mut self, also: Option<&mut LinkId>, budget: &mut Budget<'_>) -> Result<(), Limit> {
        // The links that stay, from the newest back. Later links have later parents, so a parent is
        // either new to the list or its last entry. Each link is given that place as its parent.
        let mut live: Vec<LinkId> = Vec::new();
        budget.grow(&mut live, self.links.len() + 1)?;
        live.extend((self.layer..=self.links.len() as LinkId).rev());
        let mut pending = also.as_deref().copied();
        let mut done = 0;
        while live[done] > 0 {
            let parent = &mut self.links[live[done] as usize - 1].0;
            let mut keep = |id| {
                if live.last() > Some(&id) {
                    live.push(id);
                }
            };
            pending.take_if(|id| *id >= *parent).into_iter().for_each(&mut keep);
            keep(*parent);
            *parent = live.len() as LinkId - 1;
            done += 1;
        }
        for (new, &old) in live[..done].iter().rev().enumerate() {
            self.links.swap(new, old as usize - 1);
            self.links[new].0 = done as LinkId - self.links[new].0;
        }
        self.links.truncate(done);
        for id in also.into_iter().chain([&mut self.layer]) {
            *id = (done - live.partition_point(|other| other > id)) as LinkId;
        }
        Ok(())
    }

    /// Adds a layer: each move, after the place of its parent in the layer before, in that order.
    pub(super) fn push_layer(&mut self, moves: impl Iterator<Item = (u32, Move)>) {
        let parents = std::mem::replace(&mut self.layer, self.links.len() as LinkId + 1);
        self.links.extend(moves.map(|(parent, step)| (parents + parent, step)));
    }

    pub(super) fn moves_to(&self, id: LinkId) -> Vec<Move> {
        let link = |id: LinkId| self.links.get((id as usize).checked_sub(1)?);
        let links = std::iter::successors(link(id), |(parent, _)| link(*parent));
        let mut moves: Vec<_> = links.map(|(_, step)| step.clone()).collect();
        moves.reverse();
        moves
    }
}
