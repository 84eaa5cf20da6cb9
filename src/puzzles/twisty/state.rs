//! A twisty puzzle's position, and its text.

use super::TwistyPuzzle;
use super::layout::Orbit;
use smallvec::SmallVec;

/// The most cells that a state holds without an allocation: enough for a 3x3x3 cube.
const INLINE: usize = 40;

/// A position of a [`TwistyPuzzle`](super::TwistyPuzzle): the piece in each slot, and its twist.
///
/// Positions that differ only by identical pieces or wild twists are equal. A state means
/// something only to its own puzzle, which can show it.
///
/// ```
/// use searchspace::puzzles::TwistyBuilder;
///
/// let cube = TwistyBuilder::cube(3)?.build()?;
/// assert_eq!(cube.parse_sequence("(R U R' U')6")?, cube.goal());
/// assert_ne!(cube.parse_sequence("R U")?, cube.parse_sequence("U R")?);
/// # Ok::<(), searchspace::puzzles::TwistyError>(())
/// ```
#[derive(Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct TwistyState(SmallVec<[u8; INLINE]>);

impl TwistyState {
    #[inline]
    pub(crate) fn new(cells: &[u8]) -> Self {
        Self(SmallVec::from_slice(cells))
    }

    /// Returns the bytes that the puzzle's `Layout` describes.
    #[inline]
    pub(crate) fn cells(&self) -> &[u8] {
        &self.0
    }

    #[inline]
    pub(super) fn cells_mut(&mut self) -> &mut [u8] {
        &mut self.0
    }

    pub(super) fn heap_bytes(&self) -> usize {
        if self.0.spilled() { self.0.capacity() } else { 0 }
    }
}

impl TwistyPuzzle {
    /// Writes a position as a `ScrambleState` block, which [`parse_scrambles`](Self::parse_scrambles)
    /// reads back. `None` if the state is not this puzzle's.
    ///
    /// No block can hold identical pieces with different moduli, or an orbit with a space in its
    /// name. Such a position is written as a KPuzzle pattern, on one line.
    ///
    /// ```
    /// use searchspace::puzzles::TwistyBuilder;
    ///
    /// let cube = TwistyBuilder::cube(2)?.build()?;
    /// let state = cube.parse_sequence("R U")?;
    /// let text = cube.format_position(&state).unwrap();
    /// assert_eq!(cube.parse_scrambles(&text).next(), Some(Ok(state)));
    /// # Ok::<(), searchspace::puzzles::TwistyError>(())
    /// ```
    pub fn format_position(&self, state: &TwistyState) -> Option<String> {
        let cells = self.holds(state.cells()).then_some(state.cells())?;
        let block = self.format_block(cells);
        let is_exact = self.parse_scrambles(&block).eq([Ok(state.clone())]);
        Some(if is_exact { block } else { self.format_pattern(cells) })
    }

    fn format_block(&self, cells: &[u8]) -> String {
        let mut lines = vec!["ScrambleState position".to_owned()];
        for orbit in &self.layout.orbits {
            let defined = &self.source.definition.orbits[orbit.index];
            let piece = |slot: usize| orbit.kinds[usize::from(cells[slot])];
            let line = |entry: &dyn Fn(usize) -> String| {
                orbit.slots.clone().map(entry).collect::<Vec<_>>().join(" ")
            };
            lines.extend([defined.name.clone(), line(&|slot| piece(slot).number.to_string())]);
            if defined.modulus > 1 {
                lines.push(line(&|slot| match piece(slot).modulus {
                    1 => "?".to_owned(),
                    _ => self.layout.twist(cells, slot).to_string(),
                }));
            }
        }
        lines.join("\n") + "\nEnd"
    }

    fn format_pattern(&self, cells: &[u8]) -> String {
        let member = |orbit: &Orbit| {
            let name = serde_json::Value::from(&*self.source.definition.orbits[orbit.index].name);
            let piece = |slot: usize| orbit.kinds[usize::from(cells[slot])];
            let list = |entry: &dyn Fn(usize) -> u8| Vec::from_iter(orbit.slots.clone().map(entry));
            format!(
                r#"{name}: {{"pieces": {:?}, "orientation": {:?}, "orientationMod": {:?}}}"#,
                list(&|slot| piece(slot).number),
                list(&|slot| self.layout.twist(cells, slot)),
                list(&|slot| piece(slot).modulus),
            )
        };
        format!("{{{}}}", Vec::from_iter(self.layout.orbits.iter().map(member)).join(", "))
    }
}

impl Clone for TwistyState {
    /// Copies the cells at once. `SmallVec`'s own clone goes byte by byte, and rounds a heap buffer
    /// up.
    #[inline]
    fn clone(&self) -> Self {
        Self::new(&self.0)
    }
}
