//! How one move with its amount is written: `U2'`, or in the notation of competitions.
//!
//! That notation stands for moves with the names that cubing.js gives them: Clock's `UR3+` is three
//! times `UR_PLUS_`, Megaminx's `R--` undoes `R_PLUSPLUS_`, and Square-1's `(1, -2) /` is
//! `U_SQ_ D_SQ_2' _SLASH_`.

use crate::engine::interface::Quoted;
use crate::puzzles::group::Transformation;
use crate::puzzles::text::{is_space, number};
use crate::puzzles::twisty::definition::{Definition, Format};
use crate::puzzles::twisty::error::{Result, error};

/// The most digits of an amount, so that it fits 32 bits.
pub(super) const MAX_DIGITS: usize = 9;
/// The mark of an inverse move, and what word processors turn it into.
const PRIMES: [char; 3] = ['\'', '’', '′'];
/// The minus sign, and what word processors turn it into.
pub(super) const MINUSES: [char; 3] = ['-', '−', '–'];

/// The ending of the name of a Clock's move.
const DIAL: &str = "_PLUS_";
/// The ending of the names of a megaminx's `R++` and `D++`.
const DOUBLE_TURN: &str = "_PLUSPLUS_";
/// The name of a Square-1's `/`.
pub(super) const SLASH: &str = "_SLASH_";
/// The names of the turns of a Square-1's top and bottom.
const LAYERS: [&str; 2] = ["U_SQ_", "D_SQ_"];

/// How often to make a move; below 0, its inverse.
pub(crate) type Amount = i64;

/// A named move by its index, with an amount.
pub(crate) type Power = (usize, Amount);

pub(crate) fn repeated(step: &Transformation, amount: Amount, moduli: &[u8]) -> Transformation {
    let power = step.power(amount.unsigned_abs(), moduli);
    if amount < 0 { power.inverse(moduli) } else { power }
}

fn count(digits: &str) -> Option<Amount> {
    (digits.len() <= MAX_DIGITS).then(|| number(digits))?.map(|count| count as Amount)
}

/// Reads nothing, `2`, `'` or `2'`.
pub(super) fn amount(text: &str) -> Option<Amount> {
    let digits = text.strip_suffix(PRIMES).unwrap_or(text);
    let count = if digits.is_empty() { 1 } else { count(digits)? };
    Some(if digits.len() < text.len() { -count } else { count })
}

/// Returns each way to split `word` into the name of a move and an amount, the longest name first.
pub(super) fn readings(definition: &Definition, word: &str) -> impl Iterator<Item = Power> {
    let ends = word.char_indices().rev().map(|(end, _)| end).take(MAX_DIGITS + 1);
    std::iter::once(word.len()).chain(ends).filter_map(|end| {
        let amount = amount(&word[end..])?;
        Some((definition.move_index(&word[..end])?, amount))
    })
}

/// Returns the move that `word` stands for.
pub(crate) fn find_move(definition: &Definition, word: &str) -> Option<Power> {
    let quoted = || {
        let (name, rest) = word.strip_prefix('"')?.rsplit_once('"')?;
        Some((definition.move_index(name)?, amount(rest)?))
    };
    let in_competition = || {
        let (name, amount) = competition_name(word)?;
        Some((definition.move_index(&name)?, amount))
    };
    readings(definition, word).next().or_else(quoted).or_else(in_competition)
}

pub(crate) fn unknown_move(word: &str) -> crate::puzzles::TwistyError {
    error!("the puzzle has no move {}", Quoted(word))
}

/// Returns whether the puzzle is a Clock, as cubing.js defines it.
pub(crate) fn has_dials(definition: &Definition) -> bool {
    definition.moves.iter().any(|named| named.name.ends_with(DIAL))
}

/// Reads `/`, `UR3+` or `R--` as the name that cubing.js gives the move, and an amount.
pub(super) fn competition_name(word: &str) -> Option<(String, Amount)> {
    if word == "/" {
        return Some((SLASH.to_owned(), 1));
    }
    let (unsigned, sign) = match word.trim_end_matches('+') {
        unsigned if unsigned.len() < word.len() => (unsigned, 1),
        _ => (word.trim_end_matches(MINUSES), -1),
    };
    let stem = unsigned.trim_end_matches(|letter: char| letter.is_ascii_digit());
    let (ending, count) = match (word[unsigned.len()..].chars().count(), &unsigned[stem.len()..]) {
        (1, digits) => (DIAL, count(digits)?),
        (2, digits) => (DOUBLE_TURN, amount(digits)?),
        _ => return None,
    };
    Some((format!("{stem}{ending}"), sign * count))
}

/// Reads Square-1's `(1, -2)` from just after its bracket: the two moves, and the text after them.
pub(super) fn layer_pair<'t>(
    definition: &Definition,
    text: &'t str,
) -> Option<([Power; 2], &'t str)> {
    let [top, bottom] = LAYERS.map(|name| definition.move_index(name));
    let (top, bottom) = (top?, bottom?);
    let (pair, rest) = text.split_once(')')?;
    let (first, second) = pair.split_once(',')?;
    let signed = |text: &str| {
        let text = text.trim_matches(is_space);
        text.strip_prefix(MINUSES).map_or_else(|| count(text), |digits| Some(-count(digits)?))
    };
    Some(([(top, signed(first)?), (bottom, signed(second)?)], rest))
}

/// Fails if `word` is one move here, and another to the programs that the puzzle's file was made
/// for. With moves `U` and `U2`, they take `U2` for twice `U`.
pub(super) fn check_unambiguous(
    definition: &Definition,
    named: &[Transformation],
    word: &str,
) -> Result<()> {
    let moduli = &definition.moduli;
    let name = |index: usize| &definition.moves[index].name;
    let is_read_so = |(index, amount): Power| match definition.format {
        Format::Code => false,
        // twsearch knows a power only by the name that it prints.
        Format::Tws => named[index].order(moduli).is_none_or(|order| {
            2 * amount.unsigned_abs() + u64::from(amount < 0) <= order
                && word.trim_end_matches(PRIMES) == format!("{}{}", name(index), digits(amount))
        }),
        // To cubing.js, all the digits at the end are the amount.
        Format::KPuzzle => !name(index).ends_with(|letter: char| letter.is_ascii_digit()),
    };
    let effect = |(index, amount): Power| repeated(&named[index], amount, moduli);
    let mut readings = readings(definition, word);
    let Some(longest) = readings.next() else { return Ok(()) };
    let Some(other) = readings.find(|&it| is_read_so(it) && effect(it) != effect(longest)) else {
        return Ok(());
    };
    Err(error!(
        "{} can mean two different moves: write \"{}\"{} or ({}){}",
        Quoted(word),
        name(longest.0),
        suffix(longest.1),
        name(other.0),
        suffix(other.1)
    ))
}

fn digits(amount: Amount) -> String {
    if amount.abs() == 1 { String::new() } else { amount.abs().to_string() }
}

fn suffix(amount: Amount) -> String {
    digits(amount) + if amount < 0 { "'" } else { "" }
}

/// Returns the text that reads back as this power.
pub(crate) fn write_power(
    definition: &Definition,
    named: &[Transformation],
    (index, amount): Power,
) -> String {
    let reads_back = |word: &str| {
        find_move(definition, word).is_some_and(|(found, _)| found == index)
            && check_unambiguous(definition, named, word).is_ok()
    };
    let base = &definition.moves[index].name;
    if let Some(amounts) = layer_amounts(definition, (index, amount)) {
        return write_pair(amounts);
    }
    let sign = if amount < 0 { "-" } else { "+" };
    // A word for the move, and how often to repeat it: cubing.js does not read `R2++`.
    let in_competition = if let Some(stem) = base.strip_suffix(DIAL) {
        Some((format!("{stem}{}{sign}", amount.abs()), 1))
    } else if let Some(stem) = base.strip_suffix(DOUBLE_TURN) {
        Some((format!("{stem}{sign}{sign}"), amount.abs()))
    } else {
        (base == SLASH).then(|| ("/".to_owned(), amount))
    };
    // With moves `M1` and `M12`, twice the first must not read back as the second.
    let plain = [(format!("{base}{}", suffix(amount)), 1), (base.clone(), amount)];
    match in_competition.into_iter().chain(plain).find(|(word, _)| reads_back(word)) {
        Some((word, 1)) => word,
        Some((word, amount)) => format!("({word}){}", suffix(amount)),
        None => format!("\"{base}\"{}", suffix(amount)),
    }
}

/// Returns how far a move turns the top and the bottom of a Square-1, if it is a turn of either.
pub(crate) fn layer_amounts(
    definition: &Definition,
    (index, amount): Power,
) -> Option<[Amount; 2]> {
    match LAYERS.map(|name| definition.move_index(name)) {
        [Some(top), Some(_)] if top == index => Some([amount, 0]),
        [Some(_), Some(bottom)] if bottom == index => Some([0, amount]),
        _ => None,
    }
}

pub(crate) fn write_pair([top, bottom]: [Amount; 2]) -> String {
    format!("({top}, {bottom})")
}
