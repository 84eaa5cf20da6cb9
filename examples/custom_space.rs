//! A space of your own: two jugs, a tap and a drain.

use clap::Parser;
use searchspace::{Bfs, Outcome, Problem, SearchSpace, Searcher};
use std::io::{self, ErrorKind, Write};

/// Measures out some litres with jugs of 3 and 5, in the fewest steps.
#[derive(Parser)]
#[command(name = "custom_space")]
struct Arguments {
    /// The litres to leave in either jug
    #[arg(default_value_t = 4)]
    litres: u8,
}

struct Jugs {
    small: u8,
    large: u8,
}

impl SearchSpace for Jugs {
    type State = (u8, u8);
    type Move = &'static str;

    fn successors(&self, &(small, large): &(u8, u8), mut emit: impl FnMut(Self::Move, (u8, u8))) {
        emit("fill the small jug", (self.small, large));
        emit("fill the large jug", (small, self.large));
        emit("empty the small jug", (0, large));
        emit("empty the large jug", (small, 0));
        let poured = small.min(self.large - large);
        emit("pour small into large", (small - poured, large + poured));
        let poured = large.min(self.small - small);
        emit("pour large into small", (small + poured, large - poured));
    }
}

fn main() -> io::Result<()> {
    let (litres, jugs) = (Arguments::parse().litres, Jugs { small: 3, large: 5 });
    let is_goal = |&(small, large): &(u8, u8)| small == litres || large == litres;
    let report = Bfs::new().search(&Problem::until(&jugs, [(0, 0)], is_goal));

    let mut output = io::stdout();
    let written = match report.outcome() {
        Outcome::Found(path) => {
            let mut steps = path.moves().iter().zip(&path.states()[1..]);
            steps.try_for_each(|(step, state)| writeln!(output, "{step}: {state:?}"))
        }
        Outcome::Unreachable(proof) => writeln!(output, "unreachable: {proof}"),
        Outcome::GaveUp(setback) => writeln!(output, "gave up: {setback}"),
        Outcome::LimitReached(limit) => writeln!(output, "limit reached: {limit}"),
    };
    // A reader may leave early, as `head` does.
    written.or_else(|error| if error.kind() == ErrorKind::BrokenPipe { Ok(()) } else { Err(error) })
}
