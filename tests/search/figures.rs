//! Known answers for the two games.

use crate::common::{depths, successors};
use crate::puzzles::RULES;
use searchspace::puzzles::*;
use searchspace::*;

/// The length of the proved-shortest path, or `None` for a proof that there is none.
fn distance<State, Move>(report: &Report<State, Move>) -> Option<usize> {
    match report.outcome() {
        Outcome::Found(path) if path.has_fewest_moves() => Some(path.len()),
        Outcome::Unreachable(_) => None,
        _ => panic!("nothing is proved"),
    }
}

#[test]
#[ignore = "slow"]
fn eight_puzzle_distances() {
    let puzzle = SlidingPuzzle::eight();
    let goal = puzzle.parse("1 2 3 4 5 6 7 8 x").unwrap();
    assert_eq!(goal, puzzle.solved());
    let guide = puzzle.linear_conflicts(&goal).unwrap();
    let exact: [&dyn Searcher<SlidingPuzzle>; 5] = [
        &Bfs::new(),
        &Bfs::new().threads(0),
        &Bidirectional::new(),
        &AStar::new(&guide),
        &IdaStar::new(&guide),
    ];
    for (board, moves) in [
        ("1 2 3 4 5 6 7 8 x", Some(0)),
        ("2 3 4 1 5 x 7 6 8", Some(19)),
        ("8 6 7 2 5 4 3 x 1", Some(31)),
        ("6 4 7 8 5 x 3 2 1", Some(31)),
        ("1 3 4 8 x 2 7 5 6", Some(16)),
        ("1 3 4 8 x 2 7 6 5", None),
        ("1 8 7 4 3 2 6 5 x", None),
    ] {
        for method in exact {
            let report =
                method.search(&Problem::new(&puzzle, puzzle.parse(board).unwrap(), goal.clone()));
            assert_eq!(distance(&report), moves, "{method}: {board}");
            assert!(report.path().is_none_or(|path| path.replay(&puzzle).is_ok()));
        }
    }
}

#[test]
#[ignore = "slow"]
fn only_two_boards_need_31_moves() {
    let puzzle = SlidingPuzzle::eight();
    let depths = depths(&puzzle, &[puzzle.solved()]);
    let mut farthest: Vec<_> =
        depths.iter().filter(|far| *far.1 >= 31).map(|far| far.0.to_string()).collect();
    farthest.sort();
    assert_eq!(depths.len(), 181_440);
    assert_eq!(farthest, ["6 4 7 / 8 5 x / 3 2 1", "8 6 7 / 2 5 4 / 3 x 1"]);
}

#[test]
fn a_letter_is_the_way_that_the_blank_goes() {
    let puzzle = SlidingPuzzle::eight();
    let moves = successors(&puzzle, &puzzle.parse("123 4x5 678").unwrap());
    let blanks: Vec<_> = moves.iter().map(|(step, board)| (step.letter(), board.blank())).collect();
    assert_eq!(blanks, [('u', 1), ('d', 7), ('l', 3), ('r', 5)]);
}

#[test]
fn counting_inversions_is_not_enough() {
    for (width, height, board, moves) in
        [(4, 4, "1 2 3 4 / 5 6 7 8 / 9 10 11 x / 13 14 15 12", Some(1)), (4, 1, "2 3 1 x", None)]
    {
        let puzzle = SlidingPuzzle::new(width, height).unwrap();
        let problem = Problem::new(&puzzle, puzzle.parse(board).unwrap(), puzzle.solved());
        assert_eq!(distance(&Bidirectional::new().search(&problem)), moves);
    }
}

#[test]
fn successors_of_123456() {
    let forward = "f1:134562 f2:214563 f3:312564 f4:412365 f5:512346";
    let reverse = "r1:234561 r2:314562 r3:412563 r4:512364 r5:612345";
    for (rule, expected) in
        RULES.into_iter().zip([forward, reverse, &format!("{forward} {reverse}")])
    {
        let game = Perestanovka::parse("123456", rule).unwrap();
        let moves = successors(&game, &game.start());
        let listed: Vec<_> =
            moves.iter().map(|(step, row)| format!("{step}:{}", game.format(row))).collect();
        assert_eq!(listed.join(" "), expected);
    }
}

fn game_distance(start: &str, target: &str, rule: Rule) -> Option<usize> {
    let game = Perestanovka::parse(start, rule).unwrap();
    let target = game.parse_row(target).unwrap();
    let by_oracle = depths(&game, &[game.start()]).get(&target).copied();
    let guide = game.lower_bound(&target).unwrap();
    let problem = Problem::new(&game, game.start(), target);
    let exact: [&dyn Searcher<Perestanovka>; 3] =
        [&Bfs::new(), &Bidirectional::new(), &IdaStar::new(&guide)];
    exact.iter().for_each(|method| assert_eq!(distance(&method.search(&problem)), by_oracle));
    by_oracle
}

#[test]
fn perestanovka_distances() {
    for (start, target, expected) in [
        ("123456", "645321", [Some(4), Some(4), Some(4)]),
        ("123456", "213654", [Some(4), Some(4), Some(4)]),
        ("132456", "321465", [None, Some(5), Some(4)]),
        ("1234", "2134", [None, Some(3), Some(2)]),
        ("2143", "2134", [None, Some(3), Some(2)]),
        ("213", "123", [Some(1), None, Some(1)]),
        ("132", "123", [Some(1), None, Some(1)]),
        ("123456", "134562", [Some(1), Some(6), Some(1)]),
        ("123456", "123456", [Some(0); 3]),
    ] {
        assert_eq!(
            RULES.map(|rule| game_distance(start, target, rule)),
            expected,
            "{start} {target}"
        );
    }
    assert_eq!(game_distance("134562", "123456", Rule::Forward), Some(4));
}

#[test]
fn half_or_all_of_the_rows_are_reachable() {
    for (len, expected) in
        [(3, [6, 3, 6]), (4, [12, 24, 24]), (5, [120, 60, 120]), (6, [360, 720, 720])]
    {
        let games = RULES.map(|rule| Perestanovka::new(len, rule).unwrap());
        assert_eq!(games.map(|game| depths(&game, &[game.start()]).len()), expected);
    }
}

#[test]
#[ignore = "slow"]
fn a_beam_of_1000_solves_31_signs() {
    let game = Perestanovka::new(31, Rule::Forward).unwrap();
    for target in game.random_rows(1).take(2) {
        let beam = Beam::new(game.broken_pairs(&target).unwrap());
        let path = beam.search(&Problem::new(&game, game.start(), target)).into_path().unwrap();
        assert_eq!(path.replay(&game), Ok(()));
        assert!(path.len() < 80 && !path.has_fewest_moves(), "{} moves", path.len());
    }
}

/// Taking one state from each side in turn would meet at `x`, after 4 moves.
#[test]
fn the_bidirectional_trap() {
    let neighbours =
        [('S', "ab"), ('T', "cd"), ('a', "Sx"), ('b', "Sd"), ('c', "Tx"), ('d', "Tb"), ('x', "ac")];
    let neighbours = std::collections::HashMap::from(neighbours);
    let space = from_fn(|state: &char| neighbours[state].chars()).undirected();
    let report = Bidirectional::new().search(&Problem::new(&space, 'S', 'T'));
    assert_eq!(report.path().unwrap().states(), ['S', 'b', 'd', 'T']);
}
