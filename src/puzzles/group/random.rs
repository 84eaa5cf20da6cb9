//! Random elements of a group, by product replacement with an accumulator.

use crate::Limit;
use crate::engine::interface::{Budget, Random};
use crate::puzzles::group::Transformation;

/// The smallest pool that product replacement usually takes.
const MIN_POOL: usize = 10;
/// The pool is mixed after this number of draws for each of its elements.
const DRAWS_TO_MIX: usize = 10;

#[derive(Clone)]
pub(crate) struct RandomElements {
    moduli: Vec<u8>,
    pool: Vec<Transformation>,
    element: Transformation,
    random: Random,
}

impl RandomElements {
    pub(crate) fn new(generators: &[Transformation], moduli: &[u8]) -> Self {
        let element = Transformation::identity(moduli.len());
        let len = generators.len().max(MIN_POOL);
        let mut pool: Vec<_> = generators.iter().cycle().take(len).cloned().collect();
        pool.resize(len, element.clone());
        Self { moduli: moduli.to_vec(), pool, element, random: Random::new(0) }
    }

    /// Returns how many of the first draws are not yet random.
    pub(super) fn draws_to_mix(&self) -> usize {
        DRAWS_TO_MIX * self.pool.len()
    }

    /// Skips the first draws, which are not yet random.
    pub(crate) fn mix(&mut self, budget: &mut Budget<'_>) -> Result<(), Limit> {
        for _ in 0..self.draws_to_mix() {
            budget.expand_one()?;
            self.draw();
        }
        Ok(())
    }

    pub(crate) fn draw(&mut self) -> &Transformation {
        let Self { moduli, pool, element, random } = self;
        let target = random.below(pool.len());
        let other = (target + 1 + random.below(pool.len() - 1)) % pool.len();
        pool[target] = pool[target].then(&pool[other], moduli);
        *element = element.then(&pool[target], moduli);
        element
    }
}
