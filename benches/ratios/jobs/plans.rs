//! Best plans with a proof, beside the loops and recursions that users write for them.

use crate::duel::{Arena, Side};
use fastrand::Rng;
use rustc_hash::FxHashMap;
use searchspace::heuristic::Blind;
use searchspace::{AnytimeBeam, Problem, Searcher, from_weighted_fn, maximize, minimize};

pub fn run(arena: &mut Arena) {
    time_windows(arena);
    longest_path(arena);
    robot_factory(arena);
    tardiness(arena);
}

const TOWNS: usize = 28;

/// A trip through all towns that ends soonest. Each town has a window of time.
struct Windows {
    roads: [[u32; TOWNS]; TOWNS],
    windows: [(u32, u32); TOWNS],
}

/// The town, the set of those visited, and the time.
type Trip = (usize, u32, u32);

impl Windows {
    const START: Trip = (0, 1, 0);

    fn new(random: &mut Rng) -> Self {
        let places = [(); TOWNS].map(|()| (100.0 * random.f64(), 100.0 * random.f64()));
        let roads = places.map(|a| places.map(|b| (a.0 - b.0).hypot(a.1 - b.1).ceil() as u32));
        // The towns can be visited in their order.
        let mut arrival = 0;
        let windows = std::array::from_fn(|town| {
            arrival += roads[town.saturating_sub(1)][town];
            (arrival.saturating_sub(random.u32(..600)), arrival + random.u32(..350))
        });
        Self { roads, windows }
    }

    /// The next stops that leave every other town in reach.
    fn stops(&self, (town, visited, time): Trip) -> impl Iterator<Item = Trip> {
        let unvisited = move || (0..TOWNS).filter(move |town| visited >> town & 1 == 0);
        unvisited().filter_map(move |next| {
            let time = self.windows[next].0.max(time + self.roads[town][next]);
            let is_in_reach =
                |other: usize| time + self.roads[next][other] <= self.windows[other].1;
            unvisited().all(is_in_reach).then_some((next, visited | 1 << next, time))
        })
    }

    fn is_done(trip: &Trip) -> bool {
        trip.1.count_ones() as usize == TOWNS
    }

    /// Keeps the earliest time for each town and set, a layer at a time.
    fn by_hand(&self) -> Option<u32> {
        let mut earliest = FxHashMap::from_iter([((0, 1), 0)]);
        for _ in 1..TOWNS {
            let trips = std::mem::take(&mut earliest).into_iter();
            for ((town, visited), time) in trips {
                for (town, visited, time) in self.stops((town, visited, time)) {
                    let known = earliest.entry((town, visited)).or_insert(time);
                    *known = time.min(*known);
                }
            }
        }
        earliest.into_values().min()
    }

    fn by_minimize(&self) -> Option<u32> {
        let moves = |&trip: &Trip| self.stops(trip).map(move |next| ((), next, next.2 - trip.2));
        let search = minimize(Self::START, moves, |trip| Self::is_done(trip).then_some(0));
        let search = search.dominance(|trip| (trip.0, trip.1), |a, b| a.2 <= b.2);
        Some(search.run().unwrap().plan()?.value)
    }

    fn by_searcher(&self) -> Option<u32> {
        let space = from_weighted_fn(|&trip: &Trip| {
            self.stops(trip).map(move |next| (next, next.2 - trip.2))
        });
        let space = space.with_dominance(|trip| (trip.0, trip.1), |a, b| a.2 <= b.2);
        let problem = Problem::until(&space, [Self::START], Self::is_done);
        Some(AnytimeBeam::new(Blind).search(&problem).path()?.cost()? as u32)
    }
}

fn time_windows(arena: &mut Arena) {
    let mut random = Rng::with_seed(1);
    let cases = [(); 5].map(|()| Windows::new(&mut random));
    let by_hand = || cases.each_ref().map(Windows::by_hand);
    arena.duel(
        "plans/time windows/minimize",
        Side("minimize", cases.len(), || cases.each_ref().map(Windows::by_minimize)),
        Side("a loop over layers", cases.len(), by_hand),
    );
    arena.duel(
        "plans/time windows/AnytimeBeam",
        Side("AnytimeBeam", cases.len(), || cases.each_ref().map(Windows::by_searcher)),
        Side("a loop over layers", cases.len(), by_hand),
    );
}

/// The longest path without a repeat across a grid of 6 by 6 junctions, less two corners.
struct Trails {
    roads: Vec<Vec<(usize, u64)>>,
    longest_in: Vec<u64>,
}

/// The junction, the set of those visited, and the sum of the longest roads into the others.
type Walk = (usize, u64, u64);

impl Trails {
    const EXIT: usize = 35;

    fn new(random: &mut Rng) -> Self {
        let mut roads = vec![Vec::new(); Self::EXIT + 1];
        for from in 0..=Self::EXIT {
            let onward = [(from % 6 < 5).then_some(from + 1), (from < 30).then_some(from + 6)];
            for to in onward.into_iter().flatten() {
                let length = random.u64(50..450);
                if [from, to].iter().all(|&end| end != 5 && end != 30) {
                    roads[from].push((to, length));
                    roads[to].push((from, length));
                }
            }
        }
        let longest = |own: &Vec<(usize, u64)>| own.iter().map(|road| road.1).max().unwrap_or(0);
        Self { longest_in: roads.iter().map(longest).collect(), roads }
    }

    fn start(&self) -> Walk {
        (0, 1, self.longest_in[1..].iter().sum())
    }

    fn steps(&self, (at, visited, most): Walk) -> impl Iterator<Item = ((), Walk, u64)> {
        let free = self.roads[at].iter().filter(move |road| visited >> road.0 & 1 == 0);
        free.map(move |&(to, length)| {
            ((), (to, visited | 1 << to, most - self.longest_in[to]), length)
        })
    }

    fn recurse(&self, walk: Walk, length: u64, best: &mut u64) {
        if walk.0 == Self::EXIT {
            *best = length.max(*best);
        } else if length + walk.2 > *best {
            for ((), next, road) in self.steps(walk) {
                self.recurse(next, length + road, best);
            }
        }
    }

    fn by_maximize(&self) -> u64 {
        let end = |walk: &Walk| (walk.0 == Self::EXIT).then_some(0);
        let search = maximize(self.start(), |&walk| self.steps(walk), end);
        let search = search.bound(|walk| if walk.0 == Self::EXIT { 0 } else { walk.2 });
        search.run().unwrap().plan().unwrap().value
    }
}

fn longest_path(arena: &mut Arena) {
    let trails = Trails::new(&mut Rng::with_seed(1));
    let by_hand = || {
        let mut best = 0;
        trails.recurse(trails.start(), 0, &mut best);
        best
    };
    arena.duel(
        "plans/longest path",
        Side("maximize", 1, || trails.by_maximize()),
        Side("recursion with a bound", 1, by_hand),
    );
}

/// The ore, clay and obsidian that each kind of robot costs. The first three kinds each gather one of
/// those a minute, and the last cracks a geode (Advent of Code 2022, day 19).
struct Blueprint([[u16; 3]; 4]);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Factory {
    minutes: u8,
    robots: [u8; 3],
    stock: [u16; 3],
}

impl Blueprint {
    const START: Factory = Factory { minutes: 32, robots: [1, 0, 0], stock: [0; 3] };

    fn new(random: &mut Rng) -> Self {
        let [ore, clay] = [(); 2].map(|()| [random.u16(2..5), 0, 0]);
        let obsidian = [random.u16(2..5), random.u16(5..21), 0];
        Self([ore, clay, obsidian, [random.u16(2..5), 0, random.u16(7..21)]])
    }

    /// Saves up for each useful robot. The gain is all the geodes that it will crack.
    fn builds(&self, now: Factory) -> impl Iterator<Item = (usize, Factory, u64)> {
        (0..4).rev().filter_map(move |kind| {
            let (price, rate) = (&self.0[kind], |good: usize| u16::from(now.robots[good]));
            let has_enough = kind < 3 && self.0.iter().all(|price| price[kind] <= rate(kind));
            if has_enough || (0..3).any(|good| price[good] > 0 && rate(good) == 0) {
                return None;
            }
            let wait = |good: usize| {
                price[good].saturating_sub(now.stock[good]).div_ceil(rate(good).max(1))
            };
            let spent = 1 + wait(0).max(wait(1)).max(wait(2));
            let minutes = u16::from(now.minutes).checked_sub(spent).filter(|&left| left > 0)? as u8;
            let stock =
                std::array::from_fn(|good| now.stock[good] + spent * rate(good) - price[good]);
            let robots = std::array::from_fn(|good| now.robots[good] + u8::from(good == kind));
            Some((
                kind,
                Factory { minutes, robots, stock },
                if kind == 3 { minutes.into() } else { 0 },
            ))
        })
    }

    /// The geodes to come if ore were free, and a robot of each kind could be built every minute.
    fn most_geodes(&self, now: &Factory) -> u64 {
        let ([_, mut clay, mut obsidian], [_, mut diggers, mut miners]) =
            (now.stock, now.robots.map(u16::from));
        let mut geodes = 0;
        for left in (0..u64::from(now.minutes)).rev() {
            let new_miner = u16::from(clay >= self.0[2][1]);
            let new_cracker = u16::from(obsidian >= self.0[3][2]);
            clay = clay + diggers - new_miner * self.0[2][1];
            obsidian = obsidian + miners - new_cracker * self.0[3][2];
            (diggers, miners) = (diggers + 1, miners + new_miner);
            geodes += u64::from(new_cracker) * left;
        }
        geodes
    }

    fn recurse(&self, now: Factory, geodes: u64, best: &mut u64) {
        *best = geodes.max(*best);
        if geodes + self.most_geodes(&now) > *best {
            self.builds(now).for_each(|(_, next, gain)| self.recurse(next, geodes + gain, best));
        }
    }
}

fn robot_factory(arena: &mut Arena) {
    let mut random = Rng::with_seed(1);
    let blueprints = [(); 100].map(|()| Blueprint::new(&mut random));
    let by_maximize = |blueprint: &Blueprint| {
        let search = maximize(Blueprint::START, |&now| blueprint.builds(now), |_| Some(0));
        search.bound(|now| blueprint.most_geodes(now)).run().unwrap().plan().unwrap().value
    };
    let by_hand = |blueprint: &Blueprint| {
        let mut best = 0;
        blueprint.recurse(Blueprint::START, 0, &mut best);
        best
    };
    arena.duel(
        "plans/robot factory",
        Side("maximize", blueprints.len(), || blueprints.each_ref().map(by_maximize)),
        Side("recursion with a bound", blueprints.len(), || blueprints.each_ref().map(by_hand)),
    );
}

/// The order of jobs on one machine with the least weighted lateness, on two threads and on one.
fn tardiness(arena: &mut Arena) {
    let mut random = Rng::with_seed(1);
    let jobs = [(); 24].map(|()| (random.u32(1..100), random.u32(100..600), random.u32(1..10)));
    // A state is the set of jobs that come first, and their length. A move picks the last of them.
    let start = ((1u32 << jobs.len()) - 1, jobs.iter().map(|job| job.0).sum::<u32>());
    let pick_last = |&(set, end): &(u32, u32)| {
        let members = jobs.iter().enumerate().filter(move |(job, _)| set >> job & 1 == 1);
        members.map(move |(job, &(length, due, weight))| {
            (job, (set ^ 1 << job, end - length), weight * end.saturating_sub(due))
        })
    };
    let solve = |threads| {
        let search = minimize(start, pick_last, |&(set, _)| (set == 0).then_some(0));
        search.threads(threads).run().unwrap().verdict
    };
    arena.duel(
        "plans/tardiness/2",
        Side("two threads", 1, || solve(2)),
        Side("one thread", 1, || solve(1)),
    );
}
