//! The imports of `src/` are those that docs/architecture.md describes.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

/// The module through which the puzzles reach the engine.
const PUZZLE_INTERFACE: &str = "engine::interface";
/// The one file of the puzzles that may name private parts of the core's other rooms.
const UPPER_ROOMS: [&str; 2] = ["puzzles", "upper_rooms"];

/// A path that a module names, from the root of the crate, such as `["engine", "budget", "Budget"]`.
struct Import {
    module: Vec<String>,
    path: Vec<String>,
}

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// Returns each room of the page's table, with the rooms that it may import.
fn documented_rooms() -> BTreeMap<String, BTreeSet<String>> {
    let page = fs::read_to_string(root().join("docs/architecture.md")).unwrap();
    let room = |row: &str| {
        let (name, cells) = row.strip_prefix("| `")?.split_once("/` |")?;
        let imports = cells.split('|').next()?.split([',', ' ']).filter(|it| !it.is_empty());
        Some((name.to_owned(), imports.map(str::to_owned).collect()))
    };
    page.lines().filter_map(room).collect()
}

/// Turns `a::{b, c::d}` into `a::b` and `a::c::d`.
fn flatten(tree: &str) -> Vec<Vec<String>> {
    let (mut paths, mut path, mut forks) = (Vec::new(), Vec::new(), Vec::new());
    for token in tree
        .replace("::", " ")
        .replace('{', " { ")
        .replace('}', " , } ")
        .replace(',', " , ")
        .split_whitespace()
        .chain([","])
    {
        let fork = forks.last().copied().unwrap_or(0);
        match token {
            "{" => forks.push(path.len()),
            "," if path.len() > fork => {
                paths.push(path.clone());
                path.truncate(fork);
            }
            "," => {}
            "}" => {
                forks.pop();
                path.truncate(forks.last().copied().unwrap_or(0));
            }
            name => path.push(name.to_owned()),
        }
    }
    paths
}

/// Returns the code of a file, without its comments and its unit tests.
fn code(file: &Path) -> String {
    let text = fs::read_to_string(file).unwrap();
    let lines = text.lines().take_while(|&line| line != "mod tests {");
    lines.filter(|line| !line.trim_start().starts_with("//")).collect::<Vec<_>>().join("\n")
}

/// Returns the paths of the `use` items that begin with `start`.
fn used(code: &str, start: &str) -> Vec<Vec<String>> {
    let opening = format!("use {start}");
    let trees = code.match_indices(&opening).map(|(at, _)| &code[at + "use ".len()..]);
    trees.flat_map(|rest| flatten(rest.split(';').next().unwrap())).collect()
}

/// Returns the paths from the root of the crate that `code` writes out in place.
fn written_out(code: &str) -> Vec<Vec<String>> {
    let places = code.match_indices("crate::").filter(|&(at, _)| !code[..at].ends_with("use "));
    let is_past_path = |letter: char| !letter.is_alphanumeric() && !"_:".contains(letter);
    places.flat_map(|(at, _)| flatten(code[at..].split(is_past_path).next().unwrap())).collect()
}

fn imports_under(place: &Path, module: &[String]) -> Vec<Import> {
    if place.is_dir() {
        let places = fs::read_dir(place).unwrap().map(|entry| entry.unwrap().path());
        let imports = |place: PathBuf| match place.file_stem().unwrap().to_str().unwrap() {
            "lib" => Vec::new(),
            "mod" => imports_under(&place, module),
            name => imports_under(&place, &[module, &[name.to_owned()]].concat()),
        };
        return places.flat_map(imports).collect();
    }
    let code = code(place);
    let paths = [used(&code, "crate::"), used(&code, "super::"), written_out(&code)].concat();
    let import = |path: Vec<String>| {
        let path = match path.iter().take_while(|name| *name == "super").count() {
            0 => path[1..].to_vec(),
            levels => [&module[..module.len() - levels], &path[levels..]].concat(),
        };
        Import { module: module.to_vec(), path }
    };
    paths.into_iter().map(import).collect()
}

fn imports() -> Vec<Import> {
    imports_under(&root().join("src"), &[])
}

/// Returns the room that defines each name which the root of the crate exports.
fn public_names() -> BTreeMap<String, String> {
    let root = code(&root().join("src/lib.rs"));
    let room = |path: &[String]| path[usize::from(path[0] == "crate" || path[0] == "self")].clone();
    used(&root, "").iter().map(|path| (path.last().unwrap().clone(), room(path))).collect()
}

#[test]
fn each_room_imports_the_rooms_that_the_page_lists() {
    let (public, documented) = (public_names(), documented_rooms());
    let mut rooms: BTreeMap<String, BTreeSet<String>> = BTreeMap::new();
    let mut strays = BTreeSet::new();
    for Import { module, path } in imports() {
        let name = &path[usize::from(path[0] == "heuristic")];
        let (from, to) = (&module[0], public.get(name).unwrap_or(name));
        let imported = rooms.entry(from.clone()).or_default();
        if from != to {
            imported.insert(to.clone());
            if !documented.get(from).is_some_and(|allowed| allowed.contains(to)) {
                strays.insert(format!("{} imports {}", module.join("::"), path.join("::")));
            }
        }
    }
    assert!(strays.is_empty(), "{strays:#?}");
    assert_eq!(rooms, documented);
}

#[test]
fn the_puzzles_reach_the_core_through_one_interface() {
    let is_private = |path: &[String]| ["engine", "space", "search", "census"].contains(&&*path[0]);
    let strays: BTreeSet<_> = imports()
        .iter()
        .filter(|import| import.module[0] == "puzzles" && is_private(&import.path))
        .filter(|import| import.module != UPPER_ROOMS)
        .map(|import| import.path.join("::"))
        .filter(|path| !path.starts_with(PUZZLE_INTERFACE))
        .collect();
    assert!(strays.is_empty(), "{strays:#?}");
}

#[test]
fn no_modules_of_one_folder_import_each_other() {
    let mut edges = BTreeSet::new();
    for Import { module, path } in imports() {
        let shared = module.iter().zip(&path).take_while(|(a, b)| a == b).count();
        if shared < module.len() && shared < path.len() {
            edges.insert((module[..=shared].join("::"), path[..=shared].join("::")));
        }
    }
    assert!(!edges.is_empty());
    // An edge can lie on a cycle only if another enters it and another leaves it.
    loop {
        let (sources, targets): (BTreeSet<_>, BTreeSet<_>) = edges.iter().cloned().unzip();
        let count = edges.len();
        edges.retain(|(from, to)| targets.contains(from) && sources.contains(to));
        if edges.len() == count {
            break;
        }
    }
    assert!(edges.is_empty(), "{edges:#?}");
}
