//! The mistakes of a first program get compile errors that name the cure.
//!
//! Where no `diagnostic` attribute applies, the cure is a comment on the line of the library's source
//! that the compiler quotes.

use searchspace::costs::BestFirst;
use std::fs;
use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};

const PRELUDE: &str = "#![allow(unused)] use searchspace::{costs::BestFirst, heuristic::*, *};";

/// Each mistake, and words that its errors must show. `line` is a space on `u32`.
const MISTAKES: &[(&str, &str)] = &[
    ("from_weighted_fn(|&n: &u32| [(n + 1, 0.5)])", "must be an unsigned integer"),
    ("from_moves_fn(|&n: &u32| [('a', n + 1, -1i64)])", "must be an unsigned integer"),
    ("Problem::new(&from_weighted_fn(|&n: &u32| [(n + 1, -1i32)]), 0, 3)", "an unsigned integer"),
    ("Problem::new(&from_moves_fn(|&n: &i32| [('a', n + 1, n)]), 0, 3)", "an unsigned integer"),
    ("Problem::new(&from_emit_fn(|&n: &i32, emit| emit(((), n, n))), 0, 3)", "an unsigned integer"),
    ("Problem::new(&from_weighted_fn(|&n: &u32| [(n + 1, -1)]), 0, 3)", "`u64: Neg`"),
    ("from_moves_fn(|&n: &u32| [n + 1])", "write `(label, next)`"),
    ("from_emit_fn(|&n: &u32, emit| emit(n + 1))", "write `(label, next)`"),
    ("AStar::new(|&n: &u32| 9 - n as usize).search(&Problem::new(&line, 0, 9))", "with `as u64`"),
    ("IdaStar::new(Admissible(|&n: &u32| n)).search(&Problem::new(&line, 0, 9))", "with `as u64`"),
    ("Beam::new(|&n: &u32| -i64::from(n)).search(&Problem::new(&line, 0, 9))", "lower is better"),
    ("AStar::new(|n| 0).search(&Problem::new(&line, 0, 9))", "`|state: &State|"),
    ("Beam::new(|n| 0).search(&Problem::new(&line, 0, 9))", "`|state: &State|"),
    ("IdaStar::new(|n| 0).search(&Problem::new(&line, 0, 9))", "`|state: &State|"),
    ("Ray::guided(|n| 0).search(&Problem::new(&line, 0, 9))", "`|state: &State|"),
    ("Problem::until(&line, 0, |&n| n == 3)", "write `[start]`"),
    ("Problem::until(&from_fn(|v: &Vec<u8>| [vec![]]), vec![1u8], |_| true)", "write `[start]`"),
    ("Bidirectional::new().search(&Problem::new(&line, 0, 3))", "add `.undirected()`"),
    #[cfg(feature = "rank")]
    ("rank::rank(&vec![1usize, 0])", "convert with `u8::try_from`"),
    ("Problem::new(&|&n: &u32| [n + 1], 0, 3)", "pass it to `from_fn`"),
    (
        "let w = 3; let _: BestFirst<usize, u32> = BestFirst::new([]).numbered(9, move |&n| n * w)",
        "Box<dyn Fn(&S) -> usize>",
    ),
    ("BestFirst::new([0]).run(|&n| [(n + 1, 1)], |_| 0, |&n| n == 3)", "no method named `run`"),
    (
        "let (path, cost) = dijkstra(&0, |&n| [(n + 1, 1)], |&n| n == 3).expect(\"no path\")",
        "try wrapping the pattern in `Some`",
    ),
    (
        "let path = Bfs::new().search(&Problem::new(&line, 0, 3)).path().unwrap(); path.len()",
        "consider using a `let` binding",
    ),
];

/// The cure for `numbered` above.
#[test]
fn a_boxed_numbering_fits_a_field() {
    type Numbering = Box<dyn Fn(&usize) -> usize>;
    struct Server(BestFirst<usize, u32, Numbering>);
    let width = 3;
    let mut server = Server(BestFirst::new([0]).numbered(9, Box::new(move |&n| n * width)));
    let found = server.0.find([0], |&n| [((n + 1) % 3, 1)], |_| 0, |&n| n == 2);
    assert_eq!(found, Ok(Some((vec![0, 1, 2], 2))));
}

/// The builds of this checkout's library that lie beside this test, the newest first.
fn libraries() -> Vec<PathBuf> {
    let test = std::env::current_exe().unwrap();
    let files = test.parent().unwrap().read_dir().unwrap().map(|entry| entry.unwrap().path());
    let is_library = |name: &str| name.starts_with("libsearchspace-") && name.ends_with(".rlib");
    let mut libraries: Vec<_> =
        files.filter(|file| is_library(&file.file_name().unwrap().to_string_lossy())).collect();
    // A packaged copy may share the folder. Its list of sources has their full paths.
    libraries.retain(|file| {
        let name = file.file_name().unwrap().to_string_lossy();
        let sources =
            fs::read_to_string(file.with_file_name(&name["lib".len()..]).with_extension("d"));
        sources.is_ok_and(|text| text.replace('\\', "/").contains(" src/lib.rs"))
    });
    libraries.sort_by_key(|file| std::cmp::Reverse(file.metadata().unwrap().modified().unwrap()));
    libraries
}

/// What the compiler says about `source`, one JSON object a line.
fn diagnostics(source: &str) -> String {
    let compile = |library: PathBuf| {
        let mut rustc = Command::new(std::env::var_os("RUSTC").unwrap_or("rustc".into()))
            .args(["-", "--edition=2024", "--crate-type=lib", "--emit=metadata"])
            .args(["--error-format=json", "--out-dir", env!("CARGO_TARGET_TMPDIR")])
            .arg(format!("--extern=searchspace={}", library.display()))
            .arg(format!("-Ldependency={}", library.parent().unwrap().display()))
            .stdin(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        rustc.stdin.take().unwrap().write_all(source.as_bytes()).unwrap();
        String::from_utf8(rustc.wait_with_output().unwrap().stderr).unwrap()
    };
    // Error E0514 means that another compiler has built this library, and E0433 that it lacks a feature.
    let is_suited = |text: &String| !text.contains("E0514") && !text.contains("E0433");
    libraries().into_iter().map(compile).find(is_suited).unwrap()
}

#[test]
fn each_mistake_is_told_its_cure() {
    let mut source = PRELUDE.to_owned();
    for (index, (code, _)) in MISTAKES.iter().enumerate() {
        source += &format!("\nfn f{index}() {{ let line = from_fn(|&n: &u32| [n + 1]); {code}; }}");
    }
    let errors: Vec<serde_json::Value> =
        diagnostics(&source).lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    for (line, (code, cure)) in (2..).zip(MISTAKES) {
        let texts = errors.iter().map(|error| error["rendered"].as_str().unwrap());
        let own: String =
            texts.filter(|text| text.contains(&format!("--> <anon>:{line}:"))).collect();
        assert!(own.contains(cure), "the errors for `{code}` lack \"{cure}\":\n{own}");
    }
}
