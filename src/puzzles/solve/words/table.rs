//! The chain itself: for each level and each place of its piece, the shortest words known that bring
//! the piece home and leave the earlier levels alone (Minkwitz, 1998).

use super::alphabet::Word;
use super::arithmetic::WordArithmetic;
use super::element::{Change, Element, Position};
use super::shape::Shape;
use crate::Limit;
use std::sync::Arc;

#[derive(Clone)]
pub(super) struct WordLevel {
    pub(super) slot: u16,
    /// The cell of a piece that is home.
    pub(super) home: usize,
    /// How many twists it tells apart.
    pub(super) twists: u8,
    /// Whether the level before has placed its piece.
    pub(super) is_twist: bool,
    /// The shortest entries of each cell, in rising order of length.
    pub(super) cells: Vec<Vec<Element>>,
    /// The cells that have an entry.
    pub(super) filled: Vec<u16>,
}

#[derive(Clone)]
pub(super) struct WordTable {
    pub(super) shape: Arc<Shape>,
    pub(super) base: Vec<u16>,
    pub(super) levels: Vec<WordLevel>,
    /// The first level of each slot.
    level_of: Vec<u32>,
    /// The most entries in a cell.
    pub(super) choices: usize,
    pub(super) bytes: usize,
}

impl WordTable {
    pub(super) fn new(
        shape: Arc<Shape>,
        base: Vec<u16>,
        choices: usize,
        arith: &mut WordArithmetic,
    ) -> Result<Self, Limit> {
        let (mut levels, mut level_of, mut bytes) = (Vec::new(), vec![0; base.len()], 0);
        for &slot in &base {
            level_of[usize::from(slot)] = levels.len() as u32;
            let component = usize::from(shape.component_of[usize::from(slot)]);
            let (first, second) = shape.twists[component];
            let home = usize::from(shape.index_of[usize::from(slot)]) * usize::from(first);
            let placing = (home, first, false, shape.components[component].len());
            let twisting = (second > 1).then_some((0, second, true, 1));
            for (home, twists, is_twist, places) in [placing].into_iter().chain(twisting) {
                let count = places * usize::from(twists);
                let level_bytes =
                    2 * size_of::<WordLevel>() + count * (size_of::<Vec<Element>>() + 8);
                arith.budget.reserve_bytes(level_bytes)?;
                bytes += level_bytes;
                let cells = vec![Vec::new(); count];
                levels.push(WordLevel { slot, home, twists, is_twist, cells, filled: Vec::new() });
            }
        }
        Ok(Self { shape, base, levels, level_of, choices, bytes })
    }

    /// Returns the cell of the entries that make this change to the level's slot.
    #[inline]
    pub(super) fn cell(&self, level: &WordLevel, change: Change) -> usize {
        let place =
            if level.is_twist { 0 } else { self.shape.index_of[usize::from(change.source)] };
        let twist = if level.twists > 1 { change.twist } else { 0 };
        usize::from(place) * usize::from(level.twists) + usize::from(twist)
    }

    /// Returns the cost below which a cell takes another entry.
    #[inline]
    pub(super) fn cost_to_beat(&self, at: usize, cell: usize) -> f64 {
        self.levels[at].cells[cell].get(self.choices - 1).map_or(f64::INFINITY, |it| it.word.cost)
    }

    /// Enters an element and its inverse, where they are among the shortest.
    pub(super) fn offer(
        &mut self,
        element: &Element,
        arith: &mut WordArithmetic,
    ) -> Result<(), Limit> {
        let level_of = |change: &Change| self.level_of[usize::from(change.slot)] as usize;
        let Some(&change) = element.changes.iter().min_by_key(|&it| level_of(it)) else {
            return Ok(());
        };
        arith.count(2 * element.changes.len())?;
        let first = level_of(&change);
        let at =
            first + usize::from(self.cell(&self.levels[first], change) == self.levels[first].home);
        let cell = self.cell(&self.levels[at], change);
        if element.word.cost < self.cost_to_beat(at, cell) {
            self.insert((at, cell), element.clone(), arith)?;
        }
        let back = element.inverse_changes().find(|it| it.slot == change.slot);
        let cell = self.cell(&self.levels[at], back.expect("an inverse changes the same slots"));
        if arith.alphabet.inverse_cost(&element.word) < self.cost_to_beat(at, cell) {
            self.insert((at, cell), arith.inverse(element), arith)?;
        }
        Ok(())
    }

    fn insert(
        &mut self,
        (at, cell): (usize, usize),
        element: Element,
        arith: &mut WordArithmetic,
    ) -> Result<(), Limit> {
        let level = &mut self.levels[at];
        let entries = &mut level.cells[cell];
        let fingerprint = element.fingerprint();
        let is_same = |known: &Element| {
            known.changes.len() == element.changes.len() && known.fingerprint() == fingerprint
        };
        arith.add_work(element.changes.len() * (2 + entries.len() / 4) + 64);
        let same = entries.iter().position(is_same);
        if same.is_some_and(|same| entries[same].word.cost <= element.word.cost) {
            return Ok(());
        }
        let element = arith.keep(element)?;
        self.bytes += element.bytes();
        if entries.is_empty() {
            level.filled.push(cell as u16);
        }
        if let Some(worst) = same.or((entries.len() == self.choices).then(|| self.choices - 1)) {
            let bytes = entries.remove(worst).bytes();
            arith.budget.release(bytes);
            self.bytes -= bytes;
        }
        // Of equal words, the one that changes less does less harm.
        let key = |it: &Element| (it.word.cost, it.changes.len());
        entries.reserve_exact(1);
        entries.insert(entries.partition_point(|known| key(known) <= key(&element)), element);
        Ok(())
    }

    /// Divides what is in the sifter by the levels, and offers what is left at each, while its word
    /// costs at most `limit`. The sifter ends up empty.
    pub(super) fn sift(
        &mut self,
        sifter: &mut Sifter,
        limit: f64,
        arith: &mut WordArithmetic,
    ) -> Result<(), Limit> {
        arith.count(sifter.changed.len())?;
        let mut at = 0;
        while let Some(next) = next_bit(&sifter.changed, at).filter(|_| sifter.word.cost <= limit) {
            let level = &self.levels[next];
            at = next + 1;
            if self.levels.get(at).is_some_and(|it| it.is_twist) {
                sifter.mark(at);
            }
            let cell = self.cell(level, sifter.position.homing(level.slot));
            if cell == level.home {
                continue;
            }
            let placed = sifter.position.slots[usize::from(level.slot)];
            let own = self.cell(level, sifter.position.homing(placed.piece).inverse());
            let is_wanted = arith.alphabet.inverse_cost(&sifter.word)
                < self.cost_to_beat(next, cell)
                || sifter.word.cost < self.cost_to_beat(next, own);
            let found = is_wanted.then(|| {
                let changes = sifter.take(self);
                sifter.position.apply(changes.iter().copied());
                Element { changes, word: sifter.word.clone() }
            });
            match level.cells[cell].first() {
                Some(entry) => sifter.append(entry, self, arith)?,
                None => at = self.levels.len(),
            }
            if let Some(found) = found {
                arith.add_work(2 * found.changes.len() + found.word.letters.len());
                self.offer(&found, arith)?;
            }
        }
        sifter.take(self);
        sifter.changed.fill(0);
        sifter.word.letters.clear();
        sifter.word.cost = 0.0;
        Ok(())
    }

    /// Returns whether the entries solve a position.
    pub(super) fn solves(&self, mut position: Position) -> bool {
        self.levels.iter().all(|level| {
            let cell = self.cell(level, position.homing(level.slot));
            let entry = level.cells[cell].first();
            entry.inspect(|entry| position.apply(entry.changes.iter().copied()));
            entry.is_some() || cell == level.home
        })
    }

    /// Returns the mean cost of a position's word, with no search.
    pub(super) fn mean_cost(&self) -> f64 {
        self.levels.iter().map(WordLevel::mean_cost).sum()
    }

    /// Returns the binary logarithm of the number of positions that it solves.
    pub(super) fn bits(&self) -> f64 {
        self.levels.iter().map(|level| (level.filled.len() + 1).ilog2() as f64).sum()
    }
}

impl WordLevel {
    /// Returns the shortest entry of each cell that has any.
    pub(super) fn shortest(&self) -> impl Iterator<Item = &Element> {
        self.filled.iter().map(|&cell| &self.cells[usize::from(cell)][0])
    }

    pub(super) fn mean_cost(&self) -> f64 {
        self.shortest().map(|entry| entry.word.cost).sum::<f64>() / (self.filled.len() + 1) as f64
    }
}

/// A product that is being sifted. The work on it is proportional to the slots that it changes, not
/// to all slots.
pub(super) struct Sifter {
    position: Position,
    word: Word,
    /// A bit for each level, which is set if its slot may have changed.
    changed: Vec<u64>,
}

impl Sifter {
    pub(super) fn new(table: &WordTable, moduli: &[u8]) -> Self {
        let changed = vec![0; table.levels.len().div_ceil(64)];
        Self { position: Position::solved(moduli), word: Word::default(), changed }
    }

    /// Multiplies it by an element.
    pub(super) fn append(
        &mut self,
        element: &Element,
        table: &WordTable,
        arith: &mut WordArithmetic,
    ) -> Result<(), Limit> {
        element
            .changes
            .iter()
            .for_each(|it| self.mark(table.level_of[usize::from(it.slot)] as usize));
        self.position.apply(element.changes.iter().copied());
        arith.alphabet.append(&mut self.word, &element.word);
        arith.count(2 * element.changes.len() + element.word.letters.len())
    }

    #[inline]
    fn mark(&mut self, level: usize) {
        self.changed[level / 64] |= 1 << (level % 64);
    }

    /// Returns its changes, and leaves its position solved.
    fn take(&mut self, table: &WordTable) -> Vec<Change> {
        let next = |&level: &usize| next_bit(&self.changed, level + 1);
        let levels = std::iter::successors(next_bit(&self.changed, 0), next);
        self.position.take(levels.map(|level| table.levels[level].slot))
    }
}

#[inline]
fn next_bit(bits: &[u64], from: usize) -> Option<usize> {
    let first = bits.get(from / 64)? & u64::MAX << (from % 64);
    let mut words =
        [first].into_iter().chain(bits[from / 64 + 1..].iter().copied()).zip(from / 64..);
    words.find(|&(word, _)| word != 0).map(|(word, at)| at * 64 + word.trailing_zeros() as usize)
}
