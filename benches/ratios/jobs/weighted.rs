//! Jobs with costs as users write them, by the one-call function and by the searcher.

use crate::duel::{Arena, Side};
use pathfinding::prelude as peer;
use searchspace::{AStar, Dijkstra, Problem, Searcher, from_weighted_fn};
use std::hash::Hash;

pub fn run(arena: &mut Arena) {
    amphipods(arena);
    crucible(arena);
    maze_with_turns(arena);
    sokoban(arena);
    sliding_text(arena);
    server(arena, "server, near", 12, 2000);
    server(arena, "server, far", 128, 40);
}

/// Times Dijkstra's algorithm in both forms. The answer is the least cost.
fn blind<S: Clone + Eq + Hash, I: IntoIterator<Item = (S, u32)>>(
    arena: &mut Arena,
    name: &str,
    start: S,
    moves: impl Fn(&S) -> I + Copy,
    is_goal: impl Fn(&S) -> bool + Copy,
) {
    let one_call = || u64::from(searchspace::dijkstra(&start, moves, is_goal).unwrap().unwrap().1);
    let space = from_weighted_fn(moves);
    let problem = Problem::until(&space, [start.clone()], is_goal);
    let searcher = || Dijkstra::new().search(&problem).path().unwrap().cost().unwrap();
    let theirs = || u64::from(peer::dijkstra(&start, moves, is_goal).unwrap().1);
    rows(arena, name, 1, [("dijkstra", &one_call), ("Dijkstra", &searcher)], &theirs);
}

/// Times A* in both forms, on queries of a start and a target. The answer is the sum of the costs.
fn guided<S: Clone + Eq + Hash, T, I: IntoIterator<Item = (S, u32)>>(
    arena: &mut Arena,
    name: &str,
    queries: &[(S, T)],
    moves: impl Fn(&S) -> I + Copy,
    estimate: impl Fn(&S, &T) -> u32 + Copy,
    is_goal: impl Fn(&S, &T) -> bool + Copy,
) {
    let sum = |cost: &dyn Fn(&S, &T) -> u64| queries.iter().map(|(from, to)| cost(from, to)).sum();
    let one_call = |from: &S, to: &T| {
        let found = searchspace::astar(from, moves, |at| estimate(at, to), |at| is_goal(at, to));
        found.unwrap().unwrap().1.into()
    };
    let space = from_weighted_fn(moves);
    let searcher = |from: &S, to: &T| {
        let problem = Problem::until(&space, [from.clone()], |at| is_goal(at, to));
        let report = AStar::new(|at: &S| u64::from(estimate(at, to))).search(&problem);
        report.path().unwrap().cost().unwrap()
    };
    let theirs = |from: &S, to: &T| {
        peer::astar(from, moves, |at| estimate(at, to), |at| is_goal(at, to)).unwrap().1.into()
    };
    let ours: [(_, Job); 2] = [("astar", &|| sum(&one_call)), ("AStar", &|| sum(&searcher))];
    rows(arena, name, queries.len(), ours, &|| sum(&theirs));
}

type Job<'a> = &'a dyn Fn() -> u64;

fn rows(arena: &mut Arena, name: &str, units: usize, ours: [(&str, Job); 2], theirs: Job) {
    for (form, job) in ours {
        let sides = (Side("ours", units, job), Side("pathfinding", units, theirs));
        arena.duel(&format!("{name}, {form}"), sides.0, sides.1);
    }
}

/// Four kinds of creature go through a hall of 11 places into their own rooms, each two deep.
fn amphipods(arena: &mut Arena) {
    const FREE: u8 = 4;
    type Burrow = [u8; 19];
    let moves = |burrow: &Burrow| {
        let mut moves = Vec::new();
        for room in 0..4 {
            let (door, places) = (2 * room + 2, 11 + 2 * room..13 + 2 * room);
            let is_tidy = burrow[places.clone()].iter().all(|&it| it == FREE || it == room as u8);
            let place = match is_tidy {
                true => places.clone().rfind(|&place| burrow[place] == FREE),
                false => places.clone().find(|&place| burrow[place] != FREE),
            };
            let Some(place) = place else { continue };
            for hall in [0, 1, 3, 5, 7, 9, 10] {
                let mut way = if hall < door { hall + 1..door } else { door..hall };
                let wanted = if is_tidy { room as u8 } else { FREE };
                if burrow[hall] == wanted && way.all(|at| burrow[at] == FREE) {
                    let kind = burrow[hall].min(burrow[place]);
                    let steps = hall.abs_diff(door) + place - places.start + 1;
                    let mut next = *burrow;
                    next.swap(hall, place);
                    moves.push((next, steps as u32 * 10u32.pow(kind.into())));
                }
            }
        }
        moves
    };
    let mut start = [FREE; 19];
    start[11..].copy_from_slice(&[3, 1, 2, 0, 3, 0, 1, 2]);
    blind(arena, "amphipods", start, moves, |burrow| burrow[11..] == [0, 0, 1, 1, 2, 2, 3, 3]);
}

const AROUND: [(i32, i32); 4] = [(1, 0), (0, 1), (-1, 0), (0, -1)];

/// A square of cells, each with the cost to enter it. A wall has 0.
struct Field {
    side: i32,
    costs: Vec<u8>,
}

impl Field {
    fn new(side: i32, most: u8, walls: f64) -> Self {
        let mut dice = fastrand::Rng::with_seed(18);
        let cell = |_| if dice.f64() < walls { 0 } else { dice.u8(1..=most) };
        Self { side, costs: (0..side * side).map(cell).collect() }
    }

    fn cost(&self, x: i32, y: i32) -> Option<u32> {
        let is_inside = (0..self.side).contains(&x) && (0..self.side).contains(&y);
        is_inside.then(|| self.costs[(y * self.side + x) as usize].into()).filter(|&cost| cost > 0)
    }

    fn moves(&self, (x, y): (i32, i32)) -> impl Iterator<Item = ((i32, i32), u32)> {
        let around = AROUND.into_iter().map(move |(dx, dy)| (x + dx, y + dy));
        around.filter_map(|(x, y)| Some(((x, y), self.cost(x, y)?)))
    }

    /// The cells that the middle of the field reaches, nearest first.
    fn mainland(&self) -> Vec<(i32, i32)> {
        let middle = self.moves((self.side / 2, self.side / 2)).next().unwrap().0;
        peer::bfs_reach(middle, |&at| self.moves(at).map(|(to, _)| to)).collect()
    }
}

/// A cart crosses a field, and goes four to ten cells between two turns.
fn crucible(arena: &mut Arena) {
    type Cart = (i32, i32, u8, u8);
    let field = &Field::new(100, 9, 0.0);
    let moves = |&(x, y, heading, run): &Cart| {
        [0, 1, 3].into_iter().filter_map(move |turn| {
            let is_allowed = if turn == 0 { run < 10 } else { run == 0 || run >= 4 };
            let heading = (heading + turn) % 4;
            let (dx, dy) = AROUND[usize::from(heading)];
            let cost = field.cost(x + dx, y + dy).filter(|_| is_allowed)?;
            Some(((x + dx, y + dy, heading, if turn == 0 { run + 1 } else { 1 }), cost))
        })
    };
    let is_goal = |&(x, y, _, run): &Cart| (x, y) == (99, 99) && run >= 4;
    blind(arena, "crucible", (0, 0, 0, 0), moves, is_goal);
    let left = |&(x, y, ..): &Cart, _: &()| (198 - x - y) as u32;
    guided(arena, "crucible", &[((0, 0, 0, 0), ())], moves, left, |cart, ()| is_goal(cart));
}

/// A step costs 1, and a quarter turn 1,000.
fn maze_with_turns(arena: &mut Arena) {
    let maze = &Field::new(141, 1, 0.3);
    let cells = maze.mainland();
    let moves = |&(at @ (x, y), (dx, dy)): &((i32, i32), (i32, i32))| {
        let ahead = maze.cost(x + dx, y + dy).map(|_| (((x + dx, y + dy), (dx, dy)), 1));
        [((at, (dy, -dx)), 1000), ((at, (-dy, dx)), 1000)].into_iter().chain(ahead)
    };
    let exit = cells[cells.len() - 1];
    blind(arena, "maze with turns", (cells[0], (1, 0)), moves, |&(at, _)| at == exit);
}

fn sokoban(arena: &mut Arena) {
    #[derive(Clone, PartialEq, Eq, Hash)]
    struct Store {
        keeper: (i32, i32),
        crates: Vec<(i32, i32)>,
    }
    const PILLARS: [(i32, i32); 4] = [(3, 0), (2, 2), (3, 2), (5, 3)];
    let is_floor =
        |at @ (x, y)| (0..7).contains(&x) && (0..5).contains(&y) && !PILLARS.contains(&at);
    let moves = |store: &Store| {
        let step = |(dx, dy)| {
            let keeper = (store.keeper.0 + dx, store.keeper.1 + dy);
            let (beyond, pushed) =
                ((keeper.0 + dx, keeper.1 + dy), store.crates.iter().position(|&at| at == keeper));
            let is_stuck =
                pushed.is_some() && (!is_floor(beyond) || store.crates.contains(&beyond));
            (is_floor(keeper) && !is_stuck).then(|| {
                let mut crates = store.crates.clone();
                if let Some(pushed) = pushed {
                    crates[pushed] = beyond;
                    crates.sort_unstable();
                }
                (Store { keeper, crates }, 1)
            })
        };
        AROUND.into_iter().filter_map(step).collect::<Vec<_>>()
    };
    let left = |store: &Store, marks: &Vec<(i32, i32)>| {
        let nearest = |&at| marks.iter().map(|&mark| distance(at, mark)).min().unwrap();
        store.crates.iter().map(nearest).sum()
    };
    let start = Store { keeper: (0, 0), crates: vec![(1, 1), (1, 3), (4, 1), (4, 3)] };
    let level = [(start, vec![(0, 4), (6, 0), (6, 1), (6, 4)])];
    guided(arena, "sokoban", &level, moves, left, |store, marks| store.crates == *marks);
}

fn distance(from: (i32, i32), to: (i32, i32)) -> u32 {
    from.0.abs_diff(to.0) + from.1.abs_diff(to.1)
}

/// The 8-puzzle as text. A move costs the number on its tile.
fn sliding_text(arena: &mut Arena) {
    const SOLVED: &str = "12345678.";
    let moves = |board: &String| {
        let hole = board.find('.').unwrap();
        let beside = |at: &usize| (at % 3).abs_diff(hole % 3) + (at / 3).abs_diff(hole / 3) == 1;
        let slide = |at: usize| {
            let mut tiles = board.clone().into_bytes();
            tiles.swap(at, hole);
            let cost = u32::from(tiles[hole] - b'0');
            (String::from_utf8(tiles).unwrap(), cost)
        };
        (0..9).filter(beside).map(slide).collect::<Vec<_>>()
    };
    blind(arena, "text puzzle", "27514.836".to_owned(), moves, |board| board == SOLVED);
    let left = |board: &String, _: &()| {
        let misplaced = board.bytes().zip(SOLVED.bytes()).filter(|&(is, ought)| is != ought);
        misplaced.map(|(tile, _)| u32::from(tile.saturating_sub(b'0'))).sum()
    };
    let scrambled = [("8672543.1".to_owned(), ())];
    guided(arena, "text puzzle", &scrambled, moves, left, |board, ()| board == SOLVED);
}

/// Units on a map with walls are each sent up to `reach` cells away.
fn server(arena: &mut Arena, name: &str, reach: u32, count: usize) {
    let map = &Field::new(256, 1, 0.2);
    let (cells, mut dice) = (map.mainland(), fastrand::Rng::with_seed(5));
    let mut cell = || cells[dice.usize(..cells.len())];
    let pairs = std::iter::repeat_with(|| (cell(), cell()));
    let queries: Vec<_> = pairs.filter(|&(a, b)| distance(a, b) <= reach).take(count).collect();
    guided(arena, name, &queries, |&at| map.moves(at), |&a, &b| distance(a, b), |a, b| a == b);
}
