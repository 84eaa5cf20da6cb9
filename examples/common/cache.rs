//! Tables that are kept on disk between runs.

use super::console::note;
use searchspace::puzzles::{Board, SlidingPuzzle};
use searchspace::{Error, FileError};
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

/// The file names its goal in full, so two goals with one checksum cost only a rebuild.
pub fn file_in(folder: &Path, puzzle: &SlidingPuzzle, goal: &Board, kind: &str) -> PathBuf {
    let (width, height, goal) = (puzzle.width(), puzzle.height(), crc32fast::hash(goal.cells()));
    folder.join(format!("sliding-{width}x{height}-{goal:08x}-{kind}.table"))
}

/// Trouble with the file is only ever a warning.
pub fn load_or_build<T>(
    file: Option<&Path>,
    load: impl FnOnce(&Path) -> Result<T, FileError>,
    build: impl FnOnce() -> Result<T, Error>,
    save: impl FnOnce(&T, &Path) -> Result<(), FileError>,
) -> Result<T, Error> {
    let Some(file) = file else { return build() };
    let name = file.display();
    match load(file) {
        Ok(table) => return Ok(table),
        Err(FileError::Refused(error)) => return Err(error),
        Err(FileError::Io(error))
            if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {}
        Err(error @ FileError::LaterVersion { .. }) => {
            note(format_args!("warning: {name}: {error}; leaving it as it is"));
            return build();
        }
        Err(error) => note(format_args!("warning: {name}: {error}; rebuilding it")),
    }
    let table = build()?;
    let made_folder = file.parent().map_or(Ok(()), fs::create_dir_all);
    if let Err(error) = made_folder.map_err(FileError::Io).and_then(|()| save(&table, file)) {
        note(format_args!("warning: cannot write the cache {name}: {error}"));
    }
    Ok(table)
}
