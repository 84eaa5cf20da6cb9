//! Breadth-first jobs as users write them: by one call, by the searcher, and on two threads.

use crate::duel::{Arena, Side};
use searchspace::{Bfs, Census, Problem, Searcher, from_fn};
use std::hash::Hash;

/// Times one question in all three ways. The answer is the number of states on the path.
fn rows<State: Clone + Eq + Hash + Send + Sync, I: IntoIterator<Item = State>>(
    arena: &mut Arena,
    name: &str,
    start: State,
    moves: impl Fn(&State) -> I + Copy + Sync,
    is_goal: impl Fn(&State) -> bool + Copy + Sync,
) {
    let space = from_fn(moves);
    let problem = Problem::until(&space, [start.clone()], is_goal);
    let by = |method: &dyn Searcher<_>| method.search(&problem).path().map(|path| path.len() + 1);
    let one_call = || searchspace::bfs(&start, moves, is_goal).map(|path| path.len());
    let peer = || pathfinding::prelude::bfs(&start, moves, is_goal).map(|path| path.len());
    arena.duel(
        &format!("{name}, one-call bfs"),
        Side("ours", 1, one_call),
        Side("pathfinding", 1, peer),
    );
    arena.duel(
        &format!("{name}, bfs"),
        Side("ours", 1, || by(&Bfs::new())),
        Side("pathfinding", 1, peer),
    );
    arena.duel(
        &format!("{name}, two threads"),
        Side("ours", 1, || by(&Bfs::new().threads(2))),
        Side("our bfs", 1, || by(&Bfs::new())),
    );
}

/// Collect every key of a maze. A capital letter is the door that its key opens.
pub fn keys_and_doors(arena: &mut Arena) {
    const MAZE: [&[u8]; 9] = [
        b"#####################",
        b"#a..#..b..#..c..#..d#",
        b"#.#.#.###.#.###.#.#.#",
        b"#.#...#e..A..f#...#.#",
        b"#.###.###...###.###.#",
        b"#g..B.....@.....C..h#",
        b"###.###.#####.###.###",
        b"#i..D.j.#k.l..E....m#",
        b"#####################",
    ];
    let moves = |&(row, column, keys): &(usize, usize, u32)| {
        let around = [(row - 1, column), (row + 1, column), (row, column - 1), (row, column + 1)];
        around.into_iter().filter_map(move |(row, column)| {
            let cell = MAZE[row][column];
            let bit = 1 << (cell % 32);
            let is_shut = cell == b'#' || cell.is_ascii_uppercase() && keys & bit == 0;
            let keys = if cell.is_ascii_lowercase() { keys | bit } else { keys };
            (!is_shut).then_some((row, column, keys))
        })
    };
    rows(arena, "keys and doors", (5, 10, 0), moves, |state| state.2.count_ones() == 13);
}

/// Carry generators and their chips to the top floor, one or two at a time. A chip may be with
/// another's generator only if its own is there too.
pub fn elevator(arena: &mut Arena) {
    const PAIRS: usize = 5;
    /// The floor of the elevator, and of each generator and then each chip.
    #[derive(Clone, PartialEq, Eq, Hash)]
    struct Building {
        elevator: u8,
        floors: [u8; 2 * PAIRS],
    }
    let moves = |from: &Building| {
        let mut next = Vec::new();
        let is_here = |&item: &usize| from.floors[item] == from.elevator;
        for elevator in (0..4u8).filter(|floor| floor.abs_diff(from.elevator) == 1) {
            for first in (0..2 * PAIRS).filter(is_here) {
                for second in (0..=first).filter(is_here) {
                    let mut floors = from.floors;
                    (floors[first], floors[second]) = (elevator, elevator);
                    let (generators, chips) = floors.split_at(PAIRS);
                    let is_safe = |(chip, own)| chip == own || !generators.contains(chip);
                    if chips.iter().zip(generators).all(is_safe) {
                        next.push(Building { elevator, floors });
                    }
                }
            }
        }
        next
    };
    let start = Building { elevator: 0, floors: [0, 0, 0, 2, 2, 0, 1, 1, 2, 2] };
    rows(arena, "elevator", start, moves, |building| building.floors == [3; 2 * PAIRS]);
}

/// Klotski as text, six signs a line. Pieces of one shape have the same letters, and a capital is a
/// piece's top left corner.
pub fn klotski(arena: &mut Arena) {
    let moves = |board: &String| {
        let mut next = Vec::new();
        for (corner, sign) in board.bytes().enumerate() {
            let shape: &[usize] = match sign {
                b'S' => &[0],
                b'H' => &[0, 1],
                b'V' => &[0, 6],
                b'B' => &[0, 1, 6, 7],
                _ => continue,
            };
            let cells = board.as_bytes();
            for to in [corner - 6, corner - 1, corner + 1, corner + 6] {
                let is_own = |cell: usize| shape.contains(&cell.wrapping_sub(corner));
                if shape.iter().all(|part| cells[to + part] == b'.' || is_own(to + part)) {
                    let mut moved = cells.to_vec();
                    shape.iter().for_each(|part| moved[corner + part] = b'.');
                    shape.iter().for_each(|part| moved[to + part] = cells[corner + part]);
                    next.extend(String::from_utf8(moved));
                }
            }
        }
        next
    };
    let start = ["######", "#VBbV#", "#vbbv#", "#VHhV#", "#vSSv#", "#S..S#", "######"].concat();
    rows(arena, "Klotski", start, moves, |board| board.as_bytes()[26] == b'B');
}

/// Sokoban, a step at a time.
pub fn sokoban(arena: &mut Arena) {
    #[derive(Clone, PartialEq, Eq, Hash)]
    struct Position {
        player: (i32, i32),
        crates: Vec<(i32, i32)>,
    }
    const ROOM: [&[u8]; 7] = [
        b"#########",
        b"#   #   #",
        b"#       #",
        b"# #   # #",
        b"#   #   #",
        b"##     ##",
        b"#########",
    ];
    let is_floor = |(x, y): (i32, i32)| ROOM[y as usize][x as usize] == b' ';
    let moves = |from: &Position| {
        let mut next = Vec::with_capacity(4);
        for (dx, dy) in [(0, -1), (1, 0), (0, 1), (-1, 0)] {
            let player = (from.player.0 + dx, from.player.1 + dy);
            let beyond = (player.0 + dx, player.1 + dy);
            let pushed = from.crates.iter().position(|&at| at == player);
            let is_stuck = || !is_floor(beyond) || from.crates.contains(&beyond);
            if is_floor(player) && !(pushed.is_some() && is_stuck()) {
                let mut crates = from.crates.clone();
                if let Some(index) = pushed {
                    crates[index] = beyond;
                    crates.sort_unstable();
                }
                next.push(Position { player, crates });
            }
        }
        next
    };
    let start = Position { player: (1, 1), crates: vec![(2, 2), (3, 3), (5, 3), (6, 2)] };
    rows(arena, "Sokoban", start, moves, |at| at.crates == [(1, 1), (2, 5), (6, 5), (7, 4)]);
}

pub const MANAGERS: usize = 7;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Phase {
    #[default]
    Working,
    Prepared,
    Committed,
    Aborted,
}

/// Two-phase commit (Gray and Lamport, "Consensus on transaction commit", 2006).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Commit {
    coordinator: Phase,
    managers: [Phase; MANAGERS],
    /// A bit for each manager whose vote is sent, and for each whose vote has arrived.
    sent: u16,
    received: u16,
}

impl Commit {
    pub fn steps(&self) -> Vec<Self> {
        let mut next = Vec::with_capacity(3 * MANAGERS);
        let is_open = self.coordinator == Phase::Working;
        if is_open {
            next.push(Self { coordinator: Phase::Aborted, ..*self });
            if self.received == (1 << MANAGERS) - 1 {
                next.push(Self { coordinator: Phase::Committed, ..*self });
            }
        }
        for manager in 0..MANAGERS {
            let enters = |phase| {
                let mut state = *self;
                state.managers[manager] = phase;
                state
            };
            let bit = 1 << manager;
            if self.managers[manager] == Phase::Working {
                next.push(Self { sent: self.sent | bit, ..enters(Phase::Prepared) });
                next.push(enters(Phase::Aborted));
            }
            if !is_open {
                next.push(enters(self.coordinator));
            } else if self.sent & bit != 0 {
                next.push(Self { received: self.received | bit, ..*self });
            }
        }
        next
    }

    pub fn is_split(&self) -> bool {
        self.managers.contains(&Phase::Committed) && self.managers.contains(&Phase::Aborted)
    }
}

pub fn two_phase_commit(arena: &mut Arena) {
    rows(arena, "two-phase commit", Commit::default(), Commit::steps, Commit::is_split);
    let space = from_fn(Commit::steps);
    let census = || Census::new(&space, [Commit::default()]);
    arena.duel(
        "two-phase commit, census, two threads",
        Side("ours", 1, || census().threads(2).run().total()),
        Side("our census", 1, || census().run().total()),
    );
}

pub fn run(arena: &mut Arena) {
    keys_and_doors(arena);
    elevator(arena);
    klotski(arena);
    sokoban(arena);
    two_phase_commit(arena);
}
