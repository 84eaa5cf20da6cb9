//! Beams: for a score, beside one written by hand, and for a goal, on one thread and on two.

use crate::duel::{Arena, Side};
use rustc_hash::FxHashMap;
use searchspace::{Beam, Problem, ScoreBeam, Searcher, from_fn};
use std::collections::hash_map::Entry;

const WIDTH: usize = 10_000;

pub fn run(arena: &mut Arena) {
    contest(arena, "harvest, an array", &Harvest::new(1));
    contest(arena, "tour, a Vec and floats", &Tour::new(1));
    sliding(arena);
}

trait Game: Sync {
    type State: Clone + Send + Sync;
    type Score: Copy + Default + PartialOrd + Into<f64> + Send + Sync;
    const TURNS: usize;

    fn start(&self) -> Self::State;
    /// Emits each move with the score and the key of the state that it leads to.
    fn moves(&self, state: &Self::State, emit: impl FnMut(u16, Self::Score, u64));
    fn apply(&self, state: &Self::State, step: u16) -> Self::State;
}

fn contest(arena: &mut Arena, name: &str, game: &impl Game) {
    // Ties fall differently, so the scores need only be close.
    let usual = std::cell::LazyCell::new(|| by_hand(game, WIDTH));
    let is_good = |score: f64| score >= *usual - usual.abs() / 100.0;
    for threads in [1, 2] {
        arena.duel(
            &format!("score beam/{name}/{threads}"),
            Side("ScoreBeam", 1, || is_good(by_library(game, WIDTH, threads))),
            Side("by hand, one thread", 1, || is_good(by_hand(game, WIDTH))),
        );
    }
}

fn by_library<G: Game>(game: &G, width: usize, threads: usize) -> f64 {
    let (beam, start, zero) =
        (ScoreBeam::new(width).turns(G::TURNS), game.start(), Default::default());
    let moves = |state: &G::State, moves: &mut searchspace::ScoredMoves<_, _, _>| {
        game.moves(state, |step, score, key| moves.push_keyed(step, score, key));
    };
    let apply = |state: &G::State, &step: &u16| game.apply(state, step);
    let play = match threads {
        1 => beam.run(start, zero, moves, apply),
        _ => beam.threads(threads).run(start, zero, moves, apply),
    };
    play.unwrap().score.into()
}

/// Keeps the best move for each key, selects, and makes only the survivors. All buffers are reused.
fn by_hand<G: Game>(game: &G, width: usize) -> f64 {
    let (mut front, mut next) = (vec![game.start()], Vec::new());
    let mut offers: Vec<(G::Score, u32, u16)> = Vec::new();
    let mut places = FxHashMap::default();
    let mut history: Vec<Vec<(u32, u16)>> = Vec::new();
    for turn in 1..=G::TURNS {
        offers.clear();
        places.clear();
        for (state, parent) in front.iter().zip(0..) {
            game.moves(state, |step, score, key| match places.entry(key) {
                Entry::Vacant(place) => {
                    place.insert(offers.len() as u32);
                    offers.push((score, parent, step));
                }
                Entry::Occupied(place) => {
                    let offer = &mut offers[*place.get() as usize];
                    if score > offer.0 {
                        *offer = (score, parent, step);
                    }
                }
            });
        }
        let width = if turn == G::TURNS { 1 } else { width };
        if offers.len() > width {
            offers.select_nth_unstable_by(width, |a, b| b.0.partial_cmp(&a.0).unwrap());
            offers.truncate(width);
        }
        history.push(offers.iter().map(|&(_, parent, step)| (parent, step)).collect());
        next.clear();
        next.extend(offers.iter().map(|&(_, from, step)| game.apply(&front[from as usize], step)));
        std::mem::swap(&mut front, &mut next);
    }
    let mut place = 0;
    let moves = history.iter().rev().map(|layer| {
        let (parent, step) = layer[place];
        place = parent as usize;
        step
    });
    std::hint::black_box(Vec::from_iter(moves));
    offers[0].0.into()
}

/// A walk on a torus of 32 by 32 cells, each of which gives its crop once.
struct Harvest {
    crops: Vec<u32>,
    /// The Zobrist keys for standing on a cell, and for having harvested it.
    keys: Vec<[u64; 2]>,
}

#[derive(Clone)]
struct Farmer {
    harvested: [u32; 32],
    cell: usize,
    total: u32,
    key: u64,
}

impl Harvest {
    fn new(seed: u64) -> Self {
        let mut random = fastrand::Rng::with_seed(seed);
        let crops = (0..1024).map(|_| random.u32(..10)).collect();
        Self { crops, keys: (0..1024).map(|_| [random.u64(..), random.u64(..)]).collect() }
    }

    /// The total and the key of the harvest, after a step to `cell`.
    fn gain(&self, farmer: &Farmer, cell: usize) -> (u32, u64) {
        match farmer.harvested[cell / 32] >> (cell % 32) & 1 {
            0 => (farmer.total + self.crops[cell], farmer.key ^ self.keys[cell][1]),
            _ => (farmer.total, farmer.key),
        }
    }
}

impl Game for Harvest {
    type State = Farmer;
    type Score = u32;
    const TURNS: usize = 100;

    fn start(&self) -> Farmer {
        Farmer { harvested: [0; 32], cell: 0, total: 0, key: 0 }
    }

    fn moves(&self, farmer: &Farmer, mut emit: impl FnMut(u16, u32, u64)) {
        for (down, right) in [(0, 1), (1, 0), (0, 31), (31, 0)] {
            let cell = (farmer.cell / 32 + down) % 32 * 32 + (farmer.cell + right) % 32;
            let (total, key) = self.gain(farmer, cell);
            emit(cell as u16, total, key ^ self.keys[cell][0]);
        }
    }

    fn apply(&self, farmer: &Farmer, step: u16) -> Farmer {
        let (cell, mut harvested) = (usize::from(step), farmer.harvested);
        let (total, key) = self.gain(farmer, cell);
        harvested[cell / 32] |= 1 << (cell % 32);
        Farmer { harvested, cell, total, key }
    }
}

/// A short route through 40 towns. The score is minus its length.
struct Tour {
    distances: Vec<Vec<f64>>,
}

#[derive(Clone)]
struct Traveller {
    unvisited: Vec<u16>,
    visited: u64,
    town: usize,
    length: f64,
}

impl Tour {
    fn new(seed: u64) -> Self {
        let mut random = fastrand::Rng::with_seed(seed);
        let towns: Vec<_> = (0..=Self::TURNS).map(|_| (random.f64(), random.f64())).collect();
        let from = |a: &(f64, f64)| towns.iter().map(|b| (a.0 - b.0).hypot(a.1 - b.1)).collect();
        Self { distances: towns.iter().map(from).collect() }
    }
}

impl Game for Tour {
    type State = Traveller;
    type Score = f64;
    const TURNS: usize = 39;

    fn start(&self) -> Traveller {
        let unvisited = (1..=Self::TURNS as u16).collect();
        Traveller { unvisited, visited: 1, town: 0, length: 0.0 }
    }

    fn moves(&self, from: &Traveller, mut emit: impl FnMut(u16, f64, u64)) {
        for &to in &from.unvisited {
            let length = from.length + self.distances[from.town][usize::from(to)];
            emit(to, -length, (from.visited | 1 << to) << 8 | u64::from(to));
        }
    }

    fn apply(&self, from: &Traveller, to: u16) -> Traveller {
        let mut unvisited = from.unvisited.clone();
        unvisited.retain(|&town| town != to);
        let length = from.length + self.distances[from.town][usize::from(to)];
        Traveller { unvisited, visited: from.visited | 1 << to, town: to.into(), length }
    }
}

/// A 24-puzzle of the user's own, with its board in an array and in a `Vec`.
fn sliding(arena: &mut Arena) {
    fn row<B>(arena: &mut Arena, name: &str, goal: B)
    where
        B: AsRef<[u8]> + AsMut<[u8]> + Clone + Eq + std::hash::Hash + Send + Sync,
    {
        let slides = |board: &B| {
            let blank = board.as_ref().iter().position(|&tile| tile == 0).unwrap();
            let near = [(blank % 5 > 0, -1), (blank % 5 < 4, 1), (blank > 4, -5), (blank < 20, 5)];
            near.map(|(is_inside, step)| {
                let mut next = is_inside.then(|| board.clone())?;
                next.as_mut().swap(blank, blank.wrapping_add_signed(step));
                Some(next)
            })
            .into_iter()
            .flatten()
        };
        let manhattan = |board: &B| {
            let tiles = (0u8..).zip(board.as_ref()).filter(|&(_, &tile)| tile != 0);
            let distance = |a: u8, b: u8| (a / 5).abs_diff(b / 5) + (a % 5).abs_diff(b % 5);
            tiles.map(|(cell, &tile)| u64::from(distance(cell, tile))).sum::<u64>()
        };
        let mut random = fastrand::Rng::with_seed(1);
        let slide = |board, _| random.choice(Vec::from_iter(slides(&board))).unwrap();
        let start = (0..2000).fold(goal.clone(), slide);
        let space = from_fn(slides);
        let problem = Problem::new(&space, start, goal);
        let beam = Beam::new(manhattan).width(WIDTH).unwrap();
        let moves = |beam: &dyn Searcher<_>| beam.search(&problem).path().unwrap().len();
        arena.duel(
            &format!("beam/24-puzzle, {name}/2"),
            Side("ThreadedBeam", 1, || moves(&beam.threads(2))),
            Side("Beam", 1, || moves(&beam)),
        );
    }
    row(arena, "an array", std::array::from_fn::<u8, 25, _>(|cell| cell as u8));
    row(arena, "a Vec", Vec::from_iter(0..25u8));
}
