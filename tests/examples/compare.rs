//! The `compare` example, run as a user runs it.

use crate::program::*;

const CSV_HEADINGS: &str = "method,outcome,length,shortest,expanded,generated,goal_tests,\
                            peak_front,memory_bytes,time_seconds";

/// The textbook's methods, the other unguided ones, the guided ones, and `Solver`.
#[rustfmt::skip]
const ROWS: [&str; 15] = [
    "bfs", "dfs", "parallel-front", "ray",
    "bidirectional", "threaded-bfs", "dijkstra", "iddfs", "multidirectional", "table",
    "guided-ray (guided)", "beam (guided)", "astar (guided)", "ida (guided)",
    "solver",
];

/// The cells of a table, whose columns are at least two spaces apart.
fn cells(line: &str) -> Vec<&str> {
    line.split("  ").map(str::trim).filter(|cell| !cell.is_empty()).collect()
}

fn unmarked(name: &str) -> &str {
    name.trim_end_matches(" (guided)")
}

/// The cells of each record, without the time.
fn records(ended: &Ended) -> Vec<Vec<&str>> {
    let lines = ended.lines(0);
    assert_eq!(lines[0], CSV_HEADINGS);
    let records = lines[1..].iter().map(|line| {
        let (cells, time) = line.rsplit_once(',').unwrap();
        assert!(time.parse::<f64>().is_ok() && cells.split(',').count() == 9, "{line}");
        cells.split(',').collect()
    });
    records.collect()
}

#[test]
#[ignore = "slow"]
fn a_row_a_method_and_the_least_work_for_each_aim() {
    for (problem, distance) in [
        ("perestanovka 123456 645321", "4"),
        ("perestanovka 123456 134562 --rule reverse", "6"),
        ("eight '1 3 4 8 x 2 7 5 6'", "16"),
    ] {
        let ended = run(&format!("compare {problem} --time-limit 1000"));
        let lines = ended.quiet_lines();
        let headings = "method,outcome,length,shortest,expanded,generated,goal tests,peak front,\
                        memory,time";
        assert_eq!(cells(lines[0]).join(","), headings);
        let (rows, under) = lines[1..].split_at(ROWS.len());
        let rows: Vec<_> = rows.iter().map(|row| cells(row)).collect();
        for (row, method) in rows.iter().zip(ROWS) {
            assert_eq!((row[0], row.len()), (method, 10));
            if OPTIMAL.contains(&unmarked(method)) || method == "solver" || row[3] == "yes" {
                assert_eq!(row[1..4], ["found", distance, "yes"], "{method}");
            }
        }
        for (aim, needs_proof) in [("  1. ", false), ("  2. ", true), ("  3. ", true)] {
            let admitted =
                rows.iter().filter(|row| row[1] == "found" && (row[3] == "yes" || !needs_proof));
            let best = admitted.min_by_key(|row| row[5].parse::<u64>().unwrap()).unwrap();
            let verdict = under.iter().find(|line| line.starts_with(aim)).unwrap();
            assert!(verdict.contains(&format!(": {}", unmarked(best[0]))), "{verdict}");
            assert!(verdict.contains(&format!("({}", best[5])), "{verdict}");
        }
    }
}

#[test]
fn a_board_may_be_several_arguments() {
    let [apart, together] = ["1 2 3 4 5 6 x 7 8", "123456x78"]
        .map(|board| run(&format!("compare eight {board} --method bfs --csv")));
    assert_eq!(records(&apart)[0][..4], ["bfs", "found", "2", "yes"]);
    assert_eq!(records(&apart), records(&together));
}

#[test]
fn csv_is_the_table_alone() {
    let line = "compare perestanovka 123456 645321 --time-limit 1000";
    let (table, csv) = (run(line), run(&format!("{line} --csv")));
    let records = records(&csv);
    assert_eq!(records.len(), ROWS.len());
    for (record, row) in records.iter().zip(&table.lines(0)[1..]) {
        let shown = record.iter().map(|&cell| if cell.is_empty() { "-" } else { cell });
        assert_eq!(shown.skip(1).take(7).collect::<Vec<_>>(), cells(row)[1..8]);
        assert_eq!(record[0], unmarked(cells(row)[0]));
        assert!(record[8].parse::<u64>().is_ok());
    }
    assert!(table.lines(0)[1..].iter().map(|row| cells(row)[0]).take(ROWS.len()).eq(ROWS));
    csv.assert_says("Least work");
    csv.assert_says("Guided by a heuristic: guided-ray, beam, astar, ida.");
    csv.assert_says("Among the textbook's methods alone");
}

#[test]
fn the_textbook_ray_is_a_mean_over_random_walks() {
    let rays = |seed| {
        run(&format!(
            "compare perestanovka 123456 645321 --method ray,guided-ray --csv --seed {seed}"
        ))
    };
    let [first, other] = [1, 100].map(rays);
    let (first, other) = (records(&first), records(&other));
    assert!(first[0] != other[0] && first[1] == other[1], "{first:?} {other:?}");
    let walks = first[0][1].split(' ').filter_map(|word| word.parse::<u32>().ok());
    assert_eq!((first[0][0], walks.sum::<u32>()), ("ray", 20));
}

#[test]
fn random_problems_follow_the_seed() {
    for puzzle in ["eight", "perestanovka --signs 6 --rule both"] {
        let [first, again, other] = [1, 1, 2].map(|seed| {
            let methods = "--method bidirectional,astar --method table --threads 1";
            run(&format!(
                "compare {puzzle} --random 20 --seed {seed} {methods} --csv --time-limit 1000"
            ))
        });
        let rows = records(&first);
        assert_eq!(rows, records(&again));
        assert_ne!(rows, records(&other));
        assert_eq!(rows.len(), 3);
        assert!(rows.iter().all(|row| row[1..4] == ["found", rows[0][2], "yes"]), "{rows:?}");
        first.assert_says("Over 20 problems");
    }
}

#[test]
fn problems_without_a_path() {
    for (problem, outcome, verdict) in [
        ("perestanovka 1234 2134", "unreachable", "unreachable"),
        ("eight 1348x2765", "unreachable", "unreachable"),
        ("eight 8672543x1 --time-limit 0", "limit reached", "no method did"),
    ] {
        let ended = run(&format!("compare {problem} --csv"));
        let outcomes: Vec<_> = records(&ended).iter().map(|row| (row[1], row[2])).collect();
        assert_eq!(outcomes, [(outcome, ""); ROWS.len()]);
        assert_eq!(ended.stderr.matches(verdict).count(), 3, "{ended:?}");
    }
}

#[test]
fn bad_problems_are_refused() {
    for (arguments, cause) in [
        ("", "Usage"),
        ("eight", "BOARD is missing"),
        ("eight 1234", "BOARD: expected 9 cells, found 4"),
        ("eight 12345678x --random 2", "not both"),
        ("eight --random 0", "--random"),
        ("perestanovka 123", "TARGET is missing"),
        ("perestanovka 123 124", "TARGET: sign \"4\""),
        ("perestanovka --signs 257 --random 1", "1 to 256 signs"),
    ] {
        run(&format!("compare {arguments}")).assert_refused(cause);
    }
}
