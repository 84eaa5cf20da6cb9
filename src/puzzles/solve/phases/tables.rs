//! Tables of the distance to the end of a phase, each for a pair of coordinates.
//!
//! The features are cut into runs, each as long as one coordinate allows. Each of the largest gets a
//! table, whose second coordinate takes the features after it as far as they fit. On the cube, that
//! gives Kociemba's tables.

use super::coordinate::Coordinate;
use super::mask::Feature;
use super::plan::PhaseSteps;
use crate::Limit;
use crate::engine::interface::Budget;
use crate::engine::interface::os::prefer_huge_pages;
use crate::puzzles::group::points::Points;
use std::cmp::Reverse;
use std::sync::Arc;

/// The most tables that are built from one list of features.
const MAX_TABLES: usize = 4;
/// A value of a coordinate costs as much as several entries of a table. So a coordinate has at most
/// one value for this many entries.
const ENTRIES_PER_VALUE: usize = 8;
/// The most values of a coordinate of several features, so that its move table fits the cache.
const MAX_JOINED: usize = 1 << 16;
/// A large table may pass `MAX_JOINED`, with up to one value for this many of its entries.
const ENTRIES_PER_JOINED_VALUE: usize = 32;
/// A table's second coordinate is complete once this many features have been too large for it.
const MAX_MISFITS: usize = 3;
/// Another second coordinate is tried if the table could be this many times as large.
const MAX_WASTE: usize = 16;
/// The least `strength` of a table that is kept. A weaker one costs more time than it saves.
const MIN_STRENGTH: f64 = 2.0;
/// The entry for a position that is at least this far from the end of the phase, or cannot reach it.
const FAR: u8 = u8::MAX;

pub(super) struct Table {
    pub(super) coordinates: [Arc<Coordinate>; 2],
    /// The distances, indexed by the first coordinate and then the second.
    pub(super) distances: Vec<u8>,
    /// The number of entries that can be solved, divided by the number that end the phase.
    strength: f64,
}

pub(super) struct TableBuilder<'a> {
    pub(super) phase: &'a PhaseSteps,
    pub(super) steps: &'a [Points],
    pub(super) keys: &'a [u64],
    /// The most entries of one table.
    pub(super) entries: usize,
}

impl TableBuilder<'_> {
    /// Adds the tables for `features`, and puts the strongest first.
    pub(super) fn build(
        &self,
        features: &[Feature],
        tables: &mut Vec<Table>,
        budget: &mut Budget<'_>,
    ) -> Result<(), Limit> {
        let runs = self.runs(features, budget)?;
        for (range, first) in &runs {
            let others = features[range.end..].iter().chain(&features[..range.start]);
            let room = self.entries / first.len();
            let (mut second, joined) = self.join(&mut others.clone(), room, MAX_MISFITS, budget)?;
            let is_whole = range.len() + joined == features.len();
            // A small feature may have taken the place of a large one.
            for skipped in 1..MAX_MISFITS {
                if !is_whole && second.len() * MAX_WASTE < room {
                    let mut rest = others.clone().skip(skipped);
                    let (mut other, _) = self.join(&mut rest, room, MAX_MISFITS, budget)?;
                    if other.len() > second.len() {
                        std::mem::swap(&mut other, &mut second);
                    }
                    budget.release(other.bytes());
                }
            }
            let known = runs.iter().find(|run| run.1.stickers == second.stickers);
            let second = known.map_or_else(|| Arc::new(second), |run| run.1.clone());
            tables.push(Table::new([first.clone(), second], self.phase, budget)?);
            if is_whole {
                break;
            }
        }
        tables.retain(|table| table.strength >= MIN_STRENGTH);
        tables.sort_by(|a, b| b.strength.total_cmp(&a.strength));
        Ok(())
    }

    /// Adds a table for each small component that the later steps cannot arrange freely within its
    /// classes. It has all the component's `pieces`, so it sees parities and the like, which the
    /// features of the `classes` miss.
    pub(super) fn build_exact(
        &self,
        [pieces, classes]: [&[Feature]; 2],
        tables: &mut Vec<Table>,
        budget: &mut Budget<'_>,
    ) -> Result<(), Limit> {
        let most = MAX_JOINED.min(self.entries);
        for own in pieces.chunk_by(|a, b| a.component == b.component) {
            let is_own = |feature: &&Feature| feature.component == own[0].component;
            let new = |features: Vec<&Feature>, budget: &mut Budget<'_>| {
                Coordinate::new(&features, self.steps, self.keys, most, budget)
            };
            let Some(first) = new(own.iter().collect(), budget)? else { continue };
            budget.reserve_bytes(first.bytes())?;
            let masked =
                new(classes.iter().filter(is_own).collect(), budget)?.map_or(0, |it| it.len());
            let mut others = classes.iter().filter(|it| !is_own(it));
            let (second, _) =
                self.join(&mut others, self.entries / first.len(), MAX_MISFITS, budget)?;
            let strength_of_mask = (masked * second.len()) as f64;
            let table = Table::new([first, second].map(Arc::new), self.phase, budget)?;
            if table.strength > strength_of_mask {
                tables.push(table);
            } else {
                budget.release(table.bytes());
            }
        }
        tables.sort_by(|a, b| b.strength.total_cmp(&a.strength));
        Ok(())
    }

    /// Returns the largest runs of features within one component.
    fn runs(&self, features: &[Feature], budget: &mut Budget<'_>) -> Result<Vec<Run>, Limit> {
        let mut runs: Vec<Run> = Vec::new();
        let mut start = 0;
        while let Some(first) = features.get(start) {
            let mut rest =
                features[start..].iter().take_while(|it| it.component == first.component);
            let (coordinate, joined) = self.join(&mut rest, self.entries, 1, budget)?;
            runs.push((start..start + joined, Arc::new(coordinate)));
            runs.sort_by_key(|run| Reverse(run.1.len()));
            if let Some((_, least)) = runs.pop_if(|run| run.1.len() == 1) {
                budget.release(least.bytes());
            }
            runs.drain(runs.len().min(MAX_TABLES)..).for_each(|run| budget.release(run.1.bytes()));
            start += joined.max(1);
        }
        Ok(runs)
    }

    /// Returns a reserved coordinate of at most `room` values, and how many of `features` it has.
    /// It takes them in order, until `misfits` of them have been too large.
    fn join(
        &self,
        features: &mut dyn Iterator<Item = &Feature>,
        room: usize,
        mut misfits: usize,
        budget: &mut Budget<'_>,
    ) -> Result<(Coordinate, usize), Limit> {
        let alone = room.min(self.entries / ENTRIES_PER_VALUE);
        let together = alone.min(MAX_JOINED.max(self.entries / ENTRIES_PER_JOINED_VALUE));
        let new = |features: &[&Feature], most, budget: &mut Budget<'_>| {
            Coordinate::new(features, self.steps, self.keys, most, budget)
        };
        let mut joined = Vec::new();
        let mut coordinate = new(&joined, 1, budget)?.expect("it has one value");
        budget.reserve_bytes(coordinate.bytes())?;
        while let Some(feature) = features.next().filter(|_| misfits > 0) {
            let most = if coordinate.len() == 1 { alone } else { together };
            joined.push(feature);
            if let Some(larger) = new(&joined, most, budget)? {
                budget.resize(coordinate.bytes(), larger.bytes())?;
                coordinate = larger;
            } else {
                joined.pop();
                misfits -= 1;
            }
        }
        Ok((coordinate, joined.len()))
    }
}

/// A range of neighbouring features in a list, with their coordinate.
type Run = (std::ops::Range<usize>, Arc<Coordinate>);

impl Table {
    fn new(
        coordinates: [Arc<Coordinate>; 2],
        phase: &PhaseSteps,
        budget: &mut Budget<'_>,
    ) -> Result<Self, Limit> {
        let entries = coordinates[0].len() * coordinates[1].len();
        budget.reserve_bytes(entries)?;
        let mut distances = Vec::new();
        distances.try_reserve_exact(entries).map_err(|_| Limit::Memory)?;
        prefer_huge_pages(distances.spare_capacity_mut(), false);
        while distances.len() < entries {
            budget.tick(coordinates[1].len())?;
            distances.resize(distances.len() + coordinates[1].len(), FAR);
        }
        let mut table = Self { coordinates, distances, strength: 0.0 };
        let goals = budget.scope(|budget| table.mark_goals(phase, budget))?;
        let reached = budget.scope(|budget| table.fill(phase, goals, budget))?;
        table.strength = reached as f64 / goals as f64;
        Ok(table)
    }

    /// Gives distance 0 to each entry that the later steps reach from the goal. Returns their number.
    fn mark_goals(&mut self, phase: &PhaseSteps, budget: &mut Budget<'_>) -> Result<usize, Limit> {
        self.distances[0] = 0;
        let (mut stack, mut goals) = (vec![[0, 0]], 0);
        while let Some(values) = stack.pop() {
            budget.tick(phase.later.len())?;
            goals += 1;
            for power in &phase.later {
                let after = |values, _| self.after(values, power.step, phase.steps.len());
                let next = (0..power.times).fold(values, after);
                let index = self.index(next);
                if std::mem::replace(&mut self.distances[index], 0) != 0 {
                    budget.push(&mut stack, next)?;
                }
            }
        }
        Ok(goals)
    }

    /// Works out the other distances, layer by layer. Returns how many entries have one.
    fn fill(
        &mut self,
        phase: &PhaseSteps,
        goals: usize,
        budget: &mut Budget<'_>,
    ) -> Result<usize, Limit> {
        let ([first, second], distances) = (&self.coordinates, &mut self.distances[..]);
        let (steps, width) = (phase.steps.len(), second.len());
        let backward = [first.backward(steps, budget)?, second.backward(steps, budget)?];
        let has_unit_costs = phase.steps.iter().all(|step| step.word.len() == 1);
        let mut counts = [0; FAR as usize + 1];
        (counts[0], counts[usize::from(FAR)]) = (goals, distances.len() - goals);
        let mut rows = Vec::new();
        for depth in 0..FAR - 1 {
            let (layer, far) = (counts[usize::from(depth)], counts[usize::from(FAR)]);
            if layer == 0 || (far == 0 && has_unit_costs) {
                continue;
            }
            // Late on, it is quicker to look for a way into the layer from each entry that is left.
            let pulls = has_unit_costs && far < 3 * layer;
            let (wanted, [moves, columns]) = match pulls {
                true => (FAR, [&first.moves, &second.moves]),
                false => (depth, [&backward[0], &backward[1]]),
            };
            for (start, moves) in (0..).step_by(width).zip(moves.chunks(steps)) {
                budget.tick(width)?;
                if !distances[start..start + width].contains(&wanted) {
                    continue;
                }
                rows.clear();
                rows.extend(moves.iter().zip(&phase.steps).map(|(&value, step)| {
                    let further = (usize::from(depth) + step.word.len()).min(FAR.into());
                    (value as usize * width, further as u8)
                }));
                for (at, columns) in (start..).zip(columns.chunks_exact(steps)) {
                    if distances[at] != wanted {
                        continue;
                    }
                    let mut neighbours =
                        rows.iter().zip(columns).map(|(row, &to)| (row.0 + to as usize, row.1));
                    let mut lower = |distances: &mut [u8], at: usize, new: u8| {
                        counts[usize::from(std::mem::replace(&mut distances[at], new))] -= 1;
                        counts[usize::from(new)] += 1;
                    };
                    if !pulls {
                        for (other, further) in neighbours {
                            if further < distances[other] {
                                lower(distances, other, further);
                            }
                        }
                    } else if neighbours.any(|(other, _)| distances[other] == depth) {
                        lower(distances, at, depth + 1);
                    }
                }
            }
        }
        Ok(distances.len() - counts[usize::from(FAR)])
    }

    /// Returns the values after `step`. `steps` is the number of steps in the phase.
    #[inline(always)]
    pub(super) fn after(&self, [a, b]: [u32; 2], step: usize, steps: usize) -> [u32; 2] {
        let [first, second] = &self.coordinates;
        [first.moves[a as usize * steps + step], second.moves[b as usize * steps + step]]
    }

    #[inline(always)]
    pub(super) fn index(&self, [a, b]: [u32; 2]) -> usize {
        a as usize * self.coordinates[1].len() + b as usize
    }

    /// Returns a position's values. `None` if the steps cannot solve it.
    #[inline]
    pub(super) fn values(&self, keys: &[u64], places: &[u32]) -> Option<[u32; 2]> {
        Some([self.coordinates[0].value(keys, places)?, self.coordinates[1].value(keys, places)?])
    }

    pub(super) fn bytes(&self) -> usize {
        self.distances.len() + self.coordinates[0].bytes() + self.coordinates[1].bytes()
    }
}
