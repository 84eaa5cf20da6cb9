//! The moves that lead to the states of a beam: a tree, whose dead branches are collected.

use crate::Limit;
use crate::runtime::budget::Budget;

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
        // First 1 for a link that stays, and then its new id.
        let mut ids: Vec<LinkId> = Vec::new();
        budget.grow(&mut ids, self.links.len() + 1)?;
        ids.resize(self.layer as usize, 0);
        ids.resize(self.links.len() + 1, 1);
        also.iter().for_each(|id| ids[**id as usize] = 1);
        for (index, (parent, _)) in self.links.iter().enumerate().rev() {
            if ids[index + 1] == 1 {
                ids[*parent as usize] = 1;
            }
        }
        ids[0] = 0;
        let (mut old, mut new) = (0, 0);
        self.links.retain_mut(|(parent, _)| {
            old += 1;
            let stays = ids[old] == 1;
            if stays {
                new += 1;
                (ids[old], *parent) = (new, ids[*parent as usize]);
            }
            stays
        });
        also.into_iter().chain([&mut self.layer]).for_each(|id| *id = ids[*id as usize]);
        Ok(())
    }

    /// Adds a layer: each move, after the place of its parent in the layer before.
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
