//! Sorts stacks of pancakes in the fewest flips. `space.rs` shows how to write a fast space.

#[path = "../common"]
mod common {
    pub mod budget;
    pub mod console;
    pub mod input;
    pub mod lines;
}
mod space;

use common::budget::Budget;
use common::{console, lines};
use searchspace::{IdaStar, Outcome, Problem, Searcher};
use space::{GapCount, Pancakes};
use std::process::ExitCode;

/// With the plate, every size then fits a byte.
const MAX_PANCAKES: usize = 255;

/// Reads stacks from stdin, each a line of the numbers 1 to n with the top first. Prints a line for
/// each: the sizes of the fewest flips that sort it.
#[derive(clap::Parser)]
#[command(name = "pancake")]
struct Arguments {
    #[command(flatten)]
    budget: Budget,
}

fn main() -> ExitCode {
    console::run(|Arguments { budget }| {
        lines::answer_each(|line| {
            let sizes = parse(line)?;
            // The smaller the state, the less there is to copy.
            Ok(if sizes.len() < 64 {
                sort::<64>(&sizes, budget)
            } else {
                sort::<256>(&sizes, budget)
            })
        })
    })
}

fn sort<const ROOM: usize>(sizes: &[u8], budget: Budget) -> String {
    let pancakes = Pancakes::<ROOM> { len: sizes.len() };
    let problem = Problem::new(&pancakes, Pancakes::stack(sizes), Pancakes::sorted());
    let search = IdaStar::new(GapCount).threads(budget.threads);
    match search.search(&problem.limits(budget.limits())).outcome() {
        Outcome::Found(path) => {
            path.moves().iter().map(usize::to_string).collect::<Vec<_>>().join(" ")
        }
        _ => "limit reached".to_owned(),
    }
}

/// The sizes on a line, counted from 0.
fn parse(line: &str) -> Result<Vec<u8>, String> {
    let is_separator = |letter: char| letter.is_whitespace() || ",;\"[]()".contains(letter);
    // Without its largest pancake a stack is still a stack, so a gap would go unnoticed.
    let mut fields = line.trim_matches(is_separator).split([',', ';']);
    if fields.clone().count() > 1 && fields.any(|field| field.chars().all(is_separator)) {
        return Err("a field between two pancakes is empty".to_owned());
    }
    let words: Vec<_> = line.split(is_separator).filter(|word| !word.is_empty()).collect();
    let len = words.len();
    if !(1..=MAX_PANCAKES).contains(&len) {
        return Err(format!("expected 1 to {MAX_PANCAKES} pancakes, found {len}"));
    }
    let mut is_used = vec![false; len];
    let size = |word: &&str| match whole_number(word) {
        Some(size @ 1..) if size <= len => match std::mem::replace(&mut is_used[size - 1], true) {
            false => Ok(size as u8 - 1),
            true => Err(format!("pancake {size} is repeated")),
        },
        _ => Err(format!("expected the numbers 1 to {len}, found {:?}", format!("{word:.40}"))),
    };
    words.iter().map(size).collect()
}

/// Tables of numbers are often saved as `4.0` or `4e+00`.
fn whole_number(word: &str) -> Option<usize> {
    word.parse::<f64>().ok().filter(|value| value.fract() == 0.0).map(|value| value as usize)
}
