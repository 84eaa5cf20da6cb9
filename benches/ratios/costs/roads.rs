//! A lattice in adjacency lists, with a tenth of its roads missing and random costs. No estimate.

use super::rows::{self, Network};
use crate::duel::Arena;

const SIDE: u32 = 1000;
/// The most rows, and the most columns, between the ends of a near query.
const NEAR: u32 = 15;

pub struct Roads(Vec<Vec<(u32, u32)>>);

impl Roads {
    pub fn new(side: u32) -> Self {
        let mut dice = fastrand::Rng::with_seed(1);
        let mut lists = vec![Vec::new(); (side * side) as usize];
        for from in 0..side * side {
            let east = (from % side + 1 < side).then_some(from + 1);
            let south = (from / side + 1 < side).then_some(from + side);
            for to in east.into_iter().chain(south) {
                if dice.u8(..10) > 0 {
                    let cost = dice.u32(1000..=61_000);
                    lists[from as usize].push((to, cost));
                    lists[to as usize].push((from, cost));
                }
            }
        }
        Self(lists)
    }
}

impl Network for Roads {
    type State = u32;

    fn count(&self) -> usize {
        self.0.len()
    }
    #[inline]
    fn number(&self, town: u32) -> usize {
        town as usize
    }
    fn state(&self, number: usize) -> u32 {
        number as u32
    }
    #[inline]
    fn moves(&self, from: u32) -> impl Iterator<Item = (u32, u32)> {
        self.0[from as usize].iter().copied()
    }
    #[inline]
    fn estimate(&self, _: u32, _: u32) -> u32 {
        0
    }
    #[inline]
    fn real_moves(&self, from: u32) -> impl Iterator<Item = (u32, f64)> {
        self.moves(from).map(|(to, cost)| (to, f64::from(cost) * 0.01))
    }
    #[inline]
    fn real_estimate(&self, _: u32, _: u32) -> f64 {
        0.0
    }
}

pub fn run(arena: &mut Arena) {
    let roads = Roads::new(SIDE);
    let mut dice = fastrand::Rng::with_seed(2);
    let far: Vec<_> = (0..3).map(|_| (dice.u32(..SIDE * SIDE), dice.u32(..SIDE * SIDE))).collect();
    rows::run(arena, "roads, far", &roads, &far);

    let near_query = || {
        let start = [dice.u32(NEAR..SIDE - NEAR), dice.u32(NEAR..SIDE - NEAR)];
        let goal = start.map(|at| dice.u32(at - NEAR..=at + NEAR));
        (start[1] * SIDE + start[0], goal[1] * SIDE + goal[0])
    };
    // A goal with no road would turn a near query into a search of the whole map.
    let has_roads = |&(_, goal): &(u32, u32)| roads.moves(goal).count() > 1;
    let near: Vec<_> = std::iter::repeat_with(near_query).filter(has_roads).take(1000).collect();
    rows::run(arena, "roads, near", &roads, &near);
}
