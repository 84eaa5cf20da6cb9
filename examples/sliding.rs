//! Solves sliding boards of any size, optimally by default.

mod common {
    pub mod aim;
    pub mod budget;
    pub mod cache;
    pub mod console;
    pub mod game;
    pub mod input;
    pub mod judge;
    pub mod layout;
    pub mod method;
    pub mod progress;
    pub mod size;
    pub mod solver;
    pub mod stated_size;
    pub mod strategy;
}

use common::aim::Wish;
use common::budget::Budget;
use common::console::{self, Failure, note};
use common::judge::{self, Output};
use common::layout::Layout;
use common::method::Tuning;
use common::progress;
use common::size::puzzle_of_size;
use common::solver::{Answer, LIMIT_REACHED};
use common::stated_size::read_stated_size;
use common::strategy::{Choices, Strategy};
use searchspace::puzzles::{Board, Direction, SlidingPuzzle};
use searchspace::{Aim, Path, Problem, Progress, Searcher, Solver, Stats};
use std::cell::LazyCell;
use std::io::{self, Write};
use std::process::ExitCode;
use std::time::Duration;

/// A search for so long a path that does not end at once is likely to take hours, or far more.
const DEEP_BOUND: usize = 100;
const QUICK_EXPANSIONS: u64 = 20_000;

/// Reads sliding boards from stdin, and prints a line for each: the blank's moves (u, d, l, r), or
/// "unsolvable".
#[derive(clap::Parser)]
#[command(name = "sliding")]
#[command(mut_arg("aim", |aim| aim.conflicts_with_all(["width", "weight", "waypoints"])))]
struct Arguments {
    /// The width and the height, such as 4x4 [default: the size that the input begins with]
    #[arg(long = "size", value_name = "WxH", value_parser = puzzle_of_size)]
    puzzle: Option<SlidingPuzzle>,
    /// The board to reach, or "snail" for the tiles in a spiral [default: the tiles in order, and the blank last]
    #[arg(long, value_name = "BOARD")]
    goal: Option<String>,
    /// Solve N random solvable boards instead of stdin's, and list them on stderr
    #[arg(long, value_name = "N", conflicts_with = "columns", requires = "puzzle")]
    random: Option<usize>,
    /// Draw the steps after each answer
    #[arg(long)]
    show: bool,
    /// Report the work done on stderr
    #[arg(long)]
    stats: bool,
    #[command(flatten)]
    wish: Wish,
    #[command(flatten)]
    layout: Layout,
    #[command(flatten)]
    choices: Choices,
    #[command(flatten)]
    tuning: Tuning,
    #[command(flatten)]
    budget: Budget,
}

fn main() -> ExitCode {
    console::run(solve_all)
}

fn solve_all(arguments: Arguments) -> Result<u8, Failure> {
    let Arguments {
        puzzle,
        mut goal,
        random,
        show,
        stats,
        wish,
        layout,
        choices,
        mut tuning,
        budget,
    } = arguments;
    let seed = tuning.seed.take_if(|_| random.is_some()).unwrap_or(0);
    refuse_clashes(wish, &choices, &tuning)?;
    let mut consumed = Vec::new();
    let puzzle = puzzle.map_or_else(|| read_stated_size(&mut consumed), Ok)?;
    for board in goal.iter_mut().chain(&mut tuning.waypoints) {
        layout.respell(&puzzle, board)?;
    }
    let goal = match goal {
        Some(text) if text.trim().eq_ignore_ascii_case("snail") => puzzle.board(&snail(&puzzle))?,
        Some(text) => puzzle.parse(&text).map_err(Failure::in_input("--goal"))?,
        None => puzzle.solved(),
    };

    let aim = wish.aim.unwrap_or(Aim::Shortest);
    let mut solver = Solver::new(aim).improve(wish.improve()?).threads(budget.threads);
    if let Some(folder) = choices.cache() {
        solver = solver.pattern_cache(folder, |line| note(format_args!("warning: {line}")));
    }
    let uses_solver = choices.are_open();
    let by_name = common::solver::Solver::new(&puzzle, tuning, budget)?;
    let mut strategy =
        Strategy::new(&puzzle, &goal, choices, budget, by_name).map_err(Failure::BadInput)?;
    let mut totals = Totals::default();
    let mut solve = |board: &Board, output: &mut Output| {
        let answer = if uses_solver {
            let problem = Problem::new(&puzzle, board.clone(), goal.clone());
            let problem = problem.limits(budget.limits()).on_progress(watcher(wish));
            Answer { report: Some(solver.search(&problem)) }
        } else {
            strategy.solve(board)?
        };
        if answer.path().err() == Some(LIMIT_REACHED) {
            wish.suggest_any("a limit has stopped the search");
        }
        judge::write_answer(output, &answer)?;
        if show && let Ok(path) = answer.path() {
            draw_steps(output, path)?;
        }
        // The next board may take long.
        output.flush()?;
        if stats {
            let work = answer.report.as_ref().map(|report| *report.stats()).unwrap_or_default();
            let result =
                answer.path().map_or_else(String::from, |path| format!("length {}", path.len()));
            totals.report_board(&result, work);
        }
        Ok(())
    };
    let status = match random {
        None => judge::answer_stdin(&puzzle, &layout, &consumed, solve)?,
        Some(count) => {
            let mut output = Output::new(io::stdout().lock());
            for board in puzzle.random_boards(&goal, seed)?.take(count) {
                note(&board);
                solve(&board, &mut output)?;
            }
            0
        }
    };
    if stats {
        totals.table_time += strategy.table_time;
        totals.report();
    }
    Ok(status)
}

/// Returns the cells of the goal whose tiles run clockwise in a spiral, from the top left corner
/// inward. The blank ends the spiral.
fn snail(puzzle: &SlidingPuzzle) -> Vec<u8> {
    let (width, len) = (puzzle.width(), puzzle.width() * puzzle.height());
    let mut cells = vec![0; len];
    let ((mut column, mut row), (mut right, mut down)) = ((0, 0), (1, 0));
    for tile in 1..len {
        cells[row * width + column] = tile as u8;
        let ahead = |right, down| {
            let (column, row) = (column.checked_add_signed(right)?, row.checked_add_signed(down)?);
            (column < width && cells.get(row * width + column) == Some(&0)).then_some((column, row))
        };
        if ahead(right, down).is_none() {
            (right, down) = (-down, right);
        }
        (column, row) = ahead(right, down).expect("a spiral covers the board");
    }
    cells
}

fn refuse_clashes(wish: Wish, choices: &Choices, tuning: &Tuning) -> Result<(), Failure> {
    let clash = if wish.aim.is_some() && tuning.seed.is_some() {
        "with --aim, --seed goes only with --random"
    } else if wish.is_any() && !choices.are_open() {
        "--heuristic and --pattern-tiles cannot be used with --aim any"
    } else if wish.is_any() && choices.cache().is_some() {
        "--cache cannot be used with --aim any"
    } else {
        return Ok(());
    };
    Err(Failure::BadInput(clash.to_owned()))
}

/// Shows the progress of a long search, and says when a proof is out of reach.
fn watcher(wish: Wish) -> impl Fn(&Progress) {
    let bar = LazyCell::new(|| progress::bar("solving"));
    move |progress| {
        if progress.expanded() > QUICK_EXPANSIONS {
            if progress.depth() >= DEEP_BOUND {
                wish.suggest_any("this board is too deep for a proof to come soon");
            }
            bar(progress);
        }
    }
}

fn draw_steps(output: &mut Output, path: &Path<Board, Direction>) -> io::Result<()> {
    writeln!(output, "\nstart\n{:#}\n", path.states()[0])?;
    for (index, (step, board)) in path.moves().iter().zip(&path.states()[1..]).enumerate() {
        writeln!(output, "move {}: {step}\n{board:#}\n", index + 1)?;
    }
    Ok(())
}

#[derive(Default)]
struct Totals {
    boards: u64,
    generated: u64,
    time: Duration,
    table_time: Duration,
}

impl Totals {
    fn report_board(&mut self, result: &str, work: Stats) {
        let (expanded, generated) = (work.expanded(), work.generated());
        let time = work.time().saturating_sub(work.table_time());
        self.table_time += work.table_time();
        self.boards += 1;
        self.generated += generated;
        self.time += time;
        note(format_args!(
            "board {}: {result}, expanded {expanded}, generated {generated}, time {time:.1?}",
            self.boards
        ));
    }

    fn report(&self) {
        let Self { boards, generated, time, table_time } = *self;
        let mean = generated as f64 / boards.max(1) as f64;
        note(format_args!(
            "boards {boards}, mean generated {mean:.0}, search time {time:.2?}, \
             table time {table_time:.2?}"
        ));
    }
}
