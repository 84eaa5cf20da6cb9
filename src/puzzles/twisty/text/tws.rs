//! twsearch's `.tws` definitions, whose lines and blocks its scramble files share.
//! `docs/twisty.md` gives the format.

use crate::engine::interface::Quoted;
use crate::puzzles::text::{is_space, number, words};
use crate::puzzles::twisty::definition::{
    Definition, Format, IllegalRule, MoveBody, OrbitDefinition, OrbitMove, OrbitPattern, Pattern,
};
use crate::puzzles::twisty::error::{Result, error};
use std::collections::HashSet;
use std::iter::Peekable;

/// A line that is not blank, without its comment.
#[derive(Clone, Copy)]
pub(super) struct Line<'a> {
    pub(super) number: usize,
    pub(super) text: &'a str,
    /// The first word, and all that follows it.
    pub(super) command: &'a str,
    pub(super) rest: &'a str,
}

/// One orbit's lines in a block.
struct OrbitLines<'a> {
    orbit: usize,
    /// The line of pieces in a position, or of slots in a move.
    values: Line<'a>,
    twists: Option<Line<'a>>,
}

pub(super) fn lines(text: &str) -> Peekable<impl Iterator<Item = Line<'_>> + Send> {
    let lines = super::lines(text).zip(1..).filter_map(|(line, number)| {
        let text = without_comment(line.trim_start_matches(is_space)).trim_end_matches(is_space);
        let (command, rest) = text.split_once(is_space).unwrap_or((text, ""));
        (!text.is_empty()).then_some(Line { number, text, command, rest })
    });
    lines.peekable()
}

/// Strips the comment. A `#` may be part of a name, as in `C#`, so it begins a comment only where
/// it begins a word.
fn without_comment(line: &str) -> &str {
    let begins_comment = |before: &str| {
        before.ends_with(is_space) || matches!(before, "" | "End" | "Solved" | "StartState")
    };
    let mut befores = line.match_indices('#').map(|(start, _)| &line[..start]);
    if line.starts_with("//") { "" } else { befores.find(|it| begins_comment(it)).unwrap_or(line) }
}

/// Returns the words of a line that has no names, where any `#` begins a comment.
fn values(text: &str) -> impl Iterator<Item = &str> {
    words(text.split_once('#').map_or(text, |(values, _comment)| values), is_space)
}

pub(super) fn whole_number(word: &str) -> Result<usize> {
    number(word).ok_or_else(|| error!("expected a whole number, found {}", Quoted(word)))
}

fn numbers(text: &str) -> Result<Vec<usize>> {
    values(text).map(whole_number).collect()
}

impl<'a> Line<'a> {
    /// Returns the words after the command, if there are as many as `form` shows.
    pub(super) fn arguments<const N: usize>(self, form: &str) -> Result<[&'a str; N]> {
        let found: Vec<_> = words(self.rest, is_space).take(N + 1).collect();
        found.try_into().map_err(|_| self.expected(form))
    }

    /// Returns the first word after the command, and what follows that.
    fn name_and_rest(self, form: &str) -> Result<(&'a str, &'a str)> {
        let split = self.rest.trim_start_matches(is_space).split_once(is_space);
        split.ok_or_else(|| self.expected(form))
    }

    pub(super) fn expected(self, form: &str) -> crate::puzzles::TwistyError {
        let form = format!("{} {form}", self.command);
        error!("expected {:?}, found {}", form.trim_end(), Quoted(self.text))
    }

    fn is_vector(self) -> bool {
        self.text.starts_with(|letter: char| letter.is_ascii_digit() || "?-+".contains(letter))
    }

    /// Runs `read` on the text, and gives its errors this line.
    pub(super) fn read<T>(self, read: impl FnOnce(&'a str) -> Result<T>) -> Result<T> {
        read(self.text).map_err(|error| error.at(self.number))
    }
}

pub(crate) fn read_definition(text: &str) -> Result<Definition> {
    super::check_size(text)?;
    let mut definition = Definition::new(Format::Tws);
    let mut has_goal = false;
    let mut lines = lines(text);
    while let Some(line) = lines.next() {
        if matches!(line.command, "Solved" | "StartState") && std::mem::replace(&mut has_goal, true)
        {
            return Err(error!("the goal is given twice").at(line.number));
        }
        line.read(|_| read_command(&mut definition, line, &mut lines))?;
    }
    let last_line = super::lines(text).count().max(1);
    let missing = if definition.orbits.is_empty() {
        "Set"
    } else if !has_goal {
        "Solved"
    } else if definition.moves.is_empty() {
        "Move"
    } else {
        definition.illegal.iter().try_for_each(|rule| check_numbers(&definition, rule))?;
        return Ok(definition);
    };
    Err(error!("the file ends without a {missing:?}").at(last_line))
}

/// Checks a rule's numbers. To twsearch, a 3 in this rule is the third lowest number in the goal.
/// Where the goal skips numbers, that is another piece than the one called 3, and nothing tells
/// which is meant.
fn check_numbers(definition: &Definition, rule: &IllegalRule) -> Result<()> {
    let is_banned = |number: u8| rule.numbers.contains(&number);
    let mut pieces = definition.goal[rule.orbit].numbers().into_iter().zip(0..=u8::MAX);
    match pieces.find(|&(number, rank)| is_banned(number) != is_banned(rank)) {
        None => Ok(()),
        Some((number, rank)) => Err(error!(
            "the goal's numbers have gaps, so twsearch takes piece {} for {} in this rule: \
             number the pieces of orbit {} without gaps",
            number + 1,
            rank + 1,
            Quoted(&definition.orbits[rule.orbit].name)
        )
        .at(rule.line)),
    }
}

fn read_command<'a>(
    definition: &mut Definition,
    line: Line<'a>,
    lines: &mut Peekable<impl Iterator<Item = Line<'a>>>,
) -> Result<()> {
    let at = Some(line.number);
    match line.command {
        "Name" => Ok(()),
        "Set" => {
            let [name, len, modulus] = line.arguments("NAME SLOTS TWISTS")?;
            definition.add_orbit(name, whole_number(len)?, whole_number(modulus)?)
        }
        "Solved" | "StartState" => {
            let [] = line.arguments("")?;
            let goal = read_pattern(definition, lines, usize::from(line.command == "Solved"))?;
            definition.set_goal(goal);
            Ok(())
        }
        "Move" | "MoveTransformation" => {
            let [name] = line.arguments("NAME")?;
            let entries = read_block(definition, lines)?;
            let read = |entry| read_move(definition, entry, line.command == "Move");
            let parts = entries.into_iter().map(read).collect::<Result<_>>()?;
            definition.add_move(name, MoveBody::Listed(parts), at)
        }
        "MoveSequence" => {
            let (name, moves) = line.name_and_rest("NAME MOVES")?;
            definition.add_move(name, MoveBody::Sequence(moves.to_owned()), at)
        }
        "MoveAlias" => {
            let [name, other] = line.arguments("NAME MOVE")?;
            definition.add_move(name, MoveBody::Alias(other.to_owned()), at)
        }
        "Illegal" => {
            let form = "SET SLOT PIECES";
            let (orbit, values) = line.name_and_rest(form)?;
            match numbers(values)?.split_first() {
                Some((&slot, pieces)) if !pieces.is_empty() => {
                    definition.add_illegal(orbit, (slot, pieces), 1, at)
                }
                _ => Err(line.expected(form)),
            }
        }
        other => Err(error!("unknown command {}", Quoted(other))),
    }
}

/// Reads up to and including `End`. After an error, `End` is still to come.
fn read_block<'a>(
    definition: &Definition,
    lines: &mut Peekable<impl Iterator<Item = Line<'a>>>,
) -> Result<Vec<OrbitLines<'a>>> {
    let mut entries = Vec::new();
    let mut orbits = HashSet::new();
    let is_orbit = |line: &Line<'_>| definition.orbit_index(line.text).is_ok();
    while let Some(name) = lines.next_if(|line| line.rest.is_empty() || line.is_vector()) {
        if name.text == "End" {
            return Ok(entries);
        }
        entries.push(name.read(|text| {
            if name.is_vector() && !is_orbit(&name) {
                return Err(error!("expected an orbit's name or \"End\": a vector takes one line"));
            }
            let orbit = definition.orbit_index(text)?;
            if !orbits.insert(orbit) {
                return Err(error!("orbit {} is given twice", Quoted(text)));
            }
            let values = lines.next_if(|line| line.is_vector());
            let values = values.ok_or_else(|| error!("no numbers follow {}", Quoted(text)))?;
            let twists = lines.next_if(|line| line.is_vector() && !is_orbit(line));
            Ok(OrbitLines { orbit, values, twists })
        })?);
    }
    Err(match lines.peek() {
        Some(line) => error!("expected an orbit's name or \"End\", found {}", Quoted(line.text))
            .at(line.number),
        None => error!("this block has no \"End\""),
    })
}

/// Reads a move. In the style of ksolve, slots count from 1, and twists are given by source slot.
fn read_move(definition: &Definition, entry: OrbitLines<'_>, is_ksolve: bool) -> Result<OrbitMove> {
    let orbit = &definition.orbits[entry.orbit];
    let sources = entry.values.read(|text| orbit.sources(&numbers(text)?, is_ksolve.into()))?;
    let mut twists = match entry.twists {
        Some(line) => line.read(|text| orbit.twists(&numbers(text)?))?,
        None => vec![0; sources.len()],
    };
    if is_ksolve {
        twists = sources.iter().map(|&source| twists[usize::from(source)]).collect();
    }
    Ok(OrbitMove { orbit: entry.orbit, sources, twists })
}

/// Reads a position, whose pieces count from `first`.
pub(super) fn read_pattern<'a>(
    definition: &Definition,
    lines: &mut Peekable<impl Iterator<Item = Line<'a>>>,
    first: usize,
) -> Result<Pattern> {
    let read = |entry: OrbitLines<'_>| {
        let orbit = &definition.orbits[entry.orbit];
        let mut pattern = entry.values.read(|text| orbit.pattern(&numbers(text)?, first))?;
        if let Some(line) = entry.twists {
            line.read(|text| read_twists(orbit, text, &mut pattern))?;
        }
        Ok((entry.orbit, pattern))
    };
    read_block(definition, lines)?.into_iter().map(read).collect()
}

fn read_twists(orbit: &OrbitDefinition, text: &str, pattern: &mut OrbitPattern) -> Result<()> {
    let twists = values(text).map(|word| if word == "?" { Ok(0) } else { whole_number(word) });
    pattern.twists = orbit.twists(&twists.collect::<Result<Vec<_>>>()?)?;
    let moduli: Vec<_> = values(text).map(|word| usize::from(word == "?")).collect();
    orbit.set_moduli(pattern, &moduli)?;
    let pieces = pattern.sorted_pieces();
    if pieces.windows(2).any(|pair| pair[0].number == pair[1].number && pair[0] != pair[1]) {
        return Err(error!("identical pieces must have wild twists all or none"));
    }
    Ok(())
}
