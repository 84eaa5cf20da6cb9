//! A beam search down the levels of a chain.
//!
//! Each cell has several entries, and identical pieces give a choice of cells. The beam keeps the
//! positions that were cheap to reach, and whose next pieces look cheap to bring home.

use super::HashSet;
use super::alphabet::{END_LETTERS, Word};
use super::arithmetic::WordArithmetic;
use super::element::{Change, Element, Position, scatter};
use super::parities::{Parities, ParityBits};
use super::stabiliser::GoalStabiliser;
use super::table::WordTable;
use crate::Limit;
use crate::puzzles::group::add_twists;
use crate::puzzles::solve::beam::{lowest_scores, trace_back};

/// The most levels that an estimate looks at.
const MAX_LOOKAHEAD: usize = 32;
/// An estimate ends early once it has looked at this many pieces.
const MAX_PIECES: usize = 64;
/// A level is left out of an estimate if the chance that its piece stays where it is falls below
/// this.
const MIN_CHANCE: f32 = 0.05;

/// What the beam needs to know of a level that has entries.
pub(super) struct Stage {
    level: usize,
    /// What each cell costs above the level's mean. 0 if it is empty.
    excess: Vec<f32>,
    /// For this stage and the next few, the chance that its piece is not moved before its turn.
    lookahead: Vec<f32>,
}

impl Stage {
    pub(super) fn all(table: &WordTable, arith: &mut WordArithmetic) -> Result<Vec<Self>, Limit> {
        let mut stages: Vec<Self> = Vec::new();
        let mut changers = vec![0u32; table.base.len()];
        for (at, level) in
            table.levels.iter().enumerate().rev().filter(|it| !it.1.filled.is_empty())
        {
            arith.budget.reserve_bytes(
                2 * size_of::<Self>() + (level.cells.len() + MAX_LOOKAHEAD) * size_of::<f32>(),
            )?;
            arith.budget.tick(level.filled.len())?;
            let mean = level.mean_cost();
            let excess =
                |cell: &Vec<Element>| cell.first().map_or(0.0, |it| (it.word.cost - mean) as f32);
            let mut excess: Vec<_> = level.cells.iter().map(excess).collect();
            excess[level.home] = -mean as f32;
            changers.fill(0);
            level
                .shortest()
                .flat_map(|entry| &entry.changes)
                .for_each(|it| changers[usize::from(it.slot)] += 1);
            let stays = |later: &Self| {
                let changers = changers[usize::from(table.levels[later.level].slot)];
                1.0 - changers as f32 / (level.filled.len() + 1) as f32
            };
            let after = stages.last().map_or(&[][..], |next| &next.lookahead);
            let later = stages.iter().rev().zip(after).map(|(later, chance)| chance * stays(later));
            let mut lookahead: Vec<_> =
                [1.0].into_iter().chain(later).take(MAX_LOOKAHEAD).collect();
            while lookahead.pop_if(|chance| *chance < MIN_CHANCE).is_some() {}
            stages.push(Self { level: at, excess, lookahead });
        }
        stages.reverse();
        Ok(stages)
    }
}

struct LevelNode {
    position: Position,
    /// The last letters of its word, with the cost of the whole.
    tail: Word,
    odd: ParityBits,
}

/// A node that may be made: its parent's pieces are renamed, and then an entry is applied.
#[derive(Clone, Copy)]
struct Child<'a> {
    parent: u32,
    odd: ParityBits,
    renaming: &'a Element,
    entry: &'a Element,
}

pub(super) struct LevelBeam<'a> {
    pub(super) table: &'a WordTable,
    pub(super) stages: &'a [Stage],
    pub(super) parities: &'a Parities,
    pub(super) openings: &'a [Element],
    pub(super) stabiliser: &'a GoalStabiliser,
}

impl LevelBeam<'_> {
    /// Returns about the work of a search for each unit of width.
    pub(super) fn work_per_width(&self) -> usize {
        let stage = |stage: &Stage| {
            let level = &self.table.levels[stage.level];
            let entries = level
                .cells
                .iter()
                .flatten()
                .map(|it| it.changes.len() + 64 + self.table.base.len() / 8);
            entries.sum::<usize>() / level.filled.len()
                * (1 + self.stabiliser.renamings(stage.level).count())
                + 2 * self.table.base.len()
        };
        self.stages.iter().map(stage).sum()
    }

    /// Returns the memory of a search of some width.
    pub(super) fn bytes(&self, width: usize) -> usize {
        let renamings =
            self.stages.iter().map(|it| self.stabiliser.renamings(it.level).count()).max();
        let children = self.table.choices * (1 + renamings.unwrap_or(0));
        let nodes = (2 * width + 2) * (Position::bytes(self.table.base.len()) + 256);
        let trail = width * (self.stages.len() + 1) * size_of::<(u32, &Element)>();
        nodes + trail + (width * children + self.openings.len()) * 2 * (size_of::<Child<'_>>() + 12)
    }

    /// Estimates what the stages from `first` on cost, above their mean.
    fn estimate(&self, first: usize, position: &Position, odd: ParityBits) -> f32 {
        let Some(stage) = self.stages.get(first) else { return 0.0 };
        let term = |(stage, chance): (&Stage, &f32)| {
            let level = &self.table.levels[stage.level];
            let excess = |change| stage.excess[self.table.cell(level, change)];
            let mut least = excess(position.homing(level.slot));
            for &(piece, twist) in &self.stabiliser.pieces[stage.level] {
                let change = position.homing(piece);
                let twist = add_twists(change.twist, twist, change.modulus);
                least = least.min(excess(Change { twist, ..change }));
            }
            least * chance
        };
        let mut pieces = 0;
        let is_near = |(stage, _): &(&Stage, _)| {
            let is_near = pieces < MAX_PIECES;
            pieces += 1 + self.stabiliser.pieces[stage.level].len();
            is_near
        };
        let near = self.stages[first..].iter().zip(&stage.lookahead).take_while(is_near).map(term);
        near.sum::<f32>() + self.parities.cost(stage.level, odd)
    }

    /// Continues `before` by a word that solves `start`, unless the chain lacks an entry on every
    /// way tried.
    pub(super) fn search(
        &self,
        before: &Word,
        start: &Position,
        width: usize,
        arith: &mut WordArithmetic,
    ) -> Result<Option<Word>, Limit> {
        let identity = Element::default();
        let odd = self.parities.of(&start.clone().take_all());
        let mut nodes = vec![LevelNode { position: start.clone(), tail: before.clone(), odd }];
        let mut next: Vec<LevelNode> = Vec::new();
        let mut live = 1;
        // For each round and each node, its parent and the entry that was applied.
        let mut trail = Vec::with_capacity(self.stages.len() + 1);
        let (mut renamed, mut moved) = (start.clone(), start.clone());
        let (mut children, mut scores) = (Vec::new(), Vec::new());
        let mut seen = HashSet::default();
        // Round 0 applies the openings.
        for round in 0..=self.stages.len() {
            let at = round.checked_sub(1).map(|stage| self.stages[stage].level);
            for (node, parent) in nodes[..live].iter().zip(0..) {
                let renamings = at.into_iter().flat_map(|at| self.stabiliser.renamings(at));
                for renaming in [&identity].into_iter().chain(renamings) {
                    renamed.copy_from(&node.position);
                    renamed.rename(renaming);
                    let renamed_odd = node.odd ^ self.parities.of(&renaming.changes);
                    let (entries, may_pass) = at.map_or((self.openings, true), |at| {
                        let level = &self.table.levels[at];
                        let cell = self.table.cell(level, renamed.homing(level.slot));
                        (&level.cells[cell], cell == level.home)
                    });
                    for entry in may_pass.then_some(&identity).into_iter().chain(entries) {
                        arith.count(entry.changes.len())?;
                        moved.copy_from(&renamed);
                        moved.apply(entry.changes.iter().copied());
                        let odd = renamed_odd ^ self.parities.of(&entry.changes);
                        let cost = arith.alphabet.joined_cost(&node.tail, &entry.word) as f32;
                        scores.push(cost + self.estimate(round, &moved, odd));
                        children.push(Child { parent, odd, renaming, entry });
                    }
                }
            }
            live = 0;
            seen.clear();
            let mut links = Vec::with_capacity(width);
            for child in
                lowest_scores(&scores, 2 * width + 4).into_iter().map(|index| children[index])
            {
                if live == width {
                    break;
                }
                arith.budget.tick(1)?;
                if live == next.len() {
                    next.push(LevelNode { position: start.clone(), tail: Word::default(), odd });
                }
                let (parent, node) = (&nodes[child.parent as usize], &mut next[live]);
                node.position.copy_from(&parent.position);
                node.position.rename(child.renaming);
                node.position.apply(child.entry.changes.iter().copied());
                if width > 1 && !seen.insert(self.hash_by_kinds(&node.position)) {
                    continue;
                }
                let letters = &parent.tail.letters;
                node.tail.letters.clear();
                node.tail.letters.extend(&letters[letters.len().saturating_sub(END_LETTERS)..]);
                node.tail.cost = parent.tail.cost;
                arith.alphabet.append(&mut node.tail, &child.entry.word);
                node.odd = child.odd;
                links.push((child.parent, child.entry));
                live += 1;
            }
            trail.push(links);
            children.clear();
            scores.clear();
            std::mem::swap(&mut nodes, &mut next);
        }
        let last = trail.pop().unwrap_or_default();
        let solved = nodes.iter().zip(last).filter(|(node, _)| node.position.is_solved());
        let Some((_, best)) = solved.min_by(|a, b| a.0.tail.cost.total_cmp(&b.0.tail.cost)) else {
            return Ok(None);
        };
        let links: Vec<_> = trace_back(&trail, best, |(parent, _)| parent as usize).collect();
        let mut word = before.clone();
        links.iter().rev().for_each(|(_, entry)| arith.alphabet.append(&mut word, &entry.word));
        Ok(Some(word))
    }

    /// Hashes a position, with no regard to which of some identical pieces is which.
    fn hash_by_kinds(&self, position: &Position) -> u64 {
        position.slots.iter().zip(0..).fold(0, |sum: u64, (placed, slot)| {
            sum.wrapping_add(scatter(
                slot,
                self.stabiliser.kinds[usize::from(placed.piece)],
                placed.twist,
            ))
        })
    }
}
