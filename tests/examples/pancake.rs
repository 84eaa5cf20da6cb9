//! The `pancake` example.

use crate::program::feed;

/// Whether these flips sort `stack`.
fn sorts(stack: &str, flips: &str) -> bool {
    let number = |word: &str| word.parse::<usize>().unwrap();
    let mut sizes: Vec<_> = stack.split(' ').map(number).collect();
    flips.split_whitespace().for_each(|count| sizes[..number(count)].reverse());
    sizes.is_sorted()
}

#[test]
fn stacks_are_sorted_in_the_fewest_flips() {
    // Stacks of 3, 4 and 6 need up to 3, 4 and 7 flips (OEIS A058986).
    let cases =
        [("1", 0), ("1 2 3", 0), ("2 1", 1), ("1 3 2", 3), ("3 1 4 2", 4), ("5 3 6 1 4 2", 7)];
    let input: String = cases.iter().map(|(stack, _)| format!("{stack}\n")).collect();
    for threads in [1, 3] {
        let ended = feed(&format!("pancake --threads {threads}"), &input);
        assert_eq!(ended.quiet_lines().len(), cases.len());
        for ((stack, fewest), flips) in cases.into_iter().zip(ended.quiet_lines()) {
            assert!(sorts(stack, flips), "{stack}: {flips}");
            assert_eq!(flips.split_whitespace().count(), fewest, "{stack}");
        }
    }
}

#[test]
fn tall_stacks_fit() {
    for len in [63, 64, 100, 255] {
        let mut sizes: Vec<_> = (1..=len).map(|size| size.to_string()).collect();
        [len, 40, 7].into_iter().for_each(|count| sizes[..count].reverse());
        assert_eq!(feed("pancake", sizes.join(" ")).quiet_lines(), [format!("7 40 {len}")]);
    }
}

#[test]
fn a_file_as_people_save_it_reads_as_a_clean_one() {
    let input = "\u{feff}2 1 3\r\n\r\n# a note\r\n[3, 2, 1]\r 2;1;\t\n";
    assert_eq!(feed("pancake", input).quiet_lines(), ["2", "3", "2"]);
    assert_eq!(feed("pancake", "2.0,1.0,,\n,,,\n,3E+00,2,1\n").quiet_lines(), ["2", "3"]);
}

#[test]
fn a_missing_or_broken_size_is_invalid() {
    let ended = feed("pancake", "2,,1\n2; \"\" ;1\n2.5 1\n-1\nNaN 1\ninf 1\n");
    assert_eq!(ended.lines(2), ["invalid"; 6]);
    ended.assert_says("line 1: a field between two pancakes is empty");
}

#[test]
fn an_error_cell_makes_its_stack_invalid() {
    for stack in
        ["#N/A", "#N/A,2,3", "2,1,#N/A,4", "2 1 #REF!", "#Н/Д 2 1", "\"#DIV/0!\";1", "2, 1, #####"]
    {
        let ended = feed("pancake", format!("{stack}\n2 1\n"));
        assert_eq!(ended.lines(2), ["invalid", "2"], "{stack}");
        ended.assert_says("error cell, or else a comment");
    }
    for comment in ["# N/A", "#N/A means missing", "#TODO", "#size,3", "#####", "### 1 2"] {
        assert_eq!(feed("pancake", format!("{comment}\n2 1 {comment}\n")).quiet_lines(), ["2"]);
    }
}

#[test]
fn a_bad_line_is_invalid_and_the_rest_are_answered() {
    let tall: Vec<_> = (1..=256).map(|size| size.to_string()).collect();
    let ended = feed("pancake", format!("1 1\n0 1\n2 x\n{}\n2 1\n", tall.join(" ")));
    assert_eq!(ended.lines(2), ["invalid", "invalid", "invalid", "invalid", "2"]);
    ended.assert_says("line 1: pancake 1 is repeated");
    ended.assert_says("line 3: expected the numbers 1 to 2, found \"x\"");
    ended.assert_says("line 4: expected 1 to 255 pancakes, found 256");
}
