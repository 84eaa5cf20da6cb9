//! Boards as text, one at a time and as a stream.

use crate::common::{Dice, seeded};
use proptest::prelude::*;
use searchspace::Error;
use searchspace::puzzles::{ReadError, SlidingPuzzle};
use std::io::{self, BufReader, Read};

const CELLS: [u8; 9] = [2, 3, 4, 1, 5, 0, 7, 6, 8];
const BOARD: &str = "2 3 4 / 1 5 x / 7 6 8";
const SOLVED: &str = "1 2 3 / 4 5 6 / 7 8 x";

/// Each board or error as text. Where the input's buffers end must not matter.
fn read_as(puzzle: &SlidingPuzzle, input: &[u8]) -> Vec<String> {
    let with_buffer = |bytes| -> Vec<_> {
        let boards = puzzle.read(BufReader::with_capacity(bytes, input));
        boards
            .map(|board| board.map_or_else(|error| error.to_string(), |board| board.to_string()))
            .collect()
    };
    assert_eq!(with_buffer(1), with_buffer(4096));
    with_buffer(7)
}

fn read(input: impl AsRef<[u8]>) -> Vec<String> {
    read_as(&SlidingPuzzle::eight(), input.as_ref())
}

#[test]
fn every_form_reads_the_same() {
    for form in [
        "2 3 4 1 5 x 7 6 8",
        "  2\t3\t4\t1  5 x 7 6 8  ",
        "2,3,4,1,5,x,7,6,8",
        "2; 3; 4; 1; 5; x; 7; 6; 8;",
        "2 3 4 / 1 5 x / 7 6 8",
        "234/15x/768",
        "234 15x 768",
        "23415x768",
        "2 3 4 1 5\nx 7 6 8",
        "2.0,3E+00,4.0,1.0,5.0,x,7.0,6.0,8.0",
        "2.0\n3.0\n4.00\n1.0\n5.0\nx\n7.0\n6.0\n8.000e+00",
        "[[2, 3, 4], [1, 5, x], [7, 6, 8]]",
        "(2 3 4)(1 5 x){7 6 8}",
        "[\"234\", \"15x\", \"768\"]",
        "2 3 4\n1 5 x\n7 6 8",
        "234\r\n15x\r\n768",
        "2 3 4\r1 5 x\r7 6 8",
        "[\n  [2, 3, 4],\n  [1, 5, x],\n  [7, 6, 8]\n]",
        "\u{feff}2 3 4 1 5 x 7 6 8",
        "\u{feff}234\n15x\n768",
        "2\u{a0}3\u{a0}4\u{202f}1 5 x 7 6 8",
        "\n\n# 1 2 3\n2 3 4 1 5 x 7 6 8 # 9",
        "2 3 4 # top\n# between\n1 5 x\n7 6 8#end",
    ] {
        for blank in ["x", "X", "х", "0", "_"] {
            let text = form.replace('x', blank);
            assert_eq!(SlidingPuzzle::eight().parse(&text).unwrap().cells(), CELLS, "{text:?}");
            assert_eq!(read(&text), [BOARD], "{text:?}");
            for between in ["\n", "\r\n", "\n\n"] {
                assert_eq!(read(format!("{text}{between}{text}{between}")), [BOARD; 2], "{text:?}");
            }
        }
    }
}

#[test]
fn boards_of_any_size_parse_back_from_their_display() {
    let mut dice = Dice(1);
    for (width, height) in
        [(1, 1), (1, 4), (4, 1), (2, 2), (2, 5), (5, 2), (11, 1), (1, 12), (2, 6), (4, 4), (16, 16)]
    {
        let puzzle = SlidingPuzzle::new(width, height).unwrap();
        let board =
            puzzle.board(&dice.shuffled((0..width * height).map(|tile| tile as u8))).unwrap();
        for text in [format!("{board}"), format!("{board:#}")] {
            assert_eq!(puzzle.parse(&text).as_ref(), Ok(&board), "{text}");
            let twice = format!("{text}\n{text}");
            assert_eq!(read_as(&puzzle, twice.as_bytes()), [board.to_string(), board.to_string()]);
        }
    }
}

#[test]
fn a_bad_board_names_its_cause() {
    let error = |text| SlidingPuzzle::eight().parse(text).unwrap_err();
    assert!(matches!(error("1 2 3 4 5 5 7 8 x"), Error::RepeatedTile { tile: 5, missing: 6, .. }));
    assert!(matches!(error("1 2 3 4 5 6 7 0 x"), Error::RepeatedTile { tile: 0, missing: 8, .. }));
    assert!(matches!(error("1 2 3 4 5 6 7 8 8"), Error::RepeatedTile { tile: 8, missing: 0, .. }));
    for (text, count) in
        [("", 0), ("12345678", 8), ("1 2 3 4 5 6 7 8 x 1", 10), (&"1 ".repeat(999), 999)]
    {
        assert!(
            matches!(error(text), Error::CellCount { expected: 9, found, .. } if found == count)
        );
    }
    for tile in ["9", "10", "256", "264", "-8", "+8", "8.5", "y", "٨", "18446744073709551624"] {
        let error = SlidingPuzzle::eight().parse(&format!("1 2 3 4 5 6 7 {tile} x")).unwrap_err();
        assert!(
            matches!(&error, Error::UnknownTile { text, max: 8, .. } if text == tile),
            "{error}"
        );
    }
    let from_cells = SlidingPuzzle::eight().board(&[1, 2, 3, 4, 5, 6, 7, 200, 0]);
    assert!(matches!(from_cells, Err(Error::UnknownTile { text, .. }) if text == "200"));
}

#[test]
fn impossible_sizes_are_refused() {
    for (width, height) in
        [(0, 3), (3, 0), (257, 1), (17, 16), (usize::MAX, 2), (usize::MAX, usize::MAX)]
    {
        assert!(matches!(SlidingPuzzle::new(width, height), Err(Error::BoardSize { .. })));
    }
}

#[test]
fn a_slip_spoils_only_its_own_board() {
    let unknown = |line: u8, text: &str| {
        format!("line {line}: unknown tile {text:?}: expected 1 to 8, or x for the blank")
    };
    for (slip, message) in [
        (&b"1 2 3 4 5 6 7 8\n"[..], "line 2: expected 9 cells, found 8"),
        (b"1 2 3 4 5 6 7 8 x 1\n", "line 2: expected 9 cells, found 10"),
        (b"1 2 3\n4 5 6\n\n", "line 2: expected 9 cells, found 6"),
        (b"1 2 3\n4 5\n7 8 x\n", "line 2: expected 9 cells, found 8"),
        (b"1 2 3\n4 ? 6\n7 8 x\n", &unknown(3, "?")),
        (b"1 2 3\n4 4 6\n7 8 x\n", "line 2: tile 4 is repeated, and tile 5 is missing"),
        (b"1 2 3 4 \xff 6 7 8 x\n", "line 2: the text is not UTF-8"),
        (b"123\n45\xf5\n78x\n", "line 3: the text is not UTF-8"),
        (b"\xff\n", "line 2: the text is not UTF-8"),
        (b"a,b,c\n", &unknown(2, "a")),
        (b"1 2 3 4\n", "line 2: expected 9 cells, found 4"),
        (b"1 1 2 3\n4 5 6\n7 8 x\n", "line 2: expected 9 cells, found 10"),
        (b"1 2 3\n4 5 5 6\n7 8 x\n", "line 2: expected 9 cells, found 10"),
        (b"1.5,2.0,3.0\n4.0,5.0,6.0\n7.0,8.0,0.0\n", &unknown(2, "1.5")),
    ] {
        for next in ["2 3 4 1 5 x 7 6 8", "2 3 4\n1 5 x\n7 6 8"] {
            let input = [b"12345678x\n", slip, next.as_bytes()].concat();
            assert_eq!(read(input), [SOLVED, message, BOARD]);
        }
    }
    assert_eq!(read("123\n456\n23415x768"), ["line 1: expected 9 cells, found 6", BOARD]);
    assert_eq!(read("23415x768\r\n\r\n123"), [BOARD, "line 3: expected 9 cells, found 3"]);
}

#[test]
fn input_without_boards_gives_nothing() {
    for input in [&b""[..], b"\n\r\n  \n", b"\xef\xbb\xbf", b"# \xff is no cell"] {
        assert_eq!(read(input), [""; 0]);
    }
}

#[test]
#[ignore = "slow"]
fn long_lines_are_refused_but_long_comments_are_not() {
    let padding = " ".repeat(65_536 - 9);
    assert_eq!(read(format!("23415x768{padding}\n12345678x")), [BOARD, SOLVED]);
    assert_eq!(
        read(format!("23415x768{padding} \n12345678x")),
        ["line 1: the line is longer than 65536 bytes", SOLVED]
    );
    assert_eq!(
        read(format!("23415x768 #{padding}{padding}1\n1 2")),
        [BOARD, "line 2: expected 9 cells, found 2"]
    );

    let puzzle = SlidingPuzzle::eight();
    let endless: Vec<_> = puzzle.read(BufReader::new(io::repeat(b'1'))).collect();
    assert!(matches!(
        endless[..],
        [Err(ReadError::Invalid { line: 1, cause: Error::LineTooLong { .. }, .. })]
    ));
}

#[test]
fn a_failed_input_ends_the_reading() {
    struct Broken;
    impl Read for Broken {
        fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
            Err(io::ErrorKind::BrokenPipe.into())
        }
    }
    let puzzle = SlidingPuzzle::eight();
    let boards: Vec<_> =
        puzzle.read(BufReader::new(b"12345678x\n123\n".chain(Broken))).take(5).collect();
    assert!(matches!(boards[..], [Ok(_), Err(ReadError::Io(_))]));
}

const NOISE: &[u8] = b"0123456789x  ,/[]#\n\r\xd1\x85\xff";

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn a_board_on_its_own_line_survives_any_noise(
        noise in prop::collection::vec(prop::sample::select(NOISE), 0..60),
    ) {
        let boards = read([&noise[..], b"\n23415x768"].concat());
        prop_assert_eq!(boards.last().map(String::as_str), Some(BOARD));
    }
}
