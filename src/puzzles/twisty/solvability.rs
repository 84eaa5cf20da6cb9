//! The order of a twisty puzzle's group, and which positions can be solved.
//!
//! Let `G` be the group of the moves, and `H` that of the transformations that leave the goal
//! looking the same: swaps of identical pieces, and twists of wild ones. A position is the goal
//! under some transformation `t`, and can be solved exactly if `t` is in `HG`. That set need not be
//! a group, so we test two that are. If `t` is in `G`, the position is solvable. If it is not even
//! in the group that `G` and `H` generate, it is not. Where nothing is hidden the two coincide.
//! Between them, a bounded backtracking search of `G` decides, and failing that the `parts` may.

use super::parts::{BACKTRACKING_WORK, Parts, QUICK_BYTES, QUICK_WORK};
use super::{TwistyPuzzle, TwistyState};
use crate::engine::interface::{Budget, OrbitSize};
use crate::puzzles::StateCount;
use crate::puzzles::family::room_for_analysis;
use crate::puzzles::group::{Group, Transformation, add_twists, components};
use crate::{Limit, Limits};
use std::sync::Arc;

/// The groups that decide which positions can reach one goal.
#[derive(Clone, Debug)]
pub(super) struct Solvability {
    /// The sets of slots that the moves keep apart.
    pub(super) components: Vec<Vec<usize>>,
    /// `G`, unless it takes too long.
    pub(super) moves: Option<Arc<Group>>,
    /// The group that `G` and `H` generate, unless it takes too long.
    extended: Option<Arc<Group>>,
}

/// The error of an analysis that has less memory than it would take.
struct NoRoom;

/// Returns the group, unless it takes too long or is too large for any analysis.
///
/// The group outlives the run, so it gets only a quarter of `room`.
fn quick_group(
    moduli: &[u8],
    generators: &[Transformation],
    room: usize,
) -> Result<Option<Arc<Group>>, NoRoom> {
    let bytes = QUICK_BYTES.min(room as u64 / 4);
    let limits = Limits::new().expanded(QUICK_WORK / moduli.len() as u64).memory(bytes);
    match Group::within(moduli, generators, &mut Budget::silent(&limits)) {
        Err(Limit::Memory) if bytes < QUICK_BYTES => Err(NoRoom),
        group => Ok(group.ok().map(Arc::new)),
    }
}

/// Fails unless this number of generators fits the rest of `room`, with the copy that a group makes.
fn check_room(puzzle: &TwistyPuzzle, generators: usize, room: usize) -> Result<(), NoRoom> {
    let bytes = 2 * generators * Transformation::bytes(puzzle.layout.len());
    if bytes <= room / 4 * 3 { Ok(()) } else { Err(NoRoom) }
}

impl Solvability {
    fn new(puzzle: &TwistyPuzzle, room: usize) -> Result<Self, NoRoom> {
        check_room(puzzle, puzzle.moves.bases.len(), room)?;
        let generators = puzzle.generators();
        let mut solvability = Self {
            components: components(puzzle.layout.len(), &generators),
            moves: quick_group(&puzzle.layout.moduli, &generators, room)?,
            extended: None,
        };
        drop(generators);
        solvability.extended = solvability.extend(puzzle, puzzle.goal.cells(), room)?;
        Ok(solvability)
    }

    /// Returns the group that `G` and `H` generate for `goal`, unless it takes too long.
    fn extend(
        &self,
        puzzle: &TwistyPuzzle,
        goal: &[u8],
        room: usize,
    ) -> Result<Option<Arc<Group>>, NoRoom> {
        let Some(moves) = &self.moves else { return Ok(None) };
        let moduli = &puzzle.layout.moduli;
        let mut generators = puzzle.generators();
        let given = generators.len();
        for element in
            self.components.iter().flat_map(|slots| invisible_changes(puzzle, goal, slots))
        {
            // A big cube has thousands of swaps, but one for each orbit generates the rest with the moves.
            let last = &generators[generators.len().saturating_sub(1)..];
            let is_like = |last: &Transformation| moves.contains(&last.then(&element, moduli));
            if !moves.contains(&element) && !last.iter().any(is_like) {
                generators.push(element);
            }
            if (generators.len() * moduli.len()) as u64 > QUICK_BYTES / 8 {
                return Ok(None);
            }
            check_room(puzzle, generators.len(), room)?;
        }
        if generators.len() == given {
            Ok(Some(moves.clone()))
        } else {
            quick_group(moduli, &generators, room)
        }
    }

    /// Returns a transformation that turns `from` into `to` and keeps each component together, if
    /// any does.
    fn transformation_between(
        &self,
        puzzle: &TwistyPuzzle,
        from: &[u8],
        to: &[u8],
    ) -> Option<Transformation> {
        let mut element = Transformation::identity(puzzle.layout.len());
        for slots in &self.components {
            for (source, slot) in by_kind(from, slots).into_iter().zip(by_kind(to, slots)) {
                if from[source] != to[slot] {
                    return None;
                }
                carry(puzzle, &mut element, (from, source), (to, slot));
            }
        }
        Some(element)
    }
}

fn by_kind(cells: &[u8], slots: &[usize]) -> Vec<usize> {
    let mut slots = slots.to_vec();
    slots.sort_by_key(|&slot| cells[slot]);
    slots
}

/// Makes `element` bring a piece from its slot in one position to its slot and twist in another.
fn carry(
    puzzle: &TwistyPuzzle,
    element: &mut Transformation,
    (from, source): (&[u8], usize),
    (to, slot): (&[u8], usize),
) {
    let layout = &puzzle.layout;
    let modulus = layout.moduli[slot];
    element.sources[slot] = source as u16;
    element.twists[slot] =
        add_twists(layout.twist(to, slot), modulus - layout.twist(from, source), modulus);
}

/// Returns generators of `H` within one component.
fn invisible_changes<'a>(
    puzzle: &'a TwistyPuzzle,
    goal: &'a [u8],
    slots: &[usize],
) -> impl Iterator<Item = Transformation> + 'a {
    let layout = &puzzle.layout;
    let orbit = layout.orbit_of(slots[0]);
    let slots = by_kind(goal, slots);
    (0..slots.len()).filter_map(move |index| {
        let slot = slots[index];
        let twin =
            index.checked_sub(1).map(|index| slots[index]).filter(|&twin| goal[twin] == goal[slot]);
        let modulus = orbit.kinds[usize::from(goal[slot])].modulus;
        if twin.is_none() && modulus == orbit.modulus {
            return None;
        }
        // The first of a kind is twisted, and each later one is swapped with the one before.
        let mut element = Transformation::identity(layout.len());
        match twin {
            Some(twin) => {
                carry(puzzle, &mut element, (goal, twin), (goal, slot));
                carry(puzzle, &mut element, (goal, slot), (goal, twin));
            }
            None => element.twists[slot] = modulus,
        }
        Some(element)
    })
}

impl TwistyPuzzle {
    /// Returns the order of the group that the searched moves generate, by Schreier-Sims.
    ///
    /// The moves alone decide it. It is the number of positions that can be reached, unless pieces
    /// are identical, twists are wild or positions are illegal; then there may be fewer.
    ///
    /// ```
    /// use searchspace::{Limits, puzzles::TwistyBuilder};
    ///
    /// let order = TwistyBuilder::cube(3)?.build()?.group_order(&Limits::new())?;
    /// assert_eq!(order.to_string(), "43252003274489856000");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// If a limit stops it. Each product of two elements counts as an expanded state, and the
    /// depth does not apply.
    pub fn group_order(&self, limits: &Limits) -> Result<StateCount, Limit> {
        let moduli = &self.layout.defined_moduli;
        let generator = |base: &super::BaseMove| {
            let (index, amount) = base.named;
            self.layout.restrict(&self.source.named[index]).power(amount.unsigned_abs(), moduli)
        };
        let generators: Vec<_> = self.moves.bases.iter().map(generator).collect();
        let group = Group::within(moduli, &generators, &mut Budget::silent(limits))?;
        Ok(StateCount::product(group.order_factors()))
    }

    /// Returns whether the searched moves can take `state` to the [`goal`](Self::goal), with no
    /// search.
    ///
    /// An answer is certain. It may be `None` if pieces are identical, some twists are wild or
    /// positions are illegal, or if the group would take more than a moment to analyse.
    ///
    /// ```
    /// use searchspace::puzzles::TwistyBuilder;
    ///
    /// let cube = TwistyBuilder::cube(3)?.only_moves(["U", "R"]).build()?;
    /// assert_eq!(cube.is_solvable(&cube.parse_sequence("R U2 R'")?), Some(true));
    /// assert_eq!(cube.is_solvable(&cube.parse_sequence("F R F'")?), Some(false));
    /// # Ok::<(), searchspace::puzzles::TwistyError>(())
    /// ```
    pub fn is_solvable(&self, state: &TwistyState) -> Option<bool> {
        self.is_reachable(state.cells(), self.goal.cells())
    }

    pub(super) fn is_reachable(&self, start: &[u8], goal: &[u8]) -> Option<bool> {
        match (self.holds(start), self.holds(goal)) {
            _ if start == goal => return Some(true),
            (true, true) => {}
            (true, false) => return Some(false),
            (false, _) => return (start.len() != goal.len()).then_some(false),
        }
        // The moves that would do it may pass through an illegal position.
        let verdict = self.is_reachable_without_rules(start, goal, usize::MAX);
        verdict.filter(|&is_reachable| !is_reachable || self.illegal.is_empty())
    }

    /// Tests reachability in the groups, for two positions that the puzzle holds.
    fn is_reachable_without_rules(&self, start: &[u8], goal: &[u8], room: usize) -> Option<bool> {
        let known = self.solvability();
        let Some(element) = known.transformation_between(self, goal, start) else {
            return Some(false);
        };
        let verdict = known.moves.as_ref().and_then(|moves| {
            if moves.contains(&element) {
                return Some(true);
            }
            let lacks = |group: &Option<Arc<Group>>| {
                group.as_ref().is_some_and(|it| !it.contains(&element))
            };
            let is_extended_known = goal == self.goal.cells() || self.layout.is_faithful();
            if is_extended_known && lacks(&known.extended) {
                return Some(false);
            }
            let row = |cells| self.layout.pieces(cells, 0..self.layout.len());
            let modulus = |slot| self.layout.piece_modulus(slot, goal[slot]);
            moves.turns_into(&row(start), &row(goal), modulus, BACKTRACKING_WORK).or_else(|| {
                (!is_extended_known && lacks(&known.extend(self, goal, room).ok()?))
                    .then_some(false)
            })
        });
        verdict.or_else(|| self.parts().rule_out(self, start, goal).then_some(false))
    }

    /// Returns whether `goal` is out of reach, by the groups or by listing the positions of small
    /// parts. `may_list_whole` lets the whole puzzle be one of those.
    pub(super) fn is_out_of_reach(
        &self,
        (start, goal): (&[u8], &[u8]),
        may_list_whole: bool,
        budget: &mut Budget<'_>,
    ) -> Result<bool, Limit> {
        match self.is_reachable_without_rules(start, goal, room_for_analysis(budget)) {
            Some(false) => Ok(true),
            Some(true) if self.illegal.is_empty() => Ok(false),
            verdict => {
                let only_with_rules = verdict.is_some();
                self.parts().list(self, (start, goal), only_with_rules, may_list_whole, budget)
            }
        }
    }

    fn parts(&self) -> &Parts {
        self.parts.get_or_init(|| Arc::new(Parts::new(self, &self.solvability().components)))
    }

    pub(super) fn solvability(&self) -> &Solvability {
        self.solvability_within(usize::MAX).expect("the room has no limit")
    }

    /// Returns `None` if the analysis has not been made yet, and would take more than `room` bytes.
    pub(super) fn solvability_within(&self, room: usize) -> Option<&Solvability> {
        self.solvability.get().or_else(|| {
            let made = Solvability::new(self, room).ok()?;
            Some(self.solvability.get_or_init(|| made))
        })
    }

    pub(super) fn generators(&self) -> Vec<Transformation> {
        self.moves.bases.iter().map(|base| base.transformation.clone()).collect()
    }

    /// Bounds the number of positions: at most the order of `G`, and at least that over the order
    /// of `H`.
    pub(super) fn reachable_bounds(&self) -> OrbitSize {
        let Some(group) = &self.solvability().moves else { return OrbitSize::UNKNOWN };
        let most = group.order();
        if !self.illegal.is_empty() {
            return OrbitSize { least: 0, most };
        }
        if self.layout.is_faithful() {
            return OrbitSize::exactly(most);
        }
        let mut bits = group.log2_order();
        for orbit in &self.layout.orbits {
            let mut counts = [0u8; 256];
            for &kind in &self.goal.cells()[orbit.slots.clone()] {
                counts[usize::from(kind)] += 1;
                let hidden_twists = orbit.modulus / orbit.kinds[usize::from(kind)].modulus;
                bits -= (f64::from(counts[usize::from(kind)]) * f64::from(hidden_twists)).log2();
            }
        }
        // Half a bit is far more than the rounding. The cast saturates.
        OrbitSize { least: (bits - 0.5).exp2() as u64, most }
    }
}
