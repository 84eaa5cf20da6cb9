//! Words in a puzzle's moves, which merge and cancel where they are joined.
//!
//! A *letter* is a power of a base move, and costs the fewest moves that make it. So the metric is
//! the puzzle's own: `R R` is one letter, which costs 1 if `R2` is a move and else 2. A letter may
//! also abbreviate a long word, so that no stored word has many letters.

use super::HashMap;
use super::powers::{self, Base};
use crate::Limit;
use crate::engine::interface::Budget;
use crate::puzzles::group::Transformation;

/// The most letters in a stored word.
const MAX_LETTERS: usize = 48;
/// The letters that an abbreviation leaves at each end, where they may still cancel.
pub(super) const END_LETTERS: usize = 12;
/// The most letters that a new one may commute past, to merge with another of its base.
const MAX_PASSED: usize = 48;
/// The most entries in the cache of which pairs of bases commute.
const COMMUTING_CACHE: usize = 1 << 16;

#[derive(Clone, Debug, Default)]
pub(super) struct Word {
    pub(super) letters: Vec<u32>,
    /// The length in moves. It is a float, since a word in the making can be longer than any
    /// integer holds.
    pub(super) cost: f64,
}

/// Letters come in pairs: the inverse of letter `i` is `i ^ 1`.
#[derive(Clone, Copy)]
struct Letter {
    /// An index of `bases`; past those, of `abbreviated`.
    base: u32,
    /// For an abbreviation, 1 forward and 0 backward.
    power: u64,
    cost: f64,
}

pub(super) struct Alphabet {
    pub(super) moduli: Vec<u8>,
    pub(super) moves: Vec<Transformation>,
    /// Each move that does something, with its letter. Of equal moves, only one.
    pub(super) steps: Vec<(usize, u32)>,
    bases: Vec<Base>,
    letters: Vec<Letter>,
    by_power: HashMap<(u32, u64), u32>,
    abbreviated: Vec<Vec<u32>>,
    /// Pairs of bases that were last asked about, and whether they commute.
    commuting: Vec<(u32, u32, bool)>,
    is_reversible: bool,
    /// The memory of everything but the letters.
    bytes: usize,
}

impl Alphabet {
    pub(super) fn new(
        moduli: Vec<u8>,
        moves: Vec<Transformation>,
        budget: &mut Budget<'_>,
    ) -> Result<Self, Limit> {
        let (bases, powers) = powers::bases(&moves, &moduli, budget)?;
        let cache = (bases.len() * bases.len()).next_power_of_two().min(COMMUTING_CACHE);
        budget.reserve_bytes(cache * size_of::<(u32, u32, bool)>())?;
        let mut alphabet = Self {
            bytes: moves.len() * Transformation::bytes(moduli.len())
                + bases.iter().map(Base::bytes).sum::<usize>()
                + cache * size_of::<(u32, u32, bool)>(),
            commuting: vec![(0, 0, true); cache],
            is_reversible: bases.iter().all(|base| base.cost(base.order - 1) == 1.0),
            moduli,
            moves,
            bases,
            steps: Vec::new(),
            letters: Vec::new(),
            by_power: HashMap::default(),
            abbreviated: Vec::new(),
        };
        for (index, power) in powers.into_iter().enumerate() {
            if let Some((base, power)) = power {
                let letter = alphabet.letter(base, power);
                alphabet.steps.push((index, letter));
            }
        }
        Ok(alphabet)
    }

    pub(super) fn bytes(&self) -> usize {
        self.bytes
            + self.letters.capacity() * size_of::<Letter>()
            + self.abbreviated.capacity() * size_of::<Vec<u32>>()
            + self.by_power.capacity() * 32
    }

    /// Returns the moves that generate the group.
    pub(super) fn generators(&self) -> Vec<Transformation> {
        self.bases.iter().map(|base| self.moves[base.index as usize].clone()).collect()
    }

    /// Returns the memory of the generators, or of the pool that draws random elements from them.
    pub(super) fn generator_bytes(&self) -> usize {
        (self.bases.len() + 12) * Transformation::bytes(self.moduli.len())
    }

    fn letter(&mut self, base: u32, power: u64) -> u32 {
        if let Some(&letter) = self.by_power.get(&(base, power)) {
            return letter;
        }
        let letter = self.letters.len() as u32;
        let of = &self.bases[base as usize];
        for (power, letter) in [(power, letter), (of.order - power, letter + 1)] {
            self.letters.push(Letter { base, power, cost: of.cost(power) });
            self.by_power.insert((base, power), letter);
        }
        letter
    }

    pub(super) fn word(&self, letters: Vec<u32>) -> Word {
        Word { cost: letters.iter().map(|&it| self.letters[it as usize].cost).sum(), letters }
    }

    pub(super) fn inverse(&self, word: &Word) -> Word {
        self.word(word.letters.iter().rev().map(|letter| letter ^ 1).collect())
    }

    #[inline]
    pub(super) fn inverse_cost(&self, word: &Word) -> f64 {
        if self.is_reversible { word.cost } else { self.inverse(word).cost }
    }

    fn commute(&mut self, first: u32, second: u32) -> bool {
        let count = self.bases.len();
        if first.max(second) as usize >= count {
            return false;
        }
        let place = (first as usize * count + second as usize) & (self.commuting.len() - 1);
        let known = &mut self.commuting[place];
        if (known.0, known.1) != (first, second) {
            let step = |base: u32| &self.moves[self.bases[base as usize].index as usize];
            *known = (first, second, step(first).commutes_with(step(second), &self.moduli));
        }
        known.2
    }

    /// Returns the power that two letters of one base make. `None` if they are the same
    /// abbreviation in the same direction.
    #[inline]
    fn merged(&self, first: Letter, second: Letter) -> Option<u64> {
        let Some(base) = self.bases.get(first.base as usize) else {
            return (first.power != second.power).then_some(0);
        };
        let room = base.order - first.power;
        Some(if second.power < room { first.power + second.power } else { second.power - room })
    }

    /// Appends a letter, and returns whether it merged with an earlier one.
    pub(super) fn push(&mut self, word: &mut Word, letter: u32) -> bool {
        let new = self.letters[letter as usize];
        for at in (0..word.letters.len()).rev().take(MAX_PASSED) {
            let old = self.letters[word.letters[at] as usize];
            if old.base == new.base {
                let Some(power) = self.merged(old, new) else { break };
                word.cost -= old.cost;
                if power == 0 {
                    word.letters.remove(at);
                } else {
                    word.letters[at] = self.letter(new.base, power);
                    word.cost += self.letters[word.letters[at] as usize].cost;
                }
                return true;
            }
            if !self.commute(old.base, new.base) {
                break;
            }
        }
        word.letters.push(letter);
        word.cost += new.cost;
        false
    }

    /// Appends a word. Only its first letters are looked at, as the rest has merged already.
    pub(super) fn append(&mut self, word: &mut Word, next: &Word) {
        let (mut rest, mut cost, mut unmerged) = (&next.letters[..], next.cost, 0);
        while let (0..3, [letter, later @ ..]) = (unmerged, rest) {
            unmerged = if self.push(word, *letter) { 0 } else { unmerged + 1 };
            cost -= self.letters[*letter as usize].cost;
            rest = later;
        }
        word.letters.extend(rest);
        word.cost += cost;
    }

    /// Returns an upper bound on the cost of the two words joined. It is quick, since it lets no
    /// letters commute.
    pub(super) fn joined_cost(&self, first: &Word, second: &Word) -> f64 {
        let mut cost = first.cost + second.cost;
        for (&old, &new) in first.letters.iter().rev().zip(&second.letters) {
            let (old, new) = (self.letters[old as usize], self.letters[new as usize]);
            let Some(power) = (old.base == new.base).then(|| self.merged(old, new)).flatten()
            else {
                break;
            };
            cost -= old.cost + new.cost;
            if power != 0 {
                return cost + self.bases[new.base as usize].cost(power);
            }
        }
        cost
    }

    /// Returns a copy that is fit to be stored: one of few letters, whose cost has no rounding left
    /// from letters that have cancelled.
    pub(super) fn abridged(&mut self, word: &Word) -> Word {
        if word.letters.len() <= MAX_LETTERS {
            return self.word(word.letters.clone());
        }
        let (head, rest) = word.letters.split_at(END_LETTERS);
        let (middle, tail) = rest.split_at(rest.len() - END_LETTERS);
        let middle = self.word(middle.to_vec());
        let base = (self.bases.len() + self.abbreviated.len()) as u32;
        let letters = [head, &[self.letters.len() as u32], tail].concat();
        let costs = [(1, middle.cost), (0, self.inverse_cost(&middle))];
        self.letters.extend(costs.map(|(power, cost)| Letter { base, power, cost }));
        self.bytes += size_of_val(&middle.letters[..]) + size_of::<[usize; 2]>();
        self.abbreviated.push(middle.letters);
        self.word(letters)
    }

    /// Returns the moves of a word.
    pub(super) fn spell(
        &mut self,
        word: &Word,
        budget: &mut Budget<'_>,
    ) -> Result<Vec<u32>, Limit> {
        // Room for the letters as they double, and for the moves. The cast saturates.
        let cost = self.word(word.letters.clone()).cost as usize;
        budget.reserve_bytes(cost.saturating_mul(4 * size_of::<u32>()))?;
        let mut plain = Word::default();
        let mut stack: Vec<_> = word.letters.iter().rev().copied().collect();
        while let Some(letter) = stack.pop() {
            budget.tick(1)?;
            let Letter { base, power, .. } = self.letters[letter as usize];
            match (base as usize).checked_sub(self.bases.len()).map(|at| &self.abbreviated[at]) {
                Some(letters) if power == 1 => stack.extend(letters.iter().rev()),
                Some(letters) => stack.extend(letters.iter().map(|letter| letter ^ 1)),
                None => _ = self.push(&mut plain, letter),
            }
        }
        let mut moves = Vec::new();
        moves.try_reserve_exact(cost).map_err(|_| Limit::Memory)?;
        for letter in plain.letters {
            let Letter { base, power, cost } = self.letters[letter as usize];
            budget.tick(cost as usize)?;
            self.bases[base as usize].spell(power, &mut moves);
        }
        Ok(moves)
    }
}
