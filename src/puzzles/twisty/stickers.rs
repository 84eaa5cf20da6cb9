//! The positions of a built-in cube as a line of letters, one for each sticker.

use super::definition::OrbitPattern;
use super::error::error;
use super::text::letters::CubeLetters;
use super::text::sequence::Sequence;
use super::{TwistyError, TwistyPuzzle, TwistyState};

impl TwistyPuzzle {
    /// Reads a position of a built-in cube from a letter for each sticker.
    ///
    /// The faces come in the order U, R, F, D, L, B, each row by row. The four sides are seen
    /// upright, U with B at its top, and D with F at its top. Any six letters or digits may stand for
    /// the colours. Spaces, commas, `/` and `|` are skipped, and `//` begins a comment.
    ///
    /// On a cube with an odd number of layers, the centres say which colour is which face. On the
    /// others the corners say which colours are opposite, and the cube is read in one of its
    /// [orientations](Self::orientations): the one that the letters name if they are `URFDLB`, and
    /// else the one with the most stickers in place.
    ///
    /// ```
    /// use searchspace::puzzles::TwistyBuilder;
    ///
    /// let cube = TwistyBuilder::cube(3)?.build()?;
    /// let seen = cube.parse_stickers("wwgwwgwwg rrrrrrrrr ggyggyggy yybyybyyb ooooooooo wbbwbbwbb")?;
    /// assert_eq!(seen, cube.parse_sequence("R")?);
    /// # Ok::<(), searchspace::puzzles::TwistyError>(())
    /// ```
    ///
    /// # Errors
    /// If no turns can make this position. The error says why: the count of a colour, a piece that no
    /// cube has, a flipped edge, a twisted corner, or parity. Also if the puzzle is not a
    /// [`cube`](super::TwistyBuilder::cube) with the orbits and the goal that it came with.
    #[doc(alias = "facelets", alias = "Kociemba")]
    pub fn parse_stickers(&self, text: &str) -> Result<TwistyState, TwistyError> {
        let patterns = self.letters()?.read(text)?;
        Ok(self.solvable_orientation(self.state_of(&patterns)?))
    }

    /// Writes a position of a built-in cube as [`parse_stickers`](Self::parse_stickers) reads it, in
    /// the letters `URFDLB`. Returns `None` if the puzzle is no such cube, omits an orbit or has a
    /// target, or if the state is not this puzzle's.
    ///
    /// ```
    /// let cube = searchspace::puzzles::TwistyBuilder::cube(2)?.build()?;
    /// let letters = cube.format_stickers(&cube.parse_sequence("R")?);
    /// assert_eq!(letters.unwrap(), "UFUFRRRRFDFDDBDBLLLLUBUB");
    /// # Ok::<(), searchspace::puzzles::TwistyError>(())
    /// ```
    pub fn format_stickers(&self, state: &TwistyState) -> Option<String> {
        let letters = self.letters().ok().filter(|_| !self.has_target)?;
        let definition = &self.source.definition;
        let mut patterns: Vec<OrbitPattern> = definition.goal.clone();
        for (orbit, pattern) in definition.orbits.iter().zip(&mut patterns) {
            for (slot, (number, twist)) in self.pieces(state, &orbit.name)?.into_iter().enumerate()
            {
                (pattern.pieces[slot].number, pattern.twists[slot]) = (number as u8, twist as u8);
            }
        }
        Some(letters.write(&patterns, None))
    }

    /// Returns the letters of a built-in cube after a [sequence](Self::parse_sequence). Each letter is
    /// the face that the sticker began on, so rotations and slices move the centres too.
    ///
    /// ```
    /// let cube = searchspace::puzzles::TwistyBuilder::cube(3)?.build()?;
    /// assert!(cube.stickers_after("M")?.starts_with("UBUUBUUBU"));
    /// # Ok::<(), searchspace::puzzles::TwistyError>(())
    /// ```
    ///
    /// # Errors
    /// If the sequence is bad, or the puzzle is not a cube that has [stickers](Self::parse_stickers).
    pub fn stickers_after(&self, sequence: &str) -> Result<String, TwistyError> {
        let (letters, definition) = (self.letters()?, &self.source.definition);
        let sequence = Sequence::parse(definition, sequence)?;
        let patterns = self.goal_after(&self.product(&sequence)?);
        let rotation = self.source.frames.rotation(&sequence, &definition.moduli);
        Ok(letters.write(&patterns, rotation.map(|it| self.goal_after(&it)).as_deref()))
    }

    fn letters(&self) -> Result<CubeLetters<'_>, TwistyError> {
        CubeLetters::of(&self.source.definition).ok_or_else(|| {
            error!("only a built-in cube with its own orbits and goal has letters for its stickers")
        })
    }
}
