//! Files of boards as people publish them: titles, sizes, counts, rules, columns and error cells.

use crate::common::Dice;
use searchspace::Error;
use searchspace::puzzles::{BoardReader, OtherReading, ReadError, SlidingPuzzle};

const A: &str = "4 1 3 / 7 2 6 / x 5 8";
const B: &str = "2 x 3 / 1 8 5 / 4 7 6";
const A_ROWS: &str = "4 1 3\n7 2 6\n0 5 8\n";
const B_ROWS: &str = "2 0 3\n1 8 5\n4 7 6\n";
const BAD: &str = "invalid";

/// Each board, and last the error of a wrong count.
fn answers(mut reader: BoardReader<'_, &[u8]>) -> Vec<String> {
    let answer = |board: Result<_, _>| match board {
        Ok(board) => format!("{board}"),
        Err(ReadError::Invalid { .. }) => BAD.to_owned(),
        Err(error) => error.to_string(),
    };
    let mut answers: Vec<_> = reader.by_ref().map(answer).collect();
    answers.extend(reader.check_count().err().map(|error| error.to_string()));
    answers
}

fn read_sized(width: usize, height: usize, text: &str) -> Vec<String> {
    answers(SlidingPuzzle::new(width, height).unwrap().read(text.as_bytes()))
}

fn read(text: &str) -> Vec<String> {
    read_sized(3, 3, text)
}

fn other_reading(width: usize, height: usize, text: &str) -> Option<OtherReading> {
    let puzzle = SlidingPuzzle::new(width, height).unwrap();
    match puzzle.read(text.as_bytes()).find_map(Result::err) {
        Some(ReadError::Invalid { other_reading, .. }) => other_reading,
        other => panic!("{text:?}: {other:?}"),
    }
}

/// The start and end of each range of columns that the first error offers.
fn column_choices(text: &str) -> Vec<(usize, usize)> {
    match other_reading(3, 3, text) {
        Some(OtherReading::Columns { choices, .. }) => {
            choices.iter().map(|columns| (columns.start, columns.end)).collect()
        }
        other => panic!("{text:?}: {other:?}"),
    }
}

#[test]
fn titles_headers_sizes_and_counts_are_skipped() {
    for preamble in [
        "3",
        "2",
        "3 3",
        "3,3",
        "3x3",
        "3 × 3",
        "2\n3 3",
        "9",
        "2,,,,,,,,",
        "Homework",
        "Week 2",
        "Set 4, 2031-05-06",
        "Run 100, 20260517",
        "8-puzzle",
        "Size 3 3",
        "3 x 3 boards",
        "Задачи\n======",
        "* * *",
        "```",
        "x,y,z",
        "t1;t2;t3;t4;t5;t6;t7;t8;t9",
        "Mine\n\n# note\n2\n\nleft mid right",
    ] {
        for boards in [
            format!("{A_ROWS}{B_ROWS}"),
            format!("{A}\n{B}"),
            format!("{A_ROWS}{B_ROWS}").replace(' ', ""),
            format!("{A_ROWS}{B_ROWS}").replace(' ', "\n"),
        ] {
            assert_eq!(read(&format!("{preamble}\n{boards}")), [A, B], "{preamble:?} {boards:?}");
        }
    }
    assert_eq!(read(&format!("```text\n{A_ROWS}```\n```\n{B_ROWS}```")), [A, B]);
    assert_eq!(read(&format!("2\n3\n{A_ROWS}3\n{B_ROWS}")), [A, B]);
}

#[test]
fn any_count_and_size_fit_any_shape() {
    let mut dice = Dice(3);
    for (width, height) in [(2, 2), (3, 2), (2, 3), (3, 3), (5, 2), (4, 4), (6, 3)] {
        let puzzle = SlidingPuzzle::new(width, height).unwrap();
        for count in [1, 2, 3, 10, 12, 100, 123] {
            let cells = |_| dice.shuffled(0..(width * height) as u8);
            let boards: Vec<_> =
                (0..count).map(cells).map(|cells| puzzle.board(&cells).unwrap()).collect();
            let lines: Vec<_> = boards.iter().map(ToString::to_string).collect();
            let grids: Vec<_> = boards.iter().map(|board| format!("{board:#}")).collect();
            for first in [count.to_string(), format!("{width} {height}")] {
                for body in [lines.join("\n"), grids.join("\n")] {
                    let text = format!("{first}\n{body}");
                    // Such a line may also be the first row of a good board, and then it is.
                    let as_cells: Vec<_> = text.lines().take(height).collect();
                    if puzzle.parse(&as_cells.join("\n")).is_err() {
                        assert_eq!(read_sized(width, height, &text), lines, "{text}");
                    }
                }
            }
        }
    }
}

#[test]
fn a_bad_first_board_is_no_title() {
    for first in [
        "4 1 3 7 2 6 0 5 y",
        "4 1 3 7 2 6 blank 5 8",
        "four 1 3 7 2 6 0 5 8",
        "41372605",
        "4137",
        "4l3726058",
        "4 one 3\n7 2 6\n0 5 8",
        "413\n726\n055",
        "443\n726\n058",
        "1 2 3 4 5 6 7 8 9",
        "x x x x x x x x x",
        "NaN,NaN,NaN,NaN,NaN,NaN,NaN,NaN,NaN",
        "N/A",
        "4\n1\n3\n7\n2\n6\n0\n5\n5",
    ] {
        assert_eq!(read(&format!("{first}\n{B_ROWS}")), [BAD, B], "{first:?}");
    }
    assert_eq!(read(&format!("2\n4 1 3\n7 2 6\n0 5 5\n{B_ROWS}")), [BAD, B]);
    assert_eq!(read(&format!("{A}\nWeek 2\n\n3\n{B}")), [A, BAD, BAD, B]);
    for no_board in ["hello", "3", "Title\n7"] {
        assert_eq!(read(no_board), [BAD]);
    }
}

#[test]
fn a_labelled_board_is_one_bad_board() {
    for line in [
        "413726x58 easy",
        "easy,413726x58",
        "413 726 x58 easy",
        "very easy: 413/726/*58",
        "1,413726058,easy",
        "1,413726058",
        "41372605 easy",
        "413726055 easy",
    ] {
        assert_eq!(read(&format!("{line}\n{line}\n{line}\n{B}")), [BAD, BAD, BAD, B], "{line}");
    }
    assert_eq!(read_sized(2, 2, "1230 easy\n1203 easy"), [BAD, BAD]);
    assert_eq!(column_choices("easy,413726x58"), [(1, 2)]);
    assert_eq!(column_choices("413 726 x58 easy"), [(0, 3)]);
}

#[test]
fn a_line_that_begins_a_good_board_is_cells() {
    assert_eq!(read("3\n1\n2\n4\n5\n6\n7\n8\n0"), ["3 1 2 / 4 5 6 / 7 8 x"]);
    assert_eq!(read_sized(3, 2, "3x2\n145"), ["3 x 2 / 1 4 5"]);
    assert_eq!(read_sized(1, 3, "1\n2\n0"), ["1 / 2 / x"]);
    let either = "2 3\n1 4\n5 0\n2 3";
    assert_eq!(read_sized(2, 3, either), [BAD]);
    assert!(matches!(other_reading(2, 3, either), Some(OtherReading::SizeOrCount { line: 1, .. })));
}

#[test]
fn a_wrong_size_or_count_is_reported() {
    let neither = "line 1: 5 is neither the size of these boards nor their count, which is 2";
    assert_eq!(read(&format!("5\n{A}\n{B}")), [A, B, neither]);
    for first in ["4 4", "\n137"] {
        let last = first.lines().count() as u64;
        let text = format!("{first}\n{A}");
        assert_eq!(read(&text), [BAD, A]);
        let other = other_reading(3, 3, &text);
        assert!(matches!(other, Some(OtherReading::SizeOrCount { line, .. }) if line == last));
    }
    assert_eq!(read_sized(4, 2, "2 4\n1 2 3 4\n5 6 7 0"), ["1 2 3 4 / 5 6 7 x"]);
    assert_eq!(read_sized(4, 2, "2 4\n1 2\n3 4\n5 6\n7 0")[0], BAD);
}

#[test]
fn marks_are_blanks() {
    let puzzle = SlidingPuzzle::eight();
    for blank in ["*", ".", "-", "-1", "-1.0", "0.0"] {
        for form in [A, "4,1,3\n7,2,6\nx,5,8", "4\n1\n3\n7\n2\n6\nx\n5\n8"] {
            assert_eq!(read(&form.replace('x', blank)), [A], "{form:?} {blank}");
            assert_eq!(puzzle.parse(&form.replace('x', blank)), puzzle.parse(A));
        }
    }
    assert_eq!(read("413726*58\n2.3 185 476\n413\n726\n-58"), [A, B, A]);
    assert_eq!(read(&format!("{A}\n- - - - - - - - -\n{B}")), [A, BAD, B]);
}

#[test]
fn ruled_grids_are_read() {
    for grid in [
        "+-+-+-+\n|2|x|3|\n+-+-+-+\n|1|8|5|\n+-+-+-+\n|4|7|6|\n+-+-+-+\n",
        "-------\n| 2 |   | 3 |\n|   |   |   |\n| 1 | 8 | 5 |\n| 4 | 7 | 6 |\n-------\n",
        "┌─┬─┬─┐\n│2│ │3│\n├─┼─┼─┤\n│1│8│5│\n├─┼─┼─┤\n│4│7│6│\n└─┴─┴─┘\n",
        "| 2 | | 3 |\n|:-:|:-:|:-:|\n| 1 | 8 | 5 |\n| 4 | 7 | 6 |\n",
        "2 | - | 3\n--+---+--\n1 | 8 | 5\n--+---+--\n4 | 7 | 6\n",
        "2 0 3\n1 8 5\n4 7 6\n=====\n",
    ] {
        assert_eq!(read(&grid.repeat(3)), [B; 3], "{grid}");
        assert_eq!(SlidingPuzzle::eight().parse(grid).unwrap().to_string(), B);
    }
    assert_eq!(read_sized(2, 2, "|1|2|\n|3| |\n| |1|\n|2|3|"), ["1 2 / 3 x", "x 1 / 2 3"]);
    // A rule between boards keeps a missing row from shifting the next.
    assert_eq!(read(&format!("4 1 3\n7 2 6\n-----\n{B_ROWS}")), [BAD, B]);
}

#[test]
fn an_error_cell_spoils_its_own_board() {
    for cell in [
        "#N/A",
        "#DIV/0!",
        "#REF!",
        "#NAME?",
        "#Н/Д",
        "#ДЕЛ/0!",
        "#¡VALOR!",
        "#¿NOMBRE?",
        "#NV",
        "#HIÁNYZIK",
        "#ÜBERLAUF!",
        "#FOUTJE!",
        "#####",
        "\"#N/A\"",
    ] {
        for place in 0..9 {
            let mut cells = ["4", "1", "3", "7", "2", "6", "0", "5", "8"];
            cells[place] = cell;
            let rows: Vec<_> = cells.chunks(3).map(|row| row.join(";")).collect();
            for board in [cells.join(","), rows.join("\n")] {
                let text = format!("{board}\n{B_ROWS}{board}\n{A_ROWS}");
                assert_eq!(read(&text), [BAD, B, BAD, A], "{board}");
                assert_eq!(other_reading(3, 3, &text), Some(OtherReading::Comment), "{board}");
            }
        }
    }
    assert_eq!(read("#NV\n413726058\n#REF!\n203185476"), [BAD, A, BAD, B]);
    assert_eq!(read(&format!("#N/A,#N/A,#N/A\n7 2 6\n0 5 8\n{B_ROWS}")), [BAD, B]);
}

#[test]
fn an_error_cell_may_stand_between_bars_or_padding() {
    for cell in ["#####", "#FOUTJE!", "#N/A"] {
        for board in [
            "| ? | 1 | 3 | 7 | 2 | 6 | 0 | 5 | 8 |",
            "| ? | 1 | 3 | 7 | 2 | 6 |   | 5 | 8 |",
            "│ ? │   │ 3 │\n│ 1 │ 8 │ 5 │\n│ 4 │ 7 │ 6 │",
            "? , 1 , 3 , 7 , 2 , 6 , 0 , 5 , 8",
        ] {
            let board = board.replace('?', cell);
            assert_eq!(
                read(&format!("{board}\n{B_ROWS}{board}\n{A}")),
                [BAD, B, BAD, A],
                "{board}"
            );
        }
    }
}

#[test]
fn an_error_cell_in_a_legacy_encoding_is_known() {
    let text = b"#\xcd/\xc4,1,3,7,2,6,0,5,8\n#\xf0\xe0\xe7\xec\xe5\xf0,3,3\n203185476";
    assert_eq!(answers(SlidingPuzzle::eight().read(&text[..])), [BAD, B]);
}

#[test]
fn an_error_cell_may_stand_for_a_row_or_a_line() {
    let rows = ["413", "726", "058"];
    let cells = ["4", "1", "3", "7", "2", "6", "0", "5", "8"];
    for (lines, joint) in [(&rows[..], "\n"), (&cells[..], "\n"), (&rows[..], ",")] {
        let good = lines.join(joint);
        for spoilt in [&[0][..], &[1], &[2], &[0, 1], &[0, 2], &[1, 2]] {
            let mut lines = lines.to_vec();
            spoilt.iter().for_each(|&place| lines[place] = "#N/A");
            let bad = lines.join(joint);
            for between in ["\n", "\n\n"] {
                let text = [&bad[..], &good, &bad, &bad, &good, &bad].join(between);
                assert_eq!(read(&text), [BAD, A, BAD, BAD, A, BAD], "{text}");
            }
        }
    }
    assert_eq!(read(&format!("#N/A\n#N/A\n{A}\n#N/A\n\n{B_ROWS}#N/A")), [BAD, BAD, A, BAD, B, BAD]);
    assert_eq!(read(&format!("#N/A\n{A_ROWS}\n#N/A\n{B_ROWS}")), [BAD, A, BAD, B]);
}

#[test]
fn an_error_cell_among_columns_spoils_its_own_board() {
    let puzzle = SlidingPuzzle::eight();
    let spaced = [("? hard", 0), ("quite hard ?", 2)].map(|form| (form, "#N/A"));
    let fields = [("?,hard", 0), ("easy,?", 1), ("a b;?;c d", 1), ("| easy | ? |", 1)];
    let fields = fields.map(|form| ["#N/A", "#FOUTJE!", "#####"].map(|cell| (form, cell)));
    for ((form, column), cell) in fields.into_iter().flatten().chain(spaced) {
        let text =
            [cell, "413726058", cell, cell, "203185476"].map(|board| form.replace('?', board));
        let text = text.join("\n# a note\n");
        let reader = puzzle.read(text.as_bytes()).columns(column..column + 1).unwrap();
        assert_eq!(answers(reader), [BAD, A, BAD, BAD, B], "{text}");
    }
}

#[test]
fn comments_stay_comments() {
    for comment in [
        "# N/A",
        "#TODO",
        "#N/A means missing",
        "#1,2,3,4,5,6,7,8,0",
        "#X,1,2",
        "#####",
        "### 1 2",
        "#123/456/78X",
        "#ID,A,B",
        "#size,3,3",
        "#SIZE 3 3",
        "#NOTE! hard ones",
        "#old,1,2,3,4,5,6,7,8",
        "#OLD 1 2 3 4 5 6 7 8 0",
    ] {
        assert_eq!(read(&format!("{comment}\n4 1 3 {comment}\n{comment}\n7 2 6\n0 5 8")), [A]);
    }
    assert_eq!(read("4 ##### notes\n1 3\n7 2 6\n0 5 8"), [A]);
    assert_eq!(read_sized(2, 2, "1,2,#N/A here\n3,0"), ["1 2 / 3 x"]);
    assert_eq!(read(&format!("{A} #N/A\n2,0,3,#REF!\n1,8,5\n4,7,6")), [A, B]);
}

#[test]
fn columns_are_chosen() {
    let puzzle = SlidingPuzzle::eight();
    let read =
        |text: &str, columns| answers(puzzle.read(text.as_bytes()).columns(columns).unwrap());
    for line in [
        "17 4 1 3 7 2 6 0 5 8 6",
        "quite easy,4,1,3,7,2,6,0,5,8,6 moves",
        ",4,1,3,7,2,6,0,5,8",
        "\"Smith, J.\",4,1,3,7,2,6,0,5,8",
        "0,5;4;1;3;7;2;6;0;5;8;1,5",
        "#N/A,4,1,3,7,2,6,0,5,8,#REF!",
        "17\t4 1 3 7 2 6 0 5 8\t6",
        "1/2/2031 4 1 3 / 7 2 6 / x 5 8",
        "17: [4,1,3,7,2,6,0,5,8] 6",
        "| a b | 4 | 1 | 3 | 7 | 2 | 6 |   | 5 | 8 |",
    ] {
        let text = format!("Title\n2\nid a b c d e f g h i length\n{line}\n{line}");
        assert_eq!(read(&text, 1..10), [A, A], "{line}");
    }
    for bad in ["1 4 1 3", "1,4,1,3,7,2,6,,5,8,0", "1,,,,,,,,,", "1,4,#N/A,3,7,2,6,0,5,8,1"] {
        assert_eq!(read(&format!("0 {A}\n{bad}\n2 {B}"), 1..10), [A, BAD, B], "{bad}");
    }
    assert_eq!(read("a 4 1 3\nb 7 2 6\nc 0 5 8\nd 2 0\ne 1 8 5\nf 4 7 6", 1..4), [A, BAD]);
    assert_eq!(read("a,4,1,3\nb,7,,\nc,0,5,8\nd,2,0,3\ne,1,8,5\nf,4,7,6", 1..4), [BAD, B]);
    assert_eq!(read("1,413,726,058,6", 1..4), [A]);
    assert_eq!(read("id,board\n1,413726058,6\n2,\"2,0,3,1,8,5,4,7,6\",7", 1..2), [A, B]);
    for columns in [0..0, 1..9, 0..usize::MAX] {
        assert!(matches!(puzzle.read(&b""[..]).columns(columns), Err(Error::Setting { .. })));
    }
    assert_eq!(column_choices("9 4 1 3 7 2 6 0 5 8 4"), [(1, 10), (2, 11)]);
}

#[test]
fn a_blank_is_chosen() {
    let puzzle = SlidingPuzzle::eight();
    let read = |text: &str, blank| answers(puzzle.read(text.as_bytes()).blank(blank).unwrap());
    for blank in ["9", "99", "B", "gap", "?", ""] {
        let text = format!("4,1,3,7,2,6,{blank},5,8\n2,{blank},3\n1,8,5\n4,7,6\n{A}");
        assert_eq!(read(&text, blank), [A, B, A], "{blank}");
        let other = other_reading(3, 3, &text);
        assert!(matches!(other, Some(OtherReading::Blank { word, .. }) if word == blank));
    }
    assert_eq!(read("413726958\n293 185 476", "9"), [A, B]);
    for blank in ["1", "8", "08", "a b", "#"] {
        assert!(matches!(puzzle.read(&b""[..]).blank(blank), Err(Error::Setting { .. })));
    }
}
