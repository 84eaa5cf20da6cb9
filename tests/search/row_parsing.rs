//! Signs, rows and moves as text.

use crate::common::{permutations, seeded, successors};
use proptest::prelude::*;
use searchspace::Error;
use searchspace::puzzles::{Perestanovka, PermutationPuzzle, Rule};

fn game(start: &str) -> Result<Perestanovka, Error> {
    Perestanovka::parse(start, Rule::Forward)
}

#[test]
fn signs_are_characters_or_separated_words() {
    for (start, target, written) in [
        ("123", "312", "312"),
        ("абв", "ваб", "ваб"),
        ("123", "3, 1, 2", "312"),
        ("1 2 3", "312", "3 1 2"),
        ("1,2,3", "3;1;2", "3 1 2"),
        ("[1, 2, 3]", "(3 1 2)", "3 1 2"),
        ("\u{feff} 123\r\n", "3\u{a0}1\t2\n", "312"),
        ("10 11 1", "1 10 11", "1 10 11"),
        ("red, green, синий", "синий red green", "синий red green"),
        ("e\u{301}e👨‍👩‍👧", "👨‍👩‍👧e\u{301}e", "👨‍👩‍👧e\u{301}e"),
        ("йеё", "е\u{308}и\u{306}е", "ёйе"),
        ("do re\u{301} mi", "mi do ré", "mi do re\u{301}"),
        ("(a)", ")(a", ")(a"),
        ("( a )", ") ( a", ") ( a"),
    ] {
        let game = game(start).unwrap();
        let row = game.parse_row(target).unwrap();
        assert_eq!(
            (game.start().signs(), row.signs()),
            (&[0, 1, 2][..], &[2, 0, 1][..]),
            "{start}"
        );
        assert_eq!(game.format(&row), written);
    }
}

#[test]
fn numbered_rows_parse_back_from_their_format() {
    for len in [1, 2, 9, 10, 12, 64, 256] {
        let game = Perestanovka::new(len, Rule::Both).unwrap();
        for row in game.random_rows(1).take(5) {
            assert_eq!(game.parse_row(&game.format(&row)), Ok(row));
        }
    }
}

#[test]
fn signs_that_look_like_a_list_or_would_fuse_parse_back() {
    for start in ["b) c (a", "] [1", "\u{301}ab", "🇫a🇷"] {
        let game = game(start).unwrap();
        for signs in permutations(game.start().signs().len()) {
            let row = game.row(&signs).unwrap();
            assert_eq!(game.parse_row(&game.format(&row)), Ok(row), "{start}");
        }
    }
}

#[test]
fn bad_signs_name_their_cause() {
    assert!(matches!(game("12324"), Err(Error::RepeatedSign { sign, .. }) if sign == "2"));
    assert!(matches!(game("да нет да"), Err(Error::RepeatedSign { sign, .. }) if sign == "да"));
    assert!(matches!(game("йи\u{306}"), Err(Error::RepeatedSign { sign, .. }) if sign == "й"));
    let too_many: String = (0..257).map(|sign| format!("{sign} ")).collect();
    for text in ["", " \n", ",;", &too_many] {
        assert!(matches!(game(text), Err(Error::SignCount { max: 256, .. })), "{text:?}");
    }
    for len in [0, 257, usize::MAX] {
        assert!(matches!(Perestanovka::new(len, Rule::Both), Err(Error::SignCount { .. })));
        assert!(matches!(PermutationPuzzle::pancakes(len), Err(Error::SignCount { .. })));
        assert!(PermutationPuzzle::lrx(len).is_err());
    }
    for window in [0, 1, 7] {
        assert!(matches!(PermutationPuzzle::top_spin(6, window), Err(Error::Setting { .. })));
    }
    assert!(matches!("sideways".parse::<Rule>(), Err(Error::Setting { .. })));
}

#[test]
fn a_sign_that_could_not_be_read_back_is_refused() {
    for sign in ["", " ", "light blue", "a,b", "a;", "\u{feff}a"] {
        let puzzle = PermutationPuzzle::new([sign, "red"], [("swap", [1, 0])]);
        assert!(matches!(puzzle, Err(Error::Setting { name: "a sign", .. })), "{sign:?}");
    }
}

#[test]
fn a_target_must_have_the_signs_of_the_start() {
    let game = game("1234").unwrap();
    assert!(matches!(game.parse_row("1235"), Err(Error::UnknownSign { sign, .. }) if sign == "5"));
    assert!(matches!(game.parse_row("1232"), Err(Error::RepeatedSign { sign, .. }) if sign == "2"));
    for (text, len) in [("", 0), ("1", 1), ("123", 3), ("12344", 5)] {
        let error = game.parse_row(text);
        assert!(matches!(error, Err(Error::RowLength { expected: 4, found, .. }) if found == len));
    }
    assert!(matches!(game.row(&[0, 1, 2, 255]), Err(Error::UnknownSign { .. })));

    let repeats = PermutationPuzzle::parse("aab", [("turn", "1 2 0")]).unwrap();
    assert_eq!(repeats.parse_row("baa").unwrap().signs(), [1, 0, 0]);
    assert!(
        matches!(repeats.parse_row("abb"), Err(Error::RepeatedSign { sign, .. }) if sign == "b")
    );
}

fn after_each_move(puzzle: &PermutationPuzzle) -> Vec<String> {
    let moves = successors(puzzle, &puzzle.start()).into_iter();
    moves
        .map(|(index, row)| format!("{}:{}", puzzle.move_names()[index], puzzle.format(&row)))
        .collect()
}

fn with_move(text: &str) -> Result<PermutationPuzzle, Error> {
    PermutationPuzzle::parse("abcde", [("m", text)])
}

#[test]
fn moves_are_index_lists_or_cycles() {
    for (text, row) in [
        ("1 2 3 4 0", "bcdea"),
        ("[1, 2, 3, 4, 0]", "bcdea"),
        ("\u{feff}1;2;3;4;0\r\n", "bcdea"),
        ("(0 1 2)", "cabde"),
        ("(0 1 2)(3 4)", "cabed"),
        (" (0,1,2), (3, 4) ", "cabed"),
        ("(4)(2 0)", "cbade"),
        ("()", "abcde"),
    ] {
        assert_eq!(after_each_move(&with_move(text).unwrap()), [format!("m:{row}")], "{text}");
    }
    assert_eq!(
        PermutationPuzzle::new("abcde".chars(), [("m", [1, 2, 3, 4, 0])]),
        with_move("1 2 3 4 0")
    );
}

#[test]
fn a_bad_move_is_named_with_the_place() {
    let error = |text| with_move(text).unwrap_err();
    for (text, len) in [("", 0), ("0 1 2 3", 4), ("0 1 2 3 4 5", 6)] {
        assert!(
            matches!(error(text), Error::MoveLength { expected: 5, found, .. } if found == len)
        );
    }
    for (given, entry) in [
        ("0 1 5 3 4", "5"),
        ("0 1 258 3 4", "258"),
        ("0 1 -2 3 4", "-2"),
        ("(0 1)(c 3)", "c"),
        ("(0 1 +2)", "+2"),
    ] {
        assert!(
            matches!(error(given), Error::UnknownPlace { index: 2, text, .. } if text == entry)
        );
    }
    for text in ["0 1 2 1 4", "(0 1)(2 1)"] {
        assert!(matches!(error(text), Error::RepeatedPlace { index: 3, place: 1, .. }), "{text}");
    }
    for (text, at) in [("(0 1", 4), ("0 1)", 0), ("((0 1))", 1), ("(0 1) 2", 6), ("(0\u{a0}1))", 5)]
    {
        assert!(matches!(error(text), Error::MoveBrackets { index, .. } if index == at), "{text}");
    }
    let second = PermutationPuzzle::new(0..2, [("good", [1, 0]), ("bad", [0, usize::MAX])]);
    assert!(matches!(second, Err(Error::UnknownPlace { name, index: 1, .. }) if name == "bad"));
}

#[test]
fn ready_made_moves_and_inverses() {
    assert_eq!(
        after_each_move(&PermutationPuzzle::pancakes(4).unwrap()),
        ["2:2134", "3:3214", "4:4321"]
    );
    assert_eq!(
        after_each_move(&PermutationPuzzle::lrx(4).unwrap()),
        ["L:2341", "R:4123", "X:2134"]
    );
    assert_eq!(after_each_move(&PermutationPuzzle::top_spin(5, 4).unwrap())[2], "X:43215");
    let puzzle = PermutationPuzzle::parse("abc", [("t", "1 2 0"), ("s", "(0 1)")]).unwrap();
    assert_eq!(after_each_move(&puzzle), ["t:bca", "s:bac"]);
    assert_eq!(after_each_move(&puzzle.with_inverses()), ["t:bca", "s:bac", "t':cab"]);
}

fn text_of(letters: &'static str) -> impl Strategy<Value = String> {
    let letter = prop::sample::select(letters.chars().collect::<Vec<_>>());
    prop::collection::vec(letter, 0..12).prop_map(String::from_iter)
}

proptest! {
    #![proptest_config(seeded(5000))]

    #[test]
    fn any_row_parses_back_from_its_format(start in text_of("abя1()[]  ,\u{feff}")) {
        if let Ok(game) = game(&start) {
            for row in game.random_rows(1).take(6) {
                prop_assert_eq!(game.parse_row(&game.format(&row)), Ok(row));
            }
        }
    }

    #[test]
    fn any_text_is_an_error_or_a_permutation(text in text_of("01234(()) ,я")) {
        match with_move(&text) {
            Ok(puzzle) => {
                let (_, moved) = successors(&puzzle, &puzzle.start()).remove(0);
                prop_assert_eq!(puzzle.row(moved.signs()), Ok(moved));
            }
            Err(error) => prop_assert!(error.to_string().starts_with("move \"m\"")),
        }
    }
}
