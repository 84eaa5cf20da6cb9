//! A beam search for regular rows, such as a riffled one, where sending the signs to one end needs a
//! detour for every other sign, and no pass brings partners together.
//!
//! It builds the target outward from a *core*: some neighbours in the target that are in order, and
//! are never lifted again. A move may add the next sign on either side, or on both. So a falling run
//! on one side pays for one on the other, and the beam finds where to begin.

use super::Rule;
use super::linked::{EDGE, Linked, Links};
use crate::Limit;
use crate::engine::budget::Budget;
use crate::engine::random::Random;
use std::ops::Range;

const WIDTH: usize = 500;
/// Scores are in twelfths of a move.
const MOVE: i32 = 12;
/// For two neighbours that one move could add to both sides.
const PARTNERS: i32 = -4;
/// What two neighbours in falling order cost, in successive rounds. No value suits all rows.
const FALLING: [i32; 3] = [0, 3, 1];
/// For each doubling of the nodes that began near the same sign. A bad start shows only late.
const CROWDING: i32 = 4;
const SIGNS_A_FAMILY: usize = 8;
/// With so few signs left, every move is tried.
const MAX_MOVES: usize = 14;
const MIN_UNLIFTED: usize = 3;

#[derive(Clone)]
struct Node {
    row: Links,
    core: Range<usize>,
    /// The parity of the number of moves that are left.
    is_odd: bool,
    /// What its neighbours are likely to cost, beside a move for each sign outside the core.
    penalty: i32,
    family: usize,
}

struct Child {
    parent: u32,
    first: u8,
    core: Range<usize>,
    penalty: i32,
}

/// The search for one pair, under one rule. A sign is named by its place in the target.
pub(super) struct Outward {
    start: Vec<u8>,
    rule: Rule,
    is_reverse: bool,
    random: Random,
    round: usize,
}

impl Outward {
    #[inline]
    pub(super) fn new(rule: Rule, start: &[u8], target: &[u8]) -> Self {
        let (start, is_reverse) =
            (super::places_in(target, start), rule.builds_reverse(start.len()));
        Self { start, rule, is_reverse, random: Random::new(0), round: 0 }
    }

    /// Replaces `best` if a beam finds a shorter path. Each call tries another way.
    pub(super) fn search(
        &mut self,
        best: &mut Vec<u32>,
        budget: &mut Budget<'_>,
    ) -> Result<(), Limit> {
        let len = self.start.len();
        let child_bytes = size_of::<(Child, u64)>();
        let node_bytes = 2 * size_of::<Node>() + MAX_MOVES * child_bytes + 8 * best.len();
        budget.reserve_bytes(2 * WIDTH.max(3 * len) * node_bytes)?;
        self.round += 1;
        let (mut nodes, mut next) = (self.roots(), Vec::new());
        let (mut trail, mut children) = (Vec::<Vec<(u32, u8)>>::new(), Vec::new());
        let mut keys: Vec<u64> = Vec::new();
        while !nodes.is_empty() {
            let mut crowds = [0u32; EDGE / SIGNS_A_FAMILY];
            nodes.iter().for_each(|node| crowds[node.family] += 1);
            for (node, parent) in nodes.iter().zip(0..) {
                budget.expand_one()?;
                let crowding = CROWDING * crowds[node.family].ilog2() as i32;
                for first in self.moves(node) {
                    let child = self.child(node, parent, first);
                    let least_left = child.core.start.max(len - child.core.end);
                    if trail.len() + 1 + least_left >= best.len() {
                        continue;
                    } else if least_left == 0 {
                        *best = self.route(&trail, &child);
                        return Ok(());
                    }
                    let score = child.penalty + crowding - MOVE * child.core.len() as i32;
                    let rank = ((score + (1 << 15)) as u64) << 16 | self.random.next() >> 48;
                    keys.push(rank << 32 | children.len() as u64);
                    children.push(child);
                }
            }
            budget.count_generated(children.len() as u64);
            if keys.len() > WIDTH {
                keys.select_nth_unstable(WIDTH);
                keys.truncate(WIDTH);
            }
            let kept = keys.iter().map(|&key| &children[key as u32 as usize]);
            trail.push(kept.clone().map(|child| (child.parent, child.first)).collect());
            next.clear();
            next.extend(kept.clone().map(|child| nodes[child.parent as usize].clone()));
            for (node, child) in next.iter_mut().zip(kept) {
                node.row.lift(child.first.into(), self.is_reverse);
                (node.core, node.penalty) = (child.core.clone(), child.penalty);
                node.is_odd ^= true;
            }
            std::mem::swap(&mut nodes, &mut next);
            keys.clear();
            children.clear();
        }
        Ok(())
    }

    /// Returns a node for each empty core, and for each run of signs that need never be lifted.
    #[inline]
    fn roots(&self) -> Vec<Node> {
        let (start, len) = (&self.start, self.start.len());
        let places = crate::rank::scalar::inverse(start);
        let signs = Vec::from_iter(1..len - 1);
        let may_stay =
            |&a: &usize, &b: &usize| places[a] < places[b] && places[a] % 2 != places[b] % 2;
        let runs = signs
            .chunk_by(may_stay)
            .filter(|run| run.len() >= MIN_UNLIFTED)
            .map(|run| (run[0]..run[0] + run.len(), run[0] % 2 != usize::from(places[run[0]] % 2)));
        let empty = (1..len).flat_map(|sign| [false, true].map(|is_odd| (sign..sign, is_odd)));
        let is_move_odd = len.is_multiple_of(2) == self.is_reverse;
        let (row, is_row_odd) = (Links::new(start), crate::rank::scalar::is_odd(start));
        let root = |(core, is_odd): (Range<usize>, bool)| {
            let penalty = |pair: &[u8]| self.penalty(pair[0].into(), pair[1].into(), &core);
            let (penalty, family) =
                (start.windows(2).map(penalty).sum(), core.start / SIGNS_A_FAMILY);
            Node { row, core, is_odd, penalty, family }
        };
        runs.chain(empty).filter(|root| !is_move_odd || root.1 == is_row_odd).map(root).collect()
    }

    /// Returns the first sign of each pair that is worth lifting: those that have one of the next
    /// signs, an end of the row, or by chance any other.
    #[inline]
    fn moves(&mut self, Node { row, core, .. }: &Node) -> impl Iterator<Item = usize> + use<> {
        let (len, mut firsts, mut count) = (self.start.len(), [0; MAX_MOVES], 0);
        let is_free = |sign: usize| sign < len && !core.contains(&sign);
        let mut add = |first: usize| {
            if is_free(first) && is_free(row.next(first)) && !firsts[..count].contains(&first) {
                firsts[count] = first;
                count += 1;
            }
        };
        if len - core.len() <= MAX_MOVES {
            (0..core.start).chain(core.end..len).for_each(add);
        } else {
            let any = if self.falling() > 1 { self.random.below(len) } else { core.end };
            for sign in [core.start.max(2) - 2, core.start - 1, core.end, core.end + 1, any] {
                add(row.previous(sign));
                add(sign);
            }
            add(row.next(EDGE));
            add(row.previous(row.previous(EDGE)));
        }
        firsts.into_iter().take(count)
    }

    #[inline(always)]
    fn child(&self, node: &Node, parent: u32, first: usize) -> Child {
        let (Node { row, core: old, .. }, len) = (node, self.start.len());
        let (before, second) = (row.previous(first), row.next(first));
        let after = row.next(second);
        let (front, end) = if self.is_reverse { (second, first) } else { (first, second) };
        // Each later move shifts a sign by one place, so it can join only at every other move.
        let is_due = |from_edge: usize| from_edge.is_multiple_of(2) == node.is_odd;
        let low = old.start - usize::from(front + 1 == old.start && is_due(front));
        let high = old.end + usize::from(end == old.end && is_due(len - 1 - end));
        // The outermost signs are those of the last move.
        let core = if high - low == len { 0..len } else { low.max(1)..high.min(len - 1) };
        let head = if before == EDGE { after } else { row.next(EDGE) };
        let tail = if after == EDGE { before } else { row.previous(EDGE) };
        let sum = |pairs: [(usize, usize); 3], core| -> i32 {
            pairs.iter().map(|&(left, right)| self.penalty(left, right, core)).sum()
        };
        let penalty = node.penalty + sum([(before, after), (front, head), (tail, end)], &core)
            - sum([(before, first), (first, second), (second, after)], old);
        Child { parent, first: first as u8, core, penalty }
    }

    #[inline(always)]
    fn penalty(&self, left: usize, right: usize, core: &Range<usize>) -> i32 {
        // A sign joins the core on its side only with a free neighbour to go the other way.
        let leans_left = |sign| (sign >= core.end) != self.is_reverse;
        let are_partners =
            left + right + 1 == self.start.len() && (left < right) != self.is_reverse;
        match (core.contains(&left), core.contains(&right)) {
            _ if left == EDGE || right == EDGE => 0,
            (true, false) if leans_left(right) => MOVE,
            (false, true) if !leans_left(left) => MOVE,
            (false, false) if left == right + 1 => self.falling(),
            (false, false) if are_partners => PARTNERS,
            _ => 0,
        }
    }

    #[inline(always)]
    fn falling(&self) -> i32 {
        FALLING[(self.round - 1) % FALLING.len()]
    }

    #[inline]
    fn route(&self, trail: &[Vec<(u32, u8)>], last: &Child) -> Vec<u32> {
        let mut steps = vec![(last.parent, last.first)];
        for layer in trail.iter().rev() {
            steps.push(layer[steps[steps.len() - 1].0 as usize]);
        }
        let mut row = Linked::new(&self.start);
        steps.iter().rev().for_each(|step| row.lift(step.1.into(), self.is_reverse));
        assert!(row.signs().is_sorted(), "every sign has joined the core");
        row.route(self.rule, self.start.len())
    }
}
