//! Moves as index lists and in cycle notation.

use crate::Error;
use crate::puzzles::text::{is_separator, number, words};
use crate::rank::MAX_SIGNS;

/// Checks the places that one move lists: each below the length, and none twice.
struct MoveEntries<'a> {
    name: &'a str,
    len: usize,
    count: usize,
    seen: [bool; MAX_SIGNS],
}

impl<'a> MoveEntries<'a> {
    fn new(name: &'a str, len: usize) -> Self {
        Self { name, len, count: 0, seen: [false; MAX_SIGNS] }
    }

    fn take(&mut self, place: Option<usize>, text: &dyn ToString) -> Result<u8, Error> {
        let (name, index, len) = (|| self.name.to_owned(), self.count, self.len);
        let Some(place) = place.filter(|&place| place < len) else {
            return Err(Error::UnknownPlace { name: name(), index, text: text.to_string(), len });
        };
        if std::mem::replace(&mut self.seen[place], true) {
            return Err(Error::RepeatedPlace { name: name(), index, place });
        }
        self.count += 1;
        Ok(place as u8)
    }

    fn expect(&self, found: usize) -> Result<(), Error> {
        let wrong = || Error::MoveLength { name: self.name.to_owned(), expected: self.len, found };
        (found == self.len).then_some(()).ok_or_else(wrong)
    }
}

pub(super) fn from_list(name: &str, places: &[usize], len: usize) -> Result<Vec<u8>, Error> {
    let mut entries = MoveEntries::new(name, len);
    entries.expect(places.len())?;
    places.iter().map(|place| entries.take(Some(*place), place)).collect()
}

pub(super) fn parse(name: &str, text: &str, len: usize) -> Result<Vec<u8>, Error> {
    let mut entries = MoveEntries::new(name, len);
    if !text.contains(['(', ')']) {
        let list = words(text, |letter| is_separator(letter) || matches!(letter, '[' | ']'));
        entries.expect(list.clone().count())?;
        return list.map(|word| entries.take(number(word), &word)).collect();
    }
    let mut places: Vec<u8> = (0..len).map(|place| place as u8).collect();
    let misplaced = |rest: &str| {
        let index = text[..text.len() - rest.len()].chars().count();
        Error::MoveBrackets { name: name.to_owned(), index }
    };
    let mut rest = text.trim_start_matches(is_separator);
    while !rest.is_empty() {
        let inside = rest.strip_prefix('(').ok_or_else(|| misplaced(rest))?;
        let (cycle, after) = inside.split_at(inside.find(['(', ')']).unwrap_or(inside.len()));
        rest = after.strip_prefix(')').ok_or_else(|| misplaced(after))?;
        rest = rest.trim_start_matches(is_separator);
        let cycle = words(cycle, is_separator).map(|word| entries.take(number(word), &word));
        let cycle: Vec<u8> = cycle.collect::<Result<_, _>>()?;
        for (&from, &to) in cycle.iter().zip(cycle.iter().cycle().skip(1)) {
            places[usize::from(to)] = from;
        }
    }
    Ok(places)
}
