//! Builds a chain, and shortens its words.
//!
//! The work is proportional to the number of cells, so a small puzzle pays little. Nothing here
//! proves that the chain is complete: random elements say when to stop, and a problem that it fails
//! goes to the exact group.

use super::arithmetic::WordArithmetic;
use super::element::{Change, Element, Position};
use super::pool::Pool;
use super::seeds::Seeds;
use super::shape::{Effort, Shape};
use super::table::{Sifter, WordLevel, WordTable};
use crate::Limit;
use crate::puzzles::group::{RandomElements, add_twists};
use std::sync::Arc;

/// A chain counts as complete if it solves this many random positions in a row.
const TESTS: usize = 12;
/// The first limit on the length of the words that are sifted.
const FIRST_LIMIT: f64 = 16.0;
/// A chain that needs words longer than this has no path that fits in memory.
const HOPELESS_LIMIT: f64 = 1e40;
/// The number of short words with which a solution may begin.
const OPENINGS: Effort = Effort { per_cell: 4, most: 1 << 12 };
/// The memory of the pool of short words.
const POOL_BYTES: Effort = Effort { per_cell: 16_000, most: 96 << 20 };
/// The most memory for the pool's products of moves, and again for its commutators.
const MAX_BALL_BYTES: usize = 8 << 20;
/// The work of breeding seeds for the first chain.
const BREEDING_WORK: Effort = Effort { per_cell: 10_000, most: 200 << 20 };
/// A poor chain is built again with up to this many times the first work of breeding.
const MAX_EFFORT: usize = 16;
/// The work of one round of sifting.
const SIFTING_WORK: Effort = Effort { per_cell: 5_000, most: 50 << 20 };
/// The number of entries that all cells share. Each cell has room for at least one.
const USUAL_ENTRIES: usize = 100_000;
/// The most entries in one cell.
const MAX_CHOICES: usize = 16;
/// The most rounds of training on words that change few slots, before the other words are offered.
const MAX_SPARSE_ROUNDS: usize = 8;
/// The share by which a round must shorten the words, to be followed by another.
const MIN_GAIN: f64 = 0.02;
/// A level's cells are filled from each other with the words of this many levels.
const NEAR_LEVELS: usize = 4;

pub(super) struct TrainedChain {
    pub(super) table: WordTable,
    /// The moves, and then other short words with which a solution may begin.
    pub(super) openings: Vec<Element>,
    /// Longer words are not sifted. It rises until the chain is complete.
    limit: f64,
}

impl TrainedChain {
    pub(super) fn new(
        shape: &Arc<Shape>,
        is_spare: &[bool],
        random: &mut RandomElements,
        arith: &mut WordArithmetic,
    ) -> Result<Self, Limit> {
        let mut seeds = Seeds::new(shape);
        let mut effort = 1;
        // Few groups need more moves for each bit of their order.
        let moves_per_bit = 4.0 * shape.components.iter().map(Vec::len).fold(8, usize::max) as f64;
        let mut best = Self::from_seeds(shape, is_spare, (&mut seeds, effort), random, arith)?;
        // Where no good seeds were at hand, the entries of this chain may lead to some.
        while best.table.mean_cost() > moves_per_bit * best.table.bits() && effort < MAX_EFFORT {
            for entry in best.table.levels.iter().flat_map(|level| level.shortest().take(16)) {
                seeds.offer(entry, arith)?;
            }
            effort *= 4;
            let mut other = Self::from_seeds(shape, is_spare, (&mut seeds, effort), random, arith)?;
            let gain = best.table.mean_cost() / other.table.mean_cost();
            if gain > 1.0 {
                std::mem::swap(&mut best, &mut other);
            }
            arith.budget.release(other.bytes());
            if gain < 1.5 && best.table.mean_cost() < 16.0 * moves_per_bit * best.table.bits() {
                break;
            }
        }
        Ok(best)
    }

    fn from_seeds(
        shape: &Arc<Shape>,
        is_spare: &[bool],
        (seeds, effort): (&mut Seeds<'_>, usize),
        random: &mut RandomElements,
        arith: &mut WordArithmetic,
    ) -> Result<Self, Limit> {
        let cells = shape.cells();
        let bytes = POOL_BYTES.of(cells).min(arith.budget.bytes_left() / 3);
        let moves = arith.moves()?;
        let mut pool = Pool::default();
        for step in &moves {
            seeds.offer(step, arith)?;
            pool.add(step.clone(), arith)?;
        }
        let ball_bytes = MAX_BALL_BYTES.min(bytes / 4);
        pool.grow(false, ball_bytes, arith)?;
        let mut openings = moves;
        for element in pool.elements.iter().take(OPENINGS.of(cells)).skip(openings.len()) {
            openings.push(arith.keep(element.clone())?);
        }
        pool.grow(true, ball_bytes, arith)?;
        let ball = pool.elements.len();
        let moves = &openings[..arith.alphabet.steps.len()];
        seeds.breed(moves, BREEDING_WORK.of(cells).saturating_mul(effort), arith)?;
        pool.add_conjugates((seeds, shape), bytes - 2 * ball_bytes, arith)?;

        let base = pool.base(is_spare, arith)?;
        let room = USUAL_ENTRIES.min(arith.budget.bytes_left() / 2048);
        let choices = (room / cells).clamp(1, MAX_CHOICES);
        let table = WordTable::new(shape.clone(), base, choices, arith)?;
        let mut chain = Self { table, openings, limit: FIRST_LIMIT };
        // A word that corrects a parity is one move, after which all else is put back. That is
        // short only while no entry changes the whole puzzle, so the conjugates go first.
        let (ball, conjugates) = pool.elements.split_at(ball);
        conjugates.iter().try_for_each(|element| chain.table.offer(element, arith))?;
        for _ in 0..MAX_SPARSE_ROUNDS {
            chain.extend(arith)?;
            if chain.seems_complete(random, arith)? {
                break;
            }
        }
        ball.iter().try_for_each(|element| chain.table.offer(element, arith))?;
        arith.budget.release(pool.bytes());
        drop(pool);
        chain.finish(random, arith)?;
        Ok(chain)
    }

    fn seems_complete(
        &self,
        random: &mut RandomElements,
        arith: &mut WordArithmetic,
    ) -> Result<bool, Limit> {
        for _ in 0..TESTS {
            arith.budget.tick(self.table.levels.len())?;
            if !self.table.solves(Position::new(random.draw(), &arith.alphabet.moduli)) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Trains until the chain seems complete, and its words get little shorter.
    fn finish(
        &mut self,
        random: &mut RandomElements,
        arith: &mut WordArithmetic,
    ) -> Result<(), Limit> {
        let mut cost = f64::INFINITY;
        loop {
            let is_complete = self.seems_complete(random, arith)?;
            let before = std::mem::replace(&mut cost, self.table.mean_cost());
            if is_complete {
                let longest =
                    self.table.levels.iter().map(WordLevel::mean_cost).fold(0.0, f64::max);
                if cost >= before * (1.0 - MIN_GAIN) {
                    if self.limit >= longest {
                        return Ok(());
                    }
                    self.limit *= 8.0;
                }
                self.limit = self.limit.min(1.5 * longest);
            } else {
                cost = f64::INFINITY;
            }
            self.extend(arith)?;
        }
    }

    pub(super) fn moves(&self, arith: &WordArithmetic) -> &[Element] {
        &self.openings[..arith.alphabet.steps.len()]
    }

    pub(super) fn bytes(&self) -> usize {
        self.table.bytes + self.openings.iter().map(Element::bytes).sum::<usize>()
    }

    /// Trains with longer words than before. Often enough, that completes the chain.
    pub(super) fn extend(&mut self, arith: &mut WordArithmetic) -> Result<(), Limit> {
        if self.limit > HOPELESS_LIMIT {
            return Err(Limit::Memory);
        }
        // Most levels are good long before the last ones are.
        let means = self.table.levels.iter().map(|level| level.mean_cost() as u64);
        let mut means: Vec<_> = means.filter(|&mean| mean > 0).collect();
        means.sort_unstable();
        self.limit = self.limit.max(means.get(means.len() / 2).map_or(0.0, |&it| 3.0 * it as f64));
        self.train(arith)?;
        self.limit *= 1.5 + self.limit.log2() / 16.0;
        // The products of entries make a group, and it must hold the moves.
        let mut sifter = Sifter::new(&self.table, &arith.alphabet.moduli);
        for step in &self.openings[..arith.alphabet.steps.len()] {
            sifter.append(step, &self.table, arith)?;
            self.table.sift(&mut sifter, f64::INFINITY, arith)?;
        }
        Ok(())
    }

    fn train(&mut self, arith: &mut WordArithmetic) -> Result<(), Limit> {
        for at in (0..self.table.levels.len()).rev() {
            self.spread(at, arith)?;
        }
        let work = SIFTING_WORK.of(self.table.shape.cells());
        self.sift_products(work, arith)
    }

    /// Fills a level's cells from each other: a word of this level or a later one takes the piece
    /// to a cell that has an entry.
    fn spread(&mut self, at: usize, arith: &mut WordArithmetic) -> Result<(), Limit> {
        let table = &self.table;
        let level = &table.levels[at];
        let component = |slot: u16| table.shape.component_of[usize::from(slot)];
        let near =
            table.levels[at..].iter().filter(|it| component(it.slot) == component(level.slot));
        let mut best: Vec<_> = level
            .cells
            .iter()
            .map(|it| (it.first().map_or(self.limit, |it| it.word.cost), None))
            .collect();
        for first in near.take(NEAR_LEVELS).flat_map(|level| level.shortest()) {
            arith.count(first.changes.len())?;
            for change in
                first.changes.iter().filter(|it| component(it.slot) == component(level.slot))
            {
                for twist in 0..if level.is_twist { 0 } else { level.twists } {
                    let from = table.cell(level, Change { source: change.slot, twist, ..*change });
                    let Some(second) = level.cells[from].first() else { continue };
                    let twist = add_twists(twist, change.twist, change.modulus);
                    let to = table.cell(level, Change { twist, ..*change });
                    let cost = arith.alphabet.joined_cost(&first.word, &second.word);
                    if cost < best[to].0 && to != level.home {
                        best[to] = (cost, Some((first, second)));
                    }
                }
            }
        }
        let pairs = best.into_iter().filter_map(|(_, pair)| pair);
        let products: Result<Vec<_>, _> =
            pairs.map(|(first, second)| arith.product(first, second)).collect();
        products?.iter().try_for_each(|product| self.table.offer(product, arith))
    }

    /// Sifts the products of random pairs of entries.
    fn sift_products(&mut self, work: usize, arith: &mut WordArithmetic) -> Result<(), Limit> {
        let table = &mut self.table;
        let filled: Vec<_> =
            (0..table.levels.len()).filter(|&at| !table.levels[at].filled.is_empty()).collect();
        let mut sifter = Sifter::new(table, &arith.alphabet.moduli);
        let end = arith.work_after(work);
        while arith.work < end && !filled.is_empty() {
            let first = arith.random.below(filled.len());
            let gap = arith.random.below(2) * arith.small_below(filled.len() - first);
            let order = arith.random.below(2);
            for at in [first + gap * order, first + gap * (1 - order)] {
                let level = &table.levels[filled[at]];
                let cell =
                    &level.cells[usize::from(level.filled[arith.random.below(level.filled.len())])];
                let entry = &cell[arith.small_below(cell.len())];
                sifter.append(entry, table, arith)?;
            }
            table.sift(&mut sifter, self.limit, arith)?;
        }
        Ok(())
    }
}
