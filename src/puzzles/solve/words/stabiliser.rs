//! The stabiliser of a goal: the choices that identical pieces and wild twists leave.
//!
//! A problem is first given names for its pieces under which it can be solved. Any member of the
//! group that leaves the goal looking the same may then rename them, and it stays solvable. Those
//! members have a chain of their own, without words. It need not be complete.

use super::arithmetic::WordArithmetic;
use super::element::{Change, Element, Position};
use super::table::{Sifter, WordTable};
use crate::Limit;
use crate::puzzles::group::{Group, RandomElements, Transformation, TwistedSign, add_twists};

/// The first limit on the search for an element, in slots for each slot of the puzzle.
const FIRST_WORK: usize = 1 << 12;
/// The most work for the random renamings of one goal.
const MAX_WORK: usize = 1 << 25;
/// The search for more renamings ends when this many random ones in a row are already known.
const MAX_KNOWN: usize = 6;

/// A position's pieces, as the group sees them.
#[derive(PartialEq, Eq)]
pub(super) struct Pieces {
    pub(super) signs: Vec<TwistedSign>,
    /// The modulus by which the twist of each slot's piece counts.
    pub(super) moduli: Vec<u8>,
}

impl Pieces {
    fn after(&self, step: &Transformation, moduli: &[u8]) -> Vec<TwistedSign> {
        let moved = |slot| {
            let (source, modulus) = (step.source(slot), moduli[slot]);
            let (sign, twist) = self.signs[source];
            (sign, add_twists(twist, step.twists[slot], modulus) % self.moduli[source])
        };
        (0..step.len()).map(moved).collect()
    }
}

/// Returns a member of the group that turns `from` into `to`, or `None` if none does.
pub(super) fn element_between(
    group: &Group,
    (from, to): (&Pieces, &Pieces),
    random: &mut RandomElements,
    arith: &mut WordArithmetic,
) -> Result<Option<Transformation>, Limit> {
    let moduli = arith.alphabet.moduli.clone();
    let mut opening = Transformation::identity(moduli.len());
    // An early choice may fail only after many later ones, so it is better to start again elsewhere.
    // Each length of run gets an equal share of the work (Luby, Sinclair and Zuckerman, 1993).
    for run in 1u64.. {
        let end = arith.work + (((FIRST_WORK * moduli.len()) as u64) << run.trailing_zeros());
        let mut outcome = arith.count(16 * moduli.len());
        let spend = &mut |slots| {
            outcome = outcome.and_then(|()| arith.count(slots));
            outcome.is_ok() && arith.work < end
        };
        let row = from.after(&opening, &moduli);
        let found = group.element_between((&row, &to.signs), (&moduli, &to.moduli), spend);
        outcome?;
        if let Ok(found) = found {
            return Ok(found.map(|found| opening.then(&found, &moduli)));
        }
        opening.clone_from(random.draw());
    }
    unreachable!("a long enough run tries every choice")
}

pub(super) struct GoalStabiliser {
    pub(super) goal: Pieces,
    /// By slot, a number that its piece in the goal shares with those that are identical.
    pub(super) kinds: Vec<u16>,
    /// By level, each other piece that may take its slot, with the twist that it then needs.
    pub(super) pieces: Vec<Vec<(u16, u8)>>,
    table: Option<WordTable>,
}

impl GoalStabiliser {
    /// Returns the trivial stabiliser, which offers no choice.
    pub(super) fn none(goal: Pieces, words: &WordTable) -> Self {
        let kinds = goal.signs.iter().map(|&(kind, _)| kind.into()).collect();
        Self { goal, kinds, pieces: vec![Vec::new(); words.levels.len()], table: None }
    }

    pub(super) fn new(
        goal: Pieces,
        (words, group): (&WordTable, &Group),
        random: &mut RandomElements,
        arith: &mut WordArithmetic,
    ) -> Result<Self, Limit> {
        let moduli = arith.alphabet.moduli.clone();
        let mut table = WordTable::new(words.shape.clone(), words.base.clone(), 1, arith)?;
        add_short_cycles(&mut table, (&goal, group), arith)?;
        let (end, most_bytes) = (arith.work_after(MAX_WORK), arith.budget.bytes_left() / 4);
        let mut sifter = Sifter::new(&table, &moduli);
        let mut known = 0;
        while known < MAX_KNOWN && arith.work < end && table.bytes < most_bytes {
            // The way back from a random position is seldom the way there.
            let there = random.draw().clone();
            let scrambled = goal.after(&there, &moduli);
            let spend = &mut |slots| arith.count(slots).is_ok() && arith.work < end;
            let back =
                group.element_between((&scrambled, &goal.signs), (&moduli, &goal.moduli), spend);
            arith.count(16 * moduli.len())?;
            let Ok(Some(back)) = back else { break };
            let changes = Position::new(&there.then(&back, &moduli), &moduli).take_all();
            sifter.append(&Element { changes, ..Element::default() }, &table, arith)?;
            let before = table.bytes;
            table.sift(&mut sifter, 0.0, arith)?;
            known = if table.bytes == before { known + 1 } else { 0 };
        }
        let mut stabiliser = Self::none(goal, words);
        for (pieces, level) in stabiliser.pieces.iter_mut().zip(&table.levels) {
            let changes = level.shortest().flat_map(|renaming| &renaming.changes);
            pieces
                .extend(changes.filter(|it| it.slot == level.slot).map(|it| (it.source, it.twist)));
        }
        stabiliser.table = Some(table);
        Ok(stabiliser)
    }

    /// Returns the renamings that give a level's slot another piece or twist.
    pub(super) fn renamings(&self, level: usize) -> impl Iterator<Item = &Element> {
        self.table.iter().flat_map(move |table| table.levels[level].shortest())
    }

    pub(super) fn bytes(&self) -> usize {
        self.table.as_ref().map_or(0, |table| table.bytes)
    }
}

/// Enters swaps and 3-cycles of identical pieces, where the group has them. Random renamings would
/// fill a large table far more slowly.
fn add_short_cycles(
    table: &mut WordTable,
    (goal, group): (&Pieces, &Group),
    arith: &mut WordArithmetic,
) -> Result<(), Limit> {
    let shape = table.shape.clone();
    let class =
        |slot: &u16| (shape.component_of[usize::from(*slot)], goal.signs[usize::from(*slot)]);
    let mut slots: Vec<_> = table.base.iter().rev().copied().collect();
    slots.sort_by_key(class);
    let most_bytes = arith.budget.bytes_left() / 4;
    // Each class has the slots of the last levels first.
    'classes: for identical in slots.chunk_by(|a, b| class(a) == class(b)) {
        let modulus = arith.alphabet.moduli[usize::from(identical[0])];
        let cycle = |slots: &[u16]| {
            let mut whole = Transformation::identity(goal.signs.len());
            let change = |(&slot, &source)| Change { slot, source, twist: 0, modulus };
            let changes: Vec<_> =
                slots.iter().zip(slots.iter().cycle().skip(1)).map(change).collect();
            changes.iter().for_each(|it| whole.sources[usize::from(it.slot)] = it.source);
            group.contains(&whole).then_some(Element { changes, ..Element::default() })
        };
        let may_swap = identical.len() > 1 && cycle(&identical[..2]).is_some();
        for (count, &slot) in identical.iter().enumerate().skip(if may_swap { 1 } else { 2 }) {
            for &other in &identical[..count] {
                arith.count(0)?;
                let third = identical[usize::from(other == identical[0])];
                match cycle(&[slot, other, third][..if may_swap { 2 } else { 3 }]) {
                    Some(cycle) if table.bytes < most_bytes => table.offer(&cycle, arith)?,
                    _ => continue 'classes,
                }
            }
        }
    }
    Ok(())
}
