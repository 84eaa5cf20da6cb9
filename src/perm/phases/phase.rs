//! One phase: a depth-first search for its solutions of a given length, under tables that grow.

use super::mask::{features, mask};
use super::plan::Plan;
use super::stickers::{Goal, Points, Stickers, identity};
use super::tables::{Table, TableBuilder};
use crate::Limit;
use crate::graph::CanonicalSequences;
use crate::perm::{DuplicateRule, Group};
use crate::runtime::budget::Budget;

/// A table's entries are 2 to the power of one of these.
const TABLE_BITS: [u32; 7] = [11, 14, 17, 20, 23, 26, 29];
/// Work is counted in children that are looked up. Tables cost one for so many entries times steps.
const ENTRIES_PER_WORK: u64 = 3;
/// The sequences that the automaton may try, times the slots.
const MAX_TRIED_SLOTS: usize = 1 << 22;
const MAX_LONG_SEQUENCES: usize = 1 << 11;
/// What the test of membership may spend on choosing among identical pieces, in slots.
const BACKTRACKING_WORK: usize = 1 << 17;
/// Once that test has failed this many times as often as it has passed, the mask is too coarse.
const MAX_MISSES: u64 = 16;

/// The puzzle and the goal of a search.
#[derive(Clone, Copy)]
pub(super) struct Context<'a> {
    pub(super) plan: &'a Plan,
    pub(super) stickers: &'a Stickers,
    pub(super) goal: &'a Goal,
}

/// A step that may come next.
#[derive(Clone, Copy)]
struct Transition {
    step: u32,
    state: u32,
    cost: u32,
    /// The least length that must be left. No solution ends in a step of the next phase.
    least: u32,
}

/// A position that waits to be expanded.
#[derive(Clone, Copy, Default)]
struct Node {
    step: u32,
    state: u32,
    depth: u32,
    /// The length that its solutions have.
    left: u32,
}

pub(super) struct Phase {
    index: usize,
    steps: Vec<Points>,
    classes: Points,
    /// That of the next phase's steps, if there is one.
    later_group: Option<Group>,
    /// By the automaton's state, with the last step first.
    transitions: Vec<Vec<Transition>>,
    tables: Vec<Table>,
    /// The most entries that tables have been tried with.
    entries: usize,
    /// Of all searches, and of those before the one at hand.
    pub(super) work: u64,
    pub(super) earlier_work: u64,
    /// How often the test of membership has passed and failed.
    hits: u64,
    misses: u64,
    is_mask_coarse: bool,

    stack: Vec<Node>,
    top: usize,
    path: Vec<u32>,
    /// By depth, then by table.
    values: Vec<[u32; 2]>,
    /// The places before the path and after each step, as far as they have been needed.
    trail: Points,
    buffer_bytes: usize,
}

impl Phase {
    /// Reserves what it holds.
    #[cfg_attr(not(debug_assertions), inline)]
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
        budget.reserve_bytes(2 * automaton.transitions.len() * size_of::<Transition>())?;
        let mut is_later = vec![false; steps.len()];
        own.later.iter().for_each(|power| is_later[power.step] |= power.times == 1);
        let transitions = (0..automaton.state_count()).map(|before| {
            let transition = |step: u32| {
                let cost = own.steps[step as usize].word.len() as u32;
                let least = cost + u32::from(is_later[step as usize]);
                Some(Transition { step, state: automaton.next(before, step)?, cost, least })
            };
            (0..steps.len() as u32).rev().filter_map(transition).collect()
        });
        Ok(Self {
            index,
            classes: mask(&goal.colours, &maps(&later)),
            later_group: later_group.transpose()?,
            transitions: transitions.collect(),
            steps: maps(&steps),
            tables: Vec::new(),
            entries: 0,
            work: 0,
            earlier_work: 0,
            hits: 0,
            misses: 0,
            is_mask_coarse: false,
            stack: Vec::new(),
            top: 0,
            path: Vec::new(),
            values: Vec::new(),
            trail: Vec::new(),
            buffer_bytes: 0,
        })
    }

    /// Returns the memory that it has gained since `new`.
    #[cfg_attr(not(debug_assertions), inline)]
    pub(super) fn grown_bytes(&self) -> usize {
        self.buffer_bytes + self.tables.iter().map(Table::bytes).sum::<usize>()
    }

    /// Builds larger tables, if they cost no more than `work` and fit.
    #[cfg_attr(not(debug_assertions), inline)]
    pub(super) fn grow(
        &mut self,
        Context { plan, stickers, goal }: Context<'_>,
        work: u64,
        budget: &mut Budget<'_>,
    ) -> Result<(), Limit> {
        let affordable = work * ENTRIES_PER_WORK / self.steps.len().max(1) as u64;
        let sizes = TABLE_BITS.map(|bits| 1usize << bits);
        let is_due = |&size: &usize| size > self.entries && size as u64 <= affordable;
        let Some(entries) = sizes.into_iter().rfind(is_due) else { return Ok(()) };
        let mut lists = vec![features(stickers, &self.classes, &self.steps)];
        // The pieces themselves then show what the later steps keep, as those make only some of
        // their values.
        self.is_mask_coarse |= self.misses > MAX_MISSES * (self.hits + 1);
        lists.extend(self.is_mask_coarse.then(|| features(stickers, &goal.colours, &self.steps)));
        let phase = &plan.phases[self.index];
        let builder = TableBuilder { phase, steps: &self.steps, keys: &stickers.keys, entries };
        let built = budget.scope(|budget| {
            // The searches need some room too.
            budget.reserve_bytes(budget.bytes_left() / 4)?;
            builder.build(&lists, budget)
        });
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

    /// Returns a length that no solution is below. `None` if there is none.
    #[cfg_attr(not(debug_assertions), inline)]
    pub(super) fn lower_bound(&self, keys: &[u64], places: &[u32]) -> Option<usize> {
        self.tables.iter().try_fold(0, |bound, table| {
            Some(usize::from(table.distances[table.index(table.values(keys, places)?)]).max(bound))
        })
    }

    /// Begins to list the solutions of this length.
    #[cfg_attr(not(debug_assertions), inline)]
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
        self.stack.resize(self.stack.len().max(length * steps + 1), Node::default());
        self.stack[0] = Node { left: length as u32, ..Node::default() };
        self.path.clear();
        self.trail.clear();
        self.trail.extend_from_slice(places);
        self.values.clear();
        self.values.extend(self.tables.iter().map_while(|table| table.values(keys, places)));
        self.top = usize::from(self.values.len() == tables);
        self.values.resize((length + 1) * tables, [0; 2]);
        Ok(())
    }

    /// Goes on to the next sequence that puts the mask right. Returns `false` if there is none, or
    /// its work has reached `max_work`.
    #[cfg_attr(not(debug_assertions), inline)]
    pub(super) fn advance(
        &mut self,
        context: Context<'_>,
        max_work: u64,
        budget: &mut Budget<'_>,
    ) -> Result<bool, Limit> {
        let has_rules = !context.plan.model.illegal.is_empty();
        while self.top > 0 && self.work < max_work {
            budget.expand_one()?;
            self.top -= 1;
            let node = self.stack[self.top];
            if node.depth > 0 {
                self.path.truncate(node.depth as usize - 1);
                self.path.push(node.step);
                self.trail.truncate(node.depth as usize * self.classes.len());
            }
            if (has_rules || node.left == 0) && !self.replay(context) {
                continue;
            }
            if node.left > 0 {
                budget.stats.generated += self.expand(node);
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
        // These loops do not branch on what they load, so that the cache misses overlap.
        let children = &mut self.stack[self.top..];
        let mut len = 0;
        for &Transition { step, state, cost, least } in &self.transitions[node.state as usize] {
            let left = node.left.wrapping_sub(cost);
            children[len] = Node { step, state, depth: node.depth + 1, left };
            len += usize::from(least <= node.left);
        }
        let tried = len as u64;
        for (at, table) in (depth * tables..).zip(&self.tables) {
            if depth > 0 {
                self.values[at] = table.after(self.values[at - tables], node.step as usize, steps);
            }
            let ([first, second], [a, b]) = (&table.coordinates, self.values[at]);
            let rows = &first.moves[a as usize * steps..][..steps];
            let columns = &second.moves[b as usize * steps..][..steps];
            let (width, distances) = (second.len(), &table.distances[..]);
            for index in 0..std::mem::take(&mut len) {
                let child = children[index];
                let step = child.step as usize;
                let distance = distances[rows[step] as usize * width + columns[step] as usize];
                children[len] = child;
                len += usize::from(u32::from(distance) <= child.left);
            }
            if len == 0 {
                break;
            }
        }
        self.top += len;
        self.work += tried + 4;
        tried
    }

    /// Extends the trail along the path. Returns whether all its positions are legal.
    #[cfg_attr(not(debug_assertions), inline)]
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
    #[inline]
    pub(super) fn word(&self, plan: &Plan) -> impl Iterator<Item = u32> {
        let steps = &plan.phases[self.index].steps;
        self.path.iter().flat_map(|&step| &steps[step as usize].word).copied()
    }

    /// Returns whether the later steps can certainly solve that position, but for illegal ones on
    /// the way.
    #[cfg_attr(not(debug_assertions), inline)]
    pub(super) fn is_done(&mut self, Context { plan, stickers, goal }: Context<'_>) -> bool {
        let Some(group) = &self.later_group else { return true };
        let from = stickers.row(goal, self.places());
        let to = stickers.row(goal, &identity(self.classes.len()));
        let orbits = &plan.model.orbits;
        let modulus = |slot: usize| {
            let orbit = &orbits[orbits.partition_point(|orbit| orbit.slots.end <= slot)];
            orbit.kinds[usize::from(to[slot].0)]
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
