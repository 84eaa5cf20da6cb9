//! The API that outside programs are written against. It must compile unchanged in every release,
//! without default features.

use searchspace::{
    Bfs, Bidirectional, Dfs, Outcome, ParallelFront, Predecessors, Problem, Ray, SearchSpace,
    Searcher,
};

/// A dial that turns only clockwise.
struct Dial {
    marks: u32,
}

impl SearchSpace for Dial {
    type State = u32;
    type Move = char;

    fn successors(&self, mark: &u32, mut emit: impl FnMut(char, u32)) {
        emit('>', (mark + 1) % self.marks);
    }
}

impl Predecessors for Dial {
    fn predecessors(&self, mark: &u32, mut emit: impl FnMut(char, u32)) {
        emit('>', mark.checked_sub(1).unwrap_or(self.marks - 1));
    }
}

fn main() {
    let dial = Dial { marks: 12 };
    let problem = Problem::new(&dial, 10, 1);
    let searchers: [&dyn Searcher<Dial>; 6] = [
        &Bfs::new(),
        &Dfs::new(),
        &Bidirectional::new(),
        &ParallelFront::new(),
        &Ray::new(),
        &Bfs::new().threads(0),
    ];
    for searcher in searchers {
        let report = searcher.search(&problem);
        // No wildcard arm: the four outcomes are exhaustive.
        match report.outcome() {
            Outcome::Found(path) => {
                let (moves, states): (&[char], &[u32]) = (path.moves(), path.states());
                println!("{searcher}: {moves:?} through {states:?}");
            }
            Outcome::Unreachable(_) => println!("{searcher}: unreachable"),
            Outcome::GaveUp(_) => println!("{searcher}: gave up"),
            Outcome::LimitReached(_) => println!("{searcher}: limit reached"),
        }
    }
}
