//! Two examples as whole processes, with starting, reading, printing and exit, beside
//! `pathfinding`'s bidirectional search.

use crate::common::peers::{Sliding, pack, perestanovka_path};
use crate::common::timing::timed;
use crate::example::{build, scratch, stdout_of};
use pathfinding::prelude::bfs_bidirectional;
use searchspace::puzzles::{Perestanovka, Rule, SlidingPuzzle};
use std::fs::{self, File};
use std::process::Command;
use std::{env, iter};

/// The sides take turns, and the turn with the median ratio is reported.
const TURNS: usize = 3;
const BOARDS: usize = 362_880;
/// The peer solves one board in this many: all would take it most of a minute. A prime, so that
/// the sample is in step with no cell.
const SAMPLE_STEP: usize = 181;
const SIGNS: &str = "abcdefghijklm";
const PAIRS: usize = 20;
const BATCH_PAIRS: usize = 100;

/// Seconds for each problem.
struct Turn {
    ours: f64,
    peer: f64,
}

fn report(job: &str, turn: impl FnMut() -> Turn) {
    let ratio = |turn: &Turn| turn.peer / turn.ours;
    let mut turns: Vec<_> = iter::repeat_with(turn).take(TURNS).collect();
    turns.sort_by(|a, b| ratio(a).total_cmp(&ratio(b)));
    let median = &turns[TURNS / 2];
    println!(
        "{job}: ours {:.2} µs, pathfinding {:.2} µs, ratio {:.2} (from {:.2} to {:.2})",
        median.ours * 1e6,
        median.peer * 1e6,
        ratio(median),
        ratio(&turns[0]),
        ratio(&turns[TURNS - 1]),
    );
}

pub fn eight() {
    let program = &build("eight", "");
    let puzzle = SlidingPuzzle::eight();
    let goal = puzzle.solved();
    let mut boards = vec![Vec::new()];
    for tile in 0..9 {
        let insert = |cells: &[u8], at| [&cells[..at], &[tile], &cells[at..]].concat();
        boards = boards
            .iter()
            .flat_map(|cells| (0..=cells.len()).map(move |at| insert(cells, at)))
            .collect();
    }
    boards.sort();
    let boards: Vec<_> = boards.iter().map(|cells| puzzle.board(cells).unwrap()).collect();
    let input = scratch("all-boards.txt");
    let lines = boards.iter().map(|board| board.to_string().replace(" /", "") + "\n");
    fs::write(&input, lines.collect::<String>()).unwrap();

    let solvable = (0..BOARDS).filter(|&line| puzzle.is_reachable(&boards[line], &goal));
    let sample: Vec<_> = solvable.step_by(SAMPLE_STEP).collect();
    let moves = Sliding::<3, 3>::successors;
    let peer_length = |&line: &usize| {
        let path =
            bfs_bidirectional(&pack(boards[line].cells()), &pack(goal.cells()), moves, moves);
        path.unwrap().len() - 1
    };
    report("eight, for each solvable board", || {
        let mut command = Command::new(program);
        command.args(["--threads", "1"]).stdin(File::open(&input).unwrap());
        let (answers, ours) = timed(|| stdout_of(&mut command));
        let (lengths, peer) = timed(|| sample.iter().map(peer_length).collect::<Vec<_>>());
        let answers: Vec<_> = answers.lines().collect();
        assert_eq!(answers.len(), BOARDS);
        assert!(sample.iter().map(|&line| answers[line].len()).eq(lengths));
        Turn { ours: ours / (BOARDS / 2) as f64, peer: peer / sample.len() as f64 }
    });
}

fn random_pairs(count: usize) -> Vec<(String, String)> {
    let game = Perestanovka::parse(SIGNS, Rule::Forward).unwrap();
    let rows = |seed| game.random_rows(seed).map(|row| game.format(&row));
    rows(1).zip(rows(2)).take(count).collect()
}

/// The peer solves its pairs within this process.
pub fn batch() {
    let program = &build("perestanovka", "");
    let pairs = random_pairs(BATCH_PAIRS);
    let input = scratch("pairs.txt");
    let lines = pairs.iter().map(|(start, target)| format!("{start}\t{target}\n"));
    fs::write(&input, lines.collect::<String>()).unwrap();
    let peer_distance = |(start, target): &(String, String)| {
        format!("distance {}", peer_path(start, target).len() - 1)
    };
    report("perestanovka --batch, for each pair of 13 signs", || {
        let mut command = Command::new(program);
        command.args("--batch --threads 1 --memory-limit 1024".split(' '));
        let (answers, ours) = timed(|| stdout_of(command.stdin(File::open(&input).unwrap())));
        let (distances, peer) = timed(|| pairs.iter().map(peer_distance).collect::<Vec<_>>());
        assert!(answers.lines().filter_map(|line| line.split('\t').next()).eq(distances));
        Turn { ours: ours / BATCH_PAIRS as f64, peer: peer / BATCH_PAIRS as f64 }
    });
}

pub fn perestanovka() {
    let program = &build("perestanovka", "");
    let pairs = random_pairs(PAIRS);
    let this_program = env::current_exe().unwrap();
    report("perestanovka, for each pair of 13 signs", || {
        let mut turn = Turn { ours: 0.0, peer: 0.0 };
        for (start, target) in &pairs {
            let (path, ours) = timed(|| stdout_of(Command::new(program).args([start, target])));
            let (peer_path, peer) =
                timed(|| stdout_of(Command::new(&this_program).args(["peer-pair", start, target])));
            assert_eq!(path.lines().next(), peer_path.lines().next());
            turn.ours += ours / PAIRS as f64;
            turn.peer += peer / PAIRS as f64;
        }
        turn
    });
}

fn peer_path(start: &str, target: &str) -> Vec<u64> {
    let read = |row: &str| pack(&row.bytes().map(|sign| sign - b'a').collect::<Vec<_>>());
    perestanovka_path(&read(start), &read(target)).unwrap()
}

/// Prints the distance and the rows, as the example does.
pub fn solve_as_peer(start: &str, target: &str) {
    let path = peer_path(start, target);
    println!("distance {}", path.len() - 1);
    for row in path {
        let sign = |place| char::from(b'a' + (row >> (4 * place) & 15) as u8);
        println!("{}", (0..SIGNS.len()).map(sign).collect::<String>());
    }
}
