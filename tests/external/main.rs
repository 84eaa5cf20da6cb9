//! The external census: its answers, its folder, and the examples `census` and `lock` under kills and MPI.

#[allow(dead_code, reason = "shared with the tests of the examples")]
#[path = "../examples/program.rs"]
mod program;

mod any_space;
mod checkpoints;
#[cfg(feature = "mpi")]
mod cluster;
mod counts;
#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod file_system;
mod folder;
mod kills;
mod lock;
mod spaces;
#[cfg(feature = "twisty")]
mod twisty;

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

/// Every file of a folder, with its contents.
fn snapshot(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.map(|path| (path.clone(), fs::read(path).unwrap())).collect()
}

/// The files of a folder that hold parts.
fn part_files(folder: &Path) -> Vec<PathBuf> {
    let is_part = |path: &PathBuf| {
        path.file_name().unwrap().to_string_lossy().starts_with("searchspace-part-")
    };
    snapshot(folder).into_keys().filter(is_part).collect()
}

/// The arguments with which `sh` runs `program` so that a write past 2 KiB of a file fails.
#[cfg(unix)]
fn with_small_files(program: &Command) -> Vec<OsString> {
    let script = ["-c", "ulimit -f 4; exec \"$@\"", "sh"].map(AsRef::as_ref);
    let words = script.into_iter().chain([program.get_program()]).chain(program.get_args());
    words.map(OsString::from).collect()
}
