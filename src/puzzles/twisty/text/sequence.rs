//! Sequences of moves: amounts (`U2'`), groups (`(R U)3`), conjugates (`[x: U]`) and commutators
//! (`[R, U]`), with pauses (`.`) and comments (`//`).
//!
//! A sequence is parsed into a program for a stack machine, from the names of the moves alone.
//! So derived moves can be ordered by what they refer to before any is worked out, and a repeated
//! group costs a few products however large its amount.

use super::names::{
    Amount, MAX_DIGITS, Power, SLASH, amount, check_unambiguous, find_move, layer_pair, readings,
    repeated, unknown_move,
};
use super::notation;
use crate::engine::interface::Quoted;
use crate::puzzles::group::Transformation;
use crate::puzzles::text::is_space;
use crate::puzzles::twisty::definition::Definition;
use crate::puzzles::twisty::error::{Result, error};
use std::collections::BTreeMap;

/// The longest text of one sequence.
const MAX_SEQUENCE_BYTES: usize = 1 << 20;
/// The most moves in a sequence, once its wide moves are written out layer by layer.
const MAX_INSTRUCTIONS: usize = 1 << 21;
/// The deepest nesting of brackets. Each open bracket holds up to two transformations.
const MAX_NESTING: usize = 64;
/// A power takes about as long as this many products.
const POWER_STEPS: u64 = 6;
/// The signs that group moves.
const PUNCTUATION: [char; 6] = ['(', ')', '[', ']', ',', ':'];
/// Square-1's move and the pause, which need no space around them.
const MARKS: [char; 2] = ['/', '.'];

#[derive(Clone, Copy, Debug)]
enum Instruction {
    /// Appends a named move to the product on top of the stack.
    Move(usize, Amount),
    /// Pushes an empty product.
    Open,
    /// Replaces the top two products, `a` under `b`, by `a b a'`.
    Conjugate,
    /// Replaces the top two products, `a` under `b`, by `a b a' b'`.
    Commutator,
    /// Pops a product, and appends it to the one below.
    Close(Amount),
}

/// A bracket that is still open.
#[derive(Clone, Copy)]
enum Bracket {
    Round,
    Square,
    /// A square bracket whose `:` or `,` has been read.
    Divided(Instruction),
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Sequence {
    program: Vec<Instruction>,
    /// The words that split into a name and an amount in more than one way, with their lines.
    ambiguous_words: BTreeMap<String, Option<usize>>,
}

struct Parser<'a> {
    definition: &'a Definition,
    sequence: Sequence,
    brackets: Vec<Bracket>,
    line: Option<usize>,
}

impl Sequence {
    pub(crate) fn parse(definition: &Definition, text: &str) -> Result<Self> {
        check_len(text.len())?;
        Self::parse_lines(definition, super::lines(text).map(|line| (None, line)))
    }

    /// Parses one sequence from several lines, each with its number for errors.
    pub(super) fn parse_lines<'t>(
        definition: &Definition,
        lines: impl Iterator<Item = (Option<usize>, &'t str)>,
    ) -> Result<Self> {
        let mut parser =
            Parser { definition, sequence: Self::default(), brackets: Vec::new(), line: None };
        let mut bytes = 0;
        for (line, text) in lines {
            bytes += text.len();
            parser.line = line;
            check_len(bytes).and_then(|()| parser.line(text)).map_err(|error| error.at(line))?;
        }
        match parser.brackets.last() {
            None => Ok(parser.sequence),
            Some(Bracket::Round) => Err(error!("a \"(\" is not closed")),
            Some(_) => Err(error!("a \"[\" is not closed")),
        }
    }

    /// Returns the named moves that it uses, by index.
    pub(crate) fn moves(&self) -> impl Iterator<Item = usize> {
        self.program.iter().filter_map(|instruction| match *instruction {
            Instruction::Move(index, _) => Some(index),
            _ => None,
        })
    }

    /// Returns about how many products it takes to check and evaluate, times the slots.
    pub(crate) fn work(&self, definition: &Definition) -> u64 {
        let steps = |instruction: &Instruction| match *instruction {
            Instruction::Move(_, amount) | Instruction::Close(amount) => {
                POWER_STEPS.min(u64::from(amount.abs().max(1).ilog2()) + 1)
            }
            _ => 1,
        };
        let checks = self.ambiguous_words.len() as u64 * 3 * POWER_STEPS;
        (self.program.iter().map(steps).sum::<u64>() + checks) * definition.moduli.len() as u64
    }

    /// Fails if a word can mean two moves. It takes the transformations of all the named moves.
    pub(crate) fn check_words(
        &self,
        definition: &Definition,
        named: &[Transformation],
    ) -> Result<()> {
        self.ambiguous_words.iter().try_for_each(|(word, &line)| {
            check_unambiguous(definition, named, word).map_err(|error| error.at(line))
        })
    }

    /// Returns the product, given the transformation of each named move that it uses.
    pub(crate) fn evaluate(&self, named: &[Transformation], moduli: &[u8]) -> Transformation {
        self.product(&|index| Some(&named[index]), moduli)
    }

    /// Returns the product of some of its moves. `effect` gives `None` for a move to leave out.
    pub(crate) fn product<'t>(
        &self,
        effect: &dyn Fn(usize) -> Option<&'t Transformation>,
        moduli: &[u8],
    ) -> Transformation {
        let mut below = Vec::new();
        let mut top = Transformation::identity(moduli.len());
        for &instruction in &self.program {
            let mut pop = || below.pop().expect("the parser has matched the brackets");
            top = match instruction {
                Instruction::Move(index, amount) => match effect(index) {
                    Some(step) if amount == 1 => top.then(step, moduli),
                    Some(step) => top.then(&repeated(step, amount, moduli), moduli),
                    None => top,
                },
                Instruction::Open => {
                    below.push(top);
                    Transformation::identity(moduli.len())
                }
                Instruction::Conjugate => pop().conjugate(&top, moduli),
                Instruction::Commutator => {
                    pop().conjugate(&top, moduli).then(&top.inverse(moduli), moduli)
                }
                Instruction::Close(amount) => pop().then(&repeated(&top, amount, moduli), moduli),
            };
        }
        top
    }
}

fn check_len(bytes: usize) -> Result<()> {
    if bytes > MAX_SEQUENCE_BYTES {
        return Err(error!("the sequence is longer than {MAX_SEQUENCE_BYTES} bytes"));
    }
    Ok(())
}

/// Splits `text` before the first letter that passes the test.
fn split_before(text: &str, test: impl Fn(char) -> bool) -> (&str, &str) {
    text.split_at(text.find(test).unwrap_or(text.len()))
}

fn ends_move(letter: char) -> bool {
    is_space(letter) || PUNCTUATION.contains(&letter)
}

impl Parser<'_> {
    fn line(&mut self, mut text: &str) -> Result<()> {
        loop {
            text = text.trim_start_matches(is_space);
            let (word, rest) = split_before(text, is_space);
            // A move's own name may hold brackets.
            if self.try_move(word)? {
                text = rest;
            } else if text.is_empty() || text.starts_with("//") {
                return Ok(());
            }
            while text.starts_with(|letter| !is_space(letter)) {
                text = self.token(text)?;
            }
        }
    }

    /// Appends `word` if it is a move, and returns whether it is.
    fn try_move(&mut self, word: &str) -> Result<bool> {
        if self.sequence.program.len() > MAX_INSTRUCTIONS {
            return Err(error!("the sequence turns more than {MAX_INSTRUCTIONS} layers"));
        }
        let Some(power) = find_move(self.definition, word) else {
            let Some(powers) = notation::expand(self.definition, word) else { return Ok(false) };
            powers.into_iter().for_each(|power| self.push_move(power));
            return Ok(true);
        };
        if readings(self.definition, word).nth(1).is_some() {
            self.sequence.ambiguous_words.entry(word.to_owned()).or_insert(self.line);
        }
        self.push_move(power);
        Ok(true)
    }

    fn push_move(&mut self, (index, amount): Power) {
        match self.sequence.program.last_mut() {
            Some(Instruction::Move(last, sum)) if *last == index => *sum += amount,
            _ => self.sequence.program.push(Instruction::Move(index, amount)),
        }
    }

    /// Reads one mark of punctuation, or else all up to the next. Returns the rest of the line.
    fn token<'t>(&mut self, text: &'t str) -> Result<&'t str> {
        let Some(rest) = text.strip_prefix(PUNCTUATION) else { return self.moves(text) };
        let first = char::from(text.as_bytes()[0]);
        if first == '('
            && let Some((powers, rest)) = layer_pair(self.definition, rest)
        {
            powers.into_iter().for_each(|power| self.push_move(power));
            return Ok(rest);
        }
        let program = &mut self.sequence.program;
        match (first, self.brackets.last().copied()) {
            ('(' | '[', _) => {
                if self.brackets.len() == MAX_NESTING {
                    return Err(error!("brackets are nested more than {MAX_NESTING} deep"));
                }
                self.brackets.push(if first == '(' { Bracket::Round } else { Bracket::Square });
                program.push(Instruction::Open);
            }
            (',' | ':', Some(Bracket::Square)) => {
                let join =
                    if first == ',' { Instruction::Commutator } else { Instruction::Conjugate };
                self.brackets.pop();
                self.brackets.push(Bracket::Divided(join));
                program.push(Instruction::Open);
            }
            // Outside square brackets, a comma is as good as a space.
            (',', None | Some(Bracket::Round)) => {}
            (')', Some(Bracket::Round)) => return self.close(rest),
            (']', Some(Bracket::Divided(join))) => {
                program.push(join);
                return self.close(rest);
            }
            (']', Some(Bracket::Square)) => return Err(error!("expected [A: B] or [A, B]")),
            _ => return Err(error!("unexpected \"{first}\"")),
        }
        Ok(rest)
    }

    /// Reads a move, or several with only marks between them.
    fn moves<'t>(&mut self, text: &'t str) -> Result<&'t str> {
        let (mut run, rest) = split_before(text, ends_move);
        if self.try_move(run)? {
            return Ok(rest);
        }
        while !run.is_empty() {
            if run.starts_with("//") {
                return match self.definition.move_index(SLASH) {
                    Some(_) => Err(error!("write \"/ /\" for two moves, or \" //\" for a comment")),
                    None => Ok(""),
                };
            }
            let word;
            (word, run) = match split_before(run, |letter| MARKS.contains(&letter)) {
                ("", _) => run.split_at(1),
                split => split,
            };
            if !self.try_move(word)? && word != "." {
                return Err(unknown_move(word));
            }
        }
        Ok(rest)
    }

    /// Reads the amount after a closing bracket.
    fn close<'t>(&mut self, text: &'t str) -> Result<&'t str> {
        let (text, rest) = split_before(text, |it| ends_move(it) || MARKS.contains(&it));
        let amount = amount(text).ok_or_else(|| {
            error!("expected an amount of up to {MAX_DIGITS} digits, found {}", Quoted(text))
        })?;
        self.brackets.pop();
        self.sequence.program.push(Instruction::Close(amount));
        Ok(rest)
    }
}
