//! A puzzle as its file gives it, before any choice of moves, orbits or metric.
//!
//! Both readers and the builder enter their parts here, so each rule and limit is checked once.

use super::error::{Result, error};
use crate::engine::interface::Quoted;
use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

/// The most slots of an orbit, so that a piece's number fits a byte.
const MAX_ORBIT_LEN: usize = 255;
/// The largest modulus, so that the sum of two twists fits a byte.
const MAX_MODULUS: usize = 127;
/// The most slots in all: enough for a cube of 53 layers. A slot's index fits a `u16`.
const MAX_SLOTS: usize = 1 << 14;
/// The most moves that a definition may name.
const MAX_NAMED_MOVES: usize = 1 << 12;
/// The most moves times slots, which keeps a list of moves within 48 MiB.
pub(super) const MAX_MOVE_ENTRIES: usize = 1 << 24;

#[derive(Clone, Debug)]
pub(crate) struct OrbitDefinition {
    pub(super) name: String,
    pub(super) slots: Range<usize>,
    pub(super) modulus: u8,
}

/// A move's effect on one orbit, with slots counted within it.
#[derive(Clone, Debug)]
pub(crate) struct OrbitMove {
    pub(super) orbit: usize,
    pub(super) sources: Vec<u8>,
    pub(super) twists: Vec<u8>,
}

/// A piece as input names it. Two pieces are identical if both fields are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct NamedPiece {
    /// The piece's number, counted from 0.
    pub(crate) number: u8,
    /// Its twist counts modulo this divisor of the orbit's modulus. 1 is a wild twist.
    pub(crate) modulus: u8,
}

/// A position's pieces in one orbit.
#[derive(Clone, Debug)]
pub(crate) struct OrbitPattern {
    pub(super) pieces: Vec<NamedPiece>,
    /// The twist in each slot, not yet reduced by the pieces' own moduli.
    pub(super) twists: Vec<u8>,
}

impl OrbitPattern {
    pub(super) fn sorted_pieces(&self) -> Vec<NamedPiece> {
        let mut pieces = self.pieces.clone();
        pieces.sort_unstable();
        pieces
    }

    /// Returns the different numbers of its pieces, in rising order.
    pub(super) fn numbers(&self) -> Vec<u8> {
        BTreeSet::from_iter(self.pieces.iter().map(|piece| piece.number)).into_iter().collect()
    }
}

/// A position as input gives it: the orbits that it mentions, by index.
pub(crate) type Pattern = HashMap<usize, OrbitPattern>;

#[derive(Clone, Debug)]
pub(crate) enum MoveBody {
    Listed(Vec<OrbitMove>),
    /// A sequence of other moves.
    Sequence(String),
    /// A sequence of other moves, which is an alias if it is only one move's name.
    Derived(String),
    /// A sequence that is not searched.
    Alias(String),
}

#[derive(Clone, Debug)]
pub(crate) struct NamedMove {
    pub(super) name: String,
    pub(super) body: MoveBody,
    pub(super) line: Option<usize>,
}

/// An `Illegal` rule: no position may have a piece with one of these numbers in this slot of this
/// orbit.
#[derive(Clone, Debug)]
pub(crate) struct IllegalRule {
    pub(super) orbit: usize,
    pub(super) slot: usize,
    pub(super) numbers: Vec<u8>,
    pub(super) line: Option<usize>,
}

/// The file format of a definition. The formats differ a little in what a move's name means.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Format {
    #[default]
    Code,
    Tws,
    KPuzzle,
}

/// A built-in puzzle that has a notation and rules of its own, beyond its named moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum BuiltIn {
    Cube { layers: usize },
    Megaminx,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Definition {
    pub(super) format: Format,
    pub(super) built_in: Option<BuiltIn>,
    /// For each slot of a built-in cube, the places of its stickers in the cube's line of letters, in
    /// the order of its twists. It is empty for any other puzzle, and once the orbits or the goal have
    /// been changed.
    pub(super) stickers: Vec<Vec<usize>>,
    pub(super) orbits: Vec<OrbitDefinition>,
    /// The goal in each orbit.
    pub(super) goal: Vec<OrbitPattern>,
    /// The modulus of each slot.
    pub(super) moduli: Vec<u8>,
    pub(super) moves: Vec<NamedMove>,
    pub(super) illegal: Vec<IllegalRule>,
    orbit_indexes: HashMap<String, usize>,
    move_indexes: HashMap<String, usize>,
}

impl Definition {
    pub(super) fn new(format: Format) -> Self {
        Self { format, ..Self::default() }
    }

    /// Adds an orbit whose goal is distinct pieces in order, untwisted.
    pub(super) fn add_orbit(&mut self, name: &str, len: usize, modulus: usize) -> Result<()> {
        let quoted = Quoted(name);
        let slots = self.moduli.len()..self.moduli.len().saturating_add(len);
        if !(1..=MAX_ORBIT_LEN).contains(&len) {
            return Err(error!("orbit {quoted} has {len} slots: expected 1 to {MAX_ORBIT_LEN}"));
        }
        if !(1..=MAX_MODULUS).contains(&modulus) {
            return Err(error!("orbit {quoted} has {modulus} twists: expected 1 to {MAX_MODULUS}"));
        }
        if slots.end > MAX_SLOTS {
            return Err(error!("the orbits have more than {MAX_SLOTS} slots in all"));
        }
        if self.orbit_indexes.insert(name.to_owned(), self.orbits.len()).is_some() {
            return Err(error!("orbit {quoted} is defined twice"));
        }
        let modulus = modulus as u8;
        let pieces = (0..len as u8).map(|number| NamedPiece { number, modulus }).collect();
        self.goal.push(OrbitPattern { pieces, twists: vec![0; len] });
        self.moduli.resize(slots.end, modulus);
        self.orbits.push(OrbitDefinition { name: name.to_owned(), slots, modulus });
        Ok(())
    }

    pub(super) fn set_goal(&mut self, pattern: Pattern) {
        for (orbit, goal) in pattern {
            self.goal[orbit] = goal;
        }
    }

    pub(super) fn add_move(
        &mut self,
        name: &str,
        body: MoveBody,
        line: Option<usize>,
    ) -> Result<()> {
        let quoted = Quoted(name);
        if name.is_empty() || name.contains(crate::puzzles::text::is_space) {
            return Err(error!("the name of move {quoted} is not one word"));
        }
        if self.format != Format::Code && (name.starts_with('#') || name.starts_with("//")) {
            return Err(error!("the name of move {quoted} would be a comment in a scramble"));
        }
        if self.moves.len() == MAX_NAMED_MOVES {
            return Err(error!("the puzzle names more than {MAX_NAMED_MOVES} moves"));
        }
        if self.move_indexes.insert(name.to_owned(), self.moves.len()).is_some() {
            return Err(error!("move {quoted} is defined twice"));
        }
        self.moves.push(NamedMove { name: name.to_owned(), body, line });
        Ok(())
    }

    /// Returns whether a move is only for input, and is not searched unless it is chosen.
    pub(super) fn is_alias(&self, index: usize) -> bool {
        match &self.moves[index].body {
            MoveBody::Listed(_) | MoveBody::Sequence(_) => false,
            MoveBody::Derived(text) => self.move_index(text.trim()).is_some(),
            MoveBody::Alias(_) => true,
        }
    }

    /// Adds an `Illegal` rule. `slot` and `pieces` count from `first`.
    pub(super) fn add_illegal(
        &mut self,
        orbit: &str,
        (slot, pieces): (usize, &[usize]),
        first: usize,
        line: Option<usize>,
    ) -> Result<()> {
        let orbit = self.orbit_index(orbit)?;
        let len = self.orbits[orbit].slots.len();
        let slot = below(len, "slot", slot, first)?.into();
        let numbers = pieces.iter().map(|&piece| below(MAX_ORBIT_LEN, "piece", piece, first));
        let numbers = numbers.collect::<Result<_>>()?;
        self.illegal.push(IllegalRule { orbit, slot, numbers, line });
        Ok(())
    }

    pub(super) fn orbit_index(&self, name: &str) -> Result<usize> {
        let index = self.orbit_indexes.get(name).copied();
        index.ok_or_else(|| error!("the puzzle has no orbit {}", Quoted(name)))
    }

    pub(super) fn move_index(&self, name: &str) -> Option<usize> {
        self.move_indexes.get(name).copied()
    }
}

impl OrbitDefinition {
    /// Checks a permutation of the slots, which count from `first`.
    pub(super) fn sources(&self, values: &[usize], first: usize) -> Result<Vec<u8>> {
        let mut is_seen = [false; MAX_ORBIT_LEN];
        self.vector(values, "slots", |value| {
            let source = below(self.slots.len(), "slot", value, first)?;
            if std::mem::replace(&mut is_seen[usize::from(source)], true) {
                return Err(error!("slot {value} is listed twice"));
            }
            Ok(source)
        })
    }

    pub(super) fn twists(&self, values: &[usize]) -> Result<Vec<u8>> {
        self.vector(values, "twists", |value| below(self.modulus.into(), "twist", value, 0))
    }

    /// Returns an untwisted pattern of pieces whose numbers count from `first`.
    pub(super) fn pattern(&self, values: &[usize], first: usize) -> Result<OrbitPattern> {
        let numbers =
            self.vector(values, "pieces", |value| below(MAX_ORBIT_LEN, "piece", value, first))?;
        let piece = |number| NamedPiece { number, modulus: self.modulus };
        let pieces = numbers.into_iter().map(piece).collect();
        Ok(OrbitPattern { pieces, twists: vec![0; self.slots.len()] })
    }

    /// Gives the piece in each slot its own modulus, where 0 is the orbit's.
    pub(super) fn set_moduli(&self, pattern: &mut OrbitPattern, values: &[usize]) -> Result<()> {
        let moduli = self.vector(values, "moduli", |value| match value {
            0 => Ok(self.modulus),
            _ if usize::from(self.modulus).is_multiple_of(value) => Ok(value as u8),
            _ => Err(error!("modulus {value} does not divide {}", self.modulus)),
        })?;
        for (piece, modulus) in pattern.pieces.iter_mut().zip(moduli) {
            piece.modulus = modulus;
        }
        Ok(())
    }

    /// Checks that there is a value for each slot, and then each value.
    fn vector(
        &self,
        values: &[usize],
        what: &str,
        check: impl FnMut(usize) -> Result<u8>,
    ) -> Result<Vec<u8>> {
        let checked = if values.len() == self.slots.len() {
            values.iter().copied().map(check).collect()
        } else {
            Err(error!("expected {} {what}, found {}", self.slots.len(), values.len()))
        };
        self.locate(checked)
    }

    /// Says that an error lies in this orbit.
    pub(super) fn locate<T>(&self, result: Result<T>) -> Result<T> {
        result.map_err(|error| error.within(format_args!("orbit {}", Quoted(&self.name))))
    }
}

/// Returns `value` counted from 0, if it is one of the `count` numbers from `first`.
fn below(count: usize, what: &str, value: usize, first: usize) -> Result<u8> {
    match value.checked_sub(first) {
        Some(index) if index < count => Ok(index as u8),
        _ => Err(error!("{what} {value} is not from {first} to {}", first + count - 1)),
    }
}
