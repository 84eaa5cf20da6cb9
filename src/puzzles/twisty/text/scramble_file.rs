//! Scramble files: twsearch's scrambles, and the commands that ksolve allows between them.

use super::sequence::Sequence;
use super::tws::{Line, lines, read_pattern, whole_number};
use super::{Entries, Position, ScrambleEntry, Settings};
use crate::engine::interface::Quoted;
use crate::puzzles::text::{is_space, words};
use crate::puzzles::twisty::definition::{Definition, OrbitDefinition, Pattern};
use crate::puzzles::twisty::error::{Result, TwistyError, error};

/// The commands that begin a scramble of several lines.
const SCRAMBLES: [&str; 5] =
    ["Scramble", "ScrambleState", "StartState", "ScrambleAlg", "RandomScramble"];
/// The commands that take one line, and have no `End`.
const ONE_LINERS: [&str; 5] = ["CPOS", "QTM", "HTM", "MaxDepth", "Slack"];
const MOVE_LIMITS: &str = "MoveLimits";

/// The digits of a `CPOS` position.
const DIGITS: &str = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";

/// The settings that the commands so far give the scrambles that follow.
#[derive(Default)]
struct Commands {
    settings: Settings,
    /// The line of a `MoveLimits` block that is in force.
    move_limits: Option<usize>,
}

/// Returns an entry for each scramble, good or bad, and an error for any other text that is no
/// command. `kept` are the orbits that are not omitted.
pub(super) fn read<'a>(
    definition: &'a Definition,
    kept: &'a [usize],
    text: &'a str,
) -> Entries<'a> {
    let mut lines = lines(text);
    let mut commands = Commands::default();
    Box::new(std::iter::from_fn(move || {
        loop {
            let head = lines.next()?;
            let mut block = Vec::new();
            let mut is_over = ONE_LINERS.contains(&head.command);
            while let Some(line) = lines.next_if(|line| !is_over && !is_command(line.command)) {
                block.push(line);
                is_over = line.text == "End";
            }
            // A block with a name is a scramble, even if its command is misspelt.
            let is_named_block = is_over && !is_command(head.command) && !head.rest.is_empty();
            if is_named_block || is_scramble(head.command) {
                let position = head.read(|_| match commands.move_limits {
                    Some(line) => Err(error!("the MoveLimits of line {line} are not supported")),
                    None => read_position(definition, kept, head, &block),
                });
                let settings = commands.settings;
                return Some(Ok(ScrambleEntry { position, line: head.number, settings }));
            }
            if let Err(error) = head.read(|_| commands.read(head, &block)) {
                return Some(Err(error));
            }
        }
    }))
}

fn is_command(word: &str) -> bool {
    SCRAMBLES.contains(&word) || ONE_LINERS.contains(&word) || word == MOVE_LIMITS
}

fn is_scramble(command: &str) -> bool {
    SCRAMBLES.contains(&command) || matches!(command, "Solved" | "CPOS")
}

fn unknown_command(head: Line<'_>) -> TwistyError {
    let found = Quoted(head.command);
    error!("expected Scramble, ScrambleState, StartState, ScrambleAlg or CPOS, found {found}")
}

/// Returns the lines before `End`.
fn body<'b, 'a>(block: &'b [Line<'a>]) -> Result<&'b [Line<'a>]> {
    match block.split_last() {
        Some((Line { text: "End", .. }, lines)) => Ok(lines),
        _ => Err(error!("this block has no \"End\"")),
    }
}

impl Commands {
    fn read(&mut self, head: Line<'_>, block: &[Line<'_>]) -> Result<()> {
        let number = || whole_number(head.arguments::<1>("NUMBER")?[0]);
        match head.command {
            "QTM" | "HTM" => {
                let [] = head.arguments("")?;
                self.settings.is_quarter_turn = Some(head.command == "QTM");
            }
            "MaxDepth" => self.settings.max_depth = Some(number()?),
            // `Slack` allows longer solutions too, and changes no optimal one.
            "Slack" => _ = number()?,
            MOVE_LIMITS => {
                let is_empty = body(block)?.is_empty() && head.rest.is_empty();
                self.move_limits = (!is_empty).then_some(head.number);
            }
            _ => return Err(unknown_command(head)),
        }
        Ok(())
    }
}

fn read_position(
    definition: &Definition,
    kept: &[usize],
    head: Line<'_>,
    block: &[Line<'_>],
) -> Result<Position> {
    let first = match head.command {
        "Scramble" | "Solved" => 1,
        "ScrambleState" | "StartState" => 0,
        // Moves on this line would pass for the name.
        "ScrambleAlg" if words(head.rest, is_space).count() > 1 => {
            return Err(head.expected("NAME"));
        }
        "ScrambleAlg" => {
            let lines = body(block)?.iter().map(|line| (Some(line.number), line.text));
            return Sequence::parse_lines(definition, lines).map(Position::Sequence);
        }
        "CPOS" => {
            let [digits] = head.arguments("DIGITS")?;
            return read_compact(definition, kept, digits).map(Position::Pattern);
        }
        "RandomScramble" => return Err(error!("RandomScramble gives no position to solve")),
        _ => return Err(unknown_command(head)),
    };
    read_pattern(definition, &mut block.iter().copied().peekable(), first).map(Position::Pattern)
}

/// Returns the digits that one slot of this orbit takes.
fn width(orbit: &OrbitDefinition) -> usize {
    if orbit.slots.len() * usize::from(orbit.modulus) <= DIGITS.len() { 1 } else { 2 }
}

/// Reads the compact form. Each slot is `piece * modulus + twist`, where a piece is known by its
/// place among the different numbers of the goal. twsearch leaves omitted orbits out.
fn read_compact(definition: &Definition, kept: &[usize], text: &str) -> Result<Pattern> {
    let digit = |letter| DIGITS.find(letter).ok_or_else(|| error!("{letter:?} is no CPOS digit"));
    let digits = text.chars().map(digit).collect::<Result<Vec<_>>>()?;
    let len = |orbits: &[usize]| -> usize {
        let orbits = orbits.iter().map(|&index| &definition.orbits[index]);
        orbits.map(|orbit| orbit.slots.len() * width(orbit)).sum()
    };
    let all: Vec<_> = (0..definition.orbits.len()).collect();
    let Some(orbits) = [kept, &all].into_iter().find(|orbits| len(orbits) == digits.len()) else {
        return Err(error!("expected {} digits after CPOS, found {}", len(kept), digits.len()));
    };
    let mut digits = digits.into_iter();
    let read_orbit = |&index: &usize| {
        let orbit = &definition.orbits[index];
        let numbers = definition.goal[index].numbers();
        let modulus = usize::from(orbit.modulus);
        let (mut pieces, mut twists) = (Vec::new(), Vec::new());
        for _ in orbit.slots.clone() {
            let own = digits.by_ref().take(width(orbit));
            let value = own.fold(0, |value, digit| value * DIGITS.len() + digit);
            let Some(&number) = numbers.get(value / modulus) else {
                return Err(error!("orbit {}: {value} stands for no piece", Quoted(&orbit.name)));
            };
            pieces.push(number.into());
            twists.push(value % modulus);
        }
        let mut pattern = orbit.pattern(&pieces, 0)?;
        pattern.twists = orbit.twists(&twists)?;
        Ok((index, pattern))
    };
    orbits.iter().map(read_orbit).collect()
}
