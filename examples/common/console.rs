//! Messages, failures and exit statuses.

#[path = "flags.rs"]
mod flags;

use clap::Parser;
use std::fmt::Display;
use std::fs::File;
use std::io::{self, ErrorKind, Write};
use std::path::Path;
use std::process::ExitCode;
use std::sync::atomic::{AtomicBool, Ordering};

pub const BAD_INPUT: u8 = 2;

static HAS_WRITE_FAILED: AtomicBool = AtomicBool::new(false);
static IS_SILENT: AtomicBool = AtomicBool::new(false);

/// Why a program ends early.
#[derive(Debug)]
pub enum Failure {
    BadInput(String),
    Stdout(io::Error),
    /// Some other output could not be written.
    #[allow(dead_code, reason = "only a census on disk has such output")]
    Unwritten(String),
}

impl Failure {
    /// For `map_err`: says which part of the input is bad.
    #[allow(dead_code, reason = "`lock` reads no input")]
    pub fn in_input<E: Display>(part: &str) -> impl Fn(E) -> Self {
        move |cause| Self::BadInput(format!("{part}: {cause}"))
    }
}

impl From<searchspace::Error> for Failure {
    fn from(error: searchspace::Error) -> Self {
        Self::BadInput(error.to_string())
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self::Stdout(error)
    }
}

/// Leaves the printing to another process.
#[allow(dead_code, reason = "only a census under MPI has other processes")]
pub fn fall_silent() {
    IS_SILENT.store(true, Ordering::Relaxed);
}

pub fn is_silent() -> bool {
    IS_SILENT.load(Ordering::Relaxed)
}

/// Writes a line to stderr. `eprintln!` would panic on a closed pipe.
pub fn note(message: impl Display) {
    if is_silent() {
        return;
    }
    let written = io::stderr().write_all(format!("{message}\n").as_bytes());
    if written.is_err_and(|error| error.kind() != ErrorKind::BrokenPipe) {
        HAS_WRITE_FAILED.store(true, Ordering::Relaxed);
    }
}

/// Reports lost output. The program may go on, but will not end in success.
pub fn write_failed(target: impl Display, cause: impl Display) {
    note(format_args!("error: cannot write {target}: {cause}"));
    HAS_WRITE_FAILED.store(true, Ordering::Relaxed);
}

/// Writes a whole file. `fs::write` would miss an error that shows only on closing it.
#[allow(dead_code, reason = "some programs write only to stdout")]
pub fn write_file(path: &Path, contents: impl AsRef<[u8]>) -> io::Result<()> {
    let mut file = File::create(path)?;
    file.write_all(contents.as_ref())?;
    #[cfg(unix)]
    nix::unistd::close(file)?;
    Ok(())
}

/// Closes a copy of stdout, since NFS and quotas may report a full disk only then.
fn finish_stdout() {
    #[cfg(unix)]
    if let Err(error) = nix::unistd::dup(io::stdout()).and_then(nix::unistd::close) {
        write_failed("the output", io::Error::from(error));
    }
}

/// Parses the command line and runs `program`, which returns its exit status.
pub fn run<A: Parser>(program: impl FnOnce(A) -> Result<u8, Failure>) -> ExitCode {
    // A write past `ulimit -f` then fails with an error, where it would kill the program.
    #[cfg(unix)]
    let _ = nix::sys::signal::SigSet::from(nix::sys::signal::SIGXFSZ).thread_block();
    let ending = match flags::parse() {
        Ok(arguments) => program(arguments).inspect(|_| finish_stdout()),
        Err(usage) if usage.use_stderr() => {
            let _ = usage.print();
            Ok(BAD_INPUT)
        }
        Err(help) => help.print().map(|()| 0).map_err(Failure::Stdout),
    };
    let status = match ending {
        Ok(status) => status,
        Err(Failure::BadInput(cause)) => {
            note(format_args!("error: {cause}"));
            BAD_INPUT
        }
        Err(Failure::Unwritten(cause)) => {
            note(format_args!("error: {cause}"));
            return ExitCode::FAILURE;
        }
        Err(Failure::Stdout(error)) => {
            // A reader that leaves, as `head` does, has all that it wants.
            if error.kind() != ErrorKind::BrokenPipe {
                write_failed("the output", error);
            }
            0
        }
    };
    if status != BAD_INPUT && HAS_WRITE_FAILED.load(Ordering::Relaxed) {
        return ExitCode::FAILURE;
    }
    status.into()
}
