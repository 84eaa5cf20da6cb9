//! Moves as index lists and in cycle notation.

use crate::Error;
use crate::puzzles::text::{is_separator, number, words};

/// Returns a check for the places that one move lists, each with its text: they are below `len`, and
/// none comes twice.
fn checker(
    name: &str,
    len: usize,
) -> impl FnMut(Option<usize>, &dyn ToString) -> Result<u8, Error> {
    let mut seen = Vec::new();
    move |place, text| {
        let (name, index) = (|| name.to_owned(), seen.len());
        let Some(place) = place.filter(|&place| place < len) else {
            return Err(Error::UnknownPlace { name: name(), index, text: text.to_string(), len });
        };
        if seen.contains(&(place as u8)) {
            return Err(Error::RepeatedPlace { name: name(), index, place });
        }
        seen.push(place as u8);
        Ok(place as u8)
    }
}

fn check_len(name: &str, expected: usize, found: usize) -> Result<(), Error> {
    if found != expected {
        return Err(Error::MoveLength { name: name.to_owned(), expected, found });
    }
    Ok(())
}

pub(super) fn from_list(name: &str, places: &[usize], len: usize) -> Result<Vec<u8>, Error> {
    check_len(name, len, places.len())?;
    let mut check = checker(name, len);
    places.iter().map(|place| check(Some(*place), place)).collect()
}

pub(super) fn parse(name: &str, text: &str, len: usize) -> Result<Vec<u8>, Error> {
    let mut check = checker(name, len);
    if !text.contains(['(', ')']) {
        let list = words(text, |letter| is_separator(letter) || matches!(letter, '[' | ']'));
        check_len(name, len, list.clone().count())?;
        return list.map(|word| check(number(word), &word)).collect();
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
        let cycle = words(cycle, is_separator).map(|word| check(number(word), &word));
        let cycle: Vec<u8> = cycle.collect::<Result<_, _>>()?;
        for (&from, &to) in cycle.iter().zip(cycle.iter().cycle().skip(1)) {
            places[usize::from(to)] = from;
        }
    }
    Ok(places)
}
