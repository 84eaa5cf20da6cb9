//! From sequences, scramble files and targets to states.

use super::definition::{OrbitDefinition, OrbitPattern};
use super::error::{Result, error};
use super::target::Mask;
use super::text::sequence::Sequence;
use super::text::{self, Entries, Position, ScrambleEntry, Settings};
use super::{Layout, TwistyError, TwistyPuzzle, TwistyState};
use crate::puzzles::group::{Transformation, add_twists};

/// The most steps of a scramble times the slots, which take a fraction of a second to work out.
const MAX_WORK: u64 = 1 << 26;

/// A position from a scramble file, with what the file's commands ask of its solution.
///
/// [`TwistyPuzzle::parse_scrambles_with_settings`] reads them.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TwistyScramble {
    /// The position, which is the same in either metric.
    pub state: TwistyState,
    /// `Some(true)` after `QTM`, and `Some(false)` after `HTM`.
    pub quarter_turns: Option<bool>,
    /// The most moves that a solution may have, after `MaxDepth`.
    pub max_depth: Option<usize>,
}

impl TwistyPuzzle {
    /// Returns the position that a sequence of moves makes of the solved puzzle.
    ///
    /// It may use every move and rotation of the definition, searched or not, with amounts (`U2'`),
    /// groups (`(R U)3`), conjugates (`[x: U]` is `x U x'`) and commutators (`[R, U]` is
    /// `R U R' U'`). A `.` is a pause, and `//` begins a comment. The notation of competitions
    /// serves for Square-1 (`(1, -2) /`), Megaminx (`R++`) and Clock (`UR3+`), where the moves are
    /// named as in cubing.js: `U_SQ_`, `_SLASH_`, `R_PLUSPLUS_`, `UR_PLUS_` and so on. A megaminx
    /// in JSON that has `Lv` and `Uv` need not define `R++` and `D--`.
    ///
    /// The built-in cubes also read wide moves (`Rw`, `r`, `3Rw`, `2-3Rw`), any single layer (`3R`),
    /// and the slices `M`, `E` and `S`. Those are the middle layer, or the middle two of an even
    /// cube; `m`, `e` and `s` are all the inner layers. The built-in megaminx reads `R++` and `D--`.
    ///
    /// On the built-in puzzles and on Clock, a solution fits the puzzle as the sequence leaves it
    /// held: rotations need not be undone, so `x2 R U` is the same position as `R U`. That does not
    /// apply if a searched move is a rotation. A cube with an even number of layers has further
    /// [orientations](Self::orientations). If the searched moves can solve only others than the
    /// one written, this returns the first of those.
    ///
    /// If the puzzle has both `U` and another move `U2`, then `(U)2` is twice the first and `"U2"`
    /// is the second. A bare `U2` is refused if the puzzle came from a file, and else is the
    /// second.
    ///
    /// ```
    /// use searchspace::puzzles::TwistyBuilder;
    ///
    /// let cube = TwistyBuilder::cube(3)?.build()?;
    /// assert_eq!(cube.parse_sequence("[F: [R, U]]")?, cube.parse_sequence("F R U R' U' F'")?);
    /// # Ok::<(), searchspace::puzzles::TwistyError>(())
    /// ```
    ///
    /// # Errors
    /// If a move is unknown or ambiguous, the brackets do not match, the sequence is too long, or
    /// the position is illegal.
    pub fn parse_sequence(&self, text: &str) -> Result<TwistyState, TwistyError> {
        self.scrambled(Position::Sequence(Sequence::parse(&self.source.definition, text)?))
    }

    /// Reads the positions in a twsearch scramble file, or the one in a KPuzzle pattern, which is
    /// any text that begins with `{`. A bad scramble gives an error in its place, and the rest
    /// follow.
    ///
    /// So does a scramble under `MaxDepth`, or under `QTM` or `HTM` if the puzzle has the other
    /// metric: read those [with their settings](Self::parse_scrambles_with_settings).
    ///
    /// ```
    /// use searchspace::puzzles::TwistyBuilder;
    ///
    /// let cube = TwistyBuilder::cube(2)?.build()?;
    /// let text = "ScrambleAlg typo \n R Q \n End \n ScrambleAlg easy \n R U \n End";
    /// let scrambles: Vec<_> = cube.parse_scrambles(text).collect();
    /// assert_eq!(scrambles[0].as_ref().unwrap_err().line(), Some(2));
    /// assert_eq!(scrambles[1], cube.parse_sequence("R U"));
    /// # Ok::<(), searchspace::puzzles::TwistyError>(())
    /// ```
    pub fn parse_scrambles<'a>(
        &'a self,
        text: &'a str,
    ) -> impl Iterator<Item = Result<TwistyState, TwistyError>> + Send + 'a {
        self.entries(text).map(|entry| {
            let ScrambleEntry { position, line, settings } = entry?;
            let position = self.check_settings(settings).and(position);
            position.and_then(|position| self.scrambled(position)).map_err(|error| error.at(line))
        })
    }

    /// Reads scrambles as [`parse_scrambles`](Self::parse_scrambles) does, with what ksolve's
    /// commands ask for each.
    ///
    /// The `n`th item is always the `n`th scramble. So text that is neither a scramble nor a known
    /// command gives a last error, and nothing after it is read.
    ///
    /// ```
    /// use searchspace::puzzles::TwistyBuilder;
    ///
    /// let cube = TwistyBuilder::cube(2)?.build()?;
    /// let text = "QTM \n MaxDepth 9 \n ScrambleAlg easy \n R U \n End";
    /// let scramble = cube.parse_scrambles_with_settings(text).next().unwrap()?;
    /// assert_eq!((scramble.quarter_turns, scramble.max_depth), (Some(true), Some(9)));
    /// # Ok::<(), searchspace::puzzles::TwistyError>(())
    /// ```
    pub fn parse_scrambles_with_settings<'a>(
        &'a self,
        text: &'a str,
    ) -> impl Iterator<Item = Result<TwistyScramble, TwistyError>> + Send + 'a {
        let read = |entry: Result<ScrambleEntry>| {
            let ScrambleEntry { position, line, settings } =
                entry.map_err(|error| error.within(format_args!("the reading stops here")))?;
            let state = position.and_then(|position| self.scrambled(position));
            Ok(TwistyScramble {
                state: state.map_err(|error| error.at(line))?,
                quarter_turns: settings.is_quarter_turn,
                max_depth: settings.max_depth,
            })
        };
        let mut entries = Some(self.entries(text));
        std::iter::from_fn(move || Some(entries.as_mut()?.next()?.inspect_err(|_| entries = None)))
            .map(read)
    }

    fn entries<'a>(&'a self, text: &'a str) -> Entries<'a> {
        text::scrambles(&self.source.definition, &self.source.kept, text)
    }

    /// Fails if a search of this puzzle would not be what the settings ask for.
    fn check_settings(&self, settings: Settings) -> Result<()> {
        match (settings.is_quarter_turn, self.source.is_quarter_turn, settings.max_depth) {
            (Some(true), false, _) => Err(error!("QTM asks for a puzzle with quarter turns")),
            (Some(false), true, _) => Err(error!("HTM asks for a puzzle without quarter turns")),
            (_, _, Some(depth)) => Err(error!("MaxDepth {depth} cannot apply to a bare position")),
            _ => Ok(()),
        }
    }

    /// Returns the same puzzle with another [`goal`](Self::goal): a KPuzzle pattern, or a scramble
    /// file of one position. Scrambles still start from the solved puzzle.
    ///
    /// A target may make pieces identical or their twists wild, to ask for one step of a solution.
    /// Such a piece is known by the slot that it has in the solved puzzle. The new puzzle has its
    /// own states, so read the scrambles with it. Their patterns may have the puzzle's pieces or
    /// the target's.
    ///
    /// Only a piece that keeps its number can be asked to twist. Any other must end twisted as in
    /// the solved puzzle, unless its twist is wild.
    ///
    /// ```
    /// use searchspace::puzzles::TwistyBuilder;
    ///
    /// // The bottom layer alone.
    /// let step = TwistyBuilder::cube(2)?.build()?.with_target(
    ///     "ScrambleState bottom \n CORNERS \n 0 0 0 0 4 5 6 7 \n ? ? ? ? 0 0 0 0 \n End",
    /// )?;
    /// assert_eq!(step.parse_sequence("R U R' U R U2 R'")?, step.goal());
    /// # Ok::<(), searchspace::puzzles::TwistyError>(())
    /// ```
    ///
    /// # Errors
    /// If the text is not one position, the position is illegal, or it tells apart pieces that
    /// the puzzle does not.
    pub fn with_target(&self, text: &str) -> Result<Self, TwistyError> {
        let mut entries = self.entries(text);
        let puzzle = self.with_target_entry(entries.next().ok_or_else(empty_target)??)?;
        match entries.next() {
            Some(second) => {
                Err(error!("a target is one position, and this is a second").at(second?.line))
            }
            None => Ok(puzzle),
        }
    }

    /// Returns a puzzle for each position in `text`, as [`with_target`](Self::with_target) does for
    /// one. [`TableSolutions::or`](crate::TableSolutions::or) searches toward any of them.
    ///
    /// # Errors
    /// If there is no position, or one is no target.
    pub fn with_targets(&self, text: &str) -> Result<Vec<Self>, TwistyError> {
        let puzzles = self.entries(text).map(|entry| self.with_target_entry(entry?));
        Some(puzzles.collect::<Result<Vec<_>>>()?)
            .filter(|all| !all.is_empty())
            .ok_or_else(empty_target)
    }

    fn with_target_entry(
        &self,
        ScrambleEntry { position, line, settings }: ScrambleEntry,
    ) -> Result<Self> {
        let definition = &self.source.definition;
        let position = self.check_settings(settings).and(position);
        let target = position.and_then(|it| self.patterns(it)).map_err(|error| error.at(line))?;
        let mut masks: Vec<_> = definition.goal.iter().map(Mask::identity).collect();
        for &index in &self.source.kept {
            let orbit = &definition.orbits[index];
            let mask = Mask::new(orbit, &definition.goal[index], &target[index]);
            masks[index] = orbit.locate(mask).map_err(|error| error.at(line))?;
        }
        Self::new(self.source.clone(), Some(masks)).map_err(|error| error.at(line))
    }

    /// Returns what a scramble has in each orbit of the definition.
    fn patterns(&self, position: Position) -> Result<Vec<OrbitPattern>> {
        let definition = &self.source.definition;
        match position {
            Position::Pattern(mut given) => {
                let untwisted = |goal: &OrbitPattern| OrbitPattern {
                    pieces: goal.pieces.clone(),
                    twists: vec![0; goal.twists.len()],
                };
                let pattern =
                    |(index, goal)| given.remove(&index).unwrap_or_else(|| untwisted(goal));
                Ok(definition.goal.iter().enumerate().map(pattern).collect())
            }
            Position::Sequence(sequence) => {
                let (product, moduli) = (self.product(&sequence)?, &definition.moduli);
                let frames = &self.source.frames;
                Ok(self.goal_after(&match frames.rotation(&sequence, moduli) {
                    Some(turn) if !frames.are_searched => {
                        turn.inverse(moduli).then(&product, moduli)
                    }
                    _ => product,
                }))
            }
        }
    }

    /// Returns what `sequence` does to the slots of the definition.
    pub(super) fn product(&self, sequence: &Sequence) -> Result<Transformation> {
        let definition = &self.source.definition;
        if sequence.work(definition) > MAX_WORK {
            return Err(error!("the sequence's steps times the slots are more than {MAX_WORK}"));
        }
        sequence.check_words(definition, &self.source.named)?;
        Ok(sequence.evaluate(&self.source.named, &definition.moduli))
    }

    /// Returns what `change` makes of each orbit of the solved puzzle.
    pub(super) fn goal_after(&self, change: &Transformation) -> Vec<OrbitPattern> {
        let definition = &self.source.definition;
        let pattern = |(orbit, goal): (&OrbitDefinition, &OrbitPattern)| {
            let entry = |slot: usize| {
                let source = change.source(slot) - orbit.slots.start;
                let twist = add_twists(goal.twists[source], change.twists[slot], orbit.modulus);
                (goal.pieces[source], twist)
            };
            let (pieces, twists) = orbit.slots.clone().map(entry).unzip();
            OrbitPattern { pieces, twists }
        };
        definition.orbits.iter().zip(&definition.goal).map(pattern).collect()
    }

    fn scrambled(&self, position: Position) -> Result<TwistyState> {
        let is_sequence = matches!(position, Position::Sequence(_));
        let state = self.state_of(&self.patterns(position)?)?;
        Ok(if is_sequence { self.solvable_orientation(state) } else { state })
    }

    /// Returns `state`, or the same cube in another orientation if only that can be solved. For
    /// example, `U`, `R` and `F` solve a 2x2x2 only around the one corner that they never move.
    pub(super) fn solvable_orientation(&self, state: TwistyState) -> TwistyState {
        let has_choice = self.source.are_moves_listed && self.free_cube_layers().is_some();
        if has_choice && self.is_solvable(&state) == Some(false) {
            return self.orientations(&state).swap_remove(0);
        }
        state
    }

    /// Returns the state with these patterns, one for each orbit of the definition.
    pub(super) fn state_of(&self, patterns: &[OrbitPattern]) -> Result<TwistyState> {
        let definition = &self.source.definition;
        let state = encode(&self.layout, |index| {
            let orbit = &definition.orbits[index];
            orbit.locate(self.masks[index].apply(orbit, &definition.goal[index], &patterns[index]))
        })?;
        if !self.is_legal(state.cells()) {
            return Err(error!("the position is illegal"));
        }
        Ok(state)
    }
}

fn empty_target() -> TwistyError {
    error!("the target is empty")
}

/// Returns the state with `pattern(index)` in each orbit. The patterns have the layout's pieces.
pub(super) fn encode(
    layout: &Layout,
    pattern: impl Fn(usize) -> Result<OrbitPattern>,
) -> Result<TwistyState> {
    let mut cells = vec![0; layout.cell_count()];
    for orbit in &layout.orbits {
        let OrbitPattern { pieces, twists } = pattern(orbit.index)?;
        for (slot, (piece, twist)) in orbit.slots.clone().zip(pieces.into_iter().zip(twists)) {
            cells[slot] = orbit.kind(piece) as u8;
            if slot < layout.twisted {
                cells[layout.len() + slot] = twist % piece.modulus;
            }
        }
    }
    Ok(TwistyState::new(&cells))
}
