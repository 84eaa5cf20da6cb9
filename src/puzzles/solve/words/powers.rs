//! Sorts a puzzle's moves into powers of base moves, and spells any power in the fewest moves.
//!
//! A move with no inverse is undone by its own powers, or by a word of a smaller order.

use super::HashMap;
use crate::Limit;
use crate::engine::interface::{Budget, Random};
use crate::puzzles::group::Transformation;

/// The search for a base's powers among the moves ends after this many powers that are not moves.
const MAX_MISSING_POWERS: u64 = 64;
/// Past this order, only a base and its inverse spell its powers.
const MAX_TABULATED_ORDER: u64 = 1 << 16;
/// The number of random words that are tried as ways to undo a move that has no inverse. All such
/// moves share them.
const DETOUR_TRIES: usize = 1 << 13;
/// The most moves in one of the random words that may undo a move.
const MAX_DETOUR: usize = 24;

/// The index of a base, and an exponent.
type Power = (u32, u64);

/// A move whose powers are letters.
pub(super) struct Base {
    pub(super) index: u32,
    pub(super) order: u64,
    /// A word that begins with this move, and its order. That power of the word, without its first
    /// move, undoes this move.
    undoing: Option<(Vec<u32>, u64)>,
    /// For each power: its cost, the last move of its spelling, and the power before that move.
    /// Empty if no power but the inverse is a move.
    spellings: Vec<(u32, u32, u32)>,
}

impl Base {
    /// Returns what a power costs if it is spelt backward.
    #[inline]
    fn backward_cost(&self, power: u64) -> f64 {
        let once = |(moves, repeats): &(Vec<u32>, u64)| moves.len() as f64 * *repeats as f64 - 1.0;
        (self.order - power) as f64 * self.undoing.as_ref().map_or(f64::INFINITY, once)
    }

    #[inline]
    fn forward_cost(&self, power: u64) -> f64 {
        self.spellings.get(power as usize).map_or(power as f64, |spelling| spelling.0.into())
    }

    pub(super) fn bytes(&self) -> usize {
        size_of::<Self>() + size_of_val(&self.spellings[..])
    }

    #[inline]
    pub(super) fn cost(&self, power: u64) -> f64 {
        self.forward_cost(power).min(self.backward_cost(power))
    }

    pub(super) fn spell(&self, mut power: u64, moves: &mut Vec<u32>) {
        match &self.undoing {
            Some((cycle, repeats)) if self.backward_cost(power) < self.forward_cost(power) => {
                let once = cycle.iter().cycle().take(cycle.len() * *repeats as usize).skip(1);
                (power..self.order).for_each(|_| moves.extend(once.clone()));
            }
            _ => {
                while power > 0 {
                    let plain = (0, self.index, 0);
                    let spelling = self.spellings.get(power as usize);
                    moves.push(spelling.unwrap_or(&plain).1);
                    power = spelling.map_or(power - 1, |spelling| spelling.2.into());
                }
            }
        }
    }

    /// Finds the shortest spelling of each power in these moves, each with its power.
    fn tabulate(&mut self, steps: &[(u32, u64)]) {
        let order = self.order as usize;
        self.spellings = vec![(0, 0, 0); order];
        let mut queue = vec![0];
        let mut next = 0;
        while queue.len() < order {
            let from = queue[next];
            for &(index, power) in steps {
                let to = (from + power as usize) % order;
                if to != 0 && self.spellings[to].0 == 0 {
                    self.spellings[to] = (self.spellings[from].0 + 1, index, from as u32);
                    queue.push(to);
                }
            }
            next += 1;
        }
    }

    /// Looks for a short word that begins with this move and has a small order.
    fn find_detour(
        &mut self,
        (moves, moduli): (&[Transformation], &[u8]),
        tries: usize,
        budget: &mut Budget<'_>,
    ) -> Result<(), Limit> {
        let mut random = Random::new(self.index.into());
        let mut least = self.order as f64;
        let mut cycle = Vec::new();
        let mut product = Transformation::identity(0);
        for _ in 0..tries.min(self.order as usize * 4) {
            budget.expand_one()?;
            if cycle.is_empty() || cycle.len() > MAX_DETOUR {
                (cycle, product) = (vec![self.index], moves[self.index as usize].clone());
            }
            let next = random.below(moves.len());
            cycle.push(next as u32);
            product = product.then(&moves[next], moduli);
            let repeats = product.order(moduli).unwrap_or(u64::MAX);
            if cycle.len() as f64 * (repeats as f64) < least {
                least = cycle.len() as f64 * repeats as f64;
                self.undoing = Some((cycle.clone(), repeats));
            }
        }
        Ok(())
    }
}

/// Returns the bases, and each move as a power. A move that does nothing or repeats another has none.
pub(super) fn bases(
    moves: &[Transformation],
    moduli: &[u8],
    budget: &mut Budget<'_>,
) -> Result<(Vec<Base>, Vec<Option<Power>>), Limit> {
    let mut by_order = Vec::new();
    let mut index_of = HashMap::default();
    for (step, index) in moves.iter().zip(0u32..) {
        budget.tick(1)?;
        let order = step.order(moduli).expect("a puzzle refuses a move of a higher order");
        if order > 1 && *index_of.entry(step).or_insert(index) == index {
            by_order.push((index, order));
        }
    }
    // So that `R` is the base of `R2`, whichever is listed first.
    by_order.sort_by_key(|&(_, order)| std::cmp::Reverse(order));
    let mut powers = vec![None; moves.len()];
    let mut bases = Vec::new();
    for (index, order) in by_order {
        if powers[index as usize].is_some() {
            continue;
        }
        let step = &moves[index as usize];
        let inverse = index_of.get(&step.inverse(moduli));
        let mut steps = vec![(index, 1)];
        let mut product = step.clone();
        for power in 2..if order <= MAX_TABULATED_ORDER { order - 1 } else { 0 } {
            budget.tick(1)?;
            product = product.then(step, moduli);
            steps.extend(index_of.get(&product).map(|&other| (other, power)));
            if power > steps.len() as u64 + MAX_MISSING_POWERS {
                break;
            }
        }
        let undoing = inverse.map(|&inverse| (vec![index, inverse], 1));
        let mut base = Base { index, order, undoing, spellings: Vec::new() };
        let has_more_powers = steps.len() > 1;
        steps.extend(inverse.map(|&inverse| (inverse, order - 1)));
        if has_more_powers {
            budget.reserve_bytes(order as usize * size_of::<[u32; 3]>())?;
            base.tabulate(&steps);
        }
        for (other, power) in steps {
            powers[other as usize].get_or_insert((bases.len() as u32, power));
        }
        bases.push(base);
    }
    let one_way = bases.iter().filter(|base| base.undoing.is_none()).count();
    for base in bases.iter_mut().filter(|base| base.undoing.is_none()) {
        base.find_detour((moves, moduli), (DETOUR_TRIES / one_way).max(MAX_DETOUR), budget)?;
    }
    Ok((bases, powers))
}
