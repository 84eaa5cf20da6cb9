//! A map in the Moving AI format, and the moves on it.

use std::fmt;
use std::num::NonZeroU8;

/// A column and a row, from the top left.
pub type Cell = (u32, u32);

#[derive(Clone, Copy, PartialEq)]
pub enum Terrain {
    Blocked,
    Ground,
    Water,
}

pub struct Map {
    pub width: u32,
    pub height: u32,
    /// Row by row.
    pub cells: Vec<Terrain>,
    /// For each cell, a bit for each of `STEPS` that can be taken from it.
    exits: Vec<u8>,
}

/// What is wrong with a file, and where.
#[derive(Debug)]
pub struct LineError(pub usize, pub String);

impl fmt::Display for LineError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "line {}: {}", self.0, self.1)
    }
}

/// The lines that are not blank, trimmed, each with its number.
pub fn numbered_lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let lines = text.lines().flat_map(|line| line.split('\r')).map(str::trim);
    (1..).zip(lines).filter(|(_, line)| !line.is_empty())
}

/// The straight ones first.
const STEPS: [(i32, i32); 8] =
    [(1, 0), (0, 1), (-1, 0), (0, -1), (1, 1), (-1, 1), (-1, -1), (1, -1)];

impl Map {
    pub fn new(width: u32, height: u32, cells: Vec<Terrain>) -> Self {
        let mut map = Self { width, height, cells, exits: Vec::new() };
        let all = (0..height).flat_map(|y| (0..width).map(move |x| (x, y)));
        map.exits = all.map(|cell| map.find_exits(cell)).collect();
        map
    }

    pub fn parse(text: &str) -> Result<Self, LineError> {
        let mut lines = numbered_lines(text);
        let mut map = Self::parse_header(&mut lines)?;
        let mut rows = 0;
        for (number, row) in lines {
            if rows == map.height {
                return Err(LineError(number, format!("a row too many: the height is {rows}")));
            }
            map.add_row(row).map_err(|cause| LineError(number, cause))?;
            rows += 1;
        }
        if rows < map.height {
            let cause = format!("the map ends after {rows} rows, but its height is {}", map.height);
            return Err(LineError(numbered_lines(text).last().map_or(1, |line| line.0), cause));
        }
        Ok(Self::new(map.width, map.height, map.cells))
    }

    /// A map with no cells yet.
    fn parse_header<'a>(
        lines: &mut impl Iterator<Item = (usize, &'a str)>,
    ) -> Result<Self, LineError> {
        let mut map = Self::new(0, 0, Vec::new());
        let mut last_number = 1;
        for (number, line) in lines {
            let fault = |cause: &str| LineError(number, cause.to_owned());
            let size = |word: &str| {
                let size = word.parse().ok().filter(|&size| size > 0);
                size.ok_or_else(|| fault("a size must be a whole number from 1 to 4294967295"))
            };
            match line.to_lowercase().split_whitespace().collect::<Vec<_>>()[..] {
                ["type", "octile"] => {}
                ["type", ..] => return Err(fault("the type must be `octile`")),
                ["width", width] => map.width = size(width)?,
                ["height", height] => map.height = size(height)?,
                ["map"] if map.width > 0 && map.height > 0 => return Ok(map),
                ["map"] => return Err(fault("`height` and `width` must come before `map`")),
                _ => return Err(fault("expected `type octile`, `height N`, `width N` or `map`")),
            }
            last_number = number;
        }
        Err(LineError(last_number, "the file ends before the line `map`".to_owned()))
    }

    fn add_row(&mut self, row: &str) -> Result<(), String> {
        for (column, mark) in (1usize..).zip(row.chars()) {
            self.cells.push(match mark {
                '.' | 'G' | 'S' => Terrain::Ground,
                '@' | 'O' | 'T' => Terrain::Blocked,
                'W' => Terrain::Water,
                _ => return Err(format!("{mark:?} in column {column} is none of .GS@OTW")),
            });
        }
        if row.len() != self.width as usize {
            return Err(format!(
                "the row has {} cells, but the width is {}",
                row.len(),
                self.width
            ));
        }
        Ok(())
    }

    #[inline]
    pub fn contains(&self, (x, y): Cell) -> bool {
        x < self.width && y < self.height
    }

    /// A number for each cell, below `cells.len()`.
    #[inline]
    pub fn index(&self, (x, y): Cell) -> usize {
        y as usize * self.width as usize + x as usize
    }

    #[inline]
    pub fn terrain(&self, cell: Cell) -> Terrain {
        if self.contains(cell) { self.cells[self.index(cell)] } else { Terrain::Blocked }
    }

    fn find_exits(&self, (x, y): Cell) -> u8 {
        // As in HOG2, the benchmarks' own code, no step leads from land to water or back.
        let here = self.terrain((x, y));
        let can_enter = |cell| here != Terrain::Blocked && self.terrain(cell) == here;
        let is_open = |step| {
            let to = moved((x, y), step);
            // For a straight step, the cells beside it are its own two ends.
            [to, (to.0, y), (x, to.1)].into_iter().all(can_enter)
        };
        (0..STEPS.len()).map(|step| u8::from(is_open(step)) << step).sum()
    }

    /// The cells one step from `cell`, each with the cost of its kind of step.
    #[inline]
    pub fn moves<C: Copy>(
        &self,
        cell: Cell,
        straight: C,
        diagonal: C,
    ) -> impl Iterator<Item = (Cell, C)> {
        let mut exits = self.exits[self.index(cell)];
        std::iter::from_fn(move || {
            let step = NonZeroU8::new(exits)?.trailing_zeros() as usize;
            exits &= exits - 1;
            Some((moved(cell, step), if step < 4 { straight } else { diagonal }))
        })
    }
}

#[inline]
fn moved((x, y): Cell, step: usize) -> Cell {
    (x.wrapping_add_signed(STEPS[step].0), y.wrapping_add_signed(STEPS[step].1))
}

/// The straight and the diagonal steps between two cells with nothing in the way.
#[inline]
pub fn octile_steps(from: Cell, to: Cell) -> (u32, u32) {
    let across = from.0.abs_diff(to.0);
    let down = from.1.abs_diff(to.1);
    (across.abs_diff(down), across.min(down))
}
