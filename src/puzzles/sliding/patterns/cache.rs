//! The folder in which a [`Solver`] keeps its patterns between runs.

use super::{AdditivePatterns, AdditivePatternsBuilder};
use crate::engine::interface::{Budget, Workers};
use crate::puzzles::Board;
use crate::puzzles::solve::{KeptMethods, TableCache};
use crate::{Error, FileError, Solver};
use std::io::ErrorKind::{NotADirectory, NotFound};
use std::path::{Path, PathBuf};

impl<H, T> Solver<H, T> {
    /// Keeps the patterns of sliding boards in `folder`, for later runs: it saves those that it
    /// builds, and loads them when the work calls for them.
    ///
    /// Trouble with a file costs only time, and `warn` gets a line about it. A damaged file is
    /// replaced, and one from a later release is left alone.
    ///
    /// ```no_run
    /// use searchspace::{Aim, Solver};
    ///
    /// let solver = Solver::new(Aim::Shortest).pattern_cache("tables", |line| eprintln!("{line}"));
    /// ```
    pub fn pattern_cache(mut self, folder: impl Into<PathBuf>, warn: fn(&str)) -> Self {
        KeptMethods::set_cache(&mut self.settings.kept, TableCache { folder: folder.into(), warn });
        self
    }
}

/// The file for the patterns of one goal and size.
pub(super) struct PatternFile {
    pub(super) path: PathBuf,
    warn: fn(&str),
}

impl PatternFile {
    /// `tiles` is `None` for the default size. The file names its goal in full, so two goals with
    /// one checksum cost only a rebuild.
    pub(super) fn new(cache: &TableCache, goal: &Board, tiles: Option<usize>) -> Self {
        let ((width, height), goal) = (goal.size(), crc32fast::hash(goal.cells()));
        let size = tiles.map(|tiles| format!("-{tiles}")).unwrap_or_default();
        let name = format!("sliding-{width}x{height}-{goal:08x}-patterns{size}.table");
        Self { path: cache.folder.join(name), warn: cache.warn }
    }

    pub(super) fn load_or_build(
        &self,
        builder: &AdditivePatternsBuilder<'_>,
        workers: &Workers,
        budget: &mut Budget<'_>,
    ) -> Result<AdditivePatterns, Error> {
        let name = self.path.display();
        match budget.scope(|budget| builder.load_within(&self.path, budget)) {
            Ok(patterns) => return Ok(patterns),
            Err(FileError::Refused(error)) => return Err(error),
            Err(FileError::Io(error)) if matches!(error.kind(), NotFound | NotADirectory) => {}
            Err(error @ FileError::LaterVersion { .. }) => {
                (self.warn)(&format!("{name}: {error}; leaving it as it is"));
                return builder.build_within(workers, budget);
            }
            Err(error) => (self.warn)(&format!("{name}: {error}; rebuilding it")),
        }
        let patterns = builder.build_within(workers, budget)?;
        let made = std::fs::create_dir_all(self.path.parent().unwrap_or(Path::new("")));
        if let Err(error) = made.map_err(FileError::Io).and_then(|()| patterns.save(&self.path)) {
            (self.warn)(&format!("cannot write the cache {name}: {error}"));
        }
        Ok(patterns)
    }
}
