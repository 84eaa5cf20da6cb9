//! Random routing problems with two resources, and their answers by brute force.

use crate::common::Dice;
use std::collections::{HashMap, VecDeque};

/// A place, and how much of each resource is used.
pub type Stop = (usize, [u8; 2]);

pub const START: Stop = (0, [0; 2]);
const CAPACITY: u8 = 5;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    /// Each road leads to the next layer, and may have a gain.
    Layers,
    /// Roads lead to any later place.
    Forward,
    /// Roads lead anywhere. Many cost nothing, and none gains.
    Cycles,
    /// Some of those roads gain, but no cycle does.
    Slopes,
}

pub struct Routes {
    /// The roads from each place: where to, the cost, and the resources that they use.
    pub roads: Vec<Vec<(usize, i64, [u8; 2])>>,
    pub ends: Vec<Option<i64>>,
}

impl Routes {
    pub fn random(kind: Kind, seed: u64) -> Self {
        let mut dice = Dice(seed);
        let (width, layers) = ([2, 9, 70][dice.below(3)], 2 + dice.below(6));
        let places = width * layers;
        let slope = |_| if kind == Kind::Slopes { dice.below(9) as i64 } else { 0 };
        let heights = Vec::from_iter((0..places).map(slope));
        let least = if kind == Kind::Cycles || kind == Kind::Slopes { 0 } else { -4 };
        let mut road = |from: usize| {
            let to = match kind {
                Kind::Layers => (from / width + 1) * width + dice.below(width),
                Kind::Forward => from + 1 + dice.below(2 * width),
                Kind::Cycles | Kind::Slopes => dice.below(places),
            };
            let cost = (dice.below(12) as i64 - 4).max(least) + heights.get(to)? - heights[from];
            Some((to, cost, [(); 2].map(|()| dice.below(3) as u8)))
        };
        let roads = (0..places).map(|from| (0..6).filter_map(|_| road(from)).collect()).collect();
        let end =
            |place| (place >= places - width && dice.below(3) == 0).then(|| dice.below(5) as i64);
        Self { roads, ends: (0..places).map(end).collect() }
    }

    /// Lists the number of each road that the resources allow, its end and its cost.
    pub fn moves(&self, (place, used): Stop) -> Vec<(usize, Stop, i64)> {
        let roads = self.roads[place].iter().enumerate();
        let all = roads.map(|(road, &(to, cost, uses))| {
            (road, (to, [0, 1].map(|at| used[at] + uses[at])), cost)
        });
        all.filter(|(_, next, _)| next.1.iter().all(|&used| used <= CAPACITY)).collect()
    }

    /// A partial order.
    pub fn uses_no_more(a: &Stop, b: &Stop) -> bool {
        a.1[0] <= b.1[0] && a.1[1] <= b.1[1]
    }

    /// The least cost of a plan of at most `moves` moves. It relaxes until nothing changes.
    pub fn optimum(&self, moves: usize) -> Option<i64> {
        let (mut least, mut queue) = (HashMap::new(), VecDeque::from([(START, 0, 0)]));
        while let Some((stop, cost, depth)) = queue.pop_front() {
            if depth <= moves && least.get(&stop).is_none_or(|&known| cost < known) {
                least.insert(stop, cost);
                queue
                    .extend(self.moves(stop).iter().map(|road| (road.1, cost + road.2, depth + 1)));
            }
        }
        least.iter().filter_map(|(stop, cost)| Some(cost + self.ends[stop.0]?)).min()
    }

    /// For each place, the least cost to an end if resources were free, less some noise. So the
    /// bound is not consistent. It is `None` at a dead end.
    pub fn bounds(&self, noise: usize, least: i64) -> Vec<Option<i64>> {
        let (mut rest, mut dice) = (self.ends.clone(), Dice(1));
        loop {
            let relax = |place: usize| {
                let onward =
                    self.roads[place].iter().filter_map(|road| Some(road.1 + rest[road.0]?));
                onward.chain(rest[place]).min()
            };
            let next = Vec::from_iter((0..rest.len()).map(relax));
            if std::mem::replace(&mut rest, next) == rest {
                return rest
                    .iter()
                    .map(|&it| Some(least.max(it? - dice.below(noise) as i64)))
                    .collect();
            }
        }
    }

    /// Plays the roads with these numbers, and returns the cost of the plan.
    pub fn play(&self, roads: &[usize], stops: &[Stop]) -> i64 {
        assert_eq!((stops[0], stops.len()), (START, roads.len() + 1));
        let costs = roads.iter().zip(stops.windows(2)).map(|(&road, pair)| {
            let moves = self.moves(pair[0]);
            moves.iter().find(|it| (it.0, it.1) == (road, pair[1])).unwrap().2
        });
        costs.sum::<i64>() + self.ends[stops[roads.len()].0].unwrap()
    }
}
