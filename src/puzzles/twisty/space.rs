//! A twisty puzzle as the searchers and the sweeps see it.

use super::blocks::TwistyBlocks;
use super::rank_tables::RankTables;
use super::ranking::{Ranks, TwistyRanking};
use super::rotations::is_named_like_rotation;
use super::{TwistyPuzzle, TwistyState};
use crate::engine::interface::solver::{CellRow, RowCodec};
use crate::engine::interface::sweep::{CellSweep, RankMoves, Roots};
use crate::engine::interface::{
    Budget, Bytes, Codec, Encoding, Family, OrbitSize, Workers, numbers,
};
use crate::puzzles::census::BlockModel;
use crate::puzzles::census::hashed::RowSweep;
use crate::puzzles::family::{PieceSource, PuzzleFamily, puzzle_family_methods, room_for_analysis};
use crate::puzzles::group::{PieceModel, PieceOrbit, Transformation};
use crate::puzzles::solve::{HasMethods, MakeMethod, MethodKind, pruning, solver_entry, words};
use crate::{Limit, Predecessors, Ranking, SearchSpace};
use std::sync::Arc;
use std::time::Duration;

impl SearchSpace for TwistyPuzzle {
    type State = TwistyState;
    type Move = usize;

    #[inline]
    fn successors(&self, state: &TwistyState, emit: impl FnMut(usize, TwistyState)) {
        self.successors_where(state, |_| true, emit);
    }

    #[inline]
    fn successors_where(
        &self,
        state: &TwistyState,
        mut keep: impl FnMut(&usize) -> bool,
        mut emit: impl FnMut(usize, TwistyState),
    ) {
        if state.cells().len() != self.layout.cell_count() || !self.is_legal(state.cells()) {
            return;
        }
        for (index, turn) in self.moves.turns.iter().enumerate() {
            if keep(&index) {
                let next = self.apply(&turn.transformation, state);
                if self.is_legal(next.cells()) {
                    emit(index, next);
                }
            }
        }
    }

    /// Refuses two turns that one would do for, and of two moves that commute, the later first.
    /// Of the shortest paths, the first in lexicographic order breaks neither rule.
    #[inline]
    fn may_follow(&self, &previous: &usize, &next: &usize) -> bool {
        let (previous, next) = (&self.moves.turns[previous], &self.moves.turns[next]);
        // Another order of the same moves passes through other positions, which may be illegal.
        let may_reorder = self.illegal.is_empty();
        if previous.base != next.base {
            return !(may_reorder
                && next.base < previous.base
                && self.commutes(previous.base, next.base));
        }
        let order = self.moves.bases[next.base].order;
        let is_other_half_turn = order == 4 && next.power == 3 && may_reorder;
        self.source.is_quarter_turn
            && order > 3
            && next.power == previous.power
            && !is_other_half_turn
    }

    fn has_unit_costs(&self) -> bool {
        true
    }

    fn is_reversible(&self) -> bool {
        true
    }

    fn ranking(&self) -> Option<impl Ranking<TwistyState>> {
        Some(TwistyRanking { puzzle: self, ranks: self.ranks()? })
    }

    /// Rules out whatever [`is_solvable`](Self::is_solvable) would, for any goal.
    fn rules_out(&self, start: &TwistyState, goal: &TwistyState) -> bool {
        self.is_reachable(start.cells(), goal.cells()) == Some(false)
    }

    fn heap_bytes(&self, state: &TwistyState) -> usize {
        state.heap_bytes()
    }

    #[inline]
    fn try_predecessors(&self, state: &TwistyState, emit: impl FnMut(usize, TwistyState)) -> bool {
        self.predecessors(state, emit);
        true
    }

    solver_entry!();

    fn encoding(&self) -> Option<Encoding<'_, TwistyState, usize>> {
        Some(Encoding::new(self, self))
    }
}

impl Predecessors for TwistyPuzzle {
    #[inline]
    fn predecessors(&self, state: &TwistyState, mut emit: impl FnMut(usize, TwistyState)) {
        self.successors(state, |index, previous| emit(self.moves.turns[index].inverse, previous));
    }
}

impl TwistyPuzzle {
    /// Returns whether two base moves have the same effect in either order.
    pub(crate) fn commutes(&self, first: usize, second: usize) -> bool {
        let bases = &self.moves.bases;
        let moduli = &self.layout.moduli;
        let row = bases[first].commutes_with.get_or_init(|| {
            let own = &bases[first].transformation;
            bases.iter().map(|other| own.commutes_with(&other.transformation, moduli)).collect()
        });
        row[second]
    }

    /// Returns the kinds of piece in each orbit, in rising order, and each kind's modulus.
    fn piece_kinds(&self) -> impl Iterator<Item = (Vec<u8>, Vec<u8>)> {
        self.layout.orbits.iter().map(|orbit| {
            let mut kinds = self.goal.cells()[orbit.slots.clone()].to_vec();
            kinds.sort_unstable();
            (kinds, orbit.piece_moduli())
        })
    }

    fn ranks(&self) -> Option<&Ranks> {
        self.ranks.get_or_init(|| Ranks::new(self)).as_ref()
    }
}

impl Family for TwistyPuzzle {
    fn fingerprint(&self) -> &str {
        self.fingerprint.get_or_init(|| {
            let mut text = "twisty".to_owned();
            let mut add = |name: &str, list: String| text.extend([" ", name, " ", &list]);
            for (kinds, moduli) in self.piece_kinds() {
                add("orbit", numbers(&kinds));
                add("moduli", numbers(&moduli));
            }
            for rule in &self.illegal {
                add(
                    "illegal",
                    numbers(&Vec::from_iter([rule.slot].into_iter().chain(rule.kinds()))),
                );
            }
            for turn in &self.moves.turns {
                add("move", numbers(&turn.transformation.sources));
                add("twists", numbers(&turn.transformation.twists));
            }
            text
        })
    }

    fn is_same(&self, other: &dyn Family) -> bool {
        other.downcast::<Self>().is_some_and(|other| {
            let [own, others] =
                [self, other].map(|it| it.turns().iter().map(|it| &it.transformation));
            Arc::ptr_eq(&self.moves, &other.moves)
                || (own.eq(others)
                    && self.illegal == other.illegal
                    && self.piece_kinds().eq(other.piece_kinds()))
        })
    }

    puzzle_family_methods!();

    fn analysis_fits(&self, budget: &Budget<'_>) -> bool {
        self.solvability_within(room_for_analysis(budget)).is_some()
    }

    /// Labels a position by its coset, if nothing about it is hidden.
    fn component(&self, cells: &[u8]) -> Option<Bytes> {
        let is_plain = self.layout.is_faithful() && self.holds(cells);
        let group = is_plain.then(|| self.solvability().moves.as_ref())??;
        Some(group.least_in_orbit(self.layout.pieces(cells, 0..self.layout.len())))
    }

    fn rules_out_within(
        &self,
        ends: (&[u8], &[u8]),
        may_list_whole: bool,
        budget: &mut Budget<'_>,
    ) -> Option<Result<bool, Limit>> {
        Some(self.is_out_of_reach(ends, may_list_whole, budget))
    }

    fn orbit_size(&self) -> OrbitSize {
        self.reachable_bounds()
    }

    /// Needs no ranks, since the model has only the modes that the roots reach, as with two faces
    /// of a cube.
    fn has_blocks_without_ranks(&self) -> bool {
        true
    }

    fn cell_sweep<'a>(
        &self,
        roots: Roots<'_>,
        workers: &'a Workers,
        budget: &mut Budget<'_>,
    ) -> Option<Box<dyn CellSweep + 'a>> {
        let model_bytes = self.bytes();
        budget.reserve_bytes(model_bytes).ok()?;
        let may_follow = |previous, next| self.may_follow(&previous, &next);
        let sweep = RowSweep::new(self.piece_model()?, &may_follow, roots, workers, budget).ok()?;
        budget.release(model_bytes);
        Some(Box::new(sweep))
    }

    fn rank_moves(&self, budget: &mut Budget<'_>) -> Option<Box<dyn RankMoves + '_>> {
        let ranking = TwistyRanking { puzzle: self, ranks: self.ranks()? };
        Some(Box::new(RankTables::new(ranking, budget)?))
    }

    fn prepare_ranks(&self) {
        self.ranks().into_iter().for_each(Ranks::prepare);
    }
}

impl PuzzleFamily for TwistyPuzzle {
    fn bytes(&self) -> usize {
        self.turns().len() * Transformation::bytes(self.layout.len())
    }

    fn block_model(&self, roots: &[&[u8]], budget: &Budget<'_>) -> Option<Box<dyn BlockModel>> {
        Some(Box::new(TwistyBlocks::new(self, roots, false, budget).ok()??))
    }

    fn required_block_model(
        &self,
        roots: &[&[u8]],
        budget: &Budget<'_>,
    ) -> Result<Option<Box<dyn BlockModel>>, Limit> {
        Ok(TwistyBlocks::new(self, roots, true, budget)?.map(|model| Box::new(model) as _))
    }

    fn piece_model(&self) -> Option<PieceModel> {
        let orbits = self.layout.orbits.iter().map(|orbit| PieceOrbit {
            slots: orbit.slots.clone(),
            modulus: orbit.modulus,
            kinds: orbit.piece_moduli(),
        });
        let illegal =
            self.illegal.iter().flat_map(|rule| rule.kinds().map(|kind| (rule.slot, kind as u8)));
        let mut illegal: Vec<_> = illegal.collect();
        // The rules are in the order of the definition's orbits, which is not that of the slots.
        illegal.sort_unstable();
        let named = self.source.definition.moves.iter().zip(&self.source.named);
        // They need not be symmetries of the turns, the goal or the illegal slots.
        let rotations = named.filter(|(named, _)| is_named_like_rotation(&named.name));
        Some(PieceModel {
            orbits: orbits.collect(),
            moduli: self.layout.moduli.clone(),
            moves: self.moves.turns.iter().map(|turn| turn.transformation.clone()).collect(),
            rotations: rotations.map(|(_, whole)| self.layout.project(whole)).collect(),
            illegal,
        })
    }

    fn piece_source(&self) -> Option<PieceSource> {
        let (moves, slots) = (self.moves.turns.len(), self.layout.len());
        Some(PieceSource { family: Box::new(self.clone()), moves, slots })
    }
}

impl Codec<TwistyState, usize> for TwistyPuzzle {
    fn cells<'s>(&self, state: &'s TwistyState) -> Option<&'s [u8]> {
        self.holds(state.cells()).then_some(state.cells())
    }

    fn state(&self, cells: Bytes) -> TwistyState {
        TwistyState::new(&cells)
    }

    fn step(&self, index: u32) -> usize {
        index as usize
    }

    fn walk(&self, indexes: &[u32], states: &mut Vec<TwistyState>) -> u64 {
        for &index in indexes {
            let step = &self.moves.turns[index as usize].transformation;
            states.push(self.apply(step, &states[states.len() - 1]));
        }
        indexes.len() as u64
    }
}

impl RowCodec<TwistyState, usize> for TwistyPuzzle {
    fn to_row(&self, state: &TwistyState) -> CellRow {
        CellRow::new(state.cells())
    }

    fn to_state(&self, row: &[u8]) -> TwistyState {
        TwistyState::new(row)
    }

    fn to_index(&self, step: &usize) -> u32 {
        *step as u32
    }
}

impl HasMethods for TwistyPuzzle {
    fn method(&self, kind: MethodKind, improve: Duration) -> Option<MakeMethod<Self>> {
        match kind {
            MethodKind::PruningTable => Some(|it| pruning::puzzle_method(it)),
            MethodKind::Phases => super::cube_phases::method(self, improve),
            MethodKind::WordChain => Some(|it| words::puzzle_method(it, it.goal.cells())),
            _ => None,
        }
    }
}
