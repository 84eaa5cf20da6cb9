//! Builds and runs the examples.

use std::path::{Path, PathBuf};
use std::process::Command;

/// The optimised executable. It also gets this program's features, so that the library is not built
/// again.
pub fn build(example: &str, features: &str) -> PathBuf {
    let target = Path::new(env!("CARGO_TARGET_TMPDIR")).parent().unwrap();
    let status = Command::new(env!("CARGO"))
        .current_dir(env!("CARGO_MANIFEST_DIR"))
        .args(["build", "--quiet", "--release", "--example", example, "--target-dir"])
        .arg(target)
        .args(["--features", features])
        .args(cfg!(feature = "twisty").then_some("--features=twisty"))
        .args(cfg!(feature = "mpi").then_some("--features=mpi"))
        .status();
    assert!(status.unwrap().success());
    target.join("release/examples").join(example)
}

/// A file or folder for a run's input or data.
pub fn scratch(name: &str) -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join(name)
}

pub fn stdout_of(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}
