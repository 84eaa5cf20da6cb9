//! Twisty puzzles: orbits of pieces that moves permute and twist, as twsearch and cubing.js
//! define them.
//!
//! The readers in `text` and the builder fill a `Definition`. A choice of orbits and a goal give
//! the `Layout` of a state's bytes, and a choice of moves and a metric give the turns. Scrambles
//! are worked out on the whole definition, and only then reduced to a state. `cube` and `minxes`
//! define the built-in puzzles, and `frames` and `orientations` deal with how those are held.

mod blocks;
mod builder;
mod cube;
mod cube_phases;
mod definition;
mod error;
mod frames;
mod layout;
mod minxes;
mod moves;
mod orientations;
mod parts;
mod random;
mod rank_tables;
mod ranking;
mod rotations;
mod row_list;
mod scrambles;
mod solvability;
mod space;
mod state;
mod stickers;
mod target;
mod text;

pub use builder::TwistyBuilder;
pub use error::TwistyError;
pub use scrambles::TwistyScramble;
pub use state::TwistyState;

pub(crate) use layout::Layout;
pub(crate) use moves::{BaseMove, Turn};

use crate::engine::interface::Quoted;
use crate::puzzles::group::Transformation;
use crate::rank::surplus_sign;
use definition::Definition;
use error::{Result, error};
use moves::MoveSet;
use std::collections::BTreeMap;
use std::fmt;
use std::sync::{Arc, OnceLock};
use target::Mask;
use text::names::{Power, layer_amounts, write_pair};

/// A puzzle whose moves permute and twist the pieces of one or more orbits, such as Rubik's cube.
///
/// A [`TwistyBuilder`] makes one. A move's label is its index in
/// [`move_names`](Self::move_names), every move costs 1, and every move has its inverse. The
/// puzzle is ranked if the arrangements and twists of its pieces can be counted in a `u64`.
///
/// ```
/// use searchspace::puzzles::TwistyBuilder;
/// use searchspace::{Bidirectional, Problem, Searcher};
///
/// let cube = TwistyBuilder::cube(3)?.build()?;
/// let problem = Problem::new(&cube, cube.parse_sequence("R U U F'")?, cube.goal());
/// let path = Bidirectional::new().search(&problem).into_path().unwrap();
/// assert_eq!(cube.format_sequence(path.moves()), "F U2 R'");
/// # Ok::<(), searchspace::puzzles::TwistyError>(())
/// ```
#[derive(Clone)]
#[doc(alias = "KPuzzle", alias = "Rubik")]
pub struct TwistyPuzzle {
    source: Arc<SharedDefinition>,
    /// How each orbit of the definition is renamed for the target.
    masks: Vec<Mask>,
    has_target: bool,
    layout: Layout,
    moves: Arc<MoveSet>,
    illegal: Vec<IllegalSlot>,
    goal: TwistyState,
    fingerprint: OnceLock<String>,
    ranks: OnceLock<Option<ranking::Ranks>>,
    solvability: OnceLock<solvability::Solvability>,
    parts: OnceLock<Arc<parts::Parts>>,
}

/// The data that a puzzle shares with those that differ from it only in their targets.
struct SharedDefinition {
    definition: Definition,
    /// The transformation of each named move.
    named: Vec<Transformation>,
    frames: frames::Frames,
    /// The base moves, as named moves with amounts.
    chosen: Vec<Power>,
    /// Whether `only_moves` has listed the base moves.
    are_moves_listed: bool,
    /// The named moves that would be base moves if they were not rotations.
    skipped_rotations: Vec<usize>,
    /// The orbits that are not omitted.
    kept: Vec<usize>,
    is_quarter_turn: bool,
}

/// A slot that some kinds of piece may not enter.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct IllegalSlot {
    pub(crate) slot: usize,
    /// For each kind of piece, whether it may not enter.
    pub(crate) is_banned: Vec<bool>,
}

impl IllegalSlot {
    fn kinds(&self) -> impl Iterator<Item = usize> {
        (0..self.is_banned.len()).filter(|&kind| self.is_banned[kind])
    }
}

impl TwistyPuzzle {
    /// Creates the puzzle, with the masks of its target if it has one.
    fn new(source: Arc<SharedDefinition>, masks: Option<Vec<Mask>>) -> Result<Self> {
        let definition = &source.definition;
        let has_target = masks.is_some();
        let masks = masks.unwrap_or_else(|| definition.goal.iter().map(Mask::identity).collect());
        let target: Vec<_> = masks.iter().map(|mask| mask.target.clone()).collect();
        let layout = Layout::new(definition, &source.kept, &target);
        let mut moves = MoveSet::default();
        for &power in &source.chosen {
            moves
                .add(&source, &layout, power)
                .map_err(|it| it.at(definition.moves[power.0].line))?;
        }
        Ok(Self {
            goal: scrambles::encode(&layout, |orbit| Ok(target[orbit].clone()))?,
            illegal: illegal_slots(definition, &layout, &masks)?,
            source,
            masks,
            has_target,
            layout,
            moves: Arc::new(moves),
            fingerprint: OnceLock::new(),
            ranks: OnceLock::new(),
            solvability: OnceLock::new(),
            parts: OnceLock::new(),
        })
    }

    /// Returns the solved position, or the [target](Self::with_target) if there is one.
    pub fn goal(&self) -> TwistyState {
        self.goal.clone()
    }

    /// Returns the name of each move that is searched, by its index. The powers of a move `U` of
    /// order 5 are `U`, `U2`, `U2'` and `U'`. The moves of Square-1, Megaminx and Clock are written
    /// as in competitions. [`parse_sequence`](Self::parse_sequence) reads every name back.
    pub fn move_names(&self) -> &[String] {
        &self.moves.names
    }

    /// Returns the names of these moves, with spaces between. A Square-1's turns of the top and
    /// then the bottom are written as one pair, such as `(1, -2)`.
    ///
    /// # Panics
    /// If an index is not one of [`move_names`](Self::move_names).
    pub fn format_sequence(&self, moves: &[usize]) -> String {
        let layers = |step: usize| layer_amounts(&self.source.definition, self.moves.powers[step]);
        let mut words = Vec::new();
        let mut rest = moves;
        while let [step, later @ ..] = rest {
            let (word, count) = match (layers(*step), later.first().and_then(|&it| layers(it))) {
                (Some([top, 0]), Some([0, bottom])) => (write_pair([top, bottom]), 2),
                _ => (self.moves.names[*step].clone(), 1),
            };
            words.push(word);
            rest = &rest[count..];
        }
        words.join(" ")
    }

    /// Returns the moves that are not searched because they turn the whole puzzle. There are none
    /// if [`only_moves`](TwistyBuilder::only_moves) has said what to search.
    ///
    /// A rotation is known by its name, or by a second name: capitals and underscores followed by
    /// `v`, as in `UFv`. In JSON, `v` may also follow one letter or a move's name.
    ///
    /// `x`, `y` and `z`, perhaps with `2` or `'`, are rotations if they all behave like them.
    /// Either they carry the other moves onto each other. Or some move is named for a face (`U`,
    /// `2R`, `DBL`), each of them moves most of the pieces, and together they hold the puzzle in at
    /// most 120 ways.
    ///
    /// ```
    /// use searchspace::puzzles::TwistyBuilder;
    ///
    /// assert_eq!(TwistyBuilder::cube(3)?.build()?.skipped_rotations(), ["x", "y", "z"]);
    /// # Ok::<(), searchspace::puzzles::TwistyError>(())
    /// ```
    pub fn skipped_rotations(&self) -> Vec<&str> {
        let name = |&index: &usize| self.source.definition.moves[index].name.as_str();
        self.source.skipped_rotations.iter().map(name).collect()
    }

    /// Returns the piece in each slot of an orbit, counted from 0, with its twist. A wild twist is
    /// 0. `None` if the orbit is unknown or omitted, or the state is not this puzzle's.
    ///
    /// ```
    /// use searchspace::puzzles::TwistyBuilder;
    ///
    /// let pyraminx = TwistyBuilder::pyraminx().build()?;
    /// let tips = pyraminx.pieces(&pyraminx.parse_sequence("u l'")?, "TIPS");
    /// assert_eq!(tips.unwrap(), [(0, 1), (1, 2), (2, 0), (3, 0)]);
    /// # Ok::<(), searchspace::puzzles::TwistyError>(())
    /// ```
    pub fn pieces(&self, state: &TwistyState, orbit: &str) -> Option<Vec<(usize, usize)>> {
        let index = self.source.definition.orbit_index(orbit).ok()?;
        let orbit = self.layout.orbits.iter().find(|orbit| orbit.index == index)?;
        let cells = self.holds(state.cells()).then_some(state.cells())?;
        let entry = |slot: usize| {
            let piece = orbit.kinds[usize::from(cells[slot])];
            (piece.number.into(), self.layout.twist(cells, slot).into())
        };
        Some(orbit.slots.clone().map(entry).collect())
    }

    /// Returns the moves that are searched, by their labels.
    pub(crate) fn turns(&self) -> &[Turn] {
        &self.moves.turns
    }

    #[inline]
    pub(crate) fn is_legal(&self, cells: &[u8]) -> bool {
        self.illegal
            .iter()
            .all(|rule| rule.is_banned.get(usize::from(cells[rule.slot])) != Some(&true))
    }

    /// Returns whether these are the cells of a legal position with the goal's pieces.
    pub(crate) fn holds(&self, cells: &[u8]) -> bool {
        let holds_orbit = |orbit: &layout::Orbit| {
            let [kinds, model] = [cells, self.goal.cells()].map(|all| &all[orbit.slots.clone()]);
            let modulus = |slot: usize| orbit.kinds[usize::from(cells[slot])].modulus;
            surplus_sign(kinds, model).is_none()
                && orbit.slots.clone().all(|slot| self.layout.twist(cells, slot) < modulus(slot))
        };
        cells.len() == self.layout.cell_count()
            && self.layout.orbits.iter().all(holds_orbit)
            && self.is_legal(cells)
    }

    /// Returns the state that `step` makes of one with the right number of cells. It may be
    /// illegal.
    #[inline]
    pub(crate) fn apply(&self, step: &Transformation, state: &TwistyState) -> TwistyState {
        let mut next = state.clone();
        self.layout.apply(step, state.cells(), next.cells_mut());
        next
    }
}

/// Returns the definition's rules for the orbits that are kept, in terms of the target's kinds.
fn illegal_slots(
    definition: &Definition,
    layout: &Layout,
    masks: &[Mask],
) -> Result<Vec<IllegalSlot>> {
    let mut banned_numbers: BTreeMap<_, [bool; 256]> = BTreeMap::new();
    let orbits: BTreeMap<_, _> = layout.orbits.iter().map(|orbit| (orbit.index, orbit)).collect();
    for rule in definition.illegal.iter().filter(|rule| orbits.contains_key(&rule.orbit)) {
        if rule.numbers.contains(&definition.goal[rule.orbit].pieces[rule.slot].number) {
            return Err(error!("this rule makes the goal illegal").at(rule.line));
        }
        let is_banned = banned_numbers.entry((rule.orbit, rule.slot)).or_insert([false; 256]);
        rule.numbers.iter().for_each(|&number| is_banned[usize::from(number)] = true);
    }
    let mut slots = Vec::new();
    for ((index, slot), is_banned_number) in banned_numbers {
        let orbit = orbits[&index];
        let name = Quoted(&definition.orbits[index].name);
        let mut is_banned = vec![None; orbit.kinds.len()];
        for (piece, image) in &masks[index].images {
            let verdict = is_banned_number[usize::from(piece.number)];
            if is_banned[orbit.kind(image.piece)].replace(verdict) == Some(!verdict) {
                return Err(error!(
                    "orbit {name}: the target merges pieces that Illegal tells apart"
                ));
            }
        }
        if is_banned[orbit.kind(masks[index].target.pieces[slot])] == Some(true) {
            return Err(error!("orbit {name}: the target is an illegal position"));
        }
        let is_banned = is_banned.into_iter().map(Option::unwrap_or_default).collect();
        slots.push(IllegalSlot { slot: orbit.slots.start + slot, is_banned });
    }
    Ok(slots)
}

impl fmt::Debug for TwistyPuzzle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = |&index: &usize| &self.source.definition.orbits[index].name;
        f.debug_struct("TwistyPuzzle")
            .field("orbits", &self.source.kept.iter().map(name).collect::<Vec<_>>())
            .field("moves", &self.moves.names)
            .finish_non_exhaustive()
    }
}
