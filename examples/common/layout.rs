//! The flags that say where on a line a board is, and how its blank is written.

use super::console::Failure;
use searchspace::puzzles::{Board, BoardReader, OtherReading, ReadError, SlidingPuzzle};
use std::io::BufRead;
use std::ops::Range;

#[derive(clap::Args, Debug)]
pub struct Layout {
    /// Take each line's cells from columns A to B, counted from 1, and ignore the others
    #[arg(long, value_name = "A-B", value_parser = columns)]
    columns: Option<Range<usize>>,
    /// Read this as the blank, beside x, 0, _, *, ., - and -1; '' is an empty field
    #[arg(long, value_name = "TOKEN", allow_hyphen_values = true)]
    blank: Option<String>,
}

fn columns(text: &str) -> Result<Range<usize>, &'static str> {
    let (first, last) = text.split_once(['-', '–']).unwrap_or((text, text));
    match (first.trim().parse::<usize>(), last.trim().parse()) {
        (Ok(first @ 1..), Ok(last)) if first <= last => Ok(first - 1..last),
        _ => Err("expected the first column and the last, counted from 1, such as 2-17"),
    }
}

impl Layout {
    pub fn reader<'a, R: BufRead>(
        &self,
        puzzle: &'a SlidingPuzzle,
        input: R,
    ) -> Result<BoardReader<'a, R>, Failure> {
        let reader = self.with_blank(puzzle.read(input))?;
        let Some(columns) = &self.columns else { return Ok(reader) };
        reader.columns(columns.clone()).map_err(|error| {
            let (chosen, cells) = (columns.len(), puzzle.width() * puzzle.height());
            Failure::BadInput(format!("--columns: {chosen} columns for {cells} cells: {error}"))
        })
    }

    fn with_blank<'a, R: BufRead>(
        &self,
        reader: BoardReader<'a, R>,
    ) -> Result<BoardReader<'a, R>, Failure> {
        match &self.blank {
            Some(blank) => reader.blank(blank.trim()).map_err(Failure::in_input("--blank")),
            None => Ok(reader),
        }
    }

    /// Writes the blank in a board from the command line as any parser reads it. A bad board is
    /// left as it is, for that parser to report.
    pub fn respell(&self, puzzle: &SlidingPuzzle, text: &mut String) -> Result<(), Failure> {
        let boards: Vec<Result<Board, _>> =
            self.with_blank(puzzle.read(text.as_bytes()))?.collect();
        if let [Ok(board)] = &boards[..] {
            *text = board.to_string();
        }
        Ok(())
    }
}

/// The error, and how to ask for the other reading if there is one.
pub fn describe(error: &ReadError) -> String {
    let ReadError::Invalid { other_reading: Some(reading), .. } = error else {
        return error.to_string();
    };
    let advice = match reading {
        OtherReading::Blank { word, .. } if word.is_empty() => {
            "the empty field is a missing value, or else the blank: then give --blank ''".to_owned()
        }
        OtherReading::Blank { word, .. } if word.chars().count() <= 20 => {
            format!("it is a slip, or else the blank: then give --blank {word:?}")
        }
        OtherReading::Columns { choices, .. } => {
            let flag =
                |columns: &Range<_>| format!("--columns {}-{}", columns.start + 1, columns.end);
            let flags: Vec<_> = choices.iter().map(flag).collect();
            format!("if the line has further columns, give {}", flags.join(" or "))
        }
        OtherReading::Comment => {
            "that is a spreadsheet's error cell, or else a comment: then put a space after its #"
                .to_owned()
        }
        OtherReading::SizeOrCount { line, .. } => format!(
            "line {line} was read as cells: if it is a size or a count, check it against the \
             boards, or put # before it"
        ),
        _ => return error.to_string(),
    };
    format!("{error}; {advice}")
}
