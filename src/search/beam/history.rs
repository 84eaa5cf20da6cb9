//! The paths that lead to the newest layer of a beam. They form a tree, whose dead branches are
//! collected, so its memory follows the width of the beam more than its depth.

use crate::Limit;
use crate::engine::budget::Budget;
use crate::engine::memory::os::RawAllocation;

/// A tree with fewer links than this grows without being collected.
const MIN_COLLECTED: usize = 256;

/// A link's index plus one. The root of the tree is 0, and holds no item.
pub(super) type LinkId = u32;

/// A tree of items, such as moves or states, that grows a layer at a time.
pub(super) struct History<T> {
    /// Each item, with the id of its parent.
    links: Vec<(LinkId, T)>,
    /// The id of the first link of the newest layer. The others follow it.
    newest: LinkId,
    /// The ids of the first and the last link of the layer that `restore` goes back to.
    saved: [LinkId; 2],
    /// It grows to this many times its live links. More room makes collections rarer.
    growth: usize,
}

impl<T: Clone> History<T> {
    pub(super) fn new(growth: usize) -> Self {
        Self { links: Vec::new(), newest: 0, saved: [0; 2], growth }
    }

    /// Leaves only the root, and keeps the memory.
    pub(super) fn clear(&mut self, budget: &mut Budget<'_>) -> Result<(), Limit> {
        self.saved = [0; 2];
        self.restore(budget)
    }

    /// Keeps the newest layer, so that `restore` can go back to it.
    pub(super) fn save(&mut self) {
        self.saved = [self.newest, self.links.len() as LinkId];
    }

    /// Drops the layers after the one that was saved last.
    pub(super) fn restore(&mut self, budget: &mut Budget<'_>) -> Result<(), Limit> {
        self.newest = self.saved[0];
        budget.truncate(&mut self.links, self.saved[1] as usize)
    }

    /// Returns the id of the link at this place in the newest layer.
    pub(super) fn id(&self, place: u32) -> LinkId {
        self.newest + place
    }

    /// The links of the newest layer.
    pub(super) fn newest(&self) -> &[(LinkId, T)] {
        &self.links[(self.newest as usize).saturating_sub(1)..]
    }

    /// Drops the items, and returns their memory.
    pub(super) fn take_memory(&mut self) -> RawAllocation {
        std::mem::replace(self, Self::new(self.growth)).links.into()
    }

    pub(super) fn links(&self) -> &[(LinkId, T)] {
        &self.links
    }

    /// Makes room for `more` links. It may drop all but the newest layer, the saved one, `pinned`
    /// and their ancestors, and then it renumbers `pinned`. Returns whether it has done so.
    ///
    /// If a limit stops it, the ids and their paths still hold, but dead links may follow the newest
    /// layer until the next one is added.
    pub(super) fn reserve(
        &mut self,
        more: usize,
        pinned: Option<&mut LinkId>,
        budget: &mut Budget<'_>,
    ) -> Result<bool, Limit> {
        if self.links.len() + more <= self.links.capacity() {
            return Ok(false);
        }
        let collects = self.links.len() >= MIN_COLLECTED;
        if collects {
            budget.scope(|budget| self.collect(pinned, budget))?;
        }
        // A fixed share is then free, so the new links pay for the next collection.
        let needed = self.links.len() + more;
        if needed >= LinkId::MAX as usize / 4 {
            return Err(Limit::Memory);
        } else if (self.growth + 1) * needed > 2 * self.links.capacity() {
            budget.grow(&mut self.links, self.growth * needed + MIN_COLLECTED / 4)?;
        }
        Ok(collects)
    }

    /// Marks the live links in a bitmap, and moves them to the front. It never reads a dead one.
    fn collect(
        &mut self,
        pinned: Option<&mut LinkId>,
        budget: &mut Budget<'_>,
    ) -> Result<(), Limit> {
        let words = self.links.len() / 64 + 1;
        let (mut live, mut live_before) = (Vec::<u64>::new(), Vec::<LinkId>::new());
        budget.grow(&mut live, words)?;
        budget.grow(&mut live_before, words)?;
        live.resize(words, 0);
        let mark = |live: &mut [u64], id: LinkId| live[id as usize / 64] |= 1 << (id % 64);
        let kept = (self.newest..=self.links.len() as LinkId).chain(pinned.as_deref().copied());
        kept.chain(self.saved[0]..=self.saved[1]).for_each(|id| mark(&mut live, id));
        // A parent comes before its children, so one pass from the end finds every ancestor.
        for word in (0..words).rev() {
            budget.tick(1)?;
            let mut unvisited = !u64::from(word == 0);
            while let Some(bit) = (live[word] & unvisited).checked_ilog2() {
                unvisited &= (1 << bit) - 1;
                mark(&mut live, self.links[word * 64 + bit as usize - 1].0);
            }
        }
        // The root has no link.
        live[0] &= !1;
        live_before.extend(
            live.iter()
                .scan(0, |count, word| Some(std::mem::replace(count, *count + word.count_ones()))),
        );
        let renumber = |id: &mut LinkId| {
            let word = *id as usize / 64;
            *id = live_before[word] + (live[word] << (63 - *id % 64)).count_ones();
        };
        let mut len = 0;
        for (word, mut bits) in live.iter().copied().enumerate() {
            while bits != 0 {
                self.links.swap(len, word * 64 + bits.trailing_zeros() as usize - 1);
                renumber(&mut self.links[len].0);
                (len, bits) = (len + 1, bits & (bits - 1));
            }
        }
        pinned.into_iter().chain([&mut self.newest]).chain(&mut self.saved).for_each(renumber);
        budget.truncate(&mut self.links, len)
    }

    /// Adds a layer. Each item comes with the place of its parent in the layer before.
    /// If a limit stops it, the layer can be added again.
    pub(super) fn push_layer(
        &mut self,
        items: impl ExactSizeIterator<Item = (u32, T)>,
        budget: &mut Budget<'_>,
    ) -> Result<(), Limit> {
        let (parents, first) = (self.newest, self.links.len() as LinkId + 1);
        budget.extend(&mut self.links, items.map(|(parent, item)| (parents + parent, item)))?;
        self.newest = first;
        Ok(())
    }

    /// Returns the parent and the item of a link, or `None` for the root.
    pub(super) fn get(&self, id: LinkId) -> Option<&(LinkId, T)> {
        self.links.get((id as usize).checked_sub(1)?)
    }

    /// Returns the items from the root to the link `id`.
    pub(super) fn path_to(&self, id: LinkId) -> Vec<T> {
        let links = std::iter::successors(self.get(id), |(parent, _)| self.get(*parent));
        let mut items: Vec<_> = links.map(|(_, item)| item.clone()).collect();
        items.reverse();
        items
    }
}
