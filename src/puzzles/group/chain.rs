//! A stabiliser chain by Schreier-Sims, as in Knuth, "Efficient representation of perm groups"
//! (1991), with a stack of tasks for his recursion.
//!
//! Each slot has a level for the piece that comes to it and, if it has twists, a second level for
//! its twist once that piece is fixed. So no orbit is longer than 256, whatever the moduli.

use super::{CalledOff, TwistedSign};
use crate::Limit;
use crate::engine::interface::Budget;
use crate::puzzles::group::{Transformation, add_twists};

#[derive(Clone, Debug, Default)]
pub(super) struct Chain {
    moduli: Vec<u8>,
    levels: Vec<Level>,
}

/// The subgroup that fixes the base points of the levels before this one.
#[derive(Clone, Debug, Default)]
struct Level {
    slot: usize,
    is_twist: bool,
    generators: Vec<Transformation>,
    /// The images of the base point other than itself, in the order found.
    orbit: Vec<Coset>,
    /// By [`image`](Self::image), an index into `orbit`.
    coset_of: Vec<Option<u8>>,
    /// The slots that no later level changes, and that no earlier level has settled.
    settled: Vec<usize>,
}

/// The elements that take a level's base point to one image.
#[derive(Clone, Debug)]
struct Coset {
    representative: Transformation,
    inverse: Transformation,
}

enum ChainTask {
    /// Make the element a member of the group at this level.
    Include { level: usize, element: Transformation },
    /// Follow a generator from a coset, where `None` is the stabiliser itself.
    Follow { level: usize, generator: usize, coset: Option<usize> },
}

impl Level {
    /// Returns where an element of this level's group takes the base point. 0 is the point itself,
    /// and the slots of a component are next to each other, so it is below 256.
    fn image(&self, element: &Transformation) -> usize {
        if self.is_twist {
            element.twists[self.slot].into()
        } else {
            element.source(self.slot) - self.slot
        }
    }

    fn coset(&self, image: usize) -> Option<&Coset> {
        Some(&self.orbit[usize::from((*self.coset_of.get(image)?)?)])
    }
}

impl Chain {
    pub(super) fn new(
        moduli: Vec<u8>,
        generators: impl Iterator<Item = Transformation>,
        budget: &mut Budget<'_>,
    ) -> Result<Self, Limit> {
        let mut levels = Vec::new();
        for (slot, &modulus) in moduli.iter().enumerate() {
            let level = |is_twist| Level { slot, is_twist, ..Level::default() };
            levels.push(level(false));
            levels.extend((modulus > 1).then(|| level(true)));
        }
        let mut chain = Self { moduli, levels };
        for element in generators {
            let mut tasks = vec![ChainTask::Include { level: 0, element }];
            while let Some(task) = tasks.pop() {
                match task {
                    ChainTask::Include { level, element } => {
                        chain.include(level, element, &mut tasks, budget)?
                    }
                    ChainTask::Follow { level, generator, coset } => {
                        chain.follow(level, generator, coset, &mut tasks, budget)?;
                    }
                }
            }
        }
        for slot in 0..chain.moduli.len() {
            let changes = |level: &Level| level.orbit.iter().any(|it| it.inverse.changes(slot));
            let own = chain.levels.partition_point(|level| level.slot <= slot);
            let last = chain.levels[..own].iter().rposition(changes).unwrap_or(0);
            chain.levels[last].settled.push(slot);
        }
        Ok(chain)
    }

    fn include(
        &mut self,
        at: usize,
        element: Transformation,
        tasks: &mut Vec<ChainTask>,
        budget: &mut Budget<'_>,
    ) -> Result<(), Limit> {
        let mut products = 1;
        if !self.sifts(at, element.clone(), &mut products) {
            budget.reserve_bytes(Transformation::bytes(self.moduli.len()))?;
            let level = &mut self.levels[at];
            let generator = level.generators.len();
            level.generators.push(element);
            let cosets = (0..level.orbit.len()).map(Some).chain([None]);
            tasks.extend(cosets.map(|coset| ChainTask::Follow { level: at, generator, coset }));
        }
        (0..products).try_for_each(|_| budget.expand_one())
    }

    fn follow(
        &mut self,
        at: usize,
        generator: usize,
        coset: Option<usize>,
        tasks: &mut Vec<ChainTask>,
        budget: &mut Budget<'_>,
    ) -> Result<(), Limit> {
        let level = &mut self.levels[at];
        let generator = &level.generators[generator];
        let mut element = match coset {
            Some(index) => generator.then(&level.orbit[index].representative, &self.moduli),
            None => generator.clone(),
        };
        let image = level.image(&element);
        if image != 0 && level.coset(image).is_none() {
            budget.reserve_bytes(2 * Transformation::bytes(self.moduli.len()))?;
            let coset = Some(level.orbit.len());
            level.coset_of.resize(level.coset_of.len().max(image + 1), None);
            level.coset_of[image] = Some(level.orbit.len() as u8);
            let inverse = element.inverse(&self.moduli);
            level.orbit.push(Coset { inverse, representative: element });
            let follow = |generator| ChainTask::Follow { level: at, generator, coset };
            tasks.extend((0..level.generators.len()).map(follow));
        } else {
            // A Schreier generator of the next level's group.
            if let Some(known) = level.coset(image) {
                element.prepend_from(level.slot, &known.inverse, &self.moduli);
            }
            tasks.push(ChainTask::Include { level: at + 1, element });
        }
        budget.expand_one()
    }

    /// Returns whether the levels from `first` on divide `element` down to the identity.
    fn sifts(&self, first: usize, mut element: Transformation, products: &mut u64) -> bool {
        for level in &self.levels[first..] {
            let image = level.image(&element);
            if image != 0 {
                let Some(coset) = level.coset(image) else { return false };
                element.prepend_from(level.slot, &coset.inverse, &self.moduli);
                *products += 1;
            }
        }
        true
    }

    pub(super) fn contains(&self, element: Transformation) -> bool {
        self.sifts(0, element, &mut 0)
    }

    /// Draws an element uniformly: each is one product of a representative from each level.
    #[cfg(feature = "twisty")]
    pub(super) fn random_element(
        &self,
        random: &mut crate::engine::interface::Random,
    ) -> Transformation {
        let cosets = self.levels.iter().rev().filter_map(|level| {
            // The last choice is the stabiliser itself, whose representative is the identity.
            level.orbit.get(random.below(level.orbit.len() + 1))
        });
        self.product(&Vec::from_iter(cosets.map(|coset| &coset.representative)))
    }

    pub(super) fn orbit_sizes(&self) -> impl Iterator<Item = usize> {
        self.levels.iter().map(|level| level.orbit.len() + 1)
    }

    /// Returns what `step` brings to one slot of `row`.
    fn moved(&self, row: &[TwistedSign], step: &Transformation, slot: usize) -> TwistedSign {
        let (sign, twist) = row[step.source(slot)];
        (sign, add_twists(twist, step.twists[slot], self.moduli[slot]))
    }

    /// Returns the first in lexicographic order of the rows that the group makes of `row`.
    pub(super) fn least_image(&self, mut row: Vec<TwistedSign>) -> Vec<TwistedSign> {
        // Each level brings the least that it can to its slot, and later levels leave it there.
        for level in &self.levels {
            let moved = |step, slot| self.moved(&row, step, slot);
            let steps = level.orbit.iter().map(|coset| &coset.representative);
            let least = steps.min_by_key(|&step| moved(step, level.slot));
            if let Some(step) = least.filter(|&step| moved(step, level.slot) < row[level.slot]) {
                row = (0..row.len()).map(|slot| moved(step, slot)).collect();
            }
        }
        row
    }

    /// Returns the coset representatives that turn `row` into `wanted`, from the last level back to
    /// `first`. It backtracks over the ways to fill each slot.
    ///
    /// Each wanted twist comes with the modulus by which it counts. `spend` is given the number of
    /// slots that each step reads or writes, and ends the search by returning `false`.
    pub(super) fn steps_to(
        &self,
        first: usize,
        row: &[TwistedSign],
        wanted: &[(TwistedSign, u8)],
        spend: &mut dyn FnMut(usize) -> bool,
    ) -> Result<Option<Vec<&Transformation>>, CalledOff> {
        let fits = |slot: usize, (found, turned): TwistedSign| {
            let ((sign, twist), modulus) = wanted[slot];
            found == sign && turned % modulus == twist
        };
        for (at, level) in self.levels.iter().enumerate().skip(first) {
            if level.orbit.is_empty() {
                if level.settled.iter().all(|&slot| fits(slot, row[slot])) {
                    continue;
                }
                return Ok(None);
            }
            spend(row.len() + level.orbit.len()).then_some(()).ok_or(CalledOff)?;
            let steps = level.orbit.iter().map(|coset| Some(&coset.representative));
            for step in [None].into_iter().chain(steps) {
                let moved = |slot| step.map_or(row[slot], |step| self.moved(row, step, slot));
                if moved(level.slot).0 != wanted[level.slot].0.0
                    || !level.settled.iter().all(|&slot| fits(slot, moved(slot)))
                {
                    continue;
                }
                spend(row.len()).then_some(()).ok_or(CalledOff)?;
                let next: Vec<_> = (0..row.len()).map(moved).collect();
                if let Some(mut steps) = self.steps_to(at + 1, &next, wanted, spend)? {
                    steps.extend(step);
                    return Ok(Some(steps));
                }
            }
            return Ok(None);
        }
        Ok(Some(Vec::new()))
    }

    /// Multiplies transformations that are listed from the last to the first.
    pub(super) fn product(&self, reversed: &[&Transformation]) -> Transformation {
        let identity = Transformation::identity(self.moduli.len());
        reversed.iter().fold(identity, |later, step| step.then(&later, &self.moduli))
    }
}
