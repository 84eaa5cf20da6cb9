//! A space with its own ranking: the Towers of Hanoi, tabulated at two bits a state.

use clap::Parser;
use searchspace::{Census, DistanceTable, Engine, Predecessors, Ranking, SearchSpace, SpaceCheck};
use std::io::{self, ErrorKind, Write};

/// Moves a tower from peg 0 to peg 2 in the fewest moves.
#[derive(Parser)]
#[command(name = "hanoi")]
struct Arguments {
    /// The height of the tower
    #[arg(default_value_t = 4, value_parser = clap::value_parser!(u32).range(1..=16))]
    discs: u32,
}

/// A bit for each disc on each peg. Bit 0 is the smallest disc.
type Pegs = [u32; 3];

struct Hanoi {
    discs: u32,
}

impl SearchSpace for Hanoi {
    type State = Pegs;
    type Move = (usize, usize);

    fn successors(&self, &pegs: &Pegs, mut emit: impl FnMut((usize, usize), Pegs)) {
        for (from, to) in [(0, 1), (0, 2), (1, 0), (1, 2), (2, 0), (2, 1)] {
            // An empty peg has 32 trailing zeros: it takes any disc, and gives none.
            let disc = pegs[from].trailing_zeros();
            if disc < pegs[to].trailing_zeros() {
                let mut next = pegs;
                next[from] ^= 1 << disc;
                next[to] ^= 1 << disc;
                emit((from, to), next);
            }
        }
    }

    fn is_reversible(&self) -> bool {
        true
    }

    fn ranking(&self) -> Option<impl Ranking<Pegs>> {
        Some(self)
    }
}

impl Predecessors for Hanoi {
    fn predecessors(&self, pegs: &Pegs, mut emit: impl FnMut((usize, usize), Pegs)) {
        self.successors(pegs, |(from, to), previous| emit((to, from), previous));
    }
}

/// Each disc's peg is a digit in base 3.
impl Ranking<Pegs> for Hanoi {
    fn count(&self) -> u64 {
        3u64.pow(self.discs)
    }

    fn rank(&self, pegs: &Pegs) -> u64 {
        let peg_of = |disc: u32| (pegs[1] >> disc & 1) + 2 * (pegs[2] >> disc & 1);
        (0..self.discs).rev().fold(0, |rank, disc| 3 * rank + u64::from(peg_of(disc)))
    }

    fn unrank(&self, mut rank: u64) -> Pegs {
        let mut pegs = [0; 3];
        for disc in 0..self.discs {
            pegs[(rank % 3) as usize] |= 1 << disc;
            rank /= 3;
        }
        pegs
    }
}

fn main() -> io::Result<()> {
    let hanoi = Hanoi { discs: Arguments::parse().discs };
    let tower = (1 << hanoi.discs) - 1;
    let (start, goal) = ([tower, 0, 0], [0, 0, tower]);
    SpaceCheck::new(&hanoi, [start]).predecessors().run().expect("the space tells the truth");

    let census = Census::new(&hanoi, [start]).run();
    assert_eq!(census.total(), hanoi.count());

    let table = DistanceTable::builder(&hanoi, [goal]).build().expect("the table fits");
    let path = table.path(&start).expect("every state reaches the goal");
    assert_eq!((table.engine(), path.len()), (Engine::Bitmap, 2usize.pow(hanoi.discs) - 1));

    let moves: Vec<_> = path.moves().iter().map(|(from, to)| format!("{from}>{to}")).collect();
    let (states, bytes, moves) = (census.total(), table.bytes(), moves.join(" "));
    let written = writeln!(io::stdout(), "{states} states in a table of {bytes} bytes\n{moves}");
    // A reader may leave early, as `head` does.
    written.or_else(|error| if error.kind() == ErrorKind::BrokenPipe { Ok(()) } else { Err(error) })
}
