//! Octile grids, with the moves of the `grid` example.

use super::rows::{self, Network};
use crate::duel::Arena;
use crate::map::{Cell, Map, Terrain, octile_steps};
use crate::scenario;
use std::f64::consts::SQRT_2;
use std::path::Path;
use std::{env, fs, iter};

const STRAIGHT: u32 = 10_000;
const DIAGONAL: u32 = 14_142;
/// Of a scenario, whose queries are in order of length, this many are taken at even steps.
const QUERIES: usize = 30;

impl Network for Map {
    type State = Cell;

    fn count(&self) -> usize {
        self.cells.len()
    }
    #[inline]
    fn number(&self, cell: Cell) -> usize {
        self.index(cell)
    }
    fn state(&self, number: usize) -> Cell {
        ((number % self.width as usize) as u32, (number / self.width as usize) as u32)
    }
    #[inline]
    fn moves(&self, from: Cell) -> impl Iterator<Item = (Cell, u32)> {
        self.moves(from, STRAIGHT, DIAGONAL)
    }
    #[inline]
    fn estimate(&self, from: Cell, goal: Cell) -> u32 {
        let (straight, diagonal) = octile_steps(from, goal);
        STRAIGHT * straight + DIAGONAL * diagonal
    }
    #[inline]
    fn real_moves(&self, from: Cell) -> impl Iterator<Item = (Cell, f64)> {
        self.moves(from, 1.0, SQRT_2)
    }
    #[inline]
    fn real_estimate(&self, from: Cell, goal: Cell) -> f64 {
        let (straight, diagonal) = octile_steps(from, goal);
        f64::from(straight) + SQRT_2 * f64::from(diagonal)
    }
}

/// A square with about a fifth of its cells blocked, and queries between free cells.
pub fn random_map(side: u32, queries: usize) -> (Map, Vec<(Cell, Cell)>) {
    let mut dice = fastrand::Rng::with_seed(side.into());
    let terrain = |_| if dice.u8(..5) == 0 { Terrain::Blocked } else { Terrain::Ground };
    let map = Map::new(side, side, (0..side * side).map(terrain).collect());
    let cells = iter::repeat_with(|| (dice.u32(..side), dice.u32(..side)));
    let ends: Vec<_> =
        cells.filter(|&cell| map.terrain(cell) == Terrain::Ground).take(2 * queries).collect();
    (map, ends.chunks(2).map(|pair| (pair[0], pair[1])).collect())
}

fn run_file(arena: &mut Arena, file: &Path) {
    let read = |file: &Path| fs::read_to_string(file).unwrap_or_else(|e| panic!("{file:?}: {e}"));
    let map = Map::parse(&read(file)).unwrap();
    let all = scenario::parse(&read(&file.with_extension("map.scen")), &map).unwrap();
    let sample = all.iter().step_by(all.len().div_ceil(QUERIES).max(1));
    let queries: Vec<_> = sample.map(|query| (query.start, query.goal)).collect();
    rows::run(arena, &format!("grid {}", file.file_stem().unwrap().display()), &map, &queries);
}

pub fn run(arena: &mut Arena) {
    for (side, queries) in [(128, 200), (512, QUERIES)] {
        let (map, queries) = random_map(side, queries);
        rows::run(arena, &format!("grid of {side}, a fifth blocked"), &map, &queries);
    }
    let Some(folder) = env::var_os("GRID_MAPS") else { return };
    let entries = fs::read_dir(folder).expect("`GRID_MAPS` names a folder");
    let mut files: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
    files.retain(|file| file.extension().is_some_and(|extension| extension == "map"));
    files.sort();
    files.iter().for_each(|file| run_file(arena, file));
}
