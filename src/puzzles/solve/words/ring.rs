//! A first sorting for puzzles such as LRX and TopSpin, where one move turns a long ring of pieces
//! and others permute a few neighbours.
//!
//! A chain is poor there: it fetches one piece at a time, and the turns toward that piece are
//! wasted. A beam over single moves brings all pieces nearer to their homes, so no turn is wasted.

use super::HashSet;
use super::alphabet::Word;
use super::arithmetic::WordArithmetic;
use super::element::{Element, Position, scatter};
use crate::Limit;
use crate::puzzles::solve::beam::{lowest_scores, trace_back};

/// The fewest slots of a ring that is sorted in this way.
const MIN_LEN: usize = 16;
/// The most slots that a *local* move changes: a move that does not turn the ring.
const MAX_LOCAL_SLOTS: usize = 8;
/// The most local moves that the puzzle may have.
const MAX_LOCAL_MOVES: usize = 8;
/// The width of the beam.
const WIDTH: usize = 48;

/// A move as the ring sees it. Turning is taken to move a head along pieces that stand still.
struct RingMove<'a> {
    element: &'a Element,
    /// How far it takes the head.
    turn: usize,
    /// Each place that it changes and its source, counted from the head.
    changes: Vec<(usize, usize)>,
}

#[derive(Clone)]
struct RingNode {
    /// The place to which each place's piece belongs.
    homes: Vec<u8>,
    head: usize,
    /// The sum of the squares of the pieces' distances from their homes.
    disorder: usize,
    hash: u64,
    /// The sum of its parent's hash and head, so that no move goes back there.
    parent_key: u64,
}

pub(super) struct Ring<'a> {
    /// The slots of the ring. A turn takes the piece in each slot to the slot before.
    slots: Vec<u16>,
    moves: Vec<RingMove<'a>>,
}

impl<'a> Ring<'a> {
    /// Looks for a ring, which no move takes a piece out of.
    pub(super) fn find(moves: &'a [Element]) -> Option<Self> {
        let longest = moves.iter().flat_map(Element::cycles).max_by_key(|cycle| cycle.len())?;
        let slots: Vec<_> = longest.iter().map(|change| change.slot).collect();
        let len = Some(slots.len()).filter(|&len| len >= MIN_LEN)?;
        let place = |slot| slots.iter().position(|&it| it == slot);
        let mut on_ring = Vec::new();
        for element in moves {
            let mut changes = Vec::new();
            for change in &element.changes {
                if let Some(to) = place(change.slot) {
                    changes.push((to, place(change.source)?));
                }
            }
            let Some(turn) = changes.first().map(|(to, from)| (len + from - to) % len) else {
                continue;
            };
            if changes.len() == len && changes.iter().all(|(to, from)| (to + turn) % len == *from) {
                on_ring.push(RingMove { element, turn, changes: Vec::new() });
            } else if changes.len() <= MAX_LOCAL_SLOTS {
                on_ring.push(RingMove { element, turn: 0, changes });
            }
        }
        let local_moves = on_ring.iter().filter(|it| !it.changes.is_empty()).count();
        (1..=MAX_LOCAL_MOVES).contains(&local_moves).then_some(Self { slots, moves: on_ring })
    }

    #[inline]
    fn disorder(&self, place: usize, home: u8) -> usize {
        let distance = place.abs_diff(home.into());
        distance.min(self.slots.len() - distance).pow(2)
    }

    /// Returns the disorder and the hash of the pieces after a move.
    fn after(&self, node: &RingNode, step: &RingMove<'_>) -> (usize, u64) {
        let (mut disorder, mut hash) = (node.disorder, node.hash);
        for &(to, from) in &step.changes {
            let [to, from] = [to, from].map(|place| (node.head + place) % self.slots.len());
            let (old, new) = (node.homes[to], node.homes[from]);
            disorder = disorder + self.disorder(to, new) - self.disorder(to, old);
            hash ^= scatter(to as u16, old.into(), 0) ^ scatter(to as u16, new.into(), 0);
        }
        (disorder, hash)
    }

    /// Lays the homes along the ring at the turn that leaves the least to do. Returns that turn too.
    fn best_layout(&self, position: &Position) -> (usize, RingNode) {
        let home = |&slot: &u16| {
            let piece = position.slots[usize::from(slot)].piece;
            self.slots.iter().position(|&it| it == piece).expect("no piece leaves the ring")
        };
        let unturned: Vec<_> = self.slots.iter().map(home).collect();
        let node = |turn| {
            let homes: Vec<_> =
                unturned.iter().map(|home| ((home + turn) % unturned.len()) as u8).collect();
            let disorder =
                homes.iter().enumerate().map(|(at, &home)| self.disorder(at, home)).sum();
            (turn, RingNode { homes, head: 0, disorder, hash: 0, parent_key: 0 })
        };
        (0..unturned.len()).map(node).min_by_key(|it| it.1.disorder).expect("a ring has slots")
    }

    /// Brings the ring nearly into order, and returns the word that did so.
    pub(super) fn sort(
        &self,
        position: &mut Position,
        arith: &mut WordArithmetic,
    ) -> Result<Word, Limit> {
        let len = self.slots.len();
        let mut nodes = vec![self.best_layout(position).1];
        // For each depth and each node, its parent and its move.
        let mut trail: Vec<Vec<(u16, u16)>> = Vec::new();
        let (mut least, mut best_depth) = (nodes[0].disorder, 0);
        let mut seen = HashSet::default();
        while least > 0 && trail.len() < best_depth + 2 * len {
            let mut children = Vec::new();
            let mut scores = Vec::new();
            for (parent, node) in nodes.iter().enumerate() {
                arith.count(self.moves.len())?;
                for (index, step) in self.moves.iter().enumerate() {
                    let (disorder, hash) = self.after(node, step);
                    let head = (node.head + step.turn) % len;
                    let key = hash.wrapping_add(head as u64);
                    if key != node.parent_key && seen.insert(key) {
                        children.push((parent, index, head, disorder, hash));
                        scores.push(disorder as f32);
                    }
                }
            }
            seen.clear();
            let mut links = Vec::new();
            arith.budget.grow(&mut links, WIDTH)?;
            let make = |child: usize| {
                let (parent, index, head, disorder, hash) = children[child];
                let (node, step) = (&nodes[parent], &self.moves[index]);
                let mut homes = node.homes.clone();
                for &(to, from) in &step.changes {
                    homes[(head + to) % len] = node.homes[(head + from) % len];
                }
                links.push((parent as u16, index as u16));
                RingNode {
                    homes,
                    head,
                    disorder,
                    hash,
                    parent_key: node.hash.wrapping_add(node.head as u64),
                }
            };
            nodes = lowest_scores(&scores, WIDTH).into_iter().map(make).collect();
            arith.budget.push(&mut trail, links)?;
            if let Some(best) = nodes.first().filter(|best| best.disorder < least) {
                (least, best_depth) = (best.disorder, trail.len());
            }
        }
        let links: Vec<_> = match trail[..best_depth].split_last() {
            Some((last, earlier)) => trace_back(earlier, last[0], |link| link.0.into()).collect(),
            None => Vec::new(),
        };
        let mut word = Word::default();
        let mut make = |element: &Element, position: &mut Position| {
            position.apply(element.changes.iter().copied());
            arith.alphabet.append(&mut word, &element.word);
        };
        links.iter().rev().for_each(|link| make(self.moves[usize::from(link.1)].element, position));
        let turn = self.moves.iter().find(|it| it.turn == 1).expect("it gave the ring its order");
        for _ in 0..self.best_layout(position).0 {
            make(turn.element, position);
        }
        Ok(word)
    }
}
