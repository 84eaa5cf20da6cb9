//! Whole processes, builds, runs that take minutes or gigabytes, and checks against reference tables.

mod any_space;
mod boards;
mod build_time;
mod census;
mod choosing;
#[path = "../common/mod.rs"]
mod common;
mod example;
mod external;
mod growth;
mod korf;
mod overshoot;
mod phases;
mod processes;
mod rows;
mod shorten;
mod survey;
mod twisty;
mod words;

use clap::{Parser, Subcommand};
use std::collections::HashMap;
use std::path::{Path, PathBuf};

#[derive(Parser)]
struct Arguments {
    #[command(subcommand)]
    job: Job,
    /// Added by `cargo bench`.
    #[arg(long, hide = true, global = true)]
    bench: bool,
}

#[derive(Subcommand)]
enum Job {
    /// Censuses beside pathfinding's `bfs_reach` (two minutes, 2 GB)
    Peer,
    /// Censuses of repeated signs beside `bfs_reach` (ten seconds)
    Repeated,
    /// The census on one thread and two, at 11 to 13 signs (2 GB)
    Scale,
    /// The automatic engine beside the forced ones, on awkward puzzles
    Engines,
    /// The census of 14-sign Perestanovka under the forward rule (12 GB)
    Fourteen,
    /// Any path on sliding boards of many shapes, beside beam search (under a minute)
    Boards,
    /// Any path on LRX, and on scrambles of the puzzles in these `.tws` files (seconds)
    Words { files: Vec<PathBuf> },
    /// Perestanovka by `Solver`: proofs, and any path between long rows (20 seconds)
    Rows,
    /// Shortening the paths of depth-first and beam search (five seconds)
    Shorten,
    /// `Solver` on users' games, beside the best choice of searcher (ten seconds)
    Choosing,
    /// How long each method runs past its time limit in the middle of a large search (4 GB)
    Overshoot {
        #[arg(default_value_t = 5.0)]
        seconds: f64,
    },
    /// Reproduces tab-separated tables with a `counts` column, and `rule` and `n`, or `board` and
    /// `blank_start`, or `family` and `key`
    Growth { tables: Vec<PathBuf> },
    /// Solves a tab-separated table of 15-puzzles with `tiles_goal_blank_last` and `optimal` columns
    Korf {
        table: PathBuf,
        /// Also with Manhattan distance and linear conflicts
        #[arg(long)]
        conflicts: bool,
        /// Also with the 7-8 partition, built, saved to this file, and loaded from it
        #[arg(long)]
        large: Option<PathBuf>,
    },
    /// Two 15-puzzles of 80 moves, by `Solver` on one thread
    Eighty,
    /// The processor time of building a program, cold and after an edit, beside pathfinding (Linux)
    BuildTime,
    /// The `eight` example on every board, beside pathfinding
    Eight,
    /// The `perestanovka` example, a process for each pair, beside pathfinding
    Perestanovka,
    /// `perestanovka --batch`, beside pathfinding
    Batch,
    /// The peer's process for one pair of `perestanovka`
    #[command(hide = true)]
    PeerPair { start: String, target: String },
    /// The `census` example from disk and under kills (GNU time, 2 GB of disk)
    Disk,
    /// The `lock` example and other spaces from disk, beside `Bfs` (GNU time, 3 GB of disk, two minutes)
    AnyDisk,
    /// One space of `any-disk`, of any size
    DiskSpace(any_space::Arguments),
    /// The `census` and `lock` examples on one to three processes (GNU time, mpirun)
    Mpi,
    /// 100 random cubes in two phases, by `twisty solve` (ten seconds)
    Phases {
        /// A file of the 3x3x3 cube, or its name
        #[arg(default_value = "3x3x3")]
        cube: String,
    },
    /// `twisty census` beside twsearch's census
    TwistyCensus {
        /// twsearch's binary
        twsearch: PathBuf,
        /// The folder of its `.tws` samples
        samples: PathBuf,
        /// Only the censuses whose titles contain this
        #[arg(default_value = "")]
        filter: String,
    },
    /// Ten `<U,R,F>` solutions of the T-perm, beside twsearch
    TwistyCount {
        /// A `.tws` file of the 3x3x3 cube
        cube: PathBuf,
        /// twsearch's binary
        twsearch: PathBuf,
    },
    /// The census of each definition beside twsearch's, as deep as that gets in a given time (Linux)
    TwistySurvey(survey::Arguments),
    /// `twisty solve` on one thread and on two, beside twsearch on one
    TwistySolve {
        /// A `.tws` file of the 3x3x3 cube with its rotations
        cube: PathBuf,
        /// twsearch's binary
        twsearch: Option<PathBuf>,
    },
}

fn main() {
    match Arguments::parse().job {
        Job::Peer => census::beside_peer(),
        Job::Repeated => census::repeated_signs(),
        Job::Scale => census::scale(),
        Job::Engines => census::engines(),
        Job::Fourteen => census::fourteen(),
        Job::Boards => boards::run(),
        Job::Words { files } => words::run(&files),
        Job::Rows => rows::run(),
        Job::Shorten => shorten::run(),
        Job::Choosing => choosing::run(),
        Job::Overshoot { seconds } => overshoot::run(seconds),
        Job::Growth { tables } => {
            tables.iter().flat_map(|table| rows(table)).for_each(|row| growth::check(&row))
        }
        Job::Korf { table, conflicts, large } => {
            korf::run(&rows(&table), conflicts, large.as_deref())
        }
        Job::Eighty => korf::hardest(),
        Job::BuildTime => build_time::run(),
        Job::Eight => processes::eight(),
        Job::Perestanovka => processes::perestanovka(),
        Job::Batch => processes::batch(),
        Job::PeerPair { start, target } => processes::solve_as_peer(&start, &target),
        Job::Disk => external::disk(),
        Job::AnyDisk => external::any_disk(),
        Job::DiskSpace(arguments) => any_space::run(&arguments),
        Job::Mpi => external::mpi(),
        Job::Phases { cube } => phases::run(&cube),
        Job::TwistyCensus { twsearch, samples, filter } => {
            twisty::census(&twsearch, &samples, &filter)
        }
        Job::TwistyCount { cube, twsearch } => twisty::count(&cube, &twsearch),
        Job::TwistySurvey(arguments) => survey::run(&arguments),
        Job::TwistySolve { cube, twsearch } => twisty::solve(&cube, twsearch.as_deref()),
    }
}

type Record = HashMap<String, String>;

fn rows(table: &Path) -> Vec<Record> {
    let mut reader =
        csv::ReaderBuilder::new().delimiter(b'\t').from_path(table).expect("the table opens");
    reader.deserialize().collect::<Result<_, _>>().expect("the table is well formed")
}
