//! Flood fills, the tiles on best paths, and many queries on one map of roads.

use crate::costs::roads::Roads;
use crate::costs::rows::Network;
use crate::duel::{Arena, Side};
use ordered_float::OrderedFloat;
use pathfinding::prelude as pf;
use rustc_hash::{FxHashMap, FxHashSet};
use searchspace::costs::{BestFirst, BothEnds, CheapestPaths, Landmarks, dijkstra_bidirectional};
use searchspace::{FloodFill, distances};
use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};
use std::hint::black_box;

type Cell = (i32, i32);
const STEPS: [Cell; 4] = [(0, -1), (1, 0), (0, 1), (-1, 0)];

/// A square with random walls, but none near the ends of its diagonal.
struct Cave {
    side: i32,
    is_floor: Vec<bool>,
}

impl Cave {
    fn new(side: i32, percent_walls: u8) -> Self {
        let mut dice = fastrand::Rng::with_seed(3);
        let diagonals = (0..side * side).map(|at| at % side + at / side);
        let is_floor = |sum| dice.u8(..100) >= percent_walls || sum < 8 || sum > 2 * side - 10;
        Self { side, is_floor: diagonals.map(is_floor).collect() }
    }

    fn number(&self, (x, y): Cell) -> usize {
        (y * self.side + x) as usize
    }

    fn has(&self, (x, y): Cell) -> bool {
        x >= 0 && y >= 0 && x < self.side && y < self.side && self.is_floor[self.number((x, y))]
    }

    fn beside(&self, (x, y): Cell) -> impl Iterator<Item = Cell> {
        STEPS.iter().map(move |(dx, dy)| (x + dx, y + dy)).filter(|&cell| self.has(cell))
    }
}

pub fn run(arena: &mut Arena) {
    flood_fill(arena, "large", &Cave::new(1000, 25));
    flood_fill(arena, "small", &Cave::new(140, 25));
    tiles(arena);
    landmarks(arena);
    both_ends(arena);
}

/// Each side makes a table of distances, and adds them up.
fn flood_fill(arena: &mut Arena, size: &str, cave: &Cave) {
    let (start, count) = ((0, 0), cave.is_floor.len());
    let moves = |&cell: &Cell| cave.beside(cell);
    let hashed = || distances([start], moves).unwrap().iter().map(|(_, far)| far).sum::<usize>();
    let map_loop = || {
        let mut far = FxHashMap::from_iter([(start, 0u32)]);
        let mut queue = VecDeque::from([(start, 0)]);
        while let Some((cell, distance)) = queue.pop_front() {
            for next in cave.beside(cell) {
                far.entry(next).or_insert_with(|| {
                    queue.push_back((next, distance + 1));
                    distance + 1
                });
            }
        }
        far.values().map(|&far| far as usize).sum()
    };
    let job = format!("flood fill, {size}, hashed");
    arena.duel(&job, Side("distances", count, hashed), Side("FxHashMap loop", count, map_loop));
    let all = || pf::dijkstra_all(&start, |cell| moves(cell).map(|next| (next, 1u32)));
    let peer = || all().values().map(|&(_, far)| far as usize).sum();
    arena.duel(&job, Side("distances", count, hashed), Side("pathfinding", count, peer));

    let numbered = || {
        let fill = FloodFill::new([start]).numbered(count, |&cell| cave.number(cell));
        fill.run(moves).unwrap().iter().map(|(_, far)| far).sum::<usize>()
    };
    let array_loop = || {
        let (mut far, mut queue) = (vec![u32::MAX; count], VecDeque::from([(start, 0)]));
        far[cave.number(start)] = 0;
        while let Some((cell, distance)) = queue.pop_front() {
            for next in cave.beside(cell) {
                let known = &mut far[cave.number(next)];
                if *known == u32::MAX {
                    *known = distance + 1;
                    queue.push_back((next, distance + 1));
                }
            }
        }
        far.iter().filter(|&&far| far != u32::MAX).map(|&far| far as usize).sum()
    };
    let job = format!("flood fill, {size}, numbered");
    arena.duel(&job, Side("FloodFill", count, numbered), Side("array loop", count, array_loop));
}

/// A walker pays for turning. The peer has to list the paths, so the cave has few.
fn tiles(arena: &mut Arena) {
    let cave = Cave::new(50, 30);
    let moves = |&((x, y), facing): &(Cell, usize)| {
        let ahead = (x + STEPS[facing].0, y + STEPS[facing].1);
        let turns = [1, 3].map(|turn| (((x, y), (facing + turn) % 4), 50u32));
        turns.into_iter().chain(cave.has(ahead).then_some(((ahead, facing), 1)))
    };
    let (start, is_goal) = (((0, 0), 1), |state: &(Cell, usize)| state.0 == (49, 49));
    let ours = || {
        let paths = CheapestPaths::find(&start, moves, |_| 0, is_goal).unwrap();
        paths.states().map(|state| state.0).collect::<FxHashSet<_>>()
    };
    let peer = || {
        let (paths, _) = pf::astar_bag(&start, moves, |_| 0, is_goal).unwrap();
        paths.flatten().map(|state| state.0).collect()
    };
    arena.duel("tiles on best paths", Side("CheapestPaths", 1, ours), Side("pathfinding", 1, peer));
}

fn random_queries(roads: &Roads, len: usize) -> Vec<(u32, u32)> {
    let (mut dice, count) = (fastrand::Rng::with_seed(4), roads.count() as u32);
    (0..len).map(|_| (dice.u32(..count), dice.u32(..count))).collect()
}

/// Making the landmarks is part of the time. The peer is slow, and answers only the first queries.
fn landmarks(arena: &mut Arena) {
    const COMPARED: usize = 50;
    let roads = Roads::new(200);
    let (queries, count) = (random_queries(&roads, 1000), roads.count());
    let moves = |&town: &u32| roads.real_moves(town);
    let ours = || {
        let landmarks = Landmarks::new(8, 0..count as u32, moves).unwrap();
        let landmarks = landmarks.numbered(count, |&town| town as usize).unwrap();
        let mut search = BestFirst::new([]).numbered(count, |&town| town as usize);
        let cost = |&(start, goal): &(u32, u32)| {
            let found = search.find([start], moves, landmarks.towards(&goal), |&at| at == goal);
            found.unwrap().map(|(_, cost)| cost)
        };
        queries.iter().map(cost).collect::<Vec<_>>()[..COMPARED].to_vec()
    };
    let peer = || {
        let moves = |town: &u32| moves(town).map(|(to, cost)| (to, OrderedFloat(cost)));
        let cost = |&(start, goal): &(u32, u32)| pf::dijkstra(&start, moves, |&at| at == goal);
        queries[..COMPARED].iter().map(|query| cost(query).map(|(_, cost)| cost.0)).collect()
    };
    arena.duel(
        "roads, 1,000 queries by landmarks",
        Side("Landmarks, BestFirst", queries.len(), ours),
        Side("pathfinding, dijkstra", COMPARED, peer),
    );
}

fn both_ends(arena: &mut Arena) {
    let roads = Roads::new(300);
    let (queries, count) = (random_queries(&roads, 20), roads.count());
    let moves = |&town: &u32| roads.moves(town);
    let costs = |find: &mut dyn FnMut(u32, u32) -> Option<(Vec<u32>, u32)>| -> Vec<_> {
        queries.iter().map(|&(start, goal)| black_box(find(start, goal)).map(|all| all.1)).collect()
    };
    let reused = || {
        let mut search = BothEnds::new().numbered(count, |&town| town as usize);
        costs(&mut |start, goal| search.find(&start, &goal, moves, moves).unwrap())
    };
    let stamped = || {
        let mut search = Stamped::new(count);
        costs(&mut |start, goal| search.find(&roads, [start, goal]))
    };
    let len = queries.len();
    let job = "roads, both ends, reused";
    arena.duel(job, Side("BothEnds", len, reused), Side("stamped arrays", len, stamped));
    let ours = || costs(&mut |from, to| dijkstra_bidirectional(&from, &to, moves, moves).unwrap());
    let peer = || costs(&mut |from, to| pf::dijkstra_bidirectional(&from, &to, moves, moves));
    let job = "roads, both ends, one call";
    arena.duel(job, Side("dijkstra_bidirectional", len, ours), Side("pathfinding", len, peer));
}

/// Dijkstra's algorithm from both ends as people write it. A label counts if it has the query's stamp.
struct Stamped {
    stamp: u32,
    /// For each town and each side: the stamp, the cost and the parent.
    labels: Vec<[(u32, u32, u32); 2]>,
    heaps: [BinaryHeap<Reverse<(u32, u32)>>; 2],
}

impl Stamped {
    fn new(count: usize) -> Self {
        Self { stamp: 0, labels: vec![[(0, 0, 0); 2]; count], heaps: Default::default() }
    }

    fn find(&mut self, roads: &Roads, ends: [u32; 2]) -> Option<(Vec<u32>, u32)> {
        self.stamp += 1;
        let (stamp, labels, heaps) = (self.stamp, &mut self.labels, &mut self.heaps);
        for (side, end) in ends.into_iter().enumerate() {
            labels[end as usize][side] = (stamp, 0, end);
            heaps[side].clear();
            heaps[side].push(Reverse((0, end)));
        }
        let (mut best, mut middle) = (if ends[0] == ends[1] { 0 } else { u32::MAX }, ends[0]);
        while let (Some(&Reverse(ahead)), Some(&Reverse(behind))) =
            (heaps[0].peek(), heaps[1].peek())
            && ahead.0 + behind.0 < best
        {
            let side = usize::from(heaps[1].len() < heaps[0].len());
            let Reverse((cost, town)) = heaps[side].pop()?;
            if cost > labels[town as usize][side].1 {
                continue;
            }
            for (next, step) in roads.moves(town) {
                let (label, cost) = (&mut labels[next as usize], cost + step);
                if label[side].0 != stamp || cost < label[side].1 {
                    label[side] = (stamp, cost, town);
                    heaps[side].push(Reverse((cost, next)));
                    if label[1 - side].0 == stamp && cost + label[1 - side].1 < best {
                        (best, middle) = (cost + label[1 - side].1, next);
                    }
                }
            }
        }
        let labels = &*labels;
        let way = |side: usize| {
            let parent = move |&at: &u32| (at != ends[side]).then(|| labels[at as usize][side].2);
            std::iter::successors(Some(middle), parent)
        };
        (best < u32::MAX).then(|| {
            let mut path: Vec<_> = way(0).collect();
            path.reverse();
            path.extend(way(1).skip(1));
            (path, best)
        })
    }
}
