//! Solves any puzzle of pieces in slots by a stabiliser chain of short words (Minkwitz, "An
//! algorithm for solving the factorization problem in permutation groups", 1998).
//!
//! The slots are put in an order, the *base*. Each has a level of the `table`, whose words bring
//! its piece home and leave the earlier slots alone. `seeds` and `pool` find words that change few
//! slots, and choose the base to suit them. `training` fills the table and shortens its words, and
//! `beam` picks one from each level, and allows for costly `parities`. `stabiliser` deals with
//! pieces that look the same, and `ring` sorts a long ring of pieces beforehand.
//!
//! A path is right because each entry is the product of its word. Only the exact [`Group`] says that
//! there is none.

mod alphabet;
mod arithmetic;
mod beam;
mod element;
mod parities;
mod pool;
mod powers;
mod ring;
mod seeds;
mod shape;
mod stabiliser;
mod table;
mod training;

use crate::Limit;
use crate::engine::interface::solver::{PuzzleAnswer, PuzzleTask};
use crate::engine::interface::subtree::Route;
use crate::engine::interface::{Budget, Instant};
use crate::puzzles::family::{PieceSource, PuzzleFamily};
use crate::puzzles::group::{Group, PieceModel, RandomElements, Transformation, matching};
use crate::puzzles::solve::PuzzleMethod;
use alphabet::{Alphabet, Word};
use arithmetic::WordArithmetic;
use beam::{LevelBeam, Stage};
use element::Position;
use parities::Parities;
use ring::Ring;
use shape::{Effort, Shape};
use stabiliser::{GoalStabiliser, Pieces};
use std::sync::Arc;
use std::time::Duration;
use training::TrainedChain;

type HashMap<K, V> = std::collections::HashMap<K, V, foldhash::fast::FixedState>;
type HashSet<T> = std::collections::HashSet<T, foldhash::fast::FixedState>;

/// The work of the beam for one problem.
const BEAM_WORK: Effort = Effort { per_cell: 16_000, most: 40 << 20 };
const MAX_WIDTH: usize = 1 << 20;

/// The method for one puzzle. It gives up if that has illegal positions.
struct WordChain {
    source: PieceSource,
    /// The cells of the goal that is most likely to be asked for.
    usual_goal: Vec<u8>,
    parts: Option<(Alphabet, Tables)>,
}

/// All that is kept beside the alphabet. Each part is made when it is first needed.
struct Tables {
    /// The puzzle without its moves, which the alphabet has.
    model: PieceModel,
    shape: Arc<Shape>,
    random: RandomElements,
    /// The exact group, and the memory that it takes.
    group: Option<(Group, usize)>,
    chain: Option<TrainedChain>,
    /// What the beam has computed from the current chain, and the memory that it takes.
    guide: Option<(Vec<Stage>, Parities, usize)>,
    /// The stabiliser of the last goal.
    stabiliser: Option<GoalStabiliser>,
}

/// Returns the method for a family that has a piece model.
pub(crate) fn puzzle_method(family: &dyn PuzzleFamily, usual_goal: &[u8]) -> Box<dyn PuzzleMethod> {
    let source = family.piece_source().expect("the family has a piece model");
    Box::new(WordChain { source, usual_goal: usual_goal.to_vec(), parts: None })
}

impl WordChain {
    fn set_up(&self, budget: &mut Budget<'_>) -> Result<(Alphabet, Tables), Limit> {
        let PieceSource { family, moves, slots } = &self.source;
        budget.reserve_bytes(moves * Transformation::bytes(*slots))?;
        let mut model = family.piece_model().expect("a source has a model");
        model.rotations = Vec::new();
        let alphabet =
            Alphabet::new(model.moduli.clone(), std::mem::take(&mut model.moves), budget)?;
        budget.reserve_bytes(2 * alphabet.generator_bytes())?;
        let generators = alphabet.generators();
        let shape = Arc::new(Shape::new(&model.moduli, &generators));
        let mut random = RandomElements::new(&generators, &model.moduli);
        random.mix(budget)?;
        let tables = Tables {
            model,
            shape,
            random,
            group: None,
            chain: None,
            guide: None,
            stabiliser: None,
        };
        Ok((alphabet, tables))
    }
}

impl PuzzleMethod for WordChain {
    fn solve(
        &mut self,
        task: &PuzzleTask<'_>,
        budget: &mut Budget<'_>,
    ) -> Result<PuzzleAnswer, Limit> {
        if self.bytes() > budget.bytes_left() / 4 * 3 {
            self.parts = None;
        }
        if self.parts.is_none() {
            self.parts = Some(budget.scope(|budget| self.set_up(budget))?);
        }
        budget.reserve_bytes(self.bytes())?;
        let (alphabet, tables) = self.parts.as_mut().expect("it was just set up");
        if !tables.model.illegal.is_empty() {
            return Ok(PuzzleAnswer::GaveUp(None));
        }
        // For copies of the generators, and of the source of random elements.
        budget.reserve_bytes(2 * alphabet.generator_bytes())?;
        let arith = &mut WordArithmetic::new(alphabet, budget, 0);
        let Some(moves) = tables.solve(task, &self.usual_goal, arith)? else {
            return Ok(PuzzleAnswer::Unreachable);
        };
        Ok(PuzzleAnswer::Found { route: Route { start: 0, moves }, is_shortest: false })
    }

    fn bytes(&self) -> usize {
        self.parts.as_ref().map_or(0, |(alphabet, tables)| {
            alphabet.bytes() + alphabet.generator_bytes() + tables.bytes()
        })
    }
}

impl Tables {
    fn bytes(&self) -> usize {
        self.shape.bytes()
            + self.group.as_ref().map_or(0, |group| group.1)
            + self.chain.as_ref().map_or(0, TrainedChain::bytes)
            + self.guide.as_ref().map_or(0, |guide| guide.2)
            + self.stabiliser.as_ref().map_or(0, GoalStabiliser::bytes)
    }

    fn row(&self, cells: &[u8]) -> Pieces {
        let signs = self.model.pieces(cells).into_iter().map(|piece| (piece.kind, piece.twist));
        let moduli = self.model.slots().map(|(slot, orbit)| orbit.kinds[usize::from(cells[slot])]);
        Pieces { signs: signs.collect(), moduli: moduli.collect() }
    }

    /// Returns, for each slot, how many pieces in its component are of the kind that it has.
    fn kind_counts(&self, row: &Pieces) -> Vec<usize> {
        let mut counts = vec![0; row.signs.len()];
        for slots in &self.shape.components {
            let mut by_kind = [0; 256];
            slots.iter().for_each(|&slot| by_kind[usize::from(row.signs[slot].0)] += 1);
            slots.iter().for_each(|&slot| counts[slot] = by_kind[usize::from(row.signs[slot].0)]);
        }
        counts
    }

    /// Marks the slots that a partial goal does not care about: in each component, those of the one
    /// commonest kind, if that has no twist. Last in the base, they need no words.
    fn spare_slots(&self, goal: &Pieces) -> Vec<bool> {
        let counts = self.kind_counts(goal);
        let mut is_spare = vec![false; counts.len()];
        for slots in &self.shape.components {
            let most = slots.iter().map(|&slot| counts[slot]).max().unwrap_or(0);
            let common =
                slots.iter().filter(|&&slot| counts[slot] == most && goal.moduli[slot] == 1);
            if most > 1 && common.clone().count() == most {
                common.for_each(|&slot| is_spare[slot] = true);
            }
        }
        is_spare
    }

    fn solve(
        &mut self,
        task: &PuzzleTask<'_>,
        usual_goal: &[u8],
        arith: &mut WordArithmetic,
    ) -> Result<Option<Vec<u32>>, Limit> {
        let (start, goal) = (self.row(task.starts[0]), self.row(task.goals[0]));
        let moduli = self.model.moduli.clone();
        let hides_some = goal.moduli != moduli || self.kind_counts(&goal).iter().any(|&it| it > 1);
        let element = if hides_some {
            let group = group(&mut self.group, arith)?;
            stabiliser::element_between(group, (&start, &goal), &mut self.random.clone(), arith)?
        } else {
            matching(&self.shape.component_of, (&start.signs, &goal.signs), &moduli)
        };
        let Some(element) = element.filter(|_| !arith.alphabet.steps.is_empty()) else {
            return Ok(None);
        };
        let position = Position::new(&element.inverse(&moduli), &moduli);

        if self.chain.is_none() {
            let is_spare = self.spare_slots(&self.row(usual_goal));
            self.chain =
                Some(TrainedChain::new(&self.shape, &is_spare, &mut self.random.clone(), arith)?);
        }
        let chain = self.chain.as_mut().expect("it was just made");
        if self.stabiliser.as_ref().is_none_or(|stabiliser| stabiliser.goal != goal) {
            arith.budget.release(self.stabiliser.take().as_ref().map_or(0, GoalStabiliser::bytes));
            self.stabiliser = Some(match &self.group {
                Some((group, _)) if hides_some => GoalStabiliser::new(
                    goal,
                    (&chain.table, group),
                    &mut self.random.clone(),
                    arith,
                )?,
                _ => GoalStabiliser::none(goal, &chain.table),
            });
        }
        let stabiliser = self.stabiliser.as_ref().expect("they were just made");
        loop {
            if self.guide.is_none() {
                let (before, table) = (arith.budget.bytes(), &chain.table);
                let (stages, parities) = (Stage::all(table, arith)?, Parities::new(table, arith)?);
                self.guide = Some((stages, parities, arith.budget.bytes() - before));
            }
            let (stages, parities, _) = self.guide.as_ref().expect("it was just made");
            let beam = LevelBeam {
                table: &chain.table,
                stages,
                parities,
                openings: &chain.openings,
                stabiliser,
            };
            let ring = Ring::find(chain.moves(arith));
            if let Some(moves) = search(&beam, ring, &position, task.improve, arith)? {
                return Ok(Some(moves));
            }
            if !group(&mut self.group, arith)?.contains(&element) {
                return Ok(None);
            }
            arith.budget.release(self.guide.take().map_or(0, |guide| guide.2));
            chain.extend(arith)?;
        }
    }
}

/// Returns the exact group, which on some large puzzles takes far longer than the chain.
fn group<'a>(
    kept: &'a mut Option<(Group, usize)>,
    arith: &mut WordArithmetic,
) -> Result<&'a Group, Limit> {
    if kept.is_none() {
        let before = arith.budget.bytes();
        let group =
            Group::within(&arith.alphabet.moduli, &arith.alphabet.generators(), arith.budget)?;
        *kept = Some((group, arith.budget.bytes() - before));
    }
    Ok(&kept.as_ref().expect("it was just made").0)
}

/// Runs a beam, and then wider ones while `improve` lasts. Returns the moves.
fn search(
    beam: &LevelBeam<'_>,
    ring: Option<Ring<'_>>,
    position: &Position,
    improve: Duration,
    arith: &mut WordArithmetic,
) -> Result<Option<Vec<u32>>, Limit> {
    let widest =
        (arith.budget.bytes_left() / 2 / (beam.bytes(1) - beam.bytes(0))).clamp(1, MAX_WIDTH);
    let mut width =
        (BEAM_WORK.of(beam.table.shape.cells()) / beam.work_per_width()).clamp(1, widest);
    let run = |(opening, position): &(Word, Position), width, arith: &mut WordArithmetic| {
        arith.budget.reserve_bytes(beam.bytes(width))?;
        let word = beam.search(opening, position, width, arith);
        arith.budget.release(beam.bytes(width));
        word
    };
    let began = (!improve.is_zero()).then(Instant::now);
    let mut start = (Word::default(), position.clone());
    let Some(mut best) = run(&start, width, arith)? else { return Ok(None) };
    let mut last = began.map_or(Duration::ZERO, |began| began.elapsed());
    if let Some(ring) = ring {
        let mut position = position.clone();
        let sorted = (ring.sort(&mut position, arith)?, position);
        if let Some(word) = run(&sorted, width, arith)?.filter(|word| word.cost < best.cost) {
            (start, best) = (sorted, word);
        }
    }
    // The word is spelt out at once, since the time may be up later.
    let mut moves = arith.alphabet.spell(&best, arith.budget)?;
    let Some(improving) = began.map(|_| Instant::now()) else { return Ok(Some(moves)) };
    // Each run takes about twice as long as the last. The general shortening gets what is left.
    while width < widest && improving.elapsed() + last * 3 < improve {
        let began = Instant::now();
        width = widest.min(2 * width);
        let spelt = run(&start, width, arith).and_then(|word| {
            word.map(|word| arith.alphabet.spell(&word, arith.budget)).transpose()
        });
        match spelt {
            Ok(Some(other)) if other.len() < moves.len() => moves = other,
            Ok(_) => {}
            Err(Limit::Cancelled) => return Err(Limit::Cancelled),
            Err(_) => break,
        }
        last = began.elapsed();
    }
    Ok(Some(moves))
}

#[cfg(all(test, feature = "twisty"))]
mod tests;
