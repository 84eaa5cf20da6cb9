//! The names of a puzzle's signs, and rows of them as text.

use crate::Error;
use crate::puzzles::text::{is_separator, is_space, words};
use crate::rank::{MAX_SIGNS, surplus_sign};
use unicode_normalization::UnicodeNormalization;
use unicode_segmentation::UnicodeSegmentation;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(in crate::puzzles) struct Signs {
    names: Vec<String>,
    /// The start row, as indexes into `names`.
    pub(in crate::puzzles) start: Vec<u8>,
    /// What goes between signs in text.
    separator: &'static str,
}

/// Returns the signs in `text`, and whether they are written apart. Stops just past the limit.
fn split(text: &str) -> (Vec<&str>, bool) {
    let text = text.trim_matches(is_space);
    if !text.contains(is_separator) {
        return (text.graphemes(true).take(MAX_SIGNS + 1).collect(), false);
    }
    // Brackets that hug a list enclose it; brackets that stand apart are signs.
    let enclosed = [('[', ']'), ('(', ')'), ('{', '}')].into_iter().find_map(|(open, close)| {
        let inner = text.strip_prefix(open)?.strip_suffix(close)?;
        (inner.trim_matches(is_separator) == inner && !inner.contains([open, close]))
            .then_some(inner)
    });
    (words(enclosed.unwrap_or(text), is_separator).take(MAX_SIGNS + 1).collect(), true)
}

impl Signs {
    pub(in crate::puzzles) fn new(row: impl IntoIterator<Item: ToString>) -> Result<Self, Error> {
        let row: Vec<_> =
            row.into_iter().take(MAX_SIGNS + 1).map(|sign| sign.to_string()).collect();
        if !(1..=MAX_SIGNS).contains(&row.len()) {
            return Err(Error::SignCount { max: MAX_SIGNS });
        }
        // Such a sign would not read back from a formatted row.
        if row.iter().any(|name| name.is_empty() || name.contains(is_separator)) {
            return Err(Error::setting(
                "a sign",
                "one or more characters, with no space, comma or semicolon",
            ));
        }
        let separator = if split(&row.concat()).0 == row { "" } else { " " };
        let mut signs = Self { names: Vec::new(), start: Vec::new(), separator };
        for name in row {
            let sign = signs.find(&name).unwrap_or_else(|| {
                signs.names.push(name);
                (signs.names.len() - 1) as u8
            });
            signs.start.push(sign);
        }
        Ok(signs)
    }

    pub(in crate::puzzles) fn parse(text: &str) -> Result<Self, Error> {
        let (row, is_apart) = split(text);
        Ok(Self { separator: if is_apart { " " } else { "" }, ..Self::new(row)? })
    }

    /// Looks up a sign. A letter such as й is the same sign whether it is one code point or two.
    fn find(&self, name: &str) -> Option<u8> {
        let is_alike =
            |known: &String| !(known.is_ascii() && name.is_ascii()) && known.nfd().eq(name.nfd());
        let exact = self.names.iter().position(|known| known == name);
        exact.or_else(|| self.names.iter().position(is_alike)).map(|sign| sign as u8)
    }

    fn name(&self, sign: u8) -> String {
        self.names.get(usize::from(sign)).cloned().unwrap_or_else(|| format!("#{sign}"))
    }

    pub(in crate::puzzles) fn check_distinct(&self) -> Result<(), Error> {
        match self.start.iter().enumerate().find(|&(place, &sign)| usize::from(sign) != place) {
            Some((_, &sign)) => Err(Error::RepeatedSign { sign: self.name(sign) }),
            None => Ok(()),
        }
    }

    /// Checks that `row` is an arrangement of the start row.
    pub(super) fn check(&self, row: &[u8]) -> Result<(), Error> {
        if row.len() != self.start.len() {
            return Err(Error::RowLength { expected: self.start.len(), found: row.len() });
        }
        let Some(sign) = surplus_sign(row, &self.start) else { return Ok(()) };
        Err(match self.name(sign) {
            name if usize::from(sign) < self.names.len() => Error::RepeatedSign { sign: name },
            name => Error::UnknownSign { sign: name },
        })
    }

    /// Returns the numbers of the signs in `text`, however many.
    pub(super) fn numbers(&self, text: &str) -> Result<Vec<u8>, Error> {
        if let Some(only) = self.find(text.trim_matches(is_space)) {
            return Ok(vec![only]);
        }
        // Brackets at the ends may belong to the first and last signs, and then enclose nothing.
        let as_written = words(text, is_separator).take(MAX_SIGNS + 1).map(|name| self.find(name));
        if let Some(row) = as_written.collect::<Option<Vec<_>>>()
            && self.check(&row).is_ok()
        {
            return Ok(row);
        }
        let (row, _) = split(text);
        if row.len() > MAX_SIGNS {
            return Err(Error::SignCount { max: MAX_SIGNS });
        }
        row.into_iter()
            .map(|name| self.find(name).ok_or_else(|| Error::UnknownSign { sign: name.to_owned() }))
            .collect()
    }

    pub(super) fn format(&self, row: &[u8]) -> String {
        let names: Vec<_> = row.iter().map(|&sign| self.name(sign)).collect();
        let text = names.join(self.separator);
        // In a new order two signs may fuse into one, as a letter does with an accent after it.
        if self.separator.is_empty() && split(&text).0 != names { names.join(" ") } else { text }
    }
}
