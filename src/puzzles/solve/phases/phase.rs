//! One phase: a depth-first search for its solutions of a given length, under tables that grow.

use super::mask::{features, mask};
use super::plan::Plan;
use super::stickers::{Goal, Stickers};
use super::tables::{Table, TableBuilder};
use crate::Limit;
use crate::engine::interface::{Budget, CanonicalSequences};
use crate::puzzles::group::Group;
use crate::puzzles::group::points::{Points, identity};
use crate::puzzles::solve::DuplicateRule;

/// The sizes through which a table grows, as powers of 2.
const TABLE_BITS: [u32; 6] = [11, 14, 17, 20, 23, 26];
/// A search counts its work in children that it looks up. One of those takes as long as following
/// this many steps while a table is built.
const STEPS_PER_WORK: u64 = 4;
/// Visiting an entry while a table is built takes as long as following this many steps from it.
const STEPS_PER_ENTRY: usize = 8;
/// The most sequences that are tried to build the move automaton, times the slots.
const MAX_TRIED_SLOTS: usize = 1 << 22;
/// The most sequences of three or more steps that are tried to build the move automaton.
const MAX_LONG_SEQUENCES: usize = 1 << 11;
/// The work limit for matching identical pieces in one test of group membership, in slots visited.
const BACKTRACKING_WORK: usize = 1 << 17;
/// The mask is too coarse if it lets through this many positions that the later phases cannot solve,
/// for each one that they can.
const MAX_MISSES: u64 = 16;

/// The puzzle and the goal of a search.
#[derive(Clone, Copy)]
pub(super) struct Context<'a> {
    pub(super) plan: &'a Plan,
    pub(super) stickers: &'a Stickers,
    pub(super) goal: &'a Goal,
}

/// A position that waits to be expanded.
#[derive(Clone, Copy)]
struct Node {
    step: u32,
    state: u32,
    depth: u32,
    /// The number of moves that are left to make.
    left: u32,
}

pub(super) struct Phase {
    pub(super) index: usize,
    steps: Vec<Points>,
    /// The mask: the class of each sticker.
    classes: Points,
    /// The group of the next phase's steps, if there is a next phase.
    later_group: Option<Group>,
    costs: Vec<u32>,
    automaton: CanonicalSequences,
    /// For each state of the automaton, the steps that may follow, as a set of bits.
    may_follow: Vec<u64>,
    /// For each length that is left, the steps that fit it, as a set of bits. The last set is full.
    may_fit: Vec<u64>,
    tables: Vec<Table>,
    /// The largest size of table that it has built, or tried to build.
    entries: usize,
    /// The work of all its searches.
    pub(super) work: u64,
    /// The part of `work` that was done before the current search.
    pub(super) earlier_work: u64,
    /// How often the test of membership has passed and failed.
    hits: u64,
    misses: u64,
    is_mask_coarse: bool,

    stack: Vec<Node>,
    path: Vec<u32>,
    /// The coordinates along the path, indexed by the depth and then the table.
    values: Vec<[u32; 2]>,
    /// The places before the path and after each step, as far as they have been needed.
    trail: Points,
    buffer_bytes: usize,
}

impl Phase {
    /// Sets up the phase with this index, with no tables yet, and reserves its memory.
    pub(super) fn new(
        Context { plan, stickers, goal }: Context<'_>,
        index: usize,
        budget: &mut Budget<'_>,
    ) -> Result<Self, Limit> {
        let (model, own) = (&plan.model, &plan.phases[index]);
        let steps_of = |index: usize| {
            let steps = plan.phases.get(index).into_iter().flat_map(|phase| &phase.steps);
            Vec::from_iter(steps.map(|step| step.transformation.clone()))
        };
        let maps = |steps: &[_]| Vec::from_iter(steps.iter().map(|it| stickers.map(model, it)));
        budget.reserve_bytes(3 * own.steps.len() * Stickers::map_bytes(model))?;
        let (steps, later) = (steps_of(index), steps_of(index + 1));
        let later_group = (!later.is_empty()).then(|| Group::within(&model.moduli, &later, budget));

        // Another order of the same steps may pass through an illegal position.
        let is_free = model.illegal.is_empty();
        let rule = if is_free { DuplicateRule::Every } else { DuplicateRule::Shortcut };
        let pairs = (MAX_TRIED_SLOTS / (model.moduli.len() + 64)).min(budget.bytes_left() / 256);
        let tries = [pairs, pairs.min(MAX_LONG_SEQUENCES)];
        let automaton = CanonicalSequences::refusing(rule, &model.moduli, &steps, tries);
        budget.reserve_bytes(3 * size_of_val(&*automaton.transitions))?;
        let costs: Vec<_> = own.steps.iter().map(|step| step.word.len() as u32).collect();
        // A step of the next phase is never the last, since the solution without it is found first.
        let mut least = costs.clone();
        own.later.iter().for_each(|power| least[power.step] += u32::from(power.times == 1));
        let follows = |state, step| automaton.next(state, step as u32).is_some();
        let lengths = 1 + least.iter().max().unwrap_or(&0);
        Ok(Self {
            index,
            classes: mask(&goal.colours, &maps(&later)),
            later_group: later_group.transpose()?,
            may_follow: sets(automaton.state_count(), steps.len(), &follows),
            may_fit: sets(lengths, steps.len(), &|left, step| least[step] <= left),
            costs,
            automaton,
            steps: maps(&steps),
            tables: Vec::new(),
            entries: 0,
            work: 0,
            earlier_work: 0,
            hits: 0,
            misses: 0,
            is_mask_coarse: false,
            stack: Vec::new(),
            path: Vec::new(),
            values: Vec::new(),
            trail: Vec::new(),
            buffer_bytes: 0,
        })
    }

    /// Returns the memory that it has gained since `new`.
    pub(super) fn grown_bytes(&self) -> usize {
        self.buffer_bytes + self.tables.iter().map(Table::bytes).sum::<usize>()
    }

    /// Builds larger tables, if they cost no more than `work` and fit. If the plan gives their size,
    /// it builds those once.
    pub(super) fn grow(
        &mut self,
        Context { plan, stickers, goal }: Context<'_>,
        work: u64,
        budget: &mut Budget<'_>,
    ) -> Result<(), Limit> {
        let affordable = work * STEPS_PER_WORK / (self.steps.len() + STEPS_PER_ENTRY) as u64;
        let sizes = TABLE_BITS.map(|bits| 1usize << bits);
        let is_due = |&size: &usize| size as u64 <= affordable;
        let preset = plan.table_bits.get(self.index).map(|bits| 1usize << bits);
        let due = preset.or_else(|| sizes.into_iter().rfind(is_due));
        let Some(entries) = due.filter(|&size| size > self.entries) else { return Ok(()) };
        self.is_mask_coarse |= self.misses > MAX_MISSES * (self.hits + 1);
        let (phase, steps) = (&plan.phases[self.index], &self.steps[..]);
        let build = |budget: &mut Budget<'_>| {
            let mut tables = Vec::new();
            let mut builder = TableBuilder { phase, steps, keys: &stickers.keys, entries };
            let [pieces, classes] =
                [&goal.colours, &self.classes].map(|it| features(stickers, it, steps));
            builder.build(&classes, &mut tables, budget)?;
            if self.is_mask_coarse || (preset.is_some() && self.later_group.is_some()) {
                builder.build_exact([&pieces, &classes], &mut tables, budget)?;
            }
            // Tables of the pieces themselves prune more than those of their classes, since the later
            // steps reach only some of their values. Listing those is slow, so these tables are smaller.
            if self.is_mask_coarse {
                builder.entries /= 8;
                builder.build(&pieces, &mut tables, budget)?;
            }
            Ok(tables)
        };
        // The searches need some room too.
        let room = budget.bytes_left() - budget.bytes_left() / 4;
        let built = budget.within_bytes(room, |budget| budget.scope(build));
        match built {
            Ok(tables) => {
                budget.release(self.grown_bytes());
                (self.tables, self.entries) = (tables, entries);
                if budget.reserve_bytes(self.grown_bytes()).is_err() {
                    self.tables.clear();
                    budget.reserve_bytes(self.grown_bytes())?;
                }
            }
            Err(Limit::Memory) => self.entries = entries,
            Err(limit) => {
                (self.work, self.earlier_work) = (0, 0);
                return Err(limit);
            }
        }
        Ok(())
    }

    /// Returns a lower bound on the length of a solution, or `None` if there is no solution.
    pub(super) fn lower_bound(&self, keys: &[u64], places: &[u32]) -> Option<usize> {
        self.tables.iter().try_fold(0, |bound, table| {
            Some(usize::from(table.distances[table.index(table.values(keys, places)?)]).max(bound))
        })
    }

    /// Begins to list the solutions of this length.
    pub(super) fn begin(
        &mut self,
        keys: &[u64],
        places: &[u32],
        length: usize,
        budget: &mut Budget<'_>,
    ) -> Result<(), Limit> {
        budget.tick(1)?;
        self.work += (places.len() + length) as u64;
        let (steps, tables) = (self.steps.len(), self.tables.len());
        let words = 4 * steps + 2 * tables + places.len() + 1;
        budget.grow_reservation(&mut self.buffer_bytes, 2 * (length + 1) * words * 4)?;
        self.stack.clear();
        self.path.clear();
        self.trail.clear();
        self.trail.extend_from_slice(places);
        self.values.resize(self.values.len().max((length + 1) * tables), [0; 2]);
        for (values, table) in self.values.iter_mut().zip(&self.tables) {
            let Some(own) = table.values(keys, places) else { return Ok(()) };
            *values = own;
        }
        self.stack.push(Node { step: 0, state: 0, depth: 0, left: length as u32 });
        Ok(())
    }

    /// Goes on to the next sequence that puts the mask right. Returns `false` if there is none, or
    /// its work has reached `max_work`.
    pub(super) fn advance(
        &mut self,
        context: Context<'_>,
        max_work: u64,
        budget: &mut Budget<'_>,
    ) -> Result<bool, Limit> {
        let has_rules = !context.plan.model.illegal.is_empty();
        while let Some(node) = self.stack.pop().filter(|_| self.work < max_work) {
            budget.expand_one()?;
            if node.depth > 0 {
                self.path.truncate(node.depth as usize - 1);
                self.path.push(node.step);
                self.trail.truncate(node.depth as usize * self.classes.len());
            }
            if (has_rules || node.left == 0) && !self.replay(context) {
                continue;
            }
            if node.left > 0 {
                budget.count_generated(self.expand(node));
                continue;
            }
            let is_home = |(&place, &class): (&u32, &u32)| self.classes[place as usize] == class;
            if self.places().iter().zip(&self.classes).all(is_home) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Pushes the children that no table rules out. Returns how many it has tried.
    #[inline(always)]
    fn expand(&mut self, node: Node) -> u64 {
        let (steps, tables, depth) = (self.steps.len(), self.tables.len(), node.depth as usize);
        let words = steps.div_ceil(64);
        let fitting = (node.left as usize * words).min(self.may_fit.len() - words);
        let mut tried = 0;
        for word in (0..words).rev() {
            let mut children =
                self.may_follow[node.state as usize * words + word] & self.may_fit[fitting + word];
            tried += u64::from(children.count_ones());
            for (at, table) in (depth * tables..).zip(&self.tables) {
                if depth > 0 {
                    let before = self.values[at - tables];
                    self.values[at] = table.after(before, node.step as usize, steps);
                }
                let ([first, second], [a, b]) = (&table.coordinates, self.values[at]);
                let rows = &first.moves[a as usize * steps..][..steps];
                let columns = &second.moves[b as usize * steps..][..steps];
                let (width, distances, costs) =
                    (second.len(), &table.distances, &self.costs[..steps]);
                // This loop does not branch on what it loads, so that the cache misses overlap.
                let mut rest = std::mem::take(&mut children);
                while rest != 0 {
                    let (bit, step) =
                        (rest & rest.wrapping_neg(), 64 * word + rest.trailing_zeros() as usize);
                    let distance = distances[rows[step] as usize * width + columns[step] as usize];
                    children |= bit * u64::from(u32::from(distance) + costs[step] <= node.left);
                    rest ^= bit;
                }
                if children == 0 {
                    break;
                }
            }
            while let Some(bit) = children.checked_ilog2() {
                children ^= 1 << bit;
                let step = 64 * word + bit as usize;
                self.stack.push(Node {
                    step: step as u32,
                    state: self.automaton.transitions[node.state as usize * steps + step],
                    depth: node.depth + 1,
                    left: node.left - self.costs[step],
                });
            }
        }
        self.work += tried + 4;
        tried
    }

    /// Extends the trail along the path. Returns whether all its positions are legal.
    fn replay(&mut self, Context { plan, stickers, goal }: Context<'_>) -> bool {
        let (len, rules) = (self.classes.len(), &plan.model.illegal);
        for &step in &self.path[self.trail.len() / len - 1..] {
            let end = self.trail.len();
            self.trail.extend_from_within(end - len..);
            let places = &mut self.trail[end..];
            for &index in &plan.phases[self.index].steps[step as usize].word {
                self.work += 1 + len as u64 / 8;
                let map = &stickers.moves[index as usize];
                places.iter_mut().for_each(|place| *place = map[*place as usize]);
                if !rules.is_empty() {
                    self.work += (len + rules.len()) as u64 / 4;
                    let row = stickers.row(goal, places);
                    if rules.iter().any(|&(slot, kind)| row[slot].0 == kind) {
                        return false;
                    }
                }
            }
        }
        true
    }

    /// Returns the position after the sequence that `advance` has found.
    #[inline]
    pub(super) fn places(&self) -> &[u32] {
        &self.trail[self.trail.len() - self.classes.len()..]
    }

    /// Returns the puzzle's moves in that sequence.
    pub(super) fn word(&self, plan: &Plan) -> impl Iterator<Item = u32> {
        let steps = &plan.phases[self.index].steps;
        self.path.iter().flat_map(|&step| &steps[step as usize].word).copied()
    }

    /// Returns whether the later steps can certainly solve that position, but for illegal ones on
    /// the way.
    pub(super) fn is_done(&mut self, Context { plan, stickers, goal }: Context<'_>) -> bool {
        let Some(group) = &self.later_group else { return true };
        let from = stickers.row(goal, self.places());
        let to = stickers.row(goal, &identity(self.classes.len()));
        let orbits = &plan.model.orbits;
        let modulus = |slot: usize| {
            let orbit = &orbits[orbits.partition_point(|orbit| orbit.slots.end <= slot)];
            // An orbit with no twists may have more kinds here than in the model.
            if orbit.modulus == 1 { 1 } else { orbit.kinds[usize::from(to[slot].0)] }
        };
        let verdict = group.turns_into(&from, &to, modulus, BACKTRACKING_WORK);
        self.work += if verdict.is_some() { 32 * to.len() } else { BACKTRACKING_WORK / 2 } as u64;
        let is_done = verdict == Some(true);
        *(if is_done { &mut self.hits } else { &mut self.misses }) += 1;
        is_done
    }

    /// Notes a position that the mask has let through, and the next phase's tables have refused.
    #[inline]
    pub(super) fn note_miss(&mut self) {
        self.misses += 1;
    }
}

/// Returns `count` sets of steps as bits, end to end. `steps` is the number of steps in the phase.
fn sets(count: u32, steps: usize, holds: &dyn Fn(u32, usize) -> bool) -> Vec<u64> {
    let word = |set, first: usize| {
        let steps = (first..steps.min(first + 64)).rev();
        steps.fold(0, |word, step| word << 1 | u64::from(holds(set, step)))
    };
    (0..count).flat_map(|set| (0..steps).step_by(64).map(move |first| word(set, first))).collect()
}
