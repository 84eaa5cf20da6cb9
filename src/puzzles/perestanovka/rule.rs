//! The rules and moves of Perestanovka.

use crate::Error;
use std::fmt;
use std::str::FromStr;

/// Where the two signs of a pair go. It displays and parses as `forward`, `reverse` or `both`.
///
/// The reverse rule does not undo the forward rule.
///
/// ```
/// use searchspace::puzzles::Rule;
///
/// assert_eq!("reverse".parse(), Ok(Rule::Reverse));
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Rule {
    /// The first sign goes to the front, and the second to the end.
    #[default]
    Forward,
    /// The first sign goes to the end, and the second to the front.
    Reverse,
    /// Each move may follow either rule.
    Both,
}

impl Rule {
    /// Returns whether a search that keeps to one rule takes the reverse one. Of both, it takes the
    /// one whose moves are odd, as that reaches every row.
    pub(super) fn builds_reverse(self, len: usize) -> bool {
        self == Self::Reverse || (self == Self::Both && len.is_multiple_of(2))
    }

    /// Returns the index of the move at `place`, counted from 0, in a game of `len` signs.
    pub(super) fn move_index(self, len: usize, place: usize, is_reverse: bool) -> u32 {
        (if is_reverse && self == Self::Both { len - 1 + place } else { place }) as u32
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Forward => "forward",
            Self::Reverse => "reverse",
            Self::Both => "both",
        })
    }
}

impl FromStr for Rule {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        [Self::Forward, Self::Reverse, Self::Both]
            .into_iter()
            .find(|rule| text.trim().eq_ignore_ascii_case(&rule.to_string()))
            .ok_or(Error::setting("the rule", "forward, reverse or both"))
    }
}

/// A move of Perestanovka. It displays as its rule's letter and its place: `f3`, `r3`.
///
/// ```
/// use searchspace::puzzles::{Perestanovka, Rule};
/// use searchspace::{Bfs, Problem, Searcher};
///
/// let game = Perestanovka::parse("123456", Rule::Both)?;
/// let report = Bfs::new().search(&Problem::new(&game, game.start(), game.parse_row("412563")?));
/// let step = report.path().unwrap().moves()[0];
/// assert_eq!((step.rule(), step.place(), step.to_string()), (Rule::Reverse, 3, "r3".into()));
/// # Ok::<(), searchspace::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct PairMove {
    is_reverse: bool,
    place: u8,
}

impl PairMove {
    /// Returns the moves of a game: the forward ones by place, then the reverse ones.
    pub(super) fn all(len: usize, rule: Rule) -> Vec<Self> {
        let of_kind = |is_reverse| (1..len).map(move |at| Self { is_reverse, place: at as u8 });
        let all = of_kind(false).chain(of_kind(true));
        all.filter(|step| rule == Rule::Both || rule == step.rule()).collect()
    }

    /// Returns the move as a permutation of `len` places.
    pub(super) fn places(self, len: usize) -> Vec<u8> {
        let (first, second) = (self.place - 1, self.place);
        let (front, end) = if self.is_reverse { (second, first) } else { (first, second) };
        let others =
            (0..len).map(|place| place as u8).filter(|&place| place != first && place != second);
        [front].into_iter().chain(others).chain([end]).collect()
    }

    /// Returns [`Rule::Forward`] or [`Rule::Reverse`].
    pub fn rule(self) -> Rule {
        if self.is_reverse { Rule::Reverse } else { Rule::Forward }
    }

    /// Returns the place of the pair's first sign, counted from 1 as the game does.
    pub fn place(self) -> usize {
        self.place.into()
    }
}

impl fmt::Display for PairMove {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{}{}", if self.is_reverse { 'r' } else { 'f' }, self.place))
    }
}
