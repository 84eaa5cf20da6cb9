//! A pool of short words, from which a chain takes its base and its first entries.

use super::HashSet;
use super::arithmetic::WordArithmetic;
use super::element::{Element, fingerprint};
use super::seeds::{Seeds, badness};
use super::shape::Shape;
use crate::Limit;

/// The memory for each element in the sets and lists that index the pool.
const INDEX_BYTES: usize = 32;
/// The longest cycle that a move can have.
const MAX_ROUND: usize = 256;
/// In the choice of the base, a word's weight is the inverse of its length to this power.
const SHORTNESS: i32 = 8;

#[derive(Default)]
pub(super) struct Pool {
    pub(super) elements: Vec<Element>,
    seen: HashSet<u64>,
    bytes: usize,
}

impl Pool {
    /// Adds an element, unless it is the identity or is there already.
    pub(super) fn add(
        &mut self,
        element: Element,
        arith: &mut WordArithmetic,
    ) -> Result<(), Limit> {
        if !element.changes.is_empty() && self.seen.insert(element.fingerprint()) {
            self.push(element, arith)?;
        }
        Ok(())
    }

    fn push(&mut self, element: Element, arith: &mut WordArithmetic) -> Result<(), Limit> {
        let element = arith.keep(element)?;
        let index_bytes = INDEX_BYTES + 2 * size_of::<u32>() * element.changes.len();
        arith.budget.reserve_bytes(index_bytes)?;
        self.bytes += element.bytes() + index_bytes;
        self.elements.push(element);
        Ok(())
    }

    /// Returns a test of whether the pool may go on, until it has grown by `bytes`. Work counts
    /// too, as all new words may be known ones.
    fn allow(
        &self,
        bytes: usize,
        arith: &WordArithmetic,
    ) -> impl Fn(&Self, &WordArithmetic) -> bool + use<> {
        let (most_bytes, most_work) = (self.bytes + bytes, arith.work_after(4 * bytes));
        move |pool, arith| pool.bytes < most_bytes && arith.work < most_work
    }

    /// Adds the products, or else the commutators, of its elements in turn with each move. The moves
    /// are its first elements, so the products are the shortest words there are.
    pub(super) fn grow(
        &mut self,
        by_commutators: bool,
        bytes: usize,
        arith: &mut WordArithmetic,
    ) -> Result<(), Limit> {
        let (moves, may_go_on) = (arith.alphabet.steps.len(), self.allow(bytes, arith));
        let mut pair = 0;
        while pair / moves < self.elements.len() && may_go_on(self, arith) {
            let (word, step) = (&self.elements[pair / moves], &self.elements[pair % moves]);
            let new = if by_commutators {
                arith.commutator(word, step)
            } else {
                arith.product(word, step)
            };
            self.add(new?, arith)?;
            pair += 1;
        }
        Ok(())
    }

    /// Adds the shortest conjugates of the seeds, which are just as small.
    pub(super) fn add_conjugates(
        &mut self,
        (seeds, shape): (&Seeds<'_>, &Shape),
        bytes: usize,
        arith: &mut WordArithmetic,
    ) -> Result<(), Limit> {
        let bytes_per_cell = bytes as f64 / shape.cells() as f64;
        let weight = |seed: &Element| 1.0 / badness(seed, 2);
        let mut done = HashSet::default();
        for (component, chosen) in seeds.chosen().enumerate() {
            let share = bytes_per_cell * shape.cells_of(component) as f64
                / chosen.iter().map(|seed| weight(seed)).sum::<f64>();
            for seed in chosen.into_iter().filter(|seed| done.insert(seed.fingerprint())) {
                self.add_class(seed, (share * weight(seed)) as usize, arith)?;
            }
        }
        Ok(())
    }

    /// Searches breadth-first among the conjugates of one element. An inverse counts as the same.
    fn add_class(
        &mut self,
        seed: &Element,
        bytes: usize,
        arith: &mut WordArithmetic,
    ) -> Result<(), Limit> {
        let (first, may_go_on) = (self.elements.len(), self.allow(bytes, arith));
        let mut seen = HashSet::default();
        self.push(seed.clone(), arith)?;
        let mut next = first;
        while next < self.elements.len() && may_go_on(self, arith) {
            for step in 0..arith.alphabet.steps.len() {
                // The seed goes all round each move, as the search might not cross a long ring.
                let mut inner = next;
                for _ in 0..if next == first { MAX_ROUND } else { 1 } {
                    let changes = &self.elements[inner].changes;
                    arith.add_work(changes.len());
                    let by = &arith.alphabet.moves[arith.alphabet.steps[step].0];
                    if !may_go_on(self, arith)
                        || !changes.iter().any(|it| by.changes(it.slot.into()))
                    {
                        break;
                    }
                    let conjugate = changes.iter().map(|change| change.conjugate(by));
                    let hash = fingerprint(conjugate.flat_map(|it| [it, it.inverse()]));
                    arith.count(2 * changes.len())?;
                    if !seen.insert(hash) {
                        break;
                    }
                    let conjugate = arith.conjugate(&self.elements[inner], step)?;
                    inner = self.elements.len();
                    self.push(conjugate, arith)?;
                }
            }
            next += 1;
        }
        Ok(())
    }

    /// Orders the slots: each in turn is the one that leaves the most short words alive, where a
    /// word is alive while it fixes the slots so far. Those that `is_spare` marks come last.
    pub(super) fn base(
        &self,
        is_spare: &[bool],
        arith: &mut WordArithmetic,
    ) -> Result<Vec<u16>, Limit> {
        let least = self.elements.iter().map(|it| it.word.cost).fold(f64::INFINITY, f64::min);
        // Integers, so that the longest words still count when the shortest are taken out again.
        let weight = |element: &Element| {
            (2f64.powi(100) * (least / element.word.cost).powi(SHORTNESS)) as u128 + 1
        };
        let mut changers = vec![Vec::new(); is_spare.len()];
        let mut losses = vec![0; is_spare.len()];
        for (element, index) in self.elements.iter().zip(0u32..) {
            arith.budget.tick(1)?;
            let weight = weight(element);
            for change in &element.changes {
                changers[usize::from(change.slot)].push(index);
                losses[usize::from(change.slot)] += weight;
            }
        }
        let mut is_alive = vec![true; self.elements.len()];
        let mut base: Vec<_> = (0..is_spare.len()).map(|slot| slot as u16).collect();
        for level in 0..base.len() {
            let key =
                |&at: &usize| (is_spare[usize::from(base[at])], losses[usize::from(base[at])]);
            let best = (level..base.len()).min_by_key(key).unwrap_or(level);
            base[level..=best].rotate_right(1);
            let changers = &changers[usize::from(base[level])];
            arith.budget.tick(changers.len() + base.len())?;
            for &index in changers {
                if std::mem::take(&mut is_alive[index as usize]) {
                    let element = &self.elements[index as usize];
                    let weight = weight(element);
                    element.changes.iter().for_each(|it| losses[usize::from(it.slot)] -= weight);
                }
            }
        }
        Ok(base)
    }

    /// Returns what it has reserved.
    pub(super) fn bytes(&self) -> usize {
        self.bytes
    }
}
