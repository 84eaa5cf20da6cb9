//! Plays sliding moves without the library.

fn cells(board: &str) -> Vec<&str> {
    board.split_whitespace().filter(|&cell| cell != "/").collect()
}

/// Checks that `moves` of the blank take `board` to `goal`.
#[track_caller]
pub fn assert_solves(width: usize, board: &str, moves: &str, goal: &str) {
    let mut cells = cells(board);
    let mut blank = cells.iter().position(|&cell| cell == "x").unwrap();
    for letter in moves.chars() {
        let next = match letter {
            'u' if blank >= width => blank - width,
            'd' if blank + width < cells.len() => blank + width,
            'l' if blank % width > 0 => blank - 1,
            'r' if blank % width < width - 1 => blank + 1,
            _ => panic!("{board}: {letter:?} in {moves:?} is no move"),
        };
        cells.swap(blank, next);
        blank = next;
    }
    assert_eq!(cells, self::cells(goal), "{board} after {moves}");
}

/// The tiles in order, and the blank last.
pub fn solved(len: usize) -> String {
    (1..len).map(|tile| format!("{tile} ")).collect::<String>() + "x"
}
