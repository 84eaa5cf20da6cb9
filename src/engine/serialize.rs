//! The feature `serde`: the serialised form of paths, reports, statistics and limits.
//!
//! The types whose form is their fields derive it. The others have theirs here.

use crate::{Limits, Path};
use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use std::time::Duration;

/// A duration as a number of seconds, such as `1.5`.
pub(crate) mod seconds {
    use super::*;

    pub(crate) fn serialize<S: Serializer>(time: &Duration, to: S) -> Result<S::Ok, S::Error> {
        to.serialize_f64(time.as_secs_f64())
    }

    pub(crate) fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Duration, D::Error> {
        let seconds = f64::deserialize(from)?;
        match Duration::try_from_secs_f64(seconds) {
            Ok(time) => Ok(time),
            // `Duration::MAX` itself is rounded up when it is written.
            Err(_) if seconds > 0.0 => Ok(Duration::MAX),
            Err(_) => Err(D::Error::custom(format!("`seconds` must be 0 or more, not {seconds}"))),
        }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(transparent)]
struct Seconds(#[serde(with = "seconds")] Duration);

#[derive(Serialize, Deserialize)]
#[serde(rename = "Path", expecting = "a path")]
struct PathForm<States, Moves> {
    states: States,
    moves: Moves,
    // Required, because `None` means that the cost does not fit a `u64`.
    #[serde(deserialize_with = "Option::deserialize")]
    cost: Option<u64>,
    #[serde(default)]
    has_fewest_moves: bool,
    #[serde(default)]
    has_least_cost: bool,
}

/// Writes `states`, `moves`, `cost`, `has_fewest_moves` and `has_least_cost`.
impl<State: Serialize, Move: Serialize> Serialize for Path<State, Move> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let form = PathForm {
            states: self.states(),
            moves: self.moves(),
            cost: self.cost(),
            has_fewest_moves: self.has_fewest_moves(),
            has_least_cost: self.has_least_cost(),
        };
        form.serialize(serializer)
    }
}

/// A path that is read claims neither the fewest moves nor the least cost: the file or the space may
/// have changed. [`Path::replay`] checks its moves.
impl<'de, State: Deserialize<'de>, Move: Deserialize<'de>> Deserialize<'de> for Path<State, Move> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let PathForm::<Vec<State>, Vec<Move>> { states, moves, cost, .. } =
            PathForm::deserialize(deserializer)?;
        if states.len() != moves.len() + 1 {
            let (states, moves) = (states.len(), moves.len());
            return Err(D::Error::custom(format!(
                "a path must have one more state than moves, not {states} and {moves}"
            )));
        }
        if moves.is_empty() && cost != Some(0) {
            return Err(D::Error::custom("a path with no moves must cost 0"));
        }
        Ok(Self::new(states, moves, cost))
    }
}

/// `None` is the default limit. Unknown fields are refused, or a misspelt limit would not hold.
#[derive(Serialize, Deserialize)]
#[serde(rename = "Limits", expecting = "limits", deny_unknown_fields)]
struct LimitsForm {
    depth: Option<usize>,
    cost: Option<u64>,
    expanded: Option<u64>,
    memory: Option<u64>,
    seconds: Option<Seconds>,
}

/// Writes `depth`, `cost`, `expanded`, `memory` in bytes, and `seconds`, but not the cancel token.
impl Serialize for Limits {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let default = Self::new();
        let form = LimitsForm {
            depth: (self.depth != default.depth).then_some(self.depth),
            cost: (self.cost != default.cost).then_some(self.cost),
            expanded: (self.expanded != default.expanded).then_some(self.expanded),
            memory: self.memory,
            seconds: self.time.map(Seconds),
        };
        form.serialize(serializer)
    }
}

/// Reads `depth`, `cost`, `expanded`, `memory` in bytes, and `seconds`. A missing field keeps its default,
/// and an unknown one is an error.
impl<'de> Deserialize<'de> for Limits {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let (form, default) = (LimitsForm::deserialize(deserializer)?, Self::new());
        Ok(Self {
            depth: form.depth.unwrap_or(default.depth),
            cost: form.cost.unwrap_or(default.cost),
            expanded: form.expanded.unwrap_or(default.expanded),
            memory: form.memory,
            time: form.seconds.map(|seconds| seconds.0),
            ..default
        })
    }
}
