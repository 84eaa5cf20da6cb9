//! Products of elements with their words, counted against the limits.

use super::alphabet::{Alphabet, Word};
use super::element::{Element, Position};
use crate::Limit;
use crate::engine::interface::{Budget, Random};

/// The fixed work of a product. Work is counted in slots written.
const OVERHEAD: usize = 24;

pub(super) struct WordArithmetic<'a, 'b> {
    pub(super) alphabet: &'a mut Alphabet,
    pub(super) budget: &'a mut Budget<'b>,
    pub(super) random: Random,
    /// The work so far, in slots written. It stands in for time, so that every run does the same.
    pub(super) work: u64,
    /// A position to multiply in. It is solved between uses.
    scratch: Position,
    /// The memory that is reserved for the alphabet, which grows.
    alphabet_bytes: usize,
}

impl<'a, 'b> WordArithmetic<'a, 'b> {
    /// Creates the arithmetic. `budget` must already count the alphabet's memory.
    pub(super) fn new(alphabet: &'a mut Alphabet, budget: &'a mut Budget<'b>, seed: u64) -> Self {
        let (scratch, alphabet_bytes) = (Position::solved(&alphabet.moduli), alphabet.bytes());
        Self { alphabet, budget, random: Random::new(seed), work: 0, scratch, alphabet_bytes }
    }

    /// Counts one product that writes `slots` slots.
    #[inline]
    pub(super) fn count(&mut self, slots: usize) -> Result<(), Limit> {
        self.add_work(slots + OVERHEAD);
        self.budget.expand_one()
    }

    #[inline]
    pub(super) fn add_work(&mut self, slots: usize) {
        self.work += slots as u64;
    }

    /// Returns what [`work`](Self::work) will be after `slots` more.
    pub(super) fn work_after(&self, slots: usize) -> u64 {
        self.work + slots as u64
    }

    /// Prepares an element to be stored, and reserves its memory.
    pub(super) fn keep(&mut self, mut element: Element) -> Result<Element, Limit> {
        element.word = self.abridged(&element.word)?;
        self.budget.reserve_bytes(element.bytes())?;
        Ok(element)
    }

    fn abridged(&mut self, word: &Word) -> Result<Word, Limit> {
        let word = self.alphabet.abridged(word);
        self.budget.grow_reservation(&mut self.alphabet_bytes, self.alphabet.bytes())?;
        Ok(word)
    }

    /// Returns each move as an element, in the order of the alphabet's steps.
    pub(super) fn moves(&mut self) -> Result<Vec<Element>, Limit> {
        let mut moves = Vec::new();
        for at in 0..self.alphabet.steps.len() {
            let (index, letter) = self.alphabet.steps[at];
            let mut position = Position::new(&self.alphabet.moves[index], &self.alphabet.moduli);
            self.count(position.slots.len())?;
            let word = self.alphabet.word(vec![letter]);
            moves.push(self.keep(Element { changes: position.take_all(), word })?);
        }
        Ok(moves)
    }

    pub(super) fn product(&mut self, first: &Element, second: &Element) -> Result<Element, Limit> {
        self.count(2 * (first.changes.len() + second.changes.len()) + 4 * OVERHEAD)?;
        self.scratch.apply(first.changes.iter().copied());
        self.scratch.apply(second.changes.iter().copied());
        let changes =
            self.scratch.take(first.changes.iter().chain(&second.changes).map(|it| it.slot));
        Ok(Element { changes, word: self.joined(&[&first.word, &second.word]) })
    }

    fn joined(&mut self, words: &[&Word]) -> Word {
        let letters = Vec::with_capacity(words.iter().map(|word| word.letters.len()).sum());
        let mut joined = Word { letters, cost: 0.0 };
        words.iter().for_each(|word| self.alphabet.append(&mut joined, word));
        joined
    }

    pub(super) fn inverse(&self, element: &Element) -> Element {
        let word = self.alphabet.inverse(&element.word);
        Element { changes: element.inverse_changes().collect(), word }
    }

    /// Returns one of the alphabet's steps, then `inner`, and then the step undone.
    pub(super) fn conjugate(&mut self, inner: &Element, step: usize) -> Result<Element, Limit> {
        self.count(inner.changes.len() + 4 * OVERHEAD)?;
        let (index, letter) = self.alphabet.steps[step];
        let changes = inner.changes.iter().map(|it| it.conjugate(&self.alphabet.moves[index]));
        let changes = changes.collect();
        let [before, after] = [letter, letter ^ 1].map(|letter| self.alphabet.word(vec![letter]));
        Ok(Element { changes, word: self.joined(&[&before, &inner.word, &after]) })
    }

    pub(super) fn commutator(
        &mut self,
        first: &Element,
        second: &Element,
    ) -> Result<Element, Limit> {
        let (there, back) = (self.product(first, second)?, self.product(second, first)?);
        self.product(&there, &self.inverse(&back))
    }

    pub(super) fn power(&mut self, element: &Element, exponent: u64) -> Result<Element, Limit> {
        let mut power = element.clone();
        for bit in (0..exponent.ilog2()).rev() {
            power.word = self.abridged(&power.word)?;
            power = self.product(&power, &power)?;
            if exponent >> bit & 1 == 1 {
                power = self.product(&power, element)?;
            }
        }
        Ok(power)
    }

    /// Draws a number below `bound`, of which each order of magnitude is about as likely.
    pub(super) fn small_below(&mut self, bound: usize) -> usize {
        let bits = self.random.below(bound.ilog2() as usize + 1);
        self.random.below(bound.min(2 << bits))
    }
}
