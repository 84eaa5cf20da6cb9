//! The flags that put a census on disk, or spread it over MPI.

use super::console::{self, Failure};
use searchspace::{ExternalCensus, ExternalError, FileError, SearchSpace};
use std::io::ErrorKind::{FileTooLarge, QuotaExceeded, StorageFull};
use std::path::PathBuf;
use std::process::ExitCode;

#[derive(clap::Args)]
pub struct External {
    /// Keep the states in this folder, and go on from the layers that are there already
    #[arg(long, global = true, value_name = "DIR")]
    disk: Option<PathBuf>,
    /// Share the work among the processes of mpirun; the memory limit is for each
    #[arg(long, global = true)]
    mpi: bool,
}

/// This process's place among the others, if it has any.
#[derive(Default)]
pub struct Site {
    #[cfg(feature = "mpi")]
    cluster: Option<searchspace::Cluster>,
}

/// Runs a program that may join a cluster. It leaves only when all is printed, since `mpirun` ends
/// every process as soon as one has exited with a failure.
pub fn run<A: clap::Parser>(program: impl FnOnce(A, &mut Site) -> Result<u8, Failure>) -> ExitCode {
    let mut site = Site::default();
    console::run(|arguments| program(arguments, &mut site))
}

impl Site {
    /// Joins the other processes, if the flags ask for that. All but the first then print nothing.
    pub fn join(&mut self, flags: &External) -> Result<(), Failure> {
        #[cfg(feature = "mpi")]
        if flags.mpi && self.cluster.insert(searchspace::Cluster::join()).rank() > 0 {
            console::fall_silent();
        }
        if flags.mpi && cfg!(not(feature = "mpi")) {
            return Err(Failure::BadInput("--mpi needs a build with --features mpi".to_owned()));
        }
        Ok(())
    }
}

impl External {
    pub fn is_wanted(&self) -> bool {
        self.disk.is_some() || self.mpi
    }

    /// Gives `census` the folder and the processes that the flags ask for.
    #[cfg_attr(not(feature = "mpi"), allow(unused_variables))]
    pub fn place<'a, S: SearchSpace, const IS_ENCODED: bool>(
        &self,
        site: &'a Site,
        mut census: ExternalCensus<'a, S, IS_ENCODED>,
    ) -> ExternalCensus<'a, S, IS_ENCODED> {
        #[cfg(feature = "mpi")]
        if let Some(cluster) = &site.cluster {
            census = census.cluster(cluster);
        }
        if let Some(folder) = &self.disk {
            census = census.disk(folder);
        }
        census
    }

    /// Takes the census of a built-in puzzle.
    #[cfg(feature = "puzzles")]
    #[allow(dead_code, reason = "`lock` has a space of its own")]
    pub fn count<S: SearchSpace>(
        &self,
        site: &Site,
        space: &S,
        starts: Vec<S::State>,
        threads: usize,
        limits: searchspace::Limits,
    ) -> Result<searchspace::CensusReport<S::State>, Failure> {
        use super::{console::note, progress};
        use indicatif::HumanBytes;
        use std::cell::Cell;

        let census = ExternalCensus::new(space, starts).threads(threads).limits(limits);
        let census = self.place(site, census);
        // By its first report the run has set itself up, so the size then costs nothing to ask for.
        let (sizer, untold, bar) =
            (census.clone(), Cell::new(self.disk.as_ref()), progress::bar("census"));
        let census = census.on_progress(move |progress| {
            if let Some(folder) = untold.take()
                && let Ok(bytes) = sizer.disk_bytes_needed()
            {
                let size = HumanBytes(bytes.try_into().unwrap_or(u64::MAX));
                note(format_args!(
                    "the census needs up to {bytes} bytes ({size}) of disk in {}",
                    folder.display()
                ));
            }
            bar(progress);
        });
        census.run().map_err(failure)
    }
}

/// Tells a full disk from bad input.
pub fn failure(error: ExternalError) -> Failure {
    match &error {
        ExternalError::File { cause: FileError::Io(cause), .. }
            if matches!(cause.kind(), StorageFull | QuotaExceeded | FileTooLarge) =>
        {
            Failure::Unwritten(format!("{error}; make room, and the same command goes on"))
        }
        _ => Failure::BadInput(error.to_string()),
    }
}
