//! Landmarks: estimates from the triangle inequality (Goldberg and Harrelson, 2005).
//!
//! With d for the least cost and L for a landmark, d(state, goal) is at least d(L, goal) −
//! d(L, state), and at least d(state, L) − d(goal, L). Both still hold if moves are counted as
//! cheaper than they are, if L is a set of states, and if great distances are cut down to one
//! value. So one column holds a landmark of every component, and a distance is kept in 16 bits.

mod number;
mod survey;

use super::{BestFirst, SearchError};
use crate::engine::budget::Budget;
use crate::engine::graph::StateId;
use crate::engine::impl_debug;
use crate::engine::store::StateTable;
use number::Number;
use std::hash::Hash;
use std::marker::PhantomData;
use survey::{Survey, filled};

/// The number of distances that fit one vector register.
const LANES: usize = 8;
type Block = [u16; LANES];
/// The most that a move counts for. No sum of 2³² such moves overflows.
const MAX_COST: f64 = 1e290;

/// Distances to a few far states, which give A* a strong estimate for any goal on one graph.
///
/// It suits many queries on a map that has no good estimate of its own, such as roads or a maze.
/// Moves may be one-way, and the graph need not be connected. Costs are integers, floats or
/// `Duration`s.
///
/// ```
/// use searchspace::costs::{BestFirst, Landmarks};
///
/// let moves = |&at: &usize| [((at + 1) % 1000, 1.5), ((at + 31) % 1000, 9.0)];
/// let landmarks = Landmarks::new(8, 0..1000, moves)?;
/// let mut search = BestFirst::new([]);
/// for (start, goal, cost) in [(0, 64, 21.0), (990, 21, 9.0)] {
///     let found = search.find([start], moves, landmarks.towards(&goal), |&at| at == goal)?;
///     assert_eq!(found.map(|(_, cost)| cost), Some(cost));
/// }
/// # Ok::<(), searchspace::costs::SearchError>(())
/// ```
#[derive(Clone)]
#[doc(alias = "ALT")]
pub struct Landmarks<S, C, N = fn(&S) -> usize> {
    table: StateTable<S, (), Option<N>>,
    rows: Rows,
    cost: PhantomData<C>,
}

/// A row for each state: its distances from the landmarks, then those to them if they differ.
#[derive(Clone)]
struct Rows {
    blocks: Vec<Block>,
    /// The blocks in a row.
    width: usize,
    /// The blocks of a row for one direction.
    each_way: usize,
    /// Distances are rounded down to multiples of this.
    unit: f64,
    /// The units by which rounding may have raised a difference of distances.
    margin: u16,
}

impl<S: Clone + Eq + Hash, C: Number> Landmarks<S, C> {
    /// Chooses `count` landmarks in each component of the graph that `states` reach, and measures
    /// their distances. 8 or 16 suit most maps.
    ///
    /// It takes about one search of the whole graph for each landmark, and 16 bytes a state for
    /// every 8 of them. Both double unless every move can be undone at the same cost.
    ///
    /// # Errors
    /// If a cost is negative or NaN, or if the graph needs more [memory](SearchError::Memory) than
    /// the system allows.
    pub fn new<I: IntoIterator<Item = (S, C)>>(
        count: usize,
        states: impl IntoIterator<Item = S>,
        mut successors: impl FnMut(&S) -> I,
    ) -> Result<Self, SearchError> {
        let budget = &mut Budget::for_process();
        let survey = Survey::new(states, &mut successors, budget)?;
        let (len, is_whole) = (survey.component.len(), survey.has_whole_costs);
        let count = count.min(len);
        let (each_way, ways) =
            (count.div_ceil(LANES), 1 + usize::from(!survey.reversed.is_empty()));
        let mut rows = Rows {
            blocks: filled(len.saturating_mul(ways * each_way), [0; LANES], budget)?,
            width: ways * each_way,
            each_way,
            unit: if is_whole { 1.0 } else { (survey.least_cost / 1e5).max(f64::MIN_POSITIVE) },
            margin: if is_whole { 0 } else { Rows::MARGIN },
        };
        // Each landmark is the state whose distances from the earlier ones have the greatest
        // product, which spreads them along the rim. A first round finds the rim, and is not kept.
        let (mut sources, mut remoteness) = (survey.firsts.clone(), filled(len, 0f32, budget)?);
        let mut search = BestFirst::new([]).numbered(len, |&id: &StateId| id as usize);
        let mut distances = filled(len, 0.0, budget)?;
        let (mut cost_cap, mut greatest) = (MAX_COST, 0f64);
        for round in 0..=count {
            // On a path of this range, each addition of a search may round down by the slack.
            let range = (4.0 * greatest).max(8.0 * cost_cap);
            let slack = if round == 0 { 0.0 } else { range * C::ROUNDING };
            let slack = if is_whole { slack.floor() } else { slack };
            let weigh = move |cost: f64| (cost.min(cost_cap) - slack).max(0.0);
            let mut spread = 0f64;
            for way in 0..ways {
                search.reset(sources.iter().copied());
                let weighed = move |(id, cost)| (id, weigh(cost));
                match way {
                    0 => search
                        .settle_all(|&id| survey.moves_from(id, &mut successors).map(weighed))?,
                    _ => search.settle_all(|&id| survey.moves_into(id).map(weighed))?,
                }
                distances.fill(f64::INFINITY);
                search.settled().for_each(|(&id, distance)| distances[id as usize] = distance);
                let reached = distances.iter().zip(&mut remoteness).filter(|at| at.0.is_finite());
                for (&distance, remoteness) in reached {
                    *remoteness += ((distance / survey.least_cost) as f32).ln();
                    greatest = greatest.max(distance);
                }
                if round == 0 {
                    spread = spread.max(shortest_half(&distances));
                } else {
                    let column = way * each_way * LANES + round - 1;
                    rows.set_column(column, distances.iter().map(|far| far.min(range)), greatest);
                }
            }
            for (id, &component) in survey.component.iter().enumerate() {
                let source = &mut sources[component as usize];
                if remoteness[id] > remoteness[*source as usize] {
                    *source = id as StateId;
                }
            }
            if round == 0 {
                remoteness.fill(0.0);
                // A wall that is written as a huge cost would make the unit too coarse for all
                // other moves. So no move counts for much more than a way across the graph.
                cost_cap = (4.0 * spread).max(256.0 * survey.least_cost).min(MAX_COST);
                greatest = 0.0;
            }
        }
        Ok(Self { table: survey.table, rows, cost: PhantomData })
    }
}

impl<S: Clone + Eq + Hash, C: Number, N: Fn(&S) -> usize> Landmarks<S, C, N> {
    /// Looks the states up in an array from here on, which is faster.
    ///
    /// # Errors
    /// [`SearchError::Numbering`] unless `number` gives each state a number of its own below
    /// `count`; [`SearchError::Memory`] if the system has no room.
    pub fn numbered<M: Fn(&S) -> usize>(
        self,
        count: usize,
        number: M,
    ) -> Result<Landmarks<S, C, M>, SearchError> {
        let mut table = StateTable::numbered(Some((count, number)));
        let budget = &mut Budget::for_process();
        for (state, ()) in self.table.iter() {
            table.intern(state.clone(), (), budget)?;
        }
        Ok(Landmarks { table, rows: self.rows, cost: PhantomData })
    }

    /// Returns an estimate of the cost from a state to `goal`, for [`astar`](crate::astar) or
    /// [`BestFirst`](super::BestFirst). With `u64` costs it also serves [`AStar`](crate::AStar),
    /// wrapped in [`Admissible`](crate::heuristic::Admissible).
    ///
    /// It is never too high for the moves that were measured, nor after some of them have closed
    /// or become dearer. For new or cheaper moves, make new landmarks. If the state or the goal is
    /// not in the graph, it is zero.
    pub fn towards(&self, goal: &S) -> impl Fn(&S) -> C + Copy + use<'_, S, C, N> {
        let goal = self.table.id(goal).map(|id| self.rows.row(id));
        #[inline(always)]
        move |state| match (self.table.id(state), goal) {
            (Some(id), Some(goal)) => C::from_f64(self.rows.lower_bound(self.rows.row(id), goal)),
            _ => C::ZERO,
        }
    }
}

/// Returns the width of the narrowest range that holds half of a sample of the distances.
fn shortest_half(distances: &[f64]) -> f64 {
    let reached = distances.iter().copied().filter(|&far| far > 0.0 && far.is_finite());
    let mut sample: Vec<_> = reached.clone().step_by(reached.count() / 1000 + 1).collect();
    sample.sort_by(f64::total_cmp);
    let widths = sample.iter().zip(&sample[sample.len() / 2..]).map(|(low, high)| high - low);
    widths.reduce(f64::min).unwrap_or(0.0)
}

impl Rows {
    /// One unit for rounding down to units, and one for the arithmetic of floats.
    const MARGIN: u16 = 2;

    /// Stores distances, in a unit that is large enough for `greatest`.
    fn set_column(&mut self, column: usize, distances: impl Iterator<Item = f64>, greatest: f64) {
        let mut shift = 0;
        while greatest / self.unit > f64::from(u16::MAX) {
            (self.unit, self.margin, shift) = (2.0 * self.unit, Self::MARGIN, shift + 1);
        }
        let units = self.blocks.as_flattened_mut();
        if shift > 0 {
            units.iter_mut().for_each(|units| *units = units.unbounded_shr(shift));
        }
        for (row, distance) in units.chunks_exact_mut(self.width * LANES).zip(distances) {
            row[column] = (distance / self.unit) as u16;
        }
    }

    #[inline(always)]
    fn row(&self, id: StateId) -> &[Block] {
        &self.blocks[id as usize * self.width..][..self.width]
    }

    #[inline(always)]
    fn lower_bound(&self, state: &[Block], goal: &[Block]) -> f64 {
        let mut most = [0; LANES];
        for from in 0..self.each_way {
            let to = from + self.width - self.each_way;
            let (ahead, behind) = ((goal[from], state[from]), (state[to], goal[to]));
            most = std::array::from_fn(|lane| {
                let ahead = ahead.0[lane].saturating_sub(ahead.1[lane]);
                ahead.max(behind.0[lane].saturating_sub(behind.1[lane])).max(most[lane])
            });
        }
        f64::from(most.into_iter().fold(0, u16::max).saturating_sub(self.margin)) * self.unit
    }
}

impl_debug!([S, C, N] Landmarks<S, C, N>:);
