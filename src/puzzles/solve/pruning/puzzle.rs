//! The move tables, symmetries and automata that are computed once for a puzzle and a goal.

use super::batch::RowBatch;
use super::hash::KeyFunction;
use super::layer::Layer;
use super::parity::Parity;
use super::sequences::Sequences;
use super::symmetry::{Inversion, PieceRenaming, Symmetry, symmetries};
use crate::Limit;
use crate::engine::interface::{Budget, CanonicalSequences};
use crate::puzzles::group::{Piece, PieceModel, Transformation};
use crate::puzzles::piece_rows::{RowLayout, RowMoves};
use crate::puzzles::solve::DuplicateRule;
use std::collections::HashMap;

/// The fixed work of trying a sequence for an automaton. Work is counted in slots written.
const TRY_OVERHEAD: usize = 64;
/// The work, in slots, that even the first automaton may spend on pairs of moves: a few
/// milliseconds.
const FIRST_PAIR_SLOTS: usize = 1 << 20;
/// An automaton may spend one slot's work for each this many states that searches have generated.
/// That is a few percent of the time.
const STATES_PER_TRIED_SLOT: u64 = 4;
/// The most sequences that are tried. A larger automaton would not stay in the cache.
const MAX_TRIES: usize = 1 << 16;
/// The most memory for each sequence that is tried, while an automaton is built and afterwards.
const BYTES_PER_TRY: usize = 128;

pub(super) struct PreparedPuzzle {
    pub(super) model: PieceModel,
    inverse_moves: Vec<Transformation>,
    pub(super) layout: RowLayout,
    goal: Vec<Piece>,
    pub(super) goal_row: Vec<u8>,
    pub(super) forward: RowMoves,
    pub(super) backward: RowMoves,
    /// The backward moves that a shortest path from the goal may make after its last one.
    pub(super) arrivals: Sequences,
    pub(super) symmetries: Vec<Symmetry>,
    pub(super) inversion: Option<Inversion>,
    pub(super) parity: Option<Parity>,
    pub(super) key_function: KeyFunction,
}

impl PreparedPuzzle {
    /// Reserves its large parts before it makes them, but for the moves and their inverses.
    pub(super) fn new(
        model: PieceModel,
        goal_cells: &[u8],
        budget: &mut Budget<'_>,
    ) -> Result<Self, Limit> {
        let layout = RowLayout::new(&model);
        let goal = model.pieces(goal_cells);
        let inverse_moves = model.inverse_moves();
        let forward = RowMoves::new(&model, &layout, &model.moves, budget)?;
        let backward = RowMoves::new(&model, &layout, &inverse_moves, budget)?;
        let symmetries = symmetries(&model, &layout, &goal, budget)?;
        let arrivals = automaton(&model, &inverse_moves, DuplicateRule::Shortcut, 0);
        Ok(Self {
            goal_row: layout.row(&goal),
            forward,
            backward,
            arrivals: Sequences::new(&arrivals),
            inversion: Inversion::new(&model, &inverse_moves, &goal),
            parity: Parity::new(&model, &goal),
            key_function: KeyFunction::new(&layout, &symmetries),
            inverse_moves,
            symmetries,
            goal,
            layout,
            model,
        })
    }

    pub(super) fn bytes(&self) -> usize {
        (2 * self.model.moves.len() + self.symmetries.len())
            * Transformation::bytes(self.goal.len())
            + self.symmetries.len() * self.layout.fact_count * size_of::<u32>()
            + self.forward.bytes()
            + self.backward.bytes()
            + self.arrivals.bytes()
            + self.key_function.bytes()
    }

    pub(super) fn batch(&self) -> RowBatch {
        RowBatch::new(self.layout.stride)
    }

    /// Returns the renaming that turns `target` into the table's goal, and so paths into paths.
    pub(super) fn renaming(&self, target: &[u8]) -> Option<PieceRenaming> {
        PieceRenaming::of_goal(&self.model, &self.model.pieces(target), &self.goal)
    }

    pub(super) fn row(&self, cells: &[u8], renaming: &PieceRenaming) -> Vec<u8> {
        self.layout.row(&renaming.apply(&self.model, &self.model.pieces(cells)))
    }

    /// Returns after how many of `moves` the state `row` first is the goal again.
    pub(super) fn first_arrival(&self, row: &[u8], moves: &[u32]) -> Option<usize> {
        let mut pieces = Vec::from_iter((0..self.goal.len()).map(|at| self.layout.get(row, at)));
        let last = moves.iter().position(|&step| {
            pieces = self.model.apply(&self.model.moves[step as usize], &pieces);
            pieces == self.goal
        });
        last.map(|last| last + 1)
    }

    /// Replaces `keys` with those of `batch`, and starts to load their words of `layer`.
    pub(super) fn keys(&self, batch: &RowBatch, layer: Option<&Layer>, keys: &mut Vec<u64>) {
        self.key_function.keys(&self.layout, batch, layer, keys);
    }

    /// Returns whether the rows are equal, or a symmetry turns one into the other.
    pub(super) fn are_equivalent(&self, row: &[u8], other: &[u8]) -> bool {
        let fact = |row, slot| self.layout.fact(slot, self.layout.get(row, slot));
        let maps = |Symmetry { rotation, facts }: &Symmetry| {
            (0..self.goal.len())
                .all(|slot| facts[fact(row, rotation.source(slot))] as usize == fact(other, slot))
        };
        row == other || self.symmetries.iter().any(maps)
    }

    /// Returns how many sequences an automaton may try once searches have made `generated` states,
    /// with `bytes` free. It rises in a few large steps.
    pub(super) fn tries(&self, generated: u64, bytes: usize) -> usize {
        let earned = generated / STATES_PER_TRIED_SLOT / (self.goal.len() + TRY_OVERHEAD) as u64;
        let tries = earned.min(MAX_TRIES.min(bytes / BYTES_PER_TRY / 8) as u64) as usize;
        tries.checked_ilog2().map_or(0, |bits| 1 << (bits / 4 * 4))
    }

    /// Returns the sequences that a search from a start tries.
    pub(super) fn search_sequences(&self, wants_all: bool, tries: usize) -> Sequences {
        let rule = if wants_all { DuplicateRule::LongerOrSwapped } else { DuplicateRule::Every };
        Sequences::new(&automaton(&self.model, &self.model.moves, rule, tries))
    }

    /// Returns the sequences that go on from a state of the ball, away from the goal.
    ///
    /// The move that led to that state rules out only what would be no shortest path. The order of
    /// commuting moves cannot be carried over, since the state stands for its whole class.
    pub(super) fn fill_sequences(&self, tries: usize) -> Sequences {
        let canonical = automaton(&self.model, &self.inverse_moves, DuplicateRule::Every, tries);
        Sequences::entered_from(&self.arrivals, &canonical)
    }

    /// Returns the first in lexicographic order of the sequences that swaps of commuting neighbours
    /// make of `steps` (Anisimov and Knuth, "Inhomogeneous sorting", 1979).
    pub(super) fn normal_form(
        &self,
        steps: &[u32],
        known: &mut HashMap<(u32, u32), bool>,
    ) -> Vec<u32> {
        let PieceModel { moves, moduli, .. } = &self.model;
        let mut commute = |a: u32, b: u32| {
            let (first, second) = (&moves[a as usize], &moves[b as usize]);
            *known.entry((a, b)).or_insert_with(|| first.commutes_with(second, moduli))
        };
        let mut normal = Vec::with_capacity(steps.len());
        for &step in steps {
            // No place before an equal move can be better, and a long run of one is not rescanned.
            let may_pass = |&&other: &&u32| other != step && commute(other, step);
            let passed = normal.iter().rev().take_while(may_pass).count();
            let mut places = normal.len() - passed..normal.len();
            let place = places.find(|&place| step < normal[place]).unwrap_or(normal.len());
            normal.insert(place, step);
        }
        normal
    }
}

fn automaton(
    model: &PieceModel,
    moves: &[Transformation],
    rule: DuplicateRule,
    tries: usize,
) -> CanonicalSequences {
    let rule = if model.illegal.is_empty() { rule } else { DuplicateRule::Shortcut };
    let pairs = moves.len() + tries.max(FIRST_PAIR_SLOTS / (model.moduli.len() + TRY_OVERHEAD));
    let longer = if rule == DuplicateRule::Shortcut { 0 } else { tries };
    CanonicalSequences::refusing(rule, &model.moduli, moves, [pairs, longer])
}
