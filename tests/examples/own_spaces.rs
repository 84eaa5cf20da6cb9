//! The examples that are there to be read.

use crate::program::run;

#[test]
fn the_jugs_are_measured_in_the_fewest_steps() {
    let ended = run("custom_space");
    let steps = ended.quiet_lines();
    assert_eq!((steps.len(), steps[5]), (6, "pour large into small: (3, 4)"));
    assert!(run("custom_space 6").quiet_lines()[0].starts_with("unreachable"));
}

#[test]
fn every_amount_that_the_jugs_can_hold_is_measured() {
    for (litres, steps) in [(3, 1), (5, 1), (2, 2), (1, 4)] {
        assert_eq!(run(&format!("custom_space {litres}")).quiet_lines().len(), steps, "{litres}");
    }
}

#[test]
fn the_way_out_of_the_maze_avoids_dear_water() {
    for (water, ending) in
        [(1, "cost 5, by the exit at (4, 0)"), (6, "cost 16, by the exit at (18, 3)")]
    {
        assert_eq!(run(&format!("maze {water}")).quiet_lines().last(), Some(&ending));
    }
}

#[test]
fn a_tower_of_three_takes_seven_moves() {
    let ended = run("hanoi 3");
    let lines = ended.quiet_lines();
    assert!(lines[0].starts_with("27 states"));
    assert_eq!(lines[1], "0>2 0>1 2>1 0>2 1>0 1>2 0>2");
}

#[test]
fn four_pegs_take_the_frame_stewart_numbers_of_moves() {
    // Put `aside` discs on a spare peg, move the rest on three pegs, and bring those back.
    let mut fewest = vec![0];
    for discs in 1..=8 {
        fewest.push(
            (0..discs).map(|aside| 2 * fewest[aside] + (1 << (discs - aside)) - 1).min().unwrap(),
        );
        let ended = run(&format!("hanoi {discs} --pegs 4"));
        let moves: Vec<_> = ended.quiet_lines()[1].split(' ').collect();
        assert_eq!(moves.len(), fewest[discs]);
        let mut pegs = [Vec::from_iter((0..discs).rev()), vec![], vec![], vec![]];
        for step in moves {
            let [from, to] = [&step[..1], &step[2..]].map(|peg| peg.parse::<usize>().unwrap());
            let disc = pegs[from].pop().unwrap();
            assert!(pegs[to].last().is_none_or(|&below| below > disc));
            pegs[to].push(disc);
        }
        assert_eq!(pegs[3].len(), discs);
    }
    assert_eq!(fewest[1..], [1, 3, 5, 9, 13, 17, 25, 33]);
}

#[test]
fn the_cube_is_unscrambled() {
    assert_eq!(run("cube R U F").quiet_lines()[1], "F' U' R'");
    assert!((1..=14).contains(&run("cube").quiet_lines()[1].split(' ').count()));
    run("cube R L").assert_refused("\"L\" is not one of the turns");
}

#[test]
fn fringe_search_finds_as_cheap_a_path_as_astar() {
    let ended = run("fringe");
    let lines = ended.quiet_lines();
    assert_eq!(lines.len(), 2);
    for (line, name) in lines.iter().zip(["fringe", "astar"]) {
        assert!(line.starts_with(&format!("{name}: cost 60, proved least: true")), "{line}");
    }
}
