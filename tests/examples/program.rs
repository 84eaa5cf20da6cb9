//! Builds and runs the examples.

use std::collections::BTreeSet;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{Mutex, PoisonError};
use std::{env, fs, thread};

pub const METHODS: [&str; 13] = [
    "bfs",
    "dfs",
    "ray",
    "parallel-front",
    "beam",
    "bidirectional",
    "threaded-bfs",
    "astar",
    "dijkstra",
    "ida",
    "iddfs",
    "multidirectional",
    "table",
];

/// The methods that promise the fewest moves.
pub const OPTIMAL: [&str; 8] =
    ["bfs", "bidirectional", "threaded-bfs", "astar", "dijkstra", "ida", "iddfs", "table"];

/// The example's executable. A plain `cargo test` has built it already, and then this build does
/// nothing. With `--test examples` it would be missing or stale.
fn executable(example: &str) -> PathBuf {
    static BUILT: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());
    let test = env::current_exe().unwrap();
    let profile = test.ancestors().nth(2).unwrap();
    let name = profile.file_name().unwrap();
    let mut built = BUILT.lock().unwrap_or_else(PoisonError::into_inner);
    if !built.contains(example) {
        let build = Command::new(env!("CARGO"))
            .current_dir(env!("CARGO_MANIFEST_DIR"))
            .args(["build", "--offline", "--example", example, "--profile"])
            .arg(if name == "debug" { "test".as_ref() } else { name })
            .arg("--target-dir")
            .arg(profile.parent().unwrap())
            .args(cfg!(feature = "twisty").then_some("--features=twisty"))
            .args(cfg!(feature = "mpi").then_some("--features=mpi"))
            .output()
            .unwrap();
        assert!(build.status.success(), "{}", String::from_utf8_lossy(&build.stderr));
        built.insert(example.to_owned());
    }
    profile.join("examples").join(example)
}

/// The example that `line` names, with its arguments. As in a shell, `'` quotes.
pub fn command(line: &str) -> Command {
    let mut words = line.split('\'').enumerate().flat_map(|(index, piece)| {
        if index % 2 == 1 { vec![piece] } else { piece.split_whitespace().collect() }
    });
    let mut command = Command::new(executable(words.next().unwrap()));
    piped(command.args(words));
    command
}

pub fn piped(command: &mut Command) -> &mut Command {
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped())
}

#[derive(Debug)]
pub struct Ended {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

pub fn finish(command: &mut Command, input: impl AsRef<[u8]>) -> Ended {
    let (mut child, input) = (command.spawn().unwrap(), input.as_ref());
    let mut stdin = child.stdin.take().unwrap();
    let output = thread::scope(|scope| {
        // A program may end without reading.
        scope.spawn(move || _ = stdin.write_all(input));
        child.wait_with_output().unwrap()
    });
    Ended {
        status: output.status.code().unwrap_or_else(|| panic!("{command:?}: {}", output.status)),
        stdout: String::from_utf8(output.stdout).unwrap(),
        stderr: String::from_utf8(output.stderr).unwrap(),
    }
}

pub fn feed(line: &str, input: impl AsRef<[u8]>) -> Ended {
    finish(&mut command(line), input)
}

pub fn run(line: &str) -> Ended {
    feed(line, "")
}

impl Ended {
    /// The results of a run that ended with `status`.
    #[track_caller]
    pub fn lines(&self, status: i32) -> Vec<&str> {
        assert_eq!(self.status, status, "{self:?}");
        assert!(self.stdout.is_empty() || self.stdout.ends_with('\n'), "{self:?}");
        self.stdout.split_terminator('\n').collect()
    }

    /// The results of a run that succeeded and had nothing else to say.
    #[track_caller]
    pub fn quiet_lines(&self) -> Vec<&str> {
        assert_eq!(self.stderr, "");
        self.lines(0)
    }

    #[track_caller]
    pub fn assert_says(&self, words: &str) {
        assert!(self.stderr.contains(words), "no {words:?} in {self:?}");
    }

    /// Bad input gives status 2, its cause, and no results.
    #[track_caller]
    pub fn assert_refused(&self, cause: &str) {
        assert_eq!(self.lines(2), [""; 0]);
        self.assert_says(cause);
    }
}

/// An empty directory to run in, which goes when it is dropped.
pub struct Scratch(pub PathBuf);

impl Scratch {
    pub fn new(name: &str) -> Self {
        let name = format!("examples-{name}-{}", std::process::id());
        let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
        fs::create_dir_all(&path).unwrap();
        Self(path)
    }

    pub fn feed(&self, line: &str, input: &str) -> Ended {
        finish(command(line).current_dir(&self.0), input)
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.join(name)).unwrap()
    }

    pub fn files_in(&self, folder: &str) -> Vec<PathBuf> {
        fs::read_dir(self.0.join(folder)).unwrap().map(|entry| entry.unwrap().path()).collect()
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(&self.0);
    }
}
