//! Boards on several lines each, with nothing between them: no slip may give a wrong board.

use searchspace::puzzles::{ReadError, SlidingPuzzle};

/// They share their rows, so shifted rows make good boards too.
const BOARDS: [&str; 4] = [
    "1 2 3 / 4 5 6 / 7 x 8",
    "1 2 3 / 4 5 6 / x 7 8",
    "1 2 3 / 4 5 x / 7 8 6",
    "1 2 3 / 4 5 6 / 7 8 x",
];
const LAST: &str = "4 1 3 / 7 2 6 / x 5 8";

fn read(text: &str) -> Vec<Result<String, String>> {
    let puzzle = SlidingPuzzle::eight();
    let boards = puzzle.read(text.as_bytes());
    boards
        .map(|board| board.map(|board| board.to_string()).map_err(|error| error.to_string()))
        .collect()
}

fn rows() -> Vec<String> {
    BOARDS.iter().flat_map(|board| board.split(" / ")).map(String::from).collect()
}

#[test]
fn one_slip_gives_no_wrong_board_and_shifts_no_later_one() {
    let cells: Vec<_> = rows().iter().flat_map(|row| row.split(' ').map(String::from)).collect();
    let run_together = rows().iter().map(|row| row.replace(' ', "")).collect();
    for lines in [rows(), cells, run_together] {
        for (place, line) in lines.iter().enumerate() {
            let (first, rest) = line.split_at(1);
            let slips = [
                String::new(),
                format!("{line}\n{line}\n"),
                format!("{rest} # lost\n"),
                format!("{first} {line}\n").replace(' ', if line.contains(' ') { " " } else { "" }),
                format!("?{rest}\n"),
                format!("{line} "),
                "#N/A\n".to_owned(),
            ];
            for slip in slips {
                let mut text: Vec<_> = lines.iter().map(|line| format!("{line}\n")).collect();
                text[place] = slip;
                let text = format!("{LAST}\n{}\n\n{LAST}", text.concat());
                let boards = read(&text);
                assert_eq!(boards.len(), BOARDS.len() + 2, "{text}");
                for (board, due) in boards[1..].iter().zip(BOARDS) {
                    assert!(board.is_err() || board.as_deref() == Ok(due), "{text}");
                }
                assert_eq!(boards.last().unwrap().as_deref(), Ok(LAST), "{text}");
            }
        }
    }
}

#[test]
fn a_slip_that_leaves_its_row_in_place_spoils_one_board() {
    for (place, row) in rows().iter().enumerate() {
        let rest = &row[1..];
        for slip in [rest, &format!("?{rest}"), &format!("5{rest}"), &format!("5 {row}"), "#N/A"] {
            let mut lines = rows();
            lines[place] = slip.to_owned();
            let mut due = BOARDS.map(|board| Some(board.to_owned()));
            due[place / 3] = None;
            let boards: Vec<_> = read(&lines.join("\n")).into_iter().map(Result::ok).collect();
            assert_eq!(boards, due, "{lines:?}");
        }
    }
}

#[test]
fn the_error_names_the_run_and_the_first_slip_that_shows() {
    let text = format!("{LAST}\n\n123\n456\n78x\n413\n726\n123\n456\n78x\n");
    let message = "line 3: the rows from here to line 10 do not divide into whole boards: line 6: \
                   tile 1 is repeated, and the blank is missing";
    assert_eq!(read(&text)[1..], vec![Err(message.to_owned()); 3]);
    let error = SlidingPuzzle::eight().read(text.as_bytes()).find_map(Result::err);
    assert!(matches!(error, Some(ReadError::Invalid { line: 6, run, .. }) if run == (3..11)));
}

#[test]
fn slips_that_cancel_out_are_noticed_by_a_repeated_row_or_by_the_count() {
    let mut lines = rows();
    lines.insert(10, lines[10].clone());
    lines.remove(0);
    assert_eq!(read(&lines.join("\n")).iter().map(Result::is_err).collect::<Vec<_>>(), [true; 4]);

    let three_lost = rows()[1..10].join("\n");
    for end in ["", "\n\n\n"] {
        let boards = read(&format!("4\n{three_lost}{end}"));
        let message = "line 2: the rows from here to line 10 do not divide into whole boards: \
                       expected 36 cells, found 27";
        assert_eq!(boards, vec![Err(message.to_owned()); 3]);
    }
    let more_follow = read(&format!("5\n{}\n\n{LAST}", rows().join("\n")));
    assert_eq!(more_follow.iter().flatten().count(), 5);
}

#[test]
fn marks_between_boards_keep_a_lost_row_to_its_own_board() {
    for mark in ["", "-----", "3", "3x3"] {
        for lost in 0..3 {
            let mut first: Vec<_> = BOARDS[0].split(" / ").collect();
            first.remove(lost);
            let text = format!("{mark}\n{}\n{mark}\n{}", first.join("\n"), rows().join("\n"));
            let boards = read(&text);
            assert_eq!(boards[0], Err("line 2: expected 9 cells, found 6".to_owned()), "{text}");
            assert_eq!(boards[1..], BOARDS.map(|board| Ok(board.to_owned())), "{text}");
        }
    }
}

#[test]
fn a_size_or_count_does_not_stand_in_for_a_lost_cell() {
    for text in ["3\n1 2\n4 5 x\n7 8 6", "1\n2 3\n4 5 x\n7 8 6"] {
        assert_eq!(read(text), [Err("line 2: expected 9 cells, found 8".to_owned())]);
    }
}

#[test]
fn a_rule_under_every_row_marks_no_board() {
    let text = rows()[1..].join("\n-----\n");
    assert_eq!(read(&text).iter().map(Result::is_err).collect::<Vec<_>>(), [true; 4]);
}

#[test]
fn error_cells_that_may_be_rows_or_boards_leave_no_good_board() {
    let text = format!("#N/A\n{}\n", BOARDS[0].replace(" / ", "\n")).repeat(3);
    assert!(read(&text).iter().all(Result::is_err));
    let text = format!("#N/A\n{}", rows().join("\n"));
    assert_eq!(read(&text)[1..], BOARDS.map(|board| Ok(board.to_owned())));
}

#[test]
fn a_stray_empty_line_or_line_break_shifts_no_later_answer() {
    let cells: Vec<_> = rows().iter().flat_map(|row| row.split(' ').map(String::from)).collect();
    let mut texts = vec![rows().join("\n\n")];
    for (lines, per_board) in [(rows(), 3), (cells, 9)] {
        let boards = |lines: &[String], inner, outer| {
            Vec::from_iter(lines.chunks(per_board).map(|board| board.join(inner))).join(outer)
        };
        for place in 0..lines.len() {
            let mut lines = lines.clone();
            lines[place].push('\n');
            texts.extend([
                lines.join("\n"),
                boards(&lines, "\n", "\n\n"),
                boards(&lines, " ", "\n"),
            ]);
        }
    }
    for text in texts {
        let boards = read(&format!("{LAST}\n{text}\n\n{LAST}"));
        assert_eq!(boards.len(), BOARDS.len() + 2, "{text}");
        for (board, due) in boards[1..].iter().zip(BOARDS.into_iter().chain([LAST])) {
            assert!(board.is_err() || board.as_deref() == Ok(due), "{text}");
        }
    }
}

#[test]
fn pieces_that_do_not_fit_are_boards_of_their_own() {
    for text in ["1 2 3\n\n1 2 3\n4 5 6", "1 2 3\n4 5 6\n\n7 8 x\n1 2 3", "1 2 3 4 5 6 7 8\n8"] {
        assert_eq!(read(text).len(), 2, "{text}");
    }
    assert_eq!(read("1 2 3\n12345678x\n4 5 6\n7 8 x").len(), 3);
}

#[test]
fn half_a_board_is_a_lost_row_or_a_doubled_one() {
    let puzzle = SlidingPuzzle::new(3, 2).unwrap();
    let rows = ["1 2 3", "4 5 x", "4 1 3", "x 2 5", "1 5 2", "4 x 3"];
    for boards in 1..=3 {
        for (place, copies) in (0..2 * boards).flat_map(|place| [(place, 0), (place, 2)]) {
            let mut lines = rows[..2 * boards].to_vec();
            lines.splice(place..=place, vec![rows[place]; copies]);
            assert_eq!(puzzle.read(lines.join("\n").as_bytes()).count(), boards, "{lines:?}");
        }
    }
}
