//! The KPuzzle JSON of cubing.js: definitions and bare patterns.
//!
//! Values are kept as slices of the text until they are needed. Where a slice lies gives the line
//! for an error, and no nesting is ever followed deeper than the format goes.

use crate::engine::interface::Quoted;
use crate::puzzles::text::is_space;
use crate::puzzles::twisty::definition::{
    Definition, Format, MoveBody, OrbitDefinition, OrbitMove, Pattern,
};
use crate::puzzles::twisty::error::{Result, TwistyError, error};
use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;
use std::collections::HashSet;
use std::fmt;

const DERIVED_MOVES: &str = "derivedMoves";

/// A JSON text, and where each of its lines begins in memory.
struct Document<'a> {
    root: &'a RawValue,
    line_starts: Vec<usize>,
}

#[derive(Clone, Copy)]
struct Value<'a> {
    document: &'a Document<'a>,
    raw: &'a RawValue,
}

struct Object<'a> {
    whole: Value<'a>,
    members: Vec<(String, Value<'a>)>,
}

/// An object's members in the order of the text, repeats included.
struct Members<'a>(Vec<(String, &'a RawValue)>);

impl<'a> Deserialize<'a> for Members<'a> {
    fn deserialize<D: Deserializer<'a>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self(Vec::new()))
    }
}

impl<'a> Visitor<'a> for Members<'a> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'a>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(member) = map.next_entry()? {
            self.0.push(member);
        }
        Ok(self)
    }
}

impl<'a> Document<'a> {
    fn new(text: &'a str) -> Result<Self> {
        super::check_size(text)?;
        let text = text.trim_start_matches('\u{feff}').trim_end_matches(is_space);
        let root = serde_json::from_str(text).map_err(|error| {
            let message = error.to_string();
            let cause = message.split(" at line ").next().unwrap_or_default();
            error!("bad JSON at column {}: {cause}", error.column()).at(error.line().max(1))
        })?;
        let line_starts = super::lines(text).map(|line| line.as_ptr().addr()).collect();
        Ok(Self { root, line_starts })
    }

    fn root(&self) -> Value<'_> {
        Value { document: self, raw: self.root }
    }
}

impl<'a> Value<'a> {
    fn line(self) -> usize {
        let address = self.raw.get().as_ptr().addr();
        self.document.line_starts.partition_point(|&start| start <= address)
    }

    /// Gives an error this value's line.
    fn locate<T>(self, result: Result<T>) -> Result<T> {
        result.map_err(|error| error.at(self.line()))
    }

    fn parse<T: Deserialize<'a>>(self, expected: &str) -> Result<T> {
        let text = self.raw.get();
        let wrong = |_| error!("expected {expected}, found {}", Quoted(text));
        self.locate(serde_json::from_str(text).map_err(wrong))
    }

    fn list(self) -> Result<Vec<Self>> {
        let items: Vec<&RawValue> = self.parse("a list")?;
        Ok(items.into_iter().map(|raw| Self { raw, ..self }).collect())
    }

    /// Reads a list of whole numbers, and checks it.
    fn numbers<T>(self, check: impl FnOnce(&[usize]) -> Result<T>) -> Result<T> {
        let numbers = self.list()?.into_iter().map(|item| item.parse("a whole number"));
        self.locate(check(&numbers.collect::<Result<Vec<_>>>()?))
    }

    /// Reads a move's twists. One below 0 turns the other way.
    fn twists(self, orbit: &OrbitDefinition) -> Result<Vec<u8>> {
        let twist = |item: Self| match item.parse::<isize>("a whole number")? {
            twist @ ..0 => Ok(twist.rem_euclid(orbit.modulus.into()) as usize),
            twist => Ok(twist as usize),
        };
        let twists = self.list()?.into_iter().map(twist).collect::<Result<Vec<_>>>()?;
        self.locate(orbit.twists(&twists))
    }

    fn object(self) -> Result<Object<'a>> {
        let Members(given) = self.parse("an object")?;
        let mut keys = HashSet::new();
        if let Some((key, raw)) = given.iter().find(|(key, _)| !keys.insert(key)) {
            return Self { raw, ..self }.locate(Err(error!("{} is given twice", Quoted(key))));
        }
        let members = given.into_iter().map(|(key, raw)| (key, Self { raw, ..self })).collect();
        Ok(Object { whole: self, members })
    }
}

impl<'a> Object<'a> {
    /// Looks up a member. A value of `null` counts as left out.
    fn optional(&self, key: &str) -> Option<Value<'a>> {
        let member = self.members.iter().find(|(name, _)| name == key);
        member.map(|&(_, value)| value).filter(|value| value.raw.get() != "null")
    }

    fn required(&self, key: &str) -> Result<Value<'a>> {
        self.whole.locate(self.optional(key).ok_or_else(|| error!("this object has no {key:?}")))
    }

    /// Refuses other keys, since a misspelt optional one would pass for its default.
    fn only(self, keys: &[&str]) -> Result<Self> {
        match self.members.iter().find(|(key, _)| !keys.contains(&key.as_str())) {
            Some((key, value)) => value.locate(Err(unknown_key(key, keys))),
            None => Ok(self),
        }
    }

    /// Returns the members, whose keys name orbits. Those that begin with `$` are for editors.
    fn orbits(&self) -> impl Iterator<Item = &(String, Value<'a>)> {
        self.members.iter().filter(|(key, _)| !key.starts_with('$'))
    }
}

/// Returns whether `key` has at least half of the pairs of neighbouring letters that `known` has.
fn resembles(key: &str, known: &str) -> bool {
    let (key, known) = (key.to_ascii_lowercase(), known.to_ascii_lowercase());
    let shared = (2..=known.len()).filter(|&end| key.contains(&known[end - 2..end]));
    2 * shared.count() >= known.len() - 1
}

fn unknown_key(key: &str, keys: &[&str]) -> TwistyError {
    error!("unknown key {}: expected {}", Quoted(key), keys.join(" or "))
}

pub(crate) fn read_definition(text: &str) -> Result<Definition> {
    let document = Document::new(text)?;
    let root = document.root().object()?;
    // Files have keys of their own here, and only one of ours can be left out unnoticed.
    for (key, value) in &root.members {
        let is_table = value.raw.get().starts_with('{') && !key.starts_with('$');
        if is_table && key != DERIVED_MOVES && resembles(key, DERIVED_MOVES) {
            return value.locate(Err(unknown_key(key, &[DERIVED_MOVES])));
        }
    }
    let mut definition = Definition::new(Format::KPuzzle);
    let orbits = root.required("orbits")?;
    for value in orbits.list()? {
        let orbit = value.object()?;
        let name: String = orbit.required("orbitName")?.parse("a string")?;
        let len = orbit.required("numPieces")?.parse("a whole number")?;
        let modulus = orbit.required("numOrientations")?.parse("a whole number")?;
        value.locate(definition.add_orbit(&name, len, modulus))?;
    }
    if definition.orbits.is_empty() {
        return orbits.locate(Err(error!("the puzzle has no orbits")));
    }
    let goal = pattern(&definition, root.required("defaultPattern")?)?;
    definition.set_goal(goal);
    for (name, value) in root.required("moves")?.object()?.members {
        let body = MoveBody::Listed(move_parts(&definition, value)?);
        value.locate(definition.add_move(&name, body, Some(value.line())))?;
    }
    if let Some(derived) = root.optional(DERIVED_MOVES) {
        for (name, value) in derived.object()?.members {
            let text: String = value.parse("a sequence of moves in a string")?;
            // As in cubing.js, a move of `moves` keeps its name.
            if definition.move_index(&name).is_none() {
                let body = MoveBody::Derived(text);
                value.locate(definition.add_move(&name, body, Some(value.line())))?;
            }
        }
    }
    document.root().locate(add_megaminx_notation(&mut definition))?;
    Ok(definition)
}

/// Adds the megaminx's extra moves. cubing.js has `R++` and `D--` for its megaminx and kilominx,
/// but not in their definitions. Each turns all but one face by two fifths.
fn add_megaminx_notation(definition: &mut Definition) -> Result<()> {
    let has = |name: &str| definition.move_index(name).is_some();
    let is_megaminx = ["U", "Uv", "L", "Lv", "FL", "FR", "BL", "BR"].into_iter().all(has);
    if is_megaminx && !["3U", "R_PLUSPLUS_", "D_PLUSPLUS_"].into_iter().any(has) {
        for (name, moves) in [("R_PLUSPLUS_", "(Lv)2' (L)2"), ("D_PLUSPLUS_", "(Uv)2' (U)2")] {
            definition.add_move(name, MoveBody::Alias(moves.to_owned()), None)?;
        }
    }
    Ok(())
}

/// Reads a bare pattern.
pub(super) fn read_pattern(definition: &Definition, text: &str) -> Result<Pattern> {
    let document = Document::new(text)?;
    let pattern = pattern(definition, document.root())?;
    if pattern.is_empty() {
        return document.root().locate(Err(error!("the pattern gives no orbit")));
    }
    Ok(pattern)
}

fn pattern(definition: &Definition, value: Value<'_>) -> Result<Pattern> {
    let mut whole = Pattern::new();
    for (name, value) in value.object()?.orbits() {
        let index = value.locate(definition.orbit_index(name))?;
        let fields = value.object()?.only(&["pieces", "orientation", "orientationMod"])?;
        let orbit = &definition.orbits[index];
        let mut pattern = fields.required("pieces")?.numbers(|values| orbit.pattern(values, 0))?;
        if let Some(twists) = fields.optional("orientation") {
            pattern.twists = twists.numbers(|values| orbit.twists(values))?;
        }
        if let Some(moduli) = fields.optional("orientationMod") {
            moduli.numbers(|values| orbit.set_moduli(&mut pattern, values))?;
        }
        whole.insert(index, pattern);
    }
    Ok(whole)
}

fn move_parts(definition: &Definition, value: Value<'_>) -> Result<Vec<OrbitMove>> {
    let mut parts = Vec::new();
    let object = value.object()?;
    let known = object.orbits().filter(|(name, _)| definition.orbit_index(name).is_ok());
    let has_every_orbit = known.count() == definition.orbits.len();
    for (name, value) in object.orbits() {
        let index = match definition.orbit_index(name) {
            // A puzzle that was cut out of a larger one keeps its moves. But where an orbit is
            // missing, this is likely its name, misspelt.
            Err(_) if has_every_orbit && value.object()?.optional("permutation").is_some() => {
                continue;
            }
            index => value.locate(index)?,
        };
        let fields = value.object()?.only(&["permutation", "orientationDelta"])?;
        let orbit = &definition.orbits[index];
        let sources = fields.required("permutation")?.numbers(|values| orbit.sources(values, 0))?;
        let twists = match fields.optional("orientationDelta") {
            Some(twists) => twists.twists(orbit)?,
            None => vec![0; sources.len()],
        };
        parts.push(OrbitMove { orbit: index, sources, twists });
    }
    Ok(parts)
}
