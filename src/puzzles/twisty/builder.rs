//! Defining a twisty puzzle in code or from text, and choosing its moves, orbits and metric.

use super::definition::{Definition, MoveBody, OrbitMove};
use super::error::{Result, error};
use super::frames::Frames;
use super::text::{kpuzzle, tws};
use super::{SharedDefinition, TwistyError, TwistyPuzzle, moves};
use crate::engine::interface::Quoted;
use std::sync::Arc;

/// The definition of a [`TwistyPuzzle`], and the choice of what to search.
///
/// Slots and pieces count from 0. A move `(sources, twists)` turns pieces `p` and twists `o` into
/// `p[sources[i]]` and `o[sources[i]] + twists[i]`. The manual's `twisty.md` gives the file
/// formats and the limits on sizes.
///
/// ```
/// use searchspace::Census;
/// use searchspace::puzzles::TwistyBuilder;
///
/// // Three coins in a row: roll them along, or turn the first one over.
/// let coins = TwistyBuilder::new()
///     .orbit("COINS", 3, 2)?
///     .base_move("roll", &[("COINS", &[1, 2, 0], &[0, 0, 0])])?
///     .base_move("flip", &[("COINS", &[0, 1, 2], &[1, 0, 0])])?
///     .build()?;
/// assert_eq!(coins.move_names(), ["roll", "roll'", "flip"]);
/// assert_eq!(Census::new(&coins, [coins.goal()]).run().total(), 24);
/// # Ok::<(), searchspace::puzzles::TwistyError>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct TwistyBuilder {
    pub(super) definition: Definition,
    moves: Option<Vec<String>>,
    omitted: Vec<String>,
    is_quarter_turn: bool,
}

impl TwistyBuilder {
    /// Creates a puzzle with no orbits and no moves yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Reads a definition in twsearch's `.tws` format.
    ///
    /// ```
    /// use searchspace::puzzles::TwistyBuilder;
    ///
    /// let text = "Set RING 4 1 \n Solved \n End \n Move U \n RING \n 2 3 4 1 \n End";
    /// assert_eq!(TwistyBuilder::from_tws(text)?.build()?.move_names(), ["U", "U2", "U'"]);
    /// # Ok::<(), searchspace::puzzles::TwistyError>(())
    /// ```
    ///
    /// # Errors
    /// If the text breaks the format or a limit.
    pub fn from_tws(text: &str) -> Result<Self, TwistyError> {
        Ok(Self { definition: tws::read_definition(text)?, ..Self::default() })
    }

    /// Reads a definition in KPuzzle JSON.
    ///
    /// ```
    /// use searchspace::puzzles::TwistyBuilder;
    ///
    /// let text = r#"{
    ///     "orbits": [{"orbitName": "RING", "numPieces": 3, "numOrientations": 1}],
    ///     "defaultPattern": {"RING": {"pieces": [0, 1, 2], "orientation": [0, 0, 0]}},
    ///     "moves": {"U": {"RING": {"permutation": [1, 2, 0], "orientationDelta": [0, 0, 0]}}}
    /// }"#;
    /// assert_eq!(TwistyBuilder::from_kpuzzle(text)?.build()?.move_names(), ["U", "U'"]);
    /// # Ok::<(), searchspace::puzzles::TwistyError>(())
    /// ```
    ///
    /// # Errors
    /// If the text breaks the format or a limit.
    pub fn from_kpuzzle(text: &str) -> Result<Self, TwistyError> {
        Ok(Self { definition: kpuzzle::read_definition(text)?, ..Self::default() })
    }

    /// Adds an orbit of `len` slots, with twists modulo `modulus`. Its goal is distinct pieces in
    /// order, untwisted.
    ///
    /// # Errors
    /// If the name is taken, `len` is not from 1 to 255, or `modulus` is not from 1 to 127.
    pub fn orbit(mut self, name: &str, len: usize, modulus: usize) -> Result<Self, TwistyError> {
        self.definition.add_orbit(name, len, modulus)?;
        self.definition.stickers.clear();
        Ok(self)
    }

    /// Sets an orbit's goal. Pieces with one number are identical. A twist of `None` is wild: it
    /// belongs to its piece, and never matters.
    ///
    /// ```
    /// use searchspace::puzzles::TwistyBuilder;
    ///
    /// // Where the corners are, however they are twisted.
    /// let cube = TwistyBuilder::cube(2)?.goal("CORNERS", &[0, 1, 2, 3, 4, 5, 6, 7], &[None; 8])?;
    /// let cube = cube.build()?;
    /// assert_eq!(cube.parse_sequence("[R, U]2")?, cube.goal());
    /// # Ok::<(), searchspace::puzzles::TwistyError>(())
    /// ```
    ///
    /// # Errors
    /// If there is no such orbit, or a list has the wrong length or a value out of range.
    pub fn goal(
        mut self,
        orbit: &str,
        pieces: &[usize],
        twists: &[Option<usize>],
    ) -> Result<Self, TwistyError> {
        let index = self.definition.orbit_index(orbit)?;
        let orbit = &self.definition.orbits[index];
        let moduli: Vec<_> = twists.iter().map(|twist| twist.is_none().into()).collect();
        let twists: Vec<_> = twists.iter().map(|twist| twist.unwrap_or(0)).collect();
        let mut pattern = orbit.pattern(pieces, 0)?;
        pattern.twists = orbit.twists(&twists)?;
        orbit.set_moduli(&mut pattern, &moduli)?;
        self.definition.goal[index] = pattern;
        self.definition.stickers.clear();
        Ok(self)
    }

    /// Adds a move, as `(orbit, sources, twists)` for each orbit that it changes. It brings all
    /// its powers. A [rotation](TwistyPuzzle::skipped_rotations) is not searched.
    ///
    /// # Errors
    /// If the name is taken, an orbit is unknown or repeated, `sources` is not a permutation of
    /// its slots, or `twists` does not fit it.
    pub fn base_move(
        mut self,
        name: &str,
        orbits: &[(&str, &[usize], &[usize])],
    ) -> Result<Self, TwistyError> {
        let mut parts: Vec<OrbitMove> = Vec::new();
        for &(orbit_name, sources, twists) in orbits {
            let index = self.definition.orbit_index(orbit_name)?;
            if parts.iter().any(|part| part.orbit == index) {
                return Err(error!("orbit {} is given twice", Quoted(orbit_name)));
            }
            let orbit = &self.definition.orbits[index];
            let sources = orbit.sources(sources, 0)?;
            parts.push(OrbitMove { orbit: index, sources, twists: orbit.twists(twists)? });
        }
        self.definition.add_move(name, MoveBody::Listed(parts), None)?;
        Ok(self)
    }

    /// Adds a move that is a [sequence](TwistyPuzzle::parse_sequence) of others, which may be
    /// added later. A mere second name for a move is accepted in input, and not searched.
    ///
    /// ```
    /// use searchspace::puzzles::TwistyBuilder;
    ///
    /// let cube = TwistyBuilder::cube(3)?.derived_move("S", "[R, U]")?.only_moves(["S3"]).build()?;
    /// assert_eq!(cube.move_names(), ["S3"]);
    /// # Ok::<(), searchspace::puzzles::TwistyError>(())
    /// ```
    ///
    /// # Errors
    /// If the name is taken. [`build`](Self::build) checks the sequence.
    pub fn derived_move(mut self, name: &str, sequence: &str) -> Result<Self, TwistyError> {
        self.definition.add_move(name, MoveBody::Derived(sequence.to_owned()), None)?;
        Ok(self)
    }

    /// Forbids every position that has one of `pieces` in this slot, as a Square-1 needs.
    ///
    /// ```
    /// use searchspace::{Census, puzzles::TwistyBuilder};
    ///
    /// let ring = TwistyBuilder::new().orbit("RING", 4, 1)?;
    /// let ring = ring.base_move("U", &[("RING", &[1, 2, 3, 0], &[0; 4])])?;
    /// let ring = ring.illegal("RING", 0, &[2])?.build()?;
    /// assert_eq!(Census::new(&ring, [ring.goal()]).run().total(), 3);
    /// # Ok::<(), searchspace::puzzles::TwistyError>(())
    /// ```
    ///
    /// # Errors
    /// If there is no such orbit or slot.
    pub fn illegal(
        mut self,
        orbit: &str,
        slot: usize,
        pieces: &[usize],
    ) -> Result<Self, TwistyError> {
        self.definition.add_illegal(orbit, (slot, pieces), 0, None)?;
        Ok(self)
    }

    /// Searches only these moves and their powers. A scramble may still use any.
    ///
    /// ```
    /// use searchspace::puzzles::TwistyBuilder;
    ///
    /// let cube = TwistyBuilder::cube(3)?.only_moves(["U", "F2"]).omit("EDGES");
    /// assert_eq!(cube.clone().build()?.move_names(), ["U", "U2", "U'", "F2"]);
    /// assert_eq!(cube.quarter_turns().build()?.move_names(), ["U", "U'", "F2"]);
    /// # Ok::<(), searchspace::puzzles::TwistyError>(())
    /// ```
    #[must_use]
    pub fn only_moves(self, names: impl IntoIterator<Item: AsRef<str>>) -> Self {
        let moves = names.into_iter().map(|name| name.as_ref().to_owned()).collect();
        Self { moves: Some(moves), ..self }
    }

    /// Leaves an orbit out of the states, and drops its [`illegal`](Self::illegal) rules.
    /// Scrambles and targets may still mention it.
    #[must_use]
    pub fn omit(mut self, orbit: &str) -> Self {
        self.omitted.push(orbit.to_owned());
        self
    }

    /// Searches each move and its inverse, but no other power: the quarter-turn metric.
    #[must_use]
    pub fn quarter_turns(self) -> Self {
        Self { is_quarter_turn: true, ..self }
    }

    /// Makes the puzzle.
    ///
    /// # Errors
    /// If a derived move cannot be worked out, a chosen move or orbit is unknown, no orbit is left,
    /// every move is a rotation, the goal is illegal, or the moves and their powers are too many.
    pub fn build(self) -> Result<TwistyPuzzle, TwistyError> {
        let Self { definition, moves: listed, omitted, is_quarter_turn } = self;
        let mut is_kept = vec![true; definition.orbits.len()];
        for name in &omitted {
            is_kept[definition.orbit_index(name)?] = false;
        }
        let kept: Vec<_> = (0..is_kept.len()).filter(|&index| is_kept[index]).collect();
        if kept.is_empty() {
            return Err(error!("no orbit is left to search"));
        }
        let (named, derived) = moves::resolve(&definition)?;
        let (chosen, skipped_rotations) = match &listed {
            Some(listed) => (moves::choose(&definition, listed)?, Vec::new()),
            None => moves::choose_all(&definition, &named)?,
        };
        let source = SharedDefinition {
            frames: Frames::new(&definition, &named, &derived, &chosen),
            named,
            chosen,
            are_moves_listed: listed.is_some(),
            skipped_rotations,
            kept,
            is_quarter_turn,
            definition,
        };
        TwistyPuzzle::new(Arc::new(source), None)
    }
}
