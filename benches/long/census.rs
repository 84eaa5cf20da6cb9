//! The speed of the census: beside a peer, on more threads, and by each engine.

use crate::common::allocator::peak_bytes;
use crate::common::peers::{Forward, Sliding, pack, pancake_flips};
use crate::common::timing::{median_by, median_timed, timed};
use pathfinding::prelude::bfs_reach;
use searchspace::puzzles::{Perestanovka, PermutationPuzzle, Rule, SlidingPuzzle};
use searchspace::{Census, Engine, Limits, SearchSpace};

fn race<S: SearchSpace>(name: &str, census: &Census<'_, S>, peer: impl Fn() -> usize) {
    let (report, ours) = median_timed(9, || census.run());
    let (_, bytes) = peak_bytes(|| census.run());
    let (peer_states, theirs) = timed(peer);
    let ratio = (theirs / peer_states as f64) / (ours / report.total() as f64);
    println!(
        "{name}: ours {} states in {ours:.4} s and {:.1} MB; pathfinding {peer_states} in {theirs:.2} s; {ratio:.0}x a state",
        report.total(),
        bytes as f64 / 1e6,
    );
}

pub fn beside_peer() {
    let pancakes = PermutationPuzzle::pancakes(10).unwrap();
    let peer = || bfs_reach(pack(pancakes.start().signs()), pancake_flips::<10>).count();
    race("10 pancakes, one thread", &Census::new(&pancakes, [pancakes.start()]), peer);

    let game = Perestanovka::new(11, Rule::Forward).unwrap();
    let peer = || bfs_reach(pack(game.start().signs()), Forward::<11>::successors).count();
    race("perestanovka 11, one thread", &Census::new(&game, [game.start()]), peer);

    let board = SlidingPuzzle::new(4, 3).unwrap();
    let small = SlidingPuzzle::new(5, 2).unwrap();
    let peer = || bfs_reach(pack(small.solved().cells()), Sliding::<5, 2>::successors).count();
    race("4x3 board against 5x2, one thread", &Census::new(&board, [board.solved()]), peer);
}

/// LRX on signs of a few kinds, `each` of every kind.
fn lrx_with_repeats(kinds: usize, each: usize) -> PermutationPuzzle {
    let len = kinds * each;
    let left: Vec<_> = (1..len).chain([0]).collect();
    let swap: Vec<_> = [1, 0].into_iter().chain(2..len).collect();
    let signs = (0..len).map(|place| place / each);
    PermutationPuzzle::new(signs, [("L", left), ("X", swap)]).unwrap().with_inverses()
}

/// The peer takes minutes over these spaces, so it counts a smaller one. The sides take turns.
pub fn repeated_signs() {
    let game = Perestanovka::new(10, Rule::Forward).unwrap();
    let peer = || bfs_reach(pack(game.start().signs()), Forward::<10>::successors).count();
    for (kinds, each, states) in [(2, 13, 10_400_600), (3, 6, 17_153_136)] {
        let rounds = [(); 3].map(|()| {
            let (total, ours) = timed(|| {
                let puzzle = lrx_with_repeats(kinds, each);
                Census::new(&puzzle, [puzzle.start()]).run().total()
            });
            assert_eq!(total, states);
            let (peer_states, theirs) = timed(peer);
            [ours / total as f64, theirs / peer_states as f64]
        });
        let [ours, theirs] =
            median_by(rounds, |[ours, theirs]| theirs / ours).map(|seconds| seconds * 1e9);
        println!(
            "LRX, {kinds} kinds of {each} signs: {ours:.1} ns a state; pathfinding {theirs:.0} ns; {:.1}x",
            theirs / ours
        );
    }
}

/// All cases take turns, so that a machine whose speed drifts treats them alike.
pub fn scale() {
    const ROUNDS: usize = 9;
    let cases =
        [(11, Rule::Forward), (12, Rule::Forward), (12, Rule::Reverse), (13, Rule::Forward)];
    let games = cases.map(|(len, rule)| Perestanovka::new(len, rule).unwrap());
    let census =
        |game: &Perestanovka, threads| Census::new(game, [game.start()]).threads(threads).run();
    let rounds = [(); ROUNDS].map(|()| {
        games.each_ref().map(|game| [1, 2].map(|threads| timed(|| census(game, threads)).1))
    });
    for (case, (len, rule)) in cases.into_iter().enumerate() {
        let [one, two] =
            [0, 1].map(|side| median_by(&rounds, |round| round[case][side])[case][side]);
        let (report, bytes) = peak_bytes(|| census(&games[case], 2));
        let states = report.total() as f64;
        let picoseconds = |seconds: f64| seconds * 1e12 / states / (len - 1) as f64;
        println!(
            "{len} signs, {rule}: one thread {one:.3} s, two {two:.3} s ({:.2}x); {:.1} and {:.1} ps a state and move; {:.3} bits a state",
            one / two,
            picoseconds(one),
            picoseconds(two),
            8.0 * bytes as f64 / states,
        );
    }
}

pub fn fourteen() {
    let game = Perestanovka::new(14, Rule::Forward).unwrap();
    let report =
        Census::new(&game, [game.start()]).threads(0).limits(Limits::new().memory(16 << 30)).run();
    println!(
        "{:?}\n{} states in {:.1?} and {} bytes",
        report.counts(),
        report.total(),
        report.time(),
        report.peak_bytes()
    );
}

pub fn engines() {
    let from_cycles = |len: usize, moves: Vec<String>| {
        let start: Vec<_> = (0..len).map(|sign| sign.to_string()).collect();
        PermutationPuzzle::parse(&start.join(" "), moves.iter().map(|cycles| (cycles, cycles)))
            .unwrap()
    };
    let triples = (0..9).flat_map(|a| {
        (a + 1..9).flat_map(move |b| {
            (a + 1..9).filter(move |&c| c != b).map(move |c| format!("({a} {b} {c})"))
        })
    });
    let swaps = (0..9).flat_map(|a| (0..a).map(move |b| format!("({a} {b})")));
    let cycles = |moves: &[&str]| moves.iter().map(|&text| text.to_owned()).collect();
    let puzzles = [
        ("204 moves on 9 signs", from_cycles(9, triples.chain(swaps).collect())),
        ("LX on 10 signs, 58 deep", from_cycles(10, cycles(&["(9 8 7 6 5 4 3 2 1 0)", "(0 1)"]))),
        (
            "26 of 13! states",
            from_cycles(
                13,
                cycles(&["(0 1 2 3 4 5 6 7 8 9 10 11 12)", "(1 12)(2 11)(3 10)(4 9)(5 8)(6 7)"]),
            ),
        ),
        (
            "95,040 of 12! states",
            from_cycles(
                12,
                cycles(&[
                    "(0 1 2 3 4 5 6 7 8 9 10)",
                    "(2 6 10 7)(3 9 4 5)",
                    "(0 11)(1 10)(2 5)(3 7)(4 8)(6 9)",
                ]),
            ),
        ),
        (
            "1,036,800 of 12! states",
            from_cycles(
                12,
                cycles(&["(0 1 2 3 4 5)", "(0 1)", "(0 6)(1 7)(2 8)(3 9)(4 10)(5 11)"]),
            ),
        ),
    ];
    for (name, puzzle) in &puzzles {
        let census = Census::new(puzzle, [puzzle.start()]);
        let (report, automatic) = median_timed(3, || census.run());
        print!("{name}: automatic ({}) {:.3} ms", report.engine(), automatic * 1e3);
        for engine in [Engine::Blocks, Engine::Bitmap, Engine::Hashed] {
            let (forced, seconds) = median_timed(3, || census.clone().engine(engine).run());
            assert_eq!(forced.counts(), report.counts());
            print!(", {engine} {:.3}", seconds * 1e3);
        }
        println!();
    }
}
