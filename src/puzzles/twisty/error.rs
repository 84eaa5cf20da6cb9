//! What can be wrong with a twisty puzzle's definition, scrambles and targets.

use std::fmt;

/// Bad input for a twisty puzzle: its cause, and its line if it came from text.
///
/// ```
/// use searchspace::puzzles::TwistyBuilder;
///
/// let error = TwistyBuilder::from_tws("Set A 3 1\nMove U\nA\n2 2 1\nEnd").unwrap_err();
/// assert_eq!(error.line(), Some(4));
/// assert_eq!(error.to_string(), "line 4: orbit \"A\": slot 2 is listed twice");
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TwistyError {
    line: Option<usize>,
    cause: String,
}

pub(super) type Result<T, E = TwistyError> = std::result::Result<T, E>;

/// Makes a [`TwistyError`] from a format string.
macro_rules! error {
    ($($cause:tt)*) => {
        $crate::puzzles::TwistyError::new(format!($($cause)*))
    };
}
pub(super) use error;

impl TwistyError {
    pub(super) fn new(cause: String) -> Self {
        Self { line: None, cause }
    }

    /// Returns the line of the text, counted from 1.
    pub fn line(&self) -> Option<usize> {
        self.line
    }

    /// Gives it a line, unless it has a more exact one already.
    pub(super) fn at(self, line: impl Into<Option<usize>>) -> Self {
        Self { line: self.line.or(line.into()), ..self }
    }

    /// Puts the name of the enclosing part, such as an orbit, before the cause.
    pub(super) fn within(self, whole: fmt::Arguments<'_>) -> Self {
        Self { cause: format!("{whole}: {}", self.cause), ..self }
    }
}

impl fmt::Display for TwistyError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(line) = self.line {
            write!(f, "line {line}: ")?;
        }
        f.write_str(&self.cause)
    }
}

impl std::error::Error for TwistyError {}
