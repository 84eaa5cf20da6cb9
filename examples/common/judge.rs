//! The judge's format: boards on stdin, and a line for each on stdout.

use super::console::{BAD_INPUT, Failure, note};
use super::solver::{Answer, UNREACHABLE};
use searchspace::puzzles::{Board, ReadError, SlidingPuzzle};
use std::cell::RefCell;
use std::io::{self, BufReader, BufWriter, Read, StdoutLock, Write};

pub type Output = BufWriter<StdoutLock<'static>>;

const BUFFER_BYTES: usize = 64 << 10;

/// Stdin, which flushes the answers before it waits, so that a person or a program can take turns.
struct PoliteInput<'a>(&'a RefCell<Output>);

impl Read for PoliteInput<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.borrow_mut().flush()?;
        io::stdin().read(buffer)
    }
}

/// Calls `answer` for each good board, and returns the exit status.
pub fn answer_stdin(
    puzzle: &SlidingPuzzle,
    mut answer: impl FnMut(&Board, &mut Output) -> Result<(), Failure>,
) -> Result<u8, Failure> {
    let output = RefCell::new(BufWriter::with_capacity(BUFFER_BYTES, io::stdout().lock()));
    let mut status = 0;
    for board in puzzle.read(BufReader::with_capacity(BUFFER_BYTES, PoliteInput(&output))) {
        let output = &mut *output.borrow_mut();
        match board {
            Ok(board) => answer(&board, output)?,
            Err(error) => {
                if !matches!(error, ReadError::Io(_)) {
                    writeln!(output, "invalid")?;
                }
                // If it was the input's flush that failed, it fails again here, as what it is.
                output.flush()?;
                note(error);
                status = BAD_INPUT;
            }
        }
    }
    output.into_inner().flush()?;
    Ok(status)
}

pub fn write_answer(output: &mut Output, answer: &Answer<SlidingPuzzle>) -> io::Result<()> {
    match answer.path() {
        Ok(path) => {
            path.moves().iter().try_for_each(|step| output.write_all(&[step.letter() as u8]))?;
            output.write_all(b"\n")
        }
        Err(UNREACHABLE) => output.write_all(b"unsolvable\n"),
        Err(words) => writeln!(output, "{words}"),
    }
}
