//! The size of the boards, where the input states it before the first one.

use super::console::Failure;
use super::input;
use searchspace::puzzles::SlidingPuzzle;
use std::io::{self, BufRead, Read};

/// The size must be stated within this many bytes.
const MAX_PREAMBLE_BYTES: u64 = 64 << 10;
const SEPARATORS: &str = ",;/|\"'()[]{}";

/// Stdin, which keeps a copy of all that is read from it.
struct Recorded<'a>(&'a mut Vec<u8>);

impl Read for Recorded<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = io::stdin().read(buffer)?;
        self.0.extend_from_slice(&buffer[..len]);
        Ok(len)
    }
}

/// Reads stdin as far as the first line of cells, and returns the puzzle whose size stands before
/// that. The bytes that it has read go to `consumed`.
pub fn read_stated_size(consumed: &mut Vec<u8>) -> Result<SlidingPuzzle, Failure> {
    let mut input = input::decoded(Recorded(consumed)).take(MAX_PREAMBLE_BYTES);
    let (mut lines, mut bytes) = (Vec::<String>::new(), Vec::new());
    // A count of the boards may come before the size.
    while lines.len() < 3 {
        bytes.clear();
        if input
            .read_until(b'\n', &mut bytes)
            .map_err(Failure::in_input("cannot read the input"))?
            == 0
        {
            break;
        }
        lines.extend(
            String::from_utf8_lossy(&bytes)
                .split(['\n', '\r'])
                .filter_map(content)
                .map(String::from),
        );
        let size = lines.windows(2).take(2).find_map(|pair| size_before(&pair[0], &pair[1]));
        if let Some((width, height)) = size {
            return SlidingPuzzle::new(width, height).map_err(Failure::in_input("the stated size"));
        }
    }
    Err(Failure::BadInput(
        "give --size, as the input does not begin with the size of its boards".to_owned(),
    ))
}

/// Returns a line without its comment, unless it is empty, a title or a rule.
fn content(line: &str) -> Option<&str> {
    let text = line.split('#').next()?.trim_matches(is_separator);
    let is_title = text.matches(char::is_alphabetic).count() > 1;
    (text.contains(|letter: char| letter.is_ascii_digit()) && !is_title).then_some(text)
}

fn is_separator(letter: char) -> bool {
    letter.is_whitespace() || SEPARATORS.contains(letter) || ('─'..='╿').contains(&letter)
}

/// Returns the width and the height that `line` states, if `next` is a row or a board of that size.
/// A number that fails this test is a count of boards, or cells.
fn size_before(line: &str, next: &str) -> Option<(usize, usize)> {
    let sides = line.split(|letter| is_separator(letter) || "xX×хХ*".contains(letter));
    let sides = sides.filter(|word| !word.is_empty()).map(|word| word.parse::<usize>().ok());
    let (first, second) = match sides.collect::<Option<Vec<_>>>()?[..] {
        [side] if side > 1 => (side, side),
        [first, second] if first.min(second) > 1 => (first, second),
        _ => return None,
    };
    let words: Vec<_> = next.split(is_separator).filter(|word| !word.is_empty()).collect();
    // No two cells are equal, so this is the size after a count.
    if matches!(words[..], [a, b] if a == b) {
        return None;
    }
    let len = first.checked_mul(second)?;
    // On a small board, the tiles may run together.
    let letters = (len <= 10).then(|| words.concat().chars().count());
    [Some(words.len()), letters].into_iter().flatten().find_map(|cells| match cells {
        _ if cells == first || cells == len => Some((first, second)),
        // The rows come before the columns, as for a matrix.
        _ if cells == second => Some((second, first)),
        _ => None,
    })
}
