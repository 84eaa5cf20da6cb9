//! Users' spaces from disk. Each run is a process of its own, so that its memory can be measured.

#[allow(dead_code, reason = "only the example prints steps")]
#[path = "../../examples/lock/model.rs"]
mod lock;

use clap::{Args, ValueEnum};
use lock::{FilterLock, State};
use searchspace::{Bfs, ExternalCensus, Limits, Problem, SearchSpace, Searcher, from_emit_fn};
use std::path::PathBuf;

#[derive(Clone, Copy, ValueEnum)]
enum Space {
    /// The filter lock for SIZE processes, with states of 256 bytes
    WideLock,
    /// The same, with states of 64 bytes in a `Vec`
    VecLock,
    /// SIZE thousand states in 40 layers of equal width, with four moves from each
    Strip,
    /// SIZE thousand layers of ten states each
    Corridor,
    /// English peg solitaire without symmetry, up to SIZE jumps; all 31 give 187,636,299 states
    Pegs,
}

#[derive(Args)]
pub struct Arguments {
    space: Space,
    size: usize,
    /// Without a folder, `Bfs` runs in memory
    #[arg(long)]
    disk: Option<PathBuf>,
    #[arg(long, value_name = "MIB", default_value_t = 4096)]
    memory_limit: u64,
    #[arg(long, default_value_t = 1)]
    threads: usize,
}

/// Visits every state of one space, and prints how many there are.
pub fn run(arguments: &Arguments) {
    let size = arguments.size as u64;
    let lock = FilterLock { processes: arguments.size, last_level: (size as u16).wrapping_sub(1) };
    match arguments.space {
        Space::WideLock => {
            let space = from_emit_fn(|&[state, ..]: &[State; 4], emit| {
                lock.successors(&state, |_, next| emit(((), [next; 4])));
            });
            arguments.visit(
                &space,
                [State::default(); 4],
                |copies, bytes| copies.iter().for_each(|state| state.write(bytes)),
                |bytes| {
                    let copy = |index: usize| State::read(&bytes[64 * index..][..64]);
                    Some([copy(0)?, copy(1)?, copy(2)?, copy(3)?])
                },
            );
        }
        Space::VecLock => {
            let space = from_emit_fn(|state: &Vec<State>, emit| {
                lock.successors(&state[0], |_, next| emit(((), vec![next])));
            });
            arguments.visit(
                &space,
                vec![State::default()],
                |state, bytes| state[0].write(bytes),
                |bytes| Some(vec![State::read(bytes)?]),
            );
        }
        Space::Strip => arguments.visit_numbers(&strip(25 * size, 40), 0),
        Space::Corridor => arguments.visit_numbers(&strip(10, 1000 * size), 0),
        Space::Pegs => {
            let (holes, jumps) = solitaire();
            let space = from_emit_fn(|&pegs: &u64, emit| {
                if u64::from(pegs.count_ones()) + size > 32 {
                    let legal = jumps.iter().filter(|&&(line, full)| pegs & line == full);
                    legal.for_each(|(line, _)| emit(((), pegs ^ line)));
                }
            });
            arguments.visit_numbers(&space, holes ^ 1 << 24);
        }
    }
}

/// Returns a space whose start leads to all of the first layer. Every other state has three moves
/// into the next layer, and one back to a layer halfway from the start.
fn strip(width: u64, layers: u64) -> impl SearchSpace<State = u64> + Sync {
    from_emit_fn(move |&state: &u64, emit| {
        let (layer, place) = (state >> 32, state & u64::from(u32::MAX));
        let mut go = |layer: u64, place: u64| emit(((), layer << 32 | (place % width)));
        if layer == 0 {
            return (0..width).for_each(|place| go(1, place));
        }
        if layer < layers {
            [place, 7 * place + 1, 31 * place + 2].into_iter().for_each(|to| go(layer + 1, to));
        }
        go(layer.div_ceil(2), 3 * place);
    })
}

/// Returns the holes of the English board, as bits of a 7 by 7 square, and its jumps. A jump is the
/// three holes of its line, and the two of them that must have a peg.
fn solitaire() -> (u64, Vec<(u64, u64)>) {
    let hole = |(x, y): (i32, i32)| {
        let is_on_board = |a, b| (2..5).contains(&a) && (0..7).contains(&b);
        (is_on_board(x, y) || is_on_board(y, x)).then(|| 1u64 << (7 * y + x))
    };
    let cells = || (0..49).map(|cell| (cell % 7, cell / 7));
    let jumps = cells().flat_map(|(x, y)| {
        [(1, 0), (-1, 0), (0, 1), (0, -1)].into_iter().filter_map(move |(dx, dy)| {
            let full = hole((x, y))? | hole((x + dx, y + dy))?;
            Some((full | hole((x + 2 * dx, y + 2 * dy))?, full))
        })
    });
    (cells().filter_map(hole).sum(), jumps.collect())
}

impl Arguments {
    fn visit_numbers(&self, space: &(impl SearchSpace<State = u64> + Sync), start: u64) {
        let from_bytes = |bytes: &[u8]| Some(u64::from_le_bytes(bytes.try_into().ok()?));
        self.visit(space, start, |state, bytes| bytes.extend(state.to_le_bytes()), from_bytes);
    }

    fn visit<S: SearchSpace<State: Send + Sync> + Sync>(
        &self,
        space: &S,
        start: S::State,
        to_bytes: impl Fn(&S::State, &mut Vec<u8>) + Sync,
        from_bytes: impl Fn(&[u8]) -> Option<S::State> + Sync,
    ) {
        let limits = Limits::new().memory(self.memory_limit << 20);
        let (outcome, stats) = if let Some(folder) = &self.disk {
            let census = ExternalCensus::with_bytes(space, [start], to_bytes, from_bytes);
            let census = census.name("benchmark").disk(folder).threads(self.threads).limits(limits);
            let report = census.search_until_sync(|_| false).unwrap();
            (report.outcome().to_string(), *report.stats())
        } else {
            let problem = Problem::until_sync(space, [start], |_| false).limits(limits);
            let report = Bfs::new().threads(self.threads).search(&problem);
            (report.outcome().to_string(), *report.stats())
        };
        println!("{} states; {outcome}", stats.states().unwrap());
    }
}
